"""The arrays that a failure leaves. Each is in the order that `equals: {file: ...}` takes."""

from contextlib import suppress

import numpy as np

from vkrunner.data.scalars import DType, gather
from vkrunner.data.sources import Spread
from vkrunner.data.targets import Components, PartWalk
from vkrunner.data.values import Array, Bytes
from vkrunner.errors import Error
from vkrunner.model.case import Case
from vkrunner.model.outcome import Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues, each_step


def _common_type(walks: list[PartWalk]) -> DType:
    """One that holds the values of every member exactly."""
    dtypes = [walk.part.view.dtype for walk in walks]
    common = np.result_type(*dtypes)
    has_long_integers = any(dtype.kind != "f" and dtype.itemsize == 8 for dtype in dtypes)
    return np.dtype(np.longdouble) if common.kind == "f" and has_long_integers else common


def _joined(walks: list[PartWalk], members: list[Array]) -> Array:
    """Each member's values, put in the order of the struct's components."""
    if len(walks) == 1:
        return members[0]
    joined = np.zeros(walks[0].stop - walks[0].first, _common_type(walks))
    for walk, values in zip(walks, members, strict=True):
        with np.errstate(all="ignore"):
            joined[walk.places(0, walk.length)] = values
    return joined


def _read(walks: list[PartWalk], data: Bytes) -> list[Array]:
    return [each.part.view.read(data, each.start_in_view, each.start_in_view + each.length) for each in walks]


def resource_values(resource: Resource, data: Bytes, case: Case) -> Array:
    """All of a resource, in the type that it was declared with, or else checked as."""
    element, format = resource.element, resource.format
    if element and (count := element.capacity(len(data))) > 0:
        target = Components(element, count)
        walks = list(target.walks(0, target.count))
        return _joined(walks, _read(walks, data))
    if format and len(data) % format.size == 0:
        with suppress(Error):
            return format.decode(data).astype(format.compact_dtype, copy=False)
    for step in _value_checks(case, resource.name):
        if len(data) % step.view.dtype.itemsize == 0:
            return data.view(step.view.dtype)
    return data


def _value_checks(case: Case, name: str) -> list[ExpectValues]:
    return [
        step for step in each_step(case.steps) if isinstance(step, ExpectValues) and step.resource == name
    ]


def checked_values(mismatch: Mismatch, data: Bytes | None, case: Case) -> dict[str, Array | None]:
    """What a failed check expected and got. `data` is its resource at the case's first mismatch.

    A struct is checked a member at a time, so a mismatch has the values of one member. They are joined
    with those of the other members that the same expectation covers, if `data` has not changed since.
    """
    steps, walks = [], []
    for step in _value_checks(case, mismatch.resource):
        values = step.values
        if step.where == mismatch.where and isinstance(values, Spread) and isinstance(values.walk, PartWalk):
            steps.append(step)
            walks.append(values.walk)
    is_whole = len(walks) > 1 and walks == list(walks[0].target.walks(walks[0].first, walks[0].stop))
    if is_whole and data is not None and mismatch.actual is not None:
        members = _read(walks, data)
        if any(np.array_equal(member, mismatch.actual, equal_nan=True) for member in members):
            expected = [gather(step.values, step.count) for step in steps]
            return {"expected": _joined(walks, expected), "actual": _joined(walks, members)}
    return {"expected": mismatch.expected, "actual": mismatch.actual}
