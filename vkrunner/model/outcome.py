"""What running a case gives. The supervisor imports this, so it must not import NumPy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from spvasm.records import record
from vkrunner.errors import Location

if TYPE_CHECKING:
    from vkrunner.data.values import Array, Bytes
    from vkrunner.model.executables import Executable


class Status(StrEnum):
    PASS = "Pass"
    FAIL = "Fail"
    NOT_SUPPORTED = "NotSupported"
    ERROR = "Error"
    CRASH = "Crash"
    TIMEOUT = "Timeout"


class Fault(StrEnum):
    DRIVER = "driver"
    UNDEFINED = "undefined"
    EXPECTATION = "expectation"
    UNKNOWN = "unknown"


class Diagnosis(NamedTuple):
    """Whose fault a failure is, by the reference."""

    fault: Fault
    message: str

    def __str__(self) -> str:
        return f"Diagnosis ({self.fault}): {self.message}"


class Witness(NamedTuple):
    """The first values that failed an expectation, for a diagnosis to hold against what Vulkan allows."""

    step: int = 0  # how many steps were taken before the expectation
    numbers: tuple[int, ...] = ()  # among the values that it compares
    places: tuple[str, ...] = ()  # as in `Difference`
    got: tuple[int | float, ...] = ()


class Difference(NamedTuple):
    """One value that failed, as text for a report."""

    place: str  # `[12]`, or `(3, 4).r` in an image
    got: str
    expected: str


@record(frozen=True)
class Pictures:
    """The region of a failed image check, each of shape (height, width, 4) and type uint8."""

    expected: Array
    actual: Array
    difference: Array


@record(frozen=True)
class Mismatch:
    """An expectation that did not hold."""

    where: Location
    resource: str
    message: str  # complete: the line, how many values differ, and the first few
    differences: tuple[Difference, ...] = ()
    actual: Array | None = None  # the values that were compared
    expected: Array | None = None
    pictures: Pictures | None = None
    witness: Witness | None = None


class Latitude(NamedTuple):
    """What Vulkan lets a driver leave in a resource, by the reference."""

    # In the resource's layout, each float's least and greatest value. Where it is exact, they are equal.
    low: Bytes
    high: Bytes
    chosen: Array  # a bool for each byte: it is the driver's choice, or nothing wrote it


@record
class Trace:
    """What the reference met while it ran a case."""

    instructions: int = 0  # executed, counting one for all the invocations that run it together
    uses_subgroup_size: bool = False
    subgroup_size_may_vary: bool = False  # a driver may pick any that its device has
    has_rows: bool = False  # a workgroup has more than one
    uses_atomics: bool = False
    uses_addresses: bool = False  # a resource holds the device address of one
    waited: bool = False  # an invocation spun until another had run, which Vulkan need not let it
    swayed_at: Location | None = None  # here a branch or an address hangs on the driver's choice
    log: list[str] = field(default_factory=list)


@record(frozen=True)
class Outcome:
    status: Status
    message: str = ""
    mismatches: tuple[Mismatch, ...] = ()
    modules: Mapping[str, bytes] = field(default_factory=dict)  # SPIR-V, by a label
    # What the case captured; after a failure and under `Settings.evidence`, every resource.
    buffers: Mapping[str, Bytes] = field(default_factory=dict)
    tools: Mapping[str, str] = field(default_factory=dict)  # each that took part → its version and path
    log: tuple[str, ...] = ()  # what the shaders printed, a message each
    gpu_seconds: tuple[float, ...] = ()  # of each dispatch and draw, under `Settings.timestamps`
    no_device: bool = False  # it failed in creating the device, which no retry or list of flakes excuses
    digest: str = ""  # a checksum of the resources that were checked, under `Settings.digest`
    # Under `Settings.pipeline_info`, or after a failure under `Settings.evidence`.
    executables: tuple[Executable, ...] = ()
    # From the reference:
    undefined: bool = False  # the Error is undefined behaviour
    latitudes: Mapping[str, Latitude] = field(default_factory=dict)  # of captures, under `Behaviour.bounds`
    trace: Trace | None = None
