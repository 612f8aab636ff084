"""Refuses a shader that uses a member of a block which lies outside the bytes that it is given.

A script may bind fewer bytes than a block holds, as long as the shader leaves the rest alone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spvasm import grammar
from spvasm.interface import Member, Struct
from spvasm.ir import Instruction
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Slot
from vkrunner.model.places import instruction_location
from vkrunner.model.program import Bound, LinkedStage
from vkrunner.planning.code import StageCode

_CHAINS = ("OpAccessChain", "OpInBoundsAccessChain", "OpCopyObject")
_PUSH_CONSTANT = grammar.enumerant("StorageClass", "PushConstant")


class _Access(NamedTuple):
    member: str
    end: int  # the byte after the last that it touches
    element: int | None  # in an array of descriptors; None where the shader chooses as it runs
    position: int


def check_short_block(module: LinkedStage, bound: Bound, sizes: list[int]) -> None:
    """`sizes` are the bytes that each of its descriptors is given."""
    slot = bound.descriptor.slot
    for descriptor in module.entry.descriptors:
        if descriptor.slot == slot and descriptor.block:
            for access in _accesses(module, descriptor.block, slot):
                element = access.element
                size = sizes[element] if element is not None and element < len(sizes) else max(sizes)
                _check(module, access, size, f"{bound.label} has")


def check_short_push(modules: Sequence[LinkedStage], size: int) -> None:
    for module in modules:
        if block := module.entry.push_constants:
            for access in _accesses(module, block, None):
                _check(module, access, size, "the push constants have")


def _check(module: LinkedStage, access: _Access, size: int, subject: str) -> None:
    if access.end > size:
        message = f"the shader uses {access.member}, which ends at byte {access.end}, and {subject} {size}"
        raise CaseError(message, instruction_location(module, access.position))


def _accesses(module: LinkedStage, block: Struct, slot: Slot | None) -> Iterator[_Access]:
    """Each access to the block at a slot, or for None to the push constants.

    An index that is no constant counts as 0. Of a runtime array only the start counts, and only
    before the entry point's first branch: it may rightly be empty if the shader then leaves it alone.
    """
    code = StageCode(module)
    variables = [each for each in code.index.all("OpVariable") if _is_at(code, each, slot)]
    chains = {each.result: each.operands for each in code.instructions(_CHAINS)}
    ops = {"OpLoad", "OpStore", "OpCopyMemory"} | {op for op in code.entry.opcodes if "OpAtomic" in op}
    # How many indices pick a descriptor from an array of them, before any picks a member.
    depths = {each.result: code.types.without_arrays(code.contents(each))[2] for each in variables}
    always_run = _first_block(code)
    for instruction in code.instructions(ops):
        for pointer in instruction.operands[: 2 if instruction.op == "OpCopyMemory" else 1]:
            ids: list[int] = []
            while pointer in chains:
                pointer, *outer = chains[pointer]
                ids[:0] = outer
            if pointer in depths:
                indices, depth = [code.integer(each) for each in ids], depths[pointer]
                element = indices[0] if depth and indices else None
                is_certain = instruction.position in always_run
                if found := _in_struct(block, [index or 0 for index in indices[depth:]], is_certain):
                    path, end = found
                    yield _Access(path.lstrip(".") or block.name, end, element, instruction.position)


def _first_block(code: StageCode) -> range:
    """The positions of the instructions in the entry point's first block."""
    first, following, *_ = code.index.functions[code.function].with_ops(["OpLabel", "OpFunctionEnd"])
    return range(first.position, following.position)


def _is_at(code: StageCode, variable: Instruction, slot: Slot | None) -> bool:
    if slot is None:
        return variable.operands[0] == _PUSH_CONSTANT
    id_ = variable.result or 0
    return (code.index.decoration("DescriptorSet", id_) or 0, code.index.decoration("Binding", id_)) == slot


def _in_struct(struct: Struct, indices: Sequence[int], is_certain: bool = False) -> tuple[str, int] | None:
    """The name of what the indices pick, and where it ends."""
    if not indices:
        return "", struct.size
    if indices[0] >= len(struct.members):
        return None  # another variable at the same binding
    member = struct.members[indices[0]]
    if member.dimensions and not member.dimensions[0].length:
        end = member.offset + (member.scalar.bits // 8 if member.scalar else 1)
        return (f".{member.name or indices[0]}[0]", end) if is_certain else None
    found = _in_member(member, indices[1:])
    return found and (f".{member.name or indices[0]}{found[0]}", member.offset + found[1])


def _in_member(member: Member, indices: Sequence[int]) -> tuple[str, int] | None:
    if member.dimensions:
        (length, stride), *inner = member.dimensions
        if not indices:
            return "", member.size
        element = member._replace(dimensions=tuple(inner), size=member.size - (length - 1) * stride)
        found = _in_member(element, indices[1:])
        return found and (f"[{indices[0]}]{found[0]}", indices[0] * stride + found[1])
    if member.struct:
        return _in_struct(member.struct, indices)
    if not indices or member.scalar is None:
        return "", member.size
    width = member.scalar.bits // 8
    if member.columns == 1:
        return "", (indices[0] + 1) * width
    column, row = indices[0], indices[1] if len(indices) > 1 else member.rows - 1
    major, minor = (row, column) if member.row_major else (column, row)
    return f"[{column}]", major * member.matrix_stride + (minor + 1) * width
