"""Formats what a shader prints: C's printf, with the vectors of GLSL (`%v3f`) and OpenCL C (`%v3hlf`)."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

Argument = str | np.generic | np.ndarray[Any, Any]

_CONVERSION = re.compile(
    r"""%(?:%
        | (?P<flags>[-+\ #0]*) (?P<width>\d{0,3}) (?:\.(?P<precision>\d{0,3}))?
          (?P<vector>v\d{1,2})? (?P<length>hh|hl|h|ll|l)?
          (?P<kind>ul(?![a-z])|[diouxXfFeEgGaAcsp])
    )""",
    re.VERBOSE,
)
_LENGTH_BITS = {"hh": 8, "h": 16}


def format_message(format: str, arguments: Iterable[Argument]) -> str:
    """Each argument is a NumPy scalar or vector of the shader's own type, or a string for `%s`.

    A conversion with no argument left stays as it is written. Nothing here can fail.
    """
    remaining = iter(arguments)

    def convert(found: re.Match[str]) -> str:
        if found[0] == "%%":
            return "%"
        argument = next(remaining, None)
        if argument is None:
            return found[0]
        if isinstance(argument, str):
            return _python_format(found, "s") % argument
        # OpenCL C requires a length with a vector, and puts no space after the commas. GLSL's tools do.
        separator = "," if found["length"] and found["vector"] else ", "
        return separator.join(_number(found, each) for each in np.ravel(argument))

    return _CONVERSION.sub(convert, format)


def _python_format(found: re.Match[str], kind: str) -> str:
    precision = "" if found["precision"] is None else f".{found['precision'] or 0}"
    return f"%{found['flags']}{found['width']}{precision}{kind}"


def _padded(found: re.Match[str], text: str) -> str:
    width = int(found["width"] or 0)
    return text.ljust(width) if "-" in found["flags"] else text.rjust(width)


def _number(found: re.Match[str], value: np.generic) -> str:
    kind = found["kind"]
    if kind in "fFeEgGaA":
        return _float(found, float(value.item()))
    # As in C, an integer conversion of a float shows its bits.
    data = (np.uint32(value) if isinstance(value, np.bool_) else value).tobytes()
    is_signed = kind in "di"
    bits = _LENGTH_BITS.get(found["length"] or "", max(32, 8 * len(data)))
    # C promotes a narrow number to an int by its own sign, and the conversion then reads that int.
    number = int.from_bytes(data, "little", signed=isinstance(value, np.signedinteger)) % (1 << bits)
    if is_signed and number >> bits - 1:
        number -= 1 << bits
    if kind == "c":
        return _padded(found, chr(number & 0xFF))
    if kind == "p":
        return _padded(found, f"{number:#x}")
    return _integer(found, number, is_signed)


def _integer(found: re.Match[str], number: int, is_signed: bool) -> str:
    """Python's own formatting differs from C's in its prefixes, and for a precision of 0."""
    kind, flags, precision = found["kind"], found["flags"], found["precision"]
    digits = format(abs(number), kind if kind in "oxX" else "d")
    if precision is not None:
        digits = digits.lstrip("0").zfill(int(precision or 0))
    prefix = _sign(flags, number < 0) if is_signed else ""
    if "#" in flags and kind == "o" and not digits.startswith("0"):
        digits = f"0{digits}"
    elif "#" in flags and kind in "xX" and number:
        prefix = f"0{kind}"
    if "0" in flags and "-" not in flags and precision is None:
        digits = digits.zfill(int(found["width"] or 0) - len(prefix))
    return _padded(found, prefix + digits)


def _sign(flags: str, is_negative: bool) -> str:
    return "-" if is_negative else "+" if "+" in flags else " " if " " in flags else ""


def _float(found: re.Match[str], value: float) -> str:
    kind = found["kind"]
    if math.isfinite(value) and kind not in "aA":
        return _python_format(found, kind) % value
    magnitude = _hexadecimal(abs(value), found["precision"]) if math.isfinite(value) else str(abs(value))
    text = _sign(found["flags"], math.copysign(1, value) < 0) + magnitude
    return _padded(found, text.upper() if kind.isupper() else text)


def _hexadecimal(value: float, precision: str | None) -> str:
    mantissa, exponent = value.hex().removeprefix("0x").split("p")
    whole, fraction = mantissa.split(".")
    if precision is None:
        fraction = fraction.rstrip("0")
    else:
        places = int(precision or 0)
        scaled = round(Fraction(int(whole + fraction, 16) * 16**places, 16 ** len(fraction)))
        digits = f"{scaled:0{places + 1}x}"
        whole, fraction = digits[:1], digits[1:]
    return f"0x{whole}{'.' if fraction else ''}{fraction}p{exponent}"
