"""Hands an expectation to the check for its kind. The rarer kinds are imported when they are met."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from vkrunner.data.values import Bytes, Listed
from vkrunner.model.outcome import Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Expectation, ExpectPixels, ExpectValues
from vkrunner.verify.values import verify_values


def verify(
    step: Expectation, resources: Mapping[str, Resource], read: Callable[[str], Bytes], evidence: bool
) -> Mismatch | None:
    """What is wrong, if anything. With `evidence` it comes with the values, and for images with pictures.

    Raises CaseError for an expectation that compares nothing or reaches outside its resource.
    """
    resource = resources[step.resource]
    data = read(step.resource)[: resource.size]
    if isinstance(step, ExpectValues):
        return verify_values(step, resource, data, evidence)
    if isinstance(step, ExpectPixels):
        from vkrunner.verify.pixels import verify_pixels

        return verify_pixels(step, resource, data, evidence)
    from vkrunner.verify.similar import verify_similar

    other = resources[step.other]
    return verify_similar(step, (resource, other), (data, read(step.other)[: other.size]), evidence)


def changes_between(step: Expectation, resource: Resource, before: Bytes, after: Bytes) -> Mismatch | None:
    """The values that an expectation compares in `resource`, where `after` differs from `before`."""
    if isinstance(step, ExpectPixels):
        from vkrunner.verify.pixels import texel_values, verify_pixels

        texels = Listed(texel_values(step, resource, before))
        same_texels = replace(step, values=texels, relation="==", tolerances=(), alternatives=())
        return verify_pixels(same_texels, resource, after, evidence=False)
    first = step.first if isinstance(step, ExpectValues) else 0
    values = Listed(step.view.read(before, first, first + step.count))
    if isinstance(step, ExpectValues):
        same = replace(step, values=values, relation="==", tolerances=(), alternatives=())
    else:
        same = ExpectValues(step.where, resource.name, step.view, 0, step.count, values)
    return verify_values(same, resource, after, evidence=False)
