"""Remembers which cases failed when they last ran, for `--rerun-failed`."""

import json
import os
from collections.abc import Collection, Iterable
from contextlib import suppress

from vkrunner.errors import SetupError
from vkrunner.files import replace_file
from vkrunner.runner.discovery import Entry


def _path() -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "vkrunner", "failures.json")


def _read() -> set[tuple[str, str]]:
    with suppress(OSError, ValueError, TypeError), open(_path(), "rb") as file:
        return {(path, variant) for path, variant in json.load(file)}
    return set()


def _identity(entry: Entry) -> tuple[str, str]:
    """Not its name, which depends on the paths given."""
    return os.path.abspath(entry.path), entry.variant


def last_failures(entries: Iterable[Entry]) -> set[str]:
    failures = _read()
    return {entry.name for entry in entries if _identity(entry) in failures}


def remember(ran: Iterable[Entry], failed: Collection[str]) -> None:
    """A convenience, so a home folder that cannot be written does not fail the run."""
    before = _read()
    if not before and not failed:
        return
    after = set(before)
    for entry in ran:
        (after.add if entry.name in failed else after.discard)(_identity(entry))
    if after != before:
        with suppress(OSError, SetupError):
            os.makedirs(os.path.dirname(_path()), exist_ok=True)
            replace_file(_path(), [json.dumps([each for each in after if os.path.exists(each[0])])])
