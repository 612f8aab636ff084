"""Subgroup instructions that reduce or scan."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.precision import precision_of
from vkrunner.backends.reference.instructions.rounding import bounded, span_of, without_bounds
from vkrunner.backends.reference.instructions.subgroups import across_lanes, operands_of
from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, summing_error
from vkrunner.backends.reference.subgroup_table import CLUSTERED_REDUCE, EXCLUSIVE_SCAN, WHOLE, Fold, Table
from vkrunner.backends.reference.values import Data, DType, Value, bits, data_of, mapped, selected, signed


def _sum(table: Table, fold: Fold, data: Data) -> Data:
    return table.fold(np.add, data.astype(DOUBLE), 0, fold)


@record(frozen=True)
class Reduction:
    function: np.ufunc
    identity: Callable[[DType], Data]
    signed: bool = False

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        operation, source, *cluster_id = operands_of(instruction)
        if operation > CLUSTERED_REDUCE:
            raise context.unsupported(instruction, "partitioned subgroup operations")
        machine, dtype = context.machine, context.result_type(instruction).dtype
        fold = Fold(operation, context.constant(cluster_id[0]) if cluster_id else 0)
        fold_scalar = self._plain
        if dtype.kind == "f" and machine.behaviour.bounds:
            fold_scalar = partial(self._bounded, precision_of(context, instruction, dtype))

        def run(table: Table, value: Value) -> Value:
            if fold.cluster and table.size % fold.cluster:
                text = f"a cluster of {fold.cluster} does not divide a subgroup of {table.size}"
                machine.forbid(instruction, np.True_, text)
            return mapped(partial(fold_scalar, table, fold), value)

        return across_lanes(context, instruction, run, [source])

    def _folded(self, table: Table, fold: Fold, data: Data) -> Data:
        return table.fold(self.function, data, self.identity(data.dtype), fold)

    def _plain(self, table: Table, fold: Fold, value: Value) -> Value:
        if self.signed:
            result = bits(self._folded(table, fold, signed(data_of(value))))
        else:
            result = self._folded(table, fold, data_of(value))
        return table.shared_marks(result, [value], fold)

    def _bounded(self, precision: Precision, table: Table, fold: Fold, value: Value) -> Value:
        data = self._folded(table, fold, data_of(value))
        result = bounded(data, self._span(table, fold, span_of(value, precision)))
        if fold.operation == EXCLUSIVE_SCAN:  # the first lane gets the identity itself, which may be infinite
            result = selected(table.column == table.first, data, result)
        return table.shared_marks(result, [without_bounds(value)], fold)

    def _span(self, table: Table, fold: Fold, terms: Span) -> Span:
        """The order in which the terms are combined is the driver's choice."""
        low, high = self._folded(table, fold, terms.low), self._folded(table, fold, terms.high)
        count = np.maximum(_sum(table, fold, np.True_), 1)
        if self.function is np.add:
            # The whole subgroup's sum is the largest that any order can reach.
            return terms.within(low, high, absolute=summing_error(terms, partial(_sum, table, WHOLE), count))
        if self.function is np.multiply:
            relative_error = 2 * (count - 1) * float(np.finfo(terms.precision.dtype).eps)
            product = terms.within(low, absolute=np.abs(low) * relative_error)
            return product.unbounded_where(_sum(table, fold, ~terms.is_point) > 0)
        return terms.between(low, high).unbounded_where(_sum(table, fold, np.isnan(terms.low)) > 0)


def _greatest(dtype: DType) -> Data:
    return np.inf if dtype.kind == "f" else np.iinfo(dtype).max


def _least(dtype: DType) -> Data:
    return -np.inf if dtype.kind == "f" else np.iinfo(dtype).min


_SUM = Reduction(np.add, lambda dtype: 0)
_PRODUCT = Reduction(np.multiply, lambda dtype: 1)
_AND = Reduction(np.bitwise_and, lambda dtype: ~dtype.type(0))
_OR = Reduction(np.bitwise_or, lambda dtype: 0)
_XOR = Reduction(np.bitwise_xor, lambda dtype: 0)

ROWS: dict[str, Row] = {
    "OpGroupNonUniformIAdd": _SUM,
    "OpGroupNonUniformFAdd": _SUM,
    "OpGroupNonUniformIMul": _PRODUCT,
    "OpGroupNonUniformFMul": _PRODUCT,
    "OpGroupNonUniformUMin": Reduction(np.minimum, _greatest),
    "OpGroupNonUniformSMin": Reduction(np.minimum, _greatest, signed=True),
    "OpGroupNonUniformFMin": Reduction(np.fmin, _greatest),
    "OpGroupNonUniformUMax": Reduction(np.maximum, _least),
    "OpGroupNonUniformSMax": Reduction(np.maximum, _least, signed=True),
    "OpGroupNonUniformFMax": Reduction(np.fmax, _least),
    "OpGroupNonUniformBitwiseAnd": _AND,
    "OpGroupNonUniformBitwiseOr": _OR,
    "OpGroupNonUniformBitwiseXor": _XOR,
    "OpGroupNonUniformLogicalAnd": _AND,
    "OpGroupNonUniformLogicalOr": _OR,
    "OpGroupNonUniformLogicalXor": _XOR,
}
