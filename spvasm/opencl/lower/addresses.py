"""A pointer's value, kept as a sum of terms until it is used.

A pointer is a byte address in its address space, in which each region has a range of its own. Keeping the
terms apart means that `p[i]` needs no arithmetic, and that each index can be checked by itself.
"""

from collections.abc import Collection
from typing import NamedTuple

from spvasm.opencl import fold
from spvasm.opencl.lower.code import Code, Value, word
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.types import BOOL, INT

_FARTHEST = (1 << 31) - 1  # a step of more bytes than this could wrap around to where it started


class Step(NamedTuple):
    """A move by `scale` bytes, so many `times`."""

    times: Value
    scale: int
    length: int = 0  # for a subscript of an array within a larger object: that array's length


class Address(NamedTuple):
    start: Value
    steps: tuple[Step, ...] = ()

    def plus(self, index: Value, scale: int, length: int = 0) -> "Address":
        return Address(self.start, (*self.steps, Step(index, scale, length)))

    def _counts_in(self, unit: int) -> bool:
        """Whether the sum can be worked out in whole units rather than in bytes."""
        if self.start.constant is None:
            return unit == 1
        return not any(step.scale % unit for step in self.steps if step.times.constant is None)

    def value(self, code: Code, base: int = 0, unit: int = 1) -> Value:
        """How many whole units it lies past `base`."""
        if unit > 1 and not self._counts_in(unit):
            return code.whole_units(self.value(code, base), unit)
        # The constant terms are added up apart, in bytes.
        units = self.start if self.start.constant is None else None
        offset = int(self.start.constant or 0) - base
        for times, scale, _ in self.steps:
            if times.constant is not None:
                offset += int(times.constant) * scale
                continue
            term = times if scale == unit else code.binary("*", times, word(scale // unit))
            units = term if units is None else code.binary("+", units, term)
        constant_units = int(fold.convert(offset, INT)) // unit if offset else 0
        return word(constant_units) if units is None else code.plus(units, constant_units)

    def in_inner_array(self) -> bool:
        return any(step.length for step in self.steps)

    def is_misaligned(self, code: Code, align: int) -> Value:
        if align == 1:
            return Value.zero(BOOL)
        doubtful = Address(self.start, tuple(step for step in self.steps if step.scale % align))
        return code.convert(code.binary("&", doubtful.value(code), word(align - 1)), BOOL)

    def has_strayed(self, code: Code, regions: Collection[Region], unit: int = 1) -> Value:
        """Whether a step leaves its object in a way that `value`, in these units, would not show.

        A step can leave an array for the rest of the object around it, land in another region that the
        pointer may be in, or wrap around.
        """
        alone = len(regions) == 1
        farthest = _FARTHEST if alone else max(region.reach for region in regions) - 1
        # With one region, a step that is not multiplied cannot wrap around.
        exact_scale = (unit if self._counts_in(unit) else 1) if alone else 0
        strayed = Value.zero(BOOL)
        for index, scale, length in self.steps:
            if length:
                strayed = code.either(strayed, code.binary(">=", index, word(length)))
            elif index.constant is not None:
                if abs(int(fold.convert(index.constant, INT)) * scale) > farthest:
                    return Value(BOOL, 0, 1)
            elif abs(scale) > exact_scale:
                most = farthest // abs(scale)  # in either direction
                is_too_far = code.binary(">", code.plus(index, most), word(2 * most))
                strayed = code.either(strayed, is_too_far)
        return strayed
