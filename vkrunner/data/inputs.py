"""What went into one value of an expression, for the message of a failure."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from vkrunner.data.expressions.compiler import compile_expression
from vkrunner.data.expressions.lanes import Lanes
from vkrunner.data.expressions.reductions import REDUCERS
from vkrunner.data.expressions.syntax import name_of, parse, unparse
from vkrunner.data.formulas import Formula, Scope
from vkrunner.data.sources import Spread
from vkrunner.data.values import Array, Values
from vkrunner.errors import CaseError

_GENERATORS = ("operand", "edge", "random", "random_bits")
_MOST_INPUTS = 8


def inputs_of(values: Values, number: int) -> dict[str, Array]:
    """What an expression reads of resources and generators for one of its values, by names like `a[3]`."""
    if not isinstance(values, Spread) or not isinstance(values.source, Formula):
        return {}
    formula, walk = values.source, values.walk
    first = number - number % walk.group
    index = int(walk.numbers(first, first + walk.group)[number - first])

    def evaluate(node: ast.expr) -> Array:
        expression = compile_expression(unparse(node), Scope(formula, formula.target), formula.where)
        return expression(Lanes(range(index, index + 1)))

    found: dict[str, Array] = {}
    seen = set()
    for node in _reads(parse(formula.text), formula):
        if (text := unparse(node)) in seen:
            continue
        seen.add(text)
        with suppress(CaseError):  # in a branch that is not taken
            if isinstance(node, ast.Subscript):
                text = f"{name_of(node.value)}[{int(evaluate(node.slice)[0])}]"
            found[text] = evaluate(node)
        if len(found) == _MOST_INPUTS:
            break
    return found


def _reads(node: ast.AST, formula: Formula) -> Iterator[ast.expr]:
    """Not those in a loop, or of a whole resource as in `sum(a)`: there would be too many."""
    match node:
        case ast.Name() | ast.Attribute():
            if name_of(node) in formula.operands:
                yield node
        case ast.Subscript(value=value) if name_of(value) in formula.operands:
            yield node
        case ast.Call(func=function) if name_of(function) in _GENERATORS:
            yield node
        case ast.Call(func=function, args=arguments):
            takes_whole = len(arguments) == 1 and name_of(function) in (*REDUCERS, "len", "address")
            for argument in () if takes_whole else arguments:
                yield from _reads(argument, formula)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _reads(child, formula)
