"""Uses one declaration for two that are the same, and unsigned integers for signed ones."""

from collections import defaultdict
from collections.abc import Sequence

from vkrunner.triage.reduce.chances import Chances
from vkrunner.triage.reduce.spirv.module import EditedModule


def duplicates(module: EditedModule) -> Chances[str]:
    return module.offer(list(_duplicates(module).items()), lambda copy, pairs: _merge(copy, dict(pairs)))


def signed_types(module: EditedModule) -> Chances[str]:
    """An instruction says for itself how it reads an integer, so most do not mind."""
    integers = {
        each.operands: each.result or 0 for each in module.parsed.declarations if each.op == "OpTypeInt"
    }
    doubled = [id_ for (width, signed), id_ in integers.items() if signed and (width, 0) in integers]
    return module.offer(doubled, _make_unsigned)


def _make_unsigned(module: EditedModule, types: Sequence[int]) -> None:
    for each in module.parsed.declarations:
        if each.result in types:
            each.operands = (each.operands[0], 0)
        elif each.op in ("OpConstant", "OpSpecConstant") and each.type in types:
            width = module.definitions[each.type or 0].operands[0]
            each.operands = tuple(word % (1 << width) for word in each.operands)  # no longer sign-extended
    _merge(module, _duplicate_types(module))


def _merge(module: EditedModule, replacements: dict[int, int]) -> None:
    """Types that become the same by it are merged too, as SPIR-V demands."""
    while replacements:
        module.substitute(replacements)
        replacements = _duplicate_types(module)


def _duplicate_types(module: EditedModule) -> dict[int, int]:
    return {
        id_: first for id_, first in _duplicates(module).items() if module.type_op(id_).startswith("OpType")
    }


def _duplicates(module: EditedModule) -> dict[int, int]:
    """Each type or constant that repeats an earlier one, decorations included → that one."""
    decorations = defaultdict(set)
    for each in module.parsed.declarations:
        if each.op in ("OpDecorate", "OpMemberDecorate"):
            decorations[each.operands[0]].add((each.op, each.operands[1:]))
    firsts: dict[object, int] = {}
    found = {}
    for each in module.parsed.declarations:
        if each.result and each.op.startswith(("OpType", "OpConstant")):
            identity = each.op, each.type, each.operands, frozenset(decorations[each.result])
            if firsts.setdefault(identity, each.result) != each.result:
                found[each.result] = firsts[identity]
    return found
