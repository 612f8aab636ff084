"""A check of what a shader sees, as a check of the codes in memory."""

from dataclasses import replace

import numpy as np

from vkrunner.casefiles.common.data import format_type
from vkrunner.casefiles.export.checks import Check, evaluated
from vkrunner.data.channels import Field
from vkrunner.data.compare import Margins
from vkrunner.data.formats import Format
from vkrunner.data.values import Array, Listed, View
from vkrunner.errors import NotSupported
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectPixels, ExpectValues

_ROUNDING = 1e-6  # relative


def texel_check(step: ExpectPixels, resource: Resource) -> Check:
    format = resource.format
    assert format is not None
    if format.channels == "ds":  # It puts all the stencil values after all the depths.
        raise NotSupported(f"Amber cannot compare the texels of {format.name}", step.where)
    starts, width = _texel_starts(step, resource, format), len(step.channels)
    count = len(starts) * width
    values = evaluated(step.values, count).reshape(-1, width)
    fields = [field for field in map(format.field, step.channels) if field]
    if len(fields) < width or not (format.field("e") or _are_stored(values, fields, step)):
        raise NotSupported(f"AmberScript can expect only values that {format.name} holds", step.where)
    if len({field.storage for field in fields}) > 1 or not all(field.is_whole for field in fields):
        return _packed(step, format, starts, values)
    codes = np.stack([field.encode(values[:, k]).astype(field.storage) for k, field in enumerate(fields)], 1)
    view, expected = View.packed(codes.dtype), Listed(codes.ravel())
    flat = ExpectValues(
        step.where,
        step.resource,
        view,
        0,
        count,
        expected,
        step.relation,
        step.tolerances,
        alternatives=step.alternatives,
    )
    check = Check.of(flat)
    if check.has_margin and format.numeric == "SRGB":
        raise NotSupported("AmberScript has no tolerance for the linear values of sRGB texels", step.where)
    absolute, relative, ulp = check.margins
    positions = (starts[:, None] + [field.offset // 8 for field in fields]).ravel()
    check = replace(check, positions=positions, margins=Margins(absolute * fields[0].scale, relative, ulp))
    check = check.masked(step.mask)
    return check.select(np.argsort(check.positions))


def _are_stored(values: Array, fields: list[Field], step: ExpectPixels) -> bool:
    """Whether each channel has a code for its values. Beside a tolerance, a float's rounding is no matter."""
    slack = _ROUNDING if step.tolerances else 0
    return all(
        np.allclose(field.decode(field.encode(column)), column, rtol=slack, atol=0, equal_nan=True)
        for field, column in zip(fields, values.T, strict=True)
    )


def _texel_starts(step: ExpectPixels, resource: Resource, format: Format) -> Array:
    width, height, _ = resource.shape.extent if resource.shape else (resource.size // format.size, 1, 1)
    z, y, x = np.indices(step.extent[::-1]) + np.reshape(step.origin[::-1], (3, 1, 1, 1))
    return np.asarray(((z * height + y) * width + x).ravel() * format.size)


def _packed(step: ExpectPixels, format: Format, starts: Array, values: Array) -> Check:
    """Channels that share a word can only be compared together, and exactly."""
    is_plain = step.relation == "==" and not (step.tolerances or step.mask or step.alternatives)
    is_full = (
        step.channels == format.channels and sum(field.bits for field in format.fields) == 8 * format.size
    )
    if not (is_plain and is_full) or format.field("e") or np.isnan(values).any():
        raise NotSupported(f"AmberScript can only compare whole texels of {format.name}, exactly", step.where)
    dtype = format_type(format).element.parts[0].view.dtype
    positions = (starts[:, None] + np.arange(0, format.size, dtype.itemsize)).ravel()
    return Check(step.where, step.resource, dtype, positions, format.encode(values).view(dtype))
