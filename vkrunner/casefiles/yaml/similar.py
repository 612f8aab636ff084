"""An `expect` with `same_as`, which compares two resources."""

from dataclasses import replace
from typing import Literal

import numpy as np

from vkrunner.casefiles.yaml.catalog import Declared
from vkrunner.casefiles.yaml.keys import MARGINS, METRICS, RELATIONS
from vkrunner.casefiles.yaml.nodes import Node, refuse
from vkrunner.casefiles.yaml.numbers import real
from vkrunner.casefiles.yaml.pipelines import Context
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.data.values import View
from vkrunner.model.steps import ExpectSimilar, Tolerance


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


def _other(context: Context, fields: dict[str, Node], declared: Declared, target: Target) -> Declared:
    """The resource that `same_as` names. It is read at the same places as the first."""
    node = fields["same_as"]
    other, member = context.find_readable(node)
    if member and not (isinstance(target, Components) and member == target.member):
        raise node.error(f"same_as compares the same part of two resources, so 'of' must name '{member}' too")
    if other is declared and not context.lenient:
        raise node.error(f"{other.name} is always the same as itself")
    is_alike = outline(other.texels or other.target) == outline(declared.texels or declared.target)
    if other.size != declared.size or not (is_alike or "type" in fields):
        raise node.error(f"{declared.name} and {other.name} differ in size or type")
    return other


def same_as(
    context: Context, fields: dict[str, Node], declared: Declared, target: Target
) -> list[ExpectSimilar]:
    """`declared` and `target` are what the key `of` picks."""
    node = fields["same_as"]
    refuse(fields, " ".join([*RELATIONS, "where at count size channels rounded"]), "cannot go with same_as")
    other = _other(context, fields, declared, target)
    metrics = [metric for metric in METRICS if metric in fields]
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
    return checks or equal
