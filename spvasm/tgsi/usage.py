"""What the code that an entry point reaches does to each resource."""

from collections.abc import Sequence

from spvasm.tgsi.program import Instruction, Operand

_SYNCHRONIZING = ("BARRIER", "MEMBAR", "MFENCE", "LFENCE", "SFENCE")


class Usage:
    """Resources go by their names, such as BUFFER[0] or LOCAL."""

    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self.written: set[str] = set()
        self.atomic: set[str] = set()
        self.coherent: set[str] = set()
        self.volatile: set[str] = set()
        self.opcodes = {instruction.name for instruction in instructions}
        self.subgroups = False
        self._shared: dict[Operand, bool] = {}
        for instruction in [each for each in instructions if each.opcode.family]:
            if instruction.opcode.family == "memory":
                self._note(instruction)
            elif instruction.opcode.family == "subgroup":
                self.subgroups = True
        if not self.opcodes.isdisjoint(_SYNCHRONIZING):
            self.coherent |= self.written

    def _note(self, instruction: Instruction) -> None:
        names = [resource.name for resource in instruction.memory.resources.values()]
        if instruction.name not in ("LOAD", "RESQ"):
            self.written.update(names)
        if instruction.name.startswith("ATOM"):
            self.atomic.update(names)
        if "VOLATILE" in instruction.qualifiers:
            self.volatile.update(names)
        if "COHERENT" in instruction.qualifiers:
            self.coherent.update(names)

    def shares(self, instruction: Instruction) -> bool:
        """Whether it touches memory that the program writes and other invocations see."""
        if instruction.opcode.family != "memory" or instruction.name == "RESQ":
            return False
        operand = instruction.memory
        if operand not in self._shared:
            names = {resource.name for resource in operand.resources.values()} - {"PRIVATE"}
            self._shared[operand] = not self.written.isdisjoint(names)
        return self._shared[operand]
