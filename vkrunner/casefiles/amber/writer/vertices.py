"""Amber reads indices before the first command, and a pipeline's vertices at its first draw."""

from collections.abc import Iterable

from vkrunner.errors import NotSupported
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Clear, Copy, Dispatch, Draw, Step, Write, with_second_rounds


def check_vertices(plan: Plan, steps: Iterable[Step]) -> None:
    """Refuses a draw for which Amber would use what a buffer held earlier."""
    changed: set[str] = set()
    drawn: set[str] = set()
    changed_since_drawn: set[str] = set()
    for step in with_second_rounds(steps):
        if isinstance(step, Draw) and (graphics := step.pipeline.graphics):
            vertices = {each.resource for each in graphics.vertex_inputs}
            if step.indexed and graphics.indices in changed:
                raise NotSupported(
                    f"Amber would miss the change to the indices {graphics.indices}", step.where
                )
            if stale := vertices & changed_since_drawn:
                raise NotSupported(f"Amber would miss the change to the vertices {min(stale)}", step.where)
            drawn |= vertices
        written = _written_by(step, plan)
        changed |= written
        changed_since_drawn |= written & drawn


def _written_by(step: Step, plan: Plan) -> set[str]:
    match step:
        case Write():
            return {step.resource}
        case Copy():
            return {step.target}
        case Clear():
            return {step.target.resource}
        case Dispatch() | Draw():
            writable = (each for each in plan.programs[step.pipeline].bound if each.descriptor.writable)
            return {binding.resource for each in writable for binding in each.elements if binding.resource}
    return set()
