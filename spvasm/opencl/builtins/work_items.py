"""Work-item functions, barriers, and the functions of whole work-groups and sub-groups."""

import math

from spvasm.errors import Error
from spvasm.opencl import operators
from spvasm.opencl.builtins.rules import Arguments, Builtins, call_library, without_result
from spvasm.opencl.conversions import convert, integer, number, promoted, truth
from spvasm.opencl.predefined import GLOBAL_FENCE, LOCAL_FENCE, MEMORY_ORDERS, MEMORY_SCOPES
from spvasm.opencl.tree import Constant, Expression, Intrinsic
from spvasm.opencl.types import BOOL, FLOAT, HALF, INT, UINT, VOID, Number

_BY_DIMENSION = (
    "global_id global_size global_offset local_id local_size enqueued_local_size group_id num_groups"
)
_OF_SUB_GROUPS = (
    "sub_group_size max_sub_group_size num_sub_groups enqueued_num_sub_groups sub_group_id sub_group_local_id"
)
_FENCE_ORDERS = {"mem_fence": "acq_rel", "read_mem_fence": "acquire", "write_mem_fence": "release"}
_OPERATIONS = ("add", "min", "max")  # `_combine` in the library takes an index of this
_SCANS = [
    f"{kind}_{operation}"
    for kind in ("reduce", "scan_inclusive", "scan_exclusive")
    for operation in _OPERATIONS
]


def _words(name: str, arguments: Arguments) -> Arguments:
    for each in arguments:
        integer(each, name)
    return [convert(each, UINT) for each in arguments]


def _work_item(name: str, arguments: Arguments) -> Expression:
    # All work-groups of a Vulkan dispatch are whole, so what was enqueued is what runs.
    return Intrinsic(UINT, "work_item", name.replace("_enqueued", ""), _words(name, arguments))


def _barrier(name: str, arguments: Arguments) -> Expression:
    group = "sub_group" if name.startswith("sub_group") else "work_group"
    flags, *given_scope = _words(name, arguments)
    order = Constant(UINT, MEMORY_ORDERS["acq_rel"])
    scope = given_scope[0] if given_scope else Constant(UINT, MEMORY_SCOPES[group])
    return Intrinsic(VOID, "barrier", group, [flags, order, scope])


def _wait_for_copies(name: str, arguments: Arguments) -> Expression:
    """An asynchronous copy is made at once, so all that is left is to make it visible."""
    integer(arguments[0], name)
    barrier = _barrier(name, [Constant(UINT, LOCAL_FENCE | GLOBAL_FENCE)])
    return without_result(*arguments, barrier, Intrinsic(VOID, "copy", "wait", []))


def _fence(name: str, arguments: Arguments) -> Expression:
    if name in _FENCE_ORDERS:
        order, scope = MEMORY_ORDERS[_FENCE_ORDERS[name]], MEMORY_SCOPES["work_group"]
        arguments = [arguments[0], Constant(UINT, order), Constant(UINT, scope)]
    return Intrinsic(VOID, "barrier", "fence", _words(name, arguments))


def _group_operand(name: str, argument: Expression) -> tuple[Number, Number]:
    """The type of a group function's result, and the type that it is computed in."""
    type = promoted(number(argument, name))
    if type.count > 1:
        raise Error(f"{name} is not available for {type}")
    return type, FLOAT if type is HALF else type


def _identity(operation: str, type: Number) -> Constant:
    least, greatest = (-math.inf, math.inf) if type.is_float else (type.lowest, type.highest)
    return Constant(type, {"add": 0.0 if type.is_float else 0, "min": greatest, "max": least}[operation])


def _work_group_scan(name: str, arguments: Arguments) -> Expression:
    kind, _, operation = name.removeprefix("work_group_").rpartition("_")
    type, working = _group_operand(name, arguments[0])
    own = _work_item("get_local_linear_id", [])
    count = {
        "scan_exclusive": own,
        "scan_inclusive": operators.binary("+", own, Constant(UINT, 1)),
        "reduce": call_library("_work_group_size", [], UINT),
    }[kind]
    operands = [
        arguments[0],
        Constant(INT, _OPERATIONS.index(operation)),
        count,
        _identity(operation, working),
    ]
    return convert(call_library("_work_group_scan", operands, working), type)


def _work_group_vote(name: str, arguments: Arguments) -> Expression:
    reduction = "work_group_reduce_min" if name == "work_group_all" else "work_group_reduce_max"
    return _work_group_scan(reduction, [convert(truth(arguments[0]), INT)])


def _work_group_broadcast(name: str, arguments: Arguments) -> Expression:
    type, working = _group_operand(name, arguments[0])
    *lower, linear_id = _words(name, arguments[1:])
    for axis, id in reversed(list(enumerate(lower))):
        size = _work_item("get_local_size", [Constant(UINT, axis)])
        linear_id = operators.binary("+", operators.binary("*", linear_id, size), id)
    return convert(call_library("_work_group_broadcast", [arguments[0], linear_id], working), type)


def _sub_group_vote(name: str, arguments: Arguments) -> Expression:
    vote = Intrinsic(BOOL, "sub_group", name.removeprefix("sub_group_"), [truth(each) for each in arguments])
    return convert(vote, INT)


def _sub_group_operation(name: str, arguments: Arguments) -> Expression:
    type, working = _group_operand(name, arguments[0])
    operands = [convert(arguments[0], working), *_words(name, arguments[1:])]
    return convert(Intrinsic(working, "sub_group", name.removeprefix("sub_group_"), operands), type)


TABLE = [
    Builtins(["get_work_dim", "get_global_linear_id", "get_local_linear_id"], (0,), _work_item),
    Builtins([f"get_{what}" for what in _BY_DIMENSION.split()], (1,), _work_item),
    Builtins([f"get_{what}" for what in _OF_SUB_GROUPS.split()], (0,), _work_item),
    Builtins(["barrier"], (1,), _barrier),
    Builtins(["work_group_barrier", "sub_group_barrier"], (1, 2), _barrier),
    Builtins(["wait_group_events"], (2,), _wait_for_copies),
    Builtins(_FENCE_ORDERS, (1,), _fence),
    Builtins(["atomic_work_item_fence"], (3,), _fence),
    Builtins(["work_group_all", "work_group_any"], (1,), _work_group_vote),
    Builtins(["work_group_broadcast"], (2, 3, 4), _work_group_broadcast),
    Builtins([f"work_group_{scan}" for scan in _SCANS], (1,), _work_group_scan),
    Builtins(["sub_group_all", "sub_group_any"], (1,), _sub_group_vote),
    Builtins([f"sub_group_{scan}" for scan in _SCANS], (1,), _sub_group_operation),
    Builtins(["sub_group_broadcast", "sub_group_shuffle"], (2,), _sub_group_operation),
    Builtins([f"sub_group_shuffle_{way}" for way in ("xor", "up", "down")], (2,), _sub_group_operation),
]
