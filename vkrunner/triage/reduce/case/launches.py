"""Dispatches fewer and smaller workgroups, with fewer options."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from vkrunner.model.case import Case
from vkrunner.model.pipelines import Constant, Pipeline, Stage, SubgroupControl
from vkrunner.model.steps import Dispatch
from vkrunner.triage.reduce.chances import Chances, chances, smaller_numbers
from vkrunner.triage.reduce.edits import dispatches, with_dispatches

Triple = tuple[int, int, int]
Key = TypeVar("Key")
Item = TypeVar("Item")


def launches(case: Case) -> Chances[Case]:
    changes = [(step, simpler) for step in dispatches(case) for simpler in _simpler_dispatches(step)]
    return chances(changes, lambda taken: with_dispatches(case, lambda step: dict(taken).get(step, step)))


def _without(items: Mapping[Key, Item], unwanted: Key) -> dict[Key, Item]:
    return {key: item for key, item in items.items() if key != unwanted}


def _smaller(size: Triple) -> Iterator[Triple]:
    x, y, z = size
    yield from ((less, y, z) for less in smaller_numbers(x, least=1))
    yield from ((x, less, z) for less in smaller_numbers(y, least=1))
    yield from ((x, y, less) for less in smaller_numbers(z, least=1))


def _simpler_dispatches(step: Dispatch) -> Iterator[Dispatch]:
    yield from (replace(step, groups=groups) for groups in _smaller(step.groups))
    yield from (replace(step, pipeline=pipeline) for pipeline in _simpler_pipelines(step.pipeline))
    if isinstance(step.push, bytes):
        for words in smaller_numbers(len(step.push) // 4):
            yield replace(step, push=step.push[: 4 * words])


def _simpler_pipelines(pipeline: Pipeline) -> Iterator[Pipeline]:
    if pipeline.block:
        yield from (replace(pipeline, block=block) for block in _smaller(pipeline.block))
    yield replace(pipeline, global_offset=(0, 0, 0))
    yield from (replace(pipeline, stages=(stage,)) for stage in _simpler_stages(pipeline.stages[0]))
    # A script states each binding's kind and size, which would keep its buffer from shrinking.
    plain = {
        slot: tuple(replace(each, kind=None, size=None) for each in bound)
        for slot, bound in pipeline.bindings.items()
    }
    yield replace(pipeline, bindings=plain)
    for slot in pipeline.bindings:
        yield replace(pipeline, bindings=_without(pipeline.bindings, slot))
    for name, argument in pipeline.arguments.items():
        if isinstance(argument, Constant) and isinstance(argument.value, tuple):
            zeros = Constant((0,) * len(argument.value))
            yield replace(pipeline, arguments={**pipeline.arguments, name: zeros})
        yield replace(pipeline, arguments=_without(pipeline.arguments, name))


def _simpler_stages(stage: Stage) -> Iterator[Stage]:
    yield replace(stage, optimizations=())
    yield replace(stage, compile_options=())
    yield replace(stage, subgroup=SubgroupControl())
    for flag in stage.optimizations:
        yield replace(stage, optimizations=tuple(each for each in stage.optimizations if each != flag))
    for id_ in stage.specialization:
        yield replace(stage, specialization=_without(stage.specialization, id_))
