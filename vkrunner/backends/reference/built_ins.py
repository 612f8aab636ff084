"""The values of built-in variables."""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.instructions.subgroups import mask_words
from vkrunner.backends.reference.lanes import Grid, Lanes, coordinates
from vkrunner.backends.reference.values import Data, Value, mapped


def _group_id(lanes: Lanes, grid: Grid) -> Value:
    return coordinates(lanes.group + lanes.batch.first_group, grid.groups)


def _local_id(lanes: Lanes, grid: Grid) -> Value:
    return coordinates(lanes.local, grid.local_size)


def _global_id(lanes: Lanes, grid: Grid) -> Value:
    axes = zip(_group_id(lanes, grid), grid.local_size, _local_id(lanes, grid), strict=True)
    return tuple(group * size + local for group, size, local in axes)


def _mask(relation: np.ufunc) -> Callable[[Lanes, Grid], Value]:
    return lambda lanes, grid: mask_words(
        relation(np.arange(grid.subgroup_size), lanes.subgroup_lane[:, None])
    )


BUILTINS: dict[str, Callable[[Lanes, Grid], Value]] = {
    "GlobalInvocationId": _global_id,
    "LocalInvocationId": _local_id,
    "LocalInvocationIndex": lambda lanes, grid: lanes.local,
    "WorkgroupId": _group_id,
    "NumWorkgroups": lambda lanes, grid: grid.groups,
    "WorkgroupSize": lambda lanes, grid: grid.local_size,
    "DeviceIndex": lambda lanes, grid: 0,
    "SubgroupSize": lambda lanes, grid: grid.subgroup_size,
    "NumSubgroups": lambda lanes, grid: grid.subgroups_per_group,
    "SubgroupId": lambda lanes, grid: lanes.local // grid.subgroup_size,
    "SubgroupLocalInvocationId": lambda lanes, grid: lanes.subgroup_lane,
    "SubgroupEqMask": _mask(np.equal),
    "SubgroupGeMask": _mask(np.greater_equal),
    "SubgroupGtMask": _mask(np.greater),
    "SubgroupLeMask": _mask(np.less_equal),
    "SubgroupLtMask": _mask(np.less),
}


def builtin_value(name: str, lanes: Lanes) -> Value:
    def word(numbers: Data) -> Data:
        data = np.atleast_1d(numbers).astype(np.uint32)
        return data[0] if data.min() == data.max() else data

    return mapped(word, BUILTINS[name](lanes, lanes.batch.grid))
