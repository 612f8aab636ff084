"""Holds a plan against a device's limits and formats, before the driver is asked for anything."""

import math
from collections import Counter, defaultdict

from vkrunner.data.formats import Format
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import Binding, Graphics
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, Module, Program
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Clear, Dispatch
from vkrunner.vk import api
from vkrunner.vk.api import lib
from vkrunner.vk.bindings import stage_flags
from vkrunner.vk.images import image_info
from vkrunner.vk.physical import PhysicalDevice
from vkrunner.vk.stages import required_subgroup_size
from vkrunner.vk.storage import GUARD

# The limits that each kind of descriptor counts towards.
_COUNTED = {
    "storage_buffer": ("StorageBuffers",),
    "uniform_buffer": ("UniformBuffers",),
    "storage_image": ("StorageImages",),
    "storage_texel_buffer": ("StorageImages",),
    "sampled_image": ("SampledImages",),
    "uniform_texel_buffer": ("SampledImages",),
    "combined_image_sampler": ("SampledImages", "Samplers"),
    "sampler": ("Samplers",),
}
# Bits of VkFormatFeatureFlags2 above those of VkFormatFeatureFlags.
_WITHOUT_FORMAT = {
    "OpImageRead": ("shaderStorageImageReadWithoutFormat", 1 << 31),
    "OpImageWrite": ("shaderStorageImageWriteWithoutFormat", 1 << 32),
}


class Support:
    """Raises NotSupported for the first thing that the device cannot do."""

    def __init__(self, physical: PhysicalDevice, plan: Plan) -> None:
        self._physical, self._limits, self._plan = physical, physical.limits, plan
        # By resource: the usage flags that it needs, as an image or as a texel buffer.
        self.uses: dict[str, set[str]] = defaultdict(set)
        self._where: Location | None = None
        for resource in plan.resources.values():
            self._where = resource.where
            self._at_most(
                f"the size of '{resource.name}'",
                resource.size,
                "maxMemoryAllocationSize",
                physical.max_allocation - GUARD,
            )
        for program in plan.programs.values():
            self._where = program.pipeline.where
            self._check_program(program)
        for step in plan.steps:
            self._where = step.where
            if isinstance(step, Dispatch):
                self._each_at_most("the number of workgroups", step.groups, "maxComputeWorkGroupCount")
            elif isinstance(step, Clear):
                self.uses[step.target.resource].add("transfer_dst")
        for name, uses in self.uses.items():
            if image_uses := {use for use in uses if not use.endswith("buffer")}:
                self._check_image(plan.resources[name], image_uses)

    def _refuse(self, message: str) -> NotSupported:
        return NotSupported(message, self._where)

    def _at_most(self, what: str, value: float, name: str, limit: float | None = None) -> None:
        limit = getattr(self._limits, name) if limit is None else limit
        if value > limit:
            raise self._refuse(f"{what} is {value}, and the device's {name} is {limit}")

    def _each_at_most(self, what: str, values: tuple[int, ...], name: str) -> None:
        for axis, value, limit in zip("xyz", values, getattr(self._limits, name), strict=False):
            if value > limit:
                self._at_most(f"{what} in {axis}", value, name, limit)

    def _needs(self, format: Format | None, feature: str, in_buffer: bool = False) -> None:
        assert format is not None
        bit = api.constant("FORMAT_FEATURE", feature, "_BIT")
        if format.value is None or not self._physical.format_features(format.value)[in_buffer] & bit:
            raise self._refuse(f"the device lacks the feature {feature.upper()} for the format {format.name}")

    def _check_program(self, program: Program) -> None:
        self._at_most("the size of the push constants", program.push_size, "maxPushConstantsSize")
        for module in program.modules:
            self._check_module(module)
        counts: Counter[str] = Counter()
        for bound in program.bound:
            self._at_most("the number of descriptor sets", bound.descriptor.set + 1, "maxBoundDescriptorSets")
            for kind in _COUNTED[bound.descriptor.kind]:
                counts.update(
                    {f"maxPerStageDescriptor{kind} {stage}": bound.length for stage in bound.stages}
                )
                counts[f"maxDescriptorSet{kind}{'Dynamic' * bound.dynamic}"] += bound.length
            for binding in bound.elements:
                if binding.resource is not None:
                    self._check_binding(program, bound, binding, self._plan.resources[binding.resource])
        for name, count in counts.items():
            self._at_most("the number of such descriptors", count, name.split()[0])
        if program.pipeline.graphics:
            self._check_graphics(program.pipeline.graphics)

    def _check_module(self, module: Module) -> None:
        size = module.entry.local_size
        if size:
            self._each_at_most("the workgroup size", size, "maxComputeWorkGroupSize")
            self._at_most("the workgroup size", math.prod(size), "maxComputeWorkGroupInvocations")
            self._at_most("the workgroup memory", module.entry.workgroup_memory, "maxComputeSharedMemorySize")
        control = module.stage.subgroup
        required = required_subgroup_size(self._physical, control)
        if required is None and not control.full:
            return
        sizes = self._physical.subgroup_sizes
        if required is not None:
            stage_can = sizes.requiredSubgroupSizeStages & stage_flags(frozenset([module.stage.kind]))
            if not (stage_can and sizes.minSubgroupSize <= required <= sizes.maxSubgroupSize):
                raise self._refuse(f"the device cannot give this stage subgroups of {required}")
            subgroups = -(-math.prod(size or ()) // required)
            self._at_most(
                "the number of subgroups",
                subgroups,
                "maxComputeWorkgroupSubgroups",
                sizes.maxComputeWorkgroupSubgroups,
            )
        usual = (
            sizes.maxSubgroupSize
            if control.varying
            else self._physical.properties("Subgroup", 1).subgroupSize
        )
        if control.full and size and size[0] % (required or usual):
            raise self._refuse(
                f"a workgroup {size[0]} wide does not fill the device's subgroups of {required or usual}"
            )

    def _check_binding(self, program: Program, bound: Bound, binding: Binding, resource: Resource) -> None:
        descriptor, kind = bound.descriptor, bound.descriptor.kind
        if kind.endswith("buffer"):
            self._check_range(bound, binding, resource)
        if descriptor.image is None:
            return
        in_buffer = kind.endswith("buffer")
        feature = kind if in_buffer or kind == "storage_image" else "sampled_image"
        self._needs(resource.format, feature + "_atomic" * descriptor.atomic, in_buffer)
        if in_buffer:
            self.uses[resource.name].add(kind)
        else:
            self.uses[resource.name] |= {
                feature.removesuffix("_image"),
                *["cube"] * (descriptor.image.dim == "Cube"),
            }
        sampler = self._plan.samplers.get(binding.sampler or "")
        if (
            sampler
            and sampler.compare is None
            and lib.VK_FILTER_LINEAR in (sampler.min_filter, sampler.mag_filter)
        ):
            self._needs(resource.format, "sampled_image_filter_linear")
        if kind == "storage_image" and descriptor.image.format == "Unknown":
            self._check_without_format(program, bound, resource)

    def _check_without_format(self, program: Program, bound: Bound, resource: Resource) -> None:
        assert resource.format is not None and resource.format.value is not None
        for module in program.modules:
            for opcode, (feature, bit) in _WITHOUT_FORMAT.items():
                used = opcode in module.entry.opcodes and feature[6:] in module.reflection.capabilities
                flags = self._physical.format_features(resource.format.value).image
                if used and feature not in self._physical.supported and not flags & bit:
                    raise self._refuse(f"the device lacks {feature} for the format {resource.format.name}")

    def _check_range(self, bound: Bound, binding: Binding, resource: Resource) -> None:
        size = binding.extent(resource.size)
        family = bound.descriptor.kind.split("_")[-2].title()  # Storage, Uniform or Texel
        if family == "Texel" and resource.format:
            self._at_most(
                f"the number of texels at {bound.label}",
                size // resource.format.size,
                "maxTexelBufferElements",
            )
        else:
            self._at_most(f"the range of {bound.label}", size, f"max{family}BufferRange")
        name = f"min{family}BufferOffsetAlignment"
        alignment = getattr(self._limits, name)
        if binding.offset % alignment or (binding.dynamic_offset or 0) % alignment:
            raise self._refuse(
                f"the offset of {bound.label} is no multiple of the device's {name}, {alignment}"
            )

    def _check_graphics(self, graphics: Graphics) -> None:
        self._at_most("the framebuffer's width", graphics.size[0], "maxFramebufferWidth")
        self._at_most("the framebuffer's height", graphics.size[1], "maxFramebufferHeight")
        self._at_most(
            "the number of colour attachments", max(graphics.colors, default=0) + 1, "maxColorAttachments"
        )
        if self._limits.maxTessellationPatchSize:
            self._at_most(
                "the patch size", graphics.state.get("patchControlPoints", 0), "maxTessellationPatchSize"
            )
        for attachment in graphics.attachments():
            use = "depth_stencil_attachment" if attachment is graphics.depth_stencil else "color_attachment"
            blends = use == "color_attachment" and bool(graphics.state.get("blendEnable"))
            self._needs(self._plan.resources[attachment.resource].format, use + "_blend" * blends)
            self.uses[attachment.resource].add(use)
        self._at_most("the number of vertex inputs", len(graphics.vertex_inputs), "maxVertexInputBindings")
        for vertices in graphics.vertex_inputs:
            self._needs(vertices.format, "vertex_buffer", in_buffer=True)
            self._at_most("the number of vertex locations", vertices.location + 1, "maxVertexInputAttributes")
            self._at_most("the vertex stride", vertices.stride, "maxVertexInputBindingStride")

    def _check_image(self, resource: Resource, uses: set[str]) -> None:
        self._where, shape = resource.where, resource.shape
        assert shape is not None
        self._needs(shape.format, "transfer_dst")
        info, found = image_info(shape, uses), api.new("VkImageFormatProperties")
        lib.vkGetPhysicalDeviceImageFormatProperties(
            self._physical.handle, info["format"], info["imageType"], 0, info["usage"], info["flags"], found
        )
        wanted = (*shape.extent, shape.levels, shape.layers)
        extent = found.maxExtent
        offered = (extent.width, extent.height, extent.depth, found.maxMipLevels, found.maxArrayLayers)
        if not found.sampleCounts & shape.samples or any(map(int.__gt__, wanted, offered)):
            size = "x".join(map(str, shape.extent[: shape.dimensions]))
            raise self._refuse(
                f"the device has no {size} {shape.format.name} image with {shape.levels} levels, "
                f"{shape.layers} layers and {shape.samples} samples for {', '.join(sorted(uses))}"
            )
