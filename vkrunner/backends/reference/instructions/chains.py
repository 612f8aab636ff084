"""Instructions that make, measure and compare pointers. `machine` says what a pointer's bits mean."""

import operator
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, CellPath, Context, Row
from vkrunner.backends.reference.instructions.integers import Integer
from vkrunner.backends.reference.layouts import HANDLE, Type
from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, Machine, address
from vkrunner.backends.reference.subgroup_table import Table
from vkrunner.backends.reference.values import Data, Marked, Value, data_of, derived, signed, where

_CHAINS = {
    f"Op{untyped}{in_bounds}{element}AccessChain{suffix}"
    for untyped, suffix in (("", ""), ("Untyped", "KHR"))
    for in_bounds in ("", "InBounds")
    for element in ("", "Ptr")
}
_FIRST_NEGATIVE = 1 << 31  # of 32-bit indices, which count as signed


class _Chain(NamedTuple):
    """The operands of any kind of access chain."""

    base: int
    base_type: Type
    element: int | None  # the index that steps over whole objects, if it has one
    indices: list[int]

    @classmethod
    def of(cls, context: Context, instruction: Instruction) -> "_Chain":
        ids = list(instruction.operands)
        named_type = context.types[ids.pop(0)] if "Untyped" in instruction.op else None
        base = ids.pop(0)
        element = ids.pop(0) if "Ptr" in instruction.op else None
        return cls(base, context.pointee(base, named_type), element, ids)


class _Index(NamedTuple):
    """An index of a chain that is followed at run time."""

    id: int
    stride: int
    bounds: range
    container: str  # for a message
    must_be_uniform: bool = False  # in each subgroup


def _stride_of(context: Context, pointer: int, pointee: Type) -> int:
    """In workgroup memory, an ArrayStride has no meaning where a module lays out blocks and has none."""
    kind = context.type_of(pointer)
    is_ignored = (
        kind.storage == "Workgroup"
        and "WorkgroupMemoryExplicitLayoutKHR" in context.stage.reflection.capabilities
        and not context.has_workgroup_block
    )
    return kind.stride if kind.stride and not is_ignored else pointee.padded_size


def _index_into(context: Context, id_: int, kind: Type, base: int) -> _Index:
    if kind.kind == "Descriptors":
        count = context.descriptor_counts.get(base, kind.length)
        # Compilers put NonUniform on different ids, so only a module that has none at all is held to it.
        must_be_uniform = "ShaderNonUniform" not in context.stage.reflection.capabilities
        return _Index(id_, kind.stride, range(count), f"an array of {count} descriptors", must_be_uniform)
    if kind.length:
        container = "an array" if kind.kind == "Array" else "a vector or matrix"
        return _Index(id_, kind.stride, range(kind.length), f"{container} of {kind.length}")
    # Whether it ends inside its buffer is checked by the access, since robustness applies only there.
    farthest = FARTHEST // 2 // kind.stride
    least = -farthest if context.machine.has_robust_buffers else 0
    return _Index(id_, kind.stride, range(least, farthest), "a runtime array")


def _element_offset(machine: Machine, instruction: Instruction, index: _Index, value: Value) -> Value:
    """A wrong index only matters if the pointer is used, so it gives an undefined value."""
    numbers = signed(data_of(value)).astype(HANDLE)
    least, most = (numbers.min(), numbers.max()) if numbers.ndim else (numbers, numbers)
    if index.bounds.start <= least and most < index.bounds.stop:
        offset = numbers * index.stride
    else:
        outside = (numbers < index.bounds.start) | (numbers >= index.bounds.stop)
        offset = where(outside, HANDLE.type(0), numbers) * index.stride
        text = f"index {{}} is out of bounds for {index.container}"
        offset = machine.spoil(offset, instruction, outside, text, numbers)
    if index.must_be_uniform and least != most:
        first = Table.of(machine.lanes).of_first_lane(numbers)
        text = "it picks descriptor {} without NonUniform, and the first invocation of its subgroup picks {}"
        offset = machine.spoil(offset, instruction, numbers != first, text, numbers, first)
    return derived(offset, value) if type(value) is Marked else offset


def _moved(pointer: Value, offset: Value) -> Value:
    if type(pointer) is Marked or type(offset) is Marked:
        return derived(data_of(pointer) + data_of(offset), pointer, offset)
    return pointer + offset


def _walk(context: Context, chain: _Chain) -> tuple[int, list[_Index]]:
    """The sum of the offsets of a chain's members, and its other indices."""
    kind, member_offsets, indices = chain.base_type, 0, []
    if chain.element is not None:
        stride = _stride_of(context, chain.base, kind)
        farthest = FARTHEST // 2 // stride
        indices.append(_Index(chain.element, stride, range(-farthest, farthest), "any array"))
    for id_ in chain.indices:
        if kind.element is None:
            kind, offset = kind.part(context.constant(id_))
            member_offsets += offset
        else:
            indices.append(_index_into(context, id_, kind, chain.base))
            kind = kind.element
    return member_offsets, indices


def _access_chain(context: Context, instruction: Instruction) -> Action | None:
    machine, values, result = context.machine, context.values, instruction.result or 0
    if result in context.paths:
        return None
    chain = _Chain.of(context, instruction)
    member_offsets, indices = _walk(context, chain)
    steps = [(index, index.id, min(index.bounds.stop, _FIRST_NEGATIVE)) for index in indices]
    base = chain.base

    def follow() -> None:
        pointer = _moved(values[base], member_offsets) if member_offsets else values[base]
        for index, id_, limit in steps:
            number = values[id_]
            if type(number) is np.uint32 and type(pointer) is np.int64 and int(number) < limit:
                pointer += int(number) * index.stride  # all lanes agree, and nothing is wrong
            else:
                pointer = _moved(pointer, _element_offset(machine, instruction, index, number))
        values[result] = pointer

    return follow


def note_pointer(context: Context, instruction: Instruction) -> None:
    """What is known of a pointer before it has a value: its cells, or the layout of what it points to."""
    result = instruction.result or 0
    if instruction.op == "OpCopyObject" and instruction.operands[0] in context.pointees:
        context.pointees[result] = context.pointees[instruction.operands[0]]
    elif instruction.op in _CHAINS:
        chain = _Chain.of(context, instruction)
        kind = chain.base_type
        for index in chain.indices:
            kind = kind.element or kind.members[context.constant(index)]
        context.pointees[result] = kind
        if chain.base in context.paths:
            root, path = context.paths[chain.base]
            context.paths[result] = CellPath(root, (*path, *map(context.constant, chain.indices)))


def _array_length(context: Context, instruction: Instruction) -> Action:
    machine, dtype = context.machine, context.result_type(instruction).dtype
    *named_type, pointer, member = instruction.operands
    block = context.types[named_type[0]] if named_type else context.pointee(pointer)
    array, start = block.part(member)

    def length(window: int) -> Data:
        return dtype.type(max(machine.windows[window].size - start, 0) // array.stride)

    def measure(value: Value) -> Value:
        addresses = machine.decisive(instruction, value, "it measures through a pointer that is undefined:")
        return derived(machine.by_key(addresses >> WINDOW_SHIFT, length), value)

    return context.compute(instruction, measure, [pointer])


def _difference(context: Context, instruction: Instruction) -> Action:
    pointer = instruction.operands[0]
    stride = _stride_of(context, pointer, context.pointee(pointer))
    return Integer(lambda a, b: (a - b) // stride)(context, instruction)


def _through_first_window(machine: Machine, number: int, pointer: Data) -> Data:
    """An address that is the same for two descriptors that show the same byte."""
    window = machine.windows.get(number)
    if window is None:
        return pointer
    first = min(key for key, other in machine.windows.items() if other.region is window.region)
    return pointer - address(number) + address(first) + window.start


def _comparison(relation: Callable[[Data, Data], Data], context: Context, instruction: Instruction) -> Action:
    machine = context.machine

    def comparable(pointer: Value) -> Data:
        addresses = data_of(pointer)
        return machine.by_key(addresses >> WINDOW_SHIFT, partial(_through_first_window, machine), addresses)

    return context.compute(instruction, lambda a, b: derived(relation(comparable(a), comparable(b)), a, b))


ROWS: dict[str, Row] = {
    **dict.fromkeys(_CHAINS, _access_chain),
    "OpArrayLength": _array_length,
    "OpUntypedArrayLengthKHR": _array_length,
    "OpPtrEqual": partial(_comparison, operator.eq),
    "OpPtrNotEqual": partial(_comparison, operator.ne),
    "OpPtrDiff": _difference,
}
