"""Instructions that take a float apart, or put it together."""

from collections.abc import Callable

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row, componentwise
from vkrunner.backends.reference.instructions.access import writer
from vkrunner.backends.reference.instructions.precision import precision_of
from vkrunner.backends.reference.instructions.rounding import bounded, flushed, span_of, wide
from vkrunner.backends.reference.intervals import Span
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.values import Data, Value, data_of, derived, passed_on, signed, where

_FARTHEST_EXPONENT = 4096  # beyond the range of every type


def _scaled_span(span: Span, exponent: Data) -> Span:
    scaled = span.correctly_rounded((np.ldexp(span.low, exponent), 0.0), (np.ldexp(span.high, exponent), 0.0))
    may_be_flushed = exponent < np.finfo(span.precision.dtype).minexp
    low = where(may_be_flushed & (scaled.low > 0), 0.0, scaled.low)
    high = where(may_be_flushed & (scaled.high < 0), 0.0, scaled.high)
    return scaled.between(low, high)


def _ldexp(context: Context, instruction: Instruction) -> Action:
    machine, dtype = context.machine, context.result_type(instruction).dtype
    precision = precision_of(context, instruction, dtype)

    def scale(value: Value, power: Value) -> Value:
        given = signed(data_of(power))
        exponent = np.clip(given.astype(np.int64), -_FARTHEST_EXPONENT, _FARTHEST_EXPONENT)
        result = data = flushed(np.ldexp(wide(value), exponent).astype(dtype), precision)
        if machine.behaviour.bounds:
            result = bounded(data, _scaled_span(span_of(value, precision), exponent), [value])
        overflows = np.isinf(data) & np.isfinite(data_of(value))
        too_large = overflows | (exponent > np.finfo(dtype).maxexp)
        text = "ldexp({}, {}), which is too large for its type"
        result = machine.spoil(result, instruction, too_large, text, value, given)
        return derived(passed_on(result, [value]), power)

    return context.compute_each(instruction, scale)


def _second_type(context: Context, instruction: Instruction) -> Type:
    """The second part of a result is a member of it, or else goes through a pointer."""
    if len(instruction.operands) > 1:
        return context.pointee(instruction.operands[1])
    return context.result_type(instruction).members[1]


def _in_two_parts(context: Context, instruction: Instruction, part: Callable[[Value, int], Value]) -> Action:
    """`part` gives part 0 or 1 of a scalar."""
    source, *pointer = instruction.operands
    each = componentwise(part)
    if not pointer:
        return context.compute(instruction, lambda value: (each(value, 0), each(value, 1)))
    write = writer(context, instruction, pointer[0])

    def split(value: Value) -> Value:
        write(each(value, 1))
        return each(value, 0)

    return context.compute(instruction, split, [source])


def _is_subnormal(data: Data) -> Data:
    return (data != 0) & (np.abs(data) < np.finfo(data.dtype).tiny)


def _modf(context: Context, instruction: Instruction) -> Action:
    def part(value: Value, number: int) -> Value:
        data = data_of(value)
        is_open = _is_subnormal(data) | ~np.isfinite(data)
        return derived(context.machine.chosen(np.modf(data)[number], is_open), value)

    return _in_two_parts(context, instruction, part)


def _frexp(context: Context, instruction: Instruction) -> Action:
    machine, exponent_type = context.machine, _second_type(context, instruction).dtype

    def part(value: Value, number: int) -> Value:
        data = data_of(value)
        mantissa, exponent = np.frexp(data)
        result = exponent.astype(exponent_type) if number else mantissa
        result = machine.chosen(result, _is_subnormal(data))
        return derived(machine.spoil(result, instruction, ~np.isfinite(data), "frexp({})", data), value)

    return _in_two_parts(context, instruction, part)


ROWS: dict[str, Row] = {
    "Ldexp": _ldexp,
    "Modf": _modf,
    "ModfStruct": _modf,
    "Frexp": _frexp,
    "FrexpStruct": _frexp,
}
