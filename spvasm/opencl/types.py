"""OpenCL C's types and their layout. Pointers and `size_t` have 32 bits."""

from typing import Literal, NamedTuple, TypeGuard

Kind = Literal["bool", "int", "uint", "float"]
WIDTHS = (2, 3, 4, 8, 16)
LARGEST_ALIGNMENT = 128  # that of long16


class Type:
    """A size of 0 marks a type that no object can have: void, an image, a struct not yet defined."""

    def __init__(self, name: str, size: int = 0, align: int = 1) -> None:
        self.name = name
        self.size = size
        self.align = align
        self.depth = 0  # how deeply arrays and structs nest in it
        self.smallest_part = size  # the size of the smallest scalar in it

    def __str__(self) -> str:
        return self.name[:200]


class Number(Type):
    """A scalar or a vector. Each exists once, so `is` compares them."""

    def __init__(self, name: str, kind: Kind, bits: int, element: "Number | None" = None, count: int = 1):
        size = bits // 8 * (4 if count == 3 else count)
        super().__init__(name, size, size)
        self.smallest_part = bits // 8
        self.kind = kind
        self.bits = bits
        self.count = count
        self.element: Number = element or self
        self.is_float = kind == "float"
        self.lowest = -(1 << (bits - 1)) if kind == "int" else 0
        self.highest = self.lowest + (1 << bits) - 1
        self._widths: dict[int, Number] = {1: self}
        if element is None:
            self._widths |= {width: Number(f"{name}{width}", kind, bits, self, width) for width in WIDTHS}

    def times(self, count: int) -> "Number":
        """The type of `count` such elements."""
        return self.element._widths[count]

    def integer(self, signed: bool) -> "Number":
        """The integer type of the same shape."""
        return INTEGERS[signed, self.bits].times(self.count)


class Qualified(NamedTuple):
    type: Type
    space: str = ""  # global, local, constant or private; empty where the source names none
    const: bool = False
    volatile: bool = False
    align: int = 0  # from the `aligned` attribute


class Pointer(Type):
    def __init__(self, to: Qualified) -> None:
        self.to = to if to.space else to._replace(space="private")
        super().__init__(f"{self.to.space} {to.type}*", 4, 4)


class Array(Type):
    def __init__(self, element: Type, length: int | None) -> None:
        super().__init__(f"{element}[{length or ''}]", element.size * (length or 0), element.align)
        self.element = element
        self.length = length
        self.depth = element.depth + 1
        self.smallest_part = element.smallest_part


class Member(NamedTuple):
    declared: Qualified
    offset: int
    path: tuple[int, ...]  # its index among the fields, after those of the unnamed fields that hold it


class Record(Type):
    """A struct or a union."""

    def __init__(self, name: str, union: bool) -> None:
        super().__init__(name)
        self.union = union
        self.fields: list[Member] = []
        self.members: dict[str, Member] = {}


class Image(Type):
    def __init__(
        self, name: str, dim: str, dimensions: int, arrayed: bool, access: str = "read_only"
    ) -> None:
        super().__init__(name if access == "read_only" else f"{access} {name}")
        self.dim = dim  # SPIR-V's Dim
        self.dimensions = dimensions
        self.arrayed = arrayed
        self.readable = access != "write_only"
        self.writable = access != "read_only"


VOID = Type("void")
SAMPLER = Type("sampler_t")
BOOL = Number("bool", "bool", 8)
CHAR, UCHAR = Number("char", "int", 8), Number("uchar", "uint", 8)
SHORT, USHORT = Number("short", "int", 16), Number("ushort", "uint", 16)
INT, UINT = Number("int", "int", 32), Number("uint", "uint", 32)
LONG, ULONG = Number("long", "int", 64), Number("ulong", "uint", 64)
HALF, FLOAT, DOUBLE = Number("half", "float", 16), Number("float", "float", 32), Number("double", "float", 64)

INTEGERS = {
    (type.kind == "int", type.bits): type for type in (CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG)
}
NUMBERS = {
    scalar.times(count).name: scalar.times(count)
    for scalar in (*INTEGERS.values(), HALF, FLOAT, DOUBLE)
    for count in (1, *WIDTHS)
}
_IMAGES = (
    Image("image1d_t", "1D", 1, False),
    Image("image1d_array_t", "1D", 1, True),
    Image("image1d_buffer_t", "Buffer", 1, False),
    Image("image2d_t", "2D", 2, False),
    Image("image2d_array_t", "2D", 2, True),
    Image("image3d_t", "3D", 3, False),
)
NAMED: dict[str, Type] = {
    **NUMBERS,
    **{type.name: type for type in (VOID, BOOL, SAMPLER, *_IMAGES)},
    "_Bool": BOOL,
    **dict.fromkeys(("size_t", "uintptr_t", "cl_mem_fence_flags", "event_t"), UINT),
    **dict.fromkeys(("ptrdiff_t", "intptr_t", "memory_order", "memory_scope"), INT),
    # An atomic type is the plain one: only the atomic functions treat it differently.
    **{f"atomic_{type}": type for type in (INT, UINT, LONG, ULONG, FLOAT, DOUBLE)},
    **dict.fromkeys(("atomic_size_t", "atomic_uintptr_t"), UINT),
    **dict.fromkeys(("atomic_ptrdiff_t", "atomic_intptr_t", "atomic_flag"), INT),
}
WRITABLE_IMAGES = {
    (access, type.name): Image(type.name, type.dim, type.dimensions, type.arrayed, access)
    for access in ("write_only", "read_write")
    for type in _IMAGES
}


def same(a: Type, b: Type) -> bool:
    """Whether two types are one, `const` and `volatile` aside."""
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        return a.to.space == b.to.space and same(a.to.type, b.to.type)
    if isinstance(a, Array) and isinstance(b, Array):
        return a.length == b.length and same(a.element, b.element)
    return a is b


def is_vector(type: Type) -> TypeGuard[Number]:
    return isinstance(type, Number) and type.count > 1


def is_handle(type: Type) -> bool:
    return type is SAMPLER or isinstance(type, Image)


def padding_mask(type: Type) -> bytes:
    """For each byte of a type, 1 if it may stay unset when a value is complete, and 0 if not.

    These are a struct's padding, the fourth component of a 3-vector, and what only some members of a union
    cover.
    """
    if isinstance(type, Number):
        return bytes(type.count * type.element.size).ljust(type.size, b"\1")
    if isinstance(type, Array):
        return padding_mask(type.element) * (type.length or 0)
    if not isinstance(type, Record):
        return bytes(type.size)
    if type.union:
        masks = [padding_mask(field.declared.type).ljust(type.size, b"\1") for field in type.fields]
        return bytes(map(max, zip(*masks, strict=True)))
    mask = b""
    for field in type.fields:
        mask = mask.ljust(field.offset, b"\1") + padding_mask(field.declared.type)
    return mask.ljust(type.size, b"\1")
