"""The properties of a device that planning holds modules against."""

from typing import Any

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Handle, ffi, lib
from vkrunner.model.matrices import MatrixShape

NEVER_CORE = 99
# The arguments of `PhysicalDevice.properties` for each structure, beside the core limits.
PROPERTY_STRUCTS = (
    ("FloatControls", 2, "VK_KHR_shader_float_controls", ""),
    ("Subgroup", 1, "", ""),
    ("SubgroupSizeControl", 3, "VK_EXT_subgroup_size_control", ""),
    ("MeshShader", NEVER_CORE, "VK_EXT_mesh_shader", "EXT"),
    ("TransformFeedback", NEVER_CORE, "VK_EXT_transform_feedback", "EXT"),
    ("CooperativeMatrix", NEVER_CORE, "VK_KHR_cooperative_matrix", "KHR"),
)
_COMPONENT_TYPES = {
    **dict(enumerate(("f16", "f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"))),
    1000141000: "bf16",
    1000491002: "e4m3",
    1000491003: "e5m2",
}
_SCOPES = {1: "Device", 2: "Workgroup", 3: "Subgroup", 5: "QueueFamily"}


def numbers_in(struct: Any) -> dict[str, float]:
    """An array's items are named like `maxComputeWorkGroupCount[0]`."""
    numbers = {}
    for name in dir(struct):
        value = getattr(struct, name)
        if isinstance(value, int | float):
            numbers[name] = value
        elif ffi.typeof(value).kind == "array":
            numbers.update({f"{name}[{index}]": item for index, item in enumerate(value)})
    return numbers


def list_matrix_shapes(instance: Handle, physical_device: Handle) -> tuple[MatrixShape, ...]:
    name = "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"
    function = api.extension_function(name, lib.vkGetInstanceProcAddr(instance, name.encode()))
    rows = function.get_all(physical_device)
    return tuple(map(_shape, rows))


def _shape(row: Any) -> MatrixShape:
    types = (row.AType, row.BType, row.CType, row.ResultType)
    a, b, c, result = (_COMPONENT_TYPES.get(each, str(each)) for each in types)
    sizes = row.MSize, row.NSize, row.KSize
    return MatrixShape(*sizes, a, b, c, result, bool(row.saturatingAccumulation), _SCOPES[row.scope])
