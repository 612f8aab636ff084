"""The reference as a backend. It lists a device for each subgroup size."""

import math

from vkrunner.backends.interface import Backend, choose_named
from vkrunner.backends.reference.offer import ReferenceOffer
from vkrunner.backends.reference.session import ReferenceSession
from vkrunner.constants import VERSION
from vkrunner.errors import NotSupported
from vkrunner.model.outcome import DeviceInfo, Settings
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Dispatch

SUBGROUP_SIZES = (32, 1, 2, 4, 8, 16, 64, 128)  # the first is the default
_MOST_INVOCATIONS = 4096  # in a workgroup
_MOST_GROUPS = 1 << 32
_MOST_BYTES = 4 << 30  # in a resource
_MOST_WORKGROUP_BYTES = 16 << 20


class ReferenceBackend(Backend):
    def __init__(self, settings: Settings) -> None:
        devices = self.list_devices(settings)
        self.info = devices[0] if settings.device is None else choose_named(devices, settings.device)
        self._offer = self.offer = ReferenceOffer(self.info.subgroup_sizes[0])
        self._behaviour, self.literal = settings.behaviour, settings.behaviour.literal

    @classmethod
    def list_devices(cls, settings: Settings) -> list[DeviceInfo]:
        extensions = tuple(
            sorted(
                name for name in ReferenceOffer(1).supported if name[:3] == "VK_" and "VERSION" not in name
            )
        )
        return [
            DeviceInfo(
                number,
                f"reference (subgroups of {size})",
                "cpu",
                "reference",
                f"vkrunner {VERSION}",
                "1.4.0",
                extensions,
                (size,),
            )
            for number, size in enumerate(SUBGROUP_SIZES)
        ]

    def open(self, plan: Plan, enabled: frozenset[str], poison: int) -> ReferenceSession:
        for pipeline in plan.programs:
            if pipeline.stages[0].kind != "compute":
                raise NotSupported("the reference runs only compute shaders", pipeline.where)
        sizes = [
            (each.where, f"the size of '{name}'", each.size, _MOST_BYTES)
            for name, each in plan.resources.items()
        ]
        sizes += [
            (step.where, "the number of workgroups", math.prod(step.groups), _MOST_GROUPS)
            for step in plan.steps
            if isinstance(step, Dispatch)
        ]
        for pipeline, program in plan.programs.items():
            entry = program.modules[0].entry
            sizes.append(
                (pipeline.where, "the workgroup size", math.prod(entry.local_size or ()), _MOST_INVOCATIONS)
            )
            sizes.append(
                (pipeline.where, "the workgroup memory", entry.workgroup_memory, _MOST_WORKGROUP_BYTES)
            )
        for where, what, size, limit in sizes:
            if size > limit:
                raise NotSupported(f"{what} is {size}, and the reference's limit is {limit}", where)
        return ReferenceSession(plan, self._offer, enabled, poison, self._behaviour)

    def close(self) -> None:
        """It holds nothing between cases."""
