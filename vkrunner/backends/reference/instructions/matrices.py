"""Cooperative matrices. Their elements, row by row, are dealt out in turn to the lanes of a subgroup."""

from collections.abc import Callable, Iterator

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.access import access_site
from vkrunner.backends.reference.instructions.integers import as_integers, from_integers
from vkrunner.backends.reference.instructions.rounding import bounded, span_of
from vkrunner.backends.reference.instructions.subgroups import Table, across_lanes
from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, ulp
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    any_undefined,
    chosen_of,
    data_of,
    derived,
    first_cause,
    with_marks,
)
from vkrunner.data.values import Array

_A_SIGNED, _B_SIGNED, _C_SIGNED, _RESULT_SIGNED, _SATURATES = (1 << bit for bit in range(5))


def _shape(context: Context, kind: Type) -> tuple[int, int]:
    return context.constant(kind.operands[2]), context.constant(kind.operands[3])


def _need_whole_subgroups(context: Context, instruction: Instruction, table: Table) -> None:
    is_partial = table.places.min(axis=1)[table.row] < 0
    context.machine.forbid(
        instruction, is_partial, "not all of its subgroup reaches a cooperative matrix instruction"
    )


def _element_pointers(
    context: Context, instruction: Instruction, kind: Type, operands: list[int]
) -> Callable[[Table, Value, Value], Iterator[Value]]:
    """`operands` are the pointer and the layout. The function gives a pointer for each component."""
    machine, (rows, columns), size = context.machine, _shape(context, kind), kind.dtype.itemsize
    by_column, unit = context.constant(operands[1]), context.pointee(operands[0]).size
    alignment = min(16, size * (rows if by_column else columns))

    def pointers(table: Table, pointer: Value, stride: Value) -> Iterator[Value]:
        _need_whole_subgroups(context, instruction, table)
        start, step = data_of(pointer), data_of(stride).astype(np.int64) * unit
        for data in (start, step) if Marked not in (type(pointer), type(stride)) else ():
            leader = table.lanes.spread(data)[table.places[table.row, 0]]
            machine.forbid(
                instruction, data != leader, "a matrix's pointer or stride differs within the subgroup"
            )
            machine.forbid(
                instruction,
                data % alignment != 0,
                f"a matrix's pointer or stride is not aligned to {alignment} bytes",
            )
        for component in range(kind.length):
            row, column = np.divmod(component * table.size + table.column, columns)
            major, minor = (column, row) if by_column else (row, column)
            yield derived(start + major * step + minor * size, pointer, stride)

    return pointers


def _load(context: Context, instruction: Instruction) -> Action:
    pointer, layout, stride, *access = instruction.operands
    kind = context.result_type(instruction)
    pointers = _element_pointers(context, instruction, kind, [pointer, layout])
    site = access_site(context, instruction, pointer, access)._replace(alignment=1)
    load = memory.loader(context.machine, site, kind.part(0)[0])
    return across_lanes(
        context, instruction, lambda *rest: tuple(map(load, pointers(*rest))), [pointer, stride]
    )


def _store(context: Context, instruction: Instruction) -> Action:
    pointer, matrix, layout, stride, *access = instruction.operands
    kind = context.type_of(matrix)
    pointers = _element_pointers(context, instruction, kind, [pointer, layout])
    site = access_site(context, instruction, pointer, access)._replace(alignment=1)
    store = memory.storer(context.machine, site, kind.part(0)[0])

    def store_all(table: Table, value: Value, *rest: Value) -> None:
        for own, component in zip(pointers(table, *rest), value, strict=True):
            store(own, component)

    return across_lanes(context, instruction, store_all, [matrix, pointer, stride])


def _whole(table: Table, components: list[Data], shape: tuple[int, int]) -> Array:
    """The matrix of each subgroup."""
    return np.stack([table.laid_out(each, 0) for each in components], axis=1).reshape(-1, *shape)


def _shared_out(table: Table, matrices: Array) -> list[Array]:
    by_component = matrices.reshape(len(matrices), -1, table.size)
    return list(by_component[table.row, :, table.column].T)


def _product_bounds(a: Span, b: Span, c: Span) -> Span:
    """The order and the inner precision are the driver's, so each term may be rounded like the result."""
    (a_middle, a_radius), (b_middle, b_radius) = (
        ((x.low + x.high) / 2, (x.high - x.low) / 2) for x in (a, b)
    )
    middle, radius = a_middle @ b_middle, a_radius @ b.magnitude + np.abs(a_middle) @ b_radius
    step = ulp(a.magnitude @ b.magnitude + c.magnitude, c.precision.dtype)
    are_whole = all(np.all(x.is_point & (x.low == np.rint(x.low))) for x in (a, b, c))
    error = np.where(are_whole & (step <= 1), 0, 2 * a.low.shape[-1] * step)
    return c.within(c.low + middle, c.high + middle, absolute=radius + error)


def _multiply_add(context: Context, instruction: Instruction) -> Action:
    ids, flags = list(instruction.operands[:3]), sum(instruction.operands[3:])
    kinds, dtype = [context.type_of(id_) for id_ in ids], context.result_type(instruction).dtype
    shapes = [_shape(context, kind) for kind in kinds]

    def multiply_add(table: Table, *matrices: Value) -> Value:
        _need_whole_subgroups(context, instruction, table)
        a, b, c = (
            _whole(table, list(map(data_of, each)), shape)
            for each, shape in zip(matrices, shapes, strict=True)
        )
        results: list[Value]
        if dtype.kind != "f":
            product = as_integers(a, bool(flags & _A_SIGNED)) @ as_integers(b, bool(flags & _B_SIGNED))
            total = product + as_integers(c, bool(flags & _C_SIGNED))
            results = _shared_out(
                table, from_integers(total, dtype, bool(flags & _RESULT_SIGNED), bool(flags & _SATURATES))
            )
        else:
            results = _shared_out(table, (a.astype(DOUBLE) @ b.astype(DOUBLE) + c).astype(dtype))
            if context.machine.behaviour.bounds:
                span = _product_bounds(
                    *(whole_span(table, *each) for each in zip(matrices, kinds, shapes, strict=True))
                )
                ends = zip(results, _shared_out(table, span.low), _shared_out(table, span.high), strict=True)
                results = [bounded(data, Span(low, high, Precision(dtype))) for data, low, high in ends]
        marks = [
            with_marks(data_of(each), any_undefined([each]), first_cause([each]), chosen_of(each))
            if dtype.kind == "f"
            else each
            for matrix in matrices
            for each in matrix
            if type(each) is Marked
        ]
        return tuple(table.shared_marks(result, marks) for result in results)

    def whole_span(table: Table, matrix: Value, kind: Type, shape: tuple[int, int]) -> Span:
        spans = [span_of(each, Precision(kind.dtype)) for each in matrix]
        low, high = (
            _whole(table, [each.low for each in spans], shape),
            _whole(table, [each.high for each in spans], shape),
        )
        return Span(low, high, Precision(kind.dtype))

    return across_lanes(context, instruction, multiply_add, ids)


def _length(context: Context, instruction: Instruction) -> Action:
    length = np.uint32(context.types[instruction.operands[0]].length)
    return context.compute(instruction, lambda: length, [])


ROWS: dict[str, Row] = {
    "OpCooperativeMatrixLoadKHR": _load,
    "OpCooperativeMatrixStoreKHR": _store,
    "OpCooperativeMatrixMulAddKHR": _multiply_add,
    "OpCooperativeMatrixLengthKHR": _length,
}
