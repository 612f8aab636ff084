"""printf, as a format for NonSemantic.DebugPrintf and a list of scalars.

What is known now is done now: a vector becomes one conversion for each lane, a string is put into the
format, and `h` and `hh` become conversions of the argument.
"""

import re

from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.builtins.rules import Arguments, Builtins
from spvasm.opencl.conversions import cast, convert, number
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import CHAR, DOUBLE, FLOAT, INT, INTEGERS, UCHAR, UINT, VOID, Array

_SPECIFICATION = (
    r"%(?P<layout>(?P<flags>[-+ #0]*+)(?P<width>\d{0,3})(?:\.(?P<precision>\d{0,3}))?)"
    r"(?:v(?P<lanes>2|3|4|8|16))?(?P<length>hh|hl|h|ll|l|z|t)?(?P<letter>[diouxXfFeEgGaAcsp%])|%.{0,6}"
)
_INTEGER_BITS = {"hh": 8, "h": 16, "l": 64, "ll": 64}


def _without_conversions(operand: Expression) -> Expression:
    while isinstance(operand, tree.Convert):
        operand = operand.operand
    return operand


def _literal(operand: Expression, what: str) -> str:
    """The text of a string literal, or of a constant array or pointer that was initialized with one."""
    operand = _without_conversions(operand)
    if isinstance(operand, tree.Name) and operand.variable.initial:
        _, initializer = operand.variable.initial[0]
        operand = _without_conversions(initializer)
    if isinstance(operand, tree.Address) and operand.variable.initial:
        type = operand.variable.declared.type
        if isinstance(type, Array) and type.element in (CHAR, UCHAR):
            data = bytearray(type.size)
            for offset, code in operand.variable.initial:
                data[offset] = int(code.value) & 0xFF if isinstance(code, Constant) else 0
            return data.partition(b"\0")[0].decode(errors="replace")
    raise Error(f"{what} must be a string literal")


def _padded(text: str, found: re.Match[str]) -> str:
    if found["precision"] is not None:
        text = text[: int(found["precision"] or 0)]
    width = int(found["width"] or 0)
    return text.ljust(width) if "-" in found["flags"] else text.rjust(width)


def _numbers(found: re.Match[str], argument: Expression) -> tuple[str, Expression]:
    """The conversion that prints one lane of an argument, and the argument in the type that this takes."""
    letter, start, type = found["letter"], f"%{found['layout']}", number(argument, found[0])
    if type.is_float != (letter in "fFeEgGaA") or type.count != int(found["lanes"] or 1):
        raise Error(f"{found[0]} cannot print a value of type {type}")
    if type.element is DOUBLE:
        return f"{start}l{letter}", argument
    if type.is_float:
        return start + letter, convert(argument, FLOAT.times(type.count))
    bits = 8 if letter == "c" else _INTEGER_BITS.get(found["length"], 32)
    if bits == 64 and type.bits < 64:  # as for `%ld` of a size_t, which has 32 bits here
        bits, letter = 32, "u" if letter in "di" and type.kind == "uint" else letter
    signed = letter in "di"
    narrowed = convert(argument, INTEGERS[signed, bits].times(type.count))
    if bits == 64:
        return f"{start}l{letter}", narrowed
    return start + letter, convert(narrowed, INTEGERS[signed, 32].times(type.count))


def _printf(name: str, arguments: Arguments) -> Expression:
    remaining, operands = iter(arguments[1:]), []

    def rewrite(found: re.Match[str]) -> str:
        letter = found["letter"]
        if letter is None:
            raise Error(f"printf has no conversion {found[0]!r}")
        if letter == "%":
            return "%%"
        argument = next(remaining, None)
        if argument is None:
            raise Error(f"printf has no argument for {found[0]}")
        if letter == "s":
            return _padded(_literal(argument, "the argument for %s"), found).replace("%", "%%")
        if letter == "p":
            operands.append(cast(argument, UINT))
            return f"%#{found['layout']}x"
        conversion, operand = _numbers(found, argument)
        operands.append(operand)
        conversions = ",".join([conversion] * number(operand).count)
        if conversions.endswith("u") and found.string.startswith("l", found.end()):
            operands.append(Constant(INT, 0))
            return conversions + "%.0d"  # this prints nothing, and keeps DebugPrintf from reading `%ul`
        return conversions

    format = _literal(arguments[0], "the format of printf")
    format = re.sub(_SPECIFICATION, rewrite, format, flags=re.ASCII | re.DOTALL)
    if len(format.encode()) > limits.FORMAT_BYTES:
        raise Error(f"the format of printf comes to more than {limits.FORMAT_BYTES >> 10} KiB")
    # Arguments that the format does not use are still evaluated.
    return tree.Then(INT, [*remaining, tree.Intrinsic(VOID, "printf", format, operands)], Constant(INT, 0))


TABLE = [Builtins(["printf"], range(1, limits.PARAMETERS + 1), _printf)]
