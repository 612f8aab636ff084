"""A loaded case can be compared, pickled and edited."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from vkrunner import casefiles
from vkrunner.data.values import CHUNK, Raw
from vkrunner.model.memory import initial_bytes

SAMPLES = sorted((Path(__file__).parent / "yaml" / "samples").glob("*.yaml"))

LARGE = f"""
buffers:
  a: {{type: f32, count: {3 * CHUNK}, init: {{cycle: [1, nan, 3]}}}}
  b: {{type: f32, count: {3 * CHUNK}, init: a + i}}
steps:
  - write: {{to: b, values: 2 * a}}
  - expect: {{of: b, equals: a + a, abs: i, where: b > 5}}
"""
AMBER = """
BUFFER a DATA_TYPE float SIZE 9 SERIES_FROM 0.5 INC_BY 2
BUFFER b DATA_TYPE float SIZE 9 FILL nan
COPY a TO b
EXPECT b IDX 4 EQ 2.5
"""
VKSCRIPT = """
[vertex shader passthrough]
[test]
ssbo 0 subdata vec3 0 1 2 3
clear
draw rect 0 0 1 1
probe ssbo float 0 4 == 2
probe all rgb 0 0 0
"""


@pytest.mark.parametrize(
    ("text", "suffix"),
    [
        *((path.read_text(), ".yaml") for path in SAMPLES),
        (LARGE, ".yaml"),
        (AMBER, ".amber"),
        (VKSCRIPT, ".vkscript"),
    ],
    ids=[*(path.stem for path in SAMPLES), "large", "amber", "vkscript"],
)
def test_loads_and_copies_are_equal(write_case, text, suffix):
    path = write_case(text, suffix)
    case = casefiles.load(path)
    contents = {name: initial_bytes(resource) for name, resource in case.resources.items()}
    for other in (casefiles.load(path), pickle.loads(pickle.dumps(case))):
        assert other == case
        assert list(map(hash, other.steps)) == list(map(hash, case.steps))
        for name, resource in other.resources.items():
            assert np.array_equal(initial_bytes(resource), contents[name])


@pytest.mark.parametrize(
    "change", [("nan", "2"), ("a + a", "a * 2"), ("b > 5", "b > 6"), ("abs: i", "abs: 1")]
)
def test_a_changed_file_is_another_case(tmp_path, change):
    path = tmp_path / "case.yaml"
    path.write_text(LARGE)
    case = casefiles.load(path)
    path.write_text(LARGE.replace(*change))
    assert casefiles.load(path) != case


def test_a_pickle_holds_the_expression_and_not_its_values(write_case):
    case = casefiles.load(write_case(LARGE, ".yaml"))
    initial_bytes(case.resources["b"])
    assert len(pickle.dumps(case)) < 5000


def test_a_case_is_edited_with_replace(write_case):
    case = casefiles.load(write_case(AMBER, ".amber"))
    ones = replace(case.resources["a"], content=Raw(np.ones(9, np.float32)))
    edited = replace(case, resources={**case.resources, "a": ones})
    assert edited != case
    assert initial_bytes(edited.resources["a"]).view(np.float32).tolist() == [1] * 9
