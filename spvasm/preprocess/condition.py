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

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)", re.IGNORECASE | re.ASCII)
# A plain character, an octal escape, a hexadecimal one, or one by name.
_CHARACTER = r"""'(?:([ -&(-\[\]-~\t])|\\([0-7]{1,3})|\\x0*([\da-fA-F]{1,2})|\\([abfnrtv\\'"?]))'"""
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def integer_literal(word: str) -> tuple[int, str] | None:
    """The value and the suffix in lower case, if the word is an integer that fits 64 bits."""
    found = _INTEGER.fullmatch(word) if len(word) < 100 else None
    if found is None:
        return None
    digits, suffix = found.groups()
    is_octal = digits.startswith("0") and digits.isdigit()
    value = int(digits, 8 if is_octal else 0)
    return None if value >> 64 else (value, suffix.lower())


def character_literal(word: str) -> int | None:
    """The value as a signed char, if the word is a character constant."""
    found = re.fullmatch(_CHARACTER, word)
    if found is None:
        return None
    plain, octal, hexadecimal, escape = found.groups()
    if plain or escape:
        return ord(plain or _ESCAPES.get(escape, escape))
    code = int(octal, 8) if octal else int(hexadecimal, 16)
    return (code + 128) % 256 - 128


class _Number:
    """Every number in a condition has 64 bits."""

    def __init__(self, value: int, unsigned: bool = False) -> None:
        self.value = value % 2**64 if unsigned else (value + 2**63) % 2**64 - 2**63
        self.unsigned = unsigned


def _apply(symbol: str, left: _Number, right: _Number) -> _Number:
    """Raises ZeroDivisionError."""
    unsigned = left.unsigned or right.unsigned
    a, b = _Number(left.value, unsigned).value, _Number(right.value, unsigned).value
    if symbol in ("&&", "||"):
        return _Number(bool(a and b if symbol == "&&" else a or b))
    if symbol in COMPARISONS:
        return _Number(COMPARISONS[symbol](a, b))
    if symbol in ("<<", ">>"):
        return _Number(ARITHMETIC[symbol](left.value, min(b % 2**64, 64)), left.unsigned)
    return _Number(ARITHMETIC[symbol](a, b), unsigned)


class Condition:
    """Evaluates tokens whose macros are already expanded.

    `evaluated` is false within an operand that C skips, where dividing by zero is no error.
    """

    def __init__(self, tokens: list[Token], file: File, end: int) -> None:
        self._stack = [Token("", False, end), *reversed(tokens)]
        self._file = file

    def holds(self) -> bool:
        result = self._choice(True, 0)
        if self._word:
            raise self._error("expected an operator in the condition")
        return result.value != 0

    @property
    def _word(self) -> str:
        """The next token's text, which is empty at the end."""
        return self._stack[-1].text

    def _error(self, message: str) -> Error:
        return self._file.error(message, self._stack[-1].offset)

    def _expect(self, word: str) -> None:
        if self._word != word:
            raise self._error(f"expected {word} in the condition")
        self._stack.pop()

    def _choice(self, evaluated: bool, depth: int) -> _Number:
        test = self._binary(1, evaluated, depth)
        if self._word != "?":
            return test
        self._stack.pop()
        yes = self._choice(evaluated and test.value != 0, depth + 1)
        self._expect(":")
        no = self._choice(evaluated and test.value == 0, depth + 1)
        return _Number(yes.value if test.value else no.value, yes.unsigned or no.unsigned)

    def _binary(self, lowest: int, evaluated: bool, depth: int) -> _Number:
        left = self._unary(evaluated, depth)
        while (level := PRECEDENCE.get(self._word, 0)) >= lowest:
            symbol = self._stack.pop()
            short_circuits = symbol.text == ("||" if left.value else "&&")
            right = self._binary(level + 1, evaluated and not short_circuits, depth + 1)
            try:
                left = _apply(symbol.text, left, right)
            except ZeroDivisionError:
                if evaluated:
                    raise self._file.error("division by zero in the condition", symbol.offset) from None
        return left

    def _unary(self, evaluated: bool, depth: int) -> _Number:
        word = self._word
        if depth > MAX_NESTING:
            raise self._error(f"the condition nests more than {MAX_NESTING} deep")
        if word == "(":
            self._stack.pop()
            result = self._choice(evaluated, depth + 1)
            self._expect(")")
            return result
        if word in ("+", "-", "~", "!"):
            self._stack.pop()
            operand = self._unary(evaluated, depth + 1)
            value = operand.value
            if word == "!":
                return _Number(not value)
            return _Number({"+": value, "-": -value, "~": ~value}[word], operand.unsigned)
        if word.isidentifier():
            result = _Number(word == "true")  # any other name that is no macro counts as 0
        elif integer := integer_literal(word):
            value, suffix = integer
            result = _Number(value, unsigned="u" in suffix or value >= 2**63)
        elif (character := character_literal(word)) is not None:
            result = _Number(character)
        else:
            raise self._error("expected an integer in the condition")
        self._stack.pop()
        return result
