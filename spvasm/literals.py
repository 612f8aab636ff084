"""Literal numbers and strings, from text to words and back.

A literal gives the same bits as in spirv-as, even where spirv-as does not round to the nearest value.
"""

import math
import struct

from spvasm.binary import MAX_WORDS, string_words
from spvasm.errors import Error, quoted

_DIGITS = {8: "01234567", 10: "0123456789", 16: "0123456789abcdefABCDEF"}
_SINGLE = struct.Struct("<f")
_DOUBLE = struct.Struct("<d")


def parse_integer(token: str) -> int | None:
    """An integer as C writes it, in decimal, octal or hexadecimal; None for anything else."""
    digits = token[1:] if token.startswith(("+", "-")) else token
    base = 8 if digits.startswith("0") else 10
    if digits.startswith(("0x", "0X")):
        base, digits = 16, digits[2:]
    if not digits or digits.lstrip(_DIGITS[base]):
        return None
    # Forty digits already overflow every type, and longer ones take quadratic time.
    value = int(digits.lstrip("0")[:40] or "0", base)
    return -value if token[0] == "-" else value


def parse_string(token: str) -> tuple[int, ...]:
    if len(token) < 2 or token[0] != '"' or token[-1] != '"':
        unclosed = token.startswith('"') and token.count('"') == 1
        raise Error("this string is never closed" if unclosed else f"expected a string, not {quoted(token)}")
    if len(token) > 8 * MAX_WORDS:  # too long even if it is all escapes
        raise Error(f"this string takes its instruction past {MAX_WORDS} words")
    text = token[1:-1]
    if "\\" in text:
        text = "\\".join(part.replace("\\", "") for part in text.split("\\\\"))
    try:
        return string_words(text)
    except UnicodeEncodeError:
        raise Error("this string is not valid Unicode") from None


class Integer:
    """Reads and writes the literals of an integer type."""

    def __init__(self, bits: int, signed: bool) -> None:
        self.bits = bits
        self.signed = signed
        self.size = (bits + 31) // 32  # in words

    def parse(self, token: str) -> tuple[int, ...]:
        decimal = token.isdigit() and token.isascii() and (token[0] != "0" or token == "0")
        if decimal and len(token) < 10 and self.bits == 32:
            return (int(token),)
        value = parse_integer(token)
        if value is None:
            raise Error(f"expected an integer, not {quoted(token)}")
        if self.bits > 64:
            raise Error(f"a {self.bits}-bit integer has no literal; write its words as !0x...")
        limit = 1 << self.bits
        half = max(limit >> 1, 1)
        if self.signed and token.startswith(("0x", "0X")) and half <= value < limit:
            value -= limit  # hexadecimal is a bit pattern
        if not (-half <= value < half if self.signed else value < limit and token[0] != "-"):
            kind = "signed" if self.signed else "unsigned"
            raise Error(f"{quoted(token)} does not fit in a {self.bits}-bit {kind} integer")
        return (value & 0xFFFFFFFF, value >> 32 & 0xFFFFFFFF) if self.bits > 32 else (value & 0xFFFFFFFF,)

    def show(self, value: int) -> str:
        stored = self.size * 32
        return str(value - (1 << stored) if self.signed and value >> (stored - 1) else value)


class Float:
    """Reads and writes the literals of a floating-point type. `fraction_bits` is 0 for an unknown format."""

    def __init__(self, bits: int, fraction_bits: int) -> None:
        self.bits = bits
        self.size = (bits + 31) // 32
        self.fraction_bits = fraction_bits
        self.top_exponent = (1 << (bits - 1 - fraction_bits)) - 1 if fraction_bits else 0
        self.bias = self.top_exponent >> 1

    def parse(self, token: str) -> tuple[int, ...]:
        if not self.fraction_bits:
            raise Error(f"a {self.bits}-bit float has no literal; write its words as !0x...")
        unsigned = token[1:] if token.startswith(("+", "-")) else token
        try:
            value = self._hex(unsigned[2:]) if unsigned.startswith(("0x", "0X")) else self._decimal(unsigned)
        except ValueError:
            forms = f"such as 1.5, 2e-3 or 0x1.8p+1 (infinity is 0x1p+{self.bias + 1})"
            raise Error(f"expected a floating-point number {forms}, not {quoted(token)}") from None
        except OverflowError:
            raise Error(f"{quoted(token)} does not fit in a {self.bits}-bit float") from None
        value |= (token[0] == "-") << (self.bits - 1)
        return (value & 0xFFFFFFFF, value >> 32) if self.bits == 64 else (value,)

    def _truncate(self, significand: int, exponent: int) -> int:
        """The bits of significand * 2 ** exponent, rounded toward zero.

        The greatest exponent is kept with its fraction, which is how assembly writes a NaN.
        """
        biased = exponent + significand.bit_length() - 1 + self.bias
        if not significand or biased < -self.fraction_bits:
            return 0
        if biased > self.top_exponent:
            return self.top_exponent << self.fraction_bits
        biased = max(biased, 1)
        shift = exponent + self.bias - biased + self.fraction_bits
        significand = significand << shift if shift > 0 else significand >> -shift
        return ((biased - 1) << self.fraction_bits) + significand

    def _hex(self, text: str) -> int:
        digits, _, exponent = text.partition("p")
        whole, _, fraction = digits.partition(".")
        magnitude = exponent[1:] if exponent.startswith(("+", "-")) else exponent
        if (whole + fraction).lstrip(_DIGITS[16]) or not magnitude or magnitude.lstrip(_DIGITS[10]):
            raise ValueError(text)
        power = int(magnitude.lstrip("0")[:12] or "0") * (-1 if exponent[0] == "-" else 1)
        return self._truncate(int(f"0{whole}{fraction}", 16), power - 4 * len(fraction))

    def _decimal(self, text: str) -> int:
        if text.lstrip("0123456789+-.eE") or text.startswith(("+", "-")):
            raise ValueError(text)
        value = float(text)
        if value == math.inf:
            raise OverflowError(text)
        if self.bits == 64:
            return int.from_bytes(_DOUBLE.pack(value), "little")
        single = _SINGLE.pack(_off_the_tie(value, text))
        if self.bits == 32:
            return int.from_bytes(single, "little")
        return self._narrow(*_SINGLE.unpack(single))

    def _narrow(self, single: float) -> int:
        """Narrow floats are read as 32-bit ones and then cut short."""
        fraction, exponent = math.frexp(single)
        if exponent - 1 > self.bias:
            # spirv-as reads every E4M3 decimal from 256 to 448 as 448.
            if self is ENCODED["Float8E4M3EXT"] and single <= 448:
                return 0x7E
            raise OverflowError(single)
        if self.bits == 8 and exponent - 1 < -128:
            # spirv-as holds this exponent in a byte, where it wraps.
            exponent = ((exponent - 1 + self.bias) & self.top_exponent) + 1
            return (exponent - 1) << self.fraction_bits | int((2 * fraction - 1) * 2**self.fraction_bits)
        return self._truncate(int(fraction * 2**24), exponent - 24)

    def show(self, value: int) -> str:
        if not self.fraction_bits:
            return ""
        sign = "-" if (value >> (self.bits - 1)) & 1 else ""
        biased = value >> self.fraction_bits & self.top_exponent
        fraction = value & ((1 << self.fraction_bits) - 1)
        if self.bits >= 32 and (0 < biased < self.top_exponent or biased == fraction == 0):
            packing, digits = (_SINGLE, 9) if self.bits == 32 else (_DOUBLE, 17)
            return f"{packing.unpack(value.to_bytes(packing.size, 'little'))[0]:.{digits}g}"
        if biased == fraction == 0:
            return f"{sign}0x0p+0"
        if biased == 0:
            shift = self.fraction_bits + 1 - fraction.bit_length()
            biased, fraction = 1 - shift, (fraction << shift) & ((1 << self.fraction_bits) - 1)
        nibbles = (self.fraction_bits + 3) // 4
        text = f"1.{fraction << (4 * nibbles - self.fraction_bits):0{nibbles}x}".rstrip("0").rstrip(".")
        return f"{sign}0x{text}p{biased - self.bias:+}"


def _off_the_tie(value: float, text: str) -> float:
    """The double for a decimal, such that rounding it to a single gives the single nearest to the decimal.

    That fails only if the double lies exactly halfway between two singles. It is then moved one step toward
    the decimal's exact value.
    """
    if math.ldexp(value, 24 - max(math.frexp(value)[1], -125)) % 1 != 0.5:
        return value
    from decimal import Decimal

    exact, rounded = Decimal(text), Decimal.from_float(value)
    return value if exact == rounded else math.nextafter(value, math.inf if exact > rounded else 0)


Number = Integer | Float
UINT32 = Integer(32, signed=False)
IEEE = {16: Float(16, 10), 32: Float(32, 23), 64: Float(64, 52)}
ENCODED = {"BFloat16KHR": Float(16, 7), "Float8E4M3EXT": Float(8, 3), "Float8E5M2EXT": Float(8, 2)}


def float_type(bits: int, encoding: str | None) -> Float:
    """The type that OpTypeFloat declares. An encoding fixes the width, whatever `bits` says."""
    known = ENCODED.get(encoding) if encoding else IEEE.get(bits)
    return known or Float(bits, 0)
