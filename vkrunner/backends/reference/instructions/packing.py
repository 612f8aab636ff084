"""Bit casts, and packing vectors into words."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.conversions import resized
from vkrunner.backends.reference.instructions.precision import precision_of
from vkrunner.backends.reference.instructions.rounding import bounded, flushed
from vkrunner.backends.reference.intervals import DOUBLE, HALF, SINGLE, Precision, Span
from vkrunner.backends.reference.values import (
    UNSIGNED,
    Data,
    DType,
    Marked,
    Value,
    all_bits,
    bits,
    chosen_of,
    data_of,
    derived,
    first_cause,
    high_of,
    low_of,
    marked,
    passed_on,
    scalars,
    undefined_of,
)

_WORD = UNSIGNED[4]


def _recut(parts: list[Data], dtype: DType) -> list[Data]:
    """The same bits as scalars of another type, the first being the lowest."""
    source_width, width = 8 * parts[0].itemsize, 8 * dtype.itemsize
    raw = UNSIGNED[dtype.itemsize]
    if source_width >= width:
        shifts = range(0, source_width, width)
        return [(bits(part) >> shift).astype(raw).view(dtype) for part in parts for shift in shifts]
    count = width // source_width
    results: list[Data] = []
    for start in range(0, len(parts), count):
        pieces = [bits(part).astype(raw) for part in parts[start : start + count]]
        results.append(sum(piece << (source_width * number) for number, piece in enumerate(pieces)))
    return [result.view(dtype) for result in results]


def _cast(value: Value, dtype: DType) -> list[Value]:
    parts = list(scalars(value))

    def recut(mark_of: Callable[[Value], Data], to: DType) -> list[Data]:
        return _recut([mark_of(part) for part in parts], to)

    data = recut(data_of, dtype)
    if Marked not in map(type, parts):
        return data
    raw, source = UNSIGNED[dtype.itemsize], data_of(parts[0]).dtype
    undefined, low, high = recut(undefined_of, raw), recut(low_of, dtype), recut(high_of, dtype)
    chosen = [mask != 0 for mask in recut(lambda part: all_bits(chosen_of(part), source), raw)]
    if source.itemsize == 8 and dtype.kind == "f" and dtype.itemsize < 8:
        # Half of a double's bounds says nothing about half of the double.
        chosen = [flags | (bits(a) != bits(b)) for flags, a, b in zip(chosen, low, high, strict=True)]
    cause = first_cause(parts)
    return [marked(data[n], undefined[n], cause, chosen[n], low[n], high[n]) for n in range(len(data))]


def _bit_cast(context: Context, instruction: Instruction) -> Action:
    result = context.result_type(instruction)
    dtype = result.dtype

    def to_scalar(value: Value) -> Value:
        return _cast(value, dtype)[0] if type(value) in (Marked, tuple) else value.view(dtype)

    if context.type_of(instruction.operands[0]).dtype == dtype:
        return context.compute(instruction, lambda value: value)
    if result.is_scalar:
        return context.compute(instruction, to_scalar)
    return context.compute(instruction, lambda value: tuple(_cast(value, dtype)))


def _packing(context: Context, instruction: Instruction, to_field: Callable[[Value], Value]) -> Action:
    return context.compute(instruction, lambda vector: _cast(tuple(map(to_field, vector)), _WORD)[0])


def _unpacking(
    context: Context, instruction: Instruction, field: DType, from_field: Callable[[Value], Value]
) -> Action:
    return context.compute(instruction, lambda word: tuple(map(from_field, _cast(word, field))))


def _pack_halves(context: Context, instruction: Instruction) -> Action:
    single = precision_of(context, instruction, SINGLE)
    half = precision_of(context, instruction, HALF)._replace(rounding=None)
    bounds = context.machine.behaviour.bounds
    return _packing(context, instruction, lambda component: resized(component, single, half, bounds))


def _unpack_halves(context: Context, instruction: Instruction) -> Action:
    single, half = precision_of(context, instruction, SINGLE), precision_of(context, instruction, HALF)

    def widened(field: Value) -> Value:
        if type(field) is not Marked:
            field = flushed(field, half)
        return resized(field, half, single, context.machine.behaviour.bounds)

    return _unpacking(context, instruction, HALF, widened)


def _pack_normalized(code: DType, context: Context, instruction: Instruction) -> Action:
    scale = float(np.iinfo(code).max)
    least = -1.0 if code.kind == "i" else 0.0
    slack = scale * 2.0**-22  # the product is rounded, and then a half may go either way

    def scaled(data: Data) -> Data:
        return np.clip(np.nan_to_num(data.astype(DOUBLE)), least, 1.0) * scale

    def to_field(value: Value) -> Value:
        data = data_of(value)
        result = bits(np.rint(scaled(data).astype(SINGLE)).astype(code))
        if context.machine.behaviour.bounds:
            is_open = np.rint(scaled(low_of(value)) - slack) != np.rint(scaled(high_of(value)) + slack)
            result = marked(result, chosen=is_open | ~np.isfinite(data))
        return passed_on(result, [value])

    return _packing(context, instruction, to_field)


def _unpack_normalized(code: DType, context: Context, instruction: Instruction) -> Action:
    scale = float(np.iinfo(code).max)

    def from_field(field: Value) -> Value:
        number = data_of(field).view(code).astype(DOUBLE)
        result = np.maximum(number / scale, -1.0).astype(SINGLE)
        if context.machine.behaviour.bounds:
            quotient = Span(number, number, Precision(SINGLE)) / scale
            low, high = np.maximum(quotient.low, -1.0), np.clip(quotient.high, -1.0, 1.0)
            result = bounded(result, quotient.between(low, high))
        return derived(result, field)

    return _unpacking(context, instruction, UNSIGNED[code.itemsize], from_field)


_CODES = {"Unorm4x8": "u1", "Snorm4x8": "i1", "Unorm2x16": "u2", "Snorm2x16": "i2"}

ROWS: dict[str, Row] = {
    "OpBitcast": _bit_cast,
    "PackDouble2x32": _bit_cast,
    "UnpackDouble2x32": _bit_cast,
    "PackHalf2x16": _pack_halves,
    "UnpackHalf2x16": _unpack_halves,
    **{f"Pack{name}": partial(_pack_normalized, np.dtype(code)) for name, code in _CODES.items()},
    **{f"Unpack{name}": partial(_unpack_normalized, np.dtype(code)) for name, code in _CODES.items()},
}
