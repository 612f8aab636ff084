"""Finds how far a tolerance reaches, as values of the type that is checked.

The search asks the verifier's own comparison, so the two cannot disagree. It works on *ranks*: unsigned
integers in the order of the values, with neighbours 1 apart.
"""

import numpy as np

from vkrunner.data.compare import Margins, float_ordinal, holds
from vkrunner.data.scalars import DType, unsigned
from vkrunner.data.values import Array


def furthest_within(expected: Array, margins: Margins, dtype: DType, upwards: bool) -> Array:
    """For each finite expected value: the greatest value of `dtype` that passes for it, or the least.

    If the tolerance is finer than the type, no value may pass. The greatest then lies below the least.
    """

    # Inverted ranks grow downwards, so that one search serves both directions.
    def ranks_of(values: Array) -> Array:
        return _ranks(values) if upwards else ~_ranks(values)

    def values_of(ranks: Array) -> Array:
        return _values(ranks if upwards else ~ranks, dtype)

    def passes(ranks: Array) -> Array:
        return holds(values_of(ranks), "==", expected, margins)

    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    last_rank = ranks_of(np.array([limits.max if upwards else limits.min], dtype))
    with np.errstate(all="ignore"):
        nearest = expected.astype(dtype)
        # Arithmetic comes within a step of the answer, unless it overflows. That saves most of the search.
        exact = expected.astype(np.float64)
        reach = np.maximum(margins.absolute, margins.relative * np.abs(exact))
        by_distance = ranks_of((exact + reach if upwards else exact - reach).astype(dtype))
        by_steps = ranks_of(nearest) + np.asarray(margins.ulp).astype(last_rank.dtype)
    guess = np.maximum(by_distance, by_steps)
    guesses = [guess, guess + 1, guess - 1]

    # `low` passes, and nothing above `high` does.
    low = ranks_of(nearest)
    has_any = passes(low)
    high = np.where(has_any, last_rank, low)
    while (is_open := low < high).any():
        trial = guesses.pop(0) if guesses else high - (high - low) // 2
        trial = np.where(is_open, np.clip(trial, low + 1, high), low)
        has_passed = passes(trial)
        low = np.where(has_passed, trial, low)
        high = np.where(is_open & ~has_passed, trial - 1, high)

    is_past_expected = nearest > expected if upwards else nearest < expected
    return values_of(np.where(~has_any & is_past_expected, low - 1, low))


def _sign_bit(dtype: DType) -> Array:
    return np.array([1 << (8 * dtype.itemsize - 1)], unsigned(dtype))


def _ranks(values: Array) -> Array:
    if values.dtype.kind == "f":
        return float_ordinal(values)
    if values.dtype.kind == "i":
        return values.view(unsigned(values.dtype)) ^ _sign_bit(values.dtype)
    return values


def _values(ranks: Array, dtype: DType) -> Array:
    sign = _sign_bit(dtype)
    if dtype.kind == "f":
        return np.where(ranks >= sign, ranks ^ sign, ~ranks + 1).view(dtype)
    return (ranks ^ sign if dtype.kind == "i" else ranks).view(dtype)
