"""Makes a module's DebugPrintf instructions write to a buffer, since drivers ignore them.

The buffer's first word counts the words that are taken. Each message is the number of its
`PrintFormat`, followed by the words of its arguments. The added code has no branches, so it leaves the
shader's control flow as it was: a message that does not fit is written to a place that nobody reads.
"""

from collections.abc import Iterator
from functools import lru_cache

from spvasm import grammar, ir
from spvasm.binary import string_words
from spvasm.ir import Instruction
from vkrunner.errors import CaseError
from vkrunner.model.log import CAPACITY, MOST_MESSAGE_WORDS, PrintedValue, PrintFormat
from vkrunner.model.pipelines import Slot

_STORAGE_BUFFER = grammar.enumerant("StorageClass", "StorageBuffer")
_VULKAN_MEMORY_MODEL = grammar.enumerant("MemoryModel", "Vulkan")
_PHYSICAL = grammar.enumerant("StorageClass", "PhysicalStorageBuffer")
_RELAXED = 0
_OVERFLOW = CAPACITY + MOST_MESSAGE_WORDS  # past the end of the last message that fits


@lru_cache(32)
def instrument(binary: bytes, slot: Slot, first_format: int) -> tuple[bytes, tuple[PrintFormat, ...]]:
    """The module that prints into a storage buffer at `slot`, and the formats that it numbers."""
    module = ir.parse(binary)
    printer = _Printer(module, slot, first_format)
    for function in module.functions:
        for block in function.blocks:
            block.instructions = [new for old in block.instructions for new in printer.rewrite(old)]
    return (ir.write(module) if printer.formats else binary), tuple(printer.formats)


class _Printer:
    def __init__(self, module: ir.ParsedModule, slot: Slot, first_format: int) -> None:
        self._module, self._definitions, self._first_format = module, module.definitions(), first_format
        self._declared = {(each.op, each.type, each.operands): each.result for each in module.declarations}
        imports = (each for each in module.declarations if each.op == "OpExtInstImport")
        self._printf_sets = {each.result for each in imports if each.string() == "NonSemantic.DebugPrintf"}
        self._code: list[Instruction] = []
        self.formats: list[PrintFormat] = []
        self._uint = self._declare("OpTypeInt", None, 32, 0)
        self._buffer = self._declare_buffer(slot)
        memory_model = next(each for each in module.declarations if each.op == "OpMemoryModel")
        # Under Vulkan's memory model, the scope Device needs a capability of its own.
        scope = "QueueFamily" if memory_model.operands[1] == _VULKAN_MEMORY_MODEL else "Device"
        self._scope = self._constant(grammar.enumerant("Scope", scope))

    def _new(self, op: str, type_id: int | None, *operands: int) -> int:
        id_ = self._module.new_id()
        self._module.declarations.append(Instruction(op, type_id, id_, operands))
        return id_

    def _declare(self, op: str, type_id: int | None, *operands: int) -> int:
        """A type or constant, which is added only if the module lacks it."""
        key = op, type_id, operands
        id_ = self._declared[key] = self._declared.get(key) or self._new(op, type_id, *operands)
        return id_

    def _constant(self, value: int) -> int:
        return self._declare("OpConstant", self._uint, value)

    def _decorate(self, target: int, decoration: str, *operands: int, member: int | None = None) -> None:
        op, place = ("OpDecorate", (target,)) if member is None else ("OpMemberDecorate", (target, member))
        words = (*place, grammar.enumerant("Decoration", decoration), *operands)
        self._module.declare(Instruction(op, None, None, words))

    def _declare_buffer(self, slot: Slot) -> int:
        words = self._new("OpTypeRuntimeArray", None, self._uint)
        block = self._new("OpTypeStruct", None, self._uint, words)
        pointer = self._new("OpTypePointer", None, _STORAGE_BUFFER, block)
        buffer = self._new("OpVariable", pointer, _STORAGE_BUFFER)
        self._decorate(words, "ArrayStride", 4)
        self._decorate(block, "Block")
        self._decorate(block, "Offset", 0, member=0)
        self._decorate(block, "Offset", 4, member=1)
        self._decorate(buffer, "DescriptorSet", slot[0])
        self._decorate(buffer, "Binding", slot[1])
        if self._module.version < (1, 3):
            name = string_words("SPV_KHR_storage_buffer_storage_class")
            self._module.declare(Instruction("OpExtension", None, None, name))
        if self._module.version >= (1, 4):
            for each in self._module.declarations:
                if each.op == "OpEntryPoint":
                    each.operands += (buffer,)
        return buffer

    def _emit(self, op: str, type_id: int, *operands: int) -> int:
        id_ = self._module.new_id()
        self._code.append(Instruction(op, type_id, id_, operands))
        return id_

    def _pointer(self, *indices: int) -> int:
        pointer = self._declare("OpTypePointer", None, _STORAGE_BUFFER, self._uint)
        return self._emit("OpAccessChain", pointer, self._buffer, *indices)

    def rewrite(self, old: Instruction) -> list[Instruction]:
        if old.op != "OpExtInst" or old.operands[0] not in self._printf_sets:
            return [old]
        self._code = []
        format_id, *arguments = old.operands[2:] or (0,)
        text = self._definitions.get(format_id)
        if text is None or text.op != "OpString":
            raise CaseError("the format of DebugPrintf must be an OpString")
        words = [self._constant(self._first_format + len(self.formats))]
        described = [self._argument(each, words) for each in arguments]
        if len(words) > MOST_MESSAGE_WORDS:
            raise CaseError(f"the arguments of DebugPrintf take more than {MOST_MESSAGE_WORDS - 1} words")
        self.formats.append(PrintFormat(text.string(), tuple(described)))
        self._append(words)
        return self._code

    def _append(self, words: list[int]) -> None:
        counter = (self._pointer(self._constant(0)), self._scope, self._constant(_RELAXED))
        start = self._emit("OpAtomicIAdd", self._uint, *counter, self._constant(len(words)))
        self._emit("OpAtomicUMin", self._uint, *counter, self._constant(CAPACITY))  # so it never wraps around
        fits = self._emit("OpULessThan", self._declare("OpTypeBool", None), start, self._constant(CAPACITY))
        start = self._emit("OpSelect", self._uint, fits, start, self._constant(_OVERFLOW))
        for number, word in enumerate(words):
            index = self._emit("OpIAdd", self._uint, start, self._constant(number))
            pointer = self._pointer(self._constant(1), index)
            self._code.append(Instruction("OpStore", None, None, (pointer, word)))

    def _argument(self, value: int, words: list[int]) -> PrintedValue | str:
        """Add an argument's words to `words`, and say how to read them back."""
        definition = self._definitions[value]
        if definition.op == "OpString":
            return definition.string()
        type_ = self._definitions.get(definition.type or 0, definition)
        components = [value]
        if type_.op == "OpTypeVector":
            component_type, count = type_.operands
            components = [self._emit("OpCompositeExtract", component_type, value, n) for n in range(count)]
            type_ = self._definitions[component_type]
        dtype = _dtype(type_)
        for component in components:
            words += self._words(component, dtype)
        return PrintedValue(dtype, len(components))

    def _words(self, value: int, dtype: str) -> Iterator[int]:
        if dtype == "bool":
            yield self._emit("OpSelect", self._uint, value, self._constant(1), self._constant(0))
        elif dtype.endswith("64"):
            pair = self._emit("OpBitcast", self._declare("OpTypeVector", None, self._uint, 2), value)
            yield from (self._emit("OpCompositeExtract", self._uint, pair, half) for half in (0, 1))
        elif dtype == "narrow float":
            wide = self._emit("OpFConvert", self._declare("OpTypeFloat", None, 32), value)
            yield self._emit("OpBitcast", self._uint, wide)
        elif dtype == "uint32":
            yield value
        else:
            yield self._emit("OpBitcast" if dtype.endswith("32") else "OpUConvert", self._uint, value)


def _dtype(type_: Instruction) -> str:
    """As in `PrintedValue`."""
    if type_.op == "OpTypeInt":
        bits, is_signed = type_.operands
        return f"{'int' if is_signed else 'uint'}{bits}"
    if type_.op == "OpTypeFloat":
        return f"float{type_.operands[0]}" if type_.operands[0] >= 32 else "narrow float"
    if type_.op == "OpTypeBool":
        return "bool"
    if type_.op == "OpTypePointer" and type_.operands[0] == _PHYSICAL:
        return "uint64"
    raise CaseError(f"DebugPrintf takes scalars, vectors and strings, and is given an {type_.op}")
