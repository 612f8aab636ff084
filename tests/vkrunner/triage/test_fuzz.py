from collections import Counter
from pathlib import Path

import pytest

from vkrunner.execute import Executor
from vkrunner.model.outcome import Status
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.triage.fuzz.cases import Generate
from vkrunner.triage.fuzz.findings import Finding
from vkrunner.triage.reduce.oracle import DriverFailure, Failing


@pytest.fixture(scope="module")
def reference():
    return Executor(Settings("reference", behaviour=Behaviour(strict_stores=True)))


def generate(executor, number, suspects=()):
    return Generate(0, number, Counter(dict(suspects))).perform(executor).candidate


def test_programs_are_defined_and_seeded(reference):
    cases = [generate(reference, number) for number in range(12)]
    assert [reference.run(case).message for case in cases] == [""] * len(cases)
    assert {case.shaders[0].language for case in cases} == {"glsl", "spirv"}
    assert generate(reference, 3) == cases[3] != cases[4]


def test_what_found_a_bug_becomes_rare(reference):
    def with_switch(**suspects):
        cases = (generate(reference, number, {"pointers": 10**9, **suspects}) for number in range(20))
        return sum("switch" in case.shaders[0].source for case in cases)

    assert with_switch(switch=100) < 2 < with_switch()


def test_duplicates_share_their_symptom_and_most_traits():
    def finding(symptom, *traits):
        return Finding(Failing(None, None, None, DriverFailure(Status.FAIL, symptom, "")), frozenset(traits))

    known = finding("wrong values", "Loop", "Switch")
    assert finding("wrong values", "Loop", "Switch", "UDiv").is_like(known)
    assert not finding("wrong values", "Loop", "UDiv").is_like(known)
    assert not finding("died", "Loop", "Switch").is_like(known)
    assert finding("died", "Ldexp", "Narrow", "Loop", "UDiv").is_like(
        finding("died", "Ldexp", "Narrow", "Cos")
    )


def test_a_bug_leaves_a_case_that_runs(suite, spoilt):
    Path("found").mkdir()
    Path("found/notes.txt").write_text("mine")
    process = suite.start("fuzz", "--seconds", "600", "--seed", "1", "--output", "found", "-j", "1", *spoilt)
    assert process.stdout.readline().endswith("; seed 1\n")
    suite.until(lambda: len(Path("runs").read_text()) > 5 if Path("runs").exists() else False)
    process.terminate()
    assert "bugs: 1," in process.communicate()[0]
    assert Path("found/notes.txt").read_text() == "mine"
    assert suite.command("run", "found", *spoilt).returncode == 1
    assert suite.command("run", "found", "--driver", "reference").returncode == 0
