"""Every texture opcode, on textures whose texels say where they are."""

import numpy as np
import pytest

from spvasm.tgsi.opcodes import OPCODES
from vkrunner.model.outcome import Status
from vkrunner.model.resources import Sampler

LESS = 1
X, Y = (grid.ravel() for grid in np.meshgrid(range(8), range(4)))
DECLARE = "DCL SAMP[0] IMM INT32 {1, -1, 0, 2} IMM FLT32 {0, 0.001, 2, 0.5}"


def texel(x, y, layer=0):
    """Of an 8 x 4 texture that repeats."""
    return np.stack(np.broadcast_arrays(x % 8, y % 4, layer, 100 + x % 8 + 10 * (y % 4)), axis=-1).astype(
        "f4"
    )


def rows(*columns, dtype="f4"):
    return np.stack(np.broadcast_arrays(*columns, X), axis=1)[:, :4].astype(dtype)


CENTRES = rows((X + 0.5) / 8, (Y + 0.5) / 4, 0, 0)
CORNERS = rows((X + 1) / 8, (Y + 1) / 4, 0, 0)
PLACES = rows(X, Y, 0, 0, dtype="i4")
HERE = texel(X, Y)


def gathered(channel, dx=0, dy=0):
    return np.stack(
        [texel(X + x + dx, Y + y + dy)[:, channel] for x, y in ((0, 1), (1, 1), (1, 0), (0, 0))], 1
    )


def inside(x, y):
    return np.where(((x < 8) & (y >= 0))[:, None], texel(x, y), 0)


PLAIN = [
    ("TEX $, SAMP[0], 2D", CENTRES, HERE),
    ("TEX $, SAMP[0], 2D, IMM[1].xyx", CENTRES, texel(X + 1, Y - 1)),
    ("TEX_LZ $, SAMP[0], 2D", CENTRES, HERE),
    ("TXP $, SAMP[0], 2D", CENTRES * 4 + np.float32([0, 0, 0, 4]), HERE),
    ("TEX $, SAMP[0], RECT", rows(X + 0.5, Y + 0.5, 0, 0), HERE),
    ("TEX $, SAMP[0], RECT, IMM[1].xzz", rows(X - 0.5, Y + 0.5, 0, 0), HERE),
    ("TXF $, SAMP[0], 2D", PLACES, HERE),
    ("TXF $, SAMP[0], 2D, IMM[1].xyz", PLACES + np.int32([-1, 1, 0, 0]), HERE),
    ("TXF_LZ $, SAMP[0], 2D", PLACES + np.int32([0, 0, 0, 3]), HERE),
    ("TG4 $, IMM[1].zzzz, SAMP[0], 2D", CORNERS, gathered(0)),
    ("TG4 $, IMM[1].xxxx, SAMP[0], 2D, IMM[1].xyx", CORNERS, gathered(1, 1, -1)),
    ("TG4 $, IMM[1].zzzz, SAMP[0].yyyy, 2D", CORNERS, gathered(1)),
    ("TG4 $, NULL[0].xxxx, SAMP[0].wwww, 2D", CORNERS, gathered(3)),
    ("TG4 $, IMM[1].zzzz, SAMP[0], RECT", rows(X + 1, Y + 1, 0, 0), gathered(0)),
    ("SAMPLE $, SVIEW[0].wzyx, SAMP[0]", CENTRES, HERE[:, ::-1]),
    ("SAMPLE $, SVIEW[0], SAMP[0], IMM[1].wxx", CENTRES, texel(X + 2, Y + 1)),
    ("SAMPLE_I $, SVIEW[0].yxzw", PLACES, HERE[:, [1, 0, 2, 3]]),
    ("SAMPLE_I $, SVIEW[0]", PLACES + np.int32([2, 0, 0, 0]), inside(X + 2, Y)),
    ("GATHER4 $, SVIEW[0], SAMP[0]", CORNERS, gathered(0)),
]
OPTIONAL = [
    ("TG4 $, IMM[1].zzzz, SAMP[0], 2D, TEMP[1].zwz", CORNERS, gathered(0)),
    ("TG4 $, IMM[1].zzzz, SAMP[0], 2D, IMM[1].zzz, IMM[1].xzz, IMM[1].yzz, IMM[1].wzz", CORNERS,
     np.stack([texel(X + dx, Y)[:, 0] for dx in (0, 1, -1, 2)], 1)),
]  # fmt: skip


def look_up(device, code, coordinates, image, view="2D, FLOAT", sampler=None):
    bind = {"SVIEW[0]": image, "SAMP[0]": sampler or Sampler()}
    code = code.replace("$", "TEMP[0], TEMP[1]")
    return device.map(code, coordinates, declare=f"{DECLARE} DCL SVIEW[0], {view}", bind=bind)


@pytest.mark.parametrize(
    ("code", "coordinates", "expected"), PLAIN + OPTIONAL, ids=[row[0] for row in PLAIN + OPTIONAL]
)
def test_two_dimensions(device, code, coordinates, expected):
    got = look_up(device, code, coordinates, device.image(HERE, "R32G32B32A32_SFLOAT", 8, 4))
    np.testing.assert_array_equal(got.view("f4"), expected)


@pytest.mark.parametrize(
    ("step", "expected", "fault"),
    [([1, -1, 0, 0], inside(X + 1, Y - 1), "texel .* out of bounds"), ([0, 0, 0, 3], HERE * 0, "level 3")],
)
def test_a_fetch_outside_the_texture_gives_zeros(device, only_drivers_define, step, expected, fault):
    image = device.image(HERE, "R32G32B32A32_SFLOAT", 8, 4)
    with only_drivers_define(fault):
        got = look_up(device, "TXF $, SAMP[0], 2D", PLACES + np.int32(step), image)
        np.testing.assert_array_equal(got.view("f4"), expected)


LAYERS = np.stack([texel(X, Y, layer) for layer in range(3)])
FACES = np.repeat(np.arange(12, dtype="f4"), 4).reshape(12, 4)
DIRECTIONS = np.float32([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])[X % 6].T
TARGETS = [
    ("1D", HERE[:8], (8,), 1, CENTRES, texel(X, 0)),
    ("1D_ARRAY", HERE, (8,), 4, rows((X + 0.5) / 8, Y, 0, 0), HERE),
    ("2D_ARRAY", LAYERS, (8, 4), 3, rows(*CENTRES.T[:2], X % 3, 0), texel(X, Y, X % 3)),
    ("3D", LAYERS, (8, 4, 3), 1, rows(*CENTRES.T[:2], (X % 3 + 0.5) / 3, 0), texel(X, Y, X % 3)),
    ("CUBE", FACES[:6], (1, 1), 6, rows(*DIRECTIONS, 0), FACES[X % 6]),
    ("CUBEARRAY", FACES, (1, 1), 12, rows(*DIRECTIONS, Y % 2), FACES[X % 6 + Y % 2 * 6]),
]


@pytest.mark.parametrize(
    ("target", "texels", "size", "layers", "coordinates", "expected"),
    TARGETS,
    ids=[row[0] for row in TARGETS],
)
def test_targets(device, target, texels, size, layers, coordinates, expected):
    image = device.image(texels, "R32G32B32A32_SFLOAT", *size, layers=layers)
    level = "TXL2 $, IMM[2].xxxx" if target == "CUBEARRAY" else "TXL $"
    bias = "TXB2 $, IMM[2].xxxx" if "CUBE" in target else "TXB $"
    for code in (f"{level}, SAMP[0], {target}", f"{bias}, SAMP[0], {target}", "SAMPLE $, SVIEW[0], SAMP[0]"):
        np.testing.assert_array_equal(
            look_up(device, code, coordinates, image, f"{target}, FLOAT").view("f4"), expected
        )
    sizes = [*size, *[layers // (6 if "CUBE" in target else 1)] * ("ARRAY" in target), 0, 0][:3]
    got = look_up(device, f"TXQ $, SAMP[0], {target}", PLACES * 0, image, f"{target}, FLOAT")
    assert got[0].tolist() == [*sizes, 1]


@pytest.mark.parametrize(("kind", "dtype"), [("SINT", "i1"), ("UINT", "u1")])
def test_integer_views_and_texel_buffers(device, kind, dtype):
    texels = (np.arange(32) * 9).astype(dtype)
    expected = rows(texels, 0, 0, 1, dtype="i4")
    flat = device.image(texels, f"R8_{kind}", 32)
    got = look_up(
        device, "TXF $, SAMP[0], BUFFER", rows(range(32), 0, 0, 0, dtype="i4"), flat, f"BUFFER, {kind}"
    )
    np.testing.assert_array_equal(got.view("i4"), expected)
    got = look_up(
        device, "TEX $, SAMP[0], 2D", CENTRES, device.image(texels, f"R8_{kind}", 8, 4), f"2D, {kind}"
    )
    np.testing.assert_array_equal(got.view("i4"), expected)


SHADOWS = [
    ("TEX $, SAMP[0], SHADOW2D", rows(*CENTRES.T[:2], 0.5, 0)),
    ("TXP $, SAMP[0], SHADOW2D", rows(*CENTRES.T[:2] * 2, 1, 2)),
    ("TEX $, SAMP[0], SHADOWRECT", rows(X + 0.5, Y + 0.5, 0.5, 0)),
    ("TEX $, SAMP[0], SHADOW2D_ARRAY", rows(*CENTRES.T[:2], 0, 0.5)),
    ("TEX2 $, IMM[2].wwww, SAMP[0], SHADOWCUBEARRAY", rows(*DIRECTIONS, 0)),
    ("TG4 $, IMM[1].zzzz, SAMP[0], SHADOW2D MOV TEMP[0].x, TEMP[0].wwww", rows(*CORNERS.T[:2], 0.5, 0)),
    ("SAMPLE_C $, SVIEW[0].r, SAMP[0], IMM[2].w", CENTRES),
    ("SAMPLE_C_LZ $, SVIEW[0].r, SAMP[0], IMM[2].w", CENTRES),
]


@pytest.mark.parametrize(("code", "coordinates"), SHADOWS, ids=[row[0] for row in SHADOWS])
def test_comparisons(device, code, coordinates):
    depths = (np.arange(32) * 7 % 11 / 11).astype("f4")
    image, view = device.image(depths, "D32_SFLOAT", 8, 4), "2D_ARRAY" if "_ARRAY" in code else "2D"
    if "CUBE" in code:
        image, view, depths = (
            device.image(depths[:6], "D32_SFLOAT", 1, 1, layers=6),
            "CUBEARRAY",
            depths[X % 6],
        )
    got = look_up(device, code, coordinates, image, f"{view}, FLOAT", Sampler(compare=LESS))
    np.testing.assert_array_equal(got.view("f4")[:, 0], depths > 0.5)


def test_indirect_samplers(device):
    code = "AND TEMP[2].x, SV[0], IMM[0].zzzz TEX TEMP[0], TEMP[1], SAMP[TEMP[2].x], 2D"
    bind = {f"SVIEW[{n}]": device.image(LAYERS[n], "R32G32B32A32_SFLOAT", 8, 4) for n in (0, 1)}
    bind |= {"SAMP[0]": Sampler(), "SAMP[1]": Sampler()}
    got = device.map(code, CENTRES, declare="DCL SAMP[0..2]", bind=bind)
    np.testing.assert_array_equal(got.view("f4"), texel(X, Y, X % 2))


CASE = """
shaders:
  main:
    tgsi: |
      COMP DCL SVIEW[0], {target}, FLOAT DCL SAMP[0] DCL BUFFER[0] DCL TEMP[0]
      IMM UINT32 {{0, 1, 2, 5}} IMM FLT32 {{0.5, 0, 1, 2}}
      {code}
      STORE BUFFER[0], IMM[0].xxxx, TEMP[0] END
images:
  texture: {{format: R8G8B8A8_UNORM, size: [8, 8], {shape}}}
samplers:
  plain: {{}}
buffers:
  out: {{type: {type}, count: 4}}
steps:
  {clears}
  - dispatch: {{groups: 1, bind: {{'SVIEW[0]': texture, 'SAMP[0]': plain, 'BUFFER[0]': out}}}}
  - expect: {{of: out, equals: {expected}}}
"""
COLORS = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
LEVELS = [
    ("TXL TEMP[0], IMM[1].xxyw, SAMP[0], 2D", COLORS[2]),
    ("TXB TEMP[0], IMM[1].xxyz, SAMP[0], 2D", COLORS[1]),
    ("TEX_LZ TEMP[0], IMM[1].xxyz, SAMP[0], 2D", COLORS[0]),
    ("TXD TEMP[0], IMM[1].xxyy, IMM[1].xyyy, IMM[1].yxyy, SAMP[0], 2D", COLORS[2]),
    ("TXF TEMP[0], IMM[0].xxxy, SAMP[0], 2D", COLORS[1]),
    ("SAMPLE_L TEMP[0], IMM[1].xxyy, SVIEW[0], SAMP[0], IMM[1].zzzz", COLORS[1]),
    ("SAMPLE_L TEMP[0], IMM[1].xxyw, SVIEW[0], SAMP[0]", COLORS[2]),
    ("SAMPLE_B TEMP[0], IMM[1].xxyy, SVIEW[0], SAMP[0], IMM[1].wwww", COLORS[2]),
    ("SAMPLE_D TEMP[0], IMM[1].xxyy, SVIEW[0], SAMP[0], IMM[1].xyyy, IMM[1].yxyy", COLORS[2]),
    ("TXQ TEMP[0], IMM[0].yyyy, SAMP[0], 2D", [4, 4, 0, 3]),
    ("SVIEWINFO TEMP[0], IMM[0].zzzz, SVIEW[0]", [2, 2, 0, 3]),
    ("SVIEWINFO TEMP[0], IMM[0].wwww, SVIEW[0]", [0, 0, 0, 3]),
    ("TXQS TEMP[0], SAMP[0], 2D", [1, 0, 0, 0]),
]
SAMPLES = [
    ("TXF TEMP[0], IMM[0].yyxz, SAMP[0], 2D_MSAA", COLORS[0]),
    ("SAMPLE_I_MS TEMP[0], IMM[0].yyxx, SVIEW[0], IMM[0].zzzz", COLORS[0]),
    ("TXQS TEMP[0], SAMP[0], 2D_MSAA", [4, 0, 0, 0]),
    ("SAMPLE_INFO TEMP[0], SVIEW[0]", [4, 0, 0, 0]),
]


@pytest.mark.parametrize(("code", "expected"), LEVELS + SAMPLES, ids=[row[0] for row in LEVELS + SAMPLES])
def test_levels_and_samples(run_text, code, expected):
    target, shape, levels = (
        ("2D", "levels: 3", 3) if (code, expected) in LEVELS else ("2D_MSAA", "samples: 4", 1)
    )
    clears = "\n  ".join(
        f"- clear: {{image: texture, level: {n}, color: {COLORS[n]}}}" for n in range(levels)
    )
    kind = "u32" if code.startswith("TXQ") or "INFO" in code else "f32"
    outcome = run_text(
        CASE.format(target=target, code=code, shape=shape, type=kind, clears=clears, expected=expected)
    )
    assert outcome.status == Status.PASS, outcome.message


def test_every_texture_opcode_is_tried():
    tried = {row[0].split()[0] for row in PLAIN + SHADOWS + LEVELS + SAMPLES} | {"TXL2", "TXB2"}
    tried |= {"LODQ", "LOD"}  # in cases/gallium/graphics
    assert tried == {name for name, opcode in OPCODES.items() if opcode.family in ("texture", "sample")}
