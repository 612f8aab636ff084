"""Memory that is addressed in bytes and holds words."""

from collections.abc import Callable
from functools import partial

from spvasm.tgsi.arithmetic import word_index
from spvasm.tgsi.context import Context
from spvasm.tgsi.program import Fault, Instruction, Resource
from spvasm.tgsi.resources import ARRAY_STORAGE

# An atomic update: from a pointer, a scope and the kind of integer pointed to, the old word.
Change = Callable[[int, str, str], int]


class Storage:
    """One instruction's access to one resource. Addresses and data are ids of words."""

    def __init__(self, context: Context, instruction: Instruction, resource: Resource) -> None:
        self.context = context
        self.instruction = instruction
        self.resource = resource

    def refusal(self) -> Fault:
        problem = f"{self.instruction.name} cannot be used on {self.resource.name}"
        return Fault(problem, self.instruction.memory.text)

    def load(self, address: list[int], channels: list[int]) -> list[int]:
        raise self.refusal()

    def store(self, address: list[int], words: dict[int, int]) -> list[int]:
        """Gives an empty list, so that it can be a case of `Values.choose` like the others."""
        raise self.refusal()

    def atomic(self, address: list[int], change: Change) -> int:
        raise self.refusal()

    def size(self) -> list[int]:
        raise self.refusal()


class Words(Storage):
    """A buffer, or local or private memory. Channel c is the word c places after the address."""

    element = 0  # which buffer of GLOBAL

    def first(self, address: list[int]) -> int:
        """The index of the word at an address."""
        return word_index(self.context, address[0])

    def pointer(self, index: int, storing: bool) -> int:
        context, space = self.context, self.resource.name
        if space not in ARRAY_STORAGE:
            size = context.options.buffer_sizes.get(space)
            if storing and size is not None and not context.literal:
                index = context.with_word("UMin", index, min((size + 3) // 4, 0xFFFFFFFF))
            return context.resources.word(context.resources.buffer(space, self.element), index)
        array, length = context.resources.array(space)
        index = context.confine(index, length, storing)
        return context.function.access(ARRAY_STORAGE[space], context.types["u"], array, index)

    def load(self, address: list[int], channels: list[int]) -> list[int]:
        context, first = self.context, self.first(address)
        pointers = [self.pointer(context.add(first, channel), storing=False) for channel in channels]
        # Shared memory cannot be decorated Volatile, and an atomic load would hide a race.
        if self.resource.name == "LOCAL" and "LOCAL" in context.usage.volatile and not context.literal:
            scope = context.scope("Workgroup")
            return [context.op("u", "OpAtomicLoad", pointer, scope, context.word(0)) for pointer in pointers]
        return [context.function.load(context.types["u"], pointer) for pointer in pointers]

    def store(self, address: list[int], words: dict[int, int]) -> list[int]:
        context, first = self.context, self.first(address)
        for channel, word in words.items():
            context.function.store(self.pointer(context.add(first, channel), storing=True), word)
        return []

    def atomic(self, address: list[int], change: Change) -> int:
        if self.resource.name == "PRIVATE":
            raise self.refusal()
        scope = "Workgroup" if self.resource.name == "LOCAL" else "Device"
        return change(self.pointer(self.first(address), storing=True), scope, "u")

    def size(self) -> list[int]:
        context, name = self.context, self.resource.name
        if name in ARRAY_STORAGE:
            length = context.resources.array(name)[1]
        else:
            length = context.op("u", "OpArrayLength", context.resources.buffer(name), 0)
        return [context.with_word("OpShiftLeftLogical", length, 2), *[context.word(0)] * 3]


class Counters(Words):
    """HWATOMIC: the register names the word, and the address is not used."""

    def __init__(self, context: Context, instruction: Instruction, resource: Resource) -> None:
        super().__init__(context, instruction, resource)
        if instruction.memory.indirect and instruction.memory.dimension_indirect:
            raise Fault("only one index of HWATOMIC can be indirect", instruction.memory.text)

    def first(self, address: list[int]) -> int:
        return self.context.registers.index(self.instruction.memory.index, self.instruction.memory.indirect)


class Constants(Words):
    def load(self, address: list[int], channels: list[int]) -> list[int]:
        context, first = self.context, self.first(address)
        words = []
        for index in (context.add(first, channel) for channel in channels):
            register = context.with_word("OpShiftRightLogical", index, 2)
            lane = context.with_word("OpBitwiseAnd", index, 3)
            words.append(context.resources.constant(self.resource, register, lane))
        return words

    def size(self) -> list[int]:
        context = self.context
        return [context.word(16 * context.program.lengths[self.resource.name]), *[context.word(0)] * 3]


class Global(Storage):
    """Global memory: the address picks one of its buffers."""

    def _within(self, address: list[int], action: Callable[[Words, list[int]], list[int]]) -> list[int]:
        context = self.context
        buffers = context.options.global_buffers
        if buffers is None:
            return action(Words(context, self.instruction, self.resource), address)
        if not buffers:
            raise Fault(
                "the program uses global memory, but GLOBAL has no buffer", self.instruction.memory.text
            )

        def case(element: int, offset: int) -> list[int]:
            buffer = Words(context, self.instruction, self.resource)
            buffer.element = element
            return action(buffer, [offset])

        if context.literal:
            # An address outside every buffer becomes an access past the end of the nearest one below it.
            by_start = sorted(enumerate(buffers), key=lambda numbered: numbered[1])
            selector, cases = context.word(by_start[0][0]), {}
            for element, (start, _) in by_start:
                reaches = context.compare("OpUGreaterThanEqual", address[0], start)
                selector = context.select("u", reaches, context.word(element), selector)
                cases[element] = partial(case, element, context.add(address[0], -start))
            return context.choose(selector, cases)

        selector, cases = context.word(len(buffers)), {}
        for element, (start, size) in enumerate(buffers):
            offset = context.add(address[0], -start)
            is_inside = context.compare("OpULessThan", offset, size)
            selector = context.select("u", is_inside, context.word(element), selector)
            cases[element] = partial(case, element, offset)
        return context.choose(selector, cases, partial(context.missed, self.instruction.name != "LOAD"))

    def load(self, address: list[int], channels: list[int]) -> list[int]:
        return self._within(address, lambda buffer, offset: buffer.load(offset, channels))

    def store(self, address: list[int], words: dict[int, int]) -> list[int]:
        return self._within(address, lambda buffer, offset: buffer.store(offset, words))

    def atomic(self, address: list[int], change: Change) -> int:
        return self._within(address, lambda buffer, offset: [buffer.atomic(offset, change)])[0]
