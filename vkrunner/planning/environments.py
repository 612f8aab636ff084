"""Target environments, under SPIRV-Tools' names."""

import spvasm
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Shader

# SPIR-V 1.3: the last version that takes 1.0's modules as they are, and the first with subgroups.
DEFAULT = "vulkan1.1"

_VULKAN_FOR_SPIRV = ("vulkan1.0", *["vulkan1.1"] * 3, "vulkan1.2", "vulkan1.2", "vulkan1.3")


def vulkan_for(version: tuple[int, int]) -> str:
    """The first Vulkan whose core takes that version of SPIR-V."""
    return _VULKAN_FOR_SPIRV[min(version[1], 6)]


def spirv_version(shader: Shader) -> tuple[int, int]:
    try:
        return spvasm.target_version(shader.target_env or DEFAULT)
    except spvasm.Error as error:
        raise CaseError(error.message, shader.where) from None


def validation_rules(shader: Shader, version: tuple[int, int]) -> str:
    """`spv1.N` asks for SPIR-V's own rules alone, as Amber applies them; anything else adds Vulkan's."""
    if (shader.target_env or "").startswith("spv"):
        return f"spv1.{version[1]}"
    return max(vulkan_for(version), DEFAULT)
