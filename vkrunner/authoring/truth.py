"""Finds the values that `--bless` writes: on the reference, or for draws and rays on the driver."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vkrunner.authoring.expected import expectations
from vkrunner.data.layout import byte_positions
from vkrunner.data.targets import Components
from vkrunner.data.values import Array, Bytes, Listed
from vkrunner.errors import CaseError
from vkrunner.execute import Executor
from vkrunner.execute.ways import Way
from vkrunner.model.case import Case
from vkrunner.model.memory import poisoned_units
from vkrunner.model.numbering import numbering
from vkrunner.model.outcome import Latitude, Outcome, Status
from vkrunner.model.resources import Resource
from vkrunner.model.steps import (
    Capture,
    Dispatch,
    Draw,
    Expectation,
    ExpectPixels,
    ExpectValues,
    Step,
    Tolerance,
    actions,
    launches_in,
    without,
)

_OTHER_SUBGROUPS = (4, 8, 16, 64, 128)
_BATCH_BYTES = 16 << 20
_DRIVER_ULPS = 64  # for a driver's floats of 32 bits or more, which then keep five digits


def _join_bounds(resource: Resource, ours: Latitude, theirs: Latitude) -> Array:
    """Widen each range of floats by the other's, if they overlap. Gives a flag for each byte of those."""
    is_joined = np.zeros(resource.size, bool)
    target = numbering(resource)
    for walk in target.walks(0, target.count) if isinstance(target, Components) else ():
        view, count = walk.part.view, walk.length
        if view.dtype.kind != "f":
            continue
        low, high = view.read(ours.low, 0, count), view.read(ours.high, 0, count)
        their_low, their_high = view.read(theirs.low, 0, count), view.read(theirs.high, 0, count)
        with np.errstate(invalid="ignore"):
            joins = (their_low <= high) & (low <= their_high) & ((low < high) | (their_low < their_high))
        view.write(ours.low, Listed(np.where(joins & (their_low < low), their_low, low)), count)
        view.write(ours.high, Listed(np.where(joins & (their_high > high), their_high, high)), count)
        starts = byte_positions(view, np.flatnonzero(joins))
        is_joined[starts[:, None] + np.arange(view.dtype.itemsize)] = True
    return is_joined


def _add_choices(case: Case, outcome: Outcome, other: Outcome) -> None:
    """Mark as chosen each byte that another run leaves open, or gives a value that is not near this one's."""
    for step in case.steps:
        if isinstance(step, Capture):
            ours, theirs = outcome.latitudes[step.key], other.latitudes[step.key]
            differs = (theirs.low != ours.low) | (theirs.high != ours.high)
            differs |= other.buffers[step.key] != outcome.buffers[step.key]
            if differs.any():
                differs &= ~_join_bounds(case.resources[step.resource], ours, theirs)
            ours.chosen[differs | theirs.chosen] = True


class Truth:
    def __init__(self, case: Case, driver: Executor, seconds: float) -> None:
        self._case, self._driver = case, driver
        self._usual_way = Way(tools=driver.settings.tools, deadline=time.monotonic() + seconds)
        launches = launches_in(case.steps)
        self._has_reference = all(
            step.pipeline.stages[0].kind == "compute" and not step.pipeline.scenes() for step in launches
        )
        device = driver.device
        self.source = (
            "the reference" if self._has_reference else f"the driver {device.name}, {device.driver_info}"
        )

    def executor(self) -> Executor:
        return self._usual_way.executor() if self._has_reference else self._driver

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
        """What changes with the way in which the reference runs is the driver's choice too."""
        if not self._has_reference:
            return self._passed(self._driver.run(case))
        usual_way = self._usual_way.behaving(bounds=True)
        outcome = self._passed(usual_way.run(case))
        assert outcome.trace is not None
        for way in usual_way.others(outcome.trace, _OTHER_SUBGROUPS):
            other = way.run(case)
            if other.status != Status.NOT_SUPPORTED:  # or else no such device runs the case
                _add_choices(case, outcome, self._passed(other, f" {way.condition}"))
        return outcome

    def _passed(self, outcome: Outcome, condition: str = "") -> Outcome:
        if outcome.undefined:
            raise CaseError(f"the case is undefined{condition}: {outcome.message}")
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
        steps = (*without(actions(self._case.steps), Dispatch | Draw), *captures)
        return self.executor().run(replace(self._case, steps=steps, shaders=(), lenient=True))
