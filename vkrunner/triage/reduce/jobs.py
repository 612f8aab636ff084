"""What workers do with a candidate, on the reference and on the driver."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from vkrunner.authoring.expected import expectations
from vkrunner.execute import Executor
from vkrunner.execute.ways import Way, has_guarded_modules
from vkrunner.model.case import Case
from vkrunner.model.outcome import Mismatch, Outcome, Status, Trace
from vkrunner.model.settings import Behaviour
from vkrunner.model.steps import Capture, actions
from vkrunner.triage.reduce.fitting import fitted

_ORDER_OF_ATOMICS = "an order of its atomics"
_SUBGROUPS_IN_ROWS = "how a workgroup of several rows is divided into subgroups"
_PICKED_SUBGROUP_SIZE = "one of the subgroup sizes that the device has"
_ADDRESSES = "the device address of a buffer"
# Drivers really differ in these, so a value that rests on one is no evidence.
UNFOUNDED = frozenset({_ORDER_OF_ATOMICS, _SUBGROUPS_IN_ROWS, _PICKED_SUBGROUP_SIZE, _ADDRESSES})
EQUAL_STORES = "that two stores of one value do not race"
LEAST_INSTRUCTIONS = 2000  # that the reference may run of any candidate
_OTHER_WAYS_LONGER = 100  # times as many instructions as in the usual way, a run counts as endless
_OTHER_SUBGROUP_SIZES = (1, 4, 64)


class Blessed(NamedTuple):
    candidate: Case
    case: Case  # the same, with expectations in place of its captures
    trace: Trace


def _in_place_of(driver: Executor, behaviour: Behaviour) -> Way:
    return Way(behaviour, tools=driver.settings.tools, printing=False).in_place_of(driver)


class RunOnReference(NamedTuple):
    case: Case

    def perform(self, executor: Executor) -> list[Outcome]:
        """In a list, because a reply leaves out most of a bare outcome."""
        return [_in_place_of(executor, Behaviour()).run(self.case)]


class Bless(NamedTuple):
    """Turns what a candidate captures on the reference into expectations, or says why it cannot."""

    candidate: Case
    behaviour: Behaviour

    def perform(self, executor: Executor) -> Blessed | Outcome:
        candidate = fitted(self.candidate, executor.settings)
        if not candidate.shaders or not any(isinstance(step, Capture) for step in candidate.steps):
            return Outcome(Status.ERROR, "it checks nothing that a shader works on")
        # Another compiler's literal module only has lines added, which is not worth compiling it twice.
        way = _in_place_of(executor, self.behaviour).behaving(literal=has_guarded_modules(candidate))
        outcome = way.run(candidate)
        if outcome.status != Status.PASS:
            return Outcome(outcome.status, outcome.message)
        checks = [step for name in outcome.buffers for step in expectations(candidate, outcome, name)]
        if not (checks and outcome.trace):
            return Outcome(Status.ERROR, "every value that it checks is the driver's choice")
        return Blessed(
            candidate, replace(candidate, steps=(*actions(candidate.steps), *checks)), outcome.trace
        )


class FindAssumptions(NamedTuple):
    """Runs a case on the reference in other ways that Vulkan allows, and names those in which it fails."""

    case: Case
    trace: Trace
    is_thorough: bool  # for the first and the last candidate

    def perform(self, executor: Executor) -> frozenset[str] | Outcome:
        is_literal = has_guarded_modules(self.case)
        most_instructions = LEAST_INSTRUCTIONS + _OTHER_WAYS_LONGER * self.trace.instructions
        usual = _in_place_of(executor, Behaviour(literal=is_literal, most_instructions=most_instructions))
        if self.is_thorough or is_literal:
            compiled_otherwise = usual.behaving(literal=not is_literal)
            if compiled_otherwise.run(self.case).status == Status.FAIL:
                return Outcome(Status.ERROR, "its compiler is wrong: two modules of one source disagree")
        found = set()
        if self.is_thorough and self._fails(usual.behaving(strict_stores=True)):
            found.add(EQUAL_STORES)
        pickable = usual.device_sizes if self.trace.subgroup_size_may_vary else ()
        for way in usual.others(self.trace, {*_OTHER_SUBGROUP_SIZES, *pickable}, all_orders=self.is_thorough):
            if self._fails(way):
                found.update(self._assumed_if_fails(way))
        if self.trace.waited:
            found.add("that a waiting invocation lets others run")
        if self.trace.swayed_at:
            found.add("which way a branch or an address goes that is the driver's choice")
        return frozenset(found)

    def _fails(self, way: Way) -> bool:
        return way.run(self.case).status != Status.PASS

    def _assumed_if_fails(self, way: Way) -> Iterator[str]:
        if way.behaviour.backwards or way.behaviour.staggered:
            yield _ORDER_OF_ATOMICS
        elif way.behaviour.by_rows:
            yield _SUBGROUPS_IN_ROWS
        elif way.behaviour.moved:
            yield _ADDRESSES
        elif self.trace.subgroup_size_may_vary and way.subgroup_size in way.device_sizes:
            yield _PICKED_SUBGROUP_SIZE
        else:
            yield f"that a subgroup is consecutive invocations, and not {way.subgroup_size} of them"
            # With subgroups of one, any value changes that depends on who shares a subgroup.
            if way.subgroup_size == 1 and self.trace.has_rows:
                yield _SUBGROUPS_IN_ROWS


class RunOnDriver(NamedTuple):
    case: Case
    time_limit: float

    def perform(self, executor: Executor) -> Mismatch | Outcome:
        outcome = executor.run(self.case)
        wrong = [each for each in outcome.mismatches if each.differences]
        return wrong[0] if wrong else Outcome(outcome.status, outcome.message)
