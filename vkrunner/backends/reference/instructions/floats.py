"""Float instructions on each component. A row's formula is its entry in Vulkan's precision table."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference import intervals as spans
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions import sums
from vkrunner.backends.reference.instructions.integers import CROSSED_CLAMP, Rule
from vkrunner.backends.reference.instructions.precision import precision_of, promised_precision
from vkrunner.backends.reference.instructions.rounding import (
    any_special,
    both_sides,
    bounded,
    flushed,
    span_of,
    wide,
)
from vkrunner.backends.reference.intervals import (
    Exact,
    Number,
    Span,
    exact_product,
    exact_sum,
    rounded,
)
from vkrunner.backends.reference.values import Data, Marked, Value, data_of, marked, passed_on, some, where


@record(frozen=True)
class Float:
    formula: Callable[..., Number]  # gives the bounds from spans
    function: Callable[..., Data] | None = None  # the reference's value from float64, if not by the formula
    exact: Callable[..., Exact] | None = None  # of an operation that rounds once, as the module's mode says
    native: bool = False  # NumPy rounds the formula correctly in any float type
    follows_ieee: bool = False  # for infinities, NaN and zeros, where the module asks to keep those
    inherited: bool = False  # its error may lie to either side of the true value
    no_value: Rule | None = None

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        machine, dtype = context.machine, context.result_type(instruction).dtype
        precision = precision_of(context, instruction, dtype)
        function = self.function or self.formula
        rounding = precision.rounding or "nearest"

        def value_of(data: list[Data]) -> Data:
            if self.exact and rounding != "nearest":
                result = rounded(self.exact(*map(wide, data)), dtype, rounding)
            elif self.native:
                result = function(*data)
            else:
                result = function(*map(wide, data)).astype(dtype)
            return flushed(result, precision)

        def general(*operands: Value) -> Value:
            data = [data_of(operand) for operand in operands]
            result = value_of(data)
            if self.no_value and some(flags := self.no_value.applies(*data)):
                result = machine.spoil(result, instruction, flags, self.no_value.text, *data)
            return passed_on(result, operands)

        def native(*operands: Value) -> Value:
            return general(*operands) if Marked in map(type, operands) else function(*operands)

        if machine.behaviour.bounds:
            return self._with_bounds(context, instruction, general)
        is_plain = self.native and rounding == "nearest" and precision.denormals != "flush"
        return context.compute_each(instruction, native if is_plain else general)

    def _with_bounds(self, context: Context, instruction: Instruction, plain: Callable[..., Value]) -> Action:
        precision = promised_precision(context, instruction, context.result_type(instruction).dtype)
        count, terms = len(instruction.operands), sums.terms_of(context, instruction)

        def compute(*values: Value) -> Value:
            operands = values[:count]
            result = plain(*operands)
            data = data_of(result)
            if terms:
                span = sums.in_any_order(terms, values[count:], precision)
            else:
                span = self.formula(*(span_of(operand, precision) for operand in operands))
            if self.inherited:
                span = both_sides(span, data)
            return passed_on(bounded(data, span, operands, self.follows_ieee), [result])

        ids = [*instruction.operands, *(term.id for term in terms)]
        return context.compute_each(instruction, compute, ids)


def _exact_fma(a: Data, b: Data, c: Data) -> Exact:
    product, product_rest = exact_product(a, b)
    total, sum_rest = exact_sum(product, c)
    rest = product_rest + sum_rest
    return exact_sum(total, where(np.isfinite(rest) & (rest != 0), rest, -0.0))


def _fma(a: Data, b: Data, c: Data) -> Data:
    return _exact_fma(a, b, c)[0]


def _fused_bounds(a: Span, b: Span, c: Span) -> Span:
    return a.correctly_rounded(*(_exact_fma(x, y, z) for x, y in a.corners(b) for z in (c.low, c.high)))


def _round_either_way(x: Span) -> Span:
    """Which way a half goes is the driver's choice."""
    low, high = np.rint(x.low), np.rint(x.high)
    return x.between(where(low - x.low == 0.5, low - 1, low), where(x.high - high == 0.5, high + 1, high))


def _fract(x: Span) -> Span:
    whole = np.floor(x.low)
    inside = x.correctly_rounded(exact_sum(x.low, -whole), exact_sum(x.high, -whole))
    wraps = np.floor(x.high) != whole
    return x.between(where(wraps, 0.0, inside.low), where(wraps, 1.0, inside.high))


def _sinh(x: Number) -> Number:
    return (spans.exp(x) - spans.exp(-x)) * 0.5


def _cosh(x: Number) -> Number:
    return (spans.exp(x) + spans.exp(-x)) * 0.5


def _clamp(x: Number, low: Number, high: Number) -> Number:
    return spans.least(spans.greatest(x, low), high)


def _smooth_step(edge0: Number, edge1: Number, x: Number) -> Number:
    t = _clamp((x - edge0) / (edge1 - edge0), 0.0, 1.0)
    return t * t * (3.0 - 2.0 * t)


def _mix(x: Span, y: Span, a: Span) -> Span:
    """Any equivalent formula will do, and drivers use all three of these."""
    ways = (x * (1.0 - a) + y * a, x + (y - x) * a, spans.total([x, -x * a, y * a]))
    return x.within(*(end for way in ways for end in (way.low, way.high)))


def _step(edge: Span, x: Span) -> Span:
    return x.between(where(x.low >= edge.high, 1.0, 0.0), where(x.high >= edge.low, 1.0, 0.0))


def _outside(text: str, applies: Callable[..., Data]) -> Rule:
    return Rule(applies, f"{text}, which has no value")


def _inherited(
    formula: Callable[..., Number], function: Callable[..., Data] | None = None, no_value: Rule | None = None
) -> Float:
    return Float(formula, function, inherited=True, no_value=no_value)


def _is_open(relation: Callable[[Data, Data], Data], first: Span, second: Span) -> Data:
    """Whether the relation holds for some values of the spans, and not for others."""
    if relation in (operator.eq, operator.ne):
        overlap = (first.low <= second.high) & (second.low <= first.high)
        return overlap & ~(first.is_point & second.is_point)
    return relation(first.low, second.high) != relation(first.high, second.low)


def _comparison(
    relation: Callable[[Data, Data], Data], if_unordered: bool, context: Context, instruction: Instruction
) -> Action:
    precision = precision_of(context, instruction, context.type_of(instruction.operands[0]).dtype)
    minds_nan = relation(np.nan, 0.0) != if_unordered

    def compare(a: Value, b: Value) -> Value:
        x, y = data_of(a), data_of(b)
        result = relation(x, y)
        if minds_nan:
            result = where(np.isnan(x) | np.isnan(y), np.bool_(if_unordered), result)
        if context.machine.behaviour.bounds:
            is_open = _is_open(relation, span_of(a, precision), span_of(b, precision))
            chosen = where(any_special((a, b)), np.bool_(not precision.keeps_special), is_open)
            result = marked(result, chosen=chosen)
        return passed_on(result, (a, b))

    return context.compute_each(instruction, compare)


def _classification(test: Callable[[Data], Data], context: Context, instruction: Instruction) -> Action:
    precision = precision_of(context, instruction, context.type_of(instruction.operands[0]).dtype)

    def classify(value: Value) -> Value:
        result = test(data_of(value))
        if not precision.keeps_special:
            result = context.machine.chosen(result, any_special([value]))
        return passed_on(result, [value])

    return context.compute_each(instruction, classify)


_MULTIPLY = Float(operator.mul, exact=exact_product, native=True, follows_ieee=True)
_BY_ZERO = _outside("the remainder of {} by {}", lambda x, y: y == 0)
_COMPARISONS = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}

ROWS: dict[str, Row] = {
    "OpFNegate": Float(operator.neg, native=True, follows_ieee=True),
    "OpFAdd": Float(operator.add, exact=exact_sum, native=True, follows_ieee=True),
    "OpFSub": Float(operator.sub, exact=lambda a, b: exact_sum(a, -b), native=True, follows_ieee=True),
    "OpFMul": _MULTIPLY,
    "OpVectorTimesScalar": _MULTIPLY,
    "OpFDiv": Float(operator.truediv, native=True, follows_ieee=True),
    "OpFRem": _inherited(lambda x, y: x - y * spans.trunc(x / y), np.fmod, _BY_ZERO),
    "OpFMod": _inherited(lambda x, y: x - y * spans.floor(x / y), np.mod, _BY_ZERO),
    "OpFmaKHR": Float(_fused_bounds, _fma, exact=_exact_fma, follows_ieee=True),
    **{f"OpFOrd{name}": partial(_comparison, function, False) for name, function in _COMPARISONS.items()},
    **{f"OpFUnord{name}": partial(_comparison, function, True) for name, function in _COMPARISONS.items()},
    "OpIsNan": partial(_classification, np.isnan),
    "OpIsInf": partial(_classification, np.isinf),
    "Round": Float(_round_either_way, np.rint, native=True),
    "RoundEven": Float(spans.rising(np.rint), native=True),
    "Trunc": Float(spans.trunc, native=True),
    "Floor": Float(spans.floor, native=True),
    "Ceil": Float(spans.ceil, native=True),
    "Fract": Float(_fract, lambda x: x - np.floor(x)),
    "FAbs": Float(abs, native=True),
    "FSign": Float(spans.rising(np.sign), lambda x: where(np.isnan(x), 0.0, np.sign(x))),
    "Radians": _inherited(lambda x: x * (np.pi / 180)),
    "Degrees": _inherited(lambda x: x * (180 / np.pi)),
    "Sin": Float(spans.sin),
    "Cos": Float(spans.cos),
    "Tan": _inherited(lambda x: spans.sin(x) / spans.cos(x), np.tan),
    "Asin": _inherited(
        lambda x: spans.atan2(x, spans.sqrt(1.0 - x * x)),
        np.arcsin,
        _outside("asin({})", lambda x: abs(x) > 1),
    ),
    "Acos": _inherited(
        lambda x: spans.atan2(spans.sqrt(1.0 - x * x), x),
        np.arccos,
        _outside("acos({})", lambda x: abs(x) > 1),
    ),
    "Atan": Float(lambda x: spans.atan2(x, 1.0)),
    "Atan2": Float(spans.atan2, no_value=_outside("atan({}, {})", lambda y, x: (y == 0) & (x == 0))),
    "Sinh": _inherited(_sinh, np.sinh),
    "Cosh": _inherited(_cosh, np.cosh),
    "Tanh": _inherited(lambda x: _sinh(x) / _cosh(x), np.tanh),
    "Asinh": _inherited(lambda x: spans.log(x + spans.sqrt(x * x + 1.0)), np.arcsinh),
    "Acosh": _inherited(
        lambda x: spans.log(x + spans.sqrt(x * x - 1.0)), np.arccosh, _outside("acosh({})", lambda x: x < 1)
    ),
    "Atanh": _inherited(
        lambda x: spans.log((1.0 + x) / (1.0 - x)) * 0.5,
        np.arctanh,
        _outside("atanh({})", lambda x: abs(x) >= 1),
    ),
    "Pow": _inherited(
        lambda x, y: spans.exp2(y * spans.log2(x)),
        np.power,
        _outside("pow({}, {})", lambda x, y: (x < 0) | ((x == 0) & (y <= 0))),
    ),
    "Exp": Float(spans.exp),
    "Exp2": Float(spans.exp2),
    "Log": Float(spans.log, no_value=_outside("log({})", lambda x: x <= 0)),
    "Log2": Float(spans.log2, no_value=_outside("log2({})", lambda x: x <= 0)),
    "Sqrt": Float(spans.sqrt, no_value=_outside("sqrt({})", lambda x: x < 0)),
    "InverseSqrt": Float(spans.inverse_sqrt, no_value=_outside("inversesqrt({})", lambda x: x <= 0)),
    "FMin": Float(spans.least, native=True),
    "FMax": Float(spans.greatest, native=True),
    "FClamp": Float(_clamp, no_value=CROSSED_CLAMP),
    "NMin": Float(spans.least, native=True, follows_ieee=True),
    "NMax": Float(spans.greatest, native=True, follows_ieee=True),
    "NClamp": Float(_clamp, follows_ieee=True, no_value=CROSSED_CLAMP),
    "FMix": _inherited(_mix, lambda x, y, a: x * (1.0 - a) + y * a),
    "Step": Float(_step, lambda edge, x: where(x < edge, 0.0, 1.0)),
    "SmoothStep": _inherited(
        _smooth_step, no_value=_outside("smoothstep({}, {}, {})", lambda a, b, x: a >= b)
    ),
    "Fma": _inherited(lambda a, b, c: a * b + c, _fma),
}
