"""Scalar instructions, folded where their operands are constants.

Every value of the program is a list of lanes, and each lane is a SPIR-V scalar:

- An integer is unsigned, whatever its sign in C. A char or a short is held in 32 bits, extended by its sign.
- A half is held as the ushort with its bits.
- A pointer is one uint.
- A struct is its bytes, in pieces as large as its alignment allows.
"""

from collections.abc import Callable, Sequence

from spvasm.emit import Bug, Function, Module, workarounds
from spvasm.opencl import fold
from spvasm.opencl.types import (
    BOOL,
    FLOAT,
    HALF,
    INT,
    INTEGERS,
    UINT,
    ULONG,
    USHORT,
    Number,
    Pointer,
    Record,
    Type,
)
from spvasm.preprocess.condition import COMPARISONS

# Operator → its opcodes for unsigned, signed and float operands.
_ROWS = {
    "+": "IAdd IAdd FAdd",
    "-": "ISub ISub FSub",
    "*": "IMul IMul FMul",
    "/": "UDiv SDiv FDiv",
    "%": "UMod",
    "&": "BitwiseAnd BitwiseAnd",
    "|": "BitwiseOr BitwiseOr",
    "^": "BitwiseXor BitwiseXor",
    "<<": "ShiftLeftLogical ShiftLeftLogical",
    ">>": "ShiftRightLogical ShiftRightArithmetic",
    "==": "IEqual IEqual FOrdEqual",
    "!=": "INotEqual INotEqual FUnordNotEqual",
    "<": "ULessThan SLessThan FOrdLessThan",
    ">": "UGreaterThan SGreaterThan FOrdGreaterThan",
    "<=": "ULessThanEqual SLessThanEqual FOrdLessThanEqual",
    ">=": "UGreaterThanEqual SGreaterThanEqual FOrdGreaterThanEqual",
}
_OPCODES = {
    (operator, kind): f"Op{name}"
    for operator, row in _ROWS.items()
    for kind, name in zip(("uint", "int", "float"), row.split(), strict=False)
} | {("&", "bool"): "OpLogicalAnd", ("|", "bool"): "OpLogicalOr"}
# Operator → the right operand that changes nothing.
_IDENTITIES = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1, "/": 1}
_MAY_OVERFLOW = frozenset(("+", "-", "*", "/", "<<"))


class Value:
    """One lane. A constant gets its id only when an instruction uses it.

    So a 64-bit constant that is folded away does not make the module need a 64-bit feature.
    """

    __slots__ = ("constant", "id", "type")

    def __init__(self, type: Number, id: int, constant: int | float | None = None) -> None:
        self.type = type
        self.id = id
        self.constant = constant

    @classmethod
    def zero(cls, type: Number) -> "Value":
        return cls(type, 0, 0.0 if type.is_float else 0)


Lanes = list[Value]


def word(value: int) -> Value:
    return Value(UINT, 0, value & 0xFFFFFFFF)


class TypeIds(dict[Number, int]):
    """The SPIR-V type that holds each kind of lane."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def __missing__(self, type: Number) -> int:
        if type is BOOL:
            self[type] = self.module.boolean()
        elif type.is_float:
            self[type] = self.module.floating(type.bits)
        else:
            self[type] = self.module.uint(max(type.bits, 32))
        return self[type]

    def lanes(self, type: Type) -> tuple[Number, int]:
        """The type of each lane of a value, and how many there are."""
        if isinstance(type, Number):
            return USHORT if type.element is HALF else type.element, type.count
        if isinstance(type, Record):
            # For the reference no piece may span two members, since only one of them may be set.
            size = min(type.align, 4, type.smallest_part if self.module.literal else 4)
            return INTEGERS[False, 8 * size], type.size // size
        return UINT, int(isinstance(type, Pointer))

    def bundle(self, lane: Number, count: int) -> int:
        """The type that carries lanes into and out of a function."""
        return self.module.vector(self[lane], count) if count <= 4 else self.module.array(self[lane], count)


class Code:
    def __init__(self, function: Function, types: TypeIds) -> None:
        self.function = function
        self.module = function.module
        self.types = types

    def id(self, value: Value) -> int:
        if not value.id:
            assert value.constant is not None
            value.id = self.module.constant(self.types[value.type], value.constant)
        return value.id

    def op(self, opcode: str, type: Number, *operands: Value) -> Value:
        ids = [operand.id or self.id(operand) for operand in operands]
        return Value(type, self.function.op(opcode, self.types[type], *ids))

    def extended(self, name: str, type: Number, *operands: Value) -> Value:
        """An instruction of GLSL.std.450."""
        return Value(type, self.function.ext(name, self.types[type], *map(self.id, operands)))

    def enumerant(self, kind: str, name: str) -> Value:
        return word(self.module.enumerant(kind, name))

    def from_memory(self, loaded: int, type: Number) -> Value:
        """The lane for an unsigned integer that was loaded at its own width."""
        if type.bits < 32:
            loaded = self.function.op("OpUConvert", self.types[type], loaded)
        return Value(type, loaded)

    def to_memory(self, value: Value) -> int:
        if value.type.bits >= 32:
            return self.id(value)
        return self.function.op("OpUConvert", self.module.uint(value.type.bits), self.id(value))

    def undefined(self, type: int, what: str) -> int:
        """A new undefined value. `what` names it for the reference's messages."""
        result = self.function.op("OpUndef", type)
        if self.function.block:
            self.module.name(result, what)
        return result

    def undefined_if(self, condition: Value, value: Value, what: str) -> Value:
        """For a result that OpenCL leaves open. Only a literal module shows that."""
        if not self.module.literal or condition.constant == 0:
            return value
        return self.select(condition, Value(value.type, self.undefined(self.types[value.type], what)), value)

    def forbid(self, condition: Value, fault: str) -> None:
        """In a literal module: the behaviour is undefined where the condition holds. `fault` says why."""
        if condition.constant != 0:
            self.function.forbid(self.id(condition), fault)

    def either(self, a: Value, b: Value) -> Value:
        for known, other in ((a, b), (b, a)):
            if known.constant is not None:
                return known if known.constant else other
        return self.op("OpLogicalOr", BOOL, a, b)

    def whole_units(self, value: Value, unit: int) -> Value:
        """A count divided by a power of two, rounded down."""
        return value if unit == 1 else self.binary(">>", value, word(unit.bit_length() - 1))

    def plus(self, value: Value, number: int) -> Value:
        """A word plus a literal number."""
        return self.binary("+", value, word(number)) if number else value

    def binary(self, operator: str, a: Value, b: Value) -> Value:
        type = a.type
        result = BOOL if operator in COMPARISONS else type
        if a.constant is not None and b.constant is not None:
            folded = fold.binary(operator, type, a.constant, b.constant)
            if folded is not None:
                return Value(result, 0, folded)
        if type.is_float:
            if operator == "/" and type is FLOAT:
                a, b = self._scaled_for_division(a, b)
            value = self.op(_OPCODES[operator, "float"], result, a, b)
            return self._exact(value) if result is type else value
        if operator in ("<<", ">>"):  # OpenCL takes the count modulo the width
            b = self.binary("&", b, Value(b.type, 0, type.bits - 1))
        if b.constant is not None and b.constant == _IDENTITIES.get(operator):
            return a
        if a.constant == 0 and operator in ("+", "|"):
            return b
        if operator == "%" and type.kind == "int":  # Vulkan leaves OpSRem undefined below zero
            return self.binary("-", a, self.binary("*", self.binary("/", a, b), b))
        if operator in ("/", "%"):
            value = self._divide(_OPCODES[operator, type.kind], a, b)
        else:
            value = self.op(_OPCODES[operator, type.kind], result, a, b)
        return self._narrow(value, type) if type.bits < 32 and operator in _MAY_OVERFLOW else value

    def _divide(self, opcode: str, a: Value, b: Value) -> Value:
        """Where there is no quotient, OpenCL leaves only the value open, but SPIR-V forbids dividing."""
        type = a.type
        invalid = self.binary("==", b, Value.zero(type))
        if type.kind == "int" and type.bits >= 32 and b.constant in (None, -1):
            is_least = self.binary("==", a, Value(type, 0, type.lowest))
            by_minus_one = self.binary("==", b, Value(type, 0, -1))
            invalid = self.either(invalid, self.select(is_least, by_minus_one, Value.zero(BOOL)))
        value = self.op(opcode, type, a, self.select(invalid, Value(type, 0, 1), b))
        return self.undefined_if(invalid, value, "the result of a division by zero, or of one that overflows")

    def _scaled_for_division(self, a: Value, b: Value) -> tuple[Value, Value]:
        """Vulkan promises OpFDiv only for divisors up to 2^126, and NVIDIA gives zero beyond."""
        size = self.binary("&", self._retype(b, UINT), word(0x7FFFFFFF))
        huge = self.binary(">", size, word(fold.to_bits(2.0**126, FLOAT)))
        if huge.constant == 0:
            return a, b
        scale = self.select(huge, Value(FLOAT, 0, 0.25), Value(FLOAT, 0, 1.0))
        return self.binary("*", a, scale), self.binary("*", b, scale)

    def _exact(self, value: Value) -> Value:
        """Without this, drivers may reorder sums. On conversions it also avoids `Bug.DROPPED_CONVERSION`."""
        self.function.decorate(value.id, "NoContraction")
        return value

    def _narrow(self, value: Value, to: Number) -> Value:
        """Wrap a value to a type that is held in the same SPIR-V type."""
        if to.bits >= 32:
            return Value(to, value.id)
        if to.kind == "int":
            return self.op("OpBitFieldSExtract", to, value, word(0), word(to.bits))
        return self.op("OpBitwiseAnd", to, value, word(to.highest))

    def unary(self, operator: str, value: Value) -> Value:
        type = value.type
        if value.constant is not None:
            return Value(type, 0, fold.unary(operator, type, value.constant))
        if type is BOOL or type.is_float:
            return self.op("OpLogicalNot" if type is BOOL else "OpFNegate", type, value)
        return self._narrow(self.op("OpSNegate" if operator == "-" else "OpNot", type, value), type)

    def select(self, test: Value, yes: Value, no: Value) -> Value:
        if test.constant is not None:
            return yes if test.constant else no
        return self.op("OpSelect", yes.type, test, yes, no)

    def pick(self, index: Value, choices: Sequence[Value], otherwise: Value) -> Value:
        """`choices[index]`, or `otherwise` if the index is past the end."""
        for number, choice in enumerate(choices):
            otherwise = self.select(self.binary("==", index, word(number)), choice, otherwise)
        return otherwise

    def convert(self, value: Value, to: Number, true: int = 1) -> Value:
        """C's conversion. `true` is the number that a true bool becomes."""
        source = value.type
        if source is to:
            return value
        if source is BOOL:
            return self.select(value, Value(to, 0, fold.convert(true, to)), Value.zero(to))
        if value.constant is not None:
            return Value(to, 0, fold.convert(value.constant, to))
        if to is BOOL:
            return self.binary("!=", value, Value.zero(source))
        if source is UINT and to is FLOAT:
            return Value(to, workarounds.unsigned_to_float(self.function, value.id))
        if to.is_float:
            opcode = {"float": "OpFConvert", "int": "OpConvertSToF", "uint": "OpConvertUToF"}[source.kind]
            return self._exact(self.op(opcode, to, value))
        if source.is_float:
            opcode = "OpConvertFToU" if to.kind == "uint" and to.bits >= 32 else "OpConvertFToS"
            value = self._exact(self.op(opcode, to, value))
        elif source.kind == "int" and source.bits < to.bits == 64:
            if not self.module.avoids(Bug.WIDENED_SIGN):
                return self.op("OpSConvert", to, value)
            return self._join(value, self.binary(">>", Value(INT, value.id), word(31)), to)
        elif (source.bits == 64) != (to.bits == 64):
            value = self.op("OpUConvert", to, value)
        elif to.lowest <= source.lowest and source.highest <= to.highest:
            return Value(to, value.id)
        return self._narrow(value, to)

    def _retype(self, value: Value, to: Number) -> Value:
        """The same bits as another type of their size."""
        if value.type.is_float == to.is_float:
            return self.convert(value, to)
        if value.constant is not None:
            bits = fold.to_bits(value.constant, value.type)
            constant = fold.from_bits(bits, to)
            if fold.to_bits(constant, to) == bits:  # Python cannot hold every NaN
                return Value(to, 0, constant)
        return self.op("OpBitcast", to, value)

    def _words(self, value: Value) -> Lanes:
        """The low and the high word of a 64-bit value. `_join` is the reverse."""
        if value.constant is not None:
            bits = fold.to_bits(value.constant, value.type)
            return [word(bits), word(bits >> 32)]
        return self.unbundle(self.function.op("OpBitcast", self.types.bundle(UINT, 2), value.id), UINT, 2)

    def _join(self, low: Value, high: Value, to: Number) -> Value:
        if low.constant is not None and high.constant is not None:
            return self._retype(Value(ULONG, 0, int(high.constant) << 32 | int(low.constant)), to)
        return Value(to, self.function.op("OpBitcast", self.types[to], self.bundle([low, high])))

    def regroup(self, values: Lanes, to: Number) -> Lanes:
        """The same bytes as lanes of another type."""
        source = values[0].type
        if source.bits == to.bits:
            return values if source is to else [self._retype(value, to) for value in values]
        if source.bits == 64:
            return self.regroup([part for value in values for part in self._words(value)], to)
        if to.bits == 64:
            words = self.regroup(values, UINT)
            return [self._join(low, high, to) for low, high in zip(words[::2], words[1::2], strict=True)]
        pieces = [self.convert(self._retype(value, source.integer(False)), UINT) for value in values]
        if source.bits > to.bits:
            shifts = [word(shift) for shift in range(0, source.bits, to.bits)]
            pieces = [self.binary(">>", piece, shift) for piece in pieces for shift in shifts]
        else:
            group, merged = to.bits // source.bits, []
            for start in range(0, len(pieces), group):
                total = word(0)
                for index, piece in enumerate(pieces[start : start + group]):
                    total = self.binary("|", total, self.binary("<<", piece, word(index * source.bits)))
                merged.append(total)
            pieces = merged
        return [self._retype(self.convert(piece, to.integer(False)), to) for piece in pieces]

    def bundle(self, values: Lanes) -> int:
        """The lanes as one SPIR-V value."""
        if len(values) == 1:
            return self.id(values[0])
        type = self.types.bundle(values[0].type, len(values))
        return self.function.op("OpCompositeConstruct", type, *map(self.id, values))

    def unbundle(self, bundle: int, lane: Number, count: int) -> Lanes:
        if count == 1:
            return [Value(lane, bundle)]
        return [
            Value(lane, self.function.op("OpCompositeExtract", self.types[lane], bundle, n))
            for n in range(count)
        ]

    def branch(self, test: Value, yes: Callable[[], Lanes], no: Callable[[], Lanes]) -> Lanes:
        if test.constant is not None:
            return yes() if test.constant else no()
        with self.function.if_(test.id) as construct:
            first = yes(), self.function.block
            construct.otherwise()
            second = no(), self.function.block
        return self.merge([first, second])

    def merge(self, arms: list[tuple[Lanes, int]]) -> Lanes:
        """At a merge block: the lanes of whichever arm ran, each given with its last block."""
        merged = []
        for lane, first in enumerate(arms[0][0]):
            sources = [(self.id(values[lane]), block) for values, block in arms]
            merged.append(Value(first.type, self.function.phi(self.types[first.type], sources)))
        return merged
