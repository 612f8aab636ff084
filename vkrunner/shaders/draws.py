"""Checks a draw against its pipeline, since a driver given an invalid one may do anything."""

from collections.abc import Iterator, Mapping

from vkrunner.data import registry
from vkrunner.model.pipelines import Graphics
from vkrunner.model.program import Program
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Draw


def _attachment_faults(graphics: Graphics, resources: Mapping[str, Resource]) -> Iterator[str]:
    attachments, samples = graphics.attachments(), set()
    if len(set(attachments)) < len(attachments):
        yield "one image is attached twice"
    for attachment in attachments:
        name, shape = attachment.resource, resources[attachment.resource].shape
        if shape is None or shape.dimensions != 2 or attachment.level >= shape.levels:
            yield f"'{name}' is not a 2D image with a level {attachment.level}"
            return
        extent = [max(side >> attachment.level, 1) for side in shape.extent[:2]]
        if extent[0] < graphics.size[0] or extent[1] < graphics.size[1] or 0 in graphics.size:
            yield "'{}' is {}x{}, and the framebuffer {}x{}".format(name, *extent, *graphics.size)
        if (shape.format.has_depth or shape.format.has_stencil) != (attachment is graphics.depth_stencil):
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


def pipeline_faults(program: Program, resources: Mapping[str, Resource]) -> Iterator[str]:
    graphics = program.pipeline.graphics
    assert graphics is not None
    modules = {module.stage.kind: module for module in program.modules}
    if "vertex" not in modules or "compute" in modules:
        yield "a draw needs a vertex shader, and takes no compute shader"
        return
    tessellates = "tessellation_control" in modules
    if tessellates != ("tessellation_evaluation" in modules):
        yield "tessellation needs both of its stages"
    if tessellates != (
        graphics.state.get("topology") == registry.enumerants("VkPrimitiveTopology")["patch_list"]
    ):
        yield "tessellation and the topology patch_list need each other"
    supplied = {vertices.location for vertices in graphics.vertex_inputs}
    for attribute in modules["vertex"].entry.inputs:
        if attribute.location not in supplied:
            yield f"the vertex shader reads location {attribute.location}, which has no data"
    yield from _attachment_faults(graphics, resources)


def draw_faults(step: Draw, resources: Mapping[str, Resource]) -> Iterator[str]:
    graphics = step.pipeline.graphics
    assert graphics is not None
    if step.indexed:
        available = resources[graphics.indices].size // graphics.index_bytes if graphics.indices else 0
        if step.first + step.count > available:
            yield f"the draw reads {step.first + step.count} indices, and there are {available}"
    for vertices in graphics.vertex_inputs:
        count = step.first_instance + step.instances if vertices.per_instance else step.first + step.count
        end = vertices.offset + (count - 1) * vertices.stride + vertices.format.size
        if (vertices.per_instance or not step.indexed) and end > resources[vertices.resource].size:
            yield f"the draw reads {count} items from '{vertices.resource}', which has fewer"
