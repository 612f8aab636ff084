"""A parsed source, the questions that passes ask of it, and the edits that they make."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.clike.syntax.layout import lay_out
from vkrunner.triage.reduce.clike.syntax.statements import parse_unit
from vkrunner.triage.reduce.clike.syntax.tokens import Tokens
from vkrunner.triage.reduce.clike.syntax.tree import EXPRESSIONS, LOOSE, Kind, Node

_PARTS = (Kind.CALL, Kind.INDEX, Kind.MEMBER)


class Edit(NamedTuple):
    """Text in place of some tokens, of which there is at least one."""

    start: int
    stop: int
    text: str = ""


def replace(node: Node, text: str) -> Edit:
    return Edit(node.start, node.stop, text)


def delete(statement: Node) -> Edit:
    is_listed = statement.parent.kind in (Kind.BLOCK, Kind.UNIT, Kind.MEMBERS)
    return replace(statement, "" if is_listed else ";")


def delete_item(items: Sequence[Node], item: Node) -> Edit:
    """One of a list, with a comma."""
    if item is not items[0]:
        return Edit(item.start - 1, item.stop)
    return Edit(item.start, item.stop + 1 if len(items) > 1 else item.stop)


def delete_declarator(declarator: Node) -> Edit:
    siblings = declarator.parent.children
    if len(siblings) == 1:
        return delete(declarator.parent)
    if declarator is siblings[0]:
        return Edit(declarator.key, declarator.stop + 1)  # The type stays.
    return Edit(declarator.start - 1, declarator.stop)


def stands_alone(node: Node) -> bool:
    """Whether any expression could be here without parentheses."""
    if node.parent.kind in (Kind.UNARY, Kind.BINARY, Kind.CHOICE):
        return False
    return not node.is_first(*_PARTS, Kind.ASSIGNMENT)


class Source:
    def __init__(
        self, text: str, entries: frozenset[str | None] = frozenset({None}), keeps_members: bool = False
    ) -> None:
        """`entries` are those of the stages that run it. `keeps_members`: its structs match the case's."""
        self.entries, self.keeps_members = entries, keeps_members
        self.tokens = Tokens(text)
        self.unit = parse_unit(self.tokens)

    def tidy(self) -> str:
        return lay_out(self.tokens, self.unit) or self.tokens.text

    def text(self, node: Node) -> str:
        return self.tokens.spelled(node.start, node.stop)

    def key(self, node: Node) -> str:
        return self.tokens[node.key]

    def moved(self, expression: Node, place: Node) -> Edit:
        """An expression in the place of another, in parentheses if it needs them there."""
        text = self.text(expression)
        return replace(place, f"({text})" if expression.kind in LOOSE and not stands_alone(place) else text)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, word in enumerate(self.tokens.words):
            places[word].append(place)
        return places

    @cached_property
    def _names(self) -> dict[int, Node]:
        return {node.start: node for node in self.unit.all(Kind.NAME)}

    def mentions(self, word: str, start: int = 0, stop: int | None = None) -> list[int]:
        places = self._places.get(word, [])
        return places[bisect_left(places, start) : None if stop is None else bisect_left(places, stop)]

    def names(self, word: str, start: int = 0, stop: int | None = None) -> list[Node]:
        """The mentions that are variables or functions in an expression."""
        return [self._names[place] for place in self.mentions(word, start, stop) if place in self._names]

    def scope_end(self, declarator: Node) -> int:
        owner = declarator.parent
        if owner.kind == Kind.FUNCTION:
            return owner.stop
        return self.unit.stop if owner.parent.kind == Kind.MEMBERS else owner.parent.stop

    def is_used(self, declarator: Node) -> bool:
        return bool(self.mentions(self.key(declarator), declarator.stop, self.scope_end(declarator)))

    def uses(self, declarator: Node) -> list[Node]:
        """A variable that hides it is taken for the same, which at worst spoils a candidate."""
        return self.names(self.key(declarator), declarator.stop, self.scope_end(declarator))

    def values(self) -> list[Node]:
        """The expressions that are read for their value, each before its parts."""
        return [
            node
            for node in self.unit.walk(backwards=True)
            if node.kind in EXPRESSIONS
            and node.kind != Kind.GROUP
            and not node.is_first(*_PARTS, Kind.ASSIGNMENT, Kind.EVALUATION)
        ]

    def edited(self, edits: Iterable[Edit], start: int = 0, stop: int | None = None) -> str:
        """The text of these tokens, by default all, after edits that do not overlap."""
        text, spans = self.tokens.text, self.tokens.spans
        parts: list[str] = []
        position = spans[start][0]
        for edit in sorted(edits):
            parts += text[position : spans[edit.start][0]], edit.text
            position = spans[edit.stop - 1][1]
        return "".join([*parts, text[position : spans[(stop or len(spans)) - 1][1]]])

    def offer(self, changes: Iterable[Sequence[Edit]]) -> Chances[str]:
        """Each change is some edits that belong together. Where changes overlap, the first is made."""

        def apply(taken: Sequence[Sequence[Edit]]) -> str:
            edits: list[Edit] = []
            is_edited = bytearray(len(self.tokens.words))
            for change in taken:
                if any(1 in is_edited[edit.start : edit.stop] for edit in change):
                    continue
                for edit in sorted(change, key=lambda edit: (edit.start, -edit.stop)):
                    if not is_edited[edit.start]:  # or else it lies within another edit of this change
                        is_edited[edit.start : edit.stop] = b"\1" * (edit.stop - edit.start)
                        edits.append(edit)
            return Source(self.edited(edits)).tidy()

        return chances([change for change in changes if change], apply)
