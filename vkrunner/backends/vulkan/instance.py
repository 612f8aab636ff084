"""The Vulkan instance, with the validation layer where it is asked for."""

from contextlib import ExitStack
from typing import Any

from vkrunner.backends.interface import choose_named
from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Next, ffi, lib
from vkrunner.backends.vulkan.drivers import version_of
from vkrunner.backends.vulkan.loader import loader_environment
from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.errors import DriverError, SetupError
from vkrunner.model.settings import Settings

_LAYER = "VK_LAYER_KHRONOS_validation"
_API_VERSION = 1 << 22 | 4 << 12  # 1.4
_INSTALL_DRIVER = "install a GPU's driver, mesa-vulkan-drivers (apt) or mesa-lavapipe (conda-forge)"
_PREFERRED_KINDS = ("discrete", "integrated", "virtual", "cpu", "other")


class Instance:
    def __init__(self, settings: Settings) -> None:
        self.layer_errors: list[str] = []
        self._teardown = ExitStack()
        with loader_environment(settings):
            try:
                self.handle = api.get("vkCreateInstance", self._create_info(settings), None)
                self._teardown.callback(lib.vkDestroyInstance, self.handle, api.NULL)
                handles = list(api.get_all("vkEnumeratePhysicalDevices", self.handle))
            except DriverError as error:
                self.close()
                problem = f"{settings.icd} did not load" if settings.icd else "no Vulkan driver was found"
                raise SetupError(f"{problem} ({error}): {_INSTALL_DRIVER}") from None
        if settings.validation_layer:
            self._listen()
        self.devices = [PhysicalDevice(number, handle, self.handle) for number, handle in enumerate(handles)]

    def _create_info(self, settings: Settings) -> api.Fields:
        application = {"pApplicationName": "vkrunner", "apiVersion": _API_VERSION}
        if not settings.validation_layer:
            return {"pApplicationInfo": application}
        layers = api.get_all("vkEnumerateInstanceLayerProperties")
        if _LAYER not in (api.text(layer.layerName) for layer in layers):
            raise SetupError(
                "the validation layer was not found: "
                "install vulkan-validationlayers (apt) or vulkan-validation-layers (conda-forge)"
            )
        checks = [lib.VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT]
        return {
            "pNext": Next("VkValidationFeaturesEXT", {"pEnabledValidationFeatures": checks}),
            "pApplicationInfo": application,
            "ppEnabledLayerNames": [_LAYER],
            "ppEnabledExtensionNames": ["VK_EXT_debug_utils", "VK_EXT_validation_features"],
        }

    def function(self, name: str) -> api.Function:
        """An extension's function, which the loader does not export."""
        return api.extension_function(name, lib.vkGetInstanceProcAddr(self.handle, name.encode()))

    def _listen(self) -> None:
        def on_message(severity: int, kind: int, data: Any, user: Any) -> int:
            self.layer_errors.append(api.text(data.pMessage))
            return 0

        self._callback = ffi.callback("PFN_vkDebugUtilsMessengerCallbackEXT", on_message)
        info = api.new(
            "VkDebugUtilsMessengerCreateInfoEXT",
            messageSeverity=lib.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
            messageType=lib.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
            pfnUserCallback=self._callback,
        )
        messenger = self.function("vkCreateDebugUtilsMessengerEXT").get(self.handle, info, None)
        destroy = self.function("vkDestroyDebugUtilsMessengerEXT")
        self._teardown.callback(destroy.call, self.handle, messenger, None)

    def choose(self, wanted: str | None) -> PhysicalDevice:
        """The device with that index or name. By default the most powerful kind, in its newest driver."""
        if not self.devices:
            raise SetupError(f"no Vulkan device was found: {_INSTALL_DRIVER}")
        if wanted is None:
            best = min(self.devices, key=lambda device: _PREFERRED_KINDS.index(device.info.kind)).info
            builds = [
                each
                for each in self.devices
                if (each.info.kind, each.info.driver) == (best.kind, best.driver)
            ]
            return max(builds, key=lambda device: version_of(device.info))
        chosen = choose_named([device.info for device in self.devices], wanted)
        return next(device for device in self.devices if device.info is chosen)

    def close(self) -> None:
        self._teardown.close()
