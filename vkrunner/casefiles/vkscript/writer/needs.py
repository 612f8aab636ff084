"""What a case requires, in words that VkRunner knows.

It takes any other word for the name of a device extension, and so skips the script on every device.
"""

from vkrunner.registry import lookup

# The structures of vk.xml whose members VkRunner knows, and that a script can have a use for.
_STRUCTURES = (
    "Features",
    "8BitStorageFeatures",
    "16BitStorageFeatures",
    "BlendOperationAdvancedFeaturesEXT",
    "ComputeShaderDerivativesFeaturesKHR",
    "CooperativeMatrixFeaturesKHR",
    "DescriptorIndexingFeatures",
    "FragmentShaderBarycentricFeaturesKHR",
    "MultiviewFeatures",
    "ScalarBlockLayoutFeatures",
    "ShaderAtomicInt64Features",
    "ShaderFloat16Int8Features",
    "SubgroupSizeControlFeatures",
    "TransformFeedbackFeaturesEXT",
    "VariablePointersFeatures",
    "VulkanMemoryModelFeatures",
)


def declarations(name: str, vulkan: str) -> list[str] | None:
    """The lines for `[require]`, in a script for a version of Vulkan such as `1.2`."""
    member = name.rpartition(".")[2]
    if name.startswith("VK_VERSION_"):
        return [] if name <= f"VK_VERSION_{vulkan.replace('.', '_')}" else None
    if name.startswith("VK_"):
        is_instance = lookup.table("extensions").get(name, {}).get("instance")
        return [] if is_instance else [name]
    if name == "subgroup_stage.compute":
        return []  # every device has it
    if member == "variablePointers":
        return [member, "variablePointersStorageBuffer"]  # Vulkan allows the first only with the second
    is_known = any(member in lookup.table("features")[structure]["members"] for structure in _STRUCTURES)
    return [member] if is_known else None
