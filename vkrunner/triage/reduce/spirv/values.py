"""Uses a constant, an operand or an earlier value in place of an instruction's result."""

from collections import defaultdict
from collections.abc import Sequence

from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule

_PLAIN_TYPES = frozenset(
    f"OpType{name}" for name in ("Bool", "Int", "Float", "Vector", "Matrix", "Array", "Struct")
)
_EARLIER = 2  # values that are tried for each result


def constants(module: EditedModule, value: int) -> Chances[str]:
    def replace(copy: EditedModule, results: Sequence[int]) -> None:
        copy.substitute({id_: copy.number(copy.definitions[id_].type or 0, value) for id_ in results})

    types = _PLAIN_TYPES if value == 0 else {"OpTypeBool", "OpTypeInt"}
    return module.offer(
        [each.result for each in module.code() if each.result and module.type_op(each.type) in types], replace
    )


def _substitute(module: EditedModule, pairs: Sequence[tuple[int, int]]) -> None:
    module.substitute(dict(reversed(pairs)))


def operands(module: EditedModule) -> Chances[str]:
    """Also the operands' operands, to get past a pair of conversions."""
    pairs = []
    for each in module.code():
        if each.result and each.type and module.type_op(each.type) != "OpTypeVoid":
            near = [module.definitions[id_] for id_ in module.ids(each)]
            far = [
                module.definitions[id_] for one in near if one.type != each.type for id_ in module.ids(one)
            ]
            ids = [one.result for one in near + far if one.type == each.type and one.op != "OpFunction"]
            pairs += [(each.result, id_) for id_ in dict.fromkeys(ids) if id_ and id_ != each.result]
    return module.offer(pairs, _substitute)


def earlier_values(module: EditedModule) -> Chances[str]:
    """The last values of the same type in its block, or else in its function's first block."""
    pairs = []
    for function in module.parsed.functions:
        in_first_block: dict[int, list[int]] = defaultdict(list)
        for block in function.blocks:
            by_type = in_first_block if block is function.blocks[0] else defaultdict(list)
            for each in block.instructions:
                if each.result and each.type and module.type_op(each.type) != "OpTypeVoid":
                    known = by_type[each.type] or in_first_block[each.type]
                    pairs += [(each.result, id_) for id_ in known[-_EARLIER:]]
                    by_type[each.type].append(each.result)
    return module.offer(pairs[::-1], _substitute)
