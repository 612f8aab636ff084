"""Number literals, one at a time and by the million."""

import re
import struct
from enum import Enum
from itertools import repeat

import numpy as np

from vkrunner.data.scalars import DType, Number, convert, type_name, unsigned
from vkrunner.data.values import Array
from vkrunner.errors import CaseError, Location


class Notation(Enum):
    AMBER = "amber"  # 010 is ten, and hex is always a number
    VKRUNNER = "vkrunner"  # 010 is eight, and hex for a float gives its bits


_INTEGER = re.compile(r"[-+]?(?:(0[xX][0-9a-fA-F]{1,300})|(0[0-9]{1,300})|[0-9]{1,300})")
_REAL = re.compile(
    r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)", re.I | re.A
)
_LEADING_ZERO = re.compile(r"[ +-]0[0-9]")


class BadNumber(CaseError):
    """Carries the word, so that the reader of a long block can find its line."""

    def __init__(self, word: str, message: str, where: Location) -> None:
        super().__init__(message, where)
        self.word = word


def shown(word: str) -> str:
    """A word of the script, for a message."""
    return ascii(word if len(word) <= 60 else word[:57] + "...")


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
        return _cut_to_half(parse_array(words, np.dtype(np.float32), where, notation), where)
    try:
        return convert(_parse_plain(words, dtype, notation), dtype, where, either_sign=True)
    except (ValueError, CaseError):
        # A rare spelling, or a mistake. Halving finds it without a slow pass over all the others.
        if len(words) == 1:
            return _parse_one(words[0], dtype, where, notation)
        size = len(words) // 2 if len(words) > 64 else 1
        pieces = (words[start : start + size] for start in range(0, len(words), size))
        return np.concatenate([parse_array(piece, dtype, where, notation) for piece in pieces])


def _cut_to_half(singles: Array, where: Location) -> Array:
    """Amber rounds towards zero, and the CTS's tolerances count on the inputs that it then gets."""
    halves = convert(singles, np.dtype(np.float16), where)
    halves.view(np.uint16)[np.abs(halves) > np.abs(singles)] -= 1
    return halves


def _parse_plain(words: list[str], dtype: DType, notation: Notation) -> Array | list[int]:
    """The common spellings, through Python's own conversions. Raises ValueError for any other."""
    text = " " + " ".join(words)
    if not text.isascii() or "_" in text:
        raise ValueError
    if dtype.kind == "f":
        return np.array(list(map(float, words)))
    if "x" in text:
        return list(map(int, words, repeat(0)))
    if notation is Notation.VKRUNNER and _LEADING_ZERO.search(text):
        raise ValueError
    return list(map(int, words))


def _parse_one(word: str, dtype: DType, where: Location, notation: Notation) -> Array:
    number = parse_number(word, notation)
    if number is None:
        raise BadNumber(word, f"{shown(word)} is not a number", where)
    is_bits = dtype.kind == "f" and notation is Notation.VKRUNNER and word.startswith("0x")
    try:
        return convert(number, unsigned(dtype) if is_bits else dtype, where, either_sign=True).view(dtype)
    except CaseError:
        raise BadNumber(word, f"{shown(word)} does not fit {type_name(dtype)}", where) from None
