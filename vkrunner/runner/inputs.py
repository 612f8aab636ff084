"""Tells whether a stored result still describes its case, so that no stale one is kept.

`Result.inputs` is two checksums of eight digits: of the case's files, and of the options.
"""

import os
import time
import zlib
from collections.abc import Iterable
from dataclasses import replace

from vkrunner.constants import VERSION
from vkrunner.files import checksum
from vkrunner.model.outcome import Status
from vkrunner.runner.result import Result
from vkrunner.runner.run import Run

_DIGITS = 8


def _checksum(*values: object) -> str:
    return f"{zlib.crc32(ascii(values).encode()):08x}"


def _folder(path: str) -> str:
    return os.path.join(os.path.abspath(os.path.dirname(path)), "")


def files_of(result: Result, path: str) -> list[str]:
    """The files that a stored result was made from, if its case is now at `path`."""
    return [path, *(os.path.join(_folder(path), read) for read in result.reads or ())]


class Inputs:
    """Of one driver's run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._started = time.time_ns()
        self._checksums: dict[str, str] = {}
        expectations = run.expectations
        self._options = _checksum(
            VERSION,
            replace(run.pool.settings, icd=None, device=None, evidence=False, timestamps=False),
            run.policy.retries,
            run.policy.allow_flakes,
            expectations.flakes.texts,
            expectations.skips.texts,
        )

    def stamp(self, result: Result) -> Result:
        """The result as it is stored. Without `inputs`, no later run keeps it."""
        if result.reads is None or not result.path:
            return result
        # Relative to the case where they can be, so that they still hold in another checkout.
        reads = {read.removeprefix(_folder(result.path)) for read in result.reads}
        result = result._replace(reads=tuple(sorted(reads - {os.path.basename(result.path)})))
        inputs = self._of_files(result, result.path) + self._of_options(result)
        return result if self._changed(files_of(result, result.path)) else result._replace(inputs=inputs)

    def same_files(self, result: Result, path: str) -> bool:
        """Whether the case at `path` is the one that gave a stored result, and so reads the same files."""
        return result.inputs[:_DIGITS] == self._of_files(result, path)

    def still_holds(self, result: Result, path: str) -> bool:
        return self.same_files(result, path) and result.inputs[_DIGITS:] == self._of_options(result)

    def _changed(self, paths: Iterable[str]) -> bool:
        """A file that was saved during the run may no longer hold what the case read."""
        return any(os.path.exists(path) and os.stat(path).st_ctime_ns > self._started for path in paths)

    def _of_files(self, result: Result, path: str) -> str:
        files = files_of(result, path)
        for file in files:
            if file not in self._checksums:
                self._checksums[file] = checksum(file)
        # From another folder, a case that reaches outside its own may reach other files.
        place = _folder(path) if any(map(os.path.isabs, result.reads or ())) else ""
        return _checksum(place, self._run.reading, *(self._checksums[file] for file in files))

    def _of_options(self, result: Result) -> str:
        timeout = self._run.pool.timeout if result.status == Status.TIMEOUT else None
        return _checksum(self._options, str(self._run.expectations.listed(result.name)), timeout)
