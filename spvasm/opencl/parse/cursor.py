"""Tokens, the parser's place among them, and the names in scope there."""

import re
from itertools import islice

from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.types import FLOAT, NAMED, Number, Qualified, Type
from spvasm.preprocess import Preprocessed
from spvasm.preprocess.macros import NAME, NUMBER, PUNCTUATOR
from spvasm.preprocess.source import QUOTED

_TOKEN = re.compile(rf"{NAME}|[()\[\];,]|{NUMBER}|{PUNCTUATOR}|{QUOTED}|\S", re.ASCII)

# A typedef, a variable, a function, an enumerator, or under `struct NAME` a tag.
Entity = Qualified | tree.Variable | tree.Function | tree.Constant | Type
_TYPE_NAMES: dict[str, Entity] = {name: Qualified(type) for name, type in NAMED.items()}


def error_at(source: Preprocessed, message: str, index: int) -> Error:
    """An error at a token. Offsets are found only now, which keeps reading tokens quick."""
    found = next(islice(_TOKEN.finditer(source.text), index, None), None)
    return source.error(message, found.start() if found else len(source.text.rstrip()))


class Cursor:
    def __init__(self, source: Preprocessed) -> None:
        self.source = source
        self.words: list[str] = _TOKEN.findall(source.text)
        if len(self.words) > limits.TOKENS:
            raise error_at(source, limits.TOO_LONG, limits.TOKENS)
        self._weight = len(self.words)  # what counts toward that limit
        self.words += ["", "", ""]
        self.index = 0
        self.token = self.words[0]
        self.blame = 0  # the token to charge with an error of the typing rules
        self.depth = 0
        self.real: Number = FLOAT  # the type of a literal such as 0.5
        self.instance: tuple[Number, Number] | None = None  # in the library: the types T and R
        self.outside = self.function = tree.Function("", NAMED["void"], [])  # takes what file scope mentions
        self.names = dict(_TYPE_NAMES)
        self._shadowed: list[dict[str, Entity | None]] = [{}]

    def advance(self) -> str:
        token = self.token
        if not token:
            raise self.error("the program ends too early")
        self.index += 1
        self.token = self.words[self.index]
        return token

    def peek(self, distance: int = 1) -> str:
        return self.words[self.index + distance]

    def accept(self, word: str) -> bool:
        return self.token == word and bool(self.advance())

    def expect(self, word: str) -> None:
        if self.token != word:
            raise self.unexpected(word)
        self.advance()

    def error(self, message: str, index: int | None = None) -> Error:
        return error_at(self.source, message, self.index if index is None else index)

    def unexpected(self, wanted: str) -> Error:
        return self.error(f"expected {wanted}, not {repr(self.token[:80]) if self.token else 'the end'}")

    def count_characters(self, count: int) -> None:
        """Those of a string, each of which weighs as much as a token."""
        self._weight += count
        if self._weight > limits.TOKENS:
            raise self.error(limits.TOO_LONG)

    def descend(self) -> None:
        """The caller puts `depth` back."""
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.error(limits.TOO_DEEP)

    def open_scope(self) -> None:
        self._shadowed.append({})

    def close_scope(self) -> None:
        for name, entity in self._shadowed.pop().items():
            if entity is None:
                del self.names[name]
            else:
                self.names[name] = entity

    def in_this_scope(self, name: str) -> bool:
        return name in self._shadowed[-1]

    def define(self, name: str, entity: Entity, at: int) -> None:
        if name in self._shadowed[-1]:
            raise self.error(f"{name[:80]} is already defined", at)
        self._shadowed[-1][name] = self.names.get(name)
        self.names[name] = entity
