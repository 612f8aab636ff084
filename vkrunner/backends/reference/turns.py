"""Lanes that meet at one location take their turns in order, but all locations advance at once."""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.values import Value, picked
from vkrunner.data.values import Array


class Turns:
    """The running lanes, sorted by location and then by when their turn comes.

    All arrays that its methods take and give are in that order.
    """

    def __init__(self, index: Array, backwards: bool = False) -> None:
        self.order = np.argsort(index, kind="stable")
        if backwards:
            self.order = self.order[::-1]
        self.index = index[self.order]
        self.is_first = np.concatenate(([True], self.index[1:] != self.index[:-1]))
        self.is_last = np.append(self.is_first[1:], True)
        self.location = np.cumsum(self.is_first) - 1  # which of the distinct locations
        self.rank = np.arange(len(index)) - np.flatnonzero(self.is_first)[self.location]

    def scan(
        self, combine: Callable[[Array, Array], Array], initial: Array, operands: Array
    ) -> tuple[Array, Array]:
        """What each lane finds at its location, and what it leaves there. `combine` must be associative."""
        after = np.where(self.is_first, combine(initial, operands), operands)
        distance = 1
        while len(later := np.flatnonzero(self.rank >= distance)):
            after[later] = combine(after[later - distance], after[later])
            distance *= 2
        return np.where(self.is_first, initial, np.roll(after, 1)), after

    def compare_exchange(self, initial: Array, new: Array, expected: Array) -> tuple[Array, Array]:
        """Like `scan`."""
        nobody = len(initial)
        before = initial.copy()
        current = initial[self.is_first]
        waiting = np.arange(len(initial))
        while len(waiting):
            # At each location, all lanes up to the first one that changes it find the current value.
            location = self.location[waiting]
            found = before[waiting] = current[location]
            changers = waiting[(found == expected[waiting]) & (found != new[waiting])]
            winner = np.full(len(current), nobody)
            np.minimum.at(winner, self.location[changers], changers)
            has_winner = winner != nobody
            current[has_winner] = new[winner[has_winner]]
            waiting = waiting[waiting > winner[location]]
        return before, np.where(before == expected, new, before)

    def unsorted(self, value: Value) -> Value:
        """Back in the order of the lanes."""
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return picked(value, places)
