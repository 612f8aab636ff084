"""Does without a variable: its value moves to where it is read, or something else stands in."""

from collections.abc import Iterator
from itertools import pairwise

from vkrunner.triage.reduce.clike.source import Edit, Source, delete, delete_declarator, replace, stands_alone
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_SHORT = 3  # tokens of a value that may be repeated


def _declarators(source: Source) -> list[Node]:
    return [
        node
        for node in source.unit.walk(backwards=True)
        if node.kind == Kind.DECLARATOR
        and node.parent.kind == Kind.DECLARATION
        and node.parent.parent.kind in (Kind.BLOCK, Kind.UNIT)
        and node.parent.children[0].kind != Kind.MEMBERS
    ]


def _is_written(use: Node) -> bool:
    return use.whole_access().is_first(Kind.ASSIGNMENT)


def drop_variables(source: Source) -> Iterator[list[Edit]]:
    """All writes to a variable go, and all reads of it or its parts give 1."""
    for declarator in _declarators(source):
        edits = []
        for use in source.uses(declarator):
            access = use.whole_access()
            is_statement = _is_written(use) and access.parent.parent.kind == Kind.EVALUATION
            edits.append(delete(access.parent.parent) if is_statement else replace(access, "1"))
        if edits:
            yield [delete_declarator(declarator), *edits]


def inline_variables(source: Source) -> Iterator[list[Edit]]:
    for declarator in _declarators(source):
        uses = source.uses(declarator)
        if declarator.children and uses and not any(map(_is_written, uses)):
            value = declarator.children[0]
            if len(uses) == 1 or value.stop - value.start <= _SHORT:
                yield [delete_declarator(declarator), *(source.moved(value, use) for use in uses)]
    for block in source.unit.all(Kind.BLOCK):
        for statement, following in pairwise(block.children):
            yield from _forward(source, statement, following)
            yield from _initialize(source, statement, following)


def _assignment(statement: Node) -> Node | None:
    node = statement.children[0] if statement.kind == Kind.EVALUATION else statement
    return node if node.kind == Kind.ASSIGNMENT and len(node.children) == 2 else None


def _assigned_value(source: Source, assignment: Node) -> str:
    target, value = map(source.text, assignment.children)
    operator = source.key(assignment).removesuffix("=")
    return f"{target} {operator} ({value})" if operator else value


def _forward(source: Source, statement: Node, following: Node) -> Iterator[list[Edit]]:
    """`a = b + 1; c = a;` becomes `c = b + 1;`."""
    if assignment := _assignment(statement):
        target, value = assignment.children[0], _assigned_value(source, assignment)
        mentions = source.names(source.tokens[target.start], following.start, following.stop)
        accesses = [each.whole_access() for each in mentions if not _is_written(each)]
        reads = [each for each in accesses if source.text(each) == source.text(target)]
        if len(reads) == 1:
            yield [delete(statement), replace(reads[0], value if stands_alone(reads[0]) else f"({value})")]


def _initialize(source: Source, statement: Node, following: Node) -> Iterator[list[Edit]]:
    """`uint a = 1; a = b;` becomes `uint a = b;`."""
    assignment = _assignment(following)
    if statement.kind == Kind.DECLARATION and statement.children and assignment:
        last, (target, value) = statement.children[-1], assignment.children
        if source.key(last) == source.text(target) and last.children:
            yield [replace(last.children[0], source.text(value)), delete(following)]


def merge_variables(source: Source) -> Iterator[list[Edit]]:
    """A variable, or any part of it, gives way to one of the two that are declared last before it."""
    for function in source.unit.all(Kind.FUNCTION):
        declarators = function.all(Kind.DECLARATOR)
        for place, declarator in enumerate(declarators):
            if declarator.parent.parent.kind != Kind.BLOCK:
                continue
            visible = [each for each in declarators[:place] if source.scope_end(each) > declarator.start]
            for other in visible[-2:]:
                edits = [replace(use.whole_access(), source.key(other)) for use in source.uses(declarator)]
                yield [delete_declarator(declarator), *edits]
