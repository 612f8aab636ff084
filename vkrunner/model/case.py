"""A case, whichever format it came from."""

from collections.abc import Mapping
from dataclasses import field

from spvasm.records import record
from vkrunner.errors import Location
from vkrunner.model.pipelines import Shader
from vkrunner.model.resources import Resource, Sampler
from vkrunner.model.steps import Step


@record(frozen=True)
class Case:
    """Plain data, down to its values: it can be pickled, compared, and edited with `dataclasses.replace`."""

    where: Location
    resources: Mapping[str, Resource]
    steps: tuple[Step, ...]
    shaders: tuple[Shader, ...] = ()  # all that it declares: a broken one is an error even if unused
    samplers: Mapping[str, Sampler] = field(default_factory=dict)
    # Each passes `vkrunner.registry.lookup.check_requirement`. What the modules imply is not listed.
    requires: tuple[str, ...] = ()
    description: str = ""
    # Its format's own runner lets through what Vulkan leaves undefined, and scripts rely on that.
    lenient: bool = False
