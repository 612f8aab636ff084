"""C's conversions, as nodes of the tree. The parser adds the line and column to errors raised here."""

from spvasm.errors import Error, Unsupported
from spvasm.opencl import fold, library, limits, tree
from spvasm.opencl.tree import Constant, Convert, Expression
from spvasm.opencl.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    HALF,
    INT,
    INTEGERS,
    LONG,
    SAMPLER,
    UINT,
    ULONG,
    USHORT,
    VOID,
    Array,
    Number,
    Pointer,
    Record,
    Type,
    is_vector,
    same,
)

ROUNDINGS = ("rte", "rtz", "rtp", "rtn")  # the library names a rounding mode by its index here


def value_of(operand: Expression) -> Expression:
    """An operand as it is read: an array decays, and a constant variable is its value."""
    type = operand.type
    if isinstance(type, Array):
        pointer, through = address_of(operand)
        return Convert(Pointer(through.to._replace(type=type.element, align=0)), pointer)
    if isinstance(operand, tree.Name) and operand.variable.constant:
        return operand.variable.constant
    if isinstance(type, Record) and not 0 < type.size <= limits.COPY_BYTES:
        reason = f"is larger than {limits.COPY_BYTES >> 10} KiB" if type.size else "is not defined"
        raise Error(f"cannot copy {type}, which {reason}")
    return operand


def address_of(operand: Expression) -> tuple[Expression, Pointer]:
    if isinstance(operand, tree.Dereference):
        return operand.pointer, operand.through
    if not isinstance(operand, tree.Name) or not operand.type.size:
        raise Error("this has no address")
    operand.variable.in_memory = True
    through = Pointer(operand.variable.declared)
    return tree.Address(through, operand.variable), through


def number(operand: Expression, what: str = "this") -> Number:
    if not isinstance(operand.type, Number):
        raise Error(f"{what} needs a number, not {operand.type}")
    return operand.type


def integer(operand: Expression, what: str) -> Number:
    """The type of an operand that must be a scalar integer."""
    type = operand.type
    if not isinstance(type, Number) or type.is_float or type.count > 1:
        raise Error(f"{what} needs an integer, not {type}")
    return type


def convert(operand: Expression, to: Number) -> Expression:
    """Converts each lane, or repeats a scalar in every lane. The caller has checked that C allows it."""
    source = operand.type
    if source is to:
        return operand
    if isinstance(operand, Constant):
        scalar = Constant(to.element, fold.convert(operand.value, to.element))
        return scalar if to.count == 1 else Convert(to, scalar)
    if isinstance(source, Number):
        if source.count < to.count:
            return Convert(to, convert(operand, to.element))
        if source.element is HALF:
            bits = tree.Reinterpret(USHORT.times(to.count), operand)
            return convert(library.each_lane("_from_half", [bits], FLOAT), to)
        if to.element is HALF:
            return to_half(operand, "rte")
        if to is BOOL and isinstance(operand, Convert) and operand.operand.type is BOOL:
            return operand.operand
        if source in (LONG, ULONG) and to.kind in ("int", "uint") and to.bits < 64:
            return _truncated(operand, to)
    return Convert(to, operand)


def _truncated(wide: Expression, to: Number) -> Expression:
    """Narrows the operands instead of the result, where the low bits depend on low bits alone.

    So `hash *= 2654435761`, whose constant is a long, needs no 64-bit feature.
    """
    if isinstance(wide, tree.Binary) and wide.operator in "+-*&|^":
        return tree.Binary(to, wide.operator, convert(wide.left, to), convert(wide.right, to))
    if isinstance(wide, Convert) and wide.operand.type in INTEGERS.values():
        return Convert(to, wide.operand)
    return Convert(to, wide)


def to_half(operand: Expression, rounding: str) -> Expression:
    """A half is held as its bits, so that no device feature is needed."""
    source = number(operand)
    wide = DOUBLE if source.element is DOUBLE else FLOAT
    arguments = [convert(operand, wide.times(source.count)), Constant(INT, ROUNDINGS.index(rounding))]
    return tree.Reinterpret(HALF.times(source.count), library.each_lane("_to_half", arguments, wide))


def truth(operand: Expression) -> Expression:
    type = operand.type
    if not isinstance(type, Pointer) and not (isinstance(type, Number) and type.count == 1):
        raise Error(f"a condition needs a scalar, not {type}")
    return convert(operand, BOOL)


def is_null(operand: Expression) -> bool:
    type = operand.type
    is_float = isinstance(type, Number) and type.is_float
    return isinstance(operand, Constant) and operand.value == 0 and not is_float and type is not SAMPLER


def refuse_if_generic(problem: str, *types: Type) -> None:
    """From OpenCL C 2.0 on, a pointer that names no address space is generic, and mixes with most others."""
    spaces = {each.to.space if isinstance(each, Pointer) else "" for each in types}
    if "private" in spaces and spaces <= {"private", "global", "local"}:
        raise Unsupported(f"{problem}, and there is no generic address space")


def implicit(operand: Expression, to: Type) -> Expression:
    """The conversion that an assignment makes."""
    source = operand.type
    if isinstance(to, Number):
        if source is to or (isinstance(source, Number) and source.count == 1):
            return convert(operand, to)
        if to is BOOL and isinstance(source, Pointer):
            return truth(operand)
    elif isinstance(to, Pointer):
        if is_null(operand):
            return Constant(to, 0)
        if isinstance(source, Pointer) and source.to.space == to.to.space:
            return Convert(to, operand)
        refuse_if_generic(f"cannot convert {source} to {to}", source, to)
    elif same(source, to) and to is not VOID:
        return operand
    elif to is SAMPLER and isinstance(operand, Constant) and source in (INT, UINT):
        if int(operand.value) & ~0x3F or int(operand.value) & 0xE > 8:
            raise Error(f"{operand.value:#x} is no combination of a sampler's CLK_ flags")
        return Constant(SAMPLER, operand.value)
    has_same_width = isinstance(source, Number) and isinstance(to, Number) and source.count == to.count
    hint = f"; use convert_{to}" if has_same_width else ""
    raise Error(f"cannot convert {source} to {to}{hint}")


def cast(operand: Expression, to: Type) -> Expression:
    source = operand.type
    if to is VOID:
        return tree.Then(VOID, [operand], Constant(VOID, 0))
    if isinstance(to, Pointer) and isinstance(source, Number) and not is_null(operand):
        integer(operand, "a cast to a pointer")
        return Convert(to, convert(operand, UINT))
    if isinstance(to, Number) and isinstance(source, Pointer) and to.count == 1 and not to.is_float:
        return convert(convert(operand, UINT), to)
    if source is BOOL and is_vector(to) and not to.is_float:
        return Convert(to, Convert(BOOL.times(to.count), operand))
    return implicit(operand, to)


def promoted(type: Number) -> Number:
    return INT if type.bits < 32 and type.count == 1 and not type.is_float else type


def common_type(left: Expression, right: Expression, what: str) -> Number:
    """The usual arithmetic conversions, with OpenCL's rules for vectors."""
    a, b = number(left, what), number(right, what)
    if a is b:
        return promoted(a)
    if a.count == b.count == 1:
        return max(promoted(a), promoted(b), key=lambda type: (type.is_float, type.bits, type.kind == "uint"))
    vector, scalar, operand = (a, b, right) if a.count > 1 else (b, a, left)
    fits = isinstance(operand, Constant) or scalar.bits <= vector.bits
    if scalar.count == 1 and (fits if scalar.is_float == vector.is_float else vector.is_float):
        return vector
    raise Error(f"{what} cannot mix {a} and {b}; convert one of them")
