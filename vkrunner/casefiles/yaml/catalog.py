"""A case's resources as the rest of the loader sees them: by name, and as the names in expressions."""

from dataclasses import field
from typing import NamedTuple

import numpy as np

from spvasm.records import record
from vkrunner.casefiles.yaml.lists import is_npy, read_raw
from vkrunner.casefiles.yaml.nodes import Node, Table
from vkrunner.casefiles.yaml.sources import Given, file_name, read_source
from vkrunner.data.contents import Combined, Store, TexelStore
from vkrunner.data.conversions import ToChannels, ToType
from vkrunner.data.formats import Format
from vkrunner.data.formulas import Operand
from vkrunner.data.sources import is_periodic
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.data.values import Content, Raw
from vkrunner.errors import CaseError
from vkrunner.model.resources import MipLevel, Relocation, Shape


class Fill(NamedTuple):
    content: Content
    relocations: tuple[Relocation, ...] = ()


@record(eq=False)
class Declared:
    name: str
    node: Node
    size: int
    target: Target  # how `init` and expressions number its values
    init: Node | None
    texels: Texels | None = None
    shape: Shape | None = None
    texel_format: Format | None = None
    handle: int = 0
    zero_padding: bool = False
    levels: list["Declared"] = field(default_factory=list)  # of an image, from level 1 on
    level_of: MipLevel | None = None


@record
class Catalog:
    declared: dict[str, Declared] = field(default_factory=dict)
    _fills: dict[str, Fill | None] = field(default_factory=dict)  # None while it is being read
    _operands: dict[str, Operand] = field(default_factory=dict)

    def find(self, node: Node) -> Declared:
        declared = self.declared.get(node.text())
        if declared is None:
            raise node.unknown("buffer or image", self.declared)
        return declared

    def find_whole(self, node: Node) -> Declared:
        """A resource to bind, attach or clear, which one mip level is not."""
        declared = self.find(node)
        if declared.level_of:
            image, level = declared.level_of.image, declared.level_of.level
            raise node.error(f"{declared.name} is only a part of {image}; name that, with 'level: {level}'")
        return declared

    def find_member(self, node: Node) -> tuple[Declared, str]:
        """`NAME`, or `NAME.MEMBER`."""
        name, _, member = node.text().partition(".")
        if node.text() in self.declared or name not in self.declared:
            return self.find(node), ""
        return self.declared[name], member

    def initial(self, declared: Declared) -> Fill:
        name = declared.name
        if declared.init is None:
            raise CaseError(f"{name} has no init, and an expression sees only a resource's initial contents")
        if name not in self._fills:
            self._fills[name] = None
            self._fills[name] = self._initial(declared, declared.init)
        fill = self._fills[name]
        if fill is None:
            raise CaseError(f"the init of {name} depends on itself")
        return fill

    def _initial(self, declared: Declared, init: Node) -> Fill:
        name = file_name(init)
        if name is None or is_npy(name):
            fill = self.fill(init, declared.target, relocate=True)
            if declared.zero_padding:
                return fill._replace(content=Combined((fill.content,), over_zeros=True))
            return fill
        data = read_raw(name)
        if len(data) != declared.size:
            raise name.error(f"{name.path()} has {len(data)} bytes, and {declared.name} has {declared.size}")
        return Fill(Raw(data))

    def fill(self, node: Node, target: Target, relocate: bool = False) -> Fill:
        """Values for the whole of a target. With `relocate`, a list may hold device addresses."""
        if isinstance(target, Components) and by_member(node, target):
            return self._fill_members(node, target, relocate)
        pointers: dict[int, Node] = {}
        given = read_source(
            node, target, self, pointers if relocate and isinstance(target, Components) else None
        )
        given.check_length(target.count, node)
        if isinstance(target, Texels):
            return Fill(_store_texels(given, target))
        relocations = tuple(self._relocation(target, place, name) for place, name in pointers.items())
        return Fill(store_components(given, target, 0, target.count), relocations)

    def _fill_members(self, node: Node, target: Components, relocate: bool) -> Fill:
        picked = [(target.pick(name, value.where), value) for name, value in node.table().items()]
        covered = {part.name for member, _ in picked for part in member.parts}
        for part in target.parts:
            if part.name not in covered:
                raise node.error(f"there are no values for the member {part.name.replace('[]', '')}")
        fills = [self.fill(value, member, relocate) for member, value in picked]
        relocations = tuple(relocation for fill in fills for relocation in fill.relocations)
        return Fill(Combined(tuple(fill.content for fill in fills)), relocations)

    def _relocation(self, target: Components, place: int, name: Node) -> Relocation:
        walk = next(target.walks(place, place + 1))
        if walk.part.view.dtype != np.uint64:
            raise name.error("device_address() needs a component of type u64")
        return Relocation(walk.part.view.position(walk.start_in_view), self.find(name).name)

    # What expressions ask for; see `vkrunner.data.formulas.Resources`.

    def names(self) -> list[str]:
        return list(self.declared)

    def operand(self, name: str) -> Operand | None:
        resource, _, member = name.partition(".")
        if resource not in self.declared:
            return None
        if name not in self._operands:
            declared = self.declared[resource]
            fill, target = self.initial(declared), declared.target
            if fill.relocations:
                raise CaseError(f"{resource} holds device addresses, which no expression can know")
            if member:
                if isinstance(target, Texels):
                    raise CaseError(f"{resource} has no members")
                target = target.pick(member, None)
            self._operands[name] = Operand(resource, declared.size, fill.content, target)
        return self._operands[name]

    def address(self, name: str) -> int:
        declared = self.declared.get(name)
        if declared is None or not declared.handle:
            raise CaseError(f"'{name}' is not a resource within the first 4 GiB of the case's memory")
        return declared.handle


def by_member(node: Node, target: Target) -> bool:
    """Whether values are given as a mapping from a struct's members."""
    is_struct = isinstance(node, Table) and isinstance(target, Components) and bool(target.members())
    return is_struct and not {"file", "cycle"} & node.table().keys()


def store_components(given: Given, target: Components, first: int, stop: int) -> Content:
    stores = tuple(
        Store(
            walk.part.view, walk.start_in_view, walk.length, given.spread(walk, ToType(walk.part.view.dtype))
        )
        for walk in target.walks(first, stop)
    )
    return stores[0] if len(stores) == 1 else Combined(stores)


def _store_texels(given: Given, target: Texels) -> TexelStore:
    format, walk = target.format, target.whole()
    values = given.spread(walk, ToChannels(format, format.channels, rounded=False))
    return TexelStore(format, walk.length // walk.group, values, is_periodic(given.source, walk.group))
