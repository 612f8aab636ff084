"""The pytest plugin, as its entry point names it."""

from vkrunner.pytest_plugin.hooks import pytest_addoption, pytest_configure, vkrunner_device

__all__ = ["pytest_addoption", "pytest_configure", "vkrunner_device"]
