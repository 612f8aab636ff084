"""Values that a case states in short, as an expression or a cycle, and that are made a chunk at a time."""

from dataclasses import replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from spvasm.records import record
from vkrunner.data.conversions import Conversion
from vkrunner.data.expressions.lanes import Lanes
from vkrunner.data.formulas import Formula
from vkrunner.data.plain import Plain
from vkrunner.data.targets import Walk
from vkrunner.data.values import Array, Cyclic, Listed, Values, lacks_subgroup_size
from vkrunner.errors import Location

# So few values are worked out once and kept.
FEW = 4096


@record(frozen=True, eq=False)
class Numbers(Plain):
    """Numbers as they were written, in a list or in a file, before they take a type."""

    items: Array
    where: Location
    cyclic: bool = False  # the items repeat


Source = Formula | Numbers
T = TypeVar("T")


@record(frozen=True, eq=False)
class Spread(Plain):
    """The values that a source gives the components of a walk."""

    source: Source
    walk: Walk
    conversion: Conversion
    mask: Values | None = None  # where it is false, the value is 0 and raises no error

    def __call__(self, start: int, stop: int) -> Array:
        return (self.worked_out or self.evaluate)(start, stop)

    @property
    def lacks_subgroup_size(self) -> bool:
        return lacks_subgroup_size(self.source) or lacks_subgroup_size(self.mask)

    @cached_property
    def worked_out(self) -> Listed | Cyclic | None:
        """All the values, if they repeat or are few."""
        if self.lacks_subgroup_size:
            return None
        # With a window, the first texel may lie outside it, and so cannot stand for the others.
        period = 1 if self.walk.window else self.walk.group
        if self.mask is None and is_periodic(self.source, period):
            return Cyclic(self.evaluate(0, self.walk.group))
        return Listed(self.evaluate(0, self.walk.length)) if self.walk.length <= FEW else None

    def evaluate(self, start: int, stop: int) -> Array:
        source = self.source
        if isinstance(source, Numbers):
            places = self.places(start, stop)
            chosen = slice(places.start, places.stop) if isinstance(places, range) else places
            items = source.items[chosen]
            if self.mask:
                items = np.where(self.mask(start, stop), items, 0)
            return self.conversion(items, source.where)
        lanes = Lanes(self.walk.numbers(start, stop), self.mask(start, stop) if self.mask else None)
        numbers = lanes.zero_inactive(source.expression(lanes))
        return self.conversion(numbers.repeat(stop - start) if len(numbers) == 1 else numbers, source.where)

    def places(self, start: int, stop: int) -> range | Array:
        """Which items of a list give values `start` to `stop`."""
        assert isinstance(self.source, Numbers)
        places = self.walk.places(start, stop)
        return Lanes(places).index % len(self.source.items) if self.source.cyclic else places


def is_periodic(source: Source, group: int) -> bool:
    """Whether every `group` values are the same. A group of several is a texel's channels."""
    if isinstance(source, Numbers):
        return source.cyclic and group % len(source.items) == 0
    uses = source.expression.uses
    return not uses or (group > 1 and uses == {"c"})


@record(frozen=True)
class Window:
    """A mask that is true for values `first` to `stop`, wherever the `inner` mask is."""

    first: int
    stop: int
    inner: Values | None = None

    def __call__(self, start: int, stop: int) -> Array:
        index = np.arange(start, stop)
        inside = (index >= self.first) & (index < self.stop)
        return np.asarray(inside & self.inner(start, stop) if self.inner else inside)

    @property
    def lacks_subgroup_size(self) -> bool:
        return lacks_subgroup_size(self.inner)


def with_subgroup_size(values: T, size: int) -> T:
    if isinstance(values, Window):
        return cast(T, replace(values, inner=with_subgroup_size(values.inner, size)))
    if isinstance(values, Spread) and isinstance(values.source, Formula):
        source = replace(values.source, subgroup_size=size)
        return cast(T, replace(values, source=source, mask=with_subgroup_size(values.mask, size)))
    return values
