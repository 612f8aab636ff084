"""Contents and expected values as text that reads back exactly."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from vkrunner.casefiles.files import MAX_TEXT
from vkrunner.data.scalars import DType, unsigned
from vkrunner.data.values import Array, Bytes, Content, Raw, chunks
from vkrunner.errors import Location, NotSupported
from vkrunner.model.memory import initial_bytes
from vkrunner.model.resources import Resource

MAX_BYTES = 1 << 30  # of one resource
MAX_LISTED = 1 << 22  # values written out one by one
CONTINUATION = " \\\n  "  # between the lines of one command of a script

_ORDINARY_FLOATS = (1e-6, 1e9)
_FEWER_DIGITS = np.array([[8], [7], [6]])  # Any fewer show as zeros at the end, which are not printed.


def check_size(size: int, where: Location) -> None:
    if size > MAX_BYTES:
        raise NotSupported(f"a resource of over {MAX_BYTES >> 20} MiB cannot be written as numbers", where)


def check_text_size(text: str, where: Location) -> None:
    if len(text) > MAX_TEXT:
        raise NotSupported(f"the written case would be larger than {MAX_TEXT >> 20} MiB", where)


def starting_bytes(resource: Resource) -> Bytes:
    check_size(resource.size, resource.where)
    return initial_bytes(resource)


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


def declared_types(resource: Resource) -> list[DType]:
    """The type of its first component, or nothing if it was declared without one."""
    return [resource.element.parts[0].view.dtype] if resource.element else []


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


def to_digits(values: Array, digits: int | Array, rounding: Callable[[Array], Array] = np.rint) -> Array:
    """Doubles, rounded to so many significant digits. Zero, and what is not finite, becomes NaN."""
    with np.errstate(all="ignore"):
        places = digits - 1 - np.floor(np.log10(np.abs(values)))
        # A whole power of ten is exact and its inverse is not, so this divides where it could multiply.
        scale, is_fraction = 10.0 ** np.abs(places), places > 0
        whole = rounding(np.where(is_fraction, values * scale, values / scale))
        return np.asarray(np.where(is_fraction, whole / scale, whole * scale))


def _with_fewest_digits(singles: Array) -> Array:
    """For each 32-bit float, the double with the fewest digits that rounds to it. Nine are always enough.

    NumPy prints such digits too, but takes twice as long.
    """
    shortest = singles.astype(np.float64)
    roundings = to_digits(shortest, _FEWER_DIGITS)
    # A number halfway between two floats is avoided, since readers round it in different ways.
    below, above = ((roundings * nudge).astype(np.float32) for nudge in (1 - 1e-14, 1 + 1e-14))
    for rounded, fits in zip(roundings, (below == singles) & (above == singles), strict=True):
        shortest = np.where(fits, rounded, shortest)
    return shortest


def _with_point(word: str) -> str:
    """Amber takes a number without one for an integer, and `1e-05` for an integer and a word."""
    if "." in word:
        return word
    return f"{word}.0" if word.lstrip("-").isdigit() else word.replace("e", ".0e")


def real(number: float) -> str:
    return _with_point(repr(float(number)))


def _float_literals(values: Array) -> Iterator[str]:
    if values.dtype != np.float32:  # A half float keeps all its digits, since Amber rounds it towards zero.
        return map(real, values.tolist())
    with np.errstate(all="ignore"):
        numbers = tuple(_with_fewest_digits(values).tolist())
    return map(_with_point, ("%.9g " * len(numbers) % numbers).split())


def literals(values: Array, where: Location) -> list[str]:
    """Short decimals that give the values again, with a point in every finite float."""
    if len(values) > MAX_LISTED:
        raise NotSupported(f"a written case can list at most {MAX_LISTED} values at a time", where)
    if values.dtype.kind == "f":
        if len(values) > 1 and is_constant(values):
            return literals(values[:1], where) * len(values)
        return [word for start, stop in chunks(len(values)) for word in _float_literals(values[start:stop])]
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


def continued(head: str, words: list[str]) -> str:
    """A script's command that ends in these words. If they are many, backslashes join its lines."""
    lines = list(rows(words, " "))
    return CONTINUATION.join([head, *lines]) if len(lines) > 1 else f"{head} {lines[0]}"
