"""What every language is compiled to, and what its compiler is told."""

from collections.abc import Callable, Mapping
from dataclasses import field

import spvasm
from spvasm.records import record
from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case
from vkrunner.model.pipelines import Binding, Pipeline, Shader, Slot, Stage
from vkrunner.model.places import locate
from vkrunner.model.resources import Resource, Sampler
from vkrunner.planning.tools import Tools


@record(frozen=True)
class Target:
    """What a compiler is told about the device that will run its module."""

    # For the reference: hide none of the shader's faults, and give each instruction its OpLine.
    literal: bool = False
    supported: Mapping[str, str] = field(default_factory=dict)  # as `Offer.supported`
    tools: Tools = field(default_factory=Tools)


@record(frozen=True)
class CompiledStage:
    """A stage as SPIR-V, with the pipeline's arguments turned into plain Vulkan inputs."""

    binary: bytes
    entry: str | None
    # These are added to the bindings and the specialization that the case itself gives.
    bindings: Mapping[Slot, tuple[Binding, ...]] = field(default_factory=dict)
    specialization: Mapping[int, int | float | bytes] = field(default_factory=dict)
    push: bytes = b""
    # What the compiler made for this stage, such as a buffer for the arguments that are passed by value.
    # `bindings` refers to them by name. The planner renames them, so they cannot clash with the case's.
    resources: Mapping[str, Resource] = field(default_factory=dict)
    samplers: Mapping[str, Sampler] = field(default_factory=dict)
    # Those of `resources` through which the module reports on itself, each with its messages, one to a line.
    # The first word stays 0 if all went well, and otherwise becomes the number of a line, counted from 1.
    alarms: Mapping[str, str] = field(default_factory=dict)


# The `compile_stage` of a module in `languages/`. It is called once for each stage of each pipeline,
# so it keeps its own cache of what is costly.
Compiler = Callable[[Stage, Pipeline, Case, Target], CompiledStage]


def case_error(shader: Shader, error: spvasm.Error) -> CaseError:
    where = locate(shader, error.line, error.column)
    if error.file is not None:
        where = Location(error.file, error.line or 0, error.column or 0)
    return CaseError(error.message + error.excerpt(), where)
