"""Zeroes what resources start with, and moves the inputs that matter to the front."""

from collections.abc import Sequence

import numpy as np

from vkrunner.model.case import Case
from vkrunner.model.memory import initial_bytes
from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.edits import holding, stride, with_resources

_MOST_PIECES = 64  # of one resource


def inputs(case: Case) -> Chances[Case]:
    contents = {name: initial_bytes(each) for name, each in case.resources.items() if each.content}
    pieces = []
    for name, data in contents.items():
        unit = stride(case.resources[name])
        size = max(1, len(data) // unit // _MOST_PIECES) * unit
        for start in range(0, len(data), size):
            if data[start : start + size].any():
                pieces.append((name, start, start + size))

    def zeroed(taken: Sequence[tuple[str, int, int]]) -> Case:
        copies = {name: contents[name].copy() for name in {name for name, _, _ in taken}}
        for name, start, stop in taken:
            copies[name][start:stop] = 0
        return with_resources(case, *(holding(case.resources[name], data) for name, data in copies.items()))

    return chances(pieces, zeroed)


def to_front(case: Case, share: float) -> Case:
    """Turns every buffer round by the `share` of its length at which the first wrong value lies.

    Where each invocation has an element of its own, the first one then shows the bug, and the others can go.
    """
    moved = []
    for buffer in case.resources.values():
        if buffer.content and not buffer.relocations:
            elements = int(buffer.size // stride(buffer) * share + 1e-9)
            moved.append(holding(buffer, np.roll(initial_bytes(buffer), -elements * stride(buffer))))
    return with_resources(case, *moved)
