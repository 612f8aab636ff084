"""Turns what a run left in a resource into expectations that every correct driver meets.

The reference says how far each float may stray, and which bytes are the driver's choice. The first becomes
a tolerance for each value, and the second is not compared.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.common.literals import to_digits
from vkrunner.data.compare import distance, float_ordinal
from vkrunner.data.layout import byte_positions
from vkrunner.data.scalars import unsigned
from vkrunner.data.targets import Components, Texels
from vkrunner.data.values import Array, Bytes, Listed, Values
from vkrunner.model.case import Case
from vkrunner.model.numbering import numbering
from vkrunner.model.outcome import Latitude, Outcome
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Expectation, ExpectPixels, ExpectValues, Tolerance

# A wider range is given as a distance. It may reach past zero, where the floats lie so close together that
# as many steps in the other direction would let nearly anything pass.
_MOST_ULPS = 1024


class _Allowed(NamedTuple):
    """For each of some values: the result, how far a driver may be from it, and whether to compare it."""

    values: Array
    low: Array
    high: Array
    compared: Array

    def part(self, chosen: slice) -> "_Allowed":
        return _Allowed(*(array[chosen] for array in self))

    def expected(self) -> Values:
        return Listed(np.where(self.compared, self.values, np.zeros(1, self.values.dtype)))

    def mask(self) -> Values | None:
        return None if self.compared.all() else Listed(self.compared)


def expectations(case: Case, outcome: Outcome, name: str) -> list[Expectation]:
    """For a resource that the run captured. There are none if all its values are the driver's choice.

    Without a latitude, as from a driver, every value must come out exactly the same.
    """
    resource, data = case.resources[name], outcome.buffers[name]
    latitude = outcome.latitudes.get(name) or Latitude(data, data, np.zeros(len(data), bool))
    target = numbering(resource)
    if isinstance(target, Texels):
        return list(_of_texels(resource, target, data, latitude))
    return list(_of_components(resource, target, data, latitude))


def compared_count(step: Expectation) -> int:
    """How many values one of these expectations compares."""
    assert isinstance(step, ExpectValues | ExpectPixels)
    assert isinstance(step.values, Listed)
    count = len(step.values.items)
    return int(np.count_nonzero(step.mask(0, count))) if step.mask else count


def _of_components(
    resource: Resource, target: Components, data: Bytes, latitude: Latitude
) -> Iterator[ExpectValues]:
    for walk in target.walks(0, target.count):
        part, view = walk.part, walk.part.view
        values, low, high = (view.read(each, 0, walk.length) for each in (data, latitude.low, latitude.high))
        starts = byte_positions(view, np.arange(walk.length))
        chosen = _any_chosen(latitude, starts, view.dtype.itemsize)
        allowed = _allowed(values, low, high, chosen, has_ranges=view.dtype.kind == "f")
        compared = np.flatnonzero(allowed.compared)
        if not len(compared):
            continue
        first, stop = int(compared[0]), int(compared[-1]) + 1
        allowed = allowed.part(slice(first, stop))
        yield ExpectValues(
            resource.where,
            resource.name,
            view,
            first,
            stop - first,
            allowed.expected(),
            tolerances=_tolerances(allowed, float_ordinal),
            member=part.name,
            mask=allowed.mask(),
            member_type=part.type,
        )


def _of_texels(resource: Resource, target: Texels, data: Bytes, latitude: Latitude) -> Iterator[ExpectPixels]:
    format, channels = target.format, target.format.channels
    starts = np.arange(target.texel_count) * format.size
    values, low, high = (
        format.decode(each[: len(starts) * format.size]).reshape(-1)
        for each in (data, latitude.low, latitude.high)
    )
    fields = format.fields[: len(channels)]
    by_field = []
    for field in fields:
        first_byte, last_byte = field.offset // 8, (field.offset + field.bits - 1) // 8
        by_field.append(_any_chosen(latitude, starts + first_byte, last_byte - first_byte + 1))
    chosen = np.stack(by_field, axis=1)
    allowed = _allowed(values, low, high, chosen.reshape(-1), has_ranges=not format.is_integer)
    if not allowed.compared.any():
        return

    def ordinal(items: Array) -> Array:
        rows = items.reshape(-1, len(channels))
        columns = [field.ordinal(rows[:, column]) for column, field in enumerate(fields)]
        return np.stack(columns, axis=1).reshape(-1)

    tolerances = _tolerances(allowed, None if format.field("e") else ordinal)
    yield ExpectPixels(
        resource.where,
        resource.name,
        (0, 0, 0),
        target.size,
        channels,
        allowed.expected(),
        tolerances,
        allowed.mask(),
    )


def _any_chosen(latitude: Latitude, starts: Array, size: int) -> Array:
    """For each run of `size` bytes: whether one of them is the driver's choice."""
    return np.asarray(np.logical_or.reduce([latitude.chosen[starts + byte] for byte in range(size)]))


def _allowed(values: Array, low: Array, high: Array, chosen: Array, has_ranges: bool) -> _Allowed:
    """A value with a range is not compared if the range has no ends, or is that of a float's bits."""
    bits = unsigned(values.dtype)
    is_exact = low.view(bits) == high.view(bits)
    with np.errstate(invalid="ignore"):
        is_bounded = np.isfinite(low) & np.isfinite(high) & (low <= values) & (values <= high) & has_ranges
    compared = ~chosen & (is_exact | is_bounded)
    is_loose = compared & ~is_exact
    return _Allowed(values, np.where(is_loose, low, values), np.where(is_loose, high, values), compared)


def _tolerances(allowed: _Allowed, ordinal: Callable[[Array], Array] | None) -> tuple[Tolerance, ...]:
    """`ordinal` numbers the values that the type holds, in order."""
    with np.errstate(invalid="ignore"):
        is_loose = allowed.low < allowed.high
    if not is_loose.any():
        return ()
    values, low, high = (np.where(is_loose, each, np.zeros(1, each.dtype)) for each in allowed[:3])
    if ordinal:
        ulps = np.maximum(distance(ordinal(values), ordinal(low)), distance(ordinal(values), ordinal(high)))
        if ulps.max() <= _MOST_ULPS:
            return (Tolerance(ulp=_margin(ulps.astype(np.uint16), allowed.compared)),)
    gaps = np.maximum(distance(values, low), distance(values, high))
    return (Tolerance(absolute=_margin(_rounded_up(gaps), allowed.compared)),)


def _rounded_up(gaps: Array) -> Array:
    """To three digits, which read better and allow at most a hundredth more."""
    rounded = to_digits(gaps, 3, np.ceil)
    return np.where((rounded >= gaps) & np.isfinite(rounded), rounded, gaps)


def _margin(margins: Array, compared: Array) -> float | Values:
    relevant = margins[compared]
    return float(relevant[0]) if (relevant == relevant[0]).all() else Listed(margins)
