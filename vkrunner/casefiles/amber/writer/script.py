"""A case's steps as commands, and the order of a script's declarations."""

from collections.abc import Iterable, Iterator

import numpy as np

from vkrunner.casefiles.amber.loader import load_amber
from vkrunner.casefiles.amber.writer import draws, rays
from vkrunner.casefiles.amber.writer.buffers import Buffers
from vkrunner.casefiles.amber.writer.forms import choose_forms, probes_for
from vkrunner.casefiles.amber.writer.needs import REFUSED_BY_PROGRAM, declarations
from vkrunner.casefiles.amber.writer.pipelines import Pipelines
from vkrunner.casefiles.amber.writer.syntax import block
from vkrunner.casefiles.amber.writer.targets import Targets
from vkrunner.casefiles.amber.writer.texels import texel_check
from vkrunner.casefiles.amber.writer.vertices import check_vertices
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.coverage import BASIC_COVERAGE, RAY_COVERAGE, check_coverage, joined
from vkrunner.casefiles.common.drawing import Grid
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.export.checks import alarm_commands, checks_of, with_failing_starts
from vkrunner.casefiles.export.compiled import (
    MAX_UNROLLED,
    AnyDevice,
    checked_script,
    heading,
    vulkan_version,
)
from vkrunner.casefiles.export.vertices import grid_of, with_fixed_vertices
from vkrunner.errors import NotSupported
from vkrunner.model.case import Case
from vkrunner.model.resources import Resource
from vkrunner.model.steps import (
    Capture,
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    ExpectPixels,
    ExpectSimilar,
    ExpectValues,
    Repeat,
    Step,
    Write,
)

COVERAGE = joined(BASIC_COVERAGE, RAY_COVERAGE)

# AmberScript's keywords are all capitals.
_RESERVED = r"[A-Z0-9_]{2,}|_.*|(?i:nan)|framebuffer"


def write_amber(case: Case) -> str:
    check_coverage(case, COVERAGE, "AmberScript")
    return checked_script(_Writer(with_fixed_vertices(case)).lines(), load_amber, ".amber", case)


class _Writer:
    def __init__(self, case: Case) -> None:
        self._case, self._names, self._device = case, Names(_RESERVED), AnyDevice()
        self._plan = with_failing_starts(self._device.plan(case))
        check_vertices(self._plan, case.steps)
        self._targets = Targets(self._plan, self._names)
        self._buffers = Buffers(
            self._names, dict(self._plan.resources), choose_forms(self._plan, self._targets.images)
        )
        self._pipelines = Pipelines(self._plan, self._names, self._buffers)

    def lines(self) -> Iterator[str]:
        case, plan, buffers = self._case, self._plan, self._buffers
        commands = self._commands(case.steps, in_loop=False)
        commands += alarm_commands(plan, buffers.expect)
        # The case's own resources are declared before the buffers that the commands have needed.
        made_for_commands, buffers.declarations = buffers.declarations, []
        first_commands: list[str] = []
        for name, resource in plan.resources.items():
            # Amber makes the vertices of its rectangles itself, so no command may have named those.
            if name in self._names or not isinstance(resource.content, Grid):
                first_commands += self._declare(resource)
        yield from ("#!amber", *heading(case))
        yield f"# Run it with: amber -v {max('1.1', vulkan_version(case, plan))} FILE"
        needs = self._device.lines(declarations, "the amber program", case.where, REFUSED_BY_PROGRAM)
        traces_rays = any(pipeline.rays for pipeline in plan.programs)
        yield from dict.fromkeys([*(rays.REQUIREMENTS if traces_rays else ()), *needs])
        yield ""
        yield from self._pipelines.shader_lines()
        yield from (*buffers.declarations, *made_for_commands)
        yield from (*self._pipelines.lines(case.where), *self._targets.lines())
        yield from ("", *first_commands, *commands)

    def _declare(self, resource: Resource) -> Iterable[str]:
        """Returns the commands that give it its first contents, if the declaration cannot."""
        commands = self._targets.start_without_data(resource)
        if commands is None:
            return self._buffers.declare_resource(resource)
        self._buffers.declarations.append(self._targets.declaration(resource))
        return commands

    def _commands(self, steps: Iterable[Step], in_loop: bool) -> list[str]:
        commands: list[str] = []
        for step in steps:
            if not isinstance(step, Expectation):
                self._buffers.forget_copies()
            commands += self._command(step, in_loop)
        return commands

    def _command(self, step: Step, in_loop: bool) -> list[str]:
        buffers = self._buffers
        match step:
            case Dispatch():
                return ["RUN {} {} {} {}".format(self._pipelines.declare(step), *step.groups)]
            case Draw():
                return [self._draw(step)]
            case Clear():
                return self._targets.clear(step) or [self._fill(step)]
            case Repeat():
                return self._repeat(step, in_loop)
            case Copy():
                return [self._copy(step)]
            case Write():
                return [self._write(step)]
            case ExpectValues():
                return [line for check in checks_of(step) for line in buffers.expect(check)]
            case ExpectPixels() if boxes := probes_for(step, self._plan, self._targets.images):
                name = self._names.of(step.resource)
                return [line for box in boxes for line in draws.probe_commands(name, box)]
            case ExpectPixels():
                return buffers.expect(texel_check(step, self._plan.resources[step.resource]))
            case ExpectSimilar():
                return buffers.expect_similar(step)
            case Capture():
                return []

    def _repeat(self, step: Repeat, in_loop: bool) -> list[str]:
        body = self._commands(step.steps, in_loop=True)
        if not in_loop:
            return block(f"REPEAT {step.count}", body)
        if len(body) * step.count > MAX_UNROLLED:
            raise NotSupported("a REPEAT cannot hold another, and this is too long to write out", step.where)
        return body * step.count

    def _copy(self, step: Copy) -> str:
        def outline(name: str) -> object:
            form = self._buffers.forms[name]
            return self._plan.resources[name].size, form.stride, form.shape and form.shape.extent

        if outline(step.source) != outline(step.target):
            raise NotSupported("AmberScript copies only between resources of one size and shape", step.where)
        return f"COPY {self._names.of(step.source)} TO {self._names.of(step.target)}"

    def _write(self, step: Write) -> str:
        resource = self._plan.resources[step.resource]
        pieces = literals.written_pieces(step.content, resource)
        if [len(piece.data) for piece in pieces] != [resource.size]:
            raise NotSupported("AmberScript cannot write to only a part of a buffer", step.where)
        return self._buffers.fill(step.resource, pieces[0].data, step.where)

    def _fill(self, step: Clear) -> str:
        shape = self._plan.resources[step.target.resource].shape
        assert shape is not None
        literals.check_size(shape.size, step.where)
        data = np.tile(draws.cleared_texel(step, shape.format), shape.texels)
        return self._buffers.fill(step.target.resource, data, step.where)

    def _draw(self, step: Draw) -> str:
        graphics = step.pipeline.graphics
        assert graphics is not None
        lines = list(draws.pipeline_lines(graphics, self._names.of, step.where))
        grid = grid_of(step, self._plan.resources)
        command = draws.grid_command(grid, graphics) if grid else None
        if command is None:
            command = draws.array_command(step, graphics)
            lines += draws.vertex_lines(step, graphics, self._names.of)
            if not graphics.vertex_inputs:  # Amber draws only if a vertex buffer has an element for each.
                count = max(step.first + step.count, step.first_instance + step.instances, 1)
                lines.append(f"VERTEX_DATA {self._buffers.zeros(count)} LOCATION 0 RATE instance")
        return f"RUN {self._pipelines.declare(step, lines)} {command}"
