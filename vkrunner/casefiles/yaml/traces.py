"""The step `trace`, which runs a ray-tracing pipeline."""

from vkrunner.casefiles.common.rays import StageList
from vkrunner.casefiles.yaml.nodes import Node, refuse
from vkrunner.casefiles.yaml.numbers import integer_at, optional_integer, triple
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.casefiles.yaml.scenes import read_flags
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.pipelines import Pipeline, Stage, StageKind
from vkrunner.model.rays import HIT_STAGES, PIPELINE_FLAGS, TABLES, Group, Library, RayTracing
from vkrunner.model.steps import Dispatch


def trace(context: Context, node: Node) -> Dispatch:
    fields = node.fields("trace")
    pipeline = context.pipeline(fields, ("size", "push"), lambda: _PipelineReader(context).read(fields, node))
    return Dispatch(node.where, pipeline, triple(fields["size"], 1), context.push(fields))


class _PipelineReader:
    def __init__(self, context: Context) -> None:
        self._context, self._stages = context, StageList()

    def read(self, fields: dict[str, Node], node: Node) -> Pipeline:
        tables = {key: self._groups(fields, key) for key in TABLES}
        if len(tables["generation"]) != 1:
            raise fields["generation"].error("a trace takes one generation shader")
        slots, _ = self._context.bind(fields, self._stages.stages())
        if self._context.scene_hits:
            refuse(fields, "hit", "is worked out, since an instance of this case has a 'hit'")
            bound = {each.scene.name for array in slots.values() for each in array if each.scene}
            tables["hit"] = tuple(
                self._hit_group(hit) if hit and scene in bound else ()
                for scene, hit in self._context.scene_hits
            )
        libraries = self._libraries(fields)
        in_libraries = set(Library((), libraries).all_groups())
        own = [group for table in tables.values() for group in table if group not in in_libraries]
        if "spare" in fields:
            refuse(fields["spare"].fields("library"), "libraries", "belongs beside 'spare'")
            own += self._library(fields["spare"]).groups
        rays = RayTracing(
            Library(tuple(dict.fromkeys(filter(None, own))), libraries),
            tables["generation"][0],
            tables["miss"],
            tables["hit"],
            tables["callable"],
            recursion=optional_integer(fields, "recursion"),
            flags=read_flags(fields.get("flags"), PIPELINE_FLAGS),
            payload_size=integer_at(fields, "payload_size", 0),
            attribute_size=integer_at(fields, "attribute_size", 0),
        )
        return Pipeline(self._stages.stages(), node.where, slots, rays=rays)

    def _stage(self, kind: StageKind, node: Node) -> Stage:
        stage = self._context.stage(kind, node.short_for("stage", "shader"), node)
        language = LANGUAGES[stage.shader.language]
        if language.takes_arguments:
            raise node.error(f"a trace takes no shader in {language.title}")
        return stage

    def _hit_group(self, node: Node) -> Group:
        fields = node.short_for("hit_group", "closest_hit")
        return self._stages.group(self._stage(kind, fields[kind]) for kind in HIT_STAGES if kind in fields)

    def _groups(self, fields: dict[str, Node], table: str) -> tuple[Group, ...]:
        items = fields[table].flat() if table in fields else []
        kind = TABLES[table]
        if kind is None:
            return tuple(map(self._hit_group, items))
        return tuple(self._stages.group([self._stage(kind, item)]) for item in items)

    def _libraries(self, fields: dict[str, Node]) -> tuple[Library, ...]:
        return tuple(map(self._library, fields["libraries"].flat())) if "libraries" in fields else ()

    def _library(self, node: Node) -> Library:
        fields = node.fields("library")
        groups = [group for table in TABLES for group in self._groups(fields, table) if group]
        library = Library(tuple(dict.fromkeys(groups)), self._libraries(fields))
        if not (library.groups or library.libraries):
            raise node.error("there is no shader in it")
        return library
