"""The nesting of control flow, and the calls between subroutines.

Mesa also prints the targets of jumps, but not reliably, so only the label of a CAL is used.
"""

from collections.abc import Iterator
from typing import NamedTuple

from spvasm.errors import Error
from spvasm.tgsi.opcodes import OPCODES
from spvasm.tgsi.program import MAX_INSTRUCTIONS, MAX_NESTING, Fault, Instruction, Program

_CLOSERS = {"IF": "ENDIF", "UIF": "ENDIF", "BGNLOOP": "ENDLOOP", "SWITCH": "ENDSWITCH", "BGNSUB": "ENDSUB"}
# What may only stand directly inside a construct → the instruction that closes that construct.
_INSIDE = {"ELSE": "ENDIF", "CASE": "ENDSWITCH", "DEFAULT": "ENDSWITCH"} | {c: c for c in _CLOSERS.values()}
# A jump leaves the innermost open construct of these kinds. With none open, RET and END end the invocation.
LEAVES = {"BRK": ("BGNLOOP", "SWITCH"), "CONT": ("BGNLOOP",), "RET": ("CAL",), "END": ()}
# How an instruction changes the depth of nesting.
_DEEPER = dict.fromkeys(_CLOSERS, 1) | dict.fromkeys(_CLOSERS.values(), -1)
_TOO_DEEP = f"control flow and calls nest more than {MAX_NESTING} deep"
_MAX_CASES = 4096


class _Open(NamedTuple):
    """A construct whose end has not been seen yet."""

    opener: Instruction
    start: int  # the opener's index
    branches: set[object]  # those seen so far: ELSE, DEFAULT, and the value of each CASE


def check_structure(program: Program) -> None:
    stack: list[_Open] = []
    for index, instruction in enumerate(program.instructions):
        if instruction.opcode.family == "flow":
            try:
                _step(program, stack, index, instruction)
            except Fault as fault:
                raise program.error(fault, instruction.offset) from None
    if stack:
        opener = stack[-1].opener
        raise program.error(Fault(f"this {opener.name} has no {_CLOSERS[opener.name]}"), opener.offset)


def _step(program: Program, stack: list[_Open], index: int, instruction: Instruction) -> None:
    name = instruction.name
    if name in _CLOSERS:
        if name == "BGNSUB" and stack:
            raise Fault(f"expected {_CLOSERS[stack[-1].opener.name]} before BGNSUB")
        if len(stack) >= MAX_NESTING:
            raise Fault(_TOO_DEEP)
        stack.append(_Open(instruction, index, set()))
    elif name in _INSIDE:
        if not stack:
            raise Fault(f"this {name} belongs to nothing")
        opener, start, branches = stack[-1]
        if _CLOSERS[opener.name] != _INSIDE[name]:
            raise Fault(f"expected {_CLOSERS[opener.name]} before {name}")
        branch = case_value(program, instruction) if name == "CASE" else name
        if branch in branches:
            raise Fault(f"this {opener.name} already has this {name}")
        if len(branches) > _MAX_CASES:
            raise Fault(f"a SWITCH has more than {_MAX_CASES} cases")
        branches.add(branch)
        if name == _INSIDE[name]:
            stack.pop()
        if name == "ENDSUB":
            program.subroutines[start] = index
    elif name in ("BRK", "CONT") and not any(opener.name in LEAVES[name] for opener, _, _ in stack):
        raise Fault(f"{name} is outside any {' or '.join(LEAVES[name])}")


def case_value(program: Program, instruction: Instruction) -> int:
    operand = instruction.sources[0]
    if operand.file != "IMM" or operand.indirect or operand.absolute:
        raise Fault("CASE takes an immediate", operand.text)
    value = program.immediates[operand.index][operand.swizzle[0]]
    return -value & 0xFFFFFFFF if operand.negate else value


class Routines:
    """The code that an entry point reaches."""

    def __init__(self, program: Program, entry: int) -> None:
        self.program = program
        self.entry = entry
        self.bodies: dict[int, list[Instruction]] = {}  # by first index; a callee comes before its callers
        self._sizes: dict[int, tuple[int, int]] = {}  # with calls inlined: instructions, and depth
        self._visit(entry, self._entry_body(), [entry], 0)

    def _starts(self) -> str:
        starts = [str(start) for start in self.program.subroutines]
        listed = ", ".join(starts[:12]) + "..." * (len(starts) > 12)
        return f"subroutines start at {listed}" if starts else "the program has no subroutines"

    def _entry_body(self) -> list[Instruction]:
        """A subroutine, or the code outside subroutines from the entry to its END."""
        program = self.program
        if self.entry in program.subroutines:
            return program.instructions[self.entry + 1 : program.subroutines[self.entry]]
        outside: list[tuple[int, Instruction]] = list(enumerate(program.instructions))
        for start, end in reversed(program.subroutines.items()):
            del outside[start : end + 1]
        body: list[Instruction] = []
        depth = 0
        for index, instruction in outside:
            if body or (index == self.entry and not depth):
                body.append(instruction)
            if instruction.opcode.family == "flow":
                if body and not depth and instruction.name in ("END", "RET"):
                    return body
                depth += _DEEPER.get(instruction.name, 0)
        if body or not (self.entry or program.instructions):
            raise program.error(Fault("the program has no END"), len(program.text.rstrip()))
        raise Error(f"the program cannot start at instruction {self.entry}; {self._starts()}")

    def _visit(self, start: int, body: list[Instruction], callers: list[int], outer_depth: int) -> None:
        """Note a routine and all that it calls, within the limits on size and nesting."""
        size, depth, deepest = len(body), 0, 0
        for instruction in [instruction for instruction in body if instruction.opcode.family == "flow"]:
            depth += _DEEPER.get(instruction.name, 0)
            try:
                inner_size, inner_depth = 0, 0
                if instruction.name == "CAL":
                    inner_size, inner_depth = self._call(instruction.label, callers, outer_depth + depth + 1)
                size, deepest = size + inner_size, max(deepest, depth + inner_depth)
                if outer_depth + deepest > MAX_NESTING:
                    raise Fault(_TOO_DEEP)
                if size > MAX_INSTRUCTIONS:
                    raise Fault(
                        f"with its calls inlined, the program has more than {MAX_INSTRUCTIONS} instructions"
                    )
            except Fault as fault:
                raise self.program.error(fault, instruction.offset) from None
        self.bodies[start] = body
        self._sizes[start] = size, deepest + 1

    def _call(self, callee: int | None, callers: list[int], depth: int) -> tuple[int, int]:
        """The callee's instructions and depth of nesting, with its own calls inlined."""
        program = self.program
        if callee is None or callee not in program.subroutines:
            raise Fault(f"CAL must name the index of a BGNSUB, as in CAL :0; {self._starts()}")
        if callee in callers:
            raise Fault("this call is recursive, which Vulkan does not allow")
        if depth > MAX_NESTING:
            raise Fault(_TOO_DEEP)
        if callee not in self.bodies:
            self._visit(
                callee,
                program.instructions[callee + 1 : program.subroutines[callee]],
                [*callers, callee],
                depth,
            )
        return self._sizes[callee]

    def inlined(self, start: int | None = None) -> Iterator[Instruction]:
        """The entry's code, with each CAL followed by its subroutine's body and an ENDSUB."""
        for instruction in self.bodies[self.entry if start is None else start]:
            yield instruction
            if instruction.name == "CAL":
                yield from self.inlined(instruction.label)
                yield Instruction("ENDSUB", OPCODES["ENDSUB"], instruction.offset)
