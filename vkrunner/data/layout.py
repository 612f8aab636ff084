"""Where the components of vectors, matrices, arrays and structs lie, by Vulkan's layout rules."""

from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from spvasm.numbers import round_up
from spvasm.records import record
from vkrunner.data.plain import Plain
from vkrunner.data.scalars import DType
from vkrunner.data.values import Array, View
from vkrunner.errors import CaseError, Location

Layout = Literal["std140", "std430", "scalar"]

MAX_COMPONENTS = 1 << 16  # in one element; a buffer may have any number of elements

_MISPLACED_RUNTIME_ARRAY = "a runtime array can only be the last member of a buffer's own struct"


@record(frozen=True)
class Numeric:
    """A scalar, a vector of `rows`, or a matrix. A matrix's components count column by column."""

    dtype: DType
    rows: int = 1
    columns: int = 1
    row_major: bool = False
    matrix_stride: int | None = None


@record(frozen=True)
class ArrayOf:
    element: "Type"
    length: int | None  # None: a runtime array, which ends a buffer's struct
    stride: int | None = None


class Member(NamedTuple):
    name: str
    type: "Type"
    offset: int | None = None


@record(frozen=True, eq=False)
class Struct(Plain):
    members: tuple[Member, ...]
    name: str = ""


Type = Numeric | ArrayOf | Struct


class Part(NamedTuple):
    """Consecutive components of every element that share a type and ascend in memory."""

    name: str  # such as `light.color`; empty outside structs
    first: int  # its first component's number within the element
    view: View
    type: Type | None = None  # of the member that `name` stands for


@record(frozen=True)
class Element:
    """A type laid out as the element of an array. Only structs and row-major matrices have several parts."""

    size: int  # without the padding that only an array adds
    stride: int
    width: int  # components
    parts: tuple[Part, ...]
    type: Type | None = None  # None: the codes of a format whose channels differ in type
    layout: Layout = "std430"
    # Of a struct that ends in a runtime array: the array's element, whose parts have names such as
    # `items[].color`. A buffer then holds the other parts once, and any number of these.
    tail: "Element | None" = None

    def buffer_size(self, count: int) -> int:
        """The bytes of a buffer with `count` elements, or `count` items in its runtime array."""
        return self.size + count * self.tail.stride if self.tail else count * self.stride

    def capacity(self, size: int) -> int:
        """How many fit in `size` bytes. The last one may lack its padding."""
        repeated = self.tail or self
        end = max(part.view.end(len(part.view.components)) for part in repeated.parts)
        return (size - end) // repeated.stride + 1


class _Run(NamedTuple):
    name: str
    type: Type
    dtype: DType
    offsets: tuple[int, ...]

    def moved(self, by: int, prefix: str = "") -> "_Run":
        offsets = tuple(offset + by for offset in self.offsets)
        return _Run(join_names(prefix, self.name), self.type, self.dtype, offsets)


class _Placed(NamedTuple):
    size: int
    alignment: int
    runs: tuple[_Run, ...]

    @property
    def width(self) -> int:
        return sum(len(run.offsets) for run in self.runs)


def join_names(outer: str, inner: str) -> str:
    """`lights` and `[2].color` give `lights[2].color`, and `light` and `color` give `light.color`."""
    return f"{outer}.{inner}" if outer and inner and inner[0] not in "[." else outer + inner


def member_name(part_name: str, element: int, is_one_struct: bool = False) -> str:
    """What follows a buffer's name to pick a part of one of its elements, such as `[3].color`.

    For a buffer that `is_one_struct`, `element` counts the items of its runtime array.
    """
    if is_one_struct:
        return "." + part_name.replace("[]", f"[{element}]")
    return join_names(f"[{element}]", part_name)


def component_name(kind: Type | None, number: int) -> str:
    """What follows a member's name to pick one of its components, such as `.y` or `[2][1].x`."""
    if isinstance(kind, ArrayOf):
        item, number = divmod(number, _width(kind.element))
        return f"[{item}]{component_name(kind.element, number)}"
    if not isinstance(kind, Numeric) or kind.rows == 1:
        return ""
    column, row = divmod(number, kind.rows)
    return f"[{column}].{'xyzw'[row]}" if kind.columns > 1 else f".{'xyzw'[row]}"


def _width(kind: Type) -> int:
    if isinstance(kind, Struct):
        return sum(_width(member.type) for member in kind.members)
    if isinstance(kind, ArrayOf):
        return _width(kind.element) * (kind.length or 0)
    return kind.rows * kind.columns


def runtime_array(kind: Type | None) -> ArrayOf | None:
    """The runtime array that a struct ends in."""
    last = kind.members[-1].type if isinstance(kind, Struct) and kind.members else None
    return last if isinstance(last, ArrayOf) and last.length is None else None


def byte_positions(view: View, indices: Array) -> Array:
    element, component = np.divmod(indices, len(view.components))
    return np.asarray(view.offset + element * view.stride + np.array(view.components)[component])


def lay_out(kind: Type, layout: Layout, where: Location | None, stride: int | None = None) -> Element:
    """An array of `kind`. Under std140 even scalars lie 16 bytes apart. Raises CaseError."""
    try:
        return _element(kind, layout, stride)
    except CaseError as error:
        raise CaseError(error.message, where) from None


@lru_cache(256)
def _element(kind: Type, layout: Layout, stride: int | None) -> Element:
    if isinstance(kind, Struct) and (array := runtime_array(kind)):
        if stride is not None:
            raise CaseError("a struct that ends in a runtime array has no stride; give the array one")
        return _block(kind, array, layout)
    placed = _place(kind, layout)
    stride = _stride(placed, layout, stride)
    return Element(placed.size, stride, placed.width, _parts(placed.runs, stride), kind, layout)


def _parts(runs: tuple[_Run, ...], stride: int) -> tuple[Part, ...]:
    parts, first = [], 0
    for run in runs:
        parts.append(Part(run.name, first, View(run.dtype, stride, run.offsets), run.type))
        first += len(run.offsets)
    return tuple(parts)


def _block(struct: Struct, array: ArrayOf, layout: Layout) -> Element:
    """A struct that ends in a runtime array."""
    *fixed, last = struct.members
    head = _place_members(tuple(fixed), layout)
    start = _member_offset(last, head.size, _extended(_place(array.element, layout).alignment, layout))
    item = _element(array.element, layout, array.stride)
    if item.tail:
        raise CaseError(_MISPLACED_RUNTIME_ARRAY)
    item_parts = tuple(
        part._replace(name=join_names(f"{last.name}[]", part.name), view=replace(part.view, offset=start))
        for part in item.parts
    )
    tail = replace(item, parts=item_parts)
    return Element(start, start, head.width, _parts(head.runs, start), struct, layout, tail)


def _extended(alignment: int, layout: Layout) -> int:
    return max(alignment, 16) if layout == "std140" else alignment


def _stride(item: _Placed, layout: Layout, explicit: int | None) -> int:
    if explicit is None:
        return round_up(item.size, _extended(item.alignment, layout))
    if explicit < item.size:
        raise CaseError(f"a stride of {explicit} is less than the {item.size} bytes of each item")
    return explicit


def _check_width(width: int) -> None:
    if width > MAX_COMPONENTS:
        raise CaseError(f"a type may have at most {MAX_COMPONENTS} components")


def _place(kind: Type, layout: Layout) -> _Placed:
    if isinstance(kind, Struct):
        return _place_struct(kind, layout)
    if isinstance(kind, ArrayOf):
        if kind.length is None:
            raise CaseError(_MISPLACED_RUNTIME_ARRAY)
        return _repeat(kind, _place(kind.element, layout), kind.length, layout, kind.stride)
    if kind.columns == 1:
        return _vector(kind.dtype, kind.rows, layout)
    if not kind.row_major:
        return _repeat(kind, _vector(kind.dtype, kind.rows, layout), kind.columns, layout, kind.matrix_stride)
    rows = _repeat(kind, _vector(kind.dtype, kind.columns, layout), kind.rows, layout, kind.matrix_stride)
    offsets, column = rows.runs[0].offsets, Numeric(kind.dtype, kind.rows)
    columns = (_Run(f"[{k}]", column, kind.dtype, offsets[k :: kind.columns]) for k in range(kind.columns))
    return rows._replace(runs=tuple(columns))


def _vector(dtype: DType, length: int, layout: Layout) -> _Placed:
    size = dtype.itemsize
    alignment = size if layout == "scalar" else size * (4 if length == 3 else length)
    run = _Run("", Numeric(dtype, length), dtype, tuple(range(0, size * length, size)))
    return _Placed(size * length, alignment, (run,))


def _repeat(kind: Type, item: _Placed, length: int, layout: Layout, stride: int | None) -> _Placed:
    """`kind` is the array or matrix that the items make up."""
    _check_width(item.width * length)
    stride = _stride(item, layout, stride)
    first = item.runs[0]
    if len(item.runs) == 1 and not first.name:
        offsets = tuple(k * stride + offset for k in range(length) for offset in first.offsets)
        runs: tuple[_Run, ...] = (first._replace(type=kind, offsets=offsets),)
    else:
        runs = tuple(run.moved(k * stride, f"[{k}]") for k in range(length) for run in item.runs)
    return _Placed(stride * length, _extended(item.alignment, layout), runs)


def _place_struct(struct: Struct, layout: Layout) -> _Placed:
    if not struct.members:
        raise CaseError("a struct needs a member")
    members = _place_members(struct.members, layout)
    alignment = _extended(members.alignment, layout)
    return _Placed(round_up(members.size, alignment), alignment, members.runs)


def _place_members(members: tuple[Member, ...], layout: Layout) -> _Placed:
    """Members one after another. The size is where the last one ends."""
    runs: list[_Run] = []
    end, alignment, width = 0, 1, 0
    for member in members:
        placed = _place(member.type, layout)
        width += placed.width
        _check_width(width)
        offset = _member_offset(member, end, placed.alignment)
        runs += (run.moved(offset, member.name) for run in placed.runs)
        end = offset + placed.size
        alignment = max(alignment, placed.alignment)
    return _Placed(end, alignment, tuple(runs))


def _member_offset(member: Member, end: int, alignment: int) -> int:
    """`end` is where the member before it ends."""
    if member.offset is None:
        return round_up(end, alignment)
    if member.offset < end:
        raise CaseError(
            f"member {member.name} at byte {member.offset} overlaps the one before, which ends at {end}"
        )
    return member.offset
