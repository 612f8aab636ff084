"""Turns a fuzzer's bytes into a built-in compute case with a few edits to its module, for `fuzz.py`.

The first two bytes pick the case. Each four after them are an edit. Most edits keep the module well-formed,
and many keep it valid.
"""

import struct
from dataclasses import replace
from functools import cache
from pathlib import Path

from spvasm import grammar, ir
from vkrunner import casefiles
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.settings import Behaviour, Settings
from vkrunner.runner.discovery import Entry, discover
from vkrunner.triage.reduce.edits import with_shader

_FAMILIES = Path(__file__).resolve().parent.parent / "cases" / "spirv_assembly" / "instruction" / "compute"
_EVERY = 11  # so many cases apart, which reaches all the families
_LITERALS = (0, 1, 2, 3, 4, 8, 16, 31, 32, 64, 255, 0x7F800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_MOST_INSTRUCTIONS = 20_000


@cache
def _entries() -> list[Entry]:
    return discover([str(_FAMILIES)])[::_EVERY]


@cache
def _executor(validates: bool, bounds: bool) -> Executor:
    behaviour = Behaviour(bounds=bounds, seconds=2, most_instructions=_MOST_INSTRUCTIONS)
    return Executor(Settings("reference", validate_modules=validates, behaviour=behaviour))


@cache
def _original(entry_number: int) -> tuple[Case, list[bytes]]:
    entry = _entries()[entry_number]
    case = casefiles.load(Path(entry.path), entry.variant)
    return case, list(_executor(True, False).run(case).modules.values())


def _edit(module: ir.ParsedModule, position: int, how: int, choice: int) -> None:
    instructions, definitions = list(module.instructions()), module.definitions()
    instruction = instructions[position % len(instructions)]
    place, kind = divmod(how, 4)
    if kind == 0:  # a neighbouring opcode, which often takes the same operands
        opcodes = grammar.table("Op").by_value
        neighbour = opcodes.get(grammar.opcode(instruction.op) + choice % 16 - 8)
        instruction.op = neighbour.name if neighbour else "OpNop"
    elif instruction.operands:
        operands = list(instruction.operands)
        place %= len(operands)
        old = definitions.get(operands[place])
        if kind == 1 or old is None:
            operands[place] = _LITERALS[choice % len(_LITERALS)]
        else:  # another id of the same type
            alike = [id_ for id_, each in definitions.items() if each.type == old.type]
            operands[place] = alike[choice % len(alike)]
        instruction.operands = tuple(operands)


def run_mutant(data: bytes, validates: bool) -> object:
    number = int.from_bytes(data[:2].ljust(2, b"\0"), "little")
    case, binaries = _original(number // 2 % len(_entries()))
    if len(binaries) != 1:
        return None
    module, edits = ir.parse(binaries[0]), data[2:]
    for edit in struct.iter_unpack("<HBB", edits[: len(edits) // 4 * 4]):
        _edit(module, *edit)
    shader = case.shaders[0]
    mutant = with_shader(case, shader, replace(shader, language="spirv", source=ir.write(module)))
    return _executor(validates, bounds=number % 2 == 1).run(mutant)
