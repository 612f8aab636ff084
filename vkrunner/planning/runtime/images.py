"""Rules on image instructions and on interpolation."""

from collections.abc import Iterator

from spvasm.ir import Instruction
from vkrunner.planning.code import StageCode
from vkrunner.planning.runtime.findings import Findings, Invalid, at_least, at_most
from vkrunner.registry import lookup

_SAMPLES = [
    f"Sample{projected}{depth}{level}Lod"
    for projected in ("", "Proj")
    for depth in ("", "Dref")
    for level in ("Implicit", "Explicit")
]
WITH_OFFSETS = frozenset(
    f"OpImage{sparse}{name}"
    for sparse in ("", "Sparse")
    for name in (*_SAMPLES, "Fetch", "Gather", "DrefGather")
)
# The image operands up to the last offset, in the order of their bits, with the ids that each takes.
_IMAGE_OPERANDS = (
    ("Bias", 1),
    ("Lod", 1),
    ("Grad", 2),
    ("ConstOffset", 1),
    ("Offset", 1),
    ("ConstOffsets", 1),
)
_INTERPOLATE_AT_OFFSET = 78  # in GLSL.std.450


def _offset_ids(instruction: Instruction) -> Iterator[int]:
    # The image and the coordinate come first, then a depth to compare with or the component to gather.
    place = 3 if "Dref" in instruction.op or "Gather" in instruction.op else 2
    mask, *ids = instruction.operands[place:] or (0,)
    for bit, (name, count) in enumerate(_IMAGE_OPERANDS):
        if mask >> bit & 1:
            if "Offset" in name:
                yield from ids[:1]
            ids = ids[count:]


def texel_offsets(code: StageCode) -> Findings:
    for instruction in code.instructions(WITH_OFFSETS):
        limit = "TexelGatherOffset" if "Gather" in instruction.op else "TexelOffset"
        if offsets := [number for id_ in _offset_ids(instruction) for number in code.numbers(id_)]:
            what = f"an offset of {instruction.op}"
            yield at_least(what, min(offsets), f"min{limit}", instruction.position)
            yield at_most(what, max(offsets), f"max{limit}", instruction.position)


def written_components(code: StageCode) -> Findings:
    for write in code.instructions(["OpImageWrite"]):
        image, _, texel = write.operands[:3]
        declared = code.types.image(code.uses.type_of(image)).format
        rows = (row for row in lookup.formats().values() if row["spirv"] == declared)
        wanted = next((len(row["components"]) for row in rows), 0)
        name, operands = code.types.get(code.uses.type_of(texel))
        given = operands[1] if name == "OpTypeVector" else 1
        if given < wanted:
            yield Invalid(
                f"OpImageWrite gives {given} of the {wanted} components of {declared}", write.position
            )


def interpolation_offsets(code: StageCode) -> Findings:
    imports = code.index.all("OpExtInstImport")
    glsl = {each.result for each in imports if each.string() == "GLSL.std.450"}
    for call in code.instructions(["OpExtInst"]):
        if call.operands[0] in glsl and call.operands[1] == _INTERPOLATE_AT_OFFSET:
            for offset in code.numbers(call.operands[3]):
                yield at_least("an interpolation offset", offset, "minInterpolationOffset", call.position)
                yield at_most("an interpolation offset", offset, "maxInterpolationOffset", call.position)
