"""Decides which lanes run next.

Lanes wait at *positions*: a segment within a chain of calls. Those at the earliest position run first, so
lanes that part at a branch meet again at its merge, and all of a workgroup reaches a barrier together.
Lanes that spin until another invocation acts are set aside, so that it can.
"""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any

import numpy as np

from spvasm.records import record
from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.instructions.access import cells_of
from vkrunner.backends.reference.lanes import Batch, Cell, Lanes, joined
from vkrunner.backends.reference.memory_model import INVOCATION, SUBGROUP, WORKGROUP, Semantics
from vkrunner.backends.reference.reconvergence import Reconvergence
from vkrunner.backends.reference.segments import Routine, Segment
from vkrunner.backends.reference.sway import Sway
from vkrunner.backends.reference.values import Data, Marked, first_lane
from vkrunner.errors import CaseError, OutOfTime, Undefined

# The order of each call's segment, outermost first, and then of the segment itself.
Position = tuple[int, ...]
_SPINS = 4  # idle rounds of a loop after which its lanes are set aside


@record(eq=False)
class Frame:
    """A chain of calls. SPIR-V has no recursion, so a function's cells serve all its frames."""

    calls: Position = ()
    caller: "Frame | None" = None
    call: Segment | None = None
    arguments: dict[int, Any] = field(default_factory=dict)  # as in `Machine`
    callees: dict[Segment, "Frame"] = field(default_factory=dict)


@record
class Strand:
    frame: Frame
    segment: Segment
    parts: list[Lanes]


class Scheduler:
    """Runs one batch to its end."""

    def __init__(
        self, context: Context, routines: Mapping[int, Routine], batch: Batch, sway: Sway, deadline: float
    ) -> None:
        self._context, self._machine, self._routines = context, context.machine, routines
        self._batch, self._sway, self._deadline = batch, sway, deadline
        self._reconvergence: Reconvergence | None = None
        self._frame = Frame()
        self._ready: dict[Position, Strand] = {}
        self._aside: deque[Strand] = deque()
        self._at_barriers: dict[Position, Strand] = {}
        self._is_skewed = False  # whether lanes have run out of order, and may come to a barrier apart
        self._spins = self._atomic_reads = self._atomic_changes = 0

    def watch_reconvergence(self) -> None:
        self._reconvergence = Reconvergence(self._batch, self._routines.values(), self._context.modes)
        self._machine.has_open_company = self._reconvergence.is_open

    def run(self, entry: Routine) -> None:
        self._start(entry.segments[0], self._batch.everyone)
        while self._ready or self._aside:
            self._follow(self._ready.pop(min(self._ready)) if self._ready else self._aside.popleft())
        for strand in self._at_barriers.values():
            raise self._divergence(strand.segment, joined(strand.parts))

    def _start(self, segment: Segment, lanes: Lanes) -> None:
        if not self._machine.behaviour.staggered:
            self._queue(self._frame, segment, lanes)
            return
        # Four teams: the even and the odd members of the even and the odd workgroups. Subgroups stay whole.
        members = lanes.subgroup if self._machine.trace.uses_subgroup_size else lanes.local
        teams = lanes.group % 2 * 2 + members % 2
        self._is_skewed = True
        order = np.unique(teams)
        for team in order if self._machine.behaviour.backwards else reversed(order):
            self._aside.appendleft(Strand(self._frame, segment, [lanes.subset(teams == team)]))

    def _queue(self, frame: Frame, segment: Segment, lanes: Lanes) -> None:
        position = (*frame.calls, segment.order)
        self._ready.setdefault(position, Strand(frame, segment, [])).parts.append(lanes)

    def _enter(self, frame: Frame) -> None:
        self._frame, self._machine.arguments = frame, frame.arguments

    def _follow(self, strand: Strand) -> None:
        """Run these lanes until they part, end, or catch up with others."""
        machine, trace, reconvergence = self._machine, self._machine.trace, self._reconvergence
        machine.lanes = joined(strand.parts)
        if reconvergence:
            reconvergence.meet(strand.segment, strand.parts, machine.lanes)
        self._enter(strand.frame)
        others = min(self._ready, default=None)
        segment = strand.segment
        while True:
            if reconvergence:
                reconvergence.arrive(segment, machine.lanes)
            if self._sway.pending:
                self._sway.arrive(segment)
            for action in segment.routine.compile(segment) if segment.actions is None else segment.actions:
                action()
            trace.instructions += len(segment.instructions) + 1
            following = _EXITS.get(segment.exit.op, Scheduler._unknown_exit)(self, segment)
            if following is None:
                return
            loops = following.order <= segment.order and following.routine is segment.routine
            if loops and self._is_spinning(segment):
                self._aside.append(Strand(self._frame, following, [machine.lanes]))
                return
            if others and (*self._frame.calls, following.order) >= others:
                self._queue(self._frame, following, machine.lanes)
                return
            segment = following

    def _is_spinning(self, segment: Segment) -> bool:
        """Called for each round of a loop. It also ends a run that is past its limits."""
        machine = self._machine
        self._check_limits(segment)
        if machine.atomic_reads == self._atomic_reads:
            return False
        is_idle = machine.atomic_changes == self._atomic_changes
        self._atomic_reads, self._atomic_changes = machine.atomic_reads, machine.atomic_changes
        self._spins = self._spins + 1 if is_idle else 0
        if self._spins < _SPINS or not (self._ready or self._aside):
            return False
        self._spins = 0
        self._is_skewed = machine.trace.waited = True
        if machine.minds_order:
            machine.sway(segment.exit)
        return True

    def _check_limits(self, segment: Segment) -> None:
        machine = self._machine
        if machine.trace.instructions > machine.behaviour.most_instructions:
            limit = f"{machine.behaviour.most_instructions} instructions"
        elif time.monotonic() > self._deadline:
            limit = f"{machine.behaviour.seconds:g} s"
        else:
            return
        where = machine.faults.locate(segment.exit)
        raise OutOfTime(f"{machine.lanes.describe(0)} is still running here after {limit}", where)

    def _decision(self, segment: Segment) -> Data:
        value = self._context.values[segment.exit.operands[0]]
        if type(value) is not Marked:
            return value
        data = self._machine.decisive(segment.exit, value, "a branch depends on an undefined value:")
        self._sway.branch(segment, value, is_entry=self._frame.caller is None)
        return data

    def _part(self, segment: Segment, ways: list[tuple[Segment, Data]]) -> None:
        """Each way is a target, and the flags of the lanes that take it."""
        for target, flags in ways:
            if target.order <= segment.order:
                self._check_limits(segment)
            self._queue(self._frame, target, self._machine.lanes.subset(flags))

    def _branch_conditionally(self, segment: Segment) -> Segment | None:
        condition, (if_true, if_false) = self._decision(segment), segment.targets
        if not condition.ndim:
            return if_true if condition else if_false
        count = np.count_nonzero(condition)
        if count in (0, len(condition)):
            return if_true if count else if_false
        self._part(segment, [(if_true, condition), (if_false, ~condition)])
        return None

    def _switch(self, segment: Segment) -> Segment | None:
        selector = self._decision(segment)
        if not selector.ndim:
            choice = segment.cases.index(selector) + 1 if selector in segment.cases else 0
            return segment.targets[choice]
        choices = np.zeros(len(selector), np.intp)
        for number, case in enumerate(segment.cases, 1):
            choices[selector == case] = number
        if self._reconvergence and (is_default := choices == 0).any():
            self._reconvergence.take_default(self._machine.lanes.subset(is_default), selector[is_default])
        taken = np.flatnonzero(np.bincount(choices)).tolist()
        if len(taken) == 1:
            target: Segment = segment.targets[taken[0]]
            return target
        self._part(segment, [(segment.targets[choice], choices == choice) for choice in taken])
        return None

    def _call(self, segment: Segment) -> Segment:
        context, lanes = self._context, self._machine.lanes
        function, *arguments = segment.exit.operands
        callee = self._routines[function]
        pairs = list(zip(callee.parameters, arguments, strict=True))
        if segment not in self._frame.callees:
            self._frame.callees[segment] = self._new_frame(segment, pairs)
        for parameter, id_ in pairs:
            if parameter in callee.cells:
                callee.cells[parameter].write(lanes, context.values[id_])
        self._check_limits(segment)
        self._enter(self._frame.callees[segment])
        return callee.segments[0]

    def _new_frame(self, call: Segment, pairs: list[tuple[int, int]]) -> Frame:
        """`pairs` are the ids of each parameter and its argument."""
        context, calls = self._context, (*self._frame.calls, call.order)
        if len(calls) >= len(self._routines):
            where = self._machine.faults.locate(call.exit)
            raise CaseError("a function calls itself, which SPIR-V forbids", where)
        if self._machine.behaviour.bounds:
            unaliased = (id_ for parameter, id_ in pairs if not context.is_decorated(parameter, "Aliased"))
            if any(context.families.is_reached_twice(call.exit, id_) for id_ in unaliased):
                self._machine.sway(call.exit)
        cells = {
            parameter: cells_of(context, id_)() for parameter, id_ in pairs if parameter in context.paths
        }
        return Frame(calls, self._frame, call, cells)

    def _return(self, segment: Segment) -> Segment | None:
        caller, call, lanes = self._frame.caller, self._frame.call, self._machine.lanes
        if caller is None or call is None:
            return None
        result: Cell | None = call.routine.cells.get(call.exit.result or 0)
        if result and segment.exit.operands:
            result.write(lanes, self._context.values[segment.exit.operands[0]])
        self._enter(caller)
        return call.targets[0]

    def _barrier(self, segment: Segment) -> Segment | None:
        machine, lanes = self._machine, self._machine.lanes
        scope_id, *memory_operands = segment.exit.operands
        scope = min(self._context.scope(scope_id), WORKGROUP)
        semantics = self._context.semantics(*memory_operands)
        if self._reconvergence and scope == WORKGROUP:
            self._reconvergence.unite(lanes.index)
        elif self._reconvergence and scope == SUBGROUP and self._reconvergence.is_open[lanes.index].any():
            machine.sway(segment.exit)  # On a driver it may order fewer invocations.
        if scope == WORKGROUP and (lanes.count < self._batch.count or self._is_skewed):
            self._wait_for_workgroups(segment, semantics)
            return None
        if scope == INVOCATION:
            machine.races.fences.fence(lanes, semantics)
        else:
            machine.races.control_barrier(lanes, scope, semantics)
        return segment.targets[0]

    def _wait_for_workgroups(self, segment: Segment, semantics: Semantics) -> None:
        position = (*self._frame.calls, segment.order)
        lanes = self._machine.lanes
        if earlier := self._at_barriers.pop(position, None):
            lanes = joined([lanes, *earlier.parts])
        is_complete = lanes.has_whole_workgroup
        if not is_complete.all():
            waiting, lanes = lanes.subset(~is_complete), lanes.subset(is_complete)
            if not self._is_skewed:
                raise self._divergence(segment, waiting)
            self._at_barriers[position] = Strand(self._frame, segment, [waiting])
        if lanes.count:
            self._machine.races.control_barrier(lanes, WORKGROUP, semantics)
            self._start(segment.targets[0], lanes)

    def _divergence(self, segment: Segment, lanes: Lanes) -> Undefined:
        grid, group = self._batch.grid, int(lanes.group[0])
        arrived = lanes.local[lanes.group == group]
        missing = first_lane(~np.isin(np.arange(grid.group_size), arrived))
        text = (
            f"only {len(arrived)} of the workgroup's {grid.group_size} invocations reach this barrier; "
            f"{grid.describe(self._batch.first_group + group, missing)} does not"
        )
        return self._machine.faults.error(segment.exit, text, lanes, 0)

    def _unreachable(self, segment: Segment) -> None:
        self._machine.forbid(segment.exit, np.True_, "it reaches OpUnreachable")

    def _unknown_exit(self, segment: Segment) -> None:
        raise self._context.unsupported(segment.exit, segment.exit.op)


# Each gives the segment with which all the running lanes go on, or else has queued them itself.
_EXITS: dict[str, Callable[[Scheduler, Segment], Segment | None]] = {
    "OpBranch": lambda scheduler, segment: segment.targets[0],
    "OpBranchConditional": Scheduler._branch_conditionally,
    "OpSwitch": Scheduler._switch,
    "OpFunctionCall": Scheduler._call,
    "OpReturn": Scheduler._return,
    "OpReturnValue": Scheduler._return,
    "OpControlBarrier": Scheduler._barrier,
    "OpUnreachable": Scheduler._unreachable,
}
