"""Reading, writing and measuring images."""

from spvasm.errors import Error
from spvasm.opencl import tree
from spvasm.opencl.lower.code import Lanes, Value, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.resources import Handle
from spvasm.opencl.predefined import ADDRESS_MASK, CHANNEL_DATA_TYPES, CHANNEL_ORDERS, LINEAR, NORMALIZED
from spvasm.opencl.types import BOOL, FLOAT, INT, INTEGERS, Image, Number


def _handle(lowering: ExpressionLowering, node: tree.Expression) -> Handle:
    lowering.value(node)
    found = [origin for origin in lowering.analysis.origins(node) if isinstance(origin, Handle)]
    if len(found) != 1:
        raise Error("Vulkan cannot choose an image or a sampler at run time")
    return found[0]


class _Image:
    """The image that a builtin's first argument names."""

    def __init__(self, lowering: ExpressionLowering, node: tree.Intrinsic, texel: Number | None) -> None:
        assert isinstance(node.arguments[0].type, Image)
        self.type, self.code = node.arguments[0].type, lowering.code
        self._shared = lowering.resources.shared
        self.handle = _handle(lowering, node.arguments[0])
        variable, self.type_id = lowering.resources.image(self.handle, texel.kind if texel else None)
        self.id = self.code.function.load(self.type_id, variable)
        self.count = self.type.dimensions + self.type.arrayed
        self.has_levels = self.type.dim != "Buffer" and not self.type.writable

    def size(self) -> Lanes:
        code = self.code
        code.module.capability("ImageQuery")
        type = code.types.bundle(INT, self.count)
        if self.has_levels:
            size = code.function.op("OpImageQuerySizeLod", type, self.id, code.id(word(0)))
        else:
            size = code.function.op("OpImageQuerySize", type, self.id)
        return code.unbundle(size, INT, self.count)

    def channel(self, what: str) -> Value:
        """Its `order` or `data_type`, which the host gives by specialization."""
        assert self.handle.parameter is not None
        order, data_type = self.handle.parameter.spec_ids
        if what == "order":
            return self._shared.specialized(order, CHANNEL_ORDERS["RGBA"])
        return self._shared.specialized(data_type, CHANNEL_DATA_TYPES["FLOAT"])

    def texel_type(self, texel: Number) -> int:
        component = self.code.module.integer() if texel is INT else self.code.types[texel]
        return self.code.module.vector(component, 4)


def _normalize(image: _Image, coordinates: Lanes, flags: Value) -> Lanes:
    """Vulkan allows unnormalized samplers on few kinds of image, so the kernel divides the coordinates."""
    code = image.code
    normalized, linear = (
        code.convert(code.binary("&", flags, word(bit)), BOOL) for bit in (NORMALIZED, LINEAR)
    )
    result = [code.convert(each, FLOAT) for each in coordinates]
    if normalized.constant:
        return result
    for axis, size in enumerate(image.size()[: image.type.dimensions]):
        # The middle of a texel stays in that texel, however the division rounds.
        middle = code.binary("+", code.extended("Floor", FLOAT, result[axis]), Value(FLOAT, 0, 0.5))
        point = code.select(linear, result[axis], middle) if coordinates[axis].type is FLOAT else middle
        fraction = code.binary("/", point, code.convert(size, FLOAT))
        result[axis] = code.select(normalized, result[axis], fraction)
    return result


def _is_outside(image: _Image, coordinates: Lanes, normalized: bool) -> Value:
    code, outside = image.code, Value.zero(BOOL)
    for coordinate, size in zip(coordinates[: image.type.dimensions], image.size(), strict=False):
        point = code.convert(coordinate, FLOAT)
        if normalized:
            past_end = code.binary(">", point, Value(FLOAT, 0, 1.0))
        else:
            past_end = code.binary(">=", point, code.convert(size, FLOAT))
        outside = code.either(outside, code.either(past_end, code.binary("<", point, Value.zero(FLOAT))))
    return outside


def read(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, texel = lowering.code, lowering.code.types.lanes(node.type)[0]
    image, lod = _Image(lowering, node, texel), code.module.enumerant("ImageOperands", "Lod")
    coordinates = lowering.value(node.arguments[1])[: image.count]
    outside = Value.zero(BOOL)
    if image.type.writable:
        code.module.capability("StorageImageReadWithoutFormat")
        result = code.function.op("OpImageRead", image.texel_type(texel), image.id, code.bundle(coordinates))
    elif len(node.arguments) == 2:
        level = [lod, code.id(word(0))] if image.has_levels else []
        result = code.function.op(
            "OpImageFetch", image.texel_type(texel), image.id, code.bundle(coordinates), *level
        )
    else:
        handle = _handle(lowering, node.arguments[2])
        variable, flags = lowering.resources.sampler(handle, texel is not FLOAT)
        if code.module.literal and handle.parameter is None and not handle.flags & ADDRESS_MASK:
            outside = _is_outside(image, coordinates, bool(handle.flags & NORMALIZED))
        point = code.bundle(_normalize(image, coordinates, flags))
        sampler = code.function.load(code.module.sampler(), variable)
        both = code.function.op("OpSampledImage", code.module.sampled_image(image.type_id), image.id, sampler)
        level = [lod, code.id(Value(FLOAT, 0, 0.0))]
        result = code.function.op("OpImageSampleExplicitLod", image.texel_type(texel), both, point, *level)
    if texel is INT:
        result = code.function.op("OpBitcast", code.types.bundle(INT, 4), result)
    what = "a texel outside an image that is read with CLK_ADDRESS_NONE"
    return [code.undefined_if(outside, channel, what) for channel in code.unbundle(result, texel, 4)]


def _saturated(image: _Image, channels: Lanes) -> Lanes:
    """OpenCL clamps an integer that does not fit its channel. Vulkan leaves the result undefined."""
    code, type = image.code, channels[0].type
    low, high = Value(type, 0, type.lowest), Value(type, 0, type.highest)
    for bits in (8, 16):
        narrow = INTEGERS[type is INT, bits]
        data_type = CHANNEL_DATA_TYPES[f"{'SIGNED' if type is INT else 'UNSIGNED'}_INT{bits}"]
        is_this = code.binary("==", image.channel("data_type"), word(data_type))
        low = code.select(is_this, Value(type, 0, narrow.lowest), low)
        high = code.select(is_this, Value(type, 0, narrow.highest), high)
    raised = [code.select(code.binary("<", each, low), low, each) for each in channels]
    return [code.select(code.binary(">", each, high), high, each) for each in raised]


def write(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, texel = lowering.code, lowering.code.types.lanes(node.arguments[2].type)[0]
    image = _Image(lowering, node, texel)
    point = code.bundle(lowering.value(node.arguments[1])[: image.count])
    channels = lowering.value(node.arguments[2])
    value = code.bundle(channels if texel is FLOAT else _saturated(image, channels))
    if texel is INT:
        value = code.function.op("OpBitcast", image.texel_type(texel), value)
    code.module.capability("StorageImageWriteWithoutFormat")
    code.function.do("OpImageWrite", image.id, point, value)
    return []


def query(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    image, (lane, count) = _Image(lowering, node, None), lowering.code.types.lanes(node.type)
    if node.name.startswith("channel"):
        return [image.code.convert(image.channel(node.name.removeprefix("channel_")), lane)]
    size = image.size()
    if node.name == "dim":
        return [*size[: image.type.dimensions], Value(INT, 0, 0)][:count]
    axis = {"width": 0, "height": 1, "depth": 2, "array_size": -1}[node.name]
    return [image.code.convert(size[axis], lane)]
