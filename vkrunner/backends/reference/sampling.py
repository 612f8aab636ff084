"""What a sampler does, by the chapter "Sampling" of Vulkan's specification."""

import itertools
import operator
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from spvasm.records import record
from vkrunner.backends.reference.intervals import DOUBLE
from vkrunner.backends.reference.values import any_uncertain, any_undefined, data_of
from vkrunner.backends.reference.views import ImageView
from vkrunner.data.values import Array
from vkrunner.model.resources import Sampler

# A sample is a row for each lane: four components, then how much of them came from undefined texels,
# and how much from texels that a driver may have otherwise.
UNDEFINED, UNCERTAIN = 4, 5
_SUBTEXEL = 1 / 16  # Vulkan promises four bits of a coordinate within a texel, and of a level of detail
_LINEAR = 1


def _mirror(n: Array) -> Array:
    return np.where(n >= 0, n, -1 - n)


# By VkSamplerAddressMode.
_WRAPS: list[Callable[[Array, int], Array]] = [
    lambda i, size: i % size,
    lambda i, size: size - 1 - _mirror(i % (2 * size) - size),
    lambda i, size: np.clip(i, 0, size - 1),
    lambda i, size: i,
    lambda i, size: np.minimum(_mirror(i), size - 1),
]
_BORDERS = [(0, 0, 0, 0), (0, 0, 0, 1), (1, 1, 1, 1)]  # by VkBorderColor, which has each twice
# By VkCompareOp.
_COMPARISONS: list[Callable[[Array, Array], Array]] = [
    lambda reference, depth: np.zeros_like(depth),
    *(operator.lt, operator.eq, operator.le, operator.gt, operator.ne, operator.ge),
    lambda reference, depth: np.ones_like(depth),
]
# For each face of a cube, the directions of its centre, of s and of t.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ],
    DOUBLE,
)


def cube_face(directions: Array) -> Array:
    """Where two axes are as long, z comes before y, and y before x."""
    axis = 2 - np.abs(directions[:, ::-1]).argmax(axis=1)
    face: Array = 2 * axis + (directions[np.arange(len(directions)), axis] < 0)
    return face


def on_face(face: Array, directions: Array) -> Array:
    """The coordinates s and t of each direction."""
    projected = np.einsum("nij,nj->ni", _FACES[face], directions)
    result: Array = 0.5 * projected[:, 1:] / projected[:, :1] + 0.5
    return result


@record(frozen=True)
class Lookup:
    """One sampling instruction's operands, with a row or an item for each lane."""

    view: ImageView
    sampler: Sampler
    coordinates: Array  # a column for each dimension
    layer: Array  # of a cube, the layer of its face
    lod: Array
    offset: Array  # in texels
    reference: Array | None = None  # for a depth comparison
    is_cube: bool = False
    nudge: tuple[float, ...] = (0.0,)  # in texels, for finding what less precise coordinates give

    def of_lanes(self, flags: Array) -> "Lookup":
        fields = ("coordinates", "layer", "lod", "offset", "reference")
        return replace(
            self, **{name: getattr(self, name)[flags] for name in fields if getattr(self, name) is not None}
        )

    def _texels(self, level: int, position: Array, layer: Array) -> Array:
        view, sizes = self.view, self.view.extent_of(level)
        is_border = np.zeros(len(position), bool)
        axes = [np.zeros(len(position), np.int64)] * 3
        for axis, column in enumerate(position.T):
            wrapped = column if self.is_cube else _WRAPS[self.sampler.address[axis]](column, sizes[axis])
            axes[axis] = np.clip(wrapped, 0, sizes[axis] - 1)
            is_border |= (axes[axis] != wrapped) & (not self.is_cube)
        indices = view.word_indices(view.texel_number(level, axes[0], axes[1], axes[2], layer))
        words = [view.levels[level].load(index, view.word) for index in indices]
        rows = np.empty((len(position), 6))
        rows[:, :4] = np.stack(view.decode([data_of(word) for word in words], DOUBLE, False), axis=1)
        rows[:, UNDEFINED], rows[:, UNCERTAIN] = any_undefined(words), any_uncertain(words)
        if is_border.any():
            # Only the channels that the format has are replaced.
            stored = [view.format.field(channel) is not None for channel in "rgba"]
            stored[0] = True
            rows[is_border] = [*np.where(stored, _BORDERS[self.sampler.border // 2], (0, 0, 0, 1)), 0, 0]
        if self.reference is not None:
            reference = np.clip(self.reference, 0, 1) if view.format.numeric == "UNORM" else self.reference
            rows[:, 0] = _COMPARISONS[self.sampler.compare or 0](reference, rows[:, 0].astype(np.float32))
        return rows

    def _cube_texels(self, level: int, position: Array) -> Array:
        """A texel beyond an edge lies on the next face, and one beyond a corner is the mean of three."""
        size = int(self.view.extent_of(level)[0])
        face, inside = self.layer % 6, np.clip(position, 0, size - 1)

        def folded(place: Array) -> Array:
            centre = np.column_stack([np.ones(len(place)), 2 * (place + 0.5) / size - 1])
            directions = np.einsum("ni,nij->nj", centre, _FACES[face])
            new_face = cube_face(directions)
            texel = np.floor(on_face(new_face, directions) * size).astype(np.int64)
            return self._texels(level, texel, self.layer - face + new_face)

        is_corner = (position != inside).all(axis=1, keepdims=True)
        if not is_corner.any():
            return folded(position)
        around = (
            inside,
            np.where([True, False], position, inside),
            np.where([False, True], position, inside),
        )
        return np.where(is_corner, sum(map(folded, around)) / 3, folded(position))

    def _footprint(self, level: int, is_linear: Array) -> tuple[Array, Array]:
        """The first texel that each lane reads, and how far it lies towards the next."""
        sizes = np.array(self.view.extent_of(level)[: self.coordinates.shape[1]])
        position = self.coordinates * (sizes if self.sampler.normalized else 1) + self.offset + self.nudge
        position = np.clip(np.nan_to_num(position), -(2.0**40), 2.0**40) - 0.5 * is_linear[:, None]
        first = np.floor(position)
        weights = (position - first) * is_linear[:, None]
        if self.is_cube:
            first = np.where(is_linear[:, None], first, np.clip(first, 0, sizes - 1))
        return first.astype(np.int64), weights

    def _read(self, level: int, position: Array) -> Array:
        return (
            self._cube_texels(level, position) if self.is_cube else self._texels(level, position, self.layer)
        )

    def _filtered(self, level: int, is_linear: Array) -> Array:
        first, fractions = self._footprint(level, is_linear)
        total = np.zeros((len(first), 6))
        for corner in itertools.product((0, 1), repeat=first.shape[1]):
            weight = np.where(corner, fractions, 1 - fractions).prod(axis=1, keepdims=True)
            if weight.any():
                total += np.where(weight > 0, weight * self._read(level, first + corner), 0)
        return total

    def sample(self) -> Array:
        sampler = self.sampler
        lod = np.clip(np.nan_to_num(self.lod), sampler.min_lod, sampler.max_lod) * sampler.normalized
        is_linear = np.where(lod <= 0, sampler.mag_filter, sampler.min_filter) == _LINEAR
        detail = np.clip(lod, 0, len(self.view.levels) - 1)
        if sampler.mipmap_mode != _LINEAR:
            detail = np.ceil(detail + 0.5) - 1
        total = np.zeros((len(lod), 6))
        for level in range(int(detail.min()), int(np.ceil(detail.max())) + 1):
            weight = 1 - np.abs(detail - level)
            if (used := weight > 0).any():
                total[used] += weight[used, None] * self.of_lanes(used)._filtered(level, is_linear[used])
        return total

    def gather(self, component: int, offsets: list[Array] | None) -> Array:
        """With `offsets`, each of the four texels is the first of a footprint of its own."""
        first, _ = self._footprint(0, np.ones(len(self.lod), bool))
        texels = np.stack(
            [self._read(0, first + step) for step in offsets or ((0, 1), (1, 1), (1, 0), (0, 0))]
        )
        return np.column_stack([*texels[:, :, component], *texels[:, :, UNDEFINED:].sum(axis=0).T])

    def extremes(self, look: Callable[["Lookup"], Array], lod_error: float) -> tuple[Array, Array]:
        """The least and greatest that `look` gives, with coordinates as coarse as Vulkan allows."""
        nudges = itertools.product((-_SUBTEXEL, _SUBTEXEL), repeat=self.coordinates.shape[1])
        lod_errors = (-lod_error - _SUBTEXEL, lod_error + _SUBTEXEL)
        # A level of detail of exactly 0 stays that, and so picks the magnification filter.
        lods = [self.lod + error * ((self.lod != 0) | (lod_error > 0)) for error in lod_errors]
        results = [look(replace(self, nudge=nudge, lod=lod)) for nudge in nudges for lod in lods]
        return np.min([look(self), *results], axis=0), np.max([look(self), *results], axis=0)
