"""An expression as plain data: its text, with the initial contents of the resources that it names."""

from collections.abc import Mapping
from dataclasses import field
from functools import cached_property, lru_cache, partial
from typing import Protocol

import numpy as np

from spvasm.records import record
from vkrunner.data.contents import Store
from vkrunner.data.expressions.arithmetic import positions
from vkrunner.data.expressions.compiler import Expression, Variable, compile_expression
from vkrunner.data.expressions.lanes import Lanes
from vkrunner.data.plain import Plain
from vkrunner.data.scalars import gather
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.data.values import Array, Bytes, Content, Values
from vkrunner.errors import CaseError, Location

MAX_COPY = 1 << 30
SUBGROUP_SIZE = "subgroup_size"


@record(frozen=True, eq=False)
class Operand(Plain):
    """What `src` or `lights.color` stands for: the initial values of a resource, or of one of its members."""

    resource: str
    size: int  # of the resource, in bytes
    content: Content
    target: Target

    @cached_property
    def variable(self) -> Variable:
        chunk = lru_cache(1)(self._values())  # an expression may name it many times

        def at_same_index(lanes: Lanes) -> Array:
            span = lanes.span
            if isinstance(span, range) and span.stop <= self.target.count:
                return chunk(span.start, span.stop)
            return self._items[positions(lanes, lanes.index, self.target.count, self.resource)]

        return Variable(at_same_index, lambda: self._items, self.target.count)

    def _values(self) -> Values:
        target, content = self.target, self.content
        if isinstance(target, Texels):
            return partial(self._decode, target)
        view = target.parts[0].view
        if isinstance(content, Store) and content.view == view and content.count == target.count:
            return content.values  # with no need for the resource's bytes
        return lambda start, stop: self._components[start:stop]

    def _decode(self, target: Texels, start: int, stop: int) -> Array:
        format, width = target.format, len(target.format.channels)
        texels = self._bytes[start // width * format.size : -(-stop // width) * format.size]
        return format.decode(texels).reshape(-1)[start % width :][: stop - start]

    @cached_property
    def _items(self) -> Array:
        self._check_size()
        return gather(self._values(), self.target.count)

    @cached_property
    def _components(self) -> Array:
        assert isinstance(self.target, Components)
        return self.target.read(self._bytes)

    @cached_property
    def _bytes(self) -> Bytes:
        self._check_size()
        data = np.zeros(self.size, np.uint8)
        self.content(data)
        return data

    def _check_size(self) -> None:
        if self.size > MAX_COPY:
            limit = f"{MAX_COPY >> 30} GiB"
            raise CaseError(f"{self.resource} is over {limit}, too large for this use in an expression")


class Resources(Protocol):
    """What the names in an expression may refer to."""

    def names(self) -> list[str]: ...

    def operand(self, name: str) -> Operand | None: ...

    def address(self, name: str) -> int: ...


@record
class Scope:
    """The names in an expression over a target, or with no target in an item of a list.

    It notes which operands and addresses the expression asks for.
    """

    resources: Resources
    target: Target | None
    operands: dict[str, Operand] = field(default_factory=dict)
    addresses: dict[str, int] = field(default_factory=dict)
    subgroup_size: int | None = None

    def _indices(self) -> str:
        if self.target is None:
            return ""
        return "ixyzc" if isinstance(self.target, Texels) or self.target.image else "i"

    def variable(self, name: str) -> Variable | None:
        target = self.target
        if len(name) == 1 and name in self._indices():
            if name in self.resources.names():
                raise CaseError(f"'{name}' is both an index and a resource here; rename the resource")
            if target and name != "i":
                return Variable(lambda lanes: target.coordinate(name, lanes.index))
            return Variable(lambda lanes: lanes.index)
        operand = self.resources.operand(name)
        if operand is None:
            return Variable(self._subgroup_size) if name == SUBGROUP_SIZE and target else None
        self.operands[name] = operand
        return operand.variable if target else operand.variable._replace(term=partial(_needs_index, name))

    def _subgroup_size(self, lanes: Lanes) -> Array:
        if self.subgroup_size is None:
            raise CaseError(f"{SUBGROUP_SIZE} depends on the device, so only an expectation can use it")
        return np.array([self.subgroup_size], np.int64)

    def address(self, name: str) -> int:
        self.addresses[name] = self.resources.address(name)
        return self.addresses[name]

    def known(self) -> list[str]:
        return [*self._indices(), *self.resources.names(), SUBGROUP_SIZE]


def _needs_index(name: str, lanes: Lanes) -> Array:
    raise CaseError(f"an item of a list is one number; pick one, as in {name}[0]")


@record(frozen=True, eq=False)
class Formula(Plain):
    text: str
    where: Location
    target: Target  # which gives `i`, `x`, `y`, `z` and `c` their meaning
    operands: Mapping[str, Operand] = field(default_factory=dict)
    addresses: Mapping[str, int] = field(default_factory=dict)  # the results of `address(NAME)`
    subgroup_size: int | None = None  # set just before the case runs, if the text names it

    @classmethod
    def read(cls, text: str, where: Location, target: Target, resources: Resources) -> "Formula":
        """Raises CaseError if the text is no expression over these resources."""
        scope = Scope(resources, target)
        expression = compile_expression(text, scope, where)
        formula = cls(text, where, target, scope.operands, scope.addresses)
        vars(formula)["expression"] = expression  # spares a second compilation
        return formula

    @cached_property
    def expression(self) -> Expression:
        return compile_expression(
            self.text, Scope(self, self.target, subgroup_size=self.subgroup_size), self.where
        )

    @property
    def lacks_subgroup_size(self) -> bool:
        if self.subgroup_size is not None or SUBGROUP_SIZE not in self.text:
            return False
        return SUBGROUP_SIZE in self.expression.uses and SUBGROUP_SIZE not in self.operands

    def names(self) -> list[str]:
        return list(self.operands)

    def operand(self, name: str) -> Operand | None:
        return self.operands.get(name)

    def address(self, name: str) -> int:
        return self.addresses[name]
