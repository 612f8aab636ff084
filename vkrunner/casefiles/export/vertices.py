"""Vertex data that the host rewrites between draws, for formats whose vertex data never changes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from vkrunner.casefiles.common.drawing import Grid
from vkrunner.casefiles.common.literals import starting_bytes
from vkrunner.data.values import Raw
from vkrunner.model.case import Case
from vkrunner.model.resources import Resource
from vkrunner.model.steps import (
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    Repeat,
    Step,
    Write,
    checked_names,
    each_step,
    launches_in,
)


def _used_by_device(case: Case) -> set[str]:
    """The resources that a step binds, copies, clears or checks. Vertices and indices do not count."""
    used: set[str] = set()
    for step in each_step(case.steps):
        if isinstance(step, Dispatch | Draw):
            used.update(step.pipeline.attached_and_bound())
        elif isinstance(step, Copy):
            used |= {step.source, step.target}
        elif isinstance(step, Clear):
            used.add(step.target.resource)
        elif isinstance(step, Expectation):
            used.update(checked_names(step))
    return used


def changing_resources(case: Case) -> set[str]:
    """Those that the device uses or the host rewrites, and that so cannot be written as constants."""
    written = {step.resource for step in each_step(case.steps) if isinstance(step, Write)}
    return _used_by_device(case) | written


def with_fixed_vertices(case: Case) -> Case:
    """The same case, in which each state of a rewritten vertex buffer is a buffer of its own."""
    launches = launches_in(case.steps)
    drawn = [step.pipeline.graphics for step in launches if step.pipeline.graphics]
    others = {*_used_by_device(case), *(each.indices for each in drawn), *(step.push for step in launches)}
    inputs = {each.resource for graphics in drawn for each in graphics.vertex_inputs}
    versions = _Versions(case, {name for name in inputs if name not in others})
    steps = versions.rewrite(case.steps)
    return replace(case, resources=versions.resources, steps=tuple(steps))


class _Versions:
    def __init__(self, case: Case, names: set[str]) -> None:
        self.resources = dict(case.resources)
        self._current = {name: name for name in names}
        self._by_bytes: dict[tuple[str, bytes], str] = {}

    def rewrite(self, steps: Sequence[Step]) -> list[Step]:
        rewritten: list[Step] = []
        for step in steps:
            if isinstance(step, Write) and step.resource in self._current:
                self._write(step)
            elif isinstance(step, Repeat):
                rewritten += self._repeat(step)
            else:
                rewritten.append(self._draw(step) if isinstance(step, Draw) else step)
        return rewritten

    def _repeat(self, step: Repeat) -> list[Step]:
        """Every round leaves the same vertices, so only the first can differ from the others."""
        first, later = self.rewrite(step.steps), self.rewrite(step.steps)
        if step.count == 1 or not first:
            return first
        if first == later:
            return [replace(step, steps=tuple(first))]
        return [*first, replace(step, count=step.count - 1, steps=tuple(later))]

    def _write(self, step: Write) -> None:
        before = self.resources[self._current[step.resource]]
        data = starting_bytes(before)
        step.content(data)
        name = self._by_bytes.setdefault(
            (step.resource, data.tobytes()), f"{step.resource} {len(self.resources)}"
        )
        content = step.content if isinstance(step.content, Grid) else Raw(data)
        self.resources.setdefault(name, replace(before, name=name, content=content))
        self._current[step.resource] = name

    def _draw(self, step: Draw) -> Draw:
        graphics = step.pipeline.graphics
        assert graphics is not None
        inputs = tuple(
            replace(each, resource=self._current.get(each.resource, each.resource))
            for each in graphics.vertex_inputs
        )
        return replace(
            step, pipeline=replace(step.pipeline, graphics=replace(graphics, vertex_inputs=inputs))
        )


def grid_of(step: Draw, resources: Mapping[str, Resource]) -> Grid | None:
    """The rectangle or grid of a script, if the step draws just that."""
    graphics = step.pipeline.graphics
    if graphics is None or len(graphics.vertex_inputs) != 1:
        return None
    grid = resources[graphics.vertex_inputs[0].resource].content
    is_plain = (step.first, step.indexed, step.instances, step.first_instance) == (0, False, 1, 0)
    return grid if isinstance(grid, Grid) and is_plain and step.count == grid.vertices else None
