"""Variables, pointers, loads and stores."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, CellPath, Context, Row
from vkrunner.backends.reference.instructions.composites import part_of, undefined_value
from vkrunner.backends.reference.instructions.integers import Integer
from vkrunner.backends.reference.lanes import Cell
from vkrunner.backends.reference.layouts import HANDLE, Type
from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, address
from vkrunner.backends.reference.memory import Site
from vkrunner.backends.reference.shortcuts import quick_loader, quick_storer
from vkrunner.backends.reference.values import Data, Marked, Value, data_of, derived, scalars, signed, where

_ALIGNED, _NON_PRIVATE, _WITH_OPERAND = 0x2, 0x20, 0x2 | 0x8 | 0x10  # of MemoryAccess
_MOST_SCALARS = 1 << 20  # in one load or store


def access_site(context: Context, instruction: Instruction, pointer: int, access: Sequence[int]) -> Site:
    """`access` are the instruction's memory operands."""
    mask = access[0] if access else 0
    is_physical = context.type_of(pointer).storage == "PhysicalStorageBuffer"
    alignment = access[1] if mask & _ALIGNED and is_physical else 1
    return context.site(instruction, bool(mask & _NON_PRIVATE), alignment)


def cells_of(context: Context, pointer: int) -> Callable[[], Any]:
    root, indices = context.paths[pointer]
    if root in context.variables:
        cells = part_of(context.variables[root], indices)
        return lambda: cells
    machine = context.machine
    return lambda: part_of(machine.arguments[root], indices)


def _accessed_type(context: Context, instruction: Instruction, pointer: int) -> Type:
    kind = context.pointee(pointer)
    if kind.scalar_count > _MOST_SCALARS:
        raise context.unsupported(instruction, f"loads and stores of more than {_MOST_SCALARS} scalars")
    return kind


def reader(
    context: Context, instruction: Instruction, pointer: int, access: Sequence[int] = ()
) -> Callable[[], Value]:
    machine, values = context.machine, context.values
    if pointer in context.paths:
        find = cells_of(context, pointer)
        if context.pointee(pointer).is_scalar:
            return lambda: find().read(machine.lanes)

        def read(cells: Any) -> Value:
            return tuple(map(read, cells)) if type(cells) is tuple else cells.read(machine.lanes)

        return lambda: read(find())
    kind = _accessed_type(context, instruction, pointer)
    if context.type_of(pointer).storage == "UniformConstant":
        # An image or a sampler is its descriptor's address; a sampled image is a pair of them.
        return lambda: kind.build(
            lambda part, offset: values[pointer] + offset if offset else values[pointer]
        )
    site = access_site(context, instruction, pointer, access)
    load = memory.loader(machine, site, kind)
    if kind.is_scalar and site.alignment == 1:
        load = quick_loader(machine, kind.dtype, load)
    return lambda: load(values[pointer])


def writer(
    context: Context, instruction: Instruction, pointer: int, access: Sequence[int] = ()
) -> Callable[[Value], None]:
    machine, values = context.machine, context.values
    if pointer in context.paths:
        find = cells_of(context, pointer)
        if context.paths[pointer].root in context.variables:
            context.effects.cells += scalars(find())
        else:
            context.effects.unknown = True

        def write(cells: Any, value: Value) -> None:
            if type(cells) is not tuple:
                cells.write(machine.lanes, value)
                return
            for part, own in zip(cells, value, strict=True):
                write(part, own)

        return lambda value: write(find(), value)
    context.note_write(pointer)
    kind = _accessed_type(context, instruction, pointer)
    site = access_site(context, instruction, pointer, access)
    store = memory.storer(machine, site, kind)
    if kind.is_scalar and site.alignment == 1:
        store = quick_storer(machine, kind.dtype, store)
    return lambda value: store(values[pointer], value)


def _single_cell(context: Context, pointer: int) -> Cell | None:
    """Most loads and stores are of a scalar variable, and get a path of their own."""
    if pointer in context.paths and context.paths[pointer].root in context.variables:
        cells = cells_of(context, pointer)()
        return cells if isinstance(cells, Cell) else None
    return None


def _load(context: Context, instruction: Instruction) -> Action:
    pointer, *access = instruction.operands
    machine, values, result = context.machine, context.values, instruction.result or 0
    if cell := _single_cell(context, pointer):

        def load_cell() -> None:
            values[result] = cell.value if cell.lanes is machine.lanes else cell.read(machine.lanes)

        return load_cell
    read = reader(context, instruction, pointer, access)

    def load() -> None:
        values[result] = read()

    return load


def _store(context: Context, instruction: Instruction) -> Action:
    pointer, source, *access = instruction.operands
    machine, values = context.machine, context.values
    write = writer(context, instruction, pointer, access)
    if cell := _single_cell(context, pointer):
        return lambda: cell.write(machine.lanes, values[source])
    return lambda: write(values[source])


def _copy_memory(context: Context, instruction: Instruction) -> Action:
    target, source, *access = instruction.operands
    first_length = 1 + (access[0] & _WITH_OPERAND).bit_count() if access else 0
    read = reader(context, instruction, source, access[first_length:] or access)
    write = writer(context, instruction, target, access)
    return lambda: write(read())


def variable(context: Context, instruction: Instruction) -> Action:
    """Gives a variable of an invocation its first value."""
    machine, values, id_ = context.machine, context.values, instruction.result or 0
    if initializer := instruction.operands[1:]:
        write = writer(context, instruction, id_)
        return lambda: write(values[initializer[0]])
    if id_ in context.paths:
        write = writer(context, instruction, id_)
        text = f"{context.name(id_, 'a variable')} is read before it is set"
        unset = undefined_value(context, None, context.pointee(id_), text)
        return lambda: write(unset)
    number = int(values[id_]) >> WINDOW_SHIFT
    return lambda: machine.windows[number].region.reset_copies(machine.lanes.places)


def _element_offset(
    context: Context, instruction: Instruction, index: Value, stride: int, bounds: range, what: str
) -> Value:
    """Where an element lies. An index out of bounds only matters if the pointer is used."""
    numbers = signed(data_of(index)).astype(HANDLE)
    least, most = (numbers.min(), numbers.max()) if numbers.ndim else (numbers, numbers)
    if bounds.start <= least and most < bounds.stop:
        return derived(numbers * stride, index) if type(index) is Marked else numbers * stride
    outside = (numbers < bounds.start) | (numbers >= bounds.stop)
    offset = where(outside, HANDLE.type(0), numbers) * stride
    text = f"index {{}} is out of bounds for {what}"
    return derived(context.machine.spoil(offset, instruction, outside, text, numbers), index)


def _moved_pointer(pointer: Value, offset: Value) -> Value:
    if type(pointer) is Marked or type(offset) is Marked:
        return derived(data_of(pointer) + data_of(offset), pointer, offset)
    return pointer + offset


def _bounds_of(context: Context, kind: Type, stride: int, pointer: int) -> tuple[range, str]:
    if kind.kind == "Descriptors":
        count = context.descriptor_counts.get(pointer, kind.length)
        return range(count), f"an array of {count} descriptors"
    if kind.length:
        return range(
            kind.length
        ), f"{'an array' if kind.kind == 'Array' else 'a vector or matrix'} of {kind.length}"
    # Whether it ends inside its buffer is checked by the access, since robustness applies only there.
    farthest = FARTHEST // 2 // stride
    is_robust = any(name.startswith("robustBufferAccess") for name in context.machine.enabled)
    return range(-farthest if is_robust else 0, farthest), "a runtime array"


def _stride_of(context: Context, pointer: int) -> int:
    """In workgroup memory, an ArrayStride has no meaning where a module lays out blocks and has none."""
    kind, capabilities = context.type_of(pointer), context.stage.reflection.capabilities
    is_ignored = (
        kind.storage == "Workgroup"
        and "WorkgroupMemoryExplicitLayoutKHR" in capabilities
        and not context.has_workgroup_block
    )
    return kind.stride if kind.stride and not is_ignored else context.pointee(pointer).padded_size


def _access_chain(context: Context, instruction: Instruction) -> Action | None:
    base, *indices = instruction.operands
    result = instruction.result or 0
    if result in context.paths:
        return None
    kind, fixed = context.pointee(base), 0
    dynamic: list[tuple[int, int, range, str]] = []
    if "Ptr" in instruction.op:
        stride = _stride_of(context, base)
        farthest = FARTHEST // 2 // stride
        dynamic.append((indices.pop(0), stride, range(-farthest, farthest), "any array"))
    for index in indices:
        if kind.element is None:
            kind, offset = kind.part(context.constant(index))
            fixed += offset
        else:
            dynamic.append((index, kind.stride, *_bounds_of(context, kind, kind.stride, base)))
            kind = kind.element
    values = context.values

    def follow() -> None:
        pointer = _moved_pointer(values[base], fixed) if fixed else values[base]
        for index, stride, bounds, what in dynamic:
            number = values[index]
            if (
                type(number) is np.uint32
                and type(pointer) is np.int64
                and int(number) < min(bounds.stop, 1 << 31)
            ):
                pointer += int(number) * stride
            else:
                pointer = _moved_pointer(
                    pointer, _element_offset(context, instruction, number, stride, bounds, what)
                )
        values[result] = pointer

    return follow


def note_pointer(context: Context, instruction: Instruction) -> None:
    """What is known of a pointer before it has a value: its cells, or the layout of what it points to."""
    result = instruction.result or 0
    if instruction.op == "OpCopyObject":
        if instruction.operands[0] in context.pointees:
            context.pointees[result] = context.pointees[instruction.operands[0]]
        return
    base, *indices = instruction.operands
    kind = context.pointee(base)
    for index in indices[1:] if "Ptr" in instruction.op else indices:
        kind = kind.element or kind.members[context.constant(index)]
    context.pointees[result] = kind
    if base in context.paths:
        root, path = context.paths[base]
        context.paths[result] = CellPath(root, (*path, *map(context.constant, indices)))


def _array_length(context: Context, instruction: Instruction) -> Action:
    machine, (pointer, member) = context.machine, instruction.operands
    array, start = context.pointee(pointer).part(member)
    dtype = context.result_type(instruction).dtype

    def length(number: int) -> Data:
        return dtype.type(max(machine.windows[number].size - start, 0) // array.stride)

    def measure(value: Value) -> Value:
        addresses = machine.decisive(instruction, value, "it measures through a pointer that is undefined:")
        return derived(machine.by_key(addresses >> WINDOW_SHIFT, length), value)

    return context.compute(instruction, measure, [pointer])


def _pointer_difference(context: Context, instruction: Instruction) -> Action:
    stride = _stride_of(context, instruction.operands[0])
    return Integer(lambda a, b: (a - b) // stride)(context, instruction)


def _pointer_comparison(function: Callable[[Data, Data], Data]) -> Row:
    def compile_comparison(context: Context, instruction: Instruction) -> Action:
        machine = context.machine

        def place(number: int, pointer: Data) -> Data:
            """The same for two descriptors that show the same byte."""
            window = machine.windows.get(number)
            if window is None:
                return pointer
            first = min(n for n, other in machine.windows.items() if other.region is window.region)
            return pointer - address(number) + address(first) + window.start

        def compare(*pointers: Value) -> Value:
            places = (machine.by_key(each >> WINDOW_SHIFT, place, each) for each in map(data_of, pointers))
            return derived(function(*places), *pointers)

        return context.compute(instruction, compare)

    return compile_comparison


ROWS: dict[str, Row] = {
    "OpVariable": variable,
    "OpLoad": _load,
    "OpStore": _store,
    "OpCopyMemory": _copy_memory,
    "OpAccessChain": _access_chain,
    "OpInBoundsAccessChain": _access_chain,
    "OpPtrAccessChain": _access_chain,
    "OpInBoundsPtrAccessChain": _access_chain,
    "OpArrayLength": _array_length,
    "OpPtrEqual": _pointer_comparison(operator.eq),
    "OpPtrNotEqual": _pointer_comparison(operator.ne),
    "OpPtrDiff": _pointer_difference,
}
