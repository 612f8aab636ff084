"""Pads a plan's buffers for the modules that need whole words, to write them out as plain SPIR-V."""

from dataclasses import replace

import numpy as np

from spvasm.numbers import round_up
from vkrunner.data.values import Raw
from vkrunner.model.memory import initial_bytes
from vkrunner.model.pipelines import Binding
from vkrunner.model.plan import Plan
from vkrunner.model.program import Bound
from vkrunner.model.resources import Resource


def in_whole_words(plan: Plan) -> Plan:
    """See `LinkedPipeline.takes_whole_words`. A module still checks its stores against the true sizes."""
    programs, resources = dict(plan.programs), dict(plan.resources)
    for pipeline, program in plan.programs.items():
        if program.takes_whole_words:
            programs[pipeline] = replace(program, bound=tuple(map(_with_padded_ranges, program.bound)))
            buffers = (each for bound in program.bound if bound.descriptor.block for each in bound.elements)
            for name in {binding.resource or "" for binding in buffers}:
                resources[name] = _padded(resources[name])
    return replace(plan, programs=programs, resources=resources)


def _with_padded_ranges(bound: Bound) -> Bound:
    def padded(binding: Binding) -> Binding:
        return replace(binding, size=binding.size and round_up(binding.size, 4))

    return bound._replace(elements=tuple(map(padded, bound.elements)))


def _padded(buffer: Resource) -> Resource:
    if buffer.size % 4 == 0 or buffer.shape:
        return buffer
    content = buffer.content and Raw(np.pad(initial_bytes(buffer), (0, -buffer.size % 4)))
    return replace(buffer, size=round_up(buffer.size, 4), content=content)
