"""Takes one way out of a conditional branch or a switch, and runs a loop's body just once."""

from collections.abc import Sequence
from itertools import chain

from spvasm import ir
from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule


def _successors(module: EditedModule, block: ir.Block) -> list[int]:
    ids = module.ids(block.terminator) if block.terminator else []
    return list(dict.fromkeys(id_ for id_ in ids if module.type_op(id_) == "OpLabel"))


def _is_loop(block: ir.Block) -> bool:
    return block.merge is not None and block.merge.op == "OpLoopMerge"


def _branch(target: int) -> ir.Instruction:
    return ir.Instruction("OpBranch", None, None, (target,))


def branches(module: EditedModule, way: int) -> Chances[str]:
    """`way` counts the targets from the last, which most often skips the code."""
    ways = []
    for block in module.blocks():
        targets = _successors(module, block)[::-1]
        if len(targets) > 1 and way < len(targets):
            ways.append((block.id, targets[way]))
    return module.offer(ways, _take_ways)


def _take_ways(module: EditedModule, ways: Sequence[tuple[int, int]]) -> None:
    blocks = {block.id: block for block in module.blocks()}
    for id_, target in ways:
        block = blocks[id_]
        terminator, merge = block.terminator, block.merge
        assert terminator
        if terminator.op == "OpSwitch":  # It stays, for the breaks within it.
            terminator.operands = (terminator.operands[0], target)
        else:
            gone = (terminator,) if _is_loop(block) else (terminator, merge)
            block.instructions = [*(each for each in block.instructions if each not in gone), _branch(target)]
    _repair(module)


def constructs(module: EditedModule) -> Chances[str]:
    """The loops, and the switches that have only one way left."""

    def can_go(block: ir.Block) -> bool:
        return _is_loop(block) or (block.merge is not None and len(_successors(module, block)) == 1)

    return module.offer([block.id for block in module.blocks() if can_go(block)], _dissolve)


def _dissolve(module: EditedModule, headers: Sequence[int]) -> None:
    blocks = module.blocks()
    for place, header in enumerate(blocks):
        merge = header.merge
        if header.id not in headers or merge is None:
            continue
        if merge.op == "OpLoopMerge":
            for block in blocks[place:]:
                if header.id in _successors(module, block):
                    block.instructions[-1] = _branch(merge.operands[0])
        else:
            header.instructions[-1] = _branch(_successors(module, header)[0])
        header.instructions.remove(merge)
        _mend_exits(module, blocks[place:], merge.operands[0])
    _repair(module)


def _mend_exits(module: EditedModule, blocks: list[ir.Block], merge: int) -> None:
    """The test that left a loop becomes the header of a selection."""
    for block in blocks:
        targets = _successors(module, block)
        if len(targets) == 2 and merge in targets and block.merge is None:
            block.instructions.insert(-1, ir.Instruction("OpSelectionMerge", None, None, (merge, 0)))
            return


def _repair(module: EditedModule) -> None:
    for function in module.parsed.functions:
        if function.blocks:
            _drop_unreachable(module, function)
            _mend_phis(module, function)


def _drop_unreachable(module: EditedModule, function: ir.Function) -> None:
    """A merge block or continue target that is still named stays, empty."""
    blocks = {block.id: block for block in function.blocks}
    reached, waiting = set(), [function.blocks[0].id]
    while waiting:
        if (id_ := waiting.pop()) not in reached:
            reached.add(id_)
            waiting += _successors(module, blocks[id_])
    endings = {}
    for header in reached:
        if merge := blocks[header].merge:
            endings[merge.operands[0]] = ir.Instruction("OpUnreachable", None, None, ())
            if merge.op == "OpLoopMerge":
                endings[merge.operands[1]] = _branch(header)
    for id_ in endings.keys() - reached:
        blocks[id_].instructions = [endings[id_]]
    function.blocks = [block for block in function.blocks if block.id in reached or block.id in endings]


def _mend_phis(module: EditedModule, function: ir.Function) -> None:
    """Each phi gets one value for each way into its block."""
    ways_in: dict[int, list[int]] = {block.id: [] for block in function.blocks}
    for block in function.blocks:
        for target in _successors(module, block):
            ways_in[target].append(block.id)
    gone = {id_ for id_, each in module.definitions.items() if each.position > function.header.position}
    gone -= {each.result for each in function.instructions()}
    for block in function.blocks:
        for phi in (each for each in block.instructions if each.op == "OpPhi"):
            values = {
                way: id_
                for id_, way in zip(phi.operands[::2], phi.operands[1::2], strict=True)
                if id_ not in gone
            }
            pairs = [(values.get(way) or module.number(phi.type or 0, 0), way) for way in ways_in[block.id]]
            phi.operands = tuple(chain.from_iterable(pairs))
