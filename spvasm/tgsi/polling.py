"""Finds the kernels that wait for another invocation, and so need the lockstep schedule.

A loop polls if it keeps reading one place that other invocations may write, leaves according to what it
finds there, and has no barrier. Where the analysis is unsure it says yes, which only costs speed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from spvasm.tgsi.memory import address_width
from spvasm.tgsi.program import XYZW, Instruction, Operand
from spvasm.tgsi.registers import Channel
from spvasm.tgsi.structure import LEAVES
from spvasm.tgsi.usage import Usage

_MAX_STEPS = 300_000  # instructions to walk, after which the answer is yes
_OPENERS = ("IF", "UIF", "SWITCH", "BGNLOOP", "CAL")
_CLOSERS = ("ENDIF", "ENDSWITCH", "ENDLOOP", "ENDSUB")
_INDEXED: Channel = ("TEMP", -1, 0)  # stands for any register that is addressed indirectly


def polls(code: list[Instruction], usage: Usage) -> bool:
    """`code` has its calls inlined."""
    starts: list[int] = []
    last_barrier = last_read = -1
    steps = 0
    for index, instruction in enumerate(code):
        name = instruction.name
        if name == "BGNLOOP":
            starts.append(index)
        elif name == "BARRIER":
            last_barrier = index
        elif name == "ENDLOOP":
            start = starts.pop()
            if last_barrier < start < last_read:
                walk = _Walk(code[start + 1 : index], usage)
                while walk.again():
                    steps += index - start
                    if walk.exit_is_polled() or steps > _MAX_STEPS:
                        return True
        elif name != "STORE" and usage.shares(instruction):
            last_read = index
    return False


def _channels(operand: Operand, channels: tuple[int, ...]) -> Iterator[Channel]:
    """All that reading these channels of a source depends on."""
    for index in (operand.indirect, operand.dimension_indirect):
        if index:
            yield from _channels(index, (0,))
    if operand.file in ("TEMP", "ADDR"):
        yield from ((operand.file, operand.index, operand.swizzle[channel]) for channel in channels)


class _Branch(NamedTuple):
    """An open construct, or the part of it that the walk is in."""

    opener: str
    decided: bool  # polled data decides whether it runs
    began: int  # the walk's `time` at its start


class _Walk:
    """Passes over a loop's body, following two things about each channel.

    A channel *varies* if it may differ from one iteration to the next. It is *polled* if it depends on a read
    of shared memory at an address that does not vary.
    """

    def __init__(self, body: list[Instruction], usage: Usage) -> None:
        self.body = body
        self.usage = usage
        destinations = [d for instruction in body for d in instruction.destinations if not d.indirect]
        # What the body writes, and so may vary when an iteration starts.
        self.carried = {(operand.file, operand.index, c) for operand in destinations for c in operand.mask}
        self.varying: set[Channel] = set()
        self.polled: dict[Channel, int] = {}  # → the `time` at which it became polled
        self.ever_polled: set[Channel] = set()  # at the start of some pass
        self.time = 0  # instructions walked so far

    def again(self) -> bool:
        """Whether another pass can find more."""
        if self.time and self.ever_polled.issuperset(self.polled):
            return False
        self.ever_polled.update(self.polled)
        return True

    def is_polled(self, operand: Operand, channels: tuple[int, ...]) -> bool:
        if operand.file == "TEMP" and (_INDEXED in self.polled or (operand.indirect and self.polled)):
            return True
        return any(channel in self.polled for channel in _channels(operand, channels))

    def exit_is_polled(self) -> bool:
        self.varying = set(self.carried)
        branches = [_Branch("", False, -1)]
        for instruction in self.body:
            self.time += 1
            name = instruction.name
            opener, decided, began = branches[-1]
            if name in _OPENERS:
                tested = any(self.is_polled(source, (0,)) for source in instruction.sources)
                branches.append(_Branch(name, decided or tested, self.time))
            elif name in _CLOSERS:
                branches.pop()
            elif name in ("ELSE", "CASE", "DEFAULT"):
                branches[-1] = _Branch(opener, decided, self.time)
            elif name in LEAVES and decided:
                targets = [depth for depth, branch in enumerate(branches) if branch.opener in LEAVES[name]]
                if not targets:
                    return True  # it leaves the loop itself
                # Whether the rest of the construct that it leaves runs now depends on polled data too.
                left = targets[-1]
                branches[left:] = [branch._replace(decided=True) for branch in branches[left:]]
            elif name != "STORE":
                self.assign(instruction, decided, began)
        return False

    def assign(self, instruction: Instruction, decided: bool, began: int) -> None:
        results = []
        for destination in instruction.destinations:
            for channel in destination.mask:
                reads = self.reads(instruction, channel)
                varies = any(c in self.varying for source, read in reads for c in _channels(source, read))
                polled = decided or any(self.is_polled(source, read) for source, read in reads)
                if self.usage.shares(instruction):
                    polled, varies = polled or not varies, True
                key = _INDEXED if destination.indirect else (destination.file, destination.index, channel)
                results.append((key, varies, polled))
        for key, varies, polled in results:
            (self.varying.add if varies else self.varying.discard)(key)
            if polled:
                self.polled.setdefault(key, self.time)
            elif key != _INDEXED and self.polled.get(key, began) > began:
                del self.polled[key]  # it became polled in this same branch, so this write is sure to undo it

    @staticmethod
    def reads(instruction: Instruction, channel: int) -> list[tuple[Operand, tuple[int, ...]]]:
        """What a channel of the result comes from; for a memory instruction, only where it looks."""
        if instruction.opcode.family == "memory":
            return [(source, XYZW[: address_width(instruction.memory)]) for source in instruction.sources[:2]]
        return [
            (source, (channel,) if instruction.opcode.componentwise else XYZW)
            for source in instruction.sources
        ]
