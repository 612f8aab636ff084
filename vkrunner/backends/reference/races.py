"""Finds data races by Vulkan's memory model.

Each access leaves `stamps` on its locations. Where it meets another invocation's, and one of the two writes,
`fences` must have ordered them. A *site* is the position of one of the module's instructions.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.faults import Faults
from vkrunner.backends.reference.fences import Fences
from vkrunner.backends.reference.lanes import Batch, Grid, Lanes
from vkrunner.backends.reference.memory_model import (
    DEVICE,
    INVOCATION,
    WORKGROUP,
    WORKGROUP_MEMORY,
    Access,
    Semantics,
)
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.stamps import Shadow, StampFormat
from vkrunner.backends.reference.values import first_lane
from vkrunner.data.values import Array
from vkrunner.errors import Undefined


class NeedsOrdering(Exception):
    """Only releases and acquires could explain two accesses: run the dispatch again, and follow those."""

    def __init__(self, storage: int) -> None:
        self.storage = storage


class ModuleFacts(NamedTuple):
    """What the search for races needs to know of a module."""

    instructions: list[Instruction]
    has_vulkan_memory_model: bool
    may_need_ordering: bool  # whether more than whole barriers can order its accesses


class Touch(NamedTuple):
    """An instruction's access to a region. Each lane has the scalar of this size at its index."""

    region: Region
    indices: Array
    size: int
    access: Access
    site: int
    lanes: Lanes


class Races:
    """Observes one run of a dispatch."""

    def __init__(
        self, grid: Grid, module: ModuleFacts, faults: Faults, followed: Collection[int], bounds: bool
    ) -> None:
        """`followed` are the classes of storage for which earlier runs raised `NeedsOrdering`."""
        self._grid, self._module, self._faults, self._bounds = grid, module, faults, bounds
        self._format = StampFormat(grid, len(module.instructions))
        self._shadows: dict[Region, Shadow] = {}
        self.fences = Fences(grid, self._format.last_epoch, module.has_vulkan_memory_model, followed)
        self.rivals: set[tuple[int, int]] = set()  # sites of atomics whose order is the driver's choice

    def start(self, batch: Batch) -> None:
        self.fences.start(batch)
        self._forget_workgroup_memory()

    def _forget_workgroup_memory(self) -> None:
        self._shadows = {region: each for region, each in self._shadows.items() if region.owner == "dispatch"}

    def control_barrier(self, lanes: Lanes, execution_scope: int, semantics: Semantics) -> None:
        self.fences.control_barrier(lanes, execution_scope, semantics)
        orders_workgroup_memory = (
            WORKGROUP_MEMORY in semantics.released
            and min(execution_scope, semantics.scope) >= WORKGROUP
            and not self._module.has_vulkan_memory_model
        )
        if orders_workgroup_memory and lanes.count == lanes.batch.count:
            self._forget_workgroup_memory()  # no later access can race with an earlier one

    def _stamps(self, touch: Touch) -> Array:
        return self._format.stamps(touch.lanes, self.fences.epochs[touch.access.storage], touch.site)

    def observe(self, touch: Touch, changes: Array | None = None) -> None:
        """`changes` says for a plain store which lanes change what is there.

        Two stores of one value count as no race: no hardware has another outcome for them, and a great many
        shaders rely on that.
        """
        region, access, own = touch.region, touch.access, self._stamps(touch)
        if region not in self._shadows:
            self._shadows[region] = Shadow(region.total_size, touch.size, self._format)
        shadow = self._shadows[region]
        for locations in shadow.locations(touch.indices, touch.size):
            if access.atomic_scope:  # first, so that lanes of this very instruction meet one another
                shadow.record(access, locations, own)
            for earlier in shadow.kinds:
                if _may_conflict(earlier, access):
                    counts = changes if earlier.is_plain_store else None
                    for met in shadow.strangers(earlier, locations, own, counts):
                        self._check(touch, earlier, *met)
                if earlier.reference != access.reference:
                    self._check_alias(touch, earlier, shadow.kinds[earlier].highest[locations])
            if not access.atomic_scope:
                shadow.record(access, locations, own, changes)

    def _check_alias(self, touch: Touch, earlier: Access, stamps: Array) -> None:
        """The stamps are of accesses through another variable. Even an invocation's own may be reordered."""
        if earlier.writes and stamps.any():
            place = first_lane(stamps)
            error = self._error(touch, place, earlier, stamps[place], distance=INVOCATION)
            reason = "They use two variables, which are not both storage resources that are decorated Aliased"
            raise Undefined(f"{error.message}\n  {reason}", error.where)
        if self._bounds and touch.access.writes and stamps.any():
            # Work in place is too common to be an error, but a driver may put the read off, or repeat it.
            touch.region.doubt(touch.indices[stamps != 0, None] * touch.size + np.arange(touch.size))

    def _check(self, touch: Touch, earlier: Access, places: Array, stamps: Array) -> None:
        """The lanes at these places have met these stamps of other invocations."""
        grid, access, lanes = self._grid, touch.access, touch.lanes
        group, local = self._format.group(stamps), self._format.local(stamps)
        epoch = self._format.epoch(stamps)
        agent = grid.agent(group, local)
        distance = grid.distance(agent, lanes.agent[places])
        in_reach = distance <= self._reach(earlier, access)
        in_batch = (group - lanes.batch.first_group) * grid.group_size + local
        lane_index = np.where(distance < DEVICE, in_batch, 0)  # another workgroup may be of an earlier batch
        is_ordered = in_reach & self.fences.is_published(earlier.storage, lane_index, epoch, distance)
        are_atomic = distance <= min(earlier.atomic_scope, access.atomic_scope)
        if access.site and (are_atomic & ~is_ordered).any():
            self.rivals |= {(access.site, earlier.site), (earlier.site, access.site)}
        suspects = np.flatnonzero(~(is_ordered | are_atomic))
        if not len(suspects):
            return
        if not self._module.may_need_ordering or not in_reach[suspects].all():
            racer = suspects[first_lane(~in_reach[suspects])]
        elif ordering := self.fences.orderings.get(earlier.storage):
            first = ordering.first_unordered(lanes.index[places[suspects]], agent[suspects], epoch[suspects])
            if first is None:
                return
            racer = suspects[first]
        else:
            raise NeedsOrdering(earlier.storage)
        raise self._error(touch, places[racer], earlier, stamps[racer], distance[racer])

    def _reach(self, earlier: Access, access: Access) -> int:
        """Over what distance fences can order these two."""
        reach = min(earlier.reach, access.reach)
        if earlier.writes:
            reach = min(reach, self.fences.available_within(earlier))
        if not access.writes:
            reach = min(reach, self.fences.visible_within(access))
        return reach

    def check_outcome(self, touch: Touch, lost: Array) -> None:
        """After a plain store: a lane whose value is `lost` raced with the last one that has its index."""
        if lost.any():
            loser = first_lane(lost)
            winner = np.flatnonzero(touch.indices == touch.indices[loser])[-1]
            raise self._error(touch, winner, touch.access, self._stamps(touch)[loser], distance=INVOCATION)

    def _error(self, touch: Touch, place: int, earlier: Access, stamp: int, distance: int) -> Undefined:
        """The lane at this place races with the access that left the stamp."""
        offset = int(touch.indices[place]) * touch.size % touch.region.stride
        lines = [f"undefined behaviour: a data race on byte {offset} of {touch.region.name}"]
        for access, own in ((earlier, int(stamp)), (touch.access, int(self._stamps(touch)[place]))):
            where = self._faults.locate(self._module.instructions[self._format.site(own)])
            invocation = self._grid.describe(self._format.group(own), self._format.local(own))
            lines.append(f"  {where}: {invocation} {self._describe(access, distance)}")
        return Undefined("\n".join(lines), where)

    def _describe(self, access: Access, distance: int) -> str:
        verb = "writes" if access.writes else "reads"
        if access.atomic_scope:
            return f"{verb} it atomically"
        if access.reach < distance:
            is_private = access.reach == INVOCATION
            return f"{verb} (privately, so no fence orders it)" if is_private else f"{verb} (not coherently)"
        if access.writes and self.fences.available_within(access) < distance:
            return "writes (and nothing makes that available)"
        if not access.writes and self.fences.visible_within(access) < distance:
            return "reads (and nothing makes writes visible to it)"
        return verb


def _may_conflict(earlier: Access, access: Access) -> bool:
    if not (earlier.writes or access.writes):
        return False
    widest = WORKGROUP if access.storage == WORKGROUP_MEMORY else DEVICE
    are_atomic_everywhere = min(earlier.atomic_scope, access.atomic_scope) >= widest
    return bool(access.site) or not are_atomic_everywhere
