"""What Vulkan allows in place of the values that failed an expectation."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vkrunner.data.scalars import unsigned
from vkrunner.data.values import Array, Bytes
from vkrunner.model.memory import initial_bytes
from vkrunner.model.outcome import Latitude, Outcome, Witness
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Expectation, ExpectPixels, ExpectSimilar, ExpectValues
from vkrunner.verify.pixels import texel_values


class Allowed(NamedTuple):
    place: str
    got: int | float
    low: Any  # NumPy scalars
    high: Any
    is_chosen: bool
    is_unwritten: bool  # then it counts as chosen too

    @property
    def is_exact(self) -> bool:
        return not (self.is_chosen or self.low < self.high)

    @property
    def includes_got(self) -> bool:
        both_nan = np.isnan(float(self.got)) and np.isnan(self.low)
        return bool(self.is_chosen or both_nan or self.low.item() <= self.got <= self.high.item())

    @property
    def nearly_includes_got(self) -> bool:
        """Bounds are for the operations in the order written, and a driver may have rearranged them."""
        low, high = self.low.item(), self.high.item()
        return self.includes_got or low - (high - low) <= self.got <= high + (high - low)

    def describe(self) -> str:
        if self.is_unwritten:
            return "is never written"
        if self.is_chosen:
            return "is the driver's choice"
        return f"must be {self.high!s}" if self.is_exact else f"may be from {self.low!s} to {self.high!s}"


def is_exact(step: Expectation, latitude: Latitude) -> bool:
    """Whether Vulkan leaves nothing open in a resource that the step checks."""
    is_open = latitude.chosen | (latitude.low != latitude.high)
    if isinstance(step, ExpectSimilar):  # It skips padding.
        as_integers = replace(step.view, dtype=unsigned(step.view.dtype))
        return not as_integers.read(is_open.view(np.uint8), 0, step.count).any()
    return not is_open.any()


def allowed_values(
    step: ExpectValues | ExpectPixels, resource: Resource, reference: Outcome, witness: Witness
) -> list[Allowed]:
    """`reference` has captured the resource, with bounds, where the step checks it."""

    def compared(data: Bytes) -> Array:
        if isinstance(step, ExpectPixels):
            return texel_values(step, resource, data)[list(witness.numbers)]
        places = [step.first + number for number in witness.numbers]
        return np.concatenate([step.view.read(data, place, place + 1) for place in places])

    data, latitude = reference.buffers[step.resource], reference.latitudes[step.resource]
    values, low, high = compared(data), compared(latitude.low), compared(latitude.high)
    # A value is the driver's choice if it changes when the chosen bytes do.
    flipped = compared(np.where(latitude.chosen, ~data, data))
    chosen = (flipped != values) & ~(np.isnan(flipped) & np.isnan(values))
    if values.dtype.kind != "f":  # the bits of an inexact float
        chosen |= low != high
    unwritten = np.zeros_like(chosen)
    if resource.content is None:
        unwritten = chosen & (values == compared(initial_bytes(resource)))
    rows = zip(witness.places, witness.got, low, high, chosen.tolist(), unwritten.tolist(), strict=True)
    return [Allowed(*row) for row in rows]
