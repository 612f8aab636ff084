"""The forms that `init`, `equals` and the other keys for values take."""

from typing import NamedTuple

from vkrunner.casefiles.yaml.lists import is_npy, read_list, read_npy, read_raw
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table
from vkrunner.casefiles.yaml.numbers import literal
from vkrunner.data.conversions import Conversion
from vkrunner.data.formulas import Formula, Resources, Scope
from vkrunner.data.scalars import exact_array
from vkrunner.data.sources import Numbers, Source, Spread, Window
from vkrunner.data.targets import Components, Target, Walk
from vkrunner.data.values import Array, Values
from vkrunner.errors import CaseError


class Given(NamedTuple):
    """A source of values, as the file gives it."""

    source: Source
    written_list: Node | None = None  # where each of its numbers has a line of its own to blame

    @property
    def length(self) -> int | None:
        """How many values it is for, if it says."""
        source = self.source
        return len(source.items) if isinstance(source, Numbers) and not source.cyclic else None

    def check_length(self, count: int, node: Node, hint: str = "") -> None:
        source = self.source
        if isinstance(source, Numbers) and source.cyclic and count % len(source.items):
            raise node.error(f"a cycle of {len(source.items)} does not divide the {count} values")
        if self.length not in (None, count):
            raise node.error(f"there are {self.length} values for {count} components{hint}")

    def spread(self, walk: Walk, conversion: Conversion, mask: Values | None = None) -> Spread:
        """Lists, and values that are few or repeat, are tried now: then their errors show on any device."""
        if mask and isinstance(self.source, Numbers):
            # Every number must fit, whatever `where` says, but need not fit the channels outside its run.
            mask = Window(*walk.window) if walk.window else None
        values = Spread(self.source, walk, conversion, mask)
        if self.written_list is None:
            values.worked_out  # noqa: B018
            return values
        assert isinstance(self.source, Numbers)
        tried = min(walk.length, len(self.source.items) * walk.group)
        try:
            if values.worked_out is None:
                values.evaluate(0, tried)
        except CaseError as error:
            raise _first_misfit(values, tried, self.written_list) or error from None
        return values


def _first_misfit(values: Spread, count: int, written_list: Node) -> CaseError | None:
    """The error of the first item that does not fit, at that item's line. It is found by halving."""
    group = values.walk.group
    low, high = 0, count // group
    while low < high:
        middle = (low + high + 1) // 2
        try:
            values.evaluate(low * group, middle * group)
            low = middle
        except CaseError as error:
            if middle == low + 1:
                place = values.places(low * group, middle * group)[0]
                return written_list.flat()[place].error(error.message)
            high = middle
    return None


def file_name(node: Node) -> Node | None:
    return node.fields("values").get("file") if isinstance(node, Table) and "file" in node.entries else None


def read_source(
    node: Node, target: Target, resources: Resources, pointers: dict[int, Node] | None = None
) -> Given:
    """`pointers` is as for `read_list`."""
    if isinstance(node, Scalar):
        value = literal(node.value)
        if value is None:
            return Given(Formula.read(node.value, node.where, target, resources))
        return Given(Numbers(exact_array([value]), node.where, cyclic=True))
    constants = Scope(resources, None)
    if not isinstance(node, Table):
        return Given(Numbers(read_list(node, constants, pointers), node.where), node)
    fields = node.fields("values")
    if len(fields) != 1:
        raise node.error("expected either file or cycle")
    if "cycle" in fields:
        return Given(Numbers(read_list(fields["cycle"], constants), node.where, cyclic=True), fields["cycle"])
    name = fields["file"]
    return Given(Numbers(read_npy(name) if is_npy(name) else _raw_numbers(name, target), name.where))


def _raw_numbers(name: Node, target: Target) -> Array:
    """The values in a file that holds bytes in the target's layout."""
    data = read_raw(name)
    if isinstance(target, Components):
        size, head = (target.element.tail or target.element).stride, target.element.buffer_size(0)
    else:
        size, head = target.format.size, 0
    count, spare = divmod(len(data) - head, size)
    if count < 1 or spare:
        raise name.error(
            f"the {len(data)} bytes of {name.path()} are not a whole number of {size}-byte elements"
        )
    if not isinstance(target, Components):
        return target.format.decode(data).reshape(-1)
    try:
        return Components(target.element, count, member=target.member).read(data)
    except CaseError as error:
        raise name.error(error.message) from None
