"""Runs plans on a Vulkan driver."""

from __future__ import annotations

from contextlib import closing
from functools import cache, partial
from typing import TYPE_CHECKING

from vkrunner.backends.interface import Backend
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.enabling import Enabled, choose_enabled
from vkrunner.backends.vulkan.instance import Instance
from vkrunner.backends.vulkan.limits import Limits
from vkrunner.backends.vulkan.session import VulkanSession
from vkrunner.backends.vulkan.usage import Usage
from vkrunner.errors import DeviceNotCreated, DriverError, SetupError
from vkrunner.model.plan import Plan
from vkrunner.model.settings import DeviceInfo, Settings

if TYPE_CHECKING:
    from vkrunner.model.executables import Executable

_MOST_DEVICES = 3  # logical devices that are kept for later cases


class VulkanBackend(Backend):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._instance = Instance(settings)
        self._physical = self._instance.choose(settings.device)
        self.info, self.offer = self._physical.info, self._physical
        if self._physical.minor_version < 1:
            raise SetupError(f"{self.info.name} has Vulkan 1.0, and vkrunner needs 1.1: update its driver")
        self._devices: dict[Enabled, LogicalDevice] = {}  # the one used longest ago comes first
        self._choose_enabled = cache(partial(choose_enabled, self._physical))

    @classmethod
    def list_devices(cls, settings: Settings) -> list[DeviceInfo]:
        with closing(Instance(settings)) as instance:
            return [device.info for device in instance.devices]

    def open(self, plan: Plan, enabled: frozenset[str], poison: int) -> VulkanSession:
        Limits(self._physical, plan).check()
        uses = Usage(self._physical, plan).find()
        device = self._device_with(self._choose_enabled(enabled))
        return VulkanSession(device, plan, uses, poison, self._settings)

    def executables(self, plan: Plan, enabled: frozenset[str]) -> tuple[Executable, ...]:
        """Asking for these may change how a driver compiles, so the pipelines under test are never asked."""
        from vkrunner.backends.vulkan.executables import compile_and_describe

        enabled |= self._physical.require(["pipelineExecutableInfo"])
        Limits(self._physical, plan).check()
        Usage(self._physical, plan).find()
        return compile_and_describe(self._device_with(self._choose_enabled(enabled)), plan)

    def _device_with(self, enabled: Enabled) -> LogicalDevice:
        """A case gets just what it needs enabled, so that its result never depends on the one before."""
        device = self._devices.pop(enabled, None) or self._create_device(enabled)
        if len(self._devices) >= _MOST_DEVICES:
            self._devices.pop(next(iter(self._devices))).close()
        self._devices[enabled] = device
        return device

    def _create_device(self, enabled: Enabled) -> LogicalDevice:
        """A device that the layer objects to is not kept, so that every case that needs it fails."""
        try:
            device = LogicalDevice(self._physical, enabled, self._settings.staging)
        except DriverError as error:
            raise DeviceNotCreated(str(error)) from None
        if self._instance.layer_errors:
            device.close()
            raise DeviceNotCreated("this happened while the device was created")
        return device

    def take_complaints(self) -> list[str]:
        errors = dict.fromkeys(self._instance.layer_errors)
        self._instance.layer_errors.clear()
        return [f"the validation layer reports: {error}" for error in errors]

    def close(self) -> None:
        while self._devices:
            self._devices.popitem()[1].close()
        self._instance.close()
