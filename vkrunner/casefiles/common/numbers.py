"""Number literals, one at a time and by the million."""

import re
import struct
from enum import Enum
from itertools import repeat

import numpy as np

from spvasm.errors import quoted
from vkrunner.data.scalars import DType, Number, convert, cut_to_half, type_name, unsigned
from vkrunner.data.values import Array
from vkrunner.errors import CaseError, Location


class Notation(Enum):
    AMBER = "amber"  # 010 is ten, and hex is always a number
    VKRUNNER = "vkrunner"  # 010 is eight, and hex for a float gives its bits


_INTEGER = re.compile(r"[-+]?(?:(0[xX][0-9a-fA-F]{1,300})|(0[0-9]{1,300})|[0-9]{1,300})")
_REAL = re.compile(
    r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)", re.I | re.A
)
_HEX, _OCTAL, _FRACTIONAL = map(re.compile, (r"[-+]?0[xX]", r"[-+]?0[0-9]", r"[^.e]*[.e]"))
_LEADING_ZERO = re.compile(r"[ +-]0[0-9]")


class BadNumber(CaseError):
    """Carries the word, so that the reader of a long block can find its line."""

    def __init__(self, word: str, message: str, where: Location) -> None:
        super().__init__(message, where)
        self.word = word


def parse_number(word: str, notation: Notation, real: bool = False) -> Number | None:
    """The value of a literal, or None. `real` says that it stands for a 32-bit float."""
    match = _INTEGER.fullmatch(word)
    if match is None:
        return float(word) if _REAL.fullmatch(word) else None
    is_vkrunner = notation is Notation.VKRUNNER
    if match[1]:
        number = int(word, 16)
        if real and is_vkrunner:
            return struct.unpack("<f", number.to_bytes(4, "little"))[0] if number >> 32 == 0 else None
        return number
    if match[2] and is_vkrunner and not real:
        return None if set(word) & {"8", "9"} else int(word, 8)
    return int(word)


def parse_array(words: list[str], dtype: DType, where: Location, notation: Notation) -> Array:
    """The words as `dtype`. An integer may fit its width as signed or as unsigned."""
    if dtype == np.float16 and notation is Notation.AMBER:
        return cut_to_half(parse_array(words, np.dtype(np.float32), where, notation), where)
    try:
        return _parse_all(words, dtype, notation)
    except (ValueError, CaseError):
        pass
    while len(words) > 1:  # halving finds the first bad word without a slow pass over the others
        middle = len(words) // 2
        try:
            _parse_all(words[:middle], dtype, notation)
            words = words[middle:]
        except (ValueError, CaseError):
            words = words[:middle]
    fault = (
        "is not a number" if parse_number(words[0], notation) is None else f"does not fit {type_name(dtype)}"
    )
    raise BadNumber(words[0], f"{quoted(words[0])} {fault}", where)


def _parse_all(words: list[str], dtype: DType, notation: Notation) -> Array:
    """Converts the hex, octal and decimal words as a group each. Raises ValueError or CaseError."""
    text = " " + " ".join(words)
    if not text.isascii() or "_" in text:
        raise ValueError
    is_float, is_vkrunner = dtype.kind == "f", notation is Notation.VKRUNNER
    base: int | None  # None: as floats
    if "x" in text or "X" in text:
        pattern, base = _HEX, 16
    elif not is_float and ("." in text or "e" in text):
        pattern, base = _FRACTIONAL, None
    elif not is_float and is_vkrunner and _LEADING_ZERO.search(text):
        pattern, base = _OCTAL, 8
    else:
        return _converted(words, None if is_float else 10, dtype)
    chosen, table = np.fromiter(map(bool, map(pattern.match, words)), bool), np.array(words, object)
    if not chosen.any():
        raise ValueError
    result, as_bits = np.empty(len(words), dtype), is_float and is_vkrunner
    read_as = unsigned(dtype) if as_bits else dtype
    result[chosen] = _converted(table[chosen].tolist(), base, read_as).view(dtype)
    result[~chosen] = _parse_all(table[~chosen].tolist(), dtype, notation)
    return result


def _converted(words: list[str], base: int | None, dtype: DType) -> Array:
    numbers = np.array(list(map(float, words))) if base is None else list(map(int, words, repeat(base)))
    return convert(numbers, dtype, None, either_sign=True)
