"""The folder of `--output`, which may also hold the user's files.

A hidden file records a checksum of each file that we wrote there. Only a file that still has its
checksum is ever replaced or deleted. Files are written in a hidden folder of drafts, recorded, and then
moved into place, so a run that is killed leaves nothing that is half written or not recorded.
"""

import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Self

from vkrunner.errors import SetupError
from vkrunner.files import Content, checksum, lock, replace_file, write_all, writing
from vkrunner.reports import journal, recognition
from vkrunner.reports.comparison import Comparison
from vkrunner.reports.tables import csv_files
from vkrunner.runner.file_names import EVIDENCE, JOURNAL

_RECORD = ".vkrunner-files"
_DRAFTS = ".vkrunner-drafts"
_RECORD_HEADING = "# What vkrunner wrote in this folder, and may replace.\n"
_PAGE = "index.html"
_REPORTS = ("results.csv", "failures.csv", "drivers.csv", "junit.xml", _PAGE)


class ReportFolder:
    """One run at a time holds a folder, from here until `close`."""

    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.journal = str(self.path / JOURNAL)
        self.drafts = self.path / _DRAFTS
        with writing(path):
            self.path.mkdir(parents=True, exist_ok=True)
            flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
            self._record = os.open(self.path / _RECORD, flags, 0o666)
            lock(self._record, path)
            self._checksums = self._read_record()  # by the path within the folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        shutil.rmtree(self.drafts, ignore_errors=True)
        with suppress(OSError):
            if not os.fstat(self._record).st_size:  # The run never began.
                (self.path / _RECORD).unlink()
        os.close(self._record)

    def _read_record(self) -> dict[str, str]:
        text = os.pread(self._record, os.fstat(self._record).st_size, 0).decode(errors="replace")
        if not text:
            found = recognition.our_files(self.path)
            return {str(path.relative_to(self.path)): checksum(path) for path in found}
        pairs = (line.partition(" ") for line in text.splitlines()[1:])
        return {
            name: value
            for value, _, name in pairs
            if not name.startswith("/") and ".." not in name.split("/")
        }

    def _write_record(self, names: Iterable[str]) -> None:
        write_all(self._record, "".join(f"{self._checksums[name]} {name}\n" for name in names).encode())

    def _is_ours(self, name: str) -> bool:
        path, recorded = self.path / name, self._checksums.get(name)
        return bool(recorded) and not path.is_symlink() and checksum(path) == recorded

    @property
    def has_evidence(self) -> bool:
        return any(os.path.dirname(name).startswith(f"{EVIDENCE}/") for name in self._checksums)

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse the folder if a report would replace one of `inputs`, or a file of the user's."""
        real_inputs = set(map(os.path.realpath, inputs))
        for name in (JOURNAL, *_REPORTS):
            path = self.path / name
            if os.path.realpath(path) in real_inputs:
                raise SetupError(f"{path} is an input of this command: copy it, or choose another --output")
            is_ours = journal.is_journal(str(path)) if name == JOURNAL else self._is_ours(name)
            if os.path.lexists(path) and not is_ours:
                raise SetupError(f"{path} is not as vkrunner wrote it: move it, or choose another --output")

    def clear(self, inputs: Iterable[str], kept_evidence: Collection[str] = ()) -> None:
        """Remove what earlier runs left, so that it cannot pass for this run's if this one is killed."""
        real_inputs = set(map(os.path.realpath, inputs))
        with writing(self.path):
            for name in list(self._checksums):
                path = self.path / name
                folders = Path(name).parents[:-1]  # the innermost first
                is_kept = any(str(each) in kept_evidence for each in folders)
                if is_kept or os.path.realpath(path) in real_inputs:
                    continue
                if self._is_ours(name):
                    path.unlink()
                    with suppress(OSError):  # It still holds something.
                        for folder in folders:
                            (self.path / folder).rmdir()
                del self._checksums[name]
            os.ftruncate(self._record, 0)
            write_all(self._record, _RECORD_HEADING.encode())
            self._write_record(self._checksums)
            shutil.rmtree(self.drafts, ignore_errors=True)
            self.drafts.mkdir()

    def _move_in(self, draft: Path, name: str) -> None:
        if os.path.lexists(self.path / name):
            raise SetupError(f"cannot write {self.path / name}: something else made it during the run")
        self._checksums[name] = checksum(draft)
        self._write_record([name])
        draft.rename(self.path / name)

    def add_evidence(self, place: str) -> str:
        """Move a failure's files in from `place` among the drafts. Returns where they are now.

        That is `place` too, unless a file there has one of their names and another content.
        """

        def is_free(candidate: str) -> bool:
            folder = self.path / candidate
            if not folder.is_dir():
                return not os.path.lexists(folder)
            taken = (name for name in drafts if os.path.lexists(folder / name))
            return all(checksum(folder / name) == checksum(drafts[name]) for name in taken)

        with writing(self.path / place):
            files = filter(Path.is_file, (self.drafts / place).rglob("*"))
            drafts = {file.relative_to(self.drafts / place): file for file in files}
            free = next(filter(is_free, (f"{place}-{n}" if n > 1 else place for n in count(1))))
            for name, draft in drafts.items():
                (self.path / free / name).parent.mkdir(parents=True, exist_ok=True)
                if not os.path.lexists(self.path / free / name):
                    self._move_in(draft, f"{free}/{name}")
        return free

    def write_reports(self) -> Path:
        """Make every report from the folder's JSON lines. Returns the path of the page."""
        from vkrunner.reports import html, junit

        run = journal.read(self.journal)
        run.results.sort(key=lambda result: result.key)
        tally, comparison = run.tally(), Comparison(run.results)
        reports: dict[str, Content] = {
            **csv_files(run.results, comparison),
            "junit.xml": junit.document(run, tally),
            _PAGE: html.page(run, tally, comparison, self.path),
        }
        for name, content in reports.items():
            replace_file(self.drafts / name, content)
            with writing(self.path / name):
                self._move_in(self.drafts / name, name)
        return self.path / _PAGE
