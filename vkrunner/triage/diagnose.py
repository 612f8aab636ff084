"""Says whose fault a failure is, by running its case on the reference.

Blaming an innocent driver is the worst answer. So the driver is wrong only if the case is defined, passes in
every order and subgroup size that is tried, and the driver's values lie outside what Vulkan allows.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from vkrunner.authoring.truth import OTHER_ORDERS
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import (
    Behaviour,
    DeviceInfo,
    Diagnosis,
    Fault,
    Outcome,
    Settings,
    Status,
    Trace,
    Witness,
)
from vkrunner.model.steps import Capture, Dispatch, Draw, Expectation, ExpectSimilar, each_step, unrolled
from vkrunner.triage.allowed import Allowed, allowed_values, is_exact
from vkrunner.verify.expectation import checked_names

_DEFINED = "the case is defined, and the reference passes it"


class Failure(NamedTuple):
    """What a driver made of a case."""

    status: Status  # Fail, Crash or Timeout
    message: str = ""
    witnesses: Sequence[Witness] = ()  # of its mismatches
    seconds: float = float("inf")  # that it was given, if it timed out


class _Answer(Exception):
    """Ends the inquiry."""

    def __init__(self, fault: Fault, message: str) -> None:
        self.diagnosis = Diagnosis(fault, message)


def is_compute(case: Case) -> bool:
    launches = [step for step in each_step(case.steps) if isinstance(step, Dispatch | Draw)]
    return bool(launches) and all(step.pipeline.stages[0].kind == "compute" for step in launches)


def diagnose(case: Case, failure: Failure, seconds: float, device: DeviceInfo) -> Diagnosis | None:
    """None unless the case is a compute case. `device` is the one that it failed on."""
    if not is_compute(case):
        return None
    try:
        return _Inquiry(case, failure, seconds, device).conclude()
    except _Answer as answer:
        return answer.diagnosis


class _Inquiry:
    def __init__(self, case: Case, failure: Failure, seconds: float, device: DeviceInfo) -> None:
        self._case, self._failure = case, failure
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._sizes = device.subgroup_sizes or (32,)
        self._waited = False

    def _run(self, case: Case, behaviour: Behaviour, size: int) -> Outcome:
        behaviour = behaviour._replace(seconds=max(self._deadline - time.monotonic(), 0))
        outcome = Executor(Settings("reference", f"subgroups of {size})", behaviour=behaviour)).run(case)
        if outcome.status == Status.TIMEOUT:
            place = outcome.message.removesuffix(f" after {behaviour.seconds:g} s")
            raise _Answer(
                Fault.UNKNOWN, f"the reference did not finish in {self._seconds:g} s either: {place}"
            )
        return outcome

    def _try(self, behaviour: Behaviour, size: int, condition: str = "") -> Trace:
        """Run the case in a way that Vulkan allows. `condition` says which, unless it is the usual."""
        outcome, where = self._run(self._case, behaviour, size), f" {condition}" * bool(condition)
        if outcome.undefined:
            raise _Answer(Fault.UNDEFINED, outcome.message + (f"\nThis happens{where}." if condition else ""))
        if outcome.trace is None or outcome.status not in (Status.PASS, Status.FAIL):
            raise _Answer(Fault.UNKNOWN, f"the reference cannot run it: {outcome.message}")
        if outcome.status == Status.FAIL and self._failure.status == Status.FAIL:
            if condition:
                text = (
                    f"the expectation is tighter than Vulkan promises, and fails{where}:\n{outcome.message}"
                )
                raise _Answer(Fault.EXPECTATION, text)
            raise _Answer(Fault.EXPECTATION, self._right_values(outcome))
        self._waited |= outcome.trace.waited
        return outcome.trace

    def conclude(self) -> Diagnosis:
        start = time.monotonic()
        trace = self._try(Behaviour(), self._sizes[0])
        took = time.monotonic() - start
        for size in self._sizes[1:] if trace.uses_subgroup_size else ():
            self._try(Behaviour(), size, f"with subgroups of {size}, which this device has too")
        for condition, behaviour in OTHER_ORDERS.items() if trace.uses_atomics else ():
            self._try(behaviour, self._sizes[0], condition)
        self._check_translation()
        if self._failure.status == Status.CRASH:
            return Diagnosis(
                Fault.DRIVER, "the driver is wrong: the case is defined, and the reference finishes it"
            )
        if self._waited and self._failure.status == Status.TIMEOUT:
            text = "one invocation waits for another, and Vulkan does not promise that the other ever runs"
            return Diagnosis(Fault.UNKNOWN, text)
        if self._failure.status == Status.TIMEOUT:
            if 2 * took > self._failure.seconds:
                return Diagnosis(
                    Fault.UNKNOWN, f"the case is defined, but even the reference needs {took:.2g} s"
                )
            return Diagnosis(
                Fault.DRIVER,
                f"the driver is wrong: the case is defined, and ends in {took:.2g} s on the reference",
            )
        if "the validation layer reports" in self._failure.message:
            return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but the validation layer objects to how it was run")
        return self._judge_values(trace)

    def _check_translation(self) -> None:
        """Our front ends give a driver another module than the reference, so that one is tried too."""
        if any(LANGUAGES[shader.language].takes_arguments for shader in self._case.shaders):
            outcome = self._run(self._case, Behaviour(literal=False), self._sizes[0])
            if outcome.status == Status.FAIL and self._failure.status == Status.FAIL:
                text = "the case is right, but the module that vkrunner made of it fails on the reference too"
                raise _Answer(Fault.UNKNOWN, f"{text}. Please report this.\n{outcome.message}")

    def _at_step(self, witness: Witness) -> tuple[Expectation, Outcome]:
        """The expectation that failed, and what Vulkan allows in the resources that it checks."""
        *before, step = islice(unrolled(self._case.steps), witness.step + 1)
        assert isinstance(step, Expectation)
        steps = [each for each in before if not isinstance(each, Expectation)]
        steps += [Capture(step.where, name) for name in checked_names(step)]
        case = replace(self._case, steps=tuple(steps), shaders=())
        outcome = self._run(case, Behaviour(bounds=True), self._sizes[0])
        if outcome.status != Status.PASS:
            raise _Answer(Fault.UNKNOWN, f"the reference cannot bound its results: {outcome.message}")
        return step, outcome

    def _allowed(self, witness: Witness) -> tuple[Expectation, Outcome, list[Allowed]]:
        step, outcome = self._at_step(witness)
        if isinstance(step, ExpectSimilar):
            return step, outcome, []
        return step, outcome, allowed_values(step, self._case.resources[step.resource], outcome, witness)

    def _right_values(self, outcome: Outcome) -> str:
        """For a case that fails on the reference too."""
        witness = next((mismatch.witness for mismatch in outcome.mismatches if mismatch.witness), None)
        if witness is None or not witness.numbers:
            return f"the expectation is wrong, since the reference fails it too:\n{outcome.message}"
        step, _, allowed = self._allowed(witness)
        verdict = (
            "wrong" if all(each.is_exact for each in allowed) else "wrong, or tighter than Vulkan promises"
        )
        return "\n".join([f"the expectation at {step.where} is {verdict}:", *_lines(step, allowed)])

    def _judge_values(self, trace: Trace) -> Diagnosis:
        """The reference passes. But Vulkan may allow the driver's values as well."""
        answer = Diagnosis(Fault.DRIVER, f"the driver is wrong: {_DEFINED}")
        excuses: list[Diagnosis] = []
        for witness in self._failure.witnesses:
            step, outcome, allowed = self._allowed(witness)
            if forbidden := [each for each in allowed if not each.nearly_includes_got]:
                return answer._replace(message="\n".join([answer.message, *_lines(step, forbidden[:1])]))
            if not allowed and all(map(is_exact, outcome.latitudes.values())):
                return answer
            if trace.uses_atomics and allowed and all(each.is_integer for each in allowed):
                return answer._replace(message=f"{answer.message} in each order of atomics that it tries")
            excuses.append(_excuse(step, outcome, allowed))
        return excuses[0] if excuses else answer


def _excuse(step: Expectation, outcome: Outcome, allowed: list[Allowed]) -> Diagnosis:
    swayed_at = outcome.trace.swayed_at if outcome.trace else None
    if swayed_at and (not allowed or any(each.is_chosen for each in allowed)):
        text = (
            f"{_DEFINED}, but at {swayed_at} a branch or an address hangs on a value that Vulkan leaves open"
        )
        return Diagnosis(Fault.UNKNOWN, text)
    if not allowed:
        return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but Vulkan leaves some of the compared values open")
    if not all(each.includes_got for each in allowed):
        head = "the driver is just outside the bounds, which rearranging the float operations could explain:"
        return Diagnosis(Fault.UNKNOWN, "\n".join([head, *_lines(step, allowed)]))
    head = f"the expectation at {step.where} is tighter than Vulkan promises:"
    return Diagnosis(Fault.EXPECTATION, "\n".join([head, *_lines(step, allowed)]))


def _lines(step: Expectation, allowed: list[Allowed]) -> Iterator[str]:
    return (f"  {step.resource}{each.place} {each.describe()}" for each in allowed)
