"""Changes to a case that keep its parts in agreement."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from vkrunner.data.values import Bytes, Raw
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Stage
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Capture, Clear, Copy, Dispatch, Repeat, Step, Write, each_step


def dispatches(case: Case) -> list[Dispatch]:
    return [step for step in each_step(case.steps) if isinstance(step, Dispatch)]


def pipelines(case: Case) -> list[Pipeline]:
    return list(dict.fromkeys(step.pipeline for step in dispatches(case)))


def stages(case: Case, shader: Shader) -> list[Stage]:
    return [stage for pipeline in pipelines(case) for stage in pipeline.stages if stage.shader == shader]


def with_dispatches(case: Case, change: Callable[[Dispatch], Dispatch]) -> Case:
    def changed(step: Step) -> Step:
        if isinstance(step, Repeat):
            return replace(step, steps=tuple(map(changed, step.steps)))
        return change(step) if isinstance(step, Dispatch) else step

    return pruned(replace(case, steps=tuple(map(changed, case.steps))))


def with_pipelines(case: Case, change: Callable[[Pipeline], Pipeline]) -> Case:
    changed = {pipeline: change(pipeline) for pipeline in pipelines(case)}
    return with_dispatches(case, lambda step: replace(step, pipeline=changed[step.pipeline]))


def with_stages(case: Case, shader: Shader, change: Callable[[Stage], Stage]) -> Case:
    """Changes each stage that runs this shader."""

    def changed(pipeline: Pipeline) -> Pipeline:
        [stage] = pipeline.stages
        return replace(pipeline, stages=(change(stage),)) if stage.shader == shader else pipeline

    return with_pipelines(case, changed)


def with_shader(case: Case, old: Shader, new: Shader) -> Case:
    return with_stages(case, old, lambda stage: replace(stage, shader=new))


def with_source(case: Case, shader: Shader, source: str) -> Case:
    return with_shader(case, shader, replace(shader, source=source, origins=()))


def with_resources(case: Case, *resources: Resource) -> Case:
    return replace(case, resources={**case.resources, **{each.name: each for each in resources}})


def holding(resource: Resource, data: Bytes) -> Resource:
    """A resource that had no content stays without."""
    return replace(
        resource, size=data.size, content=resource.content and Raw(np.ascontiguousarray(data).reshape(-1))
    )


def stride(buffer: Resource) -> int:
    """From one element to the next. Of a struct that ends in a runtime array, those of the array."""
    return (buffer.element.tail or buffer.element).stride if buffer.element else 4


def _bindings(pipeline: Pipeline) -> Iterator[Binding]:
    for bound in (*pipeline.bindings.values(), *pipeline.arguments.values()):
        if isinstance(bound, tuple):
            yield from bound


def _touched(step: Step) -> list[object]:
    """The names of the resources and samplers that a step works on."""
    match step:
        case Dispatch():
            return [
                step.push,
                *(step.indirect.resources if step.indirect else ()),
                *(name for each in _bindings(step.pipeline) for name in (each.resource, each.sampler)),
            ]
        case Write():
            return [step.resource]
        case Copy():
            return [step.source, step.target]
        case Clear():
            return [step.target.resource]
    return []


def _companions(case: Case, names: set[object]) -> set[str]:
    """The resources that these point to, and the mip levels of those that are images."""
    found = set()
    for name, resource in case.resources.items():
        if name in names:
            found |= {relocation.target for relocation in resource.relocations}
        if resource.level_of and not names.isdisjoint((name, resource.level_of.image)):
            found |= {name, resource.level_of.image}
    return found


def pruned(case: Case) -> Case:
    """With just the shaders, resources and samplers that its steps work on."""
    names = {name for step in each_step(case.steps) for name in _touched(step)}
    while more := _companions(case, names) - names:
        names |= more
    return replace(
        case,
        resources={name: each for name, each in case.resources.items() if name in names},
        samplers={name: each for name, each in case.samplers.items() if name in names},
        shaders=tuple(dict.fromkeys(stage.shader for each in pipelines(case) for stage in each.stages)),
        steps=tuple(step for step in case.steps if not isinstance(step, Capture) or step.resource in names),
    )
