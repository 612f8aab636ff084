"""Integer builtins and conversions, against Python's unbounded integers."""

import itertools
import math
import operator
import random

import numpy as np
import pytest

INTEGERS = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"}
INTEGERS |= {"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8"}
TO_WHOLE = {"": math.trunc, "_rte": round, "_rtp": math.ceil, "_rtn": math.floor}


def integers(code):
    info, generator = np.iinfo(code), random.Random(code)
    edges = [0, 1, 2, -1, info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1]
    edges += [generator.randint(info.min, info.max) >> generator.randrange(info.bits // 2) for _ in range(6)]
    return [value for value in edges if value >= info.min]


def saturate(value, code):
    return min(max(value, np.iinfo(code).min), np.iinfo(code).max)


@pytest.mark.parametrize("code", INTEGERS.values())
def test_integer_functions(evaluate, code):
    bits = np.iinfo(code).bits
    size = 1 << bits
    expected = {
        "abs(x)": lambda x, y, z: abs(x),
        "abs_diff(x, y)": lambda x, y, z: abs(x - y),
        "add_sat(x, y)": lambda x, y, z: saturate(x + y, code),
        "sub_sat(x, y)": lambda x, y, z: saturate(x - y, code),
        "mad_sat(x, y, z)": lambda x, y, z: saturate(x * y + z, code),
        "hadd(x, y)": lambda x, y, z: x + y >> 1,
        "rhadd(x, y)": lambda x, y, z: x + y + 1 >> 1,
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "clamp(x, min(y, z), max(y, z))": lambda x, y, z: sorted([x, y, z])[1],
        "clz(x)": lambda x, y, z: bits - (x % size).bit_length(),
        "popcount(x)": lambda x, y, z: (x % size).bit_count(),
        "rotate(x, y)": lambda x, y, z: x % size * (size + 1) >> -y % bits,
    }
    triples = list(itertools.product(integers(code), repeat=3))
    rows = evaluate(list(expected), f"u{code[1]}", *np.array(triples, code).T.copy())
    for (text, function), got in zip(expected.items(), rows, strict=True):
        assert got.tolist() == [function(*triple) % size for triple in triples], text


@pytest.mark.parametrize("name", INTEGERS)
@pytest.mark.parametrize("source", ["f4", "f8", "i4", "u4", "i8", "u8"])
def test_saturating_conversions(evaluate, name, source):
    code = INTEGERS[name]
    if source[0] == "f":
        sizes = [0.5, 1.5, 2.5, 127.5, 255.5, 65535.5, 2**31 - 128, 2**31, 2**32, 2**63, 2**64, 1e30]
        values = np.array([0, np.nan, *sizes, *(-size for size in sizes)], source)
    else:
        values = np.array([*integers(source), 128, 256, 32768, 65536], source)
    rows = evaluate([f"convert_{name}_sat{mode}(x)" for mode in TO_WHOLE], code, values)
    for (mode, whole), got in zip(TO_WHOLE.items(), rows, strict=True):
        assert got.tolist() == [saturate(whole(x), code) if x == x else 0 for x in values.tolist()], mode


def directed(values, code, mode):
    """Each value rounded to a float type: the neighbour on the side that the mode asks for."""
    results = []
    for value in values.tolist():
        with np.errstate(over="ignore"):
            near = (np.longdouble(value) if isinstance(value, int) else np.float64(value)).astype(code)
            down = mode == "_rtn" or (mode == "_rtz" and value > 0)
            if mode != "_rte" and (operator.gt if down else operator.lt)(float(near), value):
                near = np.nextafter(near, near.dtype.type(-np.inf if down else np.inf))
        results.append(near)
    return np.array(results)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        *itertools.product(["i4", "u4", "i8", "u8", "f8"], ["float"]),
        ("i8", "double"),
        ("f4", "half"),
        ("f8", "half"),
    ],
)
def test_rounding_conversions(evaluate, source, name):
    code, generator = {"half": "f2", "float": "f4", "double": "f8"}[name], np.random.default_rng(1)
    if source[0] == "f":
        spread = np.ldexp(generator.uniform(-1, 1, 500), generator.integers(-28, 20, 500))
        values = np.array([0, np.inf, -1e38, 65504, 65519, 65520, 2049, 2051, 2**-25, *spread], source)
    else:
        info = np.iinfo(source)
        values = np.array(
            [*integers(source), *generator.integers(info.min, info.max, 500, source).tolist()], source
        )
    modes = ["_rte", "_rtz", "_rtp", "_rtn"]
    for mode, got in zip(
        modes, evaluate([f"convert_{name}{mode}(x)" for mode in modes], code, values), strict=True
    ):
        np.testing.assert_array_equal(got, directed(values, code, mode), mode)


def test_every_half_widens_exactly(evaluate):
    halves = np.arange(1, 1 << 16, dtype=np.uint16).view(np.float16)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(evaluate(["x"], "f4", halves)[0], halves.astype(np.float32))
