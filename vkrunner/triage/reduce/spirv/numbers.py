"""Makes integer constants and the workgroup smaller."""

from collections.abc import Sequence

from spvasm import grammar
from vkrunner.triage.reduce.chances import Chances, smaller_numbers
from vkrunner.triage.reduce.spirv.module import EditedModule, sets_workgroup_size

_LOCAL_SIZE = grammar.enumerant("ExecutionMode", "LocalSize")


def workgroup_size(module: EditedModule) -> Chances[str]:
    def resize(copy: EditedModule, changes: Sequence[tuple[int, int, int]]) -> None:
        for position, place, size in changes:
            mode = copy.parsed.declarations[position]
            mode.operands = (*mode.operands[:place], size, *mode.operands[place + 1 :])
        copy.remove(sets_workgroup_size)  # which would overrule the mode

    changes = [
        (each.position, place, size)
        for each in module.parsed.declarations
        if each.op == "OpExecutionMode" and each.operands[1] == _LOCAL_SIZE
        for place in (2, 3, 4)
        for size in smaller_numbers(each.operands[place], least=1)
    ]
    return module.offer(changes, resize)


def numbers(module: EditedModule) -> Chances[str]:
    """A constant that becomes equal to another is merged with it by the pass `duplicates`."""

    def change(copy: EditedModule, changes: Sequence[tuple[int, int]]) -> None:
        for id_, number in changes:
            constant = copy.definitions[id_]
            constant.operands = (number, *constant.operands[1:])

    changes = [
        (each.result or 0, number)
        for each in module.parsed.declarations
        if each.op == "OpConstant" and module.type_op(each.type) == "OpTypeInt" and each.operands[0] > 1
        for number in smaller_numbers(each.operands[0])
    ]
    return module.offer(changes, change)
