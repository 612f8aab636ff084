"""Tells where Vulkan leaves open which invocations execute a subgroup instruction together.

The reference always lets lanes meet again where their ways do. A driver must do that only at the merge block
of a construct that the whole workgroup has entered together, and leaves there. So it need not after a
`continue`, a fall-through or an early return. A module's execution modes can ask for more.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator

import numpy as np

from vkrunner.backends.reference.lanes import Batch, Lanes
from vkrunner.backends.reference.segments import Routine, Segment
from vkrunner.backends.reference.values import Data
from vkrunner.data.values import Array


def _merges_entered(segment: Segment) -> Iterator[Segment]:
    """Of the constructs that lanes enter as they leave this segment."""
    if segment.selection_merge:
        yield segment.selection_merge
    for target in segment.targets:
        if target.loop_merge and target.order > segment.order:
            yield target.loop_merge


def _ways_out_of_loops(routine: Routine) -> Iterator[Segment]:
    """The segments within a loop that lead to no further round. A driver may move them behind the loop."""
    sources = defaultdict(list)
    for segment in routine.segments:
        for target in segment.targets:
            sources[target].append(segment)
    for header in routine.segments:
        if header.loop_merge:
            leaving = set(routine.segments[header.order + 1 : header.loop_merge.order])
            staying = [header]
            while staying:
                found = leaving.intersection(sources[staying.pop()])
                leaving -= found
                staying += found
            yield from leaving


class Reconvergence:
    """Of one batch. Its arrays have a flag for each lane."""

    def __init__(self, batch: Batch, routines: Collection[Routine], modes: Container[str]) -> None:
        self._is_maximal = "MaximallyReconvergesKHR" in modes
        self._is_by_subgroup = "SubgroupUniformControlFlowKHR" in modes
        self._ways_out = {segment for routine in routines for segment in _ways_out_of_loops(routine)}
        switches = (each for routine in routines for each in routine.segments if each.exit.op == "OpSwitch")
        self._cases = {target for switch in switches for target in switch.targets}
        self.is_open = np.zeros(batch.count, bool)
        self._is_uniform = np.ones(batch.count, bool)  # surely with all its workgroup, or else its subgroup
        # By a construct's merge: whether the lane came in such a way that it must meet the others there.
        self._promises: dict[Segment, Array] = defaultdict(lambda: np.zeros(batch.count, bool))

    def meet(self, segment: Segment, parts: list[Lanes], lanes: Lanes) -> None:
        """These parts go on together as `lanes`."""
        if len(parts) > 1 and (segment in self._cases or not self._is_maximal):
            arrivals = np.concatenate([np.unique(part.subgroup) for part in parts])
            self.is_open[lanes.index] |= np.bincount(arrivals)[lanes.subgroup] > 1

    def take_default(self, lanes: Lanes, selector: Data) -> None:
        """A driver may keep apart the lanes that come to one case of a switch with different values."""
        differs = (lanes.subgroup[1:] == lanes.subgroup[:-1]) & (selector[1:] != selector[:-1])
        self.is_open[lanes.index] |= np.isin(lanes.subgroup, lanes.subgroup[1:][differs])

    def unite(self, places: Array) -> None:
        self.is_open[places], self._is_uniform[places] = False, True

    def arrive(self, segment: Segment, lanes: Lanes) -> None:
        index = lanes.index
        if self._is_maximal:
            may_unite = True
        else:
            may_unite = lanes.has_whole_subgroup if self._is_by_subgroup else lanes.has_whole_workgroup
            self._is_uniform[index] &= may_unite
            if segment in self._ways_out:
                self.is_open[index] |= ~lanes.has_whole_subgroup
        if segment in self._promises:
            self.unite(index[self._promises[segment][index] & may_unite])
        for merge in _merges_entered(segment):
            self._promises[merge][index] = self._is_uniform[index] & ~self.is_open[index]
