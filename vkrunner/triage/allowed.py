"""What Vulkan allows in place of the values that failed an expectation."""

from typing import Any, NamedTuple

import numpy as np

from vkrunner.data.values import Array, Bytes
from vkrunner.model.outcome import Latitude, Outcome, Witness
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectPixels, ExpectValues
from vkrunner.verify.pixels import texel_values


class Allowed(NamedTuple):
    place: str
    got: int | float
    low: Any  # NumPy scalars
    high: Any
    is_chosen: bool

    @property
    def is_exact(self) -> bool:
        return not (self.is_chosen or self.low < self.high)

    @property
    def is_integer(self) -> bool:
        return bool(self.low.dtype.kind != "f")

    @property
    def includes_got(self) -> bool:
        both_nan = self.got != self.got and self.low != self.low
        return bool(self.is_chosen or both_nan or self.low.item() <= self.got <= self.high.item())

    @property
    def nearly_includes_got(self) -> bool:
        """Bounds are for the operations in the order written, and a driver may have rearranged them."""
        low, high = self.low.item(), self.high.item()
        return self.includes_got or low - (high - low) <= self.got <= high + (high - low)

    def describe(self) -> str:
        if self.is_chosen:
            return "is the driver's choice"
        return f"must be {self.high!s}" if self.is_exact else f"may be from {self.low!s} to {self.high!s}"


def is_exact(latitude: Latitude) -> bool:
    return not latitude.chosen.any() and np.array_equal(latitude.low, latitude.high)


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
    values, ends = compared(data), (compared(latitude.low), compared(latitude.high))
    flipped = compared(data ^ latitude.chosen.view(np.uint8) * np.uint8(0xFF))
    chosen = (flipped != values) & ~(np.isnan(flipped) & np.isnan(values))
    if values.dtype.kind != "f":  # the bits of an inexact float
        chosen |= ends[0] != ends[1]
    rows = zip(witness.places, witness.got, *ends, chosen.tolist(), strict=True)
    return [Allowed(*row) for row in rows]
