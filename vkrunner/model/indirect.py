"""The commands that an indirect dispatch or draw reads from its buffer."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from vkrunner.data.values import POISON, Bytes
from vkrunner.errors import CaseError
from vkrunner.model.memory import OTHER_POISON
from vkrunner.model.steps import Dispatch, Draw

GROUPS_SIZE = 12  # of VkDispatchIndirectCommand, and of VkDrawMeshTasksIndirectCommandEXT
DRAW_SIZE, INDEXED_DRAW_SIZE = 16, 20  # of VkDrawIndirectCommand and VkDrawIndexedIndirectCommand


def command_size(step: Dispatch | Draw) -> int:
    if isinstance(step, Dispatch) or step.groups:
        return GROUPS_SIZE
    return INDEXED_DRAW_SIZE if step.indexed else DRAW_SIZE


def direct_launches(step: Dispatch | Draw, read: Callable[[str], Bytes]) -> list[Dispatch | Draw]:
    """The launches that an indirect one stands for, as its buffers are now."""
    indirect = step.indirect
    assert indirect is not None

    def words(name: str, offset: int, size: int) -> list[int]:
        found: list[int] = read(name)[offset : offset + size].view(np.uint32).tolist()
        if POISON in found or OTHER_POISON in found:
            raise CaseError(
                f"the launch reads byte {offset} of '{name}', which nothing has written", step.where
            )
        return found

    count = indirect.draws
    if indirect.count_resource:
        count = min(count, *words(indirect.count_resource, indirect.count_offset, 4))
    offsets = (indirect.offset + number * indirect.stride for number in range(count))
    return [_with_command(step, words(indirect.resource, at, command_size(step))) for at in offsets]


def _with_command(step: Dispatch | Draw, words: list[int]) -> Dispatch | Draw:
    if isinstance(step, Dispatch) or step.groups:
        x, y, z = words
        return replace(step, groups=(x, y, z), indirect=None)
    count, instances, first, *_, first_instance = words
    vertex_offset = int(np.uint32(words[3]).view(np.int32)) if step.indexed else 0
    return replace(
        step,
        count=count,
        instances=instances,
        first=first,
        first_instance=first_instance,
        vertex_offset=vertex_offset,
        indirect=None,
    )
