"""Chooses the one type that each buffer has in AmberScript. `drawn` names the images that are attachments."""

from collections import defaultdict
from collections.abc import Collection

from vkrunner.casefiles.amber.writer.buffers import Form, is_writable
from vkrunner.casefiles.amber.writer.texels import texel_check
from vkrunner.casefiles.common import literals
from vkrunner.casefiles.export.colors import BYTE_STEPS, ColorBox, color_boxes, is_bytes
from vkrunner.data.formats import Format
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Copy, Draw, ExpectPixels, ExpectSimilar, ExpectValues

_FEW_PROBES = 64  # read better than a list of bytes


def _fixed_forms(plan: Plan, drawn: Collection[str]) -> dict[str, Form]:
    """Texels keep their format, and indices their type."""
    forms = {}
    as_images = set(drawn)
    as_images |= {
        step.resource
        for step in plan.steps
        if isinstance(step, ExpectPixels) and probes_for(step, plan, drawn)
    }
    as_texels: set[str] = set()
    for bound in (bound for program in plan.programs.values() for bound in program.bound):
        names = {binding.resource or "" for binding in bound.elements if bound.descriptor.image}
        (as_texels if "texel" in bound.descriptor.kind else as_images).update(names)
    for name, resource in plan.resources.items():
        if resource.format and name in as_images | as_texels:
            forms[name] = Form.of_texels(
                resource.format, resource.shape if name in as_images else None, resource.where
            )
    for step in plan.steps:
        if isinstance(step, Draw) and step.indexed and (graphics := step.pipeline.graphics):
            forms[graphics.indices or ""] = Form(SCALARS[f"u{8 * graphics.index_bytes}"])
    return forms


def probes_for(step: ExpectPixels, plan: Plan, drawn: Collection[str]) -> list[ColorBox] | None:
    """The boxes of a check that is best written as Amber's probes of colours."""
    shape = plan.resources[step.resource].shape
    if shape is None or shape.dimensions != 2 or not is_bytes(shape.format):
        return None
    if "_PACK" in shape.format.name:  # Amber's probe takes such a texel for one channel.
        return None
    boxes = color_boxes(step, shape.format)
    if not boxes or not all(_holds_for_absent_channels(box, shape.format) for box in boxes):
        return None
    is_partial = step.mask or step.channels != shape.format.channels
    return boxes if len(boxes) <= _FEW_PROBES or is_partial or step.resource in drawn else None


def _holds_for_absent_channels(box: ColorBox, format: Format) -> bool:
    """Amber does not compare a channel that the format lacks. For us it is 0, or 1 for alpha."""
    ranges = zip("rgba", (0, 0, 0, BYTE_STEPS), box.middle, box.radius, strict=True)
    return all(
        channel in format.channels or abs(constant - middle) <= radius
        for channel, constant, middle, radius in ranges
    )


def choose_forms(plan: Plan, drawn: Collection[str]) -> dict[str, Form]:
    """A buffer whose form is not fixed takes the narrowest type that it is checked as."""
    forms = _fixed_forms(plan, drawn)
    checked: dict[str, list[DType]] = defaultdict(list)
    for step in plan.steps:
        if isinstance(step, ExpectValues | ExpectSimilar):
            checked[step.resource].append(step.view.dtype)
        elif isinstance(step, ExpectPixels) and step.resource not in forms:
            checked[step.resource].append(texel_check(step, plan.resources[step.resource]).dtype)
    for step in plan.steps:  # these need both sides alike
        if isinstance(step, Copy | ExpectSimilar):
            first, second = (
                (step.source, step.target) if isinstance(step, Copy) else (step.resource, step.other)
            )
            form = forms.get(first) or forms.get(second)
            if form and plan.resources[first].size == plan.resources[second].size:
                forms = {first: form, second: form} | forms
            checked[first] += checked[second]
            checked[second] = checked[first] = list(dict.fromkeys(checked[first]))
    for name, resource in plan.resources.items():
        if name not in forms:
            data = literals.starting_bytes(resource)
            narrowest_first = sorted(checked[name], key=lambda each: each.itemsize)
            preferred = narrowest_first or literals.declared_types(resource)
            dtype = literals.fitting_type(preferred or [literals.likely_type(data)], data)
            forms[name] = Form(dtype if is_writable(data, dtype) else unsigned(dtype))
    return forms
