"""Finds a language's compiler, and links its module to a specialization and an entry point."""

import struct
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module

import spvasm
from spvasm.errors import suggestion
from spvasm.interface import EntryPoint, Reflection, Scalar
from vkrunner.errors import CaseError, Location
from vkrunner.model.pipelines import Stage
from vkrunner.model.places import locate
from vkrunner.model.program import LinkedStage
from vkrunner.planning.compiled import CompiledStage, Compiler

_MODELS = {
    "compute": "GLCompute",
    "task": "TaskEXT",
    "mesh": "MeshEXT",
    "vertex": "Vertex",
    "tessellation_control": "TessellationControl",
    "tessellation_evaluation": "TessellationEvaluation",
    "geometry": "Geometry",
    "fragment": "Fragment",
    "ray_generation": "RayGenerationKHR",
    "miss": "MissKHR",
    "callable": "CallableKHR",
    "closest_hit": "ClosestHitKHR",
    "any_hit": "AnyHitKHR",
    "intersection": "IntersectionKHR",
}
# The codes of `struct.pack`, by a scalar's kind and bits.
_PACKING = {
    "uint": {8: "B", 16: "H", 32: "I", 64: "Q"},
    "int": {8: "b", 16: "h", 32: "i", 64: "q"},
    "float": {16: "e", 32: "f", 64: "d"},
}


@cache
def compiler_for(language: str) -> Compiler:
    compiler: Compiler = import_module(f"vkrunner.planning.languages.{language}").compile_stage
    return compiler


@lru_cache(64)
def _reflect(binary: bytes, specialization: tuple[tuple[int, bytes], ...]) -> Reflection:
    return spvasm.reflect(binary, {number: int.from_bytes(data, "little") for number, data in specialization})


def reflect(stage: Stage, binary: bytes, specialization: tuple[tuple[int, bytes], ...] = ()) -> Reflection:
    try:
        return _reflect(binary, specialization)
    except spvasm.Error as error:
        message = f"shader '{stage.shader.name}' is not a valid module: {error.message}"
        raise CaseError(message, locate(stage.shader, None)) from None


def _packed(number: int, value: int | float, scalar: Scalar, where: Location) -> bytes:
    if isinstance(value, float) and value.is_integer() and scalar.kind != "float":
        value = int(value)
    try:
        if scalar.kind == "bool":
            return struct.pack("<I", (0, 1).index(value))  # refuses any other number
        return struct.pack("<" + _PACKING[scalar.kind][scalar.bits], value)
    except (struct.error, OverflowError, ValueError, KeyError):
        kind = "bool" if scalar.kind == "bool" else f"{scalar.bits}-bit {scalar.kind}"
        raise CaseError(f"{value} does not fit specialization constant {number}, a {kind}", where) from None


def _specialization(
    values: Mapping[int, int | float | bytes], declared: Mapping[int, Scalar], where: Location
) -> tuple[tuple[int, bytes], ...]:
    """Each constant's bytes. A value that is given as bytes, as in a script, may name an absent constant."""
    result = []
    for number, value in sorted(values.items()):
        scalar = declared.get(number)
        if not isinstance(value, bytes):
            if scalar is None:
                raise CaseError(f"the shader has no specialization constant {number}", where)
            value = _packed(number, value, scalar, where)
        if scalar is not None:
            if len(value) != (size := 4 if scalar.kind == "bool" else scalar.bits // 8):
                raise CaseError(
                    f"specialization constant {number} takes {size} bytes, not {len(value)}", where
                )
            result.append((number, value))
    return tuple(result)


def _entry_point(stage: Stage, name: str | None, reflection: Reflection, where: Location) -> EntryPoint:
    entries = {entry.name: entry for entry in reflection.entry_points if entry.model == _MODELS[stage.kind]}
    if name is None and len(entries) == 1:
        return next(iter(entries.values()))
    name = name or "main"
    if name not in entries:
        hint = suggestion(name, entries) or (f"; it has {', '.join(entries)}" if entries else "")
        raise CaseError(f"shader '{stage.shader.name}' has no {stage.kind} entry point '{name}'{hint}", where)
    return entries[name]


def link_module(stage: Stage, compiled: CompiledStage, binary: bytes, where: Location) -> LinkedStage:
    reflection = reflect(stage, binary)
    values = {**stage.specialization, **compiled.specialization}
    specialization = _specialization(values, reflection.specialization, where)
    if specialization:
        reflection = reflect(stage, binary, specialization)
    entry = _entry_point(stage, compiled.entry, reflection, where)
    if entry.local_size and 0 in entry.local_size:
        raise CaseError(f"the workgroup size {entry.local_size} is empty", where)
    return LinkedStage(stage, binary, reflection, entry, specialization, edited=binary != compiled.binary)


def with_binary(module: LinkedStage, binary: bytes) -> LinkedStage:
    """The stage after an edit of its module that keeps the entry points."""
    reflection = reflect(module.stage, binary, module.specialization)
    wanted = module.entry.name, module.entry.model
    entry = next(each for each in reflection.entry_points if (each.name, each.model) == wanted)
    return module._replace(binary=binary, reflection=reflection, entry=entry, edited=True)
