"""Reading, writing and measuring images."""

from spvasm.errors import Error
from spvasm.opencl import tree
from spvasm.opencl.lower.code import Lanes, Value, lanes_of, word
from spvasm.opencl.lower.expressions import ExpressionLowering
from spvasm.opencl.lower.resources import Handle
from spvasm.opencl.predefined import CHANNEL_DATA_TYPES, CHANNEL_ORDERS, LINEAR, NORMALIZED
from spvasm.opencl.types import BOOL, FLOAT, INT, Image, Number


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
        self.handle = _handle(lowering, node.arguments[0])
        variable, self.type_id = lowering.resources.image(self.handle, texel.kind if texel else None)
        self.id = self.code.function.load(self.type_id, variable)
        self.count = self.type.dimensions + self.type.arrayed
        self.has_levels = self.type.dim != "Buffer" and not self.type.writable

    def size(self) -> Lanes:
        code = self.code
        code.module.capability("ImageQuery")
        opcode, level = (
            ("OpImageQuerySizeLod", [code.id(word(0))]) if self.has_levels else ("OpImageQuerySize", [])
        )
        return code.unbundle(
            code.function.op(opcode, code.types.bundle(INT, self.count), self.id, *level), INT, self.count
        )

    def texel_type(self, texel: Number) -> int:
        return self.code.module.vector(
            self.code.module.integer() if texel is INT else self.code.types[texel], 4
        )


def _normalize(image: _Image, coordinates: Lanes, flags: Value) -> Lanes:
    """Vulkan's unnormalized samplers serve too few images, so coordinates are divided here instead."""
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
        result[axis] = code.select(
            normalized, result[axis], code.binary("/", point, code.convert(size, FLOAT))
        )
    return result


def read(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, texel = lowering.code, lanes_of(node.type)[0]
    image, lod = _Image(lowering, node, texel), code.module.enumerant("ImageOperands", "Lod")
    coordinates = lowering.value(node.arguments[1])[: image.count]
    if len(node.arguments) == 2:
        level = [lod, code.id(word(0))] if image.has_levels else []
        result = code.function.op(
            "OpImageFetch", image.texel_type(texel), image.id, code.bundle(coordinates), *level
        )
    else:
        variable, flags = lowering.resources.sampler(_handle(lowering, node.arguments[2]), texel is not FLOAT)
        point = code.bundle(_normalize(image, coordinates, flags))
        sampler = code.function.load(code.module.sampler(), variable)
        both = code.function.op("OpSampledImage", code.module.sampled_image(image.type_id), image.id, sampler)
        level = [lod, code.id(Value(FLOAT, 0, 0.0))]
        result = code.function.op("OpImageSampleExplicitLod", image.texel_type(texel), both, point, *level)
    if texel is INT:
        result = code.function.op("OpBitcast", code.types.bundle(INT, 4), result)
    return code.unbundle(result, texel, 4)


def write(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    code, texel = lowering.code, lanes_of(node.arguments[2].type)[0]
    image = _Image(lowering, node, texel)
    point = code.bundle(lowering.value(node.arguments[1])[: image.count])
    value = code.bundle(lowering.value(node.arguments[2]))
    if texel is INT:
        value = code.function.op("OpBitcast", image.texel_type(texel), value)
    code.module.capability("StorageImageWriteWithoutFormat")
    code.function.do("OpImageWrite", image.id, point, value)
    return []


def query(lowering: ExpressionLowering, node: tree.Intrinsic) -> Lanes:
    image, (lane, count) = _Image(lowering, node, None), lanes_of(node.type)
    if node.name.startswith("channel"):
        assert image.handle.parameter is not None
        order, data_type = image.handle.parameter.spec_ids
        spec = (
            (order, CHANNEL_ORDERS["RGBA"])
            if node.name == "channel_order"
            else (data_type, CHANNEL_DATA_TYPES["FLOAT"])
        )
        return [image.code.convert(lowering.resources.shared.specialized(*spec), lane)]
    size = image.size()
    if node.name == "dim":
        return [*size[: image.type.dimensions], Value(INT, 0, 0)][:count]
    return [
        image.code.convert(size[{"width": 0, "height": 1, "depth": 2, "array_size": -1}[node.name]], lane)
    ]
