"""What all image instructions share. An image or a sampler is the address of its descriptor's window."""

from collections.abc import Callable, Sequence

import numpy as np

from spvasm import grammar
from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row, enumerant_name
from vkrunner.backends.reference.machine import WINDOW_SHIFT, Window
from vkrunner.backends.reference.values import Data, Value, derived, scalars, signed
from vkrunner.backends.reference.views import ImageView

Operands = dict[str, Value]  # an instruction's, by name: `Coordinate`, `Dref`, `Lod`...

_DIMENSIONS = {"1D": 1, "2D": 2, "3D": 3, "Cube": 2, "Buffer": 1}
_OPERAND_NAMES = {"Grad": ("GradX", "GradY")}  # of the flags that have not just one, named like themselves


def _optional_operands(mask: int, ids: Sequence[int]) -> tuple[set[str], dict[str, int]]:
    """The flags of an ImageOperands mask, and the ids that follow it by their names."""
    flags = [flag for bit, flag in sorted(grammar.table("ImageOperands").by_value.items()) if mask & bit]
    names = [name for flag in flags if flag.operands for name in _OPERAND_NAMES.get(flag.name, [flag.name])]
    return {flag.name for flag in flags}, dict(zip(names, ids, strict=True))


def view_of(window: Window) -> ImageView:
    assert window.view is not None
    return window.view


def placing_operands(operands: Operands) -> list[Value]:
    """The scalars that decide which texels an instruction reaches."""
    return [each for name, value in operands.items() if name != "Texel" for each in scalars(value)]


class ImageInstruction:
    """An instruction whose first operand is an image. `names` are its further fixed operands."""

    def __init__(self, context: Context, instruction: Instruction, names: Sequence[str]) -> None:
        self.context, self.instruction, self.machine = context, instruction, context.machine
        self.image, *rest = instruction.operands
        kind = context.type_of(self.image)
        if kind.kind != "Image":
            kind = context.types[kind.operands[-1]]  # of a sampled image, or of a pointer
        _, dim, _, arrayed, *_ = kind.operands
        self.is_cube = enumerant_name("Dim", dim) == "Cube"
        self.dimensions = _DIMENSIONS[enumerant_name("Dim", dim)]
        self.is_arrayed = bool(arrayed)
        mask, *following = rest[len(names) :] or [0]
        flags, optional = _optional_operands(mask, following)
        self.ids = dict(zip(names, rest, strict=False)) | optional
        scope = self.ids.pop("MakeTexelAvailable", None) or self.ids.pop("MakeTexelVisible", None)
        self.site = context.site(instruction, "NonPrivateTexel" in flags, scope)

    def coordinate_count(self) -> int:
        """How many components of the coordinate count. It may have more, which may be undefined."""
        return self.dimensions + 1 if self.is_arrayed or self.is_cube else self.dimensions

    def run(self, windows: list[Window], operands: Operands) -> Value:
        """`windows` are the image's, and the sampler's if there is one."""
        raise NotImplementedError

    def action(self) -> Action:
        return self.context.compute(self.instruction, self._run_all, [self.image, *self.ids.values()])

    def _run_all(self, image: Value, *values: Value) -> Value:
        handles = tuple(scalars(image))
        result = self._run_by_descriptor([], handles, values)
        if result is None:
            self.machine.sway_by(self.instruction, handles[0])
            return None
        return derived(result, *handles)

    def _run_by_descriptor(self, windows: list[Window], handles: Value, values: Value) -> Value:
        """Lanes may have different descriptors. `handles` are those that have no window yet."""
        if not handles:
            operands = dict(zip(self.ids, values, strict=True))
            if "Coordinate" in operands:
                operands["Coordinate"] = tuple(scalars(operands["Coordinate"]))[: self.coordinate_count()]
            return self.run(windows, operands)

        def with_window(number: int, other_handles: Value, own_values: Value) -> Value:
            window = self.machine.windows[number]
            return self._run_by_descriptor([*windows, window], other_handles, own_values)

        use = "it uses a descriptor that is undefined:"
        addresses = self.machine.decisive(self.instruction, handles[0], use)
        return self.machine.by_key(addresses >> WINDOW_SHIFT, with_window, handles[1:], values)

    def need_defined(self, value: Value) -> list[Data]:
        use = "it addresses an image with an undefined value:"
        return [self.machine.decisive(self.instruction, each, use) for each in scalars(value)]

    def integers(self, value: Value) -> list[Data]:
        """Numbers that say where a texel lies."""
        return [signed(each).astype(np.int64) for each in self.need_defined(value)]

    def shaped(self, components: tuple[Value, ...]) -> Value:
        """As many of them as the result has."""
        kind = self.context.result_type(self.instruction)
        return components[0] if kind.is_scalar else components[: kind.length]


def image_row(kind: Callable[[Context, Instruction, tuple[str, ...]], ImageInstruction], *names: str) -> Row:
    return lambda context, instruction: kind(context, instruction, names).action()
