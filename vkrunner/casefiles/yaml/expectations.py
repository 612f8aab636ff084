"""The step `expect`, and `write`, which picks components in the same way."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from vkrunner.casefiles.yaml.catalog import Declared, by_member, store_components
from vkrunner.casefiles.yaml.keys import LAYOUT_KEYS, MARGINS, METRICS, RELATIONS
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Sequence, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer, integer_at, triple
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.casefiles.yaml.resources import MAX_SIZE, reinterpret
from vkrunner.casefiles.yaml.sources import Given, read_source
from vkrunner.data.conversions import AsWritten, Conversion, ToChannels, ToMargin, ToTruth, ToType
from vkrunner.data.sources import Window, is_periodic
from vkrunner.data.targets import BoxWalk, Components, Target, Texels, Walk
from vkrunner.data.values import CHUNK, Values, chunks, lacks_subgroup_size
from vkrunner.model.steps import Expectation, ExpectPixels, ExpectValues, Relation, Tolerance, Write

Fields = dict[str, Node]


def _select(context: Context, fields: Fields, name: Node) -> tuple[Declared, Target]:
    """The values that the keys `type` and `offset` and a name such as `lights.color` pick."""
    declared, member = context.find_readable(name)
    if declared.shape is None:
        refuse(fields, "level", "is only for an image")
    if level := integer_at(fields, "level", 0, 0, len(declared.levels)):
        declared = declared.levels[level - 1]
    target = declared.target
    if "type" in fields:
        offset = integer_at(fields, "offset", 0, 0, MAX_SIZE)
        whole = not {"at", "count", "offset"} & fields.keys()
        target = reinterpret(context.types.element(fields), declared, fields["type"], offset, whole)
    else:
        refuse(fields, f"offset {LAYOUT_KEYS}", "needs a type")
        boxed = "size" in fields or "channels" in fields or isinstance(fields.get("at"), Sequence)
        if boxed and declared.texels:
            target = declared.texels
    if not member:
        return declared, target
    if isinstance(target, Texels):
        raise name.error(f"{declared.name} has no members")
    return declared, target.pick(member, name.where)


def _range(fields: Fields, total: int, given: Given, node: Node) -> tuple[int, int]:
    """The first and the end of the components that `at`, `count` and the length of a list pick."""
    first = integer_at(fields, "at", 0, 0, total - 1)
    count, hint = total - first, ""
    if "count" in fields:
        count = integer(fields["count"], 1, count)
    elif given.length and given.length < count:
        if "at" in fields or "offset" in fields:
            count = given.length
        else:
            hint = "; give 'at' to mean only some"
    given.check_length(count, node, hint)
    return first, first + count


class _Check(NamedTuple):
    """The sources of one relation of an `expect`."""

    node: Node
    relation: Relation
    expected: list[Given]
    mask: Given | None
    margins: dict[str, Given]
    rounded: bool  # the expected values take the type or format of what they are compared with

    def check_lengths(self, count: int) -> None:
        for given in (*self.expected, *self.margins.values(), *([self.mask] if self.mask else [])):
            given.check_length(count, self.node)

    def masked(self, walk: Walk) -> Values | None:
        return self.mask.spread(walk, ToTruth()) if self.mask else None

    def values(self, walk: Walk, conversion: Conversion, mask: Values | None) -> list[Values]:
        return [given.spread(walk, conversion, mask) for given in self.expected]

    def tolerances(self, walk: Walk, mask: Values | None) -> tuple[Tolerance, ...]:
        margins: dict[str, float | Values] = {}
        for key, given in self.margins.items():
            if is_periodic(given.source, 1):
                margins[MARGINS[key]] = float(given.spread(walk, ToMargin())(0, walk.group)[0])
            else:
                margins[MARGINS[key]] = given.spread(walk, ToMargin(), mask)
        return (Tolerance(**margins),) if any(margins.values()) else ()


def _check(context: Context, fields: Fields, target: Target, key: str, node: Node) -> _Check:
    def source(node: Node) -> Given:
        return read_source(node, target, context.catalog)

    if key in ("less_than", "greater_than"):
        refuse(fields, " ".join(MARGINS), f"has no meaning for {key}")
    options = node.items() if key == "any_of" else [node]
    if not options:
        raise node.error("the list is empty")
    mask = source(fields["where"]) if "where" in fields else None
    margins = {name: source(fields[name]) for name in MARGINS if name in fields}
    return _Check(
        node, RELATIONS[key], list(map(source, options)), mask, margins, flag(fields, "rounded", True)
    )


def picks_any(mask: Values | None, walk: Walk) -> bool:
    spans = chunks(walk.length, CHUNK // walk.group * walk.group)
    return mask is None or lacks_subgroup_size(mask) or any(mask(start, stop).any() for start, stop in spans)


def _components(check: _Check, fields: Fields, name: str, target: Components) -> Iterator[Expectation]:
    refuse(fields, "size channels", "is only for the texels of an image")
    first, stop = _range(fields, target.count, check.expected[0], check.node)
    check.check_lengths(stop - first)
    for walk in target.walks(first, stop):
        mask, part = check.masked(walk), walk.part
        if picks_any(mask, walk):
            rounded = check.rounded or part.view.dtype.kind != "f"
            values, *others = check.values(walk, ToType(part.view.dtype) if rounded else AsWritten(), mask)
            yield ExpectValues(
                check.node.where,
                name,
                part.view,
                walk.start_in_view,
                walk.length,
                values,
                check.relation,
                check.tolerances(walk, mask),
                part.name,
                mask=mask,
                alternatives=tuple(others),
                member_type=part.type,
            )


def _box(fields: Fields, target: Texels, texels: int) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
    """The origin and extent. A list with `at` and no `size` is for a row of `texels` texels."""
    origin = triple(fields["at"], 0) if "at" in fields else (0, 0, 0)
    width, height, depth = (size - start for size, start in zip(target.size, origin, strict=True))
    if "size" in fields:
        extent = triple(fields["size"], 1, 1)
    elif texels and "at" in fields:
        extent = (texels, 1, 1)
    else:
        extent = (width, height, depth)
    if not all(0 < length <= room for length, room in zip(extent, (width, height, depth), strict=True)):
        size = "x".join(map(str, target.size))
        raise (fields.get("size") or fields["at"]).error(
            f"these texels lie outside the image, which is {size}"
        )
    return origin, extent


def _channels(fields: Fields, target: Texels, rounded: bool) -> str:
    format = target.format
    if "channels" not in fields:
        return format.channels
    node, channels = fields["channels"], fields["channels"].text()
    # A shader sees 0, or 1 for alpha, in those that the format lacks.
    allowed = format.channels if rounded else "".join(dict.fromkeys(f"rgba{format.channels}"))
    if not channels or len(set(channels) & set(allowed)) != len(channels):
        raise node.error(f"expected some of the channels '{allowed}', not '{channels[:20]}'")
    if not any(map(format.field, channels)):
        raise node.error(f"{format.name} stores none of '{channels}', so nothing would be compared")
    return channels


def _pixels(check: _Check, fields: Fields, name: str, target: Texels) -> Iterator[Expectation]:
    format = target.format
    # As written, the values would be doubles, which lose the last digits of a 64-bit integer.
    rounded = check.rounded or (format.is_integer and format.dtype.itemsize == 8)
    channels = _channels(fields, target, rounded)
    mask: Values | None
    if "count" in fields or isinstance(fields.get("at"), Scalar):
        # A run of components is no box, so the walk covers the image and a mask picks the run.
        refuse(fields, "size channels", "needs 'at' as [x, y], and no count")
        first, stop = _range(fields, target.count, check.expected[0], check.node)
        check.check_lengths(stop - first)
        walk = replace(target.whole(), window=(first, stop))
        mask = Window(first, stop, check.masked(walk))
    else:
        origin, extent = _box(fields, target, (check.expected[0].length or 0) // len(channels))
        walk = BoxWalk(target, origin, extent, channels)
        check.check_lengths(walk.length)
        mask = check.masked(walk)
    if picks_any(mask, walk):
        conversion = ToChannels(format, channels, rounded=True) if rounded else AsWritten()
        values, *others = check.values(walk, conversion, mask)
        yield ExpectPixels(
            check.node.where,
            name,
            walk.origin,
            walk.extent,
            channels,
            values,
            check.tolerances(walk, mask),
            mask=mask,
            alternatives=tuple(others),
            relation=check.relation,
        )


def _related(
    context: Context, fields: Fields, name: str, target: Target, values: Fields
) -> list[Expectation]:
    steps: list[Expectation] = []
    for key, node in values.items():
        if isinstance(target, Components) and by_member(node, target):
            if not node.table():
                raise node.error("the mapping names no member")
            for member, value in node.table().items():
                steps += _related(context, fields, name, target.pick(member, value.where), {key: value})
            continue
        check = _check(context, fields, target, key, node)
        if isinstance(target, Components):
            made = list(_components(check, fields, name, target))
        else:
            made = list(_pixels(check, fields, name, target))
        if not made:
            raise fields["where"].error("'where' is false for every value, so nothing would be compared")
        steps += made
    return steps


def expect(context: Context, node: Node) -> list[Expectation]:
    fields = node.fields("expect")
    declared, target = _select(context, fields, fields["of"])
    if "same_as" in fields:
        from vkrunner.casefiles.yaml.similar import same_as

        return [*same_as(context, fields, declared, target)]
    refuse(fields, " ".join(METRICS), "needs same_as")
    values = {key: value for key, value in fields.items() if key in RELATIONS}
    if not values:
        raise node.error("expect needs the key 'equals', or another comparison")
    return _related(context, fields, declared.name, target, values)


def write(context: Context, node: Node) -> Write:
    fields = node.fields("write")
    declared, target = _select(context, fields, fields["to"])
    values = fields["values"]
    if isinstance(target, Texels) or by_member(values, target):
        refuse(fields, "at count", "needs a type here")
        return Write(node.where, declared.name, context.catalog.fill(values, target).content)
    given = read_source(values, target, context.catalog)
    first, stop = _range(fields, target.count, given, values)
    return Write(node.where, declared.name, store_components(given, target, first, stop))
