"""What `execute` asks of a backend: a device to plan for, and a session in which one case runs."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from vkrunner.data.values import Bytes
from vkrunner.errors import NotSupported, SetupError
from vkrunner.model.outcome import Outcome
from vkrunner.model.plan import Offer, Plan
from vkrunner.model.resources import Resource
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.model.steps import Capture, Clear, Copy, Dispatch, Draw, Write

if TYPE_CHECKING:
    from vkrunner.model.executables import Executable


class Overrun(NamedTuple):
    """A shader wrote past the end of a resource, or of the range that was bound."""

    resource: Resource
    offset: int  # of the first byte that was written
    end: int  # of the range that it lies past


def choose_named(devices: list[DeviceInfo], wanted: str, whole_words: bool = False) -> DeviceInfo:
    """The first device with that index, or with that in its name.

    With `whole_words`, `subgroups of 1` is not `subgroups of 16`.
    """
    if wanted.isdecimal():
        matches = [device for device in devices if wanted == str(device.number)]
    else:
        text = rf"(?<!\w){re.escape(wanted)}(?!\w)" if whole_words else re.escape(wanted)
        matches = [device for device in devices if re.search(text, device.name, re.IGNORECASE)]
    if matches:
        return matches[0]
    names = ", ".join(f"{device.number} ({device.name})" for device in devices)
    raise SetupError(f"there is no device '{wanted}', only {names}")


class Session(ABC):
    """One run of one case. Each resource begins as `vkrunner.model.memory.fill_initial` leaves it."""

    # Whether it tells by itself when a shader uses unwritten memory, so that no second poison need show it.
    follows_unwritten = False

    @abstractmethod
    def launch(self, step: Dispatch | Draw, push: bytes) -> None:
        """`push` is the whole block of push constants, at the size that the modules declare."""

    @abstractmethod
    def clear(self, step: Clear) -> None: ...

    @abstractmethod
    def read(self, name: str) -> Bytes:
        """A resource's latest bytes. They are not a copy, and are good until the next step."""

    @abstractmethod
    def changed(self, name: str, start: int, stop: int) -> None:
        """The host has changed bytes in this range of what `read` gave it."""

    @abstractmethod
    def close(self) -> None: ...

    def write(self, step: Write) -> None:
        data = self.read(step.resource)
        step.content(data)
        self.changed(step.resource, 0, len(data))

    def copy(self, step: Copy) -> None:
        source = self.read(step.source)
        self.read(step.target)[: len(source)] = source
        self.changed(step.target, 0, len(source))

    def capture(self, step: Capture) -> Bytes:
        return self.read(step.resource).copy()

    def is_evidence(self, name: str) -> bool:
        """Whether a failure's report should hold this resource: it was used, and it can be read."""
        return True

    def overruns(self) -> Iterable[Overrun]:
        """Finish the work, and give each resource that was written out of bounds."""
        return ()

    def annotate(self, outcome: Outcome) -> Outcome:
        """Add what only this backend knows, such as the time that each launch took."""
        return outcome


class Backend(ABC):
    """Owns one device, and runs one case at a time."""

    info: DeviceInfo
    offer: Offer
    # Whether shaders must be compiled exactly as they are written, with none of their faults hidden.
    literal = False

    @abstractmethod
    def __init__(self, settings: Settings) -> None:
        """Raises SetupError if there is no such device."""

    @classmethod
    @abstractmethod
    def list_devices(cls, settings: Settings) -> list[DeviceInfo]: ...

    @abstractmethod
    def open(self, plan: Plan, enabled: frozenset[str], poison: int) -> Session:
        """Raises NotSupported for a plan beyond the device's limits.

        `enabled` is all that `offer.require` gave for this plan. `poison` is for `fill_initial`.
        """

    def executables(self, plan: Plan, enabled: frozenset[str]) -> tuple[Executable, ...]:
        """Compile the plan's pipelines once more, and tell what came of them. Nothing is run."""
        raise NotSupported("this backend compiles nothing")

    def take_complaints(self) -> list[str]:
        """What was found wrong with our use of the device since the last call. Each fails the case."""
        return []

    @abstractmethod
    def close(self) -> None: ...
