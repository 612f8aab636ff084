"""Runs a case on the reference in the different ways that Vulkan allows a driver.

`new`, `--bless`, a diagnosis and `reduce` each begin with one way, and hold its result against the others.
"""

import math
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from vkrunner.execute.executor import Executor
from vkrunner.model.case import Case
from vkrunner.model.languages import LANGUAGES
from vkrunner.model.outcome import Outcome, Trace
from vkrunner.model.settings import Behaviour, Settings

USUAL_SUBGROUP_SIZE = 32
# Our compilers declare these where a device has them. Without them, Vulkan leaves more to its driver.
_FLOAT_CONTROLS = frozenset(
    f"shader{mode}Float{bits}"
    for mode in ("RoundingModeRTE", "SignedZeroInfNanPreserve")
    for bits in (16, 32, 64)
)


class _Order(NamedTuple):
    condition: str
    backwards: bool
    staggered: bool


# The last differs most from the usual order.
_OTHER_ORDERS = (
    _Order("if atomics take their turns backwards", backwards=True, staggered=False),
    _Order("if some invocations run ahead of the others", backwards=False, staggered=True),
    _Order("if the last invocations run ahead of the first", backwards=True, staggered=True),
)


def has_guarded_modules(case: Case) -> bool:
    """Our own compilers give a driver a module with guards, and the reference a literal one without."""
    return any(LANGUAGES[shader.language].takes_arguments for shader in case.shaders)


class Way(NamedTuple):
    """The reference, set up to run cases in one way."""

    behaviour: Behaviour = Behaviour()
    subgroup_size: int = USUAL_SUBGROUP_SIZE
    device_sizes: tuple[int, ...] = ()  # the subgroup sizes of the real device that it stands in for, if any
    tools: tuple[tuple[str, str], ...] = ()  # as in `Settings`
    printing: bool = True  # likewise
    deadline: float = math.inf  # by `time.monotonic`, for all its runs
    condition: str = ""  # what is unusual about it, in words that can end a sentence

    def in_place_of(self, driver: Executor) -> "Way":
        """With the subgroup sizes and the float controls of its device."""
        way = self.behaving(lacking=_FLOAT_CONTROLS.difference(driver.offer.supported))
        sizes = driver.device.subgroup_sizes
        return way._replace(subgroup_size=sizes[0], device_sizes=sizes) if sizes else way

    def behaving(self, **changes: Any) -> "Way":
        """The keywords are fields of `Behaviour`."""
        return self._replace(behaviour=self.behaviour._replace(**changes))

    def with_subgroups(self, size: int) -> "Way":
        if size in self.device_sizes:
            condition = f"with subgroups of {size}, which this device has too"
            return self._replace(subgroup_size=size, condition=condition)
        return self._replace(subgroup_size=size, device_sizes=(), condition=f"with subgroups of {size}")

    def others(self, trace: Trace, sizes: Iterable[int], all_orders: bool = True) -> Iterator["Way"]:
        """Those that could make a difference to the run that left this trace, with these subgroup sizes."""
        if trace.uses_subgroup_size:
            yield from (self.with_subgroups(size) for size in sizes if size != self.subgroup_size)
        if trace.uses_subgroup_size and trace.has_rows:
            condition = "if each row of a workgroup begins a new subgroup"
            yield self.behaving(by_rows=True)._replace(condition=condition)
        if trace.uses_addresses:
            yield self.behaving(moved=True)._replace(condition="if the buffers have other device addresses")
        if trace.uses_atomics:
            for condition, backwards, staggered in _OTHER_ORDERS if all_orders else _OTHER_ORDERS[-1:]:
                yield self.behaving(backwards=backwards, staggered=staggered)._replace(condition=condition)

    def executor(self) -> Executor:
        seconds_left = max(self.deadline - time.monotonic(), 0)
        behaviour = self.behaviour._replace(seconds=seconds_left, device_subgroup_sizes=self.device_sizes)
        device = f"subgroups of {self.subgroup_size}"
        settings = Settings(
            "reference", device, tools=self.tools, behaviour=behaviour, printing=self.printing
        )
        return Executor(settings)

    def run(self, case: Case) -> Outcome:
        return self.executor().run(case)
