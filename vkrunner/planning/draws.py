"""Checks a draw against its pipeline, since a driver given an invalid one may do anything."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from spvasm.interface import Attribute, Scalar
from vkrunner.data.formats import Format
from vkrunner.model.pipelines import Graphics, StageKind
from vkrunner.model.program import LinkedPipeline, LinkedStage
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Draw
from vkrunner.planning.descriptors import seen_as
from vkrunner.planning.linkage import decoration_faults
from vkrunner.planning.meshes import mesh_faults
from vkrunner.planning.requirements import Need
from vkrunner.registry import lookup

# By VkPrimitiveTopology: the input mode of a geometry shader that takes it.
_PRIMITIVES = (
    "InputPoints",
    *["InputLines"] * 2,
    *["Triangles"] * 3,
    *["InputLinesAdjacency"] * 2,
    *["InputTrianglesAdjacency"] * 2,
)


def _attachment_faults(graphics: Graphics, resources: Mapping[str, Resource]) -> Iterator[str]:
    attachments, samples = graphics.attachments(), set()
    if len(set(attachments)) < len(attachments):
        yield "one image is attached twice"
    for attachment in attachments:
        name, shape = attachment.resource, resources[attachment.resource].shape
        if shape is None or shape.dimensions != 2 or attachment.level >= shape.levels:
            yield f"'{name}' is not a 2D image with a level {attachment.level}"
            return
        extent = shape.of_level(attachment.level).extent[:2]
        if extent[0] < graphics.size[0] or extent[1] < graphics.size[1] or 0 in graphics.size:
            yield "'{}' is {}x{}, and the framebuffer {}x{}".format(name, *extent, *graphics.size)
        if shape.format.is_depth_stencil != (attachment is graphics.depth_stencil):
            yield f"the format of '{name}', {shape.format.name}, does not suit this attachment"
        if attachment not in graphics.resolves.values():
            samples.add(shape.samples)
    if len(samples) > 1:
        yield "the attachments differ in their numbers of samples"
    for location, attachment in graphics.resolves.items():
        target, color = resources[attachment.resource].shape, graphics.colors.get(location)
        source = resources[color.resource].shape if color else None
        if not (
            source and target and source.samples > target.samples == 1 and source.format == target.format
        ):
            yield f"'{attachment.resource}' must have one sample, and resolve more samples of its format"


def _state_faults(graphics: Graphics) -> Iterator[str]:
    if not 0 <= graphics.state.get("minSampleShading", 0) <= 1:
        yield "minSampleShading must be from 0 to 1"
    color_op, alpha_op = (graphics.state.get(f"{part}BlendOp", 0) for part in ("color", "alpha"))
    if color_op != alpha_op and max(color_op, alpha_op) > lookup.enumerants("VkBlendOp")["max"]:
        yield "an advanced blend operation must be both colorBlendOp and alphaBlendOp"
    if graphics.viewport and graphics.viewport[2] <= 0:
        yield "the viewport's width must be above 0"


def _suits(format: Format, scalar: Scalar) -> bool:
    has_64_bit_channels = format.size == 8 * len(format.channels)
    return seen_as(format) == scalar.kind and has_64_bit_channels == (scalar.bits == 64)


def _type(scalar: Scalar) -> str:
    return f"{scalar.bits}-bit {scalar.kind}"


def _vertex_faults(graphics: Graphics, module: LinkedStage) -> Iterator[str]:
    for vertices in graphics.vertex_inputs:
        format, place = vertices.format, f"location {vertices.location}"
        for read in module.entry.inputs:
            if read.location == vertices.location and not _suits(format, read.scalar):
                yield f"the shader reads {place} as {_type(read.scalar)}, and its data is {format.name}"
        alignment = format.size if "PACK" in format.name else format.size // len(format.channels)
        if vertices.offset % alignment or vertices.stride % alignment:
            yield f"the offset and stride of {place} must be multiples of {alignment} for {format.name}"


def _components(attributes: Iterable[Attribute]) -> Counter[tuple[int, Scalar]]:
    return Counter((each.location, each.scalar) for each in attributes for _ in range(each.components))


def _primitive(graphics: Graphics, modules: Sequence[LinkedStage]) -> str:
    """The primitive that the last of these stages gives, named as a geometry shader's input mode."""
    modes = {mode for module in modules for mode in module.entry.modes}
    if modules[-1].stage.kind == "vertex":
        return _PRIMITIVES[int(graphics.setting("topology"))]
    if modules[-1].stage.kind in ("geometry", "mesh"):
        return "InputPoints" if "OutputPoints" in modes else "Triangles"
    return "InputPoints" if "PointMode" in modes else "InputLines" if "Isolines" in modes else "Triangles"


def _draws_unsized_points(program: LinkedPipeline) -> bool:
    graphics = program.pipeline.graphics
    modules = [module for module in program.modules if module.stage.kind != "fragment"]
    assert graphics is not None
    as_points = graphics.state.get("polygonMode") == lookup.enumerants("VkPolygonMode")["point"]
    points = as_points or _primitive(graphics, modules) == "InputPoints"
    return points and "PointSize" not in modules[-1].entry.builtins


def interface_needs(program: LinkedPipeline) -> Iterator[Need]:
    if not program.lenient and _draws_unsized_points(program):
        yield Need(("maintenance5",), "a point without PointSize")
    for earlier, later in pairwise(program.modules):
        read = _components(later.entry.inputs)
        if any(0 < read[each.location, each.scalar] < each.components for each in earlier.entry.outputs):
            yield Need(("maintenance4",), "an output with more components than its input")


def _interface_faults(modules: Sequence[LinkedStage]) -> Iterator[str]:
    for earlier, later in pairwise(modules):
        for location, scalar in _components(later.entry.inputs) - _components(earlier.entry.outputs):
            yield (
                f"the {later.stage.kind} shader reads {_type(scalar)} components at location {location} "
                f"that the {earlier.stage.kind} shader does not write"
            )


def _primitive_faults(graphics: Graphics, modules: Sequence[LinkedStage]) -> Iterator[str]:
    for number, module in enumerate(modules):
        if module.stage.kind == "geometry":
            primitive = _primitive(graphics, modules[:number])
            if primitive not in module.entry.modes:
                yield f"the geometry shader is given {primitive}, and takes other primitives"


def _output_faults(
    graphics: Graphics, module: LinkedStage, resources: Mapping[str, Resource]
) -> Iterator[str]:
    outputs = _components(module.entry.outputs)
    formats = {location: resources[color.resource].format for location, color in graphics.colors.items()}
    for location, scalar in outputs:
        if (format := formats.get(location)) and seen_as(format) != scalar.kind:
            yield f"the fragment shader writes {_type(scalar)} to location {location}, a {format.name}"
    has_alpha = any(location == 0 and count == 4 for (location, _), count in outputs.items())
    if graphics.state.get("alphaToCoverageEnable") and not has_alpha:
        yield "alphaToCoverageEnable needs a fragment output with alpha at location 0"


def pipeline_faults(program: LinkedPipeline, resources: Mapping[str, Resource]) -> Iterator[str]:
    graphics = program.pipeline.graphics
    assert graphics is not None
    modules = {module.stage.kind: module for module in program.modules}
    if modules.keys() & {"task", "mesh"}:
        yield from mesh_faults(modules)
    elif "vertex" in modules and "compute" not in modules:
        yield from _assembly_faults(graphics, modules)
    else:
        yield "a draw needs a vertex or a mesh shader, and takes no compute shader"
        return
    yield from _attachment_faults(graphics, resources)
    yield from _interface_faults(program.modules)
    if not program.lenient:
        yield from decoration_faults(program.modules)
        yield from _state_faults(graphics)
        # Drivers take these, and the values that then arrive are undefined.
        yield from _vertex_faults(graphics, program.modules[0])
        yield from _primitive_faults(graphics, program.modules)
        if "fragment" in modules:
            yield from _output_faults(graphics, modules["fragment"], resources)


def _assembly_faults(graphics: Graphics, modules: Mapping[StageKind, LinkedStage]) -> Iterator[str]:
    tessellates = "tessellation_control" in modules
    if tessellates != ("tessellation_evaluation" in modules):
        yield "tessellation needs both of its stages"
    draws_patches = graphics.setting("topology") == lookup.enumerants("VkPrimitiveTopology")["patch_list"]
    if tessellates != draws_patches:
        yield "tessellation and the topology patch_list need each other"
    if tessellates and graphics.state.get("patchControlPoints") == 0:
        yield "patchControlPoints must be above 0"
    supplied = {vertices.location for vertices in graphics.vertex_inputs}
    for attribute in modules["vertex"].entry.inputs:
        if attribute.location not in supplied:
            yield f"the vertex shader reads location {attribute.location}, which has no data"


def draw_faults(step: Draw, resources: Mapping[str, Resource]) -> Iterator[str]:
    graphics = step.pipeline.graphics
    assert graphics is not None
    if step.indexed:
        available = resources[graphics.indices].size // graphics.index_bytes if graphics.indices else 0
        if step.first + step.count > available:
            yield f"the draw reads {step.first + step.count} indices, and there are {available}"
    for vertices in graphics.vertex_inputs:
        count = step.first_instance + step.instances if vertices.per_instance else step.first + step.count
        end = vertices.end(count - 1)
        if vertices.offset >= resources[vertices.resource].size:
            yield f"location {vertices.location} starts past the end of '{vertices.resource}'"
        if (vertices.per_instance or not step.indexed) and end > resources[vertices.resource].size:
            yield f"the draw reads {count} items from '{vertices.resource}', which has fewer"
