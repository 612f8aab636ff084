"""The direct schedule: TGSI's control flow as SPIR-V's, a function for each subroutine."""

from itertools import pairwise

from spvasm.emit import Function, If, Loop, Switch
from spvasm.tgsi.context import Context
from spvasm.tgsi.program import Instruction
from spvasm.tgsi.registers import Channel
from spvasm.tgsi.structure import Routines, case_value


def _loop_body(instructions: list[Instruction], start: int) -> list[Instruction]:
    depth, end = 1, start
    while depth:
        end += 1
        depth += {"BGNLOOP": 1, "ENDLOOP": -1}.get(instructions[end].name, 0)
    return instructions[start + 1 : end]


def _tested(head: list[Instruction]) -> set[Channel]:
    """What the condition that ends `head` is computed from, as `head` starts."""
    condition = head[-1].sources[0]
    channels = {(condition.file, condition.index, condition.swizzle[0])}
    for instruction in reversed(head[:-1]):
        for target in instruction.destinations:
            written = {(target.file, target.index, channel) for channel in target.mask} & channels
            channels -= written
            channels |= {(s.file, s.index, s.swizzle[c]) for s in instruction.sources for _, _, c in written}
    return channels


def _changed(instructions: list[Instruction]) -> set[Channel]:
    return {
        (target.file, target.index, channel)
        for instruction in instructions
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
        self.body = context.function
        self.open: list[If | Loop | Switch] = []

    def run(self) -> None:
        context = self.context
        for start, instructions in self.routines.bodies.items():
            is_entry = start == self.routines.entry
            context.function = self.functions[start] = self.body if is_entry else context.module.function()
            last = instructions[-1] if is_entry and instructions else None  # the module ends there anyway
            for index, instruction in enumerate(instructions):
                if instruction.opcode.lower:
                    context.lower(instruction)
                elif instruction.name == "BGNLOOP":
                    context.registers.flush()
                    context.registers.forget()
                    exits = self.exits_at_top(_loop_body(instructions, index))
                    self.open.append(context.loop(needs_top_exit=not exits))
                elif instruction is not last or instruction.name not in ("END", "RET"):
                    with context.at(instruction):
                        self.control(instruction)
            if not is_entry:
                context.registers.flush()
                context.registers.forget()

    def exits_at_top(self, body: list[Instruction]) -> bool:
        """Whether a loop starts with an exit whose test neither folds nor loads from a varying place."""
        for position, (instruction, following) in enumerate(pairwise(body[:32])):
            if self.context.program.indexed or any(
                s.indirect or s.dimension_indirect for s in instruction.sources
            ):
                break
            if instruction.opcode.family:
                exits = instruction.name in ("IF", "UIF") and following.name == "BRK"
                return exits and not _tested(body[: position + 1]).isdisjoint(_changed(body[position:]))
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
        elif name == "END":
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
        context = self.context
        if context.function is not self.body:
            boolean = context.types["b"]
            self.ended = self.ended or context.module.variable(
                "Private", boolean, context.constant("b", False)
            )
            context.function.store(self.ended, context.constant("b", True))
            self.ending.add(context.function)
        context.function.return_()
