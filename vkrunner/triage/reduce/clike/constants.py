"""Puts a constant in the place of an expression."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, replace
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_LOGICAL = frozenset({"&&", "||", "^^", "!"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">="})


def constants(source: Source) -> Iterator[list[Edit]]:
    # GLSL ES converts nothing by itself.
    is_strict = source.tokens[0].startswith("#version") and source.tokens[0].split()[-1] == "es"
    numbers = ("1", "0", "1u", "0u", "1.0") if is_strict else ("1", "0")
    for node in source.values():
        if _is_variable(node) and not _steers_loop(node):
            texts = ("true", "false") if _is_condition(source, node) else numbers
            yield from ([replace(node, text)] for text in texts)


def _is_variable(node: Node) -> bool:
    """Not a literal, nor a call such as `uint(1)` that only gives one its type."""
    if node.kind == Kind.CALL and [each.kind for each in node.children] == [Kind.NAME, Kind.LITERAL]:
        return node.parent.kind != Kind.DECLARATOR and node.parent.kind != Kind.BINARY
    return node.kind != Kind.LITERAL


def _steers_loop(node: Node) -> bool:
    """With a constant there, a loop never runs or never ends."""
    return node.parent.kind == Kind.LOOP


def _is_condition(source: Source, node: Node) -> bool:
    if node.kind in (Kind.BINARY, Kind.UNARY) and source.key(node) in _LOGICAL | _COMPARISONS:
        return True
    while node.parent.kind == Kind.GROUP:
        node = node.parent
    return node.is_first(Kind.IF, Kind.CHOICE) or source.key(node.parent) in _LOGICAL
