"""Traces contents back to the lists and expressions that a YAML file gave them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from vkrunner.data.contents import ZEROS, Combined, Store, TexelStore
from vkrunner.data.sources import Spread
from vkrunner.data.targets import BoxWalk, Components, PartWalk, Target
from vkrunner.data.values import Content


def flattened(content: Content) -> Iterator[Content]:
    """The contents that it is made of, in order. Those that start from zeros begin with ZEROS."""
    if not isinstance(content, Combined):
        yield content
        return
    if content.over_zeros:
        yield ZEROS
    for each in content.contents:
        yield from flattened(each)


def statements(contents: list[Content]) -> list[Spread] | None:
    """If the contents are what YAML makes of some lists and expressions: the first values of each."""
    spreads = []
    for content in contents:
        if not isinstance(content, Store | TexelStore) or not isinstance(content.values, Spread):
            return None
        walk = content.values.walk
        if isinstance(content, Store) and not fills(walk, content.view, content.first, content.count):
            return None
        spreads.append(content.values)
    firsts = []
    for _, group in groupby(spreads, lambda spread: (spread.source, spread.walk.target)):
        first, *rest = group
        walk = first.walk
        needed = list(walk.target.walks(walk.first, walk.stop)) if isinstance(walk, PartWalk) else [walk]
        if [each.walk for each in (first, *rest)] != needed:
            return None
        firsts.append(first)
    return firsts


def fills(walk: PartWalk | BoxWalk, view: object, first: int, count: int) -> bool:
    """Whether the walk visits just these components of a view."""
    if not isinstance(walk, PartWalk):
        return False
    return (walk.part.view, walk.start_in_view, walk.length) == (view, first, count)


def whole(target: Target) -> Target:
    """The target that a member was picked from."""
    return replace(target, member="", image=None) if isinstance(target, Components) else target
