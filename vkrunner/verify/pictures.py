"""Texels as 8-bit RGBA, for a report."""

import numpy as np

from vkrunner.data.formats import Format
from vkrunner.data.values import Array

_WRONG = (255, 0, 0, 255)


def picture(values: Array, format: Format, channels: str) -> Array:
    """Rows of `channels` as rows of RGBA: floats from 0 to 1, integers from 0 to 255, depth as grey."""
    result = np.zeros((len(values), 4), np.uint8)
    result[:, 3] = 255
    for column, channel in enumerate(channels):
        field = format.field(channel)
        scale = 1 if (field.is_integer if field else format.is_integer) else 255
        with np.errstate(all="ignore"):
            level = np.nan_to_num(np.clip(values[:, column].astype(np.float32) * scale + 0.5, 0, 255))
        grey = channel in "ds" and (channel == "d" or "d" not in channels)
        result[:, slice(0, 3) if grey else slice(*_place(channel))] = level[:, None]
    return result


def _place(channel: str) -> tuple[int, int]:
    column = "rgba".index("b" if channel == "s" else channel)
    return column, column + 1


def difference(actual: Array, wrong: Array) -> Array:
    """A dim grey copy of the picture, with the wrong texels in red."""
    result = np.full_like(actual, 255)
    result[:, :3] = (actual[:, :3] // 12).sum(axis=1, dtype=np.uint8)[:, None]
    result[wrong] = _WRONG
    return result
