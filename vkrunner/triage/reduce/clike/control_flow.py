"""Puts the body of an `if`, a loop or a switch in its place."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.source import Edit, Source, delete, replace
from vkrunner.triage.reduce.clike.syntax.layout import bodies
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node


def control_flow(source: Source) -> Iterator[list[Edit]]:
    for node in source.unit.walk(backwards=True):
        if node.kind == Kind.IF:
            yield from (_keep_only(node, body) for body in bodies(source.tokens, node))
        elif node.kind == Kind.LOOP:
            yield _one_turn(source, node)
        elif node.kind == Kind.SWITCH:
            yield from _single_cases(source, node)


def _keep_only(node: Node, body: Node, before: str = "", after: str = "") -> list[Edit]:
    """The body itself is not edited, so that it can lose its own control flow at the same time."""
    edits = [Edit(node.start, body.start, before)]
    return [*edits, Edit(body.stop, node.stop, after)] if body.stop < node.stop else edits


def _one_turn(source: Source, loop: Node) -> list[Edit]:
    [body] = bodies(source.tokens, loop)
    start = source.text(loop.children[0]) if source.key(loop) == "for" else ""
    if start and loop.parent.kind != Kind.BLOCK:
        return [replace(loop, f"{{ {start} {source.text(body)} }}")]
    return _keep_only(loop, body, before=start)


def _single_cases(source: Source, switch: Node) -> Iterator[list[Edit]]:
    statements = switch.children[-1].children
    for place, label in enumerate(statements):
        if label.kind != Kind.LABEL:
            continue
        texts = [source.text(each) for each in statements[place:] if each.kind != Kind.LABEL]
        until_break = texts[: texts.index("break;")] if "break;" in texts else texts
        yield [replace(switch, f"{{ {' '.join(until_break)} }}")]
        if place:
            yield [delete(label)]  # Its statements join the case before.
