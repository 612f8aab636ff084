"""A logical device, and the objects that the running case has made on it."""

from collections.abc import Callable, Hashable
from typing import Any

from vkrunner.backends.vulkan import api, features
from vkrunner.backends.vulkan.api import Fields, Handle, lib
from vkrunner.backends.vulkan.commands import Commands
from vkrunner.backends.vulkan.memory import Allocator
from vkrunner.backends.vulkan.physical import PhysicalDevice


def _enabled_features(physical: PhysicalDevice, extras: frozenset[str]) -> features.Chain:
    """All that the core version and the enabled extensions offer, but for the opt-in ones not named."""
    structs = features.without_repeats(physical.feature_structs(extras))
    if "robustBufferAccess2" in extras:
        extras |= {"robustBufferAccess"}
    enabled = {
        name
        for struct in structs
        for member in features.members(struct)
        if (name := f"{struct}.{member}") in physical.supported
        and (member in extras or not features.OPT_IN.search(member))
    }
    return features.Chain(structs, enabled)


class LogicalDevice:
    """`extras` are the extensions and opt-in features to enable, from `PhysicalDevice.require`."""

    def __init__(self, physical: PhysicalDevice, extras: frozenset[str], staging: bool) -> None:
        self.physical = physical
        # Only a software device's own memory is as quick for the host to read as any other.
        self.staged = staging or physical.info.kind != "cpu"
        self.robust = any(name.startswith("robustBufferAccess") for name in extras)
        family, _, timestamp_bits = physical.queue
        chain = _enabled_features(physical, extras)
        info = {
            "pNext": chain.head,
            "pQueueCreateInfos": [{"queueFamilyIndex": family, "pQueuePriorities": [1.0]}],
            "ppEnabledExtensionNames": sorted(extras & physical.extensions),
        }
        self.handle = api.get("vkCreateDevice", physical.handle, info, None)
        self.addresses = "Vulkan12Features.bufferDeviceAddress" in physical.supported
        self.memory = Allocator(physical, self.handle, self.addresses)
        self.commands = Commands(self.handle, family, timestamp_bits, physical.limits.timestampPeriod)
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
        while self._objects:
            kind, handle = self._objects.pop()
            self.function(f"vkDestroy{kind}").pointer(self.handle, handle, api.NULL)
        self.memory.reset()

    def close(self) -> None:
        self.end_case()
        self.commands.close()
        self.memory.close()
        lib.vkDestroyDevice(self.handle, api.NULL)
