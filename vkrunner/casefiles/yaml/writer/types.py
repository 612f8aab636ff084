"""Types as the keys `type`, `layout` and the rest, and the `structs` that they need."""

from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.yaml.keys import KEYS
from vkrunner.casefiles.yaml.types import MAX_NESTING, numerics
from vkrunner.casefiles.yaml.writer.text import Fields, Item
from vkrunner.data.layout import ArrayOf, Element, Member, Numeric, Struct, Type, lay_out
from vkrunner.data.scalars import type_name
from vkrunner.data.values import View


def _numeric_name(kind: Numeric) -> str:
    scalar = type_name(kind.dtype)
    if kind.rows == 1:
        return scalar
    if kind.columns == 1:
        shape = f"vec{kind.rows}"
    else:
        shape = f"mat{kind.rows}" if kind.columns == kind.rows else f"mat{kind.columns}x{kind.rows}"
    return shape if scalar == "f32" else f"{shape}<{scalar}>"


def can_spell(kind: Type | None, is_member: bool = False, depth: int = 0) -> bool:
    """Whether YAML has words for a type. Only the outermost array of a member can state a stride."""
    if isinstance(kind, ArrayOf):
        return (is_member or kind.stride is None) and can_spell(kind.element, False, depth)
    if isinstance(kind, Struct):
        return depth < MAX_NESTING and all(
            name.isidentifier() and name not in KEYS["values"] and can_spell(member_type, True, depth + 1)
            for name, member_type, _ in kind.members
        )
    return kind is not None and kind.rows <= 4


def element_of_view(view: View) -> Element:
    """A type whose components lie where those of the view do, counting from its first."""
    size, scalar = view.dtype.itemsize, Numeric(view.dtype)
    offsets = [offset - view.components[0] for offset in view.components]
    # Most views are rows of adjacent components with one stride between the rows, as a matrix is.
    for width in range(1, min(len(offsets), 4) + 1):
        stride, spare = divmod(view.stride * width, len(offsets))
        regular = [k // width * stride + k % width * size for k in range(len(offsets))]
        if not spare and len(offsets) % width == 0 and offsets == regular:
            return lay_out(Numeric(view.dtype, width), "std430", None, stride)
    members = tuple(Member(f"c{number}", scalar, offset) for number, offset in enumerate(offsets))
    return lay_out(Struct(members, "Components"), "scalar", None, view.stride)


class TypeWriter:
    def __init__(self) -> None:
        self.structs: Fields = {}
        self._names = Names("|".join(name for name in numerics() if name.isidentifier()))

    def element(self, element: Element) -> Fields:
        """The key `type` and the keys of its layout. The type must pass `can_spell`."""
        assert element.type is not None
        fields = self._type(element.type)
        if element.layout != "std430":
            fields["layout"] = element.layout
        if element.stride != lay_out(element.type, element.layout, None).stride:
            fields["stride"] = element.stride
        return fields

    def _type(self, kind: Type) -> Fields:
        lengths = ""
        while isinstance(kind, ArrayOf):
            lengths += f"[{kind.length or ''}]"
            kind = kind.element
        if isinstance(kind, Struct):
            return {"type": self._struct(kind) + lengths}
        fields: Fields = {"type": _numeric_name(kind) + lengths}
        if kind.row_major:
            fields["row_major"] = True
        if kind.matrix_stride:
            fields["matrix_stride"] = kind.matrix_stride
        return fields

    def _struct(self, struct: Struct) -> str:
        name = self._names.of(struct, struct.name or "Struct")
        if name not in self.structs:
            self.structs[name] = {member.name: self._member(member) for member in struct.members}
        return name

    def _member(self, member: Member) -> Item:
        fields = self._type(member.type)
        if member.offset is not None:
            fields["offset"] = member.offset
        if isinstance(member.type, ArrayOf) and member.type.stride:
            fields["stride"] = member.type.stride
        return fields if len(fields) > 1 else fields["type"]
