"""Removes the functions, instructions, variables, constants and types that nothing needs."""

from collections.abc import Sequence

from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.spirv.module import EditedModule


def unused(module: EditedModule) -> Chances[str]:
    idle = module.unused()

    def apply(taken: Sequence[int]) -> str:
        copy = module.copy()
        copy.sweep(spared=idle.difference(taken))
        return copy.text()

    return chances([id_ for id_ in reversed(module.definitions) if id_ in idle], apply)
