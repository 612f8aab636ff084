"""The commands that fill and probe buffers and push constants."""

import re
from typing import get_args

from spvasm.interface import DescriptorKind
from spvasm.numbers import round_up
from vkrunner.casefiles.common.data import (
    DataType,
    expect_values,
    numeric_type,
    parse_elements,
)
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.vkscript.script import Buffer, Script
from vkrunner.data import glsl
from vkrunner.data.contents import Combined
from vkrunner.data.layout import Layout, Numeric
from vkrunner.data.scalars import SCALARS
from vkrunner.data.values import Bytes, Raw
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Binding, Slot
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Relation, Write

MAX_PUSH_BYTES = 1 << 12

_KINDS: dict[str, DescriptorKind] = {"ssbo": "storage_buffer", "ubo": "uniform_buffer"}
_LAYOUTS: dict[str, Layout] = {"std140": "std140", "std430": "std430"}
_RELATIONS: dict[str, Relation] = {**{sign: sign for sign in get_args(Relation)}, "~=": "=="}
SCALAR_NAMES = {
    **glsl.SCALAR_NAMES,
    "float16_t": "f16",
    **{f"{name}{bits}_t": f"{name[0]}{bits}" for name in ("int", "uint") for bits in (8, 16, 64)},
}
_TYPES = {name: (scalar, 1, 1) for name, scalar in SCALAR_NAMES.items()} | {
    prefix + name: (scalar, rows, columns)
    for prefix, scalar in glsl.PREFIXES.items()
    for name, (rows, columns) in glsl.SHAPES.items()
    if columns == 1 or scalar[0] == "f"
}


def _default_layout(target: str) -> Layout:
    return "std140" if target == "ubo" else "std430"


def _set_layout(script: Script, line: Line, target: str) -> None:
    layout, is_row_major = _default_layout(target), False
    while line.peek():
        word = line.choice("layout", (*_LAYOUTS, "row_major", "column_major"))
        if word in _LAYOUTS:
            layout = _LAYOUTS[word]
        else:
            is_row_major = word == "row_major"
    script.layouts[target] = layout, is_row_major


def _read_type(script: Script, line: Line, target: str) -> DataType:
    scalar, rows, columns = line.lookup("type", _TYPES)
    layout, is_row_major = script.layouts.get(target, (_default_layout(target), False))
    if script.dialect.is_amber and columns == 1:  # Amber does not round their stride up to 16
        layout = "std430"
    return numeric_type(Numeric(SCALARS[scalar], rows, columns, is_row_major and columns > 1), layout)


def _read_slot(line: Line) -> Slot:
    match = re.fullmatch(r"(?:([0-9]{1,9}):)?([0-9]{1,9})", line.word("a binding"))
    if match is None:
        line.fail("expected a binding, or a set and a binding such as 1:0")
    return int(match[1] or 0), int(match[2])


def _read_buffer(script: Script, line: Line, target: str) -> Buffer:
    slot = _read_slot(line)
    buffer = script.buffers.setdefault(
        slot, Buffer(f"{target} {slot[0]}:{slot[1]}", line.where, _KINDS[target])
    )
    if buffer.kind != _KINDS[target]:
        line.fail(f"that binding is already {buffer.name}")
    return buffer


def _read_data(script: Script, line: Line, kind: DataType) -> tuple[int, Bytes]:
    offset = line.integer("the offset")
    if not line.peek():
        line.fail("there are no values to store")
    data = parse_elements(line.rest(), kind, line.where, line.notation).to_bytes()
    if script.dialect.is_amber:
        return offset, data
    # VkRunner leaves the bytes after the last value alone.
    last = max(part.view.components[-1] + part.view.dtype.itemsize for part in kind.element.parts)
    return offset, data[: len(data) - kind.stride + last]


def _write(script: Script, line: Line, buffer: Buffer, target: str) -> None:
    kind = _read_type(script, line, target)
    offset, data = _read_data(script, line, kind)
    patch = Raw(data.view(kind.element.parts[0].view.dtype), offset)
    buffer.size = max(buffer.size, offset + len(data))
    buffer.first_type = buffer.first_type or kind
    if script.steps:
        script.steps.append(Write(line.where, buffer.name, patch))
    else:
        buffer.initial.append(patch)


def set_buffer(script: Script, line: Line) -> None:
    target = line.words[0]
    if line.accept("layout"):
        return _set_layout(script, line, target)
    buffer = _read_buffer(script, line, target)
    if line.accept("subdata"):
        _write(script, line, buffer, target)
    else:
        buffer.elements = max(buffer.elements, line.integer("subdata or the size"))


def set_push(script: Script, line: Line) -> None:
    if line.accept("layout"):
        return _set_layout(script, line, "push")
    offset, data = _read_data(script, line, _read_type(script, line, "push"))
    end = offset + len(data)
    if end > MAX_PUSH_BYTES:
        line.fail(f"push constants reach to byte {end}; the limit is {MAX_PUSH_BYTES}")
    push = script.push.ljust(round_up(end, 4), b"\0")
    script.push = push[:offset] + data.tobytes() + push[end:]


def set_uniform(script: Script, line: Line) -> None:
    if line.accept("ubo"):
        _write(script, line, _read_buffer(script, line, "ubo"), "ubo")
    else:
        set_push(script, line)


def probe_buffer(script: Script, line: Line) -> None:
    kind = _read_type(script, line, "ssbo")
    slot = _read_slot(line)
    if slot not in script.buffers:
        line.fail(f"no earlier command gives binding {slot[0]}:{slot[1]} a size or data")
    buffer, dialect = script.buffers[slot], script.dialect
    buffer.first_type = buffer.first_type or kind
    offset = line.integer("the offset")
    operator = line.choice("comparison", _RELATIONS)
    if operator == "~=":
        for_floats = tuple(script.tolerances) or (dialect.fuzzy_tolerance,)
    else:
        for_floats = dialect.equality if operator in ("==", "!=") else ()
    for_integers = script.tolerances if operator == "~=" and dialect.is_amber else []
    checks = expect_values(line, buffer.name, kind, offset, _RELATIONS[operator], for_floats, for_integers)
    if (count := sum(check.count for check in checks)) % kind.width:
        line.fail(f"{count} values are not a whole number of elements of {kind.width}")
    script.flush(*checks)


def finish_buffers(script: Script) -> None:
    """Fix the sizes, now that no command can add to them."""
    for slot, buffer in script.buffers.items():
        unit = buffer.first_type.stride if script.dialect.is_amber and buffer.first_type else 1
        size = max(buffer.size, buffer.elements * unit)
        if not size:
            raise CaseError(f"{buffer.name} is empty", buffer.where)
        content = Combined(tuple(buffer.initial), over_zeros=True)
        element = buffer.first_type.element if buffer.first_type else None
        script.resources[buffer.name] = Resource(buffer.name, size, buffer.where, content, element=element)
        script.bindings[slot] = (Binding(buffer.name, kind=buffer.kind, size=size),)
