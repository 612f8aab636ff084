"""Python's arithmetic, evaluated on whole arrays from a checked syntax tree."""

from vkrunner.data.expressions.compiler import Expression, Names, Variable, compile_expression, constant
from vkrunner.data.expressions.lanes import Lanes

__all__ = ["Expression", "Lanes", "Names", "Variable", "compile_expression", "constant"]
