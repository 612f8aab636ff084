"""Written scripts step around what VkRunner itself does differently from our reader."""

import pytest

from vkrunner import casefiles
from vkrunner.casefiles.vkscript.writer import write_vkscript
from vkrunner.casefiles.vkscript.writer.needs import declarations
from vkrunner.errors import NotSupported

ADDING = """
shaders:
  main:
    glsl: |
      #version 450
      layout(push_constant) uniform Push { uint step; };
      layout(binding = 0) buffer Data { uint total; };
      void main() { total += step; }
buffers:
  data: {type: u32, init: [0]}
steps:
  - dispatch: &add {groups: [1], bind: {0: data}, push: {type: u32, values: [3]}}
  - expect: {of: data, equals: 3}
  - repeat: {count: 3, steps: [{dispatch: *add}]}
  - expect: {of: data, equals: 12}
"""

PAINTED = """
shaders:
  paint:
    glsl: |
      #version 450
      layout(location = 0) out {vector} color;
      void main() {{ color = {vector}(1); }}
images:
  picture: {{format: {format}, size: [2, 1]}}
steps:
  - clear: {{image: picture, color: [{clear}]}}
  - draw: &left {{fragment: paint, color: picture, rectangle: [0, 0, 1, 1], state: {{{state}}}}}
  - draw: *left
  - expect: {{of: picture, at: [1, 0], equals: [{expected}]}}
"""


def painted(format="R8G8B8A8_UNORM", clear="0, 0, 0, 1", expected=None, state=""):
    vector = "ivec4" if "SINT" in format else "vec4"
    return PAINTED.format(format=format, clear=clear, expected=expected or clear, state=state, vector=vector)


@pytest.fixture
def written(write_case):
    return lambda text, suffix=".yaml": write_vkscript(casefiles.load(write_case(text, suffix)))


def commands(script, *kinds):
    """The first words of those of these kinds, in order."""
    lines = script.partition("[test]")[2].splitlines()
    return [line.split()[0] for line in lines if line.startswith(kinds)]


def test_each_dispatch_has_its_push_constants_and_waits_for_the_one_before(written, run_text):
    script = written(ADDING)
    assert commands(script, "push", "compute", "probe") == ["push", "compute", "probe"] * 4
    assert run_text(script, ".vk_shader_test").status == "Pass"


def test_draws_that_store_nothing_do_not_wait(written):
    assert commands(written(painted()), "draw", "probe") == ["draw", "draw", "probe"]


def test_an_integer_framebuffer_is_cleared_by_its_bits(written, run_text):
    script = written(painted("R32G32B32A32_SINT", "-1, 0, 16777217, 2"))
    assert "clear color 0xffffffff 0x0 0x1000001 0x2\n" in script
    assert run_text(script, ".vk_shader_test").status == "Pass"


def test_a_probe_for_minus_one_takes_both_snorm_codes_and_no_other(written):
    script = written(painted("R8_SNORM", "-1, 0, 0, 0", "-1"))
    *_, tolerance, probe = script.splitlines()
    radius, middle = float(tolerance.split()[1]), float(probe.split("(")[2].split(",")[0])
    assert [code for code in range(-128, 128) if abs(code / 127 - middle) <= radius] == [-128, -127]


def test_a_stencil_mask_fits_a_signed_integer(written):
    assert "front.writeMask 127\n" in written(painted(state="front: {writeMask: 0xffffff7f}"))


def test_a_rectangle_in_pixels_is_written_in_clip_coordinates(written):
    text = "[require]\nfbsize 16 4\n[vertex shader passthrough]\n[test]\nclear\ndraw rect ortho 4 1 8 3\n"
    assert "draw rect -0.5 -0.5 1.0 1.5\n" in written(text, ".shader_test")


def test_the_size_of_a_patch_is_always_given(written):
    stages = {
        "control": "layout(vertices = 3) out;\nvoid main() { gl_TessLevelInner[0] = 1; }",
        "evaluation": "layout(triangles) in;\nvoid main() { gl_Position = vec4(0); }",
    }
    text = "".join(f"[tessellation {stage} shader]\n#version 450\n{body}\n" for stage, body in stages.items())
    text += "[vertex shader]\n#version 450\nvoid main() {}\n[test]\nclear\ndraw arrays PATCH_LIST 0 3\n"
    assert "patchControlPoints 3\n" in written(text, ".shader_test")


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("Vulkan12Features.shaderInt8", ["shaderInt8"]),
        ("variablePointers", ["variablePointers", "variablePointersStorageBuffer"]),
        ("shaderIntegerDotProduct", None),
        ("VK_KHR_8bit_storage", ["VK_KHR_8bit_storage"]),
        ("VK_KHR_get_physical_device_properties2", []),
        ("VK_VERSION_1_1", []),
        ("VK_VERSION_1_2", None),
    ],
)
def test_a_requirement_is_written_only_as_vkrunner_knows_it(name, lines):
    assert declarations(name, "1.1") == lines


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("requires: [maintenance4]" + ADDING, "cannot require maintenance4"),
        (painted(state="alphaToCoverageEnable: true"), "no alphaToCoverageEnable"),
        (painted("E5B9G9R9_UFLOAT_PACK32", expected="0, 0, 0"), "does not know E5B9G9R9"),
    ],
    ids=["feature", "state", "format"],
)
def test_what_vkrunner_has_no_word_for_is_refused(written, text, reason):
    with pytest.raises(NotSupported, match=reason):
        written(text)
