"""What a rule can find in a module, whatever the device. `rules` holds each finding against the device."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vkrunner.planning.requirements import Need


class Invalid(NamedTuple):
    """No device may be given this: the case is an Error."""

    message: str
    position: int | None = None  # of the instruction
    is_script_habit: bool = False  # scripts of the Vulkan CTS do it, so a lenient case may


class Limited(NamedTuple):
    """The case is NotSupported unless a property of the device allows this."""

    what: str
    limit: str  # a key of `Offer.shader_limits`
    allows: Callable[[float], bool]
    position: int | None = None


class ListedMatrix(NamedTuple):
    """The case is NotSupported unless a `MatrixShape` of the device has all fields of one alternative."""

    what: str
    alternatives: Sequence[Mapping[str, object]]
    position: int


Finding = Need | Invalid | Limited | ListedMatrix
Findings = Iterator[Finding]


def at_most(what: str, value: float, limit: str, position: int | None = None) -> Limited:
    return Limited(f"{what} is {value}", limit, lambda most: value <= most, position)


def at_least(what: str, value: float, limit: str, position: int | None = None) -> Limited:
    return Limited(f"{what} is {value}", limit, lambda least: value >= least, position)
