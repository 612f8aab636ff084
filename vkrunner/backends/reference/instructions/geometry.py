"""Float instructions on whole vectors and matrices. A matrix is a tuple of its columns."""

from collections.abc import Callable, Sequence

from spvasm.ir import Instruction
from vkrunner.backends.reference import intervals as spans
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions import floats, integers
from vkrunner.backends.reference.instructions.rounding import bounded, flushed, passed_on, span_of, wide
from vkrunner.backends.reference.intervals import Number
from vkrunner.backends.reference.values import Value, mapped, scalars

Vector = Sequence[Number]
Matrix = Sequence[Vector]


def _inherited(formula: Callable[..., Value], takes_scalars: bool = False) -> Row:
    """An instruction that is as precise as its formula. One that `takes_scalars` sees them as vectors."""

    def compile_formula(context: Context, instruction: Instruction) -> Action:
        result_type = context.result_type(instruction)
        dtype = result_type.dtype
        precision = context.precision(instruction, dtype)
        promised = context.promised_precision(instruction, dtype)._replace(rounding=None)

        def evaluate(*operands: Value) -> Value:
            inputs = list(scalars(operands))
            if takes_scalars:
                operands = tuple(each if type(each) is tuple else (each,) for each in operands)
            exact = scalars(formula(*mapped(wide, operands)))
            results = [flushed(each.astype(dtype), precision) for each in exact]
            if context.machine.behaviour.bounds:
                bounds = scalars(formula(*mapped(lambda each: span_of(each, promised), operands)))
                pairs = zip(results, bounds, strict=True)
                results = [bounded(data, floats.both_sides(span, data)) for data, span in pairs]
            remaining = iter(results)
            return result_type.build(lambda kind, offset: passed_on(next(remaining), inputs))

        return context.compute(instruction, evaluate)

    return compile_formula


def _dot(x: Vector, y: Vector) -> Number:
    return spans.total([a * b for a, b in zip(x, y, strict=True)])


def _vector_times_matrix(vector: Vector, matrix: Matrix) -> Vector:
    return tuple(_dot(vector, column) for column in matrix)


def _matrix_times_vector(matrix: Matrix, vector: Vector) -> Vector:
    return _vector_times_matrix(vector, list(zip(*matrix, strict=True)))


def _length(x: Vector) -> Number:
    return spans.sqrt(_dot(*[[abs(each) for each in x]] * 2))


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
    return tuple(
        spans.if_negative(k, 0.0, eta * i - scale * n) for i, n in zip(incident, normal, strict=True)
    )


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


ROWS: dict[str, Row] = {
    "OpDot": _inherited(_dot),
    "OpMatrixTimesScalar": _matrix_times_scalar,
    "OpVectorTimesMatrix": _inherited(_vector_times_matrix),
    "OpMatrixTimesVector": _inherited(_matrix_times_vector),
    "OpMatrixTimesMatrix": _inherited(lambda a, b: tuple(_matrix_times_vector(a, column) for column in b)),
    "OpOuterProduct": _inherited(lambda x, y: tuple(tuple(a * b for a in x) for b in y)),
    "Length": _inherited(_length, takes_scalars=True),
    "Distance": _inherited(
        lambda x, y: _length([a - b for a, b in zip(x, y, strict=True)]), takes_scalars=True
    ),
    "Cross": _inherited(_cross),
    "Normalize": _inherited(_normalize, takes_scalars=True),
    "FaceForward": _inherited(_face_forward, takes_scalars=True),
    "Reflect": _inherited(_reflect, takes_scalars=True),
    "Refract": _inherited(_refract, takes_scalars=True),
    "Determinant": _inherited(_determinant),
    "MatrixInverse": _inherited(_inverse),
}
