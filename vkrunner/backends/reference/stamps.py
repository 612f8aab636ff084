"""What accesses leave behind on memory, for later ones to find.

A *stamp* is one integer with the workgroup, the epoch, the invocation and the instruction, from the highest
bits down. For each kind of access a location keeps two stamps, those of the highest and of the lowest
invocation in the latest epoch. If several invocations came, a later access thus meets a stranger's.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vkrunner.backends.reference.lanes import Grid, Lanes
from vkrunner.backends.reference.memory_model import Access
from vkrunner.backends.reference.values import Data
from vkrunner.data.values import Array


def _bit_range(start: int, stop: int) -> int:
    return (1 << stop) - (1 << start)


class StampFormat:
    def __init__(self, grid: Grid, instruction_count: int) -> None:
        self._local_shift = instruction_count.bit_length()
        self._epoch_shift = self._local_shift + (grid.group_size - 1).bit_length()
        self._group_shift = 63 - (grid.group_count - 1).bit_length()
        self._local_bits = _bit_range(self._local_shift, self._epoch_shift)
        self.agent_bits = _bit_range(self._group_shift, 63) | self._local_bits
        self.last_epoch = _bit_range(0, min(max(self._group_shift - self._epoch_shift, 0), 31))

    def stamps(self, lanes: Lanes, epoch: int, site: int) -> Array:
        if self not in lanes.remembered:
            groups = lanes.group + lanes.batch.first_group
            lanes.remembered[self] = (groups << self._group_shift) | (lanes.local << self._local_shift)
        stamps: Array = lanes.remembered[self] + ((epoch << self._epoch_shift) | site)
        return stamps

    def group(self, stamps: Data) -> Data:
        return stamps >> self._group_shift

    def epoch(self, stamps: Data) -> Data:
        return (stamps >> self._epoch_shift) & self.last_epoch

    def local(self, stamps: Data) -> Data:
        return (stamps & self._local_bits) >> self._local_shift

    def site(self, stamps: Data) -> Data:
        return stamps & _bit_range(0, self._local_shift)


class _Pair(NamedTuple):
    highest: Array
    lowest: Array  # with the agent's bits inverted, so that a maximum keeps it up to date too


class Shadow:
    """The stamps on a region, whose locations are as small as its smallest access so far."""

    def __init__(self, size: int, location_size: int, agent_bits: int) -> None:
        self._size, self._location_size, self._agent_bits = size, location_size, agent_bits
        self.kinds: dict[Access, _Pair] = {}

    def locations(self, index: Array, size: int) -> list[Array]:
        """The locations of each part of the scalars with these indices."""
        if size < self._location_size:
            parts = self._location_size // size
            for kind, (highest, lowest) in self.kinds.items():
                self.kinds[kind] = _Pair(highest.repeat(parts), lowest.repeat(parts))
            self._location_size = size
        parts = size // self._location_size
        return [index] if parts == 1 else [index * parts + part for part in range(parts)]

    def record(self, access: Access, locations: Array, stamps: Array) -> None:
        if access not in self.kinds:
            count = self._size // self._location_size
            self.kinds[access] = _Pair(np.zeros(count, np.int64), np.zeros(count, np.int64))
        highest, lowest = self.kinds[access]
        np.maximum.at(highest, locations, stamps)
        np.maximum.at(lowest, locations, stamps ^ self._agent_bits)

    def strangers(
        self, kind: Access, locations: Array, own: Array, counts: Array | None
    ) -> Iterator[tuple[Array, Array]]:
        """The places of the lanes that meet another invocation's stamp of this kind, and those stamps.

        `counts` can leave lanes out.
        """
        highest = self.kinds[kind].highest[locations]
        touched = highest != 0
        if counts is not None:
            touched &= counts
        if not touched.any():
            return
        lowest = self.kinds[kind].lowest[locations] ^ self._agent_bits
        for stamps, flags in ((highest, touched), (lowest, touched & (lowest != highest))):
            is_strange = ((stamps ^ own) & self._agent_bits) != 0
            places = np.flatnonzero(flags & is_strange)
            if len(places):
                yield places, stamps[places]
