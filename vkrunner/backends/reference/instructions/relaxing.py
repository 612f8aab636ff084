"""RelaxedPrecision, which lets a driver keep a 32-bit value in 16 bits."""

from functools import partial

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context
from vkrunner.backends.reference.instructions.rounding import bounded, span_of
from vkrunner.backends.reference.intervals import HALF, Precision
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.values import Value, data_of, mapped, passed_on, signed, with_marks


def _is_relaxed(context: Context, instruction: Instruction) -> bool:
    """A load is, too, if its variable is."""
    if context.is_decorated(instruction.result, "RelaxedPrecision"):
        return True
    if instruction.op in ("OpLoad", "OpAccessChain", "OpInBoundsAccessChain"):
        return _is_relaxed(context, context.definitions[instruction.operands[0]])
    return False


def _relaxed(scalar: Type, value: Value) -> Value:
    data = data_of(value)
    if scalar.kind == "Float":
        return passed_on(bounded(data, span_of(value, Precision(HALF))), [value])
    _, is_signed = scalar.operands
    number = signed(data) if is_signed else data
    return with_marks(value, chosen=number != number.astype(np.int16 if is_signed else np.uint16))


def relaxing(context: Context, instruction: Instruction) -> Action | None:
    """Runs after an instruction, and marks what a driver may make of its result."""
    if not instruction.type or not _is_relaxed(context, instruction):
        return None
    scalar = context.result_type(instruction)
    while scalar.element:
        scalar = scalar.element
    if scalar.kind not in ("Float", "Int") or scalar.size != 4:
        return None
    relax = partial(mapped, partial(_relaxed, scalar))
    return context.compute(instruction, relax, [instruction.result or 0])
