"""The variables and descriptors behind a program's resources, each made on first use."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from spvasm.interface import DescriptorKind
from spvasm.tgsi.interface import Binding
from spvasm.tgsi.program import BUFFERED_FILES, Fault, Instruction, Operand, Resource

if TYPE_CHECKING:
    from spvasm.tgsi.context import Context

_ORDER = ("RES", "BUFFER", "CONST", "HWATOMIC", "IMAGE", "SVIEW", "SAMP", "INPUT", "GLOBAL", "ALARM")
_DEFAULT_WORDS = {"LOCAL": 1024, "PRIVATE": 64}
_MAX_BYTES = 1 << 20  # of local or private memory


class Usage:
    """What the reachable code does to each resource, by name."""

    def __init__(self, instructions: Iterable[Instruction]) -> None:
        self.written: set[str] = set()
        self.atomic: set[str] = set()
        self.coherent: set[str] = set()
        self.volatile: set[str] = set()
        self.names: set[str] = set()  # of the opcodes
        self.subgroups = False
        self._shared: dict[Operand, bool] = {}
        for instruction in instructions:
            self.names.add(instruction.name)
            if instruction.opcode.family == "memory":
                self._note(instruction)
            elif instruction.opcode.family == "subgroup":
                self.subgroups = True
        if not self.names.isdisjoint(("BARRIER", "MEMBAR", "MFENCE", "LFENCE", "SFENCE")):
            self.coherent |= self.written

    def _note(self, instruction: Instruction) -> None:
        names = [resource.name for resource in instruction.memory.resources.values()]
        if instruction.name not in ("LOAD", "RESQ"):
            self.written.update(names)
        if instruction.name.startswith("ATOM"):
            self.atomic.update(names)
        if "VOLATILE" in instruction.qualifiers:
            self.volatile.update(names)
        if "COHERENT" in instruction.qualifiers:
            self.coherent.update(names)

    def shares(self, instruction: Instruction) -> bool:
        """Whether it touches memory that the program writes and other invocations see."""
        if instruction.opcode.family != "memory" or instruction.name == "RESQ":
            return False
        operand = instruction.memory
        if operand not in self._shared:
            names = {resource.name for resource in operand.resources.values()} - {"PRIVATE"}
            self._shared[operand] = not self.written.isdisjoint(names)
        return self._shared[operand]


class Resources:
    def __init__(self, context: Context, usage: Usage) -> None:
        self.context = context
        self.usage = usage
        self._descriptors: dict[Binding, int] = {}  # the bindings are numbered last
        self._reach: dict[str, int] = {}  # bytes of each CONST buffer that may be read
        self._buffers: dict[tuple[str, int, str], int] = {}
        self._block = self._pointer = 0  # the types of a storage buffer and of a pointer into it
        self._types: dict[int, int] = {}
        self._arrays: dict[str, tuple[int, int]] = {}

    def each(
        self,
        operand: Operand,
        action: Callable[[Resource], list[int]],
        storing: bool = False,
        eligible: Callable[[Resource], bool] | None = None,
    ) -> list[int]:
        """Act on the resource that an operand names.

        An indirect index, which may differ between invocations, chooses among the `eligible` ones: by
        default, those that are bound.
        """
        context = self.context
        if operand.file in BUFFERED_FILES:
            base, indirect = operand.dimension, operand.dimension_indirect
        else:
            base, indirect = operand.index, operand.indirect
        if indirect is None:
            return action(operand.resources[base])
        eligible = eligible or self.is_bound
        cases = {
            index: partial(action, resource)
            for index, resource in operand.resources.items()
            if eligible(resource)
        }
        if not cases:
            raise Fault(f"no {operand.file} register that fits is bound", operand.text)
        return context.choose(
            context.registers.index(base, indirect), cases, context.stray if storing else None
        )

    def is_bound(self, resource: Resource) -> bool:
        bound = self.context.options.bound
        return bound is None or resource.name in bound or resource.file in ("LOCAL", "PRIVATE")

    def descriptor(self, binding: Binding, storage: str, pointee: int) -> int:
        variable = self._descriptors.get(binding)
        if variable is None:
            module, name = self.context.module, binding.register
            variable = self._descriptors[binding] = module.variable(storage, pointee, name=name)
            self._types[variable] = pointee
            if binding.kind.startswith("storage"):
                module.decorate(variable, "Aliased")  # one buffer may be bound to several registers
                if name in self.usage.volatile:
                    module.decorate(variable, "Volatile")
                if name in self.usage.coherent or name in self.usage.volatile:
                    module.decorate(variable, "Coherent")
        elif self._types[variable] != pointee:
            raise Fault(f"{binding.register} is used with two different targets or formats")
        return variable

    def image(self, register: str, kind: DescriptorKind, image_type: int) -> int:
        """The variable of an image or texel buffer."""
        return self.descriptor(Binding(0, register, kind), "UniformConstant", image_type)

    def buffer(self, register: str, element: int = 0, alarm: str = "") -> int:
        """A storage buffer of words."""
        key = (register, element, alarm)
        if key not in self._buffers:
            module, word = self.context.module, self.context.types["u"]
            if not self._buffers:
                self._block = module.struct([module.runtime_array(word, 4)], [0], block=True)
                self._pointer = module.pointer("StorageBuffer", word)
            binding = Binding(0, register, "storage_buffer", element, None, alarm)
            self._buffers[key] = self.descriptor(binding, "StorageBuffer", self._block)
        return self._buffers[key]

    def word(self, buffer: int, index: int) -> int:
        """A pointer into a storage buffer."""
        context = self.context
        return context.function.op("OpAccessChain", self._pointer, buffer, context.word(0), index)

    def array(self, space: str) -> tuple[int, int]:
        """The variable of LOCAL or PRIVATE memory, and its length in words."""
        if space not in self._arrays:
            context = self.context
            size = context.options.local_memory if space == "LOCAL" else context.options.private_memory
            if size is not None and not 0 < size <= _MAX_BYTES:
                name = space.lower()
                hint = f"from 1 to {_MAX_BYTES} bytes; a case gives it as memory: {{{name}: BYTES}}"
                raise Fault(f"{name} memory needs a size {hint}")
            words = None if size is None else (size + 3) // 4
            length = context.parameter(f"words of {space.lower()} memory", words, _DEFAULT_WORDS[space])
            array = context.module.array_sized_by(context.types["u"], length)
            variable = context.module.variable(
                "Workgroup" if space == "LOCAL" else "Private", array, name=space
            )
            self._arrays[space] = variable, length
        return self._arrays[space]

    def constant(self, resource: Resource, index: int, channel: int) -> int:
        """A word of a CONST buffer; zero past its declared end."""
        context = self.context
        module, word, length = context.module, context.types["u"], context.program.lengths[resource.name]
        block = module.struct([module.array(context.types["u4"], length, 16)], [0], block=True)
        variable = self.descriptor(Binding(0, resource.name, "uniform_buffer"), "Uniform", block)
        safe = context.confine(index, context.word(length), storing=False)
        reach = 16 * context.known.get(safe, length - 1) + 4 * context.known.get(channel, 0) + 4
        self._reach[resource.name] = max(reach, self._reach.get(resource.name, 0))
        path = (context.word(0), safe, channel)
        value = context.function.load(word, context.function.access("Uniform", word, variable, *path))
        if safe == index:
            return value
        return context.select("u", context.op("b", "OpIEqual", safe, index), value, context.word(0))

    def alarm(self, condition: int, message: str) -> None:
        context = self.context
        with context.function.if_(condition):
            pointer = self.word(self.buffer("ALARM", alarm=message), context.word(0))
            context.function.store(pointer, context.word(1))

    def number(self) -> tuple[Binding, ...]:
        """Number the descriptors from 0, by file and index."""

        def rank(binding: Binding) -> tuple[int, int]:
            file, _, index = binding.register.partition("[")
            return _ORDER.index(file), int(index[:-1] or binding.element)

        numbered = []
        for number, binding in enumerate(sorted(self._descriptors, key=rank)):
            self.context.module.decorate(self._descriptors[binding], "DescriptorSet", 0)
            self.context.module.decorate(self._descriptors[binding], "Binding", number)
            numbered.append(Binding(number, *binding[1:-1], self._reach.get(binding.register, 0)))
        return tuple(numbered)
