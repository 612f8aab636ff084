"""Turns the user's failing case into the first candidate, or says why the driver is not to blame."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from spvasm.opencl.options import parse_options
from vkrunner.errors import Error, Location
from vkrunner.model.case import Case
from vkrunner.model.includes import find_sources
from vkrunner.model.memory import initial_bytes
from vkrunner.model.outcome import Mismatch, Outcome, Status
from vkrunner.model.pipelines import Shader
from vkrunner.model.steps import Capture, Expectation, Repeat, Step, actions, checked_names, each_step
from vkrunner.runner.protocol import Reply
from vkrunner.triage.diagnose import is_compute
from vkrunner.triage.reduce.edits import holding, pruned, stages, with_shader
from vkrunner.triage.reduce.jobs import UNFOUNDED, RunOnReference
from vkrunner.triage.reduce.oracle import WRONG_VALUES, Failing, Oracle, away_from_driver, failure_of
from vkrunner.triage.reduce.trials import Trial

_MOST_TURNS = 1000  # of a Repeat, at whose checks the failure is looked for
_FEW_BYTES = 1 << 16


class NothingToReduce(Error):
    """The case does not show a bug of the driver."""


def first_failing(case: Case, oracle: Oracle) -> Trial[Failing]:
    if not is_compute(case):
        raise NothingToReduce("only compute cases can be reduced")
    reply = yield from oracle.run(case)
    failure = failure_of(case, reply)
    has_checks = any(isinstance(step, Expectation) for step in each_step(case.steps))
    if failure is None and reply.status != Status.PASS:
        raise NothingToReduce(reply.message)
    if failure is None and has_checks:
        raise NothingToReduce("it passes on this driver")
    _check_reference((yield from away_from_driver(RunOnReference(case))))

    case = _self_contained(case)
    failed_check = reply.value.where if isinstance(reply.value, Mismatch) else None
    for candidate in _candidates(case, failed_check):
        result = yield from oracle.judge(candidate)
        if isinstance(result, Failing):
            if (unfounded := result.assumptions & UNFOUNDED) and result.failure.symptom == WRONG_VALUES:
                raise NothingToReduce(f"its values rest on {min(unfounded)}, which is the driver's choice")
            return result
        reply = result
    if reply.status != Status.PASS:
        raise NothingToReduce(reply.message)
    if failure is None:
        raise NothingToReduce("it expects nothing, and the driver gives values that Vulkan allows")
    if failed_check:
        problem = "its expectation is too strict: Vulkan allows the values that the driver gave"
        raise NothingToReduce(f"{problem}\n{failure.message}")
    raise NothingToReduce(f"it does not fail every time\n{failure.message}")


def _check_reference(reply: Reply) -> None:
    outcome: Outcome = reply.value[0] if reply.value else Outcome(reply.status, reply.message)
    if outcome.undefined:
        raise NothingToReduce(f"it is undefined, so the driver is not to blame\n{outcome.message}")
    if outcome.status == Status.FAIL:
        raise NothingToReduce(f"its expectation is wrong: it fails on the reference too\n{outcome.message}")
    if outcome.status != Status.PASS:
        raise NothingToReduce(f"the reference gives {outcome.status}\n{outcome.message}")


def _self_contained(case: Case) -> Case:
    """No shader reads a file, and no small resource's content is worked out from another's."""
    case = pruned(case)
    for shader in case.shaders:
        if isinstance(shader.source, str) and shader.language != "spirv":
            case = with_shader(case, shader, replace(shader, includes=_included(case, shader)))
    small = {name: each for name, each in case.resources.items() if each.size <= _FEW_BYTES}
    listed = {
        name: holding(each, initial_bytes(each)) for name, each in small.items() if not each.relocations
    }
    return replace(case, resources={**case.resources, **listed}, description="")


def _included(case: Case, shader: Shader) -> dict[str, str]:
    options = stages(case, shader)[0].compile_options
    folders = parse_options(options).directories if shader.language == "opencl" else ()
    return {key: file.text for key, file in find_sources(shader, folders).items() if key}


def _candidates(case: Case, failed_check: Location | None) -> Iterator[Case]:
    """The case up to each time that this check is made. Without one, all of it, with every check."""
    if failed_check is None:
        checks = [step for step in each_step(case.steps) if isinstance(step, Expectation)]
        names = [name for check in checks for name in checked_names(check)] or list(case.resources)
        yield _capturing(case, actions(case.steps), names)
        yield _capturing(case, actions(case.steps), list(case.resources))
        return
    for before, check in islice(_moments(case.steps, failed_check), _MOST_TURNS):
        yield _capturing(case, before, checked_names(check))


def _capturing(case: Case, steps: tuple[Step, ...], names: Iterable[str]) -> Case:
    captures = (Capture(case.where, name) for name in dict.fromkeys(names))
    return pruned(replace(case, steps=(*steps, *captures)))


def _moments(steps: tuple[Step, ...], where: Location) -> Iterator[tuple[tuple[Step, ...], Expectation]]:
    """Each time that a check at this place is made, with the actions before it."""
    for place, step in enumerate(steps):
        if isinstance(step, Expectation) and step.where == where:
            yield actions(steps[:place]), step
        elif isinstance(step, Repeat) and any(each.where == where for each in each_step(step.steps)):
            for turns in range(step.count):
                before = actions((*steps[:place], replace(step, count=turns)))
                for in_last_turn, check in _moments(step.steps, where):
                    yield before + in_last_turn, check
