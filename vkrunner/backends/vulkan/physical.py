"""What a physical device offers: features, extensions, limits and formats."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from vkrunner.backends.vulkan import api, features
from vkrunner.backends.vulkan.api import Handle, ffi, lib
from vkrunner.backends.vulkan.shader_limits import PROPERTY_STRUCTS, list_matrix_shapes, numbers_in
from vkrunner.errors import NotSupported, SetupError
from vkrunner.model.matrices import MatrixShape
from vkrunner.model.settings import DeviceInfo
from vkrunner.registry import lookup

_KINDS = ("other", "integrated", "discrete", "virtual", "cpu")


class FormatFeatures(NamedTuple):
    image: int
    buffer: int


class Queue(NamedTuple):
    family: int
    draws: bool
    timestamp_bits: int


class PhysicalDevice:
    def __init__(self, number: int, handle: Handle, instance: Handle) -> None:
        self.handle, self._instance = handle, instance
        self._properties = api.get("vkGetPhysicalDeviceProperties", handle)
        self.limits = self._properties.limits
        version = self._properties.apiVersion
        self.minor_version = min(version >> 12 & 0x3FF, 4)
        listed = api.get_all("vkEnumerateDeviceExtensionProperties", handle, None)
        self.extensions = frozenset(api.text(extension.extensionName) for extension in listed)
        self.versions = frozenset(f"VK_VERSION_1_{minor}" for minor in range(self.minor_version + 1))
        self._formats: dict[int, FormatFeatures] = {}
        driver = self.properties("Driver", 2, "VK_KHR_driver_properties")
        self.info = DeviceInfo(
            number,
            api.text(self._properties.deviceName),
            _KINDS[self._properties.deviceType],
            api.text(driver.driverName),
            api.text(driver.driverInfo),
            f"{version >> 22}.{version >> 12 & 0x3FF}.{version & 0xFFF}",
            tuple(sorted(self.extensions)),
            self._possible_subgroup_sizes(),
        )

    def _possible_subgroup_sizes(self) -> tuple[int, ...]:
        usual, control = self.properties("Subgroup", 1).subgroupSize, self.subgroup_sizes
        others = (1 << n for n in range(8) if control.minSubgroupSize <= 1 << n <= control.maxSubgroupSize)
        return tuple(dict.fromkeys((usual, *others)))

    def properties(self, name: str, minor_version: int, extension: str = "", suffix: str = "") -> Any:
        """VkPhysicalDevice<name>Properties; all zero where the device does not know it."""
        struct = api.new(f"VkPhysicalDevice{name}Properties{suffix}")
        if self.minor_version >= minor_version or (self.minor_version and extension in self.extensions):
            lib.vkGetPhysicalDeviceProperties2(
                self.handle, api.new("VkPhysicalDeviceProperties2", pNext=struct)
            )
        return struct

    @cached_property
    def queue(self) -> Queue:
        families = api.get_all("vkGetPhysicalDeviceQueueFamilyProperties", self.handle)
        queues = [
            Queue(index, bool(family.queueFlags & lib.VK_QUEUE_GRAPHICS_BIT), family.timestampValidBits)
            for index, family in enumerate(families)
            if family.queueFlags & lib.VK_QUEUE_COMPUTE_BIT
        ]
        if not queues:
            raise SetupError(f"{self.info.name} has no compute queue")
        return max(queues, key=lambda queue: queue.draws)

    @cached_property
    def subgroup_sizes(self) -> Any:
        return self.properties("SubgroupSizeControl", 3, "VK_EXT_subgroup_size_control")

    @cached_property
    def max_allocation(self) -> int:
        return int(self.properties("Maintenance3", 1).maxMemoryAllocationSize)

    @cached_property
    def shader_limits(self) -> dict[str, float]:
        structs = [self.limits, *(self.properties(*each) for each in PROPERTY_STRUCTS)]
        return {name: value for struct in structs for name, value in numbers_in(struct).items()}

    @cached_property
    def matrix_shapes(self) -> tuple[MatrixShape, ...]:
        has_matrices = "VK_KHR_cooperative_matrix" in self.extensions
        return list_matrix_shapes(self._instance, self.handle) if has_matrices else ()

    def feature_structs(self, extensions: frozenset[str]) -> list[str]:
        sources = self.versions | extensions
        return [name for name, row in lookup.table("features").items() if not sources.isdisjoint(row["from"])]

    @cached_property
    def supported(self) -> dict[str, str]:
        """Each requirement that the device meets → the extension to enable for it, if any."""
        found = dict.fromkeys(self.versions, "") | {name: name for name in self.extensions}
        for struct, member in features.Chain(self.feature_structs(self.extensions)).query(self.handle):
            sources = lookup.table("features")[struct]["from"]
            extension = (
                min(self.extensions.intersection(sources)) if self.versions.isdisjoint(sources) else ""
            )
            found[f"{struct}.{member}"] = extension
            found[member] = min(extension, found.get(member, extension))
        return found | dict.fromkeys(self._supported_by_properties(), "")

    def _supported_by_properties(self) -> Iterable[str]:
        subgroup = self.properties("Subgroup", 1)
        for prefix, kind, mask in (
            ("subgroup", "VkSubgroupFeature", subgroup.supportedOperations),
            ("subgroup_stage", "VkShaderStage", subgroup.supportedStages),
        ):
            yield from (
                f"{prefix}.{name}" for name, bits in lookup.enumerants(kind).items() if mask & bits == bits
            )
        if subgroup.quadOperationsInAllStages:
            yield "quadOperationsInAllStages"
        controls = self.properties("FloatControls", 2, "VK_KHR_shader_float_controls")
        yield from (name for name in dir(controls) if name.startswith("shader") and getattr(controls, name))
        if controls.shaderRoundingModeRTEFloat32:
            independence = ("32_bit_only", "all", "none")[controls.roundingModeIndependence]
            yield f"roundingModeIndependence.{independence}"

    @cached_property
    def _instance_extensions(self) -> frozenset[str]:
        listed = api.get_all("vkEnumerateInstanceExtensionProperties", None)
        return frozenset(api.text(extension.extensionName) for extension in listed)

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        """The extensions and features that a device needs enabled to meet one of `alternatives`."""
        alternatives = list(alternatives)
        met = [name for name in alternatives if name in self.supported]
        if not met and self._instance_extensions.isdisjoint(alternatives):
            wanted = " or ".join(
                dict.fromkeys(re.sub(r"^\w*Features\w*\.", "", name) for name in alternatives)
            )
            raise NotSupported(f"the device lacks {wanted}" + (f", which {reason} needs" if reason else ""))
        if not met:
            return set()
        best = min(met, key=self.supported.__getitem__)  # one that needs no extension sorts first
        extras = set() if best.startswith("VK_") else {best.rpartition(".")[2]}
        extensions = self._with_dependencies(self.supported[best])
        # An extension that depends on one of the instance is left out. It serves presentation or
        # debugging, which no case can use.
        return extras | (extensions if extensions <= self.extensions else set())

    def _with_dependencies(self, extension: str) -> set[str]:
        row = lookup.table("extensions").get(extension, {}) if extension else {}
        available = extension in self.extensions or row.get("instance")
        is_in_core = (
            row.get("promoted") in self.versions and extension not in self._with_features_of_their_own
        )
        if is_in_core or not available:
            return set()
        return {extension}.union(*map(self._with_dependencies, row.get("depends", ())))

    @cached_property
    def _with_features_of_their_own(self) -> frozenset[str]:
        """Extensions with features that are not in the core, as can be so even after their promotion."""
        sources = (struct["from"] for struct in lookup.table("features").values())
        return frozenset(name for names in sources if self.versions.isdisjoint(names) for name in names)

    def format_features(self, value: int) -> FormatFeatures:
        """VkFormatFeatureFlags2 for optimal tiling and for buffers."""
        if value not in self._formats:
            wide = api.new("VkFormatProperties3")
            has_wide = self.minor_version >= 3 or "VK_KHR_format_feature_flags2" in self.extensions
            narrow = api.new("VkFormatProperties2", pNext=wide if has_wide else ffi.NULL)
            lib.vkGetPhysicalDeviceFormatProperties2(self.handle, value, narrow)
            flags = wide if has_wide else narrow.formatProperties
            self._formats[value] = FormatFeatures(flags.optimalTilingFeatures, flags.bufferFeatures)
        return self._formats[value]
