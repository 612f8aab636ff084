"""A module under construction for one program: its parameters, and the guards on its accesses."""

from collections.abc import Iterator
from contextlib import contextmanager

from spvasm.errors import Error
from spvasm.tgsi.interface import Options, Parameter
from spvasm.tgsi.program import Fault, Program
from spvasm.tgsi.usage import Usage
from spvasm.tgsi.values import Values

_FIRST_FREE_SPEC_ID = 3  # after the three sides of the block


class Builder(Values):
    def __init__(self, program: Program, options: Options, usage: Usage) -> None:
        super().__init__(options.version, options.literal)
        self.program = program
        self.options = options
        self.usage = usage
        self.literal = options.literal
        self.is_compute = program.stage == "COMP"
        self.has_alarms = not self.literal and (self.is_compute or options.graphics_alarms)
        self.zero_wins = any(map(program.properties.get, ("LEGACY_MATH_RULES", "MUL_ZERO_WINS")))
        self.block = _block(program, options)
        self.parameters: list[Parameter] = []
        self._parameter_ids: dict[str, int] = {}
        self.strayed = 0  # a boolean variable that a store out of range sets; 0 until one may
        if self.is_compute and self.block is None:
            self.module.workgroup_size()
            self.parameters += [Parameter(number, f"block {axis}", 1) for number, axis in enumerate("xyz")]

    @contextmanager
    def at(self, offset: int) -> Iterator[None]:
        """Charge any fault to the statement at an offset of the text."""
        try:
            yield
        except Fault as fault:
            raise self.program.error(fault, offset) from None

    def parameter(self, name: str, value: int | None, default: int) -> int:
        """A word that is given now, or else by a specialization constant."""
        if value is not None:
            return self.word(value)
        if name not in self._parameter_ids:
            spec_id = _FIRST_FREE_SPEC_ID + len(self._parameter_ids)
            self._parameter_ids[name] = self.module.spec_constant(self.types["u"], default, spec_id)
            self.parameters.append(Parameter(spec_id, name, default))
        return self._parameter_ids[name]

    def block_size(self, axis: int) -> int:
        if self.block:
            return self.word(self.block[axis])
        return self.op("u", "OpCompositeExtract", self.module.workgroup_size(), axis)

    def flag(self) -> int:
        """A new boolean variable that all functions see. It starts as false."""
        return self.module.variable("Private", self.types["b"], self.constant("b", False))

    def use_subgroups(self) -> None:
        if self.options.version < (1, 3):
            raise Fault("subgroups need SPIR-V 1.3, which is Vulkan 1.1")

    def confine(self, index: int, length: int, storing: bool) -> int:
        """An index that is safe in an array of this length. A store that was outside raises an alarm."""
        known = self.known
        if self.literal or (index in known and length in known and known[index] < known[length]):
            return index
        last = self.add(length, -1)
        if storing:
            self.stray(self.op("b", "OpUGreaterThan", index, last))
        return self.op("u", "UMin", index, last)

    def stray(self, condition: int | None = None) -> None:
        """Note that a store was out of range: always, or where a condition holds."""
        if not self.has_alarms:
            return
        self.strayed = self.strayed or self.flag()
        if condition is None:
            flag = self.constant("b", True)
        else:
            flag = self.op("b", "OpLogicalOr", self.function.load(self.types["b"], self.strayed), condition)
        self.function.store(self.strayed, flag)

    def missed(self, storing: bool) -> None:
        """What happens when an index chooses none of the registers or resources that it may name."""
        if self.literal:
            fault = "an indirect index is out of bounds, or names a resource that is not bound"
            self.function.forbid(self.constant("b", True), fault)
        elif storing:
            self.stray()


def _block(program: Program, options: Options) -> tuple[int, int, int] | None:
    if options.block and not all(0 < size <= 0xFFFF for size in options.block):
        raise Error("each side of the block must be from 1 to 65535")
    fixed = program.block
    if fixed and options.block and tuple(options.block) != fixed:
        raise Error(f"the program fixes its block as {list(fixed)}, so it cannot be {list(options.block)}")
    return fixed or options.block
