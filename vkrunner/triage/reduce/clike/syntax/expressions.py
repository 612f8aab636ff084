"""Parses an expression by its shape alone, without knowing which names are types."""

from vkrunner.triage.reduce.clike.syntax.tokens import Tokens, is_name
from vkrunner.triage.reduce.clike.syntax.tree import Kind, Node

_LEVELS = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS) for operator in row.split()}
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
_PREFIXES = frozenset({"+", "-", "~", "!", "*", "&"})
_STEPS = frozenset({"++", "--"})


class _NotUnderstood(Exception):
    pass


def parse_expression(tokens: Tokens, start: int, stop: int) -> Node:
    """What it cannot parse is one node of kind OTHER."""
    parts = tokens.split(",", start, stop)
    if len(parts) > 1:
        return Node(Kind.LIST, start, stop, _items(tokens, start, stop))
    try:
        node = _Parser(tokens, start, stop).assignment()
    except (_NotUnderstood, RecursionError):
        return Node(Kind.OTHER, start, stop)
    return node if node.stop == stop else Node(Kind.OTHER, start, stop)


def _items(tokens: Tokens, start: int, stop: int) -> list[Node]:
    return [parse_expression(tokens, *part) for part in tokens.split(",", start, stop) if part[0] < part[1]]


class _Parser:
    def __init__(self, tokens: Tokens, start: int, stop: int) -> None:
        self._tokens, self._place, self._stop = tokens, start, stop

    def _next(self) -> str:
        return self._tokens[self._place] if self._place < self._stop else ""

    def _take(self) -> int:
        """Pass a token, or brackets with all that they hold. Returns where it began."""
        if self._place >= self._stop:
            raise _NotUnderstood
        place, self._place = self._place, self._tokens.after(self._place)
        return place

    def _node(self, kind: Kind, start: int, children: list[Node], key: int = -1) -> Node:
        return Node(kind, start, self._place, children, key)

    def _bracketed(self) -> list[Node]:
        return _items(self._tokens, self._take() + 1, self._place - 1)

    def assignment(self) -> Node:
        left = self._binary(0)
        if self._next() in _ASSIGNMENTS:
            operator = self._take()
            return self._node(Kind.ASSIGNMENT, left.start, [left, self.assignment()], operator)
        if self._next() == "?":
            operator, if_true = self._take(), self.assignment()
            if self._tokens[self._take()] != ":":
                raise _NotUnderstood
            return self._node(Kind.CHOICE, left.start, [left, if_true, self.assignment()], operator)
        return left

    def _binary(self, loosest: int) -> Node:
        left = self._unary()
        while (level := _PRECEDENCE.get(self._next(), -1)) >= loosest:
            operator = self._take()
            left = self._node(Kind.BINARY, left.start, [left, self._binary(level + 1)], operator)
        return left

    def _is_cast(self) -> bool:
        """Names and stars in parentheses, and then an operand."""
        if self._next() != "(":
            return False
        after = self._tokens.after(self._place)
        inside, following = self._tokens.words[self._place + 1 : after - 1], self._tokens[after]
        if after >= self._stop or not all(is_name(word) or word == "*" for word in inside):
            return False
        return inside[-1:] == ["*"] or following[0].isalnum() or following[0] in "_(~" or following == "!"

    def _unary(self) -> Node:
        word = self._next()
        if word in _PREFIXES or word in _STEPS or self._is_cast():
            operator = self._take()
            kind = Kind.ASSIGNMENT if word in _STEPS else Kind.UNARY
            return self._node(kind, operator, [self._unary()], operator)
        return self._postfix(self._primary())

    def _primary(self) -> Node:
        word, start = self._next(), self._place
        if word == "{":
            return self._node(Kind.LIST, start, self._bracketed())
        self._take()
        if word == "(":
            return self._node(Kind.GROUP, start, [parse_expression(self._tokens, start + 1, self._place - 1)])
        is_variable = is_name(word) and word not in ("true", "false")
        return self._node(Kind.NAME if is_variable else Kind.LITERAL, start, [], start)

    def _postfix(self, node: Node) -> Node:
        while True:
            word = self._next()
            if word in ("(", "["):
                kind = Kind.CALL if word == "(" else Kind.INDEX
                node = self._node(kind, node.start, [node, *self._bracketed()], node.start)
            elif word in (".", "->"):
                self._take()
                node = self._node(Kind.MEMBER, node.start, [node], self._take())
            elif word in _STEPS:
                node = self._node(Kind.ASSIGNMENT, node.start, [node], self._take())
            else:
                return node
