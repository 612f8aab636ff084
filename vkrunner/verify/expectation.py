"""Hands an expectation to the check for its kind."""

from collections.abc import Callable, Mapping

from vkrunner.data.values import Bytes
from vkrunner.model.outcome import Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Expectation, ExpectPixels, ExpectValues
from vkrunner.verify.pixels import verify_pixels
from vkrunner.verify.similar import verify_similar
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
        return verify_pixels(step, resource, data, evidence)
    other = resources[step.other]
    return verify_similar(step, (resource, other), (data, read(step.other)[: other.size]), evidence)
