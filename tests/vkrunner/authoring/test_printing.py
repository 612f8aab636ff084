"""`run --print`, and the step `print`."""

import pytest
from PIL import Image

from vkrunner import casefiles
from vkrunner.authoring.printing import run_and_print
from vkrunner.errors import CaseError

CASE = """
structs:
  Light: {color: vec2, on: u32}
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { int words[]; };
      layout(binding = 1, rgba8) uniform image2D picture;
      void main() { words[1] = -5; imageStore(picture, ivec2(1, 0), vec4(1, 0, 0, 1)); }
buffers:
  out: {type: i32, count: 100}
  lights: {type: Light, count: 2, init: {color: i / 2, on: 7}}
images:
  picture: {format: R8G8B8A8_UNORM, size: [2, 2], init: 0}
steps:
  - dispatch: {groups: [1], bind: {0: out, 1: picture}}
"""


@pytest.fixture
def printed(executor, write_case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    case = casefiles.load(write_case(CASE), is_draft=True)
    return lambda *names: run_and_print(executor, case, names, "case")


def test_values_are_typed_and_named_and_no_expectation_is_no_pass(printed):
    outcome = printed("lights", "out")
    assert outcome.status == "Error"
    assert outcome.log[0].splitlines()[1:] == [
        "  lights[0].color: 0.0 0.5",
        "  lights[0].on: 7",
        "  lights[1].color: 1.0 1.5",
        "  lights[1].on: 7",
    ]
    assert outcome.log[1].splitlines()[1:4] == [
        "  out[0]: poison -5" + " poison" * 6,
        "  out[8]:" + " poison" * 8,
        "  ... the same up to out[95]",
    ]


def test_a_picture_replaces_only_an_earlier_picture(printed, tmp_path):
    path = tmp_path / "case.picture.png"
    for _ in range(2):
        assert printed("picture").log[-1] == "picture: saved as case.picture.png"
    with Image.open(path) as image:
        assert image.getpixel((1, 0)) == (255, 0, 0, 255)
    Image.new("RGB", (1, 1)).save(path)
    theirs = path.read_bytes()
    assert "no picture was saved" in printed("picture").log[-1]
    assert path.read_bytes() == theirs


def test_an_unknown_name_is_an_error(printed):
    with pytest.raises(CaseError, match="did you mean lights"):
        printed("light")


def test_the_step_shows_a_resource_as_it_is_then(run_text):
    text = CASE.replace("steps:\n", "steps:\n  - print: out\n") + "  - expect: {of: out, at: 1, equals: [-5]}"
    outcome = run_text(text)
    assert outcome.status == "Pass"
    assert "out[0]: poison poison" in outcome.log[0]
