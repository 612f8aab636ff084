"""A sketch from the reflection of a SPIR-V module, whichever language it was compiled from."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from spvasm import interface
from spvasm.interface import Attribute, Descriptor, EntryPoint, Reflection
from spvasm.reflection.accesses import Accesses, find_accesses
from vkrunner.authoring.new.sketch import IMAGE_SIDE, Sketch, Use
from vkrunner.casefiles.yaml.writer.text import Commented, Fields, Item, Lines
from vkrunner.casefiles.yaml.writer.types import can_spell
from vkrunner.data.blocks import block_type, scalar_type
from vkrunner.data.formats import Format, find_format, plain_format
from vkrunner.data.layout import (
    MAX_COMPONENTS,
    ArrayOf,
    Element,
    Layout,
    Member,
    Numeric,
    Struct,
    Type,
    lay_out,
)
from vkrunner.data.scalars import SCALARS
from vkrunner.data.targets import Components
from vkrunner.errors import CaseError, Location, NotSupported
from vkrunner.model.pipelines import Stage
from vkrunner.model.program import slot_label
from vkrunner.planning.modules import reflect
from vkrunner.registry import lookup

_MODELS = ("GLCompute", "Fragment", "Vertex")
_LAYOUTS: tuple[Layout, ...] = ("std430", "std140", "scalar")
_WORDS = lay_out(Numeric(SCALARS["u32"]), "std430", None)
_GLSL_PREFIXES = {"float": "", "int": "i", "uint": "u"}


def sketch_module(sketch: Sketch, stage: Stage, binary: bytes) -> None:
    reflection, where = reflect(stage, binary), stage.shader.where
    entry = _entry_point(reflection, stage.entry, where)
    stage_fields: Fields = {
        "entry": entry.name if len(reflection.entry_points) > 1 else None,
        "specialization": _specialization(reflection),
    }
    is_compute = entry.model == "GLCompute"
    groups = sketch.groups_of(math.prod(entry.local_size or (1,))) if is_compute else 0
    inputs = _Inputs(sketch, entry, find_accesses(binary), where).fields()
    if is_compute:
        sketch.steps.append(Lines(dispatch=Lines({**stage_fields, "groups": [groups], **inputs})))
    else:
        draw = _draw(sketch, entry, {"shader": stage.shader.name, **stage_fields})
        sketch.steps.append(Lines(draw=Lines({**draw, **inputs})))


def _entry_point(reflection: Reflection, name: str | None, where: Location) -> EntryPoint:
    named = [entry for entry in reflection.entry_points if name in (None, entry.name)]
    if not named:
        known = ", ".join(entry.name for entry in reflection.entry_points) or "none"
        raise CaseError(f"the module has no entry point {name or ''}; it has {known}", where)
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


def _stripped(kind: Type, keeps_offsets: bool = False) -> Type:
    """Without offsets and strides. With `keeps_offsets`, without only the strides that YAML cannot say."""
    if isinstance(kind, ArrayOf):
        return ArrayOf(_stripped(kind.element, keeps_offsets), kind.length)
    if isinstance(kind, Numeric):
        return kind if keeps_offsets else replace(kind, matrix_stride=None)
    members = []
    for name, member_type, offset in kind.members:
        plain = _stripped(member_type, keeps_offsets)
        if keeps_offsets and isinstance(plain, ArrayOf) and isinstance(member_type, ArrayOf):
            plain = replace(plain, stride=member_type.stride)
        members.append(Member(name, plain, offset if keeps_offsets else None))
    return Struct(tuple(members), kind.name)


def plainest_element(kind: Type, stride: int | None = None) -> Element | None:
    """The element that lies as `kind` does and states the least. None if YAML cannot say it."""

    def places(element: Element) -> object:
        tail = element.tail and (places(element.tail), element.tail.stride)
        return [(part.view.offset, part.view.components) for part in element.parts], tail

    with suppress(CaseError):  # members that overlap, or too many
        wanted = places(lay_out(kind, "scalar", None, stride))
        for plain in (_stripped(kind), _stripped(kind, keeps_offsets=True)):
            for layout in _LAYOUTS if can_spell(plain) else ():
                with suppress(CaseError):
                    element = lay_out(plain, layout, None, stride)
                    if places(element) == wanted:
                        return element
    return None


def _block_element(block: interface.Struct, length: int) -> tuple[Element, int]:
    """The type of a buffer that holds a block, and its count. `length` is for a runtime array."""
    struct = block_type(block)
    *others, last = struct.members
    array = last.type if isinstance(last.type, ArrayOf) else None
    element, count = None, (array.length or length) if array else 1
    if array and not others and not last.offset:
        element = plainest_element(array.element, array.stride)
    elif array and (array.length is None or array.length > MAX_COMPONENTS // 16):
        open_ended = last._replace(type=replace(array, length=None))
        element = plainest_element(Struct((*others, open_ended), struct.name))
    else:
        element, count = plainest_element(struct), 1
    if element:
        return element, count
    size = block.size + (length * (array.stride or 0) if array and array.length is None else 0)
    return _WORDS, -(-size // 4)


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

    def __init__(self, sketch: Sketch, entry: EntryPoint, accesses: Accesses, where: Location) -> None:
        self._sketch, self._entry, self._accesses, self._where = sketch, entry, accesses, where
        self._compares = any("Dref" in opcode for opcode in entry.opcodes)

    def fields(self) -> Fields:
        bind: Fields = {}
        for descriptor in sorted(self._entry.descriptors, key=lambda each: (each.set, each.binding)):
            key = f"{descriptor.set}.{descriptor.binding}" if descriptor.set else str(descriptor.binding)
            if key not in bind:  # variables may share a binding
                items = [self._binding(descriptor) for _ in range(descriptor.length or 4)]
                bind[key] = items[0] if descriptor.length == 1 else items
        block = self._entry.push_constants
        return {"bind": bind or None, "push": self._push(block) if block else None}

    def _binding(self, descriptor: Descriptor) -> Item:
        sketch, slot, block, image = (
            self._sketch,
            (descriptor.set, descriptor.binding),
            descriptor.block,
            descriptor.image,
        )
        place = f"{slot_label(*slot)}, a {descriptor.kind.replace('_', ' ')}"
        use = Use(
            slot in self._accesses.loaded or not descriptor.writable,
            descriptor.writable and slot in self._accesses.stored,
        )
        wanted = descriptor.name or f"binding_{descriptor.binding}"
        if block:
            only_member = block.members[0].name if len(block.members) == 1 else ""
            wanted = descriptor.name or only_member or block.name.lower() or wanted
            element, count = _block_element(block, sketch.length)
            return sketch.buffer(
                wanted,
                element,
                count,
                use,
                place,
                self._with_pointers(block, element) if use.is_read else None,
            )
        if descriptor.kind == "sampler":
            return sketch.sampler(self._compares)
        if image is None or descriptor.kind == "input_attachment":
            raise NotSupported(f"`new` cannot make up {place}", self._where)
        view = (image.dim, image.arrayed, image.multisampled)
        name = sketch.image(wanted, _image_format(descriptor, self._compares), view, use, place)
        if descriptor.kind == "combined_image_sampler":
            return {"resource": name, "sampler": sketch.sampler(self._compares)}
        return name

    def _with_pointers(self, block: interface.Struct, element: Element) -> Item:
        """Values in which each pointer among the block's own members has a buffer to point to."""
        pointers = [member.name for member in block.members if member.pointer and not member.dimensions]
        target = Components(element, 1)
        if not pointers or not set(pointers) <= set(target.members()):
            return None
        values = {
            name: self._sketch.values(target.pick(name, None))
            for name in target.members()
            if name not in pointers
        }
        for name in pointers:
            place = f"what {name} points to; give it the type that the shader uses"
            pointee = self._sketch.buffer(name, _WORDS, 4 * self._sketch.length, Use(is_written=True), place)
            values[name] = [f"device_address({pointee})"]
        return values

    def _push(self, block: interface.Struct) -> Item:
        sketch = self._sketch
        element, count = _block_element(block, 1)
        if init := self._with_pointers(block, element):  # only a buffer can hold an address
            return sketch.buffer("push", element, count, Use(), "the push constants", init)
        values = sketch.values(Components(element, count))
        return {**sketch.types.element(element), "count": count if count > 1 else None, "values": values}


def _draw(sketch: Sketch, entry: EntryPoint, stage: Fields) -> Fields:
    """The shader under test, with a simple one for the other stage."""
    own = stage if any(stage[key] for key in ("entry", "specialization")) else stage["shader"]
    if entry.model == "Fragment":
        fields: Fields = {
            "vertex": _helper(sketch, "vertex", _vertex_shader(entry.inputs)) if entry.inputs else None
        }
        fields["fragment"] = own
        outputs = {
            each.location: plain_format(scalar_type(each.scalar), each.components + (each.components == 3))
            for each in entry.outputs
        }
    else:
        fields = {"vertex": own, "fragment": _helper(sketch, "fragment", _fragment_shader(entry.outputs))}
        fields |= {
            "attributes": {str(each.location): _attribute(sketch, each) for each in entry.inputs} or None,
            "count": 3,
        }
        outputs = {0: find_format("R8G8B8A8_UNORM")}
    colors: Fields = {}
    for location, format in outputs.items():
        use, place = Use(is_read=False, is_written=True), f"the colour at location {location}"
        colors[str(location)] = name = sketch.image("color", format, ("2D", False, False), use, place)
        sketch.steps.append({"clear": name})
    return {**fields, "color": colors or None, "size": None if colors else [IMAGE_SIDE, IMAGE_SIDE]}


def _helper(sketch: Sketch, stage: str, lines: Iterator[str]) -> str:
    sketch.other_shaders[stage] = Lines(glsl="".join(f"{line}\n" for line in ("#version 450", *lines)))
    return stage


def _attribute(sketch: Sketch, attribute: Attribute) -> str:
    dtype, count = scalar_type(attribute.scalar), attribute.components
    element = lay_out(Numeric(dtype, count), "std430", None)
    # The first attribute is most likely the position, so it gets a triangle that is in view.
    corners = [[-0.9, -0.8, 0, 1], [0.7, -0.6, 0, 1], [0.1, 0.9, 0, 1]]
    init = [corner[:count] for corner in corners] if not attribute.location and dtype.kind == "f" else None
    place = f"the attribute at location {attribute.location}"
    return sketch.buffer(f"attribute_{attribute.location}", element, 3, Use(), place, init)


def _glsl_type(attribute: Attribute) -> str:
    kind = attribute.scalar.kind
    return kind if attribute.components == 1 else f"{_GLSL_PREFIXES[kind]}vec{attribute.components}"


def _vertex_shader(inputs: tuple[Attribute, ...]) -> Iterator[str]:
    """Gives each float input a gradient, and each integer input a constant."""
    yield "layout(location = 0) in vec4 corner;"
    yield from (
        f"layout(location = {each.location}) out {_glsl_type(each)} out{each.location};" for each in inputs
    )
    yield from ("void main() {", "  gl_Position = corner;")
    for each in inputs:
        value = "corner * 0.5 + 0.5" if each.scalar.kind == "float" else "1"
        yield f"  out{each.location} = {_glsl_type(each)}({value});"
    yield "}"


def _fragment_shader(outputs: tuple[Attribute, ...]) -> Iterator[str]:
    """Shows the first float output as a colour."""
    shown = next((each for each in outputs if each.scalar == ("float", 32)), None)
    if shown:
        yield f"layout(location = {shown.location}) in {_glsl_type(shown)} shown;"
    yield "layout(location = 0) out vec4 color;"
    parts = ["shown", *["1"] * (4 - shown.components)] if shown else ["1"]
    yield f"void main() {{ color = vec4({', '.join(parts)}); }}"
