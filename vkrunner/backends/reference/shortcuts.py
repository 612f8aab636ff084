"""Loads and stores of one plain scalar that needs no check but its bounds.

A long loop in a single invocation consists of these, and the general way costs several times as much.
"""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.context import Action, Context
from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, Machine
from vkrunner.backends.reference.values import DType, Value
from vkrunner.data.values import Array

_OFFSET_BITS = (1 << WINDOW_SHIFT) - 1
_Found = tuple[tuple[Array, list[Array]], int]  # what `Region.views` gives, and the index of the scalar


def _finder(machine: Machine, dtype: DType) -> Callable[[Value], _Found | None]:
    size = dtype.itemsize

    def find(pointer: Value) -> _Found | None:
        """None if the shortcut does not apply."""
        if type(pointer) is not np.int64:
            return None
        address = int(pointer)
        window = machine.windows.get(address >> WINDOW_SHIFT)
        offset = (address & _OFFSET_BITS) - FARTHEST
        if window is None or not 0 <= offset <= window.size - size:
            return None
        region = window.region
        if region.swayed or region.doubted is not None or (region.writable and not machine.is_alone):
            return None
        return region.views(dtype), (window.start + offset) // size

    return find


def quick_load(context: Context, dtype: DType, pointer: int, result: int, general: Action) -> Action:
    values, find = context.values, _finder(context.machine, dtype)

    def load() -> None:
        if not (found := find(values[pointer])):
            return general()
        (data, planes), index = found
        for plane in planes:
            if plane[index]:
                return general()
        values[result] = data[index]
        return None

    return load


def quick_store(context: Context, dtype: DType, pointer: int, source: int, general: Action) -> Action:
    values, find, scalar = context.values, _finder(context.machine, dtype), dtype.type

    def store() -> None:
        value = values[source]
        if type(value) is scalar and (found := find(values[pointer])):
            (data, planes), index = found
            data[index] = value
            for plane in planes:
                plane[index] = 0
        else:
            general()

    return store
