"""What the reference offers a case: all of Vulkan 1.4 that concerns compute shaders, and some extensions."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from vkrunner.errors import NotSupported
from vkrunner.registry import lookup

_VERSIONS = {f"VK_VERSION_1_{minor}" for minor in range(5)}
_BEYOND_CORE = {
    "VK_EXT_image_robustness",
    "VK_EXT_robustness2",
    "VK_EXT_shader_atomic_float",
    "VK_EXT_shader_atomic_float2",
    "VK_EXT_shader_image_atomic_int64",
    "VK_EXT_shader_long_vector",
    "VK_EXT_shader_replicated_composites",
    "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",
    "VK_GOOGLE_decorate_string",
    "VK_GOOGLE_hlsl_functionality1",
    "VK_GOOGLE_user_type",
    "VK_KHR_compute_shader_derivatives",
    "VK_KHR_cooperative_matrix",
    "VK_KHR_maintenance8",
    "VK_KHR_maintenance9",
    "VK_KHR_robustness2",
    "VK_KHR_shader_clock",
    "VK_KHR_shader_fma",
    "VK_KHR_shader_maximal_reconvergence",
    "VK_KHR_shader_quad_control",
    "VK_KHR_shader_relaxed_extended_instruction",
    "VK_KHR_shader_subgroup_uniform_control_flow",
    "VK_KHR_shader_untyped_pointers",
    "VK_KHR_workgroup_memory_explicit_layout",
    "VK_NV_compute_shader_derivatives",
}
_FLOAT_CONTROLS = (
    "DenormPreserve",
    "DenormFlushToZero",
    "SignedZeroInfNanPreserve",
    "RoundingModeRTE",
    "RoundingModeRTZ",
)
_LACKING = re.compile("(?i)sparse|residency|partitioned")


@cache
def _supported() -> dict[str, str]:
    promoted = {name for name, row in lookup.table("extensions").items() if row.get("promoted") in _VERSIONS}
    sources = _VERSIONS | promoted | _BEYOND_CORE
    names = {
        *sources,
        "subgroup_stage.compute",
        "roundingModeIndependence.all",
        "denormBehaviorIndependence.all",
    }
    for struct, row in lookup.table("features").items():
        if not sources.isdisjoint(row["from"]):
            names.update(row["members"], (f"{struct}.{member}" for member in row["members"]))
    names.update(f"subgroup.{operation}" for operation in lookup.enumerants("VkSubgroupFeature"))
    names.update(f"shader{mode}Float{bits}" for mode in _FLOAT_CONTROLS for bits in (16, 32, 64))
    return {name: "" for name in names if not _LACKING.search(name)}


class ReferenceOffer:
    matrix_shapes = None

    def __init__(
        self, subgroup_size: int, other_sizes: Iterable[int] = (), lacking: Collection[str] = ()
    ) -> None:
        sizes = {subgroup_size, *other_sizes}
        self.supported: Mapping[str, str] = _supported()
        if lacking:
            self.supported = {name: "" for name in self.supported if name not in lacking}
        self.shader_limits: Mapping[str, float] = {
            "subgroupSize": subgroup_size,
            "minSubgroupSize": min(sizes),
            "maxSubgroupSize": max(sizes),
        }

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        names = list(alternatives)
        met = next((name for name in names if name in self.supported), None)
        if met is None:
            wanted = " or ".join(dict.fromkeys(name.rpartition(".")[2] for name in names))
            why = f", which {reason} needs" if reason else ""
            raise NotSupported(f"the reference lacks {wanted}{why}")
        return {met.rpartition(".")[2]}
