"""Loads and stores through pointers, with their checks."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.layouts import Type
from vkrunner.backends.reference.machine import FARTHEST, WINDOW_SHIFT, Machine, Window
from vkrunner.backends.reference.ordering import INVOCATION
from vkrunner.backends.reference.races import Access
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
    with_marks,
)


class Site(NamedTuple):
    """An instruction that accesses memory."""

    instruction: Instruction
    private: bool = False  # under the Vulkan memory model, without NonPrivatePointer
    alignment: int = 1  # that it promises of a physical pointer


def _extent(data: Data) -> tuple[int, int]:
    return (int(data.min()), int(data.max())) if data.ndim else (int(data), int(data))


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
    instruction = site.instruction
    addresses = machine.decisive(instruction, pointer, f"it {verb} through a pointer that is undefined:")
    low, high = _extent(addresses)
    number = low >> WINDOW_SHIFT
    if high >> WINDOW_SHIFT != number:
        return machine.by_key(
            addresses >> WINDOW_SHIFT,
            lambda _, own, *rest: through(machine, site, own, kind, verb, inside, *rest),
            pointer,
            *operands,
        )
    window = machine.windows.get(number)
    if window is None:
        machine.forbid(instruction, np.True_, f"it {verb} at {{}}, the address of no resource", addresses)
    assert window is not None
    base = (number << WINDOW_SHIFT) + FARTHEST
    if low < base or high + kind.size > base + window.size:
        offsets = addresses - base
        outside = (offsets < 0) | (offsets + kind.size > window.size)
        if window.region.owner == "dispatch" and is_robust(machine, window):
            beyond = partial(_robust, machine, site, window, kind, verb, inside)
            return machine.by_key(outside, beyond, pointer, *operands)
        name = window.region.name.replace("{", "{{").replace("}", "}}")
        limit = (
            f"its bound range has {window.size}"
            if window.size != window.region.size
            else f"it has {window.size}"
        )
        text = f"it {verb} out of bounds: {kind.size} bytes at byte {{}} of {name}, and {limit}"
        machine.forbid(instruction, outside, text, offsets)
    if site.alignment > 1:
        text = f"it {verb} at the address {{}}, which is not aligned to {site.alignment} bytes"
        machine.forbid(instruction, addresses & site.alignment - 1, text, addresses)
    if verb != "reads":
        machine.sway_by(instruction, pointer, [window])
    offsets = addresses + (window.start - base + _own_copy(machine, window.region))
    result = inside(window, offsets, *operands)
    return derived(result, pointer) if type(pointer) is Marked and result is not None else result


def is_robust(machine: Machine, window: Window) -> bool:
    is_image = window.view is not None and not window.view.is_buffer
    prefix = "robustImageAccess" if is_image else "robustBufferAccess"
    return any(name.startswith(prefix) for name in machine.enabled)


def _robust(
    machine: Machine,
    site: Site,
    window: Window,
    kind: Type,
    verb: str,
    inside: Callable[..., Value],
    outside: bool,
    pointer: Value,
    *operands: Value,
) -> Value:
    """Under robustBufferAccess2 a read outside gives 0 and a write is lost. Before it, less is sure."""
    if not outside:
        return through(machine, site, pointer, kind, verb, inside, *operands)
    is_exact = "robustBufferAccess2" in machine.enabled
    if verb != "reads" and not is_exact:
        machine.sway(site.instruction, [window])
    chosen = np.bool_(machine.behaviour.bounds and not (is_exact and verb == "reads"))
    return None if verb == "writes" else with_marks(kind.zero(), chosen=chosen)


def _own_copy(machine: Machine, region: Region) -> Data:
    """Where each lane's copy of a variable begins."""
    if region.owner == "dispatch":
        return 0
    lanes = machine.lanes
    if region not in lanes.remembered:
        owners = lanes.index if region.owner == "invocation" else lanes.group
        lanes.remembered[region] = (owners[0] if owners[0] == owners[-1] else owners) * region.stride
    return lanes.remembered[region]


def may_race(machine: Machine, region: Region) -> bool:
    if not region.writable or region.owner == "invocation":
        return False
    return machine.grid.group_size > 1 or (region.owner == "dispatch" and machine.grid.group_count > 1)


def _plain_access(site: Site, window: Window, writes: bool) -> Access:
    return Access(writes, window.storage, INVOCATION if site.private else window.reach)


def scalar_index(offsets: Data, dtype: DType) -> Data:
    return offsets >> dtype.itemsize.bit_length() - 1


def load_scalar(
    machine: Machine, site: Site, window: Window, region: Region, index: Data, dtype: DType
) -> Value:
    if may_race(machine, region):
        lanes, access = machine.lanes, _plain_access(site, window, writes=False)
        machine.races.observe(
            region, lanes.spread(index), dtype.itemsize, access, site.instruction.position, lanes, None
        )
    return region.load(index, dtype)


def store_scalar(
    machine: Machine, site: Site, window: Window, region: Region, index: Data, value: Value
) -> None:
    lanes, data = machine.lanes, data_of(value)
    if region.owner == "dispatch" and type(value) is Marked:
        machine.decisive(site.instruction, value, f"it writes an undefined value to {region.name}:")
    if lanes.count > 1 or data.ndim or type(value) is Marked:
        index = lanes.spread(index)
    if not may_race(machine, region):
        region.store(index, value)
        return
    index, access = lanes.spread(index), _plain_access(site, window, writes=True)
    stored = region.view(bits(data).dtype)
    is_strict = machine.behaviour.strict_stores
    changes = None if is_strict else stored[index] != bits(data)
    machine.races.observe(region, index, data.itemsize, access, site.instruction.position, lanes, changes)
    region.store(index, value)
    if data.ndim or is_strict:
        lost = _is_repeated_later(index) if is_strict else stored[index] != bits(data)
        machine.races.check_outcome(
            region, index, data.itemsize, access, site.instruction.position, lanes, lost
        )


def _is_repeated_later(index: Data) -> Data:
    is_repeated = np.ones(len(index), bool)
    is_repeated[len(index) - 1 - np.unique(index[::-1], return_index=True)[1]] = False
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
