"""Variables, loads and stores."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spvasm.ir import Instruction
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.composites import part_of, undefined_value
from vkrunner.backends.reference.lanes import Cell
from vkrunner.backends.reference.layouts import BYTE, MOST_SCALARS, Type, sequence
from vkrunner.backends.reference.machine import WINDOW_SHIFT, Machine
from vkrunner.backends.reference.memory import Site
from vkrunner.backends.reference.shortcuts import quick_load, quick_store
from vkrunner.backends.reference.values import Value, scalars

_ALIGNED, _MAKE_AVAILABLE, _MAKE_VISIBLE, _NON_PRIVATE = 0x2, 0x8, 0x10, 0x20  # of MemoryAccess


def access_site(
    context: Context, instruction: Instruction, pointer: int, access: Sequence[int], writes: bool
) -> Site:
    """`access` are the instruction's memory operands."""
    mask, *following = access or [0]
    alignment = following.pop(0) if mask & _ALIGNED else 1
    available = following.pop(0) if mask & _MAKE_AVAILABLE else None
    visible = following.pop(0) if mask & _MAKE_VISIBLE else None
    site = context.site(instruction, bool(mask & _NON_PRIVATE), available if writes else visible)
    is_physical = context.type_of(pointer).storage == "PhysicalStorageBuffer"
    return site._replace(alignment=alignment) if is_physical else site


def cells_of(context: Context, pointer: int) -> Callable[[], Any]:
    """Finds the cells that a pointer leads to, in the shape of their value."""
    root, indices = context.paths[pointer]
    if root in context.variables:
        cells = part_of(context.variables[root], indices)
        return lambda: cells
    machine = context.machine
    return lambda: part_of(machine.arguments[root], indices)


def _read_cells(machine: Machine, cells: Any) -> Value:
    if type(cells) is tuple:
        return tuple(_read_cells(machine, part) for part in cells)
    return cells.read(machine.lanes)


def _write_cells(machine: Machine, cells: Any, value: Value) -> None:
    if type(cells) is tuple:
        for part, own in zip(cells, value, strict=True):
            _write_cells(machine, part, own)
    else:
        cells.write(machine.lanes, value)


def _accessed_type(context: Context, instruction: Instruction, pointer: int, named: Type | None) -> Type:
    kind = context.pointee(pointer, named)
    if kind.scalar_count > MOST_SCALARS:
        raise context.unsupported(instruction, f"loads and stores of more than {MOST_SCALARS} scalars")
    return kind


def reader(
    context: Context, instruction: Instruction, pointer: int, access: Sequence[int], named: Type
) -> Callable[[], Value]:
    """`named` is the type that is read through an untyped pointer."""
    machine, values = context.machine, context.values
    if pointer in context.paths:
        find = cells_of(context, pointer)
        return lambda: _read_cells(machine, find())
    kind = _accessed_type(context, instruction, pointer, named)
    if context.type_of(pointer).storage == "UniformConstant":
        # An image or a sampler is its descriptor's address; a sampled image is a pair of them.
        def handle(part: Type, offset: int) -> Value:
            return values[pointer] + offset if offset else values[pointer]

        return partial(kind.build, handle)
    site = access_site(context, instruction, pointer, access, writes=False)
    load = memory.loader(machine, site, kind)
    return lambda: load(values[pointer])


def writer(
    context: Context,
    instruction: Instruction,
    pointer: int,
    access: Sequence[int] = (),
    named: Type | None = None,
) -> Callable[[Value], None]:
    """`named` is the type that is written through an untyped pointer."""
    machine, values = context.machine, context.values
    if pointer in context.paths:
        find = cells_of(context, pointer)
        if context.paths[pointer].root in context.variables:
            context.effects.cells += scalars(find())
        else:
            context.effects.unknown = True
        return lambda value: _write_cells(machine, find(), value)
    context.note_write(pointer)
    kind = _accessed_type(context, instruction, pointer, named)
    site = access_site(context, instruction, pointer, access, writes=True)
    store = memory.storer(machine, site, kind)
    return lambda value: store(values[pointer], value)


def _single_cell(context: Context, pointer: int) -> Cell | None:
    """Most loads and stores are of a scalar variable, and get a path of their own."""
    if pointer in context.paths and context.paths[pointer].root in context.variables:
        cells = cells_of(context, pointer)()
        return cells if isinstance(cells, Cell) else None
    return None


def _has_shortcut(context: Context, pointer: int, kind: Type) -> bool:
    """A physical pointer has its alignment to check, and an image or a sampler is not in memory."""
    is_special = context.type_of(pointer).storage in ("PhysicalStorageBuffer", "UniformConstant")
    return kind.is_scalar and pointer not in context.paths and not is_special


def _load(context: Context, instruction: Instruction) -> Action:
    pointer, *access = instruction.operands
    machine, values, result = context.machine, context.values, instruction.result or 0
    if cell := _single_cell(context, pointer):

        def load_cell() -> None:
            values[result] = cell.value if cell.lanes is machine.lanes else cell.read(machine.lanes)

        return load_cell
    kind = context.result_type(instruction)
    read = reader(context, instruction, pointer, access, kind)

    def load() -> None:
        values[result] = read()

    if _has_shortcut(context, pointer, kind):
        return quick_load(context, kind.dtype, pointer, result, load)
    return load


def _store(context: Context, instruction: Instruction) -> Action:
    pointer, source, *access = instruction.operands
    machine, values = context.machine, context.values
    kind = context.type_of(source)
    write = writer(context, instruction, pointer, access, kind)
    if cell := _single_cell(context, pointer):
        return lambda: cell.write(machine.lanes, values[source])

    def store() -> None:
        write(values[source])

    if _has_shortcut(context, pointer, kind):
        return quick_store(context, kind.dtype, pointer, source, store)
    return store


def _split_access(access: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
    """A copy's memory operands for its target and for its source. A single set serves both."""
    if not access:
        return (), ()
    # The mask, and an operand for each of these flags.
    length = 1 + (access[0] & (_ALIGNED | _MAKE_AVAILABLE | _MAKE_VISIBLE)).bit_count()
    return access[:length], access[length:] or access


def _copy_memory(context: Context, instruction: Instruction) -> Action:
    target, source, *access = instruction.operands
    target_access, source_access = _split_access(access)
    kind = context.pointee(source if context.type_of(target).is_untyped else target)
    read = reader(context, instruction, source, source_access, kind)
    write = writer(context, instruction, target, target_access, kind)
    return lambda: write(read())


def _copy_bytes(context: Context, instruction: Instruction) -> Action:
    target, source, size, *access = instruction.operands
    machine = context.machine
    target_access, source_access = _split_access(access)
    target_site = access_site(context, instruction, target, target_access, writes=True)
    source_site = access_site(context, instruction, source, source_access, writes=False)
    context.note_write(target)

    def copy_so_many(count: int, to: Value, start: Value) -> None:
        if count > MOST_SCALARS:
            raise context.unsupported(instruction, f"copies of more than {MOST_SCALARS} bytes")
        kind = sequence("Array", BYTE, count)
        memory.storer(machine, target_site, kind)(to, memory.loader(machine, source_site, kind)(start))

    def copy(count: Value, to: Value, start: Value) -> None:
        counts = machine.decisive(instruction, count, "the size of a copy is undefined:")
        machine.sway_by(instruction, count)
        machine.by_key(counts, copy_so_many, to, start)

    return context.compute(instruction, copy, [size, target, source])


def initializer_of(variable: Instruction) -> int | None:
    place = 1 if variable.op == "OpVariable" else 2
    return variable.operands[place] if len(variable.operands) > place else None


def variable(context: Context, instruction: Instruction) -> Action:
    """Gives a variable of an invocation its first value."""
    machine, values, id_ = context.machine, context.values, instruction.result or 0
    if initializer := initializer_of(instruction):
        write = writer(context, instruction, id_)
        return lambda: write(values[initializer])
    if id_ in context.paths:
        write = writer(context, instruction, id_)
        text = f"{context.name(id_, 'a variable')} is read before it is set"
        unset = undefined_value(context, None, context.pointee(id_), text)
        return lambda: write(unset)
    number = int(values[id_]) >> WINDOW_SHIFT
    return lambda: machine.windows[number].region.reset_copies(machine.lanes.places)


ROWS: dict[str, Row] = {
    "OpVariable": variable,
    "OpUntypedVariableKHR": variable,
    "OpLoad": _load,
    "OpStore": _store,
    "OpCopyMemory": _copy_memory,
    "OpCopyMemorySized": _copy_bytes,
}
