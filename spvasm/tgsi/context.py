"""The state of one translation, as the code for each opcode is given it."""

from spvasm.emit import Loop, workarounds
from spvasm.emit.bugs import Bug
from spvasm.tgsi.builder import Builder
from spvasm.tgsi.interface import Options
from spvasm.tgsi.ports import Ports
from spvasm.tgsi.program import Fault, Instruction, Program
from spvasm.tgsi.registers import Registers
from spvasm.tgsi.resources import Resources
from spvasm.tgsi.usage import Usage

MAX_IDS = 1_000_000
_TOO_LARGE = f"the module grows past {MAX_IDS} ids here"
# For each stage, a system value whose x is below 2^31 and which no compiler can know.
_OPAQUE = {
    "VERT": "INSTANCEID",
    "TESS_CTRL": "PRIM_ID",
    "TESS_EVAL": "PRIM_ID",
    "GEOM": "PRIM_ID",
    "FRAG": "POSITION",
    "COMP": "GRID_SIZE",
}


class Context(Builder):
    def __init__(self, program: Program, options: Options, usage: Usage, has_subroutines: bool) -> None:
        super().__init__(program, options, usage)
        self.ports = Ports(self)
        self.resources = Resources(self)
        self.registers = Registers(self, self.ports, self.resources, has_subroutines)
        self.body = self.function  # the code of the program's entry
        self.loops = 0
        if "DEMOTE" in usage.opcodes:
            self.ports.remember_helper_status()

    def lower(self, instruction: Instruction) -> None:
        """Any instruction but control flow."""
        assert instruction.opcode.lower
        self.precise = instruction.precise
        if self.literal:
            self.mark_line(instruction)
        try:
            instruction.opcode.lower(self, instruction)
            if self.module.bound > MAX_IDS:
                raise Fault(_TOO_LARGE)
        except Fault as fault:
            raise self.program.error(fault, instruction.offset) from None

    def mark_line(self, instruction: Instruction) -> None:
        """In a literal translation, say which line the code that follows comes from."""
        if self.literal:
            self.function.line(*self.program.source.place(instruction.offset))

    def condition(self, instruction: Instruction) -> int:
        """Whether an IF or UIF is taken."""
        operand = instruction.sources[0]
        if instruction.name == "UIF" or self.program.legacy:
            return self.registers.read(operand, 0, "b")
        # A float is tested by its bits, so that neither a NaN nor a denormal is false.
        value, kind = self.registers.read_any(operand, 0)
        if kind == "b":
            return value
        without_sign = self.with_word("OpBitwiseAnd", self.cast((value, kind), "u"), 0x7FFFFFFF)
        return self.compare("OpINotEqual", without_sign, 0)

    def loop(self, needs_idle_exit: bool) -> Loop:
        """Open a loop. One that has no exit of its own at the top meets `Bug.LOOP_EXIT_VALUE`."""
        self.loops += 1
        if not (needs_idle_exit and self.module.avoids(Bug.LOOP_EXIT_VALUE)):
            return self.function.loop()
        opaque = self.opaque_word()
        loop = self.function.loop()
        workarounds.add_idle_exit(loop, opaque, self.loops)
        return loop

    def opaque_word(self) -> int:
        """As `workarounds.opaque_word`, in any stage."""
        value, kind = self.ports.system_value(_OPAQUE[self.program.stage])
        return value if kind == "u" else self.op("u", "OpBitcast", value)

    def semantics(self, *names: str) -> int:
        return self.word(self.module.enumerant("MemorySemantics", "|".join(names)) if names else 0)

    def barrier(self, *memories: str) -> None:
        """Wait for the whole workgroup, and order the accesses to these classes of memory."""
        memory_scope = self.scope("Workgroup" if self.is_compute else "Invocation")
        order = self.semantics("AcquireRelease", *memories) if memories else self.semantics()
        self.function.do("OpControlBarrier", self.scope("Workgroup"), memory_scope, order)

    def leave(self) -> None:
        """Before the invocation ends. A geometry program hands its outputs over at each EMIT instead."""
        if self.program.stage in ("VERT", "TESS_EVAL", "FRAG"):
            self.registers.export()
            if self.module.bound > MAX_IDS:
                raise Fault(_TOO_LARGE)
