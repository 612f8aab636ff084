"""Remembers how cases ended on each driver, for a `--rerun-failed` that has no results to read.

The file has a line of JSON for each run and driver. A run only appends to it, which is quick, and
safe beside other runs.
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from vkrunner.errors import SetupError
from vkrunner.files import replace_file
from vkrunner.model.settings import Settings
from vkrunner.runner.discovery import Entry

_SHORTEN_AT = 4 << 20  # bytes

# (driver, path, variant) → whether the result was as expected. A name would depend on the paths given.
_History = dict[tuple[str, str, str], bool]


def _path() -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(cache, "vkrunner", "history.jsonl")


def _driver(settings: Settings) -> str:
    return f"{settings.icd} {settings.device}"


def _read() -> _History:
    history: _History = {}
    with suppress(OSError), open(_path(), "rb") as file:
        for line in file:
            with suppress(ValueError, TypeError, AttributeError):
                driver, files = json.loads(line)
                for path, variants in files.items():
                    history.update({(driver, path, variant): ok for variant, ok in variants.items()})
    return history


def _lines(history: _History) -> str:
    drivers: dict[str, dict[str, dict[str, bool]]] = {}
    for (driver, path, variant), ok in history.items():
        drivers.setdefault(driver, {}).setdefault(path, {})[variant] = ok
    return "".join(json.dumps(each) + "\n" for each in drivers.items())


def unsettled(entries: Iterable[Entry], drivers: Sequence[Settings] | None) -> set[str]:
    """The cases that failed when they last ran on one of `drivers`, or that have never run on it.

    None stands for whichever drivers a case has run on.
    """
    history = _read()
    names = {key[0] for key in history} if drivers is None else set(map(_driver, drivers))

    def is_settled(entry: Entry) -> bool:
        last = {history.get((name, os.path.abspath(entry.path), entry.variant)) for name in names}
        return last == {True} or (drivers is None and last == {True, None})

    return {entry.name for entry in entries if not is_settled(entry)}


def remember(settings: Settings, outcomes: Mapping[Entry, bool]) -> None:
    """A convenience, so a home folder that cannot be written does not fail the run."""
    driver, path = _driver(settings), _path()
    news = {(driver, os.path.abspath(entry.path), entry.variant): ok for entry, ok in outcomes.items()}
    with suppress(OSError, SetupError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab", buffering=0) as file:
            file.write(_lines(news).encode())
        if os.path.getsize(path) > _SHORTEN_AT:
            replace_file(path, _lines({key: ok for key, ok in _read().items() if os.path.exists(key[1])}))
