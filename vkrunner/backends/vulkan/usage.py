"""How a plan uses each image and texel buffer, and whether the device offers that for its format."""

from collections import defaultdict
from operator import gt

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import lib
from vkrunner.backends.vulkan.images import image_info
from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.data.formats import Format
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import Binding, Graphics
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, LinkedPipeline
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Clear

# Bits of VkFormatFeatureFlags2 above those of VkFormatFeatureFlags.
_WITHOUT_FORMAT = {
    "OpImageRead": ("shaderStorageImageReadWithoutFormat", 1 << 31),
    "OpImageWrite": ("shaderStorageImageWriteWithoutFormat", 1 << 32),
}


class Usage:
    def __init__(self, physical: PhysicalDevice, plan: Plan) -> None:
        self._physical, self._plan = physical, plan
        self._uses: dict[str, set[str]] = defaultdict(set)
        self._where: Location | None = None

    def find(self) -> dict[str, set[str]]:
        """The usage flags that each resource needs. Raises NotSupported for one that it cannot have."""
        for program in self._plan.programs.values():
            self._where = program.pipeline.where
            for bound in program.bound:
                for binding in bound.elements if bound.descriptor.image else ():
                    self._note_binding(program, bound, binding)
            if program.pipeline.graphics:
                self._note_graphics(program.pipeline.graphics)
        for step in self._plan.steps:
            if isinstance(step, Clear):
                self._uses[step.target.resource].add("transfer_dst")
        for resource in self._plan.resources.values():
            if resource.level_of:
                self._uses[resource.level_of.image].add("transfer_dst")
        for name, uses in self._uses.items():
            if image_uses := {use for use in uses if not use.endswith("buffer")}:
                self._check_image(self._plan.resources[name], image_uses)
        return self._uses

    def _lacks(self, what: str, format: Format) -> NotSupported:
        return NotSupported(f"the device lacks {what} for the format {format.name}", self._where)

    def _offers(self, format: Format, bit: int, in_buffer: bool) -> bool:
        if format.value is None:  # a format of Gallium that Vulkan lacks
            return False
        features = self._physical.format_features(format.value)
        return bool((features.buffer if in_buffer else features.image) & bit)

    def _needs(self, format: Format | None, feature: str, in_buffer: bool = False) -> None:
        assert format is not None
        if not self._offers(format, api.constant("FORMAT_FEATURE", feature, "_BIT"), in_buffer):
            raise self._lacks(f"the feature {feature.upper()}", format)

    def _note_binding(self, program: LinkedPipeline, bound: Bound, binding: Binding) -> None:
        descriptor, kind, name = bound.descriptor, bound.descriptor.kind, binding.resource or ""
        format, in_buffer = self._plan.resources[name].format, kind.endswith("buffer")
        assert format is not None and descriptor.image is not None
        feature = kind if in_buffer or kind == "storage_image" else "sampled_image"
        self._needs(format, f"{feature}_atomic" if descriptor.atomic else feature, in_buffer)
        self._uses[name].add(feature.removesuffix("_image"))
        if descriptor.image.dim == "Cube":
            self._uses[name].add("cube")
        if (sampler_name := program.sampler_of(binding)) is not None:
            sampler = self._plan.samplers[sampler_name]
            blends_levels = sampler.mipmap_mode and not program.lenient
            filters = (sampler.min_filter, sampler.mag_filter)
            if sampler.compare is None and (blends_levels or lib.VK_FILTER_LINEAR in filters):
                self._needs(format, "sampled_image_filter_linear")
        if kind.startswith("storage") and descriptor.image.format == "Unknown":
            self._check_without_format(program, format, in_buffer)

    def _check_without_format(self, program: LinkedPipeline, format: Format, in_buffer: bool) -> None:
        for module in program.modules:
            for opcode, (feature, bit) in _WITHOUT_FORMAT.items():
                capability = feature.removeprefix("shader")
                used = opcode in module.entry.opcodes and capability in module.reflection.capabilities
                if used and not (feature in self._physical.supported or self._offers(format, bit, in_buffer)):
                    raise self._lacks(feature, format)

    def _note_graphics(self, graphics: Graphics) -> None:
        for attachment in graphics.attachments():
            use = "depth_stencil_attachment" if attachment is graphics.depth_stencil else "color_attachment"
            blends = use == "color_attachment" and bool(graphics.state.get("blendEnable"))
            self._needs(self._plan.resources[attachment.resource].format, f"{use}_blend" if blends else use)
            self._uses[attachment.resource].add(use)
        for vertices in graphics.vertex_inputs:
            self._needs(vertices.format, "vertex_buffer", in_buffer=True)

    def _check_image(self, resource: Resource, uses: set[str]) -> None:
        self._where = resource.where
        shape = resource.shape
        assert shape is not None
        self._needs(shape.format, "transfer_dst")
        if shape.format.is_depth_stencil and not self._physical.queue.draws:
            raise self._lacks("a queue", shape.format)
        info, found = image_info(shape, uses), api.new("VkImageFormatProperties")
        lib.vkGetPhysicalDeviceImageFormatProperties(
            self._physical.handle, info["format"], info["imageType"], 0, info["usage"], info["flags"], found
        )
        wanted = (*shape.extent, shape.levels, shape.layers)
        extent = found.maxExtent
        offered = (extent.width, extent.height, extent.depth, found.maxMipLevels, found.maxArrayLayers)
        if not found.sampleCounts & shape.samples or any(map(gt, wanted, offered)):
            size = "x".join(map(str, shape.extent[: shape.dimensions]))
            raise NotSupported(
                f"the device has no {size} {shape.format.name} image with {shape.levels} levels, "
                f"{shape.layers} layers and {shape.samples} samples for {', '.join(sorted(uses))}",
                self._where,
            )
