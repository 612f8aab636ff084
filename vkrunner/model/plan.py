"""A case after compilation: all that a device needs to run it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from spvasm.records import record
from vkrunner.model.log import PrintFormat
from vkrunner.model.matrices import MatrixShape
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import Step


class Offer(Protocol):
    """What a device offers to the planner."""

    @property
    def supported(self) -> Mapping[str, str]:
        """Each requirement that the device meets, with the extension to enable for it, or else ""."""

    @property
    def shader_limits(self) -> Mapping[str, float]:
        """Properties by their Vulkan names, such as minTexelOffset. One that is missing limits nothing."""

    @property
    def matrix_shapes(self) -> Sequence[MatrixShape] | None:
        """None if any shape will do."""

    def require(self, alternatives: Iterable[str], reason: str = "") -> set[str]:
        """What must be enabled to meet one of `alternatives`. Raises NotSupported if none can be met."""


@record(frozen=True, eq=False)
class Plan:
    programs: Mapping[Pipeline, LinkedPipeline]
    resources: Mapping[str, Resource]  # the case's, and those that its compilers made
    samplers: Mapping[str, Sampler]
    steps: tuple[Step, ...]  # each once, whether repeated or not
    print_formats: tuple[PrintFormat, ...] = ()  # of the messages in the resource `log.RESOURCE`
