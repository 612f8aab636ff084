"""What the robustness features leave open about an access outside a descriptor's range."""

import numpy as np

from spvasm.ir import Instruction
from spvasm.numbers import round_up
from vkrunner.backends.reference.machine import Machine, Window
from vkrunner.backends.reference.values import Data

_NEAR = 16  # bytes. Under robustBufferAccess, what is nearer to an access outside may count as outside too


def is_image(window: Window) -> bool:
    return window.view is not None and not window.view.is_buffer


def is_robust(machine: Machine, window: Window) -> bool:
    has_feature = machine.has_robust_images if is_image(window) else machine.has_robust_buffers
    return window.is_descriptor and has_feature


def note_outside(
    machine: Machine, instruction: Instruction, window: Window, offsets: Data, size: int, writes: bool
) -> Data:
    """Mark what these accesses leave to the driver. Gives whether each may read something other than zero."""
    if not machine.behaviour.bounds:
        return np.False_
    region = window.region
    may_read_own_write = np.bool_(region in machine.lost_writes)
    if writes:
        machine.lost_writes.add(region)
    if is_image(window):
        return may_read_own_write | ("robustImageAccess2" not in machine.enabled)
    if "robustBufferAccess2" in machine.enabled:
        may_be_inside = (offsets + size > 0) & (offsets < round_up(window.size, window.size_alignment))
        if writes and may_be_inside.any():
            machine.sway(instruction, [window])
        return may_read_own_write | may_be_inside
    if writes:  # It may land anywhere in the buffer, also before what other invocations have read.
        machine.sway(instruction, [window])
        region.doubt(slice(None))
        return np.True_
    is_near = (offsets + size + _NEAR > 0) & (offsets - _NEAR < window.size)
    for offset in np.unique(offsets[is_near]).tolist():
        start, stop = max(offset - _NEAR, 0), min(offset + size + _NEAR, window.size)
        region.doubt(slice(window.start + start, window.start + stop))
    return np.True_
