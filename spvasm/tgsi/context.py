"""The state of one translation, and the checks that the module makes on itself."""

from collections.abc import Iterator
from contextlib import contextmanager

from spvasm.emit import Loop
from spvasm.errors import Error
from spvasm.tgsi.interface import Options, Parameter, Translation
from spvasm.tgsi.program import Fault, Instruction, Program
from spvasm.tgsi.registers import Registers
from spvasm.tgsi.resources import Resources, Usage
from spvasm.tgsi.values import Values

MAX_IDS = 1_000_000
_WIDEST_VECTOR = 8
_BARRIER_SEMANTICS = "AcquireRelease|UniformMemory|WorkgroupMemory|ImageMemory"
_OUT_OF_LOOPS = "the driver cut a loop short (lavapipe 22 allows an invocation 65535 iterations in all)"
_STRAYED = (
    "the program wrote outside its local, private or global memory, a TEMP array or its bound resources"
)


class Context(Values):
    def __init__(self, program: Program, options: Options, usage: Usage, private_registers: bool) -> None:
        super().__init__(options.version)
        self.program = program
        self.options = options
        self.zero_wins = any(map(program.properties.get, ("LEGACY_MATH_RULES", "MUL_ZERO_WINS")))
        self.block = _block(program, options)
        self.registers = Registers(self, private_registers)
        self.resources = Resources(self, usage)
        self._body = self.function
        self._parameters: dict[str, tuple[Parameter, int]] = {}
        self._loops = 0
        self._strayed = 0  # a variable, once it is needed
        if self.block is None:
            self.module.workgroup_size()

    def lower(self, instruction: Instruction) -> None:
        """Any instruction but control flow."""
        assert instruction.opcode.lower
        self.precise = instruction.precise
        try:
            instruction.opcode.lower(self, instruction)
            if self.module.bound > MAX_IDS:
                raise Fault(f"the module grows past {MAX_IDS} ids here")
        except Fault as fault:
            raise self.program.error(fault, instruction.offset) from None

    @contextmanager
    def at(self, instruction: Instruction) -> Iterator[None]:
        """Charge any fault to an instruction."""
        try:
            yield
        except Fault as fault:
            raise self.program.error(fault, instruction.offset) from None

    def condition(self, instruction: Instruction) -> int:
        """Whether an IF or UIF is taken."""
        operand = instruction.sources[0]
        if instruction.name == "UIF" or self.program.legacy:
            return self.registers.read(operand, 0, "b")
        # A float is tested by its bits, so that neither a NaN nor a denormal is false.
        value = self.registers.read_any(operand, 0)
        if value[1] == "b":
            return value[0]
        return self.compare(
            "OpINotEqual", self.with_word("OpBitwiseAnd", self.cast(value, "u"), 0x7FFFFFFF), 0
        )

    def loop(self, needs_top_exit: bool) -> Loop:
        """Open a loop.

        SwiftShader and lavapipe 22 go on recomputing a loop's values for invocations that have left it,
        with their loads giving zero. An exit at the top, never taken, makes the values that outlive the
        loop pass through phis, which they do keep.
        """
        self._loops += 1
        if not needs_top_exit:
            return self.function.loop()
        never = self.compare("OpIEqual", self._groups(), -self._loops)  # not implied by an outer loop's
        loop = self.function.loop()
        loop.break_if(never)
        return loop

    def _groups(self) -> int:
        """A number from 1 to 2^31 that no compiler knows."""
        return self.op("u", "OpCompositeExtract", self.function.builtin("NumWorkgroups"), 2)

    def parameter(self, name: str, value: int | None, default: int) -> int:
        """A word that is given now, or else at specialization."""
        if value is not None:
            return self.word(value)
        if name not in self._parameters:
            spec_id = 3 + len(self._parameters)
            constant = self.module.spec_constant(self.types["u"], default, spec_id)
            self._parameters[name] = Parameter(spec_id, name, default), constant
        return self._parameters[name][1]

    def block_size(self, axis: int) -> int:
        if self.block:
            return self.word(self.block[axis])
        return self.op("u", "OpCompositeExtract", self.module.workgroup_size(), axis)

    def use_subgroups(self) -> None:
        if self.options.version < (1, 3):
            raise Fault("subgroups need SPIR-V 1.3, which is Vulkan 1.1")

    def barrier(self) -> None:
        workgroup = self.scope("Workgroup")
        order = self.word(self.module.enumerant("MemorySemantics", _BARRIER_SEMANTICS))
        self.function.do("OpControlBarrier", workgroup, workgroup, order)

    def confine(self, index: int, length: int, storing: bool) -> int:
        """An index that is safe in an array which no guard follows. A store that needed this is reported."""
        known = self.known
        if index in known and length in known and known[index] < known[length]:
            return index
        last = self.add(length, -1)
        if storing:
            self.stray(self.op("b", "OpUGreaterThan", index, last))
        return self.op("u", "UMin", index, last)

    def stray(self, condition: int | None = None) -> None:
        """Note that a store went out of range."""
        boolean = self.types["b"]
        self._strayed = self._strayed or self.module.variable("Private", boolean, self.constant("b", False))
        if condition is None:
            flag = self.constant("b", True)
        else:
            flag = self.op("b", "OpLogicalOr", self.function.load(boolean, self._strayed), condition)
        self.function.store(self._strayed, flag)

    def _loops_were_cut(self) -> int:
        """A spent budget stays spent, so a last loop then ends after one round.

        It has three: the count that a compiler carries out of a loop that was cut may be one round ahead.
        """
        function, word = self.function, self.types["u"]
        rounds = self.add(self.with_word("OpShiftRightLogical", self._groups(), 31), 3)
        counter = function.variable(word, self.word(0))
        with function.loop() as loop:
            count = self.add(function.load(word, counter), 1)
            function.store(counter, count)
            loop.break_if(self.op("b", "OpUGreaterThanEqual", count, rounds))
        return self.op("b", "OpINotEqual", function.load(word, counter), rounds)

    def _call_body(self) -> None:
        """lavapipe 22 pads a row of the block to whole vectors, and lets the padding loop and vote.

        The padding is told apart by its memory accesses, which do nothing and give zero.
        """
        main = self.function
        if self.block and self.block[0] % _WIDEST_VECTOR == 0:
            main.call(self._body)
            return
        flag = self.module.variable("Workgroup", self.types["u"])
        raising = (flag, self.scope("Workgroup"), self.word(0), self.word(1))
        self.op("u", "OpAtomicExchange", *raising)
        with main.if_(self.cast((self.op("u", "OpAtomicExchange", *raising), "u"), "b")):
            main.call(self._body)

    def finish(self, lockstep: bool) -> Translation:
        main = self._body
        if self._loops or self._strayed or self.resources.usage.subgroups:
            main = self.function = self.module.function()
            self._call_body()
            if self._loops:
                self.resources.alarm(self._loops_were_cut(), _OUT_OF_LOOPS)
            if self._strayed:
                self.resources.alarm(main.load(self.types["b"], self._strayed), _STRAYED)
        self.module.entry_point(main, local_size=self.block or (1, 1, 1))
        parameters = [] if self.block else [Parameter(n, f"block {axis}", 1) for n, axis in enumerate("xyz")]
        parameters += [parameter for parameter, _ in self._parameters.values()]
        bindings = self.resources.number()
        return Translation(self.module.binary(), bindings, tuple(parameters), self.block, lockstep)


def _block(program: Program, options: Options) -> tuple[int, int, int] | None:
    if options.block and not all(0 < size <= 0xFFFF for size in options.block):
        raise Error("each side of the block must be from 1 to 65535")
    fixed = program.block
    if fixed and options.block and tuple(options.block) != fixed:
        raise Error(f"the program fixes its block as {list(fixed)}, so it cannot be {list(options.block)}")
    return fixed or options.block
