"""The functions that read, write and measure images."""

from spvasm.errors import Error
from spvasm.opencl.builtins.rules import Arguments, Builtins
from spvasm.opencl.conversions import convert, implicit, number
from spvasm.opencl.tree import Expression, Intrinsic
from spvasm.opencl.types import FLOAT, HALF, INT, SAMPLER, UINT, VOID, Image, Number

_TEXELS = {"f": FLOAT, "i": INT, "ui": UINT, "h": HALF}  # by the suffix of a function's name
_QUERIES = "width height depth dim array_size channel_data_type channel_order"
_LEAST_DIMENSIONS = {"height": 2, "dim": 2, "depth": 3}


def _image(name: str, operand: Expression) -> Image:
    if not isinstance(operand.type, Image):
        raise Error(f"{name} needs an image, not {operand.type}")
    return operand.type


def _coordinates(name: str, image: Image, operand: Expression, may_be_float: bool) -> Expression:
    count = {1: 1, 2: 2, 3: 4}[image.dimensions + image.arrayed]
    type = number(operand, name)
    if type.count != count or (type.is_float and not may_be_float):
        wanted = f"{INT.times(count)}{f' or {FLOAT.times(count)}' if may_be_float else ''}"
        raise Error(f"{name} needs coordinates of {wanted} for {image}, not {type}")
    return implicit(operand, (FLOAT if type.is_float else INT).times(count))


def _widened(texel: Number) -> Number:
    """Vulkan reads and writes half texels as floats."""
    return FLOAT.times(4) if texel.is_float else texel


def _read_image(name: str, arguments: Arguments) -> Expression:
    handle, *sampler, place = arguments
    image, texel = _image(name, handle), _TEXELS[name.removeprefix("read_image")].times(4)
    if not image.readable:
        raise Error(f"{name} needs a read_only image, not {image}")
    if sampler and (image.dim == "Buffer" or image.writable):
        raise Error(f"{image} is read without a sampler")
    operands = [
        handle,
        _coordinates(name, image, place, bool(sampler)),
        *(implicit(s, SAMPLER) for s in sampler),
    ]
    return convert(Intrinsic(_widened(texel), "read_image", name, operands), texel)


def _write_image(name: str, arguments: Arguments) -> Expression:
    handle, place, value = arguments
    image, texel = _image(name, handle), _TEXELS[name.removeprefix("write_image")].times(4)
    if not image.writable:
        raise Error(f"{name} needs a write_only image, not {image}")
    operands = [
        handle,
        _coordinates(name, image, place, False),
        convert(implicit(value, texel), _widened(texel)),
    ]
    return Intrinsic(VOID, "write_image", name, operands)


def _query_image(name: str, arguments: Arguments) -> Expression:
    image, what = _image(name, arguments[0]), name.removeprefix("get_image_")
    if image.dimensions < _LEAST_DIMENSIONS.get(what, 1) or (what == "array_size" and not image.arrayed):
        raise Error(f"{name} is not available for {image}")
    type = {"dim": INT.times(4 if image.dimensions == 3 else 2), "array_size": UINT}.get(what, INT)
    return Intrinsic(type, "query_image", what, arguments)


TABLE = [
    Builtins([f"read_image{suffix}" for suffix in _TEXELS], (2, 3), _read_image),
    Builtins([f"write_image{suffix}" for suffix in _TEXELS], (3,), _write_image),
    Builtins([f"get_image_{what}" for what in _QUERIES.split()], (1,), _query_image),
]
