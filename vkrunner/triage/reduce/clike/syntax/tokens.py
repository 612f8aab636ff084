"""A source as tokens, with each bracket's partner."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

_TOKEN = re.compile(
    r"""
    (?P<space> \s+ | //[^\n]* | /\*.*?\*/ )
    | \# (?: /\*.*?\*/ | \\\r?\n | [^\n] )*
    | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*'
    | 0[xX] (?:[pP][+-] | [\w.])* | \.?\d (?:[eE][+-] | [\w.])*
    | \w+ (?: ::\w+ )*
    | <<= | >>= | \+\+ | -- | -> | << | >> | && | \|\| | \^\^ | [-+*/%&|^<>=!]= | .
    """,
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def is_name(word: str) -> bool:
    return word[:1].isalpha() or word[:1] == "_"


class Tokens:
    """Comments are dropped, and a preprocessor directive is one token."""

    def __init__(self, text: str) -> None:
        found = [each for each in _TOKEN.finditer(text) if not each["space"]]
        self.text = text
        self.words = [each[0] for each in found]
        self.spans = [each.span() for each in found]
        self._partners: dict[int, int] = {}
        opened: list[int] = []
        for place, word in enumerate(self.words):
            if word in _CLOSERS:
                opened.append(place)
            elif opened and word == _CLOSERS[self.words[opened[-1]]]:
                self._partners[opened.pop()] = place
        # They need not be in a source that compiles, if `#if` chooses between brackets.
        self.is_balanced = sum(word in "()[]{}" for word in self.words) == 2 * len(self._partners)

    def __getitem__(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else ""

    def after(self, place: int) -> int:
        """The place after this token, or after the bracket that closes it."""
        return self._partners.get(place, place) + 1

    def outermost(self, start: int, stop: int) -> Iterator[int]:
        """The places that are not inside brackets. An opening bracket stands for all that it holds."""
        while start < stop:
            yield start
            start = self.after(start)

    def find(self, words: Container[str], start: int, stop: int) -> int:
        """The first of these words outside brackets, or else `stop`."""
        return next((place for place in self.outermost(start, stop) if self[place] in words), stop)

    def split(self, separator: str, start: int, stop: int) -> list[tuple[int, int]]:
        cuts = [place for place in self.outermost(start, stop) if self[place] == separator]
        return [(before + 1, after) for before, after in pairwise([start - 1, *cuts, stop])]

    def spelled(self, start: int, stop: int) -> str:
        """These tokens on one line, with a space where the source has any."""
        parts = []
        for place in range(start, stop):
            word, previous = self.words[place], self[place - 1]
            is_apart = place > start and self.spans[place - 1][1] < self.spans[place][0]
            if word[0] == "#":
                parts.append(f"\n{word}\n")
            elif is_apart and word not in (")", "]", ",", ";") and previous not in ("(", "["):
                parts.append(f" {word}")
            else:
                parts.append(word)
        return "".join(parts)
