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

# The modules that hold those names, the cheapest to import first.
_HOMES = ("errors", "model.outcome", "runner.result", "api.values", "api.device", "model.pipelines")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home in _HOMES if name in __all__ else ():
            if value := getattr(import_module(f"vkrunner.{home}"), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module 'vkrunner' has no attribute '{name}'")
