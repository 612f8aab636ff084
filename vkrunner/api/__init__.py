"""The Python interface. See docs/python.md."""

from vkrunner.api.values import Output

__all__ = ["Output"]
