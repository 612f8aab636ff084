"""What a SPIR-V module asks of the program that runs it. `spvasm.reflect` fills these in."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

DescriptorKind = Literal[
    "storage_buffer",
    "uniform_buffer",
    "storage_image",
    "sampled_image",
    "combined_image_sampler",
    "sampler",
    "storage_texel_buffer",
    "uniform_texel_buffer",
    "input_attachment",
    "acceleration_structure",
]


class Scalar(NamedTuple):
    kind: Literal["bool", "uint", "int", "float"]
    bits: int


class ImageType(NamedTuple):
    dim: str  # the Dim enumerant: 1D, 2D, 3D, Cube, Buffer...
    arrayed: bool
    multisampled: bool
    format: str  # the ImageFormat enumerant: Unknown, Rgba8, R32ui...
    sampled_type: Scalar
    depth: bool


class Dimension(NamedTuple):
    """One level of an array."""

    length: int  # 0 for a runtime array
    stride: int  # bytes from one element to the next


class Member(NamedTuple):
    """A scalar, vector, matrix or structure in a block, or an array of one of these."""

    name: str  # from OpMemberName, else empty
    offset: int  # bytes from the start of the enclosing structure
    size: int  # bytes up to the end of its last element; 0 for a runtime array
    dimensions: tuple[Dimension, ...]  # the outermost first; empty if it is no array
    scalar: Scalar | None  # None for a structure. A pointer is a 64-bit uint
    rows: int  # the components of a vector or of a matrix's column; else 1
    columns: int  # 1 unless it is a matrix
    matrix_stride: int  # bytes from one column to the next, or one row if `row_major`; else 0
    row_major: bool
    pointer: bool  # it holds a buffer's device address
    struct: "Struct | None"
    pointee: Scalar | None = None  # for a pointer to numbers that are all of one type


class Struct(NamedTuple):
    """A block, or a structure in one."""

    name: str  # of the type, from OpName, else empty
    size: int  # bytes up to the end of its last member, a runtime array counting as empty
    members: tuple[Member, ...]


class SpecConstant(NamedTuple):
    spec_id: int
    name: str  # from OpName, else empty
    scalar: Scalar
    default: bool | int | float  # a float that is not IEEE's 16-, 32- or 64-bit kind is given as its bits


class Descriptor(NamedTuple):
    set: int
    binding: int
    kind: DescriptorKind
    name: str  # from OpName, else empty
    length: int  # descriptors in the array: 1 for none, 0 for a runtime array
    size: int  # bytes of a block up to the end of its last member, a runtime array counting as empty
    image: ImageType | None
    writable: bool  # a storage resource that is not NonWritable
    measured: bool  # OpArrayLength may be asked of it, so the shader sees the size of the bound range
    atomic: bool  # an image that OpImageTexelPointer may be applied to
    block: Struct | None = None  # the layout of a uniform or storage buffer

    @property
    def slot(self) -> tuple[int, int]:
        return self.set, self.binding


class Attribute(NamedTuple):
    """An Input or Output variable, or one location of it."""

    location: int
    scalar: Scalar
    components: int


class EntryPoint(NamedTuple):
    name: str
    model: str  # the ExecutionModel enumerant: GLCompute, Vertex, Fragment...
    modes: Mapping[str, tuple[int, ...]]  # ExecutionMode enumerant → its operand words, of each use
    local_size: tuple[int, int, int] | None  # after specialization, by whichever means it is declared
    descriptors: tuple[Descriptor, ...]  # those that it statically uses
    push_constant_size: int  # bytes, 0 where it uses none
    workgroup_memory: int  # bytes of the Workgroup variables that it uses
    inputs: tuple[Attribute, ...]
    outputs: tuple[Attribute, ...]
    builtins: frozenset[str]  # BuiltIn enumerants of the variables and members that it accesses
    opcodes: frozenset[str]  # every opcode in its call tree, as OpName
    push_constants: Struct | None = None
    task_payload: int = 0  # bytes of the TaskPayloadWorkgroupEXT variable that it uses
    per_primitive: frozenset[int] = frozenset()  # the locations of its PerPrimitiveEXT inputs or outputs


class Reflection(NamedTuple):
    version: tuple[int, int]
    capabilities: frozenset[str]  # as declared, each under its main name in the grammar
    extensions: frozenset[str]
    entry_points: tuple[EntryPoint, ...]
    descriptors: tuple[Descriptor, ...]  # all that are declared, used or not
    specialization: Mapping[int, Scalar]  # SpecId → type
    # Vulkan ties features to uses that no capability covers:
    subgroup_types: frozenset[Scalar]  # component types of what OpGroupNonUniform* return or compare
    atomics: frozenset[tuple[str, str, Scalar]]  # opcode, storage class of the pointer, type
    initializes_workgroup_memory: bool
    constants: tuple[SpecConstant, ...] = ()  # in the order of their SpecId
