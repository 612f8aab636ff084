"""A case after compilation: all that a device needs to run it."""

from collections.abc import Mapping
from dataclasses import dataclass

from vkrunner.model.pipelines import Pipeline
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import Step


@dataclass(frozen=True, eq=False)
class Plan:
    programs: Mapping[Pipeline, LinkedPipeline]
    resources: Mapping[str, Resource]  # the case's, and those that its compilers made
    samplers: Mapping[str, Sampler]
    steps: tuple[Step, ...]  # each once, whether repeated or not
