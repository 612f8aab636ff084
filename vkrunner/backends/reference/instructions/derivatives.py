"""Derivatives: differences within a quad, which is four consecutive lanes, x before y."""

from functools import partial

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.precision import promised_precision
from vkrunner.backends.reference.instructions.rounding import bounded, span_of
from vkrunner.backends.reference.intervals import Precision, Span
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.values import Data, Value, data_of, passed_on, picked
from vkrunner.data.values import Array

X, Y = 1, 2  # the bit of a lane's number in which it differs from its neighbour along that axis
_QUAD_BITS = X | Y


def is_in_whole_quad(machine: Machine) -> Array:
    quads = machine.lanes.index // 4
    flags: Array = np.bincount(quads)[quads] == 4
    return flags


def neighbours(machine: Machine, value: Value, axis: int, is_across: bool = False) -> tuple[Value, Value]:
    """The lower and the higher value of a lane's pair along an axis. Or those of the pair across the quad."""
    index = machine.lanes.index
    own = index ^ (_QUAD_BITS ^ axis) if is_across else index
    places = np.searchsorted(index, [own & ~axis, own | axis])
    lower, higher = np.minimum(places, len(index) - 1)
    return picked(value, lower), picked(value, higher)


def _difference_span(machine: Machine, value: Value, axis: int, is_fine: bool, precision: Precision) -> Span:
    """A derivative that is not fine may be that of either pair."""
    ends: list[Data] = []
    for is_across in (False,) if is_fine else (False, True):
        lower, higher = neighbours(machine, value, axis, is_across)
        span = span_of(higher, precision) - span_of(lower, precision)
        ends += span.low, span.high
    return span.within(*ends)


def _derivative(axes: tuple[int, ...], is_fine: bool, context: Context, instruction: Instruction) -> Action:
    """With two axes it is the sum of both magnitudes."""
    machine = context.machine
    precision = promised_precision(context, instruction, context.result_type(instruction).dtype)
    context.effects.unknown = True

    def combined(differences: list[Data]) -> Data:
        return differences[0] if len(axes) == 1 else abs(differences[0]) + abs(differences[1])

    def derive(value: Value) -> Value:
        machine.forbid(instruction, ~is_in_whole_quad(machine), "not all of its quad reaches a derivative")
        pairs = [neighbours(machine, value, axis) for axis in axes]
        result = combined([data_of(higher) - data_of(lower) for lower, higher in pairs])
        if machine.behaviour.bounds:
            spans = [_difference_span(machine, value, axis, is_fine, precision) for axis in axes]
            result = bounded(result, combined(spans))
        if not is_fine:
            pairs += [neighbours(machine, value, axis, is_across=True) for axis in axes]
        return passed_on(result, [each for pair in pairs for each in pair])

    return context.compute_each(instruction, derive)


ROWS: dict[str, Row] = {
    f"{op}{grain}": partial(_derivative, axes, grain == "Fine")
    for op, axes in (("OpDPdx", (X,)), ("OpDPdy", (Y,)), ("OpFwidth", (X, Y)))
    for grain in ("", "Fine", "Coarse")
}
