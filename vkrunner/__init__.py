"""Runs shader test cases through Vulkan. See docs/python.md.

pytest imports this package in every project, so its names are imported only when they are used.
"""

from typing import TYPE_CHECKING

from vkrunner.constants import VERSION

if TYPE_CHECKING:
    from vkrunner.api.device import Device, dispatch, run
    from vkrunner.api.values import Output, Results
    from vkrunner.errors import CaseError, DeviceLost, DriverError, Error, NotSupported, SetupError
    from vkrunner.model.outcome import Diagnosis, Fault, Status
    from vkrunner.model.pipelines import LocalMemory
    from vkrunner.runner.result import Result, Verdict
else:
    from vkrunner.exports import load as __getattr__  # noqa: F401

__version__ = VERSION
__all__ = [
    "CaseError",
    "Device",
    "DeviceLost",
    "Diagnosis",
    "DriverError",
    "Error",
    "Fault",
    "LocalMemory",
    "NotSupported",
    "Output",
    "Result",
    "Results",
    "SetupError",
    "Status",
    "Verdict",
    "dispatch",
    "run",
]
