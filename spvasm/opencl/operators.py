"""The typing rules of C's operators.

An operand has been through `value_of`, unless it is called a target: that is an object which is yet to be
read, written or have its address taken.
"""

from collections.abc import Callable

from spvasm.errors import Error, suggestion
from spvasm.opencl import fold, library, tree
from spvasm.opencl.conversions import (
    address_of,
    common_type,
    convert,
    implicit,
    integer,
    is_null,
    number,
    promoted,
    refuse_if_generic,
    truth,
    value_of,
)
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import (
    BOOL,
    FLOAT,
    HALF,
    INT,
    LONG,
    UINT,
    VOID,
    WIDTHS,
    Array,
    Number,
    Pointer,
    Qualified,
    Record,
    Type,
    is_handle,
    is_vector,
    same,
)
from spvasm.preprocess.condition import COMPARISONS

# The swizzles that name half of a vector → their lanes.
_HALVES: dict[str, Callable[[int], range]] = {
    "lo": lambda count: range(count // 2),
    "hi": lambda count: range(count // 2, count),
    "even": lambda count: range(0, count, 2),
    "odd": lambda count: range(1, count, 2),
}


def truth_value(test: Expression, compared: Number) -> Expression:
    """The result of a comparison. True is the int 1, or for vectors -1 in lanes as wide as those compared."""
    return convert(test, INT if compared.count == 1 else compared.integer(True))


def apply(operator: str, left: Expression, right: Expression, type: Number) -> Expression:
    """An operator on both operands converted to `type`."""
    left, right = convert(left, type), convert(right, type)
    result = BOOL.times(type.count) if operator in COMPARISONS else type
    if isinstance(left, Constant) and isinstance(right, Constant):
        value = fold.binary(operator, type, left.value, right.value)
        if value is not None:
            return Constant(result, value)
    if type.element is HALF:
        return convert(apply(operator, left, right, FLOAT.times(type.count)), result)
    return tree.Binary(result, operator, left, right)


def binary(operator: str, left: Expression, right: Expression) -> Expression:
    if operator in ("&&", "||"):
        return _logical(operator, left, right)
    if isinstance(left.type, Pointer) or isinstance(right.type, Pointer):
        return _on_pointers(operator, left, right)
    if operator in ("<<", ">>"):
        type, amount = promoted(number(left, operator)), number(right, operator)
        if type.is_float or amount.is_float or amount.count not in (1, type.count):
            raise Error(f"cannot shift {left.type} by {amount}")
        return apply(operator, left, right, type)
    type = common_type(left, right, operator)
    # A constant such as -2147483648 is a long. Where 32 bits give the same answer, spare the 64-bit feature.
    if type is LONG and isinstance(right, Constant):
        if left.type is INT and INT.lowest <= right.value <= INT.highest and operator in COMPARISONS:
            type = INT
        elif left.type is UINT and 0 <= right.value <= UINT.highest:
            if operator in ("/", "%"):
                return convert(apply(operator, left, right, UINT), LONG)
            if operator in COMPARISONS:
                type = UINT
    if operator in COMPARISONS:
        return truth_value(apply(operator, left, right, type), type)
    if type.is_float and operator in "%&|^":
        raise Error(f"{operator} needs integers, not {type}")
    return apply(operator, left, right, type)


def _logical(operator: str, left: Expression, right: Expression) -> Expression:
    if is_vector(left.type) or is_vector(right.type):
        type = common_type(left, right, operator)
        tests = [convert(convert(side, type), BOOL.times(type.count)) for side in (left, right)]
        return truth_value(tree.Binary(BOOL.times(type.count), operator[0], *tests), type)
    decided = Constant(BOOL, int(operator == "||"))
    sides = (decided, truth(right)) if operator == "||" else (truth(right), decided)
    return convert(_choose(BOOL, truth(left), *sides), INT)


def _on_pointers(operator: str, left: Expression, right: Expression) -> Expression:
    a, b = left.type, right.type
    paired = isinstance(a, Pointer) and isinstance(b, Pointer) and a.to.space == b.to.space
    if operator in COMPARISONS and (paired or is_null(left) or is_null(right)):
        return convert(apply(operator, left, right, UINT), INT)
    if operator == "-" and isinstance(a, Pointer) and isinstance(b, Pointer) and same(a, b):
        return apply("/", apply("-", left, right, UINT), Constant(INT, _stride(a)), INT)
    if operator in ("+", "-") and isinstance(a, Pointer) and isinstance(b, Number):
        return advance(left, right, _stride(a) * (1 if operator == "+" else -1))
    if operator == "+" and isinstance(a, Number) and isinstance(b, Pointer):
        return advance(right, left, _stride(b))
    if not paired:
        refuse_if_generic(f"{operator} cannot take {a} and {b}", a, b)
    raise Error(f"{operator} cannot take {a} and {b}")


def _stride(pointer: Pointer) -> int:
    if not pointer.to.type.size and pointer.to.type is not VOID:
        raise Error(f"the size of {pointer.to.type} is not known")
    return pointer.to.type.size or 1


def advance(pointer: Expression, index: Expression, scale: int) -> Expression:
    """A pointer moved by `index` times `scale` bytes."""
    integer(index, "an index")
    if _may_exceed_32_bits(index):
        index = library.each_lane("_index", [convert(index, LONG)], LONG)
    return tree.Advance(pointer.type, pointer, convert(index, UINT), scale)


def _may_exceed_32_bits(index: Expression) -> bool:
    """A sum or product of ints and small constants does not count, so that it needs no 64-bit feature."""
    if isinstance(index, tree.Binary) and index.operator in "+-*&|^":
        return _may_exceed_32_bits(index.left) or _may_exceed_32_bits(index.right)
    if isinstance(index, Constant):
        return not -(1 << 31) <= fold.convert(index.value, LONG) < 1 << 32
    return index.type.size == 8 and not (isinstance(index, tree.Convert) and index.operand.type.size < 8)


def unary(operator: str, operand: Expression) -> Expression:
    if operator == "!":
        type = UINT if isinstance(operand.type, Pointer) else number(operand, operator)
        return truth_value(_apply_unary("!", operand, BOOL.times(type.count)), type)
    type = promoted(number(operand, operator))
    if operator == "~" and type.is_float:
        raise Error(f"~ needs an integer, not {type}")
    if operator == "+":
        return convert(operand, type) if isinstance(operand, Constant) else tree.Convert(type, operand)
    if type.element is HALF:
        return convert(_apply_unary(operator, operand, FLOAT.times(type.count)), type)
    return _apply_unary(operator, operand, type)


def _apply_unary(operator: str, operand: Expression, type: Number) -> Expression:
    operand = convert(operand, type)
    if isinstance(operand, Constant):
        return Constant(type, fold.unary(operator, type, operand.value))
    return tree.Unary(type, operator, operand)


def top_bits(operand: Expression) -> Expression:
    """Whether each lane has its highest bit set, which is how vectors are tested."""
    type = number(operand)
    if type.is_float:
        raise Error(f"a condition needs integers, not {type}")
    return apply("<", operand, Constant(INT, 0), type.integer(True))


def conditional(test: Expression, yes: Expression, no: Expression) -> Expression:
    if is_vector(test.type):
        vector = common_type(yes, no, "?:")
        if vector.count not in (1, test.type.count):
            raise Error(f"a condition of {test.type} cannot choose between {vector}")
        vector = vector.times(test.type.count)
        return tree.Choice(vector, top_bits(test), convert(yes, vector), convert(no, vector), eager=True)
    if isinstance(yes.type, Number) and isinstance(no.type, Number):
        type: Type = common_type(yes, no, "?:")
    else:
        type = no.type if is_null(yes) and isinstance(no.type, Pointer) else yes.type
    if not (type is VOID is no.type):
        yes, no = implicit(yes, type), implicit(no, type)
    return _choose(type, truth(test), yes, no)


def _choose(type: Type, test: Expression, yes: Expression, no: Expression) -> Expression:
    if isinstance(test, Constant):
        chosen = yes if test.value else no
        return chosen if isinstance(chosen, Constant) else tree.Then(type, [], chosen)
    return tree.Choice(type, test, yes, no)


def dereference(pointer: Expression) -> tree.Dereference:
    through = pointer.type
    if not isinstance(through, Pointer) or through.to.type is VOID:
        raise Error(f"cannot dereference {through}")
    natural = through.to.type.align  # a typedef with the `aligned` attribute can lower it
    return tree.Dereference(through.to.type, pointer, through, min(natural, through.to.align or natural))


def part_of(
    target: Expression, part: Qualified, index: Expression, scale: int, length: int = 0
) -> tree.Dereference:
    """What lies `index` times `scale` bytes into an object. `length` is that of an array or a vector."""
    pointer, through = address_of(target)
    whole = through.to
    const, volatile = whole.const or part.const, whole.volatile or part.volatile
    through = Pointer(Qualified(part.type, whole.space, const, volatile))
    is_inner, align, bounds = False, target.type.align, {}
    if isinstance(target, tree.Dereference):
        is_inner, align, bounds = True, target.align, dict(target.bounds)
    if scale:
        pointer, align = advance(pointer, index, scale), min(align, scale & -scale)
    if is_inner and length > 1:  # an array of one element may stand for a flexible one
        bounds[pointer] = length
    return tree.Dereference(part.type, tree.Convert(through, pointer), through, align, bounds)


def subscript(target: Expression, index: Expression) -> Expression:
    type = target.type
    if is_vector(type) and isinstance(index, Constant):
        integer(index, "an index")
        if not 0 <= index.value < type.count:
            raise Error(f"{type} has no component {index.value}")
        return _pick(target, type, [int(index.value)])
    if isinstance(type, Array) or is_vector(type):
        length = (type.length or 0) if isinstance(type, Array) else type.count
        return part_of(target, Qualified(type.element), index, type.element.size, length)
    return dereference(binary("+", value_of(target), index))


def member(target: Expression, record: Record, name: str) -> Expression:
    found = record.members.get(name)
    if found is None:
        raise Error(f"{record} has no member {name[:80]}{suggestion(name, record.members)}")
    return part_of(target, found.declared, Constant(UINT, 1), found.offset)


def swizzle(target: Expression, name: str) -> Expression:
    type = target.type
    if not isinstance(type, Number) or type.count == 1:
        raise Error(f"{type} has no members")
    if name in _HALVES:
        return _pick(target, type, list(_HALVES[name](type.count + type.count % 2)))
    letters, alphabet = name, "rgba" if name[0] in "rgba" else "xyzw"
    if name[0] in "sS":
        letters, alphabet = name[1:].lower(), "0123456789abcdef"
    lanes = [alphabet.find(letter) for letter in letters]
    if len(lanes) not in (1, *WIDTHS) or not all(0 <= lane < type.count for lane in lanes):
        raise Error(f"{type} has no components {name[:80]}")
    return _pick(target, type, lanes)


def _pick(target: Expression, type: Number, lanes: list[int]) -> Expression:
    if isinstance(target, tree.Swizzle):
        # The fourth lane of a 3-vector is padding: any lane will do.
        earlier = target.lanes
        target, lanes = target.operand, [earlier[min(lane, type.count - 1)] for lane in lanes]
    return tree.Swizzle(type.times(len(lanes)), target, tuple(lanes))


def vector_literal(type: Number, parts: list[Expression], pad: bool = False) -> Expression:
    """With `pad`, as between braces, the lanes that have no part are zero."""
    counts = [number(part, f"a {type} literal").count for part in parts]
    if counts == [1] and not pad:
        return convert(parts[0], type)
    if sum(counts) > type.count or (sum(counts) < type.count and not pad):
        raise Error(f"{type} takes {type.count} components, not {sum(counts)}")
    parts = [implicit(part, type.times(count)) for part, count in zip(parts, counts, strict=True)]
    return tree.Compose(type, parts + [convert(Constant(INT, 0), type.element)] * (type.count - sum(counts)))


def assign(operator: str, target: Expression, value: Expression, gives_previous: bool = False) -> tree.Assign:
    """`operator` is what stands before the `=`, if anything."""
    whole = target.operand if isinstance(target, tree.Swizzle) else target
    if isinstance(target, tree.Swizzle) and len(set(target.lanes)) < len(target.lanes):
        raise Error("cannot assign to a component twice")
    has_fixed_value = isinstance(whole.type, Array) or is_handle(whole.type)
    if has_fixed_value or not isinstance(whole, (tree.Name, tree.Dereference)):
        raise Error("cannot assign to this")
    declared = whole.variable.declared if isinstance(whole, tree.Name) else whole.through.to
    if declared.const or declared.space == "constant":
        raise Error("cannot assign to a constant")
    if isinstance(whole, tree.Name):
        whole.variable.assigned = True
    if operator:
        value = binary(operator, tree.Previous(target.type, target), value)
    return tree.Assign(target.type, target, implicit(value, target.type), bool(operator), gives_previous)
