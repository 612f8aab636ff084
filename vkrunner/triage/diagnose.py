"""Says whose fault a failure is, by running its case on the reference.

Blaming an innocent driver is the worst answer. So the driver is wrong only if the case is defined, passes in
every order and subgroup size that is tried, and the driver's values lie outside what Vulkan allows.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

from vkrunner.authoring.truth import OTHER_ORDERS
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Diagnosis, Fault, Outcome, Status, Trace, Witness
from vkrunner.model.settings import Behaviour, DeviceInfo
from vkrunner.model.steps import launches_in
from vkrunner.triage.inquiry import Answer, Freedom, Inquiry

_DEFINED = "the case is defined, and the reference passes it"
_DRIVER_IS_WRONG = f"the driver is wrong: {_DEFINED}"
# Words in a failure's message which show that it need not be the driver's doing.
_OTHER_CAUSES = {
    "the validation layer reports": "the validation layer objects to how it was run",
    "VK_ERROR_OUT_OF_": "a driver may run out of memory",
}


class Failure(NamedTuple):
    """What a driver made of a case."""

    status: Status  # Fail, Crash or Timeout
    message: str = ""
    witnesses: Sequence[Witness] = ()  # of its mismatches
    seconds: float = float("inf")  # that it was given, if it timed out


def is_compute(case: Case) -> bool:
    launches = launches_in(case.steps)
    return bool(launches) and all(step.pipeline.stages[0].kind == "compute" for step in launches)


def diagnose(case: Case, failure: Failure, seconds: float, device: DeviceInfo) -> Diagnosis | None:
    """None unless the case is a compute case. `device` is the one that it failed on."""
    if not is_compute(case):
        return None
    try:
        return _conclude(Inquiry(case, seconds, device), failure)
    except Answer as answer:
        return answer.diagnosis


def _conclude(inquiry: Inquiry, failure: Failure) -> Diagnosis:
    start = time.monotonic()
    usual = _clear_case(inquiry, failure, inquiry.run(Behaviour()))
    seconds = time.monotonic() - start
    traces = [usual, *_clear_other_ways(inquiry, failure, usual)]
    if failure.status == Status.CRASH:
        text = "the driver is wrong: the case is defined, and the reference finishes it"
        return Diagnosis(Fault.DRIVER, text)
    if failure.status == Status.TIMEOUT:
        return _judge_timeout(inquiry, failure, traces, seconds)
    _clear_front_end(inquiry)
    for words, cause in _OTHER_CAUSES.items():
        if words in failure.message:
            return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but {cause}")
    return _judge_values(inquiry, failure.witnesses, usual)


def _clear_case(inquiry: Inquiry, failure: Failure, outcome: Outcome, condition: str = "") -> Trace:
    """Raise the answer if this run shows the case at fault. `condition` says what was unusual about it."""
    if outcome.undefined:
        note = f"\nThis happens {condition}." if condition else ""
        raise Answer(Fault.UNDEFINED, outcome.message + note)
    if outcome.trace is None or outcome.status not in (Status.PASS, Status.FAIL):
        raise Answer(Fault.UNKNOWN, f"the reference cannot run it: {outcome.message}")
    if outcome.status == failure.status == Status.FAIL:
        if not condition:
            raise Answer(Fault.EXPECTATION, _right_values(inquiry, outcome, failure))
        head = f"the expectation is tighter than Vulkan promises, and fails {condition}:"
        raise Answer(Fault.EXPECTATION, f"{head}\n{outcome.message}")
    return outcome.trace


def _clear_other_ways(inquiry: Inquiry, failure: Failure, usual: Trace) -> list[Trace]:
    """Try the other ways that Vulkan allows, where they could make a difference."""
    traces = []
    if usual.uses_subgroup_size:
        for size in inquiry.subgroup_sizes[1:]:
            condition = f"with subgroups of {size}, which this device has too"
            traces.append(_clear_case(inquiry, failure, inquiry.run(Behaviour(), size), condition))
        condition = "if each row of a workgroup begins a new subgroup"
        traces.append(_clear_case(inquiry, failure, inquiry.run(Behaviour(by_rows=True)), condition))
    if usual.uses_atomics:
        for condition, behaviour in OTHER_ORDERS.items():
            traces.append(_clear_case(inquiry, failure, inquiry.run(behaviour), condition))
    return traces


def _clear_front_end(inquiry: Inquiry) -> None:
    """Our front ends give a driver another module than the reference, so that one is tried too."""
    if any(LANGUAGES[shader.language].takes_arguments for shader in inquiry.case.shaders):
        outcome = inquiry.run(Behaviour(literal=False))
        if outcome.status == Status.FAIL:
            text = "the case is right, but the module that vkrunner made of it fails on the reference too"
            raise Answer(Fault.UNKNOWN, f"{text}. Please report this.\n{outcome.message}")


def _right_values(inquiry: Inquiry, outcome: Outcome, failure: Failure) -> str:
    """For a case that fails on the reference too."""
    witness = next((mismatch.witness for mismatch in outcome.mismatches if mismatch.witness), None)
    is_alike = outcome.message == failure.message
    report = "  the reference gives the same values" if is_alike else f"on the reference, {outcome.message}"
    if witness is None:
        return f"the expectation is wrong, since the reference fails it too:\n{report}"
    freedom = inquiry.freedom(witness)
    verdict = "wrong" if freedom.is_exact else "wrong, or tighter than Vulkan promises"
    lines = freedom.lines(freedom.values) or [report]
    return "\n".join([f"the expectation at {freedom.step.where} is {verdict}:", *lines])


def _judge_timeout(inquiry: Inquiry, failure: Failure, traces: list[Trace], seconds: float) -> Diagnosis:
    """The reference has finished in so many seconds."""
    if any(trace.waited for trace in traces):
        text = "one invocation waits for another, and Vulkan does not promise that the other ever runs"
        return Diagnosis(Fault.UNKNOWN, text)
    if 2 * seconds > failure.seconds:
        return Diagnosis(Fault.UNKNOWN, f"the case is defined, but even the reference needs {seconds:.2g} s")
    bounded = inquiry.run(Behaviour(bounds=True, one_way=True)).trace
    if bounded and bounded.swayed_at:
        return Diagnosis(Fault.UNKNOWN, f"the reference finishes it, but {_swayed(str(bounded.swayed_at))}")
    text = f"the driver is wrong: the case is defined, and ends in {seconds:.2g} s on the reference"
    return Diagnosis(Fault.DRIVER, text)


def _swayed(place: str) -> str:
    return f"at {place} a branch or an address hangs on a value that Vulkan leaves open"


def _judge_values(inquiry: Inquiry, witnesses: Sequence[Witness], trace: Trace) -> Diagnosis:
    """The reference passes. But Vulkan may allow the driver's values as well."""
    sizes = inquiry.subgroup_sizes if trace.uses_subgroup_size else inquiry.subgroup_sizes[:1]
    excuses = []
    for witness in witnesses:
        freedoms = [inquiry.freedom(witness, size) for size in sizes]
        excusing = next((freedom for freedom in freedoms if not _forbids(freedom)), None)
        if excusing is None:
            forbidden = [each for each in freedoms[0].values if not each.nearly_includes_got]
            return Diagnosis(Fault.DRIVER, "\n".join([_DRIVER_IS_WRONG, *freedoms[0].lines(forbidden[:1])]))
        # The expectation has held in all the other ways that were tried, so those excuse nothing.
        has_other_ways = trace.uses_atomics or trace.uses_subgroup_size
        if has_other_ways and all(inquiry.freedom(witness, size, one_way=True).is_exact for size in sizes):
            return Diagnosis(Fault.DRIVER, f"{_DRIVER_IS_WRONG} in each order that it tries")
        excuses.append(_excuse(excusing))
    return excuses[0] if excuses else Diagnosis(Fault.DRIVER, _DRIVER_IS_WRONG)


def _forbids(freedom: Freedom) -> bool:
    """Whether Vulkan rules out what the driver gave."""
    if not freedom.values:
        return freedom.is_exact
    return not all(each.nearly_includes_got for each in freedom.values)


def _excuse(freedom: Freedom) -> Diagnosis:
    values = freedom.values
    if freedom.swayed_at and (not values or any(each.is_chosen for each in values)):
        return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but {_swayed(freedom.swayed_at)}")
    if not values:
        return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but Vulkan leaves some of the compared values open")
    if not all(each.includes_got for each in values):
        head = "the driver is just outside the bounds, which rearranging the float operations could explain:"
        return Diagnosis(Fault.UNKNOWN, "\n".join([head, *freedom.lines(values)]))
    head = f"the expectation at {freedom.step.where} is tighter than Vulkan promises:"
    return Diagnosis(Fault.EXPECTATION, "\n".join([head, *freedom.lines(values)]))
