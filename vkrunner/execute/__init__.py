"""Runs cases in this process: plans each, walks its steps on a device, and gives a verdict."""

from vkrunner.execute.executor import Executor, list_devices

__all__ = ["Executor", "list_devices"]
