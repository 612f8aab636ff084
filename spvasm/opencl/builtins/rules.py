"""The form of a row in the tables of built-ins, and what the rules of several tables need."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.opencl import library, tree
from spvasm.opencl.conversions import implicit
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import VOID, Number, Qualified

Arguments = list[Expression]


class Builtins(NamedTuple):
    """Built-ins that share a rule. It gets a call's name and arguments, and gives the call's node."""

    names: Iterable[str]
    argument_counts: Sequence[int]
    rule: Callable[[str, Arguments], Expression]


def check_count(name: str, arguments: Arguments, *counts: int) -> None:
    if len(arguments) not in counts:
        wanted = " or ".join(map(str, counts)) if len(counts) <= 3 else f"{counts[0]} to {counts[-1]}"
        raise Error(f"{name} takes {wanted} arguments, not {len(arguments)}")


def call_library(name: str, arguments: Arguments, type: Number, result: Number | None = None) -> Expression:
    """One call of a function of the library, for these `T` and `R`."""
    function = library.function(name, type, result or type)
    pairs = zip(arguments, function.parameters, strict=True)
    return tree.Call(function.result, function, [implicit(each, to.declared.type) for each, to in pairs])


def without_result(*steps: tree.Statement) -> Expression:
    return tree.Then(VOID, list(steps), Constant(VOID, 0))


def hold(value: Expression) -> tuple[tree.Declare, tree.Name]:
    """For a value that is needed twice: a statement that evaluates it, and a name for the result."""
    variable = tree.Variable("", Qualified(value.type, "private"), used=True, same_as=value)
    return tree.Declare(variable, [(0, value)]), tree.Name(value.type, variable)
