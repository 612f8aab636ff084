"""The steps `expect` and `write`.

A step that came from YAML is written with its own lists and expressions. Any other, and one that an edit
has changed, is written with its values worked out.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from vkrunner.casefiles.common import literals
from vkrunner.casefiles.yaml.expectations import picks_any
from vkrunner.casefiles.yaml.keys import MARGINS, RELATIONS
from vkrunner.casefiles.yaml.similar import outline, similar_views
from vkrunner.casefiles.yaml.writer.origins import fills, flattened, statements, whole
from vkrunner.casefiles.yaml.writer.resources import ResourceWriter
from vkrunner.casefiles.yaml.writer.text import Fields, Item
from vkrunner.casefiles.yaml.writer.types import can_spell, element_of_view
from vkrunner.data.contents import Store
from vkrunner.data.conversions import AsWritten, ToChannels
from vkrunner.data.scalars import gather, unsigned
from vkrunner.data.sources import Spread, Window
from vkrunner.data.targets import BoxWalk, Components, PartWalk, Walk
from vkrunner.data.values import Array, Content, Cyclic, Listed, Raw, Values, View
from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.numbering import as_components, texels_of
from vkrunner.model.steps import ExpectPixels, ExpectSimilar, ExpectValues, Step, Write

Check = ExpectValues | ExpectPixels

_RELATION_KEYS = {relation: key for key, relation in RELATIONS.items() if key != "any_of"}


class ExpectationWriter:
    def __init__(self, resources: ResourceWriter) -> None:
        self._resources, self._values, self._case = resources, resources.values, resources.case

    def expect(self, steps: Sequence[Step], start: int) -> tuple[Fields, int]:
        """The `expect` for the check at `start`, and how many steps it stands for: one for each member."""
        step = steps[start]
        assert isinstance(step, Check)
        if (siblings := _siblings(steps, start)) and (fields := self._as_given(step)):
            return fields, siblings
        return (self._values_check(step) if isinstance(step, ExpectValues) else self._pixels_check(step)), 1

    # As the case gave them

    def _as_given(self, step: Check) -> Fields | None:
        assert isinstance(step.values, Spread)
        picked = self._selection("of", step.resource, step.values)
        if picked is None:
            return None
        given = {
            key: self._resources.source(values, step.resource) if isinstance(values, Spread) else values
            for key, values in _keyed_values(step).items()
        }
        given |= {key: _plain(value) for key, value in given.items() if isinstance(value, float)}
        if None in given.values():
            return None
        expected = [given.pop(f"option {number}") for number in range(1 + len(step.alternatives))]
        is_rounded = not isinstance(step.values.conversion, AsWritten)
        return {**picked, **_relation(step, expected), **given, "rounded": None if is_rounded else False}

    def _selection(self, key: str, name: str, spread: Spread) -> Fields | None:
        """The keys that make the reader take the same walk, if any do."""
        resource, declared, walk = self._case.resources[name], self._resources.target(name), spread.walk
        fields: Fields = {key: self._resources.names.of(name)}
        if isinstance(walk, BoxWalk):
            needs_declared_texels = key == "to" or walk.window  # these have no keys that pick a box
            if walk.target != texels_of(resource) or (needs_declared_texels and declared != walk.target):
                return None
            if walk.window:
                return {**fields, "at": walk.window[0], "count": walk.window[1] - walk.window[0]}
            return {**fields, **self._box(name, walk)}
        target = walk.target
        if target.member:
            fields[key] = f"{fields[key]}.{target.member}"
        if whole(target) != whole(declared):
            if not can_spell(target.element.type):
                return None
            if whole(target) != whole(as_components(resource, target.element, target.offset)):
                return None
            is_whole = not target.offset and target.element.buffer_size(target.elements) == resource.size
            fields |= {
                **self._resources.types.element(target.element),
                "offset": None if is_whole else target.offset,
            }
        return {**fields, **_span(walk.first, walk.stop - walk.first, target.count)}

    def _box(self, name: str, walk: BoxWalk) -> Fields:
        if walk == walk.target.whole() and self._resources.target(name) == walk.target:
            return {}
        dimensions = 3 if walk.target.size[2] > 1 or walk.extent[2] > 1 or walk.origin[2] else 2
        return {
            "at": list(walk.origin[:dimensions]) if any(walk.origin) else None,
            "size": list(walk.extent[:dimensions]),
            "channels": walk.channels if walk.channels != walk.target.format.channels else None,
        }

    # Worked out

    def _pick(self, key: str, name: str, view: View, first: int, count: int) -> tuple[Fields, int | None]:
        """The keys that pick some components of a view, and the `i` that the first of them then has."""
        has_index = self._resources.names.is_free("i")  # a resource of that name would hide it
        fields, declared = {key: self._resources.names.of(name)}, self._resources.target(name)
        if isinstance(declared, Components) and (member := _member_at(declared, view)):
            fields[key] += f".{member.member}" if member.member else ""
            return {**fields, **_span(first, count, member.count)}, first if has_index else None
        if view.end(first + count) - view.position(first) == count * view.dtype.itemsize:
            view = View.packed(view.dtype, view.position(first))
        else:
            view = view.starting_at(first)
        typed = self._resources.types.element(element_of_view(view))
        return {**fields, **typed, "offset": view.offset, "count": count}, 0 if has_index else None

    def _values_check(self, step: ExpectValues) -> Fields:
        picked, first = self._pick("of", step.resource, step.view, step.first, step.count)
        options = (step.values, *step.alternatives)
        dtype = step.view.dtype
        is_finer = dtype.kind == "f" and any(each(0, 1).dtype != dtype for each in options)
        return {**picked, **self._comparison(step, step.count, first, is_finer)}

    def _pixels_check(self, step: ExpectPixels) -> Fields:
        texels = texels_of(self._case.resources[step.resource])
        if texels is None:
            raise CaseError(f"{step.resource} has no pixel format", step.where)
        walk = BoxWalk(texels, step.origin, step.extent, step.channels)
        is_finer = not all(_is_storable(each, walk) for each in (step.values, *step.alternatives))
        if not is_finer and not step.alternatives:
            step = replace(step, values=_with_few_digits(step.values, walk))
        picked = {"of": self._resources.names.of(step.resource), **self._box(step.resource, walk)}
        return {**picked, **self._comparison(step, walk.length, None, is_finer)}

    def _comparison(self, step: Check, count: int, first: int | None, is_finer: bool) -> Fields:
        """`is_finer`: the expected values have more digits than the resource can hold."""
        group = len(step.channels) if isinstance(step, ExpectPixels) else 1

        def spelled(values: Values, role: str, as_doubles: bool = False) -> Item:
            if not isinstance(values, Cyclic):
                literals.check_size(count, step.where)
                values = Listed(gather(values, count, group))
            if as_doubles and values.items.dtype.kind == "f":
                values = replace(values, items=values.items.astype(np.float64))
            return self._values.values(values, count, f"{step.resource}.{role}", step.where, first)

        is_double = is_finer or isinstance(step, ExpectPixels)
        fields = _relation(
            step, [spelled(each, "expected", is_double) for each in (step.values, *step.alternatives)]
        )
        for key, name in MARGINS.items():
            margins = [getattr(tolerance, name) for tolerance in step.tolerances]
            if any(margins) and step.relation not in ("<", ">"):
                values = margins[0] if callable(margins[0]) else Cyclic(np.array(list(map(_plain, margins))))
                fields[key] = spelled(values, key, as_doubles=True)
        if step.mask:
            fields["where"] = spelled(step.mask, "where")
        return {**fields, "rounded": False if is_finer else None}

    def same_as(self, step: ExpectSimilar) -> Fields:
        resources, names = self._resources, self._resources.names
        fields: Fields = {"of": names.of(step.resource), "same_as": names.of(step.other)}
        is_measure = step.metric != "equal" and step.tolerance is None
        if step.tolerance:
            margins = {key: getattr(step.tolerance, member) for key, member in MARGINS.items()}
            fields |= {key: margin for key, margin in margins.items() if margin} or {"abs": 0}
        elif is_measure:
            fields[step.metric] = step.limit
        resource, other = (self._case.resources[name] for name in (step.resource, step.other))
        declared = resources.target(step.resource)
        own_outline, other_outline = (
            outline(resources.numbering(name)) for name in (step.resource, step.other)
        )
        is_alike = resource.size == other.size and own_outline == other_outline
        if is_alike and similar_views(declared, not is_measure) == [(step.view, step.count)]:
            return fields
        member = _member_at(declared, step.view) if isinstance(declared, Components) else None
        if is_alike and member and member.count == step.count:
            return {**fields, "of": f"{fields['of']}.{member.member}"}
        view = replace(step.view, components=tuple(sorted(step.view.components)))
        target = as_components(resource, element_of_view(view), view.position(0))
        if target.count != step.count or (len(target.parts) > 1 and is_measure):
            raise NotSupported("YAML cannot compare just these values of two resources", step.where)
        return {**fields, **resources.types.element(target.element), "offset": target.offset}

    def writes(self, step: Write) -> list[Fields]:
        contents = list(flattened(step.content))
        given = [
            (self._selection("to", step.resource, spread), self._resources.source(spread, step.resource))
            for spread in statements(contents) or ()
        ]
        if given and all(picked is not None and values is not None for picked, values in given):
            return [{**(picked or {}), "values": values} for picked, values in given]
        return [self._store(step, store) for content in contents for store in self._as_stores(step, content)]

    def _as_stores(self, step: Write, content: Content) -> Iterator[Store]:
        if isinstance(content, Store):
            yield content
            return
        resource = self._case.resources[step.resource]
        pieces = [content] if isinstance(content, Raw) else literals.written_pieces(content, resource)
        for piece in pieces:
            items = piece.data
            if items.dtype == np.uint8:
                items = items.view(literals.likely_type(items))
            yield Store(View.packed(items.dtype, piece.offset), 0, len(items), Listed(items))

    def _store(self, step: Write, store: Store) -> Fields:
        literals.check_size(store.count, step.where)
        items, view = gather(store.values, store.count).astype(store.view.dtype), store.view
        if not literals.is_writable(items):
            items, view = items.view(unsigned(items.dtype)), replace(view, dtype=unsigned(view.dtype))
        picked, first = self._pick("to", step.resource, view, store.first, store.count)
        return {**picked, "values": self._values.array(items, step.resource, step.where, first)}


def _plain(margin: float) -> float:
    """`ulp: 2` reads better than `ulp: 2.0`."""
    return int(margin) if margin < 1 << 32 and margin == int(margin) else margin


def _span(first: int, count: int, total: int) -> Fields:
    return {"at": first or None, "count": count if first + count != total else None}


def _relation(step: Check, options: list[Item]) -> Fields:
    if len(options) == 1:
        return {_RELATION_KEYS[step.relation]: options[0]}
    if step.relation != "==":
        raise NotSupported(f"YAML has alternatives only for equality, not for {step.relation}", step.where)
    return {"any_of": options}


def _keyed_values(step: Check) -> dict[str, float | Values]:
    """The values of a check by their keys in YAML. What it expects is `option 0`, `option 1` and so on."""
    options = (step.values, *step.alternatives)
    keyed: dict[str, float | Values] = {f"option {number}": each for number, each in enumerate(options)}
    for tolerance in step.tolerances[:1]:
        keyed |= {key: getattr(tolerance, name) for key, name in MARGINS.items() if getattr(tolerance, name)}
    mask = step.mask.inner if isinstance(step.mask, Window) else step.mask
    return keyed | {"where": mask} if mask else keyed


def _statement(step: Step, walk: Walk) -> object:
    """Equal for the steps that one `expect` gives. None unless the step is what YAML makes of this walk."""
    if isinstance(step, ExpectValues):
        fits = fills(walk, step.view, step.first, step.count) and not isinstance(step.mask, Window)
    elif isinstance(step, ExpectPixels) and isinstance(walk, BoxWalk):
        window = (step.mask.first, step.mask.stop) if isinstance(step.mask, Window) else None
        fits = walk == BoxWalk(walk.target, step.origin, step.extent, step.channels, window)
    else:
        return None
    sources: dict[str, object] = {}
    for key, values in _keyed_values(step).items():
        if callable(values) and not (isinstance(values, Spread) and values.walk == walk):
            return None
        sources[key] = values.source if isinstance(values, Spread) else values
    return (step.resource, step.relation, sources) if fits and len(step.tolerances) <= 1 else None


def _siblings(steps: Sequence[Step], start: int) -> int:
    """How many steps from `start` make up one whole `expect` of a YAML file, or else 0."""
    step = steps[start]
    if not isinstance(step, Check) or not isinstance(step.values, Spread):
        return 0
    walk, mask = step.values.walk, step.mask
    statement = _statement(step, walk)
    if statement is None or not isinstance(walk, PartWalk):
        return int(statement is not None)
    walks = list(walk.target.walks(walk.first, walk.stop))
    if isinstance(mask, Spread) and len(walks) > 1:
        walks = [each for each in walks if picks_any(replace(mask, walk=each), each)]
    found = [
        _statement(other, each) for other, each in zip(steps[start : start + len(walks)], walks, strict=False)
    ]
    return len(walks) if found == [statement] * len(walks) else 0


def _member_at(target: Components, view: View) -> Components | None:
    """The member, or the whole target, whose components are just those of the view."""
    part = next((part for part in target.parts if part.view == view), None)
    if part is None or len(target.parts) == 1:
        return target if part else None
    if not part.name[:1].isidentifier():
        return None
    member = target.pick(part.name.replace("[]", ""), None)
    return member if len(member.parts) == 1 else None


def _is_storable(values: Values, walk: BoxWalk) -> bool:
    """Whether rounding to the format, as `expect` does by default, leaves the values as they are."""
    format = walk.target.format
    if not set(walk.channels) <= set(format.channels):
        return False
    count = len(values.items) * walk.group if isinstance(values, Cyclic) else walk.length
    items: Array = gather(values, count, walk.group)
    try:
        stored = ToChannels(format, walk.channels, rounded=True)(items, None)
    except CaseError:
        return False
    return np.array_equal(stored, items, equal_nan=stored.dtype.kind == "f")


def _with_few_digits(values: Values, walk: BoxWalk) -> Values:
    """The same texels in fewer digits, where rounding to the format restores them: 0.502 for 128 / 255."""
    if not isinstance(values, Listed) or values.items.dtype.kind != "f":
        return values
    items, round_to_format = values.items, ToChannels(walk.target.format, walk.channels, rounded=True)
    with suppress(CaseError), np.errstate(all="ignore"):
        for digits in (3, 5, 8):
            short = items.astype(np.float64).round(digits)
            if np.array_equal(round_to_format(short, None), items):
                return Listed(short)
    return values
