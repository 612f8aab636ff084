"""What a type is made of, and the bytes and locations that it takes."""

from collections.abc import Iterator

from spvasm.binary import Words
from spvasm.errors import Error
from spvasm.interface import Attribute, ImageType, Scalar
from spvasm.numbers import round_up
from spvasm.reflection.constants import Constants
from spvasm.reflection.index import Index, name_of

ARRAYS = ("OpTypeArray", "OpTypeRuntimeArray")
POINTERS = ("OpTypePointer", "OpTypeUntypedPointerKHR")
VECTORS = ("OpTypeVector", "OpTypeVectorIdEXT")
_MADE_OF_SCALARS = (*VECTORS, "OpTypeMatrix", "OpTypeCooperativeMatrixKHR", "OpTypeCooperativeMatrixNV")
MAX_NESTED_ARRAYS = 255
_MAX_LOCATIONS = 4096


class Types:
    def __init__(self, index: Index, constants: Constants) -> None:
        self.index = index
        self.constants = constants
        self._std430: dict[int, tuple[int, int]] = {}

    def get(self, type_id: int) -> tuple[str, Words]:
        """A type's opcode, and its operands after the result."""
        definition = self.index.definitions[type_id]
        return definition.op, definition.operands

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

    def count(self, name: str, operands: Words) -> int:
        """The elements of an array, the components of a vector or the columns of a matrix."""
        if name == "OpTypeRuntimeArray":
            return 0
        return (
            operands[1] if name in ("OpTypeVector", "OpTypeMatrix") else self.constants.integer(operands[1])
        )

    def without_arrays(self, type_id: int) -> tuple[int, int, int]:
        """The innermost element's type, the number of such elements, and the number of dimensions."""
        length = 1
        for depth in range(MAX_NESTED_ARRAYS + 1):
            name, operands = self.get(type_id)
            if name not in ARRAYS:
                return type_id, length, depth
            type_id, length = operands[0], length * self.count(name, operands)
        raise Error(f"arrays nest more than {MAX_NESTED_ARRAYS} deep")

    def image(self, type_id: int) -> ImageType:
        sampled_type, dim, depth, arrayed, multisampled, _, texel_format = self.get(type_id)[1][:7]
        scalar = self.scalar(sampled_type) or Scalar("float", 32)  # OpenCL's images have the type void
        format_name = name_of("ImageFormat", texel_format)
        return ImageType(
            name_of("Dim", dim), arrayed == 1, multisampled == 1, format_name, scalar, depth == 1
        )

    def scalar_size(self, type_id: int) -> int:
        scalar = self.scalar(type_id)
        if scalar:
            return scalar.bits // 8
        return 8 if self.get(type_id)[0] in POINTERS else 0

    def std430(self, type_id: int) -> tuple[int, int]:
        """Size and alignment where no layout is given, as Vulkan counts workgroup memory."""
        if type_id in self._std430:
            return self._std430[type_id]
        name, operands = self.get(type_id)
        if name == "OpTypeStruct":
            size, alignment = self.std430_members(operands)
            size = round_up(size, alignment)
        elif name in VECTORS:
            count, component = self.count(name, operands), self.scalar_size(operands[0])
            size, alignment = count * component, component * (2 if count == 2 else 4)
        elif name in ARRAYS or name == "OpTypeMatrix":
            size, alignment = self.std430(operands[0])
            size = round_up(size, alignment) * self.count(name, operands)
        else:
            size = alignment = self.scalar_size(type_id)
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
            elif name in ARRAYS or name == "OpTypeMatrix":
                pending += [(operands[0], None)] * min(self.count(name, operands), _MAX_LOCATIONS * 4)
            elif location is not None:
                scalar = self.scalar(type_id) or Scalar("uint", 64)  # a physical pointer
                components = self.count(name, operands) if name in VECTORS else 1
                yield Attribute(location, scalar, components)
                location += 2 if scalar.bits * components > 128 else 1
            if len(pending) > _MAX_LOCATIONS:
                break
        raise Error(f"an input or output takes more than {_MAX_LOCATIONS} locations")
