"""The candidate that runs a random program."""

from collections import Counter
from collections.abc import Container
from random import Random
from typing import NamedTuple

import numpy as np

from vkrunner.data.contents import ZEROS
from vkrunner.data.layout import Numeric, lay_out
from vkrunner.data.scalars import SCALARS
from vkrunner.data.values import Content, Raw
from vkrunner.errors import Location
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Stage
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Capture, Dispatch
from vkrunner.triage.fuzz.palette import Palette
from vkrunner.triage.fuzz.pointers import with_variable_pointers
from vkrunner.triage.fuzz.program import RandomProgram
from vkrunner.triage.fuzz.statements import ORDER_FREE, OWN_WORDS
from vkrunner.triage.reduce.clike.source import Source
from vkrunner.triage.reduce.edits import with_source
from vkrunner.triage.reduce.lowering import Lower
from vkrunner.triage.reduce.spirv.module import module_of

_WHERE = Location("random program")
_CHECKED = ("dst", "totals", "reals")
# glslang keeps every variable in memory. These give the driver values and phis instead.
_OPTIMIZATIONS = (("--ssa-rewrite",), ("--merge-return", "--inline-entry-points-exhaustive", "--ssa-rewrite"))


class Generated(NamedTuple):
    candidate: Case
    in_glsl: Case  # the same, unless the candidate has gained variable pointers


class Generate(NamedTuple):
    """A job. For one device and equal `suspects`, the seed and the number decide the program."""

    seed: int
    number: int
    suspects: Counter[str]

    def perform(self, executor: Executor) -> Generated:
        random = Random(f"{self.seed} {self.number}")
        supported: Container[str] = executor.offer.supported
        palette = Palette(random, supported, self.suspects)
        program = RandomProgram(random, palette)
        optimizations = random.choice(_OPTIMIZATIONS) if palette.has("optimize", likelihood=0.15) else ()
        case = candidate_for(program, optimizations)
        if not palette.has("pointers", "variablePointersStorageBuffer", 0.15) or optimizations:
            return Generated(case, case)
        lowered = Lower(case).perform(executor)
        [shader] = lowered.shaders
        text = with_variable_pointers(module_of(shader).copy(), random, "variablePointers" in supported)
        return Generated(with_source(lowered, shader, text), case)


def _buffer(name: str, scalar: str, count: int, content: Content | None) -> Resource:
    return Resource(
        name, 4 * count, _WHERE, content, element=lay_out(Numeric(SCALARS[scalar]), "std430", _WHERE)
    )


def candidate_for(program: RandomProgram, optimizations: tuple[str, ...] = ()) -> Case:
    invocations = program.groups * program.local_size
    inputs = np.array(program.inputs, np.uint32)
    start = np.array(list(ORDER_FREE.values()), np.uint32)
    buffers = (
        _buffer("src", "u32", len(inputs), Raw(inputs)),
        _buffer("table", "u32", len(inputs), Raw(inputs)),
        _buffer("dst", "u32", invocations * OWN_WORDS, ZEROS),
        _buffer("totals", "u32", len(start), Raw(start)),
        _buffer("reals", "f32", invocations, ZEROS),
        _buffer("work", "u32", program.work_size // 4, None),
    )
    resources = {each.name: each for each in buffers if each.name in program.buffers}
    shader = Shader("main", "glsl", Source(program.source).tidy(), _WHERE)
    values = {id_: value.to_bytes(4, "little") for id_, value in program.specialization.items()}
    stage = Stage("compute", shader, specialization=values, optimizations=optimizations)
    bindings = {(0, binding): (Binding(name),) for name, binding in program.buffers.items()}
    push = inputs.tobytes() if program.has_push_constants else b""
    dispatch = Dispatch(_WHERE, Pipeline((stage,), _WHERE, bindings), (program.groups, 1, 1), push)
    captures = (Capture(_WHERE, name) for name in _CHECKED if name in resources)
    return Case(_WHERE, resources, (dispatch, *captures), (shader,))
