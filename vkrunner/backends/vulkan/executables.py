"""What a driver's compiler made of a pipeline, as VK_KHR_pipeline_executable_properties tells it."""

from collections.abc import Iterator
from typing import Any

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Fields, Handle, ffi, lib
from vkrunner.backends.vulkan.compute import compile_compute
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.graphics import compile_graphics
from vkrunner.backends.vulkan.layouts import Layout
from vkrunner.backends.vulkan.rays import compile_rays
from vkrunner.model.executables import Executable, Representation, Statistic
from vkrunner.model.plan import Plan
from vkrunner.model.program import LinkedPipeline

_CAPTURE_FLAGS = (
    lib.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
    | lib.VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
)
# The member of a statistic's value, by VkPipelineExecutableStatisticFormatKHR.
_VALUE_MEMBERS = ("b32", "i64", "u64", "f64")


def compile_and_describe(device: LogicalDevice, plan: Plan) -> tuple[Executable, ...]:
    """This takes no memory of the device and submits nothing, so it works without hardware too."""
    device.pipeline_flags = _CAPTURE_FLAGS
    try:
        pipelines = {_compile(device, program, plan): program.pipeline for program in plan.programs.values()}
        found: list[Executable] = []
        for handle, pipeline in pipelines.items():
            names = dict.fromkeys(stage.shader.name for stage in pipeline.stages)
            found += _executables(device, handle, ", ".join(names))
        return tuple(found)
    finally:
        device.end_case()


def _compile(device: LogicalDevice, program: LinkedPipeline, plan: Plan) -> Handle:
    layout = Layout(device, program).handle
    if program.pipeline.rays:
        return compile_rays(device, program, layout)
    if program.pipeline.graphics:
        return compile_graphics(device, program, layout, plan.resources)
    return compile_compute(device, program, layout)


def _executables(device: LogicalDevice, pipeline: Handle, label: str) -> Iterator[Executable]:
    get_properties = device.function("vkGetPipelineExecutablePropertiesKHR")
    get_statistics = device.function("vkGetPipelineExecutableStatisticsKHR")
    listed = get_properties.get_all(device.handle, {"pipeline": pipeline})
    for index, properties in enumerate(listed):
        which = {"pipeline": pipeline, "executableIndex": index}
        statistics = get_statistics.get_all(device.handle, which)
        yield Executable(
            label,
            api.text(properties.name),
            properties.subgroupSize,
            tuple(map(_statistic, statistics)),
            _representations(device, which),
        )


def _statistic(row: Any) -> Statistic:
    value = getattr(row.value, _VALUE_MEMBERS[row.format])
    return Statistic(api.text(row.name), value, api.text(row.description))


def _representations(device: LogicalDevice, which: Fields) -> tuple[Representation, ...]:
    """One call gives how many there are, a second their sizes, and a third their data."""
    function = device.function("vkGetPipelineExecutableInternalRepresentationsKHR")
    rows = function.get_all(device.handle, which)
    buffers = [ffi.new("char[]", row.dataSize) for row in rows]
    for row, buffer in zip(rows, buffers, strict=True):
        row.pData = buffer
    function.call(device.handle, which, [len(rows)], rows)
    return tuple(
        Representation(api.text(row.name), api.text(buffer) if row.isText else bytes(ffi.buffer(buffer)))
        for row, buffer in zip(rows, buffers, strict=True)
    )
