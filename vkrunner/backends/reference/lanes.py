"""The invocations of a batch, sets of them, and the cells in which they keep values between segments."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from spvasm.records import record
from vkrunner.backends.reference.values import Data, Value, picked, placed
from vkrunner.data.values import Array


@record(frozen=True)
class Grid:
    """The shape of a dispatch."""

    groups: tuple[int, int, int]
    local_size: tuple[int, int, int]
    subgroup_size: int

    @cached_property
    def group_count(self) -> int:
        return math.prod(self.groups)

    @cached_property
    def group_size(self) -> int:
        return math.prod(self.local_size)

    @cached_property
    def subgroups_per_group(self) -> int:
        return -(-self.group_size // self.subgroup_size)

    def describe(self, group: int, local: int) -> str:
        """An invocation by its global id, from the indices of its workgroup and of itself in that."""
        group_id, local_id = coordinates(group, self.groups), coordinates(local, self.local_size)
        global_id = tuple(
            g * size + n for g, size, n in zip(group_id, self.local_size, local_id, strict=True)
        )
        return f"invocation {global_id}"


def coordinates(index: Any, size: tuple[int, int, int]) -> tuple[Any, Any, Any]:
    return index % size[0], index // size[0] % size[1], index // (size[0] * size[1])


class Batch:
    """Consecutive workgroups that run together."""

    def __init__(self, grid: Grid, first_group: int, group_count: int) -> None:
        self.grid, self.first_group, self.group_count = grid, first_group, group_count
        self.count = group_count * grid.group_size
        self.everyone = Lanes(self, np.arange(self.count))


class Lanes:
    """Some invocations of a batch, in ascending order. The values of running code have an item for each."""

    def __init__(self, batch: Batch, index: Array) -> None:
        self.batch, self.index, self.count = batch, index, len(index)
        # One lane is picked by its number, which gives scalars: NumPy is much quicker with those.
        self.places: Any = int(index[0]) if self.count == 1 else index
        self.remembered: dict[object, Any] = {}  # what others have worked out for exactly these lanes

    def subset(self, flags: Array) -> "Lanes":
        return Lanes(self.batch, self.index[flags])

    @cached_property
    def group(self) -> Array:
        """Each lane's workgroup, counted within the batch."""
        return self.index // self.batch.grid.group_size

    @cached_property
    def local(self) -> Data:
        return self.index - self.group * self.batch.grid.group_size

    @cached_property
    def subgroup(self) -> Data:
        """Each lane's subgroup, counted within the batch."""
        grid = self.batch.grid
        return self.group * grid.subgroups_per_group + self.local // grid.subgroup_size

    @cached_property
    def subgroup_lane(self) -> Data:
        return self.local % self.batch.grid.subgroup_size

    def spread(self, data: Data) -> Array:
        """The data with an item for each lane, even if they agree."""
        array: Array = data if data.ndim else np.full(self.count, data)
        return array

    def describe(self, place: int) -> str:
        return self.batch.grid.describe(
            self.batch.first_group + int(self.group[place]), int(self.local[place])
        )


def joined(parts: list[Lanes]) -> Lanes:
    batch = parts[0].batch
    if len(parts) == 1:
        return parts[0]
    if sum(part.count for part in parts) == batch.count:
        return batch.everyone
    return Lanes(batch, np.sort(np.concatenate([part.index for part in parts]), kind="stable"))


class Cell:
    """A value for each lane of the batch.

    What was last read or written stays at hand as it is. While the same lanes keep running, a cell thus
    costs no array operation, and a value on which they agree stays a scalar.
    """

    __slots__ = ("changed", "lanes", "value", "whole")

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.lanes: Lanes | None = None
        self.value: Value = None  # of those lanes
        self.changed = False  # whether `whole` lacks that value
        self.whole: Value = None

    def _put_away(self) -> None:
        lanes = self.lanes
        assert lanes is not None
        if lanes.count == lanes.batch.count:
            self.whole = self.value
        else:
            self.whole = placed(self.whole, lanes.index, self.value, lanes.batch.count)
        self.changed = False

    def read(self, lanes: Lanes) -> Value:
        if self.lanes is not lanes:
            if self.changed:
                self._put_away()
            self.value = self.whole if lanes.count == lanes.batch.count else picked(self.whole, lanes.places)
            self.lanes = lanes
        return self.value

    def write(self, lanes: Lanes, value: Value) -> None:
        if self.lanes is not lanes and self.changed and lanes.count != lanes.batch.count:
            self._put_away()
        self.lanes, self.value, self.changed = lanes, value, True
