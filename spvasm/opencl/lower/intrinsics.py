"""The table of the built-ins that cannot be written in OpenCL C, and the small ones among them."""

from collections.abc import Callable

from spvasm.emit import workarounds
from spvasm.opencl import tree
from spvasm.opencl.lower import images, ordering, work_items
from spvasm.opencl.lower.code import Lanes, Value, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.types import DOUBLE


def _instruction(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    """A core instruction or one of GLSL.std.450, on scalars of the result's type."""
    code, type = lowering.code, lowering.code.types.lanes(node.type)[0]
    operands = [lowering.scalar(argument) for argument in node.arguments]
    if node.name == "OpUMulExtended":  # the library wants the high half
        pair_type = code.module.struct([code.types[type]] * 2)
        pair = code.function.op(node.name, pair_type, *map(code.id, operands))
        return [Value(type, code.function.op("OpCompositeExtract", code.types[type], pair, 1))]
    if node.name == "RoundEven" and type is DOUBLE:
        return [Value(type, workarounds.round_double(code.function, code.id(operands[0])))]
    emit = code.op if node.name.startswith("Op") else code.extended
    return [emit(node.name, type, *operands)]


def _undefined_if(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    condition, operand = node.arguments
    value = lowering.scalar(operand)
    if not lowering.code.module.literal:
        return [value]
    are_crossed = lowering.scalar(condition)
    return [lowering.code.undefined_if(are_crossed, value, "a result whose bounds are crossed")]


def _if_literal(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    for_reference, for_driver = node.arguments
    return lowering.value(for_reference if lowering.code.module.literal else for_driver)


def _shuffle(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code = lowering.code
    *sources, indices = (lowering.value(argument) for argument in node.arguments)
    *choices, last = (value for source in sources for value in source)
    mask = word(len(choices))  # the number of lanes is a power of two, and this is one less
    return [code.pick(code.binary("&", index, mask), choices, last) for index in indices]


def _printf(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code = lowering.code
    operands = [code.id(lane) for argument in node.arguments for lane in lowering.value(argument)]
    format = code.module.string(node.name)
    code.function.ext(
        "DebugPrintf", code.module.void(), format, *operands, instruction_set="NonSemantic.DebugPrintf"
    )
    return []


# By `Intrinsic.family`.
FAMILIES: dict[str, Callable[[ExpressionLowering, tree.Intrinsic], Lanes]] = {
    "work_item": work_items.work_item,
    "sub_group": work_items.sub_group,
    "barrier": ordering.barrier,
    "copy": ordering.note_copy,
    "atomic": ordering.atomic,
    "instruction": _instruction,
    "undefined_if": _undefined_if,
    "if_literal": _if_literal,
    "shuffle": _shuffle,
    "printf": _printf,
    "read_image": images.read,
    "write_image": images.write,
    "query_image": images.query,
}
