"""The direct schedule: TGSI's control flow as SPIR-V's, a function for each subroutine."""

from itertools import pairwise

from spvasm.emit import Function, If, Loop, Switch
from spvasm.tgsi.context import Context
from spvasm.tgsi.program import Fault, Instruction
from spvasm.tgsi.registers import Channel
from spvasm.tgsi.structure import Routines, case_value

_LONGEST_TEST = 32  # instructions at the top of a loop that are searched for its exit
_LOOP_DEPTH = {"BGNLOOP": 1, "ENDLOOP": -1}


def _loop_body(instructions: list[Instruction], start: int) -> list[Instruction]:
    depth, end = 1, start
    while depth:
        end += 1
        depth += _LOOP_DEPTH.get(instructions[end].name, 0)
    return instructions[start + 1 : end]


def _inputs_of_condition(code: list[Instruction]) -> set[Channel]:
    """`code` ends in an IF. Gives the channels, at the start of `code`, that its condition comes from."""
    condition = code[-1].sources[0]
    channels = {(condition.file, condition.index, condition.swizzle[0])}
    for instruction in reversed(code[:-1]):
        for target in instruction.destinations:
            written = {(target.file, target.index, channel) for channel in target.mask} & channels
            channels -= written
            for source in instruction.sources:
                channels |= {(source.file, source.index, source.swizzle[channel]) for *_, channel in written}
    return channels


def _written_from_variables(code: list[Instruction]) -> set[Channel]:
    """The channels that `code` sets to something other than a constant."""
    return {
        (target.file, target.index, channel)
        for instruction in code
        if any(source.file != "IMM" for source in instruction.sources)
        for target in instruction.destinations
        for channel in target.mask
    }


class Direct:
    def __init__(self, context: Context, routines: Routines) -> None:
        self.context = context
        self.routines = routines
        self.functions: dict[int | None, Function] = {}
        self.ending: set[Function] = set()  # the subroutines that may END
        self.ended = 0  # a variable that they set when they do
        self.open: list[If | Loop | Switch] = []

    def run(self) -> None:
        context = self.context
        for start, instructions in self.routines.bodies.items():
            is_entry = start == self.routines.entry
            context.function = self.functions[start] = context.body if is_entry else context.module.function()
            if is_entry and instructions and instructions[-1].name in ("END", "RET"):
                instructions = instructions[:-1]  # the function ends there anyway
            for index, instruction in enumerate(instructions):
                if instruction.opcode.lower:
                    context.lower(instruction)
                    continue
                context.mark_line(instruction)
                try:
                    if instruction.name == "BGNLOOP":
                        self.begin_loop(_loop_body(instructions, index))
                    else:
                        self.control(instruction)
                except Fault as fault:
                    raise context.program.error(fault, instruction.offset) from None
            if not is_entry:
                context.registers.flush()
                context.registers.forget()
        if not context.is_compute:
            with context.at(0):
                context.leave()  # the entry was lowered last

    def begin_loop(self, body: list[Instruction]) -> None:
        self.context.registers.flush()
        self.context.registers.forget()
        self.open.append(self.context.loop(needs_idle_exit=not self.exits_at_top(body)))

    def exits_at_top(self, body: list[Instruction]) -> bool:
        """Whether a loop starts with `IF BRK` on a value that the loop changes, with only arithmetic before.

        Such a loop needs no help against `Bug.LOOP_EXIT_VALUE`. Where unsure, this says no.
        """
        if self.context.program.indexed:
            return False
        for position, (instruction, following) in enumerate(pairwise(body[:_LONGEST_TEST])):
            if any(source.indirect or source.dimension_indirect for source in instruction.sources):
                return False
            if instruction.opcode.family:
                if instruction.name not in ("IF", "UIF") or following.name != "BRK":
                    return False
                tested = _inputs_of_condition(body[: position + 1])
                return not tested.isdisjoint(_written_from_variables(body[position:]))
        return False

    def control(self, instruction: Instruction) -> None:
        context, name = self.context, instruction.name
        function, registers = context.function, context.registers
        if name in ("IF", "UIF"):
            condition = context.condition(instruction)
            registers.flush()
            self.open.append(function.if_(condition))
            return
        selector = registers.read(instruction.sources[0], 0, "u") if name == "SWITCH" else 0
        registers.flush()
        registers.forget()
        innermost = self.open[-1] if self.open else None
        if name == "SWITCH":
            self.open.append(function.switch(selector))
        elif name in ("ENDIF", "ENDLOOP", "ENDSWITCH"):
            self.open.pop().end()
        elif name == "ELSE" and isinstance(innermost, If):
            innermost.otherwise()
        elif name in ("CASE", "DEFAULT") and isinstance(innermost, Switch):
            values = [case_value(context.program, instruction)] if name == "CASE" else []
            innermost.case(values, default=not values)
        elif name == "BRK":
            next(construct for construct in reversed(self.open) if not isinstance(construct, If)).break_()
        elif name == "CONT":
            next(construct for construct in reversed(self.open) if isinstance(construct, Loop)).continue_()
        elif name == "CAL":
            self.call(self.functions[instruction.label])
        elif name == "END" or function is context.body:
            self.end()
        else:
            function.return_()

    def call(self, callee: Function) -> None:
        function = self.context.function
        function.call(callee)
        if callee in self.ending:
            with function.if_(function.load(self.context.types["b"], self.ended)):
                self.end()

    def end(self) -> None:
        """End the invocation. A subroutine does so by setting a flag, which each caller passes on."""
        context = self.context
        if context.function is context.body:
            context.leave()
            context.registers.forget()
        else:
            self.ended = self.ended or context.flag()
            context.function.store(self.ended, context.constant("b", True))
            self.ending.add(context.function)
        context.function.return_()
