"""Rules on what the stages of a draw take in and give out."""

import math
from collections import Counter, defaultdict

from spvasm import grammar
from vkrunner.planning.code import StageCode
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.findings import Findings, Invalid, Limited, at_most

# The limits on a stage's inputs and outputs, at four components to a location. Those on the outputs
# of the other stages are checked with the rest of the pipeline.
COMPONENT_LIMITS = {
    "TessellationControl": (
        "maxTessellationControlPerVertexInputComponents",
        "maxTessellationControlTotalOutputComponents",
    ),
    "TessellationEvaluation": ("maxTessellationEvaluationInputComponents", None),
    "Geometry": ("maxGeometryInputComponents", None),
    "Fragment": ("maxFragmentInputComponents", None),
}
EARLY_AND_LATE_MODES = (
    "EarlyAndLateFragmentTestsAMD",
    *(
        f"StencilRef{test}{face}AMD"
        for test in ("Unchanged", "Greater", "Less")
        for face in ("Front", "Back")
    ),
)
STREAM_OPS = ("OpEmitStreamVertex", "OpEndStreamPrimitive")


def locations(code: StageCode) -> Findings:
    entry = code.entry
    if entry.model not in COMPONENT_LIMITS:  # the capability Geometry triggers this rule too
        return
    for attributes, limit in zip((entry.inputs, entry.outputs), COMPONENT_LIMITS[entry.model], strict=True):
        if attributes and limit:
            count = max(each.location for each in attributes) + 1
            yield at_most(f"the number of components in {count} locations", 4 * count, limit)
    if entry.model == "Fragment":
        written = sum(max(each.length, 1) for each in entry.descriptors if each.writable)
        count = written + len({each.location for each in entry.outputs})
        yield at_most(
            "the number of outputs and writable resources", count, "maxFragmentCombinedOutputResources"
        )


def early_and_late_tests(code: StageCode) -> Findings:
    for mode in code.entry.modes.keys() & EARLY_AND_LATE_MODES:
        yield Need(("shaderEarlyAndLateFragmentTests",), f"the execution mode {mode}")


def streams(code: StageCode) -> Findings:
    emitted = {code.integer(each.operands[0]) or 0 for each in code.instructions(STREAM_OPS)}
    for stream in emitted.union(_decorations(code, "Stream").values()):
        yield at_most("the number of vertex streams", stream + 1, "maxTransformFeedbackStreams")
    if len(emitted) > 1 and "OutputPoints" not in code.entry.modes:
        what = "lines or triangles go to several streams"
        yield Limited(what, "transformFeedbackStreamsLinesTriangles", bool)


def feedback_buffers(code: StageCode) -> Findings:
    for stride in _decorations(code, "XfbStride").values():
        yield at_most("XfbStride", stride, "maxTransformFeedbackBufferDataStride")
    ends: dict[tuple[int, int], int] = defaultdict(int)  # by stream and buffer
    for variable, buffer in code.index.decorated("XfbBuffer").items():
        key = code.index.decoration("Stream", variable) or 0, buffer
        type_id = code.index.type_of(variable).operands[1]
        parts = [(code.index.decoration("Offset", variable), type_id)]
        if code.types.get(type_id)[0] == "OpTypeStruct":
            members = enumerate(code.types.get(type_id)[1])
            parts += [(code.index.decoration("Offset", type_id, number), each) for number, each in members]
        for offset, part in parts:
            if offset is not None:
                size = sum(each.components * each.scalar.bits // 8 for each in code.types.attributes(part, 0))
                ends[key] = max(ends[key], offset + size)
    totals: Counter[int] = Counter()
    for (stream, _), end in ends.items():
        totals[stream] += end
        yield at_most("a vertex's size in a feedback buffer", end, "maxTransformFeedbackBufferDataSize")
        yield at_most("a vertex's size in a stream", totals[stream], "maxTransformFeedbackStreamDataSize")


def _decorations(code: StageCode, name: str) -> dict[int, int]:
    """The operand of a decoration, by the id that has it or whose member has it."""
    kind = grammar.enumerant("Decoration", name)
    members = (each.operands for each in code.index.all("OpMemberDecorate") if each.operands[2] == kind)
    return code.index.decorated(name) | {operands[0]: operands[3] for operands in members}


def mesh_outputs(code: StageCode) -> Findings:
    for instruction in code.instructions(["OpSetMeshOutputsEXT"]):
        for id_, mode in zip(instruction.operands, ("OutputVertices", "OutputPrimitivesEXT"), strict=True):
            count, (most, *_) = code.integer(id_) or 0, code.entry.modes.get(mode, (0,))
            if count > most:
                yield Invalid(f"OpSetMeshOutputsEXT sets {count}, and {mode} is {most}", instruction.position)


def task_launches(code: StageCode) -> Findings:
    for launch in code.instructions(["OpEmitMeshTasksEXT"]):
        counts = [code.integer(id_) or 0 for id_ in launch.operands[:3]]
        for axis, count in enumerate(counts):
            what = f"the number of mesh workgroups in {'xyz'[axis]}"
            yield at_most(what, count, f"maxMeshWorkGroupCount[{axis}]", launch.position)
        what = "the number of mesh workgroups"
        yield at_most(what, math.prod(counts), "maxMeshWorkGroupTotalCount", launch.position)
