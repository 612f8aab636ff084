"""Completes a module: the entry point with its execution modes, and the alarms."""

from spvasm.emit import Function, workarounds
from spvasm.emit.bugs import Bug
from spvasm.emit.float_controls import declare_float_controls
from spvasm.tgsi.context import Context
from spvasm.tgsi.interface import Translation
from spvasm.tgsi.properties import execution_modes
from spvasm.tgsi.semantics import STAGES

_WIDEST_VECTOR = 8  # of lavapipe, in invocations
_STRAYED = (
    "the program wrote outside its local, private or global memory, a TEMP array or its bound resources"
)


def finish(context: Context, lockstep: bool) -> Translation:
    module, program = context.module, context.program
    if program.stage in ("TESS_CTRL", "GEOM"):  # the others write every output as they end
        context.ports.declare_outputs()
    main = _main(context)
    if context.is_compute:
        module.entry_point(main, local_size=context.block or (1, 1, 1))
    else:
        module.entry_point(main, model=STAGES[program.stage])
        for mode, operands in execution_modes(program):
            module.execution_mode(main, mode, *operands)
            if mode == "PostDepthCoverage":
                module.extension("SPV_KHR_post_depth_coverage")
    declare_float_controls(module, main, context.options.float_controls)
    bindings = context.resources.number()
    varyings = sorted(context.ports.varyings, key=lambda each: (each.register[0], each.location))
    parameters = tuple(context.parameters)
    return Translation(
        module.binary(), bindings, parameters, context.block, lockstep, program.stage, tuple(varyings)
    )


def _main(context: Context) -> Function:
    """The program's own code, or a function that calls it and then raises the alarms."""
    checks_loops = context.loops and context.has_alarms
    may_be_padded = context.is_compute and not (context.block and context.block[0] % _WIDEST_VECTOR == 0)
    padding_matters = bool(context.loops or context.usage.subgroups)
    avoids_padding = may_be_padded and padding_matters and context.module.avoids(Bug.PADDING_LANES)
    if not (checks_loops or context.strayed or avoids_padding):
        return context.body

    main = context.function = context.module.function()
    if avoids_padding:
        workarounds.call_unless_padding(main, context.body)
    else:
        main.call(context.body)
    if checks_loops:
        were_cut = workarounds.loops_were_cut(main, context.opaque_word())
        context.resources.alarm(were_cut, workarounds.LOOP_WAS_CUT)
    if context.strayed:
        context.resources.alarm(main.load(context.types["b"], context.strayed), _STRAYED)
    return main
