"""Chooses among the functions of one name that have the attribute `overloadable`, as Clang does."""

from collections.abc import Sequence
from enum import IntEnum

from spvasm.errors import Error
from spvasm.opencl import tree
from spvasm.opencl.conversions import implicit, promoted
from spvasm.opencl.types import DOUBLE, VOID, Number, Pointer, Type, same


class _Fit(IntEnum):
    """How well an argument fits a parameter, from best to worst."""

    EXACT = 0
    ADDS_QUALIFIER = 1
    PROMOTION = 2
    CONVERSION = 3
    SCALAR_TO_VECTOR = 4
    WRONG_POINTER = 5  # which C takes, with a warning


def _pointer_fit(source: Pointer, to: Pointer) -> _Fit:
    if source.to.const > to.to.const or source.to.volatile > to.to.volatile:
        return _Fit.WRONG_POINTER
    if same(source, to):
        return _Fit.EXACT if _qualifiers(source) == _qualifiers(to) else _Fit.ADDS_QUALIFIER
    return _Fit.CONVERSION if VOID in (source.to.type, to.to.type) else _Fit.WRONG_POINTER


def _fit(argument: tree.Expression, to: Type) -> _Fit:
    """Raises `Error` if the argument cannot be passed at all."""
    implicit(argument, to)
    source = argument.type
    if isinstance(source, Pointer) and isinstance(to, Pointer):
        return _pointer_fit(source, to)
    if source is to:
        return _Fit.EXACT
    if isinstance(source, Number) and isinstance(to, Number):
        if to.count > 1:
            return _Fit.SCALAR_TO_VECTOR
        if to is promoted(source) or (source.is_float and to is DOUBLE):
            return _Fit.PROMOTION
    return _Fit.CONVERSION


def _fits(function: tree.Function, arguments: Sequence[tree.Expression]) -> list[_Fit] | None:
    if len(function.parameters) != len(arguments):
        return None
    try:
        return [_fit(each, to.declared.type) for each, to in zip(arguments, function.parameters, strict=True)]
    except Error:
        return None


def _qualifiers(type: Type) -> tuple[bool, bool] | None:
    return (type.to.const, type.to.volatile) if isinstance(type, Pointer) else None


def has_parameters(function: tree.Function, parameters: Sequence[tree.Variable]) -> bool:
    """Whether a declaration with these parameters declares this overload again."""
    return len(function.parameters) == len(parameters) and all(
        same(a.declared.type, b.declared.type)
        and _qualifiers(a.declared.type) == _qualifiers(b.declared.type)
        for a, b in zip(function.parameters, parameters, strict=True)
    )


def fits_exactly(function: tree.Function, arguments: Sequence[tree.Expression]) -> bool:
    fits = _fits(function, arguments)
    return fits is not None and all(fit <= _Fit.ADDS_QUALIFIER for fit in fits)


def choose(functions: Sequence[tree.Function], arguments: Sequence[tree.Expression]) -> tree.Function:
    """The function that fits every argument at least as well as all the others do, and one better."""
    viable = {each: fits for each in functions if (fits := _fits(each, arguments)) is not None}
    call = f"{functions[0].name[:80]}({', '.join(str(each.type) for each in arguments)[:300]})"
    if not viable:
        raise Error(f"no overload fits the call {call}")
    best = min(viable, key=lambda function: sum(viable[function]))
    best_fits = viable.pop(best)
    for fits in viable.values():
        if fits == best_fits or any(other < own for other, own in zip(fits, best_fits, strict=True)):
            raise Error(f"the call {call} is ambiguous: several overloads fit it equally well")
    return best
