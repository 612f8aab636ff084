"""What a type is made of, and the bytes and locations that it takes."""

from collections.abc import Iterator

from spvasm.binary import Words
from spvasm.errors import Error
from spvasm.interface import Attribute, ImageType, Scalar
from spvasm.reflection.constants import Constants
from spvasm.reflection.index import Index, name_of

_ARRAYS = ("OpTypeArray", "OpTypeRuntimeArray")
_POINTERS = ("OpTypePointer", "OpTypeUntypedPointerKHR")
_VECTORS = ("OpTypeVector", "OpTypeVectorIdEXT")
_MADE_OF_SCALARS = (*_VECTORS, "OpTypeMatrix", "OpTypeCooperativeMatrixKHR", "OpTypeCooperativeMatrixNV")
_MAX_NESTED_ARRAYS = 255
_MAX_LOCATIONS = 4096


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class Types:
    def __init__(self, index: Index, constants: Constants) -> None:
        self.index = index
        self.constants = constants
        self._sizes: dict[tuple[int, int, bool], int] = {}
        self._std430: dict[int, tuple[int, int]] = {}

    def get(self, type_id: int) -> tuple[str, Words]:
        """A type's opcode, and its operands after the result."""
        definition = self.index.definitions[type_id]
        return name_of("Op", definition[0] & 0xFFFF), definition[2:]

    def scalar(self, type_id: int) -> Scalar | None:
        """The type itself, or that of its components. A Boolean counts as 32 bits."""
        name, operands = self.get(type_id)
        if name == "OpTypeInt":
            return Scalar("int" if operands[1] else "uint", operands[0])
        if name == "OpTypeFloat":
            return Scalar("float", operands[0])
        if name in _MADE_OF_SCALARS:
            return self.scalar(operands[0])
        return Scalar("bool", 32) if name == "OpTypeBool" else None

    def _count(self, name: str, operands: Words) -> int:
        """The elements of an array, the components of a vector or the columns of a matrix."""
        if name == "OpTypeRuntimeArray":
            return 0
        return (
            operands[1] if name in ("OpTypeVector", "OpTypeMatrix") else self.constants.integer(operands[1])
        )

    def without_arrays(self, type_id: int) -> tuple[int, int, int]:
        """The innermost element's type, the number of such elements, and the number of dimensions."""
        length = 1
        for depth in range(_MAX_NESTED_ARRAYS + 1):
            name, operands = self.get(type_id)
            if name not in _ARRAYS:
                return type_id, length, depth
            type_id, length = operands[0], length * self._count(name, operands)
        raise Error(f"arrays nest more than {_MAX_NESTED_ARRAYS} deep")

    def image(self, type_id: int) -> ImageType:
        sampled_type, dim, depth, arrayed, multisampled, _, texel_format = self.get(type_id)[1][:7]
        scalar = self.scalar(sampled_type) or Scalar("float", 32)  # OpenCL's images have the type void
        format_name = name_of("ImageFormat", texel_format)
        return ImageType(
            name_of("Dim", dim), arrayed == 1, multisampled == 1, format_name, scalar, depth == 1
        )

    def explicit_size(self, type_id: int, matrix_stride: int = 0, row_major: bool = False) -> int:
        """Bytes up to the end of the last member, by the Offset and stride decorations."""
        key = (type_id, matrix_stride, row_major)
        if key in self._sizes:
            return self._sizes[key]
        name, operands = self.get(type_id)
        size = 0
        if name == "OpTypeStruct":
            for member, member_type in enumerate(operands):
                stride = self.index.decoration("MatrixStride", type_id, member) or 0
                own = self.explicit_size(member_type, stride, self.index.has("RowMajor", type_id, member))
                size = max(size, (self.index.decoration("Offset", type_id, member) or 0) + own)
        elif name == "OpTypeMatrix":
            component, rows = self.get(operands[0])[1]
            vectors, components = (rows, operands[1]) if row_major else (operands[1], rows)
            vector = components * self.explicit_size(component)
            size = (vectors - 1) * (matrix_stride or vector) + vector
        elif name not in _ARRAYS and name not in _VECTORS:
            size = self._scalar_size(type_id)
        elif count := self._count(name, operands):
            element = self.explicit_size(operands[0], matrix_stride, row_major)
            size = (count - 1) * (self.index.decoration("ArrayStride", type_id) or element) + element
        self._sizes[key] = size
        return size

    def _scalar_size(self, type_id: int) -> int:
        scalar = self.scalar(type_id)
        return scalar.bits // 8 if scalar else 8 if self.get(type_id)[0] in _POINTERS else 0

    def std430(self, type_id: int) -> tuple[int, int]:
        """Size and alignment where no layout is given, as Vulkan counts workgroup memory."""
        if type_id in self._std430:
            return self._std430[type_id]
        name, operands = self.get(type_id)
        if name == "OpTypeStruct":
            size, alignment = self.std430_members(operands)
            size = round_up(size, alignment)
        elif name in _VECTORS:
            count, component = self._count(name, operands), self._scalar_size(operands[0])
            size, alignment = count * component, component * (2 if count == 2 else 4)
        elif name in _ARRAYS or name == "OpTypeMatrix":
            size, alignment = self.std430(operands[0])
            size = round_up(size, alignment) * self._count(name, operands)
        else:
            size = alignment = self._scalar_size(type_id)
        self._std430[type_id] = size, max(alignment, 1)
        return self._std430[type_id]

    def std430_members(self, member_types: Words) -> tuple[int, int]:
        end, widest = 0, 1
        for member_type in member_types:
            size, alignment = self.std430(member_type)
            end, widest = round_up(end, alignment) + size, max(widest, alignment)
        return end, widest

    def attributes(self, type_id: int, location: int | None) -> Iterator[Attribute]:
        """The vectors of an Input or Output variable, each at its location. Built-in ones have none."""
        pending: list[tuple[int, int | None]] = [(type_id, None)]
        for _ in range(_MAX_LOCATIONS * 4):
            if not pending:
                return
            type_id, own_location = pending.pop()
            location = location if own_location is None else own_location
            name, operands = self.get(type_id)
            if name == "OpTypeStruct":
                for member in reversed(range(len(operands))):
                    pending.append((operands[member], self.index.decoration("Location", type_id, member)))
            elif name in _ARRAYS or name == "OpTypeMatrix":
                pending += [(operands[0], None)] * min(self._count(name, operands), _MAX_LOCATIONS * 4)
            elif location is not None:
                scalar = self.scalar(type_id) or Scalar("uint", 64)  # a physical pointer
                components = self._count(name, operands) if name in _VECTORS else 1
                yield Attribute(location, scalar, components)
                location += 2 if scalar.bits * components > 128 else 1
            if len(pending) > _MAX_LOCATIONS:
                break
        raise Error(f"an input or output takes more than {_MAX_LOCATIONS} locations")
