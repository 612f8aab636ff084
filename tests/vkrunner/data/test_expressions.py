import math
import random

import numpy as np
import pytest

from vkrunner.data.expressions.compiler import Variable, compile_expression, constant
from vkrunner.data.expressions.lanes import Lanes
from vkrunner.data.scalars import SCALARS
from vkrunner.errors import CaseError, Location

WHERE = Location("case.yaml", 3)
DATA = {
    "a": np.array([0, 1, 7, 2**31, 2**32 - 1, 12345], np.uint32),
    "b": np.array([-(2**63), -1, 0, 3, 2**63 - 1, -77], np.int64),
    "in": np.array([2**64 - 1, 2**63, 5, 0, 1, 2**40], np.uint64),
    "s": np.array([-128, 127, 0, -1, 2, 9], np.int8),
    "i": np.arange(6),
}


class Names:
    def variable(self, name):
        if name == "i":
            return Variable(lambda lanes: lanes.index)
        if name in DATA:
            return Variable(lambda lanes: DATA[name][lanes.index], lambda: DATA[name], len(DATA[name]))
        return None

    def known(self):
        return list(DATA)


def evaluate(text, count=6):
    return np.broadcast_to(compile_expression(text, Names(), WHERE)(Lanes(range(count))), count).tolist()


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(
            [*"absi", "IN", "IN", "0", "1", "3", "(-1)", str(2**63), str(2**64 - 1), str(2**70)]
        )
    x, y, z = (random_expression(rng, depth - 1) for _ in range(3))
    operator = rng.choice(["+", "-", "*", "//", "%", "&", "|", "^", "<", "==", ">=", "and", "or"])
    return rng.choice(
        [f"({x} {operator} {y})"] * 8
        + [f"({x} << {y} % 70)", f"({x} >> {y} % 70)", f"({x} ** ({y} % 3))", f"(-{x})", f"(~({x} + 0))"]
        + [f"({x} if {y} else {z})", f"({x}, {y})[{z} % 2]", f"({x} < {y} <= {z})", f"(not {x})"]
        + [f"{rng.choice(['u8', 'i32', 'u64', 'i64', 'abs'])}({x})"] * 3
        + [f"min({x}, {y})", f"max({x}, {y})", f"sum({x} * k for k in range({y} % 4) if k != {z})"]
    )


def test_integers_agree_with_python():
    def cast(bits, signed):
        return lambda value: (value + (signed << bits - 1)) % 2**bits - (signed << bits - 1)

    casts = {"u8": cast(8, 0), "i32": cast(32, 1), "u64": cast(64, 0), "i64": cast(64, 1)}
    lanes = [{name.replace("in", "IN"): int(DATA[name][k]) for name in DATA} for k in range(6)]
    rng, compared = random.Random(7), 0
    for _ in range(1500):
        text = random_expression(rng, 3)
        try:
            expected = [eval(text, casts | lane) for lane in lanes]
        except ZeroDivisionError:
            if "[" in text:  # Python also works out the items of a tuple that are not picked
                continue
            with pytest.raises(CaseError, match="division by zero"):
                evaluate(text.replace("IN", "in"))
        else:
            if "**" not in text or max(map(abs, expected)) < 2**300:
                assert evaluate(text.replace("IN", "in")) == expected, text
                compared += 1
    assert compared > 800


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("010 + 0b11 + 1_000", 1013),
        ("0x1.8p1", 3.0),
        ("2 ** -1", 0.5),
        ("1 / 0", math.inf),
        ("u32(-1.9)", 2**32 - 1),
        ("u32(2**62 * 4 + 0.0) + u8(2**63 * 2 + 1)", 1),
        ("f32(16777217)", 16777216),
        ("f32(2**60 + 2**36 + 1)", 2**60 + 2**37),
        ("f16(1e9)", math.inf),
        ("f32_bits(-0.0)", 1 << 31),
        ("f16_from_bits(0x3c01)", 1 + 2**-10),
        ("2**53 + 1 > 2.0**53", 1),
        ("div(-7, 2) * 10 + rem(-7, 2)", -31),
        ("round(2.5) + fract(-0.25)", 2.75),
        ("mantissa(12) + exponent(12)", 4.75),
        ("ulp(f32, 1.5) + ulp(f16, 0)", 2**-23 + 2**-24),
        ("bit_count(2**64 - 1) + find_msb(0) + find_lsb(-8) + find_msb(2**63)", 64 - 1 + 3 + 63),
        ("bit_reverse(u16, 0x0103)", 0xC080),
        ("clamp(5, 0, 3)", 3),
        ("random_bits(0, 0)", 0xE220A8397B1DCDAF),  # SplitMix64's first output from the state 0
    ],
)
def test_constants(text, expected):
    assert constant(text, None, WHERE) == expected


def test_only_the_branch_taken_can_fail():
    assert evaluate("12 // s if s else -1") == [-1, 0, -1, -12, 6, 1]
    assert evaluate("a[i - 1] if i else 0") == [0, 0, 1, 7, 2**31, 2**32 - 1]
    assert evaluate("3 ** (40 * (i - 4)) if i >= 4 else 0")[5] == 3**40


def test_reductions():
    assert evaluate("sum(s[k] for k in range(i + 1))") == [-128, -1, -1, -2, 0, 9]
    assert evaluate("max(s[k] for k in range(5, i - 1, -1))") == [127, 127, 9, 9, 9, 9]
    assert evaluate("sum(in) + len(a)") == [sum(DATA["in"].tolist()) + 6] * 6
    assert evaluate("prod(sum(j for j in range(k + 2)) for k in range(i))") == [1, 1, 3, 18, 180, 2700]
    assert evaluate("all(k < 2 for k in range(i))") == [1, 1, 1, 0, 0, 0]
    assert evaluate("sum(k for k in range(200000))", 1) == [199999 * 100000]


@pytest.mark.parametrize("name", SCALARS)
def test_operands_start_with_every_pair_of_edges(name):
    bits = (name + "_bits(operand({}, {}))") if name[0] == "f" else "operand({}, {})"
    first, second = (evaluate(bits.format(name, number), 512) for number in (0, 1))
    assert len(set(zip(first[:256], second[:256], strict=True))) == 256
    assert len(set(first[256:])) > 80


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("().__class__", "members"),
        ("__import__(a)", "unknown function"),
        ("open('x')", "cannot contain"),
        ("[k for k in a]", "cannot contain"),
        ("lambda: 1", "cannot contain"),
        ("a[1:2]", "cannot contain"),
        ("sqrtt(2)", "did you mean sqrt"),
        ("a[i - 1]", "index -1 is outside the 6 values of a at i = 0"),
        ("(1, 2)[i]", "index 2 is outside"),
        ("1 // s", "division by zero at i = 2"),
        ("1.5 & 1", "integer is needed"),
        ("u32(nan)", "not an integer"),
        ("1e999", "not a number that a float can hold"),
        ("9 ** 9 ** 9", "too large"),
        ("1 << -1", "negative shift"),
        ("bit_count(-1)", "cast it"),
        ("min(k for k in range(i))", "empty range"),
        ("sum(1 for k in range(10**9))", "at most"),
        ("+".join(["1"] * 5000), "nest at most"),
        ("(" * 5000 + "1" + ")" * 5000, "not a number or an expression"),
    ],
    ids=lambda value: value[:24],
)
def test_errors(text, message):
    with pytest.raises(CaseError, match=message) as caught:
        evaluate(text)
    assert caught.value.where == WHERE


@pytest.mark.parametrize("call", ["random(1{})", "random_bits(1{})", "operand(u32, 0{})"])
def test_seeded_values_follow_a_counter_called_i(call):
    implied, spelled = call.format(""), call.format(", k")
    assert evaluate(f"sum({implied} for i in range(5))") == evaluate(f"sum({spelled} for k in range(5))")
