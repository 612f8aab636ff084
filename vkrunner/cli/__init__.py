"""The `vkrunner` command."""

from vkrunner.cli.entry import main

__all__ = ["main"]
