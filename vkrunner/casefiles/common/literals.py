"""Contents and expected values as text that reads back exactly."""

from collections.abc import Iterator, Sequence

import numpy as np

from vkrunner.casefiles.files import MAX_TEXT
from vkrunner.data.scalars import DType, unsigned
from vkrunner.data.values import Array, Bytes, Content, Raw
from vkrunner.errors import Location, NotSupported
from vkrunner.model.resources import Resource

MAX_BYTES = 1 << 30  # of one resource
MAX_LISTED = 1 << 22  # values written out one by one

_ORDINARY_FLOATS = (1e-6, 1e9)


def check_size(size: int, where: Location) -> None:
    if size > MAX_BYTES:
        raise NotSupported(f"a resource of over {MAX_BYTES >> 20} MiB cannot be written as numbers", where)


def check_text_size(text: str, where: Location) -> None:
    if len(text) > MAX_TEXT:
        raise NotSupported(f"the written case would be larger than {MAX_TEXT >> 20} MiB", where)


def written_pieces(content: Content, resource: Resource) -> list[Raw]:
    """The stretches of bytes that a content sets: those that come out the same over zeros and over ones."""
    check_size(resource.size, resource.where)
    over_zeros, over_ones = (np.full(resource.size, byte, np.uint8) for byte in (0, 255))
    content(over_zeros)
    content(over_ones)
    edges = np.flatnonzero(np.diff(over_zeros == over_ones, prepend=False, append=False))
    return [Raw(over_zeros[start:stop], start) for start, stop in edges.reshape(-1, 2).tolist()]


def is_writable(values: Array) -> bool:
    """Whether decimal literals keep every bit. They do not for most NaNs."""
    if values.dtype.kind != "f":
        return True
    bits = unsigned(values.dtype)
    return bool((values.view(bits)[np.isnan(values)] == np.array(np.nan, values.dtype).view(bits)).all())


def fitting_type(preferred: Sequence[DType], data: Bytes) -> DType:
    """The first type that the bytes can be written as, or else its bit patterns."""
    dtype = next(
        each for each in (*preferred, *map(np.dtype, ("u4", "u2", "u1"))) if len(data) % each.itemsize == 0
    )
    return dtype if is_writable(data.view(dtype)) else unsigned(dtype)


def likely_type(data: Bytes) -> DType:
    """For bytes that have no type: floats if each word is zero or an ordinary float, and else words."""
    dtype = fitting_type([], data)
    if dtype.itemsize < 4:
        return dtype
    sizes = np.abs(data.view(np.float32)[data.view(dtype) != 0])
    least, greatest = _ORDINARY_FLOATS
    with np.errstate(invalid="ignore"):
        return np.dtype(np.float32) if len(sizes) and ((sizes > least) & (sizes < greatest)).all() else dtype


def is_constant(values: Array) -> bool:
    bits = values.view(unsigned(values.dtype))
    return bool((bits == bits[0]).all())


def series_step(values: Array) -> int | None:
    """The constant difference, where there is one, between many integers that never wrap around."""
    if values.dtype.kind == "f" or len(values) < 8:
        return None
    step = int(values[1]) - int(values[0])
    differences = np.diff(values)
    is_series = int(values[-1]) == int(values[0]) + step * (len(values) - 1) and is_constant(differences)
    return step if is_series and abs(step) < 1 << (7 * values.itemsize) else None


def literals(values: Array, where: Location) -> list[str]:
    """The shortest decimals that give the values again, with a point in every finite float."""
    if len(values) > MAX_LISTED:
        raise NotSupported(f"a written case can list at most {MAX_LISTED} values at a time", where)
    if values.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            words = values.astype(str)
            # Some values need all their digits. Amber rounds a half float towards zero, and every reader
            # rounds twice: first to a double, and then to the type.
            inexact = words.astype(np.float64).astype(np.result_type(values, np.float32)) != values
            exact = values.astype(np.float64).astype(str) if inexact.any() else words
        return [
            word if "." in word else word.replace("e", ".0e")
            for word in np.where(inexact, exact, words).tolist()
        ]
    if values.dtype == bool:
        values = values.astype(np.uint8)
    # Large unsigned numbers are mostly bit patterns.
    is_bits = values.dtype.kind == "u" and values.itemsize >= 4 and int(values.max()) >> 24
    return list(map(hex if is_bits else str, values.tolist()))


def rows(words: list[str], separator: str, width: int = 110) -> Iterator[str]:
    """Lines of at most `width` characters, each with a power of two of words."""
    room = max(width // (max(map(len, words)) + len(separator)), 1)
    length = min(1 << (room.bit_length() - 1), 16)
    return (separator.join(words[start : start + length]) for start in range(0, len(words), length))
