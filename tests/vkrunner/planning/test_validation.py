"""Vulkan's rules hold for every module, and an old tool is told from a broken case."""

import json
import re

import pytest

import spvasm
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Shader
from vkrunner.planning.spirv_tools import find_validator
from vkrunner.planning.tools import Tools
from vkrunner.planning.validation import validate

MODULE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Out Block
OpMemberDecorate %Out 0 Offset 0
OpDecorate %Words ArrayStride 4
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 0
; decorations
%void = OpTypeVoid
%action = OpTypeFunction %void
%u32 = OpTypeInt 32 0
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%Words = OpTypeArray %u32 %one
%Out = OpTypeStruct %Words
%to_Out = OpTypePointer StorageBuffer %Out
%to_Words = OpTypePointer StorageBuffer %Words
%out = OpVariable %to_Out StorageBuffer
%ones = OpConstantComposite %Words %one
; declarations
%main = OpFunction %void None %action
%start = OpLabel
%words = OpAccessChain %to_Words %out %zero
OpStore %words %ones
; code
OpReturn
OpFunctionEnd
"""
# The type of a Workgroup variable is also that of a buffer's member, so it has a stride.
UNREAD_LAYOUT = {
    "declarations": "%to_shared = OpTypePointer Workgroup %Words %shared = OpVariable %to_shared Workgroup",
    "code": "OpStore %shared %ones %copy = OpLoad %Words %shared "
    "OpStore %words %copy OpCopyMemory %words %shared",
}


def module(*edits):
    text = MODULE
    for edit in edits:
        for place, lines in edit.items():
            text = text.replace(f"; {place}", f"{lines} ; {place}")
    return text


def case(source, language="spirv", target_env=None, init=0):
    shader = {language: source} | ({"target_env": target_env} if target_env else {})
    return f"""
shaders: {{main: {json.dumps(shader)}}}
buffers: {{out: {{type: u32, init: [{init}]}}}}
steps: [{{dispatch: {{groups: 1, bind: {{0: out}}}}}}, {{expect: {{of: out, equals: 1}}}}]
"""


def glsl(head, body="word = 1"):
    source = (
        f"#version 450\n{head}\nlayout(binding = 0) buffer B {{ uint word; }};\nvoid main() {{ {body}; }}"
    )
    return case(source, "glsl")


@pytest.mark.parametrize("target_env", ["vulkan1.1", "spv1.3"])
def test_vulkans_rules_hold_whatever_the_target(run_text, target_env):
    assert run_text(case(module(), target_env=target_env)).status == "Pass"
    outcome = run_text(case(module({"decorations": "OpDecorate %Out GLSLShared"}), target_env=target_env))
    assert outcome.status == "Error"
    assert "not valid for vulkan1.1" in outcome.message


def test_vulkans_rules_hold_in_a_script(run_text):
    source = module({"code": "OpMemoryBarrier %zero %zero"})  # the scope CrossDevice
    script = f"#!amber\nSHADER compute s SPIRV-ASM TARGET_ENV spv1.3\n{source}END\n"
    script += "PIPELINE compute p\nATTACH s\nEND"
    outcome = run_text(script, ".amber")
    assert outcome.status == "Error"
    assert "case.amber:29: shader 's' is not valid for vulkan1.1" in outcome.message


def test_an_unread_layout_is_tolerated(run_text):
    open_ended = {
        "decorations": "OpDecorate %Rest ArrayStride 4 "
        "OpDecorate %Open Block OpMemberDecorate %Open 0 Offset 0",
        "declarations": "%Rest = OpTypeRuntimeArray %u32 %Open = OpTypeStruct %Rest",
    }
    outcome = run_text(case(module(UNREAD_LAYOUT, open_ended)))
    assert (outcome.status, outcome.message) == ("Pass", "")


def test_an_unread_layout_hides_no_later_rule():
    # The validator comes to built-in variables after layouts.
    builtin = {
        "decorations": "OpDecorate %id BuiltIn GlobalInvocationId",
        "declarations": "%input = OpTypePointer Input %u32 %id = OpVariable %input Input",
    }
    text = module(UNREAD_LAYOUT, builtin)
    with pytest.raises(CaseError, match="GlobalInvocationId-04238") as caught:
        validate(
            Shader("s", "spirv", text, Location("f", 1)), spvasm.assemble(text, "vulkan1.1"), {}, Tools()
        )
    assert caught.value.where == Location("f", 22)


@pytest.mark.parametrize("supported", [{}, {"maintenance9": "VK_KHR_maintenance9"}])
def test_a_module_may_rely_on_a_feature_of_an_extension(supported):
    wide = {
        "declarations": "%u64 = OpTypeInt 64 0 %big = OpConstant %u64 3",
        "code": "%n = OpBitCount %u32 %big",
    }
    text = "OpCapability Int64\n" + module(wide)
    arguments = (
        Shader("s", "spirv", text, Location("f")),
        spvasm.assemble(text, "vulkan1.1"),
        supported,
        Tools(),
    )
    if find_validator(Tools()).knows("maintenance9"):
        assert validate(*arguments) == ["maintenance9"]
    else:
        with pytest.raises(NotSupported, match="spirv-val is too old" if supported else "lacks maintenance9"):
            validate(*arguments)


def test_an_instruction_newer_than_the_validator_is_not_the_cases_fault():
    text = module().replace("OpMemoryModel", 'OpCapability FMAKHR OpExtension "SPV_KHR_fma" OpMemoryModel')
    arguments = Shader("s", "spirv", text, Location("f")), spvasm.assemble(text, "vulkan1.1"), {}, Tools()
    if find_validator(Tools()).knows("maintenance9"):
        assert validate(*arguments) == []
    else:
        with pytest.raises(NotSupported, match="spirv-val is too old"):
            validate(*arguments)


def test_a_capability_that_no_version_has_is_an_error(run_text):
    assert run_text(case("OpCapability !777777\n" + module())).status == "Error"


@pytest.mark.parametrize("behaviour", ["require", "enable"])
def test_a_misspelt_glsl_extension_is_an_error(run_text, behaviour):
    outcome = run_text(glsl(f"#extension GL_EXT_shader_subgroup_ballot : {behaviour}"))
    assert outcome.status == "Error"
    assert "did you mean GL_KHR_shader_subgroup_ballot?" in outcome.message


def test_a_glsl_extension_newer_than_the_compiler_is_not_the_cases_fault(run_text):
    outcome = run_text(glsl("#extension GL_EXT_control_flow_attributes2 : require"))
    is_old = " 11:12." in outcome.tools["glslang"]
    assert outcome.status == ("NotSupported" if is_old else "Pass")
    assert ("this glslang lacks GL_EXT_control_flow_attributes2" in outcome.message) == is_old


@pytest.mark.parametrize(
    ("text", "target_env"),
    [
        (
            case(
                module({"code": "%same = OpPtrEqual %bool %out %out", "declarations": "%bool = OpTypeBool"})
            ),
            None,
        ),
        (case(module(), target_env="vulkan1.0"), "vulkan1.1"),
        (glsl("#extension GL_EXT_null_initializer : enable", "word = 1 +"), None),
        (
            glsl("#extension GL_KHR_shader_subgroup_basic : require", "word = uint(subgroupElect())").replace(
                '"glsl":', '"target_env": "spv1.0", "glsl":'
            ),
            "vulkan1.1",
        ),
    ],
)
def test_an_error_that_another_target_would_mend_says_so(run_text, text, target_env):
    outcome = run_text(text)
    assert outcome.status == "Error"
    assert re.findall(r"--target-env (\S+)", outcome.message) == ([target_env] if target_env else [])


def test_all_missing_bindings_are_named_with_kind_and_size(run_text):
    head = """layout(binding = 1) uniform Scale { vec4 factor; float bias; };
        layout(set = 1, binding = 0) buffer Items { uint count; vec4 item[]; } items;
        layout(binding = 2, rgba8) uniform image2D pictures[2];"""
    outcome = run_text(glsl(head, "word = uint(bias) + items.count + imageSize(pictures[1]).x"))
    assert outcome.message.splitlines()[1:] == [
        "  binding 1 (Scale) takes a uniform_buffer of 20 bytes",
        "  binding 2 (pictures) takes a list of 2, each a storage_image (2D, Rgba8)",
        "  binding 1.0 (items) takes a storage_buffer of 16 bytes and then 16 bytes for each element",
    ]


def test_a_pass_newer_than_the_optimizer_is_not_the_cases_fault(run_text):
    outcome = run_text(case(module()).replace("groups: 1", "groups: 1, optimize: [--trim-capabilities]"))
    is_old = "2023.1" in outcome.tools["spirv-opt"]
    assert outcome.status == ("NotSupported" if is_old else "Pass")
    assert ("this spirv-opt lacks --trim-capabilities" in outcome.message) == is_old
