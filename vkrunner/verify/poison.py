"""Notices when a run may have used memory that nothing wrote.

Such memory holds poison, but a shader may write the same bytes on purpose, and one byte in 256 is the
same by chance. So what is noticed here is only a doubt, which `vkrunner.verify.unwritten` settles.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from vkrunner.data.values import Bytes, chunks
from vkrunner.model.memory import covers, poisoned_units, store_unit
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Plan
from vkrunner.model.resources import Resource
from vkrunner.model.steps import (
    Clear,
    Copy,
    Dispatch,
    Draw,
    Expectation,
    ExpectSimilar,
    ExpectValues,
    Step,
    Write,
    checked_names,
)
from vkrunner.verify.expectation import changes_between

_WORD = 4
_SCAN_BYTES = 1 << 18
# The size of the stores that each capability allows.
_NARROW_STORES = {
    "StorageBuffer8BitAccess": 1,
    "UniformAndStorageBuffer8BitAccess": 1,
    "StorageBuffer16BitAccess": 2,
    "UniformAndStorageBuffer16BitAccess": 2,
}


def _has_poison(data: Bytes, unit: int) -> bool:
    return any(poisoned_units(data[a:b], unit).any() for a, b in chunks(len(data), _SCAN_BYTES))


def _hides_poison(resource: Resource) -> bool:
    """Whether it may hold poison that its bytes do not show: as a depth, or in other samples or levels."""
    shape = resource.shape
    return shape is not None and (shape.format.has_depth or shape.samples > 1 or shape.levels > 1)


class PoisonWatch:
    """Follows the steps of a run whose memory began as POISON."""

    def __init__(
        self, plan: Plan, read: Callable[[str], Bytes], loaded_by: Callable[[Pipeline], Iterable[str]]
    ) -> None:
        self._plan, self._read, self._loaded_by = plan, read, loaded_by
        # Each resource that may still hold poison, with the fewest bytes that can be written apart.
        self._units: dict[str, int] = {}
        # The same for those whose only poison can be padding.
        self._padded: dict[str, int] = {}
        # Nearly every shader leaves the padding of its inputs alone. So if one may have loaded some, only a
        # check that would pass on almost any value is worth a second run.
        self._may_have_loaded_padding = False
        for name, resource in plan.resources.items():
            if resource.content is None:
                self._units[name] = self._narrowest_store(resource)
            elif not covers(resource.content, resource.size):
                self._padded[name] = math.gcd(store_unit(resource.content), resource.size)

    def _narrowest_store(self, resource: Resource) -> int:
        sizes = [_WORD, resource.size]
        sizes += [resource.format.size] if resource.format else []
        for program in self._plan.programs.values():
            for module in program.modules:
                capabilities = module.reflection.capabilities
                sizes += [size for name, size in _NARROW_STORES.items() if name in capabilities]
        return math.gcd(*sizes)

    def raises_doubt(self, step: Step) -> bool:
        """Take note of a step that has just passed or is about to run: may it use poison?"""
        if isinstance(step, Expectation):
            is_inequality = not isinstance(step, ExpectSimilar) and step.relation != "=="
            if is_inequality and self._may_have_loaded_padding:
                return True
            return any(self._may_compare_poison(step, name) for name in checked_names(step))
        if isinstance(step, Dispatch | Draw):
            pushed = [step.push] if isinstance(step.push, str) else []
            loaded = [*self._loaded_by(step.pipeline), *pushed] if self._units or self._padded else []
            self._may_have_loaded_padding |= not self._padded.keys().isdisjoint(loaded)
            return any(map(self._may_hold_poison, loaded))
        if isinstance(step, Copy):
            if self._may_hold_poison(step.source):
                return True
            size = self._plan.resources[step.source].size
            self._note_write(step.target, size >= self._plan.resources[step.target].size, size)
            if step.source in self._padded:
                unit = self._padded.get(step.target, _WORD)
                self._padded[step.target] = math.gcd(unit, self._padded[step.source])
        elif isinstance(step, Write):
            is_whole = covers(step.content, self._plan.resources[step.resource].size)
            self._note_write(step.resource, is_whole, store_unit(step.content))
        elif isinstance(step, Clear):
            shape = self._plan.resources[step.target.resource].shape
            if shape and shape.levels == 1:
                self._units.pop(step.target.resource, None)
        return False

    def _note_write(self, name: str, is_whole: bool, unit: int) -> None:
        if is_whole and not _hides_poison(self._plan.resources[name]):
            self._units.pop(name, None)
        elif name in self._units:
            self._units[name] = math.gcd(self._units[name], unit)

    def _may_hold_poison(self, name: str) -> bool:
        if name not in self._units:
            return False
        if _hides_poison(self._plan.resources[name]) or _has_poison(self._read(name), self._units[name]):
            return True
        del self._units[name]  # it is all written, and need never be read for this again
        return False

    def _may_compare_poison(self, step: Expectation, name: str) -> bool:
        if name in self._units:
            is_hidden = _hides_poison(self._plan.resources[name])
            return is_hidden or self._compares_poison(step, name, self._units[name])
        # A check may read padding as another type, and a shader may have copied padding anywhere.
        return bool(self._padded) and self._compares_poison(step, name, self._padded.get(name, _WORD))

    def _compares_poison(self, step: Expectation, name: str, unit: int) -> bool:
        data = self._read(name)
        start, stop = 0, len(data)
        if isinstance(step, ExpectValues):
            start = step.view.position(step.first) // _WORD * _WORD
            stop = step.view.end(step.first + step.count) + unit - 1
        if not _has_poison(data[start:stop], unit):
            return False
        # The poison may lie only between the values that are compared, or under a mask.
        poisoned = poisoned_units(data[start:stop], unit).repeat(unit)
        altered = data.copy()
        altered[start : start + len(poisoned)] ^= poisoned.view(np.uint8) * np.uint8(0xFF)
        return changes_between(step, self._plan.resources[name], data, altered) is not None
