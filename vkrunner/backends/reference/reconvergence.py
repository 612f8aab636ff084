"""Tells where Vulkan leaves open which invocations execute a subgroup instruction together.

The reference always lets lanes meet again where their ways do. A driver must do that only where the whole
workgroup meets, unless the module asks for more.
"""

import numpy as np

from vkrunner.backends.reference.lanes import Batch, Lanes
from vkrunner.backends.reference.memory_model import SUBGROUP
from vkrunner.data.values import Array


class Reconvergence:
    def __init__(self, batch: Batch, promised_scope: int) -> None:
        """Lanes surely meet where all of their subgroup or workgroup comes, as `promised_scope` says."""
        self._promised_scope = promised_scope
        self._is_open = np.zeros(batch.group_count * batch.grid.subgroups_per_group, bool)  # by subgroup

    def meet(self, parts: list[Lanes], lanes: Lanes) -> None:
        """These parts go on together as `lanes`."""
        arrivals = np.concatenate([np.unique(part.subgroup) for part in parts])
        self._is_open |= np.bincount(arrivals, minlength=len(self._is_open)) > 1
        is_whole = lanes.has_whole_subgroup if self._promised_scope == SUBGROUP else lanes.has_whole_workgroup
        self._is_open[lanes.subgroup[is_whole]] = False

    def is_open(self, lanes: Lanes) -> Array:
        flags: Array = self._is_open[lanes.subgroup]
        return flags
