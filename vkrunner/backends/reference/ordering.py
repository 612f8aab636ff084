"""Happens-before through atomics: what each invocation has come to know by acquiring another's release.

This costs a Python step for each lane, so `races` turns to it only for a dispatch that barriers do not
explain. There is one `Ordering` for each class of storage, since a fence orders only those that it names.
"""

from collections.abc import Hashable, Iterable

from vkrunner.backends.reference.lanes import Grid

# Scopes, by how far they reach.
INVOCATION, SUBGROUP, WORKGROUP, DEVICE = range(4)

Agent = tuple[int, int]  # an invocation: its workgroup's index, and its own in that
Instance = tuple[int, ...]  # of a scope: one subgroup, one workgroup, or the device
_MOST_SEARCHES = 256


class Knowledge:
    """That `agent`'s accesses before `epoch` have happened, and all that its sources know."""

    __slots__ = ("agent", "epoch", "sources")

    def __init__(self, sources: Iterable["Knowledge | None"], agent: Agent | None = None, epoch: int = 0):
        self.sources = [source for source in dict.fromkeys(sources) if source]
        self.agent, self.epoch = agent, epoch


def _both(first: Knowledge | None, second: Knowledge | None) -> Knowledge | None:
    return Knowledge([first, second]) if first and second and first is not second else first or second


class _Search:
    """Goes through some knowledge only as far as each question needs."""

    def __init__(self, start: Knowledge) -> None:
        self._queue, self._visited, self._next = [start], {start}, 0
        self._epochs: dict[Agent | None, int] = {}

    def finds(self, agent: Agent, epoch: int) -> bool:
        while self._epochs.get(agent, 0) <= epoch and self._next < len(self._queue):
            knowledge = self._queue[self._next]
            self._next += 1
            self._epochs[knowledge.agent] = max(knowledge.epoch, self._epochs.get(knowledge.agent, 0))
            self._queue += [source for source in knowledge.sources if source not in self._visited]
            self._visited.update(knowledge.sources)
        return self._epochs.get(agent, 0) > epoch


_ByInstance = dict[Instance, Knowledge | None]


class Ordering:
    def __init__(self, grid: Grid) -> None:
        self._subgroup_size = grid.subgroup_size
        self._known: dict[Agent, Knowledge | None] = {}
        self._released: dict[Agent, _ByInstance] = {}  # by its last release, for its next atomic write
        self._seen: dict[Agent, _ByInstance] = {}  # by its atomic reads, for its next acquire
        self._at_location: dict[Hashable, _ByInstance] = {}
        self._searches: dict[Knowledge, _Search] = {}

    def _instances(self, agent: Agent, scope: int) -> list[Instance]:
        group, local = agent
        return [(group, local // self._subgroup_size), (group,), ()][:scope]

    def next_batch(self) -> None:
        for by_agent in (self._known, self._released, self._seen):
            by_agent.clear()

    def _release(self, agent: Agent, scope: int, epoch: int) -> _ByInstance:
        knowledge = Knowledge([self._known.get(agent)], agent, epoch)
        return self._released.get(agent, {}) | dict.fromkeys(self._instances(agent, scope), knowledge)

    def release_fence(self, agent: Agent, scope: int, epoch: int) -> None:
        self._released[agent] = self._release(agent, scope, epoch)

    def acquire_fence(self, agent: Agent, scope: int) -> None:
        seen = self._seen.get(agent, {})
        for instance in self._instances(agent, scope):
            self._known[agent] = _both(self._known.get(agent), seen.pop(instance, None))

    def atomic_read(self, agent: Agent, location: Hashable, scope: int, acquires: bool) -> None:
        found, seen = self._at_location.get(location, {}), self._seen.setdefault(agent, {})
        for instance in self._instances(agent, scope):
            if acquires:
                self._known[agent] = _both(self._known.get(agent), found.get(instance))
            else:
                seen[instance] = _both(seen.get(instance), found.get(instance))

    def atomic_write(
        self, agent: Agent, location: Hashable, scope: int, release_epoch: int | None, continues: bool
    ) -> None:
        """A read-modify-write `continues` the release sequence that it finds; a store ends it."""
        released = (
            self._release(agent, scope, release_epoch) if release_epoch else self._released.get(agent, {})
        )
        found = self._at_location.get(location, {}) if continues else {}
        for instance in self._instances(agent, scope):
            found[instance] = _both(released.get(instance), found.get(instance))
        self._at_location[location] = found

    def control_barrier(self, agents: list[Agent], scope: int) -> None:
        """The invocations of each instance of the scope learn what the others have released."""
        members: dict[Instance, list[Agent]] = {}
        for agent in agents:
            members.setdefault(self._instances(agent, scope)[-1], []).append(agent)
        for instance, team in members.items():
            shared = Knowledge(self._released.get(agent, {}).get(instance) for agent in team)
            for agent in team:
                self._known[agent] = _both(shared, self._known.get(agent))

    def happened_before(self, earlier: Agent, epoch: int, agent: Agent) -> bool:
        knowledge = self._known.get(agent)
        if knowledge is None:
            return False
        if knowledge not in self._searches:
            if len(self._searches) >= _MOST_SEARCHES:
                self._searches.clear()
            self._searches[knowledge] = _Search(knowledge)
        return self._searches[knowledge].finds(earlier, epoch)
