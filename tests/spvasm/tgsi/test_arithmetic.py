"""Each computing opcode against NumPy or Python's integers, on edge values and random ones."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest

from spvasm.tgsi.opcodes import OPCODES

ROWS = 512
NAN, INF = math.nan, math.inf
SMALL = [0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999997, 3, 255.75, -100.25]
REALS = [*SMALL, INF, -INF, NAN, 2.0**23 + 1, 2.0**31, -(2.0**31), 2.0**31 - 128, 2.0**32, 2.0**32 - 256]
REALS += [2.0**63, -(2.0**63), 2.0**64, 2.0**64 - 2.0**40, 1e18, 1e-18]
WORDS = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65, 0xFFFF, 1 << 16, (1 << 24) + 1, (1 << 31) - 1, 1 << 31]
WORDS += [(1 << 31) + 1, (1 << 32) - 1, (1 << 32) - 2, (1 << 32) - 7]
LONGS = [*WORDS, 1 << 32, (1 << 53) + 1, (1 << 63) - 1, 1 << 63, (1 << 64) - 1, (1 << 64) - 7]

# A letter → the type of an operand, its edge values, and the range of its random ones.
DOMAINS = {
    "f": ("f4", REALS, (-300, 300)),
    "d": ("f8", [*REALS, 2.0**52 + 1, 1e150, 1e-150, 2.0**31 - 0.5, 2.0**32 - 0.5], (-300, 300)),
    "m": ("f4", SMALL, (-8, 8)),  # where infinities would cancel, or the order of rounding shows
    "M": ("f8", SMALL, (-8, 8)),
    "p": ("f4", [1, 2, 4, 8, 0.25, 0.5, 1024, 2.0**-20, 7.9999995], (0.01, 30)),
    "P": ("f8", [1, 2, 4, 0.25, 1e30], (0.01, 1e6)),
    "a": ("f4", [0, 1, -1, math.pi / 2], (-math.pi, math.pi)),
    "n": ("f4", [0, 1, -1, 0.5, -0.5, 0.25, 2, -2, INF, -INF, NAN], (-1.2, 1.2)),
    "h": (
        "f4",
        [*REALS, 65504, 65519.9, 65520, 2.0**-14, 2.0**-24, 2.0**-25, 1.5 * 2.0**-24, 1 + 2.0**-11],
        (-9, 9),
    ),
    "u": ("u4", WORDS, None),
    "i": ("i4", WORDS, None),
    "U": ("u8", LONGS, None),
    "I": ("i8", LONGS, None),
    "e": ("i4", [0, 1, 127, 128, 200, 1023, 1024, 5000, (1 << 31) - 1, 1 << 31, (1 << 32) - 200], (-60, 60)),
    "w": ("u4", [0, 1, 16, 31, 32], (0, 33)),
}


def operands(letters):
    """Rows of 16 bytes for each letter: every combination of the edge values that fits, then random ones."""
    random = np.random.default_rng(7)
    combinations = list(itertools.product(*(DOMAINS[letter][1] for letter in letters[:2])))
    result = []
    for place, letter in enumerate(letters):
        dtype, edges, span = DOMAINS[letter]
        values = np.frombuffer(random.bytes(16 * ROWS), dtype).copy()
        if span:
            values[:] = random.uniform(*span, len(values))
        listed = [
            combination[place] if place < 2 else edges[n * 7 // 3 % len(edges)]
            for n, combination in enumerate(combinations)
        ]
        listed = np.array(listed[: len(values) - 64], "f8" if dtype[0] == "f" else "u8")
        values[: len(listed)] = listed.astype(dtype)
        result.append(values.reshape(ROWS, -1))
    return result


class Row(NamedTuple):
    sources: str
    result: str
    reference: object
    ulp: float = 0
    absolute: float = 0


def integers(function, dtype="u4"):
    """A reference in Python's unbounded integers, wrapped at the end."""
    modulus = 1 << 8 * np.dtype(dtype).itemsize

    def reference(*arrays):
        exact = np.frompyfunc(function, len(arrays), 1)(*(array.astype(object) for array in arrays))
        return (exact % modulus).astype(f"u{dtype[1]}")

    return reference


def exactly(sources, function):
    dtype = "u8" if sources[0].isupper() else "u4"
    return Row(sources, dtype, integers(function, dtype))


def quotient(a, b):
    return 0 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return -1 if b == 0 else a - quotient(a, b) * b


def sign(a):
    return (a > 0) * 1 - (a < 0) * 1


def field(value, offset, width, signed):
    offset %= 32
    width = min(width, 32 - offset)
    bits = value >> offset & (1 << width) - 1
    return bits - (1 << width) if signed and width and bits >> width - 1 else bits


def insert(base, value, offset, width):
    mask = (1 << width) - 1 << offset % 32
    return base & ~mask | value << offset % 32 & mask


def saturating(dtype, rounding=math.trunc):
    limits = np.iinfo(dtype)

    def convert(a):
        return 0 if math.isnan(a) else min(max(rounding(min(max(a, -1e30), 1e30)), limits.min), limits.max)

    return integers(convert, dtype)


def mask(relation):
    return lambda a, b: np.where(relation(a, b), 0xFFFFFFFF, 0)


def from_x(function):
    return lambda *arrays: np.repeat(function(*(array[:, :1].astype("f8") for array in arrays)), 4, axis=1)


def columns(function):
    def reference(*arrays):
        results = function(*(array.astype("f8").T for array in arrays))
        return np.stack(np.broadcast_arrays(*results), axis=1)

    return reference


def dot(count):
    return columns(lambda a, b: [(a[:count] * b[:count]).sum(axis=0)] * 4)


def widened(function):
    """x and y give the two 64-bit results."""
    return lambda a: function(a[:, :2])


def packed(count, encode):
    return lambda a: np.repeat(np.ascontiguousarray(encode(a[:, :count])).view("u4"), 4, axis=1)


def normalized(dtype):
    high = np.iinfo(dtype).max
    return lambda a: np.rint(np.clip(np.nan_to_num(a), -(dtype[0] == "i"), 1) * np.float32(high)).astype(
        dtype
    )


def unpacked(dtype, scale=1):
    def reference(a):
        parts = np.ascontiguousarray(a[:, :1]).view(dtype).astype("f8") / scale
        return np.tile(parts if scale == 1 else np.maximum(parts, -1), (1, 4 // parts.shape[1]))

    return reference


def half(a):
    codes = a.astype("f2").view("u2")
    return np.where(np.isnan(a), 0x7E00, codes).astype("u2")


def whole_log(a):
    return np.frexp(a)[1] - 1


def light(a):
    return [1, np.maximum(a[0], 0), np.where(a[0] > 0, np.maximum(a[1], 0) ** a[3], 0), 1]


RELATIONS = {"EQ": np.equal, "NE": np.not_equal, "LT": np.less, "GE": np.greater_equal}
RELATIONS |= {"LE": np.less_equal, "GT": np.greater}
ROUNDINGS = {"FLR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc, "ROUND": np.rint}
SAME = lambda a: a  # noqa: E731

ROWS_BY_NAME = {
    "MOV": Row("u", "u4", SAME),
    "ADD": Row("ff", "f4", np.add),
    "SUB": Row("ff", "f4", np.subtract),
    "MUL": Row("ff", "f4", np.multiply),
    "MAD": Row("mmm", "f4", lambda a, b, c: a * b + c, 2, 1e-4),
    "FMA": Row("mmm", "f4", lambda a, b, c: a.astype("f8") * b + c, 2, 1e-4),
    "DIV": Row("ff", "f4", np.divide, 3),
    "LRP": Row("mmm", "f4", lambda t, a, b: t.astype("f8") * a + (1 - t.astype("f8")) * b, 4, 1e-4),
    "MIN": Row("ff", "f4", np.fmin),
    "MAX": Row("ff", "f4", np.fmax),
    "CLAMP": Row("fmm", "f4", lambda a, low, high: np.fmin(np.fmax(a, low), high)),
    "CMP": Row("fff", "f4", lambda a, b, c: np.where(a < 0, b, c)),
    "CND": Row("mmm", "f4", lambda a, b, c: np.where(c > 0.5, a, b)),
    "SSG": Row("f", "f4", sign),
    "ABS": Row("f", "f4", np.abs),
    "FRC": Row("f", "f4", lambda a: a - np.floor(a)),
    "LDEXP": Row("fe", "f4", np.ldexp),
    "DP2": Row("mm", "f4", dot(2), 4, 1e-4),
    "DP3": Row("mm", "f4", dot(3), 4, 1e-4),
    "DP4": Row("mm", "f4", dot(4), 4, 1e-4),
    "DPH": Row("mm", "f4", columns(lambda a, b: [(a[:3] * b[:3]).sum(axis=0) + b[3]] * 4), 4, 1e-4),
    "DP2A": Row("mmm", "f4", columns(lambda a, b, c: [a[0] * b[0] + a[1] * b[1] + c[0]] * 4), 4, 1e-4),
    "XPD": Row("mm", "f4", columns(lambda a, b: [*np.cross(a[:3].T, b[:3].T).T, 1]), 4, 1e-4),
    "LIT": Row("m", "f4", columns(light), 2000),
    "DST": Row("ff", "f4", columns(lambda a, b: [1, a[1] * b[1], a[2], b[3]])),
    "EXP": Row("m", "f4", columns(lambda a: [2 ** np.floor(a[0]), a[0] % 1, 2 ** a[0], 1]), 32),
    "LOG": Row(
        "p",
        "f4",
        columns(lambda a: [whole_log(a[0]), a[0] / 2.0 ** whole_log(a[0]), np.log2(a[0]), 1]),
        4,
        1e-6,
    ),
    "SCS": Row("a", "f4", columns(lambda a: [np.cos(a[0]), np.sin(a[0]), 0, 1]), 0, 2**-11),
    "RCP": Row("f", "f4", from_x(np.reciprocal), 3),
    "RSQ": Row("p", "f4", from_x(lambda a: a**-0.5), 3),
    "SQRT": Row("p", "f4", from_x(np.sqrt), 4),
    "EX2": Row("m", "f4", from_x(np.exp2), 32),
    "LG2": Row("p", "f4", from_x(np.log2), 4, 1e-6),
    "POW": Row("mm", "f4", from_x(lambda a, b: np.power(a + 0, b)), 2000),
    "SIN": Row("a", "f4", from_x(np.sin), 0, 2**-11),
    "COS": Row("a", "f4", from_x(np.cos), 0, 2**-11),
    "SFL": Row("ff", "f4", lambda a, b: np.zeros_like(a)),
    "STR": Row("ff", "f4", lambda a, b: np.ones_like(a)),
    "UADD": exactly("uu", lambda a, b: a + b),
    "UMUL": exactly("uu", lambda a, b: a * b),
    "UMAD": exactly("uuu", lambda a, b, c: a * b + c),
    "SAD": exactly("eeu", lambda a, b, c: abs((a - b + 2**31) % 2**32 - 2**31) + c),
    "IMUL_HI": exactly("ii", lambda a, b: a * b >> 32),
    "UMUL_HI": exactly("uu", lambda a, b: a * b >> 32),
    "UCMP": exactly("uuu", lambda a, b, c: b if a else c),
    "AND": exactly("uu", lambda a, b: a & b),
    "OR": exactly("uu", lambda a, b: a | b),
    "XOR": exactly("uu", lambda a, b: a ^ b),
    "NOT": exactly("u", lambda a: ~a),
    "SHL": exactly("uu", lambda a, b: a << b % 32),
    "ISHR": exactly("iu", lambda a, b: a >> b % 32),
    "USHR": exactly("uu", lambda a, b: a >> b % 32),
    "IBFE": exactly("uww", lambda *field_of: field(*field_of, signed=True)),
    "UBFE": exactly("uww", lambda *field_of: field(*field_of, signed=False)),
    "BFI": exactly("uuww", insert),
    "BREV": exactly("u", lambda a: int(f"{a:032b}"[::-1], 2)),
    "POPC": exactly("u", int.bit_count),
    "LSB": exactly("u", lambda a: (a & -a).bit_length() - 1),
    "IMSB": exactly("i", lambda a: max(a, ~a).bit_length() - 1),
    "UMSB": exactly("u", lambda a: a.bit_length() - 1),
    "F2I": Row("f", "u4", saturating("i4")),
    "F2U": Row("f", "u4", saturating("u4")),
    "ARL": Row("f", "u4", saturating("i4", math.floor)),
    "ARR": Row("f", "u4", saturating("i4", round)),
    "UARL": Row("u", "u4", SAME),
    "I2F": Row("i", "f4", SAME, 1),
    "U2F": Row("u", "f4", SAME),
    "PK2H": Row("h", "u4", packed(2, half)),
    "PK2US": Row("n", "u4", packed(2, normalized("u2"))),
    "PK4B": Row("n", "u4", packed(4, normalized("i1"))),
    "PK4UB": Row("n", "u4", packed(4, normalized("u1"))),
    "UP2H": Row("u", "f4", unpacked("f2")),
    "UP2US": Row("u", "f4", unpacked("u2", 65535)),
    "UP4B": Row("u", "f4", unpacked("i1", 127)),
    "UP4UB": Row("u", "f4", unpacked("u1", 255)),
    "DADD": Row("dd", "f8", np.add),
    "DMUL": Row("dd", "f8", np.multiply),
    "DMAD": Row("MMM", "f8", lambda a, b, c: a * b + c, 2, 1e-12),
    "DFMA": Row("MMM", "f8", lambda a, b, c: a * b + c, 2, 1e-12),
    "DDIV": Row("dd", "f8", np.divide, 3),
    "DRCP": Row("d", "f8", np.reciprocal, 3),
    "DSQRT": Row("P", "f8", np.sqrt, 3),
    "DRSQ": Row("P", "f8", lambda a: a**-0.5, 4),
    "DABS": Row("d", "f8", np.abs),
    "DNEG": Row("d", "f8", np.negative),
    "DSSG": Row("d", "f8", sign),
    "DMIN": Row("dd", "f8", np.fmin),
    "DMAX": Row("dd", "f8", np.fmax),
    "DFRAC": Row("d", "f8", lambda a: a - np.floor(a)),
    "DLDEXP": Row("de", "f8", lambda a, e: np.ldexp(a, e[:, ::2])),
    "F2D": Row("f", "f8", widened(SAME)),
    "I2D": Row("i", "f8", widened(SAME)),
    "U2D": Row("u", "f8", widened(SAME)),
    "D2F": Row("d", "f4", SAME, 1),
    "D2I": Row("d", "u4", saturating("i4")),
    "D2U": Row("d", "u4", saturating("u4")),
    "U64ADD": exactly("UU", lambda a, b: a + b),
    "U64MUL": exactly("UU", lambda a, b: a * b),
    "U64SHL": Row("Uu", "u8", lambda a, b: a << b[:, :2] % 64),
    "U64SHR": Row("Uu", "u8", lambda a, b: a >> b[:, :2] % 64),
    "I64SHR": Row("Iu", "i8", lambda a, b: a >> b[:, :2] % 64),
    "I2I64": Row("i", "i8", widened(SAME)),
    "U2I64": Row("u", "u8", widened(SAME)),
    "F2I64": Row("f", "u8", widened(saturating("i8"))),
    "F2U64": Row("f", "u8", widened(saturating("u8"))),
    "D2I64": Row("d", "u8", saturating("i8")),
    "D2U64": Row("d", "u8", saturating("u8")),
    "I642F": Row("I", "f4", SAME, 1),
    "U642F": Row("U", "f4", SAME, 1),
    "I642D": Row("I", "f8", SAME, 1),
    "U642D": Row("U", "f8", SAME, 1),
}
for width, u, i in (("", "u", "i"), ("64", "U", "I")):
    ROWS_BY_NAME |= {
        f"U{width}DIV": exactly(u + u, lambda a, b: a // b if b else -1),
        f"U{width}MOD": exactly(u + u, lambda a, b: a % b if b else -1),
        f"I{width}DIV": exactly(i + i, quotient),
        "I64MOD" if width else "MOD": exactly(i + i, remainder),
        f"I{width}NEG": exactly(i, lambda a: -a),
        f"I{width}ABS": exactly(i, abs),
        f"I{width}SSG": exactly(i, sign),
        f"U{width}MIN": exactly(u + u, min),
        f"U{width}MAX": exactly(u + u, max),
        f"I{width}MIN": exactly(i + i, min),
        f"I{width}MAX": exactly(i + i, max),
    }
for name, rounding in ROUNDINGS.items():
    ROWS_BY_NAME |= {name: Row("f", "f4", rounding), f"D{name}": Row("d", "f8", rounding)}
for name, relation in RELATIONS.items():
    ROWS_BY_NAME[f"S{name}"] = Row("ff", "f4", relation)
    for prefix, letter in {"F": "f", "D": "d", "U": "u", "U64": "U", "I": "i", "I64": "I"}.items():
        if name in (("LT", "GE") if prefix[0] == "I" else ("EQ", "NE", "LT", "GE")):
            ROWS_BY_NAME[f"{prefix}S{name}"] = Row(letter * 2, "u4", mask(relation))


def assert_close(got, expected, row, inputs):
    with np.errstate(all="ignore"):
        expected = np.asarray(expected).astype(got.dtype)
        good = got == expected
        if got.dtype.kind == "f":
            # A driver may flush denormals.
            slack = max(row.absolute, np.finfo(got.dtype).tiny) + row.ulp * np.spacing(np.abs(expected))
            good |= (np.abs(got - expected) <= slack) | (np.isnan(got) & np.isnan(expected))
    wrong = np.flatnonzero(~good.all(axis=1))[:4]
    assert not len(wrong), f"{[array[wrong] for array in inputs]} gave {got[wrong]}, not {expected[wrong]}"


@pytest.mark.parametrize("name", ROWS_BY_NAME)
def test_opcode(device, name):
    row = ROWS_BY_NAME[name]
    inputs = operands(row.sources)
    sources = ", ".join(f"TEMP[{n + 1}]" for n in range(len(inputs)))
    check(name, inputs, device.map(f"{name} TEMP[0], {sources}", *inputs))


@pytest.mark.parametrize("name", ROWS_BY_NAME)
def test_opcode_on_immediates(device, name):
    """Drivers fold constants with other code than they run."""
    inputs = [
        rows[[0, 1, 2, 3, 4, 9, 17, 40, 77, 400, 500, 511]] for rows in operands(ROWS_BY_NAME[name].sources)
    ]
    if name in ("MUL", "DST"):  # Vulkan lets a compiler take a product with the constant 0 for 0
        inputs = [np.where(rows == 0, np.float32(3), rows) for rows in inputs]
    declare, code = "", ""
    for number, rows in enumerate(zip(*inputs, strict=True)):
        declare += "".join(f"IMM UINT32 {{{', '.join(map(str, row.view('u4')))}}}\n" for row in rows)
        sources = ", ".join(f"IMM[{1 + number * len(rows) + n}]" for n in range(len(rows)))
        code += (
            f"{name} TEMP[0], {sources} STORE BUFFER[0], TEMP[1], TEMP[0] UADD TEMP[1].x, TEMP[1], IMM[0]\n"
        )
    text = f"""COMP DCL BUFFER[0] DCL TEMP[0..1] IMM UINT32 {{16, 0}} {declare}
    NOT TEMP[0], IMM[0].y MOV TEMP[1], IMM[0].y {code} END"""
    check(name, inputs, device.run(text, {"BUFFER[0]": np.zeros((12, 4), "u4")})["BUFFER[0]"])


def check(name, inputs, words):
    row = ROWS_BY_NAME[name]
    got = words.view(row.result)
    with np.errstate(all="ignore"):
        expected = row.reference(*inputs)
    if expected.shape[1] < got.shape[1]:  # 32-bit results of 64-bit operands
        got = got[:, ::2] if name[-2:] in RELATIONS else got[:, :2]
    assert_close(got, expected, row, inputs)


def test_every_computing_opcode_has_a_reference():
    elsewhere = {"DFRACEXP", "NOP", "CLOCK", "BARRIER", "MEMBAR", "MFENCE", "LFENCE", "SFENCE"}
    computing = {name for name, opcode in OPCODES.items() if "COMP" in opcode.stages and not opcode.family}
    assert computing - elsewhere == set(ROWS_BY_NAME)


def test_fraction_and_exponent(device):
    (doubles,) = operands("d")
    doubles[-1] = 5e-320
    fraction, exponent = np.frexp(doubles[:, 0])
    got = device.map("DFRACEXP TEMP[0], TEMP[0].w, TEMP[1]", doubles)
    np.testing.assert_array_equal(got.view("f8")[:, 0], fraction)
    np.testing.assert_array_equal(got.view("i4")[:, 3], exponent)


@pytest.mark.parametrize("name", ["UDIV", "UMOD", "IDIV", "MOD", "SHL", "ISHR", "USHR"])
def test_immediate_operands_keep_their_edge_results(device, name):
    row = ROWS_BY_NAME[name]
    first, _ = operands(row.sources)
    second = np.array([[0, -1, 33, -7]] * ROWS).astype(DOMAINS[row.sources[1]][0])
    got = device.map(f"{name} TEMP[0], TEMP[1], IMM[1]", first, declare="IMM INT32 {0, -1, 33, -7}")
    assert_close(got, row.reference(first, second), row, [first])


def saturate(a):
    return np.clip(np.nan_to_num(a), 0, 1)


@pytest.mark.parametrize(
    ("code", "row"),
    [
        ("MOV_SAT TEMP[0], TEMP[1]", Row("f", "f4", saturate)),
        ("ADD_SAT_PRECISE TEMP[0], TEMP[1], TEMP[2]", Row("ff", "f4", lambda a, b: saturate(a + b))),
        ("DMUL_SAT TEMP[0], TEMP[1], TEMP[2]", Row("dd", "f8", lambda a, b: saturate(a * b))),
        ("MAD_PRECISE TEMP[0], TEMP[1], TEMP[2], TEMP[3]", Row("mmm", "f4", lambda a, b, c: a * b + c)),
        ("MOV TEMP[0], -|TEMP[1].wzyx|", Row("f", "f4", lambda a: -np.abs(a[:, ::-1]))),
        ("UADD TEMP[0], TEMP[1], -TEMP[2]", exactly("uu", lambda a, b: a - b)),
        ("IMAX TEMP[0], |TEMP[1]|, TEMP[2]", Row("ii", "i4", lambda a, b: np.maximum(np.abs(a), b))),
        ("U64ADD TEMP[0], TEMP[1], -TEMP[2].zwxy", Row("UU", "u8", lambda a, b: a - b[:, ::-1])),
        ("DADD TEMP[0], -TEMP[1], |TEMP[2]|", Row("dd", "f8", lambda a, b: np.abs(b) - a)),
        ("UCMP TEMP[0], TEMP[1], -TEMP[2], TEMP[2]", Row("uf", "f4", lambda a, b: np.where(a, -b, b))),
        ("MOV TEMP[0], TEMP[1] MOV TEMP[0].xyz, TEMP[0].yzxx", Row("u", "u4", lambda a: a[:, [1, 2, 0, 3]])),
        ("USLT TEMP[1], TEMP[1], TEMP[2] I2F TEMP[0], TEMP[1]", Row("uu", "f4", lambda a, b: -1.0 * (a < b))),
        ("D2I TEMP[0].yw, TEMP[1]", Row("M", "i4", lambda a: np.insert(np.trunc(a), [0, 1], 0, axis=1))),
        ("DSLT TEMP[0].w, TEMP[1], TEMP[2]",
         Row("dd", "i4", lambda a, b: np.outer(a[:, 1] < b[:, 1], [0, 0, 0, -1]))),
        ("PROPERTY LEGACY_MATH_RULES 1 MUL TEMP[0], TEMP[1], TEMP[2]",
         Row("ff", "f4", lambda a, b: np.where((a == 0) | (b == 0), 0, a * b))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_modifiers_and_masks(device, code, row):
    inputs = operands(row.sources)
    with np.errstate(all="ignore"):
        expected = row.reference(*inputs)
    assert_close(device.map(code, *inputs).view(row.result), expected, row, inputs)
