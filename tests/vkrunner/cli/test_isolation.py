"""Dead workers, signals and full disks."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest


def start_stuck(suite, *arguments):
    """A run that has finished `a`, is stuck in `b`, and has `c` to `e` to come."""
    suite.write(a="pass", b="hang", c="pass", d="pass", e="pass")
    process = suite.start(*suite.run_arguments("-j1", "--no-diagnosis", *arguments))
    return process, suite.stuck_worker(process.pid)


def test_a_dead_worker_costs_its_case_alone(suite):
    process, worker = start_stuck(suite, "--retries", "0", "-o", "out")
    os.kill(worker, signal.SIGSEGV)
    assert process.wait(60) == 1
    assert suite.results() == {"a": "Pass", "b": "Crash", "c": "Pass", "d": "Pass", "e": "Pass"}
    assert "SIGSEGV" in suite.results("message")["b"]
    assert Path("out/failures/b/main.spv").read_bytes()[:4] == b"\x03\x02\x23\x07"


@pytest.mark.parametrize(
    ("then", "options", "verdict", "status"),
    [
        ("pass", [], "Flake", 1),
        ("pass", ["--baseline", "new.csv", "--update-baseline"], "Flake", 1),
        ("pass", ["--allow-flakes"], "Flake", 0),
        ("fail", ["--allow-flakes"], "Crash", 1),
    ],
)
def test_a_crash_is_a_flake_only_if_the_case_then_works(suite, then, options, verdict, status):
    process, worker = start_stuck(suite, "-o", "out", *options)
    suite.write(b=then)
    os.kill(worker, signal.SIGSEGV)
    assert process.wait(60) == status
    assert (suite.results()["b"], suite.results("verdict")["b"]) == ("Crash", verdict)
    assert suite.command("merge", "out", "-o", "again").returncode == status
    assert f'failures="{status}"' in Path("out/junit.xml").read_text()


# The command, with the layer's complaint about the first device that a worker creates.
FIRST_DEVICE_IS_INVALID = """
from vkrunner.backends.vulkan.backend import VulkanBackend
create, complaints = VulkanBackend._create_device, ["VUID-VkDeviceCreateInfo"]
def create_with_complaint(self, enabled):
    self._instance.layer_errors += [complaints.pop()] if complaints else []
    return create(self, enabled)
VulkanBackend._create_device = create_with_complaint
import vkrunner.__main__
"""


def test_an_error_of_device_creation_is_never_a_flake(suite):
    suite.write(good="pass")
    Path("flakes.txt").write_text("good\n")
    arguments = suite.run_arguments("--allow-flakes", "--flakes", "flakes.txt")
    done = subprocess.run([sys.executable, "-c", FIRST_DEVICE_IS_INVALID, *arguments], capture_output=True)
    assert (done.returncode, suite.results("verdict")) == (1, {"good": "Fail"})
    assert "VUID-VkDeviceCreateInfo" in suite.results("message")["good"]


def test_two_runs_do_not_share_a_folder_or_a_file(suite):
    start_stuck(suite, "-o", "out")
    for options in (["-o", "out"], ["--results", "results.jsonl"]):
        done = suite.command("run", "suite", "--driver", suite.driver, "--case", "c", *options)
        assert (done.returncode, "another run is writing" in done.stderr) == (2, True)
    assert suite.results() == suite.results(path="out/results.jsonl") == {"a": "Pass"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_the_results_and_leaves_no_worker(suite, number):
    process, worker = start_stuck(suite, "-o", "out")
    process.send_signal(number)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (128 + number, "")
    assert f"Stopped by {number.name}: 4 of 5 cases have no result" in out
    assert not suite.stat(worker)
    assert Path("out/results.csv").read_text().startswith("a,Pass,")
    assert 'errors="1"' in Path("out/junit.xml").read_text()


def test_a_killed_run_leaves_no_worker_and_resumes(suite):
    process, worker = start_stuck(suite, "-o", "out")
    process.kill()
    suite.until(lambda: not suite.stat(worker))
    assert suite.results() == {"a": "Pass"}
    with open("out/results.jsonl", "a") as journal:
        journal.write('{"name": "b", "sta')
    suite.write(b="pass")
    seconds = suite.results("seconds")["a"]
    assert suite.run("-o", "out", "--resume").returncode == 0
    assert suite.results("seconds")["a"] == seconds
    assert suite.results() == suite.results(path="out/results.jsonl") == dict.fromkeys("abcde", "Pass")
    assert 'tests="5" failures="0" errors="0"' in Path("out/junit.xml").read_text()


def test_a_failure_is_recorded_before_the_next_case_begins(suite):
    suite.write(a="fail", b="hang", c="pass", d="pass")
    suite.stuck_worker(suite.start(*suite.run_arguments("-j1")).pid)
    assert suite.results() == {"a": "Fail"}


def test_a_run_does_not_resume_on_another_device(suite):
    suite.write(a="pass")
    suite.run()
    journal = Path("results.jsonl")
    journal.write_text(journal.read_text().replace('"driver_info": "', '"driver_info": "older '))
    done = suite.run("--resume")
    assert (done.returncode, "cannot resume" in done.stderr) == (2, True)


def test_a_resumed_run_keeps_no_result_that_is_out_of_date(suite):
    suite.write(edited="pass", known="fail", removed="pass", same="pass")
    Path("baseline.csv").write_text("known,Fail\n")
    Path("list.txt").write_text("edited\nknown\nremoved\nsame\n")
    assert suite.run("--caselist", "list.txt", "--baseline", "baseline.csv").returncode == 0
    seconds = suite.results("seconds")["same"]
    suite.write(edited="fail")
    Path("suite/removed.yaml").unlink()
    assert suite.run("--caselist", "list.txt", "--resume").returncode == 1
    verdicts = {"edited": "Fail", "known": "Fail", "removed": "Missing", "same": "Pass"}
    assert (suite.results("verdict"), suite.results("seconds")["same"]) == (verdicts, seconds)
    suite.run("--resume", "--target-env", "vulkan1.0")
    assert suite.results()["same"] == "Error"


def test_a_closed_pipe_stops_the_run(suite):
    suite.write(a="pass", b="hang")
    reader, writer = os.pipe()
    os.close(reader)
    done = suite.run("-o", "out", stdout=writer)
    listed = suite.command("list", "suite", stdout=writer)
    os.close(writer)
    assert (done.returncode, "Broken pipe" in done.stderr) == (141, True)
    assert Path("out/index.html").exists()
    assert (listed.returncode, listed.stderr) == (141, "")


def test_a_disk_that_fills_stops_the_run_which_then_resumes(suite):
    process, worker = start_stuck(suite, "--retries", "0")
    room = os.path.getsize("results.jsonl") + 20
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
    os.kill(worker, signal.SIGSEGV)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, err) == (2, "vkrunner: cannot write results.jsonl: File too large\n")
    assert "1 Pass, 1 Crash" in out
    suite.write(b="pass")
    assert "Resuming after 1 results" in suite.run("--resume", "--retries", "0").stdout
    assert suite.results() == dict.fromkeys("abcde", "Pass")
