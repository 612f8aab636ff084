"""Seeded test values. Stored cases depend on every one of them, so they never change."""

from functools import cache

import numpy as np

from vkrunner.data.scalars import DType, limits, unsigned
from vkrunner.data.values import Array

EDGES = 16


def _mix(state: Array) -> Array:
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB
    return np.asarray(state ^ (state >> 31))


def random_words(seed: Array, index: Array) -> Array:
    """Output number `index` of SplitMix64, started from the mixed seed."""
    return _mix(_mix(seed.view(np.uint64)) + (index.view(np.uint64) + 1) * 0x9E3779B97F4A7C15)


def unit_interval(words: Array) -> Array:
    return (words >> 11) * 2.0**-53


@cache
def edges(dtype: DType) -> Array:
    if dtype.kind == "f":
        info = np.finfo(dtype)
        signed = [0, 1, np.inf, info.max, info.smallest_normal]
        rest = [np.nan, info.smallest_subnormal, 0.5, -1.5, 2.5, 1 + info.eps]
        return np.array([sign * float(value) for value in signed for sign in (1, -1)] + rest, dtype)
    bits = 8 * dtype.itemsize
    ones, top, half = limits(unsigned(dtype))[1], 1 << (bits - 1), 1 << (bits // 2)
    patterns = [0, 1, 2, 3, bits - 1, bits, half - 1, half, ones // 3, top - 2, top - 1, top, top + 1]
    return np.array([*patterns, ones // 3 * 2, ones - 1, ones], unsigned(dtype)).view(dtype)


def operands(dtype: DType, number: Array, index: Array) -> Array:
    """Operands 0 and 1 start with every pair of edge values; then come values of all magnitudes."""
    words = random_words(number, index)
    extra = _mix(words)
    bits = 8 * dtype.itemsize
    wild = words.astype(unsigned(dtype)).view(dtype)
    if dtype.kind == "f":
        tame = np.ldexp(2 * unit_interval(words) - 1, (extra % 12).astype(np.int32) - 3).astype(dtype)
    else:
        tame = wild >> (extra % bits).astype(dtype)
    edge = np.where(number == 0, index, np.where(number == 1, index // EDGES, (extra >> 8).view(np.int64)))
    return np.where(index < EDGES**2, edges(dtype)[edge % EDGES], np.where(extra >> 63, wild, tame))
