"""What an id holds, for the lanes that are running.

A scalar is a NumPy array with an item for each lane, or a NumPy scalar where all lanes agree. Integers are
unsigned whatever their type says, since instructions decide how to read them. A composite is a tuple of
values. Values are never changed in place, so they can be shared.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np

from vkrunner.data.values import Array

Data = Any  # a NumPy scalar, or an array with an item for each lane
Value = Any  # Data, Marked, or a tuple of values
DType = np.dtype[Any]

BOOL = np.dtype(np.bool_)
UNSIGNED: dict[int, DType] = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
SIGNED: dict[int, DType] = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
NO_CAUSE = np.uint16(0)
_SIGNED_ZERO = np.int32(0)


class Marked:
    """A scalar about which there is more to know than its data. A mark that no lane has is None."""

    __slots__ = ("cause", "chosen", "data", "high", "low", "undefined")

    def __init__(self, data: Data, undefined: Data, cause: Data, chosen: Data, low: Data, high: Data) -> None:
        self.data = data
        self.undefined = undefined  # the bits that are undefined
        self.cause = cause  # why they are: a number from `Faults`
        self.chosen = chosen  # whether the driver may have any value here
        # The least and greatest float that a driver may have. A bit cast keeps them, as bits.
        self.low = low
        self.high = high


def marked(
    data: Data,
    undefined: Data = None,
    cause: Data = None,
    chosen: Data = None,
    low: Data = None,
    high: Data = None,
) -> Value:
    """The data with those of the marks that some lane has."""
    if undefined is None or not some(undefined):
        undefined = cause = None
    if chosen is not None and not some(chosen):
        chosen = None
    if low is None or not some(bits(low) != bits(high)):
        low = high = None
    if undefined is None and chosen is None and low is None:
        return data
    return Marked(data, undefined, cause, chosen, low, high)


def some(flags: Data) -> bool:
    return bool(np.count_nonzero(flags) if flags.ndim else flags)


def where(condition: Data, if_true: Data, if_false: Data) -> Data:
    result: Data = np.where(condition, if_true, if_false)
    return result[()]  # which makes a scalar of an array without dimensions


def bits_type(dtype: DType) -> DType:
    return BOOL if dtype == BOOL else UNSIGNED[dtype.itemsize]


def bits(data: Data) -> Data:
    return data.view(bits_type(data.dtype))


def signed(data: Data) -> Data:
    if type(data) is np.uint32 and (number := int(data)) < 1 << 31:
        return _SIGNED_ZERO + number  # several times quicker than a view of a scalar
    return data.view(SIGNED[data.itemsize])


def all_bits(flags: Data, dtype: DType) -> Data:
    """A mask for values of this type: every bit where the flag is set."""
    zero = bits_type(dtype).type(0)
    return where(flags, ~zero, zero)


def data_of(value: Value) -> Data:
    return value.data if type(value) is Marked else value


def undefined_of(value: Value) -> Data:
    if type(value) is Marked and value.undefined is not None:
        return value.undefined
    return bits_type(data_of(value).dtype).type(0)


def cause_of(value: Value) -> Data:
    return value.cause if type(value) is Marked and value.cause is not None else NO_CAUSE


def chosen_of(value: Value) -> Data:
    return value.chosen if type(value) is Marked and value.chosen is not None else np.False_


def low_of(value: Value) -> Data:
    return value.low if type(value) is Marked and value.low is not None else data_of(value)


def high_of(value: Value) -> Data:
    return value.high if type(value) is Marked and value.high is not None else data_of(value)


def is_uncertain(value: Value) -> Data:
    """Whether a driver may have other bits."""
    if type(value) is Marked and value.low is not None:
        return chosen_of(value) | (bits(value.low) != bits(value.high))
    return chosen_of(value)


_MARKS = {"undefined": undefined_of, "cause": cause_of, "chosen": chosen_of, "low": low_of, "high": high_of}


def moved(move: Callable[..., Data], *values: Value) -> Value:
    """What `move` makes of values, where it only takes data from one lane or operand to another."""
    if type(values[0]) is tuple:
        return tuple(moved(move, *parts) for parts in zip(*values, strict=True))
    marked_values = [value for value in values if type(value) is Marked]
    if not marked_values:
        return move(*values)
    marks = {
        name: move(*map(mark_of, values))
        for name, mark_of in _MARKS.items()
        if any(getattr(value, name) is not None for value in marked_values)
    }
    return marked(move(*map(data_of, values)), **marks)


def picked(value: Value, places: Array | int) -> Value:
    """The value of some of its lanes."""
    if type(value) is np.ndarray:
        return value[places] if value.ndim else value[()]
    if type(value) is tuple:
        return tuple(picked(part, places) for part in value)
    return moved(lambda data: picked(data, places), value) if type(value) is Marked else value


def placed(whole: Value, places: Array | int, part: Value, count: int) -> Value:
    """A value for `count` lanes: `part` at those places, and elsewhere `whole`, if there is one."""

    def place(old: Data, new: Data) -> Data:
        result = old.copy() if old.ndim else np.full(count, old)
        result[places] = new
        return result

    return moved(place, picked(part, 0) if whole is None else whole, part)


def first_cause(operands: Sequence[Value]) -> Data:
    cause = NO_CAUSE
    for operand in operands:
        if type(operand) is Marked and operand.undefined is not None:
            cause = where(operand.undefined != 0, operand.cause, cause)
    return cause


def any_undefined(operands: Sequence[Value]) -> Data:
    found = np.False_
    for operand in operands:
        if type(operand) is Marked and operand.undefined is not None:
            found = found | (operand.undefined != 0)
    return found


def any_chosen(operands: Sequence[Value]) -> Data:
    return reduce(operator.or_, map(chosen_of, operands), np.False_)


def any_uncertain(operands: Sequence[Value]) -> Data:
    found = np.False_
    for operand in operands:
        if type(operand) is Marked:
            found = found | is_uncertain(operand)
    return found


def with_marks(value: Value, undefined: Data = np.False_, cause: Data = None, chosen: Data = None) -> Value:
    """A value of which some more lanes are wholly undefined, or the driver's choice."""
    if type(value) is tuple:
        return tuple(with_marks(part, undefined, cause, chosen) for part in value)
    data, mask, causes = data_of(value), undefined_of(value), cause_of(value)
    if some(undefined):
        mask = mask | all_bits(undefined, data.dtype)
        causes = where(undefined, cause, causes)
    chosen = chosen_of(value) if chosen is None else chosen_of(value) | chosen
    low, high = (value.low, value.high) if type(value) is Marked else (None, None)
    return marked(data, mask, causes, chosen, low, high)


def derived(result: Value, *operands: Value) -> Value:
    """A result that is undefined, or the driver's choice, wherever one of these scalars is."""
    if Marked not in map(type, operands):
        return result
    return with_marks(result, any_undefined(operands), first_cause(operands), any_uncertain(operands))


def passed_on(result: Value, operands: Sequence[Value]) -> Value:
    """Like `derived`, for a result whose bounds already allow for those of the operands."""
    if Marked not in map(type, operands):
        return result
    return with_marks(result, any_undefined(operands), first_cause(operands), any_chosen(operands))


def selected(condition: Value, if_true: Value, if_false: Value) -> Value:
    flags = data_of(condition)
    if flags.ndim:
        result = moved(lambda first, second: np.where(flags, first, second), if_true, if_false)
    else:
        result = if_true if flags else if_false
    return derived(result, condition)


def scalars(value: Value) -> Iterator[Value]:
    """The scalars of a value, in order."""
    if type(value) is tuple:
        for part in value:
            yield from scalars(part)
    else:
        yield value


def mapped(function: Callable[[Any], Any], value: Value) -> Value:
    """A value of the same shape, made from each scalar."""
    return tuple(mapped(function, part) for part in value) if type(value) is tuple else function(value)


def first_lane(flags: Data) -> int:
    """The place of the first lane whose flag is set."""
    return int(np.argmax(flags != 0))
