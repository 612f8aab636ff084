"""A case that is written as YAML means the same, and still reads as it was written."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import spvasm
from vkrunner import casefiles
from vkrunner.casefiles.yaml.loader import load_yaml
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.casefiles.yaml.writer.text import Lines, dump
from vkrunner.data.scalars import gather
from vkrunner.data.values import Raw
from vkrunner.model.memory import initial_bytes
from vkrunner.model.steps import Write

SAMPLES = sorted((Path(__file__).parent / "samples").glob("*.yaml"))


def again(case):
    """In a folder that holds no other file."""
    return load_yaml(write_yaml(case), Path("/nonexistent/shown.yaml"))


def contents(case):
    return {name: initial_bytes(resource).tobytes() for name, resource in case.resources.items()}


def expected(step):
    return gather(step.values, step.count).tolist()


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_writing_what_was_written_changes_nothing(path):
    case = casefiles.load(path, casefiles.variants(path)[0])
    assert sorted(contents(again(case)).values()) == sorted(contents(case).values())
    assert list(map(type, again(case).steps)) == list(map(type, case.steps))
    assert write_yaml(again(case)) == write_yaml(case)


STRUCTS = """\
structs:
  Light: {color: vec3, on: u32}
  Room: {lights: "Light[2]", turn: {type: mat2, row_major: true}}
  House: {doors: {type: u16, offset: 4}, rooms: "Room[]"}
buffers:
  src: {type: u32, count: 300000, init: 3 * i}
  house:
    type: House
    layout: std140
    count: 3
    init: {doors: 2, rooms.lights.color: i / 2, rooms.lights.on: src, rooms.turn: {cycle: [1, 0]}}
steps:
  - write: {to: "house.rooms.lights[1].on", values: [7, 8, 9]}
  - expect: {of: house.rooms.lights, equals: src + 1, where: i % 4 == 3}
  - expect: {of: house, at: 1, count: 30, at_most: 2 * i}
"""


def test_structs_and_expressions_stay_as_they_were_written(load):
    assert write_yaml(load(STRUCTS)) == STRUCTS


def test_an_expression_whose_operand_was_edited_keeps_its_values(load):
    case = load(STRUCTS.replace("300000", "40"))
    zeros = replace(case.resources["src"], content=Raw(np.zeros(40, np.uint32)))
    edited = replace(case, resources={**case.resources, "src": zeros})
    assert "src + 1" not in write_yaml(edited)
    assert contents(again(edited)) == contents(edited)
    assert expected(again(edited).steps[1]) == expected(case.steps[1]) == [10, 34, 58]


def test_a_check_that_lost_a_member_does_not_get_it_back(load):
    case = load(STRUCTS)
    edited = replace(case, steps=case.steps[:-1])
    assert [step.view for step in again(edited).steps[1:]] == [step.view for step in edited.steps[1:]]


def test_a_buffer_keeps_its_address_when_another_is_removed(load):
    text = "shaders: {main: {tgsi: COMP}}\n"
    text += "buffers: {a: {type: u32, count: 9}, b: {type: u32, init: [address(b)]}}\n"
    case = load(text + "steps: [expect: {of: b, equals: address(b)}]")
    edited = again(replace(case, resources={"b": case.resources["b"]}))
    assert [edited.resources["b"].handle] == expected(edited.steps[0]) == [case.resources["b"].handle]


@given(
    st.sampled_from(["f16", "vec3", "Mixed", "u64", "mat3"]),
    st.binary(min_size=96, max_size=96),
    st.integers(0, 95),
)
def test_any_bytes_survive_under_any_type(kind, data, offset):
    count = {"f16": 48, "vec3": 6, "Mixed": 6, "u64": 12, "mat3": 2}[kind]
    text = "lenient: true\nstructs: {Mixed: {a: u8, b: f64}}\n"
    text += f"buffers: {{a: {{type: {kind}, count: {count}}}}}\nsteps: []"
    case, array = load_yaml(text, Path("case.yaml")), np.frombuffer(data, np.uint8)
    resource, patch = replace(case.resources["a"], content=Raw(array)), Raw(array[: 96 - offset], offset)
    written = again(replace(case, resources={"a": resource}, steps=(Write(case.where, "a", patch),)))
    result = initial_bytes(written.resources["a"])
    assert result.tobytes() == data
    written.steps[0].content(result)
    assert result.tobytes() == data[:offset] + data[: 96 - offset]


@given(st.text(st.sampled_from(list("a1 \t\n\r#:-,[]{}'\"\\|>&*!%@`?$.\x85\u2028\ufeffé😀")), max_size=12))
def test_any_text_reads_back(text):
    document = {"block": Lines({text or "key": text}), "flow": [text, {"key": text}]}
    assert yaml.load(dump(document), yaml.CBaseLoader) == document


INCLUDING = """
shaders:
  main: {glsl: {file: code/main.comp}}
buffers:
  out: {type: u32, init: {file: start.npy}}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: out + 7}
"""
FILES = {
    "code/main.comp": '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "lib/a.h"\n'
    "layout(binding = 0) buffer Out { uint word; };\nvoid main() { word += SEVEN; } // ${not a reference}\n",
    "code/lib/a.h": '#include "b.h"\n',
    "code/lib/b.h": "#define SEVEN 7\n",
}


@pytest.fixture
def including(load, tmp_path):
    np.save(tmp_path / "start.npy", np.array([5], np.uint8))
    return load(INCLUDING, files=FILES)


def test_shader_files_includes_and_data_files_are_taken_in(including, executor):
    assert executor.run(again(including)).status == "Pass"


def test_a_binary_becomes_assembly_unless_that_would_mend_it(including, load, executor):
    (module,) = executor.run(including).modules.values()
    too_small_bound = module[:12] + (2).to_bytes(4, "little") + module[16:]
    text = INCLUDING.replace("glsl", "spirv")
    sound, broken = (again(load(text, files={"code/main.comp": each})) for each in (module, too_small_bound))
    assert spvasm.header_version(sound.shaders[0].source) == (1, 3)
    assert executor.run(sound).status == "Pass"
    assert broken.shaders[0].source == too_small_bound


def test_what_only_scripts_could_say_has_keys(write_case, executor):
    script = """
    BUFFER padded DATA_TYPE vec3<float> DATA 1 2 3 END
    BUFFER half DATA_TYPE float16 DATA 1 END
    EXPECT half IDX 0 LT 1.0001
    """
    case = casefiles.load(write_case(script, ".amber"))
    assert all(key in write_yaml(case) for key in ("lenient: true", "padding: zero", "rounded: false"))
    assert contents(again(case)) == contents(case)
    assert executor.run(again(case)).status == "Pass"
