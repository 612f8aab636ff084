"""Chains of feature structures, laid out from the registry so that the newest ones work too."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from vkrunner.backends.vulkan.api import ffi, lib
from vkrunner.registry import lookup

_HEADER_WORDS = ffi.sizeof("VkBaseOutStructure") // 4
CORE = "Features"


def members(struct: str) -> list[str]:
    names: list[str] = lookup.table("features")[struct]["members"]
    return names


class Chain:
    """`structs`, the first being CORE, linked into a VkPhysicalDeviceFeatures2."""

    def __init__(self, structs: Iterable[str], enabled: Collection[str] = ()) -> None:
        self._words: dict[str, Any] = {}
        previous = None
        for struct in structs:
            values = [f"{struct}.{member}" in enabled for member in members(struct)] if enabled else []
            # One word more, for the padding at the end.
            words = ffi.new(
                f"uint32_t[{_HEADER_WORDS + len(members(struct)) + 1}]", [0] * _HEADER_WORDS + values
            )
            header = ffi.cast("VkBaseOutStructure*", words)
            header.sType = lookup.table("features")[struct]["type"]
            if previous is not None:
                previous.pNext = header
            previous, self._words[struct] = header, words
        self.head = ffi.cast("VkPhysicalDeviceFeatures2*", self._words[CORE])

    def query(self, physical_device: Any) -> list[tuple[str, str]]:
        """The structure and member of each feature that the device has."""
        lib.vkGetPhysicalDeviceFeatures2(physical_device, self.head)
        return [
            (struct, member)
            for struct, words in self._words.items()
            for member, value in zip(members(struct), list(words)[_HEADER_WORDS:], strict=False)
            if value
        ]


def without_repeats(structs: list[str]) -> list[str]:
    """Drop the structures that a VulkanXYFeatures among them stands for: Vulkan forbids both."""
    merged = {struct for struct in structs if re.fullmatch(r"Vulkan\d+Features", struct)}
    covered = {member for struct in merged for member in members(struct)}

    def is_repeat(struct: str) -> bool:
        # An extension that never became core may have a feature of the same name, which stays its own.
        is_core = any(source.startswith("VK_VERSION") for source in lookup.table("features")[struct]["from"])
        return struct not in merged and is_core and covered.issuperset(members(struct))

    return [struct for struct in structs if not is_repeat(struct)]
