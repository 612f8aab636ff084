"""The functions that an expression can call."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from vkrunner.data.expressions import arithmetic as ops
from vkrunner.data.expressions.generators import EDGES, edges, operands, random_words, unit_interval
from vkrunner.data.expressions.lanes import ZERO, Lanes
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.data.values import Array


class Function(NamedTuple):
    apply: Callable[..., Array]  # takes the lanes, then the arguments
    least: int = 1
    most: int = 1
    wraps: bool = False  # only the lowest 64 bits of an integer argument matter
    typed: bool = False  # its first argument is the name of a scalar type, and is passed before the lanes
    indexed: bool = False  # its second argument is `i` by default


def _truncate(lanes: Lanes, values: Array) -> Array:
    if not ops.is_float(values):
        return values
    values = np.trunc(lanes.refuse(~np.isfinite(values), "{} is not an integer", ops.real(values)))
    if np.abs(values).max() < 2.0**63:
        return values.astype(np.int64)
    return np.asarray(np.frompyfunc(int, 1, 1)(values))


def _cast(dtype: DType, lanes: Lanes, values: Array) -> Array:
    if dtype.kind == "f":
        return _native(values).astype(dtype)
    return ops.low_bits(_truncate(lanes, values)).astype(dtype)


def _native(values: Array) -> Array:
    """Integers of up to 64 bits in a type that NumPy rounds to a float once, not twice."""
    if values.dtype != object:
        return values
    return values.astype(np.uint64) if values.min() >= 0 and ops.bit_size(values) <= 64 else ops.real(values)


def _to_bits(dtype: DType, lanes: Lanes, values: Array) -> Array:
    return _cast(dtype, lanes, values).view(unsigned(dtype))


def _from_bits(dtype: DType, lanes: Lanes, values: Array) -> Array:
    return ops.low_bits(values).astype(unsigned(dtype)).view(dtype)


def _word(lanes: Lanes, values: Array) -> Array:
    if values.dtype == np.uint64:
        return values
    values = ops.integer(values)
    problem = "{} is not an unsigned 64-bit integer (cast it, as with u32)"
    return lanes.refuse((values < 0) | ((values >> 32 >> 32) != 0), problem, values).astype(np.uint64)


def _find_msb(lanes: Lanes, values: Array) -> Array:
    word = _word(lanes, values)
    for shift in (1, 2, 4, 8, 16, 32):
        word = word | (word >> shift)
    return np.asarray(np.bitwise_count(word), np.int64) - 1


def _find_lsb(lanes: Lanes, values: Array) -> Array:
    word = ops.low_bits(values).view(np.uint64)
    return _find_msb(lanes, word & (~word + 1))


def _bit_reverse(dtype: DType, lanes: Lanes, values: Array) -> Array:
    data = ops.low_bits(values).astype(dtype).byteswap().view(np.uint8)
    return np.packbits(np.unpackbits(data), bitorder="little").view(dtype)


def _ulp(dtype: DType, lanes: Lanes, values: Array) -> Array:
    if dtype.kind != "f":
        return ZERO + 1
    info = np.finfo(dtype)
    magnitude = np.clip(np.abs(ops.real(values)), float(info.smallest_normal), float(info.max))
    return np.asarray(np.ldexp(1.0, np.frexp(magnitude)[1] - 1 - info.nmant))


def _absolute(lanes: Lanes, values: Array) -> Array:
    if ops.is_float(values):
        return np.asarray(np.abs(values))
    return ops.select(values < 0, ops.subtract(lanes, ZERO, values), values)


def _truncated_quotient(lanes: Lanes, a: Array, b: Array) -> Array:
    quotient = ops.floor_divide(lanes, _absolute(lanes, a), _absolute(lanes, b))
    return ops.select((a < 0) != (b < 0), ops.subtract(lanes, ZERO, quotient), quotient)


def _truncated_remainder(lanes: Lanes, a: Array, b: Array) -> Array:
    if ops.is_float(a) or ops.is_float(b):
        return np.asarray(np.fmod(ops.real(a), ops.real(b)))
    return ops.subtract(lanes, a, ops.multiply(lanes, _truncated_quotient(lanes, a, b), b))


def minimum(lanes: Lanes, *values: Array) -> Array:
    return reduce(lambda a, b: np.minimum(*ops.unify(a, b)), values)


def maximum(lanes: Lanes, *values: Array) -> Array:
    return reduce(lambda a, b: np.maximum(*ops.unify(a, b)), values)


def _ldexp(lanes: Lanes, values: Array, exponents: Array) -> Array:
    return np.asarray(
        np.ldexp(ops.real(values), np.clip(ops.integer(exponents), -9999, 9999).astype(np.int32))
    )


def _random(lanes: Lanes, seed: Array, index: Array) -> Array:
    return random_words(ops.low_bits(seed), ops.low_bits(index))


def _operand(dtype: DType, lanes: Lanes, number: Array, index: Array) -> Array:
    return operands(dtype, ops.low_bits(number), ops.low_bits(index))


def _on_floats(function: Callable[..., Array], count: int = 1) -> Function:
    return Function(lambda lanes, *values: function(*map(ops.real, values)), count, count)


def _rounding(function: Callable[[Array], Array]) -> Function:
    return Function(lambda lanes, values: function(ops.real(values)) if ops.is_float(values) else values)


_UNARY = "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh degrees radians"
_TESTS = "isnan isinf isfinite signbit"
_INVERSES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_FLOATS = {name: dtype for name, dtype in SCALARS.items() if dtype.kind == "f"}

FUNCTIONS: dict[str, Function] = {
    **{name: _on_floats(getattr(np, name)) for name in f"{_UNARY} {_TESTS}".split()},
    **{start + name: _on_floats(getattr(np, f"arc{name}")) for name in _INVERSES for start in ("a", "arc")},
    **{name: _on_floats(getattr(np, name), 2) for name in ("arctan2", "hypot", "copysign", "fmin", "fmax")},
    **{name: _rounding(getattr(np, name)) for name in ("floor", "ceil", "trunc", "rint", "round")},
    **{name: Function(partial(_cast, dtype), wraps=dtype.kind != "f") for name, dtype in SCALARS.items()},
    **{f"{name}_bits": Function(partial(_to_bits, dtype)) for name, dtype in _FLOATS.items()},
    **{
        f"{name}_from_bits": Function(partial(_from_bits, dtype), wraps=True)
        for name, dtype in _FLOATS.items()
    },
    "atan2": _on_floats(np.arctan2, 2),
    "fract": _on_floats(lambda values: values - np.floor(values)),
    "mantissa": _on_floats(lambda values: np.frexp(values)[0]),
    "exponent": _on_floats(lambda values: np.frexp(values)[1]),
    "fabs": _on_floats(np.abs),
    "float": _on_floats(lambda values: values),
    "int": Function(_truncate),
    "ldexp": Function(_ldexp, 2, 2),
    "pow": Function(ops.power, 2, 2),
    "abs": Function(_absolute),
    "sign": Function(lambda lanes, values: np.sign(ops.widen(values))),
    "min": Function(minimum, 2, 64),
    "max": Function(maximum, 2, 64),
    "clamp": Function(lambda lanes, x, low, high: minimum(lanes, maximum(lanes, x, low), high), 3, 3),
    "div": Function(_truncated_quotient, 2, 2),
    "rem": Function(_truncated_remainder, 2, 2),
    "fmod": Function(_truncated_remainder, 2, 2),
    "bit_count": Function(lambda lanes, values: np.bitwise_count(_word(lanes, values))),
    "find_msb": Function(_find_msb),
    "find_lsb": Function(_find_lsb, wraps=True),
    "bit_reverse": Function(_bit_reverse, wraps=True, typed=True),
    "ulp": Function(_ulp, typed=True),
    "random": Function(lambda *arguments: unit_interval(_random(*arguments)), 1, 2, indexed=True),
    "random_bits": Function(_random, 1, 2, indexed=True),
    "edge": Function(lambda dtype, lanes, k: edges(dtype)[ops.low_bits(k) % EDGES], typed=True),
    "operand": Function(_operand, 1, 2, typed=True, indexed=True),
}
