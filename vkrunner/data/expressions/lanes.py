"""The components for which an expression is evaluated at once."""

from collections.abc import Callable, Mapping

import numpy as np

from vkrunner.data.values import Array
from vkrunner.errors import CaseError

ZERO = np.zeros(1, np.int64)


class Lanes:
    """Every branch is computed for all lanes, so a fault counts only in the lanes that are `active`."""

    __slots__ = ("_index", "active", "locals", "span", "weight")

    def __init__(
        self,
        span: range | Array,
        active: Array | None = None,
        locals: Mapping[str, Array] | None = None,
        weight: int = 0,
    ) -> None:
        self.span = span
        self.active = active
        self.locals = locals or {}
        self.weight = weight or len(span)  # lanes times the turns of all enclosing loops
        self._index = None if isinstance(span, range) else span

    @property
    def index(self) -> Array:
        if self._index is None:
            assert isinstance(self.span, range)
            self._index = np.arange(self.span.start, self.span.stop, dtype=np.int64)
        return self._index

    def only(self, condition: Array) -> "Lanes":
        active = condition if self.active is None else self.active & condition
        lanes = Lanes(self.span, active, self.locals, self.weight)
        lanes._index = self._index
        return lanes

    def zero_inactive(self, values: Array) -> Array:
        return values if self.active is None else np.where(self.active, values, np.zeros(1, values.dtype))

    def refuse(self, bad: Array, problem: str, values: Array, harmless: int = 0) -> Array:
        """Raises if an active lane is `bad`. Otherwise gives `values`, with `harmless` in the bad lanes."""
        if not bad.any():
            return values
        counted = bad if self.active is None else bad & self.active
        if counted.any():
            lane = int(counted.argmax())
            place = f" at i = {self.index[lane]}" if counted.size > 1 else ""
            raise CaseError(problem.format(values[lane % values.size]) + place)
        return np.where(bad, harmless, values)


# A result of one item stands for all lanes.
Term = Callable[[Lanes], Array]
