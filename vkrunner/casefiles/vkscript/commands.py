"""The commands that dispatch, draw, clear and probe colours, and the state that they use."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from vkrunner.casefiles.common import drawing
from vkrunner.casefiles.common.line import Line
from vkrunner.casefiles.vkscript import buffers
from vkrunner.casefiles.vkscript.script import FRAMEBUFFER, INDICES, Script
from vkrunner.casefiles.vkscript.setup import STAGES
from vkrunner.data.scalars import MAX_UINT32
from vkrunner.model.pipelines import Graphics, Pipeline, Stage, StageKind, SubgroupControl, VertexInput
from vkrunner.model.state import STATE
from vkrunner.model.steps import Dispatch, Draw
from vkrunner.registry.lookup import enumerant, enumerants

_BOOLEANS = {"true": 1, "false": 0}


def _set_state(script: Script, line: Line) -> None:
    name = line.words[0]
    kind = STATE[name].kind
    if kind == "float":
        script.state[name] = line.real("a value")
    elif kind == "bool":
        is_named = line.peek().lower() in _BOOLEANS
        script.state[name] = (
            _BOOLEANS[line.word("").lower()] if is_named else bool(line.integer("true or false"))
        )
    else:
        terms = " ".join([line.word("a value"), *line.rest()]).split("|")
        script.state[name] = reduce(or_, (_read_term(line, kind, term.strip()) for term in terms))


def _read_term(line: Line, kind: str, term: str) -> int:
    if kind != "int" and not term[:1].isdigit():
        return enumerant(kind, term, line.where)
    number = Line([term], line.where, line.notation).integer("a value", -(1 << 31)) & MAX_UINT32
    is_color_mask = kind == "VkColorComponent" and number < 16
    if kind != "int" and not is_color_mask and number not in enumerants(kind).values():
        line.fail(f"{number} is not a {kind}")
    return number


def _set_patch_size(script: Script, line: Line) -> None:
    line.expect("parameter", "vertices")
    script.state["patchControlPoints"] = line.integer("the number of vertices", 1)


def _set_entry(script: Script, line: Line) -> None:
    name = line.words[0]
    if name == "tessellation":
        name += " " + line.choice("tessellation stage", ("control", "evaluation"))
    line.expect("entrypoint")
    script.entries[STAGES[name]] = line.word("the entry point's name")


def _set_tolerance(script: Script, line: Line) -> None:
    script.tolerances = line.tolerances()
    if len(script.tolerances) not in (1, 4):
        line.fail("tolerance takes one value or four")


def _pipeline(script: Script, line: Line, graphics: Graphics | None = None) -> Pipeline:
    needed: StageKind = "vertex" if graphics else "compute"
    if needed not in script.shaders:
        line.fail(f"the script has no {needed} shader")
    kinds = [kind for kind in script.shaders if (kind == "compute") == (graphics is None)]
    graphics_key = (graphics.vertex_inputs, *sorted(graphics.state.items())) if graphics else None
    key = graphics_key, *(script.entries.get(kind) for kind in kinds)
    if key not in script.pipelines:
        subgroup = SubgroupControl(size=None if graphics else script.subgroup_size)
        stages = (
            Stage(kind, script.shaders[kind], script.entries.get(kind), subgroup=subgroup) for kind in kinds
        )
        script.pipelines[key] = Pipeline(tuple(stages), line.where, script.bindings, graphics=graphics)
    return script.pipelines[key]


def _compute(script: Script, line: Line) -> None:
    if line.peek() == "entrypoint":
        return _set_entry(script, line)
    x, y, z = (line.integer("a number of workgroups") for _ in range(3))
    script.queue(Dispatch(line.where, _pipeline(script, line), (x, y, z), script.push))


def _new_draw(script: Script, line: Line, count: int, inputs: tuple[VertexInput, ...], **state: int) -> Draw:
    color, *depth_stencil = script.attachments(line.where)
    graphics = Graphics(
        script.size,
        {0: color},
        depth_stencil[0] if depth_stencil else None,
        vertex_inputs=inputs,
        indices=INDICES if INDICES in script.resources else None,
        index_bytes=2,
        state={**script.dialect.state, **script.state, **state},
    )
    return Draw(line.where, _pipeline(script, line, graphics), count, push=script.push)


def _draw_rectangle(script: Script, line: Line) -> None:
    flags = set(line.options(("ortho", "patch")))
    if script.dialect.is_amber and len(script.vertex_inputs) > 1:
        line.fail("draw rect makes its own vertices, and cannot supply the columns of [vertex data]")
    box = drawing.Box(*map(line.real, drawing.Box._fields))
    grid = drawing.Grid(box, script.size if "ortho" in flags else None, script.dialect.rectangle)
    state = {"topology": drawing.topology("PATCH_LIST" if "patch" in flags else "TRIANGLE_STRIP", line.where)}
    if "patch" in flags and not script.dialect.is_amber:
        state["patchControlPoints"] = grid.vertices
    vertices, steps = script.rectangles.place(grid, line.where)
    script.queue(*steps, _new_draw(script, line, grid.vertices, (vertices,), **state))


def _draw_arrays(script: Script, line: Line) -> None:
    flags = set(line.options(("indexed", "instanced")))
    topology = drawing.topology(line.word("a topology"), line.where)
    start, count = line.integer("the first vertex", 0, (1 << 31) - 1), line.integer("the number of vertices")
    instances = line.integer("the number of instances") if "instanced" in flags and line.peek() else 1
    if "indexed" in flags and INDICES not in script.resources:
        line.fail("the script has no [indices]")
    draw = _new_draw(script, line, count, script.vertex_inputs, topology=topology)
    script.queue(drawing.starting_at(replace(draw, instances=instances), start, "indexed" in flags))


def _draw(script: Script, line: Line) -> None:
    line.lookup("way to draw", {"rect": _draw_rectangle, "arrays": _draw_arrays})(script, line)


def _read_clear_channel(script: Script, line: Line) -> float:
    """VkRunner hands the bits of a float to an integer format, so only hex can give it a number."""
    format = script.formats[FRAMEBUFFER]
    if format.is_integer and line.peek().startswith("0x"):
        return int(line.scalar(np.dtype(np.int32 if format.numeric == "SINT" else np.uint32))[0])
    return line.real("a colour value")


def _clear(script: Script, line: Line) -> None:
    if line.accept("color"):
        red, green, blue, alpha = (_read_clear_channel(script, line) for _ in range(4))
        script.clear = replace(script.clear, color=(red, green, blue, alpha))
    elif line.accept("depth"):
        script.clear = replace(script.clear, depth=line.real("the depth"))
    elif line.accept("stencil"):
        script.clear = replace(script.clear, stencil=line.integer("the stencil value"))
    else:
        script.queue(
            *(replace(script.clear, where=line.where, target=each) for each in script.attachments(line.where))
        )


def _read_tuple(line: Line, what: str, count: int) -> list[float]:
    """Numbers, in parentheses or not. Those of a probe are doubles, even where given as bits."""
    is_enclosed = line.accept("(")
    numbers = [
        float(line.scalar(np.dtype(np.float64))[0]) for _ in range(count) if line.peek() not in ("", ")")
    ]
    if len(numbers) < count or (is_enclosed and not line.accept(")")):
        line.fail(f"expected {count} numbers for {what}")
    return numbers


def _probe(script: Script, line: Line) -> None:
    is_relative = line.words[0] == "relative"
    if is_relative:
        line.expect("probe")
    elif line.accept("ssbo"):
        return buffers.probe_buffer(script, line)
    region = next(line.options(("rect", "all")), "point")
    channels = line.lookup("kind of probe", {"rgb": 3, "rgba": 4})
    box = [0, 0, *script.size]
    if region != "all":
        numbers = _read_tuple(line, "the region", 4 if region == "rect" else 2)
        if not all(0 <= number <= drawing.MAX_EXTENT for number in numbers):
            line.fail("the probe lies outside the framebuffer")
        # Amber and VkRunner scale in single precision, which decides the pixel.
        scale = np.array(script.size * 2 if is_relative else (1,) * 4, np.float32)[: len(numbers)]
        box = [int(number) for number in np.array(numbers, np.float32) * scale]
        if region == "point":
            box += [1, 1]
    color = _read_tuple(line, "the colour", channels)
    tolerances = script.tolerances or [script.dialect.color_tolerance]
    script.attachments(line.where)
    format, stored_only = script.formats[FRAMEBUFFER], script.dialect.is_amber
    script.flush(drawing.expect_color(line, FRAMEBUFFER, format, box, color, tolerances, stored_only))


COMMANDS: dict[str, Callable[[Script, Line], None]] = {
    **dict.fromkeys(STATE, _set_state),
    **dict.fromkeys((name.split()[0] for name in STAGES), _set_entry),
    "compute": _compute,
    "draw": _draw,
    "clear": _clear,
    "probe": _probe,
    "relative": _probe,
    "tolerance": _set_tolerance,
    "patch": _set_patch_size,
    "ssbo": buffers.set_buffer,
    "ubo": buffers.set_buffer,
    "push": buffers.set_push,
    "uniform": buffers.set_uniform,
}
