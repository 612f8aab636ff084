"""The text of an AmberScript, as lines of words and as blocks that run to an END."""

import re
from collections.abc import Iterator

from vkrunner.casefiles.common.line import Line
from vkrunner.errors import CaseError, Location

_WORD = re.compile(r'"((?:[^"\\]|\\.)*)"?|#.*|([^\s#]+)')
_END_OF_TEXT = re.compile(r"END(?<!\wEND)[^\S\n]*(?:#.*)?$", re.MULTILINE)
_END_OF_WORDS = re.compile(r"#.*|END(?<!\SEND)(?![^\s#])")


def _split(text: str) -> list[str]:
    if '"' not in text:
        return text.partition("#")[0].split()
    words = (bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in _WORD.findall(text))
    return [word for word in words if word]


def words_of(text: str) -> list[str]:
    """The words of many lines, without their comments and the backslashes that continue a line."""
    joined = text.replace("\\\n", "\n").removesuffix("\\")
    return re.sub("#.*", "", joined).split()


def locate(word: str, text: str, start: Location) -> Location | None:
    """The first line of `text` that holds the word."""
    for number, line in enumerate(text.split("\n")):
        if word in line and word in words_of(line):
            return start._replace(line=start.line + number)
    return None


class Source:
    def __init__(self, text: str, file: str) -> None:
        self._text = text
        self._file = file
        self._position = 0  # the start of the next line
        self._number = 1  # of that line

    @property
    def where(self) -> Location:
        return Location(self._file, self._number)

    def _take(self, end: int) -> str:
        taken = self._text[self._position : end]
        self._number += taken.count("\n")
        self._position = end
        return taken

    def _next_words(self) -> list[str]:
        return _split(self._take(self._text.find("\n", self._position) + 1 or len(self._text)))

    def __iter__(self) -> Iterator[Line]:
        while self._position < len(self._text):
            where, words = self.where, self._next_words()
            while words and words[-1].endswith("\\"):
                words[-1:] = words[-1].rstrip("\\").split() + self._next_words()
            if words:
                yield Line(words, where)

    def _unclosed(self, opening: Line) -> CaseError:
        return CaseError(f"{opening.words[0]} has no END", opening.where)

    def block(self, opening: Line) -> Iterator[Line]:
        """The lines up to END."""
        opening.finish()
        for line in self:
            if line.accept("END"):
                return line.finish()
            yield line
        raise self._unclosed(opening)

    def settings(self, opening: Line) -> Iterator[Line]:
        """Yields before each setting up to END, on one line or on many. The caller reads the setting."""
        line: Line | None = opening
        while line is not None:
            if line.accept("END"):
                return line.finish()
            if line.peek():
                yield line
            else:
                line = next(iter(self), None)
        raise self._unclosed(opening)

    def text(self, opening: Line) -> str:
        """The text, comments and all, up to an END that ends its line."""
        opening.finish()
        end = _END_OF_TEXT.search(self._text, self._position)
        if end is None:
            raise self._unclosed(opening)
        text = self._take(end.start())
        self._take(end.end())
        return text

    def data(self, opening: Line) -> tuple[list[str], str]:
        """The words from the rest of the opening line up to END, and the text of the lines after it."""
        words = opening.rest()
        if "END" in words:
            opening.index -= len(words) - words.index("END") - 1
            return words[: words.index("END")], ""
        for end in _END_OF_WORDS.finditer(self._text, self._position):
            if end[0] == "END":
                text = self._take(end.start())
                closing = next(iter(self))
                closing.expect("END")
                closing.finish()
                return words + words_of(text), text
        raise self._unclosed(opening)
