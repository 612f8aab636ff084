"""Ray-tracing pipelines, with their libraries and shader binding tables."""

from collections.abc import Sequence

import numpy as np

from spvasm.numbers import round_up
from vkrunner.backends.vulkan.api import Fields, Handle, ffi, lib
from vkrunner.backends.vulkan.bindings import Bindings
from vkrunner.backends.vulkan.buffers import upload
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.ray_limits import pipeline_limits
from vkrunner.backends.vulkan.stages import stage_info, stage_key
from vkrunner.data.values import Bytes
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.rays import Group, Library
from vkrunner.model.steps import Dispatch

_BIND_POINT = lib.VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
_UNUSED = 0xFFFFFFFF
# The member of VkRayTracingShaderGroupCreateInfoKHR that names each kind of stage.
_MEMBERS = {
    "ray_generation": "generalShader",
    "miss": "generalShader",
    "callable": "generalShader",
    "closest_hit": "closestHitShader",
    "any_hit": "anyHitShader",
    "intersection": "intersectionShader",
}
_MOST_HIT_STEP = 15  # of the offset, and of the stride, that a ray adds to find its hit group


def compile_rays(device: LogicalDevice, program: LinkedPipeline, layout: Handle) -> Handle:
    rays = program.pipeline.rays
    assert rays is not None
    interface = {
        "maxPipelineRayPayloadSize": program.ray_payload_size,
        "maxPipelineRayHitAttributeSize": program.ray_attribute_size,
    }

    def create(library: Library, flags: int) -> Handle:
        places = sorted({place for group in library.groups for place in group})
        info = {
            "flags": flags,
            "pStages": [stage_info(device, program.modules[place]) for place in places],
            "pGroups": [_group_info(program, group, places) for group in library.groups],
            "maxPipelineRayRecursionDepth": 1 if rays.recursion is None else rays.recursion,
            "layout": layout,
        }
        if rays.linked.libraries:
            info["pLibraryInterface"] = interface
        if library.libraries:
            inner_flags = flags | lib.VK_PIPELINE_CREATE_LIBRARY_BIT_KHR
            info["pLibraryInfo"] = {"pLibraries": [create(each, inner_flags) for each in library.libraries]}
        return device.create_pipeline("RayTracing", info)

    # Traces that differ only in their tables, or in what they bind, share one VkPipeline.
    settings = (rays.linked, rays.recursion, rays.flags, *interface.values(), layout)
    return device.shared(
        (*map(stage_key, program.modules), settings), lambda: create(rays.linked, rays.flags)
    )


def _group_info(program: LinkedPipeline, group: Group, places: list[int]) -> Fields:
    """`places` are those of the stages that are created together with this group."""
    shaders = {_MEMBERS[program.modules[place].stage.kind]: places.index(place) for place in group}
    kind = lib.VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
    if "generalShader" in shaders:
        kind = lib.VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR
    elif "intersectionShader" in shaders:
        kind = lib.VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR
    return {"type": kind, **dict.fromkeys(_MEMBERS.values(), _UNUSED), **shaders}


class RayPipeline:
    def __init__(self, device: LogicalDevice, program: LinkedPipeline, bindings: Bindings) -> None:
        assert program.pipeline.rays is not None
        self._device, self._program, self._bindings = device, program, bindings
        self._rays = rays = program.pipeline.rays
        self._limits = pipeline_limits(device.physical)
        self._handle = compile_rays(device, program, bindings.layout.handle)
        self._handles = self._group_handles()
        # Records of zeros follow the last group, so that a ray which has no group runs no shader.
        self._tables = (
            self._table([rays.generation], records=1),
            self._table(rays.miss, records=len(rays.miss) + 1),
            self._table(rays.hit, records=max(len(rays.hit), self._reachable_hit_records())),
            self._table(rays.callable, records=len(rays.callable) + 1),
        )

    def _group_handles(self) -> dict[Group, Bytes]:
        groups = list(self._rays.linked.all_groups())
        handles = np.zeros((len(groups), self._limits.shaderGroupHandleSize), np.uint8)
        self._device.function("vkGetRayTracingShaderGroupHandlesKHR").call(
            self._device.handle, self._handle, 0, len(groups), handles.nbytes, ffi.from_buffer(handles.data)
        )
        return dict(zip(groups, handles, strict=True))

    def _reachable_hit_records(self) -> int:
        instances = [instance for scene in self._program.pipeline.scenes() for instance in scene.instances]
        return 1 + max((each.offset + _MOST_HIT_STEP * len(each.geometries) for each in instances), default=0)

    def _table(self, groups: Sequence[Group], records: int) -> tuple[int, int, int]:
        """A VkStridedDeviceAddressRegionKHR."""
        size = self._limits.shaderGroupHandleSize
        stride = round_up(size, self._limits.shaderGroupHandleAlignment)
        table = np.zeros((records, stride), np.uint8)
        for record, group in enumerate(groups):
            if group:
                table[record, :size] = self._handles[group]
        alignment = self._limits.shaderGroupBaseAlignment
        return upload(self._device, table.ravel(), "shader_binding_table", alignment), stride, table.nbytes

    def record(self, commands: Handle, step: Dispatch, push: bytes) -> None:
        lib.vkCmdBindPipeline(commands, _BIND_POINT, self._handle)
        self._bindings.bind(commands, _BIND_POINT, push)
        regions = ([table] for table in self._tables)
        self._device.function("vkCmdTraceRaysKHR").call(commands, *regions, *step.groups)
