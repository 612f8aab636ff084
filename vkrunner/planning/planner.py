"""Turns a case into a plan for one device. docs/validation.md gives the order of the checks."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from spvasm.interface import Descriptor
from spvasm.numbers import round_up
from vkrunner.data.contents import ZEROS
from vkrunner.errors import CaseError
from vkrunner.model import log, matrices
from vkrunner.model.case import Case
from vkrunner.model.pipelines import WITH_WORKGROUPS, Binding, Pipeline, Slot
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.program import Bound, LinkedPipeline, LinkedStage
from vkrunner.model.resources import Resource
from vkrunner.model.settings import Settings
from vkrunner.model.steps import Copy, Dispatch, Draw, Write, each_step
from vkrunner.planning import descriptors, requirements
from vkrunner.planning.compiled import CompiledStage
from vkrunner.planning.preparation import Preparation
from vkrunner.planning.requirements import Need


def _least_size(descriptor: Descriptor) -> int:
    """The bytes of a block, counting the first byte of a runtime array."""
    last = descriptor.block.members[-1] if descriptor.block and descriptor.block.members else None
    is_open = last is not None and last.dimensions and not last.dimensions[0].length
    return descriptor.size + bool(is_open)


class Planner:
    """Plans one case. `literal` is as in `Target`."""

    def __init__(self, case: Case, offer: Offer, settings: Settings, literal: bool = False) -> None:
        self._case, self._offer = case, offer
        self._preparation = Preparation(case, offer, settings, literal)
        self._require = self._preparation.require
        self._prints = settings.printing and not literal  # the reference executes DebugPrintf itself
        self._resources, self._samplers = dict(case.resources), dict(case.samplers)
        self._programs: dict[Pipeline, LinkedPipeline] = {}
        self._is_robust = any("robustBufferAccess" in name for name in case.requires)
        self._has_formats = any(resource.format for resource in case.resources.values())
        # These are filled as planning goes on, so they also describe a case that it refuses.
        self.extras = self._preparation.extras
        self.modules = self._preparation.modules
        self.tools = self._preparation.tools

    def plan(self) -> Plan:
        for name in self._case.requires:
            if matrices.is_requirement(name):
                self._require([Need(("CooperativeMatrixFeaturesKHR.cooperativeMatrix",), "")])
                matrices.check_listed(name, self._offer.matrix_shapes)
            else:
                self._require([Need((name,), "")])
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
                self._preparation.check_unused(shader)
        for sampler in self._samplers.values():
            self._require(requirements.sampler_needs(sampler))
        if any(resource.relocations for resource in self._resources.values()):
            self._require([Need(("Vulkan12Features.bufferDeviceAddress",), "a device address")])
        return Plan(self._programs, self._resources, self._samplers, steps, self._preparation.print_formats)

    def _check_launch(self, step: Dispatch | Draw) -> None:
        program = self._programs[step.pipeline]
        if program.push_size and not program.push:
            given = self._resources[step.push].size if isinstance(step.push, str) else len(step.push)
            if not given:
                raise CaseError("the shader reads push constants, and none are given", step.where)
            if round_up(given, 4) < program.push_size:
                if not program.lenient:
                    message = (
                        f"the push constants are a block of {program.push_size} bytes, and {given} are given"
                    )
                    raise CaseError(message, step.where)
                from vkrunner.planning.block_bounds import check_short_push

                check_short_push(program.modules, given)
        if isinstance(step, Draw) or step.indirect:
            from vkrunner.planning.launches import check_launch, launch_needs

            self._require(launch_needs(step))
            check_launch(step, self._resources, self._offer)

    def _check_target(self, step: Copy | Write) -> None:
        target = self._resources[step.target if isinstance(step, Copy) else step.resource]
        if target.shape and target.shape.samples > 1 and not self._case.lenient:
            raise CaseError(f"'{target.name}' is multisampled: clear it, or draw to it", step.where)

    def _adopt(self, compiled: CompiledStage) -> CompiledStage:
        """Add the resources and samplers that a compiler made to the plan, under names of their own."""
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
            compiled = self._adopt(self._preparation.compile(stage, pipeline))
            modules.append(self._preparation.link(stage, compiled, pipeline))
            bindings.update(compiled.bindings)
            alarms.update(compiled.alarms)
            push = push or compiled.push
        written = modules
        if self._prints and any(b"NonSemantic.DebugPrintf" in module.binary for module in modules):
            modules = self._with_log(modules, bindings, pipeline)
        bound = descriptors.bind(modules, bindings, self._resources, pipeline.where)
        for each in bound:
            if each.descriptor.block and not self._is_robust:
                self._check_size(each, written)
        modules = [self._preparation.filtered(module, pipeline) for module in modules]
        push_size = max(module.entry.push_constant_size for module in modules)
        lenient = self._case.lenient or any(elements[0].kind for elements in pipeline.bindings.values())
        program = LinkedPipeline(
            pipeline, tuple(modules), bound, round_up(push_size, 4), push, alarms, lenient
        )
        for fault in self._faults(program):
            raise CaseError(fault, pipeline.where)
        if pipeline.graphics:
            from vkrunner.planning.draws import interface_needs
            from vkrunner.planning.workgroups import check_mesh_stages

            self._require(interface_needs(program))
            check_mesh_stages(program, self._offer.shader_limits)
        if pipeline.rays or pipeline.scenes():
            from vkrunner.planning.rays import check_rays, ray_needs

            self._require(ray_needs(pipeline))
            program = check_rays(program)
        return program

    def _check_size(self, bound: Bound, modules: list[LinkedStage]) -> None:
        sizes = [each.extent(self._resources[each.resource or ""].size) for each in bound.elements]
        if _least_size(bound.descriptor) > min(sizes):
            from vkrunner.planning.block_bounds import check_short_block

            for module in modules:
                check_short_block(module, bound, sizes)

    def _with_log(
        self, modules: list[LinkedStage], bindings: dict[Slot, tuple[Binding, ...]], pipeline: Pipeline
    ) -> list[LinkedStage]:
        """Make the modules print, and add the log to `bindings`, at the first slot that nothing has."""
        declared = (descriptor.slot for module in modules for descriptor in module.reflection.descriptors)
        taken = {*bindings, *declared}
        slot = next((0, number) for number in count() if (0, number) not in taken)
        printing = [self._preparation.printing(module, slot) for module in modules]
        if any(new is not old for new, old in zip(printing, modules, strict=True)):
            self._resources.setdefault(log.RESOURCE, Resource(log.RESOURCE, log.SIZE, pipeline.where, ZEROS))
            bindings[slot] = (Binding(log.RESOURCE),)
        return printing

    def _faults(self, program: LinkedPipeline) -> Iterator[str]:
        if program.pipeline.graphics:
            from vkrunner.planning.draws import pipeline_faults

            yield from pipeline_faults(program, self._resources)
        if program.lenient:
            return
        for stage in program.pipeline.stages:
            if stage.subgroup.varying and stage.subgroup.size:
                yield "a subgroup's size cannot be both given and varying"
            if stage.subgroup.full and stage.kind not in WITH_WORKGROUPS:
                yield "only a compute, task or mesh shader can ask for full subgroups"
        if self._has_formats:
            from vkrunner.planning.images import image_faults

            yield from image_faults(program, self._resources, self._samplers)
