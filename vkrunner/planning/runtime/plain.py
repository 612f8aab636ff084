"""Tells the modules that no run-time rule is about, which spares the commonest cases even the import."""

from collections.abc import Mapping

from vkrunner.model.program import LinkedStage

# With just these, the only opcodes that a rule is about are those that take an image.
CAPABILITIES_AND_MODES = frozenset(
    {"Shader", "Matrix", "Float64", "LocalSize", "LocalSizeId", "SignedZeroInfNanPreserve", "RoundingModeRTE"}
)


def lacks_device_scope(supported: Mapping[str, str]) -> bool:
    """Whether Vulkan's memory model is enabled without the scope Device, which Vulkan 1.3 rules out."""
    return "vulkanMemoryModelDeviceScope" not in supported and supported.get("vulkanMemoryModel") == ""


def is_plain(module: LinkedStage, supported: Mapping[str, str]) -> bool:
    entry = module.entry
    return (
        entry.model == "GLCompute"
        and module.reflection.capabilities <= CAPABILITIES_AND_MODES
        and entry.modes.keys() <= CAPABILITIES_AND_MODES
        and not any(descriptor.image for descriptor in entry.descriptors)
        and not lacks_device_scope(supported)
    )
