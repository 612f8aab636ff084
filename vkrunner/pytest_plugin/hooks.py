"""`pytest --vkrunner PATH`. Every pytest run imports this module, so it only declares the options."""

import pytest

from vkrunner import DEFAULT_TIMEOUT


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("vkrunner", "shader cases (vkrunner)").addoption
    add("--vkrunner", action="store_true", help="collect each case of the paths given as a test")
    add("--vkrunner-driver", metavar="DRIVER", help="lavapipe, swiftshader or an ICD's .json")
    add("--vkrunner-device", metavar="INDEX|NAME", help="see `vkrunner devices`")
    add("--vkrunner-timeout", metavar="SECONDS", type=float, default=DEFAULT_TIMEOUT, help="for each case")
    add("--vkrunner-target-env", metavar="ENV", help="for shaders that name none")
    add("--vkrunner-validation", action="store_true", help="run under the Khronos validation layer")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("vkrunner"):
        from vkrunner.pytest_plugin.cases import Cases

        config.pluginmanager.register(Cases(config), "vkrunner-cases")
