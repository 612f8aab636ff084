"""A YAML document as a tree whose scalars are still text: each is read by what its key expects."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import TypeVar

from spvasm.errors import suggestion
from vkrunner.casefiles.yaml.keys import KEYS, REQUIRED
from vkrunner.errors import CaseError, Location

MAX_DEPTH = 64

Word = TypeVar("Word", bound=str)

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}


class Source:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.name, self.text = path, str(path), text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


class Node:
    # `weight` is about how many values it holds, and `depth` how deep they nest. Both count an alias as what
    # it stands for. `templated` says that there is a `${` somewhere in it.
    __slots__ = ("column", "depth", "line", "source", "templated", "weight")
    kind = ""
    source: Source
    line: int
    column: int
    depth: int
    weight: int
    templated: bool

    @property
    def where(self) -> Location:
        return Location(self.source.name, self.line)

    def error(self, message: str) -> CaseError:
        return CaseError(message, self.where)

    def _adopt(self, children: Collection[Node]) -> None:
        weight, depth, templated = 1, 0, False
        for child in children:
            weight += child.weight
            templated |= child.templated
            if child.depth > depth:
                depth = child.depth
        self.weight, self.depth, self.templated = weight, depth + 1, templated
        if depth >= MAX_DEPTH:
            raise self.error(f"a case may nest at most {MAX_DEPTH} deep")

    def text(self) -> str:
        raise self.error(f"expected a single value, not {self.kind}")

    def table(self) -> dict[str, Node]:
        raise self.error(f"expected a mapping, not {self.kind}")

    def items(self) -> list[Node]:
        """The items of a list; anything else is a list of itself."""
        return [self]

    def flat(self) -> list[Node]:
        """The same, with lists inside lists spliced in."""
        return [self]

    def identity(self) -> Hashable:
        """Equal for nodes that are spelled alike."""
        raise NotImplementedError

    def key_error(self, key: str, message: str) -> CaseError:
        return self.error(message)

    def fields(self, section: str) -> dict[str, Node]:
        """A mapping that has the keys of a section of the format."""
        table, known = self.table(), KEYS[section]
        if not known.issuperset(table):
            key = next(key for key in reversed(table) if key not in known)
            hint = suggestion(key, known) or f"; it takes {', '.join(sorted(known))}"
            if key.count(")") > key.count("("):
                hint = "; inside {...}, quote an expression that has commas"
            raise self.key_error(key, f"unknown key '{key}' in {section}{hint}")
        for key in REQUIRED[section]:
            if key not in table:
                raise self.error(f"{section} needs the key '{key}'")
        return table

    def short_for(self, section: str, key: str) -> dict[str, Node]:
        """Like `fields`, but a single value stands for a mapping of just `key`."""
        return {key: self} if isinstance(self, Scalar) else self.fields(section)

    def choice(self, words: Collection[Word], what: str) -> Word:
        text = self.text()
        for word in words:
            if word == text:
                return word
        raise self.unknown(what, words)

    def unknown(self, what: str, known: Collection[str], word: str | None = None) -> CaseError:
        word = self.text() if word is None else word
        listed = f"; there is {', '.join(known)}" if 0 < len(known) <= 10 else ""
        return self.error(f"unknown {what} '{word[:80]}'{suggestion(word, known) or listed}")

    def boolean(self) -> bool:
        value = _BOOLEANS.get(self.text().lower())
        if value is None:
            raise self.error(f"expected true or false, not '{self.text()[:80]}'")
        return value

    def path(self) -> Path:
        """A file name, relative to the file that this is written in."""
        return self.source.path.parent / self.text()


class Scalar(Node):
    __slots__ = ("literal", "origins", "value")
    kind = "a single value"

    def __init__(self, source: Source, line: int, column: int, value: str, literal: bool = False) -> None:
        self.source, self.line, self.column = source, line, column
        self.value = value
        self.literal = literal  # written after `|`, so its lines are the file's
        self.origins: tuple[Location, ...] = ()  # of its lines, if it was put together
        self.weight, self.depth, self.templated = 1 + (len(value) >> 6), 0, "${" in value

    def text(self) -> str:
        return self.value

    def table(self) -> dict[str, Node]:
        if self.value:
            raise self.error(f"expected a mapping, not '{self.value[:40]}'")
        return {}

    def flat(self) -> list[Node]:
        return [self] if self.value else []

    def identity(self) -> Hashable:
        return self.value

    def start(self) -> Location:
        """Where its first character is."""
        if self.origins:
            return self.origins[0]
        if not self.literal:
            return self.where
        blank = len(self.value) - len(self.value.lstrip("\n"))
        first = self.value[blank:].partition("\n")[0]
        written = self.source.lines[self.line + blank : self.line + blank + 1]
        column = len(written[0]) - len(first) + 1 if written and written[0].endswith(first) else 0
        return Location(self.source.name, self.line + 1, column)

    def line_origins(self) -> tuple[Location, ...]:
        if self.origins:
            return self.origins
        file, line, column = self.start()
        step = 1 if self.literal else 0  # only after `|` are its lines the file's
        lines = self.value.count("\n") + 1
        self.origins = tuple(Location(file, line + k * step, column) for k in range(lines))
        return self.origins


class Sequence(Node):
    __slots__ = ("children",)
    kind = "a list"

    def __init__(self, source: Source, line: int, column: int, children: list[Node]) -> None:
        self.source, self.line, self.column = source, line, column
        self.children = children
        self._adopt(children)

    def items(self) -> list[Node]:
        return self.children

    def flat(self) -> list[Node]:
        if self.depth == 1:
            return self.children
        return [leaf for child in self.children for leaf in (child.flat() if child.depth else [child])]

    def identity(self) -> Hashable:
        return tuple([child.identity() for child in self.children])


class Packed(Node):
    """A long list of plain words, kept as text because a node for each would be slow."""

    __slots__ = ("words",)
    kind = "a list"

    def __init__(self, source: Source, line: int, column: int, words: list[str]) -> None:
        self.source, self.line, self.column = source, line, column
        self.words = words
        self.weight, self.depth, self.templated = 1 + len(words), 1, False

    def _lines(self) -> Iterator[int]:
        """The line of each word."""
        for number in range(self.line, len(self.source.lines) + 1):
            text = self.source.lines[number - 1][self.column if number == self.line else 0 :]
            yield from (number for word in text.split(",") if word.strip())

    def items(self) -> list[Node]:
        # The lines may run out, since YAML also counts line breaks such as U+2028. No word is lost for that.
        placed = zip(self.words, chain(self._lines(), repeat(self.line)), strict=False)
        return [Scalar(self.source, line, 0, word.strip()) for word, line in placed]

    flat = items

    def identity(self) -> Hashable:
        return tuple(self.words)


class Table(Node):
    __slots__ = ("entries", "keys")
    kind = "a mapping"

    def __init__(self, source: Source, line: int, column: int, children: list[Node]) -> None:
        """`children` are keys and values in turn."""
        self.source, self.line, self.column = source, line, column
        self.entries: dict[str, Node] = {}
        self.keys: dict[str, Node] = {}
        self._adopt(children)
        pairs = iter(children)
        for key, value in zip(pairs, pairs, strict=True):
            name = key.text()
            if name in self.keys:
                raise key.error(f"the key '{name}' is repeated; it is also on line {self.keys[name].line}")
            self.keys[name], self.entries[name] = key, value
        if "<<" in self.keys:
            self._merge()

    def _merge(self) -> None:
        del self.keys["<<"]
        for other in self.entries.pop("<<").items():
            if not isinstance(other, Table):
                raise other.error("<< takes a mapping, or a list of them")
            for name in other.entries:
                self.keys.setdefault(name, other.keys[name])
                self.entries.setdefault(name, other.entries[name])

    def table(self) -> dict[str, Node]:
        return self.entries

    def key_error(self, key: str, message: str) -> CaseError:
        return self.keys[key].error(message)

    def identity(self) -> Hashable:
        return ("mapping", *[(name, value.identity()) for name, value in self.entries.items()])


Expand = Callable[[Node], Node]  # fills in the references of a family
Sections = dict[str, list[Node]]  # a case's top-level keys, with a value from each file that contributes


def merged(tables: list[Node]) -> dict[str, Node]:
    return {name: value for table in tables for name, value in table.table().items()}


def refuse(fields: dict[str, Node], keys: str, reason: str) -> None:
    """Keys that would have no effect are errors."""
    for key in keys.split():
        if key in fields:
            raise fields[key].error(f"'{key}' {reason}")
