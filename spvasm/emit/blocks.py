"""The blocks of a function's body, and the place where the next instruction goes."""

from spvasm.emit.sections import OPCODES
from spvasm.emit.variables import Variables


class Blocks:
    """Instructions go to the end of the current block.

    After a return, break or continue there is no current block: `block` is 0, and instructions are dropped
    until the next block begins. So callers need not track unreachable code.
    """

    def __init__(self, module: Variables, first_block: int) -> None:
        self.module = module
        self.block = first_block
        self._body: list[int] = []
        self.code = self._body  # where instructions go now
        self._line: tuple[int, ...] = ()  # the words of the OpLine in force

    def op(self, opcode: str, result_type: int, *operands: int) -> int:
        """An instruction that has a result. Operands are ids and literal words."""
        module = self.module
        result = module.bound
        module.bound = result + 1
        code = self.code
        code += ((len(operands) + 3) << 16 | module.opcodes[opcode], result_type, result)
        code += operands
        return result

    def do(self, opcode: str, *operands: int) -> None:
        """An instruction that has no result and does not end its block."""
        code = self.code
        code.append((len(operands) + 1) << 16 | self.module.opcodes[opcode])
        code += operands

    def line(self, file: str, line: int, column: int = 0) -> None:
        """Say where the instructions that follow come from, in this block and in later ones."""
        words = (4 << 16 | OPCODES["OpLine"], self.module.string(file), line, column)
        if words != self._line:
            self._line = words
            self.code += words

    def terminate(self, opcode: str, *operands: int) -> None:
        """End the current block."""
        self.do(opcode, *operands)
        self.block = 0
        self.code = []

    def begin(self, label: int) -> None:
        """Start a block. With `terminate`, for control flow that `if_`, `loop` and `switch` do not give."""
        self.block = label
        self.code = self._body
        self._body += (2 << 16 | OPCODES["OpLabel"], label, *self._line)
