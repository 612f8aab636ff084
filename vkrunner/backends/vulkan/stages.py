"""The shader stages of a pipeline."""

from collections.abc import Hashable
from functools import cache
from itertools import accumulate

from vkrunner.backends.vulkan.api import Fields, Next, lib
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.model.pipelines import SubgroupControl, vulkan_stage_name
from vkrunner.model.program import LinkedStage
from vkrunner.registry import lookup


@cache
def stage_flags(stages: frozenset[str]) -> int:
    return sum(lookup.enumerants("VkShaderStage")[vulkan_stage_name(stage)] for stage in stages)


def required_subgroup_size(physical: PhysicalDevice, control: SubgroupControl) -> int | None:
    if isinstance(control.size, str):
        return int(getattr(physical.subgroup_sizes, f"{control.size}SubgroupSize"))
    return control.size


def stage_key(module: LinkedStage) -> Hashable:
    return module.binary, module.stage.kind, module.entry.name, module.specialization, module.stage.subgroup


def stage_info(device: LogicalDevice, module: LinkedStage) -> Fields:
    code = {"codeSize": len(module.binary), "pCode": module.binary}
    control = module.stage.subgroup
    flags = 0
    if control.full:
        flags |= lib.VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT
    if control.varying:
        flags |= lib.VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT
    info = {
        "flags": flags,
        "stage": stage_flags(frozenset([module.stage.kind])),
        "module": device.shared(module.binary, lambda: device.create("ShaderModule", code)),
        "pName": module.entry.name,
    }
    if size := required_subgroup_size(device.physical, control):
        info["pNext"] = Next(
            "VkPipelineShaderStageRequiredSubgroupSizeCreateInfo", {"requiredSubgroupSize": size}
        )
    if module.specialization:
        ids, values = zip(*module.specialization, strict=True)
        sizes, data = [len(value) for value in values], b"".join(values)
        entries = list(zip(ids, accumulate(sizes, initial=0), sizes, strict=False))
        info["pSpecializationInfo"] = {"pMapEntries": entries, "dataSize": len(data), "pData": data}
    return info
