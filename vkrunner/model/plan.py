"""A case after compilation: all that a device needs to run it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from vkrunner.model.pipelines import Pipeline
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import Step


class Offer(Protocol):
    """What a device offers to the planner."""

    @property
    def supported(self) -> Mapping[str, str]:
        """Each requirement that the device meets, with the extension to enable for it, or else ""."""

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        """What must be enabled to meet one of `alternatives`. Raises NotSupported if none can be met."""


@dataclass(frozen=True, eq=False)
class Plan:
    programs: Mapping[Pipeline, LinkedPipeline]
    resources: Mapping[str, Resource]  # the case's, and those that its compilers made
    samplers: Mapping[str, Sampler]
    steps: tuple[Step, ...]  # each once, whether repeated or not
