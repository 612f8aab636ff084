"""Loads and stores of one plain scalar that needs no check but its bounds.

A long loop in a single invocation consists of these, and the general way costs several times as much.
"""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, Machine
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import DType, Value

_OFFSET_BITS = (1 << WINDOW_SHIFT) - 1


def _finder(machine: Machine, size: int) -> Callable[[Value], tuple[Region, int] | None]:
    def find(pointer: Value) -> tuple[Region, int] | None:
        """The region and the index of the scalar, if the shortcut applies."""
        if type(pointer) is not np.int64:
            return None
        address = int(pointer)
        window = machine.windows.get(address >> WINDOW_SHIFT)
        offset = (address & _OFFSET_BITS) - FARTHEST
        if window is None or not 0 <= offset <= window.size - size:
            return None
        region = window.region
        if region.swayed or (region.writable and not machine.is_alone):
            return None
        return region, (window.start + offset) // size

    return find


def quick_loader(
    machine: Machine, dtype: DType, general: Callable[[Value], Value]
) -> Callable[[Value], Value]:
    find = _finder(machine, dtype.itemsize)

    def load(pointer: Value) -> Value:
        if found := find(pointer):
            region, index = found
            data, planes = region.views(dtype)
            for plane in planes:
                if plane[index]:
                    return general(pointer)
            return data[index]
        return general(pointer)

    return load


def quick_storer(
    machine: Machine, dtype: DType, general: Callable[[Value, Value], None]
) -> Callable[[Value, Value], None]:
    find = _finder(machine, dtype.itemsize)

    def store(pointer: Value, value: Value) -> None:
        if type(value) is dtype.type and (found := find(pointer)):
            region, index = found
            data, planes = region.views(dtype)
            data[index] = value
            for plane in planes:
                plane[index] = 0
        else:
            general(pointer, value)

    return store
