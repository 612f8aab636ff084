"""A check of pixels as the probes of a script: boxes, each with one range for each channel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.common.literals import check_size
from vkrunner.casefiles.export.checks import runs
from vkrunner.data.compare import Margins
from vkrunner.data.formats import Format
from vkrunner.data.scalars import gather
from vkrunner.data.values import Array, Bytes
from vkrunner.model.pipelines import Attachment
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Clear, ExpectPixels
from vkrunner.verify.judge import margins_of

BYTE_STEPS = 255
# Added to a radius that counts steps. It keeps rounding from deciding, and lets no other step pass.
STEP_SLACK = 0.25


class ColorBox(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    # For r, g, b and a. A channel that is not compared has an infinite radius.
    middle: tuple[float, ...]
    radius: tuple[float, ...]

    @property
    def channels(self) -> str:
        """Those that a probe must name."""
        return "rgb" if self.radius[3] == np.inf else "rgba"


def is_bytes(format: Format) -> bool:
    """Whether its channels are colours from 0 to 255."""
    return all((field.numeric, field.bits) == ("UNORM", 8) for field in format.fields)


def color_boxes(step: ExpectPixels, format: Format) -> list[ColorBox] | None:
    """Boxes that pass just what the step does. For a format that `is_bytes`, the numbers count its steps.

    None if probes cannot say it.
    """
    width, height, depth = step.extent
    is_color = set(step.channels) <= set("rgba") and format.numeric != "SRGB"
    if not is_color or step.relation != "==" or step.alternatives or depth > 1 or step.origin[2]:
        return None
    group = len(step.channels)
    count = width * height * group
    check_size(64 * count, step.where)
    values = gather(step.values, count, group).astype(np.float64)
    compared = gather(step.mask, count, group) != 0 if step.mask else np.ones(count, bool)
    values = np.where(compared, values, 0)
    margins = margins_of(step.tolerances, 0, count)
    if not np.isfinite(values).all() or (np.any(margins.ulp) and not is_bytes(format)):
        return None
    radii = np.maximum(margins.absolute, margins.relative * np.abs(values))
    if is_bytes(format):
        low, high = _passing_steps(values, radii, margins)
        if (compared & (low > high)).any():
            return None
        values, radii = (low + high) / 2, (high - low) / 2
    ranges = np.zeros((height, width, 2, 4))
    ranges[:, :, 1] = np.inf
    columns = ["rgba".index(channel) for channel in step.channels]
    ranges[:, :, 0, columns] = values.reshape(height, width, group)
    ranges[:, :, 1, columns] = np.where(compared, radii, np.inf).reshape(height, width, group)
    return [box for box in _boxes(ranges, *step.origin[:2]) if min(box.radius) < np.inf]


def _passing_steps(values: Array, radii: Array, margins: Margins) -> tuple[Array, Array]:
    """The least and the greatest of the 256 values that pass. Each end is tried as the verifier would."""

    def passes(steps: Array) -> Array:
        return np.asarray(np.abs(steps / BYTE_STEPS - values) <= radii)

    low, high = np.ceil((values - radii) * BYTE_STEPS), np.floor((values + radii) * BYTE_STEPS)
    low = np.where(passes(low - 1), low - 1, np.where(passes(low), low, low + 1))
    high = np.where(passes(high + 1), high + 1, np.where(passes(high), high, high - 1))
    nearest, ulps = np.rint(np.clip(values, 0, 1) * BYTE_STEPS), np.floor(margins.ulp)
    has_ulps = np.asarray(margins.ulp) > 0
    low = np.where(has_ulps, np.minimum(low, nearest - ulps), low)
    high = np.where(has_ulps, np.maximum(high, nearest + ulps), high)
    return np.maximum(low, 0), np.minimum(high, BYTE_STEPS)


def _equal_runs(items: Array) -> list[slice]:
    flat = items.reshape(len(items), -1)
    return runs((flat[1:] != flat[:-1]).any(axis=1))


def _boxes(ranges: Array, x: int, y: int) -> Iterator[ColorBox]:
    """`ranges` has for each row and column the middles of the four channels, and then their radii."""
    for rows in _equal_runs(ranges):
        for columns in _equal_runs(ranges[rows.start]):
            middle, radius = map(tuple, ranges[rows.start, columns.start].tolist())
            width, height = columns.stop - columns.start, rows.stop - rows.start
            yield ColorBox(x + columns.start, y + rows.start, width, height, middle, radius)


def clear_to_start(resource: Resource, data: Bytes) -> Clear | None:
    """The clear that fills an image with these bytes, if there is one."""
    format = resource.format
    assert format is not None
    texel = format.decode(data[: format.size])
    if len(data) % format.size or not np.isfinite(texel).all():
        return None
    if not (data.reshape(-1, format.size) == format.encode(texel)).all():
        return None
    given = dict(zip(format.channels, texel[0].tolist(), strict=True))
    red, green, blue, alpha = (given.get(channel, 0) for channel in "rgba")
    depth, stencil = given.get("d", 1), int(given.get("s", 0))
    clear = Clear(resource.where, Attachment(resource.name), (red, green, blue, alpha), depth, stencil)
    return clear if 0 <= depth <= 1 else None
