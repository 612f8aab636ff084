"""Tells whether a stored result still describes its case, so that `--resume` keeps no stale one."""

import zlib
from functools import lru_cache
from pathlib import Path

from vkrunner.casefiles.files import read_bytes
from vkrunner.errors import CaseError
from vkrunner.runner.discovery import Entry
from vkrunner.runner.expectations import Expectations


class Inputs:
    """`options` are those that can change a result."""

    def __init__(self, expectations: Expectations, *options: object) -> None:
        self._expectations = expectations
        self._shared = _checksum((*options, expectations.flakes.texts, expectations.skips.texts))

    def of(self, driver: str, entry: Entry) -> str:
        listed = str(self._expectations.listed(driver, entry.name))
        return f"{_of_file(entry.path):08x}{_checksum((self._shared, entry.variant, listed)):08x}"


def _checksum(values: tuple[object, ...]) -> int:
    return zlib.crc32(ascii(values).encode())


@lru_cache(16)  # A file's cases come together.
def _of_file(path: str) -> int:
    try:
        return zlib.crc32(read_bytes(Path(path)))
    except CaseError:
        return 0
