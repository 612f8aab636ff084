"""The reference as a backend. It lists a device for each subgroup size."""

import math

from vkrunner.backends.interface import Backend, choose_named
from vkrunner.backends.reference.offer import ReferenceOffer
from vkrunner.backends.reference.session import ReferenceSession
from vkrunner.constants import VERSION
from vkrunner.errors import Location, NotSupported
from vkrunner.model.plan import Plan
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.model.steps import Dispatch

SUBGROUP_SIZES = (32, 1, 2, 4, 8, 16, 64, 128)  # the first is the default
_MOST_INVOCATIONS = 4096  # in a workgroup
_MOST_GROUPS = 1 << 32
_MOST_BYTES = 4 << 30  # in a resource
_MOST_WORKGROUP_BYTES = 16 << 20


def _check_size(what: str, size: int, limit: int, where: Location) -> None:
    if size > limit:
        raise NotSupported(f"{what} is {size}, and the reference's limit is {limit}", where)


def _check_limits(plan: Plan) -> None:
    for pipeline, program in plan.programs.items():
        if pipeline.stages[0].kind != "compute":
            raise NotSupported("the reference runs only compute shaders", pipeline.where)
        entry = program.modules[0].entry
        invocations = math.prod(entry.local_size or ())
        _check_size("the workgroup size", invocations, _MOST_INVOCATIONS, pipeline.where)
        _check_size("the workgroup memory", entry.workgroup_memory, _MOST_WORKGROUP_BYTES, pipeline.where)
    for name, resource in plan.resources.items():
        _check_size(f"the size of '{name}'", resource.size, _MOST_BYTES, resource.where)
    for step in plan.steps:
        if isinstance(step, Dispatch):
            _check_size("the number of workgroups", math.prod(step.groups), _MOST_GROUPS, step.where)


class ReferenceBackend(Backend):
    def __init__(self, settings: Settings) -> None:
        devices = self.list_devices(settings)
        wanted, behaviour = settings.device, settings.behaviour
        self.info = devices[0] if wanted is None else choose_named(devices, wanted, whole_words=True)
        [subgroup_size] = self.info.subgroup_sizes
        self.offer = ReferenceOffer(subgroup_size, behaviour.device_subgroup_sizes, behaviour.lacking)
        self._settings = settings
        self.literal = behaviour.literal

    @classmethod
    def list_devices(cls, settings: Settings) -> list[DeviceInfo]:
        names = ReferenceOffer(SUBGROUP_SIZES[0]).supported
        extensions = sorted(name for name in names if name.startswith("VK_") and "VERSION" not in name)
        return [
            DeviceInfo(
                number,
                name=f"reference (subgroups of {size})",
                kind="cpu",
                driver="reference",
                driver_info=f"vkrunner {VERSION}",
                api_version="1.4.0",
                extensions=tuple(extensions),
                subgroup_sizes=(size,),
            )
            for number, size in enumerate(SUBGROUP_SIZES)
        ]

    def open(self, plan: Plan, enabled: frozenset[str], poison: int) -> ReferenceSession:
        _check_limits(plan)
        return ReferenceSession(plan, self.offer, enabled, poison, self._settings)

    def close(self) -> None:
        """It holds nothing between cases."""
