"""Integer, bit and Boolean instructions."""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Row, componentwise
from vkrunner.backends.reference.values import (
    UNSIGNED,
    Data,
    DType,
    Marked,
    Value,
    all_bits,
    any_uncertain,
    bits,
    data_of,
    derived,
    first_cause,
    marked,
    signed,
    some,
    undefined_of,
    where,
)


class Rule(NamedTuple):
    """Operands that have no defined result. `text` has a `{}` for each operand that it shows."""

    applies: Callable[..., Data]
    text: str


@record(frozen=True)
class Integer:
    """An operation on each component."""

    function: Callable[..., Data]
    signed: bool = False  # how it reads its operands
    forbidden: tuple[Rule, ...] = ()  # undefined behaviour
    no_value: Rule | None = None  # an undefined value
    # From the operands' data and their undefined bits, the result's. By default one such bit spoils all.
    undefined_bits: Callable[[list[Data], list[Data]], Data] | None = None

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        return context.compute_each(instruction, self.on_scalars(context, instruction))

    def on_scalars(self, context: Context, instruction: Instruction) -> Callable[..., Value]:
        machine, dtype = context.machine, context.result_type(instruction).dtype
        function, no_value = self.function, self.no_value
        forbidden = self.forbidden + _promised_not_to_wrap(context, instruction, function)

        def on_data(*operands: Data, defined: Data = np.True_) -> Value:
            if self.signed:
                operands = tuple(map(signed, operands))
            for rule in forbidden:
                if some(flags := rule.applies(*operands)):
                    machine.forbid(instruction, flags & defined, rule.text, *operands)
            result = function(*operands)
            if result.dtype != dtype:
                result = result.astype(dtype)
            if no_value and some(flags := no_value.applies(*operands)):
                return machine.spoil(result, instruction, flags, no_value.text, *operands)
            return result

        def on_marked(*operands: Value) -> Value:
            data, masks = list(map(data_of, operands)), list(map(undefined_of, operands))
            result = on_data(*data, defined=reduce(operator.and_, (mask == 0 for mask in masks)))
            if self.undefined_bits is None or type(result) is Marked:
                return derived(result, *operands)
            if self.signed:
                data, masks = list(map(signed, data)), list(map(signed, masks))
            undefined = self.undefined_bits(data, masks).astype(dtype)
            return marked(result, undefined, first_cause(operands), any_uncertain(operands))

        is_simple = not (self.signed or forbidden or no_value or function not in _KEEP_TYPE)
        if is_simple and len(instruction.operands) == 2:
            return lambda a, b: on_marked(a, b) if type(a) is Marked or type(b) is Marked else function(a, b)
        return lambda *operands: (on_marked if Marked in map(type, operands) else on_data)(*operands)


# These give the result's type by themselves, and are most of what a shader executes.
_KEEP_TYPE = {
    getattr(operator, name)
    for name in ("add", "sub", "mul", "and_", "or_", "xor", "eq", "ne", "lt", "le", "gt", "ge")
}


def width(data: Data) -> int:
    return 8 * int(data.itemsize)


def _promised_not_to_wrap(
    context: Context, instruction: Instruction, function: Callable[..., Data]
) -> tuple[Rule, ...]:
    exact: Callable[..., Data] = (lambda a, b: a * 2.0**b) if function is _shift_left else function

    def wraps(read: Callable[[Data], Data], *operands: Data) -> Data:
        # Wrapping is off by a multiple of 2**width, which the rounding of float64 cannot hide.
        wide = exact(*(read(operand).astype(np.float64) for operand in operands))
        return np.abs(wide - read(function(*operands))) > 2.0 ** (width(operands[0]) - 1)

    return tuple(
        Rule(partial(wraps, read), f"the result wraps, although it is decorated {name}")
        for name, read in (("NoSignedWrap", signed), ("NoUnsignedWrap", bits))
        if context.decoration(instruction.result, name) is not None
    )


def _divide_towards_zero(a: Data, b: Data) -> Data:
    return (a - np.fmod(a, b)) // b


def _shift_left(a: Data, b: Data) -> Data:
    return a << (b if b.dtype is a.dtype else b.astype(a.dtype))


def _shift_right(a: Data, b: Data) -> Data:
    return a >> (b if b.dtype is a.dtype else b.astype(a.dtype))


def _field_mask(like: Data, count: Data) -> Data:
    """NumPy shifts by the whole width to 0."""
    return ~(~like.dtype.type(0) << count.astype(like.dtype))


def _insert_field(base: Data, insert: Data, offset: Data, count: Data) -> Data:
    mask = _shift_left(_field_mask(base, count), offset)
    return base & ~mask | _shift_left(insert, offset) & mask


def _extract_field(base: Data, offset: Data, count: Data) -> Data:
    """Extends the field as the type of `base` says."""
    spare = (width(base) - count.astype(np.int64)).astype(base.dtype)
    return where(count == 0, base.dtype.type(0), (_shift_right(base, offset) << spare) >> spare)


def _field_is_outside(base: Data, *rest: Data) -> Data:
    offset, count = (bits(each).astype(np.float64) for each in rest[-2:])
    return offset + count > width(base)


def _reverse_bits(a: Data) -> Data:
    for shift, pattern in ((1, 0x55), (2, 0x33), (4, 0x0F)):
        mask = a.dtype.type(int.from_bytes(bytes([pattern]) * a.itemsize))
        a = (a & mask) << shift | a >> shift & mask
    return a.byteswap()


def highest_bit(a: Data) -> Data:
    """Of an unsigned integer; -1 for 0."""
    for shift in (1, 2, 4, 8, 16, 32):
        a = a | a >> min(shift, width(a) - 1)
    return np.bitwise_count(a).astype(np.int32) - 1


def lowest_bit(a: Data) -> Data:
    return highest_bit(a & ~(a - 1))


def _moves_bits(function: Callable[..., Data], moved: int) -> Callable[[list[Data], list[Data]], Data]:
    """For a function that only rearranges the bits of its first operands, as the others direct."""

    def undefined_bits(data: list[Data], masks: list[Data]) -> Data:
        result = function(*masks[:moved], *data[moved:])
        for mask in masks[moved:]:
            result = bits(result) | all_bits(mask != 0, result.dtype)
        return result

    return undefined_bits


def _bits_of_and(data: list[Data], masks: list[Data]) -> Data:
    """A defined 0 decides a bit of the result, whatever the other operand has."""
    return masks[0] & (data[1] | masks[1]) | masks[1] & data[0]


def _bits_of_or(data: list[Data], masks: list[Data]) -> Data:
    return _bits_of_and([~each for each in data], masks)


def _bits_of_product(data: list[Data], masks: list[Data]) -> Data:
    is_zero = ((data[0] | masks[0]) == 0) | ((data[1] | masks[1]) == 0)
    return all_bits(((masks[0] | masks[1]) != 0) & ~is_zero, data[0].dtype)


def _shift(function: Callable[[Data, Data], Data], is_signed: bool = False) -> Integer:
    too_far = Rule(
        lambda a, b: (b >= width(a)) | (b < 0) if is_signed else b >= width(a),
        "a shift of {} by {}, which is not less than its width",
    )
    return Integer(function, is_signed, no_value=too_far, undefined_bits=_moves_bits(function, 1))


def _field(function: Callable[..., Data], moved: int, is_signed: bool = False) -> Integer:
    text = f"a bit field of {{{moved + 1}}} bits at bit {{{moved}}}, which leaves its integer"
    return Integer(
        function,
        is_signed,
        no_value=Rule(_field_is_outside, text),
        undefined_bits=_moves_bits(function, moved),
    )


def _clamp(is_signed: bool) -> Integer:
    return Integer(
        lambda x, low, high: np.minimum(np.maximum(x, low), high), is_signed, no_value=CROSSED_CLAMP
    )


CROSSED_CLAMP = Rule(
    lambda x, low, high: low > high, "a clamp of {} whose minimum {} is above its maximum {}"
)
_BY_ZERO = Rule(lambda a, b: b == 0, "a division of {} by zero")
_OVERFLOW = Rule(
    lambda a, b: (b == -1) & (a == -(1 << width(a) - 1)), "a division of {} by {}, which overflows"
)
_NEGATIVE = Rule(
    lambda a, b: (a < 0) | (b < 0),
    "the remainder of {} and {}: without maintenance8, neither may be negative",
)


def _remainder(function: Callable[[Data, Data], Data]) -> Row:
    def compile_remainder(context: Context, instruction: Instruction) -> Action:
        is_defined = any(name.endswith("maintenance8") for name in context.machine.enabled)
        row = Integer(function, True, (_BY_ZERO, _OVERFLOW), None if is_defined else _NEGATIVE)
        return row(context, instruction)

    return compile_remainder


def _high_product(a: Data, b: Data) -> Data:
    """The upper half of an unsigned product, from half-width pieces so that 64 bits work too."""
    half = width(a) // 2
    mask = a.dtype.type((1 << half) - 1)
    (a_high, a_low), (b_high, b_low) = (a >> half, a & mask), (b >> half, b & mask)
    middle = a_high * b_low + (a_low * b_low >> half)
    return a_high * b_high + (middle >> half) + (a_low * b_high + (middle & mask) >> half)


def _signed_high_product(a: Data, b: Data) -> Data:
    zero = a.dtype.type(0)
    return _high_product(a, b) - where(signed(a) < 0, b, zero) - where(signed(b) < 0, a, zero)


def _two_results(low: Callable[[Data, Data], Data], high: Callable[[Data, Data], Data]) -> Row:
    def member(function: Callable[[Data, Data], Data]) -> Callable[..., Value]:
        return componentwise(
            lambda a, b: derived(function(data_of(a), data_of(b)).astype(data_of(a).dtype), a, b)
        )

    first, second = member(low), member(high)
    return lambda context, instruction: context.compute(instruction, lambda a, b: (first(a, b), second(a, b)))


def _across_vector(row: Integer) -> Row:
    def compile_across(context: Context, instruction: Instruction) -> Action:
        pair = row.on_scalars(context, instruction)
        return context.compute(instruction, lambda vector: reduce(pair, vector))

    return compile_across


def as_integers(data: Data, is_signed: bool) -> Data:
    """Python's integers, which do not overflow."""
    return np.asarray(signed(data) if is_signed else data).astype(object)


def from_integers(numbers: Data, dtype: DType, is_signed: bool, saturates: bool) -> Data:
    size = 1 << 8 * dtype.itemsize
    if saturates:
        least = -size // 2 if is_signed else 0
        numbers = np.clip(
            np.asarray(numbers, object), np.array(least, object), np.array(least + size - 1, object)
        )
    return np.asarray(numbers % size, object).astype(dtype)[()]


def _dot_product(first_signed: bool, second_signed: bool, accumulates: bool) -> Row:
    def compile_dot(context: Context, instruction: Instruction) -> Action:
        dtype = context.result_type(instruction).dtype

        def components(operand: Value, is_signed: bool) -> list[Data]:
            if type(operand) is tuple:
                return [as_integers(data_of(each), is_signed) for each in operand]
            packed = data_of(operand)
            return [as_integers((packed >> shift).astype(UNSIGNED[1]), is_signed) for shift in (0, 8, 16, 24)]

        def dot(a: Value, b: Value, *accumulator: Value) -> Value:
            total = sum(map(operator.mul, components(a, first_signed), components(b, second_signed)))
            result = from_integers(total, dtype, first_signed, saturates=False)
            if accumulates:
                overflows = np.asarray(as_integers(result, first_signed) != total, bool)[()]
                total = total + as_integers(data_of(accumulator[0]), first_signed)
                result = from_integers(total, dtype, first_signed, saturates=True)
                text = "a saturating dot product that overflows before its last addition"
                result = context.machine.spoil(result, instruction, overflows, text)
            inputs = [
                each for operand in (a, b) for each in (operand if type(operand) is tuple else (operand,))
            ]
            return derived(result, *inputs, *accumulator)

        return context.compute(instruction, dot, instruction.operands[: 2 + accumulates])

    return compile_dot


_AND = Integer(operator.and_, undefined_bits=_bits_of_and)
_OR = Integer(operator.or_, undefined_bits=_bits_of_or)
_NOT = Integer(operator.invert, undefined_bits=lambda data, masks: masks[0])
_ORDERINGS = {
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}

ROWS: dict[str, Row] = {
    "OpIAdd": Integer(operator.add),
    "OpISub": Integer(operator.sub),
    "OpIMul": Integer(operator.mul, undefined_bits=_bits_of_product),
    "OpSNegate": Integer(operator.neg, signed=True),
    "OpUDiv": Integer(operator.floordiv, forbidden=(_BY_ZERO,)),
    "OpUMod": Integer(operator.mod, forbidden=(_BY_ZERO,)),
    "OpSDiv": Integer(_divide_towards_zero, signed=True, forbidden=(_BY_ZERO, _OVERFLOW)),
    "OpSRem": _remainder(np.fmod),
    "OpSMod": _remainder(operator.mod),
    "OpIAddCarry": _two_results(operator.add, lambda a, b: a + b < a),
    "OpISubBorrow": _two_results(operator.sub, operator.lt),
    "OpUMulExtended": _two_results(operator.mul, _high_product),
    "OpSMulExtended": _two_results(operator.mul, _signed_high_product),
    "OpSDot": _dot_product(True, True, accumulates=False),
    "OpUDot": _dot_product(False, False, accumulates=False),
    "OpSUDot": _dot_product(True, False, accumulates=False),
    "OpSDotAccSat": _dot_product(True, True, accumulates=True),
    "OpUDotAccSat": _dot_product(False, False, accumulates=True),
    "OpSUDotAccSat": _dot_product(True, False, accumulates=True),
    "OpUConvert": Integer(operator.pos, undefined_bits=lambda data, masks: masks[0]),
    "OpSConvert": Integer(operator.pos, signed=True, undefined_bits=lambda data, masks: masks[0]),
    "OpShiftLeftLogical": _shift(_shift_left),
    "OpShiftRightLogical": _shift(_shift_right),
    "OpShiftRightArithmetic": _shift(_shift_right, is_signed=True),
    "OpBitwiseAnd": _AND,
    "OpBitwiseOr": _OR,
    "OpBitwiseXor": Integer(operator.xor, undefined_bits=lambda data, masks: masks[0] | masks[1]),
    "OpNot": _NOT,
    "OpBitFieldInsert": _field(_insert_field, moved=2),
    "OpBitFieldUExtract": _field(_extract_field, moved=1),
    "OpBitFieldSExtract": _field(_extract_field, moved=1, is_signed=True),
    "OpBitReverse": Integer(_reverse_bits),
    "OpBitCount": Integer(np.bitwise_count),
    "OpIEqual": Integer(operator.eq),
    "OpINotEqual": Integer(operator.ne),
    **{f"OpU{name}": Integer(function) for name, function in _ORDERINGS.items()},
    **{f"OpS{name}": Integer(function, signed=True) for name, function in _ORDERINGS.items()},
    "OpLogicalAnd": _AND,
    "OpLogicalOr": _OR,
    "OpLogicalNot": _NOT,
    "OpLogicalEqual": Integer(operator.eq),
    "OpLogicalNotEqual": Integer(operator.ne),
    "OpAll": _across_vector(_AND),
    "OpAny": _across_vector(_OR),
    "SAbs": Integer(np.abs, signed=True),
    "SSign": Integer(np.sign, signed=True),
    "UMin": Integer(np.minimum),
    "UMax": Integer(np.maximum),
    "SMin": Integer(np.minimum, signed=True),
    "SMax": Integer(np.maximum, signed=True),
    "UClamp": _clamp(is_signed=False),
    "SClamp": _clamp(is_signed=True),
    "FindILsb": Integer(lowest_bit),
    "FindUMsb": Integer(highest_bit),
    "FindSMsb": Integer(lambda a: highest_bit(bits(where(a < 0, ~a, a))), signed=True),
}
