"""Gives each variable of a module its place: cells, memory for each batch, or a case's resources."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from spvasm import ir
from spvasm.ir import Instruction
from spvasm.numbers import round_up
from vkrunner.backends.reference.built_ins import BUILTINS, builtin_value
from vkrunner.backends.reference.context import Action, CellPath, Context, enumerant_name
from vkrunner.backends.reference.faults import Cause
from vkrunner.backends.reference.instructions import access, chains
from vkrunner.backends.reference.lanes import Batch
from vkrunner.backends.reference.machine import Window, address
from vkrunner.backends.reference.memory_model import DEVICE, WORKGROUP, WORKGROUP_MEMORY
from vkrunner.backends.reference.pointers import VARIABLES
from vkrunner.backends.reference.regions import Owner, Region
from vkrunner.backends.reference.resources import Resources
from vkrunner.model.program import LinkedPipeline

_OWNERS: dict[str, Owner] = {
    "Function": "invocation",
    "Private": "invocation",
    "Input": "invocation",
    "Workgroup": "workgroup",
}


class _BatchVariable(NamedTuple):
    """A variable whose memory is made anew for each batch."""

    name: str
    size: int
    owner: Owner


class Variables:
    def __init__(
        self, context: Context, functions: list[ir.Function], program: LinkedPipeline, resources: Resources
    ) -> None:
        self._context, self._machine, self._resources = context, context.machine, resources
        self._bound = {(each.descriptor.set, each.descriptor.binding): each for each in program.bound}
        self._machine.windows = resources.addressed_windows()
        self._has_whole_words = program.takes_whole_words and not context.machine.behaviour.literal
        self._next_window = len(self._machine.windows) + 1
        self.push_constants = Region("the push constants", program.push_size)
        # The regions that a dispatch may write. Any that has a device address counts.
        self.written = {window.region for window in self._machine.windows.values()}
        self.window_numbers: dict[int, range] = {}  # by variable
        self._per_batch: dict[int, _BatchVariable] = {}  # by window
        self._workgroup_block: int | None = None  # the first block in workgroup memory
        self._initializers: list[Action] = []
        self._declare_all([each for function in functions for each in function.instructions()])

    def _declare_all(self, code: list[Instruction]) -> None:
        context = self._context
        for instruction in (*self._used_globals(code), *code):
            id_ = instruction.result or 0
            if instruction.op in VARIABLES:
                self._declare(instruction)
            elif instruction.op == "OpFunctionParameter" and context.families.lives_in_cells(id_):
                context.paths[id_] = CellPath(id_)
            else:
                chains.note_pointer(context, instruction)

    def _used_globals(self, code: list[Instruction]) -> list[Instruction]:
        """One with an initializer counts even if it is unused, since it may share its memory."""
        variables = [each for each in self._context.module.declarations if each.op in VARIABLES]
        used = {word for each in code if each.op not in ir.DEBUG_LINES for word in each.operands}
        for variable in variables:
            if initializer := access.initializer_of(variable):
                used.update((variable.result or 0, initializer))
        return [variable for variable in variables if variable.result in used]

    def _allot(self, variable: int, count: int = 1) -> range:
        numbers = range(self._next_window, self._next_window + count)
        self._next_window = numbers.stop
        self._point(variable, numbers)
        return numbers

    def _point(self, variable: int, numbers: range) -> None:
        self.window_numbers[variable] = numbers
        self._context.values[variable] = address(numbers.start)

    def _content_type(self, variable: int) -> int | None:
        """The id of its type. An untyped variable need not have one."""
        definition = self._context.definitions[variable]
        if definition.op == "OpVariable":
            return self._context.type_of(variable).operands[1]
        return definition.operands[1] if len(definition.operands) > 1 else None

    def _declare(self, instruction: Instruction) -> None:
        context, id_ = self._context, instruction.result or 0
        storage = context.type_of(id_).storage
        if content := self._content_type(id_):
            context.pointees[id_] = context.types[content]
        if context.families.lives_in_cells(id_):
            context.variables[id_] = context.pointee(id_).build(lambda kind, offset: context.new_cell())
            context.paths[id_] = CellPath(id_)
        elif storage == "Workgroup" and context.is_decorated(content, "Block"):
            self._declare_workgroup_block(id_)
        elif storage in _OWNERS:
            self._declare_in_batch(id_, _OWNERS[storage])
        elif storage == "PushConstant":
            window = Window(self.push_constants, self.push_constants.size)
            self._machine.windows[self._allot(id_).start] = window
        else:
            self._declare_descriptors(id_)
        if storage == "Input":
            self._declare_built_in(instruction)
        elif storage == "Private":
            self._initializers.append(access.variable(context, instruction))
        elif storage == "Workgroup" and access.initializer_of(instruction):
            self._initializers.append(lambda: self._zero(id_))

    def _zero(self, variable: int) -> None:
        """Vulkan allows workgroup memory no initializer but zeros, which a region holds anyway."""
        region = self._machine.windows[self.window_numbers[variable].start].region
        size = self._context.pointee(variable).size
        region.plane("undefined").reshape(-1, region.stride)[:, :size] = 0

    def _declare_in_batch(self, id_: int, owner: Owner) -> None:
        name = self._context.name(id_, f"a variable of the {owner}")
        size = max(self._context.pointee(id_).size, 1)
        self._per_batch[self._allot(id_).start] = _BatchVariable(name, size, owner)

    def _declare_workgroup_block(self, id_: int) -> None:
        """All blocks in workgroup memory are the same bytes."""
        if self._workgroup_block is None:
            self._workgroup_block = id_
            self._context.has_workgroup_block = True
            self._declare_in_batch(id_, "workgroup")
            return
        numbers = self.window_numbers[self._workgroup_block]
        self._point(id_, numbers)
        size = max(self._context.pointee(id_).size, self._per_batch[numbers.start].size)
        self._per_batch[numbers.start] = _BatchVariable("workgroup memory", size, "workgroup")

    def _declare_descriptors(self, id_: int) -> None:
        context = self._context
        descriptor_set, binding = context.decoration(id_, "DescriptorSet"), context.decoration(id_, "Binding")
        bound = self._bound.get((descriptor_set[0], binding[0])) if descriptor_set and binding else None
        if bound is None:  # a literal that equals its id made it seem used
            return
        kind = bound.descriptor.kind
        is_coherent = context.has_vulkan_memory_model or self._is_decorated(id_, "Coherent", "Volatile")
        # Uniform buffers and sampled images have caches of their own, which a shader's writes do not reach.
        may_alias = kind.startswith("storage") and self._is_decorated(id_, "Aliased")
        windows = [
            replace(
                self._resources.descriptor_window(kind, binding),
                is_descriptor=True,
                reach=DEVICE if is_coherent else WORKGROUP,
                reference=0 if may_alias else id_,
            )
            for binding in bound.elements
        ]
        if self._has_whole_words and bound.descriptor.block:  # as a driver gets them. Regions have the room
            windows = [replace(window, size=round_up(window.size, 4)) for window in windows]
        self._machine.windows |= zip(self._allot(id_, len(windows)), windows, strict=True)
        context.descriptor_counts[id_] = min(len(windows), context.pointee(id_).length or len(windows))
        if context.families.is_written(id_):
            self.written.update(window.region for window in windows)

    def _is_decorated(self, variable: int, *names: str) -> bool:
        """Whether it, or any member of its block, has one of these decorations."""
        context = self._context
        targets = [(variable, -1)]
        if block := self._content_type(variable):
            if context.types[block].kind == "Descriptors":
                block = context.types[block].operands[0]
            targets += [(block, member) for member in range(len(context.types[block].members))]
        return any(context.is_decorated(target, name, member) for target, member in targets for name in names)

    def _declare_built_in(self, instruction: Instruction) -> None:
        context, id_ = self._context, instruction.result or 0
        decoration = context.decoration(id_, "BuiltIn")
        name = enumerant_name("BuiltIn", decoration[0]) if decoration else ""
        if name not in context.stage.entry.builtins:  # only another entry point reads it
            return
        if name not in BUILTINS:
            raise context.unsupported(instruction, f"the built-in {name}")
        write = access.writer(context, instruction, id_)
        self._initializers.append(lambda: write(builtin_value(name, self._machine)))

    def has_aliases(self) -> bool:
        """Whether memory that may be written is shared by variables that must not alias."""
        references: dict[Region, set[int]] = defaultdict(set)
        for window in self._machine.windows.values():
            for region in window.regions:
                references[region].add(window.reference)
        return any(len(references[region]) > 1 for region in self.written)

    def size(self, owner: Owner) -> int:
        """The bytes that each such owner has in memory."""
        return sum(each.size for each in self._per_batch.values() if each.owner == owner)

    def start(self, batch: Batch) -> None:
        machine = self._machine
        for cell in self._context.cells:
            cell.clear()
        for number, (name, size, owner) in self._per_batch.items():
            is_shared = owner == "workgroup"
            region = Region(name, size, owner, copies=batch.group_count if is_shared else batch.count)
            region.unset()
            region.unset_cause = machine.faults.number(Cause(None, f"{name} is read before it is set"))
            machine.windows[number] = Window(region, size, storage=WORKGROUP_MEMORY if is_shared else 0)
        for initialize in self._initializers:
            initialize()
