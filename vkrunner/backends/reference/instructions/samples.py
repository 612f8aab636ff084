"""Instructions that use a sampler. They turn their operands into a `Lookup`, which does the sampling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from vkrunner.backends.reference import memory
from vkrunner.backends.reference.context import Row
from vkrunner.backends.reference.instructions import derivatives
from vkrunner.backends.reference.instructions.image_instruction import (
    ImageInstruction,
    Operands,
    image_row,
    placing_operands,
    view_of,
)
from vkrunner.backends.reference.intervals import DOUBLE, SINGLE
from vkrunner.backends.reference.machine import Window
from vkrunner.backends.reference.sampling import UNCERTAIN, UNDEFINED, Lookup, cube_face, on_face
from vkrunner.backends.reference.values import (
    SIGNED,
    Data,
    Value,
    any_chosen,
    data_of,
    high_of,
    low_of,
    marked,
    scalars,
    with_marks,
)
from vkrunner.backends.reference.views import ImageView
from vkrunner.data.values import Array
from vkrunner.model.resources import Sampler

End = Callable[[Value], Data]  # picks each float's data, or one of its bounds

_LAST_FILTER, _LAST_BORDER = 1, 5  # of the core's VkFilter and VkBorderColor
_CUBE_STEP = 2.0**-20  # along a gradient, for finding its length on a face
_GRADIENT_ERROR = 0.5  # in levels: a driver may estimate the length of a gradient


def _gradient_on_face(face: Array, direction: Array, gradient: Array) -> Array:
    moved = on_face(face, direction + _CUBE_STEP * gradient)
    change: Array = (moved - on_face(face, direction)) / _CUBE_STEP
    return change


class _Sample(ImageInstruction):
    @property
    def _axes(self) -> int:
        """Of a position, or of a cube's direction."""
        return 3 if self.is_cube else self.dimensions

    @property
    def _is_projective(self) -> bool:
        return "Proj" in self.instruction.op

    @property
    def _has_implicit_lod(self) -> bool:
        return "Implicit" in self.instruction.op

    def coordinate_count(self) -> int:
        return self._axes + 1 if self.is_arrayed or self._is_projective else self._axes

    def _columns(self, value: Value, end: End = data_of) -> Array:
        """A row for each lane."""
        columns = np.column_stack([self.machine.lanes.spread(end(each)) for each in scalars(value)])
        return columns.astype(DOUBLE) if columns.dtype.kind == "f" else columns.view(SIGNED[columns.itemsize])

    def _gradients(self, operands: Operands, position: Array, end: End) -> list[Array]:
        if "GradX" in operands:
            return [self._columns(operands[name], end) for name in ("GradX", "GradY")]
        if not self._has_implicit_lod:
            return []
        left, right = derivatives.neighbours(self.machine, position, derivatives.X)
        top, bottom = derivatives.neighbours(self.machine, position, derivatives.Y)
        return [right - left, bottom - top]

    def _lod(self, view: ImageView, operands: Operands, gradients: list[Array], end: End) -> Array:
        lod = np.zeros(self.machine.lanes.count)
        if gradients:
            in_texels = [np.linalg.norm(each * view.extent[: self.dimensions], axis=1) for each in gradients]
            lod = np.log2(np.maximum(*in_texels))
        for name in operands.keys() & {"Lod", "Bias"}:
            lod = lod + self._columns(operands[name], end)[:, 0]
        if "MinLod" in operands:
            lod = np.maximum(lod, self._columns(operands["MinLod"], end)[:, 0])
        return lod

    def _layer(self, view: ImageView, given: Array) -> Array:
        if given.shape[1] == self._axes or self._is_projective:
            return np.zeros(len(given), np.int64)
        count = view.layers // 6 if self.is_cube else view.layers
        layer: Array = np.clip(np.rint(np.nan_to_num(given[:, -1])), 0, count - 1).astype(np.int64)
        return layer

    def _lookup(self, view: ImageView, sampler: Sampler, operands: Operands, end: End = data_of) -> Lookup:
        given = self._columns(operands["Coordinate"], end).astype(DOUBLE)
        divisor = given[:, -1:] if self._is_projective else 1.0
        position = given[:, : self._axes] / divisor
        layer = self._layer(view, given)
        gradients = self._gradients(operands, position, end)
        if self.is_cube:
            face = cube_face(position)
            gradients = [_gradient_on_face(face, position, each) for each in gradients]
            position = on_face(face, position)
            layer = 6 * layer + face
        offset = np.zeros((len(given), 1), np.int64)
        for name in operands.keys() & {"Offset", "ConstOffset"}:
            offset = self._columns(operands[name])
        reference = None
        if "Dref" in operands:
            reference = (self._columns(operands["Dref"], end) / divisor)[:, 0].astype(SINGLE)
        lod = self._lod(view, operands, gradients, end)
        places = np.arange(len(given))
        return Lookup(view, sampler, places, position, layer, lod, offset, reference, self.is_cube)

    def _look(self, operands: Operands, lookup: Lookup) -> Array:
        return lookup.sample()

    def _is_filtered(self, sampler: Sampler) -> bool:
        return bool(sampler.mag_filter or sampler.min_filter or sampler.mipmap_mode)

    def _checked(self, windows: list[Window], operands: Operands) -> tuple[ImageView, Sampler]:
        view, sampler = view_of(windows[0]), windows[1].sampler
        assert sampler is not None
        if max(sampler.min_filter, sampler.mag_filter) > _LAST_FILTER or sampler.border > _LAST_BORDER:
            raise self.context.unsupported(self.instruction, "cubic filters and custom border colours")
        self.machine.forbid(self.instruction, np.bool_(view.samples > 1), "it samples a multisampled image")
        self.need_defined(tuple(operands.values()))
        return view, sampler

    def _observe(self, window: Window, level: int, places: Array, numbers: Array) -> None:
        """The lanes at these places read these texels, which the dispatch may also write."""
        machine, view = self.machine, view_of(window)
        region, lanes = view.levels[level], machine.lanes.subset(places)
        if len(places) and memory.may_race(machine, region):
            for index in view.word_indices(numbers):
                size = view.word.itemsize
                touch = memory.plain_touch(self.site, window, region, lanes, index, size, writes=False)
                machine.races.observe(touch)

    def _spoiled_by_quads(self, result: Value) -> Value:
        if not self._has_implicit_lod:
            return result
        text = "a level of detail from a quad that is not all active"
        return self.machine.spoil(result, self.instruction, ~derivatives.is_in_whole_quad(self.machine), text)

    def run(self, windows: list[Window], operands: Operands) -> Value:
        view, sampler = self._checked(windows, operands)
        lookup = self._lookup(view, sampler, operands)
        if any(level.writable for level in view.levels):
            lookup = replace(lookup, observe=partial(self._observe, windows[0]))
        rows = self._look(operands, lookup)
        dtype = self.context.result_type(self.instruction).dtype
        numbers = rows[:, :4] if dtype.kind == "f" else rows[:, :4].astype(np.int64)
        components = tuple(numbers.astype(dtype).T)
        if self.machine.behaviour.bounds:
            components = self._bounded(components, view, sampler, operands)
        text = f"a texel of {windows[0].region.name} that nothing has written"
        result = self.machine.spoil(self.shaped(components), self.instruction, rows[:, UNDEFINED] > 0, text)
        return self._spoiled_by_quads(result)

    def _has_open_lod(self, view: ImageView, sampler: Sampler, lod: Array) -> Data:
        """Whether a quad's two pairs, of which a driver may take either, give different levels of detail."""
        matters = len(view.levels) > 1 or sampler.min_filter != sampler.mag_filter
        if not (self._has_implicit_lod and matters):
            return np.False_
        lod = np.clip(lod, -1, len(view.levels))
        pairs = [derivatives.neighbours(self.machine, lod, derivatives.X, across) for across in (False, True)]
        return np.ptp([each for pair in pairs for each in pair], axis=0) > 2.0**-8

    def _bounded(self, components: Value, view: ImageView, sampler: Sampler, operands: Operands) -> Value:
        look = partial(self._look, operands)
        lod_error = _GRADIENT_ERROR if "GradX" in operands or self._has_implicit_lod else 0.0
        lowest, highest = (self._lookup(view, sampler, operands, end) for end in (low_of, high_of))
        results = [*lowest.variations(look, lod_error), *highest.variations(look, lod_error)]
        low, high = np.min(results, axis=0), np.max(results, axis=0)

        # Between coordinates that are half a texel apart, there may be texels that neither end shows.
        texels_apart = np.abs(highest.coordinates - lowest.coordinates) * lowest.scale(0)
        chosen = ~(texels_apart < 0.5).all(axis=1) | self._has_open_lod(view, sampler, lowest.lod)
        chosen |= (high[:, UNCERTAIN] > 0) | (high[:, UNDEFINED] > 0)
        chosen |= any_chosen(placing_operands(operands))

        low, high, dtype = low[:, :4], high[:, :4], components[0].dtype
        if dtype.kind != "f":
            return with_marks(components, chosen=chosen | (low != high).any(axis=1))
        error = view.reading_error(high)
        if self._is_filtered(sampler):
            error = error + view.filtering_error(np.maximum(-low, high))
        ends = zip(components, (low - error).astype(dtype).T, (high + error).astype(dtype).T, strict=True)
        return tuple(marked(data, chosen=chosen, low=least, high=most) for data, least, most in ends)


class _Gather(_Sample):
    def _look(self, operands: Operands, lookup: Lookup) -> Array:
        component = self.context.constant(self.ids["Component"]) if "Component" in self.ids else 0
        offsets = operands.get("ConstOffsets") or operands.get("Offsets") or ()
        return lookup.gather(component, [self._columns(each) for each in offsets])

    def _is_filtered(self, sampler: Sampler) -> bool:
        return False


class _QueryLod(_Sample):
    @property
    def _has_implicit_lod(self) -> bool:
        return True

    def coordinate_count(self) -> int:
        return self._axes

    def run(self, windows: list[Window], operands: Operands) -> Value:
        view, sampler = self._checked(windows, operands)
        lookup = self._lookup(view, sampler, operands)
        dtype = self.context.result_type(self.instruction).dtype
        result = (lookup.levels().astype(dtype), lookup.lod.astype(dtype))
        return self._spoiled_by_quads(self.machine.chosen(result))


ROWS: dict[str, Row] = {
    "OpImageSampleExplicitLod": image_row(_Sample, "Coordinate"),
    "OpImageSampleImplicitLod": image_row(_Sample, "Coordinate"),
    "OpImageSampleProjExplicitLod": image_row(_Sample, "Coordinate"),
    "OpImageSampleProjImplicitLod": image_row(_Sample, "Coordinate"),
    "OpImageSampleDrefExplicitLod": image_row(_Sample, "Coordinate", "Dref"),
    "OpImageSampleDrefImplicitLod": image_row(_Sample, "Coordinate", "Dref"),
    "OpImageSampleProjDrefExplicitLod": image_row(_Sample, "Coordinate", "Dref"),
    "OpImageSampleProjDrefImplicitLod": image_row(_Sample, "Coordinate", "Dref"),
    "OpImageGather": image_row(_Gather, "Coordinate", "Component"),
    "OpImageDrefGather": image_row(_Gather, "Coordinate", "Dref"),
    "OpImageQueryLod": image_row(_QueryLod, "Coordinate"),
}
