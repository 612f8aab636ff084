"""What makes a frozen dataclass plain data even where it holds arrays, mappings, NaNs or caches."""

from dataclasses import Field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np


class Plain:
    """A base for `@record(frozen=True, eq=False)`: it compares, hashes and pickles by its fields alone."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __getstate__(self) -> dict[str, object]:
        """Leaves out what `cached_property` has stored, such as a compiled expression."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Plain) or type(other) is not type(self):
            return False
        return _same(self.__getstate__(), other.__getstate__())

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple([_hashable(getattr(self, name)) for name in self.__dataclass_fields__]))


def _same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and _same_arrays(a, b)
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(_same(value, b[key]) for key, value in a.items())
    if type(a) is tuple and type(b) is tuple:
        return len(a) == len(b) and all(map(_same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return a.hex() == b.hex()  # a NaN is the same as a NaN, and 0 is not the same as -0
    return bool(a == b)


def _same_arrays(a: np.ndarray[Any, Any], b: np.ndarray[Any, Any]) -> bool:
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    if a.dtype == object:
        return _same(tuple(a.tolist()), tuple(b.tolist()))
    bits = f"u{a.itemsize}"
    return np.array_equal(a.view(bits), b.view(bits))


def _hashable(value: Any) -> object:
    kind = type(value)
    if kind is tuple:
        return tuple(map(_hashable, value))
    if kind is dict:
        return frozenset(map(_hashable, value.items()))
    if kind is np.ndarray:
        return value.shape
    return "nan" if kind is float and value != value else value
