"""Runs a failed case on the reference, in the ways that a diagnosis asks for and within its time."""

import time
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from vkrunner.authoring.truth import actions
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.outcome import Diagnosis, Fault, Outcome, Status, Witness
from vkrunner.model.settings import Behaviour, DeviceInfo, Settings
from vkrunner.model.steps import Capture, Expectation, ExpectSimilar, checked_names, unrolled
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
    def __init__(self, case: Case, seconds: float, device: DeviceInfo) -> None:
        self.case = case
        self.subgroup_sizes = device.subgroup_sizes or (32,)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def run(self, behaviour: Behaviour, subgroup_size: int = 0, case: Case | None = None) -> Outcome:
        """By default with the device's usual subgroup size."""
        behaviour = behaviour._replace(seconds=max(self._deadline - time.monotonic(), 0))
        device = f"subgroups of {subgroup_size or self.subgroup_sizes[0]}"
        outcome = Executor(Settings("reference", device, behaviour=behaviour)).run(case or self.case)
        if outcome.status == Status.TIMEOUT:
            place = outcome.message.removesuffix(f" after {behaviour.seconds:g} s")
            raise Answer(Fault.UNKNOWN, f"the reference did not finish in {self._seconds:g} s: {place}")
        return outcome

    def freedom(self, witness: Witness, subgroup_size: int = 0, one_way: bool = False) -> Freedom:
        *before, step = islice(unrolled(self.case.steps), witness.step + 1)
        assert isinstance(step, Expectation)
        captures = [Capture(step.where, name) for name in checked_names(step)]
        case = replace(self.case, steps=(*actions(before), *captures), shaders=())
        outcome = self.run(Behaviour(bounds=True, one_way=one_way), subgroup_size, case)
        if outcome.status != Status.PASS or outcome.trace is None:
            raise Answer(Fault.UNKNOWN, f"the reference cannot bound its results: {outcome.message}")
        swayed_at = str(outcome.trace.swayed_at or "")
        if isinstance(step, ExpectSimilar) or not witness.numbers:
            return Freedom(step, [], all(map(is_exact, outcome.latitudes.values())), swayed_at)
        values = allowed_values(step, self.case.resources[step.resource], outcome, witness)
        return Freedom(step, values, all(each.is_exact for each in values), swayed_at)
