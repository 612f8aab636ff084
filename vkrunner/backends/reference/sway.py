"""Marks what becomes the driver's choice when a branch hangs on such a value.

The reference takes one way only. So all that either way could change is marked, from the branch to where
the ways meet.
"""

from collections.abc import Mapping

import numpy as np

from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.lanes import Cell, Lanes
from vkrunner.backends.reference.segments import Segment
from vkrunner.backends.reference.values import Value, is_uncertain, some, with_marks


def _stretch(branch: Segment) -> tuple[list[Segment], Segment | None]:
    """The segments on the ways from a branch, and the one where these meet, unless one way returns."""
    waiting, passed, returns = set(branch.targets), set(), False
    while len(waiting) > 1 or (waiting and returns):
        segment = min(waiting, key=lambda each: each.order)
        passed.add(segment)
        returns |= segment.exit.op.startswith("OpReturn")
        waiting = (waiting | set(segment.targets)) - passed
    return list(passed), next(iter(waiting), None)


class Sway:
    def __init__(self, context: Context, windows: Mapping[int, range]) -> None:
        """`windows` are the numbers of each variable's."""
        self._context, self._windows = context, windows
        self.pending: dict[Segment, list[tuple[Lanes, set[Cell]]]] = {}  # to mark where the ways meet

    def branch(self, segment: Segment, condition: Value, is_entry: bool) -> None:
        machine, flags = self._context.machine, is_uncertain(condition)
        if not some(flags):
            return
        passed, meeting = _stretch(segment)
        for each in passed:
            if each.actions is None:
                each.routine.compile(each)
        if any(each.effects.unknown for each in passed) or not (meeting or is_entry):
            machine.sway(segment.exit)
            return
        families, family_of = (
            set().union(*(each.effects.families for each in passed)),
            self._context.families.family,
        )
        numbers = [
            n for variable, own in self._windows.items() if family_of(variable) in families for n in own
        ]
        if numbers:
            machine.sway(segment.exit, [machine.windows[number] for number in numbers])
        if meeting:
            cells = {cell for each in passed for cell in each.effects.cells}
            lanes = machine.lanes.subset(machine.lanes.spread(flags))
            self.pending.setdefault(meeting, []).append((lanes, cells))

    def arrive(self, segment: Segment) -> None:
        for lanes, cells in self.pending.pop(segment, ()):
            for cell in cells:
                if (value := cell.read(lanes)) is not None:
                    cell.write(lanes, with_marks(value, chosen=np.True_))
