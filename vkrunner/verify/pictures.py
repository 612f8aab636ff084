"""Texels as 8-bit RGBA, for a report."""

import numpy as np

from vkrunner.data.formats import Format
from vkrunner.data.values import Array

_WRONG = (255, 0, 0, 255)
_PLACES = {"r": [0], "g": [1], "b": [2], "a": [3], "d": [0, 1, 2], "s": [2]}


def picture(values: Array, format: Format, channels: str) -> Array:
    """Rows of `channels` as rows of RGBA: floats from 0 to 1, integers from 0 to 255, depth as grey."""
    result = np.zeros((len(values), 4), np.uint8)
    result[:, 3] = 255
    for column, channel in enumerate(channels):
        field = format.field(channel)
        scale = 1 if (field.is_integer if field else format.is_integer) else 255
        with np.errstate(all="ignore"):
            level = np.nan_to_num(np.clip(values[:, column].astype(np.float32) * scale + 0.5, 0, 255))
        result[:, _PLACES["d" if channels == "s" else channel]] = level[:, None]
    return result


def difference(actual: Array, good: Array) -> Array:
    """A dim grey copy of the picture, in red where a channel is not `good`."""
    result = np.full_like(actual, 255)
    result[:, :3] = (actual[:, :3] // 12).sum(axis=1, dtype=np.uint8)[:, None]
    result[~good.all(axis=1)] = _WRONG
    return result
