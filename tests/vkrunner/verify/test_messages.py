"""A failure says which value it is, what went into it, and where the case comes from."""

import pytest

from vkrunner import casefiles

SCENE = """
structs:
  Light: {color: vec3, on: u32}
  Room: {lights: "Light[6]", turn: mat2}
  Block: {count: u32, items: "Light[]"}
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Data { float words[]; };
      void main() { words[WORD] = 7; }
buffers:
  data: {type: TYPE, count: 4, init: 1}
steps:
  - dispatch: {groups: [1], bind: {0: data}}
  - expect: {of: data, equals: 1}
"""


@pytest.mark.parametrize(
    ("kind", "word", "place", "values"),
    [
        ("f32", 2, "[2]", 4),
        ("vec3", 13, "data[3].y", 12),
        ("mat2x3", 14, "data[1][1].z", 24),
        ("Light", 13, "data[3].color.y", 16),
        ("Room", 45, "data[1].lights[4].color.y", 112),
        ("Room", 26, "data[0].turn[1].x", 112),
        ("Block", 14, "data.items[2].color.z", 17),
    ],
)
def test_a_wrong_value_is_named_and_counted_among_all(run_text, kind, word, place, values):
    outcome = run_text(SCENE.replace("TYPE", kind).replace("WORD", str(word)))
    head, line, *_ = outcome.message.splitlines()
    assert head.endswith(f"1 of {values} values of data differs")
    assert line.startswith(f"  {place}: got 7.0 ")


def test_many_wrong_members_are_one_mismatch_in_the_order_of_memory(run_text):
    outcome = run_text(SCENE.replace("TYPE", "Room").replace("WORD", "0").replace("equals: 1", "equals: 7"))
    (mismatch,) = outcome.mismatches
    assert "111 of 112 values of data differ" in mismatch.message
    places = [each.place for each in mismatch.differences[:4]]
    assert places == [f"[0].lights{each}" for each in ("[0].color.y", "[0].color.z", "[0].on", "[1].color.x")]


FRAGMENT = """
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { int results[]; };
      void main() { results[0] = 12; results[1] = 0; }
buffers:
  a: {type: i32, init: [2, -3]}
  b: {type: u8, init: [9, 10]}
  out: {type: i32, count: 2}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: "${result}"}
"""


def test_a_family_names_its_own_file_and_the_inputs(executor, write_case):
    text = "include: base.inc.yaml\nlet: {result: 'a + b[1 - i] + 0 * sum(b) + (b[7] if i > 5 else 0)'}"
    path = write_case(text, files={"base.inc.yaml": FRAGMENT.replace("${", "0 + ${")})
    message = executor.run(casefiles.load(path)).message
    assert "expected 6 (0x00000006) for a = -3 (0xfffffffd), b[0] = 9 (0x09)\n" in message
    assert str(path) in message


OFFSETS = """
structs:
  Item: {MEMBERS}
shaders:
  main:
    glsl: |
      #version 450
      struct Item { float weight; vec2 place; };
      layout(binding = 0) buffer Items { Item items[]; };
      void main() { items[1].place = vec2(5); }
buffers:
  items: {type: Item, count: 4, init: 0}
steps:
  - dispatch: {groups: [1], bind: {0: items}}
  - expect: {of: items, equals: 0}
"""


@pytest.mark.parametrize(
    ("members", "note"),
    [
        ("weight: f32, place: 'f32[2]'", "[0].place is at byte 4 in the case, and at 8 in the module"),
        ("place: vec2, weight: f32", "[0].place is at byte 0 in the case, and at 8 in the module"),
        ("a: vec2, b: {type: f32, offset: 12}", "the module has items[0].place at byte 8, where"),
        ("weight: f32, place: vec2", None),
        ("a: f32, unused: f32, x: f32, y: f32", None),
    ],
)
def test_a_struct_that_lies_otherwise_than_the_modules_is_pointed_out(run_text, members, note):
    outcome = run_text(OFFSETS.replace("MEMBERS", members))
    assert outcome.status == "Fail"
    assert note in outcome.message if note else "module" not in outcome.message
