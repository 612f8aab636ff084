"""A logical device, and the objects that the running case has made on it."""

from collections.abc import Callable, Hashable
from typing import Any

from vkrunner.backends.vulkan import api, features
from vkrunner.backends.vulkan.api import Fields, Handle, lib
from vkrunner.backends.vulkan.commands import Commands
from vkrunner.backends.vulkan.enabling import OLD_ADDRESSES, Enabled
from vkrunner.backends.vulkan.memory import Allocator
from vkrunner.backends.vulkan.physical import PhysicalDevice

_ADDRESS_GETTERS = {
    "Vulkan12Features.bufferDeviceAddress": "vkGetBufferDeviceAddress",
    "BufferDeviceAddressFeatures.bufferDeviceAddress": "vkGetBufferDeviceAddressKHR",
    "BufferDeviceAddressFeaturesEXT.bufferDeviceAddress": "vkGetBufferDeviceAddressEXT",
}


def create_device(physical: PhysicalDevice, enabled: Enabled) -> Handle:
    chain = features.Chain(enabled.structs, enabled.features)
    info = {
        "pNext": chain.head,
        "pQueueCreateInfos": [{"queueFamilyIndex": physical.queue.family, "pQueuePriorities": [1.0]}],
        "ppEnabledExtensionNames": list(enabled.extensions),
    }
    return api.get("vkCreateDevice", physical.handle, info, None)


class LogicalDevice:
    def __init__(self, physical: PhysicalDevice, enabled: Enabled, staging: bool) -> None:
        self.physical = physical
        # Only a software device's own memory is as quick for the host to read as any other.
        self.staged = staging or physical.info.kind != "cpu"
        self.robust = "Features.robustBufferAccess" in enabled.features
        family, _, timestamp_bits = physical.queue
        self.handle = create_device(physical, enabled)
        # The function that gives a buffer's address, on a device that has addresses.
        self.address_getter = next(
            (function for feature, function in _ADDRESS_GETTERS.items() if feature in enabled.features), None
        )
        memory_needs_flag = self.address_getter is not None and OLD_ADDRESSES not in enabled.extensions
        self.memory = Allocator(physical, self.handle, memory_needs_flag)
        self.commands = Commands(self.handle, family, timestamp_bits, physical.limits.timestampPeriod)
        self.pipeline_flags = 0  # added to those of every pipeline, until the case ends
        self._objects: list[tuple[str, Handle]] = []
        self._shared: dict[Hashable, Any] = {}
        self._functions: dict[str, api.Function] = {}

    def function(self, name: str) -> api.Function:
        """One of the device's functions. Unlike `api.call`, this also finds those of extensions."""
        if name not in self._functions:
            address = lib.vkGetDeviceProcAddr(self.handle, name.encode())
            self._functions[name] = api.extension_function(name, address)
        return self._functions[name]

    def create(self, kind: str, info: Fields) -> Handle:
        """A Vk<kind> that lives until the case ends."""
        handle = self.function(f"vkCreate{kind}").get(self.handle, info, None)
        self._objects.append((kind, handle))
        return handle

    def create_pipeline(self, kind: str, info: Fields) -> Handle:
        info = info | {"flags": info.get("flags", 0) | self.pipeline_flags}
        if kind == "RayTracing":  # it takes a deferred operation before the cache
            handle = self.function("vkCreateRayTracingPipelinesKHR").get(
                self.handle, None, None, 1, [info], None
            )
        else:
            handle = api.get(f"vkCreate{kind}Pipelines", self.handle, None, 1, [info], None)
        self._objects.append(("Pipeline", handle))
        return handle

    def shared(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """What `make` returned the first time that this case asked for `key`."""
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def end_case(self) -> None:
        self.commands.discard()
        self._shared.clear()
        self.pipeline_flags = 0
        while self._objects:
            kind, handle = self._objects.pop()
            self.function(f"vkDestroy{kind}").pointer(self.handle, handle, api.NULL)
        self.memory.reset()

    def close(self) -> None:
        self.end_case()
        self.commands.close()
        self.memory.close()
        lib.vkDestroyDevice(self.handle, api.NULL)
