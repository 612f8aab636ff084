"""The lockstep schedule, under which the invocations of a workgroup can wait for each other.

Calls are inlined and the code is cut into blocks. The whole workgroup goes round one loop, with barriers
between rounds. In a round, an invocation runs blocks in program order until it yields: after it touches
shared writable memory, at a backward jump, and at a BARRIER. Everyone makes progress, in an order that a
GPU could have chosen too.
"""

from spvasm.tgsi.context import Context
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
        self.flag = 0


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
            if self.context.resources.usage.shares(instruction):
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
            left = next(
                (construct for construct in reversed(self.open) if construct.name in LEAVES[name]), None
            )
            self.jump(None if left is None else left.latch if name == "CONT" else left.after)


def _live(blocks: list[_Block]) -> list[_Block]:
    """Thread jumps through the empty blocks, and drop those that nothing then reaches."""

    def is_empty(block: _Block | None) -> bool:
        return bool(
            block and block.next and not (block.instructions or block.test or block.converges or block.flag)
        )

    reached = {blocks[0]}
    for block in reversed(blocks):  # an empty block only jumps forward, so its target is already threaded
        if block.next and block.next.number > block.number and is_empty(block.next):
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
        word = context.types["u"]
        self.position = context.function.variable(word, context.word(0))
        self.released = context.function.variable(word, context.word(0))  # arrivals that have been let go
        self.finished = context.module.variable("Workgroup", word)
        self.arrived = context.module.variable("Workgroup", word)

    def load(self, variable: int) -> int:
        return self.context.function.load(self.context.types["u"], variable)

    def run(self) -> None:
        context, function = self.context, self.context.function
        context.registers.flush()
        index = function.builtin("LocalInvocationIndex", context.types["u"])
        with function.if_(context.compare("OpIEqual", index, 0)):
            function.store(self.finished, context.word(0))
            function.store(self.arrived, context.word(0))
        context.barrier()
        with context.loop(needs_top_exit=False) as loop:
            start = context.with_word("OpBitwiseAnd", self.load(self.position), ~_YIELDED)
            function.store(self.position, start)
            hindmost = self.hindmost(start)
            for block in self.blocks:
                conditions = [self.load(self.position), *[hindmost] * block.converges]
                with function.if_(
                    context.all([context.compare("OpIEqual", c, block.number) for c in conditions])
                ):
                    self.run_block(block)
            loop.break_if(self.end_round())

    def hindmost(self, position: int) -> int:
        """The lowest position in the subgroup, if any block needs it."""
        context = self.context
        if self.subgroup_instruction is None:
            return 0
        context.module.capability("GroupNonUniformArithmetic")
        with context.at(self.subgroup_instruction):
            return across(
                "UMin", context, "u", context.module.enumerant("GroupOperation", "Reduce"), position
            )

    def run_block(self, block: _Block) -> None:
        context = self.context
        for instruction in block.instructions:
            context.lower(instruction)
        position = context.word(block.next.number | block.flag if block.next else _FINISHED)
        if block.test:
            with context.at(block.test):
                position = self.branch(block, block.test, position)
        if block.flag == _WAITING or not block.next:
            counter = self.arrived if block.next else self.finished
            scope = context.scope("Workgroup")
            context.op("u", "OpAtomicIAdd", counter, scope, context.word(0), context.word(1))
        context.function.store(self.position, position)
        context.registers.flush()
        context.registers.forget()

    def branch(self, block: _Block, test: Instruction, position: int) -> int:
        context = self.context
        if test.name != "SWITCH":
            return context.select(
                "u", context.condition(test), context.word(block.targets[True].number), position
            )
        selector = context.registers.read(test.sources[0], 0, "u")
        for value, target in block.targets.items():
            position = context.select(
                "u", context.compare("OpIEqual", selector, value), context.word(target.number), position
            )
        return position

    def end_round(self) -> int:
        """Let the waiters go if everyone unfinished is waiting. Gives whether everyone has finished."""
        context, function = self.context, self.context.function
        context.barrier()
        finished, arrived = self.load(self.finished), self.load(self.arrived)
        context.barrier()
        width, height, depth = map(context.block_size, range(3))
        everyone = context.op("u", "OpIMul", context.op("u", "OpIMul", width, height), depth)
        waiting = context.op("u", "OpISub", arrived, self.load(self.released))
        with function.if_(
            context.op("b", "OpIEqual", context.op("u", "OpIAdd", waiting, finished), everyone)
        ):
            function.store(self.released, arrived)
            function.store(
                self.position, context.with_word("OpBitwiseAnd", self.load(self.position), ~_WAITING)
            )
        return context.op("b", "OpIEqual", finished, everyone)
