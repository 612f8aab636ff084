"""DebugPrintf, and the shader clock."""

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.values import SIGNED, Value, data_of, picked, scalars
from vkrunner.data.printf import Argument, format_message

MOST_MESSAGES = 10_000


def _print(context: Context, instruction: Instruction) -> Action:
    machine, values = context.machine, context.values
    format_id, *ids = instruction.operands
    format = context.definitions[format_id].string()

    def argument(id_: int, place: int) -> Argument:
        if context.definitions[id_].op == "OpString":
            return context.definitions[id_].string()
        kind = context.type_of(id_)
        scalar = kind.element or kind
        data = np.array([data_of(each) for each in scalars(picked(values[id_], place))])
        is_signed = scalar.kind == "Int" and scalar.operands[1]
        return data.view(SIGNED[data.itemsize]) if is_signed else data

    def print_all() -> None:
        log = machine.trace.log
        for place in range(min(machine.lanes.count, MOST_MESSAGES - len(log))):
            log.append(format_message(format, [argument(id_, place) for id_ in ids]))
        if len(log) == MOST_MESSAGES:
            log.append(f"(only the first {MOST_MESSAGES} messages are kept)\n")

    return print_all


def _read_clock(context: Context, instruction: Instruction) -> Action:
    """The reference's clock counts instructions."""
    machine, is_one_number = context.machine, context.result_type(instruction).is_scalar

    def read() -> Value:
        high, low = divmod(machine.trace.instructions, 1 << 32)
        time = np.uint64(machine.trace.instructions) if is_one_number else (np.uint32(low), np.uint32(high))
        return machine.chosen(time)

    return context.compute(instruction, read, [])


ROWS: dict[str, Row] = {"DebugPrintf": _print, "OpReadClockKHR": _read_clock}
