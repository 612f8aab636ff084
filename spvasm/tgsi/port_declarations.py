"""The declarations of IN, OUT and SV registers."""

import re

from spvasm.errors import quoted
from spvasm.tgsi.program import Fault, Program, unknown
from spvasm.tgsi.semantics import (
    BUILT_IN_OUTPUTS,
    COLOR_ATTACHMENTS,
    LOCATIONS,
    OF_A_VERTEX,
    PER_PATCH,
    REFUSED_SEMANTICS,
    SYSTEM_VALUES,
    BuiltIn,
    Port,
)

_SEMANTIC = re.compile(r"(\w+)(?:\[(\d{1,10})\])?")
# A word of a fragment input's declaration → its decorations. COLOR is smooth unless the rasterizer is set
# to flat shading, which Vulkan cannot do.
_INTERPOLATIONS = {"CONSTANT": ("Flat",), "LINEAR": ("NoPerspective",), "PERSPECTIVE": (), "COLOR": ()}
_SAMPLINGS = {"CENTER": (), "CENTROID": ("Centroid",), "SAMPLE": ("Sample",)}
_READS_WHOLE_PRIMITIVES = ("TESS_CTRL", "TESS_EVAL", "GEOM")
_ALL_SEMANTICS = set(LOCATIONS).union(*SYSTEM_VALUES.values(), *BUILT_IN_OUTPUTS.values())


def declare_ports(
    program: Program, file: str, indices: range, mask: str, words: list[str], offset: int
) -> None:
    """`words` are the parts between the commas. The semantic's index rises through a range of registers."""
    if file == "IN" and program.stage == "VERT":
        first = Port(file, indices.start, "", offset=offset)
    else:
        first = _describe(program, file, indices.start, mask, words, offset)
    _add(program, first)
    for step in range(1, len(indices)):
        _add(program, first._replace(register=first.register + step, number=first.number + step))


def _describe(program: Program, file: str, register: int, mask: str, words: list[str], offset: int) -> Port:
    stage = program.stage
    found = _SEMANTIC.fullmatch(words[0]) if words else None
    if not found:
        example = "GENERIC[0]" if file != "SV" else next(iter(SYSTEM_VALUES[stage]))
        raise Fault(f"{file} needs a semantic, as in DCL {file}[0], {example}", file)
    semantic = "PRIM_ID" if found[1] == "PRIMID" else found[1]  # the manual's name, and the printed one
    built_in = _built_in(stage, file, semantic)
    if file == "OUT":
        per_vertex = stage == "TESS_CTRL" and semantic not in PER_PATCH
    else:
        per_vertex = stage in _READS_WHOLE_PRIMITIVES and semantic not in (*PER_PATCH, *SYSTEM_VALUES[stage])

    interpolation, sampling, stream = _INTERPOLATIONS["CONSTANT"], _SAMPLINGS["CENTER"], 0
    for word in words[1:]:
        if word in _INTERPOLATIONS:
            interpolation = _INTERPOLATIONS[word]
        elif word in _SAMPLINGS:
            sampling = _SAMPLINGS[word]
        elif word.startswith("STREAM") and (stage, file) == ("GEOM", "OUT"):
            stream = _stream(word, mask)
        elif word != "INVARIANT":
            raise unknown("qualifier", word, (*_INTERPOLATIONS, *_SAMPLINGS, "INVARIANT"))

    decorations: tuple[str, ...] = ("Patch",) if semantic in PER_PATCH else ()
    if (stage, file) == ("FRAG", "IN") and not built_in:
        decorations += interpolation + sampling
    if file == "OUT" and "INVARIANT" in words:
        decorations += ("Invariant",)
    channels = max(map("XYZW".index, mask)) + 1
    number = int(found[2] or 0)
    return Port(file, register, semantic, number, built_in, per_vertex, channels, decorations, stream, offset)


def _built_in(stage: str, file: str, semantic: str) -> BuiltIn | None:
    """None for a semantic that has a location. Refuses one that has no meaning in this place."""
    if semantic in REFUSED_SEMANTICS:
        raise Fault(f"{semantic} cannot be translated: {REFUSED_SEMANTICS[semantic]}", semantic)
    if semantic not in _ALL_SEMANTICS:
        raise unknown("semantic", semantic, _ALL_SEMANTICS)
    built_ins = BUILT_IN_OUTPUTS[stage] if file == "OUT" else SYSTEM_VALUES[stage]
    if file == "IN" and stage in _READS_WHOLE_PRIMITIVES:
        built_ins = built_ins | OF_A_VERTEX
    if semantic in built_ins:
        return built_ins[semantic]
    if (stage, file) == ("FRAG", "OUT"):
        has_location = semantic == "COLOR"
    elif semantic == "PATCH":
        has_location = (stage, file) in (("TESS_CTRL", "OUT"), ("TESS_EVAL", "IN"))
    else:
        has_location = file != "SV" and semantic in LOCATIONS
    if not has_location:
        role = {"IN": "an input", "OUT": "an output", "SV": "a system value"}[file]
        raise Fault(f"{semantic} is not {role} of a {stage} program", semantic)
    return None


def _stream(word: str, mask: str) -> int:
    found = re.fullmatch(r"STREAM\(([0-3]),([0-3]),([0-3]),([0-3])\)", word)
    if not found:
        raise Fault(f"expected a stream from 0 to 3 for each channel, not {quoted(word)}", "STREAM")
    streams = {int(found["XYZW".index(channel) + 1]) for channel in mask}
    if len(streams) > 1:
        raise Fault("STREAM cannot be translated with several streams for one register", "STREAM")
    return streams.pop()


def _indices_of(stage: str, port: Port) -> int:
    """How many indices its semantic has."""
    if port.built_in:
        return 2 if port.semantic == "CLIPDIST" else 1
    return COLOR_ATTACHMENTS if (stage, port.file) == ("FRAG", "OUT") else len(LOCATIONS[port.semantic])


def _add(program: Program, port: Port) -> None:
    declared = program.ports[port.file]
    earlier = declared.get(port.register)
    # Mesa declares a register twice where two variables are packed into different channels of it.
    if earlier and (port.file == "SV" or earlier.meaning != port.meaning):
        raise Fault(f"{port.name} is already declared", port.file)
    if port.semantic and port.file != "SV":
        if port.number >= (limit := _indices_of(program.stage, port)):
            raise Fault(f"the index of {port.semantic} must be below {limit}", port.semantic)
        for other in declared.values():
            if other is not earlier and (other.semantic, other.number) == (port.semantic, port.number):
                raise Fault(f"{other.name} is already {port.meaning}", port.semantic)
    if earlier:
        port = port._replace(channels=max(port.channels, earlier.channels))
    declared[port.register] = port
