"""Execution modes that make a module's floats behave as its source language says.

Without them Vulkan lets a device round toward zero, and lets its compiler assume that there are no NaNs,
infinities or negative zeros.
"""

from collections.abc import Container
from typing import NamedTuple

from spvasm.emit.function import Function
from spvasm.emit.module import Module

_WIDTHS = (16, 32, 64)
# The instructions whose results are rounded.
_ROUNDING = {
    *("OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpFRem", "OpFMod", "OpDot", "OpVectorTimesScalar"),
    *("OpFConvert", "OpConvertSToF", "OpConvertUToF", "OpExtInst", "OpGroupNonUniformFAdd"),
}
# How the names of the other instructions on floats start.
_ON_FLOATS = ("OpFOrd", "OpFUnord", "OpFNegate", "OpIsNan", "OpIsInf", "OpGroupNonUniformF")


class FloatControls(NamedTuple):
    """What a device offers. The default is nothing."""

    round_to_even: tuple[int, ...] = ()  # the widths that can have RoundingModeRTE
    preserve_nan: tuple[int, ...] = ()  # and SignedZeroInfNanPreserve
    tied_rounding: tuple[int, ...] = ()  # the widths that must all have the same rounding mode

    @classmethod
    def of_device(cls, supported: Container[str]) -> "FloatControls":
        """`supported` names the true members of VkPhysicalDeviceFloatControlsProperties, and the rounding
        modes' independence as `roundingModeIndependence.all` or `.32_bit_only`."""
        tied: tuple[int, ...] = _WIDTHS
        if "roundingModeIndependence.all" in supported:
            tied = ()
        elif "roundingModeIndependence.32_bit_only" in supported:
            tied = (16, 64)
        return cls(
            tuple(bits for bits in _WIDTHS if f"shaderRoundingModeRTEFloat{bits}" in supported),
            tuple(bits for bits in _WIDTHS if f"shaderSignedZeroInfNanPreserveFloat{bits}" in supported),
            tied,
        )


def declare_float_controls(module: Module, entry: Function, offered: FloatControls) -> None:
    """Declare each offered mode that the module's results depend on. Call this after all code is built."""
    widths = module.float_widths()
    if not widths:
        return
    rounds = not _ROUNDING.isdisjoint(module.opcodes)
    if rounds or any(opcode.startswith(_ON_FLOATS) for opcode in module.opcodes):
        _declare(module, entry, "SignedZeroInfNanPreserve", widths.intersection(offered.preserve_nan))
    if rounds:
        _declare(module, entry, "RoundingModeRTE", _rounded_widths(widths, offered))


def _rounded_widths(used: set[int], offered: FloatControls) -> set[int]:
    """Widths that the device ties together get the mode together, or not at all."""
    available, tied = set(offered.round_to_even), set(offered.tied_rounding)
    widths = (used - tied) & available
    if used & tied and used & tied <= available:
        widths |= tied & available
    return widths


def _declare(module: Module, entry: Function, mode: str, widths: set[int]) -> None:
    for bits in sorted(widths):
        if module.version < (1, 4):
            module.extension("SPV_KHR_float_controls")
        module.capability(mode)
        module.execution_mode(entry, mode, bits)
