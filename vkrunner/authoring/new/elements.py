"""The types of a new case's buffers: they lie as the shader's do, and state as few offsets as they can."""

from contextlib import suppress
from dataclasses import replace

from spvasm import interface
from vkrunner.casefiles.yaml.writer.types import can_spell
from vkrunner.data.blocks import block_type
from vkrunner.data.layout import (
    MAX_COMPONENTS,
    ArrayOf,
    Element,
    Layout,
    Member,
    Numeric,
    Struct,
    Type,
    lay_out,
)
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import CaseError

_LAYOUTS: tuple[Layout, ...] = ("std430", "std140", "scalar")
WORDS = lay_out(Numeric(SCALARS["u32"]), "std430", None)


def _stripped(kind: Type, keeps_offsets: bool = False) -> Type:
    """Without offsets and strides. With `keeps_offsets`, without only the strides that YAML cannot say."""
    if isinstance(kind, ArrayOf):
        return ArrayOf(_stripped(kind.element, keeps_offsets), kind.length)
    if isinstance(kind, Numeric):
        return kind if keeps_offsets else replace(kind, matrix_stride=None)
    members = []
    for name, member_type, offset in kind.members:
        plain = _stripped(member_type, keeps_offsets)
        if keeps_offsets and isinstance(plain, ArrayOf) and isinstance(member_type, ArrayOf):
            plain = replace(plain, stride=member_type.stride)
        members.append(Member(name, plain, offset if keeps_offsets else None))
    return Struct(tuple(members), kind.name)


def plainest_element(kind: Type, stride: int | None = None) -> Element | None:
    """The element that lies as `kind` does and states the least. None if YAML cannot say it."""

    def places(element: Element) -> object:
        tail = element.tail and (places(element.tail), element.tail.stride)
        return [(part.view.offset, part.view.components) for part in element.parts], tail

    with suppress(CaseError):  # members that overlap, or too many
        wanted = places(lay_out(kind, "scalar", None, stride))
        for plain in filter(can_spell, (_stripped(kind), _stripped(kind, keeps_offsets=True))):
            for layout in _LAYOUTS:
                with suppress(CaseError):
                    element = lay_out(plain, layout, None, stride)
                    if places(element) == wanted:
                        return element
    return None


def block_element(block: interface.Struct, length: int) -> tuple[Element, int]:
    """The type of a buffer that holds a block, and its count. `length` is for a runtime array."""
    struct = block_type(block)
    *others, last = struct.members
    array = last.type if isinstance(last.type, ArrayOf) else None
    element, count = None, (array.length or length) if array else 1
    if array and not others and not last.offset:
        element = plainest_element(array.element, array.stride)
    elif array and (array.length is None or array.length > MAX_COMPONENTS // 16):
        open_ended = last._replace(type=replace(array, length=None))
        element = plainest_element(Struct((*others, open_ended), struct.name))
    else:
        element, count = plainest_element(struct), 1
    if element:
        return element, count
    size = block.size + (length * (array.stride or 0) if array and array.length is None else 0)
    return WORDS, -(-size // 4)
