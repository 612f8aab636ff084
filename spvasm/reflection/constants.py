"""The values of integer and Boolean constants, after specialization."""

import operator
from collections.abc import Callable, Mapping
from functools import cached_property

from spvasm.binary import Words
from spvasm.errors import Error
from spvasm.ir import Instruction
from spvasm.reflection.index import Index, name_of

# A scalar's raw bits, a composite's members, or None where the value is not worked out.
# A composite whose members are all equal, such as a null one, may be just that member's bits.
Value = int | tuple["Value", ...] | None


def _divide(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


_ORDERS = {"LessThan": operator.lt, "GreaterThan": operator.gt}
_ORDERS |= {"LessThanEqual": operator.le, "GreaterThanEqual": operator.ge}
_UNSIGNED: dict[str, Callable[..., int]] = {
    "UConvert": int,
    "Not": operator.invert,
    "IAdd": operator.add,
    "ISub": operator.sub,
    "IMul": operator.mul,
    "UDiv": _divide,
    "UMod": lambda a, b: a % b if b else 0,
    "ShiftRightLogical": operator.rshift,
    "ShiftLeftLogical": lambda a, b: a << min(b, 64),
    "LogicalNot": operator.not_,
    "Select": lambda condition, a, b: a if condition else b,
    **dict.fromkeys(("BitwiseOr", "LogicalOr"), operator.or_),
    **dict.fromkeys(("BitwiseAnd", "LogicalAnd"), operator.and_),
    **dict.fromkeys(("BitwiseXor", "LogicalNotEqual"), operator.xor),
    **dict.fromkeys(("IEqual", "LogicalEqual"), operator.eq),
    "INotEqual": operator.ne,
    **{f"U{name}": order for name, order in _ORDERS.items()},
}
_SIGNED: dict[str, Callable[..., int]] = {
    "SConvert": int,
    "SNegate": operator.neg,
    "SDiv": _divide,
    "SRem": lambda a, b: a - b * _divide(a, b),
    "SMod": _UNSIGNED["UMod"],
    "ShiftRightArithmetic": lambda a, b: a >> abs(b),
    **{f"S{name}": order for name, order in _ORDERS.items()},
}
_FIXED = {"ConstantTrue": 1, "SpecConstantTrue": 1, "ConstantFalse": 0, "SpecConstantFalse": 0}
_FIXED |= {"ConstantNull": 0, "Undef": 0}


def literal_bits(words: Words) -> int:
    return sum(word << 32 * place for place, word in enumerate(words[:2]))


def _member(composite: Value, index: int) -> Value:
    return composite[index] if isinstance(composite, tuple) else composite


def _inserted(composite: Value, indices: Words, value: Value) -> Value:
    if not indices:
        return value
    if not isinstance(composite, tuple):
        return None
    first = indices[0]
    return (*composite[:first], _inserted(composite[first], indices[1:], value), *composite[first + 1 :])


class Constants:
    def __init__(self, index: Index, specialization: Mapping[int, int]) -> None:
        self.index = index
        self.specialization = specialization

    def value(self, id_: int) -> Value:
        """None also for an id that is no constant."""
        return self._values.get(id_)

    def integer(self, id_: int, component: int | None = None) -> int:
        """The value of a scalar constant, or of one component of a vector."""
        definition = self.index.definitions[id_]
        if definition.op == "OpConstantComposite" and component is not None:
            return self.integer(definition.operands[component])
        if definition.op == "OpConstant" and len(definition.operands) == 1:
            return definition.operands[0]
        value = self._values.get(id_)
        value = value if component is None else _member(value, component)
        if not isinstance(value, int):
            raise Error(
                f"id {id_} gives a size, but is not an integer constant whose value can be worked out"
            )
        return value

    @cached_property
    def _values(self) -> dict[int, Value]:
        """Constants refer only to earlier ones, so one pass gives them all, however long their chains."""
        values: dict[int, Value] = {}
        for id_, definition in self.index.definitions.items():
            name, operands = definition.op.removeprefix("Op"), definition.operands
            spec_id = self.index.decoration("SpecId", id_)
            if spec_id is not None and spec_id in self.specialization:
                given = self.specialization[spec_id]
                values[id_] = int(given != 0) if name in _FIXED else given % (1 << self._width(id_))
            elif name in _FIXED:
                values[id_] = _FIXED[name]
            elif name in ("Constant", "SpecConstant"):
                values[id_] = literal_bits(operands) % (1 << self._width(id_))
            elif name.endswith("ConstantComposite"):
                values[id_] = tuple(map(values.get, operands))
            elif name.endswith("CompositeReplicateEXT") and isinstance(values.get(operands[0]), int):
                values[id_] = values[operands[0]]
            elif name == "SpecConstantOp":
                values[id_] = self._operate(values, id_, definition)
        return values

    def _width(self, id_: int) -> int:
        """The bits of a scalar constant, or of each component of a vector. A Boolean has one."""
        type_ = self.index.type_of(id_)
        if type_.op == "OpTypeVector":
            type_ = self.index.definitions[type_.operands[0]]
        return min(type_.operands[0], 64) if type_.op in ("OpTypeInt", "OpTypeFloat") else 1

    def _vector_size(self, id_: int) -> int:
        """The components of a constant; 0 if it is no vector."""
        type_ = self.index.type_of(id_)
        return min(type_.operands[1], 16) if type_.op == "OpTypeVector" else 0

    def _components(self, values: dict[int, Value], id_: int, count: int = 0) -> list[Value]:
        count = count or self._vector_size(id_)
        return [_member(values.get(id_), place) for place in range(count)]

    def _operate(self, values: dict[int, Value], id_: int, definition: Instruction) -> Value:
        name, operands = name_of("Op", definition.operands[0]).removeprefix("Op"), definition.operands[1:]
        if name == "CompositeExtract":
            value = values.get(operands[0])
            for place in operands[1:]:
                value = _member(value, place)
            return value
        if name == "CompositeInsert":
            vector = tuple(self._components(values, operands[1]))
            return _inserted(vector or values.get(operands[1]), operands[2:], values.get(operands[0]))
        if name == "VectorShuffle":
            both = self._components(values, operands[0]) + self._components(values, operands[1])
            return tuple(0 if place == 0xFFFFFFFF else both[place] for place in operands[2:])
        if name == "Select" and isinstance(condition := values.get(operands[0]), int):
            return values.get(operands[1 if condition else 2])
        if name not in _UNSIGNED and name not in _SIGNED:
            return None
        bits, count = self._width(id_), self._vector_size(id_)
        columns = [self._components(values, operand, count or 1) for operand in operands]
        widths = [self._width(operand) for operand in operands]
        results = tuple(_apply(name, row, widths, bits) for row in zip(*columns, strict=True))
        return results if count else results[0]


def _apply(name: str, operands: tuple[Value, ...], widths: list[int], bits: int) -> Value:
    numbers = [operand for operand in operands if isinstance(operand, int)]
    if len(numbers) < len(operands):
        return None
    if name in _UNSIGNED:
        return _UNSIGNED[name](*numbers) % (1 << bits)
    signed = [
        number - (number >> (width - 1) << width) for number, width in zip(numbers, widths, strict=True)
    ]
    return _SIGNED[name](*signed) % (1 << bits)
