"""Lets spirv-opt do what it does well: inline calls, and turn variables into values."""

from collections.abc import Sequence

from vkrunner.planning.environments import validation_rules
from vkrunner.planning.spirv_tools import optimize
from vkrunner.planning.tools import Tools
from vkrunner.triage.reduce.chances import Chances, chances
from vkrunner.triage.reduce.spirv.module import EditedModule

_INLINE = "--merge-return --inline-entry-points-exhaustive --eliminate-dead-functions"
_TO_VALUES = "--private-to-local --scalar-replacement --convert-local-access-chains --ssa-rewrite"
_CLEAN = "--eliminate-dead-code-aggressive"
_RECIPES = (
    f"{_INLINE} {_TO_VALUES} {_CLEAN}",
    f"{_TO_VALUES} {_CLEAN}",
    f"--ssa-rewrite {_CLEAN}",
    f"--eliminate-local-single-block --eliminate-local-single-store {_CLEAN}",
    f"{_INLINE} {_CLEAN}",
    "--freeze-spec-const --fold-spec-const-op-composite",
    f"--simplify-instructions --redundancy-elimination {_CLEAN}",
    "--eliminate-dead-members",
    "--eliminate-dead-branches --merge-blocks",
    f"--if-conversion {_CLEAN} --merge-blocks",
)


def optimizer(module: EditedModule) -> Chances[str]:
    """A result counts only if it is shorter."""

    def apply(recipes: Sequence[str]) -> str:
        binary = optimize(module.binary, validation_rules(module.binary), tuple(recipes[0].split()), Tools())
        if isinstance(binary, str):
            return module.text()
        result = EditedModule(binary, module.names)
        result.sweep()
        return min(module.text(), result.text(), key=lambda text: text.count("\n"))

    return chances(_RECIPES, apply)
