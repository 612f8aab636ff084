"""The results that Vulkan allows a float operation: "Precision and Operation of SPIR-V Instructions".

A `Span` is the range in which a driver's value lies. Its operators, and the functions here, widen it by
the error that each operation may add. The functions also take plain float64 data, so a formula that a
precision is inherited from is written once, and gives both the reference's value and the bounds.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from vkrunner.backends.reference.values import Data, DType, where

Rounding = Literal["nearest", "zero", "up", "down"]
Exact = tuple[Data, Data]  # a float64, and what it lacks of the infinitely precise number
Number = Any  # a Span, float64 data or a Python number

HALF, SINGLE, DOUBLE = (np.dtype(name) for name in ("f2", "f4", "f8"))


class Precision(NamedTuple):
    """The floating-point environment of an instruction."""

    dtype: DType
    rounding: Rounding | None = None  # None: either neighbour
    denormals: Literal["preserve", "flush"] | None = None  # None: either
    keeps_special: bool = False  # infinities, NaN and the sign of zero

    @property
    def coarse(self) -> DType:
        """The type in whose units errors count. Doubles need be no more precise than floats."""
        return SINGLE if self.dtype == DOUBLE else self.dtype


def exact_sum(a: Data, b: Data) -> Exact:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def exact_product(a: Data, b: Data) -> Exact:
    """Dekker's method, on the mantissas so that nothing overflows on the way."""
    x, x_exponent = np.frexp(a)
    y, y_exponent = np.frexp(b)
    x_high, x_low = _halves(x)
    y_high, y_low = _halves(y)
    product = a * b
    exponent = x_exponent + y_exponent
    rest = x_high * y_high - np.ldexp(product, -exponent) + x_high * y_low + x_low * y_high + x_low * y_low
    scaled = np.ldexp(rest, exponent)
    return product, where(scaled == 0, np.sign(rest) * 5e-324, scaled)


def _halves(x: Data) -> Exact:
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def rounded(exact: Exact, dtype: DType, rounding: Rounding) -> Data:
    value, rest = exact
    near = value.astype(dtype)
    if rounding == "nearest":
        return near
    excess = (near.astype(DOUBLE) - value) - rest
    down = where(excess > 0, np.nextafter(near, dtype.type(-np.inf)), near)
    up = where(excess < 0, np.nextafter(near, dtype.type(np.inf)), near)
    return {"down": down, "up": up, "zero": where(value < 0, up, down)}[rounding]


def ulp(x: Data, dtype: DType) -> Data:
    limits = np.finfo(dtype)
    exponent = np.frexp(np.maximum(np.abs(x), float(limits.tiny)))[1] - 1
    return np.ldexp(1.0, exponent - limits.nmant)


class Span:
    """From `low` to `high`, as float64. NaN or an infinity at an end means that there is no bound."""

    __slots__ = ("high", "low", "precision")
    __array_ufunc__ = None  # so that an array on the left leaves the operation to the span

    def __init__(self, low: Data, high: Data, precision: Precision) -> None:
        limits = np.finfo(precision.dtype)
        if precision.denormals != "preserve":
            low = where((low > 0) & (low < float(limits.tiny)), 0.0, low)
            high = where((high < 0) & (high > -float(limits.tiny)), 0.0, high)
        overflows = (low < float(limits.min)) | (high > float(limits.max))
        self.low, self.high, self.precision = where(overflows, np.nan, low), high, precision

    @property
    def magnitude(self) -> Data:
        return np.maximum(np.abs(self.low), np.abs(self.high))

    @property
    def middle(self) -> Data:
        return (self.low + self.high) / 2

    @property
    def radius(self) -> Data:
        return (self.high - self.low) / 2

    @property
    def is_point(self) -> Data:
        return self.low == self.high

    def between(self, low: Data, high: Data) -> "Span":
        return Span(low, high, self.precision)

    def like(self, number: Number) -> "Span":
        """A constant of a formula, which a driver rounds either way."""
        if isinstance(number, Span):
            return number
        return Span(*self._ends([(np.float64(number), 0.0)], None), self.precision)

    def _ends(self, candidates: Sequence[Exact], rounding: Rounding | None) -> tuple[Data, Data]:
        dtype = self.precision.dtype
        lows = [rounded(each, dtype, rounding or "down") for each in candidates]
        highs = [rounded(each, dtype, rounding or "up") for each in candidates]
        return reduce(np.minimum, lows).astype(DOUBLE), reduce(np.maximum, highs).astype(DOUBLE)

    def correctly_rounded(self, *candidates: Exact) -> "Span":
        """Around infinitely precise results, one of which is the least and one the greatest."""
        return self.between(*self._ends(candidates, self.precision.rounding))

    def within(self, *candidates: Data, ulps: Data = 0, absolute: Data = 0) -> "Span":
        low, high = reduce(np.minimum, candidates), reduce(np.maximum, candidates)
        coarse = self.precision.coarse
        low = low - ulps * ulp(low, coarse) - absolute
        high = high + ulps * ulp(high, coarse) + absolute
        return self.between(low, high)

    def unbounded_where(self, flags: Data) -> "Span":
        return self.between(where(flags, np.nan, self.low), self.high)

    def corners(self, other: "Span") -> list[tuple[Data, Data]]:
        return [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]

    def __neg__(self) -> "Span":
        return self.between(-self.high, -self.low)

    def __abs__(self) -> "Span":
        return self.between(np.maximum(np.maximum(self.low, -self.high), 0), self.magnitude)

    def __add__(self, number: Number) -> "Span":
        other = self.like(number)
        return self.correctly_rounded(exact_sum(self.low, other.low), exact_sum(self.high, other.high))

    def __sub__(self, number: Number) -> "Span":
        return self + -self.like(number)

    def __rsub__(self, number: Number) -> "Span":
        return self.like(number) - self

    def __mul__(self, number: Number) -> "Span":
        corners = self.corners(self.like(number))
        if self.precision.dtype == DOUBLE:
            return self.correctly_rounded(*(exact_product(a, b) for a, b in corners))
        return self.correctly_rounded(*((a * b, 0.0) for a, b in corners))

    def __truediv__(self, number: Number) -> "Span":
        divisor = self.like(number)
        tiny = float(np.finfo(self.precision.coarse).tiny)
        ulps = where(self.magnitude == 0, 0.0, 2.5)
        quotient = self.within(*(a / b for a, b in self.corners(divisor)), ulps=ulps)
        return quotient.unbounded_where((abs(divisor).low < tiny) | (divisor.magnitude > 1 / tiny))

    def __rtruediv__(self, number: Number) -> "Span":
        return self.like(number) / self

    __radd__ = __add__
    __rmul__ = __mul__


def rising(function: Callable[..., Data]) -> Callable[..., Number]:
    """A function that adds no error, and never falls as an operand rises."""

    def apply(*operands: Number) -> Number:
        if not isinstance(first := operands[0], Span):
            return function(*operands)
        spans = [first.like(operand) for operand in operands]
        lows, highs = [span.low for span in spans], [span.high for span in spans]
        return first.between(function(*lows), function(*highs)).unbounded_where(np.isnan(sum(lows)))

    return apply


def approximated(function: Callable[..., Data]) -> Callable[[Callable[..., Span]], Callable[..., Number]]:
    """Decorates the bounds of `function`, which itself serves for plain data."""

    def choose(bounds: Callable[..., Span], *operands: Number) -> Number:
        return bounds(*operands) if isinstance(operands[0], Span) else function(*operands)

    return lambda bounds: partial(choose, bounds)


floor, ceil, trunc, least, greatest = map(rising, (np.floor, np.ceil, np.trunc, np.fmin, np.fmax))


def _by_width(x: Span, half: float, single: float) -> float:
    return half if x.precision.dtype == HALF else single


def _exponential(function: Callable[[Data], Data]) -> Callable[[Number], Number]:
    @approximated(function)
    def bounds(x: Span) -> Span:
        return x.within(function(x.low), function(x.high), ulps=_by_width(x, 1, 3) + 2 * x.magnitude)

    return bounds


def _logarithm(function: Callable[[Data], Data]) -> Callable[[Number], Number]:
    @approximated(function)
    def bounds(x: Span) -> Span:
        # From 0.5 to 2 the error is absolute, and elsewhere relative.
        absolute = where((x.high >= 0.5) & (x.low <= 2), _by_width(x, 2.0**-7, 2.0**-21), 0.0)
        ulps = where((x.low < 0.5) | (x.high > 2), 3, 0)
        return x.within(function(x.low), function(x.high), ulps=ulps, absolute=absolute)

    return bounds


def _wave(function: Callable[[Data], Data]) -> Callable[[Number], Number]:
    @approximated(function)
    def bounds(x: Span) -> Span:
        # Its slope is at most 1, so it stays within half the span's width of its value in the middle.
        error = x.radius + _by_width(x, 2.0**-7, 2.0**-11)
        result = x.within(function(x.middle), absolute=error)
        return result.unbounded_where(x.magnitude > np.pi)

    return bounds


exp, exp2 = _exponential(np.exp), _exponential(np.exp2)
log, log2 = _logarithm(np.log), _logarithm(np.log2)
sin, cos = _wave(np.sin), _wave(np.cos)


@approximated(lambda x: 1 / np.sqrt(x))
def inverse_sqrt(x: Span) -> Span:
    return x.within(1 / np.sqrt(x.low), 1 / np.sqrt(x.high), ulps=2)


@approximated(np.sqrt)
def sqrt(x: Span) -> Span:
    # That of 1 / inverse_sqrt(x): errors of 2 and 2.5 ULP, and a little for their product.
    error = 4.6 * float(np.finfo(x.precision.coarse).eps)
    return x.between(np.sqrt(x.low) * (1 - error), np.sqrt(x.high) * (1 + error))


@approximated(np.arctan2)
def atan2(y: Span, number: Number) -> Span:
    x = y.like(number)
    result = y.within(*(np.arctan2(a, b) for a, b in y.corners(x)), ulps=_by_width(y, 5, 4096))
    return result.unbounded_where((y.low <= 0) & (y.high >= 0) & (x.low <= 0))


def if_negative(test: Number, negative: Number, otherwise: Number) -> Number:
    if not isinstance(test, Span):
        return where(test < 0, negative, otherwise)
    first, second = test.like(negative), test.like(otherwise)
    may_be_first, may_be_second = test.low < 0, test.high >= 0
    low = np.minimum(where(may_be_first, first.low, np.inf), where(may_be_second, second.low, np.inf))
    high = np.maximum(where(may_be_first, first.high, -np.inf), where(may_be_second, second.high, -np.inf))
    return test.between(low, high).unbounded_where(np.isnan(test.low))


def summing_error(terms: Span, add_up: Callable[[Data], Data], count: Data) -> Data:
    """How far a sum in any order can be off. `add_up` sums the terms' data along their first axis."""
    step = ulp(add_up(terms.magnitude), terms.precision.dtype)
    # If every term is a multiple of the last place of the largest possible sum, nothing is ever rounded.
    is_whole = terms.is_point & (np.fmod(terms.low, step) == 0)
    return where(add_up(~is_whole) == 0, 0.0, (count - 1) * step)


def total(terms: Sequence[Number]) -> Number:
    """A sum whose order is the driver's choice."""
    if len(terms) <= 2 or not isinstance(first := terms[0], Span):
        return reduce(lambda a, b: a + b, terms)
    ends = np.broadcast_arrays(*(term.low for term in terms), *(term.high for term in terms))
    stacked = first.between(np.stack(ends[: len(terms)]), np.stack(ends[len(terms) :]))
    error = summing_error(stacked, lambda data: data.sum(axis=0), len(terms))
    return first.within(stacked.low.sum(axis=0), stacked.high.sum(axis=0), absolute=error)
