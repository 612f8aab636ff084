"""Data types and STRUCT."""

import re
from dataclasses import replace

from spvasm.errors import quoted, suggestion
from vkrunner.casefiles.amber.script import Script, new_name
from vkrunner.casefiles.amber.spelling import AMBER_SCALARS
from vkrunner.casefiles.common.data import DataType, format_type, numeric_type
from vkrunner.casefiles.common.line import Line
from vkrunner.data.formats import find_format
from vkrunner.data.layout import ArrayOf, Layout, Member, Numeric, Struct, Type, lay_out
from vkrunner.data.scalars import SCALARS, DType

MAX_STRUCT_DEPTH = 32

_NUMERIC = re.compile(r"(?:vec([234])<(\w+)>|mat([234])x([234])<(\w+)>|(\w+))(\[\])?")
_LAYOUTS: dict[str, Layout] = {"STD140": "std140", "STD430": "std430"}


def read_scalar_type(line: Line) -> DType:
    return SCALARS[line.lookup("scalar type", AMBER_SCALARS)]


def _numeric(script: Script, line: Line, name: str) -> tuple[Numeric, bool]:
    """The type, and whether it is an array."""
    if match := _NUMERIC.fullmatch(name):
        length, of_vector, columns, rows, of_matrix, alone, brackets = match.groups()
        if scalar := AMBER_SCALARS.get(of_vector or of_matrix or alone):
            return Numeric(SCALARS[scalar], int(length or rows or 1), int(columns or 1)), bool(brackets)
    known = [*AMBER_SCALARS, *script.structs, "vec4<float>", "mat4x4<float>"]
    line.fail(f"unknown data type {quoted(name)}{suggestion(name, known)}")


def read_format(line: Line) -> DataType:
    return format_type(find_format(line.word("a format"), line.where))


def read_data_type(script: Script, line: Line) -> DataType:
    """A type, and the layout after it."""
    name = line.word("a data type")
    layout = _LAYOUTS[line.word("a layout")] if line.peek() in _LAYOUTS else "std430"
    if name in script.structs:
        element = lay_out(script.structs[name][0], layout, line.where)
        return DataType(element, element.width)
    if name.isupper():
        return format_type(find_format(name, line.where))
    kind, is_array = _numeric(script, line, name)
    # Amber rounds the stride up to 16 only where the type has brackets or columns.
    return numeric_type(kind, layout if is_array or kind.columns > 1 else "std430")


def declare_struct(script: Script, line: Line) -> None:
    name = new_name(line, "struct", script.structs)
    stride = line.integer("the stride", 1) if line.accept("STRIDE") else None
    members: dict[str, Member] = {}
    depth = 1
    for member_line in script.source.block(line):
        if member_line.peek() in script.structs:
            depth = max(depth, script.structs[member_line.peek()][1] + 1)
        member = _read_member(script, member_line, members)
        members[member.name] = member
    if depth > MAX_STRUCT_DEPTH:
        line.fail(f"structs nest more than {MAX_STRUCT_DEPTH} deep")
    struct = Struct(tuple(members.values()), name)
    script.structs[name] = (ArrayOf(struct, 1, stride) if stride else struct), depth


def _read_member(script: Script, line: Line, earlier: dict[str, Member]) -> Member:
    type_name = line.word("a data type")
    name = new_name(line, "member", earlier)
    given = {
        key: line.integer("a number of bytes")
        for key in line.options(("OFFSET", "ARRAY_STRIDE", "MATRIX_STRIDE"))
    }
    line.finish()
    kind: Type
    if type_name in script.structs:
        kind = script.structs[type_name][0]
    else:
        kind, is_array = _numeric(script, line, type_name)
        if kind.columns > 1:
            kind = replace(kind, matrix_stride=given.pop("MATRIX_STRIDE", None))
        if is_array:
            kind = ArrayOf(kind, 1, given.pop("ARRAY_STRIDE", None))
    offset = given.pop("OFFSET", None)
    if given:
        line.fail(f"a {type_name} has no {' or '.join(given)}")
    return Member(name, kind, offset)
