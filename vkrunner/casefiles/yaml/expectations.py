"""The step `expect`, and `write`, which picks components in the same way."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from vkrunner.casefiles.yaml.catalog import Declared, by_member, store_components
from vkrunner.casefiles.yaml.keys import LAYOUT_KEYS, MARGINS, RELATIONS
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Sequence, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer, integer_at, real, triple
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.casefiles.yaml.resources import MAX_SIZE, reinterpret
from vkrunner.casefiles.yaml.sources import Given, read_source
from vkrunner.data.conversions import AsWritten, Conversion, ToChannels, ToMargin, ToTruth, ToType
from vkrunner.data.sources import Window, is_periodic
from vkrunner.data.targets import BoxWalk, Components, Target, Texels, Walk
from vkrunner.data.values import CHUNK, Values, View, chunks, lacks_subgroup_size
from vkrunner.model.steps import (
    Expectation,
    ExpectPixels,
    ExpectSimilar,
    ExpectValues,
    Relation,
    Tolerance,
    Write,
)

_METRICS: tuple[Literal["rmse", "histogram_emd"], ...] = ("rmse", "histogram_emd")

Fields = dict[str, Node]


def _select(context: Context, fields: Fields, name: Node) -> tuple[Declared, Target]:
    """The values that the keys `type` and `offset` and a name such as `lights.color` pick."""
    declared, member = context.catalog.find_member(name)
    if declared.shape is None:
        refuse(fields, "level", "is only for an image")
    if level := integer_at(fields, "level", 0, 0, len(declared.levels)):
        declared = declared.levels[level - 1]
    if declared.shape and declared.shape.samples > 1 and not context.lenient:
        raise name.error(f"{declared.name} is multisampled; resolve it, or read it in a shader")
    target = declared.target
    if "type" in fields:
        offset = integer_at(fields, "offset", 0, 0, MAX_SIZE)
        whole = not {"at", "count", "offset"} & fields.keys()
        target = reinterpret(context.types.element(fields), declared, fields["type"], offset, whole)
    else:
        refuse(fields, f"offset {LAYOUT_KEYS}", "needs a type")
        boxed = "size" in fields or "channels" in fields or isinstance(fields.get("at"), Sequence)
        target = declared.texels if boxed and declared.texels else target
    if member and isinstance(target, Texels):
        raise name.error(f"{declared.name} has no members")
    return declared, target.pick(member, name.where) if member and isinstance(target, Components) else target


def _range(fields: Fields, total: int, given: Given, node: Node) -> tuple[int, int]:
    """The first and the end of the components that `at`, `count` and the length of a list pick."""
    first = integer_at(fields, "at", 0, 0, total - 1)
    count = total - first
    if "count" in fields:
        count = integer(fields["count"], 1, count)
    elif "at" in fields or "offset" in fields:
        count = min(given.length or count, count)
    partial = (given.length or count) < count and "count" not in fields
    given.check_length(count, node, "; give 'at' to mean only some" if partial else "")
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
        is_integer = isinstance(conversion, ToType) and conversion.dtype.kind != "f"
        conversion = conversion if self.rounded or is_integer else AsWritten()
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
            values, *others = check.values(walk, ToType(part.view.dtype), mask)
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


def _box(
    fields: Fields, target: Texels, texels: int | None
) -> tuple[tuple[int, int, int], tuple[int, int, int]]:
    """The origin and extent. A list with `at` and no `size` is for a row of `texels` texels."""
    origin = triple(fields["at"], 0) if "at" in fields else (0, 0, 0)
    width, height, depth = (size - start for size, start in zip(target.size, origin, strict=True))
    extent = (texels, 1, 1) if texels and "at" in fields else (width, height, depth)
    extent = triple(fields["size"], 1, 1) if "size" in fields else extent
    if not all(0 < length <= room for length, room in zip(extent, (width, height, depth), strict=True)):
        size = "x".join(map(str, target.size))
        raise (fields.get("size") or fields["at"]).error(
            f"these texels lie outside the image, which is {size}"
        )
    return origin, extent


def _channels(fields: Fields, target: Texels, rounded: bool) -> str:
    stored = target.format.channels
    channels = fields["channels"].text() if "channels" in fields else stored
    if not rounded:
        stored = "".join(dict.fromkeys(f"rgba{stored}"))  # a shader sees 0, or 1 for alpha, in those it lacks
    if not channels or len(set(channels) & set(stored)) != len(channels):
        raise fields["channels"].error(f"expected some of the channels '{stored}', not '{channels[:20]}'")
    return channels


def _pixels(check: _Check, fields: Fields, name: str, target: Texels) -> Iterator[Expectation]:
    channels = _channels(fields, target, check.rounded)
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
        values, *others = check.values(walk, ToChannels(target.format, channels, rounded=True), mask)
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


def similar_views(target: Target, exact: bool) -> list[tuple[View, int]]:
    """What `same_as` compares, each with its count. For an image these are the codes of its channels.

    Where the codes are not scalars of one type, an `exact` comparison takes the bytes and any other nothing.
    """
    if isinstance(target, Components):
        return [(walk.part.view, walk.length) for walk in target.walks(0, target.count)]
    format, texels = target.format, target.texel_count
    first = format.fields[0]
    if all(field.is_whole and field.storage == first.storage for field in format.fields):
        offsets = tuple(sorted(field.offset // 8 for field in format.fields))
        return [(View(first.storage, format.size, offsets), target.count)]
    return [(View.packed(np.dtype(np.uint8)), texels * format.size)] if exact else []


def outline(target: Target) -> object:
    """Equal for resources whose values have the same names, types and places."""
    return target if isinstance(target, Texels) else [(part.name, part.view) for part in target.parts]


def _similar(context: Context, fields: Fields, declared: Declared, target: Target) -> list[Expectation]:
    node = fields["same_as"]
    refuse(fields, " ".join([*RELATIONS, "where at count size channels rounded"]), "cannot go with same_as")
    other, _ = _select(context, {}, node)
    if other is declared and not context.lenient:
        raise node.error(f"{other.name} is always the same as itself")
    is_alike = outline(other.texels or other.target) == outline(declared.texels or declared.target)
    if other.size != declared.size or not (is_alike or "type" in fields):
        raise node.error(f"{declared.name} and {other.name} differ in size or type")
    metrics = [metric for metric in _METRICS if metric in fields]
    views = similar_views(target, exact=not metrics)
    if not views:
        raise node.error(f"the channels of {declared.name} are not scalars of one type; give a type")
    if metrics and len(views) > 1:
        raise node.error(f"{metrics[0]} needs components of one type; name a member or give a type")
    equal = [ExpectSimilar(node.where, declared.name, other.name, "equal", *view) for view in views]
    checks = [replace(equal[0], metric=metric, limit=real(fields[metric], 0)) for metric in metrics]
    if margins := {member: real(fields[key], 0) for key, member in MARGINS.items() if key in fields}:
        each: Literal["texels", "values"] = "texels" if isinstance(target, Texels) else "values"
        checks += [replace(check, metric=each, tolerance=Tolerance(**margins)) for check in equal]
    return [*(checks or equal)]


def expect(context: Context, node: Node) -> list[Expectation]:
    fields = node.fields("expect")
    declared, target = _select(context, fields, fields["of"])
    if "same_as" in fields:
        return _similar(context, fields, declared, target)
    refuse(fields, " ".join(_METRICS), "needs same_as")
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
