"""A compute pipeline on the reference: gives its variables their memory, and runs its dispatches."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from spvasm import ir
from spvasm.ir import Instruction
from vkrunner.backends.reference.built_ins import BUILTINS, builtin_value
from vkrunner.backends.reference.context import Action, CellPath, Context, enumerant_name
from vkrunner.backends.reference.faults import Cause, Faults
from vkrunner.backends.reference.instructions import access
from vkrunner.backends.reference.lanes import Batch, Grid
from vkrunner.backends.reference.loader import load_declarations
from vkrunner.backends.reference.machine import Machine, Window, address
from vkrunner.backends.reference.ordering import DEVICE, SUBGROUP, WORKGROUP
from vkrunner.backends.reference.pointers import Families
from vkrunner.backends.reference.races import WORKGROUP_MEMORY, NeedsOrdering, Races
from vkrunner.backends.reference.regions import Owner, Region
from vkrunner.backends.reference.resources import Resources
from vkrunner.backends.reference.scheduler import Scheduler
from vkrunner.backends.reference.segments import Routine
from vkrunner.backends.reference.sway import Sway
from vkrunner.errors import OutOfTime
from vkrunner.model.outcome import Behaviour, Trace
from vkrunner.model.places import instruction_location
from vkrunner.model.program import LinkedPipeline

# Enough lanes that NumPy's cost for each call is small, and few enough that values stay in the cache.
_MOST_LANES = 16384
_BATCH_BYTES = 256 << 20
_OWNERS: dict[str, Owner] = {
    "Function": "invocation",
    "Private": "invocation",
    "Input": "invocation",
    "Workgroup": "workgroup",
}
_POINTER_OPS = (
    "OpAccessChain",
    "OpInBoundsAccessChain",
    "OpPtrAccessChain",
    "OpInBoundsPtrAccessChain",
    "OpCopyObject",
)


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
        [stage], self._resources = program.modules, resources
        self._bound = {(each.descriptor.set, each.descriptor.binding): each for each in program.bound}
        faults = Faults(lambda instruction: instruction_location(stage, instruction.position))
        machine = self._machine = Machine(faults, behaviour, enabled, trace)
        context = self._context = Context(stage, machine, subgroup_size)
        assert stage.entry.local_size is not None
        self._grid = partial(Grid, local_size=stage.entry.local_size, subgroup_size=subgroup_size)
        machine.lanes = Batch(self._grid((1, 1, 1)), 0, 1).everyone  # for a constant's fault to name
        self._entry = load_declarations(context)
        self._instructions = list(context.module.instructions())
        functions = list(self._called_functions())
        context.families = Families(functions, context.definitions, context.types, context.constants)
        self._has_atomics = any(op.startswith("OpAtomic") for op in stage.entry.opcodes)
        trace.uses_subgroup_size |= self._uses_subgroups()

        machine.windows = resources.addressed_windows()
        self._written = {window.region for window in machine.windows.values()}
        self._next_window = len(machine.windows) + 1
        self._windows: dict[int, range] = {}  # the numbers of each variable's
        self._per_batch: dict[int, tuple[str, int, Owner]] = {}  # by window: what its region is made from
        self._push = Region("the push constants", program.push_size)
        self._shared_block: int | None = None
        self._first_values: list[Action] = []
        self._declare(functions)
        self._routines = {function.id: Routine(context, function) for function in functions}

    def _called_functions(self) -> Iterator[ir.Function]:
        functions, waiting = {each.id: each for each in self._context.module.functions}, [self._entry]
        while waiting:
            if function := functions.pop(waiting.pop(), None):
                waiting += (
                    each.operands[0] for each in function.instructions() if each.op == "OpFunctionCall"
                )
                yield function

    def _uses_subgroups(self) -> bool:
        context, entry = self._context, self._context.stage.entry
        barriers = (each for each in self._instructions if each.op == "OpControlBarrier")
        return any(context.scope(barrier.operands[0]) == SUBGROUP for barrier in barriers) or any(
            word in name
            for name in (*entry.opcodes, *entry.builtins)
            for word in ("Subgroup", "Group", "Cooperative")
        )

    def _declare(self, functions: list[ir.Function]) -> None:
        context = self._context
        inside = [each for function in functions for each in function.instructions()]
        used = {word for each in inside if each.op not in ir.DEBUG_LINES for word in each.operands}
        outside = [each for each in context.module.declarations if each.op == "OpVariable"]
        # One with an initializer counts even if it is unused, since it may share its memory.
        used.update(
            id_ or 0 for each in outside if each.operands[1:] for id_ in (each.result, each.operands[1])
        )
        for instruction in (*(each for each in outside if each.result in used), *inside):
            id_ = instruction.result or 0
            if instruction.op == "OpVariable":
                self._declare_variable(instruction)
            elif instruction.op == "OpFunctionParameter" and context.families.lives_in_cells(id_):
                context.paths[id_] = CellPath(id_)
            elif instruction.op in _POINTER_OPS:
                access.note_pointer(context, instruction)

    def _allot(self, variable: int, count: int = 1) -> range:
        numbers = self._windows[variable] = range(self._next_window, self._next_window + count)
        self._context.values[variable], self._next_window = address(numbers.start), numbers.stop
        return numbers

    def _declare_variable(self, instruction: Instruction) -> None:
        context, id_ = self._context, instruction.result or 0
        storage = context.type_of(id_).storage
        if context.families.lives_in_cells(id_):
            context.variables[id_] = context.pointee(id_).build(lambda kind, offset: context.new_cell())
            context.paths[id_] = CellPath(id_)
        elif storage in _OWNERS:
            self._declare_in_batch(id_, _OWNERS[storage])
        elif storage == "PushConstant":
            self._machine.windows[self._allot(id_).start] = Window(self._push, self._push.size)
        else:
            self._declare_descriptors(id_)
        if storage == "Input":
            self._declare_input(instruction)
        elif storage == "Private" or (storage == "Workgroup" and instruction.operands[1:]):
            self._first_values.append(self._first_value(instruction, storage))

    def _first_value(self, instruction: Instruction, storage: str) -> Action:
        if storage == "Private":
            return access.variable(self._context, instruction)
        # Vulkan allows only zeros, which a region holds anyway.
        number, size = (
            self._windows[instruction.result or 0].start,
            self._context.pointee(instruction.result or 0).size,
        )

        def define() -> None:
            region = self._machine.windows[number].region
            region.plane("undefined").reshape(-1, region.stride)[:, :size] = 0

        return define

    def _declare_in_batch(self, id_: int, owner: Owner) -> None:
        context = self._context
        name, size = context.name(id_, f"a variable of the {owner}"), context.pointee(id_).size
        if owner == "workgroup" and context.decoration(context.type_of(id_).operands[1], "Block") is not None:
            # All blocks in workgroup memory are the same bytes.
            if self._shared_block is not None:
                numbers = self._windows[id_] = self._windows[self._shared_block]
                context.values[id_] = address(numbers.start)
                self._per_batch[numbers.start] = (
                    "workgroup memory",
                    max(size, self._per_batch[numbers.start][1]),
                    owner,
                )
                return
            self._shared_block, context.has_workgroup_block = id_, True
        self._per_batch[self._allot(id_).start] = name, max(size, 1), owner

    def _declare_descriptors(self, id_: int) -> None:
        context = self._context
        slot = [(context.decoration(id_, name) or (-1,))[0] for name in ("DescriptorSet", "Binding")]
        bound = self._bound.get((slot[0], slot[1]))
        if bound is None:  # a literal that equals its id made it seem used
            return
        reach = DEVICE if context.has_vulkan_memory_model or self._is_coherent(id_) else WORKGROUP
        windows = list(self._resources.descriptor_windows(bound, reach))
        self._machine.windows |= zip(self._allot(id_, len(windows)), windows, strict=True)
        context.descriptor_counts[id_] = min(len(windows), context.pointee(id_).length or len(windows))
        if context.families.is_written(id_):
            self._written.update(window.region for window in windows)

    def _is_coherent(self, variable: int) -> bool:
        context = self._context
        block = context.type_of(variable).operands[1]
        if context.types[block].kind == "Descriptors":
            block = context.types[block].operands[0]
        targets = [(variable, -1), *((block, member) for member in range(len(context.types[block].members)))]
        return any(
            context.decoration(target, name, member) is not None
            for target, member in targets
            for name in ("Coherent", "Volatile")
        )

    def _declare_input(self, instruction: Instruction) -> None:
        context, id_ = self._context, instruction.result or 0
        decoration = context.decoration(id_, "BuiltIn")
        name = enumerant_name("BuiltIn", decoration[0]) if decoration else ""
        if name not in context.stage.entry.builtins:  # only another entry point reads it
            return
        if name not in BUILTINS:
            raise context.unsupported(instruction, f"the built-in {name}")
        write = access.writer(context, instruction, id_)
        self._first_values.append(lambda: write(builtin_value(name, self._machine.lanes)))

    def _batches(self, grid: Grid) -> Iterator[Batch]:
        # A byte of a variable has a byte of marks, and in workgroup memory also several of stamps.
        group_bytes = grid.group_size * 8 * (len(self._instructions) + 4 * len(self._context.cells))
        for _, size, owner in self._per_batch.values():
            group_bytes += size * (12 if owner == "workgroup" else 2 * grid.group_size)
        size = max(min(_MOST_LANES // grid.group_size, _BATCH_BYTES // group_bytes), 1)
        starts = range(0, grid.group_count, size)
        for first in reversed(starts) if self._machine.behaviour.backwards else starts:
            yield Batch(grid, first, min(size, grid.group_count - first))

    def _run_batch(self, batch: Batch, deadline: float) -> None:
        machine = self._machine
        if time.monotonic() > deadline:
            raise OutOfTime(f"a dispatch is still running after {machine.behaviour.seconds:g} s")
        machine.lanes = batch.everyone
        machine.races.start(batch)
        for cell in self._context.cells:
            cell.clear()
        for number, (name, size, owner) in self._per_batch.items():
            region = Region(name, size, owner, batch.group_count if owner == "workgroup" else batch.count)
            region.unset()
            region.unset_cause = machine.faults.number(Cause(None, f"{name} is read before it is set"))
            machine.windows[number] = Window(
                region, size, storage=WORKGROUP_MEMORY if owner == "workgroup" else 0
            )
        for action in self._first_values:
            action()
        sway = Sway(self._context, self._windows)
        Scheduler(self._context, self._routines, batch, sway, deadline).run(self._routines[self._entry])

    def dispatch(self, groups: tuple[int, int, int], push: bytes, deadline: float) -> None:
        """Runs again if the first run shows that it must follow releases, or that atomics are contended."""
        machine = self._machine
        machine.grid = self._grid(groups)
        machine.is_alone = machine.grid.group_count * machine.grid.group_size == 1
        self._push.bytes[:] = np.frombuffer(push, np.uint8)
        for region in self._resources.regions():
            region.writable = region in self._written
        saved = {region: region.copy() for region in self._written} if self._has_atomics else {}
        machine.contended, follows_atomics, printed = set(), False, len(machine.trace.log)
        while True:
            machine.races = Races(machine.grid, self._instructions, machine.faults, self._has_atomics)
            if follows_atomics:
                machine.races.follow_atomics()
            try:
                for batch in self._batches(machine.grid):
                    self._run_batch(batch, deadline)
                if machine.races.rivals <= machine.contended:
                    break
                machine.contended |= machine.races.rivals
            except NeedsOrdering:
                follows_atomics = True
            del machine.trace.log[printed:]
            for region, before in saved.items():
                region.assign(before)
                region.swayed = False
        for region in self._written:
            region.end_dispatch()
