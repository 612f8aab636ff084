"""Prints a source with one statement on each line."""

from collections.abc import Iterator

from vkrunner.triage.reduce.clike.syntax.tokens import Tokens
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_INDENT = "  "
_WIDTH = 90
_COMPOUND = (Kind.BLOCK, Kind.IF, Kind.LOOP, Kind.SWITCH, Kind.FUNCTION)


def lay_out(tokens: Tokens, unit: Node) -> str:
    return "".join(f"{line}\n" for node in unit.children for line in _lines(tokens, node))


def bodies(tokens: Tokens, node: Node) -> list[Node]:
    """The statements that an `if`, a loop, a switch or a function controls."""
    if node.kind == Kind.IF:
        return node.children[1:]
    return node.children[:1] if tokens[node.key] == "do" else node.children[-1:]


def _lines(tokens: Tokens, node: Node) -> list[str]:
    if node.kind == Kind.BLOCK:
        return ["{", *_inside(tokens, node), "}"]
    if node.kind not in _COMPOUND:
        return [tokens.spelled(node.start, node.stop).strip()]
    lines: list[str] = []
    place = node.start
    for body in bodies(tokens, node):
        _append(lines, tokens.spelled(place, body.start))
        first, *rest = _lines(tokens, body)
        is_else_if = body.kind == Kind.IF and tokens[body.start - 1] == "else"
        is_short = body.kind not in _COMPOUND and len(lines[-1]) + len(first) < _WIDTH and first[:1] != "#"
        if body.kind == Kind.BLOCK or is_else_if or is_short:
            lines[-1] += f" {first}"
            lines += rest
        else:
            lines += [_INDENT + line for line in (first, *rest)]
        place = body.stop
    if place < node.stop:
        _append(lines, tokens.spelled(place, node.stop))
    return lines


def _append(lines: list[str], text: str) -> None:
    """`else` and `while` stay on the line of a closing brace."""
    if lines and lines[-1] == "}":
        lines[-1] += f" {text}"
    else:
        lines.append(text)


def _inside(tokens: Tokens, block: Node) -> Iterator[str]:
    for statement in block.children:
        indent = "" if statement.kind == Kind.LABEL else _INDENT
        yield from (indent + line for line in _lines(tokens, statement))
