"""What users stored with an earlier release still opens.

Release 0.1.0 wrote the files in that folder with `convert`, `--output`, `--results` and
`--update-baseline`. Only the paths in `repeat.sh` were changed afterwards.
"""

import re
import shutil
from pathlib import Path

import pytest

from vkrunner.reports.journal import new_run_id

STATUSES = {"converted": "Pass", "script": "Pass", "halve_0": "Pass", "halve_1": "Fail"}


@pytest.fixture(autouse=True)
def _stored_files(suite):
    shutil.copytree(Path(__file__).with_name("0.1.0"), suite.folder, dirs_exist_ok=True)


def test_cases_keep_their_statuses(suite):
    suite.run()
    assert suite.results() == STATUSES


def test_a_baseline_holds(suite):
    assert suite.command("run", "suite", "--driver", "lavapipe", "--baseline", "baseline.csv").returncode == 0


def test_results_and_their_evidence_can_be_merged(suite):
    assert suite.command("merge", "report", "-o", "merged").returncode == 1
    for name in ("results.csv", "failures.csv", "failures/halve_1/pairs.npy"):
        assert Path("merged", name).read_bytes() == Path("report", name).read_bytes()
    assert "8 cases: 6 Pass, 2 Fail" in suite.command("merge", "two_drivers.jsonl", "-o", "two").stdout


def test_a_report_folder_can_be_used_again(suite):
    Path("report/failures/halve_1/mine.npy").write_text("mine")
    assert suite.run("-o", "report").returncode == 1
    assert suite.results(path="report/results.jsonl") == STATUSES
    assert Path("report", suite.results("evidence")["halve_1"], "case.yaml").exists()
    assert suite.run("-o", "report", "--exclude", "halve_1").returncode == 0
    assert not Path("report/failures/halve_1/message.txt").exists()
    assert Path("report/failures/halve_1/mine.npy").read_text() == "mine"


def test_a_folder_that_was_never_copied_is_cleared_of_every_old_file(suite):
    journal = Path("report/results.jsonl")
    journal.write_text(re.sub(r'(?<="run": ")[^"]*', new_run_id(), journal.read_text()))
    Path("report/failures/halve_1/repeat.sh").touch()  # It was written last.
    assert suite.run("-o", "report", "--exclude", "halve_1").returncode == 0
    assert not Path("report/failures/halve_1").exists()


def test_an_old_flake_keeps_its_meaning(suite):
    journal = Path("report/results.jsonl")
    journal.write_text(journal.read_text().replace('"verdict": "Fail"', '"verdict": "Flake"'))
    assert suite.command("merge", "report", "-o", "merged").returncode == 0
