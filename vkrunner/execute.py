"""Runs cases in this process: plans each, walks its steps on a device, and gives a verdict."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace

from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.instance import Instance
from vkrunner.backends.vulkan.limits import Limits
from vkrunner.backends.vulkan.session import VulkanSession
from vkrunner.backends.vulkan.usage import Usage
from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError, DeviceLost, DriverError, NotSupported, SetupError
from vkrunner.model.case import Case
from vkrunner.model.outcome import DeviceInfo, Mismatch, Outcome, Settings, Status
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Capture, Clear, Copy, Dispatch, Draw, Repeat, Step, Write
from vkrunner.planning.planner import Planner
from vkrunner.planning.spirv_tools import find_validator
from vkrunner.verify import verify

_STATUSES = {
    CaseError: Status.ERROR,
    SetupError: Status.ERROR,  # a compiler that only some cases need
    NotSupported: Status.NOT_SUPPORTED,
    DriverError: Status.FAIL,
    DeviceLost: Status.CRASH,
}
_MOST_MISMATCHES = 10
_MOST_DEVICES = 3


def list_devices(settings: Settings) -> list[DeviceInfo]:
    with closing(Instance(settings)) as instance:
        return [device.info for device in instance.devices]


def _unrolled(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        if isinstance(step, Repeat):
            for _ in range(step.count):
                yield from _unrolled(step.steps)
        else:
            yield step


class _Walk:
    """One run through a case's steps. It goes on after a mismatch, to show the next few too."""

    def __init__(self, case: Case, plan: Plan, session: VulkanSession, evidence: bool) -> None:
        self._case, self._plan, self._session, self._evidence = case, plan, session, evidence
        self._mismatches: list[Mismatch] = []
        self._buffers: dict[str, Bytes] = {}

    def _read(self, name: str) -> Bytes:
        return self._session.storages[name].read()

    def _found(self, mismatch: Mismatch | None) -> None:
        if mismatch is None:
            return
        if self._evidence and not self._mismatches:
            for name, resource in self._case.resources.items():
                if self._session.storages[name].readable:
                    self._buffers.setdefault(resource.name, self._read(name).copy())
        self._mismatches.append(mismatch)

    def _take(self, step: Step) -> None:
        match step:
            case Dispatch() | Draw():
                self._session.launch(step)
            case Clear():
                self._session.clear(step)
            case Write():
                self._session.write(step)
            case Copy():
                self._session.copy(step)
            case Capture():
                self._buffers[step.resource] = self._read(step.resource).copy()
            case _:
                assert not isinstance(step, Repeat)
                self._found(verify(step, self._plan.resources, self._read, self._evidence))

    def run(self, modules: Mapping[str, bytes]) -> Outcome:
        for step in _unrolled(self._case.steps):
            self._take(step)
            if len(self._mismatches) >= _MOST_MISMATCHES:
                break
        for resource, offset, end in self._session.overruns():
            name, where = resource.name, resource.where
            limit = f"it has {end}" if end == resource.size else f"its bound range ends at {end}"
            message = f"{where}: a shader wrote past the end of '{name}': at byte {offset}, and {limit}"
            self._found(Mismatch(where, name, message))
        alarms = {
            f"{program.pipeline.where}: {message}": None
            for program in self._plan.programs.values()
            for name, message in program.alarms.items()
            if self._read(name)[:4].any()
        }
        messages = [*alarms, *(mismatch.message for mismatch in self._mismatches)]
        status = Status.FAIL if messages else Status.PASS
        seconds = tuple(self._session.gpu_seconds)
        return Outcome(status, "\n".join(messages), tuple(self._mismatches), modules, self._buffers, seconds)


class Executor:
    """Owns a device, and runs one case at a time. A driver's crash takes the process with it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        if settings.validate_modules:
            find_validator()
        self._instance = Instance(settings)
        self._physical = self._instance.choose(settings.device)
        self.device: DeviceInfo = self._physical.info
        if self._physical.minor_version < 1:
            raise SetupError(f"{self.device.name} has Vulkan 1.0, and vkrunner needs 1.1: update its driver")
        self._devices: dict[frozenset[str], LogicalDevice] = {}

    def _device_with(self, extras: frozenset[str]) -> LogicalDevice:
        """A case gets just what it needs enabled, so that its result never depends on the one before."""
        device = self._devices.pop(extras, None) or LogicalDevice(
            self._physical, extras, self._settings.staging
        )
        if len(self._devices) >= _MOST_DEVICES:
            self._devices.pop(next(iter(self._devices))).close()
        self._devices[extras] = device
        return device

    def _run(self, case: Case, planner: Planner) -> Outcome:
        plan = planner.plan()
        Limits(self._physical, plan).check()
        uses = Usage(self._physical, plan).find()
        device = self._device_with(frozenset(planner.extras))
        with closing(VulkanSession(device, plan, uses, self._settings.timestamps)) as session:
            return _Walk(case, plan, session, self._settings.evidence).run(planner.modules)

    def run(self, case: Case) -> Outcome:
        """After an outcome of Crash, this process must run nothing more."""
        planner = Planner(case, self._physical, self._settings.validate_modules)
        try:
            outcome = self._run(case, planner)
        except tuple(_STATUSES) as error:
            outcome = Outcome(_STATUSES[type(error)], str(error), modules=planner.modules)
        finally:
            reported = dict.fromkeys(self._instance.layer_errors)
            self._instance.layer_errors.clear()
        if reported:
            lines = [f"the validation layer reports: {error}" for error in list(reported)[:_MOST_MISMATCHES]]
            status = outcome.status if outcome.status == Status.CRASH else Status.FAIL
            outcome = replace(outcome, status=status, message="\n".join([*lines, outcome.message]).strip())
        return outcome

    def close(self) -> None:
        while self._devices:
            self._devices.popitem()[1].close()
        self._instance.close()
