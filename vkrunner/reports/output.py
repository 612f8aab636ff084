"""The folder of `--output`."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from vkrunner.errors import SetupError
from vkrunner.files import replace_file, writing
from vkrunner.reports import journal
from vkrunner.reports.comparison import Comparison
from vkrunner.runner.files import DRIVER_LOG, EVIDENCE, REPEAT_SCRIPT
from vkrunner.runner.lists import quoted
from vkrunner.runner.result import Result

JOURNAL = "results.jsonl"
_REPORTS = ("results.csv", "failures.csv", "drivers.csv", "junit.xml", "index.html")
_MARK = ".vkrunner"  # in a folder of evidence, which is therefore ours to delete


def prepare(folder: str, keep_evidence: bool = False) -> None:
    """Remove an earlier run's reports: if this run is killed, they must not pass for its own."""
    evidence = Path(folder, EVIDENCE)
    with writing(folder):
        os.makedirs(folder, exist_ok=True)
        if (evidence / _MARK).exists():
            if not keep_evidence:
                shutil.rmtree(evidence)
        elif evidence.exists() and any(evidence.iterdir()):
            raise SetupError(f"{evidence} holds files that are not vkrunner's; choose another --output")
        evidence.mkdir(exist_ok=True)
        (evidence / _MARK).touch()
        for name in _REPORTS:
            Path(folder, name).unlink(missing_ok=True)


def save_failure(folder: str, result: Result, command: list[str]) -> None:
    """The supervisor's part of the evidence. The worker leaves the modules and the buffers."""
    place = Path(folder, result.evidence)
    files = {
        "message.txt": f"{result.key}: {result.status}\n{result.message}\n",
        DRIVER_LOG: result.log,
        REPEAT_SCRIPT: f'#!/bin/sh\n{shlex.join(command)} "$@"\n',
    }
    with writing(str(place)):
        place.mkdir(exist_ok=True)
        for name, text in files.items():
            (place / name).write_text(text, "utf-8", "surrogateescape")
        (place / REPEAT_SCRIPT).chmod(0o755)


def _csv(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    return (",".join(map(quoted, row)) + "\n" for row in rows)


def write_reports(folder: str) -> str:
    """Make every report from the folder's JSON lines. Returns the path of the page."""
    from vkrunner.reports import html, junit

    run = journal.read(os.path.join(folder, JOURNAL))
    run.results.sort(key=lambda result: result.key)
    tally, comparison = run.tally(), Comparison(run.results)
    reports = {
        "results.csv": _csv((each.key, each.verdict, f"{each.seconds:.6f}") for each in run.results),
        "failures.csv": _csv(
            (each.key, each.status if each.is_broken else each.verdict) for each in run.results if not each.ok
        ),
        "junit.xml": junit.document(run, tally),
        "index.html": html.page(run, tally, comparison, Path(folder)),
    }
    if comparison.drivers:
        reports["drivers.csv"] = _csv([["case", *comparison.drivers], *comparison.rows()])
    for name, pieces in reports.items():
        replace_file(os.path.join(folder, name), pieces)
    return os.path.join(folder, "index.html")
