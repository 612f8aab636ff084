"""Whether the numbers of a type give a resource's very bytes, with its padding and its pointers."""

from dataclasses import replace

import numpy as np

from vkrunner.casefiles.common import literals
from vkrunner.data.contents import Combined, Store
from vkrunner.data.layout import byte_positions
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.data.values import Array, Bytes, Listed
from vkrunner.model.memory import initial_bytes
from vkrunner.model.resources import Resource


def has_padding(target: Target) -> bool:
    if isinstance(target, Texels):
        return False
    stored = sum(walk.length * walk.part.view.dtype.itemsize for walk in target.walks(0, target.count))
    return stored < target.element.buffer_size(target.elements)


def padding_is_zero(resource: Resource, target: Components, data: Bytes) -> bool | None:
    """Whether the padding is zero rather than poison. None if numbers of this type cannot give the bytes."""
    if len(pointer_places(resource, target)) < len(resource.relocations):
        return None
    stores = []
    for walk in target.walks(0, target.count):
        items = walk.part.view.read(data, 0, walk.length)
        if not literals.is_writable(items):
            return None
        stores.append(Store(walk.part.view, 0, walk.length, Listed(items)))
    if not has_padding(target):
        return False
    for over_zeros in (False, True):
        rebuilt = replace(resource, content=Combined(tuple(stores), over_zeros))
        if np.array_equal(data, initial_bytes(rebuilt)):
            return over_zeros
    return None


def pointer_places(resource: Resource, target: Components) -> dict[int, str]:
    """The components that hold a device address, each with the resource that it points into."""
    pointees = {relocation.offset: relocation.target for relocation in resource.relocations}
    places: dict[int, str] = {}
    if not pointees:
        return places
    for walk in target.walks(0, target.count):
        if walk.part.view.dtype == np.uint64:
            positions: Array = byte_positions(walk.part.view, np.arange(walk.length))
            numbers = walk.numbers(0, walk.length)
            for k in np.flatnonzero(np.isin(positions, list(pointees))).tolist():
                places[int(numbers[k])] = pointees[int(positions[k])]
    return places
