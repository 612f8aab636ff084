"""Buffers and expectations, which need no shader."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from vkrunner.casefiles.amber.loader import load_amber
from vkrunner.errors import CaseError


def load(text, path=Path("case.amber")):
    return load_amber(f"#!amber\n{text}\n", path)


def contents(text, path=Path("case.amber")):
    resource = load(text, path).resources["a"]
    data = np.full(resource.size, 0xAA, np.uint8)
    resource.content(data)
    return data.tobytes()


@pytest.mark.parametrize(
    ("declaration", "layout", "values"),
    [
        ("int16 DATA -1 0x10 END", "2h", [-1, 16]),
        ("float DATA\n1 # the END is near\n0x10 \\\n 2.5 END # done", "3f", [1, 16, 2.5]),
        ("float SIZE 2 FILL 7", "2f", [7, 7]),
        ("uint32 SIZE 1 FILL -1", "I", [2**32 - 1]),
        ("int32 SIZE 1 FILL 0.0", "i", [0]),
        ("float SIZE 3 SERIES_FROM 1 INC_BY -2", "3f", [1, -1, -3]),
        ("uint8 SIZE 3 SERIES_FROM 200 INC_BY 50", "3B", [200, 250, 44]),
        ("int64 SIZE 2 SERIES_FROM 9007199254740993 INC_BY -2", "2q", [2**53 + 1, 2**53 - 1]),
        ("vec3<int16> DATA 1 2 3 4 5 6 END", "3h2x3h2x", [1, 2, 3, 4, 5, 6]),
        ("float STD140 DATA 1 2 END", "2f", [1, 2]),
        ("float[] STD140 DATA 1 2 END", "f12xf12x", [1, 2]),
        ("mat2x2<float> STD140 DATA 1 2 3 4 END", "2f8x2f8x", [1, 2, 3, 4]),
        ("mat2x3<float> SIZE 1 FILL 2", "3f4x3f4x", [2] * 6),
        ("B8G8R8A8_SNORM DATA 1 -2 0xfd 4 END", "4b", [1, -2, -3, 4]),
        ("A2B10G10R10_UNORM_PACK32 DATA 0xc00003ff END", "I", [0xC00003FF]),
        ("uint8 WIDTH 2 HEIGHT 2", "4x", []),
    ],
)
def test_initial_contents(declaration, layout, values):
    assert contents(f"BUFFER a DATA_TYPE {declaration}") == struct.pack(f"<{layout}", *values)


def test_series_continue_across_chunks():
    data = contents("BUFFER a DATA_TYPE uint32 SIZE 200000 SERIES_FROM 5 INC_BY 3")
    assert np.array_equal(np.frombuffer(data, "u4"), np.arange(200000) * 3 + 5)


def test_a_huge_buffer_costs_nothing_to_load():
    assert load("BUFFER a DATA_TYPE vec4<double> SIZE 4000000000 FILL 1").resources["a"].size == 128 * 10**9


def test_structs_follow_offsets_and_strides():
    text = """
        STRUCT inner STRIDE 12
          uint8 tag
          float weight
        END
        STRUCT outer
          int16 id OFFSET 2
          inner item
          mat2x2<float> turn MATRIX_STRIDE 16
        END
        BUFFER a DATA_TYPE outer DATA -1 2 0.5 1 2 3 4 END"""
    assert contents(text) == struct.pack("<2xhB3xf4x2f8x2f8x", -1, 2, 0.5, 1, 2, 3, 4)


def test_texels_have_no_padding():
    assert contents("IMAGE a FORMAT R8G8B8_UINT DIM_1D WIDTH 2 DATA 1 2 3 4 5 6 END") == bytes(range(1, 7))


def test_files_lie_beside_the_script(tmp_path):
    (tmp_path / "numbers.txt").write_bytes(b"\xef\xbb\xbf1 2 # two\r\n3\r\n")
    (tmp_path / "raw data.bin").write_bytes(b"abcd")
    picture = io.BytesIO()
    Image.new("RGB", (2, 1), (9, 8, 7)).save(picture, "PNG")
    (tmp_path / "picture.png").write_bytes(picture.getvalue())
    (tmp_path / "cut.png").write_bytes(picture.getvalue()[:45])
    script = tmp_path / "case.amber"
    assert contents("BUFFER a DATA_TYPE uint8 SIZE 3 FILE TEXT numbers.txt", script) == b"\1\2\3"
    assert contents('BUFFER a DATA_TYPE uint16 SIZE 2 FILE BINARY "raw data.bin"', script) == b"abcd"
    assert contents("BUFFER a FORMAT R8G8B8A8_UNORM FILE PNG picture.png", script) == b"\x09\x08\x07\xff" * 2
    for name in ("cut.png", "numbers.txt", "absent.png"):
        with pytest.raises(CaseError, match=r"case\.amber:2: "):
            load(f"BUFFER a FORMAT R8G8B8A8_UNORM FILE PNG {name}", script)


@pytest.mark.parametrize(
    ("declaration", "holds", "fails"),
    [
        ("float DATA 1 2 3 END", "IDX 4 EQ 2\\\n 3", "IDX 4 EQ 2 3.000001"),
        ("double DATA 1 END", "IDX 0 EQ 1.000000009", "IDX 0 EQ 1.00000002"),
        ("double DATA 1 END", "IDX 0 NE 1.00000002", "IDX 0 NE 1.000000009"),
        ("float DATA nan END", "IDX 0 EQ NaN", "IDX 0 LT 1"),
        ("float DATA nan END", "IDX 0 NE 1", "IDX 0 GE 1"),
        ("float DATA nan END", "IDX 0 TOLERANCE 1 EQ nan", "IDX 0 TOLERANCE 1 EQ 0"),
        ("int8 DATA -3 5 END", "IDX 0 LE -3 6", "IDX 0 GT -4 5"),
        ("float16 DATA 6e-8 END", "IDX 0 GT 0", "IDX 0 EQ 0"),
        ("float16 DATA 1 END", "IDX 0 LT 1.0004", "IDX 0 GE 1.0009"),
        ("float16 DATA 1 END", "IDX 0 NE 1.0009", "IDX 0 EQ 1.0009"),
        ("float16 DATA 2048 END", "IDX 0 TOLERANCE 0.5 EQ 2048.4", "IDX 0 TOLERANCE 0.5 EQ 2048.6"),
        ("float DATA 105 END", "IDX 0 TOLERANCE 5.1% EQ 100", "IDX 0 TOLERANCE 4.9 % EQ 100"),
        ("vec2<float> DATA 1 5 1 5 END", "IDX 0 TOLERANCE 0.1 4 EQ 1 1 1 1", "IDX 0 TOLERANCE 4 0.1 EQ 1 1"),
        ("vec3<float> DATA 1 1 2 END", "IDX 0 TOLERANCE 1 EQ 1 1 1", "IDX 0 TOLERANCE 1 1 EQ 1 1 1"),
        (
            "uint64 DATA 9007199254740993 END",
            "IDX 0 TOLERANCE 1 EQ 9007199254740992",
            "IDX 0 TOLERANCE 0 EQ 9007199254740992",
        ),
        (
            "B8G8R8A8_UNORM DATA 1 2 3 4 END",
            "IDX 0 0 SIZE 1 1 EQ_RGB 3 2 1",
            "IDX 0 0 SIZE 1 1 EQ_RGBA 3 2 1 5",
        ),
        (
            "R8_UNORM WIDTH 2 HEIGHT 2 SERIES_FROM 0 INC_BY 1",
            "IDX 1 1 SIZE 1 1 EQ_RGB 3 9 9",
            "IDX 0 1 SIZE 2 1 EQ_RGB 3 0 0",
        ),
    ],
)
def test_comparisons(run_text, declaration, holds, fails):
    def status(check):
        return run_text(f"#!amber\nBUFFER a DATA_TYPE {declaration}\nEXPECT a {check}", ".amber").status

    assert (status(holds), status(fails)) == ("Pass", "Fail")


@pytest.mark.parametrize(
    ("kind", "first", "second", "check", "status"),
    [
        ("float", "0.0 nan", "0.0 nan", "EQ_BUFFER b", "Pass"),
        ("float", "0.0", "-0.0", "EQ_BUFFER b", "Fail"),
        ("uint32", "1 1", "2 2", "RMSE_BUFFER b TOLERANCE 1", "Pass"),
        ("uint32", "1 1", "2 2", "RMSE_BUFFER b TOLERANCE 0.9", "Fail"),
        ("float", "nan", "1", "RMSE_BUFFER b TOLERANCE 100", "Fail"),
        (
            "vec4<uint8>",
            "0 0 0 0 64 0 0 0",
            "64 0 0 0 0 0 0 0",
            "EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0",
            "Pass",
        ),
        ("vec4<uint8>", "0 0 0 0", "64 0 0 0", "EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0.2", "Fail"),
    ],
)
def test_buffers_against_buffers(run_text, kind, first, second, check, status):
    text = f"BUFFER a DATA_TYPE {kind} DATA {first} END\nBUFFER b DATA_TYPE {kind} DATA {second} END"
    assert run_text(f"#!amber\n{text}\nEXPECT a {check}", ".amber").status == status


def test_each_member_of_a_struct_is_checked(run_text):
    text = (
        "#!amber\nSTRUCT s\nint32 n\nfloat x\nEND\n"
        "BUFFER a DATA_TYPE s DATA 1 1.5 2 2.5 END\nEXPECT a IDX 0 EQ "
    )
    assert run_text(text + "1 1.5 2", ".amber").status == "Pass"
    assert "[1].x: got 2.5" in run_text(text + "1 1.5 2 3.5", ".amber").message


@pytest.mark.parametrize(
    "check", ["IDX 0 EQ 1 2 3 4 0", "IDX 16 EQ 0", "IDX 4 EQ 2", "IDX 1 0 SIZE 1 1 EQ_RGB 0 0 0"]
)
def test_a_check_must_lie_on_the_elements(run_text, check):
    outcome = run_text(
        f"#!amber\nBUFFER a DATA_TYPE vec4<int32> DATA 1 2 3 4 END\nEXPECT a {check}", ".amber"
    )
    assert outcome.status == "Error"
    assert "case.amber:3: " in outcome.message


NESTED = "STRUCT s0\nfloat x\nEND\n" + "".join(f"STRUCT s{n + 1}\ns{n} x\nEND\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("BUFFER a DATA_TYPE uint8 DATA\n1 2\n# 300\n3 300\nEND", ":5: '300' does not fit u8"),
        ("BUFFER a DATA_TYPE uint8 DATA 1 2", ":2: BUFFER has no END"),
        ("BUFFER a DATA_TYPE vec2<float> DATA 1 2 3 END", ":2: 3 values are not a whole number"),
        ("BUFFER a DATA_TYPE int32 SIZE 1 FILL 2.5", "'2.5' does not fit i32"),
        ("BUFFER a DATA_TYPE float16 SIZE 9 SERIES_FROM 0 INC_BY 10000", "does not fit f16"),
        ("BUFFER a DATA_TYPE flaot SIZE 1 FILL 0", "did you mean float"),
        ("BUFFER a DATA_TYPE float SIZE 1 FILL 0 0", "unexpected '0' in BUFFER"),
        ("BUFFER a FORMAT R8_UINT\n\nBUFFER a FORMAT R8_UINT", ":4: there is already a buffer called 'a'"),
        ("BUFFER a FORMAT R8_UINT\nEXPECT a EQ_BUFFER a", ":3: a is empty"),
        ("IMAGE a FORMAT R8_UINT DIM_2D WIDTH 2", "needs a HEIGHT"),
        ("IMAGE a FORMAT R8_UINT DIM_1D WIDTH 2 DATA 1 END", "2 texels, and its data has 1"),
        ("IMAGE a FORMAT D16_UNORM WIDTH 1\nEXPECT a IDX 0 0 SIZE 1 1 EQ_RGB 0 0 0", "no colour to compare"),
        ("BUFFER a DATA_TYPE float DATA 1 END\nEXPECT a IDX 0 EQ", "no values to compare"),
        ("BUFFER a DATA_TYPE float DATA 1 END\nEXPECT b IDX 0 EQ 1", ":3: unknown buffer 'b'"),
        ("SHADER compute s GLSL\nvoid main() {}", ":2: SHADER has no END"),
        ("BUFER a", "did you mean BUFFER"),
        ("", "declares no buffer and no pipeline"),
        (NESTED, "nest more than 32 deep"),
    ],
)
def test_errors_give_line_and_cause(text, message):
    with pytest.raises(CaseError) as caught:
        load(text)
    assert message in str(caught.value)


def test_requirements_lose_ambers_prefixes():
    case = load("""
        DEVICE_FEATURE Float16Int8Features.shaderInt8
        DEVICE_FEATURE SubgroupSupportedOperations.shuffleRelative
        DEVICE_FEATURE SubgroupSupportedStages.tessellationControl
        DEVICE_PROPERTY FloatControlsProperties.shaderDenormPreserveFloat16
        DEVICE_EXTENSION VK_KHR_8bit_storage
        INSTANCE_EXTENSION VK_KHR_get_physical_device_properties2
        SET ENGINE_DATA fence_timeout_ms 10
        BUFFER a FORMAT R8_UINT""")
    assert case.requires == (
        "shaderInt8",
        "subgroup.shuffle_relative",
        "subgroup_stage.tessellation_control",
        "shaderDenormPreserveFloat16",
        "VK_KHR_8bit_storage",
        "VK_KHR_get_physical_device_properties2",
    )


def test_a_repeat_that_would_never_end_is_refused(run_text):
    text = "BUFFER a DATA_TYPE int8 DATA 0 END\nREPEAT 4000000000\nEXPECT a IDX 0 EQ 0\nEND"
    assert "case.amber:2: expected the count" in run_text(text, ".amber").message


def test_a_series_of_half_floats_is_cut_as_their_literals_are():
    series = contents("BUFFER a DATA_TYPE float16 SIZE 3 SERIES_FROM 0.3 INC_BY 0.3")
    assert series == contents("BUFFER a DATA_TYPE float16 DATA 0.3 0.6 0.9 END")
    assert series[:2] == struct.pack("H", 0x34CC)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("BUFFER c DATA_TYPE float SIZE 2 DATA 1 2 3 END", "SIZE says 2 elements, and the data holds 3"),
        ("BUFFER c DATA_TYPE float WIDTH 1 HEIGHT 2 DATA 1 2 3 END", "say 2 elements, and the data holds 3"),
        ("EXPECT a RMSE_BUFFER a TOLERANCE -1", "cannot be negative"),
        ("BUFFER c FORMAT R32_SFLOAT\nCOPY a TO c\nCOPY b TO c", "another COPY gives c 2 elements, not 1"),
    ],
)
def test_a_script_that_contradicts_itself_is_refused(text, reason):
    with pytest.raises(CaseError, match=reason):
        load(f"BUFFER a DATA_TYPE float DATA 1 END\nBUFFER b DATA_TYPE float DATA 1 2 END\n{text}")
