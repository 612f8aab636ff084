"""Source files without their comments, and the way back from preprocessed text to a line and column."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from spvasm.errors import Error

MAX_CHARACTERS = 16 << 20  # of a source together with all that it includes

# A quote that is never closed takes the rest of its line, so that no line is scanned twice.
QUOTED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""

_TRIGRAPHS = dict(zip("=()/'<>!-", "#[]\\^{}|~", strict=True))
_DIGRAPHS = {"%:%:": "##", "%:": "#", "<:": "[", ":>": "]", "<%": "{", "%>": "}"}


class Place(NamedTuple):
    file: str  # an included file's path, or "" for the main source
    line: int
    column: int


def _without_digraph(found: re.Match[str]) -> str:
    """Spaces make up the length, so that offsets stay as they are."""
    return _DIGRAPHS.get(found[0], found[0]).ljust(len(found[0]))


class File:
    """`text` has continued lines joined, comments blanked and digraphs replaced. Offsets count in it."""

    def __init__(self, original: str, name: str | None) -> None:
        if len(original) > MAX_CHARACTERS:
            raise Error(f"the source is longer than {MAX_CHARACTERS >> 20} MiB", file=name)
        self.name = name
        text = original.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "??" in text:
            text = re.sub(r"\?\?([-=()/'<>!])", lambda found: _TRIGRAPHS[found[1]], text)
        if "\\ " in text or "\\\t" in text:  # as in Clang, blanks after a backslash still continue the line
            text = re.sub(r"(?<=\\)[ \t]++\n", "\n", text)
        self._original = text
        self._joins: list[int] = []  # the offsets where a backslash and a newline were taken out
        self._newlines: list[int] | None = None
        if "\\\n" in text:
            self._joins = [found.start() - 2 * n for n, found in enumerate(re.finditer(r"\\\n", text))]
            text = text.replace("\\\n", "")
        if "/*" in text or "//" in text:
            text = re.sub(rf"//.*|/\*(?:(?s:.*?)\*/)?|{QUOTED}", self._blank, text)
        if any(digraph in text for digraph in _DIGRAPHS):
            text = re.sub("|".join([QUOTED, *_DIGRAPHS]), _without_digraph, text)
        self.text = text

    def _blank(self, found: re.Match[str]) -> str:
        if found[0] == "/*":
            raise self.error("this comment is never closed", found.start())
        return " " * len(found[0]) if found[0][0] == "/" else found[0]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and column in the file as it was written."""
        if self._newlines is None:
            self._newlines = [-1, *(found.start() for found in re.finditer("\n", self._original))]
        offset += 2 * bisect_right(self._joins, offset)
        line = bisect_left(self._newlines, offset)
        return line, offset - self._newlines[line - 1]

    def error(self, message: str, offset: int, kind: type[Error] = Error) -> Error:
        line, column = self.place(offset)
        return kind(message, line, column, self._original.split("\n", line)[line - 1], self.name)


class Preprocessed(NamedTuple):
    text: str
    # Where each stretch of `text` starts, the file that it came from, and its offset there.
    origins: list[tuple[int, File, int]]
    pragmas: tuple[tuple[int, str], ...] = ()  # those that were reached: the offset in `text`, and the words

    def _origin(self, offset: int) -> tuple[File, int]:
        """Where an offset of `text` came from. A macro's body counts as standing where the macro is used."""
        index = bisect_right(self.origins, offset, key=lambda origin: origin[0])
        start, file, source = self.origins[max(index - 1, 0)]
        return file, min(source + offset - start, len(file.text))

    def place(self, offset: int) -> Place:
        file, offset = self._origin(offset)
        return Place(file.name or "", *file.place(offset))

    def error(self, message: str, offset: int, kind: type[Error] = Error) -> Error:
        file, offset = self._origin(offset)
        return file.error(message, offset, kind)
