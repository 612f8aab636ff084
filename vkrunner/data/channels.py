"""One channel of a texel: its bits, and the number that a shader sees for them."""

from typing import Literal, NamedTuple

import numpy as np

from vkrunner.data.compare import float_ordinal
from vkrunner.data.scalars import SCALARS, DType, unsigned
from vkrunner.data.values import Array, Bytes

Numeric = Literal[
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SRGB", "SFLOAT", "UFLOAT", "SFIXED5", "BOOL"
]

_SIGNED = ("SNORM", "SSCALED", "SINT", "SFIXED5")
_SHARED_MANTISSA, _SHARED_BIAS = 9, 15  # of the format with a shared exponent
_LARGEST_SHARED = 511 / 512 * 2**16


class Field(NamedTuple):
    channel: str  # r, g, b, a, d or s; e is a shared exponent
    offset: int  # of its lowest bit, counting through the texel as one little-endian number
    bits: int
    numeric: Numeric

    @property
    def is_integer(self) -> bool:
        return self.numeric in ("UINT", "SINT", "BOOL")

    @property
    def storage(self) -> DType:
        """The smallest type that holds its codes."""
        kind = "f" if self.numeric == "SFLOAT" else "i" if self.numeric in _SIGNED else "u"
        return SCALARS[f"{kind}{max(8, 1 << (self.bits - 1).bit_length())}"]

    @property
    def is_whole(self) -> bool:
        """Whether its bytes are a scalar of their own."""
        return self.offset % 8 == 0 and self.bits == 8 * self.storage.itemsize

    @property
    def code_range(self) -> tuple[int, int]:
        if self.numeric in _SIGNED:
            high = (1 << (self.bits - 1)) - 1
            return (-high if self.numeric == "SNORM" else -high - 1), high
        return 0, (1 << self.bits) - 1

    @property
    def scale(self) -> int:
        """How many codes make 1."""
        if self.numeric in ("UNORM", "SNORM", "SRGB"):
            return self.code_range[1]
        return 32 if self.numeric == "SFIXED5" else 1

    @property
    def value_range(self) -> tuple[float, float]:
        """The lowest and highest finite numbers that it holds."""
        if self.numeric == "SFLOAT":
            high = float(np.finfo(self.storage).max)
            return -high, high
        if self.numeric == "UFLOAT":
            if self.bits == _SHARED_MANTISSA:
                return 0, _LARGEST_SHARED
            return 0, (1 - 2.0 ** (4 - self.bits)) * 2**16
        low, high = self.code_range
        return (low, high) if self.scale == 1 else (low / self.scale, high / self.scale)

    def _word(self, data: Bytes, size: int) -> tuple[Array, int]:
        """The word of each texel that holds the field, and the field's place in it."""
        if self.is_whole:
            start, dtype = self.offset // 8, self.storage
        else:
            width = 4 if size % 4 == 0 else 2 if size % 2 == 0 else 1
            start, dtype = self.offset // (8 * width) * width, SCALARS[f"u{8 * width}"]
        return np.ndarray(len(data) // size, dtype, data, start, (size,)), self.offset - 8 * start

    def load(self, data: Bytes, size: int) -> Array:
        """Its code in each texel of `size` bytes."""
        word, shift = self._word(data, size)
        if self.is_whole:
            return word
        codes = ((word >> shift) & ((1 << self.bits) - 1)).astype(self.storage)
        spare = 8 * self.storage.itemsize - self.bits
        return (codes << spare) >> spare if self.numeric in _SIGNED else codes

    def store(self, data: Bytes, size: int, codes: Array) -> None:
        """Add the codes to texels whose bits for this field are zero."""
        word, shift = self._word(data, size)
        if self.is_whole:
            word[:] = codes
        else:
            word |= (codes.view(unsigned(codes.dtype)) & ((1 << self.bits) - 1)).astype(word.dtype) << shift

    def decode(self, codes: Array) -> Array:
        if self.is_integer or self.numeric == "SFLOAT":
            return codes
        if self.numeric == "UFLOAT":  # a half float without its sign and its last bits
            return (codes.astype(np.uint16) << (15 - self.bits)).view(np.float16).astype(np.float64)
        values: Array = codes / self.scale
        if self.numeric == "SRGB":
            return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
        return np.maximum(values, -1.0) if self.numeric == "SNORM" else values

    def encode(self, values: Array) -> Array:
        """The nearest codes; what is out of range is clamped, and NaN is 0 except in floats."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.numeric == "SFLOAT":
                return values.astype(self.storage)
            if self.numeric == "UFLOAT":
                return self._encode_small_float(values.astype(np.float64))
        low, high = self.code_range
        if self.is_integer and values.dtype.kind != "f":
            return np.clip(values, low, high).astype(self.storage)
        values = np.clip(values.astype(np.float64, copy=False), *self.value_range)
        values[np.isnan(values)] = 0
        if self.numeric == "SRGB":
            values = np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)
        codes: Array = np.rint(values * self.scale).astype(self.storage)
        return codes

    def ordinal(self, values: Array) -> Array:
        """Numbers its codes in the order of their values, so that an ULP is one step of the format."""
        codes = self.encode(values)
        if codes.dtype.kind == "i":
            return np.asarray(codes.astype(np.int64).view(np.uint64) ^ np.uint64(1 << 63))
        return (float_ordinal(codes) if codes.dtype.kind == "f" else codes).astype(np.uint64)

    def _encode_small_float(self, values: Array) -> Array:
        mantissa = self.bits - 5
        finite = np.clip(np.nan_to_num(values), *self.value_range)
        exponent = np.frexp(np.maximum(finite, 2.0**-14))[1] - 1
        codes = ((exponent + 14) << mantissa) + np.rint(np.ldexp(finite, mantissa - exponent))
        infinity = 31 << mantissa
        codes = np.where(np.isnan(values), infinity + (1 << (mantissa - 1)), codes)
        return np.where(values == np.inf, infinity, codes).astype(self.storage)


def decode_shared(mantissas: Array, exponents: Array) -> Array:
    powers = exponents.astype(np.int32) - _SHARED_BIAS - _SHARED_MANTISSA
    values: Array = np.ldexp(mantissas.astype(np.float64), powers)
    return values


def encode_shared(colors: Array) -> Array:
    """Rows of red, green and blue as rows of three mantissas and their exponent, as Vulkan defines it."""
    colors = np.clip(np.nan_to_num(colors.astype(np.float64)), 0, _LARGEST_SHARED)
    largest = colors.max(axis=1, keepdims=True)
    exponent = np.frexp(np.maximum(largest, 2.0 ** -(_SHARED_BIAS + 1)))[1] + _SHARED_BIAS
    exponent += np.floor(np.ldexp(largest, _SHARED_BIAS + _SHARED_MANTISSA - exponent) + 0.5) == 512
    mantissas = np.floor(np.ldexp(colors, _SHARED_BIAS + _SHARED_MANTISSA - exponent) + 0.5)
    return np.hstack([mantissas, exponent]).astype(np.uint16)
