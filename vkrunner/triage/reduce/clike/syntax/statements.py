"""Parses declarations and statements by their shape. It refuses nothing: the compiler is the judge."""

from contextlib import suppress

from vkrunner.triage.reduce.clike.syntax.expressions import parse_expression
from vkrunner.triage.reduce.clike.syntax.tokens import Tokens, is_name
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_JUMPS = frozenset({"break", "continue", "discard", "goto", ";"})
_ATTRIBUTES = frozenset({"layout", "__attribute__", "register"})


def parse_unit(tokens: Tokens) -> Node:
    """A source whose shape is not understood has no children."""
    stop = len(tokens.words)
    if tokens.is_balanced:
        with suppress(RecursionError):
            return Node(Kind.UNIT, 0, stop, _Parser(tokens).definitions(0, stop))
    return Node(Kind.UNIT, 0, stop)


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    def definitions(self, start: int, stop: int) -> list[Node]:
        nodes = []
        while start < stop:
            nodes.append(self._definition(start, stop))
            start = nodes[-1].stop
        return nodes

    def _definition(self, start: int, stop: int) -> Node:
        tokens = self._tokens
        if tokens[start].startswith("#"):
            return Node(Kind.OTHER, start, start + 1)
        brace = tokens.find(("{", ";", "="), start, stop)
        parameters = self._parameter_list(start, brace)
        if tokens[brace] == "{" and parameters is not None:
            parts = tokens.split(",", parameters + 1, tokens.after(parameters) - 1)
            declared = [
                self._declarator(*part) for part in parts if tokens.spelled(*part) not in ("", "void")
            ]
            body = self._statement(brace, stop)
            return Node(Kind.FUNCTION, start, body.stop, [*declared, body], parameters - 1)
        return self._declaration(start, tokens.find((";",), start, stop), stop)

    def _parameter_list(self, start: int, stop: int) -> int | None:
        tokens = self._tokens
        opening = (place for place in tokens.outermost(start, stop) if tokens[place] == "(")
        return next((place for place in opening if tokens[place - 1] not in _ATTRIBUTES), None)

    def _declaration(self, start: int, end: int, stop: int) -> Node:
        """`end` is the place of its semicolon."""
        tokens, children, names = self._tokens, [], start
        brace = tokens.find(("{", "="), start, end)
        if tokens[brace] == "{":
            names = tokens.after(brace)
            children.append(
                Node(Kind.MEMBERS, brace, names, self.definitions(brace + 1, names - 1), brace - 1)
            )
        if names < end:
            children += [self._declarator(*part) for part in tokens.split(",", names, end)]
        return Node(Kind.DECLARATION, start, min(end + 1, stop), children)

    def _declarator(self, start: int, stop: int) -> Node:
        """The first of a declaration holds the type too."""
        tokens = self._tokens
        end = tokens.find(("=", ":"), start, stop)
        names = [
            at for at in tokens.outermost(start, end) if is_name(tokens[at]) and tokens[at] not in _ATTRIBUTES
        ]
        initializer = [parse_expression(tokens, end + 1, stop)] if tokens[end] == "=" else []
        return Node(Kind.DECLARATOR, start, stop, initializer, names[-1] if names else start)

    def _declares(self, start: int, stop: int) -> bool:
        """Whether a name follows a name, with at most stars, `[...]` or `<...>` between them."""
        tokens = self._tokens
        place = start + 1
        if tokens[place] == "<":
            place = tokens.find((">",), place, stop) + 1
        while tokens[place] in ("*", "["):
            place = tokens.after(place)
        return is_name(tokens[start]) and place < stop and is_name(tokens[place])

    def _simple(self, start: int, stop: int) -> Node:
        tokens = self._tokens
        end = tokens.find((";",), start, stop)
        after = min(end + 1, stop)
        if tokens[start] in _JUMPS:
            return Node(Kind.OTHER, start, after)
        if tokens[start] == "return":
            value = [parse_expression(tokens, start + 1, end)] if start + 1 < end else []
            return Node(Kind.RETURN, start, after, value)
        if self._declares(start, end):
            return self._declaration(start, end, stop)
        return Node(Kind.EVALUATION, start, after, [parse_expression(tokens, start, end)])

    def _header(self, opening: int) -> list[Node]:
        """What the parentheses after a keyword hold."""
        tokens, closing = self._tokens, self._tokens.after(opening) - 1
        parts = tokens.split(";", opening + 1, closing)
        first = [self._simple(parts.pop(0)[0], closing)] if len(parts) > 1 else []
        return first + [parse_expression(tokens, *part) for part in parts if part[0] < part[1]]

    def _statement(self, start: int, stop: int) -> Node:
        tokens, key = self._tokens, start
        while tokens[key] == "[":  # an attribute, such as [[unroll]]
            key = tokens.after(key)
        word, body = tokens[key], tokens.after(key + 1)
        if word.startswith("#") or key >= stop:
            return Node(Kind.OTHER, start, min(key + 1, stop))
        if word == "{":
            return self._block(key)
        if word in ("case", "default") or tokens[key + 1] == ":":
            return Node(Kind.LABEL, start, min(tokens.find((":",), key, stop) + 1, stop))
        if word == "do":
            inner = self._statement(key + 1, stop)
            end = min(tokens.after(inner.stop + 1) + 1, stop)
            return Node(Kind.LOOP, start, end, [inner, *self._header(inner.stop + 1)], key)
        if word not in ("if", "for", "while", "switch") or body >= stop:
            return self._simple(start, stop)
        children = [*self._header(key + 1), self._statement(body, stop)]
        if word == "if" and tokens[children[-1].stop] == "else":
            children.append(self._statement(children[-1].stop + 1, stop))
        kind = {"if": Kind.IF, "switch": Kind.SWITCH}.get(word, Kind.LOOP)
        return Node(kind, start, children[-1].stop, children, key)

    def _block(self, start: int) -> Node:
        stop, place, statements = self._tokens.after(start), start + 1, []
        while place < stop - 1:
            statements.append(self._statement(place, stop - 1))
            place = statements[-1].stop
        return Node(Kind.BLOCK, start, stop, statements)
