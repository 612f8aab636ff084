"""What a module asks of the program that runs it. `spvasm.interface` has the records."""

from spvasm.reflection.reflector import reflect

__all__ = ["reflect"]
