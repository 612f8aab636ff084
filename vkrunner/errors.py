"""The ways in which a case, or a whole run, ends early."""

import os
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1; 0 is unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class Error(Exception):
    """The base of every error that vkrunner raises."""

    def __init__(self, message: str, where: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


class CaseError(Error):
    """The case itself is broken: status Error."""


class Undefined(CaseError):
    """The reference has found undefined behaviour in a shader: status Error."""


class OutOfTime(Error):
    """The reference has reached the limit that it was given: status Timeout."""


class NotSupported(Error):
    """The device, or vkrunner, lacks something that the case needs: status NotSupported."""


class DriverError(Error):
    """The driver refused valid work: status Fail."""


class DeviceNotCreated(DriverError):
    """Creating the device failed, or the validation layer objected to it. This is never a flake."""


class DeviceLost(Error):
    """The device is gone and the process must not use it again: status Crash."""


class SetupError(Error):
    """No case can run, as when the loader is missing. One line that says what to do: exit status 2."""


def describe_unexpected(error: BaseException) -> str:
    """One line on an exception that nothing expected."""
    if isinstance(error, MemoryError):
        return "out of memory"
    place, trace = "", error.__traceback__
    while trace:
        place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
        trace = trace.tb_next
    return f"internal error{place}: {type(error).__name__}: {' '.join(str(error).split())[:500]}"
