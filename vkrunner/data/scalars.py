"""Scalar types, and numbers turned into them without losing anything but a float's last digits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vkrunner.data.values import CHUNK, Array, Values, chunks
from vkrunner.errors import CaseError, Location

DType = np.dtype[Any]
Number = int | float

MAX_UINT32 = 0xFFFFFFFF
MAX_REAL = 3.4e38  # of a number that Vulkan takes as a 32-bit float

SCALARS: dict[str, DType] = {
    f"{kind}{8 * size}": np.dtype(f"<{kind}{size}")
    for kind in "uif"
    for size in (1, 2, 4, 8)
    if (kind, size) != ("f", 1)
}
_LIMITS = {
    dtype: (np.iinfo(dtype).min, np.iinfo(dtype).max) for dtype in SCALARS.values() if dtype.kind != "f"
}


# This allocates one large block and frees it at once. From then on, glibc keeps the memory of smaller blocks
# that are freed. Otherwise it returns each chunk's temporaries to the kernel, and getting that memory back
# takes longer than the arithmetic.
np.empty(16 << 20, np.uint8)


def type_name(dtype: DType) -> str:
    return f"{dtype.kind}{8 * dtype.itemsize}"


def unsigned(dtype: DType) -> DType:
    """The type of a scalar's bit pattern."""
    return SCALARS[f"u{8 * dtype.itemsize}"]


def limits(dtype: DType) -> tuple[int, int]:
    return _LIMITS[dtype]


def gather(values: Values, count: int, group: int = 1) -> Array:
    """The first `count` of `values` in one array. They are asked for in whole groups, such as texels."""
    result = np.empty(count, values(0, group).dtype)
    for start, stop in chunks(count, CHUNK // group * group):
        result[start:stop] = values(start, stop)
    return result


def exact_array(numbers: Sequence[Number]) -> Array:
    """The numbers as int64 or float64, or as objects where neither type holds them all."""
    array = np.array(numbers)
    if array.dtype.kind == "f" and (np.abs(array) >= 2**53).any() and int in set(map(type, numbers)):
        return np.array(numbers, object)
    return array


def convert(
    numbers: Number | Sequence[Number] | Array,
    dtype: DType,
    where: Location | None,
    either_sign: bool = False,
) -> Array:
    """The numbers as a flat array of `dtype`. Floats are rounded; what does not fit raises CaseError.

    With `either_sign`, an integer may fit the width as signed or as unsigned.
    """
    if isinstance(numbers, int | float):
        numbers = [numbers]
    array = numbers.reshape(-1) if isinstance(numbers, np.ndarray) else exact_array(numbers)
    if array.dtype == dtype or not array.size:
        return array.astype(dtype, copy=False)
    if dtype.kind == "f":
        return _to_float(array, dtype, where)
    return _to_integer(array, dtype, where, either_sign)


def _misfit(number: Any, dtype: DType, where: Location | None) -> CaseError:
    huge = isinstance(number, int) and number.bit_length() > 256
    return CaseError(f"{'a huge number' if huge else number} does not fit {type_name(dtype)}", where)


def _to_float(array: Array, dtype: DType, where: Location | None) -> Array:
    try:
        source = array.astype(np.float64) if array.dtype == object else array
    except OverflowError:
        raise _misfit("a huge number", dtype, where) from None
    with np.errstate(over="ignore", invalid="ignore"):
        result = source.astype(dtype)
    if np.isinf(result).any():
        overflowed = np.isinf(result) & ~np.isinf(source)
        if overflowed.any():
            raise _misfit(array[overflowed][0], dtype, where)
    return result


def _to_integer(array: Array, dtype: DType, where: Location | None, either_sign: bool) -> Array:
    if array.dtype.kind in "fO":
        with np.errstate(invalid="ignore"):
            fractional = array % 1 != 0
        if fractional.any():
            raise _misfit(array[fractional][0], dtype, where)
    low, high = _LIMITS[dtype]
    if either_sign:
        low, high = -(1 << (8 * dtype.itemsize - 1)), (1 << (8 * dtype.itemsize)) - 1
    extremes = (array[0],) if array.size == 1 else (array.min(), array.max())
    for extreme in extremes:
        if not low <= int(extreme) <= high:
            raise _misfit(extreme, dtype, where)
    if either_sign and array.dtype.kind in "fO":
        array = np.asarray(np.frompyfunc(int, 1, 1)(array) % (1 << 64), np.uint64)
    return array.astype(dtype)


def cut_to_half(singles: Array, where: Location) -> Array:
    """Amber rounds towards zero, and the CTS's tolerances count on the inputs that it then gets."""
    halves = convert(singles, np.dtype(np.float16), where)
    halves.view(np.uint16)[np.abs(halves) > np.abs(singles)] -= 1
    return halves
