"""What a sampler does, by the chapter "Sampling" of Vulkan's specification."""

import itertools
import operator
from collections.abc import Callable, Iterator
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
_FARTHEST = 2.0**40  # in texels
_GATHERED = ((0, 1), (1, 1), (1, 0), (0, 0))  # from the first texel of a footprint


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
_CLAMP_TO_EDGE = 2
_BORDERS = [(0, 0, 0, 0), (0, 0, 0, 1), (1, 1, 1, 1)]  # by VkBorderColor, which has each twice
# By VkCompareOp.
_COMPARISONS: list[Callable[[Array, Array], Array]] = [
    lambda reference, depth: np.zeros_like(depth),
    operator.lt,
    operator.eq,
    operator.le,
    operator.gt,
    operator.ne,
    operator.ge,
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
    places: Array  # of the lanes, among those that are running
    coordinates: Array  # a column for each dimension
    layer: Array  # of a cube, the layer of its face
    lod: Array
    offset: Array  # in texels
    reference: Array | None = None  # for a depth comparison
    is_cube: bool = False
    nudge: tuple[float, ...] = (0.0,)  # in texels, for finding what less precise coordinates give
    observe: Callable[[int, Array, Array], None] | None = None  # gets the level, places and texels read

    def _of_lanes(self, flags: Array) -> "Lookup":
        if flags.all():
            return self
        return replace(
            self,
            places=self.places[flags],
            coordinates=self.coordinates[flags],
            layer=self.layer[flags],
            lod=self.lod[flags],
            offset=self.offset[flags],
            reference=None if self.reference is None else self.reference[flags],
        )

    def _wrapped(self, level: int, position: Array) -> tuple[list[Array], Array]:
        """The x, y and z of a texel inside the level, and whether the border stands in for it."""
        sizes = self.view.extent_of(level)
        axes = [np.zeros(len(position), np.int64)] * 3
        is_border = np.zeros(len(position), bool)
        for axis, column in enumerate(position.T):
            mode = _CLAMP_TO_EDGE if self.is_cube else self.sampler.address[axis]
            wrapped = _WRAPS[mode](column, sizes[axis])
            axes[axis] = np.clip(wrapped, 0, sizes[axis] - 1)
            is_border |= axes[axis] != wrapped
        return axes, is_border

    def _border(self) -> list[float]:
        """It replaces only the channels that the format has."""
        is_stored = [channel == "r" or self.view.format.field(channel) is not None for channel in "rgba"]
        return [*np.where(is_stored, _BORDERS[self.sampler.border // 2], (0, 0, 0, 1)), 0, 0]

    def _compared(self, reference: Array, depth: Array) -> Array:
        if self.view.format.numeric == "UNORM":
            reference = np.clip(reference, 0, 1)
        return _COMPARISONS[self.sampler.compare or 0](reference, depth.astype(np.float32))

    def _texels(self, level: int, position: Array, layer: Array) -> Array:
        view = self.view
        (x, y, z), is_border = self._wrapped(level, position)
        numbers = view.texel_number(level, x, y, z, layer)
        if self.observe:
            self.observe(level, self.places[~is_border], numbers[~is_border])
        words = [view.levels[level].load(index, view.word) for index in view.word_indices(numbers)]
        rows = np.empty((len(position), 6))
        rows[:, :4] = view.rows([data_of(word) for word in words])
        rows[:, UNDEFINED] = any_undefined(words)
        rows[:, UNCERTAIN] = any_uncertain(words)
        if is_border.any():
            rows[is_border] = self._border()
        if self.reference is not None:
            rows[:, 0] = self._compared(self.reference, rows[:, 0])
        return rows

    def _texels_over_edges(self, level: int, position: Array) -> Array:
        """A texel beyond the edge of a cube's face lies on the next face."""
        size, face = int(self.view.extent_of(level)[0]), self.layer % 6
        centre = np.column_stack([np.ones(len(position)), 2 * (position + 0.5) / size - 1])
        directions = np.einsum("ni,nij->nj", centre, _FACES[face])
        new_face = cube_face(directions)
        texel = np.floor(on_face(new_face, directions) * size).astype(np.int64)
        return self._texels(level, texel, self.layer - face + new_face)

    def _cube_texels(self, level: int, position: Array) -> Array:
        """A texel beyond a corner is the mean of the three that meet there."""
        rows = self._texels_over_edges(level, position)
        inside = np.clip(position, 0, self.view.extent_of(level)[0] - 1)
        is_corner = (position != inside).all(axis=1)
        if is_corner.any():
            corners = self._of_lanes(is_corner)
            (far_x, far_y), (x, y) = position[is_corner].T, inside[is_corner].T
            around = [np.column_stack(each) for each in ((x, y), (far_x, y), (x, far_y))]
            rows[is_corner] = np.mean([corners._texels_over_edges(level, each) for each in around], axis=0)
        return rows

    def _read(self, level: int, position: Array) -> Array:
        if self.is_cube:
            return self._cube_texels(level, position)
        return self._texels(level, position, self.layer)

    def scale(self, level: int) -> Array:
        """How many texels a unit of each coordinate is."""
        sizes = np.array(self.view.extent_of(level)[: self.coordinates.shape[1]])
        return sizes if self.sampler.normalized else np.ones_like(sizes)

    def _footprint(self, level: int, is_linear: Array) -> tuple[Array, Array]:
        """The first texel that each lane reads, and how far it lies towards the next."""
        is_linear = is_linear[:, None]
        position = self.coordinates * self.scale(level) + self.offset + self.nudge
        position = np.clip(np.nan_to_num(position), -_FARTHEST, _FARTHEST)
        position = np.where(is_linear, position - 0.5, position)
        first = np.floor(position)
        fractions = np.where(is_linear, position - first, 0.0)
        if self.is_cube:
            first = np.where(is_linear, first, np.clip(first, 0, self.scale(level) - 1))
        return first.astype(np.int64), fractions

    def _filtered(self, level: int, is_linear: Array) -> Array:
        first, fractions = self._footprint(level, is_linear)
        total = np.zeros((len(first), 6))
        for corner in itertools.product((0, 1), repeat=first.shape[1]):
            weight = np.where(corner, fractions, 1 - fractions).prod(axis=1)
            if (used := weight > 0).any():
                total[used] += weight[used, None] * self._of_lanes(used)._read(level, first[used] + corner)
        return total

    def _clamped_lod(self) -> Array:
        if not self.sampler.normalized:
            return np.zeros(len(self.lod))
        lod: Array = np.clip(np.nan_to_num(self.lod), self.sampler.min_lod, self.sampler.max_lod)
        return lod

    def levels(self) -> Array:
        """The level that each lane reads. A fraction mixes two."""
        level: Array = np.clip(self._clamped_lod(), 0, len(self.view.levels) - 1)
        return level if self.sampler.mipmap_mode == _LINEAR else np.ceil(level + 0.5) - 1

    def sample(self) -> Array:
        filters = np.where(self._clamped_lod() <= 0, self.sampler.mag_filter, self.sampler.min_filter)
        levels = self.levels()
        total = np.zeros((len(levels), 6))
        for level in range(int(levels.min()), int(np.ceil(levels.max())) + 1):
            weight = 1 - np.abs(levels - level)
            if (used := weight > 0).any():
                rows = self._of_lanes(used)._filtered(level, filters[used] == _LINEAR)
                total[used] += weight[used, None] * rows
        return total

    def gather(self, component: int, offsets: list[Array]) -> Array:
        """With `offsets`, each of the four texels is the first of a footprint of its own."""
        first, _ = self._footprint(0, is_linear=np.ones(len(self.lod), bool))
        texels = np.stack([self._read(0, first + step) for step in offsets or _GATHERED], axis=1)
        return np.hstack([texels[:, :, component], texels[:, :, UNDEFINED:].sum(axis=1)])

    def variations(self, look: Callable[["Lookup"], Array], lod_error: float) -> Iterator[Array]:
        """What `look` gives as it is, and with coordinates as coarse as Vulkan allows."""
        yield look(self)
        # A level of detail that is given as exactly 0 stays that, and so picks the magnification filter.
        error = np.where((self.lod == 0) & (lod_error == 0), 0.0, lod_error + _SUBTEXEL)
        for nudge in itertools.product((-_SUBTEXEL, _SUBTEXEL), repeat=self.coordinates.shape[1]):
            for lod in (self.lod - error, self.lod + error):
                yield look(replace(self, nudge=nudge, lod=lod))
