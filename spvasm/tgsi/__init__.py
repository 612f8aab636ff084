"""Mesa's TGSI to SPIR-V: every stage, as Mesa prints it now and in the dialect of 2012.

`parser` reads the text into a `Program`. `translator` walks its control flow, directly or in lockstep, and
hands every other instruction to its row of `opcodes`. docs/architecture.md says more.
"""

from spvasm.tgsi.interface import Binding, Options, Parameter, Surface, Translation, Varying
from spvasm.tgsi.parser import parse
from spvasm.tgsi.program import Program, Resource
from spvasm.tgsi.translator import translate

__all__ = [
    "Binding",
    "Options",
    "Parameter",
    "Program",
    "Resource",
    "Surface",
    "Translation",
    "Varying",
    "parse",
    "translate",
]
