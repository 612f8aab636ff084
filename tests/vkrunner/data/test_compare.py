import numpy as np
import pytest
from numpy import inf, nan

from vkrunner.data.compare import Margins, holds

LARGEST = float(np.finfo(np.float32).max)


@pytest.mark.parametrize(
    ("dtype", "got", "relation", "expected", "margins", "verdict"),
    [
        ("f4", -0.0, "==", 0.0, None, True),
        ("f4", nan, "==", nan, None, True),
        ("f4", nan, "==", 1, Margins(1e30, 1e30, 1e30), False),
        ("f4", 1, "==", nan, Margins(1e30, 1e30, 1e30), False),
        ("f4", 1, "==", inf, Margins(relative=0.1), False),
        ("f4", inf, "==", LARGEST, Margins(ulp=2), False),
        ("f4", inf, "==", inf, Margins(absolute=1), True),
        ("f4", -1.4e-45, "==", 1.4e-45, Margins(ulp=2), True),
        ("f4", -1.4e-45, "==", 1.4e-45, Margins(ulp=1), False),
        ("f8", -1e308, "==", 1e308, Margins(ulp=1e6), False),
        ("f4", 110, "==", 100, Margins(relative=0.095), False),
        ("f4", 100, "==", 110, Margins(relative=0.095), True),
        ("u8", 2**64 - 1, "==", 2**64 - 3, Margins(absolute=1), False),
        ("u8", 2**64 - 1, "==", 2**64 - 3, Margins(absolute=2), True),
        ("u8", 2**60 + 1, "==", 0, Margins(absolute=2.0**60), False),
        ("i8", -(2**63), "==", 2**63 - 1, Margins(absolute=1), False),
        ("u1", 0, "==", 255, Margins(ulp=1), False),
        ("f4", 1.05, "!=", 1, Margins(absolute=0.1), False),
        ("f4", nan, "!=", 1, None, True),
        ("f4", nan, "!=", nan, None, False),
        ("f4", 1.05, "<=", 1, Margins(absolute=0.1), True),
        *[("f4", nan, relation, 1, None, False) for relation in ("<", "<=", ">", ">=")],
    ],
)
def test_verdicts(dtype, got, relation, expected, margins, verdict):
    assert holds(np.array([got], dtype), relation, np.array([expected], dtype), margins).tolist() == [verdict]


def test_wide_integers_do_not_go_through_floats():
    assert not holds(np.array([2**53 + 1], np.uint64), "==", np.array([2.0**53]))[0]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_an_ulp_is_one_neighbour(dtype):
    values = (np.random.default_rng(2).standard_normal(500) * 100).astype(dtype)
    further = np.nextafter(np.nextafter(values, inf), inf)
    assert holds(values, "==", further, Margins(ulp=2)).all()
    assert not holds(values, "==", further, Margins(ulp=1)).any()
