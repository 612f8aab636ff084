"""Which values meet an expectation. NaN equals only NaN, and has no place in any order."""

import operator
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vkrunner.data.scalars import unsigned
from vkrunner.data.values import Array

Margin = float | Array
Ordinal = Callable[[Array], Array]

_ORDERINGS: dict[str, Callable[[Array, Array], Array]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Margins(NamedTuple):
    """A value within any one of these counts as equal."""

    absolute: Margin = 0
    relative: Margin = 0
    ulp: Margin = 0


def float_ordinal(values: Array) -> Array:
    """Floats as unsigned integers in the same order, neighbours 1 apart, and both zeros the same."""
    bits = np.ascontiguousarray(values).view(unsigned(values.dtype))
    sign = bits.dtype.type(1 << (8 * bits.itemsize - 1))
    return np.where(bits >= sign, ~bits + 1, bits | sign)


def distance(a: Array, b: Array) -> Array:
    """How far apart values are: exact for integers of any width."""
    if a.dtype == b.dtype and a.dtype.kind in "iu":
        return np.asarray(np.maximum(a, b) - np.minimum(a, b)).view(unsigned(a.dtype))
    if object in (a.dtype, b.dtype):
        return np.asarray(np.abs(a - b))
    return np.asarray(np.abs(np.subtract(a, b, dtype=np.float64)))


def _at_most(apart: Array, margin: Margin) -> Array:
    if apart.dtype == np.uint64 and apart.max() >> 53:
        apart = apart.astype(object)
    return np.asarray(apart <= (margin if apart.dtype == object else np.asarray(margin, np.float64)), bool)


def _is_nan(values: Array) -> Array:
    return np.asarray(values != values, bool)


def _within(got: Array, expected: Array, margins: Margins, ordinal: Ordinal | None) -> Array:
    absolute, relative, ulp = margins
    size = np.abs(expected.astype(np.float64))
    near = np.zeros(1, bool)
    if np.any(relative):
        absolute = np.fmax(absolute, relative * size)
    if np.any(absolute):
        near = _at_most(distance(got, expected), absolute)
    if np.any(ulp):
        if ordinal is not None:
            steps = distance(ordinal(got), ordinal(expected))
        elif got.dtype.kind == "f":
            steps = distance(float_ordinal(got), float_ordinal(expected.astype(got.dtype)))
        else:
            steps = distance(got, expected)
        near = near | (_at_most(steps, ulp) & (np.asarray(ulp) > 0))
    near = near & np.isfinite(size)
    return np.asarray(near & np.isfinite(got) if got.dtype.kind == "f" else near)


def holds(
    got: Array, relation: str, expected: Array, margins: Margins | None = None, ordinal: Ordinal | None = None
) -> Array:
    """Whether each of `got` stands in `relation` to its expected value.

    `ordinal` numbers the values that the type can hold, where that is not the type of `got`.
    """
    if got.dtype != expected.dtype and got.dtype.kind in "iu" and got.itemsize == 8:
        got, expected = got.astype(object), expected.astype(object)  # NumPy would go through float64
    with np.errstate(all="ignore"):
        if relation in ("<", ">"):
            return np.asarray(_ORDERINGS[relation](got, expected), bool)
        equal = np.asarray(got == expected, bool)
        if relation == "==" and equal.all():
            return equal
        if margins is not None:
            equal |= _within(got, expected, margins, ordinal)
        if relation in _ORDERINGS:
            return np.asarray(equal | _ORDERINGS[relation](got, expected), bool)
        equal |= _is_nan(got) & _is_nan(expected)
        return equal if relation == "==" else ~equal
