"""Subgroup instructions. A subgroup is a run of consecutive invocations of a workgroup."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.context import Action, Context, Row, componentwise
from vkrunner.backends.reference.instructions.integers import highest_bit, lowest_bit
from vkrunner.backends.reference.instructions.rounding import bounded, span_of
from vkrunner.backends.reference.intervals import DOUBLE, Precision, Span, summing_error
from vkrunner.backends.reference.lanes import Lanes
from vkrunner.backends.reference.values import (
    Data,
    DType,
    Marked,
    Value,
    any_uncertain,
    any_undefined,
    bits,
    chosen_of,
    data_of,
    derived,
    first_cause,
    picked,
    scalars,
    selected,
    signed,
    where,
    with_marks,
)
from vkrunner.data.values import Array

REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN, CLUSTERED_REDUCE = range(4)
_WORD = np.dtype(np.uint32)


class Table:
    """The running lanes, laid out with a row for each subgroup that has any."""

    def __init__(self, lanes: Lanes) -> None:
        self.lanes, self.size = lanes, lanes.batch.grid.subgroup_size
        self.row = np.cumsum(np.diff(lanes.subgroup, prepend=lanes.subgroup[0]) != 0)
        self.column = lanes.subgroup_lane
        self.places = self.laid_out(np.arange(lanes.count), -1)  # -1 for an invocation that is not active
        self.first = (self.places >= 0).argmax(axis=1)[self.row]  # the column of the lowest active one

    @classmethod
    def of(cls, lanes: Lanes) -> "Table":
        if cls not in lanes.remembered:
            lanes.remembered[cls] = cls(lanes)
        table: Table = lanes.remembered[cls]
        return table

    def laid_out(self, data: Data, filler: Data) -> Array:
        table = np.full((self.row[-1] + 1, self.size), filler, data.dtype)
        table[self.row, self.column] = data
        return table

    def fold(self, function: np.ufunc, data: Data, identity: Data, operation: int, cluster: int = 0) -> Data:
        """For each lane, its result of a reduction or a scan."""
        table = self.laid_out(data, identity)
        if operation in (REDUCE, CLUSTERED_REDUCE):
            width = cluster or self.size
            folded = function.reduce(table.reshape(len(table), -1, width), axis=2, dtype=table.dtype)
            return folded[self.row, self.column // width]
        if operation == EXCLUSIVE_SCAN:
            table = np.roll(table, 1, axis=1)
            table[:, 0] = identity
        return function.accumulate(table, axis=1, dtype=table.dtype)[self.row, self.column]

    def shared_marks(
        self, result: Value, operands: list[Value], operation: int = REDUCE, cluster: int = 0
    ) -> Value:
        """A result has the marks of all the lanes that went into it."""
        if Marked not in map(type, operands):
            return result
        undefined, chosen = (
            self.fold(np.logical_or, flags(operands), False, operation, cluster)
            for flags in (any_undefined, any_uncertain)
        )
        return with_marks(result, undefined, first_cause(operands).max(), chosen)


def across_lanes(
    context: Context, instruction: Instruction, function: Callable[..., Value], ids: list[int]
) -> Action:
    """`function` takes the table of the running lanes, and the values of the ids."""
    machine = context.machine
    context.effects.unknown = True
    return context.compute(instruction, lambda *values: function(Table.of(machine.lanes), *values), ids)


def _operands(instruction: Instruction) -> list[int]:
    """Without the scope, which is always the subgroup, and which older instructions lack."""
    has_scope = instruction.op.startswith("OpGroupNonUniform") and not instruction.op.endswith(
        ("AllKHR", "AnyKHR")
    )
    return list(instruction.operands[has_scope:])


def _row(function: Callable[..., Value]) -> Row:
    return lambda context, instruction: across_lanes(context, instruction, function, _operands(instruction))


@record(frozen=True)
class Arithmetic:
    function: np.ufunc
    identity: Callable[[DType], Data]
    signed: bool = False

    def __call__(self, context: Context, instruction: Instruction) -> Action:
        operation, source, *rest = _operands(instruction)
        if operation > CLUSTERED_REDUCE:
            raise context.unsupported(instruction, "partitioned subgroup operations")
        machine, cluster = context.machine, context.constant(rest[0]) if rest else 0
        precision = context.precision(instruction, context.result_type(instruction).dtype)

        def fold(table: Table, value: Value) -> Value:
            text = f"a cluster of {cluster} does not divide a subgroup of {table.size}"
            machine.forbid(instruction, np.bool_(cluster and table.size % cluster), text)
            data = signed(data_of(value)) if self.signed else data_of(value)
            result = table.fold(self.function, data, self.identity(data.dtype), operation, cluster)
            if data.dtype.kind != "f" or not machine.behaviour.bounds:
                return table.shared_marks(
                    bits(result) if self.signed else result, [value], operation, cluster
                )
            span = self._bounds(table, span_of(value, precision), precision, operation, cluster)
            apart_from_bounds = with_marks(
                data, any_undefined([value]), first_cause([value]), chosen_of(value)
            )
            # A scan's first lane gets the identity itself, which may be infinite.
            is_identity = (operation == EXCLUSIVE_SCAN) & (table.column == table.first)
            result = selected(is_identity, result, bounded(result, span))
            return table.shared_marks(result, [apart_from_bounds], operation, cluster)

        return across_lanes(
            context,
            instruction,
            lambda table, value: componentwise(lambda each: fold(table, each))(value),
            [source],
        )

    def _bounds(self, table: Table, terms: Span, precision: Precision, operation: int, cluster: int) -> Span:
        def fold(function: np.ufunc, data: Data, identity: Data = 0) -> Data:
            return table.fold(function, table.lanes.spread(data).astype(DOUBLE), identity, operation, cluster)

        low, high = (fold(self.function, end, self.identity(DOUBLE)) for end in (terms.low, terms.high))
        count = fold(np.add, np.float64(1))
        if self.function is np.add:
            # The whole subgroup's sum is the largest that any order can reach.
            whole = summing_error(
                terms, lambda data: table.fold(np.add, table.lanes.spread(data) * 1.0, 0, REDUCE), count
            )
            return terms.within(low, high, absolute=np.maximum(whole, 0))
        if self.function is np.multiply:
            product = terms.within(
                low,
                absolute=np.abs(low) * 2 * np.maximum(count - 1, 0) * float(np.finfo(precision.dtype).eps),
            )
            return product.unbounded_where(fold(np.add, ~terms.is_point) > 0)
        return terms.between(low, high).unbounded_where(fold(np.add, np.isnan(terms.low)) > 0)


def _read_lane(source: Callable[..., Data], is_uniform: bool = False) -> Row:
    """`source` gives the lane that each lane reads, from the table and the instruction's further operands."""

    def compile_read(context: Context, instruction: Instruction) -> Action:
        machine = context.machine

        def read(table: Table, value: Value, *rest: Value) -> Value:
            numbers = [table.lanes.spread(data_of(each)).astype(np.int64) for each in rest]
            if is_uniform and Marked not in map(type, rest):
                leader = numbers[0][table.places[table.row, table.first]]
                text = "an operand that must be uniform is {} here, and {} in the subgroup's first invocation"
                machine.forbid(instruction, numbers[0] != leader, text, numbers[0], leader)
            column = source(table, *numbers)
            exists = (column >= 0) & (column < table.size)
            places = np.where(exists, table.places[table.row, np.where(exists, column, 0)], -1)
            text = f"it reads lane {{}} of a subgroup of {table.size}, which is not active"
            result = machine.spoil(
                picked(value, np.maximum(places, 0)), instruction, places < 0, text, column
            )
            return derived(result, *rest)

        return across_lanes(context, instruction, read, _operands(instruction))

    return compile_read


def _rotated(table: Table, delta: Array, cluster: Array | None = None) -> Array:
    size = table.size if cluster is None else cluster
    result: Array = table.column - table.column % size + (table.column + delta) % size
    return result


def _in_quad(table: Table, index: Array) -> Array:
    return np.where(index < 4, table.column & ~3 | index, -1)


def _vote(function: np.ufunc, cluster: int = 0) -> Row:
    def vote(table: Table, predicate: Value) -> Value:
        result = table.fold(function, data_of(predicate), function.identity, REDUCE, min(cluster, table.size))
        return table.shared_marks(result, [predicate], REDUCE, min(cluster, table.size))

    return _row(vote)


def _all_equal(table: Table, value: Value) -> Value:
    parts, leader = list(scalars(value)), table.places[table.row, table.first]
    agrees = reduce(np.logical_and, (data_of(part) == picked(data_of(part), leader) for part in parts))
    return table.shared_marks(table.fold(np.logical_and, agrees, True, REDUCE), parts)


def mask_words(flags: Array) -> tuple[Array, ...]:
    """Rows of up to 128 flags as four words each."""
    padded = np.zeros((len(flags), 128), bool)
    padded[:, : flags.shape[1]] = flags
    return tuple(np.packbits(padded, axis=1, bitorder="little").view(_WORD).T)


def _ballot(table: Table, predicate: Value) -> Value:
    words = mask_words(table.laid_out(data_of(predicate), False))
    return tuple(table.shared_marks(word[table.row], [predicate]) for word in words)


def _below(words: Value, limit: Data) -> list[Data]:
    """The words of a ballot, with only the bits below `limit`."""
    counts = (np.clip(limit - 32 * number, 0, 32).astype(_WORD) for number in range(4))
    return [data_of(word) & ~(~_WORD.type(0) << count) for word, count in zip(words, counts, strict=True)]


def _count_bits(words: Value, limit: Data) -> Data:
    return reduce(np.add, (np.bitwise_count(word).astype(_WORD) for word in _below(words, limit)))


def _used_words(table: Table, words: Value) -> Value:
    return words[: -(-table.size // 32)]


def _ballot_bit(table: Table, words: Value, index: Data) -> Value:
    return derived(_count_bits(words, index + 1) != _count_bits(words, index), *_used_words(table, words))


def _bit_extract(context: Context, instruction: Instruction) -> Action:
    def extract(table: Table, words: Value, index: Value) -> Value:
        number = data_of(index).astype(np.int64)
        text = f"bit {{}} of a ballot, in a subgroup of {table.size}"
        return derived(
            context.machine.spoil(
                _ballot_bit(table, words, number), instruction, number >= table.size, text, number
            ),
            index,
        )

    return across_lanes(context, instruction, extract, _operands(instruction))


def _bit_count(context: Context, instruction: Instruction) -> Action:
    operation, source = _operands(instruction)
    dtype = context.result_type(instruction).dtype

    def count(table: Table, words: Value) -> Value:
        limit = (np.int64(table.size), table.column + 1, table.column)[operation]
        return derived(_count_bits(words, limit).astype(dtype), *_used_words(table, words))

    return across_lanes(context, instruction, count, [source])


def _find_bit(function: Callable[[Data], Data], order: range) -> Row:
    """`order` goes through the words so that the one whose bit counts comes last."""

    def compile_find(context: Context, instruction: Instruction) -> Action:
        dtype = context.result_type(instruction).dtype

        def find(table: Table, words: Value) -> Value:
            found, masked = np.int32(-1), _below(words, np.int64(table.size))
            for number in order:
                found = where(masked[number] != 0, function(masked[number]) + 32 * number, found)
            result = context.machine.spoil(
                found.astype(dtype), instruction, found < 0, "a search of an empty ballot"
            )
            return derived(result, *_used_words(table, words))

        return across_lanes(context, instruction, find, _operands(instruction))

    return compile_find


def _greatest(dtype: DType) -> Data:
    return np.inf if dtype.kind == "f" else np.iinfo(dtype).max


def _least(dtype: DType) -> Data:
    return -np.inf if dtype.kind == "f" else np.iinfo(dtype).min


_SUM, _PRODUCT = Arithmetic(np.add, lambda dtype: 0), Arithmetic(np.multiply, lambda dtype: 1)
_AND = Arithmetic(np.bitwise_and, lambda dtype: ~dtype.type(0))
_OR, _XOR = Arithmetic(np.bitwise_or, lambda dtype: 0), Arithmetic(np.bitwise_xor, lambda dtype: 0)
_BROADCAST = _read_lane(lambda table, lane: lane, is_uniform=True)
_BROADCAST_FIRST = _read_lane(lambda table: table.first)

ROWS: dict[str, Row] = {
    "OpGroupNonUniformElect": _row(lambda table: table.column == table.first),
    "OpGroupNonUniformAll": _vote(np.logical_and),
    "OpGroupNonUniformAny": _vote(np.logical_or),
    "OpGroupNonUniformAllEqual": _row(_all_equal),
    "OpGroupNonUniformQuadAllKHR": _vote(np.logical_and, cluster=4),
    "OpGroupNonUniformQuadAnyKHR": _vote(np.logical_or, cluster=4),
    "OpGroupNonUniformBallot": _row(_ballot),
    "OpGroupNonUniformInverseBallot": _row(lambda table, words: _ballot_bit(table, words, table.column)),
    "OpGroupNonUniformBallotBitExtract": _bit_extract,
    "OpGroupNonUniformBallotBitCount": _bit_count,
    "OpGroupNonUniformBallotFindLSB": _find_bit(lowest_bit, range(3, -1, -1)),
    "OpGroupNonUniformBallotFindMSB": _find_bit(highest_bit, range(4)),
    "OpGroupNonUniformBroadcast": _BROADCAST,
    "OpGroupNonUniformBroadcastFirst": _BROADCAST_FIRST,
    "OpGroupNonUniformShuffle": _read_lane(lambda table, lane: lane),
    "OpGroupNonUniformShuffleXor": _read_lane(lambda table, mask: table.column ^ mask),
    "OpGroupNonUniformShuffleUp": _read_lane(lambda table, delta: table.column - delta),
    "OpGroupNonUniformShuffleDown": _read_lane(lambda table, delta: table.column + delta),
    "OpGroupNonUniformRotateKHR": _read_lane(_rotated, is_uniform=True),
    "OpGroupNonUniformQuadBroadcast": _read_lane(_in_quad),
    "OpGroupNonUniformQuadSwap": _read_lane(lambda table, direction: table.column ^ direction + 1),
    "OpGroupNonUniformIAdd": _SUM,
    "OpGroupNonUniformFAdd": _SUM,
    "OpGroupNonUniformIMul": _PRODUCT,
    "OpGroupNonUniformFMul": _PRODUCT,
    "OpGroupNonUniformUMin": Arithmetic(np.minimum, _greatest),
    "OpGroupNonUniformSMin": Arithmetic(np.minimum, _greatest, signed=True),
    "OpGroupNonUniformFMin": Arithmetic(np.fmin, _greatest),
    "OpGroupNonUniformUMax": Arithmetic(np.maximum, _least),
    "OpGroupNonUniformSMax": Arithmetic(np.maximum, _least, signed=True),
    "OpGroupNonUniformFMax": Arithmetic(np.fmax, _least),
    "OpGroupNonUniformBitwiseAnd": _AND,
    "OpGroupNonUniformBitwiseOr": _OR,
    "OpGroupNonUniformBitwiseXor": _XOR,
    "OpGroupNonUniformLogicalAnd": _AND,
    "OpGroupNonUniformLogicalOr": _OR,
    "OpGroupNonUniformLogicalXor": _XOR,
    "OpSubgroupBallotKHR": _row(_ballot),
    "OpSubgroupFirstInvocationKHR": _BROADCAST_FIRST,
    "OpSubgroupReadInvocationKHR": _BROADCAST,
    "OpSubgroupAllKHR": _vote(np.logical_and),
    "OpSubgroupAnyKHR": _vote(np.logical_or),
    "OpSubgroupAllEqualKHR": _row(_all_equal),
}
