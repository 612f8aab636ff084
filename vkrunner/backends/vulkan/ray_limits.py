"""A device's limits on scenes and ray-tracing pipelines."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.backends.vulkan.shader_limits import NEVER_CORE
from vkrunner.model.program import LinkedPipeline


class Demand(NamedTuple):
    what: str
    value: int
    limit_name: str
    limit: int


def scene_limits(physical: PhysicalDevice) -> Any:
    return physical.properties("AccelerationStructure", NEVER_CORE, "VK_KHR_acceleration_structure", "KHR")


def pipeline_limits(physical: PhysicalDevice) -> Any:
    return physical.properties("RayTracingPipeline", NEVER_CORE, "VK_KHR_ray_tracing_pipeline", "KHR")


def _demand(what: str, value: int, limits: Any, name: str) -> Demand:
    return Demand(what, value, name, getattr(limits, name))


def program_demands(physical: PhysicalDevice, program: LinkedPipeline) -> Iterator[Demand]:
    limits = scene_limits(physical)
    for scene in program.pipeline.scenes():
        yield _demand(
            f"the number of instances in '{scene.name}'", len(scene.instances), limits, "maxInstanceCount"
        )
        for instance in scene.instances:
            primitives = sum(geometry.count for geometry in instance.geometries)
            yield _demand("the number of geometries", len(instance.geometries), limits, "maxGeometryCount")
            yield _demand("the number of primitives", primitives, limits, "maxPrimitiveCount")
    descriptors = [bound for bound in program.bound if bound.descriptor.kind == "acceleration_structure"]
    by_stage = Counter(stage for bound in descriptors for stage in bound.stages for _ in bound.elements)
    total = sum(len(bound.elements) for bound in descriptors)
    most = max(by_stage.values(), default=0)
    yield _demand("the number of bound scenes", total, limits, "maxDescriptorSetAccelerationStructures")
    yield _demand(
        "the number of scenes in a stage", most, limits, "maxPerStageDescriptorAccelerationStructures"
    )
    if rays := program.pipeline.rays:
        limits = pipeline_limits(physical)
        yield _demand("the depth of recursion", rays.recursion or 0, limits, "maxRayRecursionDepth")
        yield _demand(
            "the size of the hit attributes", program.ray_attribute_size, limits, "maxRayHitAttributeSize"
        )


def launch_demands(physical: PhysicalDevice, size: tuple[int, int, int]) -> Iterator[Demand]:
    counts, widths = physical.limits.maxComputeWorkGroupCount, physical.limits.maxComputeWorkGroupSize
    for axis, rays, count, width in zip("xyz", size, counts, widths, strict=True):
        name = "maxComputeWorkGroupCount times maxComputeWorkGroupSize"
        yield Demand(f"the number of rays in {axis}", rays, name, count * width)
    limits = pipeline_limits(physical)
    yield _demand("the number of rays", math.prod(size), limits, "maxRayDispatchInvocationCount")
