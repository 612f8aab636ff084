"""Decides whether a candidate shows a bug of the driver.

A candidate is a case that ends in `Capture` steps and expects nothing. The reference runs it first: that is
the cheaper way to refuse one, and it keeps undefined and endless work from the driver. What the reference
captured becomes the expectations with which the driver runs it.
"""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from vkrunner.authoring.expected import expectations
from vkrunner.backends.table import backend_for
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.outcome import Behaviour, Mismatch, Outcome, Settings, Status, Trace
from vkrunner.model.steps import Capture
from vkrunner.runner.protocol import Reply
from vkrunner.triage.reduce.edits import fitted
from vkrunner.triage.reduce.trials import Trial

WRONG_VALUES = "wrong values"
ORDER_OF_ATOMICS = "an order of its atomics"
_LONGER = 4  # times as many instructions as its predecessor ran, a candidate counts as endless
_LEAST_INSTRUCTIONS = 1000
_LEAST_SECONDS = 3.0  # that the driver gets, before a candidate counts as a hang
_OTHER_SUBGROUP_SIZES = (1, 4, 64)
_ASSERTION = re.compile(r"^.*\b(?:Assertion|LLVM ERROR)\b.*$", re.MULTILINE)
_PARTICULARS = re.compile(r"^\S+: |'[^']*'|\d+")  # a place in a file, names and numbers


class Failure(NamedTuple):
    status: Status
    symptom: str  # what stays the same while a case shrinks
    message: str
    share: float = 0  # how far into its buffer the first wrong value lies


class Failing(NamedTuple):
    candidate: Case
    case: Case  # with the reference's values as expectations
    trace: Trace
    failure: Failure
    # What the case takes for granted, although a driver need not give it. No candidate may add to these.
    assumptions: frozenset[str] = frozenset()


class _Blessed(NamedTuple):
    candidate: Case
    case: Case
    trace: Trace


def _reference(driver: Executor, behaviour: Behaviour, subgroup_size: int | None = None) -> Executor:
    """By default it has the driver's subgroup size."""
    sizes = (subgroup_size,) if subgroup_size else driver.device.subgroup_sizes
    device = f"(subgroups of {sizes[0]})" if sizes else None
    return Executor(Settings("reference", device, tools=driver.settings.tools, behaviour=behaviour))


class RunOnReference(NamedTuple):
    case: Case

    def perform(self, executor: Executor) -> list[Outcome]:
        """In a list, because a reply leaves out most of a bare outcome."""
        return [_reference(executor, Behaviour()).run(self.case)]


class _Bless(NamedTuple):
    candidate: Case
    most_instructions: float

    def perform(self, executor: Executor) -> _Blessed | Outcome:
        candidate = fitted(self.candidate, executor.settings)
        behaviour = Behaviour(bounds=True, most_instructions=self.most_instructions)
        outcome = _reference(executor, behaviour).run(candidate)
        if outcome.status != Status.PASS:
            return Outcome(outcome.status, outcome.message)
        actions = [step for step in candidate.steps if not isinstance(step, Capture)]
        checks = [step for name in outcome.buffers for step in expectations(candidate, outcome, name)]
        if not (actions and checks and outcome.trace):
            return Outcome(Status.ERROR, "every value that it checks is the driver's choice")
        return _Blessed(candidate, replace(candidate, steps=(*actions, *checks)), outcome.trace)


class _FindAssumptions(NamedTuple):
    """Runs a case on the reference in other ways that Vulkan allows, and names those in which it fails."""

    case: Case
    trace: Trace

    def perform(self, executor: Executor) -> frozenset[str] | Outcome:
        usual = Behaviour(most_instructions=_LEAST_INSTRUCTIONS + 100 * self.trace.instructions)
        # The expected values came from a module that was compiled for the reference. Compilers err too.
        if _reference(executor, usual._replace(literal=False)).run(self.case).status == Status.FAIL:
            return Outcome(
                Status.ERROR, "its compiler is wrong: the module for the driver gives other values"
            )
        others = {
            "that stores of one value do not race": _reference(executor, usual._replace(strict_stores=True))
        }
        if self.trace.uses_atomics:
            others[ORDER_OF_ATOMICS] = _reference(executor, usual._replace(backwards=True, staggered=True))
        if self.trace.uses_subgroup_size:
            for size in _OTHER_SUBGROUP_SIZES:
                others[f"a subgroup size other than {size}"] = _reference(executor, usual, size)
        found = {name for name, reference in others.items() if reference.run(self.case).status != Status.PASS}
        if self.trace.waited:
            found.add("that a waiting invocation lets others run")
        if self.trace.swayed_at:
            found.add("which way a branch or an address goes that is the driver's choice")
        return frozenset(found)


class RunOnDriver(NamedTuple):
    case: Case
    time_limit: float

    def perform(self, executor: Executor) -> Mismatch | Outcome:
        outcome = executor.run(self.case)
        wrong = [each for each in outcome.mismatches if each.differences]
        return wrong[0] if wrong else Outcome(outcome.status, outcome.message)


def failure_of(case: Case, reply: Reply) -> Failure | None:
    """What went wrong in a `RunOnDriver`, if that may be the driver's fault."""
    if isinstance(reply.value, Mismatch):
        message = reply.value.message.removeprefix(f"{reply.value.where}: ")
        return Failure(Status.FAIL, WRONG_VALUES, message, _share(case, reply.value))
    if reply.status not in (Status.FAIL, Status.CRASH, Status.TIMEOUT):
        return None
    lines = [reply.message, *_ASSERTION.findall(reply.log)[:1]]
    symptom = " ".join(_PARTICULARS.sub("", line.partition("\n")[0]) for line in lines)
    return Failure(reply.status, symptom, "\n".join(lines))


def _share(case: Case, mismatch: Mismatch) -> float:
    resource = case.resources[mismatch.resource]
    element = re.match(r"\[(\d+)\]", mismatch.differences[0].place)
    if element is None or resource.element is None or resource.element.tail:
        return 0
    return int(element[1]) * resource.element.stride / resource.size


def warm_up(candidate: Case, settings: Settings) -> None:
    """Load the compilers and the reference in this process, so that each worker is born with them.

    While a crash is reduced, every candidate that is kept costs a worker.
    """
    behaviour = Behaviour(bounds=True, most_instructions=_LEAST_INSTRUCTIONS)
    Executor(Settings("reference", tools=settings.tools, behaviour=behaviour)).run(candidate)
    backend_for(settings.icd)


class Oracle:
    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._slowest = 0.0  # of the driver's runs that ended

    def run(self, case: Case, time_limit: float | None = None) -> Trial[Reply]:
        reply = yield RunOnDriver(case, time_limit or self._timeout)
        if reply.status != Status.TIMEOUT:
            self._slowest = max(self._slowest, reply.seconds)
        return reply

    def judge(self, candidate: Case, like: Failing | None = None) -> Trial[Failing | Reply]:
        """How it fails, or else the reply that cleared it. `like` is what it was made from."""
        most_instructions = _LEAST_INSTRUCTIONS + _LONGER * like.trace.instructions if like else math.inf
        reply = yield _Bless(candidate, most_instructions)
        if not isinstance(reply.value, _Blessed):
            return reply
        candidate, case, trace = reply.value
        # Waiting out the whole timeout for each step of a hang would take hours.
        is_hang = like and like.failure.status == Status.TIMEOUT
        time_limit = min(self._timeout, max(_LEAST_SECONDS, 5 * self._slowest)) if is_hang else None
        reply = yield from self.run(case, time_limit)
        failure = failure_of(case, reply)
        if failure is None:
            return reply
        reply = yield _FindAssumptions(case, trace)
        return Failing(candidate, case, trace, failure, reply.value) if reply.status == Status.PASS else reply

    def fails_like(self, candidate: Case, like: Failing) -> Trial[Failing | None]:
        result = yield from self.judge(candidate, like)
        if not isinstance(result, Failing) or not result.assumptions <= like.assumptions:
            return None
        return result if result.failure.symptom == like.failure.symptom else None

    def fails_again(self, failing: Failing) -> Trial[Failing | None]:
        """With the whole timeout."""
        failure = failure_of(failing.case, (yield from self.run(failing.case)))
        return failing if failure and failure.symptom == failing.failure.symptom else None
