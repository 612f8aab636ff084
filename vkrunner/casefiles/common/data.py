"""Buffers of typed elements: their types, their contents, and checks of their values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile

import numpy as np

from spvasm.records import record
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.common.numbers import Notation, parse_array
from vkrunner.data.contents import Combined, Store
from vkrunner.data.formats import Format, plain_format
from vkrunner.data.layout import Element, Layout, Numeric, Part, lay_out
from vkrunner.data.scalars import SCALARS, DType
from vkrunner.data.values import Array, Bytes, Content, Listed, Values, View
from vkrunner.errors import CaseError, Location
from vkrunner.model.steps import ExpectValues, Relation, Tolerance

# What Amber allows between floats that it calls equal.
AMBER_EPSILON = Tolerance(relative=1e-8)


@record(frozen=True)
class DataType:
    element: Element
    rows: int  # of a vector or of a matrix's column. A script gives one tolerance for each row
    format: Format | None = None  # None for matrices and structs

    @property
    def stride(self) -> int:
        return self.element.stride

    @property
    def width(self) -> int:
        return self.element.width

    def spaced(self, stride: int) -> "DataType":
        parts = tuple(part._replace(view=replace(part.view, stride=stride)) for part in self.element.parts)
        return replace(self, element=replace(self.element, stride=stride, parts=parts))

    def tight(self) -> "DataType":
        """As texels, which have no padding."""
        return self.spaced(self.format.size) if self.format and self.format.size != self.stride else self


@cache
def numeric_type(kind: Numeric, layout: Layout) -> DataType:
    format = plain_format(kind.dtype, kind.rows) if kind.columns == 1 else None
    return DataType(lay_out(kind, layout, None), kind.rows, format)


@cache
def format_type(format: Format) -> DataType:
    """A texel as the codes of its channels, in their order in memory.

    Three channels are padded to four, as a vector is. A packed format is one word.
    """
    fields = sorted(format.fields, key=lambda field: field.offset)
    if "_PACK" in format.name or not all(field.is_whole for field in fields):
        kind = Numeric(SCALARS.get(f"u{8 * format.size}", SCALARS["u16"]))
        return replace(
            numeric_type(replace(kind, rows=format.size // kind.dtype.itemsize), "scalar"), format=format
        )
    if len({field.storage for field in fields}) == 1:
        return replace(numeric_type(Numeric(fields[0].storage, len(fields)), "std430"), format=format)
    parts = tuple(
        Part(field.channel, number, View(field.storage, format.size, (field.offset // 8,)))
        for number, field in enumerate(fields)
    )
    return DataType(Element(format.size, format.size, len(parts), parts), len(parts), format)


def parse_parts(
    words: list[str], kind: DataType, where: Location, notation: Notation, half: DType = SCALARS["f16"]
) -> list[Array]:
    """The values of each part that the words reach. Half floats are read as `half`."""
    parts = list(takewhile(lambda part: part.first < len(words), kind.element.parts))
    if len(kind.element.parts) == 1:
        columns = [words] * len(parts)
    else:
        table, starts = np.array(words, object), np.arange(0, len(words), kind.width)[:, None]
        places = ((starts + part.first + np.arange(len(part.view.components))).ravel() for part in parts)
        columns = [table[place[place < len(words)]].tolist() for place in places]
    dtypes = (half if part.view.dtype == SCALARS["f16"] else part.view.dtype for part in parts)
    return [
        parse_array(column, dtype, where, notation) for column, dtype in zip(columns, dtypes, strict=True)
    ]


def parse_elements(words: list[str], kind: DataType, where: Location, notation: Notation) -> "Elements":
    count, spare = divmod(len(words), kind.width)
    arrays = parse_parts(words, kind, where, notation)
    if spare:
        raise CaseError(f"{len(words)} values are not a whole number of elements of {kind.width}", where)
    return Elements(kind, tuple(map(Listed, arrays)), count)


@record(frozen=True)
class Elements:
    """The values of `count` elements, as a script gives them."""

    kind: DataType
    values: tuple[Values, ...]  # of each part
    count: int

    def content(self, size: int) -> Content:
        """For a resource of `size` bytes: as many elements as fit, with zeros between and after them."""
        count = min(self.count, size // self.kind.stride)
        stores = tuple(
            Store(part.view, 0, count * len(part.view.components), values)
            for part, values in zip(self.kind.element.parts, self.values, strict=False)
        )
        stored = sum(store.count * store.view.dtype.itemsize for store in stores)
        return Combined(stores, over_zeros=stored < size)

    def to_bytes(self) -> Bytes:
        data = np.empty(self.count * self.kind.stride, np.uint8)
        self.content(len(data))(data)
        return data


def expect_values(
    line: Line,
    resource: str,
    kind: DataType,
    offset: int,
    relation: Relation,
    for_floats: Sequence[Tolerance] = (),
    for_integers: Sequence[Tolerance] = (),
) -> list[ExpectValues]:
    """Checks of the line's remaining words, from byte `offset`. Tolerances are by row, and repeat."""
    if not line.peek():
        line.fail("there are no values to compare")
    # An expected half float is kept as a 32-bit one, since rounding it would move a bound or the middle of a
    # tolerance. Only VkRunner's comparisons without a tolerance round it, as VkRunner does.
    half = SCALARS["f32" if for_floats or line.notation is Notation.AMBER else "f16"]
    arrays = parse_parts(line.rest(), kind, line.where, line.notation, half)
    index, shift = divmod(offset, kind.stride)
    steps = []
    for (name, first, view, member_type), array in zip(kind.element.parts, arrays, strict=False):
        by_row = for_floats if view.dtype.kind == "f" else for_integers
        width = len(view.components)
        tolerances = tuple(by_row)
        if len(by_row) > 1:
            tolerances = tuple(by_row[min((first + k) % kind.rows, len(by_row) - 1)] for k in range(width))
        view = replace(view, offset=shift) if shift else view
        steps.append(
            ExpectValues(
                line.where,
                resource,
                view,
                index * width,
                len(array),
                Listed(array),
                relation,
                tolerances,
                name,
                member_type=member_type,
            )
        )
    return steps
