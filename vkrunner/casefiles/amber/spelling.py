"""AmberScript's words, for its reader and its writer."""

from spvasm.interface import DescriptorKind
from vkrunner.model.steps import Relation

AMBER_SCALARS = {
    **{f"{name}{bits}": f"{name[0]}{bits}" for name in ("int", "uint") for bits in (8, 16, 32, 64)},
    "float16": "f16",
    "float": "f32",
    "double": "f64",
}
AMBER_RELATIONS: dict[str, Relation] = {"EQ": "==", "NE": "!=", "LT": "<", "LE": "<=", "GT": ">", "GE": ">="}
AMBER_DESCRIPTORS: dict[str, DescriptorKind] = {
    "storage": "storage_buffer",
    "uniform": "uniform_buffer",
    "storage_image": "storage_image",
    "sampled_image": "sampled_image",
    "combined_image_sampler": "combined_image_sampler",
    "storage_texel_buffer": "storage_texel_buffer",
    "uniform_texel_buffer": "uniform_texel_buffer",
}
