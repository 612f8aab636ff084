"""The buffer into which shaders print on a driver. `planning/printing.py` writes the code that fills it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vkrunner.data.values import Bytes

RESOURCE = "<log>"
CAPACITY = 1 << 18  # words in which a message may start
MOST_MESSAGE_WORDS = 1 << 10
# The counter, the messages, the end of the last of them, and a place for those that do not fit.
SIZE = 4 * (1 + CAPACITY + 2 * MOST_MESSAGE_WORDS)
CUT_OFF = f"(the log is full at {4 * CAPACITY >> 20} MiB: later messages are lost)"


class PrintedValue(NamedTuple):
    """A scalar or vector. A component takes one word, or two if it has 64 bits."""

    dtype: str  # NumPy's name, or `narrow float` for one that is stored as a float32
    components: int


class PrintFormat(NamedTuple):
    text: str
    arguments: tuple[PrintedValue | str, ...]  # a string is a constant, and takes no words


def read_log(data: Bytes, formats: Sequence[PrintFormat]) -> tuple[str, ...]:
    from vkrunner.data.printf import Argument, format_message

    taken, words = int(data.view(np.uint32)[0]), data.view(np.uint32)[1:]
    messages: list[str] = []
    place = 0
    while place < min(taken, CAPACITY):
        if words[place] >= len(formats):
            return (*messages, "(the rest of the log is damaged)")
        format, place = formats[words[place]], place + 1
        arguments: list[Argument] = []
        for argument in format.arguments:
            if isinstance(argument, str):
                arguments.append(argument)
                continue
            dtype = np.dtype(argument.dtype.replace("narrow float", "float32"))
            end = place + argument.components * (2 if dtype.itemsize == 8 else 1)
            stored, place = words[place:end], end
            arguments.append(stored.view(dtype) if dtype.itemsize >= 4 else stored.astype(dtype))
        messages.append(format_message(format.text, arguments))
    return (*messages, CUT_OFF) if taken >= CAPACITY else tuple(messages)
