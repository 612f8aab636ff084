"""Marks what becomes the driver's choice when a branch hangs on such a value.

The reference takes one way only. So all that either way could change is marked, from the branch to where
the ways meet.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.lanes import Cell
from vkrunner.backends.reference.segments import Segment
from vkrunner.backends.reference.values import Value, is_uncertain, some, with_marks
from vkrunner.data.values import Array


class _Stretch(NamedTuple):
    """What lies between a branch and the place where its ways meet."""

    meeting: Segment | None  # None if one way returns
    cells: set[Cell]  # that it can write
    windows: list[int]  # the numbers of those that it can write
    has_unknown_effects: bool
    loops: bool  # whether a way leads back to the branch


def _segments_after(branch: Segment) -> tuple[set[Segment], Segment | None]:
    """The segments on the ways from a branch, and the one where these meet, unless one way returns."""
    waiting = set(branch.targets)
    passed: set[Segment] = set()
    returns = False
    while len(waiting) > 1 or (waiting and returns):
        segment = min(waiting, key=lambda each: each.order)
        passed.add(segment)
        returns |= segment.exit.op.startswith("OpReturn")
        waiting = (waiting | set(segment.targets)) - passed
    return passed, next(iter(waiting), None)


class Sway:
    """Of one batch."""

    def __init__(self, context: Context, windows: Mapping[int, range]) -> None:
        """`windows` are the numbers of each variable's."""
        self._context, self._windows = context, windows
        self._stretches: dict[Segment, _Stretch] = {}
        # By the segment where ways meet, and then by their branch: a flag for each lane that is to be marked.
        self.pending: dict[Segment, dict[Segment, Array]] = {}

    def _find_stretch(self, branch: Segment) -> _Stretch:
        passed, meeting = _segments_after(branch)
        for segment in passed:
            if segment.actions is None:  # compiling finds its effects
                segment.routine.compile(segment)
        effects = [segment.effects for segment in passed]
        families = {family for each in effects for family in each.families}
        family_of = self._context.families.family
        written = [variable for variable in self._windows if family_of(variable) in families]
        return _Stretch(
            meeting,
            cells={cell for each in effects for cell in each.cells},
            windows=[number for variable in written for number in self._windows[variable]],
            has_unknown_effects=any(each.unknown for each in effects),
            loops=branch in passed,
        )

    def branch(self, segment: Segment, condition: Value, is_entry: bool) -> None:
        """`is_entry` says whether the branch is in the entry point, where a return leads nowhere."""
        machine, flags = self._context.machine, is_uncertain(condition)
        if not some(flags):
            return
        if segment not in self._stretches:
            self._stretches[segment] = self._find_stretch(segment)
        stretch = self._stretches[segment]
        if stretch.has_unknown_effects or not (stretch.meeting or is_entry):
            machine.sway(segment.exit)
            return
        if stretch.windows or stretch.loops:
            machine.sway(segment.exit, [machine.windows[number] for number in stretch.windows])
        if stretch.meeting:
            branches = self.pending.setdefault(stretch.meeting, {})
            if segment not in branches:
                branches[segment] = np.zeros(machine.lanes.batch.count, bool)
            branches[segment][machine.lanes.index] |= flags

    def arrive(self, segment: Segment) -> None:
        for branch, flags in self.pending.pop(segment, {}).items():
            lanes = self._context.machine.lanes.batch.everyone.subset(flags)
            for cell in self._stretches[branch].cells:
                if (value := cell.read(lanes)) is not None:
                    cell.write(lanes, with_marks(value, chosen=np.True_))
