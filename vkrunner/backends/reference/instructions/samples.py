"""Instructions that sample an image or gather its texels."""

from collections.abc import Callable

import numpy as np

from spvasm.ir import Instruction
from vkrunner.backends.reference.context import Action, Context, Row
from vkrunner.backends.reference.instructions.images import (
    ImageInstruction,
    Operands,
    placing_operands,
    view_of,
)
from vkrunner.backends.reference.intervals import DOUBLE, SINGLE
from vkrunner.backends.reference.machine import Window
from vkrunner.backends.reference.sampling import UNCERTAIN, UNDEFINED, Lookup, cube_face, on_face
from vkrunner.backends.reference.values import (
    Data,
    Value,
    any_undefined,
    chosen_of,
    data_of,
    first_cause,
    high_of,
    low_of,
    marked,
    scalars,
    signed,
    with_marks,
)
from vkrunner.backends.reference.views import ImageView
from vkrunner.data.values import Array


class Sampling(ImageInstruction):
    def _columns(self, value: Value, end: Callable[[Value], Data] = data_of) -> Array:
        spread = self.machine.lanes.spread
        parts = [spread(end(each)) for each in scalars(value)]
        return np.stack([each if each.dtype.kind == "f" else signed(each) for each in parts], axis=1)

    def lookup(
        self, view: ImageView, sampler_window: Window, operands: Operands, end: Callable[[Value], Data]
    ) -> Lookup:
        """`end` picks each float's data, or one of its bounds."""
        sampler, is_cube, count = sampler_window.sampler, self.dim == "Cube", self.machine.lanes.count
        assert sampler is not None
        if max(sampler.min_filter, sampler.mag_filter, sampler.border // 3) > 1:
            raise self.context.unsupported(self.instruction, "cubic filters and custom border colours")
        given, used = self._columns(operands["Coordinate"], end).astype(DOUBLE), self.dimensions + is_cube
        divisor = given[:, used : used + 1] if "Proj" in self.instruction.op else np.ones((count, 1))
        coordinates, layer = given[:, :used] / divisor, np.zeros(count, np.int64)
        if self.is_arrayed:
            last = view.layers // (6 if is_cube else 1) - 1
            layer = np.clip(np.rint(np.nan_to_num(given[:, used])), 0, last).astype(np.int64)
        gradients = [
            self._columns(operands[name], end).astype(DOUBLE)
            for name in ("Grad", "Grad'")
            if name in operands
        ]
        if is_cube:
            face, step = cube_face(coordinates), 2.0**-20
            flat = on_face(face, coordinates)
            gradients = [(on_face(face, coordinates + step * each) - flat) / step for each in gradients]
            coordinates, layer = flat, 6 * layer + face
        lod = (
            self._columns(operands["Lod"], end)[:, 0].astype(DOUBLE) if "Lod" in operands else np.zeros(count)
        )
        if gradients:
            sizes = view.extent[: self.dimensions]
            lod = np.log2(np.maximum(*(np.linalg.norm(each * sizes, axis=1) for each in gradients)))
        if "MinLod" in operands:
            lod = np.maximum(lod, self._columns(operands["MinLod"], end)[:, 0])
        offset = np.zeros((count, 1), np.int64)
        for name in operands.keys() & {"Offset", "ConstOffset"}:
            offset = self._columns(operands[name])
        reference = None
        if "Dref" in operands:
            reference = (self._columns(operands["Dref"], end) / divisor)[:, 0].astype(SINGLE)
        return Lookup(view, sampler, coordinates, layer, lod, offset, reference, is_cube)

    def _look(self, operands: Operands) -> Callable[[Lookup], Array]:
        if "Gather" not in self.instruction.op:
            return Lookup.sample
        component = self.context.constant(self.ids["Component"]) if "Component" in self.ids else 0
        offsets = operands.get("ConstOffsets") or operands.get("Offsets")
        return lambda lookup: lookup.gather(component, offsets and [self._columns(each) for each in offsets])

    def run(self, window: Window, operands: Operands, sampler: Window) -> Value:
        view, look = view_of(window), self._look(operands)
        dtype, inputs = self.context.result_type(self.instruction).dtype, placing_operands(operands)
        self.machine.forbid(self.instruction, np.bool_(view.samples > 1), "it samples a multisampled image")
        rows = look(self.lookup(view, sampler, operands, data_of))
        components: tuple[Value, ...] = tuple(
            (rows[:, :4] if dtype.kind == "f" else rows[:, :4].astype(np.int64)).astype(dtype).T
        )
        chosen = None
        if self.machine.behaviour.bounds:
            components, chosen = self._bounded(components, view, sampler, operands)
        result = with_marks(self.shaped(components), any_undefined(inputs), first_cause(inputs), chosen)
        text = f"a texel of {window.region.name} that nothing has written"
        return self.machine.spoil(result, self.instruction, rows[:, UNDEFINED] > 0, text)

    def _bounded(
        self, components: tuple[Array, ...], view: ImageView, sampler: Window, operands: Operands
    ) -> tuple[tuple[Value, ...], Data]:
        # A driver may estimate the length of a gradient, which moves the level by up to a half.
        lod_error, look = 0.5 * ("Grad" in operands), self._look(operands)
        first, second = (self.lookup(view, sampler, operands, end) for end in (low_of, high_of))
        lows, highs = zip(first.extremes(look, lod_error), second.extremes(look, lod_error), strict=True)
        low, high = np.minimum(*lows), np.maximum(*highs)
        reach = np.abs(second.coordinates - first.coordinates) * (
            view.extent[: self.dimensions] if first.sampler.normalized else 1
        )
        chosen = (high[:, UNCERTAIN] + high[:, UNDEFINED] > 0) | ~(reach < 0.5).all(axis=1)
        for value in placing_operands(operands):
            chosen = chosen | chosen_of(value)
        dtype = components[0].dtype
        if dtype.kind != "f":
            return components, chosen | (low != high)[:, :4].any(axis=1)
        is_filtered = "Gather" not in self.instruction.op and (
            first.sampler.mag_filter or first.sampler.min_filter or first.sampler.mipmap_mode
        )
        error = view.reading_error(high[:, :4]) + bool(is_filtered) * view.filtering_error(
            np.maximum(-low, high)[:, :4]
        )
        ends = (low[:, :4] - error).astype(dtype).T, (high[:, :4] + error).astype(dtype).T
        return tuple(
            marked(data, low=a, high=b) for data, a, b in zip(components, *ends, strict=True)
        ), chosen


def _sample(*names: str) -> Row:
    def compile_sample(context: Context, instruction: Instruction) -> Action:
        sampling = Sampling(context, instruction, "Coordinate", *names)
        return sampling.action(sampling.run)

    return compile_sample


ROWS: dict[str, Row] = {
    "OpImageSampleExplicitLod": _sample(),
    "OpImageSampleProjExplicitLod": _sample(),
    "OpImageSampleDrefExplicitLod": _sample("Dref"),
    "OpImageSampleProjDrefExplicitLod": _sample("Dref"),
    "OpImageGather": _sample("Component"),
    "OpImageDrefGather": _sample("Dref"),
}
