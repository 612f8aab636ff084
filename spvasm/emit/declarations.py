"""Types and constants. Asking twice for the same one gives the same id."""

from collections.abc import Sequence

from spvasm.emit.sections import Sections
from spvasm.numbers import float_to_bits

_INTEGER_CAPABILITIES = {8: "Int8", 16: "Int16", 64: "Int64"}
_FLOAT_CAPABILITIES = {16: "Float16", 64: "Float64"}
# Dim → the capability of a sampled image, and of a storage image.
_DIM_CAPABILITIES = {"1D": ("Sampled1D", "Image1D"), "Buffer": ("SampledBuffer", "ImageBuffer")}


class Declarations(Sections):
    def __init__(self, version: tuple[int, int] = (1, 3), literal: bool = False) -> None:
        super().__init__(version, literal)
        self._interned: dict[tuple[object, ...], int] = {}
        self._numbers: dict[int, tuple[str, int]] = {}  # type → kind, bits
        self._vectors: dict[int, tuple[int, int]] = {}  # type → component type, count
        self._integer_types: dict[tuple[int, bool], int] = {}  # by bits and signedness
        self._integers: dict[tuple[int, float], int] = {}  # the integer constants, by type and value

    def declare(self, opcode: str, result_type: int | None, *operands: int) -> int:
        """A new instruction among the declarations, never shared. A type has no `result_type`."""
        result = self.bound
        self.bound = result + 1
        word, declarations = self.opcodes[opcode], self.declarations
        if result_type is None:
            declarations += ((len(operands) + 2) << 16 | word, result)
        else:
            declarations += ((len(operands) + 3) << 16 | word, result_type, result)
        declarations += operands
        return result

    def intern(self, opcode: str, result_type: int | None, *operands: int) -> int:
        """As `declare`, but shared: for the types and constants that have no method here."""
        key = (opcode, result_type, operands)
        result = self._interned.get(key)
        if result is None:
            result = self._interned[key] = self.declare(opcode, result_type, *operands)
        return result

    def void(self) -> int:
        return self.intern("OpTypeVoid", None)

    def boolean(self) -> int:
        result = self.intern("OpTypeBool", None)
        self._numbers[result] = ("bool", 1)
        return result

    def integer(self, bits: int = 32, signed: bool = True) -> int:
        result = self._integer_types.get((bits, signed))
        if result is None:
            if bits != 32:
                self.capability(_INTEGER_CAPABILITIES[bits])
            result = self._integer_types[bits, signed] = self.intern("OpTypeInt", None, bits, int(signed))
            self._numbers[result] = ("int" if signed else "uint", bits)
        return result

    def uint(self, bits: int = 32) -> int:
        return self.integer(bits, False)

    def floating(self, bits: int = 32) -> int:
        if bits != 32:
            self.capability(_FLOAT_CAPABILITIES[bits])
        result = self.intern("OpTypeFloat", None, bits)
        self._numbers[result] = ("float", bits)
        return result

    def float_widths(self) -> set[int]:
        """The widths of the float types that were declared so far."""
        return {bits for kind, bits in self._numbers.values() if kind == "float"}

    def vector(self, component: int, count: int) -> int:
        """A vector type; with a count of 1, the component type itself."""
        if count == 1:
            return component
        result = self.intern("OpTypeVector", None, component, count)
        self._vectors[result] = (component, count)
        return result

    def matrix(self, column: int, count: int) -> int:
        return self.intern("OpTypeMatrix", None, column, count)

    def array(self, element: int, length: int, stride: int | None = None) -> int:
        """An array of `length` elements. Give a stride in buffers and push constants, and only there."""
        return self.array_sized_by(element, self.constant(self.uint(), length), stride)

    def array_sized_by(self, element: int, length: int, stride: int | None = None) -> int:
        """An array whose length is the id of a constant, such as a specialization constant."""
        return self._strided("OpTypeArray", stride, element, length)

    def runtime_array(self, element: int, stride: int | None = None) -> int:
        return self._strided("OpTypeRuntimeArray", stride, element)

    def _strided(self, opcode: str, stride: int | None, *operands: int) -> int:
        key = (opcode, stride, operands)
        if key not in self._interned:
            self._interned[key] = self.declare(opcode, None, *operands)
            if stride is not None:
                self.decorate(self._interned[key], "ArrayStride", stride)
        return self._interned[key]

    def struct(self, members: Sequence[int], offsets: Sequence[int] = (), block: bool = False) -> int:
        """A structure. For one whose members get further decorations, use `declare("OpTypeStruct", ...)`."""
        key = ("OpTypeStruct", tuple(members), tuple(offsets), block)
        if key not in self._interned:
            result = self._interned[key] = self.declare("OpTypeStruct", None, *members)
            for member, offset in enumerate(offsets):
                self.decorate_member(result, member, "Offset", offset)
            if block:
                self.decorate(result, "Block")
        return self._interned[key]

    def pointer(self, storage: str, pointee: int) -> int:
        key = (storage, pointee)
        if key not in self._interned:
            if storage == "StorageBuffer" and self.version < (1, 3):
                self.extension("SPV_KHR_storage_buffer_storage_class")
            word = self.enumerant("StorageClass", storage)
            self._interned[key] = self.declare("OpTypePointer", None, word, pointee)
        return self._interned[key]

    def image(
        self,
        sampled_type: int,
        dim: str = "2D",
        *,
        storage: bool = False,
        format: str = "Unknown",
        arrayed: bool = False,
        multisampled: bool = False,
        depth: bool = False,
    ) -> int:
        if dim in _DIM_CAPABILITIES:
            self.capability(_DIM_CAPABILITIES[dim][storage])
        if dim == "Cube" and arrayed:
            self.capability("ImageCubeArray" if storage else "SampledCubeArray")
        if multisampled and storage:
            self.capability("StorageImageMultisample")
            if arrayed:
                self.capability("ImageMSArray")
        shape = (self.enumerant("Dim", dim), int(depth), int(arrayed), int(multisampled), 1 + storage)
        return self.intern("OpTypeImage", None, sampled_type, *shape, self.enumerant("ImageFormat", format))

    def sampler(self) -> int:
        return self.intern("OpTypeSampler", None)

    def sampled_image(self, image: int) -> int:
        return self.intern("OpTypeSampledImage", None, image)

    def constant(self, result_type: int, value: float) -> int:
        """A boolean or a number; for a vector type, that value in every component.

        An integer wraps to its width. A float is rounded to its type.
        """
        if known := self._integers.get((result_type, value)):
            return known
        if result_type in self._vectors:
            component, count = self._vectors[result_type]
            return self.composite(result_type, [self.constant(component, value)] * count)
        kind, bits = self._numbers[result_type]
        if kind == "bool":
            return self.intern("OpConstantTrue" if value else "OpConstantFalse", result_type)
        if kind == "float":
            return self.constant_bits(result_type, float_to_bits(value, bits))
        result = self._integers[result_type, value] = self.constant_bits(result_type, int(value))
        return result

    def constant_bits(self, result_type: int, pattern: int) -> int:
        """The scalar number that has this bit pattern."""
        return self.intern("OpConstant", result_type, *self._literal_words(result_type, pattern))

    def _literal_words(self, result_type: int, pattern: int) -> tuple[int, ...]:
        kind, bits = self._numbers[result_type]
        pattern &= (1 << bits) - 1
        if bits == 64:
            return pattern & 0xFFFFFFFF, pattern >> 32
        if kind == "int" and pattern >> (bits - 1):
            pattern |= (1 << 32) - (1 << bits)  # a narrow signed literal is sign-extended
        return (pattern,)

    def composite(self, result_type: int, parts: Sequence[int]) -> int:
        return self.intern("OpConstantComposite", result_type, *parts)

    def null(self, result_type: int) -> int:
        return self.intern("OpConstantNull", result_type)

    def undefined(self, result_type: int) -> int:
        return self.intern("OpUndef", result_type)

    def spec_constant(self, result_type: int, default: float, spec_id: int) -> int:
        """A new scalar specialization constant."""
        kind, bits = self._numbers[result_type]
        if kind == "bool":
            result = self.declare("OpSpecConstantTrue" if default else "OpSpecConstantFalse", result_type)
        else:
            pattern = float_to_bits(default, bits) if kind == "float" else int(default)
            result = self.declare("OpSpecConstant", result_type, *self._literal_words(result_type, pattern))
        self.decorate(result, "SpecId", spec_id)
        return result

    def spec_op(self, opcode: str, result_type: int, *operands: int) -> int:
        """An operation on constants that the driver works out at specialization."""
        return self.intern("OpSpecConstantOp", result_type, self.opcodes[opcode], *operands)
