"""Checks of one resource against another."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from vkrunner.data.compare import distance, holds
from vkrunner.data.scalars import unsigned
from vkrunner.data.values import Array, Bytes, View, chunks
from vkrunner.errors import CaseError
from vkrunner.model.numbering import texels_of
from vkrunner.model.outcome import Mismatch, Pictures
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectPixels, ExpectSimilar, ExpectValues
from vkrunner.verify.pictures import difference, picture
from vkrunner.verify.pixels import MAX_PICTURE, verify_pixels
from vkrunner.verify.values import check_range, verify_values

_BINS, _CHANNELS = 256, 4


def _root_mean_square(step: ExpectSimilar, first: Bytes, second: Bytes) -> float:
    total = 0.0
    for start, stop in chunks(step.count):
        a, b = (step.view.read(data, start, stop) for data in (first, second))
        with np.errstate(all="ignore"):
            # Doubles hold the difference of narrower numbers well enough, and that is much quicker.
            if a.itemsize < 8:
                apart = np.subtract(a, b, dtype=np.float64)
            else:
                apart = distance(a, b).astype(np.float64)
            squares = float(np.einsum("i,i", apart, apart))
            if math.isnan(squares):  # two NaNs, or two like infinities, are no distance apart
                apart[holds(a, "==", b)] = 0
                squares = float(np.einsum("i,i", apart, apart))
        total += squares
    return math.sqrt(total / step.count)


def _earth_movers(step: ExpectSimilar, first: Bytes, second: Bytes) -> float:
    """The largest of the four channels' distances between histograms, from 0 to 1."""
    if step.view.dtype != np.uint8 or step.count % _CHANNELS:
        raise CaseError("histograms can only be compared for four unsigned 8-bit channels", step.where)
    surplus = np.zeros((_CHANNELS, _BINS), np.int64)
    for start, stop in chunks(step.count):
        for sign, data in ((1, first), (-1, second)):
            for channel, values in enumerate(step.view.read(data, start, stop).reshape(-1, _CHANNELS).T):
                surplus[channel] += sign * np.bincount(values, minlength=_BINS)
    return float(np.abs(surplus.cumsum(axis=1)).sum(axis=1).max()) / (step.count // _CHANNELS) / _BINS


_METRICS = {
    "rmse": ("root mean square error", _root_mean_square),
    "histogram_emd": ("histogram distance", _earth_movers),
}


def _differences(
    step: ExpectSimilar, view: View, resource: Resource, data: tuple[Bytes, Bytes]
) -> Mismatch | None:
    check = ExpectValues(step.where, step.resource, view, 0, step.count, partial(view.read, data[1]))
    if step.tolerance:
        check = replace(check, tolerances=(step.tolerance,))
    return verify_values(check, resource, data[0], False)


def _texel_differences(step: ExpectSimilar, resource: Resource, data: tuple[Bytes, Bytes]) -> Mismatch | None:
    target = texels_of(resource)
    assert target and step.tolerance
    format, width = target.format, len(target.format.channels)

    def others(start: int, stop: int) -> Array:
        texels = data[1][start // width * format.size : stop // width * format.size]
        return format.decode(texels, format.channels).reshape(-1)

    check = ExpectPixels(
        step.where, step.resource, (0, 0, 0), target.size, format.channels, others, (step.tolerance,)
    )
    return verify_pixels(check, resource, data[0], False)


def _naming_the_other(step: ExpectSimilar, mismatch: Mismatch) -> Mismatch:
    head, _, rest = mismatch.message.partition("\n")
    return replace(mismatch, message=f"{head} from {step.other}\n{rest}")


def _have_the_same_bytes(step: ExpectSimilar, first: Bytes, second: Bytes) -> bool:
    """Padding included. This is quicker to tell than whether their values are the same."""
    start, stop = step.view.offset, step.view.end(step.count)
    return all(
        first[start + low : start + high].tobytes() == second[start + low : start + high].tobytes()
        for low, high in chunks(stop - start)
    )


def _compare(
    step: ExpectSimilar, pair: tuple[Resource, Resource], data: tuple[Bytes, Bytes]
) -> Mismatch | None:
    problem = None
    if step.metric == "equal":
        bits = replace(step.view, dtype=unsigned(step.view.dtype))
        if mismatch := _differences(step, bits, pair[0], data):
            # Told in their own type, if the difference shows in it.
            mismatch = _differences(step, step.view, pair[0], data) or mismatch
            return _naming_the_other(step, mismatch)
    elif step.tolerance:
        if step.metric == "texels":
            mismatch = _texel_differences(step, pair[0], data)
        else:
            mismatch = _differences(step, step.view, pair[0], data)
        return mismatch and _naming_the_other(step, mismatch)
    else:
        name, measure = _METRICS[step.metric]
        value = measure(step, *data)
        if not value <= step.limit:
            problem = f"the {name} of {step.resource} and {step.other} is {value:.6g}, above {step.limit:g}"
    return Mismatch(step.where, step.resource, f"{step.where}: {problem}") if problem else None


def _pictures(pair: tuple[Resource, Resource], data: tuple[Bytes, Bytes]) -> Pictures | None:
    shape = pair[0].shape or pair[1].shape
    if shape is None or shape.texels > MAX_PICTURE or min(map(len, data)) < shape.texels * shape.format.size:
        return None
    format, result = shape.format, np.empty((3, shape.texels, 4), np.uint8)
    for start, stop in chunks(shape.texels):
        got, wanted = (format.decode(side[start * format.size : stop * format.size]) for side in data)
        result[0, start:stop] = picture(wanted, format, format.channels)
        result[1, start:stop] = picture(got, format, format.channels)
        result[2, start:stop] = difference(result[1, start:stop], holds(got, "==", wanted))
    return Pictures(*result.reshape(3, -1, shape.extent[0], 4))


def verify_similar(
    step: ExpectSimilar, pair: tuple[Resource, Resource], data: tuple[Bytes, Bytes], evidence: bool
) -> Mismatch | None:
    for resource in pair:
        check_range(step.view, 0, step.count, resource, step.where)
    if step.metric in ("equal", "rmse") and _have_the_same_bytes(step, *data):
        return None
    mismatch = _compare(step, pair, data)
    if mismatch is None or not evidence:
        return mismatch
    actual, expected = (step.view.read(side, 0, step.count).copy() for side in data)
    return replace(mismatch, actual=actual, expected=expected, pictures=_pictures(pair, data))
