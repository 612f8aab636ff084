"""Integer, bit and Boolean instructions."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Row, componentwise, pure
from vkrunner.backends.reference.values import (
    Data,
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
    reads: slice = slice(None)  # the operands that decide whether it applies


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
        general = context.compute_each(instruction, self.on_scalars(context, instruction))
        function, values, result = self.function, context.values, instruction.result or 0
        is_simple = (
            function in _KEEP_TYPE
            and not self.signed
            and not _promised_not_to_wrap(context, instruction, function)
            and context.result_type(instruction).is_scalar
        )
        if not is_simple:
            return general
        first, second = instruction.operands

        def simple() -> None:
            a, b = values[first], values[second]
            if type(a) is Marked or type(b) is Marked:
                general()
            else:
                values[result] = function(a, b)

        return simple

    def on_scalars(self, context: Context, instruction: Instruction) -> Callable[..., Value]:
        machine, dtype = context.machine, context.result_type(instruction).dtype
        function, no_value = self.function, self.no_value
        forbidden = self.forbidden + _promised_not_to_wrap(context, instruction, function)

        def on_data(*operands: Data, masks: Sequence[Data] = ()) -> Value:
            if self.signed:
                operands = tuple(map(signed, operands))
            for rule in forbidden:
                if some(flags := rule.applies(*operands)):
                    for undefined in masks[rule.reads]:  # Its data means nothing.
                        flags = flags & (undefined == 0)
                    machine.forbid(instruction, flags, rule.text, *operands)
            result = function(*operands)
            if result.dtype != dtype:
                result = result.astype(dtype)
            if no_value and some(flags := no_value.applies(*operands)):
                return machine.spoil(result, instruction, flags, no_value.text, *operands)
            return result

        def on_marked(*operands: Value) -> Value:
            data, masks = list(map(data_of, operands)), list(map(undefined_of, operands))
            result = on_data(*data, masks=masks)
            if self.undefined_bits is None or type(result) is Marked:
                return derived(result, *operands)
            if self.signed:
                data, masks = list(map(signed, data)), list(map(signed, masks))
            undefined = self.undefined_bits(data, masks).astype(dtype)
            return marked(result, undefined, first_cause(operands), any_uncertain(operands))

        def on_any(*operands: Value) -> Value:
            return on_marked(*operands) if Marked in map(type, operands) else on_data(*operands)

        return on_any


# These are defined for all operands, give the result's type by themselves, and are most of what shaders do.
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
        if context.is_decorated(instruction.result, name)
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
    return (base & ~mask) | (_shift_left(insert, offset) & mask)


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
        a = ((a & mask) << shift) | ((a >> shift) & mask)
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
    return (masks[0] & (data[1] | masks[1])) | (masks[1] & data[0])


def _bits_of_or(data: list[Data], masks: list[Data]) -> Data:
    return _bits_of_and([~each for each in data], masks)


def _bits_of_sum(data: list[Data], masks: list[Data]) -> Data:
    """Carries go only upwards, so the bits below the lowest undefined one are defined."""
    either = masks[0] | masks[1]
    return either | -either


def _bits_of_product(data: list[Data], masks: list[Data]) -> Data:
    is_zero = ((data[0] | masks[0]) == 0) | ((data[1] | masks[1]) == 0)
    return _bits_of_sum(data, masks) & all_bits(~is_zero, data[0].dtype)


def _is_shift_too_far(a: Data, b: Data) -> Data:
    return (bits(b) if b.dtype.kind == "i" else b) >= width(a)


def _shift(function: Callable[[Data, Data], Data], is_signed: bool = False) -> Integer:
    too_far = Rule(_is_shift_too_far, "a shift of {} by {}, which is not less than its width")
    return Integer(function, is_signed, no_value=too_far, undefined_bits=_moves_bits(function, 1))


def _field(function: Callable[..., Data], moved: int, is_signed: bool = False) -> Integer:
    text = f"a bit field of {{{moved + 1}}} bits at bit {{{moved}}}, which leaves its integer"
    outside = Rule(_field_is_outside, text)
    return Integer(function, is_signed, no_value=outside, undefined_bits=_moves_bits(function, moved))


def _clamp(x: Data, low: Data, high: Data) -> Data:
    return np.minimum(np.maximum(x, low), high)


def _overflows(dividend: Data, divisor: Data) -> Data:
    return (divisor == -1) & (dividend == -(1 << (width(dividend) - 1)))


CROSSED_CLAMP = Rule(
    lambda x, low, high: low > high, "a clamp of {} whose minimum {} is above its maximum {}"
)
_BY_ZERO = Rule(lambda a, b: b == 0, "a division of {} by zero", reads=slice(1, 2))
_OVERFLOW = Rule(_overflows, "a division of {} by {}, which overflows")
_NEGATIVE = Rule(
    lambda a, b: (a < 0) | (b < 0),
    "the remainder of {} and {}: without maintenance8, neither may be negative",
)


def _remainder(function: Callable[[Data, Data], Data]) -> Row:
    def compile_remainder(context: Context, instruction: Instruction) -> Action:
        is_defined = any(name.endswith("maintenance8") for name in context.machine.enabled)
        no_value = None if is_defined else _NEGATIVE
        row = Integer(function, signed=True, forbidden=(_BY_ZERO, _OVERFLOW), no_value=no_value)
        return row(context, instruction)

    return compile_remainder


def _high_product(a: Data, b: Data) -> Data:
    """The upper half of an unsigned product, from half-width pieces so that 64 bits work too."""
    half = width(a) // 2
    mask = a.dtype.type((1 << half) - 1)
    a_high, a_low = a >> half, a & mask
    b_high, b_low = b >> half, b & mask
    first_middle = a_high * b_low + ((a_low * b_low) >> half)
    second_middle = a_low * b_high + (first_middle & mask)
    return a_high * b_high + (first_middle >> half) + (second_middle >> half)


def _signed_high_product(a: Data, b: Data) -> Data:
    zero = a.dtype.type(0)
    return _high_product(a, b) - where(signed(a) < 0, b, zero) - where(signed(b) < 0, a, zero)


def _two_results(low: Callable[[Data, Data], Data], high: Callable[[Data, Data], Data]) -> Row:
    @componentwise
    def member(function: Callable[[Data, Data], Data], a: Value, b: Value) -> Value:
        result = function(data_of(a), data_of(b))
        return derived(result.astype(data_of(a).dtype), a, b)

    return pure(lambda a, b: (member(low, a, b), member(high, a, b)))


def _across_vector(row: Integer) -> Row:
    def compile_across(context: Context, instruction: Instruction) -> Action:
        pair = row.on_scalars(context, instruction)
        return context.compute(instruction, lambda vector: reduce(pair, vector))

    return compile_across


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
    "OpIAdd": Integer(operator.add, undefined_bits=_bits_of_sum),
    "OpISub": Integer(operator.sub, undefined_bits=_bits_of_sum),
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
    "OpBitReverse": Integer(_reverse_bits, undefined_bits=_moves_bits(_reverse_bits, 1)),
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
    "UClamp": Integer(_clamp, no_value=CROSSED_CLAMP),
    "SClamp": Integer(_clamp, signed=True, no_value=CROSSED_CLAMP),
    "FindILsb": Integer(lowest_bit),
    "FindUMsb": Integer(highest_bit),
    "FindSMsb": Integer(lambda a: highest_bit(bits(where(a < 0, ~a, a))), signed=True),
}
