"""Macro definitions and their expansion."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.preprocess.source import MAX_CHARACTERS, QUOTED, File

MAX_TOKENS = 1_000_000  # in all the arguments and replacements of one source
MAX_NESTING = 100

NAME = r"[A-Za-z_]\w*"
NUMBER = r"\.?\d(?:[eEpP][-+]|[\w.])*+"
PUNCTUATOR = r"<<=|>>=|\.\.\.|->|\+\+|--|<<|>>|&&|\|\||##|[-+*/%&|^<>=!]="
TOKEN = re.compile(rf"(\s*+)({NAME}|{NUMBER}|{PUNCTUATOR}|{QUOTED}|\S)", re.ASCII)
_HEAD = re.compile(rf"\s*({NAME})(?:\(([^)]*)(\)?))?", re.ASCII)


class Token:
    """Tokens are shared, so none is ever changed."""

    __slots__ = ("expandable", "offset", "spaced", "text")

    def __init__(self, text: str, spaced: bool, offset: int, expandable: bool = True) -> None:
        self.text = text
        self.spaced = spaced  # white space stands before it
        self.offset = offset  # in its file
        self.expandable = expandable

    def with_space(self, spaced: bool) -> "Token":
        return self if spaced == self.spaced else Token(self.text, spaced, self.offset, self.expandable)

    def frozen(self) -> "Token":
        """For a macro's name within that macro's own replacement, which C never expands."""
        return Token(self.text, self.spaced, self.offset, expandable=False)


class Macro(NamedTuple):
    parameters: dict[str, int] | None  # each with its position. None if it has no parentheses
    variadic: bool
    body: tuple[tuple[str, bool], ...]  # each word, and whether white space stands before it


# Takes the next token of the source. Given true, it takes that token only if it is a `(`.
Reader = Callable[[bool], Token | None]
# The tokens that are yet to be scanned, the next one last. A macro's name marks the end of its replacement.
_Stack = list[Token | str]


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens = []
    while found := TOKEN.match(text, start, end):
        tokens.append(Token(found[2], bool(found[1]), found.start(2)))
        start = found.end()
    return tokens


def parse_definition(text: str) -> tuple[str, Macro]:
    """What follows `#define`. The caller gives the errors their place."""
    head = _HEAD.match(text)
    if head is None or head[1] == "defined":
        raise Error("expected the name of a macro")
    body = tuple((word, bool(space)) for space, word in TOKEN.findall(text[head.end() :].strip()))
    if body and "##" in (body[0][0], body[-1][0]):
        raise Error("## needs a token on each side")
    if head[2] is None:
        return head[1], Macro(None, False, body)
    names = [name.strip() for name in head[2].split(",")] if head[2].strip() else []
    variadic = bool(names) and names[-1].endswith("...")
    if variadic:
        names[-1] = names[-1][:-3].strip() or "__VA_ARGS__"
    parameters = {name: index for index, name in enumerate(names)}
    if not head[3] or len(parameters) < len(names) or not all(name.isidentifier() for name in names):
        raise Error(f"the parameters of {head[1]} must be distinct names between parentheses")
    for (word, _), (following, _) in pairwise((*body, ("", False))):
        if word == "#" and following not in parameters:
            raise Error("# must be followed by a parameter of the macro")
    return head[1], Macro(parameters, variadic, body)


def _stringize(tokens: list[Token]) -> str:
    text = ""
    for token in tokens:
        is_quoted = token.text[0] in "\"'"
        text += " " if token.spaced else ""
        text += token.text.replace("\\", "\\\\").replace('"', '\\"') if is_quoted else token.text
    return f'"{text.lstrip()}"'


class Expander:
    """Expands the macros of one source, and holds them all together to `MAX_TOKENS`."""

    def __init__(self, macros: dict[str, Macro], file: File) -> None:
        self.macros = macros
        self.file = file
        self.line_shift = 0  # set by #line
        self._active: set[str] = set()
        self._depth = 0
        self._tokens = 0
        self._characters = 0

    def expand(self, tokens: list[Token], more: Reader | None = None) -> list[Token]:
        """`more` is for the arguments of a call, which may lie beyond `tokens`."""
        stack: _Stack = list(reversed(tokens))
        result: list[Token] = []
        while stack:
            token = stack.pop()
            if isinstance(token, str):
                self._active.discard(token)
                continue
            name = token.text
            macro = self.macros.get(name)
            if macro is None or not token.expandable:
                result.append(token)
            elif name in self._active:
                result.append(token.frozen())
            elif name == "__LINE__":
                line = self.file.place(token.offset)[0] + self.line_shift
                result.append(Token(str(line), token.spaced, token.offset))
            elif macro.parameters is not None and not self._opens(stack, more):
                result.append(token)
            else:
                arguments = [] if macro.parameters is None else self._arguments(token, macro, stack, more)
                replacement = self._substitute(token, macro, arguments)
                self._active.add(name)
                stack.append(name)
                stack.extend(reversed(replacement))
        return result

    def _opens(self, stack: _Stack, more: Reader | None) -> bool:
        """Take the `(` that makes a name a call, if there is one."""
        while stack:
            top = stack[-1]
            if isinstance(top, Token) and top.text != "(":
                return False
            stack.pop()
            if isinstance(top, Token):
                return True
            self._active.discard(top)
        return more is not None and more(True) is not None

    def _arguments(self, use: Token, macro: Macro, stack: _Stack, more: Reader | None) -> list[list[Token]]:
        count = len(macro.parameters or ())
        arguments: list[list[Token]] = [[]]
        depth = 0
        while True:
            token = stack.pop() if stack else more and more(False)
            if not token:
                raise self.file.error(f"the arguments of {use.text} are never closed", use.offset)
            if isinstance(token, str):
                self._active.discard(token)
                continue
            word = token.text
            self._spend(1, 0, use)
            if depth == 0 and word == ")":
                break
            if depth == 0 and word == "," and not (macro.variadic and len(arguments) == count):
                arguments.append([])
                continue
            depth += (word == "(") - (word == ")")
            arguments[-1].append(token.frozen() if word in self._active else token)
        if macro.variadic and len(arguments) == count - 1:
            arguments.append([])
        if len(arguments) != count and (count or arguments != [[]]):
            raise self.file.error(f"{use.text} takes {count} arguments, not {len(arguments)}", use.offset)
        return arguments

    def _substitute(self, use: Token, macro: Macro, arguments: list[list[Token]]) -> list[Token]:
        parameters, body = macro.parameters or {}, macro.body
        expanded: dict[int, list[Token]] = {}  # the arguments that were expanded so far
        result: list[Token] = []
        pastes = stringizes = False  # whether `##` and `#` stand before the word in hand
        self._spend(len(body) or 1, sum([len(word) for word, _ in body]), use)
        for index, (word, spaced) in enumerate(body):
            if word == "##":
                pastes = True
                continue
            if word == "#" and parameters:
                stringizes = True
                continue
            number = parameters.get(word)
            if number is None:
                piece = [Token(word, spaced, use.offset)]
            else:
                if stringizes:
                    piece = [Token(_stringize(arguments[number]), spaced, use.offset)]
                elif pastes or (index + 1 < len(body) and body[index + 1][0] == "##"):
                    piece = arguments[number] or [Token("", spaced, use.offset)]
                elif number in expanded:
                    piece = expanded[number]
                else:
                    piece = expanded[number] = self._expand_argument(arguments[number], use)
                # Its parameter was counted as one token already.
                self._spend(len(piece) - 1 if piece else 0, sum([len(token.text) for token in piece]), use)
            is_variable_part = macro.variadic and number == len(parameters) - 1 and not stringizes
            if pastes and is_variable_part and result[-1].text == ",":
                # GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma if no argument follows.
                result[-1:] = [result[-1], *piece] if piece[0].text else piece
            elif pastes:
                result[-1:] = [self._paste(result[-1], piece[0], use), *piece[1:]]
            elif piece:
                result += [piece[0].with_space(spaced), *piece[1:]]
            pastes = stringizes = False
        result = [token for token in result if token.text]  # an empty argument was only there to be pasted
        if result:
            result[0] = result[0].with_space(use.spaced)
        return result

    def _expand_argument(self, tokens: list[Token], use: Token) -> list[Token]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.file.error(f"macro calls nest more than {MAX_NESTING} deep", use.offset)
        result = self.expand(tokens)
        self._depth -= 1
        return result

    def _paste(self, left: Token, right: Token, use: Token) -> Token:
        word = left.text + right.text
        self._spend(0, len(word), use)
        found = TOKEN.match(word)
        if found and found.end() < len(word):
            raise self.file.error(f"## makes {word[:80]}, which is not one token", use.offset)
        return Token(word, left.spaced, use.offset)

    def _spend(self, tokens: int, characters: int, use: Token) -> None:
        self._tokens += tokens
        self._characters += characters
        if self._tokens > MAX_TOKENS or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_TOKENS:,} tokens or {MAX_CHARACTERS >> 20} MiB"
            raise self.file.error(f"macros expand to more than {limits}", use.offset)
