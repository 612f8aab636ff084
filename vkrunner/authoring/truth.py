"""Finds the values that `--bless` writes: on the reference, or for draws and rays on the driver."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vkrunner.authoring.expected import expectations
from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError, NotSupported
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.memory import poisoned_units
from vkrunner.model.outcome import Latitude, Outcome, Status, Trace
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.model.steps import (
    Capture,
    Dispatch,
    Draw,
    Expectation,
    ExpectPixels,
    ExpectValues,
    Repeat,
    Step,
    Tolerance,
    launches_in,
)

_USUAL_SUBGROUP = 32
_OTHER_SUBGROUPS = (4, 8, 16, 64, 128)
_BATCH_BYTES = 16 << 20
_DRIVER_ULPS = 64  # for a driver's floats of 32 bits or more, which then keep five digits
OTHER_ORDERS = {
    "if atomics take their turns backwards": Behaviour(backwards=True),
    "if some invocations run ahead of the others": Behaviour(staggered=True),
    "if the last invocations run ahead of the first": Behaviour(staggered=True, backwards=True),
}


def actions(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The steps that do something, without those that only look."""
    return tuple(
        replace(step, steps=actions(step.steps)) if isinstance(step, Repeat) else step
        for step in steps
        if not isinstance(step, Expectation | Capture)
    )


def _without_launches(steps: Sequence[Step]) -> tuple[Step, ...]:
    return tuple(
        replace(step, steps=_without_launches(step.steps)) if isinstance(step, Repeat) else step
        for step in steps
        if not isinstance(step, Dispatch | Draw)
    )


class Truth:
    def __init__(self, case: Case, driver: Executor, seconds: float) -> None:
        self._case, self._driver, self._deadline = case, driver, time.monotonic() + seconds
        launches = launches_in(case.steps)
        self._has_reference = all(
            step.pipeline.stages[0].kind == "compute" and not step.pipeline.scenes() for step in launches
        )
        device = driver.device
        self.source = (
            "the reference" if self._has_reference else f"the driver {device.name}, {device.driver_info}"
        )

    def executor(self, behaviour: Behaviour | None = None, subgroup: int = _USUAL_SUBGROUP) -> Executor:
        if not self._has_reference:
            return self._driver
        behaviour = (behaviour or Behaviour())._replace(seconds=max(self._deadline - time.monotonic(), 0))
        tools = self._driver.settings.tools
        return Executor(Settings("reference", f"subgroups of {subgroup}", tools=tools, behaviour=behaviour))

    def at(self, looks: Mapping[int, Sequence[str]]) -> Iterator[Outcome]:
        """For each position among the steps: what these resources hold before it, and what else they may.

        One run serves as many positions as fit in memory.
        """
        batch: dict[int, Sequence[str]] = {}
        size = 0
        for position, names in looks.items():
            batch[position] = names
            size += sum(self._case.resources[name].size for name in names)
            if size > _BATCH_BYTES:
                yield from self._in_one_run(batch)
                batch, size = {}, 0
        if batch:
            yield from self._in_one_run(batch)

    def _in_one_run(self, looks: Mapping[int, Sequence[str]]) -> Iterator[Outcome]:
        steps: list[Step] = []
        for start, stop in pairwise([0, *looks]):
            steps += actions(self._case.steps[start:stop])
            steps += (Capture(self._case.where, name, label=f"{name} {stop}") for name in looks[stop])
        outcome = self._with_all_choices(replace(self._case, steps=tuple(steps), shaders=()))
        for position, names in looks.items():
            buffers = {name: outcome.buffers[f"{name} {position}"] for name in names}
            latitudes = {
                name: outcome.latitudes.get(f"{name} {position}") or self._unwritten(name, buffers[name])
                for name in names
            }
            yield replace(outcome, buffers=buffers, latitudes=latitudes)

    def _with_all_choices(self, case: Case) -> Outcome:
        outcome = self._run(case, Behaviour(), _USUAL_SUBGROUP, "")
        for other in self._other_runs(case, outcome.trace) if outcome.trace else ():
            for key, latitude in outcome.latitudes.items():
                theirs = other.latitudes[key]
                differs = (theirs.low != latitude.low) | (theirs.high != latitude.high)
                latitude.chosen[differs | theirs.chosen | (other.buffers[key] != outcome.buffers[key])] = True
        return outcome

    def _other_runs(self, case: Case, trace: Trace) -> Iterator[Outcome]:
        """In the other ways that Vulkan allows, where they could make a difference."""
        for size in _OTHER_SUBGROUPS if trace.uses_subgroup_size else ():
            with suppress(NotSupported):  # no such device runs the case
                yield self._run(case, Behaviour(), size, f" with subgroups of {size}")
        for condition, behaviour in OTHER_ORDERS.items() if trace.uses_atomics else ():
            yield self._run(case, behaviour, _USUAL_SUBGROUP, f" {condition}")

    def _run(self, case: Case, behaviour: Behaviour, subgroup: int, condition: str) -> Outcome:
        outcome = self.executor(behaviour._replace(bounds=True), subgroup).run(case)
        if outcome.undefined:
            raise CaseError(f"the case is undefined{condition}: {outcome.message}")
        if outcome.status == Status.NOT_SUPPORTED and subgroup != _USUAL_SUBGROUP:
            raise NotSupported(outcome.message)
        if outcome.status != Status.PASS:
            raise CaseError(f"{outcome.status} on {self.source}{condition}: {outcome.message}")
        return outcome

    def _unwritten(self, name: str, data: Bytes) -> Latitude:
        """A driver's results are taken as they are, except for the words that are still poison."""
        resource = self._case.resources[name]
        is_poison = np.zeros(len(data), bool)
        if resource.content is None:
            in_poisoned_word = poisoned_units(data).repeat(4)
            is_poison[: len(in_poisoned_word)] = in_poisoned_word
        return Latitude(data, data, is_poison)

    def expectations(self, outcome: Outcome, name: str) -> list[Expectation]:
        steps = expectations(self._case, outcome, name)
        return steps if self._has_reference else [self._with_room(step) for step in steps]

    def _with_room(self, step: Expectation) -> Expectation:
        """Another driver may round differently."""
        assert isinstance(step, ExpectValues | ExpectPixels)
        if isinstance(step, ExpectValues):
            is_inexact, bits = step.view.dtype.kind == "f", 8 * step.view.dtype.itemsize
        else:
            format = self._case.resources[step.resource].format
            assert format is not None
            is_inexact, bits = not (format.is_integer or format.has_stencil), format.fields[0].bits
        ulps = _DRIVER_ULPS if bits >= 32 else 1
        return replace(step, tolerances=(Tolerance(ulp=ulps),)) if is_inexact else step

    def without_launches(self, names: Sequence[str]) -> Outcome:
        """What the resources would hold at the end if the driver ran no shader at all."""
        captures = (Capture(self._case.where, name) for name in names)
        steps = (*_without_launches(actions(self._case.steps)), *captures)
        return self.executor().run(replace(self._case, steps=steps, shaders=(), lenient=True))
