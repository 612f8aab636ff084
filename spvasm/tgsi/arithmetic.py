"""The operations that are not a single SPIR-V instruction.

Each takes the `Values` to build with, the kind of its result, and then its operands. Where TGSI defines a
result and SPIR-V's instruction does not, as for a zero divisor, they make up the difference.
"""

import math
from collections.abc import Callable, Sequence

from spvasm.emit import workarounds
from spvasm.emit.bugs import Bug
from spvasm.tgsi.values import Values

Compute = Callable[..., int]
Vector = Sequence[int]
_MAX_TERMS = 3  # of a sum that `word_index` builds again
_BITS = {"u": 32, "l": 64}


def multiply(v: Values, kind: str, a: int, b: int) -> int:
    return _zero_wins(v, kind, a, b, v.op(kind, "OpFMul", a, b))


def _zero_wins(v: Values, kind: str, a: int, b: int, result: int, addend: int | None = None) -> int:
    """Under the legacy rules, zero times anything is zero."""
    if not v.zero_wins or kind != "f":
        return result
    has_zero = v.any([v.compare("OpFOrdEqual", factor, 0, "f") for factor in (a, b)])
    return v.select("f", has_zero, addend or v.constant("f", 0), result)


def multiply_add(v: Values, kind: str, a: int, b: int, c: int) -> int:
    return v.op(kind, "OpFAdd", multiply(v, kind, a, b), c)


def fused(v: Values, kind: str, a: int, b: int, c: int) -> int:
    return _zero_wins(v, kind, a, b, v.exact(kind, "Fma", a, b, c), c)


def interpolate(v: Values, kind: str, t: int, a: int, b: int) -> int:
    return multiply_add(v, kind, t, v.op(kind, "OpFSub", a, b), b)


def reciprocal(v: Values, kind: str, a: int) -> int:
    return v.op(kind, "OpFDiv", v.constant(kind, 1), a)


def reciprocal_root(v: Values, kind: str, a: int) -> int:
    return reciprocal(v, kind, v.op(kind, "Sqrt", a))


def fraction(v: Values, kind: str, a: int) -> int:
    return v.op(kind, "OpFSub", a, v.op(kind, "Floor", a))


def power(v: Values, kind: str, a: int, b: int) -> int:
    """As in C. SPIR-V's Pow is only defined for a positive base."""

    def where(value: int, relation: str, number: float) -> int:
        return v.compare(f"OpFOrd{relation}", value, number, kind)

    of_zero = v.select(kind, where(b, "LessThan", 0), v.constant(kind, math.inf), v.constant(kind, 0))
    of_positive = v.op(kind, "Pow", v.op(kind, "FAbs", a), b)
    size = v.select(kind, where(a, "Equal", 0), of_zero, of_positive)
    # 0 for an even exponent and 0.5 for an odd one. With any other, a negative base gives NaN.
    parity = fraction(v, kind, v.op(kind, "OpFMul", b, v.constant(kind, 0.5)))
    negated = v.op(kind, "OpFNegate", size)
    unless_even = v.select(kind, where(parity, "Equal", 0.5), negated, v.constant(kind, math.nan))
    of_negative = v.select(kind, where(parity, "GreaterThan", 0), unless_even, size)
    result = v.select(kind, where(a, "LessThan", 0), of_negative, size)
    return v.select(kind, where(b, "Equal", 0), v.constant(kind, 1), result)


def log2(v: Values, kind: str, a: int) -> int:
    """As in C. SPIR-V's Log2 is only defined for a positive number."""
    is_zero, is_positive = v.compare("OpFOrdEqual", a, 0, kind), v.compare("OpFOrdGreaterThan", a, 0, kind)
    otherwise = v.select(kind, is_zero, v.constant(kind, -math.inf), v.constant(kind, math.nan))
    return v.select(kind, is_positive, v.op(kind, "Log2", a), otherwise)


def truncate_double(v: Values, kind: str, a: int) -> int:
    if not v.module.avoids(Bug.TRUNCATE_DOUBLE):
        return v.op(kind, "Trunc", a)
    return pick_below_zero(v, kind, a, v.op(kind, "Ceil", a), v.op(kind, "Floor", a))


def round_double(v: Values, kind: str, a: int) -> int:
    return workarounds.round_double(v.function, a)


def as_signed(name: str, v: Values, kind: str, *words: int) -> int:
    """An operation on signed integers, with signed types because of `Bug.FOLD_SIGNED_MINIMUM`."""
    operands = [v.cast((word, "u"), "s") for word in words]
    return v.op(kind, name, *operands) if kind in "fd" else v.cast((v.op("s", name, *operands), "s"), "u")


def float_sign(v: Values, kind: str, a: int) -> int:
    rest = v.select(kind, v.compare("OpFOrdLessThan", a, 0, kind), v.constant(kind, -1), v.constant(kind, 0))
    return v.select(kind, v.compare("OpFOrdGreaterThan", a, 0, kind), v.constant(kind, 1), rest)


def clamp(v: Values, kind: str, a: int, low: int, high: int) -> int:
    return v.op(kind, "NMin", v.op(kind, "NMax", a, low), high)


def pick_below_zero(v: Values, kind: str, test: int, a: int, b: int) -> int:
    return v.select(kind, v.compare("OpFOrdLessThan", test, 0, kind), a, b)


def pick_above_half(v: Values, kind: str, a: int, b: int, test: int) -> int:
    return v.select(kind, v.compare("OpFOrdGreaterThan", test, 0.5, kind), a, b)


def set_on(relation: str, v: Values, kind: str, a: int, b: int) -> int:
    """1.0 where the relation holds, else 0.0."""
    return v.select(kind, v.op("b", relation, a, b), v.constant(kind, 1), v.constant(kind, 0))


def scale(v: Values, kind: str, a: int, exponent: int) -> int:
    """ldexp for any exponent, which SPIR-V's Ldexp does not take.

    It multiplies by three normal powers of two, which is enough to take any number to zero or infinity.
    """
    bias, shift = (127, 23) if kind == "f" else (1023, 20)
    for _ in range(3):
        step = as_signed("SClamp", v, "u", exponent, v.word(1 - bias), v.word(bias))
        exponent = v.op("u", "OpISub", exponent, step)
        bits = v.with_word("OpShiftLeftLogical", v.add(step, bias), shift)
        factor = v.cast((bits, "u"), "f") if kind == "f" else v.join("d", v.word(0), bits)
        a = v.exact(kind, "OpFMul", a, factor)
    return a


def split_double(v: Values, a: int) -> tuple[int, int]:
    """frexp: the significand and the exponent. Zero, infinity and NaN give themselves and 0."""

    def field_of(high: int) -> int:
        return v.op("u", "OpBitFieldUExtract", high, v.word(20), v.word(11))

    def with_field(low: int, high: int, field: int) -> int:
        return v.join("d", low, v.op("u", "OpBitFieldInsert", high, v.word(field), v.word(20), v.word(11)))

    low, high = v.halves("d", a)
    tiny = v.compare("OpIEqual", field_of(high), 0)
    # Scale a denormal by 2^1022. A driver may flush it in a product, so give it the exponent of 1.0
    # and subtract 1.0 instead.
    one = with_field(v.word(0), v.with_word("OpBitwiseAnd", high, 1 << 31), 1023)
    scaled = v.exact("d", "OpFSub", with_field(low, high, 1023), one)
    low, high = v.halves("d", v.select("d", tiny, scaled, a))
    field = field_of(high)
    ordinary = v.compare("OpULessThan", v.add(field, -1), 2046)
    exponent = v.op("u", "OpISub", field, v.select("u", tiny, v.word(2 * 1022), v.word(1022)))
    significand = v.select("d", ordinary, with_field(low, high, 1022), a)
    return significand, v.select("u", ordinary, exponent, v.word(0))


def to_integer(source: str, signed: bool, v: Values, kind: str, a: int) -> int:
    """Truncate. What is out of range saturates and NaN gives 0, alike on every driver."""
    limit = 1 << (_BITS[kind] - 1 if signed else _BITS[kind])
    lowest = -limit if signed else 0
    below = v.compare("OpFOrdLessThan", a, limit, source)
    inside = v.all([below, v.compare("OpFOrdGreaterThan", a, lowest, source)])
    # To convert a number that does not fit is undefined behaviour, even if the result is not used.
    fitting = v.select(source, inside, a, v.constant(source, 0))
    converted = v.op(kind, "OpConvertFToS" if signed else "OpConvertFToU", fitting)
    edge = v.constant(kind, 0)
    if signed:
        edge = v.select(kind, below, v.constant(kind, lowest), edge)
    above = v.compare("OpFOrdGreaterThanEqual", a, limit, source)
    return v.select(kind, inside, converted, v.select(kind, above, v.constant(kind, limit - 1), edge))


def from_unsigned(v: Values, kind: str, a: int) -> int:
    return workarounds.unsigned_to_float(v.function, a)


def round_to_integer(rounding: str, v: Values, kind: str, a: int) -> int:
    return to_integer("f", True, v, kind, v.op("f", rounding, a))


def _is_multiple_of_four(v: Values, word: int) -> bool:
    return word in v.multiples or v.known.get(word, 1) % 4 == 0


def integer_multiply_add(v: Values, kind: str, a: int, b: int, c: int) -> int:
    return integer_add(v, kind, integer_multiply(v, kind, a, b), c)


def integer_add(v: Values, kind: str, a: int, b: int) -> int:
    result = v.function.op("OpIAdd", v.types[kind], a, b)
    if _is_multiple_of_four(v, a) and _is_multiple_of_four(v, b):
        v.multiples[result] = ((a, 1), (b, 1))
    return result


def integer_multiply(v: Values, kind: str, a: int, b: int) -> int:
    result = v.function.op("OpIMul", v.types[kind], a, b)
    for factor, other in ((a, b), (b, a)):
        if v.known.get(factor, 1) % 4 == 0:
            v.multiples[result] = ((other, v.known[factor]),)
    return result


def word_index(v: Values, address: int) -> int:
    """A byte address divided by four.

    SwiftShader is slow to shift. So where the program has just built the address from multiples of four,
    as in `16 * i + 4`, this builds the index from the same terms: `4 * i + 1`.
    """
    if address in v.known:
        return v.word(v.known[address] >> 2)
    terms = list(v.multiples.get(address, ()))
    parts: list[tuple[int, int]] = []
    while terms and len(terms) + len(parts) <= _MAX_TERMS:
        term, factor = terms.pop()
        if factor != 1 or term in v.known:
            parts.append((term, factor))
        else:
            terms += v.multiples[term]
    if terms or not parts:
        return v.with_word("OpShiftRightLogical", address, 2)
    total = 0
    for term, factor in parts:
        if factor == 1:
            term = v.word(v.known[term] >> 2)
        elif factor != 4:
            term = v.with_word("OpIMul", term, factor >> 2)
        total = v.op("u", "OpIAdd", total, term) if total else term
    return v.with_word("OpBitwiseAnd", total, 0x3FFFFFFF)


def multiply_high(opcode: str, v: Values, kind: str, a: int, b: int) -> int:
    halves = v.function.op(opcode, v.module.struct([v.types[kind]] * 2), a, b)
    return v.op(kind, "OpCompositeExtract", halves, 1)


def absolute_difference(v: Values, kind: str, a: int, b: int, c: int) -> int:
    return v.op(kind, "OpIAdd", v.op(kind, "SAbs", v.op(kind, "OpISub", a, b)), c)


def divide_unsigned(opcode: str, v: Values, kind: str, a: int, b: int) -> int:
    """Quotient or remainder: all ones for a zero divisor."""
    if v.known.get(b):
        return v.op(kind, opcode, a, b)
    zero = v.compare("OpIEqual", b, 0, kind)
    result = v.op(kind, opcode, a, v.select(kind, zero, v.constant(kind, 1), b))
    return v.select(kind, zero, v.constant(kind, -1), result)


def signed_quotient(v: Values, kind: str, a: int, b: int) -> int:
    return _divide_signed(v, kind, a, b, remainder=False)


def signed_remainder(v: Values, kind: str, a: int, b: int) -> int:
    return _divide_signed(v, kind, a, b, remainder=True)


def _divide_signed(v: Values, kind: str, a: int, b: int, remainder: bool) -> int:
    """As in C. A zero divisor gives the quotient 0 and the remainder -1; the lowest over -1 wraps."""
    zero = None
    if v.known.get(b, 0) not in (0, 0xFFFFFFFF):
        quotient = v.op(kind, "OpSDiv", a, b)
    else:
        zero, minus_one = v.compare("OpIEqual", b, 0, kind), v.compare("OpIEqual", b, -1, kind)
        safe = v.select(kind, v.op("b", "OpLogicalOr", zero, minus_one), v.constant(kind, 1), b)
        quotient = v.select(kind, minus_one, v.op(kind, "OpSNegate", a), v.op(kind, "OpSDiv", a, safe))
    # Vulkan leaves OpSRem undefined for negative operands.
    result = v.op(kind, "OpISub", a, v.op(kind, "OpIMul", quotient, b)) if remainder else quotient
    return result if zero is None else v.select(kind, zero, v.constant(kind, -1 if remainder else 0), result)


def shift(opcode: str, v: Values, kind: str, a: int, count: int) -> int:
    mask = _BITS[kind] - 1
    count = v.word(v.known[count] & mask) if count in v.known else v.with_word("OpBitwiseAnd", count, mask)
    result = v.op(kind, opcode, a, count)
    if opcode == "OpShiftLeftLogical" and v.known.get(count, 0) >= 2:
        v.multiples[result] = ((a, 1 << v.known[count]),)
    return result


def bit_field(opcode: str, v: Values, kind: str, *operands: int) -> int:
    """The last two operands are an offset and a width; a field that leaves the word is cut there."""
    *words, offset, width = operands
    offset = v.with_word("OpBitwiseAnd", offset, 31)
    room = v.op("u", "OpISub", v.word(32), offset)
    return v.op(kind, opcode, *words, offset, v.op("u", "UMin", width, room))


def dot(v: Values, a: Vector, b: Vector, count: int) -> int:
    total = multiply(v, "f", a[0], b[0])
    for channel in range(1, count):
        total = multiply_add(v, "f", a[channel], b[channel], total)
    return total


def dot2_plus(v: Values, a: Vector, b: Vector, c: Vector) -> list[int]:
    return [v.op("f", "OpFAdd", dot(v, a, b, 2), c[0])]


def homogeneous_dot(v: Values, a: Vector, b: Vector) -> list[int]:
    """The dot product with `a.w` taken as 1."""
    return [v.op("f", "OpFAdd", dot(v, a, b, 3), b[3])]


def cross(v: Values, a: Vector, b: Vector) -> list[int]:
    pairs = ((1, 2), (2, 0), (0, 1))
    products = [
        v.op("f", "OpFSub", multiply(v, "f", a[m], b[n]), multiply(v, "f", a[n], b[m])) for m, n in pairs
    ]
    return [*products, v.constant("f", 1)]


def light(v: Values, a: Vector) -> list[int]:
    zero, one = v.constant("f", 0), v.constant("f", 1)
    exponent = clamp(v, "f", a[3], v.constant("f", -128), v.constant("f", 128))
    specular = power(v, "f", v.op("f", "NMax", a[1], zero), exponent)
    diffuse = v.op("f", "NMax", a[0], zero)
    is_lit = v.compare("OpFOrdGreaterThan", a[0], 0, "f")
    return [one, diffuse, v.select("f", is_lit, specular, zero), one]


def distance(v: Values, a: Vector, b: Vector) -> list[int]:
    return [v.constant("f", 1), multiply(v, "f", a[1], b[1]), a[2], b[3]]


def exponential(v: Values, a: Vector) -> list[int]:
    one = v.constant("f", 1)
    whole = scale(v, "f", one, round_to_integer("Floor", v, "u", a[0]))
    return [whole, fraction(v, "f", a[0]), v.op("f", "Exp2", a[0]), one]


def logarithm(v: Values, a: Vector) -> list[int]:
    """The whole part comes from the exponent's bits: an approximate Log2 can fall short of a whole number."""
    size = v.op("f", "FAbs", a[0])
    field = v.with_word("OpShiftRightLogical", v.cast((size, "f"), "u"), 23)
    full = log2(v, "f", size)
    ordinary = v.compare("OpULessThan", v.add(field, -1), 254)
    exponent = as_signed("OpConvertSToF", v, "f", v.add(field, -127))
    whole = v.select("f", ordinary, exponent, v.op("f", "Floor", full))
    rest = scale(v, "f", size, v.op("u", "OpSNegate", to_integer("f", True, v, "u", whole)))
    return [whole, rest, full, v.constant("f", 1)]


def sine_cosine(v: Values, a: Vector) -> list[int]:
    return [v.op("f", "Cos", a[0]), v.op("f", "Sin", a[0]), v.constant("f", 0), v.constant("f", 1)]
