"""Integer dot products."""

import operator

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.values import Data, DType, Value, data_of, derived, scalars, signed


def as_integers(data: Data, is_signed: bool) -> Data:
    """Python's integers, which do not overflow."""
    return np.asarray(signed(data) if is_signed else data).astype(object)


def from_integers(numbers: Data, dtype: DType, is_signed: bool, saturates: bool) -> Data:
    size = 1 << (8 * dtype.itemsize)
    if saturates:
        least = -size // 2 if is_signed else 0
        limits = np.array(least, object), np.array(least + size - 1, object)
        numbers = np.clip(np.asarray(numbers, object), *limits)
    return np.asarray(numbers % size, object).astype(dtype)[()]


def _components(operand: Value, is_signed: bool) -> list[Data]:
    """Of a vector, or of a word that holds four bytes."""
    if type(operand) is tuple:
        parts = [data_of(each) for each in operand]
    else:
        parts = [(data_of(operand) >> shift).astype(np.uint8) for shift in (0, 8, 16, 24)]
    return [as_integers(part, is_signed) for part in parts]


@record(frozen=True)
class DotProduct:
    first_signed: bool  # the result is signed if this is
    second_signed: bool
    accumulates: bool = False

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        machine, dtype = context.machine, context.result_type(instruction).dtype
        is_signed = self.first_signed

        def dot(a: Value, b: Value) -> Value:
            result = from_integers(self._exact(a, b), dtype, is_signed, saturates=False)
            return derived(result, *scalars((a, b)))

        def dot_and_add(a: Value, b: Value, accumulator: Value) -> Value:
            exact = self._exact(a, b)
            wrapped = as_integers(from_integers(exact, dtype, is_signed, saturates=False), is_signed)
            overflows = np.asarray(wrapped != exact, bool)[()]
            total = exact + as_integers(data_of(accumulator), is_signed)
            result = from_integers(total, dtype, is_signed, saturates=True)
            text = "a saturating dot product that overflows before its last addition"
            return derived(machine.spoil(result, instruction, overflows, text), *scalars((a, b, accumulator)))

        if self.accumulates:
            return context.compute(instruction, dot_and_add, instruction.operands[:3])
        return context.compute(instruction, dot, instruction.operands[:2])

    def _exact(self, a: Value, b: Value) -> Data:
        return sum(map(operator.mul, _components(a, self.first_signed), _components(b, self.second_signed)))


ROWS: dict[str, Row] = {
    "OpSDot": DotProduct(first_signed=True, second_signed=True),
    "OpUDot": DotProduct(first_signed=False, second_signed=False),
    "OpSUDot": DotProduct(first_signed=True, second_signed=False),
    "OpSDotAccSat": DotProduct(first_signed=True, second_signed=True, accumulates=True),
    "OpUDotAccSat": DotProduct(first_signed=False, second_signed=False, accumulates=True),
    "OpSUDotAccSat": DotProduct(first_signed=True, second_signed=False, accumulates=True),
}
