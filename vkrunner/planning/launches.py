"""Checks the numbers of a draw or of an indirect dispatch. An indirect launch is checked again as it runs."""

from collections.abc import Iterator, Mapping

from vkrunner.errors import CaseError, NotSupported
from vkrunner.model.indirect import command_size
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Dispatch, Draw, Indirect
from vkrunner.planning.draws import draw_faults
from vkrunner.planning.reach import reach_of
from vkrunner.planning.requirements import Need
from vkrunner.planning.workgroups import launch_excesses


def launch_needs(step: Dispatch | Draw) -> Iterator[Need]:
    if step.indirect and step.indirect.count_resource:
        yield Need(("drawIndirectCount",), "a count of draws in a buffer")
    if step.indirect and step.indirect.draws > 1:
        yield Need(("multiDrawIndirect",), "more than one indirect draw")


def check_launch(step: Dispatch | Draw, resources: Mapping[str, Resource], offer: Offer) -> None:
    if step.indirect:
        for fault in _indirect_faults(step.indirect, command_size(step), resources):
            raise CaseError(fault, step.where)
    elif step.groups:
        for excess in launch_excesses(step, offer.shader_limits):
            raise NotSupported(excess, step.where)
    elif isinstance(step, Draw):
        for fault in draw_faults(step, resources):
            raise CaseError(fault, step.where)


def _indirect_faults(indirect: Indirect, size: int, resources: Mapping[str, Resource]) -> Iterator[str]:
    if indirect.offset % 4 or indirect.stride % 4 or indirect.count_offset % 4:
        yield "the offsets and the stride of an indirect launch must be multiples of 4"
    if indirect.stride < size and (indirect.draws > 1 or indirect.count_resource):
        yield f"the stride is {indirect.stride}, and a command has {size} bytes"
    ends = [indirect.offset + (indirect.draws - 1) * indirect.stride + size, indirect.count_offset + 4]
    for name, end in zip(indirect.resources, ends, strict=False):
        if end > resources[name].size:
            yield f"the launch reads '{name}' up to byte {end}, and it has {resources[name].size}"


def check_command(command: Dispatch | Draw, source: str, plan: Plan, offer: Offer) -> None:
    """Check one of the launches that an indirect one has read from the resource `source`."""
    if isinstance(command, Draw) and not command.groups and not (command.count and command.instances):
        return  # it reads no vertex
    try:
        check_launch(command, plan.resources, offer)
        if isinstance(command, Draw) and command.first_instance:
            offer.require(["drawIndirectFirstInstance"], "an indirect draw with a first instance")
    except NotSupported as error:
        # Numbers that a shader wrote may be too large through a driver's bug, which must not skip the case.
        is_computed = any(source in reach_of(each, plan.resources).stored for each in plan.programs.values())
        if is_computed and command.groups:
            raise CaseError(f"by what a shader wrote to '{source}', {error.message}", command.where) from None
        raise
