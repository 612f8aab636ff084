"""What a driver's compiler made of a pipeline, as VK_KHR_pipeline_executable_properties tells it."""

from collections.abc import Iterator
from typing import Any

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Fields, Handle, ffi, lib
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.model.executables import Executable, Representation, Statistic

CAPTURE_FLAGS = (
    lib.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
    | lib.VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
)
# The member of a statistic's value, by VkPipelineExecutableStatisticFormatKHR.
_VALUE_MEMBERS = ("b32", "i64", "u64", "f64")


def executables_of(device: LogicalDevice, pipeline: Handle, label: str) -> Iterator[Executable]:
    """For a pipeline that was created with CAPTURE_FLAGS."""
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
