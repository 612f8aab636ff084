"""An entry point that keeps lavapipe 22's loops from giving a wrong result in silence."""

from spvasm.emit import Function
from spvasm.opencl.interface import ALARM_ROUNDS
from spvasm.opencl.lower.code import Code, Value, word
from spvasm.opencl.lower.intrinsics import along
from spvasm.opencl.lower.resources import Resources
from spvasm.opencl.types import BOOL, UINT


def watch_loops(resources: Resources, body: Function) -> Function:
    """Run `body`, and then a short loop whose bound comes from memory, so that no driver can unroll it.

    lavapipe 22 gives an invocation 65535 rounds in all, and after that runs each loop once. It also pads a
    workgroup's rows to whole vectors, and the padding, whose loads give zero, can loop until none are left.
    """
    entry = resources.module.function()
    code, alarm = Code(entry, resources.shared.types), resources.alarm()
    # Word 1, but not by a constant: that load would be done once for all lanes, the padding too.
    index = code.convert(code.convert(along(code, resources, "get_num_groups", 0), BOOL), UINT)
    wanted = alarm.load(code, index, False)
    with entry.if_(code.convert(wanted, BOOL).id):
        entry.call(body)
        counter = entry.variable(code.types[UINT], code.id(word(0)))
        with entry.loop("DontUnroll") as loop:
            rounds = code.binary("+", Value(UINT, entry.load(code.types[UINT], counter)), word(1))
            entry.store(counter, rounds.id)
            loop.continuing()
            loop.repeat_if(code.binary("<", rounds, wanted).id)
        with entry.if_(code.binary("!=", rounds, word(ALARM_ROUNDS)).id):
            alarm.store(code, word(0), word(1), None, False)
    return entry
