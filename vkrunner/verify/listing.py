"""A resource's values as text for a person, typed and by member."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from vkrunner.data.layout import Part, byte_positions, member_name
from vkrunner.data.targets import Components, Section, Texels
from vkrunner.data.values import POISON, Array, Bytes
from vkrunner.model.numbering import numbering
from vkrunner.model.resources import Resource

MOST_LINES = 1024
_MOST_TEXELS = 64  # an image is better seen as a picture
_LINE = 8  # values of a scalar type on a line
_POISON_BYTES = np.frombuffer(POISON.to_bytes(4, "little"), np.uint8)


def listing(resource: Resource, data: Bytes) -> str:
    target = numbering(resource)
    if isinstance(target, Texels):
        head = f"{resource.name}: {' x '.join(map(str, target.size))} texels of {target.format.name}"
        return "\n".join([head, *_texel_lines(target, data)])
    lines = [f"{resource.name}: {target.count} values in {resource.size} bytes"]
    for section in target.sections:
        lines += _section_lines(resource.name, target, section, data)
    return "\n".join(lines)


def _runs(rows: Bytes, most: int) -> Iterator[tuple[int, int]]:
    """The first few runs of equal rows, as their starts and stops. Two equal rows are no run."""
    starts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(axis=1)))
    bounds = [*starts[: most + 1].tolist(), len(rows)][: most + 1]
    for start, stop in pairwise(bounds):
        yield from [(start, start + 1), (start + 1, stop)] if stop == start + 2 else [(start, stop)]


def _collapsed(
    rows: Bytes, most: int, lines: Callable[[int], list[str]], last: Callable[[int], str]
) -> Iterator[str]:
    """`lines` shows a row, and `last` names its last value. A row that repeats is shown once."""
    stop = 0
    for start, stop in _runs(rows, most):
        yield from lines(start)
        if stop > start + 1:
            yield f"  ... the same up to {last(stop - 1)}"
    if stop < len(rows):
        yield f"  ... and more, up to {last(len(rows) - 1)}"


def _rows(data: Bytes, offset: int, count: int, size: int) -> Bytes:
    """The last row may be cut short by the resource's end, and is then filled up with zeros."""
    rows = data[offset : offset + count * size]
    if len(rows) < count * size:
        rows = np.pad(rows, (0, count * size - len(rows)))
    return rows.reshape(count, size)


def _words(part: Part, data: Bytes, start: int, stop: int) -> str:
    """A value counts as poison if all the 4-byte words that it lies in are."""
    view = part.view
    first_bytes = byte_positions(view, np.arange(start, stop)) // 4 * 4
    positions = np.minimum(first_bytes[:, None] + np.arange(max(view.dtype.itemsize, 4)), len(data) - 1)
    is_poison = (data[positions] == _POISON_BYTES[positions % 4]).all(axis=1)
    with np.errstate(invalid="ignore"):
        return " ".join(np.where(is_poison, "poison", view.read(data, start, stop).astype(str)).tolist())


def _section_lines(name: str, target: Components, section: Section, data: Bytes) -> Iterator[str]:
    first, is_one_struct = section.parts[0], target.element.tail is not None
    group = _LINE if section.width == 1 else 1  # elements in a row

    def place(part: Part, element: int) -> str:
        return name + member_name(part.name, element, is_one_struct)

    def lines(row: int) -> list[str]:
        start, stop = row * group, min((row + 1) * group, section.elements)
        sizes = ((part, len(part.view.components)) for part in section.parts)
        return [
            f"  {place(part, start)}: {_words(part, data, start * size, stop * size)}" for part, size in sizes
        ]

    def last(row: int) -> str:
        return place(section.parts[-1], min((row + 1) * group, section.elements) - 1)

    rows = _rows(data, first.view.offset, -(-section.elements // group), group * first.view.stride)
    return _collapsed(rows, max(MOST_LINES // len(section.parts), 1), lines, last)


def _texel_lines(target: Texels, data: Bytes) -> Iterator[str]:
    format, (width, height, depth) = target.format, target.size
    rows = _rows(data, 0, width * height * depth, format.size)

    def place(texel: int) -> str:
        coordinates = texel % width, texel // width % height, texel // (width * height)
        return str(coordinates[: 3 if depth > 1 else 2])

    def lines(texel: int) -> list[str]:
        expected_poison: Array = _POISON_BYTES[np.arange(texel * format.size, (texel + 1) * format.size) % 4]
        if format.size >= 4 and (rows[texel] == expected_poison).all():
            return [f"  {place(texel)}: poison"]
        values = format.decode(rows[texel])[0]
        is_scaled = format.dtype == np.float64 and format.numeric != "SFLOAT"
        words = (f"{value:.6g}" if is_scaled else str(value) for value in values)
        return [f"  {place(texel)}.{format.channels}: {' '.join(words)}"]

    return _collapsed(rows, _MOST_TEXELS, lines, place)
