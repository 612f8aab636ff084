"""Removes parameters, and puts a function's body in the place of its only call."""

from collections.abc import Iterator
from itertools import count

from vkrunner.triage.reduce.clike.source import Edit, Source, delete, delete_item, replace
from vkrunner.triage.reduce.clike.syntax.tree import EXPRESSIONS, Kind, Node


def _calls(source: Source, function: Node) -> list[Node]:
    """Those with as many arguments as it has parameters."""
    calls = [name.parent for name in source.names(source.key(function)) if name.is_first(Kind.CALL)]
    return [call for call in calls if len(call.children) == len(function.children)]


def parameters(source: Source) -> Iterator[list[Edit]]:
    for function in source.unit.all(Kind.FUNCTION):
        declared, calls = function.children[:-1], _calls(source, function)
        for place, parameter in enumerate(declared):
            if calls and not source.is_used(parameter):
                arguments = [delete_item(call.children[1:], call.children[1 + place]) for call in calls]
                yield [delete_item(declared, parameter), *arguments]


def inline_calls(source: Source) -> Iterator[list[Edit]]:
    for function in source.unit.all(Kind.FUNCTION):
        calls, body = _calls(source, function), function.children[-1]
        returns_early = any(each is not body.children[-1] for each in body.all(Kind.RETURN))
        if len(calls) == 1 and not returns_early and not function.start <= calls[0].start < function.stop:
            yield [delete(function), _inlined(source, function, calls[0])]


def _inlined(source: Source, function: Node, call: Node) -> Edit:
    """The statement that holds the call, with the function's body before it."""
    *declared, body = function.children
    names = _new_names(source, function)
    lines = []
    for parameter, argument in zip(declared, call.children[1:], strict=True):
        declaration = source.tokens.words[parameter.start : parameter.stop]
        if "inout" in declaration or "out" in declaration:
            names[source.key(parameter)] = source.text(argument)
        else:
            variable = _renamed(source, parameter, names).removeprefix("in ")
            lines.append(f"{variable} = {source.text(argument)};")
    lines += [_renamed(source, each, names) for each in body.children if each.kind != Kind.RETURN]
    results = [
        f"({_renamed(source, value, names)})" for each in body.all(Kind.RETURN) for value in each.children
    ]

    statement = call
    while statement.kind in EXPRESSIONS or statement.kind == Kind.DECLARATOR:
        statement = statement.parent
    if results and call.parent.kind != Kind.EVALUATION:
        lines.append(source.edited([replace(call, results[0])], statement.start, statement.stop))
    text = "\n".join(lines)
    return replace(statement, text if statement.parent.kind == Kind.BLOCK else f"{{ {text} }}")


def _new_names(source: Source, function: Node) -> dict[str, str]:
    """For those of its variables whose names are also used outside it."""
    names: dict[str, str] = {}
    for name in map(source.key, function.all(Kind.DECLARATOR)):
        if source.mentions(name) != source.mentions(name, function.start, function.stop):
            numbered = (f"{name.rstrip('0123456789')}{number}" for number in count(1))
            names[name] = next(
                new for new in numbered if not source.mentions(new) and new not in names.values()
            )
    return names


def _renamed(source: Source, node: Node, names: dict[str, str]) -> str:
    tokens = source.tokens
    places = [
        at for at in range(node.start, node.stop) if tokens[at] in names and tokens[at - 1] not in (".", "->")
    ]
    return source.edited([Edit(at, at + 1, names[tokens[at]]) for at in places], node.start, node.stop)
