"""Removes braces and parentheses that say nothing."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, stands_alone
from vkrunner.triage.reduce.clike.syntax.tree import LOOSE, Kind, Node


def brackets(source: Source) -> Iterator[list[Edit]]:
    for node in source.unit.all(Kind.BLOCK, Kind.GROUP):
        if _has_idle_braces(node) if node.kind == Kind.BLOCK else _has_idle_parentheses(node):
            space = " " if source.tokens[node.start - 1] == "return" else ""
            yield [Edit(node.start, node.start + 1, space), Edit(node.stop - 1, node.stop)]


def _has_idle_braces(block: Node) -> bool:
    if block.parent.kind == Kind.BLOCK:
        return True
    is_one_line = [each.kind for each in block.children] in ([Kind.EVALUATION], [Kind.RETURN], [Kind.OTHER])
    return is_one_line and block.parent.kind in (Kind.IF, Kind.LOOP)


def _has_idle_parentheses(group: Node) -> bool:
    """Those between two binary operators stay, for the reader."""
    inner = group.children[0].kind
    if inner in (Kind.LIST, Kind.OTHER):
        return False
    if inner == Kind.UNARY:
        return group.parent.kind != Kind.UNARY and not group.is_first(Kind.INDEX, Kind.MEMBER)
    return inner not in LOOSE or stands_alone(group)
