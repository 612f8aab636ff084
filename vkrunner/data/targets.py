"""The two ways of numbering a resource's values: as typed components, or as the channels of texels.

A target gives each value its number, which is the `i` of an expression. A walk visits some of a target's
values in the order in which one step stores or compares them.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spvasm.errors import suggestion
from spvasm.records import record
from vkrunner.data.formats import CHANNEL_ORDER, Format
from vkrunner.data.layout import Element, Part, byte_positions
from vkrunner.data.plain import Plain
from vkrunner.data.values import Array, Bytes
from vkrunner.errors import CaseError, Location

Triple = tuple[int, int, int]

_INDEX = re.compile(r"\[\d*\]")


class Section(NamedTuple):
    """Parts that repeat together. A struct that ends in a runtime array has two, and anything else one."""

    parts: tuple[Part, ...]
    width: int  # components in an element
    elements: int
    start: int  # the number of its first component

    @property
    def stop(self) -> int:
        return self.start + self.width * self.elements


@record(frozen=True, eq=False)
class Components(Plain):
    """Bytes as an array of a type, or one member of every element of such an array."""

    element: Element
    elements: int  # for a struct that ends in a runtime array, the length of that array
    offset: int = 0
    member: str = ""  # such as `lights.color` or `lights[2].color`
    image: "Texels | None" = None  # whose bytes these are

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        element = self.element
        repeated = [(element, self.elements)]
        if element.tail:
            repeated = [(element, 1), (element.tail, self.elements)]
        sections: list[Section] = []
        for each, elements in repeated:
            parts, width = each.parts, each.width
            if self.member or self.offset:
                parts, width = self._chosen_parts(each)
            if parts:
                sections.append(Section(parts, width, elements, sections[-1].stop if sections else 0))
        return tuple(sections)

    def _chosen_parts(self, element: Element) -> tuple[tuple[Part, ...], int]:
        parts, width = [], 0
        for part in element.parts:
            if not self.member or self._member_pattern.match(part.name):
                view = replace(part.view, offset=part.view.offset + self.offset)
                parts.append(part._replace(first=width, view=view))
                width += len(view.components)
        return tuple(parts), width

    @cached_property
    def _member_pattern(self) -> re.Pattern[str]:
        """Matches the start of a part's name. An array that is named without an index means all its items."""
        steps = (re.escape(step) + r"(?:\[\d*\])*" for step in self.member.split("."))
        return re.compile(r"\.".join(steps) + r"(?:\.|$)")

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for section in self.sections for part in section.parts)

    @property
    def count(self) -> int:
        return self.sections[-1].stop

    def coordinate(self, name: str, index: Array) -> Array:
        """In an image's bytes, `c` counts the components within a texel."""
        assert self.image is not None
        format, view = self.image.format, self.parts[0].view
        texel, within = np.divmod(byte_positions(view, index), format.size)
        if name == "c":
            return np.asarray(within // view.dtype.itemsize)
        return self.image.coordinate(name, texel * len(format.channels))

    def members(self) -> list[str]:
        """The names that `pick` takes: none unless these are structs."""
        depth = self.member.count(".") + 1 if self.member else 0
        paths = (_INDEX.sub("", part.name).split(".") for part in self.parts)
        return list(dict.fromkeys(path[depth] for path in paths if len(path) > depth and path[depth]))

    def pick(self, name: str, where: Location | None) -> "Components":
        """One member of every element, its components numbered afresh. It may be nested: `light.color`."""
        picked = self
        for step in name.split("."):
            outer = picked
            picked = replace(outer, member=f"{outer.member}.{step}" if outer.member else step, image=None)
            if not step or not picked.sections:
                known, array = outer.members(), step.partition("[")[0]
                if array != step and array in known:
                    advice = f"name all of '{array}', and pick values with `at` and `count`"
                    raise CaseError(
                        f"'{step[:80]}' is not an item of an array of fixed length; {advice}", where
                    )
                listed = f"; there is {', '.join(known)}" if 0 < len(known) <= 10 else ""
                raise CaseError(f"unknown member '{step[:80]}'{suggestion(step, known) or listed}", where)
        return picked

    def walks(self, first: int, stop: int) -> Iterator["PartWalk"]:
        """Components `first` to `stop`, part by part."""
        for section_number, section in enumerate(self.sections):
            for part_number in range(len(section.parts)):
                walk = PartWalk(self, first, stop, section_number, part_number)
                if walk.length:
                    yield walk

    def read(self, data: Bytes) -> Array:
        """All the components, in order."""
        if len({part.view.dtype for part in self.parts}) > 1:
            raise CaseError("these components have several types; name a member, as in lights.color")
        if len(self.parts) == 1:
            return self.parts[0].view.read(data, 0, self.count)
        result = np.empty(self.count, self.parts[0].view.dtype)
        for walk in self.walks(0, self.count):
            result[walk.numbers(0, walk.length)] = walk.part.view.read(data, 0, walk.length)
        return result


@record(frozen=True, eq=False)
class PartWalk(Plain):
    """Those of a target's components `first` to `stop` that lie in one of its parts."""

    target: Components
    first: int
    stop: int
    section_number: int
    part_number: int

    group = 1  # how many values are converted together
    window = None  # as in BoxWalk

    @property
    def part(self) -> Part:
        return self.target.sections[self.section_number].parts[self.part_number]

    @cached_property
    def start_in_view(self) -> int:
        """The number that the part's view gives the walk's first component."""
        return self._count_before(self.first)

    @cached_property
    def length(self) -> int:
        return self._count_before(self.stop) - self.start_in_view

    def _count_before(self, number: int) -> int:
        """How many of the part's components come before that component of the target."""
        section, part = self.target.sections[self.section_number], self.part
        size = len(part.view.components)
        in_section = min(max(number, section.start), section.stop) - section.start
        elements, within = divmod(in_section, section.width)
        return elements * size + min(max(within - part.first, 0), size)

    def numbers(self, start: int, stop: int) -> range | Array:
        """The target's numbers for values `start` to `stop` of the walk."""
        return self._shifted_numbers(start, stop, 0)

    def places(self, start: int, stop: int) -> range | Array:
        """Their places in a list that begins with component `first`."""
        return self._shifted_numbers(start, stop, -self.first)

    def _shifted_numbers(self, start: int, stop: int, shift: int) -> range | Array:
        section, part = self.target.sections[self.section_number], self.part
        start, stop = start + self.start_in_view, stop + self.start_in_view
        shift += section.start
        if len(section.parts) == 1:
            return range(start + shift, stop + shift)
        element, component = np.divmod(np.arange(start, stop), len(part.view.components))
        return np.asarray(element * section.width + component + (part.first + shift))


@record(frozen=True)
class Texels:
    format: Format
    size: Triple  # the last counts layers too

    @property
    def texel_count(self) -> int:
        return math.prod(self.size)

    @property
    def count(self) -> int:
        return self.texel_count * len(self.format.channels)

    def coordinate(self, name: str, index: Array) -> Array:
        """`x`, `y`, `z` or `c` of the values with these numbers."""
        channels, (width, height, _) = self.format.channels, self.size
        # `a - a // b * b` is `a % b`, which NumPy works out far more slowly.
        if name == "c":
            numbers = np.array([CHANNEL_ORDER.index(channel) % 4 for channel in channels])
            return np.asarray(numbers[index - index // len(channels) * len(channels)])
        step, length = {"x": (1, width), "y": (width, height), "z": (width * height, 0)}[name]
        along = index // (step * len(channels))
        return along - along // length * length if length else along

    def whole(self) -> "BoxWalk":
        return BoxWalk(self, (0, 0, 0), self.size, self.format.channels)


@record(frozen=True)
class BoxWalk:
    """Some channels of a box of texels. It is always asked for whole texels."""

    target: Texels
    origin: Triple
    extent: Triple
    channels: str
    window: tuple[int, int] | None = None  # where a list is for only these values of the walk: first, stop

    @property
    def group(self) -> int:
        """How many values are converted together."""
        return len(self.channels)

    @property
    def length(self) -> int:
        return math.prod(self.extent) * len(self.channels)

    def numbers(self, start: int, stop: int) -> range | Array:
        """The target's numbers for values `start` to `stop` of the walk."""
        stored, size = self.target.format.channels, self.target.size
        if (self.extent, self.channels) == (size, stored):
            return range(start, stop)
        width, height, _ = self.extent
        texel = np.arange(start // self.group, stop // self.group)
        x = self.origin[0] + texel % width
        y = self.origin[1] + texel // width % height
        z = self.origin[2] + texel // (width * height)
        first = ((z * size[1] + y) * size[0] + x) * len(stored)
        if not set(self.channels) <= set(stored):
            raise CaseError(f"{self.target.format.name} lacks a channel of '{self.channels}', so give a list")
        picked = np.array([stored.index(channel) for channel in self.channels])
        return np.asarray(first[:, None] + picked).reshape(-1)

    def places(self, start: int, stop: int) -> range | Array:
        """Their places in a list. A value outside the window takes the nearest item."""
        if self.window is None:
            return range(start, stop)
        first, end = self.window
        return np.clip(np.arange(start, stop), first, end - 1) - first


Target = Components | Texels
Walk = PartWalk | BoxWalk
