"""A module's declarations by opcode and by id, with their names and decorations."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from spvasm import grammar
from spvasm.binary import Words
from spvasm.errors import Error
from spvasm.ir import Instruction, ModuleScan

_DECORATIONS = {name: entry.value for name, entry in grammar.table("Decoration").by_name.items()}
_WHOLE = -1  # in place of a member's number, where the id itself is meant


@lru_cache(maxsize=4096)
def name_of(kind: str, value: int) -> str:
    """An enumerant's main name; its number, if it is newer than the grammar."""
    entry = grammar.table(kind).by_value.get(value)
    return entry.name if entry else str(value)


class Definitions(dict[int, Instruction]):
    def __missing__(self, id_: int) -> Instruction:
        raise Error(f"the module is malformed: id {id_} is not defined where it has to be")


class Index:
    def __init__(self, module: ModuleScan) -> None:
        self.functions = module.functions
        self.definitions = Definitions()  # of types, constants and global variables, in order
        self._by_op: dict[str, list[Instruction]] = defaultdict(list)
        for each in module.declarations:
            self._by_op[each.op].append(each)
            if each.result is not None:
                self.definitions[each.result] = each
        self._ops_in_functions = frozenset[str]().union(*(each.ops for each in self.functions.values()))
        self._names = {each.operands[0]: each for each in self.all("OpName")}
        self._member_names = {each.operands[:2]: each for each in self.all("OpMemberName")}
        self._decorations: dict[tuple[int, int, int], Words] = {}  # kind, id, member → operands
        for each in self.all("OpDecorate"):
            self._decorations[each.operands[1], each.operands[0], _WHOLE] = each.operands[2:]
        for each in self.all("OpMemberDecorate"):
            self._decorations[each.operands[2], each.operands[0], each.operands[1]] = each.operands[3:]
        if self.all("OpDecorationGroup"):
            self._apply_groups()

    def _apply_groups(self) -> None:
        known = set(_DECORATIONS.values())
        of_group = defaultdict(list)
        for (kind, target, _), operands in self._decorations.items():
            if kind in known:
                of_group[target].append((kind, operands))
        uses = []
        for each in self.all("OpGroupDecorate"):
            group, *targets = each.operands
            uses += [(group, target, _WHOLE) for target in targets]
        for each in self.all("OpGroupMemberDecorate"):
            group, *pairs = each.operands
            uses += [(group, target, member) for target, member in zip(pairs[::2], pairs[1::2], strict=True)]
        for group, target, member in uses:
            for kind, operands in of_group[group]:
                self._decorations[kind, target, member] = operands

    def all(self, op: str) -> Sequence[Instruction]:
        """The instructions with this opcode that stand before the first function."""
        return self._by_op.get(op, ())

    def in_functions(self, ops: Collection[str]) -> list[Instruction]:
        present = self._ops_in_functions.intersection(ops)
        if not present:
            return []
        return [each for function in self.functions.values() for each in function.with_ops(present)]

    def type_of(self, id_: int) -> Instruction:
        """The type of a constant or of a global variable."""
        return self.definitions[self.definitions[id_].type or 0]

    def name(self, id_: int) -> str:
        return self._names[id_].string(1) if id_ in self._names else ""

    def member_name(self, struct: int, member: int) -> str:
        found = self._member_names.get((struct, member))
        return found.string(2) if found else ""

    def has(self, decoration: str, target: int, member: int = _WHOLE) -> bool:
        return (_DECORATIONS[decoration], target, member) in self._decorations

    def decoration(self, decoration: str, target: int, member: int = _WHOLE) -> int | None:
        """A decoration's operand."""
        operands = self._decorations.get((_DECORATIONS[decoration], target, member))
        return operands[0] if operands else None

    def decorated(self, decoration: str) -> dict[int, int]:
        """The ids that have a decoration, with its operand."""
        wanted = _DECORATIONS[decoration]
        found = self._decorations.items()
        return {
            target: operands[0]
            for (kind, target, member), operands in found
            if kind == wanted and member == _WHOLE
        }
