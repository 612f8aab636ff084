"""Decides whether a candidate shows a bug of the driver.

A candidate is a case that ends in `Capture` steps and expects nothing. The reference runs it first: that is
the cheaper way to refuse one, and it keeps undefined and endless work from the driver. What the reference
captured becomes the expectations with which the driver runs it.
"""

import re
from typing import NamedTuple

from vkrunner.backends.table import backend_for
from vkrunner.execute.ways import Way
from vkrunner.model.case import Case
from vkrunner.model.outcome import Mismatch, Status, Trace
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.runner.protocol import Job, Reply
from vkrunner.triage.reduce.jobs import (
    EQUAL_STORES,
    LEAST_INSTRUCTIONS,
    Bless,
    Blessed,
    FindAssumptions,
    RunOnDriver,
)
from vkrunner.triage.reduce.trials import Trial

WRONG_VALUES = "wrong values"
_LONGER = 2  # times as many instructions as its predecessor ran, a candidate counts as endless
_LEAST_SECONDS = 3.0  # that the driver gets, before a candidate counts as a hang
_ASSERTION = re.compile(r"^.*\b(?:Assertion|LLVM ERROR)\b.*$", re.MULTILINE)
_PARTICULARS = re.compile(r"^\S+: |'[^']*'|0x\w+|[\d.]+")  # a place in a file, names and numbers


class DriverFailure(NamedTuple):
    status: Status
    symptom: str  # what stays the same while a case shrinks
    message: str
    share: float = 0  # how far into its buffer the first wrong value lies


class Failing(NamedTuple):
    candidate: Case
    case: Case  # with the reference's values as expectations
    trace: Trace
    failure: DriverFailure
    # What the case takes for granted, although a driver need not give it. No candidate may add to these.
    assumptions: frozenset[str] = frozenset()


def away_from_driver(job: Job) -> Trial[Reply]:
    """Runs a job that does not call the driver. If it dies, an earlier case may have spoilt its worker."""
    reply: Reply = yield job
    if reply.status == Status.CRASH:
        reply = yield job
    return reply


def failure_of(case: Case, reply: Reply) -> DriverFailure | None:
    """What went wrong in a `RunOnDriver`, if that may be the driver's fault."""
    if isinstance(reply.value, Mismatch):
        message = reply.value.message.removeprefix(f"{reply.value.where}: ")
        return DriverFailure(Status.FAIL, WRONG_VALUES, message, _share(case, reply.value))
    if reply.status not in (Status.FAIL, Status.CRASH, Status.TIMEOUT):
        return None
    lines = [reply.message, *_ASSERTION.findall(reply.log)[:1]]
    symptom = " ".join(_PARTICULARS.sub("", line.partition("\n")[0]) for line in lines)
    return DriverFailure(reply.status, symptom, "\n".join(lines))


def _share(case: Case, mismatch: Mismatch) -> float:
    resource = case.resources[mismatch.resource]
    element = re.match(r"\[(\d+)\]", mismatch.differences[0].place)
    if element is None or resource.element is None or resource.element.tail:
        return 0
    return int(element[1]) * resource.element.stride / resource.size


class Oracle:
    def __init__(self, settings: Settings, timeout: float) -> None:
        self._settings, self._timeout = settings, timeout
        self._slowest = 0.0  # of the driver's runs that ended

    def warm_up(self, candidate: Case) -> None:
        """Load the compilers and the reference in this process, so that each worker is born with them.

        While a crash is reduced, every candidate that is kept costs a worker.
        """
        behaviour = Behaviour(bounds=True, most_instructions=LEAST_INSTRUCTIONS)
        Way(behaviour, tools=self._settings.tools).run(candidate)
        backend_for(self._settings.icd)

    def run(self, case: Case, time_limit: float | None = None) -> Trial[Reply]:
        reply: Reply = yield RunOnDriver(case, time_limit or self._timeout)
        if reply.status != Status.TIMEOUT:
            self._slowest = max(self._slowest, reply.seconds)
        return reply

    def judge(self, candidate: Case, like: Failing | None = None) -> Trial[Failing | Reply]:
        """How it fails, or else the reply that cleared it. `like` is what it was made from."""
        behaviour = Behaviour(bounds=True)
        if like:
            behaviour = behaviour._replace(
                most_instructions=LEAST_INSTRUCTIONS + _LONGER * like.trace.instructions,
                strict_stores=EQUAL_STORES not in like.assumptions,
            )
        reply = yield from away_from_driver(Bless(candidate, behaviour))
        if not isinstance(reply.value, Blessed):
            return reply
        candidate, case, trace = reply.value
        # Waiting out the whole timeout for each step of a hang would take hours.
        is_hang = like and like.failure.status == Status.TIMEOUT
        time_limit = min(self._timeout, max(_LEAST_SECONDS, 5 * self._slowest)) if is_hang else None
        reply = yield from self.run(case, time_limit)
        failure = failure_of(case, reply)
        if failure is None:
            return reply
        found = yield from away_from_driver(FindAssumptions(case, trace, is_thorough=like is None))
        if found.status != Status.PASS:
            return found
        unchecked = like.assumptions & {EQUAL_STORES} if like else set()
        return Failing(candidate, case, trace, failure, found.value | unchecked)

    def fails_like(self, candidate: Case, like: Failing) -> Trial[Failing | None]:
        return _if_like((yield from self.judge(candidate, like)), like)

    def fails_again(self, failing: Failing) -> Trial[Failing | None]:
        """With every check, and with the whole timeout."""
        return _if_like((yield from self.judge(failing.candidate)), failing)


def _if_like(result: Failing | Reply, other: Failing) -> Failing | None:
    if not isinstance(result, Failing) or not result.assumptions <= other.assumptions:
        return None
    return result if result.failure.symptom == other.failure.symptom else None
