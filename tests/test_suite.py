"""The built-in suite: what its baselines and lists of flakes name exists, and a family of it runs."""

import re
from pathlib import Path

import pytest

from vkrunner import casefiles
from vkrunner.model.outcome import Status
from vkrunner.runner.discovery import builtin_suite, discover

BASELINES = Path(builtin_suite(), "baselines")


@pytest.fixture(scope="module")
def names():
    return {entry.name for entry in discover([])}


def entries(path):
    lines = [line for line in path.read_text().splitlines() if line and not line.startswith("#")]
    assert lines
    return lines


@pytest.mark.parametrize("path", sorted(BASELINES.glob("*.csv")), ids=lambda path: path.name)
def test_baselines_name_cases(path, names):
    assert {line.partition(",")[0] for line in entries(path)} - names == set()


@pytest.mark.parametrize("path", sorted(BASELINES.glob("*.flakes.txt")), ids=lambda path: path.name)
def test_flakes_match_cases(path, names):
    assert [line for line in entries(path) if not any(map(re.compile(line).search, names))] == []


def test_pointer_parameter_cases(executor):
    statuses = {
        (path.parts[-3], path.stem + variant): executor.run(casefiles.load(path, variant)).status
        for path in Path(builtin_suite(), "spirv_assembly/instruction").glob("*/pointer_parameter/*.yaml")
        for variant in casefiles.variants(path)
    }
    assert len(statuses) == 25
    assert set(statuses.values()) <= {Status.PASS, Status.NOT_SUPPORTED}
    assert (
        statuses["graphics", "global_to_param_frag"] == statuses["compute", "param_to_param"] == Status.PASS
    )
