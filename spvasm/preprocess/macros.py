"""Macro definitions and their expansion."""

import re
from collections.abc import Callable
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

# A token's text, whether space precedes it, its offset in the file, and whether it may still be expanded.
Token = tuple[str, bool, int, bool]


class Macro(NamedTuple):
    parameters: dict[str, int] | None
    variadic: bool
    body: tuple[tuple[str, bool], ...]


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens = []
    while found := TOKEN.match(text, start, end):
        tokens.append((found[2], bool(found[1]), found.start(2), True))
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
    for (word, _), (following, _) in zip(body, (*body[1:], ("", False)), strict=False):
        if word == "#" and following not in parameters:
            raise Error("# must be followed by a parameter of the macro")
    return head[1], Macro(parameters, variadic, body)


def _stringize(tokens: list[Token]) -> str:
    text = "".join(" " * space + word for word, space, _, _ in tokens).lstrip()
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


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

    def expand(self, tokens: list[Token], more: Callable[[bool], Token | None] | None = None) -> list[Token]:
        """A call's arguments may lie beyond `tokens`, so `more(False)` takes the next token of the source.

        `more(True)` takes it only if it is a `(`.
        """
        # A name on the stack marks the end of that macro's replacement.
        stack: list[Token | str] = list(reversed(tokens))
        result: list[Token] = []
        while stack:
            token = stack.pop()
            if isinstance(token, str):
                self._active.discard(token)
                continue
            name, space, offset, expandable = token
            macro = self.macros.get(name)
            if macro is None or not expandable:
                result.append(token)
            elif name in self._active:
                result.append((name, space, offset, False))
            elif name == "__LINE__":
                result.append((str(self.file.place(offset)[0] + self.line_shift), space, offset, False))
            elif macro.parameters is not None and not self._opens(stack, more):
                result.append(token)
            else:
                arguments = [] if macro.parameters is None else self._arguments(token, macro, stack, more)
                replacement = self._substitute(token, macro, arguments)
                self._active.add(name)
                stack.append(name)
                stack.extend(reversed(replacement))
        return result

    def _opens(self, stack: list[Token | str], more: Callable[[bool], Token | None] | None) -> bool:
        """Take the `(` that makes a name a call, if there is one."""
        while stack:
            top = stack[-1]
            if not isinstance(top, str):
                return top[0] == "(" and bool(stack.pop())
            self._active.discard(top)
            stack.pop()
        return more is not None and more(True) is not None

    def _arguments(
        self, use: Token, macro: Macro, stack: list[Token | str], more: Callable[[bool], Token | None] | None
    ) -> list[list[Token]]:
        count = len(macro.parameters or ())
        arguments: list[list[Token]] = [[]]
        depth = 0
        while True:
            token = stack.pop() if stack else more and more(False)
            if not token:
                raise self.file.error(f"the arguments of {use[0]} are never closed", use[2])
            if isinstance(token, str):
                self._active.discard(token)
                continue
            word = token[0]
            self._spend(1, 0, use)
            if depth == 0 and word == ")":
                break
            if depth == 0 and word == "," and not (macro.variadic and len(arguments) == count):
                arguments.append([])
                continue
            depth += (word == "(") - (word == ")")
            arguments[-1].append((*token[:3], False) if word in self._active else token)
        if macro.variadic and len(arguments) == count - 1:
            arguments.append([])
        if len(arguments) != count and (count or arguments != [[]]):
            raise self.file.error(f"{use[0]} takes {count} arguments, not {len(arguments)}", use[2])
        return arguments

    def _substitute(self, use: Token, macro: Macro, arguments: list[list[Token]]) -> list[Token]:
        parameters, body, offset = macro.parameters or {}, macro.body, use[2]
        self._spend(not body, 0, use)
        expanded: dict[int, list[Token]] = {}
        result: list[Token] = []
        previous = ""  # the operator before this word: `#`, `##`, or `###` for `##` and then `#`
        for index, (word, space) in enumerate(body):
            number = parameters.get(word)
            if word == "##" or (word == "#" and parameters):
                previous = "###" if (previous, word) == ("##", "#") else word
                continue
            if number is None:
                piece = [(word, space, offset, True)]
            elif previous in ("#", "###"):
                piece = [(_stringize(arguments[number]), body[index - 1][1], offset, False)]
            elif previous == "##" or (index + 1 < len(body) and body[index + 1][0] == "##"):
                piece = arguments[number] or [("", space, offset, True)]
            else:
                if number not in expanded:
                    expanded[number] = self._expand_argument(arguments[number], use)
                piece = expanded[number]
            self._spend(len(piece) or 1, sum([len(token[0]) for token in piece]), use)
            if previous == "##" and macro.variadic and number == len(parameters) - 1 and result[-1][0] == ",":
                result[-1:] = [result[-1], *piece] if piece[0][0] else piece  # GNU C's `, ## __VA_ARGS__`
            elif previous in ("##", "###"):
                result[-1:] = [self._paste(result[-1], piece[0], use), *piece[1:]]
            elif piece:
                result += [(piece[0][0], space, piece[0][2], piece[0][3]), *piece[1:]]
            previous = ""
        result = [token for token in result if token[0]]
        if result:
            result[0] = (result[0][0], use[1], result[0][2], result[0][3])
        return result

    def _expand_argument(self, tokens: list[Token], use: Token) -> list[Token]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.file.error(f"macro calls nest more than {MAX_NESTING} deep", use[2])
        result = self.expand(tokens)
        self._depth -= 1
        return result

    def _paste(self, left: Token, right: Token, use: Token) -> Token:
        word = left[0] + right[0]
        self._spend(0, len(word), use)
        found = TOKEN.match(word)
        if found and found.end() < len(word):
            raise self.file.error(f"## makes {word[:80]}, which is not one token", use[2])
        return word, left[1], use[2], True

    def _spend(self, tokens: int, characters: int, use: Token) -> None:
        self._tokens += tokens
        self._characters += characters
        if self._tokens > MAX_TOKENS or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_TOKENS:,} tokens or {MAX_CHARACTERS >> 20} MiB"
            raise self.file.error(f"macros expand to more than {limits}", use[2])
