"""The commands that clear, draw to and probe VkScript's one framebuffer, and the vertices that they use."""

import re
from collections.abc import Iterator

import numpy as np

from vkrunner.casefiles.common import drawing, literals
from vkrunner.casefiles.common.data import format_type
from vkrunner.casefiles.export.colors import (
    BYTE_STEPS,
    STEP_SLACK,
    ColorBox,
    clear_to_start,
    color_boxes,
    is_bytes,
)
from vkrunner.casefiles.export.vertices import changing_resources, grid_of
from vkrunner.casefiles.vkscript.dialects import VKRUNNER
from vkrunner.data.formats import Format
from vkrunner.data.scalars import MAX_UINT32
from vkrunner.data.values import Bytes
from vkrunner.errors import Location, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Graphics, VertexInput
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource
from vkrunner.model.state import STATE
from vkrunner.model.steps import Clear, Draw, ExpectPixels
from vkrunner.registry import lookup

_ANYTHING = "1e+39"  # a tolerance for a channel that is not compared
_MOST_PROBES = 1 << 17
_UNKNOWN_FORMATS = re.compile(r"^E5B9|\dX\d|_(ARM|NV)$")
_STENCIL_BITS = 0xFF


def _full_name(kind: str, value: int) -> str:
    return str(next(name for name, known in lookup.table("enums")[kind].items() if known == value))


def _state_value(name: str, value: int | float) -> str:
    kind = STATE[name].kind
    if kind == "bool":
        return "true" if value else "false"
    if kind == "int" and STATE[name].group in ("front", "back"):
        return str(int(value) & _STENCIL_BITS)  # VkRunner refuses a mask of 32 bits
    return _full_name(kind, int(value)) if kind.startswith("Vk") and name != "colorWriteMask" else str(value)


def _format_name(format: Format, where: Location) -> str:
    if _UNKNOWN_FORMATS.search(format.name):
        raise NotSupported(f"VkRunner does not know {format.name}", where)
    return format.name


def _clear_color(step: Clear, format: Format) -> str:
    """VkRunner hands the bits of a float to an integer format, and hex gives those bits."""
    words = (hex(int(value) & MAX_UINT32) if format.is_integer else str(value) for value in step.color)
    return f"clear color {' '.join(words)}"


class Draws:
    def __init__(self, case: Case) -> None:
        self._resources = dict(case.resources)
        self._changing = changing_resources(case)
        self._state = {name: field.default for name, field in STATE.items()} | dict(VKRUNNER.state)
        self._state["patchControlPoints"] = 0
        # The framebuffer and the depth and stencil buffer.
        self._images: dict[str, Resource] = {}
        for resource in case.resources.values():
            if resource.shape and resource.name in self._changing:
                self._add_image(resource)
        # One `clear` sets both images. This holds each that nothing has drawn to since it was cleared.
        self._clean: dict[str, Clear] = {}
        self._has_begun = self._is_clear_due = False
        for resource in self._images.values():
            if start := clear_to_start(resource, literals.starting_bytes(resource)):
                self.clear(start)
        self._columns: list[str] = []
        self._rows: list[str] = []
        self._first_rows: dict[tuple[VertexInput, ...], int] = {}
        self._indices: str | None = None

    def _add_image(self, resource: Resource) -> None:
        shape = resource.shape
        assert shape is not None
        role = "depthstencil" if shape.format.is_depth_stencil else "framebuffer"
        sizes = {each.shape.extent for each in (resource, *self._images.values()) if each.shape}
        if role in self._images or len(sizes) > 1 or (shape.dimensions, shape.samples) != (2, 1):
            message = "VkScript has one colour image and one depth image, of one size and with one sample"
            raise NotSupported(message, resource.where)
        self._images[role] = resource

    def requirements(self) -> Iterator[str]:
        for role, resource in self._images.items():
            assert resource.shape is not None
            yield f"{role} {_format_name(resource.shape.format, resource.where)}"
            yield "fbsize {} {}".format(*resource.shape.extent)

    def sections(self) -> Iterator[str]:
        if self._rows:
            yield from ("[vertex data]", " ".join(self._columns), *self._rows, "")
        if self._indices:
            yield from ("[indices]", self._indices, "")

    def clear(self, step: Clear) -> None:
        self._clean[step.target.resource], self._is_clear_due = step, True

    def _due_clear(self, where: Location) -> Iterator[str]:
        """Clears are held back, so that one command can stand for those of both images."""
        if self._has_begun and not self._is_clear_due:
            return
        for role, resource in self._images.items():
            step = self._clean.get(resource.name)
            if step is None:
                message = f"VkScript clears its images together, and must clear {resource.name} here"
                raise NotSupported(message, where)
            if role == "framebuffer":
                assert resource.format is not None
                yield _clear_color(step, resource.format)
            else:
                yield from (f"clear depth {step.depth}", f"clear stencil {step.stencil}")
        if self._images:
            yield "clear"
        self._has_begun, self._is_clear_due = True, False

    def draw(self, step: Draw, program: LinkedPipeline) -> Iterator[str]:
        graphics = step.pipeline.graphics
        assert graphics is not None
        self._check_target(graphics, step.where)
        yield from self._due_clear(step.where)
        self._clean.clear()
        state = {name: graphics.setting(name) for name in STATE}
        if graphics.depth_stencil is None:
            state |= {"depthTestEnable": 0, "stencilTestEnable": 0, "depthBoundsTestEnable": 0}
        full_topology = _full_name("VkPrimitiveTopology", int(state.pop("topology")))
        topology = full_topology.removeprefix("VK_PRIMITIVE_TOPOLOGY_")
        if topology != "PATCH_LIST":
            del state["patchControlPoints"]
        for name, value in state.items():
            if value != self._state[name]:
                if STATE[name].group == "multisample":
                    raise NotSupported(f"VkScript has no {name}", step.where)
                yield f"{name} {_state_value(name, value)}"
        self._state |= state
        grid = grid_of(step, self._resources)
        if grid and (grid.corners, topology) == (drawing.VKRUNNER_RECTANGLE, "TRIANGLE_STRIP"):
            # Not `ortho`, for which VkRunner scales y by the framebuffer's width.
            yield f"draw rect {' '.join(literals.literals(grid.clip_box().ravel(), step.where))}"
        else:
            yield self._draw_arrays(step, graphics, topology, program)

    def _check_target(self, graphics: Graphics, where: Location) -> None:
        shapes = (each.shape.extent[:2] for each in self._images.values() if each.shape)
        size = next(shapes, drawing.DEFAULT_SIZE)
        locations = [0] if "framebuffer" in self._images else []
        if graphics.size != size or list(graphics.colors) != locations:
            raise NotSupported("VkScript draws to the whole of one colour image, at location 0", where)
        if graphics.viewport not in (None, (0, 0, *size, 0, 1)):
            raise NotSupported("VkScript has no viewport", where)

    def _draw_arrays(self, step: Draw, graphics: Graphics, topology: str, program: LinkedPipeline) -> str:
        if step.first_instance or (step.indexed and (step.first or step.vertex_offset < 0)):
            raise NotSupported(
                "a draw in VkScript starts at the first instance and the first index", step.where
            )
        first_row = self._first_row(graphics.vertex_inputs, step.where)
        if first_row and any({"VertexIndex", "BaseVertex"} & each.entry.builtins for each in program.modules):
            raise NotSupported(
                "VkScript has one vertex buffer, and sharing it would renumber vertices", step.where
            )
        if step.indexed:
            self._use_indices(graphics, step.where)
        start = first_row + (step.vertex_offset if step.indexed else step.first)
        command = "draw arrays indexed" if step.indexed else "draw arrays"
        if step.instances == 1:
            return f"{command} {topology} {start} {step.count}"
        return f"{command} instanced {topology} {start} {step.count} {step.instances}"

    def _fixed_bytes(self, name: str, where: Location) -> Bytes:
        if name in self._changing:
            raise NotSupported(f"in VkScript vertices and indices never change, and {name} may", where)
        return literals.starting_bytes(self._resources[name])

    def _use_indices(self, graphics: Graphics, where: Location) -> None:
        data = self._fixed_bytes(graphics.indices or "", where)
        width = graphics.index_bytes
        indices = data[: len(data) // width * width].view(f"u{width}")
        narrow = indices.astype(np.uint16)
        if graphics.state.get("primitiveRestartEnable"):
            is_restart = indices == np.iinfo(indices.dtype).max
            narrow[is_restart], indices = 0xFFFF, np.where(is_restart, 0, indices)
        text = "\n".join(literals.rows(literals.literals(narrow, where), " "))
        if (indices.max() >= 0xFFFF and graphics.index_bytes > 2) or self._indices not in (None, text):
            raise NotSupported("VkScript has one list of indices, each of 16 bits", where)
        self._indices = text

    def _first_row(self, inputs: tuple[VertexInput, ...], where: Location) -> int:
        """The vertices of all draws follow one another in the one section."""
        if inputs and inputs not in self._first_rows:
            columns = [f"{each.location}/{_format_name(each.format, where)}" for each in inputs]
            is_per_vertex = all(each.stride and not each.per_instance for each in inputs)
            if self._columns not in ([], columns) or not is_per_vertex:
                raise NotSupported(
                    "in VkScript all draws have the same attributes, one for each vertex", where
                )
            self._columns, self._first_rows[inputs] = columns, len(self._rows)
            cells = [self._column(each, where) for each in inputs]
            self._rows += ("  ".join(row) for row in zip(*cells, strict=False))
        return self._first_rows.get(inputs, 0)

    def _column(self, attribute: VertexInput, where: Location) -> list[str]:
        data, size = self._fixed_bytes(attribute.resource, where), attribute.format.size
        starts = np.arange(attribute.offset, len(data) - size + 1, attribute.stride)
        kind = format_type(attribute.format)
        values = data[starts[:, None] + np.arange(size)].view(kind.element.parts[0].view.dtype)
        words = np.array(literals.literals(values.reshape(-1), where)).reshape(values.shape)
        return [" ".join(row) for row in words.tolist()]

    def probe(self, step: ExpectPixels) -> Iterator[str]:
        framebuffer = self._images.get("framebuffer")
        format = framebuffer.format if framebuffer and framebuffer.name == step.resource else None
        boxes = color_boxes(step, format) if format else None
        if format is None or boxes is None or len(boxes) > _MOST_PROBES:
            raise NotSupported(
                "VkScript probes only that the framebuffer's colours lie in a range", step.where
            )
        yield from self._due_clear(step.where)
        current_tolerance = ""
        for box in boxes:
            if format.numeric == "SNORM":
                box = _with_lowest_code(box, format)
            tolerance, probe = _probe_commands(box, is_bytes(format))
            if tolerance != current_tolerance:
                yield tolerance
                current_tolerance = tolerance
            yield probe


def _with_lowest_code(box: ColorBox, format: Format) -> ColorBox:
    """Two SNORM codes mean -1, and VkRunner reads the lower as less. A range with -1 must reach that too."""
    middle, radius = list(box.middle), list(box.radius)
    for field in format.fields:
        k = "rgba".index(field.channel)
        if abs(middle[k] + 1) <= radius[k] < np.inf:
            step = 1 / field.scale
            highest_code = np.floor(min(middle[k] + radius[k], 1) * field.scale + 1e-9)
            low, high = -1 - (1 + STEP_SLACK) * step, float(highest_code + STEP_SLACK) * step
            middle[k], radius[k] = (low + high) / 2, (high - low) / 2
    return box._replace(middle=tuple(middle), radius=tuple(radius))


def _probe_commands(box: ColorBox, counts_steps: bool) -> tuple[str, str]:
    """The command that sets its tolerance, and the probe."""

    def word(number: float) -> str:
        return f"{number / BYTE_STEPS:.7g}" if counts_steps else repr(number)

    slack, count = STEP_SLACK if counts_steps else 0, len(box.channels)
    margins = [word(each + slack) if each < np.inf else _ANYTHING for each in box.radius]
    if len(set(margins[:count])) == 1:
        margins = margins[:1]
    color = ", ".join(map(word, box.middle[:count]))
    region = f"{box.x}, {box.y}, {box.width}, {box.height}"
    return f"tolerance {' '.join(margins)}", f"probe rect {box.channels} ({region}) ({color})"
