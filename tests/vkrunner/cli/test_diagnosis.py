"""A diagnosis reaches every report, and never changes or costs a result."""

import os
import resource
import signal
import sys
from pathlib import Path

import pytest

import vkrunner
from vkrunner.model.outcome import Status
from vkrunner.runner.discovery import Entry
from vkrunner.runner.jobs import Diagnose, Reading
from vkrunner.runner.protocol import Reply

DIVIDES_BY_ZERO = """\
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = 7u / word; }
buffers: {data: {type: u32, init: [0]}}
steps:
  - dispatch: {groups: [1], bind: {0: data}}
  - expect: {of: data, equals: 1234}
"""


def faults(suite):
    return {name: found and found["fault"] for name, found in suite.results("diagnosis").items()}


def test_each_unexpected_failure_has_one_in_every_report(suite):
    suite.write(good="pass", wrong="fail", known="fail", broken="error", undefined=DIVIDES_BY_ZERO)
    Path("baseline.csv").write_text("known,Fail\n")
    said = suite.run("-o", "out", "--baseline", "baseline.csv").stdout
    expected = {"good": None, "wrong": "expectation", "known": None, "broken": None, "undefined": "undefined"}
    assert (faults(suite), suite.results()["undefined"]) == (expected, "Fail")
    suite.command("merge", "out", "-o", "merged")
    suite.command("deqp", "suite", "--driver", suite.driver, "-n", "undefined")
    files = [
        "merged/junit.xml",
        "merged/index.html",
        "merged/failures/undefined/message.txt",
        "TestResults.qpa",
    ]
    message = suite.results("diagnosis")["undefined"]["message"].splitlines()[0]
    assert "suite/undefined.yaml:6" in message
    assert [message in text for text in (said, *(Path(file).read_text() for file in files))] == [True] * 5
    suite.run("--no-diagnosis", "--case", "wrong")
    assert faults(suite) == {"wrong": None}


def test_a_result_in_python_has_one(suite):
    suite.write(wrong="fail")
    for seconds, fault in ((10, vkrunner.Fault.EXPECTATION), (0, None)):
        with vkrunner.Device(suite.driver, diagnosis_seconds=seconds) as device:
            (result,) = device.run("suite")
        assert (result.diagnosis and result.diagnosis.fault) == fault


def test_the_driver_is_not_blamed_for_what_a_filter_did(suite):
    suite.write(good="pass")
    Path("spoil.py").write_text(
        "import sys, spvasm\n"
        "text = spvasm.disassemble(open(sys.argv[1], 'rb').read()).replace('%uint 7', '%uint 9')\n"
        "open(sys.argv[2], 'wb').write(spvasm.assemble(text, target_env='vulkan1.1'))\n"
    )
    suite.run("--retries=0", "--filter-modules", f"{sys.executable} spoil.py {{in}} {{out}}")
    assert (suite.results(), faults(suite)) == ({"good": "Fail"}, {"good": "unknown"})
    assert "--filter-modules" in suite.results("diagnosis")["good"]["message"]


@pytest.mark.parametrize(("limit", "fault"), [(resource.RLIM_INFINITY, "driver"), (1 << 40, "unknown")])
def test_a_crash_under_a_limit_is_not_held_against_the_driver(suite, executor, limit, fault):
    suite.write(a="pass")
    job = Diagnose(Entry("a", "suite/a.yaml"), Reading(), Reply(Status.CRASH, "died of SIGBUS", 0), 10)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
    try:
        assert job.perform(executor).fault == fault
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_one_that_runs_out_of_time_gives_no_answer(suite):
    suite.write(slow="hang")
    suite.run("--timeout=0.5", "--retries=0", "--diagnosis-seconds=0.2")
    assert (suite.results(), faults(suite)) == ({"slow": "Timeout"}, {"slow": "unknown"})


def test_one_that_crashes_costs_no_result(suite):
    suite.write(a="hang", b="pass")
    process = suite.start(*suite.run_arguments("-j1", "--retries=0", "--diagnosis-seconds=100"))
    first = suite.stuck_worker(process.pid)
    os.kill(first, signal.SIGSEGV)

    def is_interpreting(pid):
        return pid != first and sum(int(ticks) for ticks in suite.stat(pid)[11:12]) > 150

    os.kill(
        suite.until(lambda: next(filter(is_interpreting, suite.children(process.pid)), None)), signal.SIGBUS
    )
    assert process.wait(60) == 1
    assert (suite.results(), faults(suite)) == ({"a": "Crash", "b": "Pass"}, {"a": "unknown", "b": None})
    assert ("SIGSEGV" in suite.results("message")["a"], "SIGBUS" in str(suite.results("diagnosis"))) == (
        True,
        True,
    )
