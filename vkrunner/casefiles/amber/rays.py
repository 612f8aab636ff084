"""The commands of a ray-tracing pipeline, and the RUN that traces with it."""

from collections.abc import Iterator

from vkrunner.casefiles.amber.scenes import read_flags
from vkrunner.casefiles.amber.script import Draft, Script, new_name
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.rays import StageList
from vkrunner.errors import NotSupported
from vkrunner.model.pipelines import Pipeline, Stage
from vkrunner.model.rays import HIT_STAGES, PIPELINE_FLAGS, RAY_STAGES, TABLES, Group, Library, RayTracing
from vkrunner.model.steps import Dispatch

MAX_LINKED = 1000  # libraries of one pipeline, each counted as often as it is used
MAX_LIBRARY_DEPTH = 16

_LIBRARY = 0x800  # VK_PIPELINE_CREATE_LIBRARY_BIT_KHR
_TABLES = {"RAYGEN": "generation", "MISS": "miss", "HIT": "hit", "CALL": "callable"}


def _with_libraries(draft: Draft) -> Iterator[Draft]:
    yield draft
    for library in draft.libraries.values():
        yield from _with_libraries(library)


def _depth(draft: Draft) -> int:
    return 1 + max(map(_depth, draft.libraries.values()), default=0)


def _all_groups(draft: Draft) -> dict[str, list[Stage]]:
    """By name. Of several with one name, the pipeline's own or the first library's is found."""
    groups: dict[str, list[Stage]] = {}
    for each in _with_libraries(draft):
        for name, shaders in each.shader_groups.items():
            groups.setdefault(name, [each.stages[shader] for shader in shaders])
    return groups


def _declare_group(script: Script, draft: Draft, line: Line) -> None:
    name, stages = new_name(line, "shader group", draft.shader_groups), []
    while line.peek():
        shader = line.lookup("shader", script.shaders)
        if shader.name not in draft.stages:
            if shader.stage is None or shader.stage not in RAY_STAGES:
                line.fail(f"{shader.name} is not a ray-tracing shader")
            draft.stages[shader.name] = Stage(shader.stage, shader)
        stages.append(draft.stages[shader.name])
    kinds = {stage.kind for stage in stages}
    if len(kinds) < len(stages) or (len(stages) > 1 and not kinds.issubset(HIT_STAGES)):
        line.fail("a group is one ray_generation, miss or callable shader, or hit shaders of different types")
    draft.shader_groups[name] = tuple(stage.shader.name for stage in stages)


def _declare_table(script: Script, draft: Draft, line: Line) -> None:
    name = new_name(line, "shader binding table", draft.binding_tables)
    line.finish()
    known = _all_groups(draft)
    draft.binding_tables[name] = tuple(
        each.choice("shader group", known) for each in script.source.settings(line)
    )


def _use_libraries(script: Script, draft: Draft, line: Line) -> None:
    for _ in line.until():
        library = line.lookup("pipeline", script.pipelines)
        if not library.ray_settings.get("FLAGS", 0) & _LIBRARY:
            line.fail(f"{library.name} does not have FLAGS LIBRARY")
        draft.libraries[library.name] = library
        if _depth(library) > MAX_LIBRARY_DEPTH or len(list(_with_libraries(draft))) > MAX_LINKED:
            line.fail(f"a pipeline may link {MAX_LINKED} libraries, nested {MAX_LIBRARY_DEPTH} deep")


def _set_flags(script: Script, draft: Draft, line: Line) -> None:
    flags = read_flags(script, line, {"library": _LIBRARY})
    if unknown := flags & ~(_LIBRARY | sum(PIPELINE_FLAGS.values())):
        raise NotSupported(f"vkrunner does not know the pipeline flags {unknown:#x}", line.where)
    draft.ray_settings["FLAGS"] = draft.ray_settings.get("FLAGS", 0) | flags


def _set_limit(script: Script, draft: Draft, line: Line) -> None:
    draft.ray_settings[line.words[0]] = line.integer("the limit")


COMMANDS = {
    "SHADER_GROUP": _declare_group,
    "SHADER_BINDING_TABLE": _declare_table,
    "USE_LIBRARY": _use_libraries,
    "FLAGS": _set_flags,
    "MAX_RAY_PAYLOAD_SIZE": _set_limit,
    "MAX_RAY_HIT_ATTRIBUTE_SIZE": _set_limit,
    "MAX_RAY_RECURSION_DEPTH": _set_limit,
}


def _read_tables(draft: Draft, line: Line, stages: StageList) -> dict[str, tuple[Group, ...]]:
    groups, tables = _all_groups(draft), {}
    for keyword in line.options(_TABLES):
        table = _TABLES[keyword]
        if table in tables:
            line.fail(f"{keyword} is given twice")
        names = line.lookup("shader binding table", draft.binding_tables)
        allowed = HIT_STAGES if table == "hit" else (TABLES[table],)
        for name in names:
            if any(stage.kind not in allowed for stage in groups[name]):
                line.fail(f"the shader group {name} does not belong in a table for {keyword}")
        tables[table] = tuple(stages.group(groups[name]) for name in names)
    if not any(tables.get("generation", ())[:1]):
        line.fail("the RUN needs a RAYGEN table with a ray_generation shader")
    return tables


def read_trace(script: Script, draft: Draft, line: Line) -> Dispatch:
    """The rest of a RUN. The pipeline and its libraries get one layout, with all that any of them binds."""
    if draft.ray_settings.get("FLAGS", 0) & _LIBRARY:
        line.fail(f"{draft.name} is a library, which cannot run")
    stages, drafts = StageList(), list(_with_libraries(draft))

    def linked(each: Draft) -> Library:
        groups = (stages.group(map(each.stages.__getitem__, names)) for names in each.shader_groups.values())
        return Library(tuple(filter(None, groups)), tuple(map(linked, each.libraries.values())))

    def largest(setting: str) -> int:
        return max(each.ray_settings.get(setting, 0) for each in drafts)

    tables = _read_tables(draft, line, stages)
    x, y, z = (line.integer("a number of rays") for _ in range(3))
    rays = RayTracing(
        linked(draft),
        tables["generation"][0],
        tables.get("miss", ()),
        tables.get("hit", ()),
        tables.get("callable", ()),
        recursion=draft.ray_settings.get("MAX_RAY_RECURSION_DEPTH"),
        flags=draft.ray_settings.get("FLAGS", 0),
        payload_size=largest("MAX_RAY_PAYLOAD_SIZE"),
        attribute_size=largest("MAX_RAY_HIT_ATTRIBUTE_SIZE"),
    )
    bindings = {slot: array for each in reversed(drafts) for slot, array in each.bindings.items()}
    for name in (name for each in drafts for name in each.buffer_names()):
        script.buffers[name].require_size(draft.where)
    push = next((each.push for each in drafts if each.push), b"")
    return Dispatch(line.where, Pipeline(stages.stages(), draft.where, bindings, rays=rays), (x, y, z), push)
