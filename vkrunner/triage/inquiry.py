"""Runs a failed case on the reference, in the ways that a diagnosis asks for and within its time."""

import time
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from vkrunner.execute import Executor
from vkrunner.execute.ways import Way
from vkrunner.model.case import Case
from vkrunner.model.outcome import Diagnosis, Fault, Outcome, Status, Witness
from vkrunner.model.steps import Capture, Expectation, ExpectSimilar, actions, checked_names, unrolled
from vkrunner.triage.allowed import Allowed, allowed_values, is_exact


class Answer(Exception):
    """Ends an inquiry early."""

    def __init__(self, fault: Fault, message: str) -> None:
        self.diagnosis = Diagnosis(fault, message)


class Freedom(NamedTuple):
    """What Vulkan allows where an expectation failed."""

    step: Expectation
    values: list[Allowed]  # for the witness's values. Empty if the expectation judges a resource as a whole
    is_exact: bool  # whether it allows only the reference's result
    swayed_at: str  # where a branch or an address hangs on the driver's choice, if anywhere

    def lines(self, values: list[Allowed]) -> list[str]:
        return [f"  {self.step.resource}{each.place} {each.describe()}" for each in values]


class Inquiry:
    def __init__(self, case: Case, seconds: float, driver: Executor) -> None:
        self.case = case
        self.usual_way = Way(deadline=time.monotonic() + seconds).in_place_of(driver)
        self._seconds = seconds

    def run(self, way: Way, case: Case | None = None) -> Outcome:
        outcome = way.run(case or self.case)
        if outcome.status == Status.TIMEOUT:
            place = outcome.message.rpartition(" after ")[0]  # which gives the time of this run alone
            raise Answer(Fault.UNKNOWN, f"the reference did not finish in {self._seconds:g} s: {place}")
        return outcome

    def swayed_at(self, way: Way) -> str:
        """Where a branch or an address hangs on the driver's choice, if anywhere."""
        trace = self.run(way.behaving(bounds=True)).trace
        return str(trace.swayed_at) if trace and trace.swayed_at else ""

    def freedom(self, witness: Witness, way: Way) -> Freedom:
        *before, step = islice(unrolled(self.case.steps), witness.step + 1)
        assert isinstance(step, Expectation)
        captures = [Capture(step.where, name) for name in checked_names(step)]
        case = replace(self.case, steps=(*actions(before), *captures), shaders=())
        outcome = self.run(way.behaving(bounds=True), case)
        if outcome.status != Status.PASS or outcome.trace is None:
            raise Answer(Fault.UNKNOWN, f"the reference cannot bound its results: {outcome.message}")
        swayed_at = str(outcome.trace.swayed_at or "")
        if isinstance(step, ExpectSimilar) or not witness.numbers:
            are_exact = all(is_exact(step, latitude) for latitude in outcome.latitudes.values())
            return Freedom(step, [], are_exact, swayed_at)
        values = allowed_values(step, self.case.resources[step.resource], outcome, witness)
        return Freedom(step, values, all(each.is_exact for each in values), swayed_at)
