"""Image instructions. An image or a sampler is the address of its descriptor's window."""

from collections.abc import Callable
from functools import partial

import numpy as np

from spvasm import grammar
from spvasm.ir import Instruction
from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Action, Context, Row, enumerant_name, pure
from vkrunner.backends.reference.machine import WINDOW_SHIFT, Window, address
from vkrunner.backends.reference.values import (
    Data,
    Value,
    data_of,
    derived,
    moved,
    scalars,
    signed,
    where,
    with_marks,
)
from vkrunner.backends.reference.views import ImageView

_DIMENSIONS = {"1D": 1, "2D": 2, "3D": 3, "Cube": 2, "Buffer": 1}
_ZERO = np.int64(0)
Operands = dict[str, Value]  # an instruction's, by name: `Coordinate`, `Dref`, `Lod`...


class ImageInstruction:
    """An instruction whose first operand is an image. `names` are its further fixed operands."""

    def __init__(self, context: Context, instruction: Instruction, *names: str) -> None:
        self.context, self.instruction, self.machine = context, instruction, context.machine
        self.image, *rest = instruction.operands
        kind = context.type_of(self.image)
        if kind.kind != "Image":
            kind = context.types[kind.operands[-1]]  # of a sampled image, or of a pointer
        self.dim, self.is_arrayed = enumerant_name("Dim", kind.operands[1]), bool(kind.operands[3])
        self.dimensions = _DIMENSIONS[self.dim]
        self.ids = dict(zip(names, rest, strict=False))
        mask, *following = rest[len(names) :] or [0]
        flags = [each for bit, each in sorted(grammar.table("ImageOperands").by_value.items()) if mask & bit]
        for flag in flags:
            self.ids |= {flag.name + "'" * number: following.pop(0) for number in range(len(flag.operands))}
        self.flags = {flag.name for flag in flags}
        self.site = context.site(instruction, non_private="NonPrivateTexel" in self.flags)

    def action(self, function: Callable[..., Value]) -> Action:
        """`function` takes the image's window, the operands, and the sampler's window if there is one."""
        machine, instruction = self.machine, self.instruction

        def with_windows(windows: list[Window], handles: Value, *values: Value) -> Value:
            if not handles:
                return function(windows[0], dict(zip(self.ids, values, strict=True)), *windows[1:])
            numbers = machine.decisive(instruction, handles[0], "it uses a descriptor that is undefined:")
            return machine.by_key(
                numbers >> WINDOW_SHIFT,
                lambda number, *rest: with_windows([*windows, machine.windows[number]], *rest),
                handles[1:],
                *values,
            )

        def run(image: Value, *values: Value) -> Value:
            handles = tuple(scalars(image))
            result = with_windows([], handles, *values)
            if result is None:
                machine.sway_by(instruction, handles[0])
                return None
            return derived(result, *handles)

        return self.context.compute(instruction, run, [self.image, *self.ids.values()])

    def integers(self, value: Value) -> list[Data]:
        """Numbers that say where a texel lies."""
        use = "it addresses an image with an undefined value:"
        return [
            signed(self.machine.decisive(self.instruction, each, use)).astype(np.int64)
            for each in scalars(value)
        ]

    def texel(self, view: ImageView, operands: Operands, level: int) -> tuple[Data, Data, list[Data]]:
        """Each lane's texel number, whether it lies outside the image, and its coordinates."""
        given = self.integers(operands["Coordinate"])
        position = given[: self.dimensions]
        for name in operands.keys() & {"Offset", "ConstOffset"}:
            position = [a + b for a, b in zip(position, self.integers(operands[name]), strict=False)]
        has_layer = self.is_arrayed or self.dim == "Cube"
        layer = given[self.dimensions] if has_layer else _ZERO
        sample = self.integers(operands["Sample"])[0] if "Sample" in operands else _ZERO
        full = [*position, *[_ZERO] * (3 - self.dimensions), layer, sample]
        outside: Data = np.False_
        for coordinate, size in zip(full, (*view.extent_of(level), view.layers, view.samples), strict=True):
            outside = outside | (coordinate < 0) | (coordinate >= size)
        shown = position + [layer] * has_layer + [sample] * (view.samples > 1)
        return view.texel_number(level, *full), outside, shown

    def outside_text(self, window: Window, level: int, count: int) -> str:
        view = view_of(window)
        size = "x".join(str(each) for each in view.extent_of(level)[: self.dimensions])
        parts = [
            size,
            *[f"{view.layers} layers"] * (view.layers > 1),
            *[f"{view.samples} samples"] * (view.samples > 1),
        ]
        name = window.region.name.replace("{", "{{").replace("}", "}}")
        return f"texel ({', '.join(['{}'] * count)}) is out of bounds for {name} ({', '.join(parts)})"

    def shaped(self, components: tuple[Value, ...]) -> Value:
        kind = self.context.result_type(self.instruction)
        return components[0] if kind.is_scalar else components[: kind.length]


def view_of(window: Window) -> ImageView:
    assert window.view is not None
    return window.view


def placing_operands(operands: Operands) -> list[Value]:
    return list(scalars(tuple(value for name, value in operands.items() if name != "Texel")))


def _read(context: Context, instruction: Instruction) -> Action:
    image, machine = ImageInstruction(context, instruction, "Coordinate"), context.machine
    kind = context.result_type(instruction)

    def read_texels(window: Window, level: int, outside: bool, numbers: Data) -> Value:
        view = view_of(window)
        if outside:
            # Only robustness gets here. Its second version promises zeros, and 1 for a missing alpha.
            is_exact = ("robustBufferAccess2" if view.is_buffer else "robustImageAccess2") in machine.enabled
            zero, alpha = kind.dtype.type(0), kind.dtype.type(view.format.field("a") is None)
            return image.shaped(
                with_marks(
                    (zero, zero, zero, alpha), chosen=np.bool_(machine.behaviour.bounds and not is_exact)
                )
            )
        indices = view.word_indices(machine.lanes.spread(numbers))
        words = [
            memory.load_scalar(machine, image.site, window, view.levels[level], each, view.word)
            for each in indices
        ]
        return image.shaped(view.decode(words, kind.dtype, machine.behaviour.bounds))

    def read_level(window: Window, level: int, values: Value) -> Value:
        view, operands = view_of(window), dict(zip(image.ids, values, strict=True))
        is_robust = memory.is_robust(machine, window)
        if not 0 <= level < len(view.levels):
            text = f"level {level} is out of bounds for an image view of {len(view.levels)}"
            machine.forbid(instruction, np.bool_(not is_robust), text)
            return read_texels(window, level, True, _ZERO)
        numbers, outside, shown = image.texel(view, operands, level)
        if not is_robust:
            machine.forbid(instruction, outside, image.outside_text(window, level, len(shown)), *shown)
        return machine.by_key(outside, partial(read_texels, window, level), numbers)

    def read(window: Window, operands: Operands) -> Value:
        levels = image.integers(operands["Lod"])[0] if "Lod" in operands else _ZERO
        return derived(
            machine.by_key(levels, partial(read_level, window), tuple(operands.values())),
            *placing_operands(operands),
        )

    return image.action(read)


def _write(context: Context, instruction: Instruction) -> Action:
    image, machine = ImageInstruction(context, instruction, "Coordinate", "Texel"), context.machine
    context.note_write(image.image)

    def write_texels(window: Window, outside: bool, numbers: Data, texel: Value) -> None:
        if outside:
            return
        view, spread = view_of(window), machine.lanes.spread
        components = [moved(spread, each) for each in scalars(texel)][: len(view.format.channels)]
        text = f"it writes {len(components)} components to texels of {len(view.format.channels)}"
        machine.forbid(instruction, np.bool_(len(components) < len(view.format.channels)), text)
        for component in components:
            machine.decisive(instruction, component, f"it writes an undefined value to {window.region.name}:")
        words = view.encode(components, view.format.numeric == "SINT", machine.behaviour.bounds)
        for index, word in zip(view.word_indices(spread(numbers)), words, strict=True):
            memory.store_scalar(machine, image.site, window, view.levels[0], index, word)

    def write(window: Window, operands: Operands) -> None:
        numbers, outside, shown = image.texel(view_of(window), operands, 0)
        # Vulkan discards a write outside an image, but a texel buffer is a buffer.
        if view_of(window).is_buffer and not memory.is_robust(machine, window):
            machine.forbid(instruction, outside, image.outside_text(window, 0, len(shown)), *shown)
        for value in placing_operands(operands):
            machine.sway_by(instruction, value, [window])
        machine.by_key(outside, partial(write_texels, window), numbers, operands["Texel"])

    return image.action(write)


def _texel_pointer(context: Context, instruction: Instruction) -> Action:
    image, machine = ImageInstruction(context, instruction, "Coordinate", "Sample"), context.machine

    def point(window: Window, operands: Operands) -> Value:
        view = view_of(window)
        numbers, outside, shown = image.texel(view, operands, 0)
        start = address(next(number for number, each in machine.windows.items() if each is window))
        pointer = start + where(outside, window.size, numbers * view.format.size)
        if not memory.is_robust(machine, window):
            pointer = machine.spoil(
                pointer, instruction, outside, image.outside_text(window, 0, len(shown)), *shown
            )
        return derived(pointer, *placing_operands(operands))

    return image.action(point)


def _query(answer: Callable[[ImageView], int]) -> Row:
    def compile_query(context: Context, instruction: Instruction) -> Action:
        dtype = context.result_type(instruction).dtype
        return ImageInstruction(context, instruction).action(
            lambda window, _: dtype.type(answer(view_of(window)))
        )

    return compile_query


def _query_size(context: Context, instruction: Instruction) -> Action:
    image = ImageInstruction(context, instruction, *["Lod"] * instruction.op.endswith("Lod"))
    dtype = context.result_type(instruction).dtype

    def size(window: Window, operands: Operands) -> Value:
        view, lod = view_of(window), operands.get("Lod", _ZERO)
        level = signed(data_of(lod)).astype(np.int64)
        layers = np.int64(view.layers // (6 if image.dim == "Cube" else 1))
        sizes = view.extent_of(np.clip(level, 0, 63))[: image.dimensions] + [layers] * image.is_arrayed
        result = image.shaped(tuple(each.astype(dtype) for each in sizes))
        missing, text = (
            (level < 0) | (level >= len(view.levels)),
            "the size of level {}, which the image view lacks",
        )
        return derived(context.machine.spoil(result, instruction, missing, text, level), lod)

    return image.action(size)


ROWS: dict[str, Row] = {
    "OpSampledImage": pure(lambda image, sampler: (image, sampler)),
    "OpImage": pure(lambda sampled_image: sampled_image[0]),
    "OpImageRead": _read,
    "OpImageFetch": _read,
    "OpImageWrite": _write,
    "OpImageTexelPointer": _texel_pointer,
    "OpImageQuerySize": _query_size,
    "OpImageQuerySizeLod": _query_size,
    "OpImageQueryLevels": _query(lambda view: len(view.levels)),
    "OpImageQuerySamples": _query(lambda view: view.samples),
}
