"""Checks how a program uses its images and samplers together, where Vulkan leaves the result undefined."""

import re
from collections.abc import Callable, Iterator, Mapping

from vkrunner.model.pipelines import Binding
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource, Sampler
from vkrunner.planning.descriptors import seen_as

_CLAMPS = (2, 3)  # the VkSamplerAddressModes clamp_to_edge and clamp_to_border
_LAST_PLAIN_BORDER = 5  # The VkBorderColors after it are the custom ones.
_SAMPLER_FAULTS: Mapping[str, Callable[[Sampler], bool]] = {
    "has a min_lod above its max_lod": lambda s: s.normalized and s.min_lod > s.max_lod,
    "has a custom border, and a case cannot give its colour": lambda s: s.border > _LAST_PLAIN_BORDER,
    "is not normalized, so its address must be clamp_to_edge or clamp_to_border": lambda s: (
        not s.normalized and not all(mode in _CLAMPS for mode in s.address[:2])
    ),
    "is not normalized, so it takes one filter, no linear mipmap and no compare": lambda s: (
        not s.normalized and (s.min_filter != s.mag_filter or bool(s.mipmap_mode) or s.compare is not None)
    ),
}
# A pattern for opcodes → the sampler that they need. Reflection does not tell which sampler an
# instruction takes, so the check is only that one of those bound suits it.
_SAMPLER_NEEDS: Mapping[str, tuple[str, Callable[[Sampler], bool]]] = {
    "Dref": ("a sampler with compare", lambda s: s.compare is not None),
    "Image(Sparse)?(Sample(Proj)?(Im|Ex)plicitLod|Gather)": (
        "a sampler without compare",
        lambda s: s.compare is None,
    ),
    "Image.*(Implicit|Proj|Gather)": ("a normalized sampler", lambda s: s.normalized),
}


def _bindings(program: LinkedPipeline) -> list[Binding]:
    return [binding for bound in program.bound for binding in bound.elements]


def _sampler_faults(program: LinkedPipeline, samplers: Mapping[str, Sampler]) -> Iterator[str]:
    used = {each.sampler: samplers[each.sampler] for each in _bindings(program) if each.sampler is not None}
    for name, sampler in used.items():
        yield from (f"the sampler '{name}' {fault}" for fault, has in _SAMPLER_FAULTS.items() if has(sampler))
    opcodes = sorted({opcode for module in program.modules for opcode in module.entry.opcodes})
    for pattern, (wanted, suits) in _SAMPLER_NEEDS.items():
        if used and not any(map(suits, used.values())):
            yield from (f"{opcode} needs {wanted}" for opcode in opcodes if re.search(pattern, opcode))
    for bound in program.bound:
        image = bound.descriptor.image
        in_texels = any(not used[name].normalized for name in map(program.sampler_of, bound.elements) if name)
        if image and in_texels and (image.arrayed or image.dim not in ("1D", "2D")):
            yield f"{bound.label} is no plain 1D or 2D image, so its sampler must be normalized"


def _alias_faults(program: LinkedPipeline, resources: Mapping[str, Resource]) -> Iterator[str]:
    """A resource that is bound as an image and as a buffer has two copies, so only one may be written."""
    graphics = program.pipeline.graphics
    drawn = [*graphics.colors.values(), *graphics.resolves.values()] if graphics else []
    written = {attachment.resource: "image" for attachment in drawn}
    for bound in program.bound:
        home = "buffer" if bound.descriptor.kind.endswith("buffer") else "image"
        for name in (binding.resource for binding in bound.elements if binding.resource is not None):
            shape = resources[name].shape
            if home == "image" and shape and shape.levels == 1 and any(a.resource == name for a in drawn):
                yield f"'{name}' is both an attachment and at {bound.label}"
            if bound.descriptor.writable and written.setdefault(name, home) != home:
                yield f"'{name}' could be written both as an image and as a buffer: make one readonly"


def _sign_faults(program: LinkedPipeline, resources: Mapping[str, Resource]) -> Iterator[str]:
    """An integer image must be declared with its format's sign. SPIR-V 1.4 lets an access choose."""
    if any(module.reflection.version >= (1, 4) for module in program.modules):
        return
    for bound in program.bound:
        if bound.descriptor.slot not in program.pipeline.bindings:
            continue  # A compiler of ours bound it, and chose the type to suit.
        for binding in bound.elements:
            image, format = bound.descriptor.image, binding.resource and resources[binding.resource].format
            if image and format and (kind := image.sampled_type.kind) != seen_as(format):
                yield f"{bound.label} holds {kind} values, and '{binding.resource}' is {format.name}"


def image_faults(
    program: LinkedPipeline, resources: Mapping[str, Resource], samplers: Mapping[str, Sampler]
) -> Iterator[str]:
    yield from _sampler_faults(program, samplers)
    yield from _alias_faults(program, resources)
    yield from _sign_faults(program, resources)
    if any("Dref" in opcode for module in program.modules for opcode in module.entry.opcodes):
        formats = [resources[each.resource].format for each in _bindings(program) if each.resource]
        if not any(format and format.has_depth for format in formats):
            yield "the shader compares depths, and no image with a depth format is bound"
