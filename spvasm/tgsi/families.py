"""The ways in which an opcode maps the channels of its sources to those of its destination.

Each helper takes a signature, such as "float, word -> float", and gives a row for the opcode table.
"""

from collections.abc import Callable
from functools import cache

from spvasm.tgsi.arithmetic import Compute, split_double
from spvasm.tgsi.context import Context
from spvasm.tgsi.program import Instruction, Opcode
from spvasm.tgsi.values import Value, Values

# A word of a signature → its letter in the code. Those of numbers are the kinds of `values`.
KINDS = {
    "word": "u",
    "float": "f",
    "double": "d",
    "long": "l",
    "bool": "b",
    "any": "x",  # a word that is only moved. Its modifiers are those of floats
    "memory": "M",  # or an image
    "view": "V",
    "sampler": "S",
}


@cache
def kinds_of(signature: str) -> tuple[str, str]:
    """The letters of the sources, and those of the results."""
    sources, _, results = signature.replace(",", " ").partition("->")
    return "".join(KINDS[word] for word in sources.split()), "".join(KINDS[word] for word in results.split())


def custom(
    signature: str,
    lower: Callable[[Context, Instruction], None] | None,
    family: str = "",
    *,
    componentwise: bool = False,
    optional: int = 0,
) -> Opcode:
    """An opcode whose function reads the sources and writes the destinations itself."""
    sources, results = kinds_of(signature)
    return Opcode(sources, results, lower, family, componentwise, optional)


def _computation(operation: str | Compute) -> Compute:
    """An operation is a function, or the name of one SPIR-V instruction."""
    if not isinstance(operation, str):
        return operation

    def compute(v: Values, kind: str, *operands: int) -> int:
        return v.op(kind, operation, *operands)

    def compute_integer(v: Values, kind: str, *operands: int) -> int:
        """Most instructions come this way. It is quicker, since _PRECISE means nothing to integers."""
        return v.function.op(operation, v.types[kind], *operands)

    return compute_integer if operation.startswith("Op") and not operation.startswith("OpF") else compute


def _read(context: Context, instruction: Instruction, channel: int, kinds: str) -> list[int]:
    """One channel of every source."""
    registers = context.registers
    return [registers.read(source, channel, kinds[place]) for place, source in enumerate(instruction.sources)]


def each(signature: str, operation: str | Compute, family: str = "") -> Opcode:
    """Each channel from the same channel of the sources."""
    kinds, result = kinds_of(signature)
    compute = _computation(operation)

    def lower(context: Context, instruction: Instruction) -> None:
        results = []
        for channel in instruction.destinations[0].mask:
            value = compute(context, result, *_read(context, instruction, channel, kinds))
            results.append((channel, (value, result)))
        context.registers.write(instruction, results)

    return custom(signature, lower, family, componentwise=True)


def scalar(signature: str, operation: str | Compute) -> Opcode:
    """One result, from x of the sources, in every channel."""
    kinds, result = kinds_of(signature)
    compute = _computation(operation)

    def lower(context: Context, instruction: Instruction) -> None:
        value = compute(context, result, *_read(context, instruction, 0, kinds))
        context.registers.write(instruction, [(c, (value, result)) for c in instruction.destinations[0].mask])

    return custom(signature, lower)


def whole(signature: str, compute: Callable[..., list[int]], reads: int = 4, family: str = "") -> Opcode:
    """`compute` takes the first `reads` channels of each source. Its results repeat to fill four channels."""
    kinds, result = kinds_of(signature)

    def lower(context: Context, instruction: Instruction) -> None:
        read = context.registers.read
        sources = zip(instruction.sources, kinds, strict=True)
        vectors = [[read(source, channel, kind) for channel in range(reads)] for source, kind in sources]
        values = compute(context, *vectors)
        mask = instruction.destinations[0].mask
        context.registers.write(instruction, [(c, (values[c % len(values)], result)) for c in mask])

    return custom(signature, lower, family)


def _wide_results(
    context: Context, instruction: Instruction, half: int, value: int
) -> list[tuple[int, Value]]:
    kind = instruction.opcode.result
    if instruction.saturate:
        value = context.registers.saturate(kind, value)
    words = enumerate(context.halves(kind, value), 2 * half)
    return [(channel, (word, "u")) for channel, word in words if channel in instruction.destinations[0].mask]


def _halves(instruction: Instruction) -> list[int]:
    return sorted({channel // 2 for channel in instruction.destinations[0].mask})


def wide(signature: str, operation: str | Compute, second: int = 1) -> Opcode:
    """Two 64-bit results, in xy and zw. They take a 32-bit source from x and from the channel `second`."""
    kinds, result = kinds_of(signature)
    compute = _computation(operation)

    def lower(context: Context, instruction: Instruction) -> None:
        results = []
        for half in _halves(instruction):
            operands = [
                context.registers.read(source, half * (2 if kind in "dl" else second), kind)
                for source, kind in zip(instruction.sources, kinds, strict=True)
            ]
            results += _wide_results(context, instruction, half, compute(context, result, *operands))
        context.registers.write(instruction, results)

    return custom(signature, lower)


def narrow(signature: str, operation: str | Compute) -> Opcode:
    """32-bit results from xy and zw of 64-bit sources.

    A conversion fills the first two enabled channels. A comparison fills one channel of each half.
    """
    kinds, result = kinds_of(signature)
    compute = _computation(operation)

    def lower(context: Context, instruction: Instruction) -> None:
        mask = instruction.destinations[0].mask
        places = dict(enumerate(mask[:2]))
        if result == "b" and mask != (0, 1):
            places = {channel // 2: channel for channel in reversed(mask)}
        results = []
        for half, channel in places.items():
            value = compute(context, result, *_read(context, instruction, 2 * half, kinds))
            results.append((channel, (value, result)))
        context.registers.write(instruction, results)

    return custom(signature, lower)


def move(context: Context, instruction: Instruction) -> None:
    read, source = context.registers.read_any, instruction.sources[0]
    context.registers.write(instruction, [(c, read(source, c)) for c in instruction.destinations[0].mask])


def move_if(context: Context, instruction: Instruction) -> None:
    registers = context.registers
    test, first, second = instruction.sources
    results = []
    for channel in instruction.destinations[0].mask:
        a, b = registers.read_any(first, channel), registers.read_any(second, channel)
        (_, kind), (_, other_kind) = a, b
        if kind != other_kind or kind == "k":
            kind = "u"
        operands = (registers.read(test, channel, "b"), context.cast(a, kind), context.cast(b, kind))
        results.append((channel, (context.function.op("OpSelect", context.types[kind], *operands), kind)))
    registers.write(instruction, results)


def fraction_and_exponent(context: Context, instruction: Instruction) -> None:
    significand, exponent = split_double(context, context.registers.read(instruction.sources[0], 0, "d"))
    results = []
    for half in _halves(instruction):
        results += _wide_results(context, instruction, half, significand)
    context.registers.write(instruction, results)
    exponents = [(channel, (exponent, "u")) for channel in instruction.destinations[1].mask]
    context.registers.write(instruction, exponents, which=1)
