"""Baselines and known flakes, in deqp-runner's formats."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from vkrunner.errors import SetupError
from vkrunner.files import replace_file
from vkrunner.model.outcome import DeviceInfo, Status
from vkrunner.runner import lists
from vkrunner.runner.discovery import builtin_suite
from vkrunner.runner.result import PLAIN, SUCCESSFUL, Result, Verdict, qualified

_FAILURES = (Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT)

# A known failure is the driver's. A broken case tests nothing, so only the word `Error` expects one.
Listed = Verdict | Literal[Status.ERROR]

# A baseline's word → what it expects. Warn and UnexpectedPass are only deqp-runner's.
_WORDS: dict[str, Listed] = {
    **{verdict.value: verdict for verdict in Verdict},
    **{status.value: verdict for status, verdict in PLAIN.items()},
    **dict.fromkeys(
        ["Warn", "UnexpectedPass", "UnexpectedImprovement", "UnexpectedImprovement(Warn)"], Verdict.PASS
    ),
    Verdict.IMPROVED_TO_FAIL: Verdict.FAIL,
    Status.ERROR: Status.ERROR,
}

_IMPROVABLE: tuple[Listed, ...] = (*_FAILURES, Status.ERROR, Verdict.MISSING)

# (what happened, what the baseline says) → the verdict, where it is not simply what happened.
_AGAINST_BASELINE: dict[tuple[Verdict, Listed], Verdict] = {
    **{(failure, failure): Verdict.EXPECTED_FAIL for failure in _FAILURES},
    **{(Verdict.PASS, old): Verdict.IMPROVED_TO_PASS for old in _IMPROVABLE},
    **{(Verdict.SKIP, old): Verdict.IMPROVED_TO_SKIP for old in _IMPROVABLE},
    **{(Verdict.FAIL, old): Verdict.IMPROVED_TO_FAIL for old in (Verdict.CRASH, Verdict.TIMEOUT)},
    **{(new, Verdict.EXPECTED_FAIL): Verdict.EXPECTED_FAIL for new in (Verdict.FAIL, Verdict.CRASH)},
}


def read_baseline(path: str) -> dict[str, Listed]:
    baseline: dict[str, Listed] = {}
    for where, line in lists.meaningful(path, lists.read_lines(path)):
        name, word, *_ = *lists.fields(line, where), ""
        if not name or word not in _WORDS:
            raise SetupError(
                f"expected a name, a comma and Fail, Crash, Timeout or Error, not {line[:200]!r}", where
            )
        if name in baseline:
            raise SetupError(f"{name} is listed twice", where)
        baseline[name] = _WORDS[word]
    return baseline


def shipped(device: DeviceInfo, suffix: str) -> str | None:
    """The built-in suite's file for a driver: `llvmpipe-22.3.6.csv`, else `llvmpipe-22.3.csv`, and so on."""
    driver = re.split(r"\W", device.driver.lower())[0]
    version = re.search(r"\d+(\.\d+)+", device.driver_info)
    numbers = version[0].split(".") if version else []
    for length in range(len(numbers), -1, -1):
        stem = "-".join(filter(None, [driver, ".".join(numbers[:length])]))
        path = os.path.join(builtin_suite(), "baselines", stem + suffix)
        if os.path.isfile(path):
            return path
    return None


@dataclass(frozen=True)
class Expectations:
    baseline: Mapping[str, Listed] = field(default_factory=dict)
    flakes: lists.Patterns = field(default_factory=lists.Patterns)
    skips: lists.Patterns = field(default_factory=lists.Patterns)

    def with_shipped(self, device: DeviceInfo) -> tuple["Expectations", list[str]]:
        """With what the built-in suite knows of a driver, and the files that say it."""
        baseline, flakes = shipped(device, ".csv"), shipped(device, ".flakes.txt")
        known = Expectations(
            read_baseline(baseline) if baseline else self.baseline,
            lists.Patterns([*self.flakes.paths, flakes]) if flakes else self.flakes,
            self.skips,
        )
        return known, [path for path in (baseline, flakes) if path]

    def listed(self, driver: str, name: str) -> Listed | None:
        return self.baseline.get(qualified(driver, name)) or self.baseline.get(name)

    def judge(self, driver: str, name: str, status: Status) -> Verdict:
        verdict, listed = PLAIN[status], self.listed(driver, name)
        if status == Status.ERROR:  # It is broken every time, so it is no flake either.
            return Verdict.EXPECTED_FAIL if listed == Status.ERROR else verdict
        if listed:
            verdict = _AGAINST_BASELINE.get((verdict, listed), verdict)
        if verdict not in SUCCESSFUL and self.flakes.find(name):
            return Verdict.KNOWN_FLAKE
        return verdict


class BaselineUpdate:
    """Rewrites the lines that a run proved wrong. Comments, and cases that did not run, stay."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._changes: dict[str, Listed] = {}

    def add(self, result: Result) -> None:
        if not result.ok and result.verdict != Verdict.MISSING:
            self._changes[result.key] = Status.ERROR if result.is_broken else PLAIN[result.status]

    def write(self) -> int:
        """Returns how many cases changed."""
        old = lists.read_lines(self._path) if os.path.exists(self._path) else []
        named = {
            lists.fields(line, where)[0]: where.line - 1 for where, line in lists.meaningful(self._path, old)
        }
        lines: dict[int, str] = dict(enumerate(old))
        for number, (key, verdict) in enumerate(sorted(self._changes.items()), len(old)):
            # In a run on several drivers, `driver/name,Pass` overrides a line that they all share.
            if verdict not in SUCCESSFUL or key not in named:
                lines[named.get(key, number)] = f"{lists.quoted(key)},{verdict}"
            else:
                del lines[named[key]]
        replace_file(self._path, (line + "\n" for line in lines.values()))
        return len(self._changes)
