"""What the shipped baselines and lists of flakes name exists in the built-in suite."""

import re
from pathlib import Path

import pytest

from vkrunner.suite.discovery import builtin_suite, discover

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
