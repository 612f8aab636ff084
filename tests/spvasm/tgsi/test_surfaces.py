"""Formatted loads and stores. The reference is the runner's own format code, which shares none with ours."""

import numpy as np
import pytest

from vkrunner.data.formats import find_format

CLASSIC = "B8G8R8A8 B8G8R8X8 A8R8G8B8 X8R8G8B8 L8 A8 I8 L8A8"
FORMATS = [f"{layout}_UNORM" for layout in CLASSIC.split()]
FORMATS += [
    f"{layout}_{kind}" for layout in ("R32", "R32G32B32A32") for kind in ("FLOAT", "UNORM", "SNORM", "SINT")
]
FORMATS += [
    "R8_UINT",
    "R8G8_SINT",
    "R8G8B8A8_SINT",
    "R32G32_UINT",
    "R8G8B8_SNORM",
    "R16G16B16_FLOAT",
    "R16_UNORM",
]
FORMATS += ["B5G6R5_UNORM", "R10G10B10A2_UINT", "R10G10B10A2_UNORM", "R11G11B10_FLOAT", "R16G16_SNORM"]
WIDTH, HEIGHT = 13, 64  # rows that end inside a word
HEAD = """COMP DCL SV[0], THREAD_ID DCL SV[1], BLOCK_ID DCL RES[0], 2D, WR DCL RES[1], 2D, RAW, WR
DCL TEMP[0..2] IMM UINT32 {16, 1} UADD TEMP[0], SV[0], SV[1] UMUL TEMP[1], TEMP[0], IMM[0]"""


def run(device, code, format, texels, words):
    bind = {
        "RES[0]": device.image(texels, format.name, WIDTH, HEIGHT),
        "RES[1]": device.image(words, "R32G32B32A32_UINT", WIDTH, HEIGHT),
    }
    return device.run(f"{HEAD} {code} END", bind, block=(1, HEIGHT), groups=WIDTH)


@pytest.mark.parametrize("name", FORMATS)
def test_load(device, name):
    format = find_format(f"PIPE_FORMAT_{name}")
    random = np.random.default_rng(1)
    texels = np.frombuffer(random.bytes(WIDTH * HEIGHT * format.size), "u1").copy()
    edges = np.array([0, 1, 2**24 + 1, 2**25 + 2, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 1] * 2, "u4")
    texels[:320] = np.concatenate([edges.view("u1"), np.arange(256, dtype="u1")])
    words = np.zeros((WIDTH * HEIGHT, 4), "i4" if format.is_integer else "f4")
    got = run(device, "LOAD TEMP[2], RES[0], TEMP[0] STORE RES[1], TEMP[1], TEMP[2]", format, texels, words)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(got["RES[1]"], format.decode(texels, "rgba").astype(words.dtype))


@pytest.mark.parametrize("name", FORMATS)
def test_store(device, name):
    format = find_format(f"PIPE_FORMAT_{name}")
    random = np.random.default_rng(2)
    if format.is_integer:
        words = random.integers(-1500, 1500, (WIDTH * HEIGHT, 4)).astype("u4" if "UINT" in name else "i4")
    else:
        # With ten bits, a product with 2^n - 1 is exact in the reference and nearly so in a float.
        words = np.ldexp(random.integers(-300, 300, (WIDTH * HEIGHT, 4)), -8).astype("f4")
        words[16:64] *= 2.0 ** -np.arange(48)[:, None]
        words[:8] = np.array([0, 1, -1, 0.5, -0.5, np.inf, -np.inf, 1000 if "FLOAT" in name else np.nan])[
            :, None
        ]
    texels = np.ones(WIDTH * HEIGHT * format.size, "u1")
    got = run(device, "LOAD TEMP[2], RES[1], TEMP[1] STORE RES[0], TEMP[0], TEMP[2]", format, texels, words)
    stored = words[:, ["rgba".index(channel) for channel in format.channels]]
    np.testing.assert_array_equal(
        got["RES[0]"], format.encode(stored.astype("i8") if format.is_integer else stored)
    )


def test_a_masked_store_keeps_the_other_channels_and_one_outside_does_nothing(device, only_drivers_define):
    text = """COMP DCL SV[0], THREAD_ID DCL RES[0], 2D, WR IMM UINT32 {7, 8, 9, 10}
    STORE RES[0].xz, SV[0], IMM[0] END"""
    bind = {"RES[0]": device.image(np.ones((2, 4), "u1"), "B8G8R8A8_UINT", 1, 2)}
    expected = [[9, 1, 7, 1], [1, 1, 1, 1]]
    assert device.run(text, bind, block=1)["RES[0]"].tolist() == expected
    with only_drivers_define("out of bounds"):
        assert device.run(text, bind, block=3)["RES[0]"].tolist() == expected


SHAPES = {
    "BUFFER": ((24,), 1, [24, 0, 0]),
    "1D": ((24,), 1, [24, 0, 0]),
    "1D_ARRAY": ((6,), 4, [6, 4, 0]),
    "2D": ((6, 4), 1, [6, 4, 0]),
    "RECT": ((6, 4), 1, [6, 4, 0]),
    "2D_ARRAY": ((2, 4), 3, [2, 4, 3]),
    "3D": ((2, 4, 3), 1, [2, 4, 3]),
    "CUBE": ((2, 2), 6, [2, 2, 0]),
    "CUBEARRAY": ((2, 2), 12, [2, 2, 2]),
}


@pytest.mark.parametrize("target", SHAPES)
@pytest.mark.parametrize("bound", ["R8G8B8A8_SINT", "R32_UINT"], ids=["as an image", "reinterpreted"])
def test_image_targets(device, target, bound):
    size, layers, queried = SHAPES[target]
    tail = f"{target}, PIPE_FORMAT_R8G8B8A8_SINT"
    text = f"""COMP DCL SV[0], THREAD_ID DCL IMAGE[0], {tail}, WR DCL BUFFER[0]
    DCL TEMP[0] IMM UINT32 {{0, 3}}
    LOAD TEMP[0], IMAGE[0].wzyx, SV[0], RESTRICT, {tail}
    UMUL TEMP[0], TEMP[0], IMM[0].yyyy STORE IMAGE[0].x, SV[0], TEMP[0], {tail}
    RESQ TEMP[0], IMAGE[0], {tail} STORE BUFFER[0], IMM[0].xxxx, TEMP[0] END"""
    block = (*size, layers)[:3]
    texels = (np.arange(4 * np.prod(block)) - 50).astype("i1").reshape(-1, 4)
    bind = {"IMAGE[0]": device.image(texels, bound, *size, layers=layers), "BUFFER[0]": np.zeros(4, "u4")}
    got = device.run(text, bind, block=block)
    np.testing.assert_array_equal(got["IMAGE[0]"], np.clip(texels[:, ::-1].astype(int) * 3, -128, 127))
    assert got["BUFFER[0]"].tolist() == [*queried, 1]


def test_indirect_images_of_one_target_and_format(device):
    declare = "DCL IMAGE[0], 1D, PIPE_FORMAT_R32_FLOAT DCL IMAGE[1..2], 2D, PIPE_FORMAT_R32_UINT"
    code = (
        "AND TEMP[1].x, SV[0], IMM[0].zzzz LOAD TEMP[0], IMAGE[TEMP[1].x+1], SV[0], 2D, PIPE_FORMAT_R32_UINT"
    )
    bind = {f"IMAGE[{n}]": device.image(np.arange(4, dtype="u4") + 10 * n, "R32_UINT", 4, 1) for n in (1, 2)}
    bind["IMAGE[0]"] = device.image(np.zeros(4, "f4"), "R32_SFLOAT", 4)
    assert device.map(code, count=4, declare=declare, bind=bind)[:, 0].tolist() == [10, 21, 12, 23]
