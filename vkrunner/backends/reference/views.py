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
    Marked,
    Value,
    any_uncertain,
    any_undefined,
    chosen_of,
    data_of,
    first_cause,
    high_of,
    low_of,
    marked,
    signed,
    with_marks,
)
from vkrunner.data.formats import Format
from vkrunner.data.values import Array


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

    def _rows(self, words: list[Data]) -> Array:
        data = np.stack(np.broadcast_arrays(*map(np.atleast_1d, words)), axis=1).view(np.uint8).reshape(-1)
        first = "d" if self.format.has_depth else "s" if self.format.has_stencil else "r"
        return self.format.decode(data, first + "gba")

    def decode(self, words: list[Value], dtype: DType, bounds: bool) -> tuple[Value, ...]:
        """The four components that a shader reads from a texel's words, which must be arrays."""
        rows = self._rows([data_of(word) for word in words])
        has_marks = Marked in map(type, words)
        if dtype.kind != "f" or not bounds:
            components = tuple(rows.astype(dtype).T)
            chosen = any_uncertain(words)
        else:
            low, high = (
                self._rows([end(word) for word in words]) if has_marks else rows for end in (low_of, high_of)
            )
            error = self.reading_error(rows)
            ends = (
                np.minimum(low - error, rows).astype(dtype).T,
                np.maximum(high + error, rows).astype(dtype).T,
            )
            components = tuple(
                marked(data, low=a, high=b) for data, a, b in zip(rows.astype(dtype).T, *ends, strict=True)
            )
            chosen = np.any(np.broadcast_arrays(*map(chosen_of, words)), axis=0)
        return (
            with_marks(components, any_undefined(words), first_cause(words), chosen)
            if has_marks
            else components
        )

    def reading_error(self, rows: Array) -> Data:
        """A normalized code converts to 0 and 1 exactly, and otherwise as by a division."""
        if self.format.fields[0].scale == 1:
            return 0.0
        is_inexact = (rows != 0) & (np.abs(rows) != 1)
        return is_inexact * (1 / 255 if self.format.numeric == "SRGB" else 2.5 * ulp(rows, SINGLE))

    def filtering_error(self, rows: Array) -> Data:
        """A filter's arithmetic need be no more precise than the format."""
        field = self.format.fields[0]
        if field.scale != 1:
            return 1 / field.scale
        return 4 * ulp(rows, SINGLE if field.bits >= 32 else HALF)

    def encode(self, components: list[Value], is_signed: bool, bounds: bool) -> list[Value]:
        """A texel's words from a shader's components, which must be arrays: one for each channel."""

        def words(parts: list[Data]) -> list[Array]:
            rows = np.stack(
                np.broadcast_arrays(*(signed(part) if is_signed else part for part in parts)), axis=1
            )
            return list(self.format.encode(rows).view(self.word).reshape(len(rows), -1).T)

        data = [data_of(each) for each in components]
        if not bounds:
            return words(data)
        if data[0].dtype.kind != "f":
            return [marked(word, chosen=any_uncertain(components)) for word in words(data)]
        low = words([self._neighbour(low_of(each), number, -1) for number, each in enumerate(components)])
        high = words([self._neighbour(high_of(each), number, 1) for number, each in enumerate(components)])
        chosen = np.any(np.broadcast_arrays(*map(chosen_of, components)), axis=0)
        return [
            marked(word, None, None, chosen, a, b) for word, a, b in zip(words(data), low, high, strict=True)
        ]

    def _neighbour(self, data: Data, channel: int, direction: int) -> Data:
        """A number that becomes the stored code next to the data in this direction. Either may be stored."""
        field, exact = self.format.fields[channel], data.astype(DOUBLE)
        if field.numeric == "SFLOAT" and field.bits >= 8 * data.itemsize:
            return exact
        if field.numeric in ("SFLOAT", "UFLOAT"):
            step = ulp(exact, HALF) * 2.0 ** (0 if field.bits == 16 else 15 - field.bits)
        else:
            step = 2.3 / field.scale if field.numeric == "SRGB" else 1 / field.scale
        codes = exact / step
        is_exact = np.abs(codes - np.rint(codes)) < 1e-4
        if field.numeric == "SRGB":
            return np.where(
                (exact <= 0) | (exact >= 1), exact, exact + direction * step * np.sqrt(np.abs(exact))
            )
        return np.where(is_exact, exact, (np.ceil(codes) if direction > 0 else np.floor(codes)) * step)
