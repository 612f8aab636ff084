"""Cooperative matrices. Their elements, row by row, are dealt out in turn to the lanes of a subgroup."""

from collections.abc import Iterator

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.access import access_site
from vkrunner.backends.reference.instructions.dot_products import as_integers, from_integers
from vkrunner.backends.reference.instructions.rounding import bounded, span_of, without_bounds
from vkrunner.backends.reference.instructions.subgroups import across_lanes
from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, ulp
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.subgroup_table import Table
from vkrunner.backends.reference.values import Data, Marked, Value, data_of, derived, scalars
from vkrunner.data.values import Array

_A_SIGNED, _B_SIGNED, _C_SIGNED, _RESULT_SIGNED, _SATURATES = 1, 2, 4, 8, 16  # CooperativeMatrixOperands


def _shape(context: Context, kind: Type) -> tuple[int, int]:
    _, _, rows, columns, _ = kind.operands
    return context.constant(rows), context.constant(columns)


def _need_whole_subgroups(machine: Machine, instruction: Instruction, table: Table) -> None:
    is_partial = table.places.min(axis=1)[table.row] < 0
    text = "not all of its subgroup reaches a cooperative matrix instruction"
    machine.forbid(instruction, is_partial, text)


class _Placement:
    """Where the elements of a matrix lie in memory, for a load or a store."""

    def __init__(
        self, context: Context, instruction: Instruction, kind: Type, pointer: int, layout: int
    ) -> None:
        self._machine, self._instruction = context.machine, instruction
        self._length = kind.length
        self.element, _ = kind.part(0)
        rows, self._columns = _shape(context, kind)
        self._is_by_column = bool(context.constant(layout))
        self._stride_unit = context.pointee(pointer, self.element).size
        self._alignment = min(16, self.element.size * (rows if self._is_by_column else self._columns))

    def _check(self, table: Table, data: Data) -> None:
        forbid, what = self._machine.forbid, "a matrix's pointer or stride"
        forbid(self._instruction, data != table.of_first_lane(data), f"{what} differs within the subgroup")
        forbid(self._instruction, data % self._alignment, f"{what} is not aligned to {self._alignment} bytes")

    def pointers(self, table: Table, pointer: Value, stride: Value) -> Iterator[Value]:
        """One for each component that a lane holds."""
        _need_whole_subgroups(self._machine, self._instruction, table)
        start = data_of(pointer)
        step = data_of(stride).astype(np.int64) * self._stride_unit
        if Marked not in (type(pointer), type(stride)):
            self._check(table, start)
            self._check(table, step)
        for component in range(self._length):
            row, column = np.divmod(component * table.size + table.column, self._columns)
            major, minor = (column, row) if self._is_by_column else (row, column)
            yield derived(start + major * step + minor * self.element.size, pointer, stride)


def _load(context: Context, instruction: Instruction) -> Action:
    pointer, layout, stride, *access = instruction.operands
    placement = _Placement(context, instruction, context.result_type(instruction), pointer, layout)
    site = access_site(context, instruction, pointer, access, writes=False)._replace(alignment=1)
    load = memory.loader(context.machine, site, placement.element)

    def load_all(table: Table, start: Value, step: Value) -> Value:
        return tuple(map(load, placement.pointers(table, start, step)))

    return across_lanes(context, instruction, load_all, [pointer, stride])


def _store(context: Context, instruction: Instruction) -> Action:
    pointer, matrix, layout, stride, *access = instruction.operands
    placement = _Placement(context, instruction, context.type_of(matrix), pointer, layout)
    site = access_site(context, instruction, pointer, access, writes=True)._replace(alignment=1)
    store = memory.storer(context.machine, site, placement.element)

    def store_all(table: Table, components: Value, start: Value, step: Value) -> Value:
        for own, component in zip(placement.pointers(table, start, step), components, strict=True):
            store(own, component)
        return ()

    return across_lanes(context, instruction, store_all, [matrix, pointer, stride])


def _gathered(table: Table, components: list[Data], shape: tuple[int, int]) -> Array:
    """The whole matrix of each subgroup."""
    return np.stack([table.laid_out(each, 0) for each in components], axis=1).reshape(-1, *shape)


def _gathered_span(table: Table, matrix: Value, shape: tuple[int, int]) -> Span:
    precision = Precision(data_of(matrix[0]).dtype)
    spans = [span_of(component, precision) for component in matrix]
    low = _gathered(table, [span.low for span in spans], shape)
    high = _gathered(table, [span.high for span in spans], shape)
    return Span(low, high, precision)


def _dealt_out(table: Table, matrices: Array) -> list[Array]:
    by_component = matrices.reshape(len(matrices), -1, table.size)
    return list(by_component[table.row, :, table.column].T)


def _product_span(a: Span, b: Span, c: Span) -> Span:
    """The order and the inner precision are the driver's, so each term may be rounded like the result."""
    middle = a.middle @ b.middle
    radius = a.radius @ b.magnitude + np.abs(a.middle) @ b.radius
    step = ulp(a.magnitude @ b.magnitude + c.magnitude, c.precision.dtype)
    are_whole = all(np.all(each.is_point & (each.low == np.rint(each.low))) for each in (a, b, c))
    roundings = 2 * a.low.shape[-1]
    error = np.where(are_whole & (step <= 1), 0, roundings * step)
    return c.within(c.low + middle, c.high + middle, absolute=radius + error)


class _MultiplyAdd:
    def __init__(self, context: Context, instruction: Instruction) -> None:
        self._machine, self._instruction = context.machine, instruction
        self.ids = list(instruction.operands[:3])
        self._flags = instruction.operands[3] if len(instruction.operands) > 3 else 0
        self._shapes = [_shape(context, context.type_of(id_)) for id_ in self.ids]
        self._dtype = context.result_type(instruction).dtype

    def _has(self, flag: int) -> bool:
        return bool(self._flags & flag)

    def run(self, table: Table, *matrices: Value) -> Value:
        _need_whole_subgroups(self._machine, self._instruction, table)
        shaped = list(zip(matrices, self._shapes, strict=True))
        a, b, c = (_gathered(table, list(map(data_of, matrix)), shape) for matrix, shape in shaped)
        inputs = list(scalars(matrices))
        if self._dtype.kind != "f":
            results = _dealt_out(table, self._of_integers(a, b, c))
        else:
            results = _dealt_out(table, (a.astype(DOUBLE) @ b.astype(DOUBLE) + c).astype(self._dtype))
            inputs = [without_bounds(each) for each in inputs]
            if self._machine.behaviour.bounds:
                span = _product_span(*(_gathered_span(table, matrix, shape) for matrix, shape in shaped))
                results = self._bounded(table, results, span)
        return table.shared_marks(tuple(results), inputs)

    def _of_integers(self, a: Array, b: Array, c: Array) -> Data:
        product = as_integers(a, self._has(_A_SIGNED)) @ as_integers(b, self._has(_B_SIGNED))
        total = product + as_integers(c, self._has(_C_SIGNED))
        return from_integers(total, self._dtype, self._has(_RESULT_SIGNED), self._has(_SATURATES))

    def _bounded(self, table: Table, results: list[Array], span: Span) -> list[Value]:
        ends = zip(results, _dealt_out(table, span.low), _dealt_out(table, span.high), strict=True)
        return [bounded(data, Span(low, high, Precision(self._dtype))) for data, low, high in ends]


def _multiply_add(context: Context, instruction: Instruction) -> Action:
    compiled = _MultiplyAdd(context, instruction)
    return across_lanes(context, instruction, compiled.run, compiled.ids)


def _length(context: Context, instruction: Instruction) -> Action:
    length = np.uint32(context.types[instruction.operands[0]].length)
    return context.compute(instruction, lambda: length, [])


ROWS: dict[str, Row] = {
    "OpCooperativeMatrixLoadKHR": _load,
    "OpCooperativeMatrixStoreKHR": _store,
    "OpCooperativeMatrixMulAddKHR": _multiply_add,
    "OpCooperativeMatrixLengthKHR": _length,
}
