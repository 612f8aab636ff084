"""Memory as arrays of unsigned integers, so that casts and unions work.

For a driver the elements are 32-bit words, which needs no 8- or 16-bit feature. A literal module uses
elements as small as the accesses, so that the reference sees exactly which bytes are touched.
"""

from collections.abc import Callable

from spvasm.emit import Bug
from spvasm.opencl import limits
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.types import INTEGERS, UINT, ULONG, Number

_VOLATILE = 1  # of MemoryAccess
_SCOPES = {"StorageBuffer": "Device", "Workgroup": "Workgroup"}


def _operands(volatile: bool) -> tuple[int, ...]:
    """What follows the pointer and the value of a load or a store."""
    return (_VOLATILE,) if volatile else ()


class Region:
    """A buffer, a variable or a block of arguments.

    An access is made of pieces: unsigned integers of one size. An index counts pieces from the start.

    `declare` makes the SPIR-V variable, from the size of its elements in bytes. A buffer can have a variable
    for each size. Any other region has only one, with elements of `element_size`.
    """

    def __init__(self, name: str, storage: str, declare: Callable[[int], int], element_size: int = 4) -> None:
        self.name = name
        self.storage = storage
        self.element_size = element_size
        self.variables: dict[int, int] = {}  # by the size of their elements
        self._declare = declare
        self.base = 0  # the address of its first byte
        self.reach = 0  # no other region starts within this many bytes of `base`
        self.size: Callable[[Code], Value] = lambda code: word(self.reach)  # in bytes
        self.is_buffer = False
        self.read_only = False
        # What its accesses have shown so far.
        self.smallest_piece = 4  # only a literal module goes below a word
        self.atomic_size = 0
        self.has_partial_stores = False
        self.coherent = False  # invocations may see each other's stores

    def variable(self, element_size: int = 0) -> int:
        element_size = element_size or self.element_size
        if element_size not in self.variables:
            self.variables[element_size] = self._declare(element_size)
        return self.variables[element_size]

    def pointer(self, code: Code, index: Value, element_size: int) -> int:
        """A pointer to an element of the variable whose elements have this size."""
        if self.storage == "Private" and index.constant is None and code.module.avoids(Bug.LATE_INDEX):
            # This makes the index a value of its own, and changes none that is in bounds.
            index = code.extended("UMin", UINT, index, word(limits.VARIABLE_BYTES))
        indices = [index]
        if self.storage == "Uniform":  # its arrays have a stride of 16, so they hold vectors of four words
            indices = [code.binary(">>", index, word(2)), code.binary("&", index, word(3))]
        if self.storage not in ("Private", "Workgroup"):  # the array is the only member of a block
            indices.insert(0, word(0))
        element, variable = code.module.uint(8 * element_size), self.variable(element_size)
        return code.function.access(self.storage, element, variable, *map(code.id, indices))

    def _locate(self, code: Code, index: Value, piece: Number) -> tuple[int, Number, Value | None]:
        """The element that holds a piece: a pointer, its type, and the piece's shift if it is smaller."""
        size = piece.size if self.is_buffer and code.module.literal else self.element_size
        element = INTEGERS[False, 8 * size]
        if element is piece:
            return self.pointer(code, index, size), element, None
        per_element = size // piece.size
        shift = code.binary("*", code.binary("&", index, word(per_element - 1)), word(piece.bits))
        pointer = self.pointer(code, code.whole_units(index, per_element), size)
        return pointer, element, code.convert(shift, ULONG if size == 8 else UINT)

    def load(self, code: Code, index: Value, piece: Number, volatile: bool) -> Value:
        pointer, element, shift = self._locate(code, index, piece)
        if shift is not None and self.storage in _SCOPES and not self.read_only:
            # A plain load would race with other invocations' stores to the element's other bytes.
            value = self.relaxed(code, "OpAtomicLoad", pointer, element)
        else:
            loaded = code.function.op("OpLoad", code.module.uint(element.bits), pointer, *_operands(volatile))
            value = code.from_memory(loaded, element)
        if shift is None:
            return value
        return code.convert(code.binary(">>", code.convert(value, shift.type), shift), piece)

    def store(self, code: Code, index: Value, value: Value, volatile: bool) -> None:
        pointer, element, shift = self._locate(code, index, value.type)
        if shift is not None:
            mask = code.binary("<<", Value(shift.type, 0, value.type.highest), shift)
            value, others = code.binary("<<", code.convert(value, shift.type), shift), code.unary("~", mask)
            self.has_partial_stores = True
            if self.storage in _SCOPES:
                # Other invocations may own the element's other bytes. The first atomic clears the bits that
                # must become 0, and the second sets those that must become 1.
                self.coherent = True
                self.relaxed(code, "OpAtomicAnd", pointer, element, code.binary("|", others, value))
                self.relaxed(code, "OpAtomicOr", pointer, element, value)
                return
            old = Value(UINT, code.function.load(code.types[UINT], pointer))
            value = code.binary("|", code.binary("&", old, others), value)
        code.function.do("OpStore", pointer, code.to_memory(value), *_operands(volatile))

    def relaxed(self, code: Code, opcode: str, pointer: int, type: Number, *operands: Value) -> Value:
        scope = code.enumerant("Scope", _SCOPES[self.storage])
        return code.op(opcode, type, Value(UINT, pointer), scope, word(0), *operands)


# An atomic instruction. It gets the region and a pointer into it, and gives its result.
Atomic = Callable[[Region, int], Lanes]
