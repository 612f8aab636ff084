"""The state of a running dispatch, which compiled instructions work on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from spvasm.ir import Instruction
from spvasm.records import record
from vkrunner.backends.reference.faults import Cause, Faults
from vkrunner.backends.reference.lanes import Grid, Lanes
from vkrunner.backends.reference.memory_model import DEVICE
from vkrunner.backends.reference.races import Races
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    is_uncertain,
    picked,
    placed,
    some,
    with_marks,
)
from vkrunner.backends.reference.views import ImageView
from vkrunner.data.values import Array
from vkrunner.model.outcome import Trace
from vkrunner.model.resources import Sampler
from vkrunner.model.settings import Behaviour

# A pointer is a window's number in its upper bits, and an offset below them. Offsets count from the middle
# of their range, so a pointer that has strayed before its window still names it.
WINDOW_SHIFT = 40
FARTHEST = 1 << (WINDOW_SHIFT - 1)


def address(window: int) -> np.int64:
    return np.int64((window << WINDOW_SHIFT) + FARTHEST)


@record(frozen=True)
class Window:
    """The part of a region that a descriptor, a variable or a device address reaches."""

    region: Region
    size: int
    start: int = 0
    storage: int = 0  # its class of storage, for fences; 0 where it is not shared
    reach: int = DEVICE  # as in `Access`
    view: ImageView | None = None  # an image's or texel buffer's
    sampler: Sampler | None = None
    is_descriptor: bool = False  # robustness applies to nothing else
    reference: int = 0  # as in `Access`
    size_alignment: int = 1  # to a multiple of which robustBufferAccess2 may round its size up

    @property
    def regions(self) -> list[Region]:
        return self.view.levels if self.view else [self.region]


class Machine:
    """One for each pipeline of a case. `dispatch` fills in what changes from run to run."""

    lanes: Lanes  # those that are running
    races: Races
    grid: Grid
    is_alone: bool  # no two accesses can conflict: the dispatch has one invocation, and no aliases

    def __init__(self, faults: Faults, behaviour: Behaviour, enabled: frozenset[str], trace: Trace) -> None:
        self.faults, self.behaviour, self.enabled, self.trace = faults, behaviour, enabled, trace
        self.has_robust_buffers = any(name.startswith("robustBufferAccess") for name in enabled)
        self.has_robust_images = any(name.startswith("robustImageAccess") for name in enabled)
        self.minds_order = behaviour.bounds and not behaviour.one_way  # of atomics
        # For each lane, where `Reconvergence` watches: whether a driver may run it with other lanes.
        self.has_open_company: Array | None = None
        self.windows: dict[int, Window] = {}
        self.arguments: dict[int, Any] = {}  # the cells that the running call's pointer parameters stand for
        self.contended: set[tuple[int, int]] = set()  # `Races.rivals` of earlier runs of this dispatch
        self.lost_writes: set[Region] = set()  # outside which this dispatch has written, under robustness
        # For telling that lanes spin: they keep reading atomics, and no atomic changes anything.
        self.atomic_reads = self.atomic_changes = 0

    @property
    def has_open_subgroups(self) -> bool:
        """Whether it is the driver's choice which invocations share a subgroup."""
        return self.grid.has_square_quads or (self.grid.has_ragged_rows and not self.behaviour.one_way)

    def forbid(self, instruction: Instruction, flags: Data, text: str, *operands: Value) -> None:
        self.faults.forbid(instruction, self.lanes, flags, text, operands)

    def spoil(
        self, value: Value, instruction: Instruction, flags: Data, text: str, *operands: Value
    ) -> Value:
        """The value, but undefined where the flag is set."""
        return self.faults.spoil(value, Cause(instruction, text, operands, self.lanes, flags))

    def chosen(self, value: Value, flags: Data = np.True_) -> Value:
        """The value, but the driver's choice where the flag is set, if choices are being worked out."""
        return with_marks(value, chosen=flags) if self.behaviour.bounds else value

    def decisive(self, instruction: Instruction, value: Value, use: str) -> Data:
        """The data of a value that decides where something goes, and so must be defined."""
        if type(value) is not Marked:
            return value
        self.faults.need_defined(instruction, self.lanes, value, use)
        return value.data

    def note_sway(self, instruction: Instruction) -> None:
        if self.trace.swayed_at is None:
            self.trace.swayed_at = self.faults.locate(instruction)

    def sway(self, instruction: Instruction, windows: list[Window] | None = None) -> None:
        """What these windows hold is the driver's choice from now on. By default, all that can be written."""
        self.note_sway(instruction)
        for window in self.windows.values() if windows is None else windows:
            for region in window.regions:
                region.swayed |= region.writable

    def sway_by(self, instruction: Instruction, value: Value, windows: list[Window] | None = None) -> None:
        if type(value) is Marked and some(is_uncertain(value)):
            self.sway(instruction, windows)

    def by_key(self, keys: Data, function: Callable[..., Value], *operands: Value) -> Value:
        """Call `function(key, *operands)` for the lanes of each key in turn, and join the results."""
        if not keys.ndim:
            return function(keys.item(), *operands)
        if keys.min() == keys.max():
            return function(keys[0].item(), *operands)
        lanes, result = self.lanes, None
        for key in np.unique(keys).tolist():
            places = np.flatnonzero(keys == key)
            self.lanes = lanes.subset(places)
            part = function(key, *(picked(operand, places) for operand in operands))
            result = None if part is None else placed(result, places, part, lanes.count)
        self.lanes = lanes
        return result
