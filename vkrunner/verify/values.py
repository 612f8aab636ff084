"""Checks of a resource's components."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from vkrunner.data.layout import byte_positions, component_name, member_name
from vkrunner.data.scalars import gather
from vkrunner.data.values import Array, Bytes, View, chunks
from vkrunner.errors import CaseError, Location
from vkrunner.model.memory import poisoned_units
from vkrunner.model.outcome import Difference, Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues, Step
from vkrunner.verify.judge import SHOWN, Judge, count_poisoned, show, summary


def check_range(view: View, first: int, count: int, resource: Resource, where: Location) -> None:
    if count < 1:
        raise CaseError(f"the expectation compares nothing of {resource.name}", where)
    if first < 0 or view.offset < 0 or view.end(first + count) > resource.size:
        end = view.end(first + count)
        raise CaseError(
            f"the expectation reaches byte {end} of {resource.name}, which has {resource.size}", where
        )


def _place(step: ExpectValues, resource: Resource, index: int) -> str:
    """What follows the resource's name, such as `[12]` or `[3].color.y`."""
    view = step.view
    element, component = divmod(index, len(view.components))
    is_one_struct = bool(step.member and resource.element and resource.element.tail)
    suffix = component_name(step.member_type, component)
    if step.member_type is None and len(view.components) > 1:
        if not step.member:
            return f"[{index}]"
        suffix = f"[{component}]"
    place = member_name(step.member, element, is_one_struct) + suffix
    return f"{place} (byte {view.position(index)})" if view.offset and not is_one_struct else place


def _judged(step: ExpectValues, resource: Resource, data: Bytes) -> Judge:
    view, first = step.view, step.first
    check_range(view, first, step.count, resource, step.where)

    def describe(number: int, got: Any, expected: Any) -> Difference:
        place = _place(step, resource, first + number)
        return Difference(place, show(got, view.dtype), show(expected, view.dtype))

    def poisoned(numbers: Array) -> int:
        # Finding where each value lies is slow, so first see whether there is any poison near them.
        near = data[view.position(first + numbers[0]) // 4 * 4 : view.end(first + numbers[-1] + 1) + 3]
        if not poisoned_units(near).any():
            return 0
        return count_poisoned(data, byte_positions(view, first + numbers))

    judge = Judge(step, poisoned, describe)
    for start, stop in chunks(step.count):
        judge.take(view.read(data, first + start, first + stop), step.values(start, stop), start)
    return judge


def _report(
    steps: Sequence[ExpectValues], judges: Sequence[Judge], name: str
) -> tuple[str, tuple[Difference, ...]]:
    """The message, and the first wrong values in the order in which they lie."""
    found = []
    for step, judge in zip(steps, judges, strict=True):
        has_names = step.member or (step.member_type and len(step.view.components) > 1)
        lines = judge.lines(name if has_names else "")
        for (number, line), difference in zip(lines.items(), judge.differences, strict=True):
            found.append((step.view.position(step.first + number), line, difference))
    shown = sorted(found)[:SHOWN]
    return summary(judges, name, [line for _, line, _ in shown]), tuple(each for _, _, each in shown)


def verify_values(step: ExpectValues, resource: Resource, data: Bytes, evidence: bool) -> Mismatch | None:
    judge = _judged(step, resource, data)
    if not judge.failed:
        return None
    actual = expected = None
    if evidence:
        actual = step.view.read(data, step.first, step.first + step.count).copy()
        expected = gather(step.values, step.count)
    message, differences = _report([step], [judge], resource.name)
    return Mismatch(
        step.where, resource.name, message, differences, actual, expected, witness=judge.witness()
    )


def member_checks(step: ExpectValues, steps: Iterable[Step]) -> list[ExpectValues]:
    """A check of structs is a step for each member. These are all the steps of the one that `step` is in."""

    def statement(each: Step) -> object:
        if isinstance(each, ExpectValues) and each.member:
            return each.where, each.resource, each.relation
        return None

    for key, group in groupby(steps, statement):
        siblings = [each for each in group if key and isinstance(each, ExpectValues)]
        if any(each is step for each in siblings):
            # A loop in a family can give one line several checks of the same member.
            is_one_check = len({each.member for each in siblings}) == len(siblings)
            return siblings if is_one_check else [step]
    return [step]


def with_all_members(
    mismatch: Mismatch, steps: Sequence[ExpectValues], resource: Resource, data: Bytes
) -> Mismatch:
    """The mismatch of one member, with a message that counts and lists the values of them all."""
    message, differences = _report(steps, [_judged(step, resource, data) for step in steps], resource.name)
    return replace(mismatch, message=message, differences=differences)
