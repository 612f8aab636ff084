"""Types a call of a builtin. Those that work lane by lane take their signatures from the library."""

import re
from collections.abc import Callable, Iterable

from spvasm.errors import Error, suggestion
from spvasm.opencl import intrinsics, library, operators, tree
from spvasm.opencl.conversions import ROUNDINGS, common_type, convert, implicit, integer, number, to_half
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import (
    BOOL,
    DOUBLE,
    FLOAT,
    HALF,
    INT,
    INTEGERS,
    NAMED,
    UINT,
    Number,
    Pointer,
    Qualified,
    Type,
)

Arguments = list[Expression]
Rule = Callable[[str, Arguments], Expression]

# Functions that also store through a pointer → the library's functions for the result and for what is stored.
_TWO_RESULTS = {
    "fract": ("_fraction", "floor"),
    "modf": ("_signed_fraction", "trunc"),
    "sincos": ("sin", "cos"),
    "frexp": ("_mantissa", "_exponent"),
    "remquo": ("remainder", "_quotient"),
    "lgamma_r": ("lgamma", "_gamma_sign"),
}
_RELAXED = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
_ALIASES = {
    f"half_{name}": f"native_{name}" if name in ("divide", "recip") else name for name in _RELAXED.split()
}
_NOT_FOR_HALF = ("nextafter", "isnormal", "_fraction", "fma")  # rounding a float's answer would not do
_TO_WHOLE = {"rte": "rint", "rtp": "ceil", "rtn": "floor"}
_WIDTH = "(2|3|4|8|16)"
_ROUNDING = f"(?:_({'|'.join(ROUNDINGS)}))?"


def call(
    name: str, arguments: Arguments, known: Iterable[str], instance: tuple[Number, Number] | None
) -> Expression:
    """`known` holds the program's own names, for a hint. `instance` is set within the library."""
    if name in _RULES:
        count, rule = _RULES[name]
        return rule(name, _counted(name, arguments, *count))
    if name.startswith("_"):
        if instance is not None:
            return _within_library(name, arguments, *instance)
    elif name in library.entries() or name in _ALIASES:
        return _generic(_ALIASES.get(name, name), arguments)
    elif (found := re.fullmatch(r"as_(\w+)", name)) and isinstance(type := NAMED.get(found[1]), Number):
        return _reinterpret(_counted(name, arguments, 1)[0], type)
    elif found := re.fullmatch(rf"convert_([a-z]+\d*)(_sat)?{_ROUNDING}", name):
        if isinstance(type := NAMED.get(found[1]), Number) and not (found[2] and type.is_float):
            return _convert(_counted(name, arguments, 1)[0], type, bool(found[2]), found[3])
    elif found := re.fullmatch(rf"v(load|store)(?:(a?)(_half){_WIDTH}?{_ROUNDING}|{_WIDTH})", name):
        width, storing = int(found[4] or found[6] or 1), found[1] == "store"
        _counted(name, arguments, 2 + storing)
        place = _vector_at(name, arguments[-2], arguments[-1], width, bool(found[2]), bool(found[3]))
        if storing:
            return _store(name, place, arguments[0], bool(found[3]), found[5] or "rte")
        return convert(place, FLOAT.times(width)) if found[3] else tree.Then(place.type, [], place)
    if name == "printf":
        raise Error("printf is not supported: write the values to a buffer")
    public = [each for each in (*_RULES, *library.entries()) if not each.startswith("_")]
    raise Error(f"unknown function {name[:80]}{suggestion(name, [*public, *known])}")


def _counted(name: str, arguments: Arguments, *counts: int) -> Arguments:
    if len(arguments) not in counts:
        raise Error(f"{name} takes {' or '.join(map(str, counts))} arguments, not {len(arguments)}")
    return arguments


def _shared_type(name: str, arguments: Arguments) -> Number:
    """The one type that generic arguments resolve to. A constant scalar follows the others."""
    first, *others = [each for each in arguments if not isinstance(each, Constant)] or arguments
    for each in (*others, *arguments):
        type = number(each, name)
        follows = (
            isinstance(each, Constant) and number(first, name).is_float and not isinstance(first, Constant)
        )
        if type is not first.type and not follows:
            first = Expression(common_type(first, each, name))
    return INT if first.type is BOOL else number(first, name)


def _generic(name: str, arguments: Arguments) -> Expression:
    overloads = library.entries()[name]
    spelt = next(iter(overloads.values())).parameters
    _counted(name, arguments, len(spelt))
    type = _shared_type(name, [each for each, word in zip(arguments, spelt, strict=True) if word == "T"])
    if type.count == 1 and False not in overloads and not type.is_float:
        type = FLOAT
    if type.is_float not in overloads or (type.element is HALF and name in _NOT_FOR_HALF):
        raise Error(f"{name} is not available for {type}")
    working = FLOAT if type.element is HALF else type.element
    converted = []
    for argument, word in zip(arguments, spelt, strict=True):
        count = 1 if number(argument, name).count == 1 else type.count
        wanted, held = (type, working) if word == "T" else (INT, INT)
        converted.append(convert(implicit(argument, wanted.times(count)), held.times(count)))
    result = library.each_lane(name, converted, working)
    if result.type.element is BOOL:
        return operators.truth_value(result, type)
    return convert(result, type) if overloads[type.is_float].result == "T" else result


def _within_library(name: str, arguments: Arguments, type: Number, result: Number) -> Expression:
    if name == "_polynomial":
        x, short, *coefficients = arguments
        assert isinstance(short, Constant)
        *lower, total = coefficients[: int(short.value) if type is FLOAT else None]
        for coefficient in reversed(lower):
            total = operators.apply("+", coefficient, operators.apply("*", x, total, type), type)
        return total
    if name not in library.entries():
        return tree.Intrinsic(arguments[0].type, "instruction", name[1:], arguments)
    return _direct(name, arguments, type, result)


def _direct(name: str, arguments: Arguments, type: Number, result: Number) -> Expression:
    function = library.function(name, type, result)
    pairs = zip(arguments, function.parameters, strict=True)
    return tree.Call(function.result, function, [implicit(each, to.declared.type) for each, to in pairs])


def _reinterpret(operand: Expression, to: Type) -> Expression:
    source = UINT if isinstance(operand.type, Pointer) else number(operand, f"as_{to}")
    if source.size != to.size or BOOL in (source, to):
        raise Error(f"as_{to} needs {to.size} bytes, not {source}")
    return tree.Reinterpret(to, convert(operand, source))


def _convert(operand: Expression, to: Number, saturate: bool, rounding: str | None) -> Expression:
    source = number(operand, f"convert_{to}")
    if source.count != to.count:
        raise Error(f"convert_{to} needs {to.count} components, not {source}")
    if to.element is HALF:
        return to_half(operand, rounding or "rte")
    if source.element is HALF or source is BOOL:
        source = FLOAT.times(to.count) if source.is_float else INT
        operand = convert(operand, source)
    if to.is_float:
        if rounding not in (None, "rte") and source.bits >= to.bits and source is not to:
            mode = Constant(INT, ROUNDINGS.index(rounding))
            return library.each_lane("_round", [operand, mode], source.element, to.element)
    elif source.is_float:
        if rounding in _TO_WHOLE:
            operand = _generic(_TO_WHOLE[rounding], [operand])
        if saturate:
            return library.each_lane("_saturate", [operand], source.element, to.element)
    elif saturate:
        bounds = max(source.lowest, to.lowest), min(source.highest, to.highest)
        operand = _generic("clamp", [operand, *(Constant(source.element, bound) for bound in bounds)])
    return convert(operand, to)


def _vector_at(
    name: str, index: Expression, pointer: Expression, width: int, aligned: bool, half: bool
) -> Expression:
    through = pointer.type
    element = through.to.type if isinstance(through, Pointer) else None
    if (
        not isinstance(element, Number)
        or element.count > 1
        or element is BOOL
        or (half and element is not HALF)
    ):
        raise Error(f"{name} needs a pointer to {'half' if half else 'scalars'}, not {through}")
    assert isinstance(through, Pointer)
    type = element.times(width)
    start = operators.advance(pointer, index, type.size if aligned else element.size * width)
    return tree.Dereference(type, start, through, element.size)


def _store(name: str, place: Expression, value: Expression, half: bool, rounding: str) -> Expression:
    if half and number(value, name).count == number(place).count:
        value = to_half(value, rounding)
    return tree.Then(NAMED["void"], [operators.assign("", place, value)], Constant(NAMED["void"], 0))


def _two_results(name: str, arguments: Arguments) -> Expression:
    *operands, pointer = arguments
    type = _shared_type(name, operands)
    held = [tree.Variable("", Qualified(type, "private"), used=True) for _ in operands]
    first, second = (
        _generic(each, [tree.Name(type, variable) for variable in held]) for each in _TWO_RESULTS[name]
    )
    target = operators.dereference(pointer)
    if target.type is not second.type:
        raise Error(f"{name} needs a pointer to {second.type}, not {pointer.type}")
    steps = [
        tree.Declare(each, [(0, convert(operand, type))])
        for each, operand in zip(held, operands, strict=True)
    ]
    return tree.Then(first.type, [*steps, operators.assign("", target, second)], first)


def _geometric(name: str, arguments: Arguments) -> Expression:
    type = _shared_type(name, arguments)
    if not type.is_float or type.count > 4 or (name == "cross" and type.count < 3):
        raise Error(f"{name} is not available for {type}")
    working = (FLOAT if type.element is HALF else type).times(type.count)
    operands = [convert(convert(each, type), working) for each in arguments]
    if name == "dot":
        products = operators.apply("*", operands[0], operands[1], working)
        return convert(tree.Reduce(working.element, "+", products), type.element)
    if name.endswith("distance"):
        name, operands = (
            name.replace("distance", "length"),
            [operators.apply("-", operands[0], operands[1], working)],
        )
    padded = [operators.vector_literal(working.times(4), [each], pad=True) for each in operands]
    result = _direct(f"_{name}", padded, working.element, working.element)
    if name.endswith("length"):
        return convert(result, type.element)
    return convert(tree.Swizzle(working, result, tuple(range(type.count))), type)


def _any_or_all(name: str, arguments: Arguments) -> Expression:
    return convert(tree.Reduce(BOOL, "|" if name == "any" else "&", operators.top_bits(arguments[0])), INT)


def _select(name: str, arguments: Arguments) -> Expression:
    no, yes, test = arguments
    type, mask = _shared_type(name, [no, yes]), number(test, name)
    if mask.is_float or mask.count != type.count or (mask.count > 1 and mask.bits != type.bits):
        raise Error(f"select cannot choose {type} by {mask}")
    chosen = operators.top_bits(test) if mask.count > 1 else convert(test, BOOL)
    return tree.Choice(type, chosen, convert(yes, type), convert(no, type), True)


def _bitselect(name: str, arguments: Arguments) -> Expression:
    type = _shared_type(name, arguments)
    bits = [_reinterpret(convert(each, type), type.integer(False)) for each in arguments]
    return _reinterpret(_generic(name, bits), type)


def _upsample(name: str, arguments: Arguments) -> Expression:
    high, low = (number(each, name) for each in arguments)
    if (
        high.is_float
        or high is BOOL
        or high.bits == 64
        or low.integer(False) is not high.integer(False)
        or low.is_float
    ):
        raise Error(f"upsample cannot join {high} and {low}")
    wide = INTEGERS[high.kind == "int", 2 * high.bits].times(high.count)
    shifted = operators.apply("<<", arguments[0], Constant(INT, high.bits), wide)
    return operators.apply("|", shifted, convert(arguments[1], low.integer(False)), wide)


def _nan(name: str, arguments: Arguments) -> Expression:
    code = number(arguments[0], name)
    if code.is_float or code.bits < 32:
        raise Error(f"nan needs uint or ulong, not {code}")
    return library.each_lane(
        "_nan", [convert(arguments[0], code.integer(False))], FLOAT if code.bits == 32 else DOUBLE
    )


def _shuffle(name: str, arguments: Arguments) -> Expression:
    *sources, mask = (number(each, name) for each in arguments)
    counts = (sources[0].count, mask.count)
    if sources[0] is not sources[-1] or mask.is_float or not all(count in (2, 4, 8, 16) for count in counts):
        raise Error(f"{name} cannot pick from {sources[0]} by {mask}")
    indices = convert(arguments[-1], UINT.times(mask.count))
    return tree.Intrinsic(sources[0].times(mask.count), "shuffle", name, [*arguments[:-1], indices])


def _copy(name: str, arguments: Arguments) -> Expression:
    """The copy is done at once; `wait_group_events` is the barrier that makes it visible."""
    to, source, count, *stride, event = arguments
    a, b = to.type, source.type
    if not (
        isinstance(a, Pointer) and isinstance(b, Pointer) and {a.to.space, b.to.space} == {"global", "local"}
    ):
        raise Error(f"{name} copies between global and local memory, not from {b} to {a}")
    type = a.to.type
    if not isinstance(type, Number) or type is not b.to.type or a.to.const:
        raise Error(f"{name} cannot copy from {b} to {a}")
    for each in (count, *stride):
        integer(each, name)
    lane, one = type.element.integer(False), Constant(UINT, 1)
    strides = [*stride, one][:: -1 if a.to.space == "local" else 1] if stride else [one, one]
    pointers = [tree.Convert(Pointer(Qualified(lane)), each) for each in (to, source)]
    copy = _direct("_copy", [*pointers, count, Constant(UINT, type.size // lane.size), *strides], lane, lane)
    return tree.Then(UINT, [copy], implicit(event, UINT))


# Names → how many arguments they take, and the rule that types them.
_TABLE: list[tuple[Iterable[str], tuple[int, ...], Rule]] = [
    (("fract", "modf", "sincos", "frexp", "lgamma_r"), (2,), _two_results),
    (("remquo",), (3,), _two_results),
    (("length", "normalize", "fast_length", "fast_normalize"), (1,), _geometric),
    (("dot", "cross", "distance", "fast_distance"), (2,), _geometric),
    (("any", "all"), (1,), _any_or_all),
    (("select",), (3,), _select),
    (("bitselect",), (3,), _bitselect),
    (("upsample",), (2,), _upsample),
    (("nan",), (1,), _nan),
    (("shuffle",), (2,), _shuffle),
    (("shuffle2",), (3,), _shuffle),
    (("async_work_group_copy",), (4,), _copy),
    (("async_work_group_strided_copy",), (5,), _copy),
    *intrinsics.TABLE,
]
_RULES = {name: (counts, rule) for names, counts, rule in _TABLE for name in names}
