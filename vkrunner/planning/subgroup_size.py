"""Gives the name `subgroup_size` in expectations its value, which depends on the device."""

import math
from collections.abc import Iterator
from dataclasses import replace

from vkrunner.data.values import CHUNK, chunks, lacks_subgroup_size
from vkrunner.errors import CaseError, Location
from vkrunner.model.case import Case
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.steps import Dispatch, Draw, ExpectPixels, ExpectValues, Repeat, Step, Tolerance

_Check = ExpectValues | ExpectPixels


def _sources(step: _Check) -> Iterator[object]:
    yield from (step.values, step.mask, *step.alternatives)
    for tolerance in step.tolerances:
        yield from (tolerance.absolute, tolerance.relative, tolerance.ulp)


def _waits(step: Step) -> bool:
    return isinstance(step, _Check) and any(map(lacks_subgroup_size, _sources(step)))


def with_subgroup_sizes(case: Case, plan: Plan, offer: Offer) -> Case:
    """In each expectation, the name gets the size of the subgroups in the last launch before it."""
    if not any(map(_waits, plan.steps)):
        return case
    latest: LinkedPipeline | None = None
    compares: dict[Location, bool] = {}  # by `expect`, which gives a step for each member of a struct

    def resolved(step: Step) -> Step:
        nonlocal latest
        if isinstance(step, Repeat):
            return replace(step, steps=tuple(map(resolved, step.steps)))
        if isinstance(step, Dispatch | Draw):
            latest = plan.programs[step.pipeline]
        if not (isinstance(step, _Check) and _waits(step)):
            return step
        if latest is None:
            raise CaseError("subgroup_size has no value before the first dispatch or draw", step.where)
        step = _with_size(step, _size_in(latest, offer, step))
        compares[step.where] = compares.get(step.where, False) or _compares_any(step)
        return step

    steps = tuple(map(resolved, case.steps))
    for where, compares_any in compares.items():
        if not compares_any:
            raise CaseError("with this subgroup_size, 'where' is false for every value", where)
    return replace(case, steps=steps)


def _compares_any(step: _Check) -> bool:
    group = 1 if isinstance(step, ExpectValues) else len(step.channels)
    count = step.count if isinstance(step, ExpectValues) else math.prod(step.extent) * group
    spans = chunks(count, CHUNK // group * group)
    return step.mask is None or any(step.mask(start, stop).any() for start, stop in spans)


def _size_in(program: LinkedPipeline, offer: Offer, step: _Check) -> int:
    """What the built-in SubgroupSize holds in the stages that use subgroups, or else in all."""
    users = [each for each in program.modules if "GroupNonUniform" in " ".join(each.reflection.capabilities)]
    sizes = set()
    for module in users or program.modules:
        control = module.stage.subgroup
        if isinstance(control.size, int):
            sizes.add(control.size)
        elif control.size:
            sizes.add(int(offer.shader_limits[f"{control.size}SubgroupSize"]))
        elif control.varying or module.reflection.version >= (1, 6):
            cause = "'varying'" if control.varying else "SPIR-V 1.6"
            advice = "ask for one, as with 'subgroup: {size: max}'"
            raise CaseError(f"with {cause} the driver may choose any subgroup_size; {advice}", step.where)
        else:
            sizes.add(int(offer.shader_limits["subgroupSize"]))
    if len(sizes) > 1:
        raise CaseError("the stages of the last draw differ in their subgroup_size", step.where)
    return sizes.pop()


def _with_size(step: _Check, size: int) -> _Check:
    from vkrunner.data.sources import with_subgroup_size

    return replace(
        step,
        values=with_subgroup_size(step.values, size),
        mask=with_subgroup_size(step.mask, size),
        alternatives=tuple(with_subgroup_size(each, size) for each in step.alternatives),
        tolerances=tuple(
            Tolerance(*(with_subgroup_size(each, size) for each in (old.absolute, old.relative, old.ulp)))
            for old in step.tolerances
        ),
    )
