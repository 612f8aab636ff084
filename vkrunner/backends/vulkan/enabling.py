"""Chooses the features and extensions of a logical device, by Vulkan's rules between them.

A device gets every feature of its core version and of its extensions, except where a table here says
otherwise. A feature is written as `Structure.member` in the result, and as its member in the tables.
"""

import re
from typing import NamedTuple

from vkrunner.backends.vulkan import features
from vkrunner.backends.vulkan.physical import PhysicalDevice
from vkrunner.errors import NotSupported

# These change what a program does or costs, can hide a bug, or may not go with robustness, so only a
# case that names one gets it.
_OPT_IN = re.compile("(?i)robust|protectedMemory|CaptureReplay|MultiDevice|nullDescriptor|UpdateAfterBind")

# A feature, and another that must be enabled with it. The number ends the rule's VUID.
_NEEDS = {
    "variablePointers": "variablePointersStorageBuffer",  # 01431
    "multiviewGeometryShader": "multiview",  # 00580
    "multiviewTessellationShader": "multiview",  # 00581
    "multiviewMeshShader": "multiview",  # 07032
    "primitiveFragmentShadingRateMeshShader": "primitiveFragmentShadingRate",  # 07033
    "robustBufferAccess2": "robustBufferAccess",  # 04000
    "sparseImageInt64Atomics": "shaderImageInt64Atomics",  # 04896
    "sparseImageFloat32Atomics": "shaderImageFloat32Atomics",  # 04897
    "sparseImageFloat32AtomicAdd": "shaderImageFloat32AtomicAdd",  # 04898
    "sparseImageFloat32AtomicMinMax": "shaderImageFloat32AtomicMinMax",  # 04975
    "rayTracingPipelineShaderGroupHandleCaptureReplayMixed": (  # 03575
        "rayTracingPipelineShaderGroupHandleCaptureReplay"
    ),
}
OLD_ADDRESSES = "VK_EXT_buffer_device_address"
_SHADING_RATES = [f"{source}FragmentShadingRate" for source in ("pipeline", "primitive", "attachment")]
# Pairs that may not be enabled together. The first gives way, unless the case needs it.
_CONFLICTS = [
    *(("shadingRateImage", rate) for rate in _SHADING_RATES),  # 04478 to 04480
    *(("fragmentDensityMap", rate) for rate in _SHADING_RATES),  # 04481 to 04483
    ("descriptorBuffer", "VK_AMD_shader_fragment_mask"),  # 08095
    ("accelerationStructure", OLD_ADDRESSES),  # it rests on the newer addresses
]
# These conflict only on a device that lacks robustBufferAccessUpdateAfterBind.
_ROBUSTNESS_CONFLICTS = [  # 10247
    (f"descriptorBinding{kind}BufferUpdateAfterBind", "robustBufferAccess")
    for kind in ("Uniform", "Storage", "UniformTexel", "StorageTexel")
]
_ALWAYS = {"VK_KHR_portability_subset"}  # 04451
_NEVER = {"VK_AMD_negative_viewport_height"}  # 01840: Vulkan 1.1 does the same


class Enabled(NamedTuple):
    extensions: tuple[str, ...]
    structs: tuple[str, ...]
    features: frozenset[str]


def choose_enabled(physical: PhysicalDevice, wanted: frozenset[str]) -> Enabled:
    """`wanted` are the extensions and features that `PhysicalDevice.require` gave for a case."""
    for feature, needed in _NEEDS.items():
        if feature in wanted:
            wanted |= physical.require([needed], feature)
    extensions = ((wanted | _ALWAYS) & physical.extensions) - _NEVER
    if OLD_ADDRESSES in extensions:
        extensions -= {"VK_KHR_buffer_device_address"}  # 03328
    structs = features.without_repeats(physical.feature_structs(extensions))
    offered = {
        f"{struct}.{member}": member
        for struct in structs
        for member in features.members(struct)
        if f"{struct}.{member}" in physical.supported
    }
    if OLD_ADDRESSES in extensions:  # 04748: its own structure then enables the addresses
        newer = "Vulkan12Features.bufferDeviceAddress"
        offered = {name: member for name, member in offered.items() if not name.startswith(newer)}
    chosen = {member for member in offered.values() if member in wanted or not _OPT_IN.search(member)}
    chosen |= extensions
    _drop_conflicts(physical, chosen, wanted)
    chosen -= {feature for feature, needed in _NEEDS.items() if needed not in chosen}
    enabled = frozenset(name for name, member in offered.items() if member in chosen)
    return Enabled(tuple(sorted(extensions)), tuple(structs), enabled)


def _drop_conflicts(physical: PhysicalDevice, chosen: set[str], wanted: frozenset[str]) -> None:
    conflicts = _CONFLICTS
    if "robustBufferAccess" in chosen:
        indexing = physical.properties("DescriptorIndexing", 2, "VK_EXT_descriptor_indexing")
        if not indexing.robustBufferAccessUpdateAfterBind:
            conflicts = _CONFLICTS + _ROBUSTNESS_CONFLICTS
    for first, second in conflicts:
        if first in wanted and second in wanted:
            raise NotSupported(f"the case needs {first} and {second}, which Vulkan does not allow together")
        if first in chosen and second in chosen:
            chosen.remove(second if first in wanted else first)
