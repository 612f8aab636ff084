"""Decides whether a candidate shows a bug of the driver.

A candidate is a case that ends in `Capture` steps and expects nothing. The reference runs it first: that is
the cheaper way to refuse one, and it keeps undefined and endless work from the driver. What the reference
captured becomes the expectations with which the driver runs it.
"""

import re
from dataclasses import replace
from typing import NamedTuple

from vkrunner.authoring.expected import expectations
from vkrunner.backends.table import backend_for
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Behaviour, Mismatch, Outcome, Settings, Status, Trace
from vkrunner.model.steps import Capture
from vkrunner.planning.planner import Planner
from vkrunner.runner.protocol import Job, Reply
from vkrunner.triage.reduce.edits import fitted
from vkrunner.triage.reduce.trials import Trial

WRONG_VALUES = "wrong values"
_ORDER_OF_ATOMICS = "an order of its atomics"
_SUBGROUPS_IN_ROWS = "how a workgroup of several rows is divided into subgroups"
# Drivers really differ in these, so a value that rests on one is no evidence.
UNFOUNDED = frozenset({_ORDER_OF_ATOMICS, _SUBGROUPS_IN_ROWS})
_EQUAL_STORES = "that two stores of one value do not race"
_LONGER = 2  # times as many instructions as its predecessor ran, a candidate counts as endless
_LEAST_INSTRUCTIONS = 2000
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


def away_from_driver(job: Job) -> Trial[Reply]:
    """Runs a job that does not call the driver. If it dies, an earlier case may have spoilt its worker."""
    reply: Reply = yield job
    if reply.status == Status.CRASH:
        reply = yield job
    return reply


class RunOnReference(NamedTuple):
    case: Case

    def perform(self, executor: Executor) -> list[Outcome]:
        """In a list, because a reply leaves out most of a bare outcome."""
        return [_reference(executor, Behaviour()).run(self.case)]


class _Bless(NamedTuple):
    candidate: Case
    behaviour: Behaviour

    def perform(self, executor: Executor) -> _Blessed | Outcome:
        candidate = fitted(self.candidate, executor.settings)
        actions = [step for step in candidate.steps if not isinstance(step, Capture)]
        if not candidate.shaders or len(actions) == len(candidate.steps):
            return Outcome(Status.ERROR, "it checks nothing that a shader works on")
        outcome = _reference(executor, self.behaviour).run(candidate)
        if outcome.status != Status.PASS:
            return Outcome(outcome.status, outcome.message)
        checks = [step for name in outcome.buffers for step in expectations(candidate, outcome, name)]
        if not (checks and outcome.trace):
            return Outcome(Status.ERROR, "every value that it checks is the driver's choice")
        return _Blessed(candidate, replace(candidate, steps=(*actions, *checks)), outcome.trace)


class _FindAssumptions(NamedTuple):
    """Runs a case on the reference in other ways that Vulkan allows, and names those in which it fails."""

    case: Case
    trace: Trace
    is_thorough: bool  # for the first and the last candidate

    def perform(self, executor: Executor) -> frozenset[str] | Outcome:
        usual = Behaviour(most_instructions=_LEAST_INSTRUCTIONS + 100 * self.trace.instructions)
        # The expected values came from a module that was compiled for the reference, and compilers err too.
        if self.is_thorough or any(
            LANGUAGES[shader.language].takes_arguments for shader in self.case.shaders
        ):
            as_for_driver = _reference(executor, usual._replace(literal=False))
            if as_for_driver.run(self.case).status == Status.FAIL:
                return Outcome(Status.ERROR, "its compiler is wrong: the driver's module gives other values")
        others = {}
        if self.is_thorough:
            others[_EQUAL_STORES] = _reference(executor, usual._replace(strict_stores=True))
        if self.trace.uses_atomics:
            others[_ORDER_OF_ATOMICS] = _reference(executor, usual._replace(backwards=True, staggered=True))
        if self.trace.uses_subgroup_size:
            for size in _OTHER_SUBGROUP_SIZES:
                name = f"that a subgroup is consecutive invocations, and not {size} of them"
                others[name] = _reference(executor, usual, size)
            if _has_rows(self.case, executor):
                others[_SUBGROUPS_IN_ROWS] = _reference(executor, usual, 1)
        found = {name for name, reference in others.items() if reference.run(self.case).status != Status.PASS}
        if self.trace.waited:
            found.add("that a waiting invocation lets others run")
        if self.trace.swayed_at:
            found.add("which way a branch or an address goes that is the driver's choice")
        return frozenset(found)


def _has_rows(case: Case, executor: Executor) -> bool:
    programs = Planner(case, executor.offer, executor.settings).plan().programs.values()
    sizes = (program.modules[0].entry.local_size for program in programs)
    return any(size is None or size[1:] != (1, 1) for size in sizes)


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


class Oracle:
    def __init__(self, settings: Settings, timeout: float) -> None:
        self._settings, self._timeout = settings, timeout
        self._slowest = 0.0  # of the driver's runs that ended

    def warm_up(self, candidate: Case) -> None:
        """Load the compilers and the reference in this process, so that each worker is born with them.

        While a crash is reduced, every candidate that is kept costs a worker.
        """
        behaviour = Behaviour(bounds=True, most_instructions=_LEAST_INSTRUCTIONS)
        Executor(Settings("reference", tools=self._settings.tools, behaviour=behaviour)).run(candidate)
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
                most_instructions=_LEAST_INSTRUCTIONS + _LONGER * like.trace.instructions,
                strict_stores=_EQUAL_STORES not in like.assumptions,
            )
        reply = yield from away_from_driver(_Bless(candidate, behaviour))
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
        found = yield from away_from_driver(_FindAssumptions(case, trace, is_thorough=like is None))
        if found.status != Status.PASS:
            return found
        unchecked = like.assumptions & {_EQUAL_STORES} if like else set()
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
