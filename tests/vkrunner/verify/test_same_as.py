import pytest

from vkrunner import casefiles
from vkrunner.casefiles.yaml.writer import write_yaml

FLOATS = "buffers: {a: {type: f32, init: [1, 100, -0.0]}, b: {type: f32, init: [1.25, 101, 0]}}"
STRUCTS = """structs: {S: {n: u32, x: f32}}
buffers: {a: {type: S, init: [1, 1.0]}, b: {type: S, init: [3, 1.0000001]}}"""
IMAGES = """images:
  a: {format: A2B10G10R10_UNORM_PACK32, size: [2, 1], init: [0, 0, 0, 1, 0.5, 0, 0, 1]}
  b: {format: A2B10G10R10_UNORM_PACK32, size: [2, 1], init: [0, 0, 0, 1, 0.6, 0, 0, 1]}"""
TEXEL_BUFFERS = "buffers: {a: {format: R8_UNORM, init: [0, 0.2]}, b: {format: R8_UNORM, init: [0, 0.4]}}"


@pytest.mark.parametrize(
    ("resources", "margins", "status"),
    [
        (FLOATS, "abs: 1", "Pass"),
        (FLOATS, "abs: 0.5", "Fail"),
        (FLOATS, "rel: 0.01", "Fail"),
        (FLOATS, "abs: 0.25, rel: 0.01", "Pass"),
        (FLOATS, "abs: 1, rmse: 0.1", "Fail"),
        (FLOATS, "abs: -1", "Error"),
        (FLOATS.replace("100", ".nan"), "abs: 1000", "Fail"),
        (STRUCTS, "ulp: 2", "Pass"),
        (STRUCTS, "ulp: 1", "Fail"),
        (IMAGES, "abs: 0.11", "Pass"),
        (IMAGES, "abs: 0.09", "Fail"),
        (TEXEL_BUFFERS, "ulp: 51", "Pass"),
        (TEXEL_BUFFERS, "ulp: 50", "Fail"),
    ],
)
def test_same_as_takes_tolerances(run_text, write_case, resources, margins, status):
    text = f"lenient: true\n{resources}\nsteps: [{{expect: {{of: a, same_as: b, {margins}}}}}]"
    outcome = run_text(text)
    assert outcome.status == status, outcome.message
    if status != "Error":
        assert run_text(write_yaml(casefiles.load(write_case(text)))).status == status


def test_what_neither_side_wrote_is_within_no_tolerance(run_text):
    text = """
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer B { float x[]; };
      void main() { x[0] = 1; }
buffers: {a: {type: f32, count: 2}, b: {type: f32, count: 2}}
steps:
  - dispatch: {groups: 1, bind: {0: a}}
  - dispatch: {groups: 1, bind: {0: b}}
  - expect: {of: a, same_as: b, abs: 0.5}
"""
    assert run_text(text).status == "Fail"
    assert run_text(text.replace("count: 2", "count: 1")).status == "Pass"
