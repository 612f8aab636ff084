"""What a graphics pipeline says beside its shaders and bindings, and the commands that draw and probe."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from vkrunner.casefiles.amber import state as words
from vkrunner.casefiles.amber.writer.syntax import block
from vkrunner.casefiles.common import drawing
from vkrunner.casefiles.common.literals import real
from vkrunner.casefiles.export.colors import BYTE_STEPS, STEP_SLACK, ColorBox
from vkrunner.data.formats import Format
from vkrunner.data.values import Bytes
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import Graphics
from vkrunner.model.state import STATE
from vkrunner.model.steps import Clear, Draw
from vkrunner.registry.lookup import enumerant_name

# State that has an effect only while another is on.
_SWITCHED_BY = {
    "logicOp": "logicOpEnable",
    "minDepthBounds": "depthBoundsTestEnable",
    "maxDepthBounds": "depthBoundsTestEnable",
    "minSampleShading": "sampleShadingEnable",
    "depthCompareOp": "depthTestEnable",
    **dict.fromkeys(words.DEPTH_LISTS["BIAS"].values(), "depthBiasEnable"),
    **dict.fromkeys(words.BLEND.values(), "blendEnable"),
    **{name: "stencilTestEnable" for name in STATE if "." in name},
}
# Where Amber's parser spells an enumerant otherwise than Vulkan does.
_RESPELLED = {"subtract": "substract", "reverse_subtract": "reverse_substract"}


def _word(name: str, value: int | float) -> str:
    kind = STATE[name].kind
    if kind.startswith("Vk"):
        word = enumerant_name(kind, int(value))
        return _RESPELLED.get(word, word)
    return ("on" if value else "off") if kind == "bool" else str(value)


def _differences_from_amber(graphics: Graphics) -> dict[str, int | float]:
    """The state that has an effect, and is not Amber's default. The topology goes with each draw."""
    differences = {}
    for name, field in STATE.items():
        has_effect = name not in _SWITCHED_BY or graphics.setting(_SWITCHED_BY[name])
        value = graphics.setting(name)
        if has_effect and name != "topology" and value != drawing.AMBER_STATE.get(name, field.default):
            differences[name] = value
    return differences


def _state_lines(graphics: Graphics, where: Location) -> Iterator[str]:
    changed = _differences_from_amber(graphics)

    def settings(keys: Mapping[str, str], prefix: str = "") -> list[str]:
        """Takes from `changed` the state that these keywords set."""
        names = {key: prefix + name for key, name in keys.items() if prefix + name in changed}
        return [f"{key} {_word(name, changed.pop(name))}" for key, name in names.items()]

    yield from settings({"POLYGON_MODE": "polygonMode", "PATCH_CONTROL_POINTS": "patchControlPoints"})
    depth = settings(words.DEPTH)
    if changed.pop("depthBiasEnable", False):
        bias = words.DEPTH_LISTS["BIAS"]
        depth.append("BIAS " + " ".join(f"{key} {real(changed.pop(name, 0))}" for key, name in bias.items()))
    if depth:
        yield from block("DEPTH", depth)
    if changed.pop("stencilTestEnable", False):
        for face in ("front", "back"):
            yield from block(f"STENCIL {face}", ["TEST on", *settings(words.STENCIL, f"{face}.")])
    if changed.pop("blendEnable", False):
        yield from block("BLEND", settings(words.BLEND))
    if changed:
        raise NotSupported(f"AmberScript cannot set {', '.join(changed)}", where)


def pipeline_lines(graphics: Graphics, name: Callable[[str], str], where: Location) -> Iterator[str]:
    """Those for its attachments and its fixed-function state. `name` gives a resource's new name."""
    yield "FRAMEBUFFER_SIZE {} {}".format(*graphics.size)
    for location, color in graphics.colors.items():
        yield f"BIND BUFFER {name(color.resource)} AS color LOCATION {location}"
    if graphics.depth_stencil:
        yield f"BIND BUFFER {name(graphics.depth_stencil.resource)} AS depth_stencil"
    # Amber gives the resolve targets to the colour attachments in order.
    if list(graphics.resolves) != list(graphics.colors)[: len(graphics.resolves)]:
        raise NotSupported("AmberScript resolves the first colour attachments, in order", where)
    yield from (f"BIND BUFFER {name(each.resource)} AS resolve" for each in graphics.resolves.values())
    if graphics.viewport:
        yield "VIEWPORT {} {} SIZE {} {} MIN_DEPTH {} MAX_DEPTH {}".format(*map(real, graphics.viewport))
    yield from _state_lines(graphics, where)


def vertex_lines(step: Draw, graphics: Graphics, name: Callable[[str], str]) -> Iterator[str]:
    # Amber takes the number of vertices from the first buffer.
    for each in sorted(graphics.vertex_inputs, key=lambda each: each.per_instance):
        if not each.stride:
            raise NotSupported("an attribute in AmberScript cannot have a stride of 0", step.where)
        rate = " RATE instance" if each.per_instance else ""
        place = f"FORMAT {each.format.name} OFFSET {each.offset} STRIDE {each.stride}"
        yield f"VERTEX_DATA {name(each.resource)} LOCATION {each.location}{rate} {place}"
    if step.indexed:
        yield f"INDEX_DATA {name(graphics.indices or '')}"


def _topology(graphics: Graphics) -> str:
    return enumerant_name("VkPrimitiveTopology", int(graphics.setting("topology"))).upper()


def grid_command(grid: drawing.Grid, graphics: Graphics) -> str | None:
    """The end of a RUN command, if Amber makes these very vertices."""
    if grid.frame != graphics.size:
        return None
    place = "POS {} {} SIZE {} {}".format(*(real(each).removesuffix(".0") for each in grid.box))
    commands = {
        (drawing.AMBER_RECTANGLE, "TRIANGLE_STRIP"): f"DRAW_RECT {place}",
        (drawing.AMBER_CELL, "TRIANGLE_LIST"): "DRAW_GRID {} CELLS {} {}".format(place, *grid.cells),
    }
    return commands.get((grid.corners, _topology(graphics)))


def array_command(step: Draw, graphics: Graphics) -> str:
    """The end of a RUN command."""
    if step.indexed and step.first:
        raise NotSupported("an indexed draw in AmberScript starts at the first index", step.where)
    start = step.vertex_offset if step.indexed else step.first
    indexed = " INDEXED" if step.indexed else ""
    command = f"DRAW_ARRAY AS {_topology(graphics)}{indexed} START_IDX {start} COUNT {step.count}"
    if (step.first_instance, step.instances) != (0, 1):
        command += f" START_INSTANCE {step.first_instance} INSTANCE_COUNT {step.instances}"
    return command


def cleared_texel(step: Clear, format: Format) -> Bytes:
    given = dict(zip("rgbads", (*step.color, step.depth, step.stencil), strict=True))
    return format.encode(np.array([given[channel] for channel in format.channels], np.float64))


def clear_values(step: Clear, format: Format) -> list[str] | None:
    """Commands that set the values, with {} for the pipeline. None for a colour that Amber cannot clear to.

    It takes colours in 255ths, and clears an image of integers to the bits of those floats.
    """
    if format.is_depth_stencil:
        return [f"CLEAR_DEPTH {{}} {real(step.depth)}", f"CLEAR_STENCIL {{}} {step.stencil}"]
    if not all(map(math.isfinite, step.color)):
        return None
    greatest = 0 if format.is_integer else BYTE_STEPS
    steps = [min(max(round(value * BYTE_STEPS), 0), greatest) for value in step.color]
    red, green, blue, alpha = (each / BYTE_STEPS for each in steps)
    written = replace(step, color=(red, green, blue, alpha))
    is_same = np.array_equal(cleared_texel(step, format), cleared_texel(written, format))
    return ["CLEAR_COLOR {{}} {} {} {} {}".format(*steps)] if is_same else None


def probe_commands(name: str, box: ColorBox) -> Iterator[str]:
    """A colour is a whole number of steps, so a range whose middle is none is the overlap of two probes."""
    margins = [f"{(math.ceil(min(each, BYTE_STEPS)) + STEP_SLACK) / BYTE_STEPS:.5f}" for each in box.radius]
    if len(set(margins[: len(box.channels)])) == 1:
        channels, tolerance = box.channels, margins[0]
    else:  # Given fewer than four tolerances, Amber applies the first to every channel.
        channels, tolerance = "rgba", " ".join(margins)
    middle = box.middle[: len(channels)]
    colors = (" ".join(str(rounded(each)) for each in middle) for rounded in (math.floor, math.ceil))
    region = f"IDX {box.x} {box.y} SIZE {box.width} {box.height}"
    for color in dict.fromkeys(colors):
        yield f"EXPECT {name} {region} EQ_{channels.upper()} {color} TOLERANCE {tolerance}"
