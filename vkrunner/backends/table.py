"""Which backend a driver's name stands for. Each is imported only when it is chosen."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vkrunner.backends.interface import Backend

# The module and class of each backend that `--driver` names. Any other driver is an ICD file for Vulkan.
NAMED_BACKENDS: dict[str, tuple[str, str]] = {
    "reference": ("vkrunner.backends.reference.backend", "ReferenceBackend"),
}
_VULKAN = ("vkrunner.backends.vulkan.backend", "VulkanBackend")


def backend_for(icd: str | None) -> type[Backend]:
    module, name = NAMED_BACKENDS.get(icd or "", _VULKAN)
    backend: type[Backend] = getattr(import_module(module), name)
    return backend
