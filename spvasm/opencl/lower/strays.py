"""Records that a kernel tried to store outside an object. `entry.py` passes that on to the host."""

from collections.abc import Collection

from spvasm.opencl.lower.code import Code, word
from spvasm.opencl.lower.regions import Region
from spvasm.opencl.types import UINT

_MOST_NAMES = 4  # in one message


class StrayStores:
    def __init__(self) -> None:
        self.variable = 0  # declared on first use: holds the number of a message, or 0
        self.messages: dict[str, int] = {}  # each with its number, from 1

    def note(self, code: Code, regions: Collection[Region], in_inner_array: bool) -> None:
        """Emit the code for a store that has missed. `regions` are those that its pointer may be in."""
        names = sorted(f"'{region.name[:80]}'" for region in regions)
        message = "the kernel wrote through a null or unset pointer"
        if names:
            listed = " or ".join(names[:_MOST_NAMES]) + (" or another object" * (len(names) > _MOST_NAMES))
            message = f"the kernel wrote outside {'an array in ' * in_inner_array}{listed}"
        if not self.variable:
            self.variable = code.module.variable("Private", code.types[UINT], code.id(word(0)), name="stray")
        number = self.messages.setdefault(message, len(self.messages) + 1)
        code.function.store(self.variable, code.id(word(number)))
