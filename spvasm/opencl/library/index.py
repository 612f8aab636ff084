"""Finds the library's functions, and gives each its signature for a type."""

import os
import re
from functools import cache
from typing import NamedTuple

from spvasm.opencl import fold, tree
from spvasm.opencl.types import FLOAT, NAMED, Number, Pointer, Qualified, Type

_FILES = "integer float half pair exponential trigonometric special geometric conversion group"
_HEAD = re.compile(r"(\w+) (\w+)\((.*?)\) \{")

# Each becomes a macro of type T2, whose lanes are the nearest T and the rest.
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
    """The functions by name, and then by whether they are for floats."""
    found: dict[str, dict[bool, Entry]] = {}
    for stem in _FILES.split():
        with open(os.path.join(os.path.dirname(__file__), f"{stem}.cl"), encoding="utf-8") as file:
            for text in re.split(r"\n(?=\w)", file.read()):
                if head := _HEAD.match(text):
                    parameters = tuple(re.findall(r"(\w+\*?) \w+(?:,|$)", head[3]))
                    found.setdefault(head[2], {})[stem != "integer"] = Entry(head[1], parameters, text)
    return found


def _pair(digits: str, type: Number) -> str:
    scale = 10 ** len(digits.partition(".")[2])
    exact = int(digits.replace(".", ""))
    high = float(fold.convert(exact / scale, type))
    numerator, denominator = high.as_integer_ratio()
    return f"(({type}2)({high!r}, {(exact * denominator - numerator * scale) / (scale * denominator)!r}))"


@cache
def _generic_types(type: Number, result: Number) -> dict[str, Number]:
    scalars = {"T": type, "U": type.integer(False), "S": type.integer(True)}
    vectors = {f"T{count}": type.times(count) for count in (2, 3, 4)}
    return {**scalars, **vectors, "R": result, "UR": result.integer(False)}


@cache
def macros(type: Number, result: Number) -> dict[str, str]:
    """What the library's text is preprocessed with, for these `T` and `R`."""
    names = _generic_types(type, result)
    defines = {f"{prefix}{key}": f"{prefix}{value}" for key, value in names.items() for prefix in ("", "as_")}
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
    """The function for these `T` and `R`, without its body."""
    overloads = entries()[name]
    entry = overloads.get(type.is_float) or overloads[not type.is_float]

    def resolve(word: str) -> Type:
        if word.endswith("*"):
            return Pointer(Qualified(resolve(word[:-1])))
        return _generic_types(type, result).get(word) or NAMED[word]

    parameters = [tree.Variable("", Qualified(resolve(word), "private")) for word in entry.parameters]
    template = tree.Template(entry.text, type, result)
    return tree.Function(name, resolve(entry.result), parameters, template=template)


def each_lane(
    name: str, arguments: list[tree.Expression], type: Number, result: Number | None = None
) -> tree.EachLane:
    """A call on arguments whose lanes already have the parameters' types."""
    callee = function(name, type, result or type)
    assert isinstance(callee.result, Number)
    count = max(argument.type.count for argument in arguments if isinstance(argument.type, Number))
    return tree.EachLane(callee.result.times(count), callee, arguments)
