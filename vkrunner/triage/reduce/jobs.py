"""What workers do with a candidate, on the reference and on the driver."""

from dataclasses import replace
from typing import NamedTuple

from vkrunner.authoring.expected import expectations
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Mismatch, Outcome, Status, Trace
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.model.steps import Capture
from vkrunner.planning.planner import Planner
from vkrunner.triage.reduce.edits import fitted

_ORDER_OF_ATOMICS = "an order of its atomics"
_SUBGROUPS_IN_ROWS = "how a workgroup of several rows is divided into subgroups"
# Drivers really differ in these, so a value that rests on one is no evidence.
UNFOUNDED = frozenset({_ORDER_OF_ATOMICS, _SUBGROUPS_IN_ROWS})
EQUAL_STORES = "that two stores of one value do not race"
LEAST_INSTRUCTIONS = 2000  # that the reference may run of any candidate
_OTHER_SUBGROUP_SIZES = (1, 4, 64)


class Blessed(NamedTuple):
    candidate: Case
    case: Case
    trace: Trace


def _reference(driver: Executor, behaviour: Behaviour, subgroup_size: int | None = None) -> Executor:
    """By default it has the driver's subgroup size."""
    sizes = (subgroup_size,) if subgroup_size else driver.device.subgroup_sizes
    device = f"subgroups of {sizes[0]}" if sizes else None
    tools = driver.settings.tools
    return Executor(Settings("reference", device, tools=tools, behaviour=behaviour, printing=False))


def _needs_literal_modules(case: Case) -> bool:
    """Our own compilers hide faults from a driver. Others only add lines, which is not worth a second run."""
    return any(LANGUAGES[shader.language].takes_arguments for shader in case.shaders)


class RunOnReference(NamedTuple):
    case: Case

    def perform(self, executor: Executor) -> list[Outcome]:
        """In a list, because a reply leaves out most of a bare outcome."""
        return [_reference(executor, Behaviour()).run(self.case)]


class Bless(NamedTuple):
    candidate: Case
    behaviour: Behaviour

    def perform(self, executor: Executor) -> Blessed | Outcome:
        candidate = fitted(self.candidate, executor.settings)
        actions = [step for step in candidate.steps if not isinstance(step, Capture)]
        if not candidate.shaders or len(actions) == len(candidate.steps):
            return Outcome(Status.ERROR, "it checks nothing that a shader works on")
        behaviour = self.behaviour._replace(literal=_needs_literal_modules(candidate))
        outcome = _reference(executor, behaviour).run(candidate)
        if outcome.status != Status.PASS:
            return Outcome(outcome.status, outcome.message)
        checks = [step for name in outcome.buffers for step in expectations(candidate, outcome, name)]
        if not (checks and outcome.trace):
            return Outcome(Status.ERROR, "every value that it checks is the driver's choice")
        return Blessed(candidate, replace(candidate, steps=(*actions, *checks)), outcome.trace)


class FindAssumptions(NamedTuple):
    """Runs a case on the reference in other ways that Vulkan allows, and names those in which it fails."""

    case: Case
    trace: Trace
    is_thorough: bool  # for the first and the last candidate

    def perform(self, executor: Executor) -> frozenset[str] | Outcome:
        is_literal = _needs_literal_modules(self.case)
        usual = Behaviour(
            literal=is_literal, most_instructions=LEAST_INSTRUCTIONS + 100 * self.trace.instructions
        )
        if self.is_thorough or is_literal:
            compiled_otherwise = _reference(executor, usual._replace(literal=not is_literal))
            if compiled_otherwise.run(self.case).status == Status.FAIL:
                return Outcome(Status.ERROR, "its compiler is wrong: two modules of one source disagree")
        others = {}
        if self.is_thorough:
            others[EQUAL_STORES] = _reference(executor, usual._replace(strict_stores=True))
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
