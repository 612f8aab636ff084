"""Happens-before, by following every release and acquire.

This is slower than counting barriers, so `races` turns to it only for a dispatch that they do not explain.
"""

import numpy as np

from vkrunner.backends.reference.knowledge import Knowledge
from vkrunner.backends.reference.lanes import Batch, Grid, Lanes
from vkrunner.backends.reference.memory_model import INVOCATION, SUBGROUP, WORKGROUP
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.turns import Turns
from vkrunner.data.values import Array


class Ordering:
    """Of one class of storage, since a fence orders only those that it names."""

    def __init__(self, grid: Grid) -> None:
        self._graph = Knowledge(grid)
        self._widest_fence = INVOCATION
        # By region and size of atomics: what the release sequence at each location offers.
        self._at_locations: dict[tuple[Region, int], Array] = {}

    def start(self, batch: Batch) -> None:
        self._at_locations = {
            (region, size): offers
            for (region, size), offers in self._at_locations.items()
            if region.owner == "dispatch"
        }
        self._graph.keep_only(list(self._at_locations.values()))
        # Nodes of the graph, for each lane:
        self._known = np.zeros(batch.count, np.int64)
        self._released = np.zeros(batch.count, np.int64)  # by its fences, for a later atomic write or barrier
        self._seen = np.zeros(batch.count, np.int64)  # at atomic reads and barriers, for a later fence

    def _learn(self, lanes: Lanes, knowledge: Array) -> None:
        self._known[lanes.index] = self._graph.join(self._known[lanes.index], knowledge)

    def _acquire(self, lanes: Lanes, scope: int, offers: Array) -> None:
        self._learn(lanes, self._graph.acquire(lanes.agent, scope, offers))

    def _see(self, lanes: Lanes, offers: Array) -> None:
        self._seen[lanes.index] = self._graph.join(self._seen[lanes.index], offers)

    def _release(self, lanes: Lanes, scope: int, epoch: int) -> Array:
        offers = self._graph.release(lanes.agent, epoch, scope, self._known[lanes.index])
        if scope < self._widest_fence:  # an earlier release may reach further
            return self._graph.join(self._released[lanes.index], offers)
        return offers

    def release_fence(self, lanes: Lanes, scope: int, epoch: int) -> None:
        self._released[lanes.index] = self._release(lanes, scope, epoch)
        self._widest_fence = max(self._widest_fence, scope)

    def acquire_fence(self, lanes: Lanes, scope: int) -> None:
        self._acquire(lanes, scope, self._seen[lanes.index])

    def control_barrier(self, lanes: Lanes, scope: int, acquire_scope: int) -> None:
        """The lanes in each instance of the scope see what the others have released, and acquire that."""
        turns = Turns(lanes.subgroup if scope == SUBGROUP else lanes.group)
        released = self._released[lanes.index]
        if min(scope, acquire_scope) >= WORKGROUP:
            summaries = self._graph.summarize(turns, lanes.agent, released)
            if summaries is not None:
                self._learn(lanes, summaries)
                return
        _, piles = self._graph.pile_up(turns, np.zeros_like(released), released)
        offers = piles[turns.is_last][turns.location]
        if acquire_scope != INVOCATION:
            self._acquire(lanes, acquire_scope, offers)
        if acquire_scope < scope:
            self._see(lanes, offers)

    def offers(self, lanes: Lanes, scope: int, release_epoch: int | None) -> Array:
        """What an atomic write passes on: its own release if it has one, or else that of earlier fences."""
        if release_epoch is None:
            return self._released[lanes.index]
        return self._release(lanes, scope, release_epoch)

    def exchange(self, region: Region, size: int, turns: Turns, offers: Array, continues: bool) -> Array:
        """Atomics leave their offers at their locations. Gives what each lane finds there.

        One that reads `continues` the release sequence that it finds, and a store ends it.
        """
        if (region, size) not in self._at_locations:
            self._at_locations[region, size] = np.zeros(region.total_size // size, np.int32)
        locations = self._at_locations[region, size]
        found, left = locations[turns.index].astype(np.int64), offers[turns.order]
        if continues:
            found, left = self._graph.pile_up(turns, found, left)
        locations[turns.index[turns.is_last]] = left[turns.is_last]
        in_lane_order: Array = turns.unsorted(found)
        return in_lane_order

    def receive(self, lanes: Lanes, scope: int, offers: Array, acquires: Array) -> None:
        """Atomic reads have found these offers. `acquires` has a flag for each lane."""
        self._acquire(lanes, scope, np.where(acquires, offers, 0))
        self._see(lanes, offers)

    def first_unordered(self, lane_index: Array, agents: Array, epochs: Array) -> int | None:
        """The first of these lanes, if any, that the agent's access in that epoch did not happen before."""
        return self._graph.first_unknown(self._known[lane_index], agents, epochs)
