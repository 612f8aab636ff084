"""Clang's extensions of the language, and the later built-ins on numbers."""

from fractions import Fraction

import numpy as np
import pytest

import vkrunner


def values(launch, before, expressions, body=""):
    stores = "".join(f"out[{n}] = {text};" for n, text in enumerate(expressions))
    source = f"{before}\nkernel void k(global int* out, int one) {{ {body} {stores} }}"
    return launch(source, vkrunner.Output(len(expressions), np.int32), 1)[0].tolist()


def test_overloads_are_chosen_as_by_clang(launch):
    parameters = ["int x", "uint x", "float x", "float2 x", "global int* x", "const global int* x", "int* x"]
    before = "#define OVERLOAD __attribute__((overloadable))\nOVERLOAD int kind(float x);"
    before += "".join(f"int OVERLOAD kind({each}) {{ return {n}; }}" for n, each in enumerate(parameters))
    before += "OVERLOAD int kind(int a, int b) { return 10 + kind(1.5f); }"
    before += "OVERLOAD int wide(float4 x) { return 4; } OVERLOAD int wide(int x) { return 1; }"
    before += "OVERLOAD int max(int a, int b, int c) { return max(max(a, b), c); }"
    calls = {
        "kind(one)": 0,
        "kind((uchar)one)": 0,
        "kind(1u)": 1,
        "kind(1.0f)": 2,
        "kind((float2)1)": 3,
        "kind(out)": 4,
        "kind((const global int*)out)": 5,
        "kind(&one)": 6,
        "kind(1, 2)": 12,
        "wide(1.0f)": 1,
        "max(one, 5, 3)": 5,
        "max(one, 2)": 2,
    }
    assert values(launch, before, calls) == list(calls.values())


def test_statement_expressions(launch):
    before = """#define LARGER(a, b) ({ __typeof__(a) x_ = (a), y_ = (b); x_ > y_ ? x_ : y_; })
        int early(int x) { return 1 + ({ if (x) return 50; 7; }); }"""
    body = """int n = 3, rounds = 0, a[2] = {8, 9};
        for (;;) rounds += ({ if (rounds == 4) break; 1; });
        while (({ int left = 0; for (;;) if (++left > 2) break; rounds < 2 * left; })) rounds++;"""
    expressions = {
        "LARGER(n++, 2)": 3,
        "n": 4,
        "LARGER(LARGER(one, 6), 5)": 6,
        "early(one) + early(one - 1)": 58,
        "rounds": 6,
        "*({ int* p = a; p + one; })": 9,
        "(one ? 1 : ({ n = 0; 2; })) + n": 5,
    }
    assert values(launch, before, expressions, body) == list(expressions.values())


def test_builtin_expect(launch):
    expressions = ["__builtin_expect(one + 4, 0)", "__builtin_expect(!!out, 1) ? 2 : 3", "sizeof(fixed)"]
    assert values(launch, "", expressions, "char fixed[__builtin_expect(3, 0)];") == [5, 2, 3]


@pytest.mark.parametrize("type", [np.int8, np.uint16, np.int32, np.uint64])
def test_ctz(evaluate, type):
    bits = 8 * np.dtype(type).itemsize
    numbers = np.array([0, *(5 << shift & (1 << bits) - 1 for shift in range(bits))], np.uint64).astype(type)
    assert evaluate(["ctz(x)"], type, numbers)[0].tolist() == [bits, *range(bits)]


def nearest_half(exact):
    guess = np.float16(float(exact))
    around = [guess, *(np.nextafter(guess, np.float16(way)) for way in (-np.inf, np.inf))]
    return min(around, key=lambda each: (abs(Fraction(float(each)) - exact), each.view(np.uint16) & 1))


def test_fma_on_half_rounds_once(evaluate):
    x, y, z = np.random.default_rng(5).uniform(-40, 40, (3, 200)).astype(np.float16)
    # These products lie halfway between two halves, and a sum in float would lose z.
    x[:4], y[:4], z[:4] = [3, 3, 5, 5], [683, 683, 411, 411], [2**-24, -(2**-24)] * 2
    exact = [
        Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c)) for a, b, c in zip(x, y, z, strict=True)
    ]
    assert evaluate(["fma(x, y, z)"], np.float16, x, y, z)[0].tolist() == list(map(nearest_half, exact))


def test_the_other_functions_that_half_has_its_own_versions_of(evaluate):
    x = np.array([0, 2**-24, -(2**-24), 2**-14, 1, -1.5, 65504, np.inf], np.float16)
    up, down, normal, fraction = evaluate(
        ["nextafter(x, (half)INFINITY)", "nextafter(x, (half)-9)", "isnormal(x)", "fract(x, &second)"],
        np.float16,
        x,
    )
    with np.errstate(over="ignore"):
        assert up.tolist() == np.nextafter(x, np.float16(np.inf)).tolist()
    assert down.tolist() == np.nextafter(x, np.float16(-9)).tolist()
    assert normal.tolist() == [0, 0, 0, 1, 1, 1, 1, 0]
    assert fraction.tolist() == [0, 2**-24, 1 - 2**-11, 2**-14, 0, 0.5, 0, 0]
