"""A VkBuffer with its memory."""

from functools import cache

from spvasm.numbers import round_up
from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Handle, ffi, lib
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.memory import Place
from vkrunner.data.values import Bytes

_ALWAYS = (
    "transfer_src",
    "transfer_dst",
    "uniform_buffer",
    "storage_buffer",
    "index_buffer",
    "vertex_buffer",
    "indirect_buffer",
)
_FOR_RAYS = ("acceleration_structure", "shader_binding_table")


@cache
def _usage(uses: tuple[str, ...]) -> int:
    return sum(
        api.constant("BUFFER_USAGE", use, "_BIT_KHR" if use.startswith(_FOR_RAYS) else "_BIT")
        for use in (*_ALWAYS, *uses)
    )


class Buffer:
    def __init__(
        self, device: LogicalDevice, size: int, place: Place, more_uses: tuple[str, ...] = ()
    ) -> None:
        self._device = device
        usage = _usage(more_uses + (("shader_device_address",) if device.address_getter else ()))
        self.handle: Handle = device.create("Buffer", {"size": size, "usage": usage})
        requirements = api.get("vkGetBufferMemoryRequirements", device.handle, self.handle)
        memory, offset, mapped = device.memory.allocate(requirements, place)
        api.check("vkBindBufferMemory", lib.vkBindBufferMemory(device.handle, self.handle, memory, offset))
        self.bytes = mapped[:size]

    def address(self) -> int:
        device = self._device
        assert device.address_getter is not None
        return int(device.function(device.address_getter).evaluate(device.handle, {"buffer": self.handle}))

    def copy_to(self, target: "Buffer", start: int, size: int) -> None:
        region = ffi.new("VkBufferCopy*", (start, start, size))
        lib.vkCmdCopyBuffer(self._device.commands.next(), self.handle, target.handle, 1, region)


def upload(device: LogicalDevice, data: Bytes, use: str, alignment: int) -> int:
    """The address of a copy of `data`, which the device can read until the case ends."""
    buffer = Buffer(device, len(data) + alignment, "host", (use,))
    address = round_up(buffer.address(), alignment)
    start = address - buffer.address()
    buffer.bytes[start : start + len(data)] = data
    return address
