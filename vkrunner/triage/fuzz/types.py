"""The GLSL types that a random program uses."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple


class Scalar(NamedTuple):
    name: str
    vector: str  # the name of a vector, without its length
    kind: str  # signed, unsigned, float or bool
    bits: int
    feature: str = ""  # what a device needs to compute with it
    storage_feature: str = ""  # and to keep it in a buffer


BOOL = Scalar("bool", "bvec", "bool", 32)
UINT = Scalar("uint", "uvec", "unsigned", 32)
INT = Scalar("int", "ivec", "signed", 32)
SCALARS = (
    BOOL,
    UINT,
    INT,
    Scalar("float", "vec", "float", 32),
    Scalar("uint8_t", "u8vec", "unsigned", 8, "shaderInt8", "storageBuffer8BitAccess"),
    Scalar("int8_t", "i8vec", "signed", 8, "shaderInt8", "storageBuffer8BitAccess"),
    Scalar("uint16_t", "u16vec", "unsigned", 16, "shaderInt16", "storageBuffer16BitAccess"),
    Scalar("int16_t", "i16vec", "signed", 16, "shaderInt16", "storageBuffer16BitAccess"),
    Scalar("uint64_t", "u64vec", "unsigned", 64, "shaderInt64"),
    Scalar("int64_t", "i64vec", "signed", 64, "shaderInt64"),
    Scalar("float16_t", "f16vec", "float", 16, "shaderFloat16", "storageBuffer16BitAccess"),
    Scalar("double", "dvec", "float", 64, "shaderFloat64"),
)


class Value(NamedTuple):
    """A scalar or a vector."""

    scalar: Scalar
    length: int = 1

    def __str__(self) -> str:
        return self.scalar.name if self.length == 1 else f"{self.scalar.vector}{self.length}"


class Array(NamedTuple):
    element: "Type"
    length: int

    def __str__(self) -> str:
        name, bracket, lengths = str(self.element).partition("[")
        return f"{name}[{self.length}]{bracket}{lengths}"


class Struct(NamedTuple):
    name: str
    members: dict[str, "Type"]

    def __str__(self) -> str:
        return self.name


Type = Value | Array | Struct
WORD = Value(UINT)
CONDITION = Value(BOOL)


def parts(type_: Array | Struct) -> list[tuple[str, Type]]:
    """Each element or member, after the text that selects it."""
    if isinstance(type_, Array):
        return [(f"[{index}]", type_.element) for index in range(type_.length)]
    return [(f".{name}", member) for name, member in type_.members.items()]


def leaves(text: str, type_: Type) -> Iterator[tuple[str, Value]]:
    """Every scalar and vector in the variable `text`."""
    if isinstance(type_, Value):
        yield text, type_
    else:
        for selector, part in parts(type_):
            yield from leaves(text + selector, part)


def edge_bits(random: Random, bits: int) -> int:
    """A bit pattern of the kind that optimizers treat specially, or now and then any other."""
    power = 1 << random.choice((bits - 1, bits // 2, bits // 2 - 1, 7, random.randrange(bits)))
    near_power = (power, power, power - 1, power + 1, -power)
    others = (0, 1, 2, -1, random.randrange(40), random.getrandbits(bits))
    return random.choice(near_power + others) % (1 << bits)


def literal(type_: Value, number: int | float) -> str:
    """An integer wraps to the type."""
    scalar = type_.scalar
    if scalar.kind == "bool":
        text = "true" if number else "false"
    elif scalar.kind == "float":
        text = str(float(number))
    else:
        unsigned, long = "u" if scalar.kind == "unsigned" else "", "l" if scalar.bits == 64 else ""
        text = _digits(scalar, int(number)) + unsigned + long
    has_its_type = type_.length == 1 and (scalar.bits == 32 or text.endswith("l"))
    if not has_its_type:
        return f"{type_}({text})"
    return f"({text})" if text.startswith("-") else text


def _digits(scalar: Scalar, number: int) -> str:
    """Small numbers in decimal, and others as their bits."""
    pattern = number % (1 << scalar.bits)
    is_negative = scalar.kind == "signed" and pattern >> (scalar.bits - 1)
    value = pattern - (1 << scalar.bits) if is_negative else pattern
    return str(value) if abs(value) < 256 else hex(pattern)
