"""Puts undefined behaviour into words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.lanes import Lanes
from vkrunner.backends.reference.values import (
    Data,
    Marked,
    Value,
    cause_of,
    data_of,
    first_lane,
    picked,
    some,
    with_marks,
)
from vkrunner.errors import Location, Undefined

_MOST_CAUSES = np.iinfo(np.uint16).max


class Cause(NamedTuple):
    """Where values became undefined. `text` has a `{}` for each operand."""

    instruction: Instruction | None
    text: str
    operands: Sequence[Data] = ()
    lanes: Lanes | None = None
    flags: Data = np.True_  # which of those lanes it happened to


def escaped(name: str) -> str:
    """For a user's name in a text that has a `{}` for each operand."""
    return name.replace("{", "{{").replace("}", "}}")


def _filled(text: str, operands: Sequence[Value], place: int) -> str:
    shown = [str(picked(data_of(operand), place)) for operand in operands]
    return text.format(*shown) if operands else text


class Faults:
    def __init__(self, locate: Callable[[Instruction], Location]) -> None:
        self.locate = locate
        self._causes = [Cause(None, "memory that nothing has written")]
        self._numbers: dict[tuple[int, str], int] = {}

    def error(self, instruction: Instruction, text: str, lanes: Lanes, place: int) -> Undefined:
        return Undefined(f"undefined behaviour in {lanes.describe(place)}: {text}", self.locate(instruction))

    def forbid(
        self, instruction: Instruction, lanes: Lanes, flags: Data, text: str, operands: Sequence[Value] = ()
    ) -> None:
        """Behaviour is undefined in each lane whose flag is set."""
        if some(flags):
            place = first_lane(flags)
            raise self.error(instruction, _filled(text, operands, place), lanes, place)

    def number(self, cause: Cause) -> np.uint16:
        """A cause as a mark. An instruction keeps only its latest, so a loop adds none."""
        key = (cause.instruction.position if cause.instruction else -1, cause.text)
        if key not in self._numbers:
            if len(self._causes) == _MOST_CAUSES:
                return np.uint16(0)
            self._numbers[key] = len(self._causes)
            self._causes.append(cause)
        self._causes[self._numbers[key]] = cause
        return np.uint16(self._numbers[key])

    def spoil(self, value: Value, cause: Cause) -> Value:
        """The value, undefined in the lanes that the cause happened to."""
        return with_marks(value, cause.flags, self.number(cause)) if some(cause.flags) else value

    def need_defined(self, instruction: Instruction, lanes: Lanes, value: Value, use: str) -> None:
        """An undefined value is harmless until it has this use, as in "a branch depends on"."""
        if type(value) is Marked and value.undefined is not None:
            place = first_lane(value.undefined)
            cause = self._causes[int(picked(cause_of(value), place))]
            raise self.error(instruction, f"{use} {self._explain(cause, lanes, place)}", lanes, place)

    def _explain(self, cause: Cause, lanes: Lanes, place: int) -> str:
        origin = 0
        if cause.lanes:
            flags = cause.lanes.spread(cause.flags)
            own = flags & (cause.lanes.index == lanes.index[place])
            origin = first_lane(own if some(own) else flags)
        text = _filled(cause.text, cause.operands, origin)
        return f"{text} ({self.locate(cause.instruction)})" if cause.instruction else text
