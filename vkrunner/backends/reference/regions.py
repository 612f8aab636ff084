"""Bytes that remember the marks of the values stored in them."""

from typing import Literal

import numpy as np

from spvasm.numbers import round_up
from vkrunner.backends.reference.values import (
    UNSIGNED,
    Data,
    DType,
    Marked,
    Value,
    all_bits,
    bits,
    bits_type,
    data_of,
    marked,
    some,
    where,
)
from vkrunner.data.values import Array, Bytes

Owner = Literal["dispatch", "workgroup", "invocation"]


def _padded(size: int) -> Bytes:
    """Memory that can be viewed as any scalar type. Zeros cost nothing until they are touched."""
    return np.zeros(round_up(size, 8), np.uint8)


class Region:
    """A resource, a level of an image, or a variable with a copy for each owner in the batch.

    Marks are kept in planes of the same layout as the data, which exist once they are needed. In each of
    them zero means no mark: `low` and `high` hold their difference from the data, as an exclusive or.
    """

    def __init__(self, name: str, size: int, owner: Owner = "dispatch", copies: int = 1) -> None:
        self.name, self.size, self.owner = name, size, owner
        self.stride = round_up(size, 8)  # from one owner's copy to the next
        self.total_size = self.stride * copies
        self._memory = _padded(self.total_size)
        self._views: dict[DType, tuple[Array, list[Array]]] = {}
        self.planes: dict[str, Bytes] = {}
        self._causes: Array | None = None
        self.unset_cause = np.uint16(0)  # of undefined bytes that no store made so
        self.swayed = False  # whether the driver's choice decides what is stored where
        self.writable = owner != "dispatch"  # by the running dispatch
        self.doubted: Array | None = None  # for each byte: whether that dispatch may load something else

    @property
    def bytes(self) -> Bytes:
        return self._memory[: self.size]

    def plane(self, name: str) -> Bytes:
        if name not in self.planes:
            self.planes[name] = _padded(len(self._memory))
            self._views.clear()
        return self.planes[name]

    def unset(self) -> None:
        self.plane("undefined")[:] = 0xFF

    def reset_copies(self, owners: Array | int) -> None:
        """Make these owners' copies undefined, as a call does with its function's variables."""
        self.plane("undefined").reshape(-1, self.stride)[owners] = 0xFF

    def doubt(self, places: slice | Array) -> None:
        """Loads of these bytes are the driver's choice. In the next attempt, so are the earlier ones."""
        if self.doubted is None:
            self.doubted = np.zeros(self.total_size, bool)
        self.doubted[places] = True

    def end_dispatch(self) -> None:
        if self.swayed:
            self.plane("chosen")[:] = 0xFF
        self.swayed = False
        # Planes that have become empty would only slow down later loads.
        self.planes = {
            name: plane
            for name, plane in self.planes.items()
            if name in ("low", "high") or plane[: self.size].any()
        }
        self._views.clear()

    def copy(self) -> "Region":
        twin = Region(self.name, self.size)
        twin.assign(self)
        return twin

    def assign(self, source: "Region") -> None:
        """Take the bytes of another with their marks, from the start and as far as both reach."""
        size = min(self.size, source.size)
        self.bytes[:size] = source.bytes[:size]
        for name in {*self.planes, *source.planes}:
            self.plane(name)[:size] = source.planes[name][:size] if name in source.planes else 0

    def unmark(self, places: slice | Array) -> None:
        """These bytes are defined and exact from now on."""
        for plane in self.planes.values():
            plane[: self.size][places] = 0

    def views(self, dtype: DType) -> tuple[Array, list[Array]]:
        """The data as an array of this type, and each plane as one of the same width."""
        if dtype not in self._views:
            planes = [plane.view(UNSIGNED[dtype.itemsize]) for plane in self.planes.values()]
            self._views[dtype] = self._memory.view(dtype), planes
        return self._views[dtype]

    def view(self, dtype: DType) -> Array:
        return self.views(dtype)[0]

    def load(self, index: Data, dtype: DType) -> Value:
        """The scalars with these indices, where the region is an array of them."""
        whole, planes = self.views(dtype)
        data = whole[index]
        marks = [plane[index] for plane in planes]
        if not (self.swayed or self.doubted is not None or any(map(some, marks))):
            return data
        found = dict(zip(self.planes, marks, strict=True))
        undefined = cause = chosen = low = high = None
        if "undefined" in found:
            undefined = found["undefined"].astype(bits_type(dtype), copy=False)
            cause = self._cause_at(index * dtype.itemsize)
        if "low" in found:
            raw = data.view(UNSIGNED[dtype.itemsize])
            low, high = (raw ^ found["low"]).view(dtype), (raw ^ found["high"]).view(dtype)
        if self.swayed:
            chosen = np.True_
        elif "chosen" in found:
            chosen = found["chosen"] != 0
        if self.doubted is not None:
            is_doubted = self.doubted.view(UNSIGNED[dtype.itemsize])[index] != 0
            chosen = is_doubted if chosen is None else chosen | is_doubted
        return marked(data, undefined, cause, chosen, low, high)

    def _cause_at(self, offsets: Data) -> Data:
        if self._causes is None:
            return self.unset_cause
        stored = self._causes[offsets]
        return where(stored != 0, stored, self.unset_cause)

    def store(self, index: Data, value: Value) -> None:
        """Where lanes share an index, the last one's value stays."""
        data = data_of(value)
        self.view(data.dtype)[index] = data
        raw = UNSIGNED[data.itemsize]
        marks = self._marks(index, value) if type(value) is Marked else {}
        for name in (*self.planes, *marks):
            self.plane(name).view(raw)[index] = marks.get(name, 0)

    def _marks(self, index: Data, value: Marked) -> dict[str, Data]:
        marks, data = {}, value.data
        if value.undefined is not None:
            marks["undefined"] = value.undefined
            if self._causes is None:
                self._causes = np.zeros(len(self._memory), np.uint16)
            self._causes[index * data.itemsize] = value.cause
        if value.chosen is not None:
            marks["chosen"] = all_bits(value.chosen, data.dtype)
        if value.low is not None:
            marks["low"] = bits(value.low) ^ bits(data)
            marks["high"] = bits(value.high) ^ bits(data)
        return marks
