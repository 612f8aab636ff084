"""The memory instructions, over whichever kind of resource they name."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from spvasm.tgsi.program import Fault, Instruction, Opcode, Operand, Resource
from spvasm.tgsi.storage import Constants, Counters, Global, Storage, Words
from spvasm.tgsi.surfaces import open_surface

if TYPE_CHECKING:
    from spvasm.tgsi.context import Context

# The bits of MEMBAR: buffers, atomic counters, images, shared memory.
_FENCED = ("UniformMemory", "UniformMemory", "ImageMemory", "WorkgroupMemory")
_WITHIN_WORKGROUP = 16
_RAW: dict[str, type[Storage]] = {"GLOBAL": Global, "CONST": Constants, "HWATOMIC": Counters}


def _each(context: Context, instruction: Instruction, action: Callable[[Storage], list[int]]) -> list[int]:
    storing = instruction.name not in ("LOAD", "RESQ")

    def act(resource: Resource) -> list[int]:
        if storing and resource.file in ("INPUT", "CONST"):
            raise Fault(f"{resource.name} is read-only", instruction.memory.text)
        if resource.file in ("RES", "IMAGE"):
            return action(open_surface(context, instruction, resource))
        return action(_RAW.get(resource.file, Words)(context, instruction, resource))

    def fits(resource: Resource) -> bool:
        formats = {resource.format, instruction.format} - {None}
        return context.resources.is_bound(resource) and instruction.suits(resource) and len(formats) < 2

    return context.resources.each(instruction.memory, act, storing, fits)


def _address(context: Context, instruction: Instruction) -> list[int]:
    """Read before any branch between resources, as all operands are."""
    operand = instruction.sources[0 if instruction.name == "STORE" else 1]
    return [
        context.registers.read(operand, channel, "u") for channel in range(address_width(instruction.memory))
    ]


@lru_cache(64)
def address_width(memory: Operand) -> int:
    """How many channels of an address a resource may use."""
    if memory.file not in ("RES", "IMAGE"):
        return 1
    targets = [resource.target for resource in memory.resources.values() if resource.target]
    return max(4 if target.multisampled else min(target.coordinates, 3) for target in targets)


def load(context: Context, instruction: Instruction) -> None:
    address, swizzle = _address(context, instruction), instruction.memory.swizzle
    mask = instruction.destinations[0].mask
    wanted = sorted({swizzle[channel] for channel in mask})
    words = _each(context, instruction, lambda storage: storage.load(address, wanted))
    context.registers.write(instruction, [(c, (words[wanted.index(swizzle[c])], "u")) for c in mask])


def store(context: Context, instruction: Instruction) -> None:
    registers, address = context.registers, _address(context, instruction)
    # Mesa writes whole texels to an IMAGE, whatever the mask.
    formatted = instruction.memory.file == "IMAGE" and not any(
        r.raw for r in instruction.memory.resources.values()
    )
    words = {}
    for channel in range(4) if formatted else instruction.memory.mask:
        value = registers.read_any(instruction.sources[1], channel)
        if instruction.saturate:
            value = registers.saturate("f", context.cast(value, "f")), "f"
        words[channel] = context.cast(value, "u")
    _each(context, instruction, lambda storage: storage.store(address, words))


def query(context: Context, instruction: Instruction) -> None:
    context.registers.write_words(instruction, _each(context, instruction, lambda storage: storage.size()))


def atomic(kinds: str, operation: str | Callable[[Context, int, int], int]) -> Opcode:
    """`operation` is an atomic opcode, or gives the new word from the old one and the operand."""

    def update(context: Context, operands: list[int], pointer: int, scope_name: str, held: str) -> int:
        scope = context.scope(scope_name)

        def perform(opcode: str, *words: int) -> int:
            relaxed = [context.word(0)] * max(len(words), 1)  # compare-and-exchange has two orderings
            values = [context.cast((word, "u"), held) for word in words]
            return context.cast((context.op(held, opcode, pointer, scope, *relaxed, *values), held), "u")

        if isinstance(operation, str):
            return perform(operation, *reversed(operands))  # TGSI compares with the first, SPIR-V the last
        return _retry(context, perform, lambda old: operation(context, old, operands[0]))

    def lower(context: Context, instruction: Instruction) -> None:
        address = _address(context, instruction)
        sources = zip(instruction.sources[2:], kinds, strict=True)
        operands = [
            context.cast((context.registers.read(source, 0, kind), kind), "u") for source, kind in sources
        ]
        change = partial(update, context, operands)
        old = _each(context, instruction, lambda storage: [storage.atomic(address, change)])
        context.registers.write_words(instruction, old * 4)

    return Opcode(1, "Mu" + kinds, lower, kinds[0], family="memory")


def _retry(context: Context, perform: Callable[..., int], change: Callable[[int], int]) -> int:
    """Any atomic update, by compare-and-exchange. Gives the old word."""
    function, word = context.function, context.types["u"]
    guess = function.variable(word)
    function.store(guess, perform("OpAtomicLoad"))
    outer, context.casts = context.casts, {}
    with context.loop(needs_top_exit=True) as loop:
        expected = function.load(word, guess)
        found = perform("OpAtomicCompareExchange", change(expected), expected)
        function.store(guess, found)
        loop.break_if(context.op("b", "OpIEqual", found, expected))
    context.casts = outer
    return function.load(word, guess)


def add_floats(context: Context, old: int, operand: int) -> int:
    total = context.op("f", "OpFAdd", context.cast((old, "u"), "f"), context.cast((operand, "u"), "f"))
    return context.cast((total, "f"), "u")


def increment_wrapping(context: Context, old: int, limit: int) -> int:
    return context.select(
        "u", context.op("b", "OpULessThan", old, limit), context.add(old, 1), context.word(0)
    )


def decrement_wrapping(context: Context, old: int, limit: int) -> int:
    return context.op("u", "UMin", context.add(old, -1), limit)


def barrier(context: Context, instruction: Instruction) -> None:
    context.barrier()


def fence(context: Context, instruction: Instruction) -> None:
    flags = 0
    if instruction.name == "MEMBAR":
        flags = context.known.get(context.registers.read(instruction.sources[0], 0, "u"), 0)
    fenced = [name for bit, name in enumerate(_FENCED) if flags >> bit & 1] or list(_FENCED)
    local = flags & _WITHIN_WORKGROUP or fenced == ["WorkgroupMemory"]
    scope = context.scope("Workgroup" if local else "Device")
    semantics = context.module.enumerant("MemorySemantics", "|".join(["AcquireRelease", *fenced]))
    context.function.do("OpMemoryBarrier", scope, context.word(semantics))
