"""The commands that become steps, but for EXPECT. They are read after every declaration."""

from collections.abc import Callable, Hashable
from dataclasses import replace

from vkrunner.casefiles.amber import pipelines
from vkrunner.casefiles.amber.expect import expect
from vkrunner.casefiles.amber.script import Buffer, Draft, Script
from vkrunner.casefiles.common import drawing
from vkrunner.casefiles.common.line import Line
from vkrunner.model.pipelines import Attachment, Pipeline, VertexInput
from vkrunner.model.steps import Clear, Copy, Dispatch, Draw, Repeat, Step

MAX_GRID_CELLS = 1 << 20


def read_copy(script: Script, line: Line) -> tuple[Buffer, Buffer]:
    source = line.lookup("buffer", script.buffers)
    line.expect("TO")
    target = line.lookup("buffer", script.buffers)
    if source is target:
        line.fail("a buffer cannot be copied to itself")
    return source, target


class Commands:
    def __init__(self, script: Script) -> None:
        self._script = script
        self.rectangles = drawing.Rectangles()
        self._clears: dict[Draft, Clear] = {}  # the values so far, with no target
        self._built: dict[Hashable, Pipeline] = {}

    def read(self, lines: list[Line]) -> list[Step]:
        steps: list[Step] = []
        for line in lines:
            line.index = 0
            steps += line.lookup("command", REPEATABLE)(self, line)
            line.finish()
        return steps

    def repeat(self, opening: Line, count: int, lines: list[Line]) -> list[Step]:
        before = dict(self._clears), dict(self.rectangles.current)
        first = self.read(lines)
        if not first:
            return first
        if before == (self._clears, self.rectangles.current):
            return [Repeat(opening.where, count, tuple(first))]
        # Later rounds start from the clear values and rectangle that the first one left.
        return [*first, Repeat(opening.where, count - 1, tuple(self.read(lines)))]

    def _expect(self, line: Line) -> list[Step]:
        return expect(self._script, line)

    def _copy(self, line: Line) -> list[Step]:
        source, target = read_copy(self._script, line)
        if source.count != target.count:
            line.fail(f"another COPY gives {target.name} {target.count} elements, not {source.count}")
        if not 0 < source.size <= target.size:
            line.fail(f"{source.name} has {source.size} bytes, and {target.name} has {target.size}")
        return [Copy(line.where, source.name, target.name)]

    def _read_graphics(self, line: Line) -> tuple[Draft, Clear]:
        draft = line.lookup("pipeline", self._script.pipelines)
        if not draft.is_graphics:
            line.fail(f"{line.words[0]} needs a graphics pipeline")
        return draft, self._clears.get(draft) or Clear(draft.where, Attachment(""))

    def _set_clear_value(self, line: Line) -> list[Step]:
        draft, clear = self._read_graphics(line)
        if line.words[0] == "CLEAR_COLOR":
            red, green, blue, alpha = (line.integer("a colour value", 0, 255) for _ in range(4))
            self._clears[draft] = replace(clear, color=(red, green, blue, alpha))
        elif draft.depth_stencil is None:
            line.fail(f"{draft.name} has no depth_stencil attachment")
        elif line.words[0] == "CLEAR_DEPTH":
            self._clears[draft] = replace(clear, depth=line.real("the depth"))
        else:
            self._clears[draft] = replace(clear, stencil=line.integer("the stencil value", 0, 255))
        return []

    def _clear(self, line: Line) -> list[Step]:
        draft, clear = self._read_graphics(line)
        steps: list[Step] = []
        # A clear in Amber is a render pass, which ends by resolving.
        for target in (*draft.attachments, *draft.resolves):
            scale = 1 if self._script.buffers[target.resource].format(line.where).is_integer else 255
            red, green, blue, alpha = (value / scale for value in clear.color)
            steps.append(replace(clear, where=line.where, target=target, color=(red, green, blue, alpha)))
        return steps

    def _run(self, line: Line) -> list[Step]:
        line.accept("TIMED_EXECUTION")
        draft = line.lookup("pipeline", self._script.pipelines)
        if draft.is_graphics:
            how = line.choice("way to draw", ("DRAW_RECT", "DRAW_GRID", "DRAW_ARRAY"))
            if how == "DRAW_ARRAY":
                return self._draw_array(draft, line)
            return self._draw_cells(draft, line, how)
        if draft.kind == "raytracing":
            from vkrunner.casefiles.amber.rays import read_trace

            return [read_trace(self._script, draft, line)]
        x, y, z = (line.integer("a number of workgroups") for _ in range(3))
        if draft not in self._built:
            self._built[draft] = pipelines.build(self._script, draft)
        return [Dispatch(line.where, self._built[draft], (x, y, z), draft.push)]

    def _graphics(self, draft: Draft, topology: int, inputs: tuple[VertexInput, ...]) -> Pipeline:
        key = draft, topology, inputs
        if key not in self._built:
            self._built[key] = pipelines.build_graphics(self._script, draft, topology, inputs)
        return self._built[key]

    def _draw_cells(self, draft: Draft, line: Line, how: str) -> list[Step]:
        is_grid = how == "DRAW_GRID"
        if len(draft.vertex_inputs) > (0 if is_grid else 1):
            line.fail(f"{how} makes its own vertices, and cannot supply the pipeline's VERTEX_DATA")
        line.expect("POS")
        x, y = line.real("x"), line.real("y")
        line.expect("SIZE")
        box = drawing.Box(x, y, line.real("the width"), line.real("the height"))
        grid = drawing.Grid(box, draft.size, drawing.AMBER_RECTANGLE)
        if is_grid:
            line.expect("CELLS")
            columns = line.integer("the number of columns", 1, MAX_GRID_CELLS)
            rows = line.integer("the number of rows", 1, MAX_GRID_CELLS // columns)
            grid = drawing.Grid(box, draft.size, drawing.AMBER_CELL, (columns, rows))
        vertices, steps = self.rectangles.place(grid, line.where)
        topology = drawing.topology("TRIANGLE_LIST" if is_grid else "TRIANGLE_STRIP", line.where)
        return [
            *steps,
            Draw(line.where, self._graphics(draft, topology, (vertices,)), grid.vertices, push=draft.push),
        ]

    def _draw_array(self, draft: Draft, line: Line) -> list[Step]:
        line.expect("AS")
        topology = drawing.topology(line.word("a topology"), line.where)
        given = {"INDEXED": 0, "START_IDX": 0, "COUNT": 0, "START_INSTANCE": 0, "INSTANCE_COUNT": 1}
        for option in line.options(given):
            least = 1 if "COUNT" in option else 0
            given[option] = 1 if option == "INDEXED" else line.integer(option, least, (1 << 31) - 1)
        indexed, start, count, first_instance, instances = given.values()
        inputs = tuple(draft.vertex_inputs.values())
        if indexed and draft.indices is None:
            line.fail(f"{draft.name} has no INDEX_DATA")
        per_vertex = (each.resource for each in inputs if not each.per_instance)
        counted = draft.indices if indexed else next(per_vertex, None)
        if counted is not None:
            left = self._script.buffers[counted].count - start
            count = count or left
            if not 0 < count <= left:
                line.fail(f"the draw goes past the {left + start} elements of {counted}")
        elif not count:
            line.fail(f"{draft.name} has no VERTEX_DATA, so the draw needs a COUNT")
        draw = Draw(line.where, self._graphics(draft, topology, inputs), count, push=draft.push)
        draw = replace(draw, instances=instances, first_instance=first_instance)
        return [drawing.starting_at(draw, start, bool(indexed))]


REPEATABLE: dict[str, Callable[[Commands, Line], list[Step]]] = {
    "RUN": Commands._run,
    "EXPECT": Commands._expect,
    "COPY": Commands._copy,
    "CLEAR": Commands._clear,
    "CLEAR_COLOR": Commands._set_clear_value,
    "CLEAR_DEPTH": Commands._set_clear_value,
    "CLEAR_STENCIL": Commands._set_clear_value,
}
