"""A case's resources as the rest of the loader sees them: by name, and as the names in expressions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.yaml import sources
from vkrunner.casefiles.yaml.lists import is_npy, read_raw
from vkrunner.casefiles.yaml.nodes import Node, Table
from vkrunner.casefiles.yaml.sources import Source
from vkrunner.casefiles.yaml.targets import Components, Target, Texels
from vkrunner.data.expressions import Lanes, Variable
from vkrunner.data.expressions.arithmetic import positions
from vkrunner.data.formats import Format
from vkrunner.data.scalars import gather
from vkrunner.data.values import CHUNK, Array, Bytes, Content, Values, View, chunks, listed, raw
from vkrunner.errors import CaseError
from vkrunner.model.resources import Relocation, Shape

MAX_COPY = 1 << 30


class Fill(NamedTuple):
    content: Content
    values: Values | None = None  # where it is one plain sequence, which can be read without its bytes
    relocations: tuple[Relocation, ...] = ()


@dataclass(eq=False)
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


@dataclass
class Catalog:
    declared: dict[str, Declared] = field(default_factory=dict)
    _fills: dict[str, Fill | None] = field(default_factory=dict)  # None while it is being read
    _variables: dict[str, Variable] = field(default_factory=dict)

    def find(self, node: Node) -> Declared:
        declared = self.declared.get(node.text())
        if declared is None:
            raise node.unknown("buffer or image", self.declared)
        return declared

    def find_member(self, node: Node) -> tuple[Declared, str]:
        """`NAME`, or `NAME.MEMBER`."""
        name, _, member = node.text().partition(".")
        if node.text() in self.declared or name not in self.declared:
            return self.find(node), ""
        return self.declared[name], member

    def source(self, node: Node, target: Target, pointers: dict[int, Node] | None = None) -> Source:
        return sources.read_source(node, target, Scope(self, target), Scope(self, None), pointers)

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
        name = sources.file_name(init)
        if name is None or is_npy(name):
            return self.fill(init, declared.target, relocate=True)
        data = read_raw(name)
        if len(data) != declared.size:
            raise name.error(f"{name.path()} has {len(data)} bytes, and {declared.name} has {declared.size}")
        return Fill(raw(data))

    def fill(self, node: Node, target: Target, relocate: bool = False) -> Fill:
        """Values for the whole of a target."""
        if isinstance(target, Texels):
            return Fill(_texel_content(self.source(node, target), target, node))
        if by_member(node, target):
            members = node.table()
            for name in target.members():
                if name not in members:
                    raise node.error(f"there are no values for the member {name}")
            fills = [
                self.fill(value, target.member(name, value), relocate) for name, value in members.items()
            ]
            relocations = tuple(relocation for fill in fills for relocation in fill.relocations)
            return Fill(partial(_fill_all, [fill.content for fill in fills]), None, relocations)
        pointers: dict[int, Node] = {}
        source = self.source(node, target, pointers if relocate else None)
        sources.check_length(source, target.count, node)
        fill = component_fill(source, target, 0, target.count)
        return fill._replace(
            relocations=tuple(self._relocation(target, *entry) for entry in pointers.items())
        )

    def _relocation(self, target: Components, place: int, name: Node) -> Relocation:
        part, first, _ = next(target.walks(place, place + 1))
        if part.view.dtype != np.uint64:
            raise name.error("device_address() needs a component of type u64")
        return Relocation(part.view.position(first), self.find(name).name)

    def variable(self, name: str) -> Variable | None:
        resource, _, member = name.partition(".")
        if resource not in self.declared:
            return None
        if name not in self._variables:
            values, count = self._reader(self.declared[resource], member)
            items = cache(lambda: gather(values, _holdable(self.declared[resource], count)))
            self._variables[name] = Variable(
                partial(_same_index, name, lru_cache(1)(values), items, count), items, count
            )
        return self._variables[name]

    def _reader(self, declared: Declared, member: str) -> tuple[Values, int]:
        fill, target = self.initial(declared), declared.target
        if fill.relocations:
            raise CaseError(f"{declared.name} holds device addresses, which no expression can know")
        if fill.values is not None and not member:
            return fill.values, target.count

        @cache
        def data() -> Bytes:
            result = np.zeros(_holdable(declared, declared.size), np.uint8)
            fill.content(result)
            return result

        if isinstance(target, Texels):
            if member:
                raise CaseError(f"{declared.name} has no members")
            return partial(_decode, target.format, data), target.count
        components = target.member(member, declared.node) if member else target
        whole = cache(lambda: listed(components.read(data(), declared.node)))
        return lambda start, stop: whole()(start, stop), components.count


def _holdable(declared: Declared, count: int) -> int:
    """`count`, if the resource is small enough for a copy of all of it."""
    if declared.size > MAX_COPY:
        raise CaseError(
            f"{declared.name} is over {MAX_COPY >> 30} GiB, too large for this use in an expression"
        )
    return count


def by_member(node: Node, target: Target) -> bool:
    """Whether values are given as a mapping from a struct's members."""
    struct = isinstance(node, Table) and isinstance(target, Components) and bool(target.members())
    return struct and not {"file", "cycle"} & node.table().keys()


def component_fill(source: Source, target: Components, first: int, stop: int) -> Fill:
    writes = [
        (part.view, low, sources.make_values(source, walk, sources.to_type(part.view.dtype)), walk.length)
        for part, low, walk in target.walks(first, stop)
    ]
    contents: list[Content] = [partial(_write, *write) for write in writes]
    return Fill(partial(_fill_all, contents), writes[0][2] if len(target.parts) == 1 else None)


def _write(view: View, first: int, values: Values, count: int, data: Bytes) -> None:
    if first:  # a view of the same components that starts with this one
        start = view.position(first)
        offsets = tuple(view.position(first + k) - start for k in range(len(view.components)))
        view = View(view.dtype, view.stride, offsets, start)
    view.write(data, values, count)


def _fill_all(contents: list[Content], data: Bytes) -> None:
    for content in contents:
        content(data)


def _texel_content(source: Source, target: Texels, node: Node) -> Content:
    format, width = target.format, len(target.format.channels)
    sources.check_length(source, target.count, node)
    walk = target.walk((0, 0, 0), target.size, format.channels)
    values = sources.make_values(
        source, walk, sources.to_channels(format, format.channels, False), None, width
    )
    periodic = sources.is_periodic(source, width)

    def fill(data: Bytes) -> None:
        texels = None
        for start, stop in chunks(target.count // width, CHUNK // 4):
            if texels is None or not periodic:
                texels = format.encode(
                    np.broadcast_to(values(start * width, stop * width), (stop - start) * width)
                )
            data[start * format.size : stop * format.size] = texels[: (stop - start) * format.size]

    return fill


def _decode(format: Format, data: Callable[[], Bytes], start: int, stop: int) -> Array:
    width = len(format.channels)
    texels = data()[start // width * format.size : -(-stop // width) * format.size]
    return format.decode(texels).reshape(-1)[start % width :][: stop - start]


def _same_index(name: str, values: Values, items: Callable[[], Array], count: int, lanes: Lanes) -> Array:
    span = lanes.span
    if isinstance(span, range) and span.stop <= count:
        return values(span.start, span.stop)
    return items()[positions(lanes, lanes.index, count, name)]


class Scope(NamedTuple):
    """The names in an expression over a target; with none, in an item of a list."""

    catalog: Catalog
    target: Target | None

    def _indices(self) -> str:
        if self.target is None:
            return ""
        return "ixyzc" if isinstance(self.target, Texels) or self.target.image else "i"

    def variable(self, name: str) -> Variable | None:
        target = self.target
        if len(name) == 1 and name in self._indices():
            if name in self.catalog.declared:
                raise CaseError(f"'{name}' is both an index and a resource here; rename the resource")
            if target and name != "i":
                return Variable(lambda lanes: target.coordinate(name, lanes.index))
            return Variable(lambda lanes: lanes.index)
        variable = self.catalog.variable(name)
        if variable and target is None:
            return variable._replace(term=partial(_needs_index, name))
        return variable

    def address(self, name: str) -> int:
        declared = self.catalog.declared.get(name)
        if declared is None or not declared.handle:
            raise CaseError(f"'{name}' is not a resource within the first 4 GiB of the case's memory")
        return declared.handle

    def known(self) -> list[str]:
        return [*self._indices(), *self.catalog.declared]


def _needs_index(name: str, lanes: Lanes) -> Array:
    raise CaseError(f"an item of a list is one number; pick one, as in {name}[0]")
