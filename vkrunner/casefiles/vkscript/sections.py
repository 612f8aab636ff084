"""A VkScript's sections, and the lines of words within them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.numbers import Notation
from vkrunner.errors import CaseError, Location

_HEADER = re.compile(r"^\[(.*)", re.MULTILINE)
_PUNCTUATION = str.maketrans({",": " ", "(": " ( ", ")": " ) "})


class Section(NamedTuple):
    name: str
    text: str
    where: Location  # of its text, on the line after the header
    notation: Notation

    @property
    def header(self) -> Location:
        return self.where._replace(line=self.where.line - 1)

    def lines(self) -> Iterator[Line]:
        rows = enumerate(self.text.split("\n"), self.where.line)
        for number, row in rows:
            pieces = [row.partition("#")[0].rstrip()]
            while pieces[-1].endswith("\\"):
                pieces[-1] = pieces[-1][:-1]
                pieces.append(next(rows, (0, ""))[1].partition("#")[0].rstrip())
            if words := "".join(pieces).translate(_PUNCTUATION).split():
                yield Line(words, Location(self.where.file, number), self.notation)

    def refuse_content(self, reason: str) -> None:
        for line in self.lines():
            line.fail(reason)


def split(text: str, file: str, notation: Notation) -> Iterator[Section]:
    preamble, *rest = _HEADER.split(text)
    Section("", preamble, Location(file, 1), notation).refuse_content("expected a section, such as [test]")
    number = preamble.count("\n") + 1
    for header, body in zip(rest[::2], rest[1::2], strict=True):
        name, bracket, after = header.partition("]")
        if not bracket or after.partition("#")[0].strip():
            raise CaseError("a line that starts with [ must be a section's header", Location(file, number))
        yield Section(" ".join(name.split()), body[1:], Location(file, number + 1), notation)
        number += body.count("\n")
