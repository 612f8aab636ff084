"""Finds data races by Vulkan's memory model.

Each access leaves a *stamp* on its location: one integer with the workgroup, the epoch, the invocation and
the instruction, from the highest bits down. The epoch goes up at every release. For each kind of access a
location keeps two stamps, those of the highest and of the lowest invocation in the latest epoch. If several
invocations came, a later access thus meets one that is not its own.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.faults import Faults
from vkrunner.backends.reference.lanes import Batch, Grid, Lanes
from vkrunner.backends.reference.ordering import DEVICE, INVOCATION, SUBGROUP, WORKGROUP, Agent, Ordering
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import Data, first_lane
from vkrunner.data.values import Array
from vkrunner.errors import NotSupported, Undefined

# The classes of storage that a fence can name, as bits of its memory semantics.
BUFFER_MEMORY, WORKGROUP_MEMORY, IMAGE_MEMORY = CLASSES = (0x40, 0x100, 0x800)


class Access(NamedTuple):
    """A kind of access."""

    writes: bool
    storage: int  # one of CLASSES
    # How far fences can order it: a private access not at all, and one that is not coherent in its workgroup.
    reach: int = DEVICE
    atomic_scope: int = INVOCATION  # within which it does not race with other atomics
    site: int = 0  # an atomic's, where it matters which atomics meet


class NeedsOrdering(Exception):
    """Only releases and acquires could explain two accesses: run the dispatch again, and follow those."""


class _Shadow:
    """The stamps on a region, whose locations are as small as its smallest access so far."""

    def __init__(self, size: int, location_size: int) -> None:
        self.size, self.location_size = size, location_size
        self.stamps: dict[Access, tuple[Array, Array]] = {}

    def locations(self, index: Array, size: int) -> Array:
        """A row of locations for each part of the scalars with these indices."""
        if size < self.location_size:
            parts = self.location_size // size
            self.stamps = {kind: (a.repeat(parts), b.repeat(parts)) for kind, (a, b) in self.stamps.items()}
            self.location_size = size
        parts = size // self.location_size
        return index[None] if parts == 1 else index * parts + np.arange(parts)[:, None]

    def of(self, access: Access) -> tuple[Array, Array]:
        if access not in self.stamps:
            count = self.size // self.location_size
            self.stamps[access] = np.zeros(count, np.int64), np.zeros(count, np.int64)
        return self.stamps[access]


class Races:
    """Observes one run of a dispatch. A *site* is the position of one of the module's instructions."""

    def __init__(self, grid: Grid, sites: list[Instruction], faults: Faults, may_order: bool) -> None:
        self._grid, self._sites, self._faults, self._may_order = grid, sites, faults, may_order
        self._local_shift = len(sites).bit_length()
        self._epoch_shift = self._local_shift + (grid.group_size - 1).bit_length()
        self._group_shift = 63 - (grid.group_count - 1).bit_length()
        self._epoch_mask = (1 << max(self._group_shift - self._epoch_shift, 0)) - 1
        self._agent_bits = (1 << 63) - (1 << self._group_shift) | (1 << self._epoch_shift) - (
            1 << self._local_shift
        )
        self._shadows: dict[Region, _Shadow] = {}
        self.orderings: dict[int, Ordering] = {}  # by class of storage; empty unless `follow_atomics`
        self.rivals: set[tuple[int, int]] = set()  # sites of atomics whose order is the driver's choice

    def follow_atomics(self) -> None:
        self.orderings = {storage: Ordering(self._grid) for storage in CLASSES}

    def start(self, batch: Batch) -> None:
        self._batch, self.epoch = batch, 0
        self.next_epoch()
        # By class of storage and scope, for each lane: the epoch of its last release, and of the last one
        # that a control barrier has since passed on.
        self._released: dict[tuple[int, int], Array] = {}
        self._published: dict[tuple[int, int], Array] = {}
        self._shadows = {region: each for region, each in self._shadows.items() if region.owner == "dispatch"}
        for ordering in self.orderings.values():
            ordering.next_batch()

    def next_epoch(self) -> int:
        self.epoch += 1
        if self.epoch > self._epoch_mask:
            raise NotSupported(f"the reference follows at most {self._epoch_mask} fences in such a dispatch")
        return self.epoch

    def agents(self, lanes: Lanes) -> list[Agent]:
        return list(zip((lanes.group + self._batch.first_group).tolist(), lanes.local.tolist(), strict=True))

    def fence(self, lanes: Lanes, scope: int, classes: list[int], releases: bool, acquires: bool) -> None:
        epoch = self.next_epoch()
        for storage in classes:
            for reach in range(SUBGROUP, min(scope, WORKGROUP) + 1) if releases else ():
                self._epochs(self._released, storage, reach)[self._places(lanes)] = epoch
            for agent in self.agents(lanes) if self.orderings else ():
                if acquires:
                    self.orderings[storage].acquire_fence(agent, scope)
                if releases:
                    self.orderings[storage].release_fence(agent, scope, epoch)

    def control_barrier(self, lanes: Lanes, scope: int) -> None:
        places = self._places(lanes)
        for (storage, reach), released in self._released.items():
            if reach <= scope:
                self._epochs(self._published, storage, reach)[places] = released[places]
        for ordering in self.orderings.values():
            ordering.control_barrier(self.agents(lanes), scope)
        published = self._published.get((WORKGROUP_MEMORY, WORKGROUP))
        if published is not None and published.min() == self.epoch:
            self._forget_workgroup_memory()

    def _forget_workgroup_memory(self) -> None:
        """All that has happened to it is ordered before all that will, so its stamps can go."""
        for region, shadow in self._shadows.items():
            if region.owner == "workgroup":
                shadow.stamps = {kind: each for kind, each in shadow.stamps.items() if kind.reach < WORKGROUP}

    def _places(self, lanes: Lanes) -> Array | slice:
        return slice(None) if lanes.count == self._batch.count else lanes.index

    def _epochs(self, table: dict[tuple[int, int], Array], storage: int, reach: int) -> Array:
        if (storage, reach) not in table:
            table[storage, reach] = np.zeros(self._batch.count, np.int64)
        return table[storage, reach]

    def _stamps(self, lanes: Lanes, site: int) -> Array:
        if self not in lanes.remembered:
            groups = lanes.group + self._batch.first_group
            lanes.remembered[self] = groups << self._group_shift | lanes.local << self._local_shift
        stamps: Array = lanes.remembered[self] + (self.epoch << self._epoch_shift | site)
        return stamps

    def _parts(self, stamps: Data) -> tuple[Data, Data, Data]:
        """The workgroup, invocation and epoch of stamps."""
        local = (stamps & (1 << self._epoch_shift) - 1) >> self._local_shift
        return stamps >> self._group_shift, local, stamps >> self._epoch_shift & self._epoch_mask

    def observe(
        self, region: Region, index: Array, size: int, access: Access, site: int, lanes: Lanes, changes: Data
    ) -> None:
        """Each lane accesses the scalar of this size that has its index.

        `changes` says for a plain store which lanes change what is there. Two stores of one value count as
        no race: no hardware has another outcome for them, and a great many shaders rely on that.
        """
        if region not in self._shadows:
            copies = self._batch.group_count if region.owner == "workgroup" else 1
            self._shadows[region] = _Shadow(region.stride * copies, size)
        shadow, own = self._shadows[region], self._stamps(lanes, site)
        mirrored = own ^ self._agent_bits
        for locations in shadow.locations(index, size):
            highest, lowest = shadow.of(access)
            if access.atomic_scope:
                # First, so that lanes of this very instruction meet one another.
                np.maximum.at(highest, locations, own)
                np.maximum.at(lowest, locations, mirrored)
            for earlier, places, stamps in self._strangers(shadow, locations, access, own, changes):
                if (first := self._first_race(earlier, stamps, access, places, lanes)) is not None:
                    offset = int(index[places[first]]) * size
                    raise self._error(region, offset, (earlier, stamps[first]), (access, own[places[first]]))
            if not access.atomic_scope:
                np.maximum.at(highest, locations, own)
                np.maximum.at(lowest, locations, mirrored)

    def _strangers(
        self, shadow: _Shadow, locations: Array, access: Access, own: Array, changes: Data
    ) -> Iterator[tuple[Access, Array, Array]]:
        """Earlier accesses by other invocations that could race: their kind, the lanes, and the stamps."""
        for earlier, (highest, lowest) in shadow.stamps.items():
            widest = WORKGROUP if access.storage == WORKGROUP_MEMORY else DEVICE
            both_atomic = min(earlier.atomic_scope, access.atomic_scope) >= widest
            if not (earlier.writes or access.writes) or (both_atomic and not access.site):
                continue
            first = highest[locations]
            touched = first != 0
            if changes is not None and earlier.writes and not earlier.atomic_scope:
                touched &= changes
            if not touched.any():
                continue
            second = lowest[locations] ^ self._agent_bits
            for stamps, counts in ((first, touched), (second, touched & (second != first))):
                places = np.flatnonzero(counts & ((stamps ^ own) & self._agent_bits != 0))
                if len(places):
                    yield earlier, places, stamps[places]

    def _first_race(
        self, earlier: Access, stamps: Array, access: Access, places: Array, lanes: Lanes
    ) -> int | None:
        """Which of the stamps, if any, nothing orders before the access of the lane at its place."""
        group, local, epoch = self._parts(stamps)
        in_batch = group - self._batch.first_group
        same_group = in_batch == lanes.group[places]
        size = self._grid.subgroup_size
        same_subgroup = same_group & (local // size == lanes.local[places] // size)
        distance = DEVICE - same_group.astype(int) - same_subgroup
        in_reach = distance <= min(earlier.reach, access.reach)
        lane = np.where(same_group, in_batch * self._grid.group_size + local, 0)
        unordered = np.ones(len(stamps), bool)
        for scope in (SUBGROUP, WORKGROUP):
            if (published := self._published.get((earlier.storage, scope))) is not None:
                unordered &= ~(in_reach & (distance <= scope) & (epoch < published[lane]))
        atomic = distance <= min(earlier.atomic_scope, access.atomic_scope)
        if access.site and (unordered & atomic).any():
            self.rivals |= {(access.site, earlier.site), (earlier.site, access.site)}
        for number in np.flatnonzero(unordered & ~atomic).tolist():
            if not (in_reach[number] and self._may_order):
                return int(number)
            if not self.orderings:
                raise NeedsOrdering
            place = places[number]
            agent = self._batch.first_group + int(lanes.group[place]), int(lanes.local[place])
            other = int(group[number]), int(local[number])
            if not self.orderings[earlier.storage].happened_before(other, int(epoch[number]), agent):
                return int(number)
        return None

    def check_outcome(
        self, region: Region, index: Array, size: int, access: Access, site: int, lanes: Lanes, lost: Array
    ) -> None:
        """After a plain store: a lane whose value is `lost` raced with the last one that has its index."""
        if lost.any():
            place, stamps = first_lane(lost), self._stamps(lanes, site)
            winner = np.flatnonzero(index == index[place])[-1]
            offset = int(index[place]) * size
            raise self._error(region, offset, (access, stamps[place]), (access, stamps[winner]))

    def _error(self, region: Region, offset: int, *accesses: tuple[Access, Data]) -> Undefined:
        lines, places = [], []
        for access, stamp in accesses:
            group, local, _ = self._parts(int(stamp))
            places.append(self._faults.locate(self._sites[int(stamp) & (1 << self._local_shift) - 1]))
            verb = ("writes" if access.writes else "reads") + " it atomically" * bool(access.atomic_scope)
            remark = _REMARKS.get(access.reach, "")
            lines.append(f"\n  {places[-1]}: {self._grid.describe(group, local)} {verb}{remark}")
        subject = f"a data race on byte {offset % region.stride} of {region.name}"
        return Undefined(f"undefined behaviour: {subject}{''.join(lines)}", places[-1])


_REMARKS = {INVOCATION: " (privately, so no fence orders it)", WORKGROUP: " (not coherently)"}
