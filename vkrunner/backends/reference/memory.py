"""Loads and stores through pointers, with their checks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference import robustness
from vkrunner.backends.reference.faults import escaped
from vkrunner.backends.reference.lanes import Lanes
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, Machine, Window
from vkrunner.backends.reference.memory_model import DEVICE, INVOCATION, Access
from vkrunner.backends.reference.races import Touch
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import (
    Data,
    DType,
    Marked,
    Value,
    bits,
    data_of,
    derived,
    scalars,
    where,
)

_INSIDE, _ACROSS_THE_END, _OUTSIDE = range(3)  # how an access lies to its bound range


class Site(NamedTuple):
    """An instruction that accesses memory."""

    instruction: Instruction
    private: bool = False  # under the Vulkan memory model, without NonPrivatePointer
    domain: int = DEVICE  # as in `Access`
    alignment: int = 1  # that it promises of a physical pointer


def _extent(data: Data) -> tuple[int, int]:
    if data.ndim:
        return int(data.min()), int(data.max())
    return int(data), int(data)


def through(
    machine: Machine,
    site: Site,
    pointer: Value,
    kind: Type,
    verb: str,
    inside: Callable[..., Value],
    *operands: Value,
) -> Value:
    """Check a pointer, and call `inside(window, offsets in its region, *operands)` for each window."""

    def for_some_lanes(key: int, own_pointer: Value, *own_operands: Value) -> Value:
        return through(machine, site, own_pointer, kind, verb, inside, *own_operands)

    def if_robust(overlap: int, *values: Value) -> Value:
        if overlap == _INSIDE:
            return for_some_lanes(overlap, *values)
        if overlap == _ACROSS_THE_END and not kind.is_scalar:
            return _scalar_by_scalar(machine, site, kind, *values)
        own_offsets = data_of(values[0]) - base
        is_open = robustness.note_outside(
            machine, instruction, window, own_offsets, kind.size, verb != "reads"
        )
        if verb == "writes":
            return None
        if verb != "reads" and not robustness.is_image(window):
            return machine.spoil(kind.zero(), instruction, np.True_, "an atomic outside its buffer gives it")
        return machine.chosen(kind.zero(), is_open)

    instruction = site.instruction
    addresses = machine.decisive(instruction, pointer, f"it {verb} through a pointer that is undefined:")
    low, high = _extent(addresses)
    number = low >> WINDOW_SHIFT
    if high >> WINDOW_SHIFT != number:
        return machine.by_key(addresses >> WINDOW_SHIFT, for_some_lanes, pointer, *operands)
    if number not in machine.windows:
        machine.forbid(instruction, np.True_, f"it {verb} at {{}}, the address of no resource", addresses)
    window = machine.windows[number]
    base = (number << WINDOW_SHIFT) + FARTHEST
    if low < base or high + kind.size > base + window.size:
        offsets = addresses - base
        outside = (offsets < 0) | (offsets + kind.size > window.size)
        if robustness.is_robust(machine, window):
            touches = (offsets + kind.size > 0) & (offsets < window.size)
            overlaps = where(outside, where(touches, _ACROSS_THE_END, _OUTSIDE), _INSIDE)
            return machine.by_key(overlaps, if_robust, pointer, *operands)
        machine.forbid(instruction, outside, _out_of_bounds(window, kind, verb), offsets)
    if site.alignment > 1:
        text = f"it {verb} at the address {{}}, which is not aligned to {site.alignment} bytes"
        machine.forbid(instruction, addresses % site.alignment, text, addresses)
    machine.sway_by(instruction, pointer, [] if verb == "reads" else [window])
    offsets = addresses + (window.start - base + _own_copy(machine, window.region))
    result = inside(window, offsets, *operands)
    return derived(result, pointer) if type(pointer) is Marked and result is not None else result


def _out_of_bounds(window: Window, kind: Type, verb: str) -> str:
    whole = "it" if window.size == window.region.size else "its bound range"
    place = f"{kind.size} bytes at byte {{}} of {escaped(window.region.name)}"
    return f"it {verb} out of bounds: {place}, and {whole} has {window.size}"


def _scalar_by_scalar(
    machine: Machine, site: Site, kind: Type, pointer: Value, stored: Value = None
) -> Value:
    """A load or store that is partly out of bounds. A driver may check its parts, or all of it as one."""
    parts = scalars(stored)

    def access(scalar: Type, offset: int) -> Value:
        own_pointer = derived(data_of(pointer) + offset, pointer)
        if stored is None:
            return machine.chosen(loader(machine, site, scalar)(own_pointer))
        return storer(machine, site, scalar)(own_pointer, machine.chosen(next(parts)))

    result = kind.build(access)
    return result if stored is None else None


def _own_copy(machine: Machine, region: Region) -> Data:
    """Where each lane's copy of a variable begins."""
    if region.owner == "dispatch":
        return 0
    lanes = machine.lanes
    if region not in lanes.remembered:
        owners = lanes.index if region.owner == "invocation" else lanes.group
        if owners[0] == owners[-1]:
            owners = owners[0]
        lanes.remembered[region] = owners * region.stride
    return lanes.remembered[region]


def may_race(machine: Machine, region: Region) -> bool:
    if not region.writable or region.owner == "invocation":
        return False
    return not machine.is_alone if region.owner == "dispatch" else machine.grid.group_size > 1


def plain_touch(
    site: Site, window: Window, region: Region, lanes: Lanes, index: Data, size: int, writes: bool
) -> Touch:
    reach = INVOCATION if site.private else window.reach
    access = Access(writes, window.storage, reach, site.domain, reference=window.reference)
    return Touch(region, lanes.spread(index), size, access, site.instruction.position, lanes)


def scalar_index(offsets: Data, dtype: DType) -> Data:
    return offsets >> (dtype.itemsize.bit_length() - 1)


def load_scalar(
    machine: Machine, site: Site, window: Window, region: Region, index: Data, dtype: DType
) -> Value:
    if may_race(machine, region):
        touch = plain_touch(site, window, region, machine.lanes, index, dtype.itemsize, writes=False)
        machine.races.observe(touch)
    return region.load(index, dtype)


def check_stored(machine: Machine, instruction: Instruction, region: Region, value: Value) -> None:
    """An undefined value may go into a variable, but not into a resource."""
    if type(value) is Marked and region.owner == "dispatch":
        machine.decisive(instruction, value, f"it writes an undefined value to {region.name}:")


def store_scalar(
    machine: Machine, site: Site, window: Window, region: Region, index: Data, value: Value
) -> None:
    lanes, data = machine.lanes, data_of(value)
    check_stored(machine, site.instruction, region, value)
    if may_race(machine, region):
        touch = plain_touch(site, window, region, lanes, index, data.itemsize, writes=True)
        _store_observed(machine, touch, value)
    elif lanes.count > 1 or data.ndim or type(value) is Marked:
        region.store(lanes.spread(index), value)
    else:
        region.store(index, value)


def _store_observed(machine: Machine, touch: Touch, value: Value) -> None:
    races, region, index = machine.races, touch.region, touch.indices
    if machine.behaviour.strict_stores:
        races.observe(touch)
        races.check_outcome(touch, lost=_is_repeated_later(index))
        region.store(index, value)
        return
    new = bits(data_of(value))
    stored = region.view(new.dtype)
    races.observe(touch, changes=stored[index] != new)
    region.store(index, value)
    if new.ndim:
        races.check_outcome(touch, lost=stored[index] != new)


def _is_repeated_later(index: Data) -> Data:
    _, last_from_the_end = np.unique(index[::-1], return_index=True)
    is_repeated = np.ones(len(index), bool)
    is_repeated[::-1][last_from_the_end] = False
    return is_repeated


def loader(machine: Machine, site: Site, kind: Type) -> Callable[[Value], Value]:
    def read(window: Window, offsets: Data) -> Value:
        def part(scalar: Type, offset: int) -> Value:
            index = scalar_index(offsets + offset if offset else offsets, scalar.dtype)
            return load_scalar(machine, site, window, window.region, index, scalar.dtype)

        return kind.build(part)

    return lambda pointer: through(machine, site, pointer, kind, "reads", read)


def storer(machine: Machine, site: Site, kind: Type) -> Callable[[Value, Value], None]:
    layout = list(kind.layout())

    def write(window: Window, offsets: Data, value: Value) -> None:
        for (dtype, offset), part in zip(layout, scalars(value), strict=True):
            index = scalar_index(offsets + offset if offset else offsets, dtype)
            store_scalar(machine, site, window, window.region, index, part)

    return lambda pointer, value: through(machine, site, pointer, kind, "writes", write, value)
