"""A module as plain records, for code that analyses or edits SPIR-V.

`parse` only sorts instructions into functions and blocks. It checks nothing else, so any module whose
word counts add up comes back from `write` bit for bit, valid or not.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from spvasm import grammar
from spvasm.binary import HEADER_WORDS, MAGIC, MAX_WORDS, length_fault, read_string, read_words
from spvasm.errors import BinaryError, Error
from spvasm.operands import EXTENDED, FORMS, ID, NUMBER, STRING, WORD, extended_set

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


@dataclass(slots=True)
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


@dataclass(slots=True)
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


@dataclass(slots=True)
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
        section, place = _SECTION_OF.get(instruction.op, len(_SECTIONS)), len(self.declarations)
        while place and _SECTION_OF.get(self.declarations[place - 1].op, len(_SECTIONS)) > section:
            place -= 1
        self.declarations.insert(place, instruction)


def _instructions(words: tuple[int, ...]) -> Iterator[Instruction]:
    start, size, position = HEADER_WORDS, len(words), 0
    while start < size:
        count, opcode = words[start] >> 16, words[start] & 0xFFFF
        end = start + count
        if not start < end <= size:
            raise BinaryError(f"byte {4 * start:#x}: {length_fault(words, start)}", 4 * start)
        form = FORMS[opcode]
        if form is None or count < form.first:
            yield Instruction(str(opcode), None, None, words[start + 1 : end], position)
        else:
            first = start + form.first
            result_type = words[start + 1] if form.has_type else None
            result = words[first - 1] if form.has_result else None
            yield Instruction(form.name, result_type, result, words[first:end], position)
        start, position = end, position + 1


def parse(binary: bytes) -> ParsedModule:
    words = read_words(binary)
    if len(binary) % 4:
        raise BinaryError(f"the module's {len(binary)} bytes are not whole words", len(binary) & ~3)
    big_endian = binary[:4] == MAGIC.to_bytes(4, "big")
    module = ParsedModule(words[1], words[2], words[3], words[4], big_endian)
    function: Function | None = None  # the one that is still open
    target = module.declarations
    for instruction in _instructions(words):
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


def write(module: ParsedModule) -> bytes:
    words = [MAGIC, module.version_word, module.generator, module.bound, module.schema]
    for instruction in module.instructions():
        words += instruction.words()
    return struct.pack(f"{'>' if module.big_endian else '<'}{len(words)}I", *words)


def string_words(text: str) -> tuple[int, ...]:
    """A string as operands."""
    data = text.encode("utf-8", "surrogateescape")
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def id_places(instruction: Instruction, definitions: dict[int, Instruction]) -> list[int]:
    """Which of its operands are ids. `definitions` tell an extended set and the width of a switch's cases."""
    form = None if instruction.op.isdigit() else FORMS[grammar.opcode(instruction.op)]
    if form is None:
        return []
    operands, state, place, places = instruction.operands, form.operands, 0, []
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
