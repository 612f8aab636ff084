"""`pytest --vkrunner PATH`, and a fixture. Every pytest run imports this, so the rest is imported on use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from vkrunner.constants import DEFAULT_DIAGNOSIS_SECONDS, DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from vkrunner.api.device import Device


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("vkrunner", "shader cases (vkrunner)").addoption
    add("--vkrunner", action="store_true", help="collect each case of the paths given as a test")
    add("--vkrunner-driver", metavar="DRIVER", help="lavapipe, swiftshader, reference or an ICD's .json")
    add("--vkrunner-device", metavar="INDEX|NAME", help="see `vkrunner devices`")
    add("--vkrunner-timeout", metavar="SECONDS", type=float, default=DEFAULT_TIMEOUT, help="for each case")
    add("--vkrunner-target-env", metavar="ENV", help="for shaders that name none")
    add("--vkrunner-validation", action="store_true", help="run under the Khronos validation layer")
    add("--vkrunner-tool", action="append", default=[], metavar="NAME=PROGRAM", help="as in `vkrunner run`")
    add("--vkrunner-filter-modules", metavar="COMMAND", help="send every module through this command")
    text = "for the diagnosis of each failure; 0 makes none"
    add(
        "--vkrunner-diagnosis-seconds",
        metavar="SECONDS",
        type=float,
        default=DEFAULT_DIAGNOSIS_SECONDS,
        help=text,
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("vkrunner"):
        from vkrunner.pytest_plugin.cases import PLUGIN_NAME, Cases

        config.pluginmanager.register(Cases(config), PLUGIN_NAME)


@pytest.fixture(scope="session")
def vkrunner_device(pytestconfig: pytest.Config) -> Iterator[Device]:
    """A `vkrunner.Device` that follows --vkrunner-driver and the other --vkrunner-* options."""
    from vkrunner.pytest_plugin.device import device_for

    with device_for(pytestconfig.option) as device:
        yield device
