"""Compiles a case into a plan: what a device lacks is found first, and then what is wrong."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Stage
from vkrunner.model.plan import Plan
from vkrunner.model.program import LinkedPipeline, LinkedStage
from vkrunner.model.steps import Copy, Dispatch, Draw, Write, each_step
from vkrunner.planning import descriptors, requirements, spirv_tools
from vkrunner.planning.compiled import CompiledStage, Target
from vkrunner.planning.environments import validation_rules
from vkrunner.planning.modules import compiler_for, link_module, reflect
from vkrunner.planning.requirements import Need
from vkrunner.planning.validation import validate


class Offer(Protocol):
    """What a device offers."""

    @property
    def supported(self) -> Mapping[str, str]: ...

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]: ...


class Planner:
    def __init__(self, case: Case, offer: Offer, validate_modules: bool) -> None:
        self._case, self._offer, self._validate_modules = case, offer, validate_modules
        self._target = Target(getattr(offer, "literal", False), offer.supported)
        self._resources, self._samplers = dict(case.resources), dict(case.samplers)
        self._programs: dict[Pipeline, LinkedPipeline] = {}
        self._accepted: set[bytes] = set()
        self._has_formats = any(resource.format for resource in case.resources.values())
        self.extras: set[str] = set()  # what the device must have enabled
        self.modules: dict[str, bytes] = {}  # all that compiled, even if planning then fails

    def plan(self) -> Plan:
        self._require(Need((name,), "") for name in self._case.requires)
        steps = tuple(each_step(self._case.steps))
        for step in steps:
            if isinstance(step, Dispatch | Draw):
                if step.pipeline not in self._programs:
                    self._programs[step.pipeline] = self._program(step.pipeline)
                self._check_launch(step)
            elif isinstance(step, Copy | Write):
                self._check_target(step)
        used = {stage.shader for pipeline in self._programs for stage in pipeline.stages}
        for shader in self._case.shaders:
            if shader not in used:
                self._check_unused(shader)
        for sampler in self._samplers.values():
            self._require(requirements.sampler_needs(sampler))
        if any(resource.relocations for resource in self._resources.values()):
            self._require([Need(("Vulkan12Features.bufferDeviceAddress",), "a device address")])
        return Plan(self._programs, self._resources, self._samplers, steps)

    def _require(self, needs: Iterable[Need]) -> None:
        for need in needs:
            self.extras |= self._offer.require(*need)

    def _compile(self, stage: Stage, pipeline: Pipeline) -> CompiledStage:
        return compiler_for(stage.shader.language)(stage, pipeline, self._case, self._target)

    def _check_unused(self, shader: Shader) -> None:
        """A script may test no more than that a shader compiles. What it would need of a device is moot."""
        if shader.language == "spirv" or (shader.language == "glsl" and shader.stage):
            stage = Stage(shader.stage or "compute", shader)
            with suppress(NotSupported):
                compiled = self._compile(stage, Pipeline((stage,), shader.where))
                if shader.stage:
                    self._accept(stage, compiled.binary)

    def _check_launch(self, step: Dispatch | Draw) -> None:
        program = self._programs[step.pipeline]
        if program.push_size and not program.push:
            given = self._resources[step.push].size if isinstance(step.push, str) else len(step.push)
            if not given:
                raise CaseError("the shader reads push constants, and none are given", step.where)
            if given + -given % 4 < program.push_size and not program.lenient:
                message = (
                    f"the push constants are a block of {program.push_size} bytes, and {given} are given"
                )
                raise CaseError(message, step.where)
        if isinstance(step, Draw):
            from vkrunner.planning.draws import draw_faults

            for fault in draw_faults(step, self._resources):
                raise CaseError(fault, step.where)

    def _check_target(self, step: Copy | Write) -> None:
        target = self._resources[step.target if isinstance(step, Copy) else step.resource]
        if target.shape and target.shape.samples > 1 and not self._case.lenient:
            raise CaseError(f"'{target.name}' is multisampled: clear it, or draw to it", step.where)

    def _accept(self, stage: Stage, binary: bytes) -> None:
        if binary in self._accepted:
            return
        name = stage.shader.name
        self.modules[f"{name}.{len(self.modules)}" if name in self.modules else name] = binary
        try:
            reflection = reflect(stage, binary)
        except CaseError:
            # The validator says better what is wrong.
            self._validate(stage, binary, (1, binary[5] if len(binary) > 5 else 0))
            raise
        self._require(requirements.declared_needs(reflection))
        self._validate(stage, binary, reflection.version)
        self._accepted.add(binary)

    def _validate(self, stage: Stage, binary: bytes, version: tuple[int, int]) -> None:
        if self._validate_modules:
            validate(stage.shader, binary, version, self._offer.supported)

    def _module(self, stage: Stage, compiled: CompiledStage, pipeline: Pipeline) -> LinkedStage:
        binary = compiled.binary
        self._accept(stage, binary)
        if stage.optimizations:
            rules = validation_rules(stage.shader, reflect(stage, binary).version)
            optimized = spirv_tools.optimize(binary, rules, stage.optimizations)
            if isinstance(optimized, str):
                raise CaseError(
                    f"shader '{stage.shader.name}' was not optimized: {optimized}", pipeline.where
                )
            self._accept(stage, binary := optimized)
        module = link_module(stage, compiled, binary, pipeline.where)
        self._require(requirements.implied_needs(module))
        if module.specialization and self._validate_modules and not self._case.lenient:
            self._validate_specialized(module, pipeline)
        return module

    def _validate_specialized(self, module: LinkedStage, pipeline: Pipeline) -> None:
        from vkrunner.planning.specialized import with_fixed_lengths

        try:
            if binary := with_fixed_lengths(module):
                self._validate(module.stage, binary, module.reflection.version)
        except CaseError as error:
            raise CaseError(f"with this specialization, {error.message}", pipeline.where) from None

    def _adopt(self, compiled: CompiledStage) -> CompiledStage:
        """Take in what a compiler made, under names that no case and no other stage has."""
        if not (compiled.resources or compiled.samplers):
            return compiled
        number = len(self._resources) + len(self._samplers)
        names = {name: f"<{name} {number}>" for name in (*compiled.resources, *compiled.samplers)}
        self._resources |= {names[n]: replace(made, name=names[n]) for n, made in compiled.resources.items()}
        self._samplers |= {names[name]: sampler for name, sampler in compiled.samplers.items()}

        def renamed(binding: Binding) -> Binding:
            resource, sampler = binding.resource, binding.sampler
            return replace(
                binding,
                resource=names[resource or ""] if resource in compiled.resources else resource,
                sampler=names[sampler or ""] if sampler in compiled.samplers else sampler,
            )

        bindings = {slot: tuple(map(renamed, elements)) for slot, elements in compiled.bindings.items()}
        return replace(
            compiled, bindings=bindings, alarms={names[n]: text for n, text in compiled.alarms.items()}
        )

    def _program(self, pipeline: Pipeline) -> LinkedPipeline:
        modules, bindings, push = [], dict(pipeline.bindings), b""
        alarms: dict[str, str] = {}
        if pipeline.graphics:
            self._require(requirements.graphics_needs(pipeline.graphics))
        for stage in pipeline.stages:
            compiled = self._adopt(self._compile(stage, pipeline))
            modules.append(self._module(stage, compiled, pipeline))
            bindings.update(compiled.bindings)
            alarms.update(compiled.alarms)
            push = push or compiled.push
        bound = descriptors.bind(modules, bindings, self._resources, pipeline.where)
        push_size = max(module.entry.push_constant_size for module in modules)
        lenient = self._case.lenient or any(elements[0].kind for elements in pipeline.bindings.values())
        program = LinkedPipeline(
            pipeline, tuple(modules), bound, push_size + -push_size % 4, push, alarms, lenient
        )
        for fault in self._faults(program):
            raise CaseError(fault, pipeline.where)
        if pipeline.graphics and not lenient:
            from vkrunner.planning.draws import draws_unsized_points

            if draws_unsized_points(program):
                self._require([Need(("maintenance5",), "a point without PointSize")])
        return program

    def _faults(self, program: LinkedPipeline) -> Iterator[str]:
        if program.pipeline.graphics:
            from vkrunner.planning.draws import pipeline_faults

            yield from pipeline_faults(program, self._resources)
        if program.lenient:
            return
        for stage in program.pipeline.stages:
            if stage.subgroup.varying and stage.subgroup.size:
                yield "a subgroup's size cannot be both given and varying"
            if stage.subgroup.full and stage.kind != "compute":
                yield "only a compute shader can ask for full subgroups"
        if self._has_formats:
            from vkrunner.planning.images import image_faults

            yield from image_faults(program, self._resources, self._samplers)
