"""The values of built-in variables."""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.instructions.ballots import mask_words
from vkrunner.backends.reference.lanes import Grid, Lanes, coordinates
from vkrunner.backends.reference.machine import Machine
from vkrunner.backends.reference.values import Data, Value, mapped


def _group_id(lanes: Lanes, grid: Grid) -> Value:
    return coordinates(lanes.group + lanes.batch.first_group, grid.groups)


def _global_id(lanes: Lanes, grid: Grid) -> Value:
    return grid.global_id(lanes.group + lanes.batch.first_group, lanes.local)


def _local_index(lanes: Lanes, grid: Grid) -> Value:
    x, y, z = grid.local_id(lanes.local)
    width, height, _ = grid.local_size
    return (z * height + y) * width + x


def _mask(relation: np.ufunc) -> Callable[[Lanes, Grid], Value]:
    def mask(lanes: Lanes, grid: Grid) -> Value:
        return mask_words(relation(np.arange(grid.subgroup_size), lanes.subgroup_lane[:, None]))

    return mask


BUILTINS: dict[str, Callable[[Lanes, Grid], Value]] = {
    "GlobalInvocationId": _global_id,
    "LocalInvocationId": lambda lanes, grid: grid.local_id(lanes.local),
    "LocalInvocationIndex": _local_index,
    "WorkgroupId": _group_id,
    "NumWorkgroups": lambda lanes, grid: grid.groups,
    "WorkgroupSize": lambda lanes, grid: grid.local_size,
    "DeviceIndex": lambda lanes, grid: 0,
    "SubgroupSize": lambda lanes, grid: grid.subgroup_size,
    "NumSubgroups": lambda lanes, grid: grid.subgroups_per_group,
    "SubgroupId": lambda lanes, grid: lanes.subgroup % grid.subgroups_per_group,
    "SubgroupLocalInvocationId": lambda lanes, grid: lanes.subgroup_lane,
    "SubgroupEqMask": _mask(np.equal),
    "SubgroupGeMask": _mask(np.greater_equal),
    "SubgroupGtMask": _mask(np.greater),
    "SubgroupLeMask": _mask(np.less_equal),
    "SubgroupLtMask": _mask(np.less),
}


def _word(numbers: Data) -> Data:
    data = np.atleast_1d(numbers).astype(np.uint32)
    return data[0] if data.min() == data.max() else data


def builtin_value(name: str, machine: Machine) -> Value:
    value = mapped(_word, BUILTINS[name](machine.lanes, machine.grid))
    depends_on_members = "Subgroup" in name and name != "SubgroupSize"
    return machine.chosen(value) if depends_on_members and machine.has_open_subgroups else value
