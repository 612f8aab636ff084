"""Lets `vkrunner` import each of its public names when it is first used."""

import sys
from importlib import import_module

# The modules that hold those names, the cheapest to import first.
_HOMES = ("errors", "model.outcome", "runner.result", "api.values", "api.device", "model.pipelines")


def load(name: str) -> object:
    package = sys.modules["vkrunner"]
    for home in _HOMES if name in package.__all__ else ():
        if value := getattr(import_module(f"vkrunner.{home}"), name, None):
            setattr(package, name, value)
            return value
    raise AttributeError(f"module 'vkrunner' has no attribute '{name}'")
