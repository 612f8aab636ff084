"""Finds the rule for a call of a built-in."""

from collections.abc import Iterable

from spvasm.errors import Error, suggestion
from spvasm.opencl import library, tree
from spvasm.opencl.builtins import atomics, casts, images, numbers, printf, work_items
from spvasm.opencl.builtins.hidden import call_hidden
from spvasm.opencl.builtins.rules import Arguments, Builtins, check_count, without_result
from spvasm.opencl.conversions import cast, promoted
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import UINT, Number

# A half_ function may be less precise than the plain one, and need not be.
_RELAXED = "cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan"
_ALIASES = {f"half_{name}": name for name in _RELAXED.split()}
_ALIASES |= {"half_divide": "native_divide", "half_recip": "native_recip"}


def _expect(name: str, arguments: Arguments) -> Expression:
    """Gives its first argument. Clang widens that to long, which here would need a 64-bit feature."""
    value, *hints = arguments
    value = cast(value, promoted(value.type) if isinstance(value.type, Number) else UINT)
    return value if isinstance(value, Constant) else tree.Then(value.type, [*hints], value)


_HINTS = [
    Builtins(["__builtin_expect"], (2,), _expect),
    Builtins(["__builtin_expect_with_probability"], (3,), _expect),
    Builtins(["__builtin_assume"], (1,), lambda name, arguments: without_result()),
    Builtins(["prefetch"], (2,), lambda name, arguments: without_result(*arguments)),
]
_TABLES = (_HINTS, numbers.TABLE, casts.TABLE, work_items.TABLE, atomics.TABLE, images.TABLE, printf.TABLE)
_ROWS = {name: row for table in _TABLES for row in table for name in row.names}


def call_builtin(
    name: str, arguments: Arguments, own_names: Iterable[str], caller: tree.Template | None
) -> Expression:
    """`own_names` are the program's, for a hint if the name is unknown. `caller` is set in the library."""
    if name in _ROWS:
        check_count(name, arguments, *_ROWS[name].argument_counts)
        return _ROWS[name].rule(name, arguments)
    if name.startswith("_"):
        if caller is not None:
            return call_hidden(name, arguments, caller)
    elif name in library.entries() or name in _ALIASES:
        return numbers.lane_by_lane(_ALIASES.get(name, name), arguments)
    elif call := casts.call_by_pattern(name, arguments):
        return call
    public = [each for each in library.entries() if not each.startswith("_")]
    raise Error(f"unknown function {name[:80]}{suggestion(name, [*_ROWS, *public, *own_names])}")
