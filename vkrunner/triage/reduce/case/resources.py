"""Makes buffers and images smaller."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from vkrunner.model.case import Case
from vkrunner.model.memory import initial_bytes
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Write, each_step
from vkrunner.triage.reduce.chances import Chances, chances, smaller_numbers
from vkrunner.triage.reduce.edits import holding, stride, with_resources


def resources(case: Case) -> Chances[Case]:
    written = {step.resource for step in each_step(case.steps) if isinstance(step, Write)}
    free = [
        each
        for each in case.resources.values()
        if each.name not in written and not (each.relocations or each.level_of)
    ]
    makers = [
        make for each in free for make in (_smaller_images(each) if each.shape else _shorter_buffers(each))
    ]
    return chances(makers, lambda taken: with_resources(case, taken[0]()))


def _shorter_buffers(buffer: Resource) -> Iterator[partial[Resource]]:
    def cut(size: int) -> Resource:
        return holding(buffer, initial_bytes(buffer)[:size])

    head = buffer.element.size if buffer.element and buffer.element.tail else 0
    for count in smaller_numbers((buffer.size - head) // stride(buffer), least=1):
        yield partial(cut, head + count * stride(buffer))


def _smaller_images(image: Resource) -> Iterator[partial[Resource]]:
    shape = image.shape
    assert shape

    def cropped(width: int, height: int) -> Resource:
        texels = initial_bytes(image).reshape(-1, shape.extent[1], shape.extent[0], shape.format.size)
        smaller = replace(shape, extent=(width, height, shape.extent[2]))
        return replace(holding(image, texels[:, :height, :width]), shape=smaller)

    width, height, _ = shape.extent
    if shape.levels == shape.samples == 1:
        yield from (partial(cropped, less, height) for less in smaller_numbers(width, least=1))
        yield from (partial(cropped, width, less) for less in smaller_numbers(height, least=1))
