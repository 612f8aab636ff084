"""Device memory, handed out from blocks that outlive a case, since allocating is slow on a GPU."""

from typing import Any, Literal, NamedTuple

import numpy as np

from spvasm.numbers import round_up
from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Handle, Next, ffi, lib
from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.data.values import Bytes
from vkrunner.errors import NotSupported

Place = Literal["host", "device"]

_BLOCK_SIZE = 8 << 20
_LOCAL = lib.VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
_MAPPED = lib.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | lib.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_CACHED = _MAPPED | lib.VK_MEMORY_PROPERTY_HOST_CACHED_BIT
_PREFERENCES = {"host": (_CACHED, _MAPPED), "device": (_LOCAL, 0)}


def _ask_for_huge_pages(address: int, size: int) -> None:
    """Touching fresh memory a small page at a time takes longer than filling it. The kernel may decline."""
    import ctypes
    import mmap

    start = round_up(address, mmap.PAGESIZE)
    length = (address + size - start) // mmap.PAGESIZE * mmap.PAGESIZE
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_HUGEPAGE)


class Allocation(NamedTuple):
    memory: Handle
    offset: int
    mapped: Bytes  # empty on the device


class Allocator:
    def __init__(self, physical: PhysicalDevice, device: Handle, addresses: bool) -> None:
        self._device = device
        properties = api.get("vkGetPhysicalDeviceMemoryProperties", physical.handle)
        self._types = [properties.memoryTypes[i].propertyFlags for i in range(properties.memoryTypeCount)]
        self._is_software = physical.info.kind == "cpu"
        self._granularity = physical.limits.bufferImageGranularity
        flags = {"flags": lib.VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT}
        self._next = Next("VkMemoryAllocateFlagsInfo", flags) if addresses else None
        # The block being filled for each memory type and place, with `offset` at its first free byte.
        self._open: dict[tuple[int, Place], Allocation] = {}
        self._spent: list[Handle] = []

    def allocate(self, requirements: Any, place: Place) -> Allocation:
        size = requirements.size
        memory_type = self._choose(requirements.memoryTypeBits, place)
        if size > _BLOCK_SIZE // 2:
            block = self._block(size, memory_type, place)
            self._spent.append(block.memory)
            return block
        key = (memory_type, place)
        alignment = max(requirements.alignment, self._granularity, 64)
        if key in self._open and self._open[key].offset + alignment + size > _BLOCK_SIZE:
            self._spent.append(self._open.pop(key).memory)
        memory, free, mapped = self._open.get(key) or self._block(_BLOCK_SIZE, memory_type, place)
        start = round_up(free, alignment)
        self._open[key] = Allocation(memory, start + size, mapped)
        return Allocation(memory, start, mapped[start : start + size])

    def _choose(self, allowed: int, place: Place) -> int:
        for wanted in _PREFERENCES[place]:
            for index, flags in enumerate(self._types):
                if allowed >> index & 1 and flags & wanted == wanted:
                    return index
        raise NotSupported(f"the device has no {place} memory for this resource")

    def _block(self, size: int, memory_type: int, place: Place) -> Allocation:
        info = {"pNext": self._next, "allocationSize": size, "memoryTypeIndex": memory_type}
        memory = api.get("vkAllocateMemory", self._device, info, None)
        if place == "device":
            return Allocation(memory, 0, np.empty(0, np.uint8))
        pointer = api.get("vkMapMemory", self._device, memory, 0, size, 0)
        if self._is_software and size > _BLOCK_SIZE:
            _ask_for_huge_pages(int(ffi.cast("uintptr_t", pointer)), size)
        return Allocation(memory, 0, np.frombuffer(ffi.buffer(pointer, size), np.uint8))

    def reset(self) -> None:
        """Take back everything that was handed out."""
        while self._spent:
            lib.vkFreeMemory(self._device, self._spent.pop(), api.NULL)
        self._open = {key: block._replace(offset=0) for key, block in self._open.items()}

    def close(self) -> None:
        self._spent += [block.memory for block in self._open.values()]
        self._open = {}
        self.reset()
