"""`scenes`, and what a `trace` has that a `dispatch` lacks."""

from collections.abc import Callable, Iterable

from vkrunner.casefiles.common.literals import literals
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Words
from vkrunner.errors import Location
from vkrunner.model.pipelines import Pipeline, Stage
from vkrunner.model.rays import (
    GEOMETRY_FLAGS,
    IDENTITY,
    INSTANCE_FLAGS,
    PIPELINE_FLAGS,
    TABLES,
    Geometry,
    Group,
    Instance,
    Library,
    Scene,
    flag_names,
)

_TABLE_OF: dict[str, str] = {kind: table for table, kind in TABLES.items() if kind}


def _geometry(geometry: Geometry, where: Location) -> Fields:
    flags = dict.fromkeys(flag_names(geometry.flags, GEOMETRY_FLAGS), True)
    return {geometry.primitive: Words(literals(geometry.coordinates, where)), **flags}


def _instance(instance: Instance) -> Fields:
    geometries = [_geometry(each, instance.where) for each in instance.geometries]
    fields: Fields = geometries[0] if len(geometries) == 1 else {"geometries": geometries}
    unmoved = list(instance.transform)
    unmoved[3::4] = [0, 0, 0]
    if tuple(unmoved) != IDENTITY:
        fields["transform"] = [list(instance.transform[start : start + 4]) for start in (0, 4, 8)]
    elif instance.transform != IDENTITY:
        fields["translate"] = list(instance.transform[3::4])
    return fields | {
        "index": instance.index or None,
        "offset": instance.offset or None,
        "mask": None if instance.mask == 0xFF else hex(instance.mask),
        "flags": flag_names(instance.flags, INSTANCE_FLAGS) or None,
    }


def scene_items(scene: Scene) -> Item:
    return list(map(_instance, scene.instances))


def table_fields(pipeline: Pipeline, spell: Callable[[Stage], Item]) -> Fields:
    """`spell` gives a stage as YAML."""
    rays = pipeline.rays
    assert rays is not None

    def table_of(group: Group) -> str:
        return _TABLE_OF.get(pipeline.stages[group[0]].kind, "hit")

    def entry(group: Group) -> Item:
        stages = [pipeline.stages[place] for place in group]
        if stages and table_of(group) != "hit":
            return spell(stages[0])
        return {stage.kind: spell(stage) for stage in stages}

    def by_table(groups: Iterable[Group]) -> Fields:
        tables: dict[str, list[Item]] = {}
        for group in groups:
            tables.setdefault(table_of(group), []).append(entry(group))
        return dict(tables)

    def library_fields(library: Library) -> Fields:
        return by_table(library.groups) | {"libraries": list(map(library_fields, library.libraries)) or None}

    in_tables = {rays.generation, *rays.miss, *rays.hit, *rays.callable}
    return {
        "generation": entry(rays.generation),
        "miss": list(map(entry, rays.miss)) or None,
        "hit": list(map(entry, rays.hit)) or None,
        "callable": list(map(entry, rays.callable)) or None,
        "spare": by_table(group for group in rays.linked.groups if group not in in_tables) or None,
        "libraries": list(map(library_fields, rays.linked.libraries)) or None,
        "recursion": rays.recursion,
        "flags": flag_names(rays.flags, PIPELINE_FLAGS) or None,
        "payload_size": rays.payload_size or None,
        "attribute_size": rays.attribute_size or None,
    }
