"""Baselines and known flakes, in deqp-runner's formats."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Literal

from spvasm.records import record
from vkrunner.backends.vulkan.drivers import version_of
from vkrunner.errors import SetupError
from vkrunner.files import replace_file
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo
from vkrunner.runner import lists
from vkrunner.runner.discovery import builtin_suite
from vkrunner.runner.result import PLAIN, SUCCESSFUL, Result, Verdict, qualified

_FLAKES = ".flakes.txt"
_FAILURES = (Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT)

# What a baseline's line expects. `Fail` stands for a known bug of the driver, and does not excuse a case that
# is itself broken. Only the word `Error` does.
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

# A line's name, which may be quoted, with its comma; then its word. The notes come after.
_NAME_AND_WORD = re.compile(r'^((?:"(?:[^"]|"")*")?[^,]*,\s*)[^,]*')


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
    """The built-in suite's file for a driver: `llvmpipe-22.3.6.csv`, else `llvmpipe-22.3.csv`, and so on.

    A list of flakes excuses any failure, so it holds only for the versions that its name gives.
    """
    driver = re.split(r"\W", device.driver.lower())[0]
    numbers = [str(number) for number in version_of(device)]
    least = 1 if numbers and suffix == _FLAKES else 0
    for length in reversed(range(least, len(numbers) + 1)):
        stem = "-".join(filter(None, [driver, ".".join(numbers[:length])]))
        path = os.path.join(builtin_suite(), "baselines", stem + suffix)
        if os.path.isfile(path):
            return path
    return None


@record(frozen=True)
class Expectations:
    """What is expected of one driver."""

    baseline: Mapping[str, Listed] = field(default_factory=dict)
    flakes: lists.Patterns = field(default_factory=lists.Patterns)
    skips: lists.Patterns = field(default_factory=lists.Patterns)
    labels: Sequence[str] = ()  # those of the driver's labels that the baseline's lines use

    def for_labels(self, labels: Sequence[str]) -> "Expectations":
        """For a driver that goes by these labels. A line under an earlier one wins."""
        used = {key.partition("/")[0] for key in self.baseline if "/" in key}
        return replace(self, labels=[label for label in dict.fromkeys(labels) if label in used])

    def with_shipped(self, device: DeviceInfo) -> tuple["Expectations", list[str]]:
        """With what the built-in suite knows of a driver, and the files that say it."""
        baseline, flakes = shipped(device, ".csv"), shipped(device, _FLAKES)
        known = replace(
            self,
            baseline=read_baseline(baseline) if baseline else self.baseline,
            flakes=lists.Patterns([*self.flakes.paths, flakes]) if flakes else self.flakes,
        )
        return known, [path for path in (baseline, flakes) if path]

    def keys_for(self, name: str) -> list[str]:
        """The baseline's keys that apply to a case. The first one decides."""
        keys = (qualified(label, name) for label in (*self.labels, ""))
        return [key for key in keys if key in self.baseline]

    def listed(self, name: str) -> Listed | None:
        keys = self.keys_for(name)
        return self.baseline[keys[0]] if keys else None

    def judge(self, name: str, status: Status, may_flake: bool = True) -> Verdict:
        verdict, listed = PLAIN[status], self.listed(name)
        if status == Status.ERROR:  # It is broken every time, so it is no flake either.
            return Verdict.EXPECTED_FAIL if listed == Status.ERROR else verdict
        if listed:
            verdict = _AGAINST_BASELINE.get((verdict, listed), verdict)
        if verdict not in SUCCESSFUL and may_flake and self.flakes.find(name):
            return Verdict.KNOWN_FLAKE
        return verdict


class BaselineUpdate:
    """Rewrites the lines that a run proved wrong. Comments, notes and cases that did not run stay."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._changes: dict[str, Listed | None] = {}  # None removes the line

    @staticmethod
    def can_accept(result: Result) -> bool:
        """No line makes a flake or a missing case expected."""
        return result.verdict not in (Verdict.MISSING, Verdict.FLAKE)

    def add(self, result: Result, expectations: Expectations, label: str = "") -> None:
        """`label` is that of the lines to write. It is empty if a line need not name its driver."""
        if result.ok or not self.can_accept(result):
            return
        now: Listed = Status.ERROR if result.is_broken else PLAIN[result.status]
        keys = expectations.keys_for(result.name)
        # A bare name is shared by all drivers, so one driver overrides it and does not change it.
        own = [key for key in keys if key != result.name or not label]
        key = own[0] if own else qualified(label, result.name)
        self._changes[key] = None if now in SUCCESSFUL and keys == [key] else now

    def write(self) -> int:
        """Returns how many cases changed."""
        old = lists.read_lines(self._path) if os.path.exists(self._path) else []
        new = dict(enumerate(old))
        added = dict(self._changes)
        for where, line in lists.meaningful(self._path, old):
            key = lists.fields(line, where)[0]
            if key not in added:
                continue
            if (word := added.pop(key)) is None:
                del new[where.line - 1]
            else:
                new[where.line - 1] = _NAME_AND_WORD.sub(rf"\g<1>{word}", line, count=1)
        rest = (f"{lists.quoted(key)},{word}" for key, word in sorted(added.items()) if word)
        replace_file(self._path, (line + "\n" for line in (*new.values(), *rest)))
        return len(self._changes)
