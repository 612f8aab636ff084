"""The resources that a launch of a pipeline may load from and store to."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from spvasm.reflection.accesses import find_accesses
from vkrunner.model.pipelines import Graphics
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource

# With any of these, what a draw leaves in a colour attachment depends on what was there.
_KEEPING_STATE = ("blendEnable", "logicOpEnable", "colorWriteMask")

_accesses = lru_cache(maxsize=16)(find_accesses)


class Reach(NamedTuple):
    loaded: set[str]
    stored: set[str]


def reach_of(program: LinkedPipeline, resources: Mapping[str, Resource]) -> Reach:
    reach = Reach(set(), set())
    for module in program.modules:
        accesses = _accesses(module.binary)
        for bound in program.bound:
            slot = bound.descriptor.slot
            names = [binding.resource for binding in bound.elements if binding.resource]
            if slot in accesses.loaded:
                reach.loaded.update(names)
            if slot in accesses.stored and bound.descriptor.writable:
                reach.stored.update(names)
        if "PhysicalStorageBufferAddresses" in module.reflection.capabilities:
            addressed = [pointer.target for each in resources.values() for pointer in each.relocations]
            reach.loaded.update(addressed)
            reach.stored.update(addressed)
    if program.pipeline.graphics:
        _add_graphics(program.pipeline.graphics, reach)
    for name, resource in resources.items():
        if resource.level_of:
            for reached in (reach.loaded, reach.stored):
                if resource.level_of.image in reached:
                    reached.add(name)
    return reach


def _add_graphics(graphics: Graphics, reach: Reach) -> None:
    reach.stored.update(attachment.resource for attachment in graphics.attachments())
    reach.loaded.update(vertices.resource for vertices in graphics.vertex_inputs)
    if graphics.indices:
        reach.loaded.add(graphics.indices)
    if graphics.depth_stencil:
        reach.loaded.add(graphics.depth_stencil.resource)
    if graphics.resolves or any(name in graphics.state for name in _KEEPING_STATE):
        reach.loaded.update(attachment.resource for attachment in graphics.colors.values())
