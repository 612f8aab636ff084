"""Float instructions on whole vectors and matrices. A matrix is a tuple of its columns."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference import intervals as spans
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions import floats, integers
from vkrunner.backends.reference.instructions.integers import Rule
from vkrunner.backends.reference.instructions.precision import precision_of, promised_precision
from vkrunner.backends.reference.instructions.rounding import both_sides, bounded, flushed, span_of, wide
from vkrunner.backends.reference.intervals import Number
from vkrunner.backends.reference.values import (
    Value,
    any_chosen,
    any_undefined,
    first_cause,
    mapped,
    passed_on,
    scalars,
    some,
    where,
    with_marks,
)

Vector = Sequence[Number]
Matrix = Sequence[Vector]


@record(frozen=True)
class Formula:
    """An instruction that is as precise as its formula."""

    formula: Callable[..., Value]
    takes_scalars: bool = False  # it sees a scalar operand as a vector of one
    is_sparse: bool = False  # a component of the result depends on only some of the operands'
    no_value: Rule | None = None  # it takes the operands as the formula does

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        result_type = context.result_type(instruction)
        dtype = result_type.dtype
        precision = precision_of(context, instruction, dtype)
        promised = promised_precision(context, instruction, dtype)._replace(rounding=None)

        def evaluate(*operands: Value) -> Value:
            results = [flushed(each.astype(dtype), precision) for each in self._apply(wide, operands)]
            if context.machine.behaviour.bounds:
                pairs = zip(results, self._apply(partial(span_of, precision=promised), operands), strict=True)
                results = [bounded(data, both_sides(span, data)) for data, span in pairs]
            remaining = iter(self._with_marks(results, operands))
            result = result_type.build(lambda kind, offset: next(remaining))
            if self.no_value and some(flags := self.no_value.applies(*mapped(wide, operands))):
                return context.machine.spoil(result, instruction, flags, self.no_value.text)
            return result

        return context.compute(instruction, evaluate)

    def _apply(self, to_number: Callable[[Value], Number], operands: tuple[Value, ...]) -> list[Number]:
        if self.takes_scalars:
            operands = tuple(each if type(each) is tuple else (each,) for each in operands)
        return list(scalars(self.formula(*mapped(to_number, operands))))

    def _with_marks(self, results: list[Value], operands: tuple[Value, ...]) -> list[Value]:
        inputs = list(scalars(operands))
        if not (self.is_sparse and some(any_undefined(inputs))):
            return [passed_on(result, inputs) for result in results]
        # With NaN for each undefined operand, the formula shows which results those reach.
        reached = self._apply(lambda each: where(any_undefined([each]), np.nan, 1.0), operands)
        cause, chosen = first_cause(inputs), any_chosen(inputs)
        return [
            with_marks(result, np.isnan(each), cause, chosen)
            for result, each in zip(results, reached, strict=True)
        ]


def _dot(x: Vector, y: Vector) -> Number:
    return spans.total([a * b for a, b in zip(x, y, strict=True)])


def _vector_times_matrix(vector: Vector, matrix: Matrix) -> Vector:
    return tuple(_dot(vector, column) for column in matrix)


def _matrix_times_vector(matrix: Matrix, vector: Vector) -> Vector:
    return _vector_times_matrix(vector, list(zip(*matrix, strict=True)))


def _length(x: Vector) -> Number:
    magnitudes = [abs(each) for each in x]  # so that no square's span reaches below zero
    return spans.sqrt(_dot(magnitudes, magnitudes))


def _distance(x: Vector, y: Vector) -> Number:
    return _length([a - b for a, b in zip(x, y, strict=True)])


def _matrix_times_matrix(left: Matrix, right: Matrix) -> Matrix:
    return tuple(_matrix_times_vector(left, column) for column in right)


def _outer_product(column: Vector, row: Vector) -> Matrix:
    return tuple(tuple(a * b for a in column) for b in row)


def _cross(x: Vector, y: Vector) -> Vector:
    return tuple(x[a] * y[b] - y[a] * x[b] for a, b in ((1, 2), (2, 0), (0, 1)))


def _normalize(x: Vector) -> Vector:
    scale = spans.inverse_sqrt(_dot(x, x))
    return tuple(each * scale for each in x)


def _face_forward(normal: Vector, incident: Vector, reference: Vector) -> Vector:
    facing = _dot(reference, incident)
    return tuple(spans.if_negative(facing, each, -each) for each in normal)


def _reflect(incident: Vector, normal: Vector) -> Vector:
    scale = 2.0 * _dot(normal, incident)
    return tuple(i - scale * n for i, n in zip(incident, normal, strict=True))


def _refract(incident: Vector, normal: Vector, ratio: Vector) -> Vector:
    eta, cosine = ratio[0], _dot(normal, incident)
    k = 1.0 - eta * eta * (1.0 - cosine * cosine)
    scale = eta * cosine + spans.sqrt(spans.greatest(k, 0.0))
    refracted = (eta * i - scale * n for i, n in zip(incident, normal, strict=True))
    return tuple(spans.if_negative(k, 0.0, each) for each in refracted)


def _cofactor(matrix: Matrix, column: int, row: int) -> Number:
    minor = [[*each[:row], *each[row + 1 :]] for number, each in enumerate(matrix) if number != column]
    value = minor[0][0] if len(minor) == 1 else _determinant(minor)
    return -value if (column + row) % 2 else value


def _determinant(matrix: Matrix) -> Number:
    return _dot(matrix[0], [_cofactor(matrix, 0, row) for row in range(len(matrix))])


def _inverse(matrix: Matrix) -> Matrix:
    determinant, places = _determinant(matrix), range(len(matrix))
    return tuple(tuple(_cofactor(matrix, row, column) / determinant for row in places) for column in places)


def _matrix_times_scalar(context: Context, instruction: Instruction) -> Action | None:
    """A cooperative matrix may hold integers."""
    is_float = context.result_type(instruction).dtype.kind == "f"
    return (floats.ROWS["OpFMul"] if is_float else integers.ROWS["OpIMul"])(context, instruction)


_SINGULAR = Rule(lambda matrix: _determinant(matrix) == 0, "the inverse of a singular matrix")

ROWS: dict[str, Row] = {
    "OpDot": Formula(_dot),
    "OpMatrixTimesScalar": _matrix_times_scalar,
    "OpVectorTimesMatrix": Formula(_vector_times_matrix, is_sparse=True),
    "OpMatrixTimesVector": Formula(_matrix_times_vector, is_sparse=True),
    "OpMatrixTimesMatrix": Formula(_matrix_times_matrix, is_sparse=True),
    "OpOuterProduct": Formula(_outer_product, is_sparse=True),
    "Cross": Formula(_cross, is_sparse=True),
    "Length": Formula(_length, takes_scalars=True),
    "Distance": Formula(_distance, takes_scalars=True),
    "Normalize": Formula(_normalize, takes_scalars=True),
    "FaceForward": Formula(_face_forward, takes_scalars=True),
    "Reflect": Formula(_reflect, takes_scalars=True),
    "Refract": Formula(_refract, takes_scalars=True),
    "Determinant": Formula(_determinant),
    "MatrixInverse": Formula(_inverse, no_value=_SINGULAR),
}
