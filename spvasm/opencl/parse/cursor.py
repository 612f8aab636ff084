"""Tokens, the parser's place among them, and the names in scope there."""

import re
from itertools import islice

from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.predefined import ENUMERATORS
from spvasm.opencl.types import FLOAT, INT, NAMED, Number, Qualified, Type
from spvasm.preprocess import Preprocessed
from spvasm.preprocess.macros import NAME, NUMBER, PUNCTUATOR
from spvasm.preprocess.source import QUOTED

_TOKEN = re.compile(rf"{NAME}|[()\[\];,]|{NUMBER}|{PUNCTUATOR}|{QUOTED}|\S", re.ASCII)

# What a name can mean: a typedef, a variable, a function or an enumerator. A tag's name is `struct NAME`.
Entity = Qualified | tree.Variable | tree.Function | tree.Constant | Type
_PREDEFINED: dict[str, Entity] = {name: Qualified(type) for name, type in NAMED.items()}
_PREDEFINED |= {name: tree.Constant(INT, value) for name, value in ENUMERATORS.items()}


def token_offsets(source: Preprocessed) -> list[int]:
    return [found.start() for found in _TOKEN.finditer(source.text)]


def error_at(source: Preprocessed, message: str, index: int, kind: type[Error] = Error) -> Error:
    """An error at a token. Offsets are found only now, which keeps reading tokens quick."""
    found = next(islice(_TOKEN.finditer(source.text), index, None), None)
    return source.error(message, found.start() if found else len(source.text.rstrip()), kind)


class Cursor:
    def __init__(self, source: Preprocessed) -> None:
        self.source = source
        self.words: list[str] = _TOKEN.findall(source.text)
        if len(self.words) > limits.TOKENS:
            raise error_at(source, limits.TOO_LONG, limits.TOKENS)
        self._token_count = len(self.words)
        self.words += ["", "", ""]  # so that `peek` never runs off the end
        self.index = 0
        self.token = self.words[0]
        self.blame = 0  # the token at which an error from the typing rules is reported
        self.depth = 0
        self.calls_with_pointers = 0  # how many calls so far were given a pointer
        self.real: Number = FLOAT  # the type of a literal such as 0.5
        self.template: tree.Template | None = None  # set while a function of the library is read
        self.outside = tree.Function("", NAMED["void"], [])  # stands for file scope
        self.function = self.outside  # the one being read
        self.functions: dict[str, list[tree.Function]] = {}  # several of one name if they are overloaded
        self.names = dict(_PREDEFINED)
        # For each open scope, the names that it defines, and what each meant before.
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
        if self.token != word:
            return False
        self.advance()
        return True

    def expect(self, word: str) -> None:
        if self.token != word:
            raise self.unexpected(word)
        self.advance()

    def error(self, message: str, index: int | None = None) -> Error:
        return error_at(self.source, message, self.index if index is None else index)

    def unexpected(self, wanted: str) -> Error:
        return self.error(f"expected {wanted}, not {repr(self.token[:80]) if self.token else 'the end'}")

    def count_characters(self, count: int) -> None:
        """Count the characters of a string toward the limit on tokens."""
        self._token_count += count
        if self._token_count > limits.TOKENS:
            raise self.error(limits.TOO_LONG)

    def descend(self) -> None:
        """Go one level of nesting deeper. The caller restores `depth` afterwards."""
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
