"""`samplers`."""

from vkrunner.casefiles.yaml.writer.text import Fields
from vkrunner.model.resources import Sampler
from vkrunner.registry.lookup import enumerant_name


def sampler_fields(sampler: Sampler) -> Fields:
    """What differs from the defaults."""
    modes = [enumerant_name("VkSamplerAddressMode", mode) for mode in sampler.address]
    default_max_lod = Sampler.max_lod if sampler.normalized else 0.0

    def named(kind: str, value: int) -> str | None:
        return enumerant_name(kind, value) if value else None

    return {
        "mag_filter": named("VkFilter", sampler.mag_filter),
        "min_filter": named("VkFilter", sampler.min_filter),
        "mipmap": named("VkSamplerMipmapMode", sampler.mipmap_mode),
        "address": modes if len(set(modes)) > 1 else named("VkSamplerAddressMode", sampler.address[0]),
        "border": named("VkBorderColor", sampler.border),
        "min_lod": sampler.min_lod or None,
        "max_lod": sampler.max_lod if sampler.max_lod != default_max_lod else None,
        "normalized": None if sampler.normalized else False,
        "compare": None if sampler.compare is None else enumerant_name("VkCompareOp", sampler.compare),
    }
