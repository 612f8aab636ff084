"""Builds scenes as acceleration structures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spvasm.numbers import round_up
from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Fields, Handle, ffi, lib
from vkrunner.backends.vulkan.buffers import Buffer, upload
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.ray_limits import scene_limits
from vkrunner.model.rays import Geometry, Scene

_INPUT = "acceleration_structure_build_input_read_only"
_INPUT_ALIGNMENT = 16
# VkAccelerationStructureInstanceKHR. Each pair is a number of 24 bits with one of 8 above it.
_INSTANCE = np.dtype(
    [("transform", "<f4", 12), ("index_and_mask", "<u4"), ("offset_and_flags", "<u4"), ("address", "<u8")]
)


class _Part(NamedTuple):
    """One geometry of a build."""

    description: Fields
    primitives: int


def build_scene(device: LogicalDevice, scene: Scene) -> Handle:
    """Record the builds, the first time that a case asks for this scene."""
    return device.shared(scene, lambda: _build(device, "top_level", [_instances(device, scene)]))


def _instances(device: LogicalDevice, scene: Scene) -> _Part:
    rows = [
        (
            each.transform,
            each.index | each.mask << 24,
            each.offset | each.flags << 24,
            _bottom_level_address(device, each.geometries),
        )
        for each in scene.instances
    ]
    address = upload(device, np.array(rows, _INSTANCE).view(np.uint8), _INPUT, _INPUT_ALIGNMENT)
    description = {
        "geometryType": lib.VK_GEOMETRY_TYPE_INSTANCES_KHR,
        "geometry": {"instances": {"data": {"deviceAddress": address}}},
    }
    return _Part(description, len(rows))


def _bottom_level_address(device: LogicalDevice, geometries: tuple[Geometry, ...]) -> int:
    def build() -> int:
        structure = _build(device, "bottom_level", [_primitives(device, each) for each in geometries])
        get_address = device.function("vkGetAccelerationStructureDeviceAddressKHR")
        return int(get_address.evaluate(device.handle, {"accelerationStructure": structure}))

    address: int = device.shared(("bottom level", geometries), build)
    return address


def _primitives(device: LogicalDevice, geometry: Geometry) -> _Part:
    data = {"deviceAddress": upload(device, geometry.coordinates.view(np.uint8), _INPUT, _INPUT_ALIGNMENT)}
    if geometry.primitive == "boxes":
        kind, shapes = lib.VK_GEOMETRY_TYPE_AABBS_KHR, {"aabbs": {"data": data, "stride": 24}}
    else:
        triangles = {
            "vertexFormat": lib.VK_FORMAT_R32G32B32_SFLOAT,
            "vertexData": data,
            "vertexStride": 12,
            "maxVertex": 3 * geometry.count - 1,
            "indexType": lib.VK_INDEX_TYPE_NONE_KHR,
        }
        kind, shapes = lib.VK_GEOMETRY_TYPE_TRIANGLES_KHR, {"triangles": triangles}
    return _Part({"geometryType": kind, "geometry": shapes, "flags": geometry.flags}, geometry.count)


def _build(device: LogicalDevice, level: str, parts: Sequence[_Part]) -> Handle:
    info: Fields = {
        "type": api.constant("ACCELERATION_STRUCTURE_TYPE", level, "_KHR"),
        "pGeometries": [part.description for part in parts],
    }
    counts = [part.primitives for part in parts]
    sizes = device.function("vkGetAccelerationStructureBuildSizesKHR").get(
        device.handle, lib.VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, info, counts
    )
    size = sizes.accelerationStructureSize
    memory = Buffer(device, size, "device", ("acceleration_structure_storage",))
    structure = device.create(
        "AccelerationStructureKHR", {"buffer": memory.handle, "size": size, "type": info["type"]}
    )
    alignment = scene_limits(device.physical).minAccelerationStructureScratchOffsetAlignment
    scratch = Buffer(device, sizes.buildScratchSize + alignment, "device")
    info |= {
        "dstAccelerationStructure": structure,
        "scratchData": {"deviceAddress": round_up(scratch.address(), alignment)},
    }
    ranges = ffi.new("VkAccelerationStructureBuildRangeInfoKHR[]", [[count] for count in counts or [0]])
    device.function("vkCmdBuildAccelerationStructuresKHR").call(device.commands.next(), 1, info, [ranges])
    return structure
