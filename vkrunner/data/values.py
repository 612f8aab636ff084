"""Typed views of a resource's bytes, and sequences of numbers that are made a chunk at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from spvasm.records import record
from vkrunner.data.plain import Plain

Array = np.ndarray[Any, np.dtype[Any]]
Bytes = np.ndarray[Any, np.dtype[np.uint8]]

# Gives components `start` to `stop` of a sequence. A result with one item stands for all of them.
# In a Case it is plain data: `Listed` or `Cyclic`, or a class of `vkrunner.data.sources`.
Values = Callable[[int, int], Array]

# Fills in a resource's bytes, which hold poison beforehand.
# In a Case it is plain data: `Raw`, or a class of `vkrunner.data.contents`.
Content = Callable[[Bytes], None]

# Small enough that an expression's temporaries stay in the cache.
CHUNK = 1 << 16

# What memory holds until something writes it. In no type is it zero, NaN, or a value that tests like
# to expect (as 0xdeadbeef is), and as a float it is far from any tolerance around zero.
POISON = 0xD6C5E7F3


def chunks(count: int, size: int = CHUNK) -> Iterator[tuple[int, int]]:
    return ((start, min(start + size, count)) for start in range(0, count, size))


def lacks_subgroup_size(values: object) -> bool:
    """Whether these values cannot be worked out until the device is known."""
    return getattr(values, "lacks_subgroup_size", False)


@record(frozen=True, eq=False)
class Listed(Plain):
    """One item for each component."""

    items: Array

    def __call__(self, start: int, stop: int) -> Array:
        return self.items[start:stop]


@record(frozen=True, eq=False)
class Cyclic(Plain):
    """The items over and over."""

    items: Array

    def __call__(self, start: int, stop: int) -> Array:
        if len(self.items) == 1:
            return self.items
        skipped, count = start % len(self.items), stop - start
        tiled = self._tiled(count) if count > CHUNK or start == 0 else self._tiled_chunk
        return tiled[skipped : skipped + count]

    def _tiled(self, count: int) -> Array:
        return np.tile(self.items, count // len(self.items) + 2)

    @cached_property
    def _tiled_chunk(self) -> Array:
        return self._tiled(CHUNK)


@record(frozen=True, eq=False)
class Raw(Plain):
    """The bytes of a flat array, from byte `offset` of the resource. The rest stays as it is."""

    data: Array
    offset: int = 0

    def __call__(self, target: Bytes) -> None:
        target[self.offset : self.offset + self.data.nbytes] = self.data.view(np.uint8)


def uniform(value: Array) -> Cyclic:
    """One value for every component."""
    return Cyclic(value.reshape(1))


def raw(data: bytes | Bytes) -> Raw:
    return Raw(np.frombuffer(data, np.uint8))


@record(frozen=True)
class View:
    """Where components of one scalar type lie: elements `stride` bytes apart, from byte `offset`.

    Component `i` is number `i % len(components)` of element `i // len(components)`.
    """

    dtype: np.dtype[Any]
    stride: int
    components: tuple[int, ...] = (0,)  # byte offsets within an element, ascending
    offset: int = 0

    @classmethod
    def packed(cls, dtype: np.dtype[Any], offset: int = 0) -> "View":
        return cls(dtype, dtype.itemsize, (0,), offset)

    def position(self, index: int) -> int:
        """The byte offset of a component."""
        element, component = divmod(index, len(self.components))
        return self.offset + element * self.stride + self.components[component]

    def end(self, count: int) -> int:
        """The bytes that a resource needs to hold `count` components."""
        return self.position(count - 1) + self.dtype.itemsize if count else 0

    def starting_at(self, first: int) -> "View":
        """The same components, with number `first` as number 0."""
        start = self.position(first)
        offsets = tuple(self.position(first + k) - start for k in range(len(self.components)))
        return View(self.dtype, self.stride, offsets, start)

    def _lanes(self, data: Bytes, start: int, stop: int) -> Iterator[tuple[slice, Array]]:
        """Strided arrays over `data`, each with its places among components `start` to `stop`."""
        width, size = len(self.components), self.dtype.itemsize
        dense = self.stride == width * size
        step, stride = (1, size) if dense else (width, self.stride)
        for lane in range(min(step, stop - start)):
            length = len(range(start + lane, stop, step))
            array: Array = np.ndarray(length, self.dtype, data, self.position(start + lane), (stride,))
            yield slice(lane, None, step), array

    def read(self, data: Bytes, start: int, stop: int) -> Array:
        """Components `start` to `stop`; not a copy where they lie evenly spaced."""
        lanes = list(self._lanes(data, start, stop))
        if len(lanes) == 1:
            return lanes[0][1]
        result = np.empty(stop - start, self.dtype)
        for places, lane in lanes:
            result[places] = lane
        return result

    def write(self, data: Bytes, values: Values, count: int) -> None:
        """Store the first `count` of `values`, leaving the padding between them as it is."""
        for start, stop in chunks(count):
            chunk = values(start, stop)
            for places, lane in self._lanes(data, start, stop):
                lane[:] = chunk if chunk.size == 1 else chunk[places]
