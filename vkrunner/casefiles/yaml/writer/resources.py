"""`buffers` and `images`, and the sources of values, which may name other resources.

A resource keeps the type and the `init` that it was given wherever YAML can still say them. Otherwise its
bytes are worked out and written as numbers of the first type that loses nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.common import literals
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.yaml.writer.origins import flattened, statements, whole
from vkrunner.casefiles.yaml.writer.padding import has_padding, padding_is_zero, pointer_places
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Words
from vkrunner.casefiles.yaml.writer.types import TypeWriter, can_spell
from vkrunner.casefiles.yaml.writer.values import ValueWriter
from vkrunner.data.contents import ZEROS, Store
from vkrunner.data.conversions import ToType
from vkrunner.data.formulas import Formula
from vkrunner.data.layout import ArrayOf, lay_out
from vkrunner.data.scalars import unsigned
from vkrunner.data.series import Series
from vkrunner.data.sources import Spread
from vkrunner.data.targets import Components, PartWalk, Target
from vkrunner.data.values import Bytes, Content, Cyclic
from vkrunner.errors import NotSupported
from vkrunner.model.case import Case
from vkrunner.model.numbering import as_components, as_scalars, numbering, texels_of
from vkrunner.model.pipelines import Binding
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Dispatch, Draw, ExpectPixels, each_step

# `i` is an expression's index, and a kernel's argument that is one of the others is a number.
_RESERVED = "i|true|false|pi|(?i:nan|inf)"


class Declaration(NamedTuple):
    """How a resource is written."""

    target: Target  # how the file will number its values
    init: Item = None
    zero_padding: bool = False


class ResourceWriter:
    def __init__(self, case: Case, types: TypeWriter, values: ValueWriter) -> None:
        self.case, self.types, self.values = case, types, values
        self.names = Names(_RESERVED)
        for name in sorted(case.resources, key=lambda name: not name.isidentifier()):
            if not case.resources[name].level_of:
                self.names.of(name)
        for name, resource in case.resources.items():
            if level := resource.level_of:  # as the reader will name it
                image = self.names.of(level.image)
                self.names.of(name, name if image == level.image else f"{image}_level{level.level}")
        self._declarations: dict[str, Declaration] = {}
        self._index_sizes: dict[str, int] = {}
        self._used_as_texels: set[str | None] = set()
        self._survey()

    def _survey(self) -> None:
        for step in each_step(self.case.steps):
            if isinstance(step, ExpectPixels):
                self._used_as_texels.add(step.resource)
            if isinstance(step, Dispatch | Draw):
                for binding in step.pipeline.all_bindings():
                    if binding.kind not in ("storage_buffer", "uniform_buffer"):
                        self._used_as_texels.add(binding.resource)
            if isinstance(step, Draw) and step.indexed and (graphics := step.pipeline.graphics):
                self._index_sizes[graphics.indices or ""] = graphics.index_bytes

    def sampler_name(self, name: str) -> str:
        return self.names.of(("sampler", name), name)

    def target(self, name: str) -> Target:
        return self._declaration(name).target

    def _declaration(self, name: str) -> Declaration:
        if name not in self._declarations:
            resource = self.case.resources[name]
            self._declarations[name] = self._as_given(resource) or self._as_numbers(resource)
        return self._declarations[name]

    def source(self, spread: Spread, name: str) -> Item:
        """The list or expression, or None if it would not give the same values in the written case."""
        source = spread.source
        if isinstance(source, Formula):
            return " ".join(source.text.split()) if self._means_the_same(source) else None
        items = source.items
        if not literals.is_writable(items):
            return None
        conversion = spread.conversion
        if items.dtype.kind == "f" and conversion != ToType(items.dtype):
            # A narrow float's shortest digits are exact only in its own type.
            items = items.astype(np.float64)
        becomes_unsigned = isinstance(conversion, ToType) and conversion.dtype.kind == "u"
        if becomes_unsigned and items.dtype.kind == "i" and items.min() >= 0:
            items = items.astype(np.uint64)  # Large ones are then written in hex.
        if source.cyclic:
            return self.values.cycle(items, source.where)
        return self.values.listed(items, name, source.where)

    def _means_the_same(self, formula: Formula) -> bool:
        """An edit may have changed or removed a resource since the expression was read."""
        resources = self.case.resources
        for name in (*formula.addresses, *(operand.resource for operand in formula.operands.values())):
            if name not in resources or self.names.of(name) != name:
                return False
        for operand in formula.operands.values():
            resource, target = resources[operand.resource], operand.target
            if (resource.size, resource.content) != (operand.size, operand.content):
                return False
            if whole(target) != whole(self.target(operand.resource)):
                return False
        return all(resources[name].handle == handle for name, handle in formula.addresses.items())

    def _own_target(self, resource: Resource) -> Target | None:
        """By the type that it was declared with, if YAML can declare it so."""
        element, texels = resource.element, texels_of(resource)
        if element is None:
            is_filled = texels and texels.count and texels.texel_count * texels.format.size == resource.size
            return texels if is_filled else None
        kind = element.type
        if isinstance(kind, ArrayOf) and kind.length == 1:  # as AmberScript's struct with a STRIDE is
            kind = kind.element
        if kind is None or not can_spell(kind):
            return None
        element = lay_out(kind, element.layout, resource.where, None if element.tail else element.stride)
        target = as_components(resource, element)
        if target.elements < 1 or element.buffer_size(target.elements) != resource.size:
            return None
        if resource.shape and element != lay_out(kind, "std430", resource.where):
            return None  # an image takes no layout keys
        if size := self._index_sizes.get(resource.name):
            views = [part.view for part in target.parts]
            is_packed = target.count * size == resource.size
            return target if is_packed and [view.dtype for view in views] == [np.dtype(f"u{size}")] else None
        return target

    def _as_given(self, resource: Resource) -> Declaration | None:
        target = self._own_target(resource)
        if target is None or resource.relocations:
            return None
        if resource.content is None:
            return Declaration(target)
        contents = list(flattened(resource.content))
        over_zeros = contents[:1] == [ZEROS]
        if over_zeros:
            del contents[0]
        init = self._init(resource, target, contents) if contents or not over_zeros else "0"
        return None if init is None else Declaration(target, init, over_zeros and has_padding(target))

    def _init(self, resource: Resource, target: Target, contents: list[Content]) -> Item:
        match contents:
            case [Store(view, 0, count, Series() | Cyclic() as values)] if isinstance(target, Components):
                is_exact = isinstance(values, Series) or literals.is_writable(values.items)
                if is_exact and (view, count) == (target.parts[0].view, target.count):
                    return self.values.values(values, count, resource.name, resource.where)
        by_member: Fields = {}
        unwritten = {part.name for part in target.parts} if isinstance(target, Components) else {""}
        for spread in statements(contents) or ():
            walk = spread.walk
            member = walk.target.member if isinstance(walk, PartWalk) else ""
            is_whole = not isinstance(walk, PartWalk) or (walk.first, walk.stop) == (0, walk.target.count)
            if not is_whole or whole(walk.target) != whole(target) or member in by_member:
                return None
            by_member[member] = self.source(spread, f"{resource.name}.{member}".rstrip("."))
            unwritten -= {part.name for part in walk.target.parts} if isinstance(walk, PartWalk) else {""}
        if unwritten or None in by_member.values():
            return None
        if "" in by_member:  # values for the whole, which go with no others
            return by_member[""] if len(by_member) == 1 else None
        return by_member

    def _as_numbers(self, resource: Resource) -> Declaration:
        if resource.content is None and not resource.relocations:
            size = self._index_sizes.get(resource.name) or np.gcd(resource.size, 4)
            return Declaration(as_scalars(resource, np.dtype(f"u{size}")))
        data = literals.starting_bytes(resource)
        for target in self._candidates(resource, data):
            if (zero_padding := padding_is_zero(resource, target, data)) is not None:
                return Declaration(target, self._numbers(resource, target, data), zero_padding)
        raise NotSupported(f"YAML has no type that holds all of {resource.name}", resource.where)

    def _candidates(self, resource: Resource, data: Bytes) -> Iterator[Components]:
        own = self._own_target(resource)
        if isinstance(own, Components):
            yield own
        declared = literals.declared_types(resource)
        dtypes = [*declared, *map(unsigned, declared), literals.likely_type(data), np.dtype(np.uint64)]
        if size := self._index_sizes.get(resource.name):
            dtypes = [np.dtype(f"u{size}")]
        for dtype in dtypes:
            if resource.size % dtype.itemsize == 0:
                yield as_scalars(resource, dtype)

    def _numbers(self, resource: Resource, target: Components, data: Bytes) -> Item:
        """A mapping from members for structs, and else one sequence."""
        if members := target.members():
            return {name: self._numbers(resource, target.pick(name, None), data) for name in members}
        items, pointers = target.read(data), pointer_places(resource, target)
        if not pointers:
            return self.values.array(items, f"{resource.name}.{target.member}".rstrip("."), resource.where)
        words = Words(literals.literals(items, resource.where))
        for place, pointee in pointers.items():
            beyond = f" + {words[place]}" if items[place] else ""
            words[place] = f"device_address({self.names.of(pointee)}){beyond}"
        return words

    def numbering(self, name: str) -> Target:
        """What `same_as` goes by to tell whether two resources are alike."""
        has_format = "format" in self.fields(name)
        return (texels_of(self.case.resources[name]) if has_format else None) or self.target(name)

    def fields(self, name: str) -> Fields:
        """The entry of `buffers`, or of `images` if it has a shape."""
        resource, (target, init, zero_padding) = self.case.resources[name], self._declaration(name)
        fields = self.types.element(target.element) if isinstance(target, Components) else {}
        count = target.elements if isinstance(target, Components) else target.size[0]
        if shape := resource.shape:
            if resource.format != shape.format:
                raise NotSupported(f"in YAML the image {name} can have only one format", resource.where)
            counts = {"layers": shape.layers, "levels": shape.levels, "samples": shape.samples}
            fields = {
                "format": shape.format.name,
                "size": list(shape.extent[: shape.dimensions]),
                **{key: number for key, number in counts.items() if number > 1},
                **fields,
                "count": count if resource.size != shape.size else None,
            }
        else:
            # A script gives every buffer of scalars or vectors a format, whether it needs one or not.
            needs_format = name in self._used_as_texels or not self.case.lenient or not fields
            if resource.texel_format and needs_format:
                fields["format"] = resource.texel_format.name
            fields["count"] = count
        return {**fields, "padding": "zero" if zero_padding else None, "init": init}

    def binding(self, binding: Binding) -> Item:
        fields: Fields = {
            "resource": binding.resource and self.names.of(binding.resource),
            "sampler": binding.sampler and self.sampler_name(binding.sampler),
            "kind": binding.kind,
            "offset": binding.offset or None,
            "size": binding.size,
            "dynamic_offset": binding.dynamic_offset,
            "level": binding.level or None,
        }
        given = [value for value in fields.values() if value is not None]
        return given[0] if len(given) == 1 else fields


class DeclaredResources(ResourceWriter):
    """For steps that go into the case's own file, where each resource has its name and type already."""

    def __init__(self, case: Case, types: TypeWriter, values: ValueWriter) -> None:
        super().__init__(case, types, values)
        for name in case.resources:
            self.names.give(name, name)

    def target(self, name: str) -> Target:
        return numbering(self.case.resources[name])
