"""What the semantics of IN, OUT and SV registers mean in Vulkan: a built-in variable, or a location."""

from typing import NamedTuple

# A stage → its execution model.
STAGES = {
    "VERT": "Vertex",
    "TESS_CTRL": "TessellationControl",
    "TESS_EVAL": "TessellationEvaluation",
    "GEOM": "Geometry",
    "FRAG": "Fragment",
    "COMP": "GLCompute",
}
FLOAT_ONE = 0x3F800000
_ZEROS = (0, 0, 0, 0)
_ENDS_IN_ONE = (0, 0, 0, FLOAT_ONE)


class BuiltIn(NamedTuple):
    name: str  # in SPIR-V
    kind: str  # of its components; see `values`
    channels: str = "x"  # those of the register that hold its components
    # The bits that the register's other channels read as. None: they repeat the one component.
    others: tuple[int, int, int, int] | None = None
    is_array: bool = False  # its components form an array, not a vector
    capability: str = ""  # only where the builder would not choose the right one
    extension: str = ""


def _draw_parameter(name: str) -> BuiltIn:
    return BuiltIn(name, "u", extension="SPV_KHR_shader_draw_parameters")


_POSITION = BuiltIn("Position", "f", "xyzw")
_POINT_SIZE = BuiltIn("PointSize", "f", others=_ENDS_IN_ONE)
_PRIMITIVE = BuiltIn("PrimitiveId", "u")
_INVOCATION = BuiltIn("InvocationId", "u")
_PATCH_VERTICES = BuiltIn("PatchVertices", "u")
_SAMPLE_MASK = BuiltIn("SampleMask", "u", others=_ZEROS, is_array=True)
# CLIPDIST stands for both of these. Properties say how many distances each array has.
CLIP_DISTANCE = BuiltIn("ClipDistance", "f", others=_ZEROS, is_array=True)
CULL_DISTANCE = CLIP_DISTANCE._replace(name="CullDistance")

_LEVELS = {
    "TESSOUTER": BuiltIn("TessLevelOuter", "f", "xyzw", is_array=True),
    "TESSINNER": BuiltIn("TessLevelInner", "f", "xy", _ZEROS, is_array=True),
}
_DESTINATION = {"LAYER": BuiltIn("Layer", "u"), "VIEWPORT_INDEX": BuiltIn("ViewportIndex", "u")}
_DESTINATION_WITHOUT_GEOMETRY = {
    semantic: built_in._replace(
        capability="ShaderViewportIndexLayerEXT", extension="SPV_EXT_shader_viewport_index_layer"
    )
    for semantic, built_in in _DESTINATION.items()
}
_VIEWPORT_MASK = BuiltIn("ViewportMaskNV", "u", is_array=True, extension="SPV_NV_viewport_array2")
_SUBGROUP = {
    "SUBGROUP_SIZE": BuiltIn("SubgroupSize", "u"),
    "SUBGROUP_INVOCATION": BuiltIn("SubgroupLocalInvocationId", "u"),
    "SUBGROUP_EQ_MASK": BuiltIn("SubgroupEqMask", "u", "xyzw"),
    "SUBGROUP_GE_MASK": BuiltIn("SubgroupGeMask", "u", "xyzw"),
    "SUBGROUP_GT_MASK": BuiltIn("SubgroupGtMask", "u", "xyzw"),
    "SUBGROUP_LE_MASK": BuiltIn("SubgroupLeMask", "u", "xyzw"),
    "SUBGROUP_LT_MASK": BuiltIn("SubgroupLtMask", "u", "xyzw"),
}

# The built-ins that every vertex carries from stage to stage.
OF_A_VERTEX = {"POSITION": _POSITION, "PSIZE": _POINT_SIZE, "CLIPDIST": CLIP_DISTANCE}

# By stage. Drivers differ in whether they declare these as SV or as IN, so either is taken.
# `ports.Ports.read` adjusts those that Gallium defines otherwise than Vulkan.
SYSTEM_VALUES = {
    "VERT": {
        "VERTEXID": BuiltIn("VertexIndex", "u"),
        "VERTEXID_NOBASE": BuiltIn("VertexIndex", "u"),
        "INSTANCEID": BuiltIn("InstanceIndex", "u"),
        "BASEVERTEX": _draw_parameter("BaseVertex"),
        "BASEINSTANCE": _draw_parameter("BaseInstance"),
        "DRAWID": _draw_parameter("DrawIndex"),
        **_SUBGROUP,
    },
    "TESS_CTRL": {
        "PRIM_ID": _PRIMITIVE,
        "INVOCATIONID": _INVOCATION,
        "VERTICESIN": _PATCH_VERTICES,
        **_SUBGROUP,
    },
    "TESS_EVAL": {
        "PRIM_ID": _PRIMITIVE,
        "VERTICESIN": _PATCH_VERTICES,
        "TESSCOORD": BuiltIn("TessCoord", "f", "xyz", _ZEROS),
        **_LEVELS,
        **_SUBGROUP,
    },
    "GEOM": {"PRIM_ID": _PRIMITIVE, "INVOCATIONID": _INVOCATION, **_SUBGROUP},
    "FRAG": {
        "POSITION": BuiltIn("FragCoord", "f", "xyzw"),
        "FACE": BuiltIn("FrontFacing", "b", others=(0, 0, 0, 1)),
        "PCOORD": BuiltIn("PointCoord", "f", "xy", _ENDS_IN_ONE),
        "CLIPDIST": CLIP_DISTANCE,
        "PRIM_ID": _PRIMITIVE,
        "SAMPLEID": BuiltIn("SampleId", "u"),
        "SAMPLEPOS": BuiltIn("SamplePosition", "f", "xy", _ZEROS),
        "SAMPLEMASK": _SAMPLE_MASK,
        "HELPER_INVOCATION": BuiltIn("HelperInvocation", "b"),
        **_DESTINATION,
        **_SUBGROUP,
    },
    "COMP": {
        "THREAD_ID": BuiltIn("LocalInvocationId", "u", "xyz", _ZEROS),
        "BLOCK_ID": BuiltIn("WorkgroupId", "u", "xyz", _ZEROS),
        "GRID_SIZE": BuiltIn("NumWorkgroups", "u", "xyz", (0, 0, 0, 1)),
        "BLOCK_SIZE": BuiltIn("WorkgroupSize", "u", "xyz", (0, 0, 0, 1)),
        "WORK_DIM": BuiltIn("WorkDim", "u"),
        **_SUBGROUP,
    },
}

BUILT_IN_OUTPUTS = {
    "VERT": {**OF_A_VERTEX, **_DESTINATION_WITHOUT_GEOMETRY, "VIEWPORT_MASK": _VIEWPORT_MASK},
    "TESS_CTRL": {**OF_A_VERTEX, **_LEVELS},
    "TESS_EVAL": {**OF_A_VERTEX, **_DESTINATION_WITHOUT_GEOMETRY, "VIEWPORT_MASK": _VIEWPORT_MASK},
    "GEOM": {**OF_A_VERTEX, **_DESTINATION, "VIEWPORT_MASK": _VIEWPORT_MASK, "PRIM_ID": _PRIMITIVE},
    "FRAG": {
        "POSITION": BuiltIn("FragDepth", "f", "z"),
        "STENCIL": BuiltIn("FragStencilRefEXT", "u", "y", extension="SPV_EXT_shader_stencil_export"),
        "SAMPLEMASK": _SAMPLE_MASK,
    },
}

# A semantic that passes between stages → the locations of its indices. Gallium has more of these than
# Vulkan has locations, so the ranges overlap where programs rarely use both.
LOCATIONS = {
    "GENERIC": range(256),
    "TEXCOORD": range(16, 24),
    "PATCH": range(16, 48),
    "COLOR": range(24, 26),
    "BCOLOR": range(26, 28),
    "FOG": range(28, 29),
    "NORMAL": range(29, 30),
}
COLOR_ATTACHMENTS = 8
PER_PATCH = ("PATCH", "TESSOUTER", "TESSINNER")

REFUSED_SEMANTICS = {
    "EDGEFLAG": "Vulkan has no edge flags",
    "CLIPVERTEX": "Vulkan has no user clip planes; write CLIPDIST instead",
    "TESS_DEFAULT_OUTER_LEVEL": "Vulkan has no default tessellation levels",
    "TESS_DEFAULT_INNER_LEVEL": "Vulkan has no default tessellation levels",
    "CS_USER_DATA_AMD": "it is private to one driver",
}


class Port(NamedTuple):
    """A declared IN, OUT or SV register."""

    file: str
    register: int
    semantic: str  # empty for a vertex attribute
    number: int = 0  # the semantic's index
    built_in: BuiltIn | None = None  # None: it has a location
    per_vertex: bool = False  # it takes the index of a vertex first, as in IN[2][0]
    channels: int = 4  # how many reach up to the last one in its usage mask
    decorations: tuple[str, ...] = ()  # Flat, NoPerspective, Centroid, Sample, Invariant, Patch
    stream: int = 0
    offset: int = 0  # of its declaration, in the preprocessed text

    @property
    def name(self) -> str:
        return f"{self.file}[{self.register}]"

    @property
    def location(self) -> int:
        """Where a vertex attribute, or a value that passes between stages, lies by default."""
        return LOCATIONS[self.semantic][self.number] if self.semantic else self.register

    @property
    def meaning(self) -> str:
        """What it is linked by, such as GENERIC[3]."""
        return f"{self.semantic}[{self.number}]" if self.semantic else "attribute"
