"""Recognizes vkrunner's files in a report folder that has no record of them.

0.1.0 kept no record, and services that store a CI job's files often leave out hidden ones. A file
that cannot be shown to be ours counts as the user's.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from vkrunner.errors import SetupError
from vkrunner.reports import journal
from vkrunner.reports.comparison import Comparison
from vkrunner.reports.tables import csv_files
from vkrunner.runner.file_names import (
    DETAILS,
    DRIVER_LOG,
    EVIDENCE,
    JOURNAL,
    MESSAGE,
    REPEAT_SCRIPT,
    evidence_folder,
    file_name,
)

_OLD_MARK = f"{EVIDENCE}/.vkrunner"  # an empty file that 0.1.0 made as a run began
_SIGNATURES = {"index.html": b"<title>vkrunner</title>\n<style>", "junit.xml": b'<testsuites name="vkrunner"'}
_CHECK_FILES = ("expected.npy", "actual.npy", "expected.png", "actual.png", "difference.png")


def our_files(folder: Path) -> Iterator[Path]:
    """Apart from the JSON lines, which say themselves what they are."""
    try:
        run = journal.read(str(folder / JOURNAL))
    except SetupError:
        return
    if not run.headers:
        return
    yield folder / _OLD_MARK
    for name, text in csv_files(run.results, Comparison(run.results)).items():
        content = text.encode(errors="backslashreplace")
        if _start_of(folder / name, len(content) + 1) == content:
            yield folder / name
    for name, signature in _SIGNATURES.items():
        if signature in (_start_of(folder / name, 300) or b""):
            yield folder / name
    in_place = _was_written_here(folder, run)
    for result in run.results:
        if result.evidence:
            yield from _evidence(folder / evidence_folder(result.key), in_place)


def _start_of(path: Path, size: int) -> bytes | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return None


def _was_written_here(folder: Path, run: journal.Journal) -> bool:
    """Then the times of its files show the order in which they were written. Those of a copy do not."""
    with suppress(OSError, ValueError):
        started = datetime.fromisoformat(run.headers[0]["run"].rpartition("-")[0]).timestamp()
        return abs((folder / _OLD_MARK).stat().st_ctime - started) < 10
    return False


def _evidence(place: Path, in_place: bool) -> Iterator[Path]:
    yield from (place / name for name in (MESSAGE, DRIVER_LOG, REPEAT_SCRIPT, DETAILS))
    with suppress(OSError, ValueError, KeyError, TypeError):
        details = json.loads((place / DETAILS).read_bytes())
        yield from (place / f"{file_name(shader['name'])}.spv" for shader in details["shaders"])
        for number, mismatch in enumerate(details["mismatches"], 1):
            stem = file_name(mismatch["resource"])
            yield place / f"{stem}.npy"
            yield from (place / f"{stem}.{number}.{ending}" for ending in _CHECK_FILES)
    # Nothing lists the other resources. 0.1.0 wrote them into a new folder, before the script.
    with suppress(OSError):
        finished = (place / REPEAT_SCRIPT).stat().st_ctime_ns
        for path in place.iterdir():
            if in_place and path.suffix in (".npy", ".spv") and path.stat().st_ctime_ns <= finished:
                yield path
