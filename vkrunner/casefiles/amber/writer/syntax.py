"""Pieces of AmberScript that several parts of the writer need."""

from collections.abc import Iterable

from vkrunner.model.program import Bound


def block(head: str, body: Iterable[str]) -> list[str]:
    return [head, *(f"  {line}" for line in body), "END"]


def slot_of(bound: Bound) -> str:
    return f"DESCRIPTOR_SET {bound.descriptor.set} BINDING {bound.descriptor.binding}"
