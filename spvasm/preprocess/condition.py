"""The expressions of `#if`. OpenCL C uses the same tables of operators, and the same literals."""

import operator
import re
from collections.abc import Callable

from spvasm.errors import Error
from spvasm.preprocess.macros import MAX_NESTING, Token
from spvasm.preprocess.source import File

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols.split()}


def _quotient(a: int, b: int) -> int:
    """C rounds toward zero, where Python rounds down."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}

_INTEGER = re.compile(r"(?:0x([\da-f]+)|0b([01]+)|(0[0-7]*)|([1-9]\d*))(u?l{0,2}|l{1,2}u)", re.I | re.A)
_CHARACTER = re.compile(r"'(?:([ -&(-\[\]-~\t])|\\([0-7]{1,3})|\\x([\da-fA-F]{1,2})|\\([abfnrtv\\'\"?]))'")
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def integer_literal(word: str) -> tuple[int, str] | None:
    """The value and the suffix in lower case, if the word is an integer that fits 64 bits."""
    found = _INTEGER.fullmatch(word) if len(word) < 100 else None
    if found is None:
        return None
    group, base = next((group, base) for group, base in enumerate((16, 2, 8, 10), 1) if found[group])
    value = int(found[group], base)
    return None if value >> 64 else (value, found[5].lower())


def character_literal(word: str) -> int | None:
    """The value as a signed char, if the word is a character constant."""
    found = _CHARACTER.fullmatch(word)
    if found is None:
        return None
    plain, octal, hexadecimal, escape = found.groups()
    if plain or escape:
        return ord(plain or _ESCAPES.get(escape, escape))
    return ((int(octal, 8) if octal else int(hexadecimal, 16)) + 128) % 256 - 128


_Number = tuple[int, bool]  # the value, and whether it is unsigned


def _wrap(value: int, unsigned: bool) -> _Number:
    return (value % 2**64 if unsigned else (value + 2**63) % 2**64 - 2**63), unsigned


class Condition:
    """Evaluates tokens whose macros are already expanded.

    `evaluated` is false within an operand that C skips, where dividing by zero is no error.
    """

    def __init__(self, tokens: list[Token], file: File, end: int) -> None:
        self._stack = [("", False, end, False), *reversed(tokens)]
        self._file = file

    def holds(self) -> bool:
        value, _ = self._choice(True, 0)
        if self._stack[-1][0]:
            raise self._error("expected an operator in the condition")
        return value != 0

    def _error(self, message: str) -> Error:
        return self._file.error(message, self._stack[-1][2])

    def _expect(self, word: str) -> None:
        if self._stack[-1][0] != word:
            raise self._error(f"expected {word} in the condition")
        self._stack.pop()

    def _choice(self, evaluated: bool, depth: int) -> _Number:
        test = self._binary(1, evaluated, depth)
        if self._stack[-1][0] != "?":
            return test
        self._stack.pop()
        yes = self._choice(evaluated and test[0] != 0, depth + 1)
        self._expect(":")
        no = self._choice(evaluated and test[0] == 0, depth + 1)
        return _wrap((yes if test[0] else no)[0], yes[1] or no[1])

    def _binary(self, lowest: int, evaluated: bool, depth: int) -> _Number:
        left = self._unary(evaluated, depth)
        while (level := PRECEDENCE.get(symbol := self._stack[-1][0], 0)) >= lowest:
            offset = self._stack.pop()[2]
            short_circuits = symbol == ("||" if left[0] else "&&")
            right = self._binary(level + 1, evaluated and not short_circuits, depth + 1)
            unsigned = left[1] or right[1]
            a, b = _wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0]
            if symbol in ("&&", "||"):
                left = int(bool(a if short_circuits else b)), False
            elif symbol in COMPARISONS:
                left = int(COMPARISONS[symbol](a, b)), False
            elif symbol in ("<<", ">>"):
                left = _wrap(ARITHMETIC[symbol](left[0], min(b % 2**64, 64)), left[1])
            elif symbol in "/%" and b == 0:
                if evaluated:
                    raise self._file.error("division by zero in the condition", offset)
            else:
                left = _wrap(ARITHMETIC[symbol](a, b), unsigned)
        return left

    def _unary(self, evaluated: bool, depth: int) -> _Number:
        word = self._stack[-1][0]
        if depth > MAX_NESTING:
            raise self._error(f"the condition nests more than {MAX_NESTING} deep")
        if word == "(":
            self._stack.pop()
            result = self._choice(evaluated, depth + 1)
            self._expect(")")
            return result
        if word in ("+", "-", "~", "!"):
            self._stack.pop()
            value, unsigned = self._unary(evaluated, depth + 1)
            if word == "!":
                return int(not value), False
            return _wrap({"+": value, "-": -value, "~": ~value}[word], unsigned)
        if word.isidentifier():
            result = 0, False
        elif integer := integer_literal(word):
            result = integer[0], "u" in integer[1] or integer[0] >= 2**63
        elif (character := character_literal(word)) is not None:
            result = character, False
        else:
            raise self._error("expected an integer in the condition")
        self._stack.pop()
        return result
