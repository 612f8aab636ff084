"""Operations across the active invocations of a subgroup, and its clock."""

from spvasm.tgsi.context import Context
from spvasm.tgsi.program import Instruction


def across(opcode: str, context: Context, kind: str, *operands: int) -> int:
    context.use_subgroups()
    return context.op(kind, f"OpGroupNonUniform{opcode}", context.scope("Subgroup"), *operands)


def ballot(context: Context, condition: list[int]) -> list[int]:
    return context.split("u", across("Ballot", context, "u4", condition[0]), 4)


def read_invocation(context: Context, instruction: Instruction) -> None:
    """A shuffle, because before SPIR-V 1.5 a broadcast needs a constant invocation."""
    registers, (source, chosen) = context.registers, instruction.sources
    invocation = registers.read(chosen, 0, "u")
    words = [(channel, registers.read(source, channel, "u")) for channel in instruction.destinations[0].mask]
    results = [(channel, (across("Shuffle", context, "u", word, invocation), "u")) for channel, word in words]
    registers.write(instruction, results)


def clock(context: Context) -> list[int]:
    context.module.extension("SPV_KHR_shader_clock")
    low, high = context.split("u", context.op("u2", "OpReadClockKHR", context.scope("Subgroup")), 2)
    return [low, high, context.word(0), context.word(0)]
