"""What a script may leave out of a block or a file, and what it may not."""

import pytest

SCRIPT = """\
[require]
{require}
[compute shader]
#version 450
struct Pair {{ vec2 first, second; }};
layout({place}) uniform Given {{ uvec4 low; Pair pairs[2]; layout(row_major) mat2 turn; }};
layout(binding = 1) buffer Answer {{ uint answer; uint rest[]; }};
void main() {{ answer = 1 + uint({value}); if (rest.length() > 0) rest[0] = 0; }}

[test]
{command} uvec4 0 {zeros}
ssbo 1 subdata uint 0 0
compute 1 1 1
probe ssbo uint 1 0 == 1
"""
PLACES = {"ubo 0 subdata": "binding = 0", "push": "push_constant, std140"}


def script(value, size, command="ubo 0 subdata", require=""):
    zeros = "0 " * (size // 4)
    return SCRIPT.format(value=value, zeros=zeros, command=command, place=PLACES[command], require=require)


@pytest.mark.parametrize("command", PLACES)
@pytest.mark.parametrize(
    ("value", "size", "fault"),
    [
        ("low.w", 16, None),
        ("pairs[0].second.y", 32, None),
        ("pairs[answer].first.x", 32, None),
        ("pairs[0].first.x", 16, "pairs[0].first, which ends at byte 20"),
        ("pairs[1].second.y", 32, "pairs[1].second, which ends at byte 48"),
        ("turn[1][0]", 64, None),
        ("turn[0][1]", 64, "turn[0], which ends at byte 68"),
    ],
)
def test_a_member_must_lie_inside_what_is_given(run_text, command, value, size, fault):
    outcome = run_text(script(value, size, command), ".shader_test")
    assert outcome.status == ("Error" if fault else "Pass")
    assert (fault or "") in outcome.message


def test_an_empty_runtime_array_is_outside_too(run_text):
    text = script("rest[0]", 16).replace("rest.length() > 0", "answer > 1")
    outcome = run_text(text, ".shader_test")
    assert (outcome.status, "rest[0], which ends at byte 8" in outcome.message) == ("Error", True)
    assert run_text(text.replace("subdata uint 0 0", "subdata uint 0 0 0"), ".shader_test").status == "Pass"
    assert run_text(text.replace("uint(rest[0])", "0"), ".shader_test").status == "Pass"


def test_robust_access_allows_a_member_outside(run_text):
    assert (
        run_text(script("pairs[1].first.x", 16, require="robustBufferAccess"), ".shader_test").status
        == "Pass"
    )


def test_a_probe_must_not_end_in_part_of_a_vector(run_text):
    outcome = run_text(script("0", 16).replace("probe ssbo uint", "probe ssbo uvec2"), ".shader_test")
    assert outcome.status == "Error"
    assert "not a whole number of elements of 2" in outcome.message


@pytest.mark.parametrize(
    ("declaration", "fault"),
    [
        ("uint8 SIZE 8 FILE BINARY data", None),
        ("vec2<int32> SIZE 2 FILE TEXT data", None),
        ("int32 SIZE 1 FILE TEXT data", None),
        ("uint8 SIZE 9 FILE BINARY data", "SIZE says 9 elements, and the file holds 8"),
        ("uint8 SIZE 2 FILE BINARY data", "SIZE says 2 elements, and the file holds 8"),
        ("int32 SIZE 2 FILE TEXT data", "SIZE says 2 elements, and the file holds 4"),
        ("uint8 WIDTH 2 HEIGHT 2 FILE BINARY data", "say 4 elements, and the file holds 8"),
        ("vec4<int32> SIZE 0 FILE BINARY data", "8 bytes are not a whole number of elements"),
    ],
)
def test_a_size_must_agree_with_its_file(run_text, declaration, fault):
    text = f"#!amber\nBUFFER b DATA_TYPE {declaration}\nEXPECT b IDX 0 GT 0\n"
    outcome = run_text(text, ".amber", files={"data": "1 2 3 4\n"})
    assert outcome.status == ("Error" if fault else "Pass")
    assert (fault or "") in outcome.message
