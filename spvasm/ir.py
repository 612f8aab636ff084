"""A module as plain records, for code that analyses or edits SPIR-V.

`parse` only sorts instructions into functions and blocks. It checks nothing else, so any module whose
word counts add up comes back from `write` bit for bit, valid or not.
"""

import struct
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise

from spvasm import grammar
from spvasm.binary import HEADER_WORDS, MAGIC, MAX_WORDS, Words, length_fault, read_string, read_words
from spvasm.errors import BinaryError, Error
from spvasm.operands import EXTENDED, FORMS, ID, NUMBER, STRING, WORD, extended_set
from spvasm.records import record

DEBUG_LINES = ("OpLine", "OpNoLine")

# The sections that SPIR-V's layout puts before the types, constants and variables, in order.
_SECTIONS = (
    ("OpCapability",),
    ("OpExtension",),
    ("OpExtInstImport",),
    ("OpMemoryModel",),
    ("OpEntryPoint",),
    ("OpExecutionMode", "OpExecutionModeId"),
    ("OpString", "OpSourceExtension", "OpSource", "OpSourceContinued"),
    ("OpName", "OpMemberName"),
    ("OpModuleProcessed",),
    (
        "OpDecorate",
        "OpMemberDecorate",
        "OpDecorationGroup",
        "OpGroupDecorate",
        "OpGroupMemberDecorate",
        "OpDecorateId",
        "OpDecorateString",
        "OpMemberDecorateString",
    ),
)
_SECTION_OF = {op: number for number, section in enumerate(_SECTIONS) for op in section}


@dataclass(slots=True)
class Instruction:
    op: str  # such as `OpIAdd`. Just a number where the grammar has no form for these words
    type: int | None  # the ids of the result's type and of the result, where the opcode has them
    result: int | None
    operands: tuple[int, ...]  # the remaining words
    position: int = field(default=-1, compare=False)  # how many instructions came before it when parsed

    def string(self, place: int = 0) -> str:
        """The string that begins at this operand."""
        return read_string(self.operands, place)[0]

    def words(self) -> list[int]:
        words = [word for word in (self.type, self.result) if word is not None] + list(self.operands)
        if len(words) >= MAX_WORDS:
            raise Error(f"{self.op} has more than {MAX_WORDS} words")
        opcode = int(self.op) if self.op.isdigit() else grammar.opcode(self.op)
        return [(len(words) + 1) << 16 | opcode, *words]


@record
class Block:
    label: Instruction
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.label.result or 0

    @property
    def terminator(self) -> Instruction | None:
        return next((each for each in reversed(self.instructions) if each.op not in DEBUG_LINES), None)

    @property
    def merge(self) -> Instruction | None:
        """Its OpSelectionMerge or OpLoopMerge, if it is the header of a construct."""
        merges = (each for each in reversed(self.instructions) if each.op.endswith("Merge"))
        return next(merges, None)


@record
class Function:
    header: Instruction  # OpFunction
    parameters: list[Instruction] = field(default_factory=list)  # all that precedes the first block
    blocks: list[Block] = field(default_factory=list)
    ending: list[Instruction] = field(default_factory=list)  # OpFunctionEnd, and all up to the next function

    @property
    def id(self) -> int:
        return self.header.result or 0

    def instructions(self) -> Iterator[Instruction]:
        yield self.header
        yield from self.parameters
        for block in self.blocks:
            yield block.label
            yield from block.instructions
        yield from self.ending


@record
class ParsedModule:
    version_word: int
    generator: int
    bound: int
    schema: int = 0
    big_endian: bool = False
    declarations: list[Instruction] = field(default_factory=list)  # all that precedes the first function
    functions: list[Function] = field(default_factory=list)

    @property
    def version(self) -> tuple[int, int]:
        return self.version_word >> 16 & 0xFF, self.version_word >> 8 & 0xFF

    def instructions(self) -> Iterator[Instruction]:
        yield from self.declarations
        for function in self.functions:
            yield from function.instructions()

    def definitions(self) -> dict[int, Instruction]:
        return {each.result: each for each in self.instructions() if each.result is not None}

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def declare(self, instruction: Instruction) -> None:
        """Add an instruction at the end of its section of the declarations."""
        section = _SECTION_OF.get(instruction.op, len(_SECTIONS))
        place = len(self.declarations)
        while place and _SECTION_OF.get(self.declarations[place - 1].op, len(_SECTIONS)) > section:
            place -= 1
        self.declarations.insert(place, instruction)


def _whole_words(binary: bytes) -> Words:
    words = read_words(binary)
    if len(binary) % 4:
        raise BinaryError(f"the module ends inside a word, after {len(binary)} bytes", len(binary) & ~3)
    return words


class _Shapes(dict[int, tuple[str, bool, bool]]):
    """By an instruction's first word: its `op`, and whether it has a type and a result."""

    def __missing__(self, head: int) -> tuple[str, bool, bool]:
        count, opcode = head >> 16, head & 0xFFFF
        form = FORMS[opcode]
        if form is None or count < form.first:
            return str(opcode), False, False
        shape = form.name, form.has_type, form.has_result
        if count < 64:  # so that the table stays small
            self[head] = shape
        return shape


_SHAPES = _Shapes()


def _starts(words: Words) -> list[int]:
    """The index of each instruction's first word, and last the number of words."""
    starts, start, size = [], HEADER_WORDS, len(words)
    while start < size:
        starts.append(start)
        start += words[start] >> 16 or size  # a word count of 0 goes past the end, like one too large
    if start > size:
        raise BinaryError(f"byte {4 * starts[-1]:#x}: {length_fault(words, starts[-1])}", 4 * starts[-1])
    starts.append(size)
    return starts


def _decode(words: Words, starts: list[int], positions: Iterable[int]) -> list[Instruction]:
    decoded = []
    for position in positions:
        start, end = starts[position], starts[position + 1]
        op, has_type, has_result = _SHAPES[words[start]]
        if has_type:
            decoded.append(
                Instruction(op, words[start + 1], words[start + 2], words[start + 3 : end], position)
            )
        elif has_result:
            decoded.append(Instruction(op, None, words[start + 1], words[start + 2 : end], position))
        else:
            decoded.append(Instruction(op, None, None, words[start + 1 : end], position))
    return decoded


def parse(binary: bytes) -> ParsedModule:
    words = _whole_words(binary)
    starts = _starts(words)
    big_endian = binary[:4] == MAGIC.to_bytes(4, "big")
    module = ParsedModule(words[1], words[2], words[3], words[4], big_endian)
    function: Function | None = None  # the one that is still open
    target = module.declarations
    for instruction in _decode(words, starts, range(len(starts) - 1)):
        if instruction.op == "OpFunction":
            function = Function(instruction)
            module.functions.append(function)
            target = function.parameters
        elif instruction.op == "OpLabel" and function:
            function.blocks.append(Block(instruction))
            target = function.blocks[-1].instructions
        elif instruction.op == "OpFunctionEnd" and function:
            target, function = function.ending, None
            target.append(instruction)
        else:
            target.append(instruction)
    return module


class FunctionScan:
    """A function's instructions, decoded only when a search finds them."""

    def __init__(self, words: Words, starts: list[int], ops: list[str], positions: range) -> None:
        self._words, self._starts, self._positions = words, starts, positions
        self._ops = ops[positions.start : positions.stop]
        self._end = starts[positions.stop]
        self.ops = frozenset(self._ops)

    def instructions(self) -> list[Instruction]:
        return _decode(self._words, self._starts, self._positions)

    def with_ops(self, ops: Collection[str]) -> list[Instruction]:
        if self.ops.isdisjoint(ops):
            return []
        return _decode(self._words, self._starts, compress(self._positions, map(ops.__contains__, self._ops)))

    def words(self) -> Words:
        return self._words[self._starts[self._positions.start] : self._end]

    def find(self, word: int, after: Instruction | None = None) -> Instruction | None:
        """The next instruction that holds this number, whether as an id or as a literal."""
        position = after.position + 1 if after else self._positions.start
        try:
            found = self._words.index(word, self._starts[position], self._end)
        except ValueError:
            return None
        return _decode(self._words, self._starts, [bisect_right(self._starts, found) - 1])[0]


class ModuleScan:
    """A module to search, not to edit. Much quicker than `parse` where few instructions matter."""

    def __init__(self, binary: bytes) -> None:
        words = _whole_words(binary)
        starts = _starts(words)
        ops = [_SHAPES[words[start]][0] for start in starts[:-1]]
        borders = [position for position, op in enumerate(ops) if op == "OpFunction"] + [len(ops)]
        self.version = words[1] >> 16 & 0xFF, words[1] >> 8 & 0xFF
        self.declarations = _decode(words, starts, range(borders[0]))
        self.functions = {
            words[starts[first] + 2]: FunctionScan(words, starts, ops, range(first, stop))
            for first, stop in pairwise(borders)
        }


def write(module: ParsedModule) -> bytes:
    words = [MAGIC, module.version_word, module.generator, module.bound, module.schema]
    for instruction in module.instructions():
        words += instruction.words()
    return struct.pack(f"{'>' if module.big_endian else '<'}{len(words)}I", *words)


def id_places(instruction: Instruction, definitions: dict[int, Instruction]) -> list[int]:
    """Which of its operands are ids. `definitions` tell an extended set and the width of a switch's cases."""
    form = None if instruction.op.isdigit() else FORMS[grammar.opcode(instruction.op)]
    if form is None:
        return []
    operands, state = instruction.operands, form.operands
    place = 0
    places = []
    while place < len(operands):
        following = place + 1
        if state.category == ID:
            places.append(place)
            state = state.rest
        elif state.category == WORD:
            _, state = state.words.get(operands[place]) or state.show(operands[place])
        elif state.category == STRING:
            following, state = read_string(operands, place)[1], state.rest
        elif state.category == EXTENDED:
            imported = _definition(operands[0], definitions)
            _, state = extended_set(imported.string()).show(operands[place], state)
        elif state.category == NUMBER and instruction.op == "OpSwitch":
            following, state = place + case_words(instruction, definitions), state.rest
        else:
            break
        place = following
    return places


def case_words(switch: Instruction, definitions: dict[int, Instruction]) -> int:
    """How many words each literal of an OpSwitch takes."""
    selector = _definition(switch.operands[0], definitions)
    return 2 if _definition(selector.type, definitions).operands[:1] == (64,) else 1


def _definition(id_: int | None, definitions: dict[int, Instruction]) -> Instruction:
    if id_ not in definitions:
        raise Error(f"the module is malformed: id {id_} is not defined")
    return definitions[id_]
