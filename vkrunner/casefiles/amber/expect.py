"""EXPECT."""

from dataclasses import replace
from typing import Literal

import numpy as np

from vkrunner.casefiles.amber.script import Buffer, Script
from vkrunner.casefiles.amber.spelling import AMBER_RELATIONS
from vkrunner.casefiles.common.data import AMBER_EPSILON, expect_values
from vkrunner.casefiles.common.drawing import AMBER_COLOR_TOLERANCE, expect_color, read_extent
from vkrunner.casefiles.common.line import Line
from vkrunner.data.scalars import unsigned
from vkrunner.data.values import View
from vkrunner.errors import NotSupported
from vkrunner.model.steps import ExpectSimilar, Step, Tolerance

_METRICS: dict[str, Literal["equal", "rmse", "histogram_emd"]] = {
    "EQ_BUFFER": "equal",
    "RMSE_BUFFER": "rmse",
    "EQ_HISTOGRAM_EMD_BUFFER": "histogram_emd",
}
_BYTES = View.packed(np.dtype(np.uint8))


def expect(script: Script, line: Line) -> list[Step]:
    buffer = line.lookup("buffer", script.buffers)
    buffer.require_size(line.where)
    how = line.choice("kind of comparison", ("IDX", *_METRICS))
    if how in _METRICS:
        return [_expect_similar(script, line, buffer, how)]
    index = line.integer("the index", 0, (1 << 63) - 1)
    if line.peek()[:1].isdigit():
        return [_expect_pixels(line, buffer, index)]
    return _expect_values(line, buffer, index)


def _by_component(given: list[Tolerance], default: Tolerance) -> list[Tolerance]:
    """A single tolerance is for every component. Several are one each, and the others get `default`."""
    return given if len(given) == 1 else [*given, *[default] * (5 - len(given))]


def _expect_values(line: Line, buffer: Buffer, offset: int) -> list[Step]:
    given = line.tolerances(*AMBER_RELATIONS) if line.accept("TOLERANCE") else []
    relation = line.lookup("comparator", AMBER_RELATIONS)
    if given and relation != "==":
        line.fail("only EQ takes a TOLERANCE")
    if offset % buffer.kind.stride:
        line.fail(
            f"IDX counts bytes, and {offset} is not a multiple of the {buffer.kind.stride} of an element"
        )
    if given:
        tolerances = _by_component(given, AMBER_EPSILON), _by_component(given, Tolerance())
    else:
        tolerances = [AMBER_EPSILON] if relation in ("==", "!=") else [], []
    return [*expect_values(line, buffer.name, buffer.kind, offset, relation, *tolerances)]


def _expect_pixels(line: Line, buffer: Buffer, x: int) -> Step:
    y = line.integer("y")
    line.expect("SIZE")
    box = x, y, read_extent(line, "the width"), read_extent(line, "the height")
    channels = line.lookup("comparator", {"EQ_RGB": 3, "EQ_RGBA": 4})
    color = [line.integer("a colour value", 0, 255) / 255 for _ in range(channels)]
    given = line.tolerances() if line.accept("TOLERANCE") else [AMBER_COLOR_TOLERANCE]
    if len(given) > channels:
        line.fail("EQ_RGB takes at most three tolerances")
    format, tolerances = buffer.format(line.where), _by_component(given, AMBER_COLOR_TOLERANCE)
    if format.size != buffer.kind.stride:
        line.fail(f"{buffer.name} is not an image")
    return expect_color(line, buffer.name, format, box, color, tolerances, stored_only=True)


def _expect_similar(script: Script, line: Line, buffer: Buffer, how: str) -> Step:
    other = line.lookup("buffer", script.buffers)
    if (buffer.kind.element, buffer.kind.format) != (other.kind.element, other.kind.format):
        line.fail(f"{buffer.name} and {other.name} differ in type")
    if buffer.count != other.count:
        line.fail(f"{buffer.name} has {buffer.count} elements, and {other.name} has {other.count}")
    if buffer.extent and other.extent and buffer.extent != other.extent:
        line.fail(f"{buffer.name} and {other.name} differ in width or height")
    view, count = _one_view(buffer), buffer.count * buffer.kind.width
    if how == "EQ_BUFFER":
        if view is None or count * view.dtype.itemsize < buffer.size:  # padding counts too
            view, count = _BYTES, buffer.size
        bits = replace(view, dtype=unsigned(view.dtype)) if view.dtype.kind == "f" else view
        return ExpectSimilar(line.where, buffer.name, other.name, "equal", bits, count)
    if view is None:
        raise NotSupported(f"vkrunner has no {how} for elements that mix scalar types", line.where)
    if _METRICS[how] == "histogram_emd" and (view.dtype, buffer.kind.width) != (_BYTES.dtype, 4):
        line.fail(f"{how} needs four channels of 8 unsigned bits")
    line.expect("TOLERANCE")
    limit = line.real("the tolerance")
    if limit < 0:
        line.fail("the tolerance cannot be negative")
    return ExpectSimilar(line.where, buffer.name, other.name, _METRICS[how], view, count, limit)


def _one_view(buffer: Buffer) -> View | None:
    """All the components, if they have one type."""
    views = [part.view for part in buffer.kind.element.parts]
    if len({view.dtype for view in views}) > 1:
        return None
    return View(
        views[0].dtype, buffer.kind.stride, tuple(place for view in views for place in view.components)
    )
