"""What only SPIR-V assembly can say: untyped and variable pointers, and modules that are malformed."""

import textwrap

import pytest

from vkrunner import casefiles
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings

CASE = """\
shaders:
  main:
    target_env: vulkan1.3
    spirv: |
      OpCapability Shader
      OpCapability VariablePointers
      OpCapability UntypedPointersKHR
      OpExtension "SPV_KHR_untyped_pointers"
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %data %index %own
      OpExecutionMode %main LocalSize 4 1 1
      OpDecorate %index BuiltIn LocalInvocationIndex
      OpDecorate %data DescriptorSet 0
      OpDecorate %data Binding 0
      OpDecorate %words ArrayStride 4
      OpDecorate %untyped ArrayStride 4
      OpDecorate %block Block
      OpMemberDecorate %block 0 Offset 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %bool = OpTypeBool
      %uint = OpTypeInt 32 0
      %float = OpTypeFloat 32
      %zero = OpConstant %uint 0
      %one = OpConstant %uint 1
      %four = OpConstant %uint 4
      %words = OpTypeRuntimeArray %uint
      %block = OpTypeStruct %words
      %untyped = OpTypeUntypedPointerKHR StorageBuffer
      %to_input = OpTypePointer Input %uint
      %to_private = OpTypePointer Private %uint
      %null = OpConstantNull %untyped
      %index = OpVariable %to_input Input
      %own = OpVariable %to_private Private
      %data = OpUntypedVariableKHR %untyped StorageBuffer %block
      %main = OpFunction %void None %action
      %start = OpLabel
      %n = OpLoad %uint %index
      %low = OpUntypedAccessChainKHR %untyped %block %data %zero %n
      %high = OpUntypedPtrAccessChainKHR %untyped %uint %low %four
{body}
      OpReturn
      OpFunctionEnd
buffers:
  data: {{type: u32, count: 8, init: i}}
steps:
  - dispatch: {{groups: 1, bind: {{0: data}}}}
  - expect: {{of: data, at: 4, equals: {expected}}}
"""
LINES_BEFORE_BODY = CASE[: CASE.index("{body}")].count("\n")


@pytest.fixture
def run(write_case):
    """Validation is off, since an old validator does not know untyped pointers."""

    def run_body(body, expected=(0,)):
        text = CASE.format(body=textwrap.indent("\n".join(body), " " * 6), expected=list(expected))
        return Executor(Settings("reference", validate_modules=False)).run(casefiles.load(write_case(text)))

    return run_body


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (["%x = OpLoad %float %low", "OpStore %high %x"], [0, 1, 2, 3]),
        (["%x = OpUntypedArrayLengthKHR %uint %block %data 0", "OpStore %high %x"], [8, 8, 8, 8]),
        (["%x = OpAtomicIAdd %uint %high %one %zero %n"], [4, 6, 8, 10]),
        (["OpCopyMemorySized %high %low %four"], [0, 1, 2, 3]),
        (["OpCopyMemory %own %low", "OpCopyMemory %high %own"], [0, 1, 2, 3]),
        (
            ["%is = OpIEqual %bool %n %one", "%p = OpSelect %untyped %is %high %low", "OpStore %p %zero"],
            [4, 0],
        ),
    ],
)
def test_an_untyped_pointer_takes_the_type_of_its_use(run, body, expected):
    outcome = run(body, expected)
    assert outcome.status == "Pass", outcome.message


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (["%p = OpUntypedPtrAccessChainKHR %untyped %uint %high %one", "OpStore %p %n"], "out of bounds"),
        (
            ["%is = OpIEqual %bool %n %one", "%p = OpSelect %untyped %is %null %low", "OpStore %p %n"],
            "no resource",
        ),
        (["OpCopyMemory %high %own"], "is read before it is set"),
        (["%x = OpUndef %uint", "OpStore %high %x"], "undefined value"),
        (["OpStore %data %n"], "a data race"),
    ],
)
def test_a_fault_names_its_line(run, body, says):
    outcome = run(body)
    assert outcome.undefined and says in outcome.message, outcome.message
    assert f"case.yaml:{LINES_BEFORE_BODY + len(body)}: undefined" in outcome.message


@pytest.mark.parametrize(
    "body",
    [
        ["%x = OpIAdd %uint %n %block", "OpStore %high %x"],
        ["%x = OpCompositeExtract %uint %n 7"],
        ["OpBranch %uint", "%next = OpLabel"],
    ],
)
def test_a_malformed_module_gets_one_clear_error(run, body):
    outcome = run(body)
    assert (outcome.status, outcome.undefined) == ("Error", False)
    assert "too malformed for the reference" in outcome.message
