"""The passes over SPIR-V and TGSI leave programs that are valid."""

import pytest

from spvasm import tgsi
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader
from vkrunner.planning.spirv_tools import find_validator
from vkrunner.planning.tools import Tools
from vkrunner.triage.reduce.spirv import blocks, branches, duplicates, effects, unused, values
from vkrunner.triage.reduce.spirv.module import module_of
from vkrunner.triage.reduce.tgsi.declarations import declarations
from vkrunner.triage.reduce.tgsi.instructions import control_flow, instructions
from vkrunner.triage.reduce.tgsi.listing import Listing

LOOP = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%i32 = OpTypeInt 32 1
%u32 = OpTypeInt 32 0
%zero = OpConstant %u32 0
%one = OpConstant %i32 1
%nine = OpConstant %u32 9
%pointer = OpTypePointer Private %u32
%total = OpVariable %pointer Private
%main = OpFunction %void None %action
%start = OpLabel
%idle = OpIMul %u32 %nine %nine
OpBranch %head
%head = OpLabel
%turn = OpPhi %u32 %zero %start %next %again
%more = OpULessThan %bool %turn %nine
OpLoopMerge %done %again None
OpBranchConditional %more %body %done
%body = OpLabel
%is_first = OpIEqual %bool %turn %zero
OpSelectionMerge %joined None
OpBranchConditional %is_first %then %joined
%then = OpLabel
%7 = OpIAdd %u32 %turn %nine
OpBranch %joined
%joined = OpLabel
%value = OpPhi %u32 %7 %then %turn %body
OpStore %total %value
OpBranch %again
%again = OpLabel
%next = OpIAdd %u32 %turn %one
OpBranch %head
%done = OpLabel
OpReturn
OpFunctionEnd
"""


def module(text):
    return module_of(Shader("main", "spirv", text, Location("test")))


def changed(text, find, *arguments, taken=slice(None)):
    result = find(module(text), *arguments).take(taken)
    assert find_validator(Tools()).check(module(result).binary, "vulkan1.1", frozenset()) is None, result
    return result


def test_names_stay_and_numbers_get_one():
    text = module(LOOP).text()
    assert "%i_add = OpIAdd %uint %turn %uint_9" in text
    assert module(text).text() == text


@pytest.mark.parametrize("way", [0, 1])
@pytest.mark.parametrize("taken", [slice(0, 1), slice(1, 2), slice(None)])
def test_a_branch_takes_one_way(way, taken):
    assert changed(LOOP, branches.branches, way, taken=taken).count("OpBranchConditional") < 2


def test_a_loop_becomes_one_block():
    text = changed(changed(changed(LOOP, branches.constructs), branches.branches, 1), blocks.blocks)
    assert text.count("OpLabel") == 1
    assert "OpPhi" not in text
    assert "OpStore %total %i_add" in text


def test_what_only_a_store_needed_goes_with_it():
    text = changed(LOOP, effects.effects)
    assert "%value" not in text
    assert "OpVariable" not in text


def test_what_was_unused_stays_until_its_own_pass():
    assert "%idle" in changed(LOOP, effects.effects)
    assert "%idle" not in changed(LOOP, unused.unused)


def test_results_become_constants():
    assert "OpBranchConditional %true %body %done" in changed(LOOP, values.constants, 1)


def test_signed_integers_join_the_unsigned():
    assert changed(LOOP, duplicates.signed_types).count("OpTypeInt") == 1


SUBROUTINE = """COMP DCL TEMP[0..3] IMM UINT32 {1, 0, 0, 0} IMM UINT32 {2, 0, 0, 0}
  0: mov temp[3].x, imm[0].xxxx  1: CAL :3
  2: END
  3: BGNSUB
  4:   UIF IMM[1].xxxx :6
  5:     MOV TEMP[1].x, IMM[1].xxxx
  6:   ENDIF
  7: ENDSUB
"""


def test_tgsi_is_numbered_anew():
    listing = Listing(SUBROUTINE)
    first = listing.edited([*instructions(listing)][-1:])
    assert first.moves[3] == 2
    listing = Listing(first.text)
    text = listing.edited([*declarations(listing), *control_flow(listing)]).text
    assert [" ".join(line.split()) for line in text.splitlines()] == [
        "COMP",
        "DCL TEMP[1..1]",
        "IMM UINT32 {2, 0, 0, 0}",
        "0: CAL :2",
        "1: END",
        "2: BGNSUB",
        "3: MOV TEMP[1].x, IMM[0].xxxx",
        "4: ENDSUB",
    ]
    tgsi.parse(text)
