from contextlib import nullcontext

import numpy as np
import pytest

from vkrunner.data.formats import find_format
from vkrunner.data.values import raw
from vkrunner.errors import Location, Undefined
from vkrunner.model.case import Case
from vkrunner.model.outcome import Status
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Stage
from vkrunner.model.resources import Resource, Sampler, Shape
from vkrunner.model.steps import Capture, Dispatch

WHERE = Location("kernel.tgsi", 1, 1)


class Device:
    def __init__(self, executor):
        self.executor = executor

    @staticmethod
    def image(array, format, *size, **shape):
        """What to bind for an image that holds an array's bytes."""
        return array, Shape(find_format(format), (*size, 1, 1)[:3], len(size), **shape)

    def attempt(self, text, bind, block=1, groups=1, entry=0, **shader_options):
        """`bind` maps registers to arrays, images and samplers. Gives the outcome and the arrays after."""
        resources, samplers, arguments, arrays = {}, {}, {}, {}
        for register, given in bind.items():
            if isinstance(given, Sampler):
                samplers[register], arguments[register] = given, (Binding(sampler=register),)
                continue
            array, shape = given if isinstance(given, tuple) else (given, None)
            arrays[register], arguments[register] = array, (Binding(register),)
            resources[register] = Resource(register, array.nbytes, WHERE, raw(array.tobytes()), shape)
        shader = Shader("main", "tgsi", text, WHERE, **shader_options)
        block, groups = ((*np.atleast_1d(size).tolist(), 1, 1)[:3] for size in (block, groups))
        pipeline = Pipeline((Stage("compute", shader, str(entry)),), WHERE, {}, arguments, block)
        steps = (Dispatch(WHERE, pipeline, groups), *(Capture(WHERE, name) for name in resources))
        outcome = self.executor.run(Case(WHERE, resources, steps, (shader,), samplers))
        if outcome.status == Status.NOT_SUPPORTED:
            pytest.skip(outcome.message)
        after = outcome.buffers.items()
        return outcome, {
            name: data.view(arrays[name].dtype).reshape(arrays[name].shape) for name, data in after
        }

    def run(self, text, bind, **options):
        outcome, arrays = self.attempt(text, bind, **options)
        if outcome.undefined:
            raise Undefined(outcome.message)
        assert outcome.status == Status.PASS, outcome.message
        return arrays

    def map(self, code, *inputs, declare="", bind=None, count=None, **options):
        """Run `code` for each row of the inputs, which arrive in TEMP[1]...; gives the rows of TEMP[0].

        SV[0].x is the row's number, and IMM[1] the first immediate of `declare`.
        """
        count = count or len(inputs[0])
        numbers = range(1, len(inputs) + 1)
        text = "\n".join([
            "COMP DCL SV[0], THREAD_ID DCL SV[1], BLOCK_ID DCL SV[2], BLOCK_SIZE",
            f"DCL BUFFER[0..{len(inputs)}] DCL TEMP[0..9] DCL ADDR[0] IMM UINT32 {{16, 0, 1, 2}}",
            declare,
            *(f"MOV TEMP[{n}], IMM[0].yyyy" for n in range(10)),  # the reference leaves registers unset
            "UMAD TEMP[9].x, SV[1], SV[2], SV[0] UMUL TEMP[9].x, TEMP[9], IMM[0]",
            *(f"LOAD TEMP[{n}], BUFFER[{n}], TEMP[9]" for n in numbers),
            code,
            "STORE BUFFER[0], TEMP[9], TEMP[0] END",
        ])  # fmt: skip
        buffers = {f"BUFFER[{n}]": np.asarray(rows) for n, rows in zip(numbers, inputs, strict=True)}
        buffers["BUFFER[0]"] = np.full((count, 4), 0xDEADBEEF, np.uint32)
        block = min(count, 64)
        assert count % block == 0
        return self.run(text, buffers | (bind or {}), block=block, groups=count // block, **options)[
            "BUFFER[0]"
        ]


@pytest.fixture
def device(executor):
    return Device(executor)


@pytest.fixture
def only_drivers_define(on_reference):
    """A context for checks of what TGSI leaves undefined. The reference must report the given fault."""
    return lambda fault: pytest.raises(Undefined, match=fault) if on_reference else nullcontext()


@pytest.fixture(params=[False, True], ids=["direct", "lockstep"])
def lockstep(request):
    return request.param
