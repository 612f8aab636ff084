"""Work-item functions, barriers, atomics, shuffles, and the instructions that the library names."""

from collections.abc import Callable

from spvasm.opencl import tree
from spvasm.opencl.lower import images
from spvasm.opencl.lower.code import Code, Lanes, Value, lanes_of, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.types import UINT

_BUILT_INS = {
    "get_global_id": "GlobalInvocationId",
    "get_local_id": "LocalInvocationId",
    "get_group_id": "WorkgroupId",
    "get_num_groups": "NumWorkgroups",
}
_ATOMICS = {
    "add": "IAdd",
    "sub": "ISub",
    "inc": "IIncrement",
    "dec": "IDecrement",
    "xchg": "Exchange",
    "cmpxchg": "CompareExchange",
    **{name: name.title() for name in ("and", "or", "xor", "min", "max")},
}


def along(code: Code, resources: Resources, name: str, axis: int) -> Value:
    kernel = resources.kernel
    if name == "get_global_offset":
        return resources.shared.specialized(kernel.work_dim_id + 1 + axis, 0)
    if name == "get_global_size":
        return code.binary(
            "*", *(along(code, resources, each, axis) for each in ("get_num_groups", "get_local_size"))
        )
    if name == "get_local_size" and kernel.required_size:
        return word(kernel.required_size[axis])
    vector = (
        code.module.workgroup_size() if name == "get_local_size" else code.function.builtin(_BUILT_INS[name])
    )
    value = Value(UINT, code.function.op("OpCompositeExtract", code.types[UINT], vector, axis))
    return (
        code.binary("+", value, along(code, resources, "get_global_offset", axis))
        if name == "get_global_id"
        else value
    )


def _work_item(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, resources = lowering.code, lowering.resources
    if not node.arguments:
        return [resources.shared.specialized(resources.kernel.work_dim_id, 3)]
    axis, beyond = lowering.scalar(node.arguments[0]), word(node.name.endswith(("size", "groups")))
    if axis.constant is not None:
        return [along(code, resources, node.name, int(axis.constant)) if axis.constant < 3 else beyond]
    return [code.pick(axis, [along(code, resources, node.name, each) for each in range(3)], beyond)]


def _barrier(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    """The flags only narrow what is ordered, so ordering both kinds of memory serves them all."""
    for argument in node.arguments:
        lowering.value(argument)
    code = lowering.code
    lowering.resources.has_barriers = True
    semantics = code.module.enumerant("MemorySemantics", "AcquireRelease|UniformMemory|WorkgroupMemory")
    opcode, scopes = (
        ("OpMemoryBarrier", ["Device"])
        if node.name.endswith("fence")
        else ("OpControlBarrier", ["Workgroup"] * 2)
    )
    operands = [*(code.module.enumerant("Scope", scope) for scope in scopes), semantics]
    code.function.do(opcode, *(code.id(word(operand)) for operand in operands))
    return []


def _atomic(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, type = lowering.code, lanes_of(node.type)[0]
    bits = type.integer(False)
    access = lowering.access(node.arguments[0], type.size, False)
    operands = [code.regroup(lowering.value(argument), bits)[0] for argument in node.arguments[1:]]
    sign = ("S" if type.kind == "int" else "U") if node.name in ("min", "max") else ""
    # SPIR-V takes the new value before the one to compare with.
    return code.regroup(
        [access.atomic(code, f"OpAtomic{sign}{_ATOMICS[node.name]}", bits, operands[::-1])], type
    )


def _instruction(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    """A core instruction or one of GLSL.std.450, on scalars of the result's type."""
    code, type = lowering.code, lanes_of(node.type)[0]
    operands = [lowering.scalar(argument) for argument in node.arguments]
    if node.name == "OpUMulExtended":
        pair = code.function.op(
            node.name, code.module.struct([code.types[type]] * 2), *map(code.id, operands)
        )
        return [Value(type, code.function.op("OpCompositeExtract", code.types[type], pair, 1))]
    return [(code.op if node.name.startswith("Op") else code.extended)(node.name, type, *operands)]


def _shuffle(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code = lowering.code
    *sources, indices = (lowering.value(argument) for argument in node.arguments)
    *choices, last = (value for source in sources for value in source)
    return [code.pick(code.binary("&", index, word(len(choices))), choices, last) for index in indices]


FAMILIES: dict[str, Callable[[ExpressionLowering, tree.Intrinsic], Lanes]] = {
    "work_item": _work_item,
    "barrier": _barrier,
    "atomic": _atomic,
    "instruction": _instruction,
    "shuffle": _shuffle,
    "read_image": images.read,
    "write_image": images.write,
    "query_image": images.query,
}
