"""The running lanes, laid out with a row for each subgroup, for instructions that work across them."""

from typing import NamedTuple

import numpy as np

from vkrunner.backends.reference.lanes import Lanes
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    any_uncertain,
    any_undefined,
    first_cause,
    picked,
    with_marks,
)
from vkrunner.data.values import Array

REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN, CLUSTERED_REDUCE = range(4)  # GroupOperation


class Fold(NamedTuple):
    """Which lanes go into each lane's result."""

    operation: int = REDUCE
    cluster: int = 0  # 0: the whole subgroup


WHOLE = Fold()


class Table:
    def __init__(self, lanes: Lanes) -> None:
        self.lanes, self.size = lanes, lanes.batch.grid.subgroup_size
        # Each lane's row and column. Only a subgroup that has running lanes has a row.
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

    def of_first_lane(self, value: Value) -> Value:
        """For each lane, what the lowest active one of its subgroup has."""
        return picked(value, self.places[self.row, self.first])

    def place_of(self, column: Array) -> Array:
        """For each lane, the place of the one in that column of its row, or -1 if that is not active."""
        exists = (column >= 0) & (column < self.size)
        return np.where(exists, self.places[self.row, np.where(exists, column, 0)], -1)

    def fold(self, function: np.ufunc, data: Data, identity: Data, fold: Fold = WHOLE) -> Data:
        """For each lane, its result of a reduction or a scan."""
        table = self.laid_out(data, identity)
        if fold.operation in (REDUCE, CLUSTERED_REDUCE):
            width = fold.cluster or self.size
            folded = function.reduce(table.reshape(len(table), -1, width), axis=2, dtype=table.dtype)
            return folded[self.row, self.column // width]
        if fold.operation == EXCLUSIVE_SCAN:
            table = np.roll(table, 1, axis=1)
            table[:, 0] = identity
        return function.accumulate(table, axis=1, dtype=table.dtype)[self.row, self.column]

    def shared_marks(self, result: Value, operands: list[Value], fold: Fold = WHOLE) -> Value:
        """A result has the marks of all the lanes that went into it."""
        if Marked not in map(type, operands):
            return result
        undefined = self.fold(np.logical_or, any_undefined(operands), False, fold)
        chosen = self.fold(np.logical_or, any_uncertain(operands), False, fold)
        return with_marks(result, undefined, first_cause(operands).max(), chosen)
