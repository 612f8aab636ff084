"""Mesa's TGSI compute programs to SPIR-V: the dialect of 2012, and the one that Mesa prints now."""

from spvasm.tgsi.context import Context
from spvasm.tgsi.direct import Direct
from spvasm.tgsi.interface import Binding, Options, Parameter, Surface, Translation
from spvasm.tgsi.lockstep import Lockstep
from spvasm.tgsi.parser import parse
from spvasm.tgsi.polling import polls
from spvasm.tgsi.program import Program, Resource
from spvasm.tgsi.resources import Usage
from spvasm.tgsi.structure import Routines

__all__ = [
    "Binding",
    "Options",
    "Parameter",
    "Program",
    "Resource",
    "Surface",
    "Translation",
    "parse",
    "translate",
]


def translate(program: str | Program, options: Options | None = None) -> Translation:
    """Translate a program's text, or what `parse` made of it. Raises `spvasm.Error`."""
    if isinstance(program, str):
        program = parse(program)
    options = options or Options()
    routines = Routines(program, options.entry)
    usage = Usage(instruction for body in routines.bodies.values() for instruction in body)
    if options.lockstep or ("BGNLOOP" in usage.names and polls(list(routines.inlined()), usage)):
        usage.coherent |= usage.written
        context = Context(program, options, usage, private_registers=False)
        Lockstep(context, list(routines.inlined())).run()
        return context.finish(lockstep=True)
    context = Context(program, options, usage, private_registers=len(routines.bodies) > 1)
    Direct(context, routines).run()
    return context.finish(lockstep=False)
