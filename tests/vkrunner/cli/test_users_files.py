"""A file that vkrunner did not write is replaced only if it is named as the output, and an input never."""

import shutil
from pathlib import Path

import pytest


def contents(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.parts[0] != "cache")
    return {str(path): path.read_bytes() for path in files}


def refuses(suite, *arguments):
    """Whether a command ends with one line of error, and every file as it was."""
    before = contents()
    done = suite.command(*arguments)
    return (done.returncode, done.stderr.count("\n"), contents()) == (2, 1, before)


@pytest.mark.parametrize("name", ["index.html", "results.csv", "results.jsonl"])
def test_a_report_does_not_replace_a_file_of_the_users(suite, name):
    suite.write(good="pass")
    Path("out").mkdir()
    Path("out", name).write_text("mine\n")
    assert refuses(suite, *suite.run_arguments("-o", "out"))


def test_what_the_user_saved_or_edited_among_the_failures_stays(suite):
    suite.write(bad="fail", worse="fail")
    suite.run("-o", "out")
    mine = {
        "out/failures/mine.yaml": b"a",
        "out/failures/bad/mine.npy": b"b",
        "out/failures/worse/main.spv": b"c",
    }
    for name, content in mine.items():
        Path(name).write_bytes(content)
    assert suite.run("-o", "out").returncode == 1
    assert suite.results("evidence") == {"bad": "failures/bad", "worse": "failures/worse-2"}
    suite.write(bad="pass", worse="pass")
    assert suite.run("-o", "out").returncode == 0
    assert contents("out/failures") == mine


def test_an_input_is_never_replaced(suite):
    suite.write(bad="fail", data=suite.cases["pass"].replace("equals: 7", "equals: {file: seven.bin}"))
    Path("suite/seven.bin").write_bytes(b"\7\0\0\0")
    Path("list.txt").write_text("more.txt\n")
    Path("more.txt").write_text("bad\n")
    suite.run("-o", "out")
    for options in (
        ["-o", "out", "--baseline", "out/failures.csv"],
        ["--baseline", "out/failures.csv", "--results", "out/../out/failures.csv"],
        ["--caselist", "list.txt", "--results", "more.txt"],
        ["--results", "suite/seven.bin"],
        ["-o", "out", "--results", "out/drivers.csv"],
    ):
        assert refuses(suite, *suite.run_arguments(*options)), options
    assert refuses(suite, "merge", "out", "-o", "out")
    assert refuses(suite, "deqp", "suite", "--driver", suite.driver, "--deqp-log-filename", "suite/seven.bin")


def test_evidence_that_a_case_reads_is_not_cleared(suite):
    suite.write(bad="fail")
    suite.run("-o", "out")
    reads_it = "equals: {file: ../out/failures/bad/out.1.actual.npy}"
    suite.write(bad="pass", frozen=suite.cases["pass"].replace("equals: 7", reads_it))
    assert [suite.run("-o", "out").returncode for _ in range(2)] == [0, 0]
    assert list(contents("out/failures")) == ["out/failures/bad/out.1.actual.npy"]


def test_a_folder_that_lost_its_hidden_files_can_be_used_again(suite):
    suite.write(bad="fail")
    suite.run("-o", "out")
    shutil.copytree("out", "downloaded", ignore=shutil.ignore_patterns(".*"))
    assert suite.run("-o", "downloaded").returncode == 1


def test_the_log_of_a_real_deqp_is_not_replaced_unless_it_is_named(suite):
    suite.write(good="pass")
    Path("TestResults.qpa").write_text("#sessionInfo releaseName git-1234\n")
    command = ["deqp", "suite", "--driver", suite.driver]
    assert refuses(suite, *command)
    assert suite.command(*command, "--deqp-log-filename=TestResults.qpa").returncode == 0
    assert suite.command(*command).returncode == 0
