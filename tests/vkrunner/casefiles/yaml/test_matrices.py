"""Families over a device's cooperative matrices, and the requirement for one."""

import re
import subprocess
import sys

import pytest

import vkrunner
from vkrunner import casefiles
from vkrunner.casefiles.writing import writer_for
from vkrunner.model.matrices import USUAL_SHAPES, MatrixShape, shapes_named_in
from vkrunner.model.outcome import Status

FAMILY = """
params: {matrix: cooperative_matrices, n: [1, 2]}
exclude: [{matrix.a_type: [bf16, e4m3]}]
description: ${M} ${N} ${K} ${a_type} ${b_glsl} ${matrix.result_type} ${saturating} ${scope}
requires: ["cooperative_matrix m=${M} n=${N} k=${K} a=${a_type} result=${result_glsl}"]
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { uint word; };
      void main() { word = 1; }
buffers:
  out: {type: u32, count: 1}
steps:
  - dispatch: {groups: 1, bind: {0: out}}
  - expect: {of: out, equals: 1}
"""
SATURATING = MatrixShape(8, 16, 32, "i8", "u8", "i32", "i32", saturating=True)


def test_a_label_says_its_whole_shape():
    shapes = [*USUAL_SHAPES, SATURATING._replace(scope="Workgroup", a="e5m2")]
    assert [shapes_named_in(f"group.case_{shape.label}_2") for shape in shapes] == [[each] for each in shapes]


def test_a_family_has_the_listed_shapes_and_loads_without_them(write_case):
    path = write_case(FAMILY)
    variants = casefiles.variants(path, lambda: [SATURATING, SATURATING._replace(a="bf16"), SATURATING])
    assert variants == [f"_8x16x32_i8_u8_i32_i32_saturating_{n}" for n in (1, 2)]
    case = casefiles.load(path, variants[0])
    assert case.description == "8 16 32 i8 uint8_t i32 true Subgroup"
    assert case.requires == ("cooperative_matrix m=8 n=16 k=32 a=int8_t result=int",)


def test_only_such_a_family_asks_the_device(write_case):
    assert casefiles.variants(write_case("params: {n: [1]}"), lambda: pytest.fail("it asked")) == ["_1"]


def test_the_command_runs_what_the_driver_lists(suite, executor):
    suite.write(product=FAMILY)
    suite.run("--case", "product_3x5x7_f16_f16_f32_f32_1", "--case", "*_2")
    listed = [shape for shape in executor.offer.matrix_shapes if shape.a not in ("bf16", "e4m3")]
    expected = {f"product_{shape.label}_2": "Pass" for shape in listed}
    assert suite.results() == expected | {
        f"product_3x5x7_f16_f16_f32_f32_{n}": "NotSupported" for n in (1, 2)
    }


def script(requirement):
    return f"[require]\n{requirement}\n[test]\nssbo 0 subdata int 0 1\nprobe ssbo int 0 0 == 1\n"


def test_vkrunners_requirement_is_met_by_one_listed_product(run_text, executor):
    assert run_text(script("cooperative_matrix m=3 n=5"), ".shader_test").status == Status.NOT_SUPPORTED
    for shape in executor.offer.matrix_shapes:
        keys = f"m={shape.m} k={shape.k} c={shape.c} scope={shape.scope.lower()}"
        assert run_text(script(f"cooperative_matrix {keys}"), ".shader_test").status == Status.PASS


@pytest.mark.parametrize("suffix", [".yaml", ".vk_shader_test"])
def test_the_requirement_survives_conversion(write_case, suffix):
    case = casefiles.load(write_case(script("cooperative_matrix m=8 a=f16"), ".shader_test"))
    converted = casefiles.load(write_case(writer_for(suffix)(case), suffix))
    assert "cooperative_matrix m=8 a=float16_t" in converted.requires


@pytest.mark.parametrize("word", ["m=0", "m=x", "a=half", "rows=16", "scope=thread", "16"])
def test_a_misspelt_requirement_is_an_error(run_text, word):
    outcome = run_text(script(f"cooperative_matrix {word}"), ".shader_test")
    assert (outcome.status, "case.shader_test:2: expected" in outcome.message) == (Status.ERROR, True)


def test_python_and_pytest_find_the_same_cases_as_the_command(suite):
    suite.write(product=FAMILY)
    listed = suite.command("list", "suite", "--driver", suite.driver).stdout.split()
    with vkrunner.Device(suite.driver) as device:
        assert [result.name for result in device.run("suite")] == listed
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--vkrunner",
        f"--vkrunner-driver={suite.driver}",
        "--co",
        "-q",
    ]
    collected = subprocess.run([*command, "suite"], capture_output=True, text=True).stdout
    assert sorted(re.findall(r"::(\S+)", collected)) == listed
