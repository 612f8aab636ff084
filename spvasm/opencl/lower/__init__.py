"""A typed tree to a SPIR-V module."""

from collections.abc import Mapping, Sequence
from functools import partial

from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.interface import Kernel, lay_out
from spvasm.opencl.lower.alarm import watch_loops
from spvasm.opencl.lower.functions import KernelLowering
from spvasm.opencl.lower.resources import Hints, Resources, Shared
from spvasm.opencl.options import Options
from spvasm.opencl.parse import Unit
from spvasm.opencl.parse.cursor import error_at


def lower(
    unit: Unit,
    functions: Sequence[tree.Function],
    options: Options,
    version: tuple[int, int],
    alarms: bool,
    texels: Mapping[int, str],
) -> tuple[bytes, list[Kernel]]:
    error = partial(error_at, unit.source)
    numbers = {function: number for number, function in enumerate(unit.kernels.values())}
    sets = {each: unit.has_literal_samplers + options.distinct_sets * numbers[each] for each in functions}
    hints = Hints({(each.name, number): kind for each in functions for number, kind in texels.items()})
    while True:
        shared, kernels = Shared(version, hints), lay_out(sets, options, error)
        hints.changed = False
        entries = []
        for function, kernel in zip(functions, kernels, strict=True):
            lowering = KernelLowering(Resources(shared, kernel, function), function, unit.mentioned)
            try:
                with limits.room_to_nest():
                    entry = lowering.body()
            except Error as refusal:
                raise error(refusal.message, lowering.at) from None
            entries.append(watch_loops(lowering.resources, entry) if alarms and lowering.loops else entry)
            lowering.resources.finish()
        if not hints.changed:
            break
    module = shared.module
    widths = [type.bits for type in shared.types if type.is_float]
    for entry, kernel in zip(entries, kernels, strict=True):
        module.entry_point(entry, kernel.name, local_size=kernel.required_size)
        if kernel.size_is_specialized:
            module.workgroup_size()
        for bits in widths:
            module.extension("SPV_KHR_float_controls")
            module.capability("SignedZeroInfNanPreserve")
            module.execution_mode(entry, "SignedZeroInfNanPreserve", bits)
    return module.binary(), kernels
