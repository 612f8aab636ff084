"""Holds a plan against a device's limits, before the driver is asked for anything."""

import math
from collections import Counter
from collections.abc import Sequence

from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.backends.vulkan.stages import required_subgroup_size, stage_flags
from vkrunner.backends.vulkan.storage import GUARD
from vkrunner.errors import Location, NotSupported
from vkrunner.model.pipelines import Binding, Graphics
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound, LinkedPipeline, LinkedStage
from vkrunner.model.steps import Dispatch
from vkrunner.registry import lookup

# Vulkan sets none, but drivers size tables by the highest number.
_MOST_BINDING = 65535
_SURE_DESCRIPTORS = 4  # the least that Vulkan allows any limit on descriptors to be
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
    "acceleration_structure": (),  # `ray_limits` counts these
}
# The limits on the size of a range, and on its offset.
_RANGES = {
    "storage_buffer": ("maxStorageBufferRange", "minStorageBufferOffsetAlignment"),
    "uniform_buffer": ("maxUniformBufferRange", "minUniformBufferOffsetAlignment"),
    "storage_texel_buffer": ("maxTexelBufferElements", "minTexelBufferOffsetAlignment"),
    "uniform_texel_buffer": ("maxTexelBufferElements", "minTexelBufferOffsetAlignment"),
}
_MODES = {
    ("geometry", "OutputVertices"): "maxGeometryOutputVertices",
    ("geometry", "Invocations"): "maxGeometryShaderInvocations",
    ("tessellation_control", "OutputVertices"): "maxTessellationPatchSize",
    ("tessellation_evaluation", "OutputVertices"): "maxTessellationPatchSize",
}
# On what passes from one stage to the next, at four components to a location.
_OUTPUTS = {"vertex": "Vertex", "tessellation_evaluation": "TessellationEvaluation", "geometry": "Geometry"}
_BASIC_BLENDS = (("multiply", "exclusion"), ("hsl_hue", "hsl_luminosity"))  # of the advanced ones


class Limits:
    def __init__(self, physical: PhysicalDevice, plan: Plan) -> None:
        self._physical, self._limits, self._plan = physical, physical.limits, plan
        self._where: Location | None = None

    def check(self) -> None:
        """Raise NotSupported for the first thing that is too much for the device."""
        largest = self._physical.max_allocation - GUARD
        for name, resource in self._plan.resources.items():
            self._where = resource.where
            self._at_most(f"the size of '{name}'", resource.size, "maxMemoryAllocationSize", largest)
        for program in self._plan.programs.values():
            self._where = program.pipeline.where
            self._check_program(program)
        for step in self._plan.steps:
            if isinstance(step, Dispatch):
                self._where = step.where
                self._check_dispatch(step)

    def _check_dispatch(self, step: Dispatch) -> None:
        if step.pipeline.rays is None:
            self._each_at_most("the number of workgroups", step.groups, "maxComputeWorkGroupCount")
            return
        from vkrunner.backends.vulkan.ray_limits import launch_demands

        for demand in launch_demands(self._physical, step.groups):
            self._at_most(*demand)

    def _refuse(self, message: str) -> NotSupported:
        return NotSupported(message, self._where)

    def _at_most(self, what: str, value: float, name: str, limit: float | None = None) -> None:
        limit = getattr(self._limits, name) if limit is None else limit
        if value > limit:
            raise self._refuse(f"{what} is {value}, and the device's {name} is {limit}")

    def _each_at_most(self, what: str, values: Sequence[float], name: str) -> None:
        for axis, value, limit in zip("xyz", values, getattr(self._limits, name), strict=False):
            if value > limit:
                self._at_most(f"{what} in {axis}", value, name, limit)

    def _check_program(self, program: LinkedPipeline) -> None:
        self._at_most("the size of the push constants", program.push_size, "maxPushConstantsSize")
        for module in program.modules:
            self._check_module(module)
        descriptors = 0
        for bound in program.bound:
            descriptors += len(bound.elements)
            self._at_most("the number of descriptor sets", bound.descriptor.set + 1, "maxBoundDescriptorSets")
            if bound.descriptor.binding > _MOST_BINDING:
                raise self._refuse(f"the shader has {bound.label}, and vkrunner's limit is {_MOST_BINDING}")
            if bound.descriptor.kind in _RANGES:
                for binding in bound.elements:
                    self._check_range(bound, binding)
        if descriptors > _SURE_DESCRIPTORS:
            self._count_descriptors(program)
        if program.pipeline.graphics:
            self._check_graphics(program.pipeline.graphics)
        if program.pipeline.rays or program.pipeline.scenes():
            from vkrunner.backends.vulkan.ray_limits import program_demands

            for demand in program_demands(self._physical, program):
                self._at_most(*demand)

    def _count_descriptors(self, program: LinkedPipeline) -> None:
        counts: Counter[tuple[str, str]] = Counter()  # by limit, and by stage if the limit is for one
        for bound in program.bound:
            for kind in _COUNTED[bound.descriptor.kind]:
                names = [(f"maxPerStageDescriptor{kind}", stage) for stage in bound.stages]
                names += [("maxPerStageResources", stage) for stage in bound.stages if kind != "Samplers"]
                names.append((f"maxDescriptorSet{kind}", ""))
                if bound.dynamic:
                    names.append((f"maxDescriptorSet{kind}Dynamic", ""))
                counts.update(dict.fromkeys(names, len(bound.elements)))
        for (name, _), count in counts.items():
            self._at_most("the number of such descriptors", count, name)

    def _check_module(self, module: LinkedStage) -> None:
        entry, kind, control = module.entry, module.stage.kind, module.stage.subgroup
        if kind == "compute" and (size := entry.local_size):
            self._each_at_most("the workgroup size", size, "maxComputeWorkGroupSize")
            self._at_most("the workgroup size", math.prod(size), "maxComputeWorkGroupInvocations")
            self._at_most("the workgroup memory", entry.workgroup_memory, "maxComputeSharedMemorySize")
        for mode, operands in entry.modes.items():
            if limit := _MODES.get((kind, mode)):
                self._at_most(f"the {kind} shader's {mode}", operands[0], limit)
        if entry.outputs:
            locations = entry.outputs[-1].location + 1
            if kind == "fragment":
                self._at_most("the number of fragment outputs", locations, "maxFragmentOutputAttachments")
            elif kind in _OUTPUTS:
                limit = f"max{_OUTPUTS[kind]}OutputComponents"
                self._at_most(f"the number of components in {locations} outputs", 4 * locations, limit)
        if control.size or control.full:
            self._check_subgroups(module)

    def _check_subgroups(self, module: LinkedStage) -> None:
        control, size, sizes = module.stage.subgroup, module.entry.local_size, self._physical.subgroup_sizes
        if width := required_subgroup_size(self._physical, control):
            stage_can = sizes.requiredSubgroupSizeStages & stage_flags(frozenset([module.stage.kind]))
            if not (stage_can and sizes.minSubgroupSize <= width <= sizes.maxSubgroupSize):
                raise self._refuse(f"the device cannot give this stage subgroups of {width}")
            count, name = math.ceil(math.prod(size or ()) / width), "maxComputeWorkgroupSubgroups"
            self._at_most("the number of subgroups", count, name, getattr(sizes, name))
        elif control.varying:
            width = sizes.maxSubgroupSize
        else:
            width = self._physical.properties("Subgroup", 1).subgroupSize
        if control.full and size and size[0] % width:
            raise self._refuse(f"a workgroup {size[0]} wide does not fill the device's subgroups of {width}")

    def _check_range(self, bound: Bound, binding: Binding) -> None:
        resource = self._plan.resources[binding.resource or ""]
        most, aligned = _RANGES[bound.descriptor.kind]
        unit = resource.format.size if resource.format and bound.descriptor.image else 1
        self._at_most(f"the range of {bound.label}", binding.extent(resource.size) // unit, most)
        alignment = getattr(self._limits, aligned)
        if binding.offset % alignment or (binding.dynamic_offset or 0) % alignment:
            raise self._refuse(
                f"the offset of {bound.label} is no multiple of the device's {aligned}, {alignment}"
            )

    def _check_blending(self, operation: float, colors: int) -> None:
        operations = lookup.enumerants("VkBlendOp")
        if operation <= operations["max"]:
            return
        offered = self._physical.properties(
            "BlendOperationAdvanced", 5, "VK_EXT_blend_operation_advanced", "EXT"
        )
        name = "advancedBlendMaxColorAttachments"
        self._at_most("the number of colour attachments", colors, name, getattr(offered, name))
        is_basic = any(operations[first] <= operation <= operations[last] for first, last in _BASIC_BLENDS)
        if not (is_basic or offered.advancedBlendAllOperations):
            raise self._refuse("the device lacks advancedBlendAllOperations, which this colorBlendOp needs")

    def _check_graphics(self, graphics: Graphics) -> None:
        if not self._physical.queue.draws:
            raise self._refuse("the device has no queue that both draws and computes")
        self._at_most("the framebuffer's width", graphics.size[0], "maxFramebufferWidth")
        self._at_most("the framebuffer's height", graphics.size[1], "maxFramebufferHeight")
        colors = max(graphics.colors, default=0) + 1
        self._at_most("the number of colour attachments", colors, "maxColorAttachments")
        if self._limits.maxTessellationPatchSize:
            points = graphics.state.get("patchControlPoints", 0)
            self._at_most("the patch size", points, "maxTessellationPatchSize")
        self._at_most("the number of vertex inputs", len(graphics.vertex_inputs), "maxVertexInputBindings")
        for vertices in graphics.vertex_inputs:
            self._at_most("the number of vertex locations", vertices.location + 1, "maxVertexInputAttributes")
            self._at_most("the vertex stride", vertices.stride, "maxVertexInputBindingStride")
        if graphics.state.get("blendEnable"):
            self._check_blending(graphics.state.get("colorBlendOp", 0), colors)
        if graphics.viewport:
            x, y, width, height = graphics.viewport[:4]
            self._each_at_most("the viewport's size", (width, abs(height)), "maxViewportDimensions")
            low, high = self._limits.viewportBoundsRange
            if not all(low <= edge <= high for edge in (x, y, x + width, y + height)):
                raise self._refuse(f"the viewport leaves the device's viewportBoundsRange, {low} to {high}")
