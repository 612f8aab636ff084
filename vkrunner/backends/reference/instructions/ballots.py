"""Subgroup instructions on ballots: four words with a bit for each lane."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.integers import highest_bit, lowest_bit
from vkrunner.backends.reference.instructions.subgroups import (
    across_lanes,
    need_uniform,
    operands_of,
    subgroup_row,
)
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.subgroup_table import EXCLUSIVE_SCAN, INCLUSIVE_SCAN, Table
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    any_uncertain,
    cause_of,
    data_of,
    derived,
    first_cause,
    is_uncertain,
    marked,
    undefined_of,
    where,
    with_marks,
)
from vkrunner.data.values import Array

_WORD = np.dtype(np.uint32)


def mask_words(flags: Array) -> tuple[Array, ...]:
    """Rows of up to 128 flags as four words each."""
    padded = np.zeros((len(flags), 128), bool)
    padded[:, : flags.shape[1]] = flags
    return tuple(np.packbits(padded, axis=1, bitorder="little").view(_WORD).T)


def _collected(table: Table, flags: Data) -> list[Array]:
    return [word[table.row] for word in mask_words(table.laid_out(flags, False))]


@subgroup_row
def _ballot(machine: Machine, instruction: Instruction, table: Table, predicate: Value) -> Value:
    words = _collected(table, data_of(predicate))
    if type(predicate) is not Marked:
        return tuple(words)
    undefined, chosen = _collected(table, undefined_of(predicate)), _collected(table, is_uncertain(predicate))
    cause = cause_of(predicate).max()
    return tuple(marked(words[n], undefined[n], cause, chosen[n] != 0) for n in range(4))


def _bits_below(limit: Data) -> list[Data]:
    """A mask for each word of a ballot."""
    counts = (np.clip(limit - 32 * number, 0, 32).astype(_WORD) for number in range(4))
    return [~(~_WORD.type(0) << count) for count in counts]


def _masked(words: Value, masks: list[Data]) -> list[Data]:
    return [data_of(word) & mask for word, mask in zip(words, masks, strict=True)]


def _with_marks_under(result: Value, words: Value, masks: list[Data]) -> Value:
    """A result that comes from only these bits of a ballot."""
    if Marked not in map(type, words):
        return result
    undefined = reduce(np.bitwise_or, _masked([undefined_of(word) for word in words], masks))
    return with_marks(result, undefined != 0, first_cause(words), any_uncertain(words))


def _count_under(words: Value, masks: list[Data]) -> Data:
    return reduce(np.add, map(np.bitwise_count, _masked(words, masks)))


def _bit_at(words: Value, index: Data) -> Value:
    masks = [a ^ b for a, b in zip(_bits_below(index), _bits_below(index + 1), strict=True)]
    return _with_marks_under(_count_under(words, masks) != 0, words, masks)


@subgroup_row
def _inverse_ballot(machine: Machine, instruction: Instruction, table: Table, words: Value) -> Value:
    for word in words[: (table.size + 31) // 32]:
        need_uniform(machine, instruction, table, word)
    return _bit_at(words, table.column)


@subgroup_row
def _bit_extract(
    machine: Machine, instruction: Instruction, table: Table, words: Value, index: Value
) -> Value:
    number = data_of(index).astype(np.int64)
    text = f"bit {{}} of a ballot, in a subgroup of {table.size}"
    result = machine.spoil(_bit_at(words, number), instruction, number >= table.size, text, number)
    return derived(result, index)


def _bit_count(context: Context, instruction: Instruction) -> Action:
    operation, source = operands_of(instruction)
    dtype = context.result_type(instruction).dtype

    def count(table: Table, words: Value) -> Value:
        limits = {INCLUSIVE_SCAN: table.column + 1, EXCLUSIVE_SCAN: table.column}
        masks = _bits_below(limits.get(operation, np.int64(table.size)))
        return _with_marks_under(_count_under(words, masks).astype(dtype), words, masks)

    return across_lanes(context, instruction, count, [source])


def _find_bit(find_in_word: Callable[[Data], Data], order: tuple[int, ...]) -> Row:
    """`order` goes through the words so that the one whose bit counts comes last."""

    def compile_find(context: Context, instruction: Instruction) -> Action:
        machine, dtype = context.machine, context.result_type(instruction).dtype

        def find(table: Table, words: Value) -> Value:
            masks = _bits_below(np.int64(table.size))
            found, masked = np.int32(-1), _masked(words, masks)
            for number in order:
                found = where(masked[number] != 0, find_in_word(masked[number]) + 32 * number, found)
            result = machine.spoil(found.astype(dtype), instruction, found < 0, "a search of an empty ballot")
            return _with_marks_under(result, words, masks)

        return across_lanes(context, instruction, find, operands_of(instruction))

    return compile_find


ROWS: dict[str, Row] = {
    "OpGroupNonUniformBallot": _ballot,
    "OpSubgroupBallotKHR": _ballot,
    "OpGroupNonUniformInverseBallot": _inverse_ballot,
    "OpGroupNonUniformBallotBitExtract": _bit_extract,
    "OpGroupNonUniformBallotBitCount": _bit_count,
    "OpGroupNonUniformBallotFindLSB": _find_bit(lowest_bit, order=(3, 2, 1, 0)),
    "OpGroupNonUniformBallotFindMSB": _find_bit(highest_bit, order=(0, 1, 2, 3)),
}
