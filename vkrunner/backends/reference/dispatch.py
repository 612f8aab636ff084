"""A compute pipeline on the reference, which runs each dispatch as batches of workgroups."""

import time
from collections.abc import Iterator

import numpy as np

from spvasm import ir
from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.faults import Faults
from vkrunner.backends.reference.lanes import Batch, Grid
from vkrunner.backends.reference.loader import load_declarations
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.memory_model import SUBGROUP
from vkrunner.backends.reference.pointers import Families
from vkrunner.backends.reference.races import ModuleFacts, NeedsOrdering, Races
from vkrunner.backends.reference.resources import Resources
from vkrunner.backends.reference.scheduler import Scheduler
from vkrunner.backends.reference.segments import Routine
from vkrunner.backends.reference.sway import Sway
from vkrunner.backends.reference.variables import Variables
from vkrunner.errors import NotSupported, OutOfTime
from vkrunner.model.indirect import GROUPS_SIZE
from vkrunner.model.outcome import Trace
from vkrunner.model.places import instruction_location
from vkrunner.model.program import LinkedPipeline, LinkedStage
from vkrunner.model.settings import Behaviour
from vkrunner.model.steps import Dispatch

# Enough lanes that NumPy's cost for each call is small, and few enough that values stay in the cache.
_MOST_LANES = 16384
_BATCH_BYTES = 256 << 20
_MOST_VARIABLE_BYTES = 512 << 20  # of one workgroup, with all its invocations
_SUBGROUP_WORDS = ("Subgroup", "Group", "Cooperative")  # in instructions, built-ins and execution modes


def _called_functions(module: ir.ParsedModule, entry: int) -> Iterator[ir.Function]:
    unseen = {function.id: function for function in module.functions}
    waiting = [entry]
    while waiting:
        if function := unseen.pop(waiting.pop(), None):
            waiting += (each.operands[0] for each in function.instructions() if each.op == "OpFunctionCall")
            yield function


def _barrier_scopes(context: Context) -> set[int]:
    return {context.scope(each.operands[0]) for each in context.instructions if each.op == "OpControlBarrier"}


def _uses_subgroups(context: Context) -> bool:
    names = (*context.stage.entry.opcodes, *context.stage.entry.builtins, *context.modes)
    is_named = any(word in name for name in names for word in _SUBGROUP_WORDS)
    return is_named or SUBGROUP in _barrier_scopes(context)


def _allows_any_subgroup_size(stage: LinkedStage) -> bool:
    control = stage.stage.subgroup
    return not control.size and (control.varying or stage.reflection.version >= (1, 6))


def _facts(context: Context) -> ModuleFacts:
    scopes = _barrier_scopes(context)
    has_atomics = any(op.startswith("OpAtomic") for op in context.stage.entry.opcodes)
    is_vulkan_model = context.has_vulkan_memory_model
    may_need_ordering = has_atomics or SUBGROUP in scopes or (is_vulkan_model and bool(scopes))
    return ModuleFacts(context.instructions, is_vulkan_model, may_need_ordering)


class Kernel:
    def __init__(
        self,
        program: LinkedPipeline,
        resources: Resources,
        subgroup_size: int,
        behaviour: Behaviour,
        enabled: frozenset[str],
        trace: Trace,
    ) -> None:
        [stage] = program.modules
        self._program, self._resources = program, resources
        faults = Faults(lambda instruction: instruction_location(stage, instruction.position))
        machine = self._machine = Machine(faults, behaviour, enabled, trace)
        context = self._context = Context(stage, machine, subgroup_size)
        one_group = self._grid((1, 1, 1))
        machine.lanes = Batch(one_group, 0, 1).everyone  # for a constant's fault to name
        self._entry = load_declarations(context)
        functions = list(_called_functions(context.module, self._entry))
        context.families = Families(functions, context.definitions, context.types, context.constants)
        self._variables = Variables(context, functions, program, resources)
        self._routines = {function.id: Routine(context, function) for function in functions}
        self._module = _facts(context)
        self._has_aliases = self._variables.has_aliases()
        self._uses_subgroups = _uses_subgroups(context)
        trace.uses_subgroup_size |= self._uses_subgroups
        trace.subgroup_size_may_vary |= self._uses_subgroups and _allows_any_subgroup_size(stage)
        trace.has_rows |= one_group.group_size > one_group.local_size[0]

    def _grid(self, groups: tuple[int, int, int]) -> Grid:
        context = self._context
        local_size, by_rows = context.stage.entry.local_size, self._machine.behaviour.by_rows
        assert local_size is not None
        return Grid(groups, local_size, context.subgroup_size, context.has_square_quads, by_rows)

    def _groups_per_batch(self, grid: Grid) -> int:
        context, variables = self._context, self._variables
        private = variables.size("invocation") * grid.group_size
        size = private + variables.size("workgroup")
        if size > _MOST_VARIABLE_BYTES:
            limit = f"the reference's limit is {_MOST_VARIABLE_BYTES}"
            raise NotSupported(f"a workgroup has {size} bytes of variables, and {limit}")
        # An estimate: a lane has 8 bytes for each instruction's result, and 32 for each cell.
        values = 8 * (len(context.instructions) + 4 * len(context.cells)) * grid.group_size
        # A byte of a variable has a byte of marks, and in workgroup memory also several of stamps.
        group_bytes = values + 2 * private + 12 * variables.size("workgroup")
        return max(min(_MOST_LANES // grid.group_size, _BATCH_BYTES // group_bytes), 1)

    def _batches(self, grid: Grid) -> Iterator[Batch]:
        size = self._groups_per_batch(grid)
        starts = range(0, grid.group_count, size)
        for first in reversed(starts) if self._machine.behaviour.backwards else starts:
            yield Batch(grid, first, min(size, grid.group_count - first))

    def _run_batch(self, batch: Batch, deadline: float) -> None:
        machine = self._machine
        if time.monotonic() > deadline:
            raise OutOfTime(f"a dispatch is still running after {machine.behaviour.seconds:g} s")
        machine.lanes = batch.everyone
        machine.races.start(batch)
        self._variables.start(batch)
        sway = Sway(self._context, self._variables.window_numbers)
        scheduler = Scheduler(self._context, self._routines, batch, sway, deadline)
        # A staggered run never has a workgroup together, and is only made beside a usual one.
        if self._uses_subgroups and machine.behaviour.bounds and not machine.behaviour.staggered:
            scheduler.watch_reconvergence()
        scheduler.run(self._routines[self._entry])

    def _attempt(self, followed: set[int], deadline: float) -> bool:
        """Run the dispatch. False if that has shown more classes of storage to follow, rivals or doubts."""
        machine = self._machine
        machine.races = Races(machine.grid, self._module, machine.faults, followed, machine.behaviour.bounds)
        machine.lost_writes.clear()
        known_doubts = self._doubt_count()
        try:
            for batch in self._batches(machine.grid):
                self._run_batch(batch, deadline)
        except NeedsOrdering as need:
            followed.add(need.storage)
            return False
        knew_all_rivals = machine.races.rivals <= machine.contended
        machine.contended |= machine.races.rivals
        return knew_all_rivals and self._doubt_count() == known_doubts

    def _doubt_count(self) -> int:
        doubts = (region.doubted for region in self._resources.regions())
        return sum(int(np.count_nonzero(flags)) for flags in doubts if flags is not None)

    def _push(self, step: Dispatch, push: bytes) -> None:
        constants = self._variables.push_constants
        constants.bytes[:] = np.frombuffer(push, np.uint8)
        constants.unmark(slice(None))
        if isinstance(step.push, str) and not self._program.push:
            constants.assign(self._resources[step.push])  # for their marks

    def _has_open_groups(self, step: Dispatch) -> bool:
        """Whether the number of workgroups is the driver's choice."""
        if step.indirect is None or not self._machine.behaviour.bounds:
            return False
        command = slice(step.indirect.offset, step.indirect.offset + GROUPS_SIZE)
        return any(plane[command].any() for plane in self._resources[step.indirect.resource].planes.values())

    def dispatch(self, step: Dispatch, push: bytes, deadline: float) -> None:
        machine, written = self._machine, self._variables.written
        machine.grid = self._grid(step.groups)
        machine.is_alone = machine.grid.group_count * machine.grid.group_size == 1 and not self._has_aliases
        machine.contended = set()
        self._push(step, push)
        has_open_groups = self._has_open_groups(step)
        if has_open_groups:
            machine.trace.swayed_at = machine.trace.swayed_at or step.where
        for region in self._resources.regions():
            region.writable, region.doubted = region in written, None
        may_doubt = machine.behaviour.bounds and (self._has_aliases or machine.has_robust_buffers)
        may_repeat = may_doubt or self._module.may_need_ordering
        saved = {region: region.copy() for region in written} if may_repeat else {}
        log_length = len(machine.trace.log)
        followed: set[int] = set()
        while not self._attempt(followed, deadline):
            del machine.trace.log[log_length:]
            for region, before in saved.items():
                region.assign(before)
                region.swayed = False
        for region in written:
            region.swayed |= has_open_groups
            region.end_dispatch()
