"""Images as a descriptor shows them, and the conversions between their texels and a shader's values."""

import math
from functools import cached_property

import numpy as np

from spvasm.records import record
from vkrunner.backends.reference.intervals import DOUBLE, HALF, SINGLE, ulp
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.values import (
    UNSIGNED,
    Data,
    DType,
    Value,
    data_of,
    derived,
    high_of,
    low_of,
    marked,
    passed_on,
    signed,
)
from vkrunner.data.formats import Format
from vkrunner.data.values import Array

_STEEPEST_SRGB = 2.3  # the slope of the linear value over the encoded one, at 1


@record(frozen=True)
class ImageView:
    format: Format
    levels: list[Region]  # texel after texel along samples, x, y, z and layers
    extent: tuple[int, int, int]  # of its first level
    layers: int = 1
    samples: int = 1
    is_buffer: bool = False
    start: int = 0  # the byte at which a texel buffer's range begins

    def extent_of(self, level: Data) -> list[Data]:
        return [np.maximum(np.int64(size) >> level, 1) for size in self.extent]

    def texel_number(self, level: int, x: Data, y: Data, z: Data, layer: Data, sample: Data = 0) -> Data:
        width, height, depth = self.extent_of(level)
        return (((layer * depth + z) * height + y) * width + x) * self.samples + sample

    @cached_property
    def word(self) -> DType:
        """Texels are loaded and stored as whole words of this type."""
        return UNSIGNED[math.gcd(self.format.size, self.start, 8)]

    def word_indices(self, texel_number: Data) -> list[Data]:
        count, first = self.format.size // self.word.itemsize, self.start // self.word.itemsize
        return [texel_number * count + (first + part) for part in range(count)]

    def rows(self, words: list[Data]) -> Array:
        """The four components of each lane's texel, from its words."""
        columns = np.broadcast_arrays(*map(np.atleast_1d, words))
        data = np.stack(columns, axis=1).view(np.uint8).reshape(-1)
        if self.format.has_depth:
            return self.format.decode(data, "dgba")
        return self.format.decode(data, "sgba" if self.format.has_stencil else "rgba")

    def decode(self, words: list[Value], dtype: DType, bounds: bool) -> tuple[Value, ...]:
        """The four components that a shader reads from a texel's words, which must be arrays."""
        rows = self.rows([data_of(word) for word in words])
        components = tuple(rows.astype(dtype).T)
        if dtype.kind != "f" or not bounds:
            result: tuple[Value, ...] = derived(components, *words)
            return result
        error = self.reading_error(rows)
        low = np.minimum(self.rows([low_of(word) for word in words]) - error, rows).astype(dtype)
        high = np.maximum(self.rows([high_of(word) for word in words]) + error, rows).astype(dtype)
        ends = zip(components, low.T, high.T, strict=True)
        return tuple(passed_on(marked(data, low=least, high=most), words) for data, least, most in ends)

    def reading_error(self, rows: Array) -> Data:
        """A normalized code converts to 0 and 1 exactly, and otherwise as by a division."""
        if self.format.fields[0].scale == 1:
            return 0.0
        error = 1 / 255 if self.format.numeric == "SRGB" else 2.5 * ulp(rows, SINGLE)
        return np.where((rows == 0) | (np.abs(rows) == 1), 0.0, error)

    def filtering_error(self, rows: Array) -> Data:
        """A filter's arithmetic need be no more precise than the format."""
        field = self.format.fields[0]
        if field.scale != 1:
            return 1 / field.scale
        return 4 * ulp(rows, SINGLE if field.bits >= 32 else HALF)

    def _words(self, components: list[Data]) -> list[Array]:
        if self.format.numeric == "SINT":
            components = [signed(each) for each in components]
        rows = np.stack(np.broadcast_arrays(*components), axis=1)
        return list(self.format.encode(rows).view(self.word).reshape(len(rows), -1).T)

    def encode(self, components: list[Value], bounds: bool) -> list[Value]:
        """A texel's words from a shader's components, which must be arrays: one for each channel."""
        words = self._words([data_of(each) for each in components])
        if not bounds:
            return [derived(word, *components) for word in words]
        if data_of(components[0]).dtype.kind != "f":
            # Some drivers clamp an integer that its channel cannot hold, and others cut it.
            is_open = self._is_out_of_range(components)
            return [derived(marked(word, chosen=is_open), *components) for word in words]
        channels = list(enumerate(components))
        low = self._words([self._neighbour(low_of(each), channel, -1) for channel, each in channels])
        high = self._words([self._neighbour(high_of(each), channel, 1) for channel, each in channels])
        ends = zip(words, low, high, strict=True)
        return [passed_on(marked(word, low=least, high=most), components) for word, least, most in ends]

    def _is_out_of_range(self, components: list[Value]) -> Data:
        found = np.False_
        for field, component in zip(self.format.fields, components, strict=False):
            number = signed(data_of(component)) if field.numeric == "SINT" else data_of(component)
            least, most = field.code_range
            found = found | (number < least) | (number > most)
        return found

    def _neighbour(self, data: Data, channel: int, direction: int) -> Data:
        """A number that becomes the stored code next to the data in this direction. Either may be stored."""
        field, exact = self.format.fields[channel], data.astype(DOUBLE)
        if field.numeric == "SFLOAT" and field.bits >= 8 * data.itemsize:
            return exact
        if field.numeric == "SRGB":
            step = _STEEPEST_SRGB / field.scale * np.sqrt(np.abs(exact))
            return np.where((exact <= 0) | (exact >= 1), exact, exact + direction * step)
        if field.numeric == "SFLOAT":
            step = ulp(exact, HALF)
        elif field.numeric == "UFLOAT":  # a half without its sign and its last bits
            step = ulp(exact, HALF) * 2.0 ** (15 - field.bits)
        else:
            step = 1 / field.scale
        codes = exact / step
        next_code = np.ceil(codes) if direction > 0 else np.floor(codes)
        return np.where(np.abs(codes - np.rint(codes)) < 1e-4, exact, next_code * step)
