"""What a case requires, in words that Amber knows. It enables only the features that a script lists."""

from vkrunner.casefiles.export.compiled import FLOAT_CONTROL
from vkrunner.registry import lookup

# A structure of vk.xml → Amber's name for it. Amber knows the members of these alone.
_STRUCTURES = {
    "Features": "",
    "VariablePointersFeatures": "VariablePointerFeatures.",
    "ShaderFloat16Int8Features": "Float16Int8Features.",
    "8BitStorageFeatures": "Storage8BitFeatures.",
    "16BitStorageFeatures": "Storage16BitFeatures.",
    "SubgroupSizeControlFeatures": "SubgroupSizeControl.",
    "VulkanMemoryModelFeatures": "VulkanMemoryModelFeatures.",
    "ZeroInitializeWorkgroupMemoryFeatures": "ZeroInitializeWorkgroupMemoryFeatures.",
    "ShaderSubgroupExtendedTypesFeatures": "ShaderSubgroupExtendedTypesFeatures.",
}
_OPERATIONS = ("basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad")
# The language has these, but the amber program never queries them, and so fails on every device.
REFUSED_BY_PROGRAM = rf"variablePointers\w*|{FLOAT_CONTROL.pattern}"


def declarations(name: str) -> list[str] | None:
    group, _, member = name.rpartition(".")
    if name.startswith("VK_VERSION"):
        return []
    if name.startswith("VK_"):
        is_instance = lookup.table("extensions").get(name, {}).get("instance")
        return [f"{'INSTANCE' if is_instance else 'DEVICE'}_EXTENSION {name}"]
    if group == "subgroup" and member in _OPERATIONS:
        return [f"DEVICE_FEATURE SubgroupSupportedOperations.{member.replace('_r', 'R')}"]
    if member == "bufferDeviceAddress":
        return [
            "DEVICE_EXTENSION VK_KHR_buffer_device_address",
            f"DEVICE_FEATURE BufferDeviceAddressFeatures.{member}",
        ]
    if member in ("accelerationStructure", "rayTracingPipeline"):
        return []  # `rays.REQUIREMENTS` has them
    if name == "subgroup_stage.compute":
        return []  # every device has it
    if FLOAT_CONTROL.fullmatch(member):
        return [f"DEVICE_PROPERTY FloatControlsProperties.{member}"]
    for structure, prefix in _STRUCTURES.items():
        if member in lookup.table("features")[structure]["members"] and "ChainsVisibility" not in member:
            return [f"DEVICE_FEATURE {prefix}{member}"]
    return None
