"""Which expressions may be evaluated even where C would skip them.

That turns `?:`, `&&` and `||` into selects, which drivers compile much faster than branches.
"""

from functools import cache

from spvasm.opencl import tree
from spvasm.opencl.parse.library import only_expression
from spvasm.opencl.types import Number, Record

_DEPTH = 8  # a deeper expression is not cheap


def is_harmless(node: tree.Expression, depth: int = _DEPTH) -> bool:
    """Whether it is cheap, has no effect, and cannot fault."""
    if isinstance(node, tree.Constant):
        return True
    if isinstance(node, tree.Name):
        return node.variable.declared.space == "private" and not isinstance(node.type, Record)
    operands = _operands(node) if depth else None
    return operands is not None and all(is_harmless(each, depth - 1) for each in operands)


@cache
def _has_harmless_body(function: tree.Function) -> bool:
    expression = only_expression(function)
    return expression is not None and is_harmless(expression)


def _operands(node: tree.Expression) -> list[tree.Expression] | None:
    """What is left to check, or None if the operation itself is not harmless."""
    match node:
        case tree.Convert(Number(kind="int" | "uint"), tree.Expression(Number(is_float=True))):
            return None  # undefined out of range
        case tree.Convert() | tree.Unary() | tree.Swizzle() | tree.Reinterpret() | tree.Reduce():
            return [node.operand]
        case tree.Binary(type=Number(is_float=False), operator="/" | "%"):
            return None
        case tree.Binary():
            return [node.left, node.right]
        case tree.Choice():
            return [node.test, node.yes, node.no]
        case tree.Compose():
            return node.parts
        case tree.Then(first=[]):
            return [node.value]
        case tree.Intrinsic(family="instruction" | "undefined_if" | "if_literal"):
            return node.arguments
        case tree.Call() | tree.EachLane() if node.function.template and _has_harmless_body(node.function):
            return node.arguments
    return None
