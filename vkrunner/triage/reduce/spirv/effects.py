"""Removes stores, calls, barriers and atomics, and with them all that only they needed."""

from collections.abc import Sequence

from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule, has_effect


def effects(module: EditedModule) -> Chances[str]:
    positions = [
        each.position
        for block in module.blocks()
        for each in block.instructions
        if has_effect(each) and each is not block.terminator and each is not block.merge
    ]
    return module.offer(positions[::-1], _remove)


def _remove(module: EditedModule, positions: Sequence[int]) -> None:
    taken = set(positions)
    zeros = {
        each.result: module.number(each.type, 0)
        for each in module.code()
        if each.position in taken and each.result and each.type and module.type_op(each.type) != "OpTypeVoid"
    }
    module.substitute(zeros)
    module.remove_at(taken)
