"""Tells a failed case that one of its structs does not lie as the module's block does."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from spvasm.interface import Struct as Block
from vkrunner.data.blocks import block_type
from vkrunner.data.layout import lay_out, member_name
from vkrunner.data.targets import Components
from vkrunner.errors import CaseError
from vkrunner.model.numbering import numbering
from vkrunner.model.plan import Plan
from vkrunner.model.resources import Resource

_ELEMENTS = 2  # enough to show a wrong stride


def layout_notes(plan: Plan) -> list[str]:
    notes = []
    for bound in (bound for program in plan.programs.values() for bound in program.bound):
        block = bound.descriptor.block
        for binding in bound.elements:
            if block is None or binding.resource is None or binding.start:
                continue
            with suppress(CaseError):  # a block that no struct of a case could match
                if difference := _difference(plan.resources[binding.resource], block):
                    subject = f"The offsets of {binding.resource}"
                    notes.append(f"  {subject} differ from the module's at {bound.label}: {difference}")
    return list(dict.fromkeys(notes))


def _difference(resource: Resource, block: Block) -> str | None:
    declared = numbering(resource)
    if not isinstance(declared, Components) or not declared.members():
        return None
    declared = replace(declared, elements=min(declared.elements, _ELEMENTS))
    element = lay_out(block_type(block), "scalar", None)
    in_module = dict(_members(Components(element, declared.elements if element.tail else 1)))
    # The module often wraps an array of the case's struct in a block, as in `lights[1].color`.
    unwrapped = {name[name.find("[") :]: position for name, position in in_module.items() if "[" in name}
    by_name = in_module if declared.element.tail or len(unwrapped) < len(in_module) else unwrapped | in_module
    for name, position in _members(declared):
        if by_name.get(name, position) != position:
            return (
                f"{name.lstrip('.')} is at byte {position} in the case, and at {by_name[name]} in the module"
            )
    # The names may differ, or be stripped from the module.
    walks = declared.walks(0, declared.count)
    occupied = {walk.part.view.position(number) for walk in walks for number in range(walk.length)}
    end = declared.element.buffer_size(declared.elements)
    for name, position in sorted(in_module.items(), key=lambda entry: entry[1]):
        if position < end and position not in occupied:
            return f"the module has {name.lstrip('.')} at byte {position}, where the case has no member"
    return None


def _members(target: Components) -> Iterator[tuple[str, int]]:
    """The name and the first byte of each member of each element."""
    is_one_struct = target.element.tail is not None or target.elements == 1
    for section in target.sections:
        for element in range(section.elements):
            for part in section.parts:
                first = element * len(part.view.components)
                yield member_name(part.name, element, is_one_struct), part.view.position(first)
