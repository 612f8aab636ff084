"""Work-item functions, and the operations of sub-groups, which are Vulkan's subgroups."""

from spvasm.errors import Error
from spvasm.opencl import tree
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.types import UINT

_VECTORS = {
    "get_global_id": "GlobalInvocationId",
    "get_local_id": "LocalInvocationId",
    "get_group_id": "WorkgroupId",
    "get_num_groups": "NumWorkgroups",
}
_OF_SUB_GROUPS = {
    "get_max_sub_group_size": "SubgroupSize",
    "get_num_sub_groups": "NumSubgroups",
    "get_sub_group_id": "SubgroupId",
    "get_sub_group_local_id": "SubgroupLocalInvocationId",
}
_MOVES = {
    "broadcast": "Shuffle",  # before SPIR-V 1.5, Broadcast needs a constant lane
    "shuffle": "Shuffle",
    "shuffle_xor": "ShuffleXor",
    "shuffle_up": "ShuffleUp",
    "shuffle_down": "ShuffleDown",
}
_SCANS = {"reduce": "Reduce", "scan_inclusive": "InclusiveScan", "scan_exclusive": "ExclusiveScan"}
_ARITHMETIC = {
    "add": {"uint": "IAdd", "int": "IAdd", "float": "FAdd"},
    "min": {"uint": "UMin", "int": "SMin", "float": "FMin"},
    "max": {"uint": "UMax", "int": "SMax", "float": "FMax"},
}


def _component(code: Code, vector: int, axis: int) -> Value:
    return Value(UINT, code.function.op("OpCompositeExtract", code.types[UINT], vector, axis))


def _along(code: Code, resources: Resources, name: str, axis: int) -> Value:
    """The value of a work-item function that takes a dimension."""
    kernel = resources.kernel
    if name == "get_global_offset":
        return resources.shared.specialized(kernel.work_dim_id + 1 + axis, 0)
    if name == "get_global_size":
        groups = _along(code, resources, "get_num_groups", axis)
        return code.binary("*", groups, _along(code, resources, "get_local_size", axis))
    if name == "get_local_size":
        if kernel.required_size:
            return word(kernel.required_size[axis])
        return _component(code, code.module.workgroup_size(), axis)
    value = _component(code, code.function.builtin(_VECTORS[name]), axis)
    if name == "get_global_id":
        return code.binary("+", value, _along(code, resources, "get_global_offset", axis))
    return value


def _linear_id(code: Code, resources: Resources, built_in: str, size: str) -> Value:
    vector = code.function.builtin(built_in)
    total = _component(code, vector, 2)
    for axis in (1, 0):
        scaled = code.binary("*", total, _along(code, resources, size, axis))
        total = code.binary("+", scaled, _component(code, vector, axis))
    return total


def local_linear_id(code: Code, resources: Resources) -> Value:
    return _linear_id(code, resources, "LocalInvocationId", "get_local_size")


def work_group_size(code: Code, resources: Resources) -> Value:
    x, y, z = (_along(code, resources, "get_local_size", axis) for axis in range(3))
    return code.binary("*", code.binary("*", x, y), z)


def sub_group_scope(code: Code, resources: Resources) -> Value:
    """Every use of sub-groups goes through this."""
    if code.module.version < (1, 3):
        raise Error("sub-groups need SPIR-V 1.3, which is Vulkan 1.1")
    resources.has_sub_groups = True
    return code.enumerant("Scope", "Subgroup")


def count_sub_group(code: Code, resources: Resources) -> None:
    """Vulkan tells only a subgroup's greatest size, so its members are counted while all are still active."""
    scope = code.id(sub_group_scope(code, resources))
    reduce = code.module.enumerant("GroupOperation", "Reduce")
    count = code.function.op("OpGroupNonUniformIAdd", code.types[UINT], scope, reduce, code.id(word(1)))
    code.function.store(resources.sub_group_size, count)


def _without_dimension(code: Code, resources: Resources, name: str) -> Value:
    if name == "get_work_dim":
        return resources.shared.specialized(resources.kernel.work_dim_id, 3)
    if name == "get_local_linear_id":
        return local_linear_id(code, resources)
    if name == "get_global_linear_id":
        return _linear_id(code, resources, "GlobalInvocationId", "get_global_size")
    sub_group_scope(code, resources)
    uint = code.types[UINT]
    if name == "get_sub_group_size":
        resources.sub_group_size = resources.sub_group_size or code.module.variable("Private", uint)
        return Value(UINT, code.function.load(uint, resources.sub_group_size))
    return Value(UINT, code.function.builtin(_OF_SUB_GROUPS[name], uint))


def work_item(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, resources = lowering.code, lowering.resources
    if not node.arguments:
        return [_without_dimension(code, resources, node.name)]
    axis = lowering.scalar(node.arguments[0])
    past_the_third = word(1 if node.name.endswith(("size", "groups")) else 0)
    if axis.constant is None:
        values = [_along(code, resources, node.name, each) for each in range(3)]
        return [code.pick(axis, values, past_the_third)]
    return [_along(code, resources, node.name, int(axis.constant)) if axis.constant < 3 else past_the_third]


def sub_group(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, scope = lowering.code, sub_group_scope(lowering.code, lowering.resources)
    value, *lane = map(lowering.scalar, node.arguments)
    if node.name in ("all", "any"):
        return [code.op(f"OpGroupNonUniform{node.name.title()}", value.type, scope, value)]
    if node.name in _MOVES:  # word by word, which needs no feature for 64 bits
        opcode = f"OpGroupNonUniform{_MOVES[node.name]}"
        moved = [code.op(opcode, UINT, scope, each, *lane) for each in code.regroup([value], UINT)]
        return code.regroup(moved, value.type)
    scan, _, operation = node.name.rpartition("_")
    opcode = f"OpGroupNonUniform{_ARITHMETIC[operation][value.type.kind]}"
    operands = code.id(scope), code.module.enumerant("GroupOperation", _SCANS[scan]), code.id(value)
    return [Value(value.type, code.function.op(opcode, code.types[value.type], *operands))]
