"""The steps `draw` and `clear`."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from spvasm.records import record
from vkrunner.casefiles.yaml.indirect import draw_commands
from vkrunner.casefiles.yaml.nodes import Node, Table, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer, integer_at, number, real, reals, triple
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.data.conversions import ToChannels
from vkrunner.data.formats import Format, find_format, plain_format
from vkrunner.data.scalars import MAX_REAL, MAX_UINT32
from vkrunner.data.targets import Components, Texels
from vkrunner.data.values import Bytes
from vkrunner.errors import Location
from vkrunner.model.indirect import command_size
from vkrunner.model.pipelines import Attachment, Graphics, Pipeline, Shader, Stage, StageKind, VertexInput
from vkrunner.model.resources import Resource, Shape
from vkrunner.model.state import STATE
from vkrunner.model.steps import Clear, Draw
from vkrunner.registry.lookup import MASKS, enumerant

_STAGES: tuple[StageKind, ...] = tuple(kind for kind in get_args(StageKind) if kind != "compute")
_PER_DRAW = ("count", "first", "vertex_offset", "instances", "first_instance", "push", "groups", "indirect")
# The keys that a command in a buffer replaces.
_NUMBERS = "count first vertex_offset instances first_instance"
_RECTANGLE_VERTICES = 6
_VERTEX_SIZE = 16
_ENDLESS = 1 << 32  # the vertices that a buffer holds at a stride of 0
_INDEX_BYTES: dict[str, Literal[1, 2, 4]] = {"uint8": 1, "uint16": 2, "uint32": 4}

# The pass-through shader of the scripts declares a block of built-ins, which the next stage must match.
# This one declares none, so it goes with any.
PASS_THROUGH = Shader(
    "pass-through",
    "spirv",
    """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %corner %position
    OpDecorate %corner Location 0
    OpDecorate %position BuiltIn Position
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %f32 = OpTypeFloat 32
    %vec4 = OpTypeVector %f32 4
    %input = OpTypePointer Input %vec4
    %output = OpTypePointer Output %vec4
    %corner = OpVariable %input Input
    %position = OpVariable %output Output
    %main = OpFunction %void None %action
    %start = OpLabel
    OpCopyMemory %position %corner
    OpReturn
    OpFunctionEnd
    """,
    Location("the built-in vertex shader"),
)


def _attachment(context: Context, fields: dict[str, Node]) -> tuple[Attachment, Shape]:
    declared = context.catalog.find_whole(fields["image"])
    if declared.shape is None:
        raise fields["image"].error(f"{declared.name} is a buffer, not an image")
    level = integer_at(fields, "level", 0, 0, declared.shape.levels - 1)
    return Attachment(declared.name, level), declared.shape


def _by_location(node: Node | None, key: str) -> dict[int, Node]:
    """One item, a list of them, or a mapping from locations; `key` marks an item that is a mapping."""
    if node is None:
        return {}
    if not isinstance(node, Table) or key in node.entries:
        return dict(enumerate(node.items()))
    items = {integer(node.keys[name]): value for name, value in node.entries.items()}
    if len(items) < len(node.entries):
        raise node.error("a location is given twice")
    return items


def _attachments(context: Context, node: Node | None) -> dict[int, tuple[Attachment, Shape]]:
    return {
        location: _attachment(context, item.short_for("attachment", "image"))
        for location, item in _by_location(node, "image").items()
    }


def _attribute(context: Context, location: int, node: Node) -> tuple[VertexInput, int]:
    """The input, and how many vertices or instances its buffer holds."""
    fields = node.short_for("attribute", "buffer")
    declared, member = context.catalog.find_member(fields["buffer"])
    target = declared.target
    format: Format | None
    if isinstance(target, Texels):
        format, offset, stride = target.format, 0, target.format.size
    else:
        target = target.pick(member, node.where) if member else target
        view = target.parts[0].view
        format = declared.texel_format or _vertex_format(target)
        offset, stride = view.position(0), view.stride
    if "format" in fields:
        format = find_format(fields["format"].text(), fields["format"].where)
        stride = max(stride, format.size)
    if format is None:
        raise node.error(f"{fields['buffer'].text()} is no scalar or vector; give the attribute a format")
    offset, stride = offset + integer_at(fields, "offset", 0), integer_at(fields, "stride", stride)
    held = (declared.size - offset - format.size) // stride + 1 if stride else _ENDLESS
    return VertexInput(location, declared.name, format, offset, stride, flag(fields, "per_instance")), held


def _vertex_format(target: Components) -> Format | None:
    view = target.parts[0].view
    size, width = view.dtype.itemsize, len(view.components)
    is_contiguous = view.end(width) - view.position(0) == size * width
    if len(target.parts) > 1 or width > 4 or not is_contiguous:
        return None
    return plain_format(view.dtype, width)


@record(frozen=True)
class Rectangle:
    """The content of a vertex buffer: two counter-clockwise triangles over a box of pixels."""

    box: tuple[float, ...]  # x, y, width, height, and perhaps a depth
    frame: tuple[int, int]  # the framebuffer's size

    def __call__(self, data: Bytes) -> None:
        x, y, width, height, depth = [*self.box, 0][:5]
        left, right = (2 * edge / self.frame[0] - 1 for edge in (x, x + width))
        top, bottom = (2 * edge / self.frame[1] - 1 for edge in (y, y + height))
        corners = [(left, top), (left, bottom), (right, top), (right, top), (left, bottom), (right, bottom)]
        with np.errstate(over="ignore"):
            data[:] = np.array([(*corner, depth, 1) for corner in corners], np.float32).ravel().view(np.uint8)

    def is_drawn_by(self, step: Draw) -> bool:
        """Whether the step draws it as the key `rectangle` would."""
        graphics = step.pipeline.graphics
        assert graphics is not None
        inputs = (_rectangle_input(graphics.vertex_inputs[0].resource),)
        is_whole = (step.first, step.count, step.indexed) == (0, _RECTANGLE_VERTICES, False)
        return is_whole and (graphics.size, graphics.vertex_inputs) == (self.frame, inputs)


def _rectangle_input(name: str) -> VertexInput:
    return VertexInput(0, name, find_format("R32G32B32A32_SFLOAT"), 0, _VERTEX_SIZE)


def _add_rectangle(context: Context, node: Node, rectangle: Rectangle) -> VertexInput:
    name = f"rectangle {len(context.resources)}"
    while name in context.resources:
        name += "'"
    context.resources[name] = Resource(name, _RECTANGLE_VERTICES * _VERTEX_SIZE, node.where, rectangle)
    return _rectangle_input(name)


def _state(node: Node, prefix: str = "") -> dict[str, int | float]:
    state: dict[str, int | float] = {}
    for key, value in node.table().items():
        name = prefix + key
        if name in ("front", "back"):
            state |= _state(value, f"{name}.")
        elif name not in STATE:
            raise value.unknown("state", STATE, name)
        else:
            state[name] = _state_value(STATE[name].kind, value)
    return state


def _state_value(kind: str, node: Node) -> int | float:
    if kind.startswith("Vk"):
        bits = "|".join(item.text() for item in node.flat())
        return 0 if kind in MASKS and not bits else enumerant(kind, bits, node.where)
    if kind == "bool":
        return int(node.boolean())
    return integer(node) if kind == "int" else real(node)


def _stages(context: Context, fields: dict[str, Node]) -> tuple[Stage, ...]:
    stages = [] if fields.keys() & {"vertex", "mesh"} else [Stage("vertex", PASS_THROUGH)]
    for kind in _STAGES:
        if kind in fields:
            stages.append(context.stage(kind, fields[kind].short_for("stage", "shader"), fields[kind]))
            if stages[-1].shader.language == "opencl":
                raise fields[kind].error("a draw takes no shader in OpenCL C")
    return tuple(stages)


def _framebuffer_size(
    fields: dict[str, Node], attached: list[tuple[Attachment, Shape]], node: Node
) -> tuple[int, int]:
    if "size" in fields:
        width, height, layers = triple(fields["size"], 1, 1)
        if layers > 1:
            raise fields["size"].error("a framebuffer's size is its width and its height")
        return width, height
    if not attached:
        raise node.error("a draw needs a color or depth attachment, or a size")
    return smallest_size(attached)


def smallest_size(attached: list[tuple[Attachment, Shape]]) -> tuple[int, int]:
    extents = [shape.of_level(attachment.level).extent for attachment, shape in attached]
    return min(extent[0] for extent in extents), min(extent[1] for extent in extents)


def _indices(context: Context, node: Node) -> tuple[str, Literal[1, 2, 4], int]:
    declared = context.catalog.find(node)
    target = declared.target
    view = target.parts[0].view if isinstance(target, Components) and len(target.parts) == 1 else None
    if (
        view is None
        or view.dtype.name not in _INDEX_BYTES
        or target.count * view.dtype.itemsize != declared.size
    ):
        raise node.error("indices must be a buffer of u8, u16 or u32 with no padding")
    return declared.name, _INDEX_BYTES[view.dtype.name], target.count


def _pipeline(context: Context, fields: dict[str, Node], node: Node, inputs: list[VertexInput]) -> Pipeline:
    colors, depths, resolves = (
        _attachments(context, fields.get(key)) for key in ("color", "depth", "resolve")
    )
    if depths.keys() - {0}:
        raise fields["depth"].error("a draw has one depth attachment")
    if resolves.keys() - colors.keys():
        raise fields["resolve"].error("each resolve attachment needs a color attachment at its location")
    size = _framebuffer_size(fields, [*colors.values(), *depths.values()], node)
    if _is_rectangle(fields):
        box = reals(fields["rectangle"], 4, 5) if "rectangle" in fields else [0.0, 0.0, *size]
        inputs = [_add_rectangle(context, node, Rectangle(tuple(box), size))]
    state = _state(fields["state"]) if "state" in fields else {}
    if "tessellation_evaluation" in fields:
        state.setdefault("topology", enumerant("VkPrimitiveTopology", "patch_list", node.where))
    viewport = None
    if "viewport" in fields:
        x, y, width, height, *depth_range = reals(fields["viewport"], 4, 6)
        near, far = depth_range or (0.0, 1.0)
        viewport = (x, y, width, height, near, far)
    indices, index_bytes, _ = (
        _indices(context, fields["indices"]) if "indices" in fields else (None, _INDEX_BYTES["uint32"], 0)
    )
    graphics = Graphics(
        size,
        {location: attachment for location, (attachment, _) in colors.items()},
        depths[0][0] if depths else None,
        {location: attachment for location, (attachment, _) in resolves.items()},
        tuple(inputs),
        indices,
        index_bytes,
        viewport,
        state,
    )
    stages = _stages(context, fields)
    return Pipeline(stages, node.where, *context.bind(fields, stages), graphics=graphics)


def _is_rectangle(fields: dict[str, Node]) -> bool:
    return "rectangle" in fields or not {"attributes", "indices", "count", "indirect", "mesh"} & fields.keys()


def _mesh_draw(context: Context, fields: dict[str, Node], node: Node) -> Draw:
    other_stages = "vertex tessellation_control tessellation_evaluation geometry"
    refuse(fields, f"{other_stages} rectangle attributes indices {_NUMBERS}", "cannot go with a mesh shader")
    if ("groups" in fields) == ("indirect" in fields):
        raise node.error("a draw with a mesh shader needs either 'groups' or 'indirect'")
    pipeline = context.pipeline(fields, _PER_DRAW, lambda: _pipeline(context, fields, node, []))
    step = Draw(node.where, pipeline, count=0, push=context.push(fields), groups=(1, 1, 1))
    if "groups" in fields:
        return replace(step, groups=triple(fields["groups"], 1))
    return replace(step, indirect=draw_commands(context.catalog, fields["indirect"], command_size(step)))


def draw(context: Context, node: Node) -> Draw:
    fields = node.fields("draw")
    if "mesh" in fields:
        return _mesh_draw(context, fields, node)
    refuse(fields, "task groups", "needs a mesh shader")
    if "indirect" in fields:
        refuse(fields, f"rectangle {_NUMBERS}", "cannot go with indirect")
    rectangle, first = _is_rectangle(fields), integer_at(fields, "first", 0)
    if rectangle:
        refuse(fields, "attributes indices count first", "is not for a rectangle")
    if "indices" not in fields:
        refuse(fields, "vertex_offset", "needs indices")
    given = _by_location(fields.get("attributes"), "buffer")
    attributes = [_attribute(context, location, item) for location, item in given.items()]
    inputs = [attribute for attribute, _ in attributes]
    pipeline = context.pipeline(
        fields, _PER_DRAW, lambda: _pipeline(context, fields, node, inputs), implied=rectangle
    )
    if "indirect" in fields:
        step = Draw(node.where, pipeline, count=0, indexed="indices" in fields, push=context.push(fields))
        return replace(step, indirect=draw_commands(context.catalog, fields["indirect"], command_size(step)))
    if rectangle:
        held = _RECTANGLE_VERTICES
    elif "indices" in fields:
        held = _indices(context, fields["indices"])[2]
    else:
        held = min((count for attribute, count in attributes if not attribute.per_instance), default=0)
    if "count" not in fields and not first < held < _ENDLESS:
        raise node.error("the draw needs a count of vertices")
    return Draw(
        node.where,
        pipeline,
        count=integer_at(fields, "count", held - first),
        first=first,
        indexed="indices" in fields,
        instances=integer_at(fields, "instances", 1),
        first_instance=integer_at(fields, "first_instance", 0),
        push=context.push(fields),
        vertex_offset=integer_at(fields, "vertex_offset", 0, -(1 << 31), (1 << 31) - 1),
    )


def clear(context: Context, node: Node) -> Clear:
    fields = node.short_for("clear", "image")
    attachment, shape = _attachment(context, fields)
    format = shape.format
    present = {
        "color": format.channels[0] in "rgba",
        "depth": format.has_depth,
        "stencil": format.has_stencil,
    }
    refuse(fields, " ".join(key for key in present if not present[key]), f"is not part of {format.name}")
    color: list[float] = [0, 0, 0, 0]
    if "color" in fields:
        color = [number(item) for item in fields["color"].items()]
        if len(color) != 4:
            raise fields["color"].error(f"expected 4 numbers, not {len(color)}")
        stored = np.array([color["rgba".index(channel)] for channel in format.channels], object)
        if not context.lenient:
            ToChannels(format, format.channels, rounded=False)(stored, fields["color"].where)
    red, green, blue, alpha = (
        value if channel in format.channels else 0 for channel, value in zip("rgba", color, strict=True)
    )
    depths, most_stencil = ((-MAX_REAL, MAX_REAL), MAX_UINT32) if context.lenient else ((0, 1), 255)
    depth = real(fields["depth"], *depths) if "depth" in fields else 1.0
    stencil = integer_at(fields, "stencil", 0, 0, most_stencil)
    return Clear(node.where, attachment, (red, green, blue, alpha), depth, stencil)
