"""One run of one case on the reference."""

import time
from dataclasses import replace

import numpy as np

import spvasm
from vkrunner.backends.interface import Session
from vkrunner.backends.reference.dispatch import Kernel
from vkrunner.backends.reference.resources import Resources
from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError
from vkrunner.model.outcome import Latitude, Outcome, Trace
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.settings import Settings
from vkrunner.model.steps import Capture, Clear, Copy, Dispatch, Draw, Write

# The interpreter takes a module for valid. Otherwise a missing id or a wrong type raises one of these.
_SIGNS_OF_MALFORMED_CODE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
    spvasm.Error,
)


class ReferenceSession(Session):
    follows_unwritten = True

    def __init__(
        self, plan: Plan, offer: Offer, enabled: frozenset[str], poison: int, settings: Settings
    ) -> None:
        self._plan, self._offer, self._enabled = plan, offer, enabled
        self._behaviour = settings.behaviour
        self._has_valid_modules = settings.validate_modules
        self._resources = Resources(plan, poison, settings.behaviour)
        self._trace = Trace(uses_addresses=any(each.relocations for each in plan.resources.values()))
        self._kernels: dict[Pipeline, Kernel] = {}
        self._latitudes: dict[str, Latitude] = {}
        self._deadline = time.monotonic() + settings.behaviour.seconds

    def _kernel(self, pipeline: Pipeline) -> Kernel:
        if pipeline not in self._kernels:
            program = self._plan.programs[pipeline]
            size = program.modules[0].stage.subgroup.size
            if not isinstance(size, int):
                size = int(self._offer.shader_limits[f"{size}SubgroupSize" if size else "subgroupSize"])
            kernel = Kernel(program, self._resources, size, self._behaviour, self._enabled, self._trace)
            self._kernels[pipeline] = kernel
        return self._kernels[pipeline]

    def launch(self, step: Dispatch | Draw, push: bytes) -> None:
        assert isinstance(step, Dispatch)
        try:
            # Overflow and the like are the shader's business, and are judged by SPIR-V's rules.
            with np.errstate(all="ignore"):
                self._kernel(step.pipeline).dispatch(step, push, self._deadline)
        except _SIGNS_OF_MALFORMED_CODE as error:
            if self._has_valid_modules:
                raise
            text = "this module is too malformed for the reference. Run without --no-spirv-val to learn why"
            raise CaseError(text, step.pipeline.stages[0].shader.where) from error

    def clear(self, step: Clear) -> None:
        self._resources.clear(step)

    def read(self, name: str) -> Bytes:
        resource = self._plan.resources[name]
        if resource.shape and resource.shape.samples > 1:
            raise CaseError(f"'{name}' is multisampled: resolve it, and read that", resource.where)
        return self._resources[name].bytes

    def changed(self, name: str, start: int, stop: int) -> None:
        self._resources[name].unmark(slice(start, stop))

    def write(self, step: Write) -> None:
        self._resources.write(step.resource, step.content)

    def copy(self, step: Copy) -> None:
        self._resources[step.target].assign(self._resources[step.source])

    def capture(self, step: Capture) -> Bytes:
        if self._behaviour.bounds:
            self._latitudes[step.key] = self._resources.latitude(step.resource)
        return super().capture(step)

    def is_evidence(self, name: str) -> bool:
        shape = self._plan.resources[name].shape
        return name in self._resources and not (shape and shape.samples > 1)

    def annotate(self, outcome: Outcome) -> Outcome:
        return replace(outcome, latitudes=self._latitudes, log=tuple(self._trace.log), trace=self._trace)

    def close(self) -> None:
        self._kernels.clear()
