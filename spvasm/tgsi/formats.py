"""Gallium's plain colour formats, and shader code that packs and unpacks their channels."""

import re
from functools import lru_cache
from typing import NamedTuple

from spvasm import grammar
from spvasm.tgsi.arithmetic import as_signed, from_unsigned, to_integer
from spvasm.tgsi.program import Fault
from spvasm.tgsi.semantics import FLOAT_ONE
from spvasm.tgsi.values import ALL_ONES, Values

_NAME = r"PIPE_FORMAT_((?:[RGBAXLI]\d{1,2}){1,4})_(UNORM|SNORM|UINT|SINT|FLOAT)"
_READ_AS = {"R": (0,), "G": (1,), "B": (2,), "A": (3,), "L": (0, 1, 2), "I": (0, 1, 2, 3), "X": ()}
_SUFFIXES = {"UNORM": "", "SNORM": "Snorm", "UINT": "ui", "SINT": "u", "FLOAT": "f"}
_MIXED = {"R10G10B10A2_UNORM": "Rgb10A2", "R10G10B10A2_UINT": "Rgb10a2ui", "R11G11B10_FLOAT": "R11fG11fB10f"}


class Field(NamedTuple):
    channels: tuple[int, ...]  # those that read it. The first is stored; padding has none
    offset: int  # in bits
    bits: int


class Format(NamedTuple):
    numeric: str
    fields: tuple[Field, ...]
    size: int  # bytes
    image_format: str | None  # SPIR-V's name, if it has one

    @property
    def unit(self) -> int:
        """The bytes of the aligned pieces that a texel is read and written in. No field crosses one."""
        return min(self.size & -self.size, 4)

    @property
    def kind(self) -> str:
        """What an image in this format gives."""
        return {"UINT": "u", "SINT": "s"}.get(self.numeric, "f")


@lru_cache(256)
def find_format(name: str) -> Format:
    """Gallium names channels from the lowest bit up."""
    found = re.fullmatch(_NAME, name)
    if found:
        spelled, numeric = re.findall(r"(\w)(\d+)", found[1]), found[2]
        fields, used = [], 0
        for letter, digits in spelled:
            fields.append(Field(_READ_AS[letter], used, int(digits)))
            used += int(digits)
        format = Format(numeric, tuple(fields), used // 8, _image_format(name, spelled, numeric))
        if used and used % 8 == 0 and all(_is_sound(format, field) for field in fields):
            return format
    raise Fault(f"{name[:60]} is not a plain UNORM, SNORM, UINT, SINT or FLOAT format of up to 32 bits", name)


def _is_sound(format: Format, field: Field) -> bool:
    if field.offset % (8 * format.unit) + field.bits > 8 * format.unit:
        return False
    if format.numeric == "FLOAT":
        return field.bits in (10, 11, 16, 32)
    if format.numeric.endswith("NORM") and field.channels and 16 < field.bits < 32:
        return False
    return field.bits >= (2 if format.numeric == "SNORM" else 1)


def _image_format(name: str, spelled: list[tuple[str, str]], numeric: str) -> str | None:
    letters, widths = "".join(letter for letter, _ in spelled), {digits for _, digits in spelled}
    regular = f"{letters.capitalize()}{widths.pop()}{_SUFFIXES[numeric]}"
    if not widths and regular in grammar.table("ImageFormat").by_name:
        return regular
    return _MIXED.get(name.removeprefix("PIPE_FORMAT_"))


def unpack(v: Values, format: Format, units: list[int]) -> list[int]:
    """The four words that a shader sees of a texel."""
    words = [v.word(0)] * 3 + [v.word(FLOAT_ONE if format.kind == "f" else 1)]
    signed = format.numeric in ("SNORM", "SINT")
    for field in format.fields:
        if not field.channels:
            continue
        unit, offset = divmod(field.offset, 8 * format.unit)
        code = units[unit]
        if field.bits < 32:
            extract = "OpBitFieldSExtract" if signed else "OpBitFieldUExtract"
            code = v.op("u", extract, code, v.word(offset), v.word(field.bits))
        if format.numeric.endswith("NORM"):
            code = v.cast((_from_normalized(v, code, field.bits, signed), "f"), "u")
        elif format.numeric == "FLOAT" and field.bits < 32:
            code = _from_small_float(v, code, field.bits)
        for channel in field.channels:
            words[channel] = code
    return words


def pack(v: Values, format: Format, words: dict[int, int]) -> dict[int, tuple[int, int]]:
    """Clamp and pack the given channels: for each unit touched, its value and the mask of its bits."""
    units: dict[int, tuple[int, int]] = {}
    for field in format.fields:
        if field.channels and field.channels[0] not in words:
            continue
        if field.channels:
            code = _encode(v, format.numeric, field.bits, words[field.channels[0]])
        else:
            code = v.word(0)
        unit, offset = divmod(field.offset, 8 * format.unit)
        value, mask = units.get(unit, (v.word(0), 0))
        if field.bits < 32:
            code = v.op("u", "OpBitFieldInsert", value, code, v.word(offset), v.word(field.bits))
        units[unit] = code, mask | ((1 << field.bits) - 1) << offset
    return units


def _encode(v: Values, numeric: str, bits: int, word: int) -> int:
    if numeric.endswith("NORM"):
        return _to_normalized(v, v.cast((word, "u"), "f"), bits, numeric == "SNORM")
    if bits == 32:
        return word
    if numeric == "UINT":
        return v.with_word("UMin", word, (1 << bits) - 1)
    if numeric == "SINT":
        return as_signed("SClamp", v, "u", word, v.word(-(1 << (bits - 1))), v.word((1 << (bits - 1)) - 1))
    return _to_small_float(v, word, bits)


def _from_normalized(v: Values, code: int, bits: int, signed: bool) -> int:
    """code / (2^n - 1), correctly rounded, which Vulkan's division does not promise."""
    n = bits - signed
    size = v.with_word("UMin", v.op("u", "SAbs", code), (1 << n) - 1) if signed else code
    if n > 16:
        # The quotient is a little more than size / 2^n. That changes the rounding only where `size` lies
        # halfway between two floats, so such a size is nudged upward.
        even = v.op("u", "OpIAdd", size, v.with_word("OpBitwiseAnd", size, 1))
        size = v.select(
            "u",
            v.compare("OpULessThan", size, 1 << 25),
            v.select("u", v.compare("OpULessThan", size, 1 << 24), size, even),
            v.with_word("OpBitwiseOr", size, 1),
        )
        result = v.exact("f", "OpFMul", from_unsigned(v, "f", size), v.constant("f", 2.0**-n))
    else:
        number = v.op("f", "OpConvertUToF", size)
        terms = [
            v.exact("f", "OpFMul", number, v.constant("f", part * 2.0**-n)) for part in (1, 1 / (2**n - 1))
        ]
        result = v.exact("f", "OpFAdd", *terms)
    if not signed:
        return result
    return v.select("f", v.compare("OpSLessThan", code, 0), v.op("f", "OpFNegate", result), result)


def _to_normalized(v: Values, number: int, bits: int, signed: bool) -> int:
    """number * (2^n - 1), to the nearest even; NaN gives 0."""
    n = bits - signed
    size = v.op("f", "FAbs", number) if signed else number
    if n > 16:
        # The product is size * 2^n - size. The first term is exact, and the second is at most 1, so it
        # moves the nearest whole number by one at most.
        scaled = v.exact("f", "OpFMul", size, v.constant("f", 2.0**n))
        rest = v.exact("f", "OpFSub", scaled, v.op("f", "Floor", scaled))
        code = to_integer("f", False, v, "u", scaled)
        for opcode, part in (("OpISub", rest), ("OpIAdd", size)):
            code = v.op("u", opcode, code, v.cast((v.compare("OpFOrdGreaterThan", part, 0.5, "f"), "b"), "u"))
        code = v.select("u", v.compare("OpFOrdGreaterThan", size, 0, "f"), code, v.word(0))
    else:
        scaled = v.exact("f", "OpFMul", size, v.constant("f", 2**n - 1))
        code = to_integer("f", False, v, "u", v.op("f", "RoundEven", scaled))
    code = v.select("u", v.compare("OpFOrdGreaterThanEqual", size, 1, "f"), v.word((1 << n) - 1), code)
    if not signed:
        return code
    return v.select("u", v.compare("OpFOrdLessThan", number, 0, "f"), v.op("u", "OpSNegate", code), code)


# Floats of 16, 11 and 10 bits have five bits of exponent, and the first a sign. They are converted with
# integers because drivers differ in how PackHalf2x16 rounds and whether it keeps denormals.
_REBIAS = (127 - 15) << 23


def _from_small_float(v: Values, code: int, bits: int) -> int:
    mantissa = min(bits, 15) - 5
    size = v.with_word("OpBitwiseAnd", code, 0x7FFF)
    special = v.compare("OpUGreaterThanEqual", size, 31 << mantissa)
    moved = v.with_word("OpShiftLeftLogical", size, 23 - mantissa)
    normal = v.op("u", "OpIAdd", moved, v.select("u", special, v.word(2 * _REBIAS), v.word(_REBIAS)))
    tiny = v.op("f", "OpFMul", v.op("f", "OpConvertUToF", size), v.constant("f", 2.0 ** (-14 - mantissa)))
    word = v.select("u", v.compare("OpULessThan", size, 1 << mantissa), v.cast((tiny, "f"), "u"), normal)
    sign = v.with_word("OpShiftLeftLogical", v.with_word("OpBitwiseAnd", code, 0x8000), 16)
    return v.op("u", "OpBitwiseOr", word, sign)


def _to_small_float(v: Values, word: int, bits: int) -> int:
    mantissa = min(bits, 15) - 5
    dropped, infinity = 23 - mantissa, 31 << mantissa
    size = v.with_word("OpBitwiseAnd", word, ALL_ONES >> 1)
    odd = v.op("u", "OpBitFieldUExtract", size, v.word(dropped), v.word(1))
    rounded = v.op("u", "OpIAdd", v.add(size, (1 << (dropped - 1)) - 1 - _REBIAS), odd)
    normal = v.with_word("UMin", v.with_word("OpShiftRightLogical", rounded, dropped), infinity)
    smallest_normal = _REBIAS + (1 << 23)
    capped = v.with_word("UMin", size, smallest_normal)  # so that the conversion below is defined
    small = v.cast((capped, "u"), "f")
    scaled = v.op("f", "OpFMul", small, v.constant("f", 2.0 ** (14 + mantissa)))
    tiny = v.op("u", "OpConvertFToU", v.op("f", "RoundEven", scaled))
    code = v.select("u", v.compare("OpULessThan", size, smallest_normal), tiny, normal)
    negative = v.compare("OpSLessThan", word, 0)
    negated = v.with_word("OpBitwiseOr", code, 0x8000) if bits == 16 else v.word(0)
    code = v.select("u", negative, negated, code)
    is_nan = v.compare("OpUGreaterThan", size, 0x7F800000)
    return v.select("u", is_nan, v.word(infinity | 1 << (mantissa - 1)), code)
