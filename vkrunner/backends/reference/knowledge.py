"""What invocations know of one another's past, as a graph that grows by one array operation for all lanes.

A node is a number, and 0 stands for nothing. There are three kinds:

- A *release* offers its invocation's accesses before an epoch, and all that the invocation knew. One can
  also stand for all the invocations of a workgroup.
- An *acquire* knows those of some offers for which each side lies in the other's scope.
- A *join* is two offers, or two pieces of knowledge.
"""

from collections import deque

import numpy as np

from vkrunner.backends.reference.lanes import Grid
from vkrunner.backends.reference.memory_model import DEVICE, WORKGROUP
from vkrunner.backends.reference.turns import Turns
from vkrunner.backends.reference.values import Data
from vkrunner.data.values import Array
from vkrunner.errors import NotSupported

_NODE = np.dtype(
    [
        ("first", np.int32),  # the nodes that it is made of, which are older
        ("second", np.int32),
        ("newest", np.int32),  # a recent release in it. Asking only that one answers most questions
        ("agent", np.int64),  # as `Grid.agent` numbers them, or `_workgroup_agent`
        ("epoch", np.int32),  # only a release has one
        ("scope", np.int8),  # a join has none
    ]
)
_MOST_NODES = 1 << 24
_MOST_SEARCHES = 64  # that are kept for further questions
_MOST_VISITS = 1 << 19  # that those remember together


def _workgroup_agent(grid: Grid, agent: Data) -> Data:
    """A negative number that stands for the whole workgroup of an agent."""
    return -1 - agent // (grid.subgroups_per_group * grid.subgroup_size)


class _Search:
    """Goes through one piece of knowledge, only as far as each question needs."""

    def __init__(self, grid: Grid, start: int) -> None:
        self._grid = grid
        # Each visit is a node, and the agent and scope of the acquire that it was reached through.
        self._queue = deque([(start, 0, 0)])
        self.visited: set[tuple[int, int, int]] = set()
        self._epochs: dict[int, int] = {}  # the latest that is known of each agent

    def finds(self, nodes: Array, agent: int, epoch: int) -> bool:
        workgroup = _workgroup_agent(self._grid, agent)
        while max(self._epochs.get(agent, 0), self._epochs.get(workgroup, 0)) <= epoch:
            if not self._queue:
                return False
            self._visit(nodes, *self._queue.popleft())
        return True

    def _visit(self, nodes: Array, node: int, acquirer: int, acquire_scope: int) -> None:
        first, second, _, agent, epoch, scope = nodes.item(node)
        if not scope:
            self._add(first, acquirer, acquire_scope)
            self._add(second, acquirer, acquire_scope)
        elif not epoch:
            self._add(first, agent, scope)
        elif self._grid.distance(agent, acquirer) <= min(scope, acquire_scope):
            self._epochs[agent] = max(epoch, self._epochs.get(agent, 0))
            self._add(first, 0, 0)

    def _add(self, node: int, acquirer: int, scope: int) -> None:
        if node and (node, acquirer, scope) not in self.visited:
            self.visited.add((node, acquirer, scope))
            self._queue.append((node, acquirer, scope))


class Knowledge:
    """Its methods take and give arrays with an item for each lane."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._nodes = np.zeros(1024, _NODE)
        self._count = 1
        self._settled = 1  # the nodes before this one have outlived a batch, and stay
        self._searches: dict[int, _Search] = {}

    def _add(self, first: Array, **fields: Array | int) -> Array:
        start, self._count = self._count, self._count + len(first)
        if self._count > _MOST_NODES:
            raise NotSupported(f"the reference follows at most {_MOST_NODES} releases and acquires at a time")
        if self._count > len(self._nodes):
            larger = np.zeros(2 * self._count, _NODE)
            larger[:start] = self._nodes[:start]
            self._nodes = larger
        new = self._nodes[start : self._count]
        new[:] = 0
        for name, values in {"first": first, **fields}.items():
            new[name] = values
        return np.arange(start, self._count)

    def release(self, agents: Array, epoch: int, scope: int, known: Array) -> Array:
        itself = np.arange(self._count, self._count + len(agents))
        return self._add(known, newest=itself, agent=agents, epoch=epoch, scope=scope)

    def acquire(self, agents: Array, scope: int, offers: Array) -> Array:
        """Neighbours in a subgroup that acquire the same share a node, and so later a search."""
        leaders = agents - agents % self._grid.subgroup_size
        is_new, shared = _runs(offers != 0, offers, leaders)
        offers, leaders = offers[is_new], leaders[is_new]
        newest = self._nodes["newest"][offers]
        distance = self._grid.distance(self._nodes["agent"][newest], leaders)
        in_scope = distance <= np.minimum(self._nodes["scope"][newest], scope)
        added = self._add(offers, newest=np.where(in_scope, newest, 0), agent=leaders, scope=scope)
        nodes: Array = np.append(0, added)[shared]
        return nodes

    def join(self, older: Array, newer: Array) -> Array:
        needs_node = (older != 0) & (newer != 0) & (older != newer)
        is_new, shared = _runs(needs_node, older, newer)
        first, second = newer[is_new], older[is_new]
        added = self._add(first, second=second, newest=self._nodes["newest"][first])
        return np.where(needs_node, np.append(0, added)[shared], np.maximum(older, newer))

    def pile_up(self, turns: Turns, initial: Array, offers: Array) -> tuple[Array, Array]:
        """Each lane in turn joins its offer to its location's. Gives what it finds and what it leaves."""
        has_offer = offers != 0
        numbers = np.where(has_offer, self._count + np.cumsum(has_offer) - 1, 0)
        before, after = turns.scan(np.maximum, initial, numbers)
        offered = offers[has_offer]
        self._add(offered, second=before[has_offer], newest=self._nodes["newest"][offered])
        return before, after

    def summarize(self, turns: Turns, agents: Array, released: Array) -> Array | None:
        """What the lanes of whole workgroups know once each has acquired what all of its own have released.

        That takes only a few nodes for a workgroup. None unless all lanes have released at one fence.
        """
        releases = self._nodes[released]
        epoch = int(releases["epoch"][0])
        if not epoch or (releases["epoch"] != epoch).any() or (releases["scope"] < WORKGROUP).any():
            return None
        known = releases["first"].astype(np.int64)
        is_news = turns.is_first | (known != np.roll(known, 1))
        _, piles = self.pile_up(turns, np.zeros_like(known), np.where(is_news, known, 0))
        members = agents[turns.is_last]
        offers = self.release(_workgroup_agent(self._grid, members), epoch, DEVICE, piles[turns.is_last])
        summaries: Array = self.acquire(members, DEVICE, offers)[turns.location]
        return summaries

    def first_unknown(self, known: Array, agents: Array, epochs: Array) -> int | None:
        """The first lane, if any, that does not know of the access that this agent made in this epoch."""
        newest = self._nodes[self._nodes["newest"][known]]
        is_same = (newest["agent"] == agents) | (newest["agent"] == _workgroup_agent(self._grid, agents))
        is_settled = is_same & (newest["epoch"] > epochs)
        for lane in np.flatnonzero(~is_settled).tolist():
            if not self._search(int(known[lane])).finds(self._nodes, int(agents[lane]), int(epochs[lane])):
                return int(lane)
        return None

    def _search(self, node: int) -> _Search:
        if node not in self._searches:
            visits = sum(len(search.visited) for search in self._searches.values())
            if len(self._searches) == _MOST_SEARCHES or visits > _MOST_VISITS:
                self._searches.clear()
            self._searches[node] = _Search(self._grid, node)
        return self._searches[node]

    def keep_only(self, holders: list[Array]) -> None:
        """Drop the new nodes that none of these arrays leads to, and renumber the rest there too."""
        new = self._nodes[self._settled : self._count]
        is_kept = np.arange(self._count) < self._settled
        for nodes in holders:
            is_kept[nodes] = True
        flags = is_kept.data  # quicker than the array for single items
        links = enumerate(zip(new["first"].tolist(), new["second"].tolist(), strict=True), self._settled)
        for node, (first, second) in reversed(list(links)):
            if flags[node]:
                flags[first] = flags[second] = True
        numbers = np.cumsum(is_kept) - 1
        kept = new[is_kept[self._settled :]]
        for name in ("first", "second", "newest"):
            kept[name] = numbers[kept[name]]
        for nodes in holders:
            nodes[:] = numbers[nodes]
        new[: len(kept)] = kept
        self._count = self._settled = self._settled + len(kept)
        self._searches.clear()


def _runs(counts: Array, *keys: Array) -> tuple[Array, Array]:
    """Finds the runs of lanes that count and have equal keys.

    Gives whether each lane begins a run, and the number of its run from 1, or 0 if it does not count.
    """
    continues = np.zeros(len(counts), bool)
    continues[1:] = np.all([key[1:] == key[:-1] for key in keys], axis=0)
    begins = counts & ~continues
    return begins, np.where(counts, np.cumsum(begins), 0)
