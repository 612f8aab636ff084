"""Records commands, each after a full barrier, and submits them only when the host must see a result."""

from collections.abc import Iterator
from contextlib import contextmanager

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import NULL, Handle, ffi, lib

# Bounds the memory of a long case, and the time that a GPU's watchdog sees in one submission.
_BATCH = 512
_FOREVER = 2**64 - 1
_ALL_COMMANDS = lib.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
_WRITE = lib.VK_ACCESS_MEMORY_WRITE_BIT
ANY_ACCESS = lib.VK_ACCESS_MEMORY_READ_BIT | _WRITE
_TO_DEVICE = api.new("VkMemoryBarrier", srcAccessMask=_WRITE, dstAccessMask=ANY_ACCESS)
_HOST_ACCESS = lib.VK_ACCESS_HOST_READ_BIT | lib.VK_ACCESS_HOST_WRITE_BIT
_TO_HOST = api.new("VkMemoryBarrier", srcAccessMask=_WRITE, dstAccessMask=_HOST_ACCESS)
_BEGIN = api.new("VkCommandBufferBeginInfo", flags=lib.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT)


class Commands:
    def __init__(self, device: Handle, family: int, timestamp_bits: int, timestamp_period: float) -> None:
        self._device = device
        self._queue = api.get("vkGetDeviceQueue", device, family, 0)
        self._pool = api.get("vkCreateCommandPool", device, {"queueFamilyIndex": family}, None)
        info = {"commandPool": self._pool, "commandBufferCount": 1}
        self._buffer = api.get("vkAllocateCommandBuffers", device, info)
        self._buffers = ffi.new("VkCommandBuffer[]", [self._buffer])
        self._submit = api.new("VkSubmitInfo", commandBufferCount=1, pCommandBuffers=self._buffers)
        self._fences = ffi.new("VkFence[]", 1)
        self._recorded = 0
        self._timestamp_bits, self._timestamp_period = timestamp_bits, timestamp_period
        self._queries: Handle = None
        self._timestamps = 0
        self.gpu_seconds: list[float] = []

    def next(self) -> Handle:
        """The command buffer, ready for a command that sees all that came before it."""
        if self._recorded >= _BATCH:
            self.finish()
        if not self._recorded:
            api.check("vkBeginCommandBuffer", lib.vkBeginCommandBuffer(self._buffer, _BEGIN))
        self._barrier(_ALL_COMMANDS, _TO_DEVICE)
        self._recorded += 1
        return self._buffer

    def _barrier(self, stage: int, barrier: Handle) -> None:
        lib.vkCmdPipelineBarrier(self._buffer, _ALL_COMMANDS, stage, 0, 1, barrier, 0, NULL, 0, NULL)

    @contextmanager
    def timed(self) -> Iterator[Handle]:
        """As `next`, and the time that the device takes is added to `gpu_seconds`, where it has a clock."""
        buffer = self.next()
        if not self._timestamp_bits:
            yield buffer
            return
        if self._queries is None:
            info = {"queryType": lib.VK_QUERY_TYPE_TIMESTAMP, "queryCount": 2 * _BATCH}
            self._queries = api.get("vkCreateQueryPool", self._device, info, None)
        first, last_stage = self._timestamps, lib.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT
        lib.vkCmdResetQueryPool(buffer, self._queries, first, 2)
        lib.vkCmdWriteTimestamp(buffer, last_stage, self._queries, first)
        yield buffer
        lib.vkCmdWriteTimestamp(buffer, last_stage, self._queries, first + 1)
        self._timestamps += 2

    def finish(self) -> None:
        """Run what was recorded, and wait. The supervisor, not a timeout here, deals with a hang."""
        if not self._recorded:
            return
        if not self._fences[0]:  # made late, since a device with no hardware can compile but has no fences
            self._fences[0] = api.get("vkCreateFence", self._device, {}, None)
        self._barrier(lib.VK_PIPELINE_STAGE_HOST_BIT, _TO_HOST)
        api.check("vkEndCommandBuffer", lib.vkEndCommandBuffer(self._buffer))
        api.check("vkQueueSubmit", lib.vkQueueSubmit(self._queue, 1, self._submit, self._fences[0]))
        api.check("vkWaitForFences", lib.vkWaitForFences(self._device, 1, self._fences, True, _FOREVER))
        api.check("vkResetFences", lib.vkResetFences(self._device, 1, self._fences))
        if self._timestamps:
            self._read_timestamps()
        self.discard()

    def _read_timestamps(self) -> None:
        count = self._timestamps
        ticks = ffi.new("uint64_t[]", count)
        flags = lib.VK_QUERY_RESULT_64_BIT | lib.VK_QUERY_RESULT_WAIT_BIT
        api.call("vkGetQueryPoolResults", self._device, self._queries, 0, count, 8 * count, ticks, 8, flags)
        for start in range(0, count, 2):
            elapsed = (ticks[start + 1] - ticks[start]) % (1 << self._timestamp_bits)
            self.gpu_seconds.append(elapsed * self._timestamp_period * 1e-9)

    def discard(self) -> None:
        if self._recorded:
            lib.vkResetCommandPool(self._device, self._pool, 0)
        self._recorded = self._timestamps = 0

    def close(self) -> None:
        lib.vkDestroyQueryPool(self._device, self._queries or NULL, NULL)
        lib.vkDestroyFence(self._device, self._fences[0], NULL)
        lib.vkDestroyCommandPool(self._device, self._pool, NULL)
