"""Lowers the chosen kernels of a program to one module."""

from collections.abc import Sequence
from functools import cache, partial

from spvasm.emit import Function, declare_float_controls
from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.interface import Kernel, lay_out
from spvasm.opencl.lower.entry import entry_point
from spvasm.opencl.lower.functions import KernelLowering
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.lower.shared import Hints, Request, Shared
from spvasm.opencl.options import Options
from spvasm.opencl.parse.cursor import error_at, token_offsets
from spvasm.opencl.parse.unit import Unit


def lower(
    unit: Unit, functions: Sequence[tree.Function], options: Options, request: Request
) -> tuple[bytes, list[Kernel]]:
    numbers = {function: number for number, function in enumerate(unit.kernels.values())}
    first_set = 1 if unit.has_literal_samplers else 0
    sets = {each: first_set + (numbers[each] if options.distinct_sets else 0) for each in functions}
    hints = Hints(
        {(each.name, number): kind for each in functions for number, kind in request.texels.items()}
    )
    offsets = token_offsets(unit.source) if request.literal else []
    place_of = cache(lambda token: unit.source.place(offsets[token]))
    while True:
        hints.changed = False
        shared = Shared(request, hints, place_of)
        kernels = lay_out(sets, options, request.alarms, partial(error_at, unit.source))
        entries = [_lower_kernel(unit, shared, *pair) for pair in zip(functions, kernels, strict=True)]
        if not hints.changed:
            break
    module = shared.module
    for (entry, interface), kernel in zip(entries, kernels, strict=True):
        module.entry_point(entry, kernel.name, local_size=kernel.required_size, interface=interface)
        if kernel.size_is_specialized:
            module.workgroup_size()
        declare_float_controls(module, entry, request.float_controls)
    return module.binary(), kernels


def _lower_kernel(
    unit: Unit, shared: Shared, function: tree.Function, kernel: Kernel
) -> tuple[Function, list[int]]:
    """The entry point, and the variables that it lists. Kernels share no variables but the built-ins."""
    module = shared.module
    earlier = len(module.interface)
    resources = Resources(shared, kernel, function)
    lowering = KernelLowering(resources, function, unit.mentioned)
    try:
        with limits.room_to_nest():
            body = lowering.body()
    except Error as error:
        raise error_at(unit.source, error.message, lowering.at) from None
    entry = entry_point(resources, body, has_loops=lowering.loops > 0)
    resources.finish()
    # WorkgroupSize is a constant, not a variable.
    built_ins = [each for name, each in module.builtins.items() if name != "WorkgroupSize"]
    return entry, list(dict.fromkeys([*built_ins, *module.interface[earlier:]]))
