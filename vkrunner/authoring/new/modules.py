"""A sketch from the reflection of a SPIR-V module, whichever language it was compiled from."""

import math

from spvasm import interface
from spvasm.interface import Descriptor, EntryPoint, Reflection
from spvasm.reflection.accesses import find_accesses, find_compared
from vkrunner.authoring.new.draws import draw_fields
from vkrunner.authoring.new.elements import WORDS, block_element
from vkrunner.authoring.new.sketch import Sketch, Use
from vkrunner.casefiles.yaml.writer.text import Commented, Fields, Item, Lines
from vkrunner.data.blocks import scalar_type
from vkrunner.data.formats import Format, find_format, plain_format
from vkrunner.data.layout import Element, Numeric, lay_out
from vkrunner.data.scalars import SCALARS
from vkrunner.data.targets import Components
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Stage
from vkrunner.model.program import slot_label
from vkrunner.planning.modules import reflect
from vkrunner.registry import lookup

_MODELS = ("GLCompute", "Fragment", "Vertex")
_OPEN_DESCRIPTORS = 8  # where the module gives no length; the smaller guess of integers can index them
_MOST_DESCRIPTORS = 1024  # in one array; each gets a resource of its own


def sketch_module(sketch: Sketch, stage: Stage, binary: bytes) -> None:
    reflection, where = reflect(stage, binary), stage.shader.where
    entry = _entry_point(reflection, stage.entry, where)
    stage_fields: Fields = {
        "entry": entry.name if stage.entry or len(reflection.entry_points) > 1 else None,
        "specialization": _specialization(reflection),
    }
    is_compute = entry.model == "GLCompute"
    groups = sketch.groups_of(math.prod(entry.local_size or (1,))) if is_compute else 0
    sketch.places_vertices = entry.model == "Vertex"
    inputs = _Inputs(sketch, entry, binary, where).fields()
    if is_compute:
        sketch.steps.append(Lines(dispatch=Lines({**stage_fields, "groups": [groups], **inputs})))
    else:
        draw = draw_fields(sketch, entry, {"shader": stage.shader.name, **stage_fields})
        sketch.steps.append(Lines(draw=Lines({**draw, **inputs})))


def _entry_point(reflection: Reflection, name: str | None, where: Location) -> EntryPoint:
    named = [entry for entry in reflection.entry_points if name in (None, entry.name)]
    if not reflection.entry_points:
        raise CaseError("the module has no entry point", where)
    if not named:
        known = ", ".join(entry.name for entry in reflection.entry_points)
        raise CaseError(f"the module has no entry point {name}; it has {known}", where)
    for model in _MODELS:
        for entry in named:
            if entry.model == model:
                return entry
    raise NotSupported(
        f"`new` takes a compute, fragment or vertex shader, and this is {named[0].model}", where
    )


def _specialization(reflection: Reflection) -> Item:
    constants = Lines()
    for spec_id, name, _, default in reflection.constants:
        constants[str(spec_id)] = Commented(name, default) if name else default
    return constants or None


def _image_format(descriptor: Descriptor, compares: bool) -> Format:
    image = descriptor.image
    assert image is not None
    for name, row in lookup.formats().items():
        if row["spirv"] == image.format:
            return find_format(name)
    if image.depth or (compares and descriptor.kind != "storage_image"):
        return find_format("D32_SFLOAT")
    dtype = scalar_type(image.sampled_type)
    if dtype.kind != "f" and dtype.itemsize == 8:
        return plain_format(dtype, 1)
    return plain_format(SCALARS[f"{dtype.kind}32"], 1 if descriptor.atomic else 4)


class _Inputs:
    """The keys `bind` and `push`."""

    def __init__(self, sketch: Sketch, entry: EntryPoint, binary: bytes, where: Location) -> None:
        self._sketch, self._entry, self._where = sketch, entry, where
        self._accesses = find_accesses(binary)
        self._compared = find_compared(binary) if any("Dref" in opcode for opcode in entry.opcodes) else set()

    def fields(self) -> Fields:
        bind: Fields = {}
        for descriptor in sorted(self._entry.descriptors, key=lambda each: each.slot):
            key = f"{descriptor.set}.{descriptor.binding}" if descriptor.set else str(descriptor.binding)
            if (descriptor.length or 0) > _MOST_DESCRIPTORS:
                message = f"`new` makes up at most {_MOST_DESCRIPTORS} descriptors for binding {key}"
                raise NotSupported(f"{message}, which has {descriptor.length}", self._where)
            if key not in bind:  # variables may share a binding
                items = [self._binding(descriptor) for _ in range(descriptor.length or _OPEN_DESCRIPTORS)]
                bind[key] = items[0] if descriptor.length == 1 else items
        block = self._entry.push_constants
        return {"bind": bind or None, "push": self._push(block) if block else None}

    def _binding(self, descriptor: Descriptor) -> Item:
        sketch, block, image = self._sketch, descriptor.block, descriptor.image
        slot = (descriptor.set, descriptor.binding)
        place = f"{slot_label(*slot)}, a {descriptor.kind.replace('_', ' ')}"
        use = Use(
            slot in self._accesses.loaded or not descriptor.writable,
            descriptor.writable and slot in self._accesses.stored,
        )
        wanted = descriptor.name or f"binding_{descriptor.binding}"
        if block:
            only_member = block.members[0].name if len(block.members) == 1 else ""
            wanted = descriptor.name or only_member or block.name.lower() or wanted
            element, count = block_element(block, sketch.length)
            return sketch.buffer(
                wanted,
                element,
                count,
                use,
                place,
                self._with_pointers(block, element) if use.is_read else None,
            )
        compares = slot in self._compared
        if descriptor.kind == "sampler":
            return sketch.sampler(compares)
        if descriptor.kind == "acceleration_structure":
            return sketch.scene(wanted)
        if image is None or descriptor.kind == "input_attachment":
            message = f"`new` cannot make up the {descriptor.kind.replace('_', ' ')} at {slot_label(*slot)}"
            raise NotSupported(message, self._where)
        view = (image.dim, image.arrayed, image.multisampled)
        name = sketch.image(wanted, _image_format(descriptor, compares), view, use, place)
        if descriptor.kind == "combined_image_sampler":
            return {"resource": name, "sampler": sketch.sampler(compares)}
        return name

    def _with_pointers(self, block: interface.Struct, element: Element) -> Item:
        """Values in which each pointer among the block's own members has a buffer to point to."""
        pointers = {each.name: each.pointee for each in block.members if each.pointer and not each.dimensions}
        target = Components(element, 1)
        if not pointers or not set(pointers) <= set(target.members()):
            return None
        values = {
            name: self._sketch.values(target.pick(name, None))
            for name in target.members()
            if name not in pointers
        }
        for name, scalar in pointers.items():
            place = f"what {name} points to" + ("" if scalar else "; give it the type that the shader uses")
            numbers = lay_out(Numeric(scalar_type(scalar)), "std430", None) if scalar else WORDS
            pointee = self._sketch.buffer(name, numbers, 4 * self._sketch.length, Use(is_written=True), place)
            values[name] = [f"device_address({pointee})"]
        return values

    def _push(self, block: interface.Struct) -> Item:
        sketch = self._sketch
        element, count = block_element(block, 1)
        if init := self._with_pointers(block, element):  # only a buffer can hold an address
            return sketch.buffer("push", element, count, Use(), "the push constants", init)
        values = sketch.values(Components(element, count))
        return {**sketch.types.element(element), "count": count if count > 1 else None, "values": values}
