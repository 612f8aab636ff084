"""Registers, raw memory and atomics."""

import numpy as np
import pytest

from vkrunner.model.outcome import Status

ROWS = np.arange(100, 164, dtype="u4").reshape(16, 4)
LANES = np.arange(16)
ALL = 2**32

ATOMICS = {
    "ATOMUADD": lambda old, a, b: (old + a) % ALL,
    "ATOMXCHG": lambda old, a, b: a,
    "ATOMCAS": lambda old, a, b: np.where(old == a, b, old),
    "ATOMAND": lambda old, a, b: old & a,
    "ATOMOR": lambda old, a, b: old | a,
    "ATOMXOR": lambda old, a, b: old ^ a,
    "ATOMUMIN": lambda old, a, b: np.minimum(old, a),
    "ATOMUMAX": lambda old, a, b: np.maximum(old, a),
    "ATOMIMIN": lambda old, a, b: np.minimum(old.astype("i4"), a.astype("i4")).astype("u4"),
    "ATOMIMAX": lambda old, a, b: np.maximum(old.astype("i4"), a.astype("i4")).astype("u4"),
    "ATOMINC_WRAP": lambda old, a, b: np.where(old >= a, 0, old + 1),
    "ATOMDEC_WRAP": lambda old, a, b: np.where((old == 0) | (old > a), a, old - 1),
}
PLACES = {
    "BUFFER[2]": "DCL BUFFER[2]",
    "MEMORY[0]": "DCL MEMORY[1], SHARED",
    "IMAGE[0]": "DCL IMAGE[0], 1D, PIPE_FORMAT_R32_SINT, WR",
    "RES[0]": "DCL RES[0], 1D, WR",
}


@pytest.mark.parametrize("place", PLACES)
def test_atomics(device, place):
    edges = [0, 1, 5, 6, 2**31 - 1, 2**31, ALL - 1, 0xF0F0]
    old, operand = (grid.ravel() for grid in np.meshgrid(edges, edges))
    rows = np.stack([old, operand, operand + 77, old], axis=1).astype("u4")
    bind = {} if place == "MEMORY[0]" else {place: device.image(np.zeros(256, "i4"), "R32_SINT", 256)}
    for name, reference in ATOMICS.items():
        code = f"""
        STORE {place}.x, TEMP[9], TEMP[1] MEMBAR IMM[0].xxxx
        {name} TEMP[0].xz, {place}, TEMP[9], TEMP[1].yyyy{", TEMP[1].zzzz" * (name == "ATOMCAS")}
        MEMBAR IMM[0].xxxx LOAD TEMP[0].y, {place}.xxxx, TEMP[9]"""
        if place[0] in "IR":
            code = code.replace("TEMP[9]", "SV[0]")
        got = device.map(code, rows, declare=PLACES[place], bind=bind, local_memory=1024)
        expected = [old, reference(old, operand, (operand + 77) % ALL), old]
        np.testing.assert_array_equal(got.T[:3], expected, name)


@pytest.mark.parametrize("place", ["BUFFER[0]", "IMAGE[0]"])
def test_contended_float_addition_gives_each_old_value_once(device, lockstep, place):
    text = f"""COMP DCL SV[0], THREAD_ID DCL BUFFER[0..1]
    DCL IMAGE[0], 2D, PIPE_FORMAT_R32_FLOAT, WR DCL TEMP[0..1]
    IMM FLT32 {{0, 0.5}} IMM UINT32 {{4}}
    ATOMFADD TEMP[0].x, {place}, IMM[0].xxxx, -IMM[0].yyyy
    UMUL TEMP[1].x, SV[0], IMM[1] STORE BUFFER[1].x, TEMP[1], TEMP[0] END"""
    bind = {place: device.image(np.ones(1, "f4"), "R32_SFLOAT", 1, 1), "BUFFER[1]": np.zeros(40, "f4")}
    got = device.run(text, bind, block=40, lockstep=lockstep)
    assert got[place].tolist() == [-19]
    assert sorted(got["BUFFER[1]"], reverse=True) == [1 - n / 2 for n in range(40)]


def test_masks_and_swizzles_touch_only_their_words(device):
    text = """COMP DCL BUFFER[0] DCL TEMP[0] IMM UINT32 {4, 16}
    LOAD TEMP[0].yw, BUFFER[0].wzyx, IMM[0].xxxx
    STORE BUFFER[0].yw, IMM[0].yyyy, TEMP[0], COHERENT, VOLATILE END"""
    got = device.run(text, {"BUFFER[0]": np.arange(10, 18, dtype="u4")})
    assert got["BUFFER[0]"].tolist() == [10, 11, 12, 13, 14, 13, 16, 11]


@pytest.mark.parametrize("array", ["(1)", ""])
def test_indirect_temporaries_differ_between_invocations(device, lockstep, array):
    code = f"""
    MOV TEMP[11], IMM[0].wwww
    AND TEMP[2].x, SV[0], IMM[0].zzzz UARL ADDR[0].y, TEMP[2].xxxx
    MOV TEMP[ADDR[0].y+11]{array}.xy, TEMP[1]
    UADD TEMP[0], TEMP[11], TEMP[ADDR[0].y+11]{array}.yyyy"""
    got = device.map(code, ROWS, declare="DCL TEMP[10..13], ARRAY(1), LOCAL", lockstep=lockstep)
    eleventh = np.where((LANES[:, None] % 2 == 0) & [True, True, False, False], ROWS, 2)
    np.testing.assert_array_equal(got, eleventh + ROWS[:, 1:2])


def test_indirect_immediates(device):
    code = "AND TEMP[2].x, SV[0], IMM[0].zzzz MOV TEMP[0], IMM[TEMP[2].x+1].wzyx"
    got = device.map(code, count=4, declare="IMM UINT32 {1, 2, 3, 4} IMM INT64 {-2, 0x500000006}")
    assert got.tolist() == [[4, 3, 2, 1], [5, 6, ALL - 1, ALL - 2]] * 2


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("MOV TEMP[0], CONST[3]", np.tile(ROWS[3], (16, 1))),
        ("USHR TEMP[1].x, SV[0], IMM[0].wwww MOV TEMP[0], CONST[1][TEMP[1].x+4]", ROWS[LANES // 4 + 4] * 2),
        (
            "AND TEMP[1].x, SV[0], IMM[0].zzzz MOV TEMP[0], CONST[TEMP[1].x][1]",
            np.outer(LANES % 2 + 1, ROWS[1]),
        ),
        (
            "SHL TEMP[1].x, SV[0], IMM[0].wwww LOAD TEMP[0], CONSTBUF[1], TEMP[1]",
            2 * (LANES[:, None] + ROWS[0]),
        ),
    ],
    ids=["direct", "indirect register", "indirect buffer", "loaded"],
)
def test_constants(device, code, expected):
    bind = {"CONST[0]": ROWS, "CONST[1]": ROWS * 2}
    got = device.map(code, count=16, declare="DCL CONST[0..3] DCL CONST[1][0..7]", bind=bind)
    np.testing.assert_array_equal(got, expected)


def test_constants_outside_the_declared_range_are_zero(device, only_drivers_define):
    code, is_inside = "MOV TEMP[0], CONST[0][SV[0].x-2]", (LANES >= 2) & (LANES < 10)
    with only_drivers_define("index -2 is out of bounds"):
        got = device.map(code, count=16, declare="DCL CONST[0][0..7]", bind={"CONST[0]": ROWS})
        np.testing.assert_array_equal(got, np.where(is_inside[:, None], np.roll(ROWS, 2, 0), 0))


def test_counters_are_named_by_their_register(device):
    text = """COMP DCL SV[0], THREAD_ID DCL HWATOMIC[1][0] DCL HWATOMIC[1][1..3], ARRAY(1)
    DCL TEMP[0] IMM UINT32 {0, 1}
    ATOMUADD TEMP[0].x, HWATOMIC[1][0], IMM[0].xxxx, IMM[0].yyyy
    ATOMUADD TEMP[0].x, HWATOMIC[1][SV[0].x+1](1), IMM[0].xxxx, SV[0] END"""
    assert device.run(text, {"HWATOMIC[1]": np.ones(4, "u4")}, block=3)["HWATOMIC[1]"].tolist() == [
        4,
        1,
        2,
        3,
    ]


def test_indirect_buffers_and_their_sizes(device, lockstep):
    code = "AND TEMP[1].x, SV[0], IMM[0].zzzz RESQ TEMP[0].x, BUFFER[TEMP[1].x+4]"
    code += " LOAD TEMP[0].y, BUFFER[TEMP[1].x+4], IMM[0].yyyy"
    bind = {"BUFFER[4]": ROWS[1], "BUFFER[5]": ROWS}
    got = device.map(code, count=4, declare="DCL BUFFER[3..5]", bind=bind, lockstep=lockstep)
    assert got[:, :2].tolist() == [[16, 105], [256, 101]] * 2


def test_modern_names_of_private_and_input_memory(device):
    code = """LOAD TEMP[1], MEMORY[3], TEMP[9] STORE MEMORY[2], IMM[0].xxxx, TEMP[1]
    LOAD TEMP[0], RPRIVATE.wzyx, IMM[0].xxxx"""
    declare = "DCL MEMORY[2], PRIVATE DCL MEMORY[3], INPUT"
    got = device.map(code, count=16, declare=declare, bind={"INPUT": ROWS}, private_memory=32)
    np.testing.assert_array_equal(got, ROWS[:, ::-1])


def test_system_values(device):
    got = device.map("MOV TEMP[0], SV[3]", count=4, declare="DCL SV[3], WORK_DIM")
    assert got.tolist() == [[3] * 4] * 4


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("STORE RLOCAL.xy, TEMP[0], TEMP[0]", "wrote outside"),
        ("ATOMUADD TEMP[1].x, RLOCAL, TEMP[0].yyyy, TEMP[0]", "wrote outside"),
        ("STORE RPRIVATE.x, TEMP[0].yyyy, TEMP[0]", "wrote outside"),
        ("MOV TEMP[TEMP[0].x], TEMP[0]", "wrote outside"),
        ("STORE BUFFER[TEMP[0].x].x, IMM[0].zzzz, TEMP[0]", "wrote outside"),
        ("STORE BUFFER[0].x, TEMP[0].yyyy, TEMP[0]", "past the end"),
        ("SHL TEMP[0], TEMP[0], TEMP[0] STORE BUFFER[0].x, TEMP[0].yyyy, TEMP[0]", "past the end"),
        ("INEG TEMP[0], TEMP[0] ATOMUADD TEMP[1].x, BUFFER[0], TEMP[0], TEMP[0]", "past the end"),
    ],
)
def test_a_store_out_of_range_fails_the_case(device, on_reference, code, message):
    text = f"COMP DCL BUFFER[0] DCL TEMP[0..1] IMM UINT32 {{0}} LOAD TEMP[0].xy, BUFFER[0], IMM[0] {code} END"
    bind = {"BUFFER[0]": np.array([12, 16, 0, 0], "u4")}
    outcome, _ = device.attempt(text, bind, local_memory=16, private_memory=16)
    if on_reference:
        assert outcome.undefined and outcome.message.startswith("kernel.tgsi:1:"), outcome.message
        assert "out of bounds" in outcome.message
    else:
        assert outcome.status == Status.FAIL
        assert message in outcome.message


@pytest.mark.parametrize(
    ("code", "index"),
    [
        ("SHL $, SV[0], IMM[1].xxxx", 2 * LANES),
        ("UMUL $, IMM[1].yyyy, SV[0] UADD $, $, IMM[0]", 3 * LANES + 4),
        ("SHL $, SV[0], IMM[1].xxxx UMAD $, SV[0], IMM[1].zzzz, $", LANES),
        ("UADD $, SV[0], IMM[1].wwww SHL $, $, IMM[0].wwww", LANES),
        ("SHL $, SV[0], IMM[0].wwww UADD $, $, IMM[1].xxxx", LANES),
        ("SHL $, SV[0], IMM[0].wwww UADD $, $, $ UADD $, $, $", 4 * LANES),
    ],
    ids=["shifted", "displaced", "negative stride", "wrapping", "unaligned", "many terms"],
)
def test_addresses(device, code, index):
    code = f"{code} LOAD TEMP[0].x, BUFFER[1], $".replace("$", "TEMP[2].x")
    got = device.map(code, ROWS, declare="IMM INT32 {3, 12, -4, 0x40000000}")
    np.testing.assert_array_equal(got[:, 0], ROWS.ravel()[index])
