"""Instructions that read, write and measure an image without a sampler."""

from functools import partial
from typing import NamedTuple

import numpy as np

from vkrunner.backends.reference import memory, robustness
from vkrunner.backends.reference.context import Action, Row, pure
from vkrunner.backends.reference.faults import escaped
from vkrunner.backends.reference.instructions.image_instruction import (
    ImageInstruction,
    Operands,
    image_row,
    placing_operands,
    view_of,
)
from vkrunner.backends.reference.machine import Window, address
from vkrunner.backends.reference.values import Data, Value, data_of, derived, moved, scalars, signed, where
from vkrunner.backends.reference.views import ImageView

_ZERO = np.int64(0)


class _Texels(NamedTuple):
    """The texel that each lane names."""

    number: Data
    is_outside: Data
    coordinates: list[Data]  # for a message


class _TexelInstruction(ImageInstruction):
    def find_texels(self, view: ImageView, operands: Operands, level: int = 0) -> _Texels:
        coordinates = self.integers(operands["Coordinate"])
        for name in operands.keys() & {"Offset", "ConstOffset"}:
            for axis, offset in enumerate(self.integers(operands[name])[: self.dimensions]):
                coordinates[axis] = coordinates[axis] + offset
        x, y, z = [*coordinates[: self.dimensions], _ZERO, _ZERO][:3]
        layer = coordinates[-1] if len(coordinates) > self.dimensions else _ZERO
        sample = _ZERO
        if "Sample" in operands:
            [sample] = self.integers(operands["Sample"])
        if view.samples > 1:
            coordinates.append(sample)
        is_outside: Data = np.False_
        limits = (*view.extent_of(level), view.layers, view.samples)
        for coordinate, limit in zip((x, y, z, layer, sample), limits, strict=True):
            is_outside = is_outside | (coordinate < 0) | (coordinate >= limit)
        return _Texels(view.texel_number(level, x, y, z, layer, sample), is_outside, coordinates)

    def outside_text(self, window: Window, texels: _Texels, level: int = 0) -> str:
        """It has a `{}` for each of the coordinates."""
        view = view_of(window)
        size = "x".join(str(each) for each in view.extent_of(level)[: self.dimensions])
        if view.layers > 1:
            size += f", {view.layers} layers"
        if view.samples > 1:
            size += f", {view.samples} samples"
        blanks = ", ".join("{}" for _ in texels.coordinates)
        return f"texel ({blanks}) is out of bounds for {escaped(window.region.name)} ({size})"

    def need_inside(self, window: Window, texels: _Texels, level: int = 0) -> None:
        if not robustness.is_robust(self.machine, window):
            text = self.outside_text(window, texels, level)
            self.machine.forbid(self.instruction, texels.is_outside, text, *texels.coordinates)

    def note_outside(self, window: Window, numbers: Data, writes: bool) -> Data:
        size = view_of(window).format.size
        return robustness.note_outside(self.machine, self.instruction, window, numbers * size, size, writes)


class _Read(_TexelInstruction):
    def run(self, windows: list[Window], operands: Operands) -> Value:
        [levels] = self.integers(operands.get("Lod", _ZERO))
        in_level = partial(self._read_level, windows[0], list(operands))
        return derived(self.machine.by_key(levels, in_level, *operands.values()), *placing_operands(operands))

    def _read_level(self, window: Window, names: list[str], level: int, *values: Value) -> Value:
        view = view_of(window)
        if not 0 <= level < len(view.levels):
            if not robustness.is_robust(self.machine, window):
                text = f"level {level} is out of bounds for an image view of {len(view.levels)}"
                self.machine.forbid(self.instruction, np.True_, text)
            return self._robust_texel(window, _ZERO)
        texels = self.find_texels(view, dict(zip(names, values, strict=True)), level)
        self.need_inside(window, texels, level)
        read = partial(self._read_texels, window, level)
        return self.machine.by_key(texels.is_outside, read, texels.number)

    def _read_texels(self, window: Window, level: int, is_outside: bool, numbers: Data) -> Value:
        machine, view = self.machine, view_of(window)
        if is_outside:
            return self._robust_texel(window, numbers)
        words = [
            memory.load_scalar(machine, self.site, window, view.levels[level], index, view.word)
            for index in view.word_indices(machine.lanes.spread(numbers))
        ]
        dtype = self.context.result_type(self.instruction).dtype
        return self.shaped(view.decode(words, dtype, machine.behaviour.bounds))

    def _robust_texel(self, window: Window, numbers: Data) -> Value:
        """The second version of robustness promises zeros outside, and 1 for a missing alpha."""
        view = view_of(window)
        number = self.context.result_type(self.instruction).dtype.type
        alpha = 0 if view.format.field("a") else 1
        texel = self.shaped((number(0), number(0), number(0), number(alpha)))
        return self.machine.chosen(texel, self.note_outside(window, numbers, writes=False))


class _Write(_TexelInstruction):
    def action(self) -> Action:
        self.context.note_write(self.image)
        return super().action()

    def run(self, windows: list[Window], operands: Operands) -> None:
        [window] = windows
        texels = self.find_texels(view_of(window), operands)
        if view_of(window).is_buffer:  # Vulkan discards a write outside an image, but this is a buffer
            self.need_inside(window, texels)
        for value in placing_operands(operands):
            self.machine.sway_by(self.instruction, value, windows)
        write = partial(self._write_texels, window)
        self.machine.by_key(texels.is_outside, write, texels.number, operands["Texel"])

    def _write_texels(self, window: Window, is_outside: bool, numbers: Data, texel: Value) -> None:
        if is_outside:
            self.note_outside(window, numbers, writes=True)
            return
        machine, view = self.machine, view_of(window)
        channels = len(view.format.channels)
        components = [moved(machine.lanes.spread, each) for each in scalars(texel)][:channels]
        if len(components) < channels:
            text = f"it writes {len(components)} components to texels of {channels}"
            machine.forbid(self.instruction, np.True_, text)
        for component in components:
            memory.check_stored(machine, self.instruction, window.region, component)
        words = view.encode(components, machine.behaviour.bounds)
        for index, word in zip(view.word_indices(machine.lanes.spread(numbers)), words, strict=True):
            memory.store_scalar(machine, self.site, window, view.levels[0], index, word)


class _TexelPointer(_TexelInstruction):
    def run(self, windows: list[Window], operands: Operands) -> Value:
        [window], machine = windows, self.machine
        view = view_of(window)
        texels = self.find_texels(view, operands)
        start = address(next(number for number, each in machine.windows.items() if each is window))
        pointer = start + where(texels.is_outside, window.size, texels.number * view.format.size)
        if not robustness.is_robust(machine, window):
            text = self.outside_text(window, texels)
            pointer = machine.spoil(pointer, self.instruction, texels.is_outside, text, *texels.coordinates)
        return derived(pointer, *placing_operands(operands))


class _QuerySize(ImageInstruction):
    def run(self, windows: list[Window], operands: Operands) -> Value:
        view, lod = view_of(windows[0]), operands.get("Lod", _ZERO)
        level = signed(data_of(lod)).astype(np.int64)
        sizes = view.extent_of(np.clip(level, 0, len(view.levels)))[: self.dimensions]
        if self.is_arrayed:
            sizes.append(np.int64(view.layers // 6 if self.is_cube else view.layers))
        dtype = self.context.result_type(self.instruction).dtype
        result = self.shaped(tuple(size.astype(dtype) for size in sizes))
        is_missing = (level < 0) | (level >= len(view.levels))
        text = "the size of level {}, which the image view lacks"
        return derived(self.machine.spoil(result, self.instruction, is_missing, text, level), lod)


class _QueryCount(ImageInstruction):
    def run(self, windows: list[Window], operands: Operands) -> Value:
        view = view_of(windows[0])
        count = len(view.levels) if self.instruction.op == "OpImageQueryLevels" else view.samples
        return self.context.result_type(self.instruction).dtype.type(count)


ROWS: dict[str, Row] = {
    "OpSampledImage": pure(lambda image, sampler: (image, sampler)),
    "OpImage": pure(lambda sampled_image: sampled_image[0]),
    "OpImageRead": image_row(_Read, "Coordinate"),
    "OpImageFetch": image_row(_Read, "Coordinate"),
    "OpImageWrite": image_row(_Write, "Coordinate", "Texel"),
    "OpImageTexelPointer": image_row(_TexelPointer, "Coordinate", "Sample"),
    "OpImageQuerySize": image_row(_QuerySize),
    "OpImageQuerySizeLod": image_row(_QuerySize, "Lod"),
    "OpImageQueryLevels": image_row(_QueryCount),
    "OpImageQuerySamples": image_row(_QueryCount),
}
