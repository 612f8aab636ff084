"""The atomic functions of OpenCL C 1.2, and those of 2.0, which follow C11's.

All become an `Intrinsic` whose arguments are the pointer, the memory order, the scope and the operands.
"""

from collections.abc import Callable

from spvasm.errors import Error
from spvasm.opencl import operators, tree
from spvasm.opencl.builtins.rules import Arguments, Builtins, hold, without_result
from spvasm.opencl.conversions import implicit, refuse_if_generic, truth
from spvasm.opencl.predefined import MEMORY_ORDERS, MEMORY_SCOPES
from spvasm.opencl.tree import Constant, Expression, Intrinsic
from spvasm.opencl.types import BOOL, DOUBLE, FLOAT, INT, LONG, UINT, ULONG, VOID, Number, Pointer

_ARITHMETIC = ("add", "sub", "min", "max", "and", "or", "xor")
_ON_BITS = ("load", "store", "xchg", "cmpxchg")  # these only move bits, so they serve floats too
_DEVICE = Constant(INT, MEMORY_SCOPES["device"])


def _target_type(name: str, pointer: Expression, operation: str) -> Number:
    through = pointer.type
    read_only = isinstance(through, Pointer) and through.to.const and operation != "load"
    if not isinstance(through, Pointer) or through.to.space not in ("global", "local") or read_only:
        problem = f"{name} needs a pointer to writable global or local memory, not {through}"
        refuse_if_generic(problem, through)
        raise Error(problem)
    for type in (INT, UINT, LONG, ULONG, *([FLOAT, DOUBLE] if operation in _ON_BITS else [])):
        if through.to.type is type:
            return type
    raise Error(f"{name} is not available for {through.to.type}")


def _atomic(
    name: str, operation: str, pointer: Expression, ordering: Arguments, *operands: Expression
) -> Expression:
    type = _target_type(name, pointer, operation)
    arguments = [
        pointer,
        *(implicit(each, INT) for each in ordering),
        *(implicit(each, type) for each in operands),
    ]
    return Intrinsic(VOID if operation == "store" else type, "atomic", operation, arguments)


def _relaxed(name: str, arguments: Arguments) -> Expression:
    """The functions of OpenCL C 1.2, which order nothing."""
    ordering: Arguments = [Constant(INT, MEMORY_ORDERS["relaxed"]), _DEVICE]
    return _atomic(name, name.partition("_")[2], arguments[0], ordering, *arguments[1:])


def _ordering(given: Arguments) -> Arguments:
    """An order and a scope, from as many of the two as a call gives."""
    defaults: Arguments = [Constant(INT, MEMORY_ORDERS["seq_cst"]), _DEVICE]
    return given + defaults[len(given) :]


def _load(name: str, arguments: Arguments) -> Expression:
    return _atomic(name, "load", arguments[0], _ordering(arguments[1:]))


def _modify(name: str, arguments: Arguments) -> Expression:
    operation = name.removesuffix("_explicit").rpartition("_")[2].replace("exchange", "xchg")
    return _atomic(name, operation, arguments[0], _ordering(arguments[2:]), arguments[1])


def _test_and_set(name: str, arguments: Arguments) -> Expression:
    return truth(_atomic(name, "xchg", arguments[0], _ordering(arguments[1:]), Constant(INT, 1)))


def _clear(name: str, arguments: Arguments) -> Expression:
    return _atomic(name, "store", arguments[0], _ordering(arguments[1:]), Constant(INT, 0))


def _initialize(name: str, arguments: Arguments) -> Expression:
    return without_result(operators.assign("", operators.dereference(arguments[0]), arguments[1]))


def _compare_exchange(name: str, arguments: Arguments) -> Expression:
    """Gives whether the object held the expected bits. If it did not, the expected value is replaced."""
    pointer, expected_at, desired, *orders = arguments
    type = _target_type(name, pointer, "cmpxchg")
    if not isinstance(expected_at.type, Pointer) or expected_at.type.to.type is not type:
        raise Error(f"{name} needs a pointer to the expected {type}, not {expected_at.type}")
    # The order for success is at least as strong as that for failure, so it serves both.
    failure_order = orders.pop(1) if orders else Constant(INT, 0)
    keep_place, place = hold(expected_at)
    keep_expected, expected = hold(operators.dereference(place))
    keep_found, found = hold(_atomic(name, "cmpxchg", pointer, _ordering(orders), expected, desired))
    bits = type.integer(False)
    equal = operators.apply("==", tree.Reinterpret(bits, found), tree.Reinterpret(bits, expected), bits)
    keep_equal, succeeded = hold(equal)
    replace = without_result(operators.assign("", operators.dereference(place), found))
    steps: list[tree.Statement] = [failure_order, keep_place, keep_expected, keep_found, keep_equal]
    steps.append(tree.Choice(VOID, succeeded, without_result(), replace))
    return tree.Then(BOOL, steps, succeeded)


def _legacy(*operations: str) -> list[str]:
    return [f"{prefix}_{operation}" for prefix in ("atomic", "atom") for operation in operations]


def _c11(
    operations: list[str], count: int, rule: Callable[[str, Arguments], Expression], orders: int = 1
) -> list[Builtins]:
    """Each function also has an explicit form, which takes memory orders and perhaps a scope."""
    return [
        Builtins([f"atomic_{each}" for each in operations], (count,), rule),
        Builtins(
            [f"atomic_{each}_explicit" for each in operations], (count + orders, count + orders + 1), rule
        ),
    ]


TABLE = [
    Builtins(_legacy("inc", "dec"), (1,), _relaxed),
    Builtins(_legacy("xchg", *_ARITHMETIC), (2,), _relaxed),
    Builtins(_legacy("cmpxchg"), (3,), _relaxed),
    Builtins(["atomic_init"], (2,), _initialize),
    *_c11(["load"], 1, _load),
    *_c11(["store", "exchange", *(f"fetch_{operation}" for operation in _ARITHMETIC)], 2, _modify),
    *_c11(["compare_exchange_strong", "compare_exchange_weak"], 3, _compare_exchange, orders=2),
    *_c11(["flag_test_and_set"], 1, _test_and_set),
    *_c11(["flag_clear"], 1, _clear),
]
