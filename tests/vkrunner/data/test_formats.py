import numpy as np
import pytest

from vkrunner.data.formats import find_format
from vkrunner.errors import CaseError
from vkrunner.registry import lookup

# Worked out from the bit layouts in the Vulkan specification and Gallium's naming rule.
TEXELS = [
    ("R8G8B8A8_UNORM", [1, 0, 0.2, 0.4], "ff003366"),
    ("B8G8R8A8_UNORM", [1, 0, 0.2, 0.4], "3300ff66"),
    ("R8G8_SNORM", [-1, 1], "817f"),
    ("R5G6B5_UNORM_PACK16", [1, 0, 1 / 31], "01f8"),
    ("A1R5G5B5_UNORM_PACK16", [0, 1, 0, 1], "e083"),
    ("R4G4_UNORM_PACK8", [1, 1 / 15], "f1"),
    ("A2B10G10R10_SINT_PACK32", [-1, 1, -512, -2], "ff0700a0"),
    ("A8B8G8R8_UINT_PACK32", [1, 2, 3, 4], "01020304"),
    ("R10X6G10X6_UNORM_2PACK16", [1, 1 / 1023], "c0ff4000"),
    ("R16_SFLOAT", [-2], "00c0"),
    ("R64_UINT", [2**64 - 1], "ff" * 8),
    ("B10G11R11_UFLOAT_PACK32", [1, 2, 0.5], "c0032070"),
    ("E5B9G9R9_UFLOAT_PACK32", [1, 0.5, 0], "00010180"),
    ("D16_UNORM_S8_UINT", [1, 7], "ffff07"),
    ("D24_UNORM_S8_UINT", [1, 7], "ffffff07"),
    ("X8_D24_UNORM_PACK32", [1], "ffffff00"),
    ("D32_SFLOAT_S8_UINT", [0.5, 7], "0000003f07"),
    ("PIPE_FORMAT_A8R8G8B8_UNORM", [1, 0, 0.2, 0.4], "66ff0033"),
    ("PIPE_FORMAT_X8R8G8B8_UNORM", [1, 0, 0.2], "00ff0033"),
    ("PIPE_FORMAT_R32_UNORM", [1], "ffffffff"),
    ("PIPE_FORMAT_R32_SNORM", [-1], "01000080"),
]


@pytest.mark.parametrize(("name", "values", "data"), TEXELS)
def test_known_texels(name, values, data):
    format = find_format(name)
    assert format.encode(np.array(values)).tobytes().hex() == data
    assert format.decode(np.frombuffer(bytes.fromhex(data), np.uint8)).tolist() == [values]


def test_every_format_keeps_what_it_decodes():
    random = np.random.default_rng(1)
    for name, row in lookup.formats().items():
        format = find_format(name)
        assert (format.size, format.value) == (row["size"], row["value"])
        stored = {field.channel.upper(): field.bits for field in format.fields if field.channel != "e"}
        assert stored == {letter: bits for letter, bits, _ in row["components"]}, name
        values = format.decode(random.integers(0, 256, 200 * format.size, np.uint8))
        np.testing.assert_array_equal(format.decode(format.encode(values)), values, name)


def test_srgb_is_linear_to_a_shader_but_for_alpha():
    texel = find_format("R8G8B8A8_SRGB").decode(np.array([188, 10, 255, 188], np.uint8))
    assert texel[0] == pytest.approx([0.50289, 0.003035, 1, 188 / 255], abs=1e-5)


def test_stores_clamp():
    assert find_format("R8_UNORM").encode(np.array([2, -1, np.nan])).tolist() == [255, 0, 0]
    assert find_format("R8_SINT").encode(np.array([300, -300])).view(np.int8).tolist() == [127, -128]


@pytest.mark.parametrize(
    ("name", "seen"),
    [("L8_UNORM", [0.2, 0.2, 0.2, 1]), ("I8_UNORM", [0.2] * 4), ("A8_UNORM", [0, 0, 0, 0.2])],
)
def test_what_a_shader_sees_of_one_byte(name, seen):
    assert find_format(f"PIPE_FORMAT_{name}").decode(np.array([51], np.uint8), "rgba").tolist() == [seen]


@pytest.mark.parametrize(
    ("gallium", "vulkan"),
    [
        ("R32G32_FLOAT", "R32G32_SFLOAT"),
        ("R8G8B8A8_UNORM", "R8G8B8A8_UNORM"),
        ("B5G6R5_UNORM", "R5G6B5_UNORM_PACK16"),
        ("R11G11B10_FLOAT", "B10G11R11_UFLOAT_PACK32"),
        ("Z24_UNORM_S8_UINT", "D24_UNORM_S8_UINT"),
    ],
)
def test_gallium_names_of_vulkan_formats(gallium, vulkan):
    assert find_format(f"PIPE_FORMAT_{gallium}") is find_format(f"VK_FORMAT_{vulkan}")


@pytest.mark.parametrize(
    "name",
    [
        "BC1_RGB_UNORM_BLOCK",
        "R8_FLOAT",
        "PIPE_FORMAT_R7_UINT",
        "PIPE_FORMAT_R8R8_UINT",
        "PIPE_FORMAT_E8_UINT",
    ],
)
def test_unknown_formats(name):
    with pytest.raises(CaseError, match="not an uncompressed pixel format"):
        find_format(name)
