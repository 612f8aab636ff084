"""Subgroup instructions that vote or read another lane, and what all subgroup instructions share."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.subgroup_table import REDUCE, Fold, Table
from vkrunner.backends.reference.values import Data, Marked, Value, data_of, derived, picked, scalars
from vkrunner.data.values import Array

_QUAD = 4
_WITHOUT_SCOPE = ("OpSubgroup", "OpGroupNonUniformQuadAll", "OpGroupNonUniformQuadAny")


def across_lanes(
    context: Context, instruction: Instruction, function: Callable[..., Value], ids: list[int]
) -> Action:
    """`function` takes the table of the running lanes, and the values of the ids."""
    machine = context.machine
    context.effects.unknown = True

    def run(*values: Value) -> Value:
        result = function(Table.of(machine.lanes), *values)
        if machine.has_open_subgroups:
            return machine.chosen(result)
        if machine.has_open_company is not None:
            return machine.chosen(result, machine.has_open_company[machine.lanes.index])
        return result

    return context.compute(instruction, run, ids)


def operands_of(instruction: Instruction) -> list[int]:
    """Without the scope, which is always the subgroup."""
    start = 0 if instruction.op.startswith(_WITHOUT_SCOPE) else 1
    return list(instruction.operands[start:])


def subgroup_row(function: Callable[..., Value]) -> Row:
    """`function` takes the machine, the instruction, the table of the running lanes, and the operands."""

    def compile_instruction(context: Context, instruction: Instruction) -> Action:
        bound = partial(function, context.machine, instruction)
        return across_lanes(context, instruction, bound, operands_of(instruction))

    return compile_instruction


def need_uniform(machine: Machine, instruction: Instruction, table: Table, value: Value) -> None:
    if type(value) is not Marked:
        first = table.of_first_lane(value)
        text = "an operand that must be uniform is {} here, and {} in the subgroup's first invocation"
        machine.forbid(instruction, value != first, text, value, first)


def read_column(
    machine: Machine, instruction: Instruction, table: Table, value: Value, column: Array
) -> Value:
    """For each lane, the value of the one in that column of its subgroup."""
    places = table.place_of(column)
    text = f"it reads lane {{}} of a subgroup of {table.size}, which is not active"
    return machine.spoil(picked(value, np.maximum(places, 0)), instruction, places < 0, text, column)


def _read_lane(source: Callable[..., Data], is_uniform: bool = False) -> Row:
    """`source` gives the column that each lane reads, from the table and the further operands."""

    def read(machine: Machine, instruction: Instruction, table: Table, value: Value, *rest: Value) -> Value:
        if is_uniform:
            need_uniform(machine, instruction, table, rest[0])
        numbers = [table.lanes.spread(data_of(each)).astype(np.int64) for each in rest]
        return derived(read_column(machine, instruction, table, value, source(table, *numbers)), *rest)

    return subgroup_row(read)


def _rotated(table: Table, delta: Array, cluster: Array | None = None) -> Array:
    size = table.size if cluster is None else cluster
    start = table.column - table.column % size
    column: Array = start + (table.column + delta) % size
    return column


def _in_quad(table: Table, index: Array) -> Array:
    return np.where(index < _QUAD, table.column - table.column % _QUAD + index, -1)


def _vote(function: np.ufunc, cluster: int = 0) -> Row:
    def vote(machine: Machine, instruction: Instruction, table: Table, predicate: Value) -> Value:
        fold = Fold(REDUCE, min(cluster, table.size))
        result = table.fold(function, data_of(predicate), function.identity, fold)
        return table.shared_marks(result, [predicate], fold)

    return subgroup_row(vote)


@subgroup_row
def _all_equal(machine: Machine, instruction: Instruction, table: Table, value: Value) -> Value:
    parts = list(scalars(value))
    agrees = reduce(np.logical_and, (data == table.of_first_lane(data) for data in map(data_of, parts)))
    return table.shared_marks(table.fold(np.logical_and, agrees, True), parts)


@subgroup_row
def _elect(machine: Machine, instruction: Instruction, table: Table) -> Value:
    return table.column == table.first


_BROADCAST = _read_lane(lambda table, lane: lane, is_uniform=True)
_BROADCAST_FIRST = _read_lane(lambda table: table.first)

ROWS: dict[str, Row] = {
    "OpGroupNonUniformElect": _elect,
    "OpGroupNonUniformAll": _vote(np.logical_and),
    "OpGroupNonUniformAny": _vote(np.logical_or),
    "OpGroupNonUniformAllEqual": _all_equal,
    "OpGroupNonUniformQuadAllKHR": _vote(np.logical_and, cluster=_QUAD),
    "OpGroupNonUniformQuadAnyKHR": _vote(np.logical_or, cluster=_QUAD),
    "OpGroupNonUniformBroadcast": _BROADCAST,
    "OpGroupNonUniformBroadcastFirst": _BROADCAST_FIRST,
    "OpGroupNonUniformShuffle": _read_lane(lambda table, lane: lane),
    "OpGroupNonUniformShuffleXor": _read_lane(lambda table, mask: table.column ^ mask),
    "OpGroupNonUniformShuffleUp": _read_lane(lambda table, delta: table.column - delta),
    "OpGroupNonUniformShuffleDown": _read_lane(lambda table, delta: table.column + delta),
    "OpGroupNonUniformRotateKHR": _read_lane(_rotated, is_uniform=True),
    "OpGroupNonUniformQuadBroadcast": _read_lane(_in_quad),
    "OpGroupNonUniformQuadSwap": _read_lane(lambda table, direction: table.column ^ (direction + 1)),
    "OpSubgroupFirstInvocationKHR": _BROADCAST_FIRST,
    "OpSubgroupReadInvocationKHR": _BROADCAST,
    "OpSubgroupAllKHR": _vote(np.logical_and),
    "OpSubgroupAnyKHR": _vote(np.logical_or),
    "OpSubgroupAllEqualKHR": _all_equal,
}
