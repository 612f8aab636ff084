"""Expressions to lanes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import cycle
from typing import Any, ClassVar, cast

from spvasm.errors import Error
from spvasm.opencl import fold, limits, tree
from spvasm.opencl.lower.access import Access
from spvasm.opencl.lower.addresses import Address
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.lower.harmless import is_harmless
from spvasm.opencl.lower.origins import Analysis
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.types import HALF, UINT, USHORT, Number, Pointer, Qualified

# What a literal module accesses through a pointer that can only be null. The access lies outside it.
_NULL_TARGET = tree.Variable("what a null pointer points to", Qualified(UINT, "local"), in_memory=True)
_LOST_POINTER = 4  # an address outside every region, for a pointer that has gone too far to be tracked

# Where something that can be assigned to lives. Either each lane has a Function variable, or it is in memory,
# where a swizzle may pick some of its lanes.
Place = list[int] | tuple[Access, Sequence[int] | None]


class ExpressionLowering(ABC):
    def __init__(self, code: Code, resources: Resources, analysis: Analysis) -> None:
        self.code = code
        self.resources = resources
        self.analysis = analysis
        self.bound: dict[tree.Variable, Lanes] = {}  # variables that never change need no storage
        self._registers: dict[tree.Variable, list[int]] = {}
        self._previous: Lanes = []  # what the target of the assignment in hand held
        self._literal = code.module.literal
        self.line_at = 0  # in a literal module, the token whose line the instructions now get

    @abstractmethod
    def statement(self, node: tree.Statement) -> None: ...

    @abstractmethod
    def invoke(self, call: tree.Call | tree.EachLane, arguments: list[Lanes]) -> Lanes: ...

    @abstractmethod
    def intrinsic(self, node: tree.Intrinsic) -> Lanes: ...

    def mark_line(self, token: int) -> None:
        if self._literal and token:
            self.line_at = token
            file, line, _ = self.resources.shared.place_of(token)
            self.code.function.line(file, line)

    def value(self, node: tree.Expression) -> Lanes:
        if not self._literal:
            return self._RULES[type(node)](self, node)
        outer = self.line_at
        self.mark_line(node.at)
        values = self._RULES[type(node)](self, node)
        self.mark_line(outer)
        return values

    def scalar(self, node: tree.Expression) -> Value:
        return self.value(node)[0]

    def _address(self, node: tree.Expression, bounds: Mapping[tree.Expression, int]) -> Address:
        if isinstance(node, tree.Advance):
            start = self._address(node.pointer, bounds)
            return start.plus(self.scalar(node.index), node.scale, bounds.get(node, 0))
        if isinstance(node, tree.Convert) and isinstance(node.operand.type, Pointer):
            return self._address(node.operand, bounds)
        if isinstance(node, tree.Address):
            return Address(word(self.resources.region(node.variable).base))
        return Address(self.scalar(node))

    def _regions(self, pointer: tree.Expression) -> Collection[Region]:
        return cast("Collection[Region]", self.analysis.origins(pointer))

    def access(
        self,
        pointer: tree.Expression,
        align: int,
        volatile: bool,
        bounds: Mapping[tree.Expression, int] | None = None,
    ) -> Access:
        regions = self._regions(pointer)
        if len(regions) > limits.CASES:
            raise Error(f"this pointer may be in more than {limits.CASES:,} variables")
        if not regions and self._literal:
            regions = (self.resources.region(_NULL_TARGET),)
        return Access(regions, self._address(pointer, bounds or {}), align, volatile, self.resources.strays)

    def variable_place(self, variable: tree.Variable) -> Place:
        if variable.in_memory:
            return Access.of_whole(self.resources.region(variable), variable.declared.volatile), None
        if variable not in self._registers:
            lane, count = self.code.types.lanes(variable.declared.type)
            type, name = self.code.types[lane], variable.name
            self._registers[variable] = [self.code.function.variable(type, name=name) for _ in range(count)]
        return self._registers[variable]

    def _place(self, node: tree.Expression) -> Place:
        if isinstance(node, tree.Name):
            return self.variable_place(node.variable)
        if isinstance(node, tree.Dereference):
            return self.access(node.pointer, node.align, node.through.to.volatile, node.bounds), None
        assert isinstance(node, tree.Swizzle)
        whole = self._place(node.operand)
        if isinstance(whole, list):
            if len(whole) in node.lanes:  # `.hi` and `.odd` name a fourth lane of a 3-vector
                zero = Value.zero(self.code.types.lanes(node.type)[0])
                whole = [*whole, self.code.function.variable(self.code.types[zero.type], self.code.id(zero))]
            return [whole[lane] for lane in node.lanes]
        return whole[0], node.lanes

    def _load(self, place: Place, lane: Number, count: int) -> Lanes:
        if isinstance(place, list):
            type = self.code.types[lane]
            return [Value(lane, self.code.function.op("OpLoad", type, each)) for each in place]
        access, picked = place
        self._count_cost(access, count)
        if picked is None:
            return access.read(self.code, lane, count)
        return [access.at(index * lane.size).read(self.code, lane, 1)[0] for index in picked]

    def store(self, place: Place, values: Lanes) -> None:
        if isinstance(place, list):
            for register, value in zip(place, values, strict=True):
                self.code.function.store(register, self.code.id(value))
            return
        access, picked = place
        self._count_cost(access, len(values))
        if picked is None:
            access.write(self.code, values)
        else:
            for index, value in zip(picked, values, strict=True):
                access.at(index * value.type.size).write(self.code, [value])

    def _count_cost(self, access: Access, lanes: int) -> None:
        """An access is emitted once for each region. That can be huge, so the limit is checked first."""
        regions = len(access.regions)
        self.resources.shared.spend(0 if regions == 1 else lanes * (1 + regions))

    def _constant(self, node: tree.Constant) -> Lanes:
        type = node.type
        if type is HALF:
            return [Value(USHORT, 0, fold.to_bits(node.value, HALF))]
        if isinstance(type, Number):
            return [Value(type, 0, node.value)]
        return [word(0)] if isinstance(type, Pointer) else []

    def _name(self, node: tree.Name) -> Lanes:
        bound = self.bound.get(node.variable)
        return self._read(node) if bound is None else bound

    def _read(self, node: tree.Expression) -> Lanes:
        return self._load(self._place(node), *self.code.types.lanes(node.type))

    def _pointer(self, node: tree.Expression) -> Lanes:
        address = self._address(node, {})
        value = address.value(self.code)
        if address.steps and (self._literal or self.resources.strays) and (regions := self._regions(node)):
            # Once it is a single number, a later access could no longer tell that it has left its object.
            value = self.code.select(address.has_strayed(self.code, regions), word(_LOST_POINTER), value)
        return [value]

    def _swizzle(self, node: tree.Swizzle) -> Lanes:
        whole = node.operand
        is_stored_variable = isinstance(whole, tree.Name) and whole.variable not in self.bound
        if is_stored_variable or isinstance(whole, tree.Dereference):
            return self._read(node)
        values = self.value(whole)
        return [values[min(lane, len(values) - 1)] for lane in node.lanes]

    def _compose(self, node: tree.Compose) -> Lanes:
        return [value for part in node.parts for value in self.value(part)]

    def _convert(self, node: tree.Convert) -> Lanes:
        lane, count = self.code.types.lanes(node.type)
        values = self.value(node.operand)
        if len(values) == 1:
            return [self.code.convert(values[0], lane)] * count
        return [self.code.convert(value, lane, true=-1) for value in values]

    def _reinterpret(self, node: tree.Reinterpret) -> Lanes:
        lane, count = self.code.types.lanes(node.type)
        values = self.value(node.operand)
        if len(values) == 3 and count != 3:
            values = [*values, Value.zero(values[0].type)]
        return self.code.regroup(values, lane)[:count]

    def _unary(self, node: tree.Unary) -> Lanes:
        return [self.code.unary(node.operator, value) for value in self.value(node.operand)]

    def _binary(self, node: tree.Binary) -> Lanes:
        left, right = self.value(node.left), self.value(node.right)
        if len(left) == 1:
            return [self.code.binary(node.operator, left[0], right[0])]
        self.resources.shared.spend()
        return [self.code.binary(node.operator, a, b) for a, b in zip(left, right, strict=True)]

    def _reduce(self, node: tree.Reduce) -> Lanes:
        total, *rest = self.value(node.operand)
        for value in rest:
            total = self.code.binary(node.operator, total, value)
        return [total]

    def _choice(self, node: tree.Choice) -> Lanes:
        tests = self.value(node.test)
        is_known = tests[0].constant is not None
        if not node.eager and (is_known or not (is_harmless(node.yes) and is_harmless(node.no))):
            return self.code.branch(tests[0], lambda: self.value(node.yes), lambda: self.value(node.no))
        yes, no = self.value(node.yes), self.value(node.no)
        return list(map(self.code.select, cycle(tests), yes, no))  # a scalar test serves every lane

    def _assign(self, node: tree.Assign) -> Lanes:
        if not node.reads:
            values = self.value(node.value)
            self.store(self._place(node.target), values)
            return values
        place, outer = self._place(node.target), self._previous
        previous = self._previous = self._load(place, *self.code.types.lanes(node.type))
        values = self.value(node.value)
        self._previous = outer
        self.store(place, values)
        return previous if node.gives_previous else values

    def _then(self, node: tree.Then) -> Lanes:
        for statement in node.first:
            self.statement(statement)
        return self.value(node.value)

    def _call(self, node: tree.Call) -> Lanes:
        return self.invoke(node, [self.value(argument) for argument in node.arguments])

    def _each_lane(self, node: tree.EachLane) -> Lanes:
        arguments = [self.value(argument) for argument in node.arguments]
        results = []
        for lane in range(node.type.count):
            results += self.invoke(node, [each if len(each) == 1 else [each[lane]] for each in arguments])
        return results

    _RULES: ClassVar[dict[type, Callable[["ExpressionLowering", Any], Lanes]]] = {
        tree.Constant: _constant,
        tree.Name: _name,
        tree.Dereference: _read,
        tree.Address: _pointer,
        tree.Advance: _pointer,
        tree.Swizzle: _swizzle,
        tree.Compose: _compose,
        tree.Convert: _convert,
        tree.Reinterpret: _reinterpret,
        tree.Unary: _unary,
        tree.Binary: _binary,
        tree.Reduce: _reduce,
        tree.Choice: _choice,
        tree.Assign: _assign,
        tree.Previous: lambda self, node: self._previous,
        tree.Then: _then,
        tree.Call: _call,
        tree.EachLane: _each_lane,
        tree.Intrinsic: lambda self, node: self.intrinsic(node),
    }
