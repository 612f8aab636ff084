"""Says whose fault a failure is, by running its case on the reference.

Blaming an innocent driver is the worst answer. So the driver is wrong only if the case is defined, passes in
every order and subgroup size that is tried, and the driver's values lie outside what Vulkan allows.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

from vkrunner.execute import Executor
from vkrunner.execute.ways import has_guarded_modules
from vkrunner.model.case import Case
from vkrunner.model.outcome import Diagnosis, Fault, Outcome, Status, Trace, Witness
from vkrunner.model.steps import launches_in
from vkrunner.triage.inquiry import Answer, Freedom, Inquiry

_DEFINED = "the case is defined, and the reference passes it"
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


def diagnose(case: Case, failure: Failure, seconds: float, driver: Executor) -> Diagnosis | None:
    """None unless the case is a compute case. `driver` is the one that it failed on."""
    if not is_compute(case):
        return None
    try:
        return _conclude(Inquiry(case, seconds, driver), failure)
    except Answer as answer:
        return answer.diagnosis


def _conclude(inquiry: Inquiry, failure: Failure) -> Diagnosis:
    """Each `_clear_` function raises an `Answer` if something other than the driver may be at fault."""
    start = time.monotonic()
    outcome = inquiry.run(inquiry.usual_way)
    seconds = time.monotonic() - start
    usual = _clear_case(inquiry, failure, outcome)
    traces = [usual]
    for way in inquiry.usual_way.others(usual, inquiry.usual_way.device_sizes):
        traces.append(_clear_case(inquiry, failure, inquiry.run(way), way.condition))
    _clear_front_end(inquiry, outcome)
    _clear_waiting(inquiry, traces)
    if failure.status == Status.FAIL:
        return _judge_failure(inquiry, failure, usual)
    if failure.status == Status.TIMEOUT and 2 * seconds > failure.seconds:
        return Diagnosis(Fault.UNKNOWN, f"the case is defined, but even the reference needs {seconds:.2g} s")
    _clear_open_paths(inquiry)
    ending = f"ends in {seconds:.2g} s on the reference"
    if failure.status == Status.CRASH:
        ending = "the reference finishes it"
    return Diagnosis(Fault.DRIVER, f"the case is defined, and {ending}")


def _clear_case(inquiry: Inquiry, failure: Failure, outcome: Outcome, condition: str = "") -> Trace:
    """`outcome` is of a run on the reference, and `condition` says what was unusual about that run."""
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


def _clear_front_end(inquiry: Inquiry, literal: Outcome) -> None:
    """Our front ends give a driver another module than the reference, so that one is tried too."""
    if literal.status != Status.PASS or not has_guarded_modules(inquiry.case):
        return
    guarded = inquiry.run(inquiry.usual_way.behaving(literal=False))
    if guarded.status == Status.FAIL:
        text = "the case is right, but the module that vkrunner made of it fails on the reference too"
        raise Answer(Fault.UNKNOWN, f"{text}. Please report this.\n{guarded.message}")


def _clear_waiting(inquiry: Inquiry, traces: list[Trace]) -> None:
    """A wait that never ends can show as a hang, as a lost device, or as a loop that is cut short."""
    # A loop of idle atomics may only look like a wait. In a true one, their order decides the branch.
    if any(trace.waited for trace in traces) and inquiry.swayed_at(inquiry.usual_way):
        text = "one invocation waits for another, and Vulkan does not promise that the other ever runs"
        raise Answer(Fault.UNKNOWN, text)


def _clear_open_paths(inquiry: Inquiry) -> None:
    """On a path that the reference does not take, a case may hang or go out of bounds."""
    if place := inquiry.swayed_at(inquiry.usual_way.behaving(one_way=True)):
        raise Answer(Fault.UNKNOWN, f"the reference finishes it, but {_swayed(place)}")


def _right_values(inquiry: Inquiry, outcome: Outcome, failure: Failure) -> str:
    """For a case that fails on the reference too."""
    witness = next((mismatch.witness for mismatch in outcome.mismatches if mismatch.witness), None)
    is_alike = outcome.message == failure.message
    report = "  the reference gives the same values" if is_alike else f"on the reference, {outcome.message}"
    if witness is None:
        return f"the expectation is wrong, since the reference fails it too:\n{report}"
    freedom = inquiry.freedom(witness, inquiry.usual_way)
    verdict = "wrong" if freedom.is_exact else "wrong, or tighter than Vulkan promises"
    lines = freedom.lines(freedom.values) or [report]
    return "\n".join([f"the expectation at {freedom.step.where} is {verdict}:", *lines])


def _swayed(place: str) -> str:
    return f"at {place} a branch or an address hangs on a value that Vulkan leaves open"


def _judge_failure(inquiry: Inquiry, failure: Failure, usual: Trace) -> Diagnosis:
    for words, cause in _OTHER_CAUSES.items():
        if words in failure.message:
            return Diagnosis(Fault.UNKNOWN, f"{_DEFINED}, but {cause}")
    if failure.witnesses:
        return _judge_values(inquiry, failure.witnesses, usual)
    _clear_open_paths(inquiry)  # It may have written past the end of a buffer.
    return Diagnosis(Fault.DRIVER, _DEFINED)


def _judge_values(inquiry: Inquiry, witnesses: Sequence[Witness], usual: Trace) -> Diagnosis:
    """The reference passes. But Vulkan may allow the driver's values as well."""
    ways = [inquiry.usual_way]
    if usual.uses_subgroup_size:
        ways += map(inquiry.usual_way.with_subgroups, inquiry.usual_way.device_sizes[1:])
    excuses = []
    for witness in witnesses:
        freedoms = [inquiry.freedom(witness, way) for way in ways]
        excusing = next((freedom for freedom in freedoms if not _forbids(freedom)), None)
        if excusing is None:
            forbidden = [each for each in freedoms[0].values if not each.nearly_includes_got]
            return Diagnosis(Fault.DRIVER, "\n".join([_DEFINED, *freedoms[0].lines(forbidden[:1])]))
        # The expectation has held in all the other ways that were tried, so those excuse nothing.
        if usual.uses_atomics or usual.uses_subgroup_size:
            narrower = (inquiry.freedom(witness, way.behaving(one_way=True)) for way in ways)
            if all(freedom.is_exact for freedom in narrower):
                return Diagnosis(Fault.DRIVER, f"{_DEFINED} in each order that it tries")
        excuses.append(_excuse(excusing))
    return excuses[0]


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
