"""`vkrunner new`: a first case for a bare shader. A module for each kind of language reads its interface."""

from vkrunner.authoring.new.case import new_case

__all__ = ["new_case"]
