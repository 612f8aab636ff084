"""The lockstep schedule, under which the invocations of a workgroup can wait for each other.

Calls are inlined and the code is cut into blocks. The whole workgroup goes round one loop, with barriers
between rounds. In a round, an invocation runs blocks in program order until it yields: after it touches
shared writable memory, at a backward jump, and at a BARRIER. Everyone makes progress, in an order that a
GPU could have chosen too.

In a literal translation that did not ask for lockstep, the barriers between rounds order no memory, so that
the program's races remain races.
"""

from spvasm.tgsi.context import Context
from spvasm.tgsi.memory import ALL_MEMORY, ordered_by_barrier
from spvasm.tgsi.program import Instruction
from spvasm.tgsi.structure import LEAVES, case_value
from spvasm.tgsi.subgroups import across

# An invocation's position is the number of its next block, perhaps with one of these bits.
_YIELDED = 1 << 28
_WAITING = 1 << 29
_FINISHED = 1 << 30


class _Block:
    def __init__(self) -> None:
        self.number = 0
        self.instructions: list[Instruction] = []
        # A block that needs its subgroup together runs only when nobody in the subgroup is further back.
        self.converges = False
        self.test: Instruction | None = None  # an IF or SWITCH that chooses among `targets`
        self.targets: dict[int | bool, _Block] = {}
        self.next: _Block | None = None  # where to go otherwise; None: finish
        self.flag = 0  # _YIELDED or _WAITING, if the invocation pauses before the next block


class _Construct:
    def __init__(self, name: str, head: _Block) -> None:
        self.name = name
        self.head = head
        self.after = _Block()
        self.latch = _Block()  # a loop's last block, which jumps back


class _Cutter:
    """Cuts inlined code into blocks."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.blocks = [_Block()]
        self.open: list[_Construct] = []

    def begin(self, block: _Block) -> None:
        block.number = len(self.blocks)
        self.blocks.append(block)

    def flow_into(self, block: _Block, flag: int = 0) -> None:
        self.blocks[-1].next, self.blocks[-1].flag = block, flag
        self.begin(block)

    def jump(self, target: _Block | None, following: _Block | None = None) -> _Block:
        self.blocks[-1].next = target
        self.begin(following or _Block())
        return self.blocks[-1]

    def add(self, instruction: Instruction) -> None:
        if instruction.opcode.family == "flow":
            self.control(instruction)
        elif instruction.name == "BARRIER":
            self.flow_into(_Block(), _WAITING)
        else:
            if instruction.opcode.family == "subgroup":
                self.flow_into(_Block())
                for block in (self.blocks[-1], *(construct.latch for construct in self.open)):
                    block.converges = True
            self.blocks[-1].instructions.append(instruction)
            if self.context.usage.shares(instruction):
                self.flow_into(_Block(), _YIELDED)

    def control(self, instruction: Instruction) -> None:
        name, current = instruction.name, self.blocks[-1]
        if name in ("IF", "UIF", "SWITCH"):
            self.open.append(_Construct(name, current))
            current.test = instruction
            first = self.jump(self.open[-1].after)
            if name != "SWITCH":
                current.targets[True] = first
        elif name in ("BGNLOOP", "CAL"):
            if name == "BGNLOOP":
                self.flow_into(_Block())
            self.open.append(_Construct(name, self.blocks[-1]))
        elif name == "ELSE":
            self.open[-1].head.next = self.jump(self.open[-1].after)
        elif name == "CASE":
            self.flow_into(_Block())
            self.open[-1].head.targets[case_value(self.context.program, instruction)] = self.blocks[-1]
        elif name == "DEFAULT":
            self.flow_into(_Block())
            self.open[-1].head.next = self.blocks[-1]
        elif name == "ENDLOOP":
            loop = self.open.pop()
            self.flow_into(loop.latch)
            loop.latch.flag = _YIELDED
            self.jump(loop.head, loop.after)
        elif name in ("ENDIF", "ENDSWITCH", "ENDSUB"):
            self.flow_into(self.open.pop().after)
        else:
            self.jump(self.target_of(name))

    def target_of(self, jump: str) -> _Block | None:
        """Where a BRK, CONT, RET or END leads. None if it ends the invocation."""
        for construct in reversed(self.open):
            if construct.name in LEAVES[jump]:
                return construct.latch if jump == "CONT" else construct.after
        return None


def _live(blocks: list[_Block]) -> list[_Block]:
    """Make each jump to an empty block go straight to that block's target, and drop unreachable blocks."""

    def only_jumps(block: _Block) -> bool:
        does_more = block.instructions or block.test or block.converges or block.flag
        return block.next is not None and not does_more

    reached = {blocks[0]}
    for block in reversed(blocks):  # backwards, so that a run of empty blocks is skipped as a whole
        if block.next and block.next.number > block.number and only_jumps(block.next):
            block.next = block.next.next
    for block in blocks:
        if block in reached:
            reached.update(block.targets.values(), [block.next] if block.next else [])
    return [block for block in blocks if block in reached]


class Lockstep:
    def __init__(self, context: Context, instructions: list[Instruction]) -> None:
        self.context = context
        cutter = _Cutter(context)
        for instruction in instructions:
            cutter.add(instruction)
        self.blocks = _live(cutter.blocks)
        self.subgroup_instruction = next((i for i in instructions if i.opcode.family == "subgroup"), None)
        self.orders_memory = context.options.lockstep or not context.literal
        word = context.types["u"]
        self.position = context.function.variable(word, context.word(0))
        # The workgroup counts its finished invocations, and all arrivals at a BARRIER so far.
        self.finished = context.module.variable("Workgroup", word)
        self.arrived = context.module.variable("Workgroup", word)
        self.released = context.function.variable(word, context.word(0))  # the arrivals that were let go

    def load(self, variable: int) -> int:
        return self.context.function.load(self.context.types["u"], variable)

    def on_counter(self, opcode: str, counter: int, *operands: int) -> int:
        context = self.context
        return context.op("u", opcode, counter, context.scope("Workgroup"), context.semantics(), *operands)

    def read_counter(self, counter: int) -> int:
        return self.load(counter) if self.orders_memory else self.on_counter("OpAtomicLoad", counter)

    def wait_for_all(self) -> None:
        self.context.barrier(*(ALL_MEMORY if self.orders_memory else ()))

    def order_like_barrier(self) -> None:
        """Before and after a BARRIER of the program, unless the rounds order all memory anyway."""
        if not self.orders_memory:
            context = self.context
            order = context.semantics("AcquireRelease", *ordered_by_barrier(context))
            context.function.do("OpMemoryBarrier", context.scope("Workgroup"), order)

    def run(self) -> None:
        context, function = self.context, self.context.function
        context.registers.flush()
        index = function.builtin("LocalInvocationIndex", context.types["u"])
        with function.if_(context.compare("OpIEqual", index, 0)):
            function.store(self.finished, context.word(0))
            function.store(self.arrived, context.word(0))
        context.barrier("WorkgroupMemory")
        with context.loop(needs_idle_exit=False) as loop:
            start = context.with_word("OpBitwiseAnd", self.load(self.position), ~_YIELDED)
            function.store(self.position, start)
            hindmost = self.hindmost(start)
            for block in self.blocks:
                is_next = context.compare("OpIEqual", self.load(self.position), block.number)
                if block.converges:
                    is_next = context.all([is_next, context.compare("OpIEqual", hindmost, block.number)])
                with function.if_(is_next):
                    self.run_block(block)
            loop.break_if(self.end_round())

    def hindmost(self, position: int) -> int:
        """The lowest position in the subgroup, if any block needs it."""
        context = self.context
        if self.subgroup_instruction is None:
            return 0
        context.module.capability("GroupNonUniformArithmetic")
        with context.at(self.subgroup_instruction.offset):
            reduce = context.module.enumerant("GroupOperation", "Reduce")
            return across("UMin", context, "u", reduce, position)

    def run_block(self, block: _Block) -> None:
        context = self.context
        for instruction in block.instructions:
            context.lower(instruction)
        position = context.word(block.next.number | block.flag if block.next else _FINISHED)
        if block.test:
            context.mark_line(block.test)
            with context.at(block.test.offset):
                position = self.branch(block, block.test, position)
        if not block.next:
            self.on_counter("OpAtomicIAdd", self.finished, context.word(1))
        elif block.flag == _WAITING:
            self.order_like_barrier()
            self.on_counter("OpAtomicIAdd", self.arrived, context.word(1))
        context.function.store(self.position, position)
        context.registers.flush()
        context.registers.forget()

    def branch(self, block: _Block, test: Instruction, position: int) -> int:
        context = self.context
        if test.name != "SWITCH":
            is_taken = context.condition(test)
            return context.select("u", is_taken, context.word(block.targets[True].number), position)
        selector = context.registers.read(test.sources[0], 0, "u")
        for value, target in block.targets.items():
            is_taken = context.compare("OpIEqual", selector, value)
            position = context.select("u", is_taken, context.word(target.number), position)
        return position

    def end_round(self) -> int:
        """Let the waiters go if everyone unfinished is waiting. Gives whether everyone has finished."""
        context, function = self.context, self.context.function
        self.wait_for_all()
        finished, arrived = self.read_counter(self.finished), self.read_counter(self.arrived)
        self.wait_for_all()
        width, height, depth = map(context.block_size, range(3))
        everyone = context.op("u", "OpIMul", context.op("u", "OpIMul", width, height), depth)
        waiting = context.op("u", "OpISub", arrived, self.load(self.released))
        stopped = context.op("u", "OpIAdd", waiting, finished)
        with function.if_(context.op("b", "OpIEqual", stopped, everyone)):
            self.order_like_barrier()
            function.store(self.released, arrived)
            resumed = context.with_word("OpBitwiseAnd", self.load(self.position), ~_WAITING)
            function.store(self.position, resumed)
        return context.op("b", "OpIEqual", finished, everyone)
