import re
import struct
from pathlib import Path

import numpy as np
import pytest

import spvasm
from vkrunner.casefiles.vkscript.loader import load_vkscript
from vkrunner.errors import CaseError

AMBER, VKRUNNER = ".vkscript", ".shader_test"

ADD = """
[compute shader]
#version 450
layout(push_constant) uniform Push { int unused; int scale; };
layout(binding = 0) buffer Sum { int total; };
layout(set = 1, binding = 2) uniform Term { int term; };
void main() { total += scale * term; }
"""

PAINT = """
[require]
fbsize 8 4
depthstencil D16_UNORM
[vertex shader passthrough]
[fragment shader]
#version 450
layout(push_constant) uniform Push { vec4 paint; };
layout(location = 0) out vec4 color;
void main() { color = paint; }
"""

SCRIPTS = {
    "buffers": ADD
    + """
[test]
ssbo 0 4
uniform ubo 1:2 int 0 3
uniform int 4 10
compute 1 1 1
probe ssbo int 0 0 == 30
ssbo 0 subdata int 0 \\
  100  # continued
compute 2 0 1
compute 1 1 1
probe ssbo int 0:0 0 == 130""",
    "rectangles": PAINT
    + """
[test]
clear color 0 0 1 1
clear
uniform vec4 0 1 0 0 1
draw rect ortho 0 0 4 2
uniform vec4 0 0 1 0 1
draw rect 0 0 1 1
probe rect rgb (0, 0, 4, 2) (1, 0, 0)
relative probe rect rgba (0.5, 0.5, 0.5, 0.5) (0, 1, 0, 1)
probe rgb 0 2 0 0 1""",
    "vertices and state": PAINT
    + """
[vertex data]
# a spare vertex first
0/float/vec3  1/A8B8G8R8_UNORM_PACK32
0 0 0         0x0
-1 -1 0.5     0xff
3 -1 0.5      0xff
-1 3 0.5      0xff
[indices]
0 1
2
[test]
clear depth 0.25
clear
uniform vec4 0 1 1 1 1
depthTestEnable true
depthCompareOp VK_COMPARE_OP_LESS
draw arrays GL_TRIANGLES 1 3
probe all rgb 0 0 0
depthCompareOp VK_COMPARE_OP_GREATER
colorWriteMask VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT
draw arrays indexed instanced TRIANGLE_LIST 1 3 2
probe all rgb 0 1 1""",
}


def load(text, suffix=VKRUNNER):
    return load_vkscript(text, Path(f"case{suffix}"))


def contents(commands, suffix):
    (resource,) = load(f"[test]\n{commands}", suffix).resources.values()
    data = np.full(resource.size, 0xAA, np.uint8)
    resource.content(data)
    return data.tobytes()


@pytest.mark.parametrize("suffix", [AMBER, VKRUNNER, ".vk_shader_test", ".amber"])
@pytest.mark.parametrize("name", SCRIPTS)
def test_script(run_text, name, suffix):
    outcome = run_text(SCRIPTS[name], suffix)
    assert (outcome.status, outcome.message) == ("Pass", "")
    assert run_text(re.sub(r"\d+$", "0", SCRIPTS[name]), suffix).status == "Fail"


@pytest.mark.parametrize(
    ("commands", "suffix", "layout", "values"),
    [
        ("ubo 0 subdata float 4 1 2", VKRUNNER, "4xf12xf", [1, 2]),
        ("uniform ubo 0 float 4 1 2", AMBER, "4x2f", [1, 2]),
        ("uniform ubo 0 mat2 0 1 2 3 4", AMBER, "2f8x2f8x", [1, 2, 3, 4]),
        ("ssbo 0 3\nssbo 0 subdata i8vec2 0 1 -2", VKRUNNER, "2bx", [1, -2]),
        ("ssbo 0 3\nssbo 0 subdata i8vec2 0 1 -2", AMBER, "2b4x", [1, -2]),
        ("ssbo 0 subdata int 12 9\nssbo 0 subdata ivec3 0 1 2 3", VKRUNNER, "4i", [1, 2, 3, 9]),
        ("ssbo layout row_major\nssbo 0 subdata mat2x3 0 1 2 3 4 5 6", VKRUNNER, "6f", [1, 4, 2, 5, 3, 6]),
        ("ssbo layout std140\nssbo layout\nssbo 0 subdata float16_t 0 1 0x4000", VKRUNNER, "2e", [1, 2]),
    ],
)
def test_layouts(commands, suffix, layout, values):
    assert contents(commands, suffix) == struct.pack(f"<{layout}", *values)


@pytest.mark.parametrize(
    ("commands", "in_amber", "in_vkrunner"),
    [
        ("ssbo 0 subdata double 0 1\nprobe ssbo double 0 0 == 1.000000001", "Pass", "Fail"),
        ("ssbo 0 subdata float 0 1\nprobe ssbo float 0 0 ~= 1.005", "Fail", "Pass"),
        ("ssbo 0 subdata int 0 1\ntolerance 1\nprobe ssbo int 0 0 ~= 2", "Pass", "Fail"),
        ("ssbo 0 subdata float 0 nan\ntolerance 9\nprobe ssbo float 0 0 ~= 1", "Fail", "Fail"),
        (
            "ssbo 0 subdata mat2 0 1 2 1 2\ntolerance 0, 1, 0, 0\nprobe ssbo mat2 0 0 ~= 1 1 1 1",
            "Pass",
            "Pass",
        ),
        ("ssbo 0 subdata vec2 0 1 2\ntolerance 200% 1% 1% 1%\nprobe ssbo vec2 0 0 ~= 1 1", "Fail", "Fail"),
        ("ssbo 0 subdata int 0 1 2 3\nprobe ssbo ivec2 0 4 >= 2 3", "Pass", "Pass"),
        ("ssbo 0 subdata int 0 1\nprobe ssbo int 0 4 == 0", "Error", "Error"),
        ("clear color 0.2 0 0 0\nclear\nprobe all rgb 0.205 0 0", "Fail", "Pass"),
        ("clear\nprobe rgb (250, 0) (0, 0, 0)", "Error", "Error"),
        ("clear\nrelative probe rect rgb (0, 0, 0.001, 1) (1, 1, 1)", "Error", "Error"),
    ],
)
def test_verdicts_by_dialect(run_text, commands, in_amber, in_vkrunner):
    assert [run_text(f"[test]\n{commands}", suffix).status for suffix in (AMBER, VKRUNNER)] == [
        in_amber,
        in_vkrunner,
    ]


@pytest.mark.parametrize(("suffix", "total"), [(AMBER, 1 + 5), (VKRUNNER, 5 + 5)])
def test_in_vkrunner_subdata_overtakes_work_that_is_not_yet_probed(run_text, suffix, total):
    commands = "ssbo 0 4\nuniform int 4 1" + "".join(
        f"\nuniform ubo 1:2 int 0 {n}\ncompute 1 1 1" for n in (1, 5)
    )
    assert run_text(f"{ADD}[test]\n{commands}\nprobe ssbo int 0 0 == {total}", suffix).status == "Pass"


def test_glsl_sections_of_a_stage_are_joined(run_text):
    text = """[compute shader]
#version 450
layout(binding = 0) buffer B { int n; };
int six();
void main() { n = six(); }
[comment]
anything
[compute shader]
#version 450
int six() { return 2 * 3; }
[test]
ssbo 0 4
compute 1 1 1
probe ssbo int 0 0 == 6"""
    assert run_text(text, VKRUNNER).status == "Pass"
    assert "case.shader_test:10" in run_text(text.replace("2 * 3", "nothing"), VKRUNNER).message


def test_glsl_sections_mean_what_they_would_when_linked(run_text):
    shared = "layout(binding = 0) buffer B { int n; int m; };\nconst int K = 1;\n"
    text = f"""[compute shader]
#version 430
#define ONLY_HERE
{shared}void set();
void main() {{
const int K = 20;
n = K; set(); }}
[compute shader]
#version 460
{shared}void set() {{
const int K = 20;
#ifndef ONLY_HERE
m = K + __VERSION__;
#endif
}}
[test]
ssbo 0 8
compute 1 1 1
probe ssbo int 0 0 == 20 480"""
    assert run_text(text, VKRUNNER).status == "Pass"


@pytest.mark.parametrize("text", ["[require]\n", "[test]\n# to do\n"])
def test_a_script_that_does_nothing_is_an_error(run_text, text):
    assert "nothing to run" in run_text(text, VKRUNNER).message


def test_a_script_may_test_only_that_its_shader_compiles(run_text):
    assert run_text(ADD, VKRUNNER).status == "Pass"
    assert run_text(ADD.replace("* term", "* nothing"), VKRUNNER).status == "Error"


def test_each_form_of_spirv_gives_the_same_module():
    binary = spvasm.assemble("OpCapability Shader", target_env="spv1.0")
    words = " ".join(f"{word:x}" for word in np.frombuffer(binary, "u4"))
    assert load(f"[compute shader binary]\n{words} # done").shaders[0].source == binary
    assert load(f"[compute shader spirv hex]\n{binary.hex(' ')}").shaders[0].source == binary
    assert (
        load("[compute shader spirv]\nOpCapa\\\nbility Shader\n").shaders[0].source
        == "OpCapability Shader\n\n"
    )


def test_requirements_and_entry_points():
    case = load(
        "[require]\nvulkan 1.2.0\nshaderInt8\nsubgroup_size 8\n"
        + ADD
        + "[test]\ncompute 1 1 1\ncompute 1 1 1\n"
        "compute entrypoint other\ncompute 1 1 1"
    )
    assert case.requires == ("VK_VERSION_1_2", "shaderInt8", "subgroupSizeControl")
    first, second, third = (step.pipeline for step in case.steps)
    (stage,) = third.stages
    assert first is second
    assert (stage.entry, stage.subgroup.size, stage.shader.target_env) == ("other", 8, "vulkan1.2")
    case = load("[require]\ncooperative_matrix m=16\n[test]\nssbo 0 4")
    assert case.requires == ("cooperative_matrix m=16",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# only a comment", "has no sections"),
        (
            "[vertex shader passthrough]\n[comment]\n  [test]\nclear",
            ":3: a section's header must begin its line",
        ),
        ("\ncompute 1 1 1", ":2: expected a section"),
        ("[comment]\n\n[tests]", ":3: unknown section 'tests'; did you mean test"),
        ("[test", ":1: a line that starts with ["),
        ("[require]\nshaderFloat46", ":2: 'shaderFloat46' is not a Vulkan feature"),
        ("[test]\n\ncompute 1 1 1", ":3: the script has no compute shader"),
        ("[test]\nssbo 0 4\nubo 0 4", ":3: that binding is already ssbo 0:0"),
        ("[test]\nprobe ssbo int 0 0 == 1", "no earlier command"),
        ("[test]\nssbo 0 subdata vec2 0 1", "not a whole number of elements"),
        ("[test]\npush int 4000000000 1", "the limit is 4096"),
        ("[test]\nprobe rgb (0, 0, 1) (1, 1)", "expected 2 numbers for the region"),
        ("[test]\ncullMode 77", "77 is not a VkCullMode"),
        ("[vertex data]\n0/R8G8_UINT\n1 2\n3", ":4: the columns take 2 values"),
        ("[vertex data]\n0/R8_UINT\n1\n999", ":4: '999' does not fit u8"),
        ("[vertex data]\nprobe all rgb 1 1 1", ":2: 'probe' is not a column"),
        ("[vertex shader passthrough]\n [test]\nclear", ":2: a passthrough shader has no text"),
        ("[indices]\n1\n65536", ":3: '65536' does not fit u16"),
        ("[vertex shader passthrough]\n[vertex shader]", "cannot be linked"),
    ],
)
def test_errors_give_line_and_cause(text, message):
    with pytest.raises(CaseError) as caught:
        load(text)
    assert message in str(caught.value)
