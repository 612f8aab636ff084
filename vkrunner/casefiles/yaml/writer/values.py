"""Numbers in the shortest of the forms that `init` and `equals` take."""

from collections.abc import Callable

import numpy as np

from vkrunner.casefiles.common import literals
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Words
from vkrunner.data.scalars import gather, type_name, unsigned
from vkrunner.data.series import Series
from vkrunner.data.values import Array, Cyclic, Values
from vkrunner.errors import Location

# Saves an array as a `.npy` file beside the case, and returns the file's name. It gets a name to start from.
SaveArray = Callable[[str, Array], str]

LONG_LIST = 4096  # more values than this go to a file, where there is a place for one

_LONGEST_CYCLE = 64
_SHORT_LIST = 16  # so few values read best as they are


class ValueWriter:
    def __init__(self, save_array: SaveArray | None = None, longest_list: int = LONG_LIST) -> None:
        self._save_array, self._longest_list = save_array, longest_list

    def listed(self, items: Array, name: str, where: Location) -> Item:
        if self._save_array and len(items) > self._longest_list and items.dtype != object:
            return {"file": self._save_array(name, items)}
        return Words(literals.literals(items, where))

    def cycle(self, items: Array, where: Location) -> Item:
        words = Words(literals.literals(items, where))
        return words[0] if len(set(words)) == 1 else {"cycle": words}

    def array(self, items: Array, name: str, where: Location, first: int | None = 0) -> Item:
        """`first` is the `i` of the first item, or None where the items do not follow `i`."""
        if items.dtype == object:
            return self.listed(items, name, where)
        bits = items.view(unsigned(items.dtype)) if items.dtype.kind == "f" else items
        for period in range(1, _LONGEST_CYCLE + 1 if len(items) > _SHORT_LIST else 2):
            if len(items) % period == 0 and _repeats(bits, period):
                return self.cycle(items[:period], where)
        step = literals.series_step(items) if first is not None and items.dtype != bool else None
        if step is None:
            return self.listed(items, name, where)
        return _linear(int(items[0]) - step * (first or 0), step)

    def values(self, values: Values, count: int, name: str, where: Location, first: int | None = 0) -> Item:
        """The first `count` values. Those that follow a rule are not worked out."""
        if isinstance(values, Cyclic) and count % len(values.items) == 0:
            return self.cycle(values.items, where)
        # An expression is rounded to the nearest half float, and a series is cut towards zero.
        if isinstance(values, Series) and first == 0 and values.dtype != np.float16:
            text = _linear(values.first, values.step)
            return text if values.dtype.kind == "f" else f"{type_name(values.dtype)}({text})"
        literals.check_size(count, where)
        return self.array(gather(values, count), name, where, first)


def _repeats(items: Array, period: int) -> bool:
    if 2 * period > len(items):
        return len(items) == 1
    starts_alike = np.array_equal(items[:period], items[period : 2 * period])
    return starts_alike and np.array_equal(items[period:], items[:-period])


def _linear(first: float, step: float) -> str:
    product = "i" if repr(step) == "1" else f"{step} * i"
    return product if repr(first) == "0" else f"{first} + {product}"


def by_value(data: bytes, where: Location) -> Fields:
    """Push constants, a specialization constant or a kernel's argument."""
    array = np.frombuffer(data, np.uint8)
    dtype = literals.likely_type(array)
    return {"type": type_name(dtype), "values": Words(literals.literals(array.view(dtype), where))}
