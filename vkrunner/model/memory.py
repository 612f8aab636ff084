"""What a resource holds before a case's first step, on every backend."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vkrunner.data.contents import Combined, Store, TexelStore
from vkrunner.data.values import POISON, Array, Bytes, Content, Raw
from vkrunner.model.resources import Resource

# For a second run, which tells poison from a result that looks like it. It differs from POISON in every
# field of every pixel format, and as a float of 16 or 32 bits it is large and has the other sign.
OTHER_POISON = 0x693A580C
# For a third. Both poisons are large, so a minimum, a sum that saturates or a test for zero hides them alike.
ZERO_POISON = 0


def fill_initial(
    resource: Resource, data: Bytes, poison: int = POISON, address_of: Callable[[str], int] | None = None
) -> None:
    """Fill `data` with poison, then with the resource's content.

    `address_of` gives a resource's device address. Without it, each pointer holds only its offset.
    """
    if not covers(resource.content, len(data)):
        whole_words = len(data) // 4 * 4
        data[:whole_words].view(np.uint32)[:] = poison
        data[whole_words:] = list(poison.to_bytes(4, "little")[: len(data) - whole_words])
    if resource.content:
        resource.content(data)
    if address_of:
        for relocation in resource.relocations:
            pointer = data[relocation.offset : relocation.offset + 8].view(np.uint64)
            pointer += np.uint64(address_of(relocation.target))


def initial_bytes(resource: Resource, poison: int = POISON) -> Bytes:
    data = np.empty(resource.size, np.uint8)
    fill_initial(resource, data, poison)
    return data


def poisoned_units(data: Bytes, unit: int = 4, poison: int = POISON) -> Array:
    """Whether each whole unit of 1, 2 or 4 bytes holds its part of the poison. `data` starts at a word."""
    units = data[: len(data) // unit * unit].view(f"<u{unit}")
    if unit == 4:
        return np.asarray(units == poison)
    parts = np.array([poison], "<u4").view(units.dtype)
    return np.asarray(units == np.tile(parts, len(units) // len(parts) + 1)[: len(units)])


def covers(content: Content | None, size: int) -> bool:
    """Whether it is sure to write every byte of a resource of this size, and so to leave no poison."""
    if isinstance(content, Combined) and content.over_zeros:
        return True
    return any(piece.size >= size for piece in _pieces(content))


def store_unit(content: Content | None) -> int:
    """The most bytes, up to 4, of which every run of bytes that it writes is an aligned multiple."""
    return math.gcd(4, *(piece.unit for piece in _pieces(content)))


class _Piece(NamedTuple):
    size: int  # of all that it writes
    unit: int


def _pieces(content: Content | None) -> Iterator[_Piece]:
    match content:
        case Combined():
            for each in content.contents:
                yield from _pieces(each)
        case Store(view=view):
            width = view.dtype.itemsize
            yield _Piece(content.count * width, math.gcd(width, view.offset, view.stride, *view.components))
        case TexelStore():
            yield _Piece(content.texels * content.format.size, content.format.size)
        case Raw():
            yield _Piece(content.data.nbytes, math.gcd(content.offset, content.data.nbytes))
        case _ if content is not None:  # nothing is known of it
            yield _Piece(0, 1)
