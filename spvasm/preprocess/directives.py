"""Walks a source and its includes, obeying directives and writing out the text between them."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from spvasm.errors import Error
from spvasm.preprocess.condition import Condition
from spvasm.preprocess.macros import NAME, NUMBER, TOKEN, Expander, Macro, Token, parse_definition, tokenize
from spvasm.preprocess.source import MAX_CHARACTERS, QUOTED, File, Preprocessed

MAX_INCLUDE_DEPTH = 64
MAX_INCLUDES = 10_000

_DIRECTIVE = re.compile(r"^[ \t\f\v]*+(?P<hash>#)[ \t]*(?P<name>\w*)(?P<rest>.*)", re.MULTILINE)
_WORD = re.compile(rf"{NAME}|{NUMBER}|{QUOTED}", re.ASCII)
_DEFINED_NAME = re.compile(rf"{NAME}(\(.*\))?", re.ASCII)
_OPENERS = ("if", "ifdef", "ifndef")
_BRANCHES = ("elif", "elifdef", "elifndef", "else", "endif")


class _Conditional:
    def __init__(self, offset: int, active: bool, settled: bool) -> None:
        self.offset = offset
        self.active = active  # the text of its current branch counts
        self.settled = settled  # no later branch may be taken
        self.in_else = False


@lru_cache(maxsize=64)
def _predefine(defines: tuple[tuple[str, str], ...]) -> dict[str, Macro]:
    # `Expander` knows the first by its name. The second stays, without its parentheses, for `_write_tokens`.
    macros = dict(map(parse_definition, ("__LINE__", "_Pragma(text) _Pragma text")))
    for name, value in defines:
        try:
            if not _DEFINED_NAME.fullmatch(name):
                raise Error("it is not a name")
            macros.update([parse_definition(File(f"{name} {value}", None).text)])
        except Error as error:
            raise Error(f"cannot define {name[:80]!r}: {error.message}") from None
    return macros


def _would_merge(left: str, right: str) -> bool:
    """Whether two tokens would be read as one if no space stood between them."""
    found = TOKEN.match(left + right)
    return found is not None and bool(left.strip()) and found.end() > len(left)


class Preprocessor:
    def __init__(
        self,
        defines: Mapping[str, str],
        includes: Mapping[str, str],
        directories: Sequence[str | os.PathLike[str]],
    ) -> None:
        self._macros = dict(_predefine(tuple(defines.items())))
        self._includes = includes
        self._directories = directories
        self._once: set[str | None] = set()
        self._pragmas: list[tuple[int, str]] = []
        self._files_read = self._characters_read = 0
        self._pieces: list[str] = []
        self._origins: list[tuple[int, File, int]] = []
        self._length = 0

    def run(self, file: File) -> Preprocessed:
        self._expander = Expander(self._macros, file)
        self._read(file, 0)
        return Preprocessed("".join(self._pieces), self._origins, tuple(self._pragmas))

    def _read(self, file: File, depth: int) -> None:
        self._characters_read += len(file.text)
        conditionals: list[_Conditional] = []
        position = 0
        for found in _DIRECTIVE.finditer(file.text):
            self._expander.file = file
            active = not conditionals or conditionals[-1].active
            if active:
                self._copy_text(file, position, found.start())
            position = found.end()
            if found["name"] in _OPENERS:
                holds = active and self._holds(file, found)
                conditionals.append(_Conditional(found.start("hash"), holds, holds or not active))
            elif found["name"] in _BRANCHES:
                self._branch(file, found, conditionals)
            elif active:
                self._obey(file, found, depth)
        if conditionals:
            raise file.error("this conditional has no #endif", conditionals[-1].offset)
        self._expander.file = file
        self._copy_text(file, position, len(file.text))

    def _branch(self, file: File, found: re.Match[str], conditionals: list[_Conditional]) -> None:
        if not conditionals:
            raise file.error(f"#{found['name']} without #if", found.start("hash"))
        current = conditionals[-1]
        if found["name"] == "endif":
            conditionals.pop()
            return
        if current.in_else:
            raise file.error(f"#{found['name']} after #else", found.start("hash"))
        current.in_else = found["name"] == "else"
        current.active = not current.settled and (current.in_else or self._holds(file, found))
        current.settled |= current.active

    def _name(self, file: File, found: re.Match[str]) -> str:
        name = _WORD.match(found["rest"].lstrip())
        if name is None or not name[0].isidentifier():
            raise file.error(f"#{found['name']} needs the name of a macro", found.start("hash"))
        return name[0]

    def _holds(self, file: File, found: re.Match[str]) -> bool:
        if found["name"].endswith("def"):
            is_defined = self._name(file, found) in self._macros
            return not is_defined if found["name"].endswith("ndef") else is_defined
        tokens = self._answer_defined(file, tokenize(file.text, *found.span("rest")))
        return Condition(self._expander.expand(tokens), file, found.end()).holds()

    def _answer_defined(self, file: File, tokens: list[Token]) -> list[Token]:
        result: list[Token] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            index += 1
            if token.text == "defined":
                match [following.text for following in tokens[index : index + 3]]:
                    case ["(", name, ")"] if name.isidentifier():
                        index += 3
                    case [name, *_] if name.isidentifier():
                        index += 1
                    case _:
                        raise file.error("defined needs the name of a macro", token.offset)
                token = Token(str(int(name in self._macros)), True, token.offset)
            result.append(token)
        return result

    def _obey(self, file: File, found: re.Match[str], depth: int) -> None:
        directive, rest, offset = found["name"], found["rest"].strip(), found.start("hash")
        if directive == "define":
            try:
                self._macros.update([parse_definition(rest)])
            except Error as error:
                raise file.error(error.message, offset) from None
        elif directive == "undef":
            self._macros.pop(self._name(file, found), None)
        elif directive == "include":
            self._include(file, found, depth)
        elif directive == "error":
            raise file.error(f"#error {rest[:200]}", offset)
        elif directive == "pragma":
            self._pragmas.append((self._length, rest))
            if rest == "once":
                self._once.add(file.name)
        elif directive == "line" or directive.isdigit():
            number = re.match(r"(?:line\s+)?(\d{1,10})\b", f"{directive} {rest}", re.ASCII)
            if number is None:
                raise file.error("#line needs a number", offset)
            self._expander.line_shift = int(number[1]) - file.place(found.end())[0] - 1
        elif directive != "warning" and (directive or rest):
            raise file.error(f"unknown directive #{directive[:80]}", offset)

    def _include(self, file: File, found: re.Match[str], depth: int) -> None:
        operand, offset = found["rest"].strip(), found.start("hash")
        if not operand.startswith(('"', "<")):
            tokens = self._expander.expand(tokenize(file.text, *found.span("rest")))
            operand = "".join(token.text for token in tokens)
        if len(operand) < 3 or operand[0] + operand[-1] not in ('""', "<>"):
            raise file.error('#include needs a "file" or a <file>', offset)
        self._files_read += 1
        if depth >= MAX_INCLUDE_DEPTH:
            raise file.error(f"includes nest more than {MAX_INCLUDE_DEPTH} deep; do they loop?", offset)
        if self._files_read > MAX_INCLUDES or self._characters_read > MAX_CHARACTERS:
            limits = f"{MAX_INCLUDES:,} includes or {MAX_CHARACTERS >> 20} MiB"
            raise file.error(f"the source comes to more than {limits}", offset)
        try:
            path, text = self._find(operand[1:-1], file)
        except (OSError, ValueError) as error:
            raise file.error(f"cannot include {operand[:200]}: {error}", offset) from None
        if path not in self._once:
            shift, self._expander.line_shift = self._expander.line_shift, 0
            self._read(File(text, path), depth + 1)
            self._expander.line_shift = shift

    def _find(self, name: str, parent: File) -> tuple[str, str]:
        beside = [] if parent.name is None else [os.path.dirname(parent.name)]
        for folder in (*beside, ""):
            path = os.path.normpath(os.path.join(folder, name))
            if path in self._includes:
                return path, self._includes[path]
        on_disk = [] if parent.name in self._includes else beside
        for directory in (*on_disk, *self._directories):
            path = os.path.normpath(os.path.join(directory, name))
            if os.path.isfile(path):
                with open(path, encoding="utf-8-sig", errors="replace") as stream:
                    return path, stream.read(MAX_CHARACTERS + 1)
        raise FileNotFoundError("no such file")

    def _write(self, text: str, file: File, offset: int) -> None:
        self._origins.append((self._length, file, offset))
        self._pieces.append(text)
        self._length += len(text)

    def _write_tokens(self, tokens: list[Token], file: File, last: str) -> str:
        """`last` is what was written just before them. Gives the same for whatever follows."""
        remaining = iter(tokens)
        for token in remaining:
            if token.text == "_Pragma":
                self._pragmas.append((self._length, next(remaining, token).text.strip('"')))
                continue
            if token.spaced or _would_merge(last, token.text):
                self._write(" ", file, token.offset)
            self._write(token.text, file, token.offset)
            last = token.text
        return last

    def _copy_text(self, file: File, start: int, end: int) -> None:
        """Copy a stretch that has no directives, expanding its macros."""
        text, macros = file.text, self._macros

        def next_token(only_parenthesis: bool) -> Token | None:
            nonlocal start
            found = TOKEN.match(text, start, end)
            if found is None or (only_parenthesis and found[2] != "("):
                return None
            start = found.end()
            return Token(found[2], bool(found[1]), found.start(2))

        last = ""
        uses_macros = not macros.keys().isdisjoint(_WORD.findall(text, start, end))
        for found in _WORD.finditer(text, start, end) if uses_macros else ():
            if found[0] not in macros or found.start() < start:
                continue
            if start < found.start():
                self._write(text[start : found.start()], file, start)
                last = text[found.start() - 1]
            start = found.end()
            use = Token(found[0], False, found.start())
            last = self._write_tokens(self._expander.expand([use], next_token), file, last)
            if _would_merge(last, text[start : start + 1]):
                self._write(" ", file, start)
        self._write(text[start:end], file, start)
