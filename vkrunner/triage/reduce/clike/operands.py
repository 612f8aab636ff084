"""Puts one of its operands in the place of an expression, and shortens lists."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, delete_item, replace
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node


def operands(source: Source) -> Iterator[list[Edit]]:
    for node in source.values():
        if node.parent.kind != Kind.LOOP:
            yield from ([source.moved(operand, node)] for operand in _operands(node))
        if node.kind == Kind.LIST and len(node.children) > 1:
            yield [delete_item(node.children, node.children[-1])]
        elif node.kind == Kind.CALL and len(node.children) > 2:  # `uvec4(a)` repeats its one argument.
            yield [Edit(node.children[1].stop, node.stop - 1)]
    for node in source.unit.all(Kind.ASSIGNMENT):
        if len(node.children) == 2 and node.parent.kind == Kind.EVALUATION:
            if source.key(node) != "=":
                yield [Edit(node.key, node.key + 1, "=")]
            if node.children[1].kind == Kind.CALL:
                yield [replace(node, source.text(node.children[1]))]


def _operands(node: Node) -> Iterator[Node]:
    """Also those one step further down, since a conversion often comes in a pair: `uint(f(int(a)))`."""
    nearest = _direct_operands(node)
    further = [each for operand in nearest for each in _direct_operands(operand)] if len(nearest) == 1 else []
    return (each for each in (*further, *nearest) if each.kind != Kind.LITERAL or node.kind != Kind.INDEX)


def _direct_operands(node: Node) -> list[Node]:
    """Without the function of a call, the condition of `?:` and the array that is indexed."""
    has_head = node.kind in (Kind.CALL, Kind.CHOICE, Kind.INDEX)
    children = node.children[1:] if has_head else node.children
    return [each.without_parentheses() for each in children]
