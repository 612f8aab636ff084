"""Records that a kernel tried to store outside an object. `entry.py` passes that on to the host."""

from collections.abc import Collection

from spvasm.opencl.lower.code import Code, word
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.types import UINT

_MOST_NAMES = 4  # in one message


def describe(regions: Collection[Region], in_inner_array: bool) -> str:
    """The object that an access is meant for, as a message names it."""
    names = sorted(f"'{region.name[:80]}'" for region in regions)
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES:] = ["another object"]
    return ("an array in " if in_inner_array else "") + " or ".join(names)


class StrayStores:
    def __init__(self) -> None:
        self.variable = 0  # declared on first use: holds the number of a message, or 0
        self.messages: dict[str, int] = {}  # each with its number, from 1

    def note(self, code: Code, regions: Collection[Region], in_inner_array: bool) -> None:
        """Emit the code for a store that has missed. `regions` are those that its pointer may be in."""
        message = "the kernel wrote through a null or unset pointer"
        if regions:
            message = f"the kernel wrote outside {describe(regions, in_inner_array)}"
        if not self.variable:
            self.variable = code.module.variable("Private", code.types[UINT], code.id(word(0)), name="stray")
        number = self.messages.setdefault(message, len(self.messages) + 1)
        code.function.store(self.variable, code.id(word(number)))
