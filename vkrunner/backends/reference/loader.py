"""Reads a module's declarations into a context: decorations, types, and constants as they are specialized."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Context, enumerant_name
from vkrunner.backends.reference.instructions.table import compile_instruction
from vkrunner.backends.reference.layouts import Type, sequence, struct, with_matrix_layout
from vkrunner.backends.reference.machine import WINDOW_SHIFT
from vkrunner.backends.reference.values import BOOL, UNSIGNED, Value

_OPAQUE = ("Image", "Sampler", "SampledImage")
_SUBGROUP_SCOPE, _VULKAN_MEMORY_MODEL = 3, 3


def _float(context: Context, instruction: Instruction) -> Type:
    if instruction.operands[1:]:
        raise context.unsupported(instruction, "floats in other encodings than IEEE 754's")
    return Type("Float", np.dtype(f"f{instruction.operands[0] // 8}"))


def _array(context: Context, instruction: Instruction) -> Type:
    element_id, *length_id = instruction.operands
    element = context.types[element_id]
    length = context.constant(length_id[0]) if length_id else 0
    stride = context.decoration(instruction.result, "ArrayStride")
    is_block = any(context.is_decorated(element_id, name) for name in ("Block", "BufferBlock"))
    if element.kind in _OPAQUE or (is_block and not stride):
        # Each descriptor has a window of its own, and those of an array have consecutive numbers.
        return sequence("Descriptors", element, length, 1 << WINDOW_SHIFT)
    return sequence("Array", element, length, stride[0] if stride else None)


def _struct(context: Context, instruction: Instruction) -> Type:
    members, offsets = [], []
    for number, id_ in enumerate(instruction.operands):
        member, offset = context.types[id_], context.decoration(instruction.result, "Offset", number)
        if stride := context.decoration(instruction.result, "MatrixStride", number):
            row_major = context.is_decorated(instruction.result, "RowMajor", number)
            member = with_matrix_layout(member, stride[0], row_major)
        members.append(member)
        offsets.append(offset[0] if offset else None)
    return struct("Struct", members, offsets)


def _pointer(context: Context, instruction: Instruction) -> Type:
    stride = context.decoration(instruction.result, "ArrayStride") or (0,)
    return Type("Pointer", stride=stride[0], storage=enumerant_name("StorageClass", instruction.operands[0]))


def _cooperative_matrix(context: Context, instruction: Instruction) -> Type:
    scope, rows, columns, _ = map(context.constant, instruction.operands[1:])
    length, rest = divmod(rows * columns, context.subgroup_size)
    if scope != _SUBGROUP_SCOPE or rest:
        raise context.unsupported(instruction, "cooperative matrices that a subgroup does not share evenly")
    return sequence("CooperativeMatrixKHR", context.types[instruction.operands[0]], length)


def _repeated(kind: str) -> Callable[[Context, Instruction], Type]:
    return lambda context, each: sequence(kind, context.types[each.operands[0]], each.operands[1])


def _long_vector(context: Context, instruction: Instruction) -> Type:
    element, length = instruction.operands
    return sequence("Vector", context.types[element], context.constant(length))


def _sampled_image(context: Context, instruction: Instruction) -> Type:
    """One descriptor is both parts, so they have the same offset."""
    return struct("SampledImage", [Type("Image"), Type("Sampler")], [0, 0])


def _plain(context: Context, instruction: Instruction) -> Type:
    return Type(instruction.op.removeprefix("OpType"))


_TYPES: dict[str, Callable[[Context, Instruction], Type]] = {
    **dict.fromkeys(("OpTypeVoid", "OpTypeFunction", "OpTypeImage", "OpTypeSampler"), _plain),
    "OpTypeSampledImage": _sampled_image,
    "OpTypeBool": lambda context, each: Type("Bool", BOOL),
    "OpTypeInt": lambda context, each: Type("Int", UNSIGNED[each.operands[0] // 8]),
    "OpTypeFloat": _float,
    "OpTypeVector": _repeated("Vector"),
    "OpTypeVectorIdEXT": _long_vector,
    "OpTypeMatrix": _repeated("Matrix"),
    "OpTypeArray": _array,
    "OpTypeRuntimeArray": _array,
    "OpTypeStruct": _struct,
    "OpTypePointer": _pointer,
    "OpTypeUntypedPointerKHR": _pointer,
    "OpTypeCooperativeMatrixKHR": _cooperative_matrix,
}


def _scalar(context: Context, instruction: Instruction) -> Value:
    dtype = context.result_type(instruction).dtype
    data = np.array(instruction.operands or [instruction.op.endswith("True")], "<u4").tobytes()
    if spec_id := context.decoration(instruction.result, "SpecId"):
        data = dict(context.stage.specialization).get(spec_id[0], data)
    return np.bool_(any(data)) if dtype == BOOL else np.frombuffer(data, dtype, 1)[0]


def _computed(op: str | None) -> Callable[[Context, Instruction], Value]:
    """A constant that an ordinary instruction computes. OpSpecConstantOp names that instruction itself."""

    def compute(context: Context, instruction: Instruction) -> Value:
        if op:
            ordinary = replace(instruction, op=op)
        else:
            name = enumerant_name("Op", instruction.operands[0])
            ordinary = replace(instruction, op=name, operands=instruction.operands[1:])
        action = compile_instruction(context, ordinary)
        assert action is not None
        action()
        return context.values[instruction.result or 0]

    return compute


_CONSTANTS: dict[str, Callable[[Context, Instruction], Value]] = {
    "OpConstant": _scalar,
    "OpConstantTrue": _scalar,
    "OpConstantFalse": _scalar,
    "OpConstantComposite": _computed("OpCompositeConstruct"),
    "OpConstantCompositeReplicateEXT": _computed("OpCompositeConstructReplicateEXT"),
    "OpConstantNull": lambda context, each: context.result_type(each).zero(),
    "OpSpecConstant": _scalar,
    "OpSpecConstantTrue": _scalar,
    "OpSpecConstantFalse": _scalar,
    "OpSpecConstantComposite": _computed("OpCompositeConstruct"),
    "OpSpecConstantCompositeReplicateEXT": _computed("OpCompositeConstructReplicateEXT"),
    "OpSpecConstantOp": _computed(None),
    "OpUndef": _computed("OpUndef"),
}


def _decorate(context: Context, instruction: Instruction) -> None:
    target, *rest = instruction.operands
    member = rest.pop(0) if "Member" in instruction.op else -1
    context.decorations[target, member][enumerant_name("Decoration", rest[0])] = tuple(rest[1:])


def _decorate_from_group(context: Context, instruction: Instruction) -> None:
    group, *rest = instruction.operands
    if "Member" in instruction.op:
        targets = list(zip(rest[::2], rest[1::2], strict=True))
    else:
        targets = [(id_, -1) for id_ in rest]
    for target in targets:
        context.decorations[target] |= context.decorations[group, -1]


def load_declarations(context: Context) -> int:
    """Gives the id of the entry point's function."""
    entry = 0
    for instruction in context.module.declarations:
        op, operands, result = instruction.op, instruction.operands, instruction.result or 0
        if op in _CONSTANTS:
            context.values[result] = _CONSTANTS[op](context, instruction)
            context.constants.add(result)
        elif op in _TYPES:
            context.types[result] = replace(_TYPES[op](context, instruction), operands=operands)
        elif op in ("OpDecorate", "OpMemberDecorate"):
            _decorate(context, instruction)
        elif op in ("OpGroupDecorate", "OpGroupMemberDecorate"):
            _decorate_from_group(context, instruction)
        elif op == "OpName":
            context.names[operands[0]] = instruction.string(1)
        elif op == "OpTypeForwardPointer":
            context.types[operands[0]] = Type("Pointer")
        elif op == "OpMemoryModel":
            context.has_vulkan_memory_model = operands[1] == _VULKAN_MEMORY_MODEL
        elif op == "OpEntryPoint":
            named = (enumerant_name("ExecutionModel", operands[0]), instruction.string(2))
            if named == (context.stage.entry.model, context.stage.entry.name):
                entry = operands[1]
        elif op.startswith("OpExecutionMode") and operands[0] == entry:
            context.modes[enumerant_name("ExecutionMode", operands[1])].append(operands[2:])
        elif op.startswith("OpType"):
            raise context.unsupported(instruction, op)
    return entry
