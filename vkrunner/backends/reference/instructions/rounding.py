"""What all float instructions share: turning operands into spans, and a span into a result's marks."""

from collections.abc import Sequence

import numpy as np

from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, rounded
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    any_undefined,
    chosen_of,
    data_of,
    first_cause,
    high_of,
    low_of,
    marked,
    where,
    with_marks,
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


def passed_on(result: Value, operands: Sequence[Value]) -> Value:
    """The result, with those marks of the operands that bounds do not cover."""
    if Marked not in map(type, operands):
        return result
    chosen = np.False_
    for operand in operands:
        chosen = chosen | chosen_of(operand)
    return with_marks(result, any_undefined(operands), first_cause(operands), chosen)


def bounded(data: Data, span: Span, operands: Sequence[Value] = (), follows_ieee: bool = False) -> Value:
    """The reference's result, marked with what a driver may have instead.

    Infinities and NaN leave the driver any result, unless the module asks to keep them and the instruction
    is one that `follows_ieee` then.
    """
    dtype = data.dtype
    low, high = rounded((span.low, 0.0), dtype, "up"), rounded((span.high, 0.0), dtype, "down")
    low, high = flushed(low, span.precision), flushed(high, span.precision)
    unbounded = ~(np.isfinite(span.low) & np.isfinite(span.high) & np.isfinite(data))
    unbounded = unbounded | any_special(operands)
    low, high = where(unbounded, data, np.minimum(low, data)), where(unbounded, data, np.maximum(high, data))
    signed_zero = np.False_
    if follows_ieee and span.precision.keeps_special:
        exact, has_zero = np.True_, np.False_
        for operand in operands:
            exact = exact & ~(low_of(operand) < high_of(operand))
            has_zero = has_zero | (data_of(operand) == 0)
        # Only an overflow, whose result depends on the rounding, is still open.
        unbounded = unbounded & ~(exact & (any_special(operands) | has_zero))
        signed_zero = exact & (low == high)
    zero = dtype.type(0)
    low = where(np.isnan(data), -data, where(signed_zero, data, where(low == 0, -zero, low)))
    high = where(signed_zero, data, where(high == 0, zero, high))
    return marked(data, chosen=unbounded, low=low, high=high)
