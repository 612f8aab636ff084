"""Holds what one shader takes in against what another hands it, beyond what reflection tells."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spvasm import grammar
from spvasm.ir import Instruction
from spvasm.reflection.types import VECTORS
from vkrunner.model.program import LinkedStage
from vkrunner.planning.code import StageCode


class _Port(NamedTuple):
    """An input or output that has a location: a variable, or a member of a block."""

    location: int
    component: int
    per_patch: bool

    def __str__(self) -> str:
        return f"Component {self.component}{' and Patch' if self.per_patch else ''}"


def decoration_faults(modules: Sequence[LinkedStage]) -> Iterator[str]:
    """VUID-RuntimeSpirv-OpVariable-08746. Those of interpolation and precision may differ."""
    for earlier, later in pairwise(modules):
        if not later.entry.inputs:
            continue
        outputs = sorted(_ports(StageCode(earlier), "Output"))
        for port in sorted(_ports(StageCode(later), "Input")):
            rivals = [each for each in outputs if each.location == port.location]
            if rivals and port not in rivals:
                yield (
                    f"at location {port.location}, the {later.stage.kind} shader's input has {port}, "
                    f"and the {earlier.stage.kind} shader's output has {rivals[0]}"
                )


def _ports(code: StageCode, storage: str) -> Iterator[_Port]:
    index = code.index
    for variable in _variables(code, storage):
        id_ = variable.result or 0
        block = code.types.without_arrays(code.contents(variable))[0]
        name, members = code.types.get(block)
        per_patch = index.has("Patch", id_) or index.has("Patch", block, 0)
        if (location := index.decoration("Location", id_)) is not None:
            yield _Port(location, index.decoration("Component", id_) or 0, per_patch)
        for member in range(len(members) if name == "OpTypeStruct" else 0):
            if (location := index.decoration("Location", block, member)) is not None:
                yield _Port(location, index.decoration("Component", block, member) or 0, per_patch)


def payload_differs(caller: StageCode, trace: Instruction, callee: StageCode) -> bool:
    """VUID-RuntimeSpirv-OpTraceRayKHR-11855. A shader that declares no payload is let through."""
    pointer_type = caller.index.definitions[caller.uses.type_of(trace.operands[-1])]
    given = _structure(caller, pointer_type.operands[1])
    payloads = _variables(callee, "IncomingRayPayloadKHR")
    return any(_structure(callee, callee.contents(each)) != given for each in payloads)


def _structure(code: StageCode, type_id: int) -> object:
    """A type without its ids, so that it can be compared with one of another module."""
    name, operands = code.types.get(type_id)
    if name == "OpTypeStruct":
        return [_structure(code, member) for member in operands]
    if name in (*VECTORS, "OpTypeMatrix", "OpTypeArray"):
        return name, code.types.count(name, operands), _structure(code, operands[0])
    return code.types.scalar(type_id)


def _variables(code: StageCode, storage: str) -> list[Instruction]:
    """Those of a storage class in the entry point's interface."""
    wanted = grammar.enumerant("StorageClass", storage)
    listed = (code.index.definitions[id_] for id_ in code.interface)
    return [each for each in listed if each.op == "OpVariable" and each.operands[0] == wanted]
