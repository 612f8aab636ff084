"""`${...}`: the values of `let` and of one combination of `params`, put in place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from spvasm.records import record
from vkrunner.casefiles.files import MAX_TEXT
from vkrunner.casefiles.yaml.document import MAX_GROWTH
from vkrunner.casefiles.yaml.nodes import MAX_DEPTH, Node, Scalar, Sequence, Table
from vkrunner.errors import CaseError, Location

if TYPE_CHECKING:
    from vkrunner.data.expressions.compiler import Variable
    from vkrunner.data.values import Array

_REFERENCE = re.compile(r"\$\$\{|\$\{([^{}\n]*)(\}?)")
_PATH = re.compile(r"\w+(?:\.\w+|\[[\w.]+\])*")
_LOOP = re.compile(r"(.*?\S) +for +(\w+) +in +(?:range\((.*)\)|(\S+))")
_STEP = re.compile(r"\.(\w+)|\[([\w.]+)\]")
_NOWHERE = Location("")

MAX_TURNS = 100_000  # of all the loops of a case


class Choice(NamedTuple):
    """One value of a parameter."""

    label: Node
    value: Node


@record
class _Budget:
    """What the expansion of one case may still add."""

    characters: int = MAX_TEXT
    turns: int = MAX_TURNS

    def spend(self, node: Node, at: Node) -> Node:
        """Lines and values count for more than their characters, since each takes memory of its own."""
        text = node.value if isinstance(node, Scalar) else ""
        self.characters -= len(text) + 16 * (text.count("\n") + 1 if text else node.weight)
        if self.characters < 0:
            raise at.error(f"references may add at most {MAX_TEXT >> 20} MiB of text to a case")
        return node


class Variables:
    def __init__(self, lets: Mapping[str, Node], choices: Mapping[str, Choice], size: int = 0) -> None:
        self._lets, self._choices = lets, choices
        self._most = MAX_GROWTH + 4 * size
        self._budget = _Budget()
        self._counters: dict[str, Node] = {}
        self._expanded: dict[Node, Node] = {}
        self._open: list[Node] = []
        self._texts: dict[str, Scalar] = {}  # of the references met so far
        self._owners: dict[str, list[str]] = {}  # the parameters whose sets have a key
        for param, choice in choices.items():
            for key in choice.value.entries if isinstance(choice.value, Table) else ():
                self._owners.setdefault(key, []).append(param)

    def expand(self, node: Node) -> Node:
        if not node.templated:
            return node
        if node not in self._expanded:
            result = self._expand(node)
            if result.weight > self._most:
                raise node.error(f"references may add at most {MAX_GROWTH} values to a case")
            self._expanded[node] = result
        return self._expanded[node]

    def _expand(self, node: Node) -> Node:
        if isinstance(node, Table):
            pairs = ((node.keys[name], value) for name, value in node.entries.items())
            return Table(
                node.source, node.line, node.column, [self.expand(n) for pair in pairs for n in pair]
            )
        if not isinstance(node, Scalar):
            return Sequence(node.source, node.line, node.column, list(map(self.expand, node.items())))
        target = self.follow(node)
        self._enter(node)
        whole = _REFERENCE.fullmatch(node.value.strip())
        if whole and whole[2] and target is node and " for " in whole[1]:
            result = self._evaluate(whole[1], node)
        else:
            result = self._fill(node) if target is node else self.expand(target)
        self._open.pop()
        return result

    def _enter(self, node: Node) -> None:
        if node in self._open:
            raise node.error("this value refers to itself")
        if len(self._open) == MAX_DEPTH:
            raise node.error(f"references may nest at most {MAX_DEPTH} deep")
        self._open.append(node)

    def follow(self, node: Node) -> Node:
        """What a scalar that is just one reference stands for, not yet expanded; else the node."""
        if not (isinstance(node, Scalar) and node.templated):
            return node
        whole = _REFERENCE.fullmatch(node.value.strip())
        if not (whole and whole[2] and _PATH.fullmatch(whole[1].strip())):
            return node
        self._enter(node)
        target = self.follow(self.find(whole[1].strip(), node))
        self._open.pop()
        return target

    def _root(self, name: str, at: Node) -> Node | None:
        if name in self._counters:
            return self._counters[name]
        if name in self._choices:
            return self._choices[name].value
        owners = self._owners.get(name)
        if owners is None:
            return self._lets.get(name)
        if len(owners) > 1:
            raise at.error(f"'{name}' is ambiguous; write {' or '.join(f'{p}.{name}' for p in owners)}")
        return self._choices[owners[0]].value.table()[name]

    def find(self, path: str, at: Node) -> Node:
        """The node at a path such as `op.result` or `types[t].size`."""
        name, steps = _steps(path)
        node, choice = self._root(name, at), self._choices.get(name)
        if node is None:
            raise at.unknown("parameter", self.known(), name)
        means_label = path == f"{name}.label" or (path == name and isinstance(node, Table))
        if choice and means_label and name not in self._counters:
            return choice.label
        for key, by in steps:
            entries = self.follow(node).table()
            key = key or self.expand(self.find(by, at)).text()
            if key not in entries:
                raise at.unknown(f"key of {name}", entries, key)
            node = entries[key]
        return node

    def _value(self, reference: re.Match[str], at: Scalar) -> Scalar:
        """What takes the place of a reference within text."""
        if reference[1] is None:
            return Scalar(at.source, at.line, 0, "${")
        if not reference[2]:
            raise at.error("a '${' has no closing '}'; write '$${' for the characters themselves")
        value = self._texts.get(reference[1]) or self._evaluate(reference[1], at)
        if not isinstance(value, Scalar):
            raise at.error(f"{reference[0]} is {value.kind}, which cannot be part of a text")
        self._texts[reference[1]] = value
        return value

    def _evaluate(self, text: str, at: Node) -> Node:
        """What stands between the braces: a path, a loop or an expression."""
        text = text.strip()
        if _PATH.fullmatch(text):
            return self.expand(self.find(text, at))
        if " for " in text and len(text) < 1000 and (loop := _LOOP.fullmatch(text)):
            turns = (self._turn(loop[2], item)._evaluate(loop[1], at) for item in self._items(loop, at))
            return _join([self._budget.spend(turn, at) for turn in turns], at)
        return Scalar(at.source, at.line, 0, str(self._number(text, at)))

    def _number(self, text: str, at: Node) -> float:
        from vkrunner.data.expressions.compiler import constant

        return constant(text, _Numbers(self, at), at.where)

    def _items(self, loop: re.Match[str], at: Node) -> Iterator[Node]:
        items: Iterable[Node]
        if loop[3] is None:
            listed = self._evaluate(loop[4], at)
            items = listed.keys.values() if isinstance(listed, Table) else listed.flat()
        else:
            bounds = [self._number(bound, at) for bound in re.split(r",(?![^(]*\))", loop[3])]
            if len(bounds) > 3 or bounds[2:] == [0] or not all(isinstance(bound, int) for bound in bounds):
                raise at.error("range takes one to three integers, and no step of 0")
            items = (Scalar(at.source, at.line, 0, str(k)) for k in range(*map(int, bounds)))
        for item in items:
            self._budget.turns -= 1
            if self._budget.turns < 0:
                raise at.error(f"the loops of a case may have at most {MAX_TURNS} turns")
            yield item

    def _turn(self, counter: str, item: Node) -> "Variables":
        inner = copy(self)
        inner._counters, inner._expanded, inner._texts = {**self._counters, counter: item}, {}, {}
        return inner

    def _fill(self, node: Scalar) -> Scalar:
        self._budget.spend(node, node)
        lines: list[str] = []
        origins: list[Location] = []
        for line, origin in zip(node.value.split("\n"), node.line_origins(), strict=True):
            origins.append(origin)
            if "${" in line:
                line = self._fill_line(line, Scalar(node.source, origin.line, 0, ""), origins)
            lines.append(line)
        return _assembled(node, lines, origins)

    def _fill_line(self, line: str, at: Scalar, origins: list[Location]) -> str:
        """The line with its references filled in. `origins` is updated to say where each line came from."""

        def replace(reference: re.Match[str]) -> str:
            value = self._value(reference, at)
            text = value.value.removesuffix("\n")
            self._budget.spend(value, at)
            if reference[0] == line.strip():
                first = value.start()
                origins[-1] = first._replace(column=0) if reference.start() else first
            elif origins[-1].column:
                origins[-1] = origins[-1]._replace(column=0)
            if "\n" in text:
                origins.extend(value.line_origins()[1 : text.count("\n") + 1])
            return text

        return _REFERENCE.sub(replace, line)

    def known(self) -> list[str]:
        return [*self._counters, *self._choices, *self._owners, *self._lets]

    def has(self, path: str, at: Node) -> bool:
        return self._root(path.partition(".")[0], at) is not None


@lru_cache(1024)
def _steps(path: str) -> tuple[str, list[tuple[str, str]]]:
    """The name that a path starts with, and for each step its key or the name that gives the key."""
    return re.split(r"[.\[]", path, maxsplit=1)[0], _STEP.findall(path)


@lru_cache(1024)
def _constant(text: str) -> "Array":
    """The cases of a family, and the turns of a loop, ask for the same numbers again and again."""
    from vkrunner.data.expressions.compiler import compile_expression
    from vkrunner.data.expressions.lanes import Lanes

    return compile_expression(text, None, _NOWHERE)(Lanes(range(1)))


def _join(turns: list[Node], at: Node) -> Node:
    """Texts as the lines of one text, and anything else as a list."""
    texts = [turn for turn in turns if isinstance(turn, Scalar)]
    if len(texts) < len(turns):
        return Sequence(at.source, at.line, 0, turns)
    lines = [text.value.removesuffix("\n") for text in texts]
    origins = (text.line_origins()[: line.count("\n") + 1] for text, line in zip(texts, lines, strict=True))
    return _assembled(at, lines, chain.from_iterable(origins))


def _assembled(at: Node, lines: list[str], origins: Iterable[Location]) -> Scalar:
    result = Scalar(at.source, at.line, at.column, "\n".join(lines))
    result.origins, result.templated = tuple(origins), False
    return result


class _Numbers(NamedTuple):
    """Parameters as the names of an expression such as `${width // 8}`."""

    variables: Variables
    at: Node

    def variable(self, name: str) -> "Variable | None":
        from vkrunner.data.expressions.compiler import Variable

        if not self.variables.has(name, self.at):
            return None
        value = self.variables.expand(self.variables.find(name, self.at))

        def number(lanes: object) -> "Array":
            try:
                return _constant(value.text())
            except CaseError as error:
                raise value.error(error.message) from None

        return Variable(number)

    def address(self, name: str) -> int:
        raise self.at.error("address() cannot be used inside ${...}")

    def known(self) -> list[str]:
        return self.variables.known()
