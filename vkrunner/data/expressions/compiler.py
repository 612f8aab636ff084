"""An expression's text as a function of lanes. Only the syntax that has a rule here is accepted."""

import ast
import math
import operator
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np

from spvasm.errors import suggestion
from spvasm.records import record
from vkrunner.data.expressions import arithmetic as ops
from vkrunner.data.expressions.lanes import ZERO, Lanes, Term
from vkrunner.data.expressions.syntax import MAX_DEPTH, name_of, parse
from vkrunner.data.scalars import SCALARS, Number
from vkrunner.data.values import Array
from vkrunner.errors import CaseError, Location

_CONSTANTS = {"nan": math.nan, "inf": math.inf, "pi": math.pi, "true": 1, "false": 0, "True": 1, "False": 0}
_EXACT: dict[type, ops.Binary] = {
    ast.Add: ops.add,
    ast.Sub: ops.subtract,
    ast.Mult: ops.multiply,
    ast.Div: ops.divide,
    ast.FloorDiv: ops.floor_divide,
    ast.Mod: ops.modulo,
    ast.Pow: ops.power,
    ast.LShift: ops.shift_left,
    ast.RShift: ops.shift_right,
    ast.BitAnd: ops.bit_and,
    ast.BitOr: ops.bit_or,
    ast.BitXor: ops.bit_xor,
}
# The low bits of these operators' results depend only on the low bits of their operands. So under a cast
# such as `u32(...)` they can work in 64 bits and overflow, which is much quicker than exact integers.
_WRAPPING: dict[type, Callable[[Array, Array], Array]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}
_COMPARISONS: dict[type, Callable[[Array, Array], Array]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class Variable(NamedTuple):
    """What a name stands for. One with `items` can be indexed."""

    term: Term
    items: Callable[[], Array] | None = None
    length: int = 0


class Names(Protocol):
    def variable(self, name: str) -> Variable | None:
        """A name, such as `src` or `src.member`."""

    def address(self, name: str) -> int: ...

    def known(self) -> list[str]: ...


@record(frozen=True)
class Expression:
    term: Term
    uses: frozenset[str]  # its variables; with none it is a constant
    where: Location

    def __call__(self, lanes: Lanes) -> Array:
        try:
            with np.errstate(all="ignore"):
                return self.term(lanes)
        except CaseError as error:
            raise CaseError(error.message, error.where or self.where) from None
        except RecursionError:
            raise CaseError("values refer to one another too deeply", self.where) from None


class _FloatUnderCast(Exception):
    """A float turned up under a cast such as `u32(...)`, so the shortcut of `wrapped` does not hold."""


def _fixed(number: Number) -> Term:
    value = ops.literal(number)
    return lambda lanes: value


class _Compiler:
    def __init__(self, names: Names | None, may_wrap: bool = True) -> None:
        self.names = names
        self.may_wrap = may_wrap
        self.uses: set[str] = set()
        self.counters: list[str] = []
        self.depth = 0
        self.reads = 0  # how many variables were looked up so far. A subtree that adds none is constant

    def term(self, node: ast.expr, wrapping: bool = False) -> Term:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise CaseError(f"an expression may nest at most {MAX_DEPTH} deep")
        rule = _RULES.get(type(node))
        if rule is None:
            hint = (
                "; pick from a tuple, as in (1, 2)[i % 2]" if isinstance(node, ast.Tuple | ast.List) else ""
            )
            raise CaseError(f"an expression cannot contain this {type(node).__name__.lower()}{hint}")
        term = self.wrapped(node) if wrapping and isinstance(node, ast.BinOp) else rule(self, node)
        self.depth -= 1
        return term

    def number(self, node: ast.Constant) -> Term:
        if not isinstance(node.value, int | float) or node.value == math.inf:
            raise CaseError("a literal is not a number that a float can hold")
        return _fixed(node.value)

    def lookup(self, name: str) -> Variable | None:
        self.reads += 1
        if name in self.counters:
            return Variable(lambda lanes: lanes.locals[name])
        variable = self.names.variable(name) if self.names else None
        if variable is not None:
            if name in _CONSTANTS:
                raise CaseError(f"'{name}' is both a constant and a resource; rename the resource")
            self.uses.add(name)
        return variable

    def name(self, node: ast.Name | ast.Attribute) -> Term:
        name = name_of(node)
        if name is None:
            raise CaseError("only a buffer of structs has members, as in lights.color")
        variable = self.lookup(name)
        if variable is not None:
            return variable.term
        if name in _CONSTANTS:
            return _fixed(_CONSTANTS[name])
        known = [*_CONSTANTS, *(self.names.known() if self.names else ())]
        raise CaseError(f"unknown name '{name}'{suggestion(name, known)}")

    def unary(self, node: ast.UnaryOp) -> Term:
        operand = self.term(node.operand)
        if isinstance(node.op, ast.Not):
            return lambda lanes: ~ops.truth(operand(lanes))
        if isinstance(node.op, ast.Invert):
            return lambda lanes: ~ops.integer(operand(lanes))
        sign = ZERO + (-1 if isinstance(node.op, ast.USub) else 1)
        return lambda lanes: ops.multiply(lanes, sign, operand(lanes))

    def binary(self, node: ast.BinOp) -> Term:
        if type(node.op) not in _EXACT:
            raise CaseError("an expression cannot contain this operator")
        operation, left, right = _EXACT[type(node.op)], self.term(node.left), self.term(node.right)
        return lambda lanes: operation(lanes, left(lanes), right(lanes))

    def wrapped(self, node: ast.BinOp) -> Term:
        """Only the lowest 64 bits of the result. Raises _FloatUnderCast where that is not enough."""
        if isinstance(node.op, ast.LShift):
            value, count = self.term(node.left, True), self.term(node.right)
            return lambda lanes: ops.shift_low_bits(lanes, value(lanes), count(lanes))
        if type(node.op) not in _WRAPPING:
            return self.binary(node)
        operation, sides = _WRAPPING[type(node.op)], (self.term(node.left, True), self.term(node.right, True))

        def evaluate(lanes: Lanes) -> Array:
            a, b = (side(lanes) for side in sides)
            if ops.is_float(a) or ops.is_float(b):
                raise _FloatUnderCast
            return operation(ops.low_bits(a), ops.low_bits(b))

        return evaluate

    def low_bits(self, node: ast.expr) -> Term:
        """The argument of a wrapping cast."""
        if not isinstance(node, ast.BinOp):
            return self.term(node)
        counters = list(self.counters)
        chosen = self.term(node, wrapping=True)

        def evaluate(lanes: Lanes) -> Array:
            nonlocal chosen
            try:
                return chosen(lanes)
            except _FloatUnderCast:
                exact = _Compiler(self.names, may_wrap=False)
                exact.counters = counters
                chosen = exact.term(node)
                return chosen(lanes)

        return evaluate

    def comparison(self, node: ast.Compare) -> Term:
        if not all(type(op) in _COMPARISONS for op in node.ops):
            raise CaseError("an expression cannot contain this comparison")
        first = self.term(node.left)
        rest = [
            (_COMPARISONS[type(op)], self.term(n)) for op, n in zip(node.ops, node.comparators, strict=True)
        ]

        def evaluate(lanes: Lanes) -> Array:
            left, result = first(lanes), None
            for operation, term in rest:
                right = term(lanes if result is None else lanes.only(result))
                holds = ops.compare(operation, left, right)
                left, result = right, holds if result is None else result & holds
            assert result is not None
            return result

        return evaluate

    def logic(self, node: ast.BoolOp) -> Term:
        first, *rest = map(self.term, node.values)
        goes_on_if = isinstance(node.op, ast.And)

        def evaluate(lanes: Lanes) -> Array:
            result = first(lanes)
            for term in rest:
                undecided = ops.truth(result) == goes_on_if
                result = ops.select(undecided, term(lanes.only(undecided)), result)
            return result

        return evaluate

    def conditional(self, node: ast.IfExp) -> Term:
        return partial(_choose, self.term(node.test), self.term(node.body), self.term(node.orelse))

    def subscript(self, node: ast.Subscript) -> Term:
        index = self.term(node.slice)
        if isinstance(node.value, ast.Tuple | ast.List) and node.value.elts:
            reads = self.reads
            choices = [self.term(item) for item in node.value.elts]
            return partial(_pick, index, choices, reads == self.reads)
        name = name_of(node.value)
        variable = self.lookup(name) if name else None
        if name is None or variable is None or variable.items is None:
            self.term(node.value)
            raise CaseError("only a tuple or a resource can be indexed")
        items, length = variable.items, variable.length
        return lambda lanes: items()[ops.positions(lanes, index(lanes), length, name)]

    def call(self, node: ast.Call) -> Term:
        from vkrunner.data.expressions.functions import FUNCTIONS
        from vkrunner.data.expressions.reductions import REDUCERS

        name, arguments = name_of(node.func), node.args
        if name is None or node.keywords:
            raise CaseError("an expression can only call a function by name, with plain arguments")
        subject = name_of(arguments[0]) if arguments else None
        if name in REDUCERS and len(arguments) == 1:
            return self.reduction(name, arguments[0])
        if name in ("address", "len") and subject and len(arguments) == 1 and self.names:
            return _fixed(self.names.address(subject) if name == "address" else self.whole(subject).length)
        if name == "where" and len(arguments) == 3:
            return self.conditional(ast.IfExp(*arguments))
        if name not in FUNCTIONS:
            if name in (*REDUCERS, "address", "len", "where"):
                raise CaseError(f"{name} cannot take these arguments")
            raise CaseError(f"unknown function '{name}'{suggestion(name, [*FUNCTIONS, *REDUCERS])}")
        function = FUNCTIONS[name]
        apply = function.apply
        if function.typed:
            if subject is None or subject not in SCALARS:
                raise CaseError(f"the first argument of {name} is a scalar type, such as u32")
            apply, arguments = partial(apply, SCALARS[subject]), arguments[1:]
        if not function.least <= len(arguments) <= function.most:
            raise CaseError(f"{name} cannot take {len(node.args)} arguments")
        if function.indexed and len(arguments) == 1:
            arguments = [*arguments, ast.Name("i")]
        terms = list(map(self.low_bits if function.wraps and self.may_wrap else self.term, arguments))
        return lambda lanes: apply(lanes, *[term(lanes) for term in terms])

    def whole(self, name: str) -> Variable:
        variable = self.names.variable(name) if self.names else None
        if variable is None or variable.items is None:
            raise CaseError(f"'{name}' is not a resource")
        return variable

    def reduction(self, name: str, node: ast.expr) -> Term:
        from vkrunner.data.expressions.reductions import REDUCERS, Reduction

        self.reads += 1
        if subject := name_of(node):
            variable = self.whole(subject)
            bounds = (_fixed(0), _fixed(variable.length), _fixed(1))
            items = variable.items
            assert items is not None
            whole = Reduction(REDUCERS[name], "", bounds, (), lambda lanes: items()[lanes.locals[""]])
            once = lru_cache(1)(lambda: whole(Lanes(range(1))))
            return lambda lanes: once()
        match node:
            case ast.GeneratorExp(
                body, [ast.comprehension(ast.Name(counter), ast.Call(ast.Name("range"), limits, []), filters)]
            ) if 1 <= len(limits) <= 3:
                given = [*map(self.term, limits), _fixed(1)]  # a step of 1, unless there is a third
                if len(limits) == 1:
                    given.insert(0, _fixed(0))
                self.counters.append(counter)
                bounds = (given[0], given[1], given[2])
                term = Reduction(
                    REDUCERS[name], counter, bounds, tuple(map(self.term, filters)), self.term(body)
                )
                self.counters.pop()
                return term
        raise CaseError(f"{name} takes a resource, or a loop such as {name}(a[k] for k in range(4))")


def _choose(test: Term, yes: Term, no: Term, lanes: Lanes) -> Array:
    condition = ops.truth(test(lanes))
    if condition.size == 1:
        return yes(lanes) if condition[0] else no(lanes)
    return ops.select(condition, yes(lanes.only(condition)), no(lanes.only(~condition)))


def _pick(index: Term, choices: list[Term], constant: bool, lanes: Lanes) -> Array:
    picked = ops.positions(lanes, index(lanes), len(choices), "the tuple")
    if constant:
        table = [choice(lanes)[:1] for choice in choices]
        widen = ops.real if any(map(ops.is_float, table)) else ops.widen
        return np.concatenate(list(map(widen, table)))[picked]
    result = ZERO
    for number in np.flatnonzero(np.bincount(picked)):
        here = picked == number
        result = ops.select(here, choices[number](lanes.only(here)), result)
    return result


_RULES: dict[type, Callable[..., Term]] = {
    ast.Constant: _Compiler.number,
    ast.Name: _Compiler.name,
    ast.Attribute: _Compiler.name,
    ast.UnaryOp: _Compiler.unary,
    ast.BinOp: _Compiler.binary,
    ast.Compare: _Compiler.comparison,
    ast.BoolOp: _Compiler.logic,
    ast.IfExp: _Compiler.conditional,
    ast.Subscript: _Compiler.subscript,
    ast.Call: _Compiler.call,
}


def compile_expression(text: str, names: Names | None, where: Location) -> Expression:
    compiler = _Compiler(names)
    try:
        return Expression(compiler.term(parse(text)), frozenset(compiler.uses), where)
    except CaseError as error:
        raise CaseError(error.message, error.where or where) from None


def constant(text: str, names: Names | None, where: Location) -> Number:
    """The one number that an expression gives. `names` must not offer `i`."""
    number: Number = compile_expression(text, names, where)(Lanes(range(1)))[:1].tolist()[0]
    return int(number) if isinstance(number, bool) else number
