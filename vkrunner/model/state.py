"""The fixed-function state of a graphics pipeline, under the names of Vulkan's structure members."""

from typing import NamedTuple


class Field(NamedTuple):
    group: str  # the structure that holds it
    kind: str  # bool, int, float, or an enumeration for `vkrunner.registry.lookup.enumerant`
    default: int | float


_STENCIL_FACE = {
    "failOp": ("VkStencilOp", 0),
    "passOp": ("VkStencilOp", 0),
    "depthFailOp": ("VkStencilOp", 0),
    "compareOp": ("VkCompareOp", 7),  # always
    "compareMask": ("int", 0xFF),
    "writeMask": ("int", 0xFF),
    "reference": ("int", 0),
}

_GROUPS: dict[str, dict[str, tuple[str, int | float]]] = {
    "assembly": {
        "topology": ("VkPrimitiveTopology", 3),  # triangle list
        "primitiveRestartEnable": ("bool", 0),
    },
    "tessellation": {"patchControlPoints": ("int", 3)},
    "rasterization": {
        "depthClampEnable": ("bool", 0),
        "rasterizerDiscardEnable": ("bool", 0),
        "polygonMode": ("VkPolygonMode", 0),
        "cullMode": ("VkCullMode", 0),
        "frontFace": ("VkFrontFace", 0),
        "depthBiasEnable": ("bool", 0),
        "depthBiasConstantFactor": ("float", 0.0),
        "depthBiasClamp": ("float", 0.0),
        "depthBiasSlopeFactor": ("float", 0.0),
        "lineWidth": ("float", 1.0),
    },
    "multisample": {
        "sampleShadingEnable": ("bool", 0),
        "minSampleShading": ("float", 1.0),
        "alphaToCoverageEnable": ("bool", 0),
        "alphaToOneEnable": ("bool", 0),
    },
    "depth": {
        "depthTestEnable": ("bool", 0),
        "depthWriteEnable": ("bool", 0),
        "depthCompareOp": ("VkCompareOp", 1),  # less
        "depthBoundsTestEnable": ("bool", 0),
        "stencilTestEnable": ("bool", 0),
        "minDepthBounds": ("float", 0.0),
        "maxDepthBounds": ("float", 1.0),
    },
    "front": {f"front.{name}": row for name, row in _STENCIL_FACE.items()},
    "back": {f"back.{name}": row for name, row in _STENCIL_FACE.items()},
    "logic": {"logicOpEnable": ("bool", 0), "logicOp": ("VkLogicOp", 3)},  # copy
    # The same for every colour attachment.
    "blend": {
        "blendEnable": ("bool", 0),
        "srcColorBlendFactor": ("VkBlendFactor", 1),
        "dstColorBlendFactor": ("VkBlendFactor", 0),
        "colorBlendOp": ("VkBlendOp", 0),
        "srcAlphaBlendFactor": ("VkBlendFactor", 1),
        "dstAlphaBlendFactor": ("VkBlendFactor", 0),
        "alphaBlendOp": ("VkBlendOp", 0),
        "colorWriteMask": ("VkColorComponent", 0xF),
    },
}

STATE = {name: Field(group, *row) for group, rows in _GROUPS.items() for name, row in rows.items()}
