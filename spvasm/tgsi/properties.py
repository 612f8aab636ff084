"""PROPERTY statements: which ones each stage takes, and the execution modes that they become."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spvasm.tgsi.program import BLOCK_PROPERTIES, Fault, Program, unknown
from spvasm.tgsi.semantics import STAGES

_STATEMENT = re.compile(r"\s*+(\w++)[ \t]++(\w{1,40})\b")
_LARGEST_NUMBER = 0xFFFF
_DEFAULT_OUTPUT_VERTICES = 32  # as in Mesa's software drivers

# Gallium's primitives, in the order of their numbers.
_PRIMITIVES = (
    *("POINTS", "LINES", "LINE_LOOP", "LINE_STRIP", "TRIANGLES", "TRIANGLE_STRIP", "TRIANGLE_FAN", "QUADS"),
    *("QUAD_STRIP", "POLYGON", "LINES_ADJACENCY", "LINE_STRIP_ADJACENCY", "TRIANGLES_ADJACENCY"),
    *("TRIANGLE_STRIP_ADJACENCY", "PATCHES"),
)
_VERTICES_OF_PRIMITIVE = {
    "POINTS": 1,
    "LINES": 2,
    "TRIANGLES": 3,
    "LINES_ADJACENCY": 4,
    "TRIANGLES_ADJACENCY": 6,
}
_MAX_PATCH_VERTICES = 32


class _Property(NamedTuple):
    stages: tuple[str, ...]
    names: tuple[str, ...] = ()  # of its values, in the order of their numbers; none if it is just a number
    modes: dict[str, str] | None = None  # a value's name → its execution mode. Other values are refused
    refusal: str = ""  # why no value but 0 can be translated


_ANY_STAGE = tuple(STAGES)
_GRAPHICS = ("VERT", "TESS_CTRL", "TESS_EVAL", "GEOM", "FRAG")
_NO_YES = ("NO", "YES")

_PROPERTIES = {
    **dict.fromkeys(BLOCK_PROPERTIES, _Property(("COMP",))),
    "LEGACY_MATH_RULES": _Property(_ANY_STAGE),
    "MUL_ZERO_WINS": _Property(_ANY_STAGE),
    "NUM_CLIPDIST_ENABLED": _Property(_GRAPHICS),
    "NUM_CULLDIST_ENABLED": _Property(_GRAPHICS),
    "LAYER_VIEWPORT_RELATIVE": _Property(_GRAPHICS),
    "VS_WINDOW_SPACE_POSITION": _Property(("VERT",), refusal="Vulkan always clips and applies the viewport"),
    "VS_BLIT_SGPRS_AMD": _Property(("VERT",), refusal="it is private to one driver"),
    "TCS_VERTICES_OUT": _Property(("TESS_CTRL",)),
    "TES_PRIM_MODE": _Property(
        ("TESS_EVAL",),
        _PRIMITIVES,
        {"LINES": "Isolines", "TRIANGLES": "Triangles", "QUADS": "Quads"},
    ),
    "TES_SPACING": _Property(
        ("TESS_EVAL",),
        ("FRACTIONAL_ODD", "FRACTIONAL_EVEN", "EQUAL"),
        {
            "FRACTIONAL_ODD": "SpacingFractionalOdd",
            "FRACTIONAL_EVEN": "SpacingFractionalEven",
            "EQUAL": "SpacingEqual",
        },
    ),
    # Vulkan draws the tessellation domain upside down, so the same triangles have the opposite name.
    "TES_VERTEX_ORDER_CW": _Property(
        ("TESS_EVAL",), _NO_YES, {"NO": "VertexOrderCw", "YES": "VertexOrderCcw"}
    ),
    "TES_POINT_MODE": _Property(("TESS_EVAL",)),
    "GS_INPUT_PRIMITIVE": _Property(
        ("GEOM",),
        _PRIMITIVES,
        {
            "POINTS": "InputPoints",
            "LINES": "InputLines",
            "TRIANGLES": "Triangles",
            "LINES_ADJACENCY": "InputLinesAdjacency",
            "TRIANGLES_ADJACENCY": "InputTrianglesAdjacency",
        },
    ),
    "GS_OUTPUT_PRIMITIVE": _Property(
        ("GEOM",),
        _PRIMITIVES,
        {"POINTS": "OutputPoints", "LINE_STRIP": "OutputLineStrip", "TRIANGLE_STRIP": "OutputTriangleStrip"},
    ),
    "GS_MAX_OUTPUT_VERTICES": _Property(("GEOM",)),
    "GS_INVOCATIONS": _Property(("GEOM",)),
    "FS_COORD_ORIGIN": _Property(("FRAG",), ("UPPER_LEFT", "LOWER_LEFT")),
    "FS_COORD_PIXEL_CENTER": _Property(("FRAG",), ("HALF_INTEGER", "INTEGER")),
    "FS_COLOR0_WRITES_ALL_CBUFS": _Property(("FRAG",)),
    "FS_DEPTH_LAYOUT": _Property(
        ("FRAG",),
        ("NONE", "ANY", "GREATER", "LESS", "UNCHANGED"),
        {
            "NONE": "",
            "ANY": "",
            "GREATER": "DepthGreater",
            "LESS": "DepthLess",
            "UNCHANGED": "DepthUnchanged",
        },
    ),
    "FS_EARLY_DEPTH_STENCIL": _Property(("FRAG",)),
    "FS_POST_DEPTH_COVERAGE": _Property(("FRAG",)),
}
_REQUIRED = {
    "TESS_CTRL": ("TCS_VERTICES_OUT",),
    "TESS_EVAL": ("TES_PRIM_MODE",),
    "GEOM": ("GS_INPUT_PRIMITIVE", "GS_OUTPUT_PRIMITIVE"),
}
# These are hints to a driver, or switch off what Vulkan does not have.
_WITHOUT_EFFECT = (
    "NEXT_SHADER",
    "SEPARABLE_PROGRAM",
    "CS_USER_DATA_COMPONENTS_AMD",
    "VS_PROHIBIT_UCPS",
    "FS_BLEND_EQUATION_ADVANCED",
)


def read_property(program: Program, position: int) -> int:
    """Read the statement whose keyword ends at `position`, and give the position after it."""
    found = _STATEMENT.match(program.text, position)
    if not found:
        raise Fault("expected PROPERTY NAME VALUE")
    name, value = found.groups()
    if name in _WITHOUT_EFFECT:
        return found.end()
    if name not in _PROPERTIES:
        raise unknown("property", name, (*_PROPERTIES, *_WITHOUT_EFFECT))
    row = _PROPERTIES[name]
    if program.stage not in row.stages:
        raise Fault(f"{name} is not a property of a {program.stage} program", name)
    number = program.properties[name] = _number(name, row, value)
    if number and row.refusal:
        raise Fault(f"{name} cannot be translated: {row.refusal}", name)
    return found.end()


def _number(name: str, row: _Property, value: str) -> int:
    if not row.names:
        if not value.isdigit() or int(value) > _LARGEST_NUMBER:
            raise Fault(f"{name} takes a number up to {_LARGEST_NUMBER}", value)
        return int(value)
    spelled = row.names[int(value)] if value.isdigit() and int(value) < len(row.names) else value
    allowed = row.modes or row.names
    if spelled not in allowed:
        choices = ", ".join(f"{choice} ({row.names.index(choice)})" for choice in allowed)
        raise Fault(f"{name} takes one of {choices}", value)
    return row.names.index(spelled)


def check_properties(program: Program) -> None:
    """Once the whole program is read."""
    for name in _REQUIRED.get(program.stage, ()):
        if name not in program.properties:
            raise Fault(f"a {program.stage} program needs PROPERTY {name}")
    if not 0 < program.properties.get("TCS_VERTICES_OUT", 1) <= _MAX_PATCH_VERTICES:
        raise Fault(f"TCS_VERTICES_OUT must be from 1 to {_MAX_PATCH_VERTICES}", "TCS_VERTICES_OUT")


def vertices_of(program: Program, file: str) -> int:
    """How many vertices the first index of IN or OUT chooses among."""
    if program.stage == "GEOM":
        return _VERTICES_OF_PRIMITIVE[_PRIMITIVES[program.properties["GS_INPUT_PRIMITIVE"]]]
    return program.properties["TCS_VERTICES_OUT"] if file == "OUT" else _MAX_PATCH_VERTICES


def makes_points(program: Program) -> bool:
    """Whether a geometry or tessellation program turns its input into points."""
    properties = program.properties
    emits_points = properties.get("GS_OUTPUT_PRIMITIVE") == _PRIMITIVES.index("POINTS")
    return emits_points or bool(properties.get("TES_POINT_MODE"))


def execution_modes(program: Program) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The modes of a graphics stage, each with its operands. A property that is left out counts as 0."""
    stage, value = program.stage, program.properties.get
    for name, row in _PROPERTIES.items():
        if row.modes and stage in row.stages and (mode := row.modes[row.names[value(name, 0)]]):
            yield mode, ()
    if stage == "TESS_CTRL":
        yield "OutputVertices", (value("TCS_VERTICES_OUT", 0),)
    if value("TES_POINT_MODE"):
        yield "PointMode", ()
    if stage == "GEOM":
        yield "OutputVertices", (max(value("GS_MAX_OUTPUT_VERTICES", _DEFAULT_OUTPUT_VERTICES), 1),)
        yield "Invocations", (value("GS_INVOCATIONS") or 1,)
    if stage == "FRAG":
        yield "OriginUpperLeft", ()
        written = {port.semantic for port in program.ports["OUT"].values()}
        if "POSITION" in written:
            yield "DepthReplacing", ()
        if "STENCIL" in written:
            yield "StencilRefReplacingEXT", ()
        if value("FS_EARLY_DEPTH_STENCIL") or value("FS_POST_DEPTH_COVERAGE"):
            yield "EarlyFragmentTests", ()
        if value("FS_POST_DEPTH_COVERAGE"):
            yield "PostDepthCoverage", ()
