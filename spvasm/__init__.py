"""SPIR-V and its compilers."""

from spvasm.errors import Error

__all__ = ["Error"]
