"""The two ways of numbering a resource's values: as typed components, or as the channels of texels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.yaml.nodes import Node
from vkrunner.data.formats import CHANNEL_ORDER, Format
from vkrunner.data.layout import Element, Part, byte_positions
from vkrunner.data.values import Array, Bytes

Span = Callable[[int, int], range | Array]


class Walk(NamedTuple):
    """Some values of a target. For those from `start` to `stop`: their `i`, and their places in a list."""

    length: int
    number: Span
    place: Span


def _shifted(by: int) -> Span:
    return lambda start, stop: range(start + by, stop + by)


@dataclass(frozen=True)
class Components:
    parts: tuple[Part, ...]
    width: int  # components in an element
    elements: int
    image: "Texels | None" = None  # whose bytes these are

    @classmethod
    def of(cls, element: Element, elements: int, offset: int = 0) -> "Components":
        whole = cls(element.parts, element.width, elements)
        return whole.starting_at(offset) if offset else whole

    def starting_at(self, offset: int) -> "Components":
        parts = tuple(part._replace(view=replace(part.view, offset=offset)) for part in self.parts)
        return replace(self, parts=parts)

    @property
    def count(self) -> int:
        return self.width * self.elements

    def coordinate(self, name: str, index: Array) -> Array:
        """In an image's bytes, `c` counts the components within a texel."""
        assert self.image is not None
        format, view = self.image.format, self.parts[0].view
        texel, within = np.divmod(byte_positions(view, index), format.size)
        if name == "c":
            return np.asarray(within // view.dtype.itemsize)
        return self.image.coordinate(name, texel * len(format.channels))

    def members(self) -> list[str]:
        names = (part.name.partition(".")[0].partition("[")[0] for part in self.parts)
        return [name for name in dict.fromkeys(names) if name]

    def member(self, name: str, at: Node) -> "Components":
        """One member of every element, its components numbered afresh."""
        parts, width = [], 0
        for part in self.parts:
            if part.name == name or part.name.startswith((f"{name}.", f"{name}[")):
                parts.append(part._replace(first=width))
                width += len(part.view.components)
        if not parts:
            raise at.unknown("member", self.members(), name)
        return Components(tuple(parts), width, self.elements)

    def walks(self, first: int, stop: int) -> Iterator[tuple[Part, int, Walk]]:
        """Components `first` to `stop`, part by part, with where they start in the part's view."""
        if len(self.parts) == 1:
            yield self.parts[0], first, Walk(stop - first, _shifted(first), range)
            return
        for part in self.parts:
            size = len(part.view.components)
            low, high = (
                k // self.width * size + min(max(k % self.width - part.first, 0), size) for k in (first, stop)
            )
            if low < high:
                yield part, low, Walk(high - low, self._span(part, low, 0), self._span(part, low, first))

    def _span(self, part: Part, low: int, origin: int) -> Span:
        def span(start: int, stop: int) -> Array:
            element, component = np.divmod(np.arange(low + start, low + stop), len(part.view.components))
            return np.asarray(element * self.width + component + (part.first - origin))

        return span

    def read(self, data: Bytes, at: Node) -> Array:
        if len({part.view.dtype for part in self.parts}) > 1:
            raise at.error("these components have several types; name a member, as in lights.color")
        columns = [part.view.read(data, 0, self.elements * len(part.view.components)) for part in self.parts]
        if len(columns) == 1:
            return columns[0]
        return np.hstack([column.reshape(self.elements, -1) for column in columns]).reshape(-1)


@dataclass(frozen=True)
class Texels:
    format: Format
    size: tuple[int, int, int]  # the last counts layers too

    @property
    def count(self) -> int:
        width, height, depth = self.size
        return width * height * depth * len(self.format.channels)

    def coordinate(self, name: str, index: Array) -> Array:
        """`x`, `y`, `z` or `c` of the values with these numbers."""
        channels, (width, height, _) = self.format.channels, self.size
        if name == "c":
            numbers = np.array([CHANNEL_ORDER.index(channel) % 4 for channel in channels])
            return np.asarray(numbers[index - index // len(channels) * len(channels)])
        step, length = {"x": (1, width), "y": (width, height), "z": (width * height, 0)}[name]
        along = index // (step * len(channels))
        return along - along // length * length if length else along

    def walk(self, origin: tuple[int, int, int], extent: tuple[int, int, int], channels: str) -> Walk:
        stored, (width, height, depth) = self.format.channels, extent
        count = width * height * depth * len(channels)
        if (extent, channels) == (self.size, stored):
            return Walk(count, range, range)
        picked = np.array([stored.index(channel) for channel in channels])

        def index(start: int, stop: int) -> Array:
            texel = np.arange(start // len(channels), stop // len(channels))
            x = origin[0] + texel % width
            y = origin[1] + texel // width % height
            z = origin[2] + texel // (width * height)
            first = ((z * self.size[1] + y) * self.size[0] + x) * len(stored)
            return np.asarray(first[:, None] + picked).reshape(-1)

        return Walk(count, index, range)


Target = Components | Texels
