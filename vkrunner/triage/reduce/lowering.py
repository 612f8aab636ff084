"""Puts a shader's module in the place of its source, for `--spirv`."""

import re
from dataclasses import replace
from typing import NamedTuple

from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Stage
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Dispatch
from vkrunner.model.whole_words import in_whole_words
from vkrunner.planning.planner import Planner
from vkrunner.triage.reduce.edits import with_dispatches
from vkrunner.triage.reduce.spirv.module import EditedModule


class Lower(NamedTuple):
    """A job. Its value is the case as the driver gets it, with each module as assembly."""

    case: Case

    def perform(self, executor: Executor) -> Case:
        settings = replace(executor.settings, module_filter=(), printing=False)
        plan = in_whole_words(Planner(self.case, executor.offer, settings).plan())
        names = {name: _plain_name(name) for name in (*plan.resources, *plan.samplers)}
        resources = {names[name]: replace(each, name=names[name]) for name, each in plan.resources.items()}
        samplers = {names[name]: each for name, each in plan.samplers.items()}
        shaders: dict[bytes, Shader] = {}

        def lowered(step: Dispatch) -> Dispatch:
            if step.pipeline.stages[0].shader.language == "spirv":
                return step
            push = plan.programs[step.pipeline].push or step.push
            return replace(step, pipeline=_pipeline(plan, step.pipeline, shaders), push=push)

        return with_dispatches(replace(self.case, resources=resources, samplers=samplers), lowered)


def _plain_name(name: str) -> str:
    """The planner calls what a compiler made `<arguments 3>`."""
    return re.sub(r"\W+", "_", name).strip("_") if name.startswith("<") else name


def _pipeline(plan: Plan, pipeline: Pipeline, shaders: dict[bytes, Shader]) -> Pipeline:
    program = plan.programs[pipeline]
    [module] = program.modules
    if module.binary not in shaders:
        source = module.stage.shader
        is_taken = any(each.name == source.name for each in shaders.values())
        name = f"{source.name}_{len(shaders)}" if is_taken else source.name
        shaders[module.binary] = Shader(name, "spirv", EditedModule(module.binary, {}).text(), source.where)
    entry = module.entry.name if module.entry.name != "main" else None
    stage = Stage(
        "compute", shaders[module.binary], entry, dict(module.specialization), subgroup=module.stage.subgroup
    )
    bindings = {
        (each.descriptor.set, each.descriptor.binding): tuple(map(_renamed, each.elements))
        for each in program.bound
    }
    return Pipeline((stage,), pipeline.where, bindings)


def _renamed(binding: Binding) -> Binding:
    resource, sampler = binding.resource, binding.sampler
    return replace(
        binding, resource=resource and _plain_name(resource), sampler=sampler and _plain_name(sampler)
    )
