import random
import struct

import numpy as np
import pytest

import spvasm

BFLOAT, E4M3, E5M2 = "Float 16 BFloat16KHR", "Float 8 Float8E4M3EXT", "Float 8 Float8E5M2EXT"
FLOATS = ["Float 16", "Float 32", "Float 64", BFLOAT, E4M3, E5M2]
INTEGERS = [f"Int {bits} {signed}" for bits in (4, 8, 16, 32, 48, 64) for signed in (0, 1)]


def module(type_, *literals):
    lines = (f"%c{number} = OpConstant %t {literal}" for number, literal in enumerate(literals))
    return "\n".join([f"%t = OpType{type_}", *lines])


def bits_of(type_, literal):
    size = 8 if int(type_.split()[1]) > 32 else 4
    return int.from_bytes(spvasm.assemble(module(type_, literal))[-size:], "little")


@pytest.mark.parametrize(
    ("type_", "literal", "bits"),
    [
        ("Int 8 1", "-128", 0xFFFFFF80),
        ("Int 8 1", "0xff", 0xFFFFFFFF),
        ("Int 8 0", "0xff", 0xFF),
        ("Int 32 0", "010", 8),
        ("Int 32 0", "+4294967295", 0xFFFFFFFF),
        ("Int 32 1", "-0x10", 0xFFFFFFF0),
        ("Int 64 1", "-9223372036854775808", 1 << 63),
        ("Int 64 0", "0x" + "0" * 9000 + "1", 1),
        ("Float 32", "-0", 0x80000000),
        ("Float 32", "0x1p+128", 0x7F800000),
        ("Float 32", "-0x1.0002p+128", 0xFF800100),
        ("Float 32", "0x1p+99999999999999999999", 0x7F800000),
        ("Float 32", "0x1.ffffffffp0", 0x3FFFFFFF),
        ("Float 32", "0x1p-149", 1),
        ("Float 32", "1e-50", 0),
        ("Float 32", "16777217", 0x4B800000),
        ("Float 32", "16777217.000000000000000000001", 0x4B800001),
        ("Float 32", "16777218.999999999999999999999", 0x4B800001),
        ("Float 32", str(2**128 - 2**103 - 1), 0x7F7FFFFF),
        ("Float 64", "0.1", 0x3FB999999999999A),
        ("Float 64", "0x1.8p+1024", 0x7FF8000000000000),
        ("Float 16", "0.3", 0x34CC),
        ("Float 16", "65535", 0x7BFF),
        ("Float 16", "6e-8", 1),
        (BFLOAT, "1.999", 0x3FFF),
        (E4M3, "240", 0x77),
        (E4M3, "256", 0x7E),
        (E4M3, "0x1p+8", 0x78),
        (E5M2, "-57344", 0xFB),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bits(type_, literal, bits):
    assert bits_of(type_, literal) == bits


@pytest.mark.parametrize(
    ("type_", "literals"),
    [
        ("Int 8 1", "128 -129 0x100 +0xff"),
        ("Int 32 0", "-0 -1 4294967296 08 0x 1_0 1.0 ٣ " + "9" * 9000),
        ("Int 128 0", "1"),
        ("Float 32", f"inf nan 1e39 1e . 0x1 0x1P0 --1 1_0 1f {2**128 - 2**103}"),
        ("Float 64", "1e309"),
        ("Float 16", "65536"),
        ("Float 8", "1"),
        (E4M3, "449"),
    ],
    ids=lambda value: value[:20],
)
def test_refused(type_, literals):
    for literal in literals.split():
        with pytest.raises(spvasm.Error):
            bits_of(type_, literal)


@pytest.mark.parametrize(
    ("type_", "literal"),
    [
        ("Float 32", "0.100000001"),
        ("Float 32", "1e+10"),
        ("Float 32", "-0x1.8p-148"),
        ("Float 64", "0.10000000000000001"),
        ("Float 16", "0x1.8p+0"),
        ("Float 16", "-0x0p+0"),
        ("Int 16 1", "-2"),
    ],
)
def test_printed_as_written(type_, literal):
    assert spvasm.disassemble(spvasm.assemble(module(type_, literal))).split()[-1] == literal


@pytest.mark.parametrize("type_", FLOATS)
def test_any_float_survives_a_round_trip(type_):
    width, choose = int(type_.split()[1]), random.Random(type_)
    # Shifts make subnormals, and their complements NaNs.
    patterns = [choose.getrandbits(width) >> choose.choice([0, choose.randrange(width)]) for _ in range(1500)]
    patterns += [pattern ^ (1 << width) - 1 for pattern in patterns]
    raw = [f"!{bits & 0xFFFFFFFF} !{bits >> 32}" if width == 64 else f"!{bits}" for bits in patterns]
    binary = spvasm.assemble(module(type_, *raw))
    assert spvasm.assemble(spvasm.disassemble(binary)) == binary


def test_halves_mean_what_they_do_to_numpy():
    halves = np.arange(0, 0x7C00, 7, dtype=np.uint16)
    binary = spvasm.assemble(module("Float 16", *map(repr, halves.view(np.float16).tolist())))
    assert list(struct.unpack(f"<{len(binary) // 4}I", binary)[11::4]) == halves.tolist()


def random_literal(choose):
    def digits(most):
        return "".join(choose.choices("000123456789abcdefF", k=choose.randrange(most)))

    exponent = choose.choice([choose.randint(-9, 9), choose.randint(-160, 130), choose.randint(-1100, 1030)])
    near_a_power = 2 ** choose.randrange(66) - choose.randrange(2)
    return choose.choice(["", "", "-", "+"]) + choose.choice(
        [
            f"0x{digits(4)}.{digits(17)}p{exponent}",
            f"{choose.uniform(0, 10):.{choose.randrange(12)}f}e{exponent // 3}",
            str(choose.randrange(600)),
            str(near_a_power),
            hex(near_a_power),
            "".join(choose.choices("0001x.pe+-9XPE", k=choose.randint(1, 6))),
        ]
    )


@pytest.mark.parametrize("type_", FLOATS + INTEGERS)
def test_random_literals_agree_with_spirv_tools(peer, type_):
    choose = random.Random(type_)
    for _ in range(1000):
        text = module(type_, random_literal(choose))
        if binary := peer.assemble(text):
            assert spvasm.assemble(text) == binary, text
            assert spvasm.disassemble(binary) == peer.disassemble(binary), text
        else:
            with pytest.raises(spvasm.Error):
                spvasm.assemble(text)
