"""Refuses a case that tests nothing, and so would pass whatever the driver did."""

from vkrunner.errors import CaseError
from vkrunner.model.case import Case
from vkrunner.model.memory import covers
from vkrunner.model.plan import Plan
from vkrunner.model.steps import (
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    Write,
    checked_names,
    launches_in,
    with_second_rounds,
)
from vkrunner.planning.reach import reach_of

# The vertices of one primitive, by VkPrimitiveTopology. Patches, which come next, say their own number.
_PRIMITIVE_VERTICES = (1, 2, 2, 3, 3, 3, 4, 4, 6, 6)


def check_purpose(case: Case, plan: Plan) -> None:
    """Raise CaseError for a case that tests nothing. A lenient one may, as scripts do."""
    if not case.lenient:
        _check_work(case, plan)
        _check_expectations(case, plan)


def _check_work(case: Case, plan: Plan) -> None:
    """Raise CaseError for a launch that runs no shader, or a shader that no launch runs."""
    launches = launches_in(plan.steps)
    for step in launches:
        if lack := _what_is_empty(step):
            raise CaseError(f"{lack}, so it runs no shader", step.where)
    used = {stage.shader.name for step in launches for stage in step.pipeline.stages}
    for shader in case.shaders:
        if shader.name not in used:
            raise CaseError(f"no step runs the shader '{shader.name}'", shader.where)


def _what_is_empty(step: Dispatch | Draw) -> str | None:
    if step.indirect:  # its numbers are known only when it runs
        return None
    if step.groups is not None:
        unit = "rays" if step.pipeline.rays else "workgroups"
        return f"the step has no {unit}" if 0 in step.groups else None
    assert isinstance(step, Draw)
    if not step.instances:
        return "the draw has no instances"
    graphics = step.pipeline.graphics
    assert graphics is not None
    by_topology = (*_PRIMITIVE_VERTICES, int(graphics.setting("patchControlPoints")))
    needed = by_topology[int(graphics.setting("topology"))]
    if step.count < needed:
        return f"the draw has {step.count} vertices, and one primitive takes {needed}"
    return None


def _levels_of(image: str, plan: Plan) -> list[str]:
    return [name for name, each in plan.resources.items() if each.level_of and each.level_of.image == image]


def _check_expectations(case: Case, plan: Plan) -> None:
    """Raise CaseError if the case has expectations, and none of them can see a shader's work."""
    results: set[str] = set()  # the resources that may hold something that a shader wrote
    first: Expectation | None = None
    for step in with_second_rounds(case.steps):
        if isinstance(step, Dispatch | Draw):
            results |= reach_of(plan.programs[step.pipeline], plan.resources).stored
        elif isinstance(step, Expectation):
            if any(name in results for name in checked_names(step)):
                return
            first = first or step
        elif isinstance(step, Copy):
            if step.source in results:
                results.add(step.target)
            elif plan.resources[step.source].size == plan.resources[step.target].size:
                results.discard(step.target)
        elif isinstance(step, Write):
            if covers(step.content, plan.resources[step.resource].size):
                results.discard(step.resource)
        elif isinstance(step, Clear):
            name = step.target.resource
            shape = plan.resources[name].shape
            if not plan.programs:  # a case with no shader tests the driver's clears
                results |= {name, *_levels_of(name, plan)}
            elif shape and shape.levels == 1:
                results.discard(name)
    if first:
        message = "no expectation checks a resource that a shader could have written by then"
        raise CaseError(f"{message}, so the case tests nothing", first.where)
