"""Directed rounding, against exact fractions."""

import operator
from fractions import Fraction

import numpy as np
import pytest

from vkrunner.backends.reference.intervals import exact_product, exact_sum, rounded


@pytest.mark.parametrize("dtype", [np.dtype(code) for code in ("f2", "f4", "f8")])
@pytest.mark.parametrize(("exact", "operation"), [(exact_sum, operator.add), (exact_product, operator.mul)])
def test_the_two_neighbours_enclose_the_true_result(dtype, exact, operation):
    generator, reach = np.random.default_rng(1), np.finfo(dtype).maxexp // 3
    a, b = np.ldexp(generator.uniform(-1, 1, (2, 300)), generator.integers(-reach, reach, (2, 300))).astype(
        dtype
    )
    result = exact(a.astype(float), b.astype(float))
    ends = (rounded(result, dtype, direction) for direction in ("down", "up", "zero"))
    for x, y, down, up, towards_zero in zip(a, b, *ends, strict=True):
        true = operation(Fraction(float(x)), Fraction(float(y)))
        assert Fraction(float(down)) <= true <= Fraction(float(up))
        assert up == (down if Fraction(float(down)) == true else np.nextafter(down, dtype.type(np.inf)))
        assert towards_zero == (down if true >= 0 else up)
