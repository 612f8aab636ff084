"""What a case needs of a device without saying so: its modules, pipeline state and samplers imply it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from spvasm.interface import Reflection, Scalar
from vkrunner.model.pipelines import WITH_WORKGROUPS, Graphics, vulkan_stage_name
from vkrunner.model.program import LinkedStage
from vkrunner.model.rays import RAY_STAGES
from vkrunner.model.resources import Sampler
from vkrunner.registry import lookup


class Need(NamedTuple):
    any_of: Sequence[str]  # names of `vkrunner.registry.lookup.requirement_names`
    reason: str


# By the minor version of SPIR-V. Vulkan 1.1 takes all before 1.4.
_VERSIONS = {4: ("VK_VERSION_1_2", "VK_KHR_spirv_1_4"), 5: ("VK_VERSION_1_2",), 6: ("VK_VERSION_1_3",)}
_FLOAT_CONTROLS = (
    "DenormPreserve",
    "DenormFlushToZero",
    "SignedZeroInfNanPreserve",
    "RoundingModeRTE",
    "RoundingModeRTZ",
)
_PORTABILITY = {
    "InterpolationFunction": "shaderSampleRateInterpolationFunctions",
    "Isolines": "tessellationIsolines",
    "PointMode": "tessellationPointMode",
}
_ATOMIC_PLACES = {"Workgroup": "Shared", "Image": "Image"}
_FLOAT_ATOMICS = {
    "OpAtomicFAddEXT": "AtomicAdd",
    "OpAtomicFMinEXT": "AtomicMinMax",
    "OpAtomicFMaxEXT": "AtomicMinMax",
}


def _without_vendor(name: str) -> str:
    return re.sub("(KHR|EXT|NV)$", "", name)


@cache
def _enabled_by(name: str) -> Sequence[str]:
    """The requirements of which any one enables a capability or an extension of SPIR-V.

    vk.xml may list a capability under another vendor's suffix. If it does not list it at all, Vulkan
    does not allow it, and the validator says so.
    """
    rows = lookup.table("spirv")
    aliases = (row for known, row in rows.items() if _without_vendor(known) == _without_vendor(name))
    found: Sequence[str] = rows.get(name) or next(aliases, ())
    return found


def _atomic_feature(opcode: str, storage: str, scalar: Scalar) -> str | None:
    place = _ATOMIC_PLACES.get(storage, "Buffer")
    if scalar.kind == "float":
        return f"shader{place}Float{scalar.bits}{_FLOAT_ATOMICS.get(opcode, 'Atomics')}"
    return f"shader{place}Int64Atomics" if scalar.bits == 64 else None


def _is_extended_type(scalar: Scalar) -> bool:
    return scalar.kind != "bool" and scalar.bits != 32 and scalar != ("float", 64)


def _implied_features(module: LinkedStage) -> Iterator[tuple[str, str]]:
    """Each feature that the module needs although no capability of it says so, with the reason."""
    reflection, entry, kind = module.reflection, module.entry, module.stage.kind
    if kind in ("task", "mesh"):
        yield f"MeshShaderFeaturesEXT.{kind}Shader", f"the {kind} stage"
    is_classic_graphics = kind not in (*WITH_WORKGROUPS, *RAY_STAGES)
    if is_classic_graphics and any(descriptor.writable for descriptor in entry.descriptors):
        pipeline_part = "fragment" if kind == "fragment" else "vertexPipeline"
        yield f"{pipeline_part}StoresAndAtomics", f"a writable resource in the {kind} stage"
    for mode in entry.modes.keys() & _FLOAT_CONTROLS:
        yield from ((f"shader{mode}Float{bits}", f"the execution mode {mode}") for bits in entry.modes[mode])
    for opcode, storage, scalar in reflection.atomics:
        if feature := _atomic_feature(opcode, storage, scalar):
            yield feature, opcode
    if kind != "compute" and any(opcode.startswith("OpGroupNonUniform") for opcode in entry.opcodes):
        yield f"subgroup_stage.{vulkan_stage_name(kind)}", "a subgroup operation"
        if kind != "fragment" and any("NonUniformQuad" in opcode for opcode in entry.opcodes):
            yield "quadOperationsInAllStages", "a quad operation"
    if any(map(_is_extended_type, reflection.subgroup_types)):
        yield "shaderSubgroupExtendedTypes", "a subgroup operation on 8-, 16- or 64-bit numbers"
    if reflection.initializes_workgroup_memory:
        yield "shaderZeroInitializeWorkgroupMemory", "a Workgroup variable with an initializer"
    if "OpExtInstWithForwardRefsKHR" in entry.opcodes:
        yield "shaderRelaxedExtendedInstruction", "OpExtInstWithForwardRefsKHR"
    if "LocalSizeId" in entry.modes:
        yield "maintenance4", "the execution mode LocalSizeId"
    if module.stage.subgroup.full:
        yield "computeFullSubgroups", "asking for full subgroups"
    if module.stage.subgroup.varying or module.stage.subgroup.size:
        yield "subgroupSizeControl", "choosing the subgroup size"


def implied_needs(module: LinkedStage) -> Iterator[Need]:
    return (Need((feature,), reason) for feature, reason in _implied_features(module))


def portability_needs(module: LinkedStage) -> Iterator[Need]:
    """What every device has, unless it offers only VK_KHR_portability_subset."""
    for name in _PORTABILITY.keys() & {*module.entry.modes, *module.reflection.capabilities}:
        yield Need((_PORTABILITY[name],), name)


def declared_needs(reflection: Reflection) -> Iterator[Need]:
    if versions := _VERSIONS.get(reflection.version[1]):
        yield Need(versions, f"SPIR-V 1.{reflection.version[1]}")
    for name in (*sorted(reflection.capabilities), *sorted(reflection.extensions)):
        if any_of := _enabled_by(name):
            yield Need(any_of, name if name.startswith("SPV_") else f"the capability {name}")


_DUAL_SOURCE = range(15, 19)  # the VkBlendFactors that name src1
_STRIPS_AND_FANS = (2, 4, 5, 7, 9)  # of VkPrimitiveTopology, as is the next
_WITH_ADJACENCY = range(6, 10)
_BLEND_MAX = 4  # the last VkBlendOp that is not an advanced one
_FACTORS = ("srcColorBlendFactor", "dstColorBlendFactor", "srcAlphaBlendFactor", "dstAlphaBlendFactor")
# A member of the pipeline state → the feature, and which of its values need it.
_STATE_FEATURES: Mapping[str, tuple[str, Callable[[float], bool]]] = {
    "topology": ("geometryShader", _WITH_ADJACENCY.__contains__),
    "depthClampEnable": ("depthClamp", bool),
    "polygonMode": ("fillModeNonSolid", bool),
    "depthBiasClamp": ("depthBiasClamp", bool),
    "lineWidth": ("wideLines", lambda width: width != 1),
    "sampleShadingEnable": ("sampleRateShading", bool),
    "alphaToOneEnable": ("alphaToOne", bool),
    "depthBoundsTestEnable": ("depthBounds", bool),
    "logicOpEnable": ("logicOp", bool),
    **dict.fromkeys(_FACTORS, ("dualSrcBlend", _DUAL_SOURCE.__contains__)),
    **dict.fromkeys(
        ("colorBlendOp", "alphaBlendOp"), ("VK_EXT_blend_operation_advanced", lambda op: op > _BLEND_MAX)
    ),
}


def graphics_needs(graphics: Graphics) -> Iterator[Need]:
    for name, value in graphics.state.items():
        if name in _STATE_FEATURES and _STATE_FEATURES[name][1](value):
            yield Need((_STATE_FEATURES[name][0],), f"this {name}")
    topology = graphics.setting("topology")
    if graphics.setting("primitiveRestartEnable") and topology not in _STRIPS_AND_FANS:
        is_patches = topology == lookup.enumerants("VkPrimitiveTopology")["patch_list"]
        feature = "primitiveTopologyPatchListRestart" if is_patches else "primitiveTopologyListRestart"
        yield Need((feature,), "primitive restart in a list")
    if graphics.state.get("polygonMode") == lookup.enumerants("VkPolygonMode")["fill_rectangle"]:
        yield Need(("VK_NV_fill_rectangle",), "this polygonMode")
    if graphics.indices and graphics.index_bytes == 1:
        yield Need(("indexTypeUint8",), "an 8-bit index")
    depths = [*(graphics.viewport or ())[4:]]
    if graphics.state.get("depthBoundsTestEnable"):
        depths += [graphics.state.get(f"{end}DepthBounds", 0) for end in ("min", "max")]
    if not all(0 <= depth <= 1 for depth in depths):
        yield Need(("VK_EXT_depth_range_unrestricted",), "a depth range beyond 0 to 1")


def sampler_needs(sampler: Sampler) -> Iterator[Need]:
    if lookup.enumerants("VkSamplerAddressMode")["mirror_clamp_to_edge"] in sampler.address:
        yield Need(
            ("samplerMirrorClampToEdge", "VK_KHR_sampler_mirror_clamp_to_edge"), "mirror_clamp_to_edge"
        )
    if lookup.enumerants("VkFilter")["cubic"] in (sampler.min_filter, sampler.mag_filter):
        yield Need(("VK_EXT_filter_cubic",), "a cubic filter")
