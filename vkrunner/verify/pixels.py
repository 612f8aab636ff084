"""Checks of an image's texels, as a shader sees them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from vkrunner.data.values import CHUNK, Array, Bytes, chunks
from vkrunner.errors import CaseError
from vkrunner.model.numbering import texels_of
from vkrunner.model.outcome import Difference, Mismatch, Pictures
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectPixels
from vkrunner.verify.judge import Judge, count_poisoned, show, summary
from vkrunner.verify.pictures import difference, picture

# The most texels for which a failure comes with pictures, and with its values.
MAX_PICTURE = 4096 * 4096
MAX_ARRAY = 2048 * 2048


class _Region:
    def __init__(self, step: ExpectPixels, resource: Resource, data: Bytes) -> None:
        texels = texels_of(resource)
        if texels is None:
            raise CaseError(f"{resource.name} has no pixel format", step.where)
        self.step, self.data = step, data
        self.format, self.size = texels.format, texels.size
        if min(step.extent) < 1 or not step.channels:
            raise CaseError(f"the expectation compares nothing of {resource.name}", step.where)
        bounds = zip(step.origin, step.extent, self.size, strict=True)
        if any(start < 0 or start + length > size for start, length, size in bounds):
            box, whole = ("x".join(map(str, extent)) for extent in (step.extent, self.size))
            raise CaseError(f"{box} texels at {step.origin} lie outside {resource.name}, {whole}", step.where)

    def pieces(self) -> Iterator[Bytes]:
        """The region's bytes, in order, a few rows at a time."""
        (x, y, z), (width, height, depth), size = self.step.origin, self.step.extent, self.format.size
        rows = self.data[: np.prod(self.size) * size].reshape(self.size[2], self.size[1], -1)
        texels = CHUNK // len(self.step.channels)
        for plane in rows[z : z + depth, y : y + height, x * size : (x + width) * size]:
            for top, bottom in chunks(height, max(texels // width, 1)):
                for left, right in chunks(width, texels):
                    yield np.ascontiguousarray(plane[top:bottom, left * size : right * size]).reshape(-1)

    def coordinates(self, numbers: Any) -> tuple[Any, Any, Any]:
        (x, y, z), (width, height, _) = self.step.origin, self.step.extent
        texel = numbers // len(self.step.channels)
        return x + texel % width, y + texel // width % height, z + texel // (width * height)

    def poisoned(self, numbers: Array) -> int:
        x, y, z = self.coordinates(numbers)
        return count_poisoned(self.data, ((z * self.size[1] + y) * self.size[0] + x) * self.format.size)

    def describe(self, number: int, got: Any, expected: Any) -> Difference:
        channel = self.step.channels[number % len(self.step.channels)]
        place = self.coordinates(number)[: 3 if self.size[2] > 1 else 2]
        return Difference(f"{place}.{channel}", self._show(got, channel), self._show(expected, channel))

    def _show(self, value: Any, channel: str) -> str:
        field = self.format.field(channel)
        if field is None or self.format.field("e"):
            return f"{value:.6g}"
        if field.is_integer or field.numeric == "SFLOAT":
            return show(value, field.storage)
        code = int(field.encode(np.array([value], np.float64))[0]) & ((1 << field.bits) - 1)
        return f"{value:.{max(6, field.bits // 3)}g} (0x{code:0{-(-field.bits // 4)}x})"

    def ordinal(self, values: Array) -> Array:
        """Channels as the numbers of their codes, so that an ULP is one step of the format."""
        channels = self.step.channels
        rows = np.broadcast_to(values, max(values.size, len(channels))).reshape(-1, len(channels))
        result = np.zeros(rows.shape, np.uint64)
        for column, channel in enumerate(channels):
            field = self.format.field(channel)
            if field is None or self.format.field("e"):
                raise CaseError(f"channel {channel} of {self.format.name} has no ULP", self.step.where)
            result[:, column] = field.ordinal(rows[:, column])
        return result.reshape(-1)


def texel_values(step: ExpectPixels, resource: Resource, data: Bytes) -> Array:
    """All the channels that a check compares, in its order."""
    region = _Region(step, resource, data)
    return np.concatenate([region.format.decode(piece, step.channels).ravel() for piece in region.pieces()])


def _repeats(array: Array, period: int) -> bool:
    """Whether the array is its first `period` items over and over."""
    if array.dtype == np.uint8 and period % 4 == 0:
        array, period = array.view(np.uint32), period // 4
    return bool((array[period:] == array[:-period]).all())


def _judges_texels_alike(step: ExpectPixels) -> bool:
    """Whether two texels that are equal, and are expected to be, always get the same verdict."""
    margins = (margin for tolerance in step.tolerances for margin in vars(tolerance).values())
    repeat_with_texels = len(step.channels) % max(len(step.tolerances), 1) == 0
    varies_by_value = step.mask is not None or step.alternatives or any(map(callable, margins))
    return repeat_with_texels and not varies_by_value


def verify_pixels(step: ExpectPixels, resource: Resource, data: Bytes, evidence: bool) -> Mismatch | None:
    region = _Region(step, resource, data)
    format, width = region.format, len(step.channels)
    judge = Judge(step, region.poisoned, region.describe, region.ordinal)
    judges_alike, start = _judges_texels_alike(step), 0
    for piece in region.pieces():
        count = len(piece) // format.size * width
        expected = step.values(start, start + count)
        # Where one colour is both found and expected throughout, the first texel stands for them all.
        is_one_color = judges_alike and _repeats(piece, format.size) and _repeats(expected, width)
        first_texel = format.decode(piece[: format.size], step.channels)[0] if is_one_color else None
        if first_texel is not None and judge.passes(first_texel, expected[:width], 0).all():
            judge.compared += count
        else:
            got = format.decode(piece, step.channels).reshape(-1)
            judge.take(got, np.broadcast_to(expected, count), start)
        start += count
    if not judge.failed:
        return None
    mismatch = Mismatch(
        step.where,
        resource.name,
        summary([judge], resource.name, list(judge.lines().values())),
        tuple(judge.differences),
        witness=judge.witness(),
    )
    return _with_evidence(mismatch, region) if evidence and start // width <= MAX_PICTURE else mismatch


def _with_evidence(mismatch: Mismatch, region: _Region) -> Mismatch:
    step, format = region.step, region.format
    (width, height, depth), channels = step.extent, step.channels
    texels, judge = width * height * depth, Judge(step, region.poisoned, region.describe, region.ordinal)
    keeps_values = texels <= MAX_ARRAY
    actual = np.empty((texels if keeps_values else 0, len(channels)), format.compact_dtype)
    expected = np.empty_like(actual)
    pictures, first = np.empty((3, texels, 4), np.uint8), 0
    for piece in region.pieces():
        got = format.decode(piece, channels)
        rows, start = slice(first, first + len(got)), first * len(channels)
        wanted = np.broadcast_to(step.values(start, start + got.size), got.size)
        good = judge.take(got.reshape(-1), wanted, start).reshape(got.shape)
        if keeps_values:
            with np.errstate(all="ignore"):
                actual[rows], expected[rows] = got, wanted.reshape(got.shape)
        pictures[0, rows] = picture(wanted.reshape(got.shape), format, channels)
        pictures[1, rows] = picture(got, format, channels)
        pictures[2, rows] = difference(pictures[1, rows], good)
        first += len(got)
    shape = (depth * height, width, -1)
    mismatch = replace(mismatch, pictures=Pictures(*pictures.reshape(3, depth * height, width, 4)))
    if not keeps_values:
        return mismatch
    return replace(mismatch, actual=actual.reshape(shape), expected=expected.reshape(shape))
