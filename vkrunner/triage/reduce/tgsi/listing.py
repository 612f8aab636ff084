"""A TGSI program as a list of statements, which can be edited without breaking its numbering."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from spvasm.preprocess import preprocess
from spvasm.tgsi.opcodes import OPCODES
from vkrunner.triage.reduce.chances import Chances, chances

_KEYWORD = re.compile(r"(?:\b\d+\s*:\s*)?\b(\w+?)(?:_SAT|_PRECISE)*\b")
_IMMEDIATE_DECLARATION = re.compile(r"IMM\s*(?:\[\s*\d+\s*\])?\s*\w+\s*\{")
_IMMEDIATE = re.compile(r"\bIMM\s*\[\s*(\d+)\s*\]")
_SWIZZLE = re.compile(r"\.[XYZW]+\b")
_LABEL = re.compile(r" ?: ?(\d+)$")
OPENERS = {"IF": "ENDIF", "UIF": "ENDIF", "BGNLOOP": "ENDLOOP", "SWITCH": "ENDSWITCH", "BGNSUB": "ENDSUB"}

# The place of a statement → its new text, or "" to remove it.
Change = Mapping[int, str]


class Statement(NamedTuple):
    keyword: str
    text: str

    @property
    def operands(self) -> list[str]:
        return [each.strip() for each in self.text.partition(" ")[2].split(",") if each.strip()]


class Edited(NamedTuple):
    text: str
    moves: Mapping[int, int]  # an instruction's old index → its new one, or that of the next that stays


def _statements(text: str) -> list[Statement]:
    """A newline is ordinary white space in TGSI, so each keyword begins a statement."""
    starts = [
        found
        for found in _KEYWORD.finditer(text)
        if found[1] in OPCODES
        or found[1] in ("DCL", "PROPERTY")
        or _IMMEDIATE_DECLARATION.match(text, found.start(1))
    ]
    stops = [*(each.start() for each in starts[1:]), len(text)]
    return [
        Statement(each[1], " ".join(text[each.start(1) : stop].split()))
        for each, stop in zip(starts, stops, strict=True)
    ]


class Listing:
    def __init__(self, text: str) -> None:
        in_capitals = preprocess(text).text.upper()
        self.statements = _statements(_SWIZZLE.sub(lambda found: found[0].lower(), in_capitals))

    def places(self, *keywords: str) -> list[int]:
        return [place for place, each in enumerate(self.statements) if each.keyword in keywords]

    def instructions(self) -> list[int]:
        return [place for place, each in enumerate(self.statements) if each.keyword in OPCODES]

    def constructs(self) -> dict[int, list[int]]:
        """The place of each statement that opens a construct → that of its ELSE, if any, and its end."""
        opened: list[int] = []
        found: dict[int, list[int]] = {}
        for place, each in enumerate(self.statements):
            if each.keyword in OPENERS:
                opened.append(place)
                found[place] = []
            elif opened and each.keyword in ("ELSE", *OPENERS.values()):
                found[opened[-1] if each.keyword == "ELSE" else opened.pop()].append(place)
        return found

    def edited(self, changes: Sequence[Change]) -> Edited:
        texts = [each.text for each in self.statements]
        for change in changes:
            for place, text in change.items():
                if texts[place]:  # What one change removes stays removed.
                    texts[place] = text
        moves = _renumbering(bool(texts[place]) for place in self.instructions())
        immediates = _renumbering(bool(texts[place]) for place in self.places("IMM"))
        kept = [
            Statement(statement.keyword, _renumbered(text, statement.keyword, moves, immediates))
            for statement, text in zip(self.statements, texts, strict=True)
            if text
        ]
        return Edited(_printed(kept), moves)

    def offer(self, changes: Iterable[Change]) -> Chances[Edited]:
        return chances(list(changes), self.edited)


def _renumbered(text: str, keyword: str, moves: Mapping[int, int], immediates: Mapping[int, int]) -> str:
    """Labels are dropped, except that of a call, which is the only one with a meaning."""
    text = _IMMEDIATE.sub(lambda found: f"IMM[{immediates.get(int(found[1]), 0)}]", text)
    if keyword in OPCODES and (label := _LABEL.search(text)):
        callee = f" :{moves.get(int(label[1]), 0)}" if keyword == "CAL" else ""
        return text[: label.start()] + callee
    return text


def _printed(statements: Iterable[Statement]) -> str:
    """With the instructions numbered and indented."""
    lines, depth, indices = ["COMP"], 0, count()
    for keyword, text in statements:
        if keyword in ("ELSE", *OPENERS.values()):
            depth -= 1
        lines.append(f"{next(indices):3}: {'  ' * depth}{text}" if keyword in OPCODES else text)
        if keyword in ("ELSE", *OPENERS):
            depth += 1
    return "\n".join(lines) + "\n"


def _renumbering(stays: Iterable[bool]) -> dict[int, int]:
    numbers, kept = {}, 0
    for old, is_kept in enumerate(stays):
        numbers[old] = kept
        kept += is_kept
    return numbers
