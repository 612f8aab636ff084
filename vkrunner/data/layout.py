"""Where the components of vectors, matrices, arrays and structs lie, by Vulkan's layout rules."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from vkrunner.data.scalars import DType
from vkrunner.data.values import Array, View
from vkrunner.errors import CaseError, Location

Layout = Literal["std140", "std430", "scalar"]

MAX_COMPONENTS = 1 << 16  # in one element; a buffer may have any number of elements


@dataclass(frozen=True)
class Numeric:
    """A scalar, a vector of `rows`, or a matrix. A matrix's components count column by column."""

    dtype: DType
    rows: int = 1
    columns: int = 1
    row_major: bool = False
    matrix_stride: int | None = None


@dataclass(frozen=True)
class ArrayOf:
    element: "Type"
    length: int
    stride: int | None = None


class Member(NamedTuple):
    name: str
    type: "Type"
    offset: int | None = None


@dataclass(frozen=True, eq=False)
class Struct:
    members: tuple[Member, ...]


Type = Numeric | ArrayOf | Struct


class Part(NamedTuple):
    """Consecutive components of every element that share a type and ascend in memory."""

    name: str  # such as `light.color`; empty outside structs
    first: int  # its first component's number within the element
    view: View


@dataclass(frozen=True)
class Element:
    """A type laid out as the element of an array. Only structs and row-major matrices have several parts."""

    size: int  # without the padding that only an array adds
    stride: int
    width: int  # components
    parts: tuple[Part, ...]


class _Run(NamedTuple):
    name: str
    dtype: DType
    offsets: tuple[int, ...]

    def moved(self, by: int, prefix: str = "") -> "_Run":
        joint = "." if prefix and self.name and self.name[0] != "[" else ""
        return _Run(prefix + joint + self.name, self.dtype, tuple(offset + by for offset in self.offsets))


class _Placed(NamedTuple):
    size: int
    alignment: int
    runs: tuple[_Run, ...]

    @property
    def width(self) -> int:
        return sum(len(run.offsets) for run in self.runs)


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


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
    placed = _place(kind, layout)
    stride = _stride(placed, layout, stride)
    parts, first = [], 0
    for run in placed.runs:
        parts.append(Part(run.name, first, View(run.dtype, stride, run.offsets)))
        first += len(run.offsets)
    return Element(placed.size, stride, first, tuple(parts))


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
        return _repeat(_place(kind.element, layout), kind.length, layout, kind.stride)
    if kind.columns == 1:
        return _vector(kind.dtype, kind.rows, layout)
    if not kind.row_major:
        return _repeat(_vector(kind.dtype, kind.rows, layout), kind.columns, layout, kind.matrix_stride)
    rows = _repeat(_vector(kind.dtype, kind.columns, layout), kind.rows, layout, kind.matrix_stride)
    offsets = rows.runs[0].offsets
    columns = (_Run(f"[{k}]", kind.dtype, offsets[k :: kind.columns]) for k in range(kind.columns))
    return rows._replace(runs=tuple(columns))


def _vector(dtype: DType, length: int, layout: Layout) -> _Placed:
    size = dtype.itemsize
    alignment = size if layout == "scalar" else size * (4 if length == 3 else length)
    return _Placed(size * length, alignment, (_Run("", dtype, tuple(range(0, size * length, size))),))


def _repeat(item: _Placed, length: int, layout: Layout, stride: int | None) -> _Placed:
    _check_width(item.width * length)
    stride = _stride(item, layout, stride)
    first = item.runs[0]
    if len(item.runs) == 1 and not first.name:
        offsets = tuple(k * stride + offset for k in range(length) for offset in first.offsets)
        runs: tuple[_Run, ...] = (first._replace(offsets=offsets),)
    else:
        runs = tuple(run.moved(k * stride, f"[{k}]") for k in range(length) for run in item.runs)
    return _Placed(stride * length, _extended(item.alignment, layout), runs)


def _place_struct(struct: Struct, layout: Layout) -> _Placed:
    if not struct.members:
        raise CaseError("a struct needs a member")
    runs: list[_Run] = []
    end, alignment, width = 0, 1, 0
    for name, kind, offset in struct.members:
        member = _place(kind, layout)
        width += member.width
        _check_width(width)
        if offset is None:
            offset = round_up(end, member.alignment)
        elif offset < end:
            raise CaseError(f"member {name} at byte {offset} overlaps the one before, which ends at {end}")
        runs += (run.moved(offset, name) for run in member.runs)
        end = offset + member.size
        alignment = max(alignment, member.alignment)
    alignment = _extended(alignment, layout)
    return _Placed(round_up(end, alignment), alignment, tuple(runs))
