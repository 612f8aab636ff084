"""The floating-point environment of an instruction, from its decorations and the module's modes."""

from typing import Literal

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Context
from vkrunner.backends.reference.intervals import HALF, SINGLE, Precision, Rounding
from vkrunner.backends.reference.values import DType

_ROUNDINGS: tuple[Rounding, ...] = ("nearest", "zero", "up", "down")  # by FPRoundingMode
_NO_SPECIAL_VALUES = 0x7  # NotNaN, NotInf and NSZ of FPFastMathMode
_FUSABLE = ("OpFAdd", "OpFSub", "OpFMul", "OpVectorTimesScalar", "OpDot")


def _has_mode(context: Context, name: str, dtype: DType) -> bool:
    return (8 * dtype.itemsize,) in context.modes.get(name, ())


def _rounding(context: Context, instruction: Instruction, dtype: DType) -> Rounding | None:
    if decorated := context.decoration(instruction.result, "FPRoundingMode"):
        return _ROUNDINGS[decorated[0]]
    if _has_mode(context, "RoundingModeRTE", dtype):
        return "nearest"
    return "zero" if _has_mode(context, "RoundingModeRTZ", dtype) else None


def _denormals(context: Context, dtype: DType) -> Literal["preserve", "flush"] | None:
    if _has_mode(context, "DenormPreserve", dtype):
        return "preserve"
    return "flush" if _has_mode(context, "DenormFlushToZero", dtype) else None


def _keeps_special(context: Context, instruction: Instruction, dtype: DType) -> bool:
    if decorated := context.decoration(instruction.result, "FPFastMathMode"):
        return not decorated[0] & _NO_SPECIAL_VALUES
    for type_id, flags in context.modes.get("FPFastMathDefault", ()):
        if context.types[type_id].dtype == dtype:
            return not context.constant(flags) & _NO_SPECIAL_VALUES
    return _has_mode(context, "SignedZeroInfNanPreserve", dtype)


def precision_of(context: Context, instruction: Instruction, dtype: DType) -> Precision:
    """The environment in which an instruction works on this type."""
    return Precision(
        dtype,
        _rounding(context, instruction, dtype),
        _denormals(context, dtype),
        _keeps_special(context, instruction, dtype),
    )


def promised_precision(context: Context, instruction: Instruction, dtype: DType) -> Precision:
    """The same, less what a driver may give up by relaxing the instruction or fusing it with another."""
    if dtype == SINGLE and context.is_decorated(instruction.result, "RelaxedPrecision"):
        return Precision(HALF)
    precision = precision_of(context, instruction, dtype)
    may_fuse = (
        instruction.op in _FUSABLE
        and not context.is_decorated(instruction.result, "NoContraction")
        and sum(context.opcode_counts[op] for op in _FUSABLE) > 1
    )
    return precision._replace(rounding=None) if may_fuse else precision
