"""What the kernels of one module have in common while they are lowered."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import NamedTuple

from spvasm.emit import FloatControls, Module
from spvasm.errors import Error
from spvasm.opencl import limits, tree
from spvasm.opencl.lower.code import TypeIds, Value
from spvasm.opencl.types import UINT
from spvasm.preprocess import Place
from spvasm.records import record


class Request(NamedTuple):
    """What kind of module is wanted."""

    version: tuple[int, int]
    # A kernel reports through `Kernel.alarm` if it stores outside an object, or if a loop is cut short.
    alarms: bool
    # For the reference: the module hides none of the kernel's faults, and has the source's line numbers.
    literal: bool
    float_controls: FloatControls
    # By parameter number, whether an image holds float, int or uint. This is needed for an image that the
    # kernel only measures.
    texels: Mapping[int, str]


@record
class Hints:
    """Facts that a declaration depends on, but that only its later uses reveal.

    When one is learnt too late, `changed` is set, and the module is lowered again. Each key starts with the
    kernel's name.
    """

    texels: dict[tuple[str, int], str] = field(default_factory=dict)  # as in `Request`
    element_sizes: dict[tuple[str, tree.Variable], int] = field(default_factory=dict)  # see `Region`
    changed: bool = False


class Shared:
    def __init__(self, request: Request, hints: Hints, place_of: Callable[[int], Place]) -> None:
        self.request = request
        self.hints = hints
        self.place_of = place_of  # from the index of a token
        self.module = Module(request.version, request.literal)
        self.types = TypeIds(self.module)
        self._uncounted = 0  # the part of `size` that the module's ids do not show
        self._specialized: dict[int, Value] = {}

    def size(self) -> int:
        """About how many instructions there are so far, with every call inlined."""
        return self.module.bound + self._uncounted

    def spend(self, amount: int = 0) -> None:
        """Count work that makes no ids toward `size`, and refuse a program that has passed the limit."""
        self._uncounted += amount
        if self.module.bound + self._uncounted > limits.INSTRUCTIONS:
            raise Error(
                f"with its calls inlined, the program has more than {limits.INSTRUCTIONS:,} instructions"
            )

    def specialized(self, spec_id: int, default: int) -> Value:
        if spec_id not in self._specialized:
            constant = self.module.spec_constant(self.types[UINT], default, spec_id)
            self._specialized[spec_id] = Value(UINT, constant)
        return self._specialized[spec_id]

    def constant_array(self, data: bytes | bytearray, element_size: int) -> int:
        """The bytes as an array of unsigned integers, with zeros to fill the last one."""
        whole = bytes(data) + bytes(-len(data) % element_size)
        return self.array_of(array({1: "B", 2: "H", 4: "I"}[element_size], whole), element_size)

    def array_of(self, values: Sequence[int | None], element_size: int) -> int:
        """A constant array of unsigned integers, in which None is undefined."""
        module, element = self.module, self.module.uint(8 * element_size)
        self.spend(len(values) // 4)
        type, distinct = module.array(element, len(values)), set(values)
        if distinct == {0}:
            return module.null(type)
        if distinct == {None}:
            return module.undefined(type)
        ids = {
            value: module.undefined(element) if value is None else module.constant_bits(element, value)
            for value in dict.fromkeys(values)
        }
        return module.composite(type, [ids[value] for value in values])
