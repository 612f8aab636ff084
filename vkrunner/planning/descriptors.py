"""Checks what a pipeline binds against what its modules declare."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spvasm.interface import Descriptor
from spvasm.numbers import round_up
from vkrunner.data.formats import Format
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.pipelines import Binding, Slot
from vkrunner.model.program import Bound, LinkedStage, slot_label
from vkrunner.model.resources import Resource
from vkrunner.registry import lookup

_COMBINED = "combined_image_sampler"
_DIMENSIONS = {"1D": 1, "2D": 2, "3D": 3, "Cube": 2}


def seen_as(format: Format) -> str:
    """The kind of scalar that a shader reads and writes."""
    return {"UINT": "uint", "SINT": "int"}.get(format.numeric, "float")


def _merge(declarations: list[Descriptor], where: Location) -> Descriptor:
    """One descriptor that serves every variable, of every stage, at a binding."""
    first = declarations[0]
    if len(declarations) == 1:
        return first
    kinds = {descriptor.kind for descriptor in declarations}
    if len(kinds) > 1 and not kinds <= {"sampler", "sampled_image", _COMBINED}:
        raise CaseError(f"{slot_label(*first.slot)} is declared as {' and as '.join(sorted(kinds))}", where)
    return first._replace(
        kind=first.kind if len(kinds) == 1 else "combined_image_sampler",
        length=max(descriptor.length for descriptor in declarations),
        size=max(descriptor.size for descriptor in declarations),
        image=next((descriptor.image for descriptor in declarations if descriptor.image), None),
        writable=any(descriptor.writable for descriptor in declarations),
        measured=any(descriptor.measured for descriptor in declarations),
        atomic=any(descriptor.atomic for descriptor in declarations),
    )


def _range_faults(descriptor: Descriptor, binding: Binding, resource: Resource) -> Iterator[str]:
    size = binding.extent(resource.size)
    if size <= 0 or binding.start + size > resource.size:
        yield f"names {size} bytes from byte {binding.start} of '{resource.name}', which has {resource.size}"
    if descriptor.image and resource.format and size < resource.format.size:
        yield f"names {size} bytes of '{resource.name}', less than a texel"
    # A script that states the kind may bind less than a block, leaving out members that it never touches.
    if binding.kind is None and descriptor.size > round_up(size, 4):
        yield f"is a block of {descriptor.size} bytes, and '{resource.name}' gives it {size}"


def _image_faults(descriptor: Descriptor, binding: Binding, resource: Resource) -> Iterator[str]:
    declared, shape, format = descriptor.image, resource.shape, resource.format
    assert declared is not None
    if format is None or (shape is None and declared.dim != "Buffer"):
        yield f"is a {descriptor.kind}, and '{resource.name}' has no {'extent' if format else 'format'}"
        return
    if shape and declared.dim != "Buffer":
        if _DIMENSIONS.get(declared.dim) != shape.dimensions:
            yield f"is a {declared.dim} image, and '{resource.name}' is {shape.dimensions}D"
        if declared.dim == "3D" and declared.arrayed:
            yield "is an array of 3D images, which Vulkan does not have"
        if declared.dim == "Cube" and (shape.layers % 6 or shape.extent[0] != shape.extent[1]):
            yield f"is a cube, and '{resource.name}' does not have square layers in sixes"
        if declared.multisampled != (shape.samples > 1):
            yield f"is {'' if declared.multisampled else 'not '}multisampled, unlike '{resource.name}'"
        if binding.level >= shape.levels:
            yield f"names level {binding.level}, and '{resource.name}' has {shape.levels} levels"
    if binding.kind is None and format.value is not None:
        if declared.format not in ("Unknown", lookup.formats()[format.name]["spirv"]):
            yield f"is declared as {declared.format}, and '{resource.name}' is {format.name}"
        if (declared.sampled_type.kind == "float") != (seen_as(format) == "float"):
            yield f"holds {declared.sampled_type.kind} values, and '{resource.name}' is {format.name}"


def _faults(
    descriptor: Descriptor, elements: Sequence[Binding], resources: Mapping[str, Resource]
) -> Iterator[str]:
    kind = descriptor.kind
    too_few = len(elements) < max(descriptor.length, 1)
    # A runtime array has the length 0, and takes any number. A script may bind more than an array holds.
    too_many = len(elements) > descriptor.length > 0 and elements[0].kind is None
    if too_few or too_many:
        yield f"has {descriptor.length} descriptors in the shader, and {len(elements)} bound"
    if len({binding.dynamic_offset is None for binding in elements}) > 1:
        yield "mixes descriptors with and without a dynamic offset"
    for binding in elements:
        if (binding.scene is not None) != (kind == "acceleration_structure"):
            yield (
                f"is a {kind}, which takes no scene"
                if binding.scene
                else f"is an {kind}, which needs a scene"
            )
        if binding.kind not in (None, kind):
            yield f"is a {kind} in the shader, and bound as a {binding.kind}"
        if binding.dynamic_offset is not None and kind not in ("storage_buffer", "uniform_buffer"):
            yield f"is a {kind}, which takes no dynamic offset"
        if binding.kind is None and binding.level and kind.endswith("buffer"):
            yield f"is a {kind}, which takes no level"
        if binding.kind is None and (binding.offset or binding.size) and not kind.endswith("buffer"):
            yield f"is a {kind}, which takes no offset or size"
        if (binding.sampler is not None) != kind.endswith("sampler"):
            yield f"is a {kind}, which {'takes no' if binding.sampler else 'needs a'} sampler"
        if (binding.resource is None) != (kind in ("sampler", "acceleration_structure")):
            yield f"is a {kind}, which {'takes no' if binding.resource else 'needs a'} buffer or image"
        if binding.resource is not None and kind.endswith("buffer"):
            yield from _range_faults(descriptor, binding, resources[binding.resource])
        if binding.resource is not None and descriptor.image:
            yield from _image_faults(descriptor, binding, resources[binding.resource])


def _label(descriptor: Descriptor) -> str:
    name = descriptor.name or (descriptor.block.name if descriptor.block else "")
    return slot_label(*descriptor.slot) + (f" ({name})" if name else "")


def _wanted(descriptor: Descriptor) -> str:
    """What a case must bind, such as `a uniform_buffer of 16 bytes`."""
    length, image, block = descriptor.length, descriptor.image, descriptor.block
    text = f"{'an' if descriptor.kind.startswith('a') else 'a'} {descriptor.kind}"
    if length != 1:
        text = f"a list of {length or 'any length'}, each {text}"
    if image:
        texels = f"{image.sampled_type.kind} texels" if image.format == "Unknown" else image.format
        shape = f"{image.dim} array" if image.arrayed else image.dim
        if image.multisampled:
            shape += " multisampled"
        return f"{text} ({shape}, {texels})"
    if block is None or not block.members:
        return text
    last = block.members[-1]
    if not last.dimensions or last.dimensions[0].length:
        return f"{text} of {block.size} bytes"
    head = f"{last.offset} bytes and then " if last.offset else ""
    return f"{text} of {head}{last.dimensions[0].stride} bytes for each element"


def _refuse_unbound(missing: Sequence[Descriptor], where: Location) -> None:
    if len(missing) == 1:
        label, wanted = _label(missing[0]), _wanted(missing[0])
        raise CaseError(f"the shader uses {label}, and nothing is bound to it: it takes {wanted}", where)
    if missing:
        lines = "".join(f"\n  {_label(each)} takes {_wanted(each)}" for each in missing)
        raise CaseError(
            f"the shader uses {len(missing)} bindings, and nothing is bound to them:{lines}", where
        )


def _fill(
    descriptor: Descriptor, elements: tuple[Binding, ...], resources: Mapping[str, Resource], where: Location
) -> Descriptor:
    """Raise an error unless `elements` suit the descriptor. A script may turn it into a combined one."""
    if descriptor.kind == "input_attachment":
        raise NotSupported(f"vkrunner binds no {descriptor.kind}", where)
    if descriptor.kind in ("sampler", "sampled_image") and elements[0].kind == _COMBINED:
        descriptor = descriptor._replace(kind="combined_image_sampler")
    for fault in _faults(descriptor, elements, resources):
        raise CaseError(f"{_label(descriptor)} {fault}", where)
    return descriptor


def bind(
    modules: Sequence[LinkedStage],
    bindings: Mapping[Slot, tuple[Binding, ...]],
    resources: Mapping[str, Resource],
    where: Location,
) -> tuple[Bound, ...]:
    """Match the case's bindings to the modules' descriptors.

    A descriptor that is declared and never used is bound too, if the case gives it something that suits
    it: NVIDIA's driver wants it in the layout. Otherwise it is left out, because lavapipe 22 crashes
    on a descriptor that is in the layout and empty.
    """
    declared: dict[Slot, Descriptor] = {}
    used: dict[Slot, list[Descriptor]] = defaultdict(list)
    stages: dict[Slot, set[str]] = defaultdict(set)
    for module in modules:
        for descriptor in module.reflection.descriptors:
            declared.setdefault(descriptor.slot, descriptor)
            stages[descriptor.slot].add(module.stage.kind)
        for descriptor in module.entry.descriptors:
            used[descriptor.slot].append(descriptor)
    merged = {slot: _merge(declarations, where) for slot, declarations in sorted(used.items())}
    unbound = [each for slot, each in merged.items() if not bindings.get(slot)]
    _refuse_unbound([each for each in unbound if each.kind != "input_attachment"], where)
    result = []
    for slot, descriptor in sorted(declared.items()):
        elements = bindings.get(slot, ())
        if slot in used:
            descriptor = _fill(merged[slot], elements, resources, where)
        elif not elements:
            continue
        else:
            try:
                descriptor = _fill(descriptor._replace(writable=False), elements, resources, where)
            except (CaseError, NotSupported):
                continue
        result.append(Bound(descriptor, frozenset(stages[slot]), elements))
    may_be_dropped = any(LANGUAGES[module.stage.shader.language].drops_unused for module in modules)
    for slot in sorted(bindings.keys() - declared.keys()):
        if bindings[slot][0].kind is None and not may_be_dropped:
            raise CaseError(f"the shader has no {slot_label(*slot)}", where)
    return tuple(result)
