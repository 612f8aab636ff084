"""What accesses leave behind on memory, for later ones to find.

A *stamp* is one integer with the workgroup, the epoch, the invocation and the instruction, from the highest
bits down. For each kind of access a location keeps two stamps, those of the highest and of the lowest
invocation in the latest epoch. If several invocations came, a later access thus meets a stranger's.
A third stamp is the last that an invocation displaced from an earlier epoch: a fence alone orders nothing.
"""

from collections.abc import Iterator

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


class _Stamps:
    """Of one kind of access, for each location. 0 is no stamp."""

    def __init__(self, count: int, first_epoch: int) -> None:
        self.first_epoch = first_epoch
        self.highest = np.zeros(count, np.int64)
        self.lowest = np.zeros(count, np.int64)  # with the agent's bits inverted, so that a maximum finds it
        self.displaced: Array | None = None

    def split_locations(self, parts: int) -> None:
        self.highest, self.lowest = self.highest.repeat(parts), self.lowest.repeat(parts)
        if self.displaced is not None:
            self.displaced = self.displaced.repeat(parts)


class Shadow:
    """The stamps on a region, whose locations are as small as its smallest access so far."""

    def __init__(self, size: int, location_size: int, format: StampFormat) -> None:
        self._size, self._location_size, self._format = size, location_size, format
        self.kinds: dict[Access, _Stamps] = {}

    def locations(self, index: Array, size: int) -> list[Array]:
        """The locations of each part of the scalars with these indices."""
        if size < self._location_size:
            for stamps in self.kinds.values():
                stamps.split_locations(self._location_size // size)
            self._location_size = size
        parts = size // self._location_size
        return [index] if parts == 1 else [index * parts + part for part in range(parts)]

    def _is_strange(self, stamps: Array, own: Array) -> Array:
        flags: Array = ((stamps ^ own) & self._format.agent_bits) != 0
        return flags

    def record(self, access: Access, locations: Array, own: Array, changes: Array | None = None) -> None:
        """`changes` says for a plain store which lanes change what is there."""
        epoch = self._format.epoch(own[0])
        if access not in self.kinds:
            self.kinds[access] = _Stamps(self._size // self._location_size, epoch)
        stamps = self.kinds[access]
        if epoch != stamps.first_epoch:
            # A plain store that changes a value has been held against all that it displaces.
            if not access.is_plain_store:
                self._keep_displaced(stamps, locations, own)
            elif changes is not None and not changes.all():
                self._keep_displaced(stamps, locations[~changes], own[~changes])
        np.maximum.at(stamps.highest, locations, own)
        np.maximum.at(stamps.lowest, locations, own ^ self._format.agent_bits)

    def _keep_displaced(self, stamps: _Stamps, locations: Array, own: Array) -> None:
        highest = stamps.highest[locations]
        is_older = (highest != 0) & (self._format.epoch(highest) != self._format.epoch(own[0]))
        if not is_older.any():
            return
        locations, own, highest = locations[is_older], own[is_older], highest[is_older]
        lowest = stamps.lowest[locations] ^ self._format.agent_bits
        other = np.where(self._is_strange(highest, own), highest, lowest)
        is_strange = self._is_strange(other, own)
        if stamps.displaced is None:
            stamps.displaced = np.zeros(len(stamps.highest), np.int64)
        stamps.displaced[locations[is_strange]] = other[is_strange]

    def strangers(
        self, kind: Access, locations: Array, own: Array, counts: Array | None
    ) -> Iterator[tuple[Array, Array]]:
        """The places of the lanes that meet another invocation's stamp of this kind, and those stamps.

        `counts` can leave lanes out.
        """
        stamps = self.kinds[kind]
        highest = stamps.highest[locations]
        touched = highest != 0
        if counts is not None:
            touched &= counts
        if not touched.any():
            return
        lowest = stamps.lowest[locations] ^ self._format.agent_bits
        candidates = [(highest, touched), (lowest, touched & (lowest != highest))]
        if stamps.displaced is not None:
            displaced = stamps.displaced[locations]
            candidates.append((displaced, touched & (displaced != 0)))
        for found, flags in candidates:
            places = np.flatnonzero(flags & self._is_strange(found, own))
            if len(places):
                yield places, found[places]
