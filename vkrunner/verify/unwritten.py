"""Settles whether a check passed on memory that nothing wrote, by runs with different poisons.

A value that was really written is the same in both runs. An exact check therefore needs only to pass in
both. A loose one may pass in both on different values, so what it saw in each is compared here.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vkrunner.data.values import POISON, Array, Bytes
from vkrunner.model.memory import poisoned_units
from vkrunner.model.outcome import Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Expectation, ExpectSimilar, checked_names
from vkrunner.verify.expectation import changes_between

# A result may also change from run to run by itself, as the winner of a race does. So it is blamed on
# the poison only if it follows the poison through this many further pairs of runs.
_ROUNDS = 8


class Sighting(NamedTuple):
    """What a check saw of a resource."""

    step: Expectation
    number: int  # of the step, in the run
    name: str
    data: Bytes


class Sightings(dict[tuple[int, str, bool], Sighting]):
    """What the loose checks of one run saw. Of a repeated check, the first and last time are kept."""

    def note(self, step: Expectation, number: int, read: Callable[[str], Bytes]) -> None:
        if isinstance(step, ExpectSimilar) or step.relation != "==" or step.tolerances or step.alternatives:
            for name in checked_names(step):
                is_repeated = (id(step), name, False) in self
                self[id(step), name, is_repeated] = Sighting(step, number, name, read(name).copy())


class _Suspect:
    """A check's view of a resource in the first run with each poison."""

    def __init__(self, first: Sighting, other: Sighting, other_poison: int, resource: Resource) -> None:
        self._step, self._number, self._resource = first.step, first.number, resource
        self._seen = {POISON: first.data, other_poison: other.data}
        self._follows_poison = first.data != other.data  # for each byte, in every run so far

    def _was_plain_poison(self, unit: int) -> Array:
        """For each byte, whether its unit held the poison itself in both runs."""
        first, other = (poisoned_units(data, unit, poison) for poison, data in self._seen.items())
        result = np.zeros(len(self._follows_poison), bool)
        result[: len(first) * unit] = (first & other).repeat(unit)
        return result

    def _mismatch_among(self, chosen: Array) -> Mismatch | None:
        first, other = self._seen.values()
        changes = changes_between(self._step, self._resource, first, np.where(chosen, other, first))
        if changes is None:
            return None
        lines = [
            f"{changes.where}: values of {changes.resource} come from memory that was never written. "
            "They changed with the poison in it:",
            *(f"  {each.place}: {each.expected}, then {each.got}" for each in changes.differences),
        ]
        witness = changes.witness and changes.witness._replace(step=self._number)
        return replace(changes, message="\n".join(lines), differences=(), witness=witness)

    def certain_mismatch(self) -> Mismatch | None:
        """No result is a whole word of each poison by chance."""
        return self._mismatch_among(self._was_plain_poison(4))

    def mismatch(self) -> Mismatch | None:
        return self._mismatch_among(self._follows_poison)

    def compare(self, poison: int, data: Bytes) -> None:
        """Take in what a further run saw."""
        if changes_between(self._step, self._resource, self._seen[poison], data):
            # The results vary by themselves, and among many a few would follow the poison by chance.
            self._follows_poison &= self._was_plain_poison(1) & (data == self._seen[poison])


def find_unwritten(
    first: Sightings, resources: Mapping[str, Resource], other_poison: int, run: Callable[[int], Sightings]
) -> Mismatch | None:
    """`first` is from a run with POISON. `run` makes one more, with the poison that it is given."""
    other, suspects = run(other_poison), {}
    for key, sighting in first.items():
        suspect = _Suspect(sighting, other[key], other_poison, resources[sighting.name])
        if suspect.mismatch():
            if certain := suspect.certain_mismatch():
                return certain
            suspects[key] = suspect
    for poison in (POISON, other_poison) * _ROUNDS:
        if not suspects:
            break
        sightings = run(poison)
        for key, suspect in suspects.items():
            suspect.compare(poison, sightings[key].data)
        suspects = {key: suspect for key, suspect in suspects.items() if suspect.mismatch()}
    return next((suspect.mismatch() for suspect in suspects.values()), None)
