"""The blocks that a module declares, as the types of a case."""

import re
from dataclasses import replace

from spvasm import interface
from vkrunner.data.layout import ArrayOf, Member, Numeric, Struct, Type
from vkrunner.data.scalars import SCALARS, DType


def scalar_type(scalar: interface.Scalar) -> DType:
    """A Boolean is a word, and a float that NumPy lacks stands as its bits."""
    if scalar.kind == "bool":
        return SCALARS["u32"]
    return SCALARS.get(f"{scalar.kind[0]}{scalar.bits}") or SCALARS[f"u{scalar.bits}"]


def block_type(block: interface.Struct) -> Struct:
    """With every offset and stride stated, and its members in the order of their offsets."""
    members: dict[str, Member] = {}
    for number, member in sorted(enumerate(block.members), key=lambda entry: entry[1].offset):
        name = re.sub(r"\W", "_", member.name, flags=re.ASCII)
        # `file` and `cycle` are keys for values, and cannot name a member.
        if not name.isidentifier() or name in ("file", "cycle"):
            name = f"m{number}"
        while name in members:
            name += "_"
        members[name] = Member(name, _member_type(member), member.offset)
    return Struct(tuple(members.values()), block.name)


def _member_type(member: interface.Member) -> Type:
    kind: Type
    if member.struct:
        kind = block_type(member.struct)
    else:
        assert member.scalar is not None
        kind = Numeric(scalar_type(member.scalar), member.rows, member.columns)
        if member.columns > 1:
            kind = replace(kind, row_major=member.row_major, matrix_stride=member.matrix_stride or None)
    for length, stride in reversed(member.dimensions):
        kind = ArrayOf(kind, length or None, stride or None)
    return kind
