"""Rectangles, topologies, clears and colour probes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spvasm.records import record
from vkrunner.casefiles.common.line import Line
from vkrunner.data.formats import Format, find_format
from vkrunner.data.layout import Numeric, lay_out
from vkrunner.data.scalars import SCALARS
from vkrunner.data.values import Array, Bytes, Cyclic
from vkrunner.errors import Location
from vkrunner.model.pipelines import VertexInput
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Draw, ExpectPixels, Step, Tolerance, Write
from vkrunner.registry.lookup import enumerant

DEFAULT_SIZE = (250, 250)
DEFAULT_FORMAT = "B8G8R8A8_UNORM"
MAX_EXTENT = 1 << 16
AMBER_COLOR_TOLERANCE = Tolerance(0.002)
AMBER_STATE = {"depthCompareOp": 7, "logicOp": 0, "maxDepthBounds": 0.0}  # always; clear

_POSITION = lay_out(Numeric(SCALARS["f32"], 2), "std430", None)

_GL_TOPOLOGIES = {
    "GL_POINTS": "POINT_LIST",
    "GL_LINES": "LINE_LIST",
    "GL_TRIANGLES": "TRIANGLE_LIST",
    "GL_PATCHES": "PATCH_LIST",
    "GL_LINES_ADJACENCY": "LINE_LIST_WITH_ADJACENCY",
    "GL_TRIANGLES_ADJACENCY": "TRIANGLE_LIST_WITH_ADJACENCY",
    "GL_LINE_STRIP_ADJACENCY": "LINE_STRIP_WITH_ADJACENCY",
    "GL_TRIANGLE_STRIP_ADJACENCY": "TRIANGLE_STRIP_WITH_ADJACENCY",
}

# The corners of a cell in the order drawn, which decides its winding and each one's gl_VertexIndex.
Corners = tuple[tuple[int, int], ...]
AMBER_RECTANGLE: Corners = ((0, 1), (0, 0), (1, 1), (1, 0))
AMBER_CELL: Corners = ((1, 1), (0, 1), (0, 0), (1, 1), (0, 0), (1, 0))
VKRUNNER_RECTANGLE: Corners = ((0, 0), (1, 0), (0, 1), (1, 1))


def topology(name: str, where: Location) -> int:
    return enumerant("VkPrimitiveTopology", _GL_TOPOLOGIES.get(name, name.removeprefix("GL_")), where)


def read_extent(line: Line, what: str) -> int:
    return line.integer(what, 1, MAX_EXTENT)


def starting_at(draw: Draw, start: int, indexed: bool) -> Draw:
    """In every dialect an indexed draw reads from the first index, and adds `start` to each."""
    return replace(draw, indexed=True, vertex_offset=start) if indexed else replace(draw, first=start)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@record(frozen=True)
class Grid:
    """The content of a vertex buffer that covers a box with cells."""

    box: Box
    frame: tuple[int, int] | None  # the framebuffer's size, if the box is given in pixels
    corners: Corners
    cells: tuple[int, int] = (1, 1)

    @property
    def vertices(self) -> int:
        return self.cells[0] * self.cells[1] * len(self.corners)

    def clip_box(self) -> Array:
        """Its origin and its size in clip coordinates."""
        # Single precision, as in Amber and VkRunner: the last bit can decide who owns a pixel on an edge.
        box: Array = np.array(self.box, np.float32).reshape(2, 2)
        if self.frame:
            box = box / np.array(self.frame, np.float32) * 2
            box[0] -= 1
        return box

    def __call__(self, data: Bytes) -> None:
        with np.errstate(all="ignore"):
            origin, size = self.clip_box()
            cells = np.indices(self.cells, np.float32).T[:, :, None] + np.array(self.corners, np.float32)
            positions = origin + size / np.array(self.cells, np.float32) * cells
        data[:] = positions.ravel().view(np.uint8)


class Rectangles:
    """Vertex buffers for generated geometry. Rewriting one lets all rectangles share a pipeline."""

    def __init__(self) -> None:
        self.resources: dict[str, Resource] = {}
        self.current: dict[str, Grid] = {}

    def place(self, grid: Grid, where: Location) -> tuple[VertexInput, list[Step]]:
        """Where a draw finds the grid, and the steps that must come before it."""
        name = f"({grid.vertices} generated vertices)"
        if name not in self.resources:
            self.resources[name] = Resource(name, 8 * grid.vertices, where, grid, element=_POSITION)
        steps: list[Step] = [Write(where, name, grid)] if self.current.get(name, grid) != grid else []
        self.current[name] = grid
        return VertexInput(0, name, find_format("R32G32_SFLOAT"), 0, 8), steps


def expect_color(
    line: Line,
    resource: str,
    format: Format,
    box: Sequence[int],
    color: Sequence[float],
    tolerances: Sequence[Tolerance],
    stored_only: bool,
) -> ExpectPixels:
    """One colour over a box. With `stored_only`, channels that the format lacks are not compared."""
    x, y, width, height = box
    kept = [k for k in range(len(color)) if not stored_only or "rgba"[k] in format.channels]
    if not kept:
        line.fail(f"{format.name} has no colour to compare")
    values = Cyclic(np.array([color[k] for k in kept]))
    channels = "".join("rgba"[k] for k in kept)
    by_channel = tuple(tolerances[k % len(tolerances)] for k in kept)
    return ExpectPixels(line.where, resource, (x, y, 0), (width, height, 1), channels, values, by_channel)
