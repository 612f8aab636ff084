"""From a program to a module: chooses the schedule, runs it, and adds the entry point."""

from itertools import chain

from spvasm.errors import Error
from spvasm.tgsi.context import Context
from spvasm.tgsi.direct import Direct
from spvasm.tgsi.entry_point import finish
from spvasm.tgsi.interface import Options, Translation
from spvasm.tgsi.lockstep import Lockstep
from spvasm.tgsi.parser import parse
from spvasm.tgsi.polling import polls
from spvasm.tgsi.program import Program
from spvasm.tgsi.structure import Routines
from spvasm.tgsi.usage import Usage


def translate(program: str | Program, options: Options | None = None) -> Translation:
    """Translate a program's text, or what `parse` made of it. Raises `spvasm.Error`."""
    if isinstance(program, str):
        program = parse(program)
    options = options or Options()
    is_compute = program.stage == "COMP"
    if not is_compute and (options.lockstep or options.block):
        raise Error(f"a {program.stage} program has neither a schedule nor a block")
    routines = Routines(program, options.entry)
    usage = Usage(list(chain.from_iterable(routines.bodies.values())))

    if options.lockstep or (is_compute and "BGNLOOP" in usage.opcodes):
        code = list(routines.inlined())
        if options.lockstep or polls(code, usage):
            usage.coherent |= usage.written
            context = Context(program, options, usage, has_subroutines=False)
            Lockstep(context, code).run()
            return finish(context, lockstep=True)

    context = Context(program, options, usage, has_subroutines=len(routines.bodies) > 1)
    Direct(context, routines).run()
    return finish(context, lockstep=False)
