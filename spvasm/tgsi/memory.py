"""The memory instructions, over whichever kind of resource they name."""

from collections.abc import Callable
from functools import partial

from spvasm.tgsi.context import Context
from spvasm.tgsi.families import custom, kinds_of
from spvasm.tgsi.program import Fault, Instruction, Opcode, Operand, Resource
from spvasm.tgsi.storage import Constants, Counters, Global, Storage, Words
from spvasm.tgsi.surfaces import open_surface

ALL_MEMORY = ("UniformMemory", "ImageMemory", "WorkgroupMemory")
# A flag of MEMBAR → the files whose accesses it orders.
_FENCED_FILES = {1: ("BUFFER", "GLOBAL"), 2: ("HWATOMIC", "BUFFER"), 4: ("IMAGE", "RES"), 8: ("LOCAL",)}
_WITHIN_WORKGROUP = 16
# An image that the shader converts itself lies in a buffer, so it is in either class of memory.
_MEMORY_OF_FILE = {
    "LOCAL": ("WorkgroupMemory",),
    **dict.fromkeys(("IMAGE", "RES"), ("ImageMemory", "UniformMemory")),
}
_LITERAL_ORDERS = {"LFENCE": "Acquire", "SFENCE": "Release"}
_RAW: dict[str, type[Storage]] = {"GLOBAL": Global, "CONST": Constants, "HWATOMIC": Counters}


def _on_storage(
    context: Context, instruction: Instruction, action: Callable[[Storage], list[int]]
) -> list[int]:
    """Act on the storage behind the instruction's resource."""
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

    return context.registers.with_resource(instruction.memory, act, storing, fits)


def _address(context: Context, instruction: Instruction) -> list[int]:
    """Like every operand, it is read before the branch that an indirect resource needs."""
    operand = instruction.sources[0 if instruction.name == "STORE" else 1]
    width = address_width(instruction.memory)
    return [context.registers.read(operand, channel, "u") for channel in range(width)]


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
    words = _on_storage(context, instruction, lambda storage: storage.load(address, wanted))
    context.registers.write(instruction, [(c, (words[wanted.index(swizzle[c])], "u")) for c in mask])


def store(context: Context, instruction: Instruction) -> None:
    registers, address = context.registers, _address(context, instruction)
    # Mesa writes whole texels to an IMAGE, whatever the mask.
    memory = instruction.memory
    formatted = memory.file == "IMAGE" and not any(resource.raw for resource in memory.resources.values())
    words = {}
    for channel in range(4) if formatted else memory.mask:
        value = registers.read_any(instruction.sources[1], channel)
        if instruction.saturate:
            value = registers.saturate("f", context.cast(value, "f")), "f"
        words[channel] = context.cast(value, "u")
    _on_storage(context, instruction, lambda storage: storage.store(address, words))


def query(context: Context, instruction: Instruction) -> None:
    sizes = _on_storage(context, instruction, lambda storage: storage.size())
    context.registers.write_words(instruction, sizes)


def atomic(signature: str, operation: str | Callable[[Context, int, int], int]) -> Opcode:
    """`operation` is an atomic opcode, or gives the new word from the old one and the operand."""
    source_kinds, _ = kinds_of(signature)
    kinds = source_kinds[2:]  # after the resource and the address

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
        old = _on_storage(context, instruction, lambda storage: [storage.atomic(address, change)])
        context.registers.write_words(instruction, old * 4)

    return custom(signature, lower, family="memory")


def _retry(context: Context, perform: Callable[..., int], change: Callable[[int], int]) -> int:
    """Any atomic update, by compare-and-exchange. Gives the old word."""
    function, word = context.function, context.types["u"]
    guess = function.variable(word)
    function.store(guess, perform("OpAtomicLoad"))
    outer, context.casts = context.casts, {}
    with context.loop(needs_idle_exit=True) as loop:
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
    is_below = context.op("b", "OpULessThan", old, limit)
    return context.select("u", is_below, context.add(old, 1), context.word(0))


def decrement_wrapping(context: Context, old: int, limit: int) -> int:
    """Zero wraps round to the largest word, so one minimum serves for both ends."""
    return context.op("u", "UMin", context.add(old, -1), limit)


def ordered_by_barrier(context: Context) -> tuple[str, ...]:
    """Like GLSL's barrier, BARRIER orders shared memory. Programs of 2012 rely on it for the rest too.

    A driver is asked to order everything, which is always safe.
    """
    if not context.is_compute:
        return ()
    return ("WorkgroupMemory",) if context.literal and not context.program.legacy else ALL_MEMORY


def barrier(context: Context, instruction: Instruction) -> None:
    context.barrier(*ordered_by_barrier(context))


def fence(context: Context, instruction: Instruction) -> None:
    """MEMBAR has flags that say what it orders. The fences of 2012 name a resource."""
    files: list[str] = []
    flags = 0
    if instruction.name == "MEMBAR":
        flags = context.known.get(context.registers.read(instruction.sources[0], 0, "u"), 0)
        files = [file for flag, fenced in _FENCED_FILES.items() if flags & flag for file in fenced]
    elif context.literal:
        files = [resource.file for resource in instruction.memory.resources.values()]
    memories = {memory for file in files for memory in _MEMORY_OF_FILE.get(file, ("UniformMemory",))}
    memories = memories or set(ALL_MEMORY)
    is_local = bool(flags & _WITHIN_WORKGROUP) or memories == {"WorkgroupMemory"}
    if not context.is_compute:
        memories, is_local = memories - {"WorkgroupMemory"}, False
    order = _LITERAL_ORDERS.get(instruction.name, "AcquireRelease") if context.literal else "AcquireRelease"
    if memories:
        scope = context.scope("Workgroup" if is_local else "Device")
        context.function.do("OpMemoryBarrier", scope, context.semantics(order, *sorted(memories)))
