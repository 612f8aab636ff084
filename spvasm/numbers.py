"""Arithmetic on sizes and bit patterns that several packages need."""

import math
import struct

_FLOATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def float_to_bits(value: float, width: int) -> int:
    """The bit pattern of the nearest float of that width. A value that is too large gives infinity."""
    try:
        data = _FLOATS[width].pack(value)
    except OverflowError:
        data = _FLOATS[width].pack(math.copysign(math.inf, value))
    return int.from_bytes(data, "little")


def float_from_bits(bits: int, width: int) -> float:
    return float(_FLOATS[width].unpack(bits.to_bytes(width // 8, "little"))[0])
