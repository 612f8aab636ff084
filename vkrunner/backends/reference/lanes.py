"""The invocations of a batch, sets of them, and the cells in which they keep values between segments."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from spvasm.records import record
from vkrunner.backends.reference.memory_model import DEVICE
from vkrunner.backends.reference.values import Data, Value, picked, placed
from vkrunner.data.values import Array


@record(frozen=True)
class Grid:
    """The shape of a dispatch."""

    groups: tuple[int, int, int]
    local_size: tuple[int, int, int]
    subgroup_size: int
    has_square_quads: bool = False  # each four consecutive lanes are two by two invocations
    by_rows: bool = False  # each row of a workgroup begins a new subgroup

    @cached_property
    def group_count(self) -> int:
        return math.prod(self.groups)

    @cached_property
    def group_size(self) -> int:
        return math.prod(self.local_size)

    @cached_property
    def _run_length(self) -> int:
        """Of the runs of invocations that are cut into subgroups."""
        return self.local_size[0] if self.by_rows and not self.has_square_quads else self.group_size

    @cached_property
    def _subgroups_per_run(self) -> int:
        return math.ceil(self._run_length / self.subgroup_size)

    @cached_property
    def subgroups_per_group(self) -> int:
        return self.group_size // self._run_length * self._subgroups_per_run

    @cached_property
    def has_ragged_rows(self) -> bool:
        """Whether `by_rows` makes a difference."""
        width = self.local_size[0]
        return width != self.group_size and width % self.subgroup_size != 0

    def agent(self, group: Data, local: Data) -> Data:
        """A number for an invocation. Each subgroup begins at a multiple of its size."""
        run, in_run = divmod(local, self._run_length)
        first_subgroup = group * self.subgroups_per_group + run * self._subgroups_per_run
        return first_subgroup * self.subgroup_size + in_run

    def distance(self, agent: Data, other: Data) -> Data:
        """The smallest scope that holds both agents, and at least the subgroup."""
        subgroup, other_subgroup = agent // self.subgroup_size, other // self.subgroup_size
        same_group = subgroup // self.subgroups_per_group == other_subgroup // self.subgroups_per_group
        # Each of the two that holds makes the scope one smaller.
        return DEVICE - same_group - (subgroup == other_subgroup)

    def local_id(self, local: Data) -> tuple[Data, Data, Data]:
        if not self.has_square_quads:
            return coordinates(local, self.local_size)
        width, height, depth = self.local_size
        x, y, z = coordinates(local // 4, (width // 2, height // 2, depth))
        return 2 * x + local % 2, 2 * y + local // 2 % 2, z

    def global_id(self, group: Data, local: Data) -> tuple[Data, ...]:
        """From the number of a workgroup, and that of a lane within it."""
        axes = zip(coordinates(group, self.groups), self.local_size, self.local_id(local), strict=True)
        return tuple(group_id * size + local_id for group_id, size, local_id in axes)

    def describe(self, group: int, local: int) -> str:
        return f"invocation {self.global_id(group, local)}"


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
        return self.agent // grid.subgroup_size - self.batch.first_group * grid.subgroups_per_group

    @cached_property
    def subgroup_lane(self) -> Data:
        return self.agent % self.batch.grid.subgroup_size

    @cached_property
    def agent(self) -> Data:
        return self.batch.grid.agent(self.group + self.batch.first_group, self.local)

    @cached_property
    def has_whole_subgroup(self) -> Data:
        """For each lane, whether all of its subgroup is among these. A subgroup may be short."""
        sizes = np.bincount(self.batch.everyone.subgroup)
        return np.bincount(self.subgroup)[self.subgroup] == sizes[self.subgroup]

    @cached_property
    def has_whole_workgroup(self) -> Data:
        return np.bincount(self.group)[self.group] == self.batch.grid.group_size

    def spread(self, data: Data) -> Array:
        """The data with an item for each lane, even if they agree."""
        array: Array = data if data.ndim else np.full(self.count, data)
        return array

    def describe(self, place: int) -> str:
        group = self.batch.first_group + int(self.group[place])
        return self.batch.grid.describe(group, int(self.local[place]))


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
