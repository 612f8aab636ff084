"""The builtins that are written in OpenCL C, in the files beside this one.

A function there is generic: `T` is the scalar type that it is used with, `U` and `S` are the integers of
that width, `R` is a conversion's result and `UR` the unsigned integer of its width, and a literal such as 0.5
has type `T`. It is parsed once for each `T`, when first called. Names that start with an underscore are
hidden from programs.
"""

import os
import re
from functools import cache
from typing import NamedTuple

from spvasm.opencl import fold, tree
from spvasm.opencl.harmless import is_harmless
from spvasm.opencl.types import FLOAT, Number
from spvasm.preprocess import preprocess

_FILES = ("integer", "float", "pair", "exponential", "trigonometric", "special", "geometric", "conversion")
_HEAD = re.compile(r"(\w+) (\w+)\((.*?)\) \{")

# Each becomes a T2: the nearest T, and the nearest to what remains.
_PAIRS = {
    "PI": "3.14159265358979323846264338327950288",
    "INVERSE_PI": "0.318309886183790671537767526745028724",
    "LN2": "0.693147180559945309417232121458176568",
    "LN10": "2.30258509299404568401799145468436421",
    "LOG2E": "1.44269504088896340735992468100189214",
    "LOG10E": "0.434294481903251827651128918916605082",
    "LOG_PI": "1.14472988584940017414342735135305871",
    "LOG_ROOT_2PI": "0.918938533204672741780329736405617640",
    "TWO_THIRDS": "0.666666666666666666666666666666666667",
}


class Entry(NamedTuple):
    """A function's text, and the types of its signature as they are spelt there."""

    result: str
    parameters: tuple[str, ...]
    text: str


@cache
def entries() -> dict[str, dict[bool, Entry]]:
    """By name, then by whether it is for floats."""
    found: dict[str, dict[bool, Entry]] = {}
    for stem in _FILES:
        with open(os.path.join(os.path.dirname(__file__), f"{stem}.cl"), encoding="utf-8") as file:
            for text in re.split(r"\n(?=\w)", file.read()):
                if head := _HEAD.match(text):
                    parameters = tuple(parameter.rpartition(" ")[0] for parameter in head[3].split(", "))
                    found.setdefault(head[2], {})[stem != "integer"] = Entry(head[1], parameters, text)
    return found


def _pair(digits: str, type: Number) -> str:
    scale = 10 ** len(digits.partition(".")[2])
    exact = int(digits.replace(".", ""))
    high = float(fold.convert(exact / scale, type))
    numerator, denominator = high.as_integer_ratio()
    return f"(({type}2)({high!r}, {(exact * denominator - numerator * scale) / (scale * denominator)!r}))"


@cache
def _defines(type: Number, result: Number) -> dict[str, str]:
    names = {"T": type, "U": type.integer(False), "S": type.integer(True), "R": result}
    names["UR"] = result.integer(False)
    defines = {f"{prefix}{key}": f"{prefix}{value}" for key, value in names.items() for prefix in ("", "as_")}
    defines |= {f"T{count}": f"{type}{count}" for count in (2, 3, 4)}
    for key, value in (("T", type), ("R", result)):
        defines |= {f"{key}_MIN": f"(({value}){value.lowest})", f"{key}_MAX": f"(({value}){value.highest})"}
    defines |= {
        "BITS": str(type.bits),
        "SIGNED": str(int(type.kind == "int")),
        "REAL": str(int(type.is_float)),
    }
    defines |= {"INFINITY": "(1.0 / 0.0)", "NAN": "(0.0 / 0.0)"}
    if type.is_float:
        mantissa, bias = (23, 127) if type is FLOAT else (52, 1023)
        defines |= {"MANTISSA": str(mantissa), "BIAS": str(bias), "SMALLEST": f"0x1p{1 - bias}"}
        defines |= {name: _pair(digits, type) for name, digits in _PAIRS.items()}
    return defines


@cache
def function(name: str, type: Number, result: Number) -> tree.Function:
    """The function for these `T` and `R`."""
    from spvasm.opencl.parse.statements import Parser  # which needs this module to type calls

    overloads = entries()[name]
    entry = overloads.get(type.is_float) or overloads[not type.is_float]
    parser = Parser(preprocess(entry.text, _defines(type, result)))
    parser.instance = type, result
    parser.real = type if type.is_float else result if result.is_float else FLOAT
    parser.program()
    parsed = parser.functions[name]
    parsed.in_library = True
    if parsed.body and isinstance(first := parsed.body.statements[0][1], tree.Jump) and first.value:
        parsed.inline, parsed.harmless = first.value, is_harmless(first.value)
    return parsed


def each_lane(
    name: str, arguments: list[tree.Expression], type: Number, result: Number | None = None
) -> tree.EachLane:
    """A call on arguments whose lanes already have the parameters' types."""
    callee = function(name, type, result or type)
    assert isinstance(callee.result, Number)
    count = max(argument.type.count for argument in arguments if isinstance(argument.type, Number))
    return tree.EachLane(callee.result.times(count), callee, arguments)
