"""The members of blocks, placed as their Offset and stride decorations say."""

from spvasm.errors import Error
from spvasm.interface import Dimension, Member, Scalar, Struct
from spvasm.reflection.index import Index
from spvasm.reflection.types import ARRAYS, MAX_NESTED_ARRAYS, POINTERS, VECTORS, Types

# Structures that each hold the last one twice would otherwise take for ever to print or compare.
_MAX_MEMBERS = 1 << 20
_ADDRESS = Scalar("uint", 64)


class Blocks:
    def __init__(self, index: Index, types: Types) -> None:
        self.index = index
        self.types = types
        self._structs: dict[int, Struct] = {}
        self._nested_members: dict[int, int] = {}  # by structure: its members, theirs, and so on
        self._only_scalars: dict[int, Scalar | None] = {}

    def as_struct(self, type_id: int) -> Struct:
        """A structure; for any other type, a structure of just that member."""
        if self.types.get(type_id)[0] == "OpTypeStruct":
            return self.struct(type_id)
        member = self._member(type_id, 0, type_id)
        return Struct("", member.size, (member,))

    def struct(self, type_id: int) -> Struct:
        if type_id not in self._structs:
            self._nested_members[type_id] = 0
            members, size = [], 0
            for number, member_type in enumerate(self.types.get(type_id)[1]):
                member = self._member(type_id, number, member_type)
                members.append(member)
                size = max(size, member.offset + member.size)
            if self._nested_members[type_id] > _MAX_MEMBERS:
                raise Error(f"a block has more than {_MAX_MEMBERS} members, counting nested ones")
            self._structs[type_id] = Struct(self.index.name(type_id), size, tuple(members))
        return self._structs[type_id]

    def _member(self, parent: int, number: int, type_id: int) -> Member:
        index, types = self.index, self.types
        arrays: list[tuple[int, int | None]] = []  # length and stride, the outermost first
        op, operands = types.get(type_id)
        while op in ARRAYS:
            if len(arrays) == MAX_NESTED_ARRAYS:
                raise Error(f"arrays nest more than {MAX_NESTED_ARRAYS} deep")
            arrays.append((types.count(op, operands), index.decoration("ArrayStride", type_id)))
            type_id = operands[0]
            op, operands = types.get(type_id)

        rows, columns, matrix_stride, row_major, struct, scalar = 1, 1, 0, False, None, None
        if op == "OpTypeStruct":
            struct = self.struct(type_id)
            size = struct.size
        else:
            scalar = _ADDRESS if op in POINTERS else types.scalar(type_id)
            size = scalar.bits // 8 if scalar else 0
        if op in VECTORS:
            rows = types.count(op, operands)
            size *= rows
        elif op == "OpTypeMatrix":
            rows, columns = types.count(*types.get(operands[0])), operands[1]
            row_major = index.has("RowMajor", parent, number)
            vectors, vector_size = (rows, columns * size) if row_major else (columns, rows * size)
            matrix_stride = index.decoration("MatrixStride", parent, number) or vector_size
            size = (vectors - 1) * matrix_stride + vector_size

        dimensions: tuple[Dimension, ...] = ()
        for length, declared_stride in reversed(arrays):
            stride = declared_stride or size
            dimensions = (Dimension(length, stride), *dimensions)
            size = (length - 1) * stride + size if length else 0

        counts = self._nested_members
        counts[parent] = counts.get(parent, 0) + 1 + counts.get(type_id, 0)
        name, offset = index.member_name(parent, number), index.decoration("Offset", parent, number) or 0
        pointer = op in POINTERS
        member = Member(
            name, offset, size, dimensions, scalar, rows, columns, matrix_stride, row_major, pointer, struct
        )
        return member._replace(pointee=self._only_scalar(operands[1])) if op == "OpTypePointer" else member

    def _only_scalar(self, type_id: int) -> Scalar | None:
        if type_id not in self._only_scalars:
            scalars, pending, seen = set(), [type_id], {type_id}
            for each in pending:
                op, operands = self.types.get(each)
                inner = set(operands if op == "OpTypeStruct" else operands[:1] if op in ARRAYS else ())
                if not inner:
                    scalars.add(self.types.scalar(each))
                pending += inner - seen
                seen |= inner
            self._only_scalars[type_id] = scalars.pop() if len(scalars) == 1 else None
        return self._only_scalars[type_id]
