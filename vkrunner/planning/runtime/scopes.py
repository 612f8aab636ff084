"""Rules on scopes and on subgroup operations."""

from collections.abc import Iterator

from spvasm import grammar
from vkrunner.model.pipelines import vulkan_stage_name
from vkrunner.planning.code import StageCode
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.findings import Findings, Invalid

_DEVICE = grammar.enumerant("Scope", "Device")
BROADCASTS = ("OpGroupNonUniformBroadcast", "OpGroupNonUniformQuadBroadcast")
RECONVERGENCE_MODES = ("SubgroupUniformControlFlowKHR", "MaximallyReconvergesKHR")
# After these, invocations may be in other subgroups than before.
_REPACKING = ("OpTraceRayKHR", "OpTraceRayMotionNV", "OpReportIntersectionKHR", "OpExecuteCallableKHR")


def clocks(code: StageCode) -> Findings:
    for instruction in code.instructions(["OpReadClockKHR"]):
        is_device = code.integer(instruction.operands[0]) == _DEVICE
        scope = "Device" if is_device else "Subgroup"
        yield Need((f"shader{scope}Clock",), f"OpReadClockKHR with the scope {scope}")


def device_scope(code: StageCode) -> Iterator[Need]:
    """For a device that has Vulkan's memory model without that scope, which Vulkan 1.3 no longer allows."""
    places = {op: 1 for op in code.entry.opcodes if op.startswith("OpAtomic") or op == "OpControlBarrier"}
    places["OpMemoryBarrier"] = 0
    for instruction in code.instructions(places):
        if code.integer(instruction.operands[places[instruction.op]]) == _DEVICE:
            yield Need(("vulkanMemoryModelDeviceScope",), f"{instruction.op} with the scope Device")


def broadcasts(code: StageCode) -> Findings:
    for instruction in code.instructions(BROADCASTS):
        if instruction.operands[2] not in code.index.definitions:
            yield Need(("subgroupBroadcastDynamicId",), f"{instruction.op} from an id that is no constant")


def rotations(code: StageCode) -> Findings:
    if any(len(each.operands) > 3 for each in code.instructions(["OpGroupNonUniformRotateKHR"])):
        yield Need(("shaderSubgroupRotateClustered",), "a rotation within clusters")


def reconvergence(code: StageCode) -> Findings:
    if "SubgroupUniformControlFlowKHR" in code.entry.modes:
        reason = "the execution mode SubgroupUniformControlFlowKHR"
        yield Need(("shaderSubgroupUniformControlFlow",), reason)
        if code.entry.model != "GLCompute":
            yield Need((f"subgroup_stage.{vulkan_stage_name(code.module.stage.kind)}",), reason)
    for mode in code.entry.modes.keys() & RECONVERGENCE_MODES:
        for instruction in code.instructions(_REPACKING):
            yield Invalid(f"{instruction.op} may not be used under {mode}", instruction.position)
