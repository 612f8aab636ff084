"""Built-ins on numbers. Those that work lane by lane take their signatures from the library."""

from spvasm.errors import Error
from spvasm.opencl import library, operators, tree
from spvasm.opencl.builtins.rules import Arguments, Builtins, call_library, check_count, hold
from spvasm.opencl.conversions import common_type, convert, implicit, number
from spvasm.opencl.tree import Constant, Expression
from spvasm.opencl.types import BOOL, DOUBLE, FLOAT, HALF, INT, INTEGERS, UINT, Number, Pointer, Type

# Functions that also store through a pointer → the library's functions for the result and for what is stored.
_TWO_RESULTS = {
    "fract": ("_fraction", "floor"),
    "modf": ("_signed_fraction", "trunc"),
    "sincos": ("sin", "cos"),
    "frexp": ("_mantissa", "_exponent"),
    "remquo": ("remainder", "_quotient"),
    "lgamma_r": ("lgamma", "_gamma_sign"),
}


def shared_type(name: str, arguments: Arguments) -> Number:
    """The one type that a built-in's generic arguments are all converted to.

    A constant takes the type of a float beside it, so that `fmax(x, 0.5)` does not turn `x` into a double.
    """
    variables = [each for each in arguments if not isinstance(each, Constant)]
    widest = (variables or arguments)[0]
    for each in (*variables, *arguments):
        is_beside_float = number(widest, name).is_float and not isinstance(widest, Constant)
        if number(each, name) is not widest.type and not (isinstance(each, Constant) and is_beside_float):
            widest = Expression(common_type(widest, each, name))
    return INT if widest.type is BOOL else number(widest, name)


def lane_by_lane(name: str, arguments: Arguments) -> Expression:
    """A call of a function of the library on each lane of the arguments."""
    overloads = library.entries()[name]
    spelt = next(iter(overloads.values())).parameters
    check_count(name, arguments, len(spelt))
    type = shared_type(name, [each for each, word in zip(arguments, spelt, strict=True) if word == "T"])
    serves_integers = False in overloads
    if type.count == 1 and not type.is_float and not serves_integers:
        type = FLOAT  # as for `sqrt(2)`
    if type.is_float not in overloads:
        raise Error(f"{name} is not available for {type}")
    working = FLOAT if type.element is HALF else type.element
    converted = []
    for argument, word in zip(arguments, spelt, strict=True):
        count = 1 if number(argument, name).count == 1 else type.count
        declared, computed = (type, working) if word == "T" else (INT, INT)
        converted.append(convert(implicit(argument, declared.times(count)), computed.times(count)))
    has_half_version = type.element is HALF and f"_half_{name}" in library.entries()
    result = library.each_lane(f"_half_{name}" if has_half_version else name, converted, working)
    if result.type.element is BOOL:
        return operators.truth_value(result, type)
    return convert(result, type) if overloads[type.is_float].result == "T" else result


def reinterpret(operand: Expression, to: Type) -> Expression:
    source = UINT if isinstance(operand.type, Pointer) else number(operand, f"as_{to}")
    if source.size != to.size or BOOL in (source, to):
        raise Error(f"as_{to} needs {to.size} bytes, not {source}")
    return tree.Reinterpret(to, convert(operand, source))


def _two_results(name: str, arguments: Arguments) -> Expression:
    *operands, pointer = arguments
    type = shared_type(name, operands)
    held = [hold(convert(each, type)) for each in operands]
    returned, stored = (lane_by_lane(each, [value for _, value in held]) for each in _TWO_RESULTS[name])
    target = operators.dereference(pointer)
    if target.type is not stored.type:
        raise Error(f"{name} needs a pointer to {stored.type}, not {pointer.type}")
    steps: list[tree.Statement] = [
        *(declaration for declaration, _ in held),
        operators.assign("", target, stored),
    ]
    return tree.Then(returned.type, steps, returned)


def _geometric(name: str, arguments: Arguments) -> Expression:
    type = shared_type(name, arguments)
    if not type.is_float or type.count > 4 or (name == "cross" and type.count < 3):
        raise Error(f"{name} is not available for {type}")
    working = (FLOAT if type.element is HALF else type).times(type.count)
    operands = [convert(convert(each, type), working) for each in arguments]
    if name == "dot":
        products = operators.apply("*", operands[0], operands[1], working)
        return convert(tree.Reduce(working.element, "+", products), type.element)
    if name.endswith("distance"):
        name = name.replace("distance", "length")
        operands = [operators.apply("-", operands[0], operands[1], working)]
    padded = [operators.vector_literal(working.times(4), [each], pad=True) for each in operands]
    result = call_library(f"_{name}", padded, working.element)
    if name.endswith("length"):
        return convert(result, type.element)
    return convert(tree.Swizzle(working, result, tuple(range(type.count))), type)


def _any_or_all(name: str, arguments: Arguments) -> Expression:
    return convert(tree.Reduce(BOOL, "|" if name == "any" else "&", operators.top_bits(arguments[0])), INT)


def _select(name: str, arguments: Arguments) -> Expression:
    no, yes, test = arguments
    type, mask = shared_type(name, [no, yes]), number(test, name)
    if mask.is_float or mask.count != type.count or (mask.count > 1 and mask.bits != type.bits):
        raise Error(f"select cannot choose {type} by {mask}")
    chosen = operators.top_bits(test) if mask.count > 1 else convert(test, BOOL)
    return tree.Choice(type, chosen, convert(yes, type), convert(no, type), eager=True)


def _bitselect(name: str, arguments: Arguments) -> Expression:
    type = shared_type(name, arguments)
    bits = [reinterpret(convert(each, type), type.integer(False)) for each in arguments]
    return reinterpret(lane_by_lane(name, bits), type)


def _upsample(name: str, arguments: Arguments) -> Expression:
    high, low = (number(each, name) for each in arguments)
    are_integers = not high.is_float and not low.is_float and high is not BOOL
    if not are_integers or high.bits == 64 or low.integer(False) is not high.integer(False):
        raise Error(f"upsample cannot join {high} and {low}")
    wide = INTEGERS[high.kind == "int", 2 * high.bits].times(high.count)
    shifted = operators.apply("<<", arguments[0], Constant(INT, high.bits), wide)
    return operators.apply("|", shifted, convert(arguments[1], low.integer(False)), wide)


def _nan(name: str, arguments: Arguments) -> Expression:
    code = number(arguments[0], name)
    if code.is_float or code.bits < 32:
        raise Error(f"nan needs uint or ulong, not {code}")
    payload = convert(arguments[0], code.integer(False))
    return library.each_lane("_nan", [payload], FLOAT if code.bits == 32 else DOUBLE)


def _shuffle(name: str, arguments: Arguments) -> Expression:
    *sources, mask = (number(each, name) for each in arguments)
    counts = (sources[0].count, mask.count)
    if sources[0] is not sources[-1] or mask.is_float or not all(count in (2, 4, 8, 16) for count in counts):
        raise Error(f"{name} cannot pick from {sources[0]} by {mask}")
    indices = convert(arguments[-1], UINT.times(mask.count))
    return tree.Intrinsic(sources[0].times(mask.count), "shuffle", name, [*arguments[:-1], indices])


TABLE = [
    Builtins(["fract", "modf", "sincos", "frexp", "lgamma_r"], (2,), _two_results),
    Builtins(["remquo"], (3,), _two_results),
    Builtins(["length", "normalize", "fast_length", "fast_normalize"], (1,), _geometric),
    Builtins(["dot", "cross", "distance", "fast_distance"], (2,), _geometric),
    Builtins(["any", "all"], (1,), _any_or_all),
    Builtins(["select"], (3,), _select),
    Builtins(["bitselect"], (3,), _bitselect),
    Builtins(["upsample"], (2,), _upsample),
    Builtins(["nan"], (1,), _nan),
    Builtins(["shuffle"], (2,), _shuffle),
    Builtins(["shuffle2"], (3,), _shuffle),
]
