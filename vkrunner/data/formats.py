"""Pixel formats, under Vulkan's and Gallium's names: bytes to what a shader sees, and back."""

import re
from dataclasses import replace
from functools import cache, cached_property
from typing import cast

import numpy as np

from spvasm.errors import suggestion
from spvasm.records import record
from vkrunner.data.channels import Field, Numeric, decode_shared, encode_shared
from vkrunner.data.scalars import DType
from vkrunner.data.values import Array, Bytes
from vkrunner.errors import CaseError, Location
from vkrunner.registry import lookup

CHANNEL_ORDER = "rgbads"
_PLAIN_NUMERICS = {"f": "SFLOAT", "i": "SINT", "u": "UINT"}
_GALLIUM_PREFIX = "PIPE_FORMAT_"
_GALLIUM_GROUP = r"((?:[RGBAXLIZSE]\d{1,2}){1,4})_(UNORM|SNORM|USCALED|SSCALED|UINT|SINT|SRGB|FLOAT)"


@record(frozen=True)
class Format:
    name: str  # Vulkan's without its prefix; Gallium's in full where Vulkan lacks it
    value: int | None  # the VkFormat
    size: int  # bytes of a texel in host memory
    fields: tuple[Field, ...]  # in the order r, g, b, a, d, s, e. Gallium's L and I are r; its X is absent
    replicated: str = ""  # the channels that repeat r: gb for luminance, gba for intensity

    @cached_property
    def channels(self) -> str:
        """Those that it stores, in the order r, g, b, a, d, s."""
        return "".join(field.channel for field in self.fields if field.channel != "e")

    @property
    def numeric(self) -> Numeric:
        """That of its first channel."""
        return self.fields[0].numeric

    @property
    def is_integer(self) -> bool:
        """Whether a shader sees integers."""
        return self.fields[0].is_integer

    @property
    def has_depth(self) -> bool:
        return "d" in self.channels

    @property
    def has_stencil(self) -> bool:
        return "s" in self.channels

    @property
    def is_depth_stencil(self) -> bool:
        """Whether it has a depth, a stencil or both, and so no colour."""
        return self.has_depth or self.has_stencil

    @cached_property
    def dtype(self) -> DType:
        """The type of what `decode` gives."""
        is_float = all(field.numeric == "SFLOAT" for field in self.fields)
        if is_float or all(field.is_integer for field in self.fields):
            return np.result_type(*(field.storage for field in self.fields))
        return np.dtype(np.float64)

    @property
    def compact_dtype(self) -> DType:
        """For saving what `decode` gives: a float32 where that tells all of its codes apart."""
        fits_float32 = self.dtype == np.float64 and all(field.bits <= 16 for field in self.fields)
        return np.dtype(np.float32) if fits_float32 else self.dtype

    def field(self, channel: str) -> Field | None:
        """Where a channel comes from; None if it is the constant 0, or for alpha 1."""
        source = "r" if channel in self.replicated else channel
        return next((field for field in self.fields if field.channel == source), None)

    def decode(self, data: Bytes, channels: str | None = None) -> Array:
        """Contiguous texels as rows of `channels`, by default the stored ones."""
        channels = channels or self.channels
        result = np.empty((len(data) // self.size, len(channels)), self.dtype)
        if not len(result):
            return result
        exponent = self.field("e")
        for column, channel in enumerate(channels):
            field = self.field(channel)
            if field is None:
                result[:, column] = channel == "a"
            elif exponent:
                result[:, column] = decode_shared(field.load(data, self.size), exponent.load(data, self.size))
            else:
                with np.errstate(invalid="ignore"):  # widening a signalling NaN
                    result[:, column] = field.decode(field.load(data, self.size))
        return result

    def encode(self, values: Array) -> Bytes:
        """Rows of the stored channels as texels. Clamps like a shader's store; unused bits are zero."""
        values = values.reshape(-1, len(self.channels))
        data = np.zeros(len(values) * self.size, np.uint8)
        if not len(data):
            return data
        shared = encode_shared(values) if self.field("e") else None
        for column, field in enumerate(self.fields):
            codes = field.encode(values[:, column]) if shared is None else shared[:, column]
            field.store(data, self.size, codes)
        return data


def _ordered(fields: list[Field]) -> tuple[Field, ...]:
    return tuple(sorted(fields, key=lambda field: (CHANNEL_ORDER + "e").index(field.channel)))


@cache
def _vulkan(name: str) -> Format:
    row = lookup.formats()[name]
    numerics = {letter: numeric for letter, _, numeric in row["components"]}
    # The fields come from the name, since the registry leaves out padding and shared exponents.
    spelled = re.findall(r"(?:^|(?<=[\d_]))([RGBADSXE])(\d+)", name)
    word, fields, used = row["packed"], [], 0
    for letter, digits in spelled:
        bits = int(digits)
        offset = used
        if word:  # A packed format's name lists the channels of each word from its highest bits down.
            word_start = used - used % word
            offset = word_start + word - used % word - bits
        used += bits
        if letter != "X":
            fields.append(Field(letter.lower(), offset, bits, numerics.get(letter, "UINT")))
    return Format(name, row["value"], used // 8, _ordered(fields))


def _gallium(name: str) -> Format | None:
    """Gallium lists channels from the lowest bit up, whether packed or not."""
    spelled = name.removeprefix(_GALLIUM_PREFIX)
    if not re.fullmatch(f"{_GALLIUM_GROUP}(_{_GALLIUM_GROUP})?", spelled):
        return None
    fields, used = [], 0
    for group, kind in re.findall(_GALLIUM_GROUP, spelled):
        for letter, digits in re.findall(r"(\w)(\d+)", group):
            channel, bits = {"L": "r", "I": "r", "Z": "d"}.get(letter, letter.lower()), int(digits)
            if letter != "X":
                fields.append(Field(channel, used, bits, _gallium_numeric(kind, channel, bits)))
            used += bits
    replicated = {"L": "gb", "I": "gba"}.get(spelled[0], "")
    format = Format(name, None, used // 8, _ordered(fields), replicated)
    for known in map(_vulkan, lookup.formats()):
        if replace(known, name=name, value=None) == format:
            return known
    plain = used in (8, 16, 32) or all(field.is_whole for field in fields)
    distinct = len(set(format.channels)) == len(fields) > 0
    return format if plain and distinct and used % 8 == 0 and all(map(_is_sound, fields)) else None


def gallium_name(format: Format) -> str:
    """Gallium's name for a format, with X for padding."""
    red = {"gb": "L", "gba": "I"}.get(format.replicated, "R")
    spelled, used = "", 0
    for field in sorted(format.fields, key=lambda field: field.offset):
        if field.offset > used:
            spelled += f"X{field.offset - used}"
        spelled += {"r": red, "d": "Z"}.get(field.channel, field.channel.upper()) + str(field.bits)
        used = field.offset + field.bits
    if 8 * format.size > used:
        spelled += f"X{8 * format.size - used}"
    return f"{_GALLIUM_PREFIX}{spelled}_{'FLOAT' if format.numeric.endswith('FLOAT') else format.numeric}"


def _gallium_numeric(kind: str, channel: str, bits: int) -> Numeric:
    if channel == "e":
        return "UINT"
    if kind == "FLOAT":
        return "UFLOAT" if bits < 16 else "SFLOAT"
    return "UNORM" if (kind, channel) == ("SRGB", "a") else cast(Numeric, kind)


def _is_sound(field: Field) -> bool:
    if field.numeric == "SFLOAT":
        return field.bits in (16, 32, 64) and field.is_whole
    return field.numeric != "UFLOAT" and (2 if field.numeric == "SNORM" else 1) <= field.bits <= 32


@cache
def _find(name: str) -> Format | None:
    if name.startswith(_GALLIUM_PREFIX):
        return _gallium(name)
    name = name.removeprefix("VK_FORMAT_")
    return _vulkan(name) if name in lookup.formats() else None


def find_format(name: str, where: Location | None = None) -> Format:
    """The format of a VkFormat name, with or without its prefix, or of a `PIPE_FORMAT_*` name."""
    format = _find(name.upper())
    if format is None:
        hint = suggestion(name.upper(), lookup.formats())
        raise CaseError(f"'{name}' is not an uncompressed pixel format{hint}", where)
    return format


def plain_format(dtype: DType, count: int) -> Format:
    """The format that holds a scalar, or a vector of `count`, as it is."""
    channels = "".join(f"{channel}{8 * dtype.itemsize}" for channel in "RGBA"[:count])
    return find_format(f"{channels}_{_PLAIN_NUMERICS[dtype.kind]}")
