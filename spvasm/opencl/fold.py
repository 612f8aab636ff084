"""Arithmetic on constants, as the device would do it."""

import math
from collections.abc import Callable
from operator import add, mul, sub, truediv

from spvasm.numbers import float_from_bits, float_to_bits
from spvasm.opencl.types import BOOL, Number
from spvasm.preprocess.condition import ARITHMETIC, COMPARISONS

_FLOAT_ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub, "*": mul, "/": truediv}


def convert(value: int | float, to: Number) -> int | float:
    """Integers wrap and floats round. A float beyond an integer type, which C leaves open, saturates."""
    if to.is_float:
        return from_bits(to_bits(_to_narrowable_double(value) if to.bits < 64 else float(value), to), to)
    if to is BOOL:
        return int(value != 0)
    if isinstance(value, float):
        return 0 if math.isnan(value) else int(min(max(value, to.lowest), to.highest))
    return (value - to.lowest) % (1 << to.bits) + to.lowest


def _to_narrowable_double(value: int | float) -> float:
    """A double that rounds to the same narrower float as the exact value does.

    Rounding a long to double and then to float could differ, so the bits that a double has no room for
    are folded into the last bit that it keeps.
    """
    if isinstance(value, float) or abs(value) < 1 << 53:
        return float(value)
    return float(value & ~0x7FF | (0x800 if value & 0x7FF else 0))


def to_bits(value: int | float, type: Number) -> int:
    return float_to_bits(value, type.bits) if type.is_float else int(value) % (1 << type.bits)


def from_bits(bits: int, type: Number) -> int | float:
    return float_from_bits(bits, type.bits) if type.is_float else convert(bits, type)


def unary(operator: str, type: Number, value: int | float) -> int | float:
    return int(not value) if operator == "!" else convert(-value if operator == "-" else ~int(value), type)


def binary(operator: str, type: Number, a: int | float, b: int | float) -> int | float | None:
    """None for an integer division by zero."""
    if operator in COMPARISONS:
        return int(COMPARISONS[operator](a, b))
    if type.is_float:
        if operator == "/" and b == 0:
            return math.nan if a == 0 or math.isnan(a) else math.copysign(math.inf, a) * math.copysign(1, b)
        return convert(_FLOAT_ARITHMETIC[operator](a, b), type)
    if operator in ("<<", ">>"):
        b = int(b) % type.bits
    elif b == 0 and operator in ("/", "%"):
        return None
    return convert(ARITHMETIC[operator](int(a), int(b)), type)
