"""Target environments, under SPIRV-Tools' names."""

from dataclasses import replace

import spvasm
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Shader, Stage
from vkrunner.model.rays import RAY_STAGES

# This gives SPIR-V 1.3. It is the first version with subgroups, and the last in which a module written
# for 1.0 is still valid as it is.
DEFAULT = "vulkan1.1"

# These stages need SPIR-V 1.4, which the core of Vulkan takes from 1.2 on.
_STAGE_DEFAULTS = dict.fromkeys(("task", "mesh", *RAY_STAGES), "vulkan1.2")

# By the minor version of SPIR-V.
_VULKAN_FOR_SPIRV = ("vulkan1.0", *["vulkan1.1"] * 3, "vulkan1.2", "vulkan1.2", "vulkan1.3")


def vulkan_for(version: tuple[int, int]) -> str:
    """The first Vulkan whose core takes that version of SPIR-V."""
    return _VULKAN_FOR_SPIRV[min(version[1], 6)]


def with_default_target(stage: Stage) -> Stage:
    """A stage that DEFAULT is too old for gets a target of its own, unless its shader names one."""
    shader = stage.shader
    if stage.kind not in _STAGE_DEFAULTS or shader.target_env or isinstance(shader.source, bytes):
        return stage
    if shader.language == "spirv" and spvasm.header_version(shader.source):
        return stage
    return replace(stage, shader=replace(shader, target_env=_STAGE_DEFAULTS[stage.kind]))


def spirv_version(shader: Shader) -> tuple[int, int]:
    try:
        return spvasm.target_version(shader.target_env or DEFAULT)
    except spvasm.Error as error:
        raise CaseError(error.message, shader.where) from None


def vulkan_minor(shader: Shader) -> int:
    """The Vulkan to compile for. Older compilers refuse 1.4, and it adds nothing to SPIR-V."""
    named = shader.target_env or ""
    vulkan = named if named.startswith("vulkan") else vulkan_for(spirv_version(shader))
    return min(int(vulkan.removeprefix("vulkan1.")[0]), 3)


def validation_rules(binary: bytes) -> str:
    """Vulkan's rules hold for every module, also where a case names only a version of SPIR-V."""
    spirv_minor = binary[5] if len(binary) > 5 else 0
    return max(vulkan_for((1, spirv_minor)), DEFAULT)
