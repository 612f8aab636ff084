"""From a program to a module: chooses the schedule, runs it, and adds the entry point."""

from itertools import chain

from spvasm.errors import Error
from spvasm.tgsi.context import Context
from spvasm.tgsi.direct import Direct
from spvasm.tgsi.entry_point import finish
from spvasm.tgsi.interface import Options, Translation
from spvasm.tgsi.parser import parse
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

    if options.lockstep or (is_compute and "BGNLOOP" in usage.opcodes and _polls(routines, usage)):
        from spvasm.tgsi.lockstep import Lockstep

        usage.coherent |= usage.written
        context = Context(program, options, usage, has_subroutines=False)
        Lockstep(context, list(routines.inlined())).run()
        return finish(context, lockstep=True)

    context = Context(program, options, usage, has_subroutines=len(routines.bodies) > 1)
    Direct(context, routines).run()
    return finish(context, lockstep=False)


def _polls(routines: Routines, usage: Usage) -> bool:
    from spvasm.tgsi.polling import polls

    return polls(list(routines.inlined()), usage)
