"""`sum(a[k] for k in range(...))` and its kin, with every lane's own range."""

from typing import NamedTuple

import numpy as np

from spvasm.records import record
from vkrunner.data.expressions import arithmetic as ops
from vkrunner.data.expressions.functions import maximum, minimum
from vkrunner.data.expressions.lanes import ZERO, Lanes, Term
from vkrunner.data.values import CHUNK, Array, chunks
from vkrunner.errors import CaseError

MAX_TERMS = 1 << 27  # for one chunk of components


class Reducer(NamedTuple):
    combine: ops.Binary
    empty: int | None  # its result for no terms
    logical: bool = False


REDUCERS = {
    "sum": Reducer(ops.add, 0),
    "prod": Reducer(ops.multiply, 1),
    "min": Reducer(minimum, None),
    "max": Reducer(maximum, None),
    "any": Reducer(ops.bit_or, 0, logical=True),
    "all": Reducer(ops.bit_and, 1, logical=True),
    "bit_and": Reducer(ops.bit_and, -1),
    "bit_or": Reducer(ops.bit_or, 0),
    "bit_xor": Reducer(ops.bit_xor, 0),
}


class _Partial(NamedTuple):
    values: Array
    present: Array  # whether any term went into each

    def part(self, start: int, stop: int) -> "_Partial":
        return _Partial(self.values[start:stop], self.present[start:stop])


@record(frozen=True)
class Reduction:
    reducer: Reducer
    variable: str
    bounds: tuple[Term, Term, Term]  # as of `range`
    filters: tuple[Term, ...]
    body: Term

    def __call__(self, lanes: Lanes) -> Array:
        start, stop, step = (_bound(lanes, term(lanes)) for term in self.bounds)
        step = lanes.refuse(step == 0, "a range with a step of 0", step, 1)
        lengths = -((start - stop) // step)
        if lanes.active is not None:
            lengths = np.where(lanes.active, lengths, 0)
        longest, width = max(int(lengths.max()), 1), len(lanes.span)
        if lanes.weight * longest > MAX_TERMS:
            raise CaseError(f"a reduction may have at most {MAX_TERMS} terms for {CHUNK} components")
        total = None
        for first, last in chunks(longest, max(CHUNK // width, 1)):
            turns = np.arange(first, last)[:, None]
            block = self._terms(lanes, start + turns * step, turns < lengths, lanes.weight * longest)
            block = self._fold(lanes, block, width)
            total = block if total is None else self._join(lanes, total, block)
        assert total is not None
        if self.reducer.empty is None:
            return lanes.refuse(~total.present, "min or max of an empty range", total.values)
        return ops.select(total.present, total.values, ZERO + self.reducer.empty)

    def _terms(self, lanes: Lanes, counter: Array, present: Array, weight: int) -> _Partial:
        """The body for a few turns of the loop at once, turn after turn."""
        shape = (len(counter), len(lanes.span))

        def spread(values: Array) -> Array:
            return np.broadcast_to(values, shape).reshape(-1)

        variables = {
            name: spread(values) for name, values in {**lanes.locals, self.variable: counter}.items()
        }
        inner = Lanes(spread(lanes.index), spread(present), variables, weight)
        for condition in self.filters:
            inner = inner.only(ops.truth(condition(inner)))
        assert inner.active is not None
        values = self.body(inner)
        values = ops.truth(values) if self.reducer.logical else values
        return _Partial(np.broadcast_to(values, len(inner.span)), inner.active)

    def _join(self, lanes: Lanes, a: _Partial, b: _Partial) -> _Partial:
        both = a.present & b.present
        joined = self.reducer.combine(lanes, a.values, ops.select(both, b.values, ZERO))
        values = ops.select(both, joined, ops.select(a.present, a.values, b.values))
        return _Partial(values, a.present | b.present)

    def _fold(self, lanes: Lanes, block: _Partial, width: int) -> _Partial:
        turns = len(block.values) // width
        if turns == 1:
            return block
        half = turns // 2 * width
        total = self._fold(lanes, self._join(lanes, block.part(0, half), block.part(half, 2 * half)), width)
        return self._join(lanes, total, block.part(2 * half, 2 * half + width)) if turns % 2 else total


def _bound(lanes: Lanes, values: Array) -> Array:
    values = ops.integer(values)
    far = (values > 1 << 40) | (values < -1 << 40)
    return lanes.refuse(far, "a range cannot reach {}", values).astype(np.int64)
