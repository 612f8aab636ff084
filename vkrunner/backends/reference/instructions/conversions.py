"""Conversions between number types."""

from functools import partial

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.integers import Integer
from vkrunner.backends.reference.instructions.precision import precision_of, promised_precision
from vkrunner.backends.reference.instructions.rounding import bounded, flushed, span_of, wide
from vkrunner.backends.reference.intervals import (
    DOUBLE,
    HALF,
    SINGLE,
    Exact,
    Precision,
    Span,
    exact_sum,
    rounded,
)
from vkrunner.backends.reference.values import (
    SIGNED,
    Data,
    Marked,
    Value,
    any_undefined,
    bits,
    chosen_of,
    data_of,
    derived,
    high_of,
    low_of,
    marked,
    passed_on,
    signed,
)


def _to_integer(context: Context, instruction: Instruction, is_signed: bool) -> Action:
    machine, dtype = context.machine, context.result_type(instruction).dtype
    target = SIGNED[dtype.itemsize] if is_signed else dtype
    least, limit = float(np.iinfo(target).min), float(np.iinfo(target).max + 1)
    text = f"a conversion of {{}} to {target.name}, which cannot hold it"

    def convert(value: Value) -> Value:
        whole = np.trunc(wide(value))
        fits = (whole >= least) & (whole < limit)
        machine.forbid(instruction, ~(fits | any_undefined([value])), text, value)
        result = bits(whole.astype(target))
        if type(value) is not Marked:
            return result
        is_open = np.trunc(low_of(value)) != np.trunc(high_of(value))
        return passed_on(marked(result, chosen=is_open), [value])

    return context.compute_each(instruction, convert)


def _exactly(integer: Data) -> Exact:
    if integer.itemsize < 8:
        return integer.astype(DOUBLE), 0.0
    upper, lower = integer >> 32, integer & 0xFFFFFFFF
    return exact_sum(upper.astype(DOUBLE) * 2.0**32, lower.astype(DOUBLE))


def _bounded_integer(data: Data, integer: Data, precision: Precision) -> Value:
    exact = _exactly(integer)
    result = bounded(data, Span(exact[0], exact[0], precision).correctly_rounded(exact))
    low = low_of(result) + 0  # this makes -0 positive: an integer 0 has no sign to lose
    return marked(data, chosen=chosen_of(result), low=low, high=high_of(result))


def _from_integer(context: Context, instruction: Instruction, is_signed: bool) -> Action:
    dtype = context.result_type(instruction).dtype
    rounding = precision_of(context, instruction, dtype).rounding or "nearest"
    promised = promised_precision(context, instruction, dtype)

    def convert(value: Value) -> Value:
        integer = signed(data_of(value)) if is_signed else data_of(value)
        if rounding == "nearest":
            result = integer.astype(dtype)
        else:
            result = rounded(_exactly(integer), dtype, rounding)
        if context.machine.behaviour.bounds:
            result = _bounded_integer(result, integer, promised)
        return derived(result, value) if type(value) is Marked else result

    return context.compute_each(instruction, convert)


def resized(value: Value, source: Precision, target: Precision, bounds: bool) -> Value:
    """A float as one of another width."""
    result = flushed(rounded((wide(value), 0.0), target.dtype, target.rounding or "nearest"), target)
    if bounds:
        span = span_of(value, source)
        around = Span(span.low, span.high, target).correctly_rounded((span.low, 0.0), (span.high, 0.0))
        result = bounded(result, around, [value], follows_ieee=True)
    return passed_on(result, [value])


def _float_convert(context: Context, instruction: Instruction) -> Action:
    source = precision_of(context, instruction, context.type_of(instruction.operands[0]).dtype)
    target = precision_of(context, instruction, context.result_type(instruction).dtype)
    bounds = context.machine.behaviour.bounds
    return context.compute_each(instruction, lambda value: resized(value, source, target, bounds))


def _quantize(context: Context, instruction: Instruction) -> Action:
    bounds = context.machine.behaviour.bounds
    single, half = Precision(SINGLE), Precision(HALF, denormals="flush")

    def quantize(value: Value) -> Value:
        return resized(resized(value, single, half, bounds), half, single, bounds)

    return context.compute_each(instruction, quantize)


ROWS: dict[str, Row] = {
    "OpConvertFToU": partial(_to_integer, is_signed=False),
    "OpConvertFToS": partial(_to_integer, is_signed=True),
    "OpConvertUToF": partial(_from_integer, is_signed=False),
    "OpConvertSToF": partial(_from_integer, is_signed=True),
    "OpFConvert": _float_convert,
    "OpQuantizeToF16": _quantize,
    "OpConvertPtrToU": Integer(np.positive),
    "OpConvertUToPtr": Integer(np.positive),
}
