"""Keeps a writer from silently dropping a part of a case that it does not know.

Each writer has a table from the classes of `vkrunner.model` to the fields that it writes, or that make no
difference in its format. Any other field must have its default.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

from vkrunner.errors import Location, NotSupported
from vkrunner.model import pipelines, rays, resources, steps
from vkrunner.model.case import Case

Coverage = Mapping[type, str]  # a class → the names of its fields, with spaces between them

_CHECK = "where resource values relation tolerances mask alternatives"

# What every writer either writes, or refuses with a reason of its own.
BASIC_COVERAGE: Coverage = {
    Case: "where resources steps shaders samplers requires description lenient",
    resources.Resource: "name size where content shape texel_format handle element",
    resources.Shape: "format extent dimensions samples",
    resources.Sampler: "mag_filter min_filter address border min_lod max_lod normalized compare",
    pipelines.Shader: "name language source where target_env defines includes local_memory private_memory"
    " lockstep stage origins",
    pipelines.Stage: "kind shader entry specialization compile_options optimizations subgroup",
    pipelines.SubgroupControl: "full varying size",
    pipelines.Binding: "resource sampler kind offset size dynamic_offset",
    pipelines.Constant: "value",
    pipelines.LocalMemory: "size",
    pipelines.VertexInput: "location resource format offset stride per_instance",
    pipelines.Attachment: "resource",
    pipelines.Graphics: "size colors depth_stencil resolves vertex_inputs indices index_bytes viewport state",
    pipelines.Pipeline: "stages where bindings arguments block global_offset work_dim graphics",
    steps.Dispatch: "where pipeline groups push",
    steps.Draw: "where pipeline count first indexed instances first_instance push vertex_offset",
    steps.Clear: "where target color depth stencil",
    steps.Write: "where resource content",
    steps.Copy: "where source target",
    steps.Tolerance: "absolute relative ulp",
    steps.ExpectValues: f"{_CHECK} view first count member member_type",
    steps.ExpectPixels: f"{_CHECK} origin extent channels",
    steps.ExpectSimilar: "where resource other metric view count limit",
    steps.Capture: "where resource printed label",
    steps.Repeat: "where count steps",
}


RAY_COVERAGE: Coverage = {
    pipelines.Binding: "scene",
    pipelines.Pipeline: "rays",
    rays.Geometry: "primitive coordinates flags",
    rays.Instance: "where geometries transform index offset mask flags",
    rays.Scene: "name instances",
    rays.Library: "groups libraries",
    rays.RayTracing: "linked generation miss hit callable recursion flags payload_size attribute_size",
}


def joined(*tables: Coverage) -> Coverage:
    return {kind: " ".join(each.get(kind, "") for each in tables) for table in tables for kind in table}


def check_coverage(case: Case, coverage: Coverage, format_name: str) -> None:
    """Raises NotSupported for the first class or field that the table lacks."""
    pending: list[tuple[Any, Location]] = [(case, case.where)]
    seen: set[int] = set()
    while pending:
        value, where = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if type(value).__module__.startswith("vkrunner.model."):
            where = getattr(value, "where", where)
            _check_fields(value, coverage, format_name, where)
            inner = [getattr(value, name) for name in coverage[type(value)].split()]
        elif isinstance(value, Mapping):
            inner = list(value.values())
        else:
            inner = list(value) if type(value) in (tuple, list) else []
        pending += ((each, where) for each in reversed(inner))


def _check_fields(value: Any, coverage: Coverage, format_name: str, where: Location) -> None:
    kind = type(value).__name__
    if type(value) not in coverage:
        raise NotSupported(f"a {kind} cannot be written as {format_name}", where)
    known = coverage[type(value)].split()
    for name, default in _defaults(type(value)).items():
        if name not in known and getattr(value, name) != default:
            raise NotSupported(f"the '{name}' of a {kind} cannot be written as {format_name}", where)


def _defaults(kind: Any) -> dict[str, object]:
    """Of a dataclass or a named tuple. A field without a default has one that nothing equals."""
    if not dataclasses.is_dataclass(kind):
        return {name: kind._field_defaults.get(name, dataclasses.MISSING) for name in kind._fields}
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }
