"""Barriers, fences and atomics.

For a driver, each of them that orders anything orders both local and global memory, and a fence reaches the
whole device. In a literal module each is exactly as strong as OpenCL says.
"""

from spvasm.opencl import tree
from spvasm.opencl.lower.code import Code, Lanes, Value, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.lower.work_items import sub_group_scope
from spvasm.opencl.predefined import GLOBAL_FENCE, IMAGE_FENCE, LOCAL_FENCE, MEMORY_ORDERS, MEMORY_SCOPES
from spvasm.opencl.types import BOOL, UINT, VOID, Number

# Vulkan has no sequential consistency: acquire and release together are its strongest order.
_ORDERS = {"relaxed": "", "acquire": "Acquire", "release": "Release"}
_SCOPES = {"work_item": "Workgroup", "sub_group": "Subgroup", "work_group": "Workgroup"}
_MEMORIES = {LOCAL_FENCE: "WorkgroupMemory", GLOBAL_FENCE: "UniformMemory", IMAGE_FENCE: "ImageMemory"}
_ATOMICS = {
    "add": "IAdd",
    "sub": "ISub",
    "inc": "IIncrement",
    "dec": "IDecrement",
    "xchg": "Exchange",
    "cmpxchg": "CompareExchange",
    **{name: name.title() for name in ("load", "store", "and", "or", "xor", "min", "max")},
}
# A load cannot release and a store cannot acquire.
_FOR_LOAD = {"AcquireRelease": "Acquire", "Acquire": "Acquire"}
_FOR_STORE = {"AcquireRelease": "Release", "Release": "Release"}


def _order(value: Value) -> str:
    """The name in MemorySemantics. An order that is not a constant is taken as the strongest."""
    names = (name for each, name in _ORDERS.items() if MEMORY_ORDERS[each] == value.constant)
    return next(names, "AcquireRelease")


def _scope(lowering: ExpressionLowering, value: Value) -> Value:
    """A scope that is not a constant is taken as the widest."""
    name = next((name for each, name in _SCOPES.items() if MEMORY_SCOPES[each] == value.constant), "Device")
    if name == "Subgroup":
        return sub_group_scope(lowering.code, lowering.resources)
    return lowering.code.enumerant("Scope", name)


def _semantics(code: Code, order: str, flags: int) -> Value:
    if not code.module.literal:
        flags |= LOCAL_FENCE | GLOBAL_FENCE
    memories = [name for flag, name in _MEMORIES.items() if flags & flag]
    return code.enumerant("MemorySemantics", "|".join([order, *memories])) if order and memories else word(0)


def barrier(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code = lowering.code
    flags, order, scope = map(lowering.scalar, node.arguments)
    lowering.resources.orders_memory = True
    widened = node.name == "fence" and not code.module.literal
    memory_scope = code.enumerant("Scope", "Device") if widened else _scope(lowering, scope)

    def emit(known_flags: int) -> None:
        if known_flags & GLOBAL_FENCE and lowering.resources.has_writable_images:  # as in OpenCL C 1.2
            known_flags |= IMAGE_FENCE
        semantics = _semantics(code, _order(order), known_flags)
        if node.name != "fence":
            waiting = _scope(lowering, word(MEMORY_SCOPES[node.name]))
            code.function.do("OpControlBarrier", *map(code.id, (waiting, memory_scope, semantics)))
        elif semantics.constant:
            code.function.do("OpMemoryBarrier", code.id(memory_scope), code.id(semantics))

    if flags.constant is not None:
        emit(int(flags.constant))
    elif not code.module.literal:
        emit(GLOBAL_FENCE)
    else:  # semantics must be constant, so there is an instruction for each value of the flags
        with code.function.switch(code.binary("&", flags, word(sum(_MEMORIES))).id) as switch:
            for value in range(sum(_MEMORIES) + 1):
                switch.case([value] if value else [], default=not value)
                emit(value)
                switch.break_()
    return []


def note_copy(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    """For the reference: all work-items must start an asynchronous copy, and must wait before they end."""
    code, resources, starts = lowering.code, lowering.resources, node.name == "start"
    if not code.module.literal:
        return []
    if not resources.copy_pending:
        resources.copy_pending = code.module.variable("Private", code.types[BOOL], code.id(Value.zero(BOOL)))
    code.function.store(resources.copy_pending, code.id(Value(BOOL, 0, int(starts))))
    if starts:
        resources.last_copy_at = lowering.line_at
        workgroup, no_memory = code.id(code.enumerant("Scope", "Workgroup")), code.id(word(0))
        code.function.do("OpControlBarrier", workgroup, workgroup, no_memory)
    return []


def atomic(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, operation = lowering.code, node.name
    type = node.arguments[-1].type if node.type is VOID else node.type
    assert isinstance(type, Number)
    bits = type.integer(False)
    access = lowering.access(node.arguments[0], type.size, False)
    order_value, scope, *operands = map(lowering.scalar, node.arguments[1:])
    # SPIR-V takes the new value before the one to compare with.
    operands = [code.regroup([each], bits)[0] for each in reversed(operands)]
    order = _order(order_value)
    if operation in ("load", "store"):
        order = (_FOR_LOAD if operation == "load" else _FOR_STORE).get(order, "")
    lowering.resources.orders_memory |= bool(order)
    sign = ("S" if type.kind == "int" else "U") if operation in ("min", "max") else ""
    opcode = f"OpAtomic{sign}{_ATOMICS[operation]}"

    def instruction(region: Region, pointer: int) -> Lanes:
        own_memory = GLOBAL_FENCE if region.is_buffer else LOCAL_FENCE
        reach = _scope(lowering, scope) if region.is_buffer else code.enumerant("Scope", "Workgroup")
        head = [Value(UINT, pointer), reach, _semantics(code, order, own_memory)]
        if operation == "cmpxchg":  # when the comparison fails, it is a load
            head.append(_semantics(code, _FOR_LOAD.get(order, ""), own_memory))
        if operation == "store":
            code.function.do(opcode, *map(code.id, (*head, *operands)))
            return []
        return [code.op(opcode, bits, *head, *operands)]

    result = access.atomic(code, type.size, instruction, [] if operation == "store" else [Value.zero(bits)])
    return code.regroup(result, type) if result else []
