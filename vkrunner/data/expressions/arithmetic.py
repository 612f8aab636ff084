"""Operators on arrays. Integers are exact: 64 bits while they fit, Python's own beyond that."""

import operator
from collections.abc import Callable

import numpy as np

from vkrunner.data.expressions.lanes import Lanes
from vkrunner.data.values import Array
from vkrunner.errors import CaseError

MAX_BITS = 1100  # of an integer, which is enough for any float's

_NOT_INTEGER = "an integer is needed here, not a float; cast it, as with i32(...)"

Binary = Callable[[Lanes, Array, Array], Array]


def is_float(values: Array) -> bool:
    return values.dtype.kind == "f"


def literal(number: int | float) -> Array:
    if isinstance(number, float):
        return np.array([number])
    _check_bits(number.bit_length())
    if number.bit_length() < 64:
        return np.array([number], np.int64)
    return np.array([number], object if number >> 64 else np.uint64)


def widen(values: Array) -> Array:
    """As float64, int64 or Python integers."""
    if is_float(values):
        return values.astype(np.float64, copy=False)
    if values.dtype == object or (values.dtype == np.uint64 and values.max() >> 63):
        return values.astype(object, copy=False)
    return values.astype(np.int64, copy=False)


def real(values: Array) -> Array:
    try:
        return values.astype(np.float64, copy=False)
    except OverflowError:
        raise CaseError("an integer is too large for a float") from None


def integer(values: Array) -> Array:
    if is_float(values):
        raise CaseError(_NOT_INTEGER)
    return widen(values)


def low_bits(values: Array) -> Array:
    """The lowest 64 bits of integers, as int64."""
    if values.dtype == object:
        return (values & ((1 << 64) - 1)).astype(np.uint64).view(np.int64)
    return values.astype(np.int64, copy=False) if not is_float(values) else integer(values)


def truth(values: Array) -> Array:
    return values if values.dtype == bool else np.asarray(values != 0, bool)


def bit_size(values: Array) -> int:
    if values.size == 1:
        return int(values[0]).bit_length()
    return max(int(values.min()).bit_length(), int(values.max()).bit_length())


def _check_bits(bits: int) -> None:
    if bits > MAX_BITS:
        raise CaseError(f"an integer would have more than {MAX_BITS} bits")


def _exactly(operation: Callable[[Array, Array], Array], a: Array, b: Array, bits: int) -> Array:
    """An integer operation whose operands and result have at most `bits`."""
    if bits < 64:
        return operation(a.astype(np.int64, copy=False), b.astype(np.int64, copy=False))
    _check_bits(bits)
    return operation(a.astype(object), b.astype(object))


def unify(a: Array, b: Array) -> tuple[Array, Array]:
    """Both in one type that holds them."""
    if is_float(a) or is_float(b):
        return real(a), real(b)
    if np.uint64 in (a.dtype, b.dtype) and all(side.dtype != object and side.min() >= 0 for side in (a, b)):
        return a.astype(np.uint64, copy=False), b.astype(np.uint64, copy=False)
    return widen(a), widen(b)


def _growing(operation: Callable[[Array, Array], Array], bits: Callable[[int, int], int]) -> Binary:
    def apply(lanes: Lanes, a: Array, b: Array) -> Array:
        a, b = unify(a, b)
        return operation(a, b) if is_float(a) else _exactly(operation, a, b, bits(bit_size(a), bit_size(b)))

    return apply


add = _growing(operator.add, lambda a, b: max(a, b) + 1)
subtract = _growing(operator.sub, lambda a, b: max(a, b) + 1)
multiply = _growing(operator.mul, operator.add)


def divide(lanes: Lanes, a: Array, b: Array) -> Array:
    return real(a) / real(b)


def floor_divide(lanes: Lanes, a: Array, b: Array) -> Array:
    a, b = unify(a, b)
    if is_float(a):
        return a // b
    b = lanes.refuse(b == 0, "division by zero", b, 1)
    return np.asarray((a.astype(object) if (b == -1).any() and bit_size(a) > 63 else a) // b)


def modulo(lanes: Lanes, a: Array, b: Array) -> Array:
    a, b = unify(a, b)
    if is_float(a):
        return a % b
    b = lanes.refuse(b == 0, "division by zero", b, 1)
    # NumPy divides by a constant many times faster than it takes the remainder.
    return np.asarray(a - a // b * b if b.size == 1 and b[0] > 0 else a % b)


def _count(lanes: Lanes, counts: Array, what: str) -> Array:
    counts = lanes.zero_inactive(integer(counts))
    counts = lanes.refuse(counts < 0, f"a negative {what} ({{}})", counts)
    return lanes.refuse(counts > MAX_BITS, f"too large a {what} ({{}})", counts).astype(np.int64, copy=False)


def power(lanes: Lanes, a: Array, b: Array) -> Array:
    a, b = unify(a, b)
    if is_float(a) or (lanes.zero_inactive(b) < 0).any():
        return real(a) ** real(b)
    if bit_size(a) <= 1:
        b = np.minimum(b, 2 + b % 2)  # 0, 1 and -1 care only whether the power is odd
    b = _count(lanes, b, "power")
    largest = max(-int(a.min()), int(a.max()), 2)
    return _exactly(operator.pow, a, b, max((largest - 1).bit_length() * int(b.max()) + 1, bit_size(a)))


def shift_left(lanes: Lanes, a: Array, b: Array) -> Array:
    a, b = integer(a), _count(lanes, b, "shift")
    return _exactly(operator.lshift, a, b, bit_size(a) + int(b.max()))


def shift_low_bits(lanes: Lanes, a: Array, b: Array) -> Array:
    return low_bits(a) << _count(lanes, b, "shift")


def shift_right(lanes: Lanes, a: Array, b: Array) -> Array:
    counts = _count(lanes, b, "shift")
    return a >> counts.astype(np.uint64) if a.dtype == np.uint64 else integer(a) >> counts


def _bitwise(operation: Callable[[Array, Array], Array]) -> Binary:
    def apply(lanes: Lanes, a: Array, b: Array) -> Array:
        if is_float(a) or is_float(b):
            raise CaseError(_NOT_INTEGER)
        return operation(a, b) if a.dtype == b.dtype else operation(*unify(a, b))

    return apply


bit_and, bit_or, bit_xor = map(_bitwise, (operator.and_, operator.or_, operator.xor))


def compare(operation: Callable[[Array, Array], Array], a: Array, b: Array) -> Array:
    if is_float(a) != is_float(b) and bit_size(b if is_float(a) else a) > 53:
        return np.asarray(operation(a.astype(object), b.astype(object)), bool)
    return np.asarray(operation(*unify(a, b)), bool)


def select(condition: Array, a: Array, b: Array) -> Array:
    return np.where(condition, *((a, b) if a.dtype == b.dtype else unify(a, b)))


def positions(lanes: Lanes, index: Array, length: int, of: str) -> Array:
    """The indices, checked. A negative one is an error: counting from the end would hide a mistake."""
    index = integer(index)
    if index.min() < 0 or index.max() >= length:
        problem = f"index {{}} is outside the {length} values of {of}"
        index = lanes.refuse((index < 0) | (index >= length), problem, index)
    return index.astype(np.int64, copy=False)
