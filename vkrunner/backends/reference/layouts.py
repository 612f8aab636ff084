"""SPIR-V's types, each with the layout that it has in memory."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from spvasm.numbers import round_up
from spvasm.records import record
from vkrunner.backends.reference.values import DType, Value
from vkrunner.errors import NotSupported

# Pointers are addresses (see `machine`), and so are images and samplers.
HANDLE = np.dtype(np.int64)
MOST_SCALARS = 1 << 20  # in one value


@record(frozen=True, eq=False)
class Type:
    kind: str  # the opcode without `OpType`: Int, Vector, Struct...
    dtype: DType = HANDLE  # of a scalar, or of the scalars of a vector, matrix or array
    element: "Type | None" = None
    length: int = 0  # 0 for a runtime array. Of a cooperative matrix, what one invocation holds
    stride: int = 0  # from one element to the next; of a pointer, its ArrayStride
    members: tuple["Type", ...] = ()
    offsets: tuple[int, ...] = ()
    storage: str = ""  # a pointer's storage class
    operands: tuple[int, ...] = ()  # of the instruction that declares it

    @property
    def is_scalar(self) -> bool:
        return self.element is None and self.kind not in ("Struct", "SampledImage")

    @property
    def is_untyped(self) -> bool:
        """Of a pointer, whose operands are its storage class and any type that it points to."""
        return len(self.operands) == 1

    @cached_property
    def size(self) -> int:
        """The bytes up to the end of its last scalar."""
        if self.element:
            return (self.length - 1) * self.stride + self.element.size if self.length else 0
        ends = [offset + member.size for offset, member in zip(self.offsets, self.members, strict=True)]
        return self.dtype.itemsize if self.is_scalar else max(ends, default=0)

    @cached_property
    def alignment(self) -> int:
        if self.members:
            return max(member.alignment for member in self.members)
        return self.element.alignment if self.element else self.dtype.itemsize

    @property
    def padded_size(self) -> int:
        return self.size + -self.size % self.alignment

    @cached_property
    def scalar_count(self) -> int:
        if self.element:
            return self.length * self.element.scalar_count
        return 1 if self.is_scalar else sum(member.scalar_count for member in self.members)

    def part(self, index: int) -> tuple["Type", int]:
        """The type and the offset of a member or an element."""
        if self.element:
            return self.element, index * self.stride
        return self.members[index], self.offsets[index]

    def _parts(self) -> Iterator[tuple["Type", int]]:
        return map(self.part, range(self.length if self.element else len(self.members)))

    def build(self, make: Callable[["Type", int], Value], offset: int = 0) -> Value:
        """A value of this type, from what `make` gives for the type and offset of each scalar."""
        if self.is_scalar:
            return make(self, offset)
        return tuple(part.build(make, offset + start) for part, start in self._parts())

    def layout(self, offset: int = 0) -> Iterator[tuple[DType, int]]:
        """The type and offset of each scalar."""
        if self.is_scalar:
            yield self.dtype, offset
            return
        for part, start in self._parts():
            yield from part.layout(offset + start)

    def zero(self) -> Value:
        if self.scalar_count > MOST_SCALARS:
            raise NotSupported(f"the reference lacks values of more than {MOST_SCALARS} scalars")
        if self.element:
            return (self.element.zero(),) * self.length
        return self.dtype.type(0) if self.is_scalar else tuple(member.zero() for member in self.members)


BYTE = Type("Int", np.dtype(np.uint8))


def sequence(kind: str, element: Type, length: int, stride: int | None = None) -> Type:
    return Type(kind, element.dtype, element, length, stride or element.padded_size)


def struct(kind: str, members: list[Type], offsets: list[int | None]) -> Type:
    """Members without an offset follow one another."""
    placed, end = [], 0
    for member, offset in zip(members, offsets, strict=True):
        placed.append(round_up(end, member.alignment) if offset is None else offset)
        end = placed[-1] + member.size
    return Type(kind, members=tuple(members), offsets=tuple(placed))


def with_matrix_layout(member: Type, stride: int, row_major: bool) -> Type:
    """A struct's member, a matrix or arrays of them, under the member's decorations."""
    assert member.element is not None
    if member.kind != "Matrix":
        return replace(member, element=with_matrix_layout(member.element, stride, row_major))
    if row_major:
        return replace(member, stride=member.dtype.itemsize, element=replace(member.element, stride=stride))
    return replace(member, stride=stride)
