"""What the fences and barriers of a dispatch have ordered so far.

Each class of storage has an *epoch*, which goes up at every release that names it. Most accesses are ordered
by a release and then a barrier of a whole subgroup or workgroup. For that a number for each lane is enough.
Anything else is left to an `Ordering`.
"""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from vkrunner.backends.reference.lanes import Batch, Grid, Lanes
from vkrunner.backends.reference.memory_model import (
    CLASSES,
    INVOCATION,
    SUBGROUP,
    WORKGROUP,
    Access,
    Semantics,
)
from vkrunner.backends.reference.ordering import Ordering
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.turns import Turns
from vkrunner.backends.reference.values import Data
from vkrunner.data.values import Array
from vkrunner.errors import NotSupported


def _places(lanes: Lanes) -> Array | slice:
    return slice(None) if lanes.count == lanes.batch.count else lanes.index


class Fences:
    def __init__(self, grid: Grid, last_epoch: int, is_vulkan_model: bool, followed: Collection[int]) -> None:
        """`followed` are the classes of storage that get an `Ordering`."""
        self._last_epoch = last_epoch
        self._is_vulkan_model = is_vulkan_model
        self.orderings = {storage: Ordering(grid) for storage in followed}
        # By class of storage, the widest scope that MakeAvailable and MakeVisible have had.
        self._available = dict.fromkeys(CLASSES, 0)
        self._visible = dict.fromkeys(CLASSES, 0)

    def start(self, batch: Batch) -> None:
        self.epochs = dict.fromkeys(CLASSES, 0)
        for storage in CLASSES:
            self._next_epoch(storage)
        # By class of storage and scope, for each lane: the epoch of its last release, and of the last one
        # that a control barrier has since passed on.
        self._released: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(batch.count, np.int64))
        self._published: dict[tuple[int, int], Array] = defaultdict(lambda: np.zeros(batch.count, np.int64))
        for ordering in self.orderings.values():
            ordering.start(batch)

    def _next_epoch(self, storage: int) -> int:
        self.epochs[storage] += 1
        if self.epochs[storage] > self._last_epoch:
            raise NotSupported(f"the reference follows at most {self._last_epoch} fences in such a dispatch")
        return self.epochs[storage]

    def _widen_domains(self, semantics: Semantics) -> None:
        if semantics.makes_available:
            for storage in semantics.released:
                self._available[storage] = max(self._available[storage], semantics.scope)
        if semantics.makes_visible:
            for storage in semantics.acquired:
                self._visible[storage] = max(self._visible[storage], semantics.scope)

    def fence(self, lanes: Lanes, semantics: Semantics) -> None:
        self._widen_domains(semantics)
        for storage in self.orderings.keys() & semantics.acquired:
            self.orderings[storage].acquire_fence(lanes, semantics.scope)
        for storage in semantics.released:
            epoch = self._next_epoch(storage)
            for scope in range(SUBGROUP, min(semantics.scope, WORKGROUP) + 1):
                self._released[storage, scope][_places(lanes)] = epoch
            if storage in self.orderings:
                self.orderings[storage].release_fence(lanes, semantics.scope, epoch)

    def control_barrier(self, lanes: Lanes, execution_scope: int, semantics: Semantics) -> None:
        self.fence(lanes, semantics)
        places = _places(lanes)
        if execution_scope == SUBGROUP and lanes.count < lanes.batch.count:
            places = lanes.index[lanes.has_whole_subgroup]
        for (storage, scope), released in self._released.items():
            if scope <= min(execution_scope, self._acquire_scope(storage, semantics)):
                self._published[storage, scope][places] = released[places]
        for storage, ordering in self.orderings.items():
            ordering.control_barrier(lanes, execution_scope, self._acquire_scope(storage, semantics))

    def _acquire_scope(self, storage: int, barrier: Semantics) -> int:
        """Under the GLSL450 memory model a control barrier acquires, whatever its semantics say."""
        if not self._is_vulkan_model:
            return WORKGROUP
        return barrier.scope if storage in barrier.acquired else INVOCATION

    def before_atomic(
        self,
        lanes: Lanes,
        location: tuple[Region, int, Turns],
        reads: bool,
        writes: Array,
        semantics: tuple[Semantics, Semantics],
    ) -> None:
        """`location` is the region, the size of its scalars, and which of them each lane has.

        `writes` has a flag for each lane. The `semantics` are those of a lane that writes, and of any other.
        """
        writing, reading = semantics
        self._widen_domains(writing)
        for storage, ordering in self.orderings.items():
            # The release comes after all that went before it, this access included.
            epoch = self.epochs[storage] + 1 if storage in writing.released else None
            offers = np.where(writes, ordering.offers(lanes, writing.scope, epoch), 0)
            found = ordering.exchange(*location, offers, continues=reads)
            if reads:
                acquires = np.where(writes, storage in writing.acquired, storage in reading.acquired)
                ordering.receive(lanes, writing.scope, found, acquires)

    def after_atomic(self, semantics: Semantics) -> None:
        for storage in semantics.released:
            self._next_epoch(storage)

    def is_published(self, storage: int, lane_index: Array, epochs: Array, distance: Array) -> Data:
        """Whether a barrier has passed on these lanes' accesses in these epochs, over such a distance."""
        found: Data = np.False_
        for scope in (SUBGROUP, WORKGROUP):
            if (storage, scope) in self._published:
                found = found | ((distance <= scope) & (epochs < self._published[storage, scope][lane_index]))
        return found

    def available_within(self, write: Access) -> int:
        """The widest scope to which anything can have made this write available."""
        return max(write.domain, self._available[write.storage])

    def visible_within(self, read: Access) -> int:
        return max(read.domain, self._visible[read.storage])
