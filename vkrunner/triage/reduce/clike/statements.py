"""Removes statements, from the last to the first, and each before those within it."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, delete
from vkrunner.triage.reduce.clike.syntax.layout import bodies
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node


def statements(source: Source) -> Iterator[list[Edit]]:
    for node in source.unit.walk(backwards=True):
        if node.parent.kind == Kind.BLOCK and _can_go(source, node):
            yield _removal(node)
        elif node.parent.kind == Kind.IF and bodies(source.tokens, node.parent)[1:] == [node]:
            yield [Edit(node.start - 1, node.stop)]  # with its `else`


def _can_go(source: Source, statement: Node) -> bool:
    if statement.kind == Kind.DECLARATION:
        return not any(map(source.is_used, statement.all(Kind.DECLARATOR)))
    ends_function = (
        statement.parent.parent.kind == Kind.FUNCTION and statement.parent.children[-1] is statement
    )
    return not (ends_function and statement.kind == Kind.RETURN and statement.children)


def _removal(statement: Node) -> list[Edit]:
    """A label goes with the statements that it heads."""
    edits = [delete(statement)]
    if statement.kind == Kind.LABEL:
        siblings = statement.parent.children
        for following in siblings[siblings.index(statement) + 1 :]:
            if following.kind == Kind.LABEL:
                break
            edits.append(delete(following))
    return edits
