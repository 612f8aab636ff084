"""How a case ended, and what that means for the run."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from vkrunner.model.outcome import Diagnosis, Status


class Verdict(StrEnum):
    """A status held against what was expected, in deqp-runner's words."""

    PASS = "Pass"
    SKIP = "Skip"
    EXPECTED_FAIL = "ExpectedFail"
    FLAKE = "Flake"
    KNOWN_FLAKE = "KnownFlake"
    FAIL = "Fail"
    CRASH = "Crash"
    TIMEOUT = "Timeout"
    MISSING = "Missing"
    IMPROVED_TO_PASS = "UnexpectedImprovement(Pass)"
    IMPROVED_TO_SKIP = "UnexpectedImprovement(Skip)"
    IMPROVED_TO_FAIL = "UnexpectedImprovement(Fail)"


SUCCESSFUL = {Verdict.PASS, Verdict.SKIP, Verdict.EXPECTED_FAIL, Verdict.FLAKE, Verdict.KNOWN_FLAKE}

# The verdict where nothing is expected. deqp-runner has no word for a broken case.
PLAIN = {
    Status.PASS: Verdict.PASS,
    Status.NOT_SUPPORTED: Verdict.SKIP,
    Status.FAIL: Verdict.FAIL,
    Status.ERROR: Verdict.FAIL,
    Status.CRASH: Verdict.CRASH,
    Status.TIMEOUT: Verdict.TIMEOUT,
}


def qualified(driver: str, name: str) -> str:
    return f"{driver}/{name}" if driver else name


class Result(NamedTuple):
    name: str
    path: str
    status: Status  # of the first attempt
    verdict: Verdict
    message: str = ""
    seconds: float = 0.0
    driver: str = ""  # only in a run on several
    log: str = ""  # what the driver printed
    gpu_seconds: tuple[float, ...] = ()
    evidence: str = ""  # a folder, relative to the output folder
    inputs: str = ""  # a checksum of its files and options, by which a resumed run knows that it still holds
    reads: tuple[str, ...] | None = ()  # the other files that the case read; None if that is not known
    digest: str = ""  # a checksum of the resources that were checked, in a run on several drivers
    fails_run: bool = False  # of a Flake: flakes were not allowed
    diagnosis: Diagnosis | None = None
    printed: tuple[str, ...] = ()  # by the shaders, a message each
    tools: tuple[tuple[str, str], ...] = ()  # each that the case went through, with its version and path

    def __bool__(self) -> bool:
        """So that `assert all(results)` checks them."""
        return self.ok

    @property
    def key(self) -> str:
        """Unique within a run."""
        return qualified(self.driver, self.name)

    @property
    def ok(self) -> bool:
        return self.verdict in SUCCESSFUL and not self.fails_run

    @property
    def explanation(self) -> str:
        """The message, and the diagnosis if there is one."""
        return f"{self.message}\n{self.diagnosis}" if self.diagnosis else self.message

    @property
    def printed_text(self) -> str:
        return "\n".join(message.removesuffix("\n") for message in self.printed)

    @property
    def is_broken(self) -> bool:
        """An Error that the baseline does not expect."""
        return (self.status, self.verdict) == (Status.ERROR, Verdict.FAIL)

    @property
    def label(self) -> str:
        """The word that reports show: the status, or the verdict where expectations have changed it."""
        return self.status if self.verdict == PLAIN[self.status] else self.verdict


class Tally:
    """The counts that decide a run's exit status. Of the results, it keeps only the unexpected ones."""

    def __init__(self, planned: int, results: Iterable[Result] = ()) -> None:
        self.planned = planned
        self.counts: Counter[str] = Counter()
        self.done = self._ran = 0
        self.unexpected: list[tuple[str, str]] = []  # key and label
        self.absent_shards: list[str] = []  # of a merged run
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        self.done += 1
        self._ran += result.status != Status.NOT_SUPPORTED
        self.counts[result.label] += 1
        if not result.ok:
            self.unexpected.append((result.key, result.label))

    @property
    def shortfall(self) -> str:
        """Why the run is no success even if nothing was unexpected."""
        if self.absent_shards:
            return f"no results of shard {', '.join(self.absent_shards)}"
        if self.done < self.planned:
            return f"{self.planned - self.done} of {self.planned} cases have no result"
        if not self._ran:
            return "no case ran" + (": every one is NotSupported" if self.done else "")
        return ""

    @property
    def ok(self) -> bool:
        return not self.unexpected and not self.shortfall

    def __str__(self) -> str:
        labels = dict.fromkeys([*Status, *Verdict])
        return ", ".join(f"{self.counts[label]} {label}" for label in labels if self.counts[label])
