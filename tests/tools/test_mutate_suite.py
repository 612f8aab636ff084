"""The mutation tool counts a mutant as caught only where a case's checks catch it."""

import subprocess
import sys
from pathlib import Path

import pytest

import spvasm
from tools.mutations import mutations

ROOT = Path(__file__).parents[2]


def mutated(text):
    return [[mutation.apply(text) for mutation in group] for group in mutations(text)]


def listing(text):
    return spvasm.disassemble(spvasm.assemble(text, on_warning=lambda _: None), header=False)


def test_only_marked_instructions_change():
    text = "%a = OpAny %bool %v\n%b = OpIsNan %bool %f ; under test\n%c = OpAll %bool %v"
    assert mutated(text) == [[listing(text.replace("OpIsNan", "OpIsInf"))]]


def test_a_marked_function_ends_at_the_next():
    text = """%f = OpFunction %void None %t ; under test
        %a = OpAny %bool %v
        %g = OpFunction %void None %t
        %b = OpIsNan %bool %x"""
    assert mutated(text) == [[listing(text.replace("OpAny", "OpAll"))]]


def test_without_marks_everything_changes_but_comments_and_strings():
    text = 'OpName %a "OpAny" ; OpAny\n%a = OpAny %bool %v %b = OpIsNan %bool %f'
    mutants = text.replace("= OpAny", "= OpAll"), text.replace("OpIsNan", "OpIsInf")
    assert mutated(text) == [[listing(each)] for each in mutants]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("OpExtInst %t %glsl SClamp %a %b %c", "OpExtInst %t %glsl UClamp %a %b %c"),
        ("OpSelect %t %p %a %b", "OpSelect %t %p %b %a"),
        ("OpPhi %t %a %left %b %right", "OpPhi %t %b %left %a %right"),
        ("OpSpecConstantOp %t Select %p %a %b", "OpSpecConstantOp %t Select %p %b %a"),
        ("OpMatrixTimesVector %t %m %v", "OpVectorTimesMatrix %t %v %m"),
        ("OpBranchConditional %p %yes %no 3 1", "OpBranchConditional %p %no %yes 3 1"),
        ("OpPtrAccessChain %t %base %element %k", "OpAccessChain %t %base %k"),
        ("OpSwitch %n %other 7 %seven", "OpSwitch %n %seven 7 %other"),
        ("OpCompositeExtract %t %v 0", "OpCompositeExtract %t %v 1"),
        ("OpMemberDecorate %s 0 RowMajor", "OpMemberDecorate %s 0 ColMajor"),
    ],
)
def test_kinds_of_sibling(before, after):
    start = '%glsl = OpExtInstImport "GLSL.std.450" %long = OpTypeInt 64 0 %n = OpUndef %long '
    start += "".join(f"OpDecorate {name} Flat " for name in before.split() if name[0] == "%")  # numbers them
    start += "%result = " if " %t " in before else ""
    assert mutated(start + before) == [[listing(start + after)]]


def test_exchanging_equal_operands_is_no_mutation():
    assert mutated("%r = OpSelect %t %p %a %a") == []


# Of OpBitwiseOr's two siblings, operands with no bit in common catch only OpBitwiseAnd. Of OpIAdd's seven,
# OpUDiv and OpUMod cannot give a signed type.
@pytest.mark.parametrize(
    ("let", "mutants", "caught"),
    [
        ("{w: 32, op: OpBitwiseOr, result: a | b}", 2, 2),
        ("{w: 32, op: OpBitwiseOr, result: a | b, a: 1, b: 2}", 2, 1),
        ("{w: 32, op: OpIsNan, result: a}", 0, 0),
        ("{w: 32, op: OpBitwiseOr, result: a & b}", 0, 0),
        ("{w: 32, out_scalar: i32, op: OpIAdd, b: i + 1, a: 1000 + i, result: a + b}", 5, 5),
    ],
    ids=["strong", "weak", "broken", "failing", "with_invalid_siblings"],
)
def test_counts(let, mutants, caught, tmp_path, driver):
    scaffold = ROOT / "cases/spirv_assembly/instruction/compute/integer/integer.inc.yaml"
    (tmp_path / "case.yaml").write_text(f"include: {scaffold}\nlet: {let}\n")
    command = [sys.executable, ROOT / "tools/mutate_suite.py", tmp_path, "--all", "--driver", driver]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].split()[3:5] == [str(mutants), str(caught)], done.stderr
    assert done.returncode == (0 if 0 < caught == mutants else 1)
