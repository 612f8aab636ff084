"""Rules on float controls, and on where 8- and 16-bit numbers may be stored."""

from collections.abc import Iterator
from functools import cache

from spvasm import grammar, ir
from spvasm.reflection.index import name_of
from spvasm.reflection.types import ARRAYS
from vkrunner.planning.code import StageCode
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.findings import Findings, Invalid, Limited

# VkShaderFloatControlsIndependence. Its third value, 2, says that all widths must have one mode.
_32_BIT_ONLY, _ALL_INDEPENDENT = 0, 1
_RIVAL_MODES = {
    "denormBehaviorIndependence": ("DenormPreserve", "DenormFlushToZero"),
    "roundingModeIndependence": ("RoundingModeRTE", "RoundingModeRTZ"),
}
_ASSUMES_ORDINARY_VALUES = 0b111  # the FPFastMathMode bits NotNaN, NotInf and NSZ
_FAST_MATH_DEFAULT = "FPFastMathDefault"
# The features that let a storage class hold 8-bit and 16-bit numbers. That for 8 bits serves both.
_NARROW_STORAGE = {
    "StorageBuffer": ("storageBuffer8BitAccess", "storageBuffer16BitAccess"),
    "PhysicalStorageBuffer": ("storageBuffer8BitAccess", "storageBuffer16BitAccess"),
    "ShaderRecordBufferKHR": ("storageBuffer8BitAccess", "storageBuffer16BitAccess"),
    "Uniform": ("uniformAndStorageBuffer8BitAccess", "uniformAndStorageBuffer16BitAccess"),
    "PushConstant": ("storagePushConstant8", "storagePushConstant16"),
    "Workgroup": ("workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout16BitAccess"),
}


def independence(code: StageCode) -> Findings:
    for limit, (first, second) in _RIVAL_MODES.items():
        for one in code.entry.modes.get(first, ()):
            for other in code.entry.modes.get(second, ()):
                allowed = (_ALL_INDEPENDENT, _32_BIT_ONLY) if 32 in (one, other) else (_ALL_INDEPENDENT,)
                what = f"the shader has {first} for {one} bits and {second} for {other}"
                yield Limited(what, limit, allowed.__contains__)


def fast_math(code: StageCode) -> Findings:
    """Flags that leave infinities, NaNs or signed zeros meaningful ask the device to preserve them."""
    defaults = code.entry.modes.get(_FAST_MATH_DEFAULT, ())
    types = [
        type_id
        for type_id, flags in zip(defaults[::2], defaults[1::2], strict=True)
        if _preserves(code.integer(flags) or 0)
    ]
    decorated = [id_ for id_, flags in code.index.decorated("FPFastMathMode").items() if _preserves(flags)]
    definitions = ir.parse(code.module.binary).definitions() if decorated else {}
    for instruction in map(definitions.__getitem__, decorated):
        operands = [instruction.operands[place] for place in ir.id_places(instruction, definitions)]
        types += filter(None, [instruction.type, *(definitions[each].type for each in operands)])
    for scalar in set(map(code.types.scalar, types)):
        if scalar and scalar.kind == "float":
            yield Need((f"shaderSignedZeroInfNanPreserveFloat{scalar.bits}",), "its fast-math mode")


def _preserves(flags: int) -> bool:
    implies_all = flags & grammar.enumerant("FPFastMathMode", "Fast")
    return not implies_all and flags & _ASSUMES_ORDINARY_VALUES != _ASSUMES_ORDINARY_VALUES


def fused_multiply_add(code: StageCode) -> Findings:
    for instruction in code.instructions(["OpFmaKHR"]):
        if scalar := code.types.scalar(instruction.type or 0):
            yield Need((f"shaderFmaFloat{scalar.bits}",), "OpFmaKHR")


def narrow_storage(code: StageCode) -> Findings:
    if "UntypedPointersKHR" in code.module.reflection.capabilities:
        return  # The rules then depend on the size of each access.

    @cache
    def widths(type_id: int) -> frozenset[int]:
        name, operands = code.types.get(type_id)
        if name == "OpTypeStruct" or name in ARRAYS:
            return frozenset[int]().union(*map(widths, operands[:1] if name in ARRAYS else operands))
        scalar = code.types.scalar(type_id)
        return frozenset([scalar.bits] if scalar else [])

    for storage, type_id in _stored_types(code):
        for bits in widths(type_id) & {8, 16}:
            reason = f"{bits}-bit data in the storage class {storage}"
            if storage in _NARROW_STORAGE:
                for_8_bits, for_16_bits = _NARROW_STORAGE[storage]
                yield Need((for_8_bits,) if bits == 8 else (for_16_bits, for_8_bits), reason)
            elif storage in ("Input", "Output") and bits == 16:
                yield Need(("storageInputOutput16",), reason)
            elif storage in ("Input", "Output"):
                yield Invalid(f"Vulkan allows no {reason}")


def _stored_types(code: StageCode) -> Iterator[tuple[str, int]]:
    """The storage class and the type of each variable, and of what physical pointers point to."""
    of_variables = {each.type for each in code.index.all("OpVariable")}
    for pointer in code.index.all("OpTypePointer"):
        storage = name_of("StorageClass", pointer.operands[0])
        element = code.types.without_arrays(pointer.operands[1])[0]
        if storage == "Workgroup" and not code.index.has("Block", element):
            continue
        if pointer.result in of_variables or storage == "PhysicalStorageBuffer":
            yield ("StorageBuffer" if code.index.has("BufferBlock", element) else storage), element


def wide_array_lengths(code: StageCode) -> Findings:
    if "Shader64BitIndexingEXT" not in code.entry.modes:
        for instruction in code.instructions(["OpArrayLength", "OpUntypedArrayLengthKHR"]):
            if code.types.scalar_size(instruction.type or 0) == 8:
                message = f"a 64-bit {instruction.op} needs the execution mode Shader64BitIndexingEXT"
                yield Invalid(message, instruction.position)
