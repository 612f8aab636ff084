"""The names of types, and `structs`."""

import re
from dataclasses import replace
from functools import cache
from typing import get_args

from vkrunner.casefiles.yaml.keys import KEYS
from vkrunner.casefiles.yaml.nodes import Node, refuse
from vkrunner.casefiles.yaml.numbers import flag, optional_integer
from vkrunner.data.layout import ArrayOf, Element, Layout, Member, Numeric, Struct, Type, lay_out
from vkrunner.data.scalars import SCALARS

MAX_NESTING = 16

_ARRAY = r"([^\[\]]*)((?:\[\])?(?:\[0*[1-9]\d{0,8}\]){0,8})"
_SCALARS = {name: Numeric(dtype) for name, dtype in SCALARS.items()}


@cache
def numerics() -> dict[str, Numeric]:
    """Every scalar, vector and matrix by name. Most cases name only the likes of `u32`, and never ask."""
    from vkrunner.data import glsl

    names = dict(_SCALARS)
    names |= {name: names[scalar] for name, scalar in glsl.SCALAR_NAMES.items()}
    for prefix, scalar in glsl.PREFIXES.items():
        for shape, size in glsl.SHAPES.items():
            names[prefix + shape] = names[f"{shape}<{scalar}>"] = Numeric(SCALARS[scalar], *size)
    return names


class Types:
    def __init__(self, structs: dict[str, Node]) -> None:
        self._declared = structs
        self._structs: dict[str, Struct] = {}
        self._depths: dict[Type, int] = {}
        self._open: list[str] = []
        for name, node in structs.items():
            if name in numerics():
                raise node.error(f"a struct cannot be called {name}")
            self._struct(name, node)

    def element(self, fields: dict[str, Node]) -> Element:
        """What the key `type` and the keys of its layout describe."""
        layout: Layout = (
            fields["layout"].choice(get_args(Layout), "layout") if "layout" in fields else "std430"
        )
        kind = self._type(fields)
        return lay_out(kind, layout, fields["type"].where, optional_integer(fields, "stride", 1))

    def _type(self, fields: dict[str, Node]) -> Type:
        node = fields["type"]
        kind: Type | None = _SCALARS.get(node.text()) or numerics().get(node.text())
        lengths = []
        if kind is None:
            array = re.fullmatch(_ARRAY, node.text().replace(" ", ""))
            if array is None or not (array[1] in numerics() or array[1] in self._declared):
                raise node.unknown("type", [*self._declared, *numerics()])
            kind = numerics().get(array[1]) or self._struct(array[1], node)
            lengths = re.findall(r"\[(\d*)\]", array[2])
        if isinstance(kind, Numeric) and kind.columns > 1:
            stride = optional_integer(fields, "matrix_stride", 1)
            kind = replace(kind, row_major=flag(fields, "row_major"), matrix_stride=stride)
        else:
            refuse(fields, "row_major matrix_stride", "is only for matrices")
        for length in reversed(lengths):
            kind = ArrayOf(kind, int(length) if length else None)
        return kind

    def _struct(self, name: str, use: Node) -> Struct:
        if name in self._open:
            raise use.error(f"the struct {name} contains itself")
        if name not in self._structs and len(self._open) < MAX_NESTING:
            self._open.append(name)
            members = tuple(self._member(*entry) for entry in self._declared[name].table().items())
            self._open.pop()
            struct = self._structs[name] = Struct(members, name)
            self._depths[struct] = 1 + max((self._depth(member.type) for member in members), default=0)
        if name not in self._structs or self._depths[self._structs[name]] > MAX_NESTING:
            raise use.error(f"structs may nest at most {MAX_NESTING} deep")
        return self._structs[name]

    def _depth(self, kind: Type) -> int:
        while isinstance(kind, ArrayOf):
            kind = kind.element
        return self._depths.get(kind, 0)

    def _member(self, name: str, node: Node) -> Member:
        if not name.isidentifier() or name in KEYS["values"]:
            raise node.error(f"a member cannot be called '{name}'")
        fields = node.short_for("member", "type")
        kind = self._type(fields)
        if isinstance(kind, ArrayOf):
            kind = replace(kind, stride=optional_integer(fields, "stride", 1))
        else:
            refuse(fields, "stride", "is only for arrays")
        return Member(name, kind, optional_integer(fields, "offset"))
