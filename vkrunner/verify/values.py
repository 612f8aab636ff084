"""Checks of a resource's components."""

from typing import Any

from vkrunner.data.layout import byte_positions
from vkrunner.data.scalars import gather
from vkrunner.data.values import Bytes, View, chunks
from vkrunner.errors import CaseError, Location
from vkrunner.model.outcome import Difference, Mismatch
from vkrunner.model.resources import Resource
from vkrunner.model.steps import ExpectValues
from vkrunner.verify.judge import Judge, poisoned, show


def check_range(view: View, first: int, count: int, resource: Resource, where: Location) -> None:
    if count < 1:
        raise CaseError(f"the expectation compares nothing of {resource.name}", where)
    if first < 0 or view.offset < 0 or view.end(first + count) > resource.size:
        end = view.end(first + count)
        raise CaseError(
            f"the expectation reaches byte {end} of {resource.name}, which has {resource.size}", where
        )


def _place(step: ExpectValues, index: int) -> str:
    view = step.view
    if not step.member:
        return f"[{index}] (byte {view.position(index)})" if view.offset else f"[{index}]"
    element, component = divmod(index, len(view.components))
    member = step.member if step.member.startswith("[") else f".{step.member}"
    return f"[{element}]{member}" + (f"[{component}]" if len(view.components) > 1 else "")


def verify_values(step: ExpectValues, resource: Resource, data: Bytes, evidence: bool) -> Mismatch | None:
    view, first = step.view, step.first
    check_range(view, first, step.count, resource, step.where)

    def describe(number: int, got: Any, expected: Any) -> Difference:
        return Difference(_place(step, first + number), show(got, view.dtype), show(expected, view.dtype))

    judge = Judge(step, lambda numbers: poisoned(data, byte_positions(view, first + numbers)), describe)
    for start, stop in chunks(step.count):
        judge.take(view.read(data, first + start, first + stop), step.values(start, stop), start)
    if not judge.failed:
        return None
    actual = expected = None
    if evidence:
        actual, expected = view.read(data, first, first + step.count).copy(), gather(step.values, step.count)
    message = judge.message(resource.name)
    return Mismatch(
        step.where,
        resource.name,
        message,
        tuple(judge.differences),
        actual,
        expected,
        witness=judge.witness(),
    )
