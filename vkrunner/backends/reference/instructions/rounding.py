"""What all float instructions share: turning operands into spans, and a span into a result's marks."""

from collections.abc import Sequence

import numpy as np

from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, rounded
from vkrunner.backends.reference.values import (
    Data,
    Value,
    data_of,
    high_of,
    low_of,
    marked,
    passed_on,
    where,
)


def wide(value: Value) -> Data:
    return data_of(value).astype(DOUBLE)


def flushed(data: Data, precision: Precision) -> Data:
    if precision.denormals != "flush":
        return data
    return where(np.abs(data) < np.finfo(data.dtype).tiny, data * data.dtype.type(0), data)


def span_of(value: Value, precision: Precision) -> Span:
    span = Span(low_of(value).astype(DOUBLE), high_of(value).astype(DOUBLE), precision)
    if precision.dtype.itemsize < data_of(value).itemsize:
        # A relaxed instruction may round its operands too.
        return span.correctly_rounded((span.low, 0.0), (span.high, 0.0))
    return span


def any_special(operands: Sequence[Value]) -> Data:
    found = np.False_
    for operand in operands:
        found = found | ~np.isfinite(data_of(operand))
    return found


def without_bounds(value: Value) -> Value:
    """For an operand whose bounds have gone into the result's."""
    return passed_on(data_of(value), [value])


def bounded(data: Data, span: Span, operands: Sequence[Value] = (), follows_ieee: bool = False) -> Value:
    """The reference's result, marked with what a driver may have instead.

    Infinities and NaN leave the driver any result, unless the module asks to keep them and the instruction
    is one that `follows_ieee` then.
    """
    dtype, precision = data.dtype, span.precision
    is_finite = np.isfinite(span.low) & np.isfinite(span.high) & np.isfinite(data)
    unbounded = ~is_finite | any_special(operands)
    low = flushed(rounded((span.low, 0.0), dtype, "up"), precision)
    high = flushed(rounded((span.high, 0.0), dtype, "down"), precision)
    low = where(unbounded, data, np.minimum(low, data))
    high = where(unbounded, data, np.maximum(high, data))
    is_sure = np.False_  # down to the sign of a zero
    if follows_ieee and precision.keeps_special:
        are_exact, has_zero = np.True_, np.False_
        for operand in operands:
            are_exact = are_exact & ~(low_of(operand) < high_of(operand))
            has_zero = has_zero | (data_of(operand) == 0)
        # Only an overflow, whose result depends on the rounding, is still open.
        unbounded = unbounded & ~(are_exact & (any_special(operands) | has_zero))
        is_sure = are_exact & (low == high)
    zero = dtype.type(0)
    low = where(is_sure, data, where(low == 0, -zero, low))
    high = where(is_sure, data, where(high == 0, zero, high))
    low = where(np.isnan(data), -data, low)  # a NaN's bits are never sure
    return marked(data, chosen=unbounded, low=low, high=high)


def both_sides(span: Span, data: Data) -> Span:
    """A precision that is inherited from a formula allows the formula's worst error in both directions."""
    middle = data.astype(DOUBLE)
    error = np.maximum(span.high - middle, middle - span.low)
    return span.between(middle - error, middle + error)
