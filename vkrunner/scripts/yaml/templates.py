"""`${...}`: the values of `let` and of one combination of `params`, put in place."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from vkrunner.errors import Location
from vkrunner.scripts.files import MAX_TEXT
from vkrunner.scripts.yaml.document import MAX_GROWTH
from vkrunner.scripts.yaml.nodes import MAX_DEPTH, Node, Scalar, Sequence, Table

if TYPE_CHECKING:
    from vkrunner.data.expressions import Variable

_REFERENCE = re.compile(r"\$\$\{|\$\{([^{}\n]*)(\}?)")
_PATH = re.compile(r"\w+(?:\.\w+|\[[\w.]+\])*")
_STEP = re.compile(r"\.(\w+)|\[([\w.]+)\]")


Expand = Callable[[Node], Node]


class Choice(NamedTuple):
    """One value of a parameter."""

    label: Node
    value: Node


class Variables:
    def __init__(self, lets: Mapping[str, Node], choices: Mapping[str, Choice], size: int = 0) -> None:
        self._lets, self._choices = lets, choices
        self._most = MAX_GROWTH + 4 * size
        self._characters = 0
        self._expanded: dict[Node, Node] = {}
        self._open: list[Node] = []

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
        if name in self._choices:
            return self._choices[name].value
        sets = {
            param: choice.value for param, choice in self._choices.items() if isinstance(choice.value, Table)
        }
        owners = [param for param, values in sets.items() if name in values.entries]
        if len(owners) > 1:
            raise at.error(f"'{name}' is ambiguous; write {' or '.join(f'{p}.{name}' for p in owners)}")
        return sets[owners[0]].entries[name] if owners else self._lets.get(name)

    def find(self, path: str, at: Node) -> Node:
        """The node at a path such as `op.result` or `types[t].size`."""
        name = re.split(r"[.\[]", path, maxsplit=1)[0]
        node, choice = self._root(name, at), self._choices.get(name)
        if node is None:
            raise at.unknown("parameter", self.known(), name)
        if choice and (path == f"{name}.label" or (path == name and isinstance(node, Table))):
            return choice.label
        for key, by in _STEP.findall(path):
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
        path = reference[1].strip()
        if not _PATH.fullmatch(path):
            from vkrunner.data.expressions import constant

            return Scalar(at.source, at.line, 0, str(constant(path, _Numbers(self, at), at.where)))
        value = self.expand(self.find(path, at))
        if not isinstance(value, Scalar):
            raise at.error(f"${{{path}}} is {value.kind}, which cannot be part of a text")
        return value

    def _fill(self, node: Scalar) -> Scalar:
        lines: list[str] = []
        origins: list[Location] = []
        for line, origin in zip(node.value.split("\n"), node.line_origins(), strict=True):
            origins.append(origin)
            if "${" in line:
                line = self._fill_line(line, Scalar(node.source, origin.line, 0, ""), origins)
            lines.append(line)
        result = Scalar(node.source, node.line, node.column, "\n".join(lines))
        result.origins, result.templated = tuple(origins), False
        return result

    def _fill_line(self, line: str, at: Scalar, origins: list[Location]) -> str:
        """Also puts right the last of `origins`, and adds those of further lines."""

        def replace(reference: re.Match[str]) -> str:
            value = self._value(reference, at)
            text = value.value.removesuffix("\n")
            self._characters += len(text) + 1
            if self._characters > MAX_TEXT:
                raise at.error(f"references may add at most {MAX_TEXT >> 20} MiB of text to a case")
            first, *rest = value.line_origins()[: text.count("\n") + 1]
            if reference[0] == line.strip():
                origins[-1] = first._replace(column=0 if reference.start() else first.column)
            else:
                origins[-1] = origins[-1]._replace(column=0)
            origins.extend(rest)
            return text

        return _REFERENCE.sub(replace, line)

    def known(self) -> list[str]:
        sets = (choice.value for choice in self._choices.values() if isinstance(choice.value, Table))
        return [*self._choices, *(key for values in sets for key in values.entries), *self._lets]

    def has(self, path: str, at: Node) -> bool:
        return self._root(path.partition(".")[0], at) is not None


class _Numbers(NamedTuple):
    """Parameters as the names of an expression such as `${width // 8}`."""

    variables: Variables
    at: Node

    def variable(self, name: str) -> "Variable | None":
        from vkrunner.data.expressions import Variable, compile_expression

        if not self.variables.has(name, self.at):
            return None
        value = self.variables.expand(self.variables.find(name, self.at))
        return Variable(compile_expression(value.text(), None, value.where))

    def address(self, name: str) -> int:
        raise self.at.error("address() cannot be used inside ${...}")

    def known(self) -> list[str]:
        return self.variables.known()
