"""How a resource's values are typed and numbered, for whatever shows, writes or expects all of them."""

import math

import numpy as np

from vkrunner.data.layout import Element, Numeric, lay_out
from vkrunner.data.scalars import DType
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.model.resources import Resource


def numbering(resource: Resource) -> Target:
    """By the type that it was declared with, else as texels, else as unsigned words."""
    if resource.element and resource.element.capacity(resource.size) > 0:
        return as_components(resource, resource.element)
    word = np.dtype(f"u{math.gcd(resource.size, 4)}")
    return texels_of(resource) or as_scalars(resource, word)


def texels_of(resource: Resource) -> Texels | None:
    if resource.shape:
        return Texels(resource.shape.format, resource.shape.box)
    format = resource.texel_format
    return Texels(format, (resource.size // format.size, 1, 1)) if format else None


def as_scalars(resource: Resource, dtype: DType) -> Components:
    return as_components(resource, lay_out(Numeric(dtype), "std430", None))


def as_components(resource: Resource, element: Element, offset: int = 0) -> Components:
    """Its bytes from `offset` as an array of a type."""
    is_one_part = len(element.parts) == 1 and not element.tail
    image = texels_of(resource) if resource.shape and is_one_part else None
    return Components(element, element.capacity(resource.size - offset), offset, image=image)
