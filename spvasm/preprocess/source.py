"""Source files without their comments, and the way back from preprocessed text to a line and column."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from spvasm.errors import Error

MAX_CHARACTERS = 16 << 20  # of a source together with all that it includes

# A quote that is never closed takes the rest of its line, so that no line is scanned twice.
QUOTED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""


class File:
    """`text` has continued lines joined and comments blanked; offsets count in it."""

    def __init__(self, original: str, name: str | None) -> None:
        if len(original) > MAX_CHARACTERS:
            raise Error(f"the source is longer than {MAX_CHARACTERS >> 20} MiB", file=name)
        self.name = name
        text = original.removeprefix("\ufeff")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._original = text
        self._joins: list[int] = []
        self._newlines: list[int] | None = None
        if "\\\n" in text:
            self._joins = [found.start() - 2 * n for n, found in enumerate(re.finditer(r"\\\n", text))]
            text = text.replace("\\\n", "")
        if "/*" in text or "//" in text:
            text = re.sub(rf"//.*|/\*(?:(?s:.*?)\*/)?|{QUOTED}", self._blank, text)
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

    def error(self, message: str, offset: int) -> Error:
        line, column = self.place(offset)
        return Error(message, line, column, self._original.split("\n", line)[line - 1], self.name)


class Preprocessed(NamedTuple):
    text: str
    # Where each stretch of `text` starts, the file that it came from, and its offset there.
    origins: list[tuple[int, File, int]]
    pragmas: tuple[str, ...] = ()  # what follows each `#pragma` that was reached

    def error(self, message: str, offset: int) -> Error:
        """An error at an offset of `text`. What a macro's body brought is charged to the macro's use."""
        index = bisect_right(self.origins, offset, key=lambda origin: origin[0])
        start, file, source = self.origins[max(index - 1, 0)]
        return file.error(message, min(source + offset - start, len(file.text)))
