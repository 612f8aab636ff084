"""Conversions between number types, bit casts, packing, and taking floats apart."""

from collections.abc import Callable

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row, componentwise
from vkrunner.backends.reference.instructions.access import writer
from vkrunner.backends.reference.instructions.integers import Integer
from vkrunner.backends.reference.instructions.rounding import bounded, flushed, passed_on, span_of, wide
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
    UNSIGNED,
    Data,
    DType,
    Marked,
    Value,
    any_undefined,
    bits,
    chosen_of,
    data_of,
    derived,
    first_cause,
    high_of,
    low_of,
    marked,
    scalars,
    signed,
    undefined_of,
    where,
)


def _recut(parts: list[Data], dtype: DType) -> list[Data]:
    """The same bits as scalars of another type, the first being the lowest."""
    source, target = parts[0].itemsize, dtype.itemsize
    if source >= target:
        shifts = range(0, 8 * source, 8 * target)
        return [
            (bits(part) >> shift).astype(UNSIGNED[target]).view(dtype) for part in parts for shift in shifts
        ]
    results: list[Data] = []
    for start in range(0, len(parts), target // source):
        pieces = enumerate(parts[start : start + target // source])
        results.append(sum(bits(part).astype(UNSIGNED[target]) << 8 * source * n for n, part in pieces))
    return [result.view(dtype) for result in results]


def bit_cast(value: Value, dtype: DType) -> list[Value]:
    parts = list(scalars(value))
    data = _recut([data_of(part) for part in parts], dtype)
    if Marked not in map(type, parts):
        return data
    raw, source = UNSIGNED[dtype.itemsize], UNSIGNED[data_of(parts[0]).itemsize]
    undefined = _recut([undefined_of(part) for part in parts], raw)
    chosen = _recut([chosen_of(part) * ~source.type(0) for part in parts], raw)
    low, high = (_recut([end(part) for part in parts], dtype) for end in (low_of, high_of))
    cause = first_cause(parts)
    if len(data) != len(parts) and dtype.kind == "f" and source.itemsize == 8:
        # Half of a double's bounds says nothing about half of the double.
        chosen = [flag | (bits(a) ^ bits(b)) for flag, a, b in zip(chosen, low, high, strict=True)]
    return [marked(data[n], undefined[n], cause, chosen[n] != 0, low[n], high[n]) for n in range(len(data))]


def _bit_cast(context: Context, instruction: Instruction) -> Action:
    result = context.result_type(instruction)
    dtype, source = result.dtype, context.type_of(instruction.operands[0])
    if source.dtype == dtype:
        return context.compute(instruction, lambda value: value)
    if not result.is_scalar:
        return context.compute(instruction, lambda value: tuple(bit_cast(value, dtype)))
    return context.compute(
        instruction,
        lambda value: bit_cast(value, dtype)[0] if type(value) in (Marked, tuple) else value.view(dtype),
    )


def _to_integer(is_signed: bool) -> Row:
    def compile_conversion(context: Context, instruction: Instruction) -> Action:
        machine, dtype = context.machine, context.result_type(instruction).dtype
        target = SIGNED[dtype.itemsize] if is_signed else dtype
        least, limit = float(np.iinfo(target).min), float(np.iinfo(target).max + 1)
        text = f"a conversion of {{}} to {target.name}, which cannot hold it"

        def convert(value: Value) -> Value:
            whole = np.trunc(wide(value))
            outside = ~((whole >= least) & (whole < limit)) & ~any_undefined([value])
            machine.forbid(instruction, outside, text, value)
            chosen = np.trunc(low_of(value)) != np.trunc(high_of(value)) if type(value) is Marked else None
            return passed_on(marked(bits(whole.astype(target)), chosen=chosen), [value])

        return context.compute_each(instruction, convert)

    return compile_conversion


def _exactly(integer: Data) -> Exact:
    if integer.itemsize < 8:
        return integer.astype(DOUBLE), 0.0
    return exact_sum((integer >> 32).astype(DOUBLE) * 2.0**32, (integer & 0xFFFFFFFF).astype(DOUBLE))


def _from_integer(is_signed: bool) -> Row:
    def compile_conversion(context: Context, instruction: Instruction) -> Action:
        dtype = context.result_type(instruction).dtype
        precision, promised = (
            context.precision(instruction, dtype),
            context.promised_precision(instruction, dtype),
        )

        def convert(value: Value) -> Value:
            integer = signed(data_of(value)) if is_signed else data_of(value)
            if precision.rounding in (None, "nearest"):
                result = integer.astype(dtype)
            else:
                result = rounded(_exactly(integer), dtype, precision.rounding)
            if context.machine.behaviour.bounds:
                exact = _exactly(integer)
                span = Span(exact[0], exact[0], promised).correctly_rounded(exact)
                result = bounded(result, span)
                # An integer 0 has no sign to lose.
                result = marked(
                    data_of(result), None, None, chosen_of(result), low_of(result) + 0, high_of(result)
                )
            return derived(result, value) if type(value) is Marked else result

        return context.compute_each(instruction, convert)

    return compile_conversion


def _resized(value: Value, source: Precision, target: Precision, bounds: bool) -> Value:
    result = flushed(rounded((wide(value), 0.0), target.dtype, target.rounding or "nearest"), target)
    if bounds:
        span = span_of(value, source)
        around = Span(span.low, span.high, target).correctly_rounded((span.low, 0.0), (span.high, 0.0))
        result = bounded(result, around, [value], follows_ieee=True)
    return passed_on(result, [value])


def _float_convert(context: Context, instruction: Instruction) -> Action:
    source = context.precision(instruction, context.type_of(instruction.operands[0]).dtype)
    target = context.precision(instruction, context.result_type(instruction).dtype)
    bounds = context.machine.behaviour.bounds
    return context.compute_each(instruction, lambda value: _resized(value, source, target, bounds))


def _quantize(context: Context, instruction: Instruction) -> Action:
    bounds, single, half = (
        context.machine.behaviour.bounds,
        Precision(SINGLE),
        Precision(HALF, denormals="flush"),
    )
    return context.compute_each(
        instruction, lambda value: _resized(_resized(value, single, half, bounds), half, single, bounds)
    )


def _pack_halves(context: Context, instruction: Instruction) -> Action:
    bounds, single = context.machine.behaviour.bounds, context.precision(instruction, SINGLE)
    half = context.precision(instruction, HALF)._replace(rounding=None)

    def pack(vector: Value) -> Value:
        return bit_cast(tuple(_resized(each, single, half, bounds) for each in vector), UNSIGNED[4])[0]

    return context.compute(instruction, pack)


def _unpack_halves(context: Context, instruction: Instruction) -> Action:
    bounds, single = context.machine.behaviour.bounds, context.precision(instruction, SINGLE)
    half = context.precision(instruction, HALF)

    def unpack(word: Value) -> Value:
        halves = (_flushed_value(each, half) for each in bit_cast(word, HALF))
        return tuple(_resized(each, half, single, bounds) for each in halves)

    return context.compute(instruction, unpack)


def _flushed_value(value: Value, precision: Precision) -> Value:
    return value if type(value) is Marked else flushed(value, precision)


def _pack_normalized(code: str) -> Row:
    dtype = np.dtype(code)
    scale, least = float(np.iinfo(dtype).max), -1.0 if dtype.kind == "i" else 0.0

    def compile_pack(context: Context, instruction: Instruction) -> Action:
        def scaled(data: Data) -> Data:
            return np.clip(np.nan_to_num(data.astype(DOUBLE)), least, 1.0) * scale

        def field(value: Value) -> Value:
            result = bits(np.rint(scaled(data_of(value)).astype(SINGLE)).astype(dtype))
            if context.machine.behaviour.bounds:
                # The product is rounded, and then a half may go either way.
                slack = scale * 2.0**-22
                differ = np.rint(scaled(low_of(value)) - slack) != np.rint(scaled(high_of(value)) + slack)
                result = marked(result, chosen=differ | ~np.isfinite(data_of(value)))
            return passed_on(result, [value])

        return context.compute(
            instruction, lambda vector: bit_cast(tuple(map(field, vector)), UNSIGNED[4])[0]
        )

    return compile_pack


def _unpack_normalized(code: str) -> Row:
    dtype = np.dtype(code)
    scale = float(np.iinfo(dtype).max)

    def compile_unpack(context: Context, instruction: Instruction) -> Action:
        def component(field: Value) -> Value:
            number = data_of(field).view(dtype).astype(DOUBLE)
            result = np.maximum(number / scale, -1.0).astype(SINGLE)
            if context.machine.behaviour.bounds:
                span = Span(number, number, Precision(SINGLE)) / scale
                result = bounded(
                    result, span.between(np.maximum(span.low, -1.0), np.clip(span.high, -1.0, 1.0))
                )
            return derived(result, field)

        raw = UNSIGNED[dtype.itemsize]
        return context.compute(instruction, lambda word: tuple(map(component, bit_cast(word, raw))))

    return compile_unpack


def _ldexp(context: Context, instruction: Instruction) -> Action:
    machine, dtype = context.machine, context.result_type(instruction).dtype
    precision = context.precision(instruction, dtype)
    greatest = int(np.finfo(dtype).maxexp)

    def scale(value: Value, power: Value) -> Value:
        exponent = np.clip(signed(data_of(power)).astype(np.int64), -4096, 4096)
        result = data = flushed(np.ldexp(wide(value), exponent).astype(dtype), precision)
        if machine.behaviour.bounds:
            span = span_of(value, precision)
            span = span.correctly_rounded(*((np.ldexp(end, exponent), 0.0) for end in (span.low, span.high)))
            # Below the least exponent of a normal number, the result may be flushed.
            zero = where(exponent < 2 - greatest, 0.0, np.nan)
            span = span.between(
                where(span.low > zero, 0.0, span.low), where(span.high < zero, 0.0, span.high)
            )
            result = bounded(data, span, [value])
        too_large = (exponent > greatest) | (np.isinf(data) & np.isfinite(data_of(value)))
        text = "ldexp({}, {}), which is too large for its type"
        result = machine.spoil(result, instruction, too_large, text, value, signed(data_of(power)))
        return derived(passed_on(result, [value]), power)

    return context.compute_each(instruction, scale)


def _whole_and_fraction(
    context: Context, instruction: Instruction, exponent: DType
) -> list[Callable[..., Value]]:
    return [lambda value, n=n: derived(np.modf(data_of(value))[n], value) for n in (0, 1)]


def _mantissa_and_exponent(
    context: Context, instruction: Instruction, exponent: DType
) -> list[Callable[..., Value]]:
    machine = context.machine

    def part(value: Value, number: int) -> Value:
        data = data_of(value)
        result = np.frexp(data)[number].astype(exponent if number else data.dtype)
        if machine.behaviour.bounds:
            result = marked(result, chosen=(data != 0) & (np.abs(data) < np.finfo(data.dtype).tiny))
        return derived(machine.spoil(result, instruction, ~np.isfinite(data), "frexp({})", data), value)

    return [lambda value: part(value, 0), lambda value: part(value, 1)]


def _two_parts(functions: Callable[[Context, Instruction, DType], list[Callable[..., Value]]]) -> Row:
    """The second part is a member of the result, or else goes through a pointer."""

    def compile_parts(context: Context, instruction: Instruction) -> Action:
        source, *pointer = instruction.operands
        second_type = context.pointee(pointer[0]) if pointer else context.result_type(instruction).members[1]
        first, second = map(componentwise, functions(context, instruction, second_type.dtype))
        if not pointer:
            return context.compute(instruction, lambda value: (first(value), second(value)))
        write = writer(context, instruction, pointer[0])

        def split(value: Value) -> Value:
            write(second(value))
            return first(value)

        return context.compute(instruction, split, [source])

    return compile_parts


ROWS: dict[str, Row] = {
    "OpBitcast": _bit_cast,
    "OpConvertFToU": _to_integer(is_signed=False),
    "OpConvertFToS": _to_integer(is_signed=True),
    "OpConvertUToF": _from_integer(is_signed=False),
    "OpConvertSToF": _from_integer(is_signed=True),
    "OpFConvert": _float_convert,
    "OpQuantizeToF16": _quantize,
    "OpConvertPtrToU": Integer(np.positive),
    "OpConvertUToPtr": Integer(np.positive),
    "PackHalf2x16": _pack_halves,
    "PackUnorm4x8": _pack_normalized("u1"),
    "PackSnorm4x8": _pack_normalized("i1"),
    "PackUnorm2x16": _pack_normalized("u2"),
    "PackSnorm2x16": _pack_normalized("i2"),
    "PackDouble2x32": _bit_cast,
    "UnpackHalf2x16": _unpack_halves,
    "UnpackUnorm4x8": _unpack_normalized("u1"),
    "UnpackSnorm4x8": _unpack_normalized("i1"),
    "UnpackUnorm2x16": _unpack_normalized("u2"),
    "UnpackSnorm2x16": _unpack_normalized("i2"),
    "UnpackDouble2x32": _bit_cast,
    "Ldexp": _ldexp,
    "Modf": _two_parts(_whole_and_fraction),
    "ModfStruct": _two_parts(_whole_and_fraction),
    "Frexp": _two_parts(_mantissa_and_exponent),
    "FrexpStruct": _two_parts(_mantissa_and_exponent),
}
