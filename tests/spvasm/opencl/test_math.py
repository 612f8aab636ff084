"""The float builtins against OpenCL's table of errors, with NumPy's long double as the reference."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

WIDE = np.longdouble
PI = 4 * np.arctan(WIDE(1))
EDGES = [0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 10, 1e-20, 1e20, np.inf]
FLOATS = pytest.mark.parametrize("dtype", [np.float32, np.float64])


def samples(dtype, arity, count=1500):
    """Every combination of edges, then small numbers, numbers near 1, and the whole range."""
    generator, info = np.random.default_rng(arity), np.finfo(dtype)
    edges = [*EDGES, info.max, info.tiny * 8] if arity < 3 else [0, 1, 3, info.max, np.inf]
    fixed = np.array(list(itertools.product([*edges, *(-float(e) for e in edges), np.nan], repeat=arity)))
    shape = (count, arity)
    groups = [
        generator.uniform(-1, 1, shape),
        generator.uniform(-12, 12, shape),
        generator.uniform(-0.7 * info.maxexp, 0.7 * info.maxexp, shape),
        1 + generator.normal(size=shape) * 10 ** generator.uniform(-7, 0, shape),
        generator.normal(size=shape) * 10 ** generator.uniform(-9, 9, shape),
        np.ldexp(
            generator.choice([-1, 1], shape) * generator.uniform(1, 1.9, shape),
            generator.integers(info.minexp + 3, info.maxexp, shape),
        ),
        generator.integers(1, 10**6, shape) * math.pi / 2,
    ]
    mixed = generator.permuted(np.concatenate(groups), axis=0)[: count * (arity > 1)]
    return list(np.concatenate([fixed, *groups, mixed]).astype(dtype).T.copy())


def check(name, got, exact, ulps, inputs, signed_zeros=True):
    info = np.finfo(got.dtype)
    with np.errstate(all="ignore"):
        exact = np.asarray(exact, WIDE)
        rounded = exact.astype(got.dtype)
        unit = np.ldexp(WIDE(1), np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant)
        good = (np.abs(got - exact) <= ulps * unit) | (got == rounded) | np.isnan(got) & np.isnan(exact)
        good |= (got == 0) & (np.abs(exact) < info.tiny)  # drivers may flush subnormals
        if signed_zeros:
            good &= (exact != 0) | (np.signbit(got) == np.signbit(exact))
    wrong = [([each[i] for each in inputs], got[i], rounded[i]) for i in np.flatnonzero(~good)[:5]]
    assert not wrong, f"{name}: {np.count_nonzero(~good)} wrong"


def sinpi(x):
    whole = np.rint(x)
    return np.where(
        x == whole, np.copysign(x - whole, x), np.sin(PI * (x - whole)) * (1 - 2 * np.abs(np.fmod(whole, 2)))
    )


def cospi(x):
    return sinpi(0.5 - np.abs(np.fmod(x, 2))) + 0.0


def powr(x, y):
    undefined = (
        (x < 0) | np.isnan(x + 0 * np.sign(y)) | (y == 0) & ((x == 0) | np.isinf(x)) | (x == 1) & np.isinf(y)
    )
    return np.where(undefined, np.nan, np.abs(x) ** y)


def each(function, otherwise):
    def one(*values):
        try:
            return function(*map(float, values))
        except (ValueError, OverflowError):
            return otherwise(*map(float, values))

    return lambda *arrays: np.array(list(map(one, *arrays)))


def gamma_edge(x):
    return math.copysign(math.inf, x) if x > -1e-30 else math.nan


def fma(x, y, z):
    if not all(map(np.isfinite, (x, y, z))) or not x * y:
        return x * y + z
    exact = Fraction(*x.as_integer_ratio()) * Fraction(*y.as_integer_ratio()) + Fraction(
        *z.as_integer_ratio()
    )
    shift = max(abs(exact.numerator).bit_length() - 63, 0)
    sticky = abs(exact.numerator) >> shift | bool(exact.numerator % (1 << shift))
    return np.ldexp(WIDE(sticky) * (-1 if exact < 0 else 1), shift + 1 - exact.denominator.bit_length())


# Expression → its reference, and the error that OpenCL 1.2 allows in ULP.
UNARY = {
    "exp(x)": (np.exp, 3),
    "exp2(x)": (np.exp2, 3),
    "exp10(x)": (lambda x: WIDE(10) ** x, 3),
    "expm1(x)": (np.expm1, 3),
    "log(x)": (np.log, 3),
    "log2(x)": (np.log2, 3),
    "log10(x)": (np.log10, 3),
    "log1p(x)": (np.log1p, 2),
    "cbrt(x)": (np.cbrt, 2),
    "sqrt(x)": (np.sqrt, 3),
    "rsqrt(x)": (lambda x: 1 / np.sqrt(x), 2),
    "sin(x)": (np.sin, 4),
    "cos(x)": (np.cos, 4),
    "tan(x)": (np.tan, 5),
    "sinpi(x)": (sinpi, 4),
    "cospi(x)": (cospi, 4),
    "tanpi(x)": (lambda x: sinpi(x) / cospi(x), 6),
    "asin(x)": (np.arcsin, 4),
    "acos(x)": (np.arccos, 4),
    "atan(x)": (np.arctan, 5),
    "asinpi(x)": (lambda x: np.arcsin(x) / PI, 5),
    "acospi(x)": (lambda x: np.arccos(x) / PI, 5),
    "atanpi(x)": (lambda x: np.arctan(x) / PI, 5),
    "sinh(x)": (np.sinh, 4),
    "cosh(x)": (np.cosh, 4),
    "tanh(x)": (np.tanh, 5),
    "asinh(x)": (np.arcsinh, 4),
    "acosh(x)": (np.arccosh, 4),
    "atanh(x)": (np.arctanh, 5),
    "erf(x)": (each(math.erf, None), 16),
    "erfc(x)": (each(math.erfc, None), 16),
    "tgamma(x)": (each(math.gamma, gamma_edge), 16),
    "degrees(x)": (np.degrees, 2),
    "radians(x)": (np.radians, 2),
    "pown(x, -7)": (lambda x: x**-7, 16),
    "pown(x, 1000000)": (lambda x: x**1000000, 16),
    "rootn(x, -3)": (lambda x: 1 / np.cbrt(x), 16),
    "rootn(x, 2)": (lambda x: np.sqrt(x + 0), 16),
    "sincos(x, &second)": (np.sin, 4),
    "(sincos(x, &second), second)": (np.cos, 4),
}
EXACT = {
    "floor(x)": np.floor,
    "ceil(x)": np.ceil,
    "trunc(x)": np.trunc,
    "rint(x)": np.rint,
    "round(x)": lambda x: np.copysign(np.floor(np.abs(x)) + (np.abs(np.modf(x)[0]) >= 0.5), x),
    "fabs(x)": np.abs,
    "-x": np.negative,
    "sign(x)": lambda x: np.where(np.isnan(x), 0, np.copysign(x != 0, x)),
    "modf(x, &second)": lambda x: np.modf(x)[0],
    "(modf(x, &second), second)": np.trunc,
    "frexp(x, &n)": lambda x: np.frexp(x)[0],
    "(frexp(x, &n), n)": lambda x: np.where(np.isfinite(x), np.frexp(x)[1], 0),
    "logb(x)": lambda x: np.floor(
        np.log2(np.where(np.isfinite(x), np.ldexp(abs(np.sign(x)), np.frexp(x)[1] - 1), abs(x)))
    ),
    "ldexp(x, 200)": lambda x: np.ldexp(x, 200),
    "ldexp(x, -2000000000)": lambda x: np.ldexp(x, -100000),
    "isnan(x) + 2 * isinf(x) + 4 * isnormal(x)": lambda x: (
        np.isnan(x) + 2 * np.isinf(x) + 4 * (np.isfinite(x) & (x != 0))
    ),
}
BINARY = {
    "pow(x, y)": (np.power, 16),
    "powr(x, y)": (powr, 16),
    "atan2(x, y)": (np.arctan2, 6),
    "atan2pi(x, y)": (lambda x, y: np.arctan2(x, y) / PI, 6),
    "hypot(x, y)": (np.hypot, 4),
    "fmod(x, y)": (np.fmod, 0),
    "remainder(x, y)": (each(math.remainder, lambda x, y: math.nan), 0),
    "copysign(x, y)": (np.copysign, 0),
    "fdim(x, y)": (lambda x, y: np.where(x <= y, 0, x - y), 0.501),
    "x / y": (np.divide, 2.5),
}


def compare(evaluate, table, inputs):
    for text, got in zip(table, evaluate(list(table), inputs[0].dtype, *inputs), strict=True):
        with np.errstate(all="ignore"):
            exact = table[text][0](*(array.astype(WIDE) for array in inputs))
        check(text, got, exact, table[text][1], inputs)


@FLOATS
@pytest.mark.parametrize("text", [*UNARY, *BINARY])
def test_precision(evaluate, dtype, text):
    compare(evaluate, {text: (UNARY | BINARY)[text]}, samples(dtype, 1 + (text in BINARY)))


@FLOATS
def test_exact_functions(evaluate, dtype):
    compare(evaluate, {text: (function, 0) for text, function in EXACT.items()}, samples(dtype, 1))


@FLOATS
def test_functions_that_choose(evaluate, dtype):
    x, y = inputs = samples(dtype, 2)
    expected = {
        "fmin(x, y)": np.fmin(x, y),
        "fmax(x, y)": np.fmax(x, y),
        "maxmag(x, y)": np.where(abs(x) > abs(y), x, np.where(abs(y) > abs(x), y, np.fmax(x, y))),
        "x != y": x != y,
        "!(x < y)": ~(x < y),
        "islessgreater(x, y)": (x < y) | (x > y),
    }
    with np.errstate(all="ignore"):
        expected["nextafter(x, y)"] = np.nextafter(x, y)
    for text, got in zip(expected, evaluate(list(expected), dtype, x, y), strict=True):
        check(text, got, expected[text], 0, inputs, signed_zeros=False)


@FLOATS
def test_fma_rounds_once(evaluate, dtype):
    x, y, z = samples(dtype, 3, 400)
    with np.errstate(all="ignore"):
        z[-1500::2] = np.where(abs(x * y) > 1e-20, -x * y, 1)[-1500::2]  # leaves the product's rounding error
        exact = list(map(fma, *(array.astype(WIDE) for array in (x, y, z))))
    check("fma", evaluate(["fma(x, y, z)"], dtype, x, y, z)[0], exact, 0, (x, y, z))


@FLOATS
def test_lgamma_and_second_results(evaluate, dtype):
    x = np.array([0.5, 1, 2, 7.25, -0.5, -1.5, 1e6, 1e30, -1e-10], dtype)
    texts = [
        "lgamma(x)",
        "(lgamma_r(x, &n), n)",
        "fract(x, &second)",
        "(remquo(x, 0.75f, &n), n)",
        "ilogb(x)",
    ]
    logarithm, sign, fraction, quotient, exponent = evaluate(texts, dtype, x)
    np.testing.assert_allclose(logarithm, list(map(math.lgamma, x)), rtol=16 * np.finfo(dtype).eps)
    assert list(sign) == [1, 1, 1, 1, -1, 1, 1, 1, -1]
    assert list(fraction[:-1]) == [0.5, 0, 0, 0.25, 0.5, 0.5, 0, 0] and 0.999 < fraction[-1] < 1
    assert list(quotient[:7]) == [1, 1, 3, 10, -1, -2, 1333333 % 128]
    assert list(exponent) == [-1, 0, 1, 2, -1, 0, 19, 99, -34]
