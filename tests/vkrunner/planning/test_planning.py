"""What is refused before the driver is asked, and as what."""

import json

import pytest

import spvasm

OUTPUT = "layout(binding = 0) buffer Out { uint word; };"
ASSEMBLY = """\
shaders:
  main:
    spirv: |
      OpCapability Shader ; not OpNop
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      OpName %main "an OpNop"
      OpDecorate %Out Block
      OpMemberDecorate %Out 0 Offset 0
      OpDecorate %out DescriptorSet 0
      OpDecorate %out Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %u32 = OpTypeInt 32 0
      %Out = OpTypeStruct %u32
      %to_Out = OpTypePointer StorageBuffer %Out
      %out = OpVariable %to_Out StorageBuffer
      %seven = OpConstant %u32 7
      %filled = OpConstantComposite %Out %seven
      %main = OpFunction %void None %action
      %start = OpLabel
      OpStore %out %filled
      OpReturn
      OpFunctionEnd
buffers:
  out: {type: u32, count: 1}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: 7}
"""


def case(declarations="", value="7", bind="", more="", groups="1"):
    source = f"#version 450\n{declarations}\n{OUTPUT}\nvoid main() {{ word = uint({value}); }}"
    return f"""
shaders: {{main: {{glsl: {json.dumps(source)}}}}}
buffers: {{out: {{type: u32, count: 1}}, small: {{type: u32, init: [1]}}}}
images: {{picture: {{format: R32_UINT, size: [1, 1], init: 0}}}}
samplers: {{plain: {{}}}}
steps:
  - dispatch: {{groups: [{groups}], bind: {{0: out, {bind}}}, {more}}}
  - expect: {{of: out, equals: 7}}
"""


def image(declaration, value, bind):
    return case(f"layout(binding = 1{declaration} t;", value, f"1: {bind}")


BLOCK = "layout(binding = 1) uniform U { uint first, second; } u"
CONSTANT = "layout(constant_id = 1) const uint k = 0;"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case(BLOCK + ";", "u.first"), "uses binding 1 (u), and nothing is bound"),
        (case(bind="3.1: small"), "has no binding 3.1"),
        (case(BLOCK + ";", "u.first", "1: small"), "a block of 8 bytes, and 'small' gives it 4"),
        (case(BLOCK + "[2];", "u[1].first", "1: small"), "has 2 descriptors in the shader, and 1 bound"),
        (case(BLOCK + ";", "u.first", "1: {resource: small, size: 8}"), "'small', which has 4"),
        (case(BLOCK + ";", "u.first", "1: plain"), "takes no sampler"),
        (image(", r32ui) uniform uimage2D", "imageSize(t).x", "small"), "'small' has no format"),
        (image(", r32ui) uniform uimage3D", "imageSize(t).x", "picture"), "is a 3D image"),
        (image(", rgba8ui) uniform uimage2D", "imageSize(t).x", "picture"), "declared as Rgba8ui"),
        (image(") uniform usampler2D", "textureSize(t, 0).x", "picture"), "needs a sampler"),
        (
            image(") uniform sampler2D", "textureSize(t, 0).x", "{resource: picture, sampler: plain}"),
            "holds float",
        ),
        (case("layout(push_constant) uniform P { uint p; };", "p"), "reads push constants, and none"),
        (case(CONSTANT, "k", more="specialization: {2: 7}"), "no specialization constant 2"),
        (case(CONSTANT, "k", more="specialization: {1: -7}"), "-7 does not fit"),
        (case(CONSTANT, "k", more="specialization: {1: 7.5}"), "7.5 does not fit"),
        (case(more="entry: mian"), "did you mean main?"),
        (case(more="optimize: [-Oconfig=/etc/hostname]"), "is not an optimization pass"),
        (case(more="optimize: [--no-such-pass]"), "was not optimized"),
        (case("#define X(a) a+a+a+a+a+a+a+a", "X(" * 12 + "1" + ")" * 12), "macros expand to more"),
        (case("#extension GL_EXT_no_such_thing : require"), "extension not supported"),
    ],
)
def test_a_broken_case_is_an_error(run_text, text, message):
    outcome = run_text(text)
    assert outcome.status == "Error"
    assert message in outcome.message
    assert "case.yaml:" in outcome.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (case(groups="1, 4000000000"), "maxComputeWorkGroupCount"),
        (
            case("layout(local_size_x_id = 1) in;", more="specialization: {1: 100000}"),
            "maxComputeWorkGroupSize",
        ),
        (case("shared uint pool[4000000];", "pool[word]"), "maxComputeSharedMemorySize"),
        (
            case("layout(set = 60, binding = 0) buffer F { uint far; };", "far", "60.0: small"),
            "maxBoundDescriptorSets",
        ),
        (
            ASSEMBLY.replace("; not OpNop", 'OpExtension "SPV_AMD_gcn_shader"'),
            "lacks VK_AMD_gcn_shader, which SPV_AMD_gcn_shader needs",
        ),
        (ASSEMBLY.replace("Binding 0", "Binding 999999999").replace("{0:", "{999999999:"), "limit is 65535"),
        # An invalid module that the device could not run anyway is skipped, as an old validator may be wrong.
        (
            ASSEMBLY.replace("; not OpNop", "OpCapability TileShadingQCOM").replace("OpReturn", "OpNop"),
            "lacks tileShading, which the capability TileShadingQCOM needs",
        ),
    ],
)
def test_what_the_device_lacks_is_named(run_text, text, message):
    outcome = run_text(text)
    assert outcome.status == "NotSupported"
    assert message in outcome.message


@pytest.mark.parametrize(
    "text",
    [
        ASSEMBLY,
        case(more="optimize: [-O, --strip-debug]"),
        case(CONSTANT, "k", more="specialization: {1: 7.0}"),
        case(BLOCK + ";"),
        "requires: [robustBufferAccess, VK_KHR_maintenance1]\n" + ASSEMBLY,
    ],
)
def test_a_sound_case_passes(run_text, text):
    outcome = run_text(text)
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_the_validator_names_the_line(run_text):
    outcome = run_text(ASSEMBLY.replace("OpStore %out %filled", "OpStore %out %seven"))
    assert outcome.status == "Error"
    assert "case.yaml:23: shader 'main' is not valid for vulkan1.1: OpStore" in outcome.message


@pytest.mark.parametrize("keep", [0, 3, 21, 60])
def test_a_truncated_binary_is_an_error(run_text, keep):
    source = ASSEMBLY.split("|\n")[1].split("buffers:")[0]
    text = ASSEMBLY.replace("|\n" + source, "{file: main.spv}\n")
    binary = spvasm.assemble(source, "vulkan1.1")
    assert run_text(text, files={"main.spv": binary}).status == "Pass"
    assert run_text(text, files={"main.spv": binary[:keep]}).status == "Error"


def test_a_glsl_error_has_the_line_in_the_case(run_text):
    source = ASSEMBLY.split("|\n")[1].split("buffers:")[0]
    text = ASSEMBLY.replace(
        "spirv: |\n" + source, "glsl: |\n      #version 450\n\n      void main() { oops; }\n"
    )
    assert "case.yaml:6: 'oops' : undeclared identifier" in run_text(text).message
