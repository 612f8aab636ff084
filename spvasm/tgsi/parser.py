"""TGSI text to a Program. As in Mesa, case does not matter and a newline is ordinary white space."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike

from spvasm.preprocess import preprocess
from spvasm.tgsi.declarations import read_declaration, read_immediate
from spvasm.tgsi.opcodes import OPCODES, REFUSED
from spvasm.tgsi.operands import read_operand
from spvasm.tgsi.program import MAX_INSTRUCTIONS, TARGETS, Fault, Instruction, Operand, Program, unknown
from spvasm.tgsi.properties import check_properties, read_property
from spvasm.tgsi.semantics import STAGES
from spvasm.tgsi.structure import check_structure

_STATEMENT = re.compile(r"\s*+(?:\d++\s*+:\s*+)?+(\w*+)", re.ASCII)
# An item is an operand, a target or a qualifier. These only find where one ends; `operands` reads it.
_BRACKETS = r"\s*+\[(?:[^\[\],]++|\[[^\[\],]*+\])*+\](?:\s*+\([^(),]*+\))?+"
_ITEM = rf"\s*+(?:-\s*+)?+(?:\|\s*+)?+\w++(?:{_BRACKETS})*+(?:\s*+\.\s*+\w++)?+(?:\s*+\|)?+"
_ITEMS = re.compile(rf"{_ITEM}(?:\s*+,{_ITEM}){{0,16}}+", re.ASCII)
# Operands in the simple form that Mesa prints most often. This pattern is several times faster.
_PRINTED_ITEMS = re.compile(
    r"(?: [-A-Z]++\[[0-9]++\][.XYZW]*+,){0,5}+ [-A-Z]++\[[0-9]++\][.XYZW]*+(?=\n *+[0-9])"
)
_LABEL = re.compile(r"\s*+:\s*+(\d{1,10})\b")

_READERS = {"DCL": read_declaration, "IMM": read_immediate, "PROPERTY": read_property}
_QUALIFIERS = ("COHERENT", "RESTRICT", "VOLATILE", "STREAM_CACHE_POLICY")
_SUFFIXES = ("", "_SAT", "_PRECISE", "_SAT_PRECISE", "_PRECISE_SAT")
_SPELLINGS = {name + suffix: name for name in OPCODES for suffix in _SUFFIXES}
# A source's letter in the opcode table → the files that it may be in, and a name for them.
_VALUES = (frozenset({"TEMP", "IMM", "SV", "CONST", "ADDR", "IN", "OUT"}), "a register that holds values")
_FILES = {
    "M": (frozenset({"RES", "BUFFER", "MEMORY", "IMAGE", "HWATOMIC", "CONST"}), "memory or an image"),
    "V": (frozenset({"SVIEW"}), "an SVIEW"),
    "S": (frozenset({"SAMP"}), "a SAMP"),
}


def parse(
    text: str,
    defines: Mapping[str, str] | None = None,
    includes: Mapping[str, str] | None = None,
    directories: Sequence[str | PathLike[str]] = (),
) -> Program:
    """Preprocess and check a program. The other arguments are those of `spvasm.preprocess`."""
    source = preprocess(text, defines, includes, directories)
    if not source.text.isascii():
        offset = next(offset for offset, character in enumerate(source.text) if not character.isascii())
        raise source.error(f"unexpected character {source.text[offset]!a}", offset)
    program = Program(source, source.text.upper())
    _Parser(program).run()
    check_structure(program)
    return program


class _Operands(dict[str, Operand]):
    """Reads the text of an operand when it is first met."""

    def __init__(self, program: Program) -> None:
        self.program = program

    def __missing__(self, text: str) -> Operand:
        operand = self[text] = read_operand(self.program, text)
        return operand


class _Parser:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.operands = _Operands(program)

    def run(self) -> None:
        program, text = self.program, self.program.text
        found = _STATEMENT.match(text)
        assert found
        try:
            if found[1] not in STAGES:
                raise Fault(f"a TGSI program starts with its stage: one of {', '.join(STAGES)}")
            program.stage, position, header = found[1], found.end(), found
            while (found := _STATEMENT.match(text, position)) and (word := found[1]):
                if word in _SPELLINGS:
                    position = self.instruction(word, found.start(1), found.end())
                elif word in _READERS:
                    position = _READERS[word](program, found.end())
                else:
                    raise _unknown_opcode(word)
            assert found
            if found.end() < len(text):
                raise Fault(f"unexpected character {text[found.end()]!a}")
            found = header  # the place to charge a missing property to
            check_properties(program)
        except Fault as fault:
            assert found
            raise program.error(fault, found.start(1)) from None

    def instruction(self, word: str, start: int, position: int) -> int:
        program, name = self.program, _SPELLINGS[word]
        opcode, text = OPCODES[name], program.text
        if len(program.instructions) >= MAX_INSTRUCTIONS:
            raise Fault(f"the program has more than {MAX_INSTRUCTIONS} instructions")
        if program.stage not in opcode.stages:
            stages = " or ".join(opcode.stages)
            raise Fault(f"{name} can only stand in a {stages} program, not in {program.stage}")
        instruction = Instruction(name, opcode, start)
        program.instructions.append(instruction)
        if word != name:
            instruction.saturate, instruction.precise = "_SAT" in word, "_PRECISE" in word
            if instruction.saturate and (opcode.result not in "fdx" or not opcode.destinations):
                raise Fault(f"{name} gives no floating-point result to saturate")
        if opcode.destinations or opcode.sources:
            found = _PRINTED_ITEMS.match(text, position) or _ITEMS.match(text, position)
            listed = found[0] if found else ""
            if opcode.optional and not opcode.destinations and "[" not in listed:
                listed = ""  # its operand is left out, and this word starts the next statement
            self.fill(instruction, listed.split(",") if listed else [])
            position += len(listed)
        if opcode.family == "flow" and (label := _LABEL.match(text, position)):
            instruction.label, position = int(label[1]), label.end()
        return position

    def fill(self, instruction: Instruction, items: list[str]) -> None:
        opcode = instruction.opcode
        first_source = opcode.destinations
        count = first_source + len(opcode.sources)
        if len(items) != count or opcode.family == "texture":
            self.trailing(instruction, items, count)
            del items[count:]
        operands = [self.operands[item] for item in items]
        instruction.destinations, instruction.sources = operands[:first_source], operands[first_source:]
        for operand in instruction.destinations:
            if operand.file != "TEMP" or not operand.mask or instruction.name == "STORE":
                _check_destination(instruction, operand)
        for place, operand in enumerate(instruction.sources):
            if not operand.is_simple or opcode.sources[place] in _FILES:
                _check_source(instruction, opcode.sources[place], operand)

    def trailing(self, instruction: Instruction, items: list[str], count: int) -> None:
        """Check the number of operands, and read what follows them."""
        opcode = instruction.opcode
        extensible = opcode.family in ("memory", "texture", "sample")
        if len(items) < count - opcode.optional or (len(items) > count and not extensible):
            raise Fault(f"{instruction.name} takes {count} operand{'s' * (count > 1)}, not {len(items)}")
        for item in items[count:]:
            word = item.strip()
            if word in TARGETS:
                instruction.target = TARGETS[word]
            elif opcode.family != "memory":
                if "[" not in word:
                    raise unknown("target", word, TARGETS)
                instruction.offsets += (self.operands[item],)
                if instruction.offsets[-1].file not in _VALUES[0]:
                    raise Fault(f"a texel offset must be {_VALUES[1]}", item)
            elif word in _QUALIFIERS:
                instruction.qualifiers += (word,)
            elif word.startswith("PIPE_FORMAT_"):
                instruction.format = None if word == "PIPE_FORMAT_NONE" else word
            else:
                raise unknown("qualifier, target or format", word, (*_QUALIFIERS, *TARGETS))
        if opcode.family == "texture" and instruction.target is None:
            raise Fault(f"{instruction.name} needs a target, such as 2D, after its {count} operands")


def _check_destination(instruction: Instruction, operand: Operand) -> None:
    files = _FILES["M"][0] if instruction.name == "STORE" else ("TEMP", "ADDR", "OUT", "NULL")
    if operand.file not in files:
        raise Fault(f"{instruction.name} cannot write to {operand.file}", operand.text)
    if not operand.mask:
        raise Fault("a destination takes no modifier, and its mask lists x, y, z, w in order", operand.text)


def _check_source(instruction: Instruction, letter: str, operand: Operand) -> None:
    files, description = _FILES.get(letter, _VALUES)
    # Where TG4 has its component in the sampler's swizzle, Mesa leaves the source for it NULL.
    if operand.file not in files and (instruction.name, letter, operand.file) != ("TG4", "f", "NULL"):
        raise Fault(f"this operand of {instruction.name} must be {description}", operand.text)


def _unknown_opcode(word: str) -> Fault:
    name = word.removesuffix("_PRECISE").removesuffix("_SAT")
    if name in REFUSED:
        return Fault(f"{name} cannot be translated: {REFUSED[name]}")
    return unknown("opcode", word, [*OPCODES, *_READERS])
