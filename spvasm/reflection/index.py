"""A module's instructions, sorted by function and opcode so that the ones that matter are found at once."""

from collections import defaultdict
from collections.abc import Sequence

from spvasm import grammar
from spvasm.binary import HEADER_WORDS, Words, length_fault
from spvasm.errors import BinaryError, Error
from spvasm.grammar import opcode
from spvasm.operands import FORMS

OP = {name.removeprefix("Op"): entry.value for name, entry in grammar.table("Op").by_name.items()}
_DECORATIONS = {name: entry.value for name, entry in grammar.table("Decoration").by_name.items()}

Section = dict[int, list[Words]]  # opcode → its instructions, in order, each with its first word


def name_of(kind: str, value: int) -> str:
    """An enumerant's main name; its number, if it is newer than the grammar."""
    entry = grammar.table(kind).by_value.get(value)
    return entry.name if entry else str(value)


class Definitions(dict[int, Words]):
    def __missing__(self, id_: int) -> Words:
        raise Error(f"the module is malformed: id {id_} is not defined where it has to be")


class Index:
    def __init__(self, words: Words) -> None:
        self.globals: Section = defaultdict(list)
        self.functions: dict[int, Section] = {}
        self.definitions = Definitions()  # of types, constants and global variables, in order
        self._read_functions(words, self._read_globals(words))
        self._decorations = {(each[2], each[1], -1): each[3:] for each in self.all("Decorate")}
        self._decorations.update(
            {(each[3], each[1], each[2]): each[4:] for each in self.all("MemberDecorate")}
        )
        if self.all("DecorationGroup"):
            self._apply_groups()

    def _read_globals(self, words: Words) -> int:
        section, definitions, function = self.globals, self.definitions, opcode("OpFunction")
        start, size = HEADER_WORDS, len(words)
        while start < size and (number := words[start] & 0xFFFF) != function:
            end = start + (words[start] >> 16)
            if not start < end <= size:
                raise BinaryError(f"byte {4 * start:#x}: {length_fault(words, start)}", 4 * start)
            instruction = words[start:end]
            section[number].append(instruction)
            form = FORMS[number]
            if form and form.has_result:
                definitions[instruction[1 + form.has_type]] = instruction
            start = end
        return start

    def _read_functions(self, words: Words, start: int) -> None:
        section, function, size = self.globals, opcode("OpFunction"), len(words)
        while start < size:
            head = words[start]
            end = start + (head >> 16)
            if not start < end <= size:
                raise BinaryError(f"byte {4 * start:#x}: {length_fault(words, start)}", 4 * start)
            if head & 0xFFFF == function:
                section = self.functions[words[start + 2]] = defaultdict(list)
            section[head & 0xFFFF].append(words[start:end])
            start = end

    def _apply_groups(self) -> None:
        known = set(_DECORATIONS.values())
        of_target = defaultdict(list)
        for (kind, target, _), operands in self._decorations.items():
            if kind in known:
                of_target[target].append((kind, operands))
        uses = [(each[1], target, -1) for each in self.all("GroupDecorate") for target in each[2:]]
        for each in self.all("GroupMemberDecorate"):
            uses += [(each[1], *member) for member in zip(each[2::2], each[3::2], strict=True)]
        for group, target, member in uses:
            self._decorations.update(
                {(kind, target, member): operands for kind, operands in of_target[group]}
            )

    def all(self, name: str) -> Sequence[Words]:
        """The instructions with this opcode that stand before the first function."""
        return self.globals.get(OP[name], ())

    def in_functions(self, name: str) -> list[Words]:
        number = OP[name]
        return [each for section in self.functions.values() for each in section.get(number, ())]

    def has(self, decoration: str, target: int, member: int = -1) -> bool:
        return (_DECORATIONS[decoration], target, member) in self._decorations

    def decoration(self, decoration: str, target: int, member: int = -1) -> int | None:
        """A decoration's operand."""
        operands = self._decorations.get((_DECORATIONS[decoration], target, member))
        return operands[0] if operands else None

    def decorated(self, decoration: str) -> dict[int, int]:
        """The ids that have a decoration, with its operand."""
        wanted = _DECORATIONS[decoration]
        found = self._decorations.items()
        return {
            target: operands[0] for (kind, target, member), operands in found if kind == wanted and member < 0
        }
