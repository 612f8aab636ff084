"""The helpers that only the library can call, and that cannot be written in OpenCL C."""

from collections.abc import Callable
from functools import cache

from spvasm.opencl import library, operators, tree
from spvasm.opencl.builtins.rules import Arguments, call_library
from spvasm.opencl.conversions import truth
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import FLOAT, INTEGERS, Array, Number, Pointer, Qualified

_MOST_INVOCATIONS = 4096  # only to set addresses aside: the array is as long as the workgroup


def _polynomial(arguments: Arguments, type: Number) -> Expression:
    """`_polynomial(x, n, c0, c1, ...)` takes the first n coefficients for float, and all for double."""
    x, count_for_float, *coefficients = arguments
    assert isinstance(count_for_float, Constant)
    *lower, total = coefficients[: int(count_for_float.value) if type is FLOAT else None]
    for coefficient in reversed(lower):
        total = operators.apply("+", coefficient, operators.apply("*", x, total, type), type)
    return total


def _undefined_if(arguments: Arguments, type: Number) -> Expression:
    """`_undefined_if(condition, x)` is x. It tells the reference where OpenCL leaves the result undefined."""
    condition, value = arguments
    return tree.Intrinsic(value.type, "undefined_if", "", [truth(condition), value])


def _if_literal(arguments: Arguments, type: Number) -> Expression:
    """`_if_literal(a, b)` is a in a literal module, and otherwise b. Both must have one value and type."""
    return tree.Intrinsic(arguments[0].type, "if_literal", "", arguments)


@cache
def _exchange_variable(bits: int) -> tree.Variable:
    declared = Qualified(Array(INTEGERS[False, bits], _MOST_INVOCATIONS), "local")
    return tree.Variable("work-group exchange", declared, in_memory=True, per_invocation=True)


def _exchange_array(arguments: Arguments, type: Number) -> Expression:
    """A pointer to a local array that has a T for each work-item."""
    return tree.Address(Pointer(Qualified(type, "local")), _exchange_variable(type.bits))


_HELPERS: dict[str, Callable[[Arguments, Number], Expression]] = {
    "_polynomial": _polynomial,
    "_undefined_if": _undefined_if,
    "_if_literal": _if_literal,
    "_exchange_array": _exchange_array,
}


def call_hidden(name: str, arguments: Arguments, caller: tree.Template) -> Expression:
    """A name that is neither a helper nor a function of the library is an instruction, such as `_Sqrt`."""
    if name in _HELPERS:
        return _HELPERS[name](arguments, caller.type)
    if name in library.entries():
        return call_library(name, arguments, caller.type, caller.result)
    return tree.Intrinsic(arguments[0].type, "instruction", name[1:], arguments)
