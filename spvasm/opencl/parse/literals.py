"""The values and types of numbers, characters and strings."""

import math
import re
from functools import lru_cache

from spvasm.opencl import fold
from spvasm.opencl.tree import Constant
from spvasm.opencl.types import BOOL, CHAR, FLOAT, HALF, INT, LONG, UINT, ULONG, Number
from spvasm.preprocess.condition import character_literal, integer_literal

_DECIMAL = r"(?=\d*+[.e])(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?"
_HEXADECIMAL = r"0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]++)p[-+]?\d++"
_REAL = rf"({_DECIMAL}|{_HEXADECIMAL})([fh]?)"
_CHARACTER_OR_ESCAPE = r"\\[0-7]{1,3}|\\x[\da-fA-F]+|\\.|."


@lru_cache(1024)
def constant(word: str, real: Number) -> Constant | None:
    """None if the word is no literal. `real` is the type of one such as 0.5."""
    if word in ("true", "false"):
        return Constant(BOOL, int(word == "true"))
    if integer := integer_literal(word):
        return _integer(*integer, is_decimal=word[0] != "0")
    if found := re.fullmatch(_REAL, word.lower(), re.ASCII):
        digits, suffix = found.groups()
        type = {"f": FLOAT, "h": HALF, "": real}[suffix]
        return Constant(type, _nearest(digits, type))
    character = character_literal(word)
    return None if character is None else Constant(INT, character)


def _integer(value: int, suffix: str, is_decimal: bool) -> Constant:
    """Its type is the first that holds it, among those that its suffix and base allow."""
    types: tuple[Number, ...] = (INT, LONG, ULONG) if is_decimal else (INT, UINT, LONG, ULONG)
    if "u" in suffix:
        types = (UINT, ULONG)
    bits = 64 if "l" in suffix else 32
    return Constant(next(type for type in types if value <= type.highest and type.bits >= bits), value)


def _nearest(digits: str, type: Number) -> float:
    """The digits become a double first. If that lies halfway between two floats, they are asked again."""
    try:
        double = float.fromhex(digits) if digits.startswith("0x") else float(digits)
    except (OverflowError, ValueError):
        return math.inf
    if type.bits < 64:
        below, above = (fold.convert(math.nextafter(double, way), type) for way in (-math.inf, math.inf))
        if below < above and double == (below + above) / 2 and (excess := _compare(digits, double)):
            return above if excess > 0 else below
    return fold.convert(double, type)


def _compare(digits: str, double: float) -> int:
    """1 if the exact value of the digits is greater than the double, -1 if it is less, and else 0."""
    from decimal import Decimal
    from fractions import Fraction

    exact: Decimal | Fraction
    if digits.startswith("0x"):
        significand, _, exponent = digits.partition("p")
        whole, _, fraction = significand.partition(".")
        exact = int(whole + fraction, 16) * Fraction(2) ** (int(Decimal(exponent)) - 4 * len(fraction))
    else:
        exact = Decimal(digits)
    return (exact > double) - (exact < double)


def characters(word: str) -> list[Constant] | None:
    """The chars of a string literal, as UTF-8. None if it is not closed, or has an escape that C lacks."""
    pieces = re.findall(_CHARACTER_OR_ESCAPE, word[1:])
    if pieces[-1:] != ['"']:
        return None
    codes: list[int] = []
    for piece in pieces[:-1]:
        if not piece.startswith("\\"):
            codes += memoryview(piece.encode(errors="replace")).cast("b")
        elif (code := character_literal(f"'{piece}'")) is not None:
            codes.append(code)
        else:
            return None
    return [Constant(CHAR, code) for code in codes]
