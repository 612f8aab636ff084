"""Joins a block to the only one that leads to it."""

from collections import Counter
from collections.abc import Sequence

from spvasm import ir
from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule


def _only_successor(block: ir.Block) -> int | None:
    terminator = block.terminator
    return terminator.operands[0] if terminator and terminator.op == "OpBranch" and not block.merge else None


def blocks(module: EditedModule) -> Chances[str]:
    mentions = Counter(id_ for each in module.code() if each.op != "OpPhi" for id_ in module.ids(each))
    successors = [id_ for block in module.blocks() if (id_ := _only_successor(block))]
    return module.offer([id_ for id_ in successors if mentions[id_] == 1], _join)


def _join(module: EditedModule, taken: Sequence[int]) -> None:
    renamed = {}
    for function in module.parsed.functions:
        joining = {block.id: block for block in function.blocks if block.id in taken}
        function.blocks = [block for block in function.blocks if block.id not in joining]
        for block in function.blocks:
            while following := joining.pop(_only_successor(block) or 0, None):
                renamed[following.id] = block.id
                for phi in (each for each in following.instructions if each.op == "OpPhi"):
                    renamed[phi.result or 0] = phi.operands[0]  # its only value
                block.instructions[-1:] = following.instructions
    module.substitute(renamed)
