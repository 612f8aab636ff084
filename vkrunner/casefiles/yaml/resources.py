"""`buffers`, `images` and `samplers`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from spvasm.numbers import round_up
from vkrunner.casefiles.files import MAX_DATA, file_size
from vkrunner.casefiles.yaml import lists
from vkrunner.casefiles.yaml.catalog import Catalog, Declared, by_member
from vkrunner.casefiles.yaml.keys import LAYOUT_KEYS
from vkrunner.casefiles.yaml.nodes import Node, Scalar, Table, refuse
from vkrunner.casefiles.yaml.numbers import flag, integer, integer_at, real, triple
from vkrunner.casefiles.yaml.sources import file_name
from vkrunner.casefiles.yaml.types import Types
from vkrunner.data.formats import find_format
from vkrunner.data.layout import Element
from vkrunner.data.scalars import MAX_UINT32
from vkrunner.data.targets import Components, Target, Texels
from vkrunner.model.resources import Resource, Sampler, Shape
from vkrunner.registry.lookup import enumerant

MAX_SIZE = 64 << 30

_HANDLE_ALIGNMENT = 256
_FIRST_HANDLE = 1 << 16  # so that a small integer is no buffer's address


def implied_count(init: Node | None, one: Target) -> int | None:
    """How many elements the values are for, if they are written out. `one` is the target with one element."""
    if init is None or isinstance(init, Scalar):
        return None
    if isinstance(one, Components) and by_member(init, one):
        counts = (implied_count(value, one.pick(name, value.where)) for name, value in init.table().items())
        return next((count for count in counts if count is not None), None)
    name = file_name(init)
    if name is None and isinstance(init, Table):
        return None
    is_raw = name is not None and not lists.is_npy(name)
    # The members before a runtime array are a fixed part, and say nothing of its length.
    measure = _byte_size if is_raw else _value_count
    fixed = measure(one, 0)
    each = measure(one, 1) - fixed
    if not each:
        return None
    if name is None:
        length = lists.length(init)
    else:
        length = file_size(name.path(), MAX_DATA, name.where) if is_raw else len(lists.read_npy(name))
    if length <= fixed or (length - fixed) % each:
        unit = "bytes" if is_raw else "values"
        after = f" after the first {fixed}" if fixed else ""
        raise init.error(f"{length} {unit} are not a whole number of elements of {each}{after}")
    return (length - fixed) // each


def _byte_size(one: Target, count: int) -> int:
    return one.element.buffer_size(count) if isinstance(one, Components) else one.format.size * count


def _value_count(one: Target, count: int) -> int:
    return replace(one, elements=count).count if isinstance(one, Components) else one.count * count


def _checked_size(size: int, name: str, node: Node) -> int:
    if size > MAX_SIZE:
        raise node.error(f"{name} would have {size} bytes; the limit is {MAX_SIZE >> 30} GiB")
    return size


def _buffer(name: str, node: Node, types: Types) -> Declared:
    fields = node.fields("buffer")
    init = fields.get("init")
    format = find_format(fields["format"].text(), fields["format"].where) if "format" in fields else None
    one: Target
    if "type" in fields:
        one = Components(types.element(fields), 1)
    elif format:
        refuse(fields, LAYOUT_KEYS, "needs a type")
        one = Texels(format, (1, 1, 1))
    else:
        raise node.error(f"the buffer {name} needs a type")
    count = integer(fields["count"], 1, 1 << 62) if "count" in fields else implied_count(init, one)
    if count is None:
        raise node.error(f"the buffer {name} needs a count, or a list or file as its init")
    size = _checked_size(_byte_size(one, count), name, node)
    texels = Texels(format, (size // format.size, 1, 1)) if format else None
    target = Components(one.element, count) if isinstance(one, Components) else texels
    assert target is not None
    return Declared(name, node, size, target, init, texels, texel_format=format)


def reinterpret(
    element: Element, declared: Declared, at: Node, offset: int = 0, whole: bool = True
) -> Components:
    """A resource's bytes from `offset` as an array of a type; `whole`: with none left over."""
    room = declared.size - offset
    count = element.capacity(room)
    if count < 1 or (whole and element.buffer_size(count) < room):
        raise at.error(f"{max(room, 0)} bytes of {declared.name} are not a whole number of {at.text()}")
    image = declared.texels if declared.shape and len(element.parts) == 1 and not element.tail else None
    return Components(element, count, offset, image=image)


def _image(name: str, node: Node, types: Types, lenient: bool) -> Declared:
    fields = node.fields("image")
    format = find_format(fields["format"].text(), fields["format"].where)
    extent, dimensions = triple(fields["size"], 1, 1), len(fields["size"].items())
    if dimensions == 3:
        refuse(fields, "layers", "is not for a 3D image")
    if dimensions != 2:
        refuse(fields, "samples", "is only for a 2D image")
    layers, samples = integer_at(fields, "layers", 1, 1), integer_at(fields, "samples", 1, 1, 64)
    if samples & (samples - 1):
        raise fields["samples"].error("samples must be a power of two")
    if samples > 1 and not lenient:
        refuse(fields, "init levels", "is not for a multisampled image")
    levels = integer_at(fields, "levels", 1, 1, max(extent).bit_length())
    shape = Shape(format, extent, dimensions, layers, levels, samples)
    texels = Texels(format, shape.box)
    size = _checked_size(shape.size, name, node)
    declared = Declared(name, node, size, texels, fields.get("init"), texels, shape)
    if "type" not in fields:
        refuse(fields, "count", "needs a type")
        return declared
    element = types.element(fields)
    if "count" in fields:
        declared.size = _checked_size(element.buffer_size(integer(fields["count"], 1, 1 << 62)), name, node)
        if declared.size < shape.size:
            raise fields["count"].error(
                f"{declared.size} bytes are fewer than the {shape.size} of the texels"
            )
    declared.target = reinterpret(element, declared, fields["type"])
    return declared


def default_handles(sizes: Iterable[int]) -> Iterator[int]:
    """The addresses of resources in TGSI's global memory, or 0 for one that no longer fits in 32 bits."""
    handle = _FIRST_HANDLE
    for size in sizes:
        fits = handle + size < 1 << 32
        yield handle if fits else 0
        if fits:
            handle += round_up(size, _HANDLE_ALIGNMENT) + _HANDLE_ALIGNMENT


def declare(buffers: dict[str, Node], images: dict[str, Node], types: Types, lenient: bool) -> Catalog:
    for name in buffers.keys() & images.keys():
        raise images[name].error(f"{name} is both a buffer and an image")
    resources = [_buffer(name, node, types) for name, node in buffers.items()]
    resources += (_image(name, node, types, lenient) for name, node in images.items())
    for declared, handle in zip(resources, default_handles(each.size for each in resources), strict=True):
        fields = declared.node.table()
        declared.handle = integer_at(fields, "address", handle, 1, MAX_UINT32 - declared.size)
        if "padding" in fields:
            declared.zero_padding = fields["padding"].choice(("poison", "zero"), "padding") == "zero"
            if declared.init is None:
                refuse(fields, "padding", "needs an init")
    if any("address" in each.node.table() for each in resources):
        _check_addresses(resources)
    return Catalog({each.name: each for each in resources})


def _check_addresses(resources: list[Declared]) -> None:
    addressed = sorted((each for each in resources if each.handle), key=lambda each: each.handle)
    for low, high in pairwise(addressed):
        if low.handle + low.size > high.handle:
            raise high.node.error(f"the addresses of {low.name} and {high.name} overlap")


def resource(declared: Declared, catalog: Catalog) -> Resource:
    content, relocations = catalog.initial(declared) if declared.init else (None, ())
    return Resource(
        declared.name,
        declared.size,
        declared.node.where,
        content,
        declared.shape,
        declared.texel_format,
        declared.handle,
        relocations,
        element=declared.target.element if isinstance(declared.target, Components) else None,
        level_of=declared.level_of,
    )


def sampler(node: Node) -> Sampler:
    fields = node.fields("sampler")

    def named(kind: str, word: Node | None) -> int:
        return enumerant(kind, word.text(), word.where) if word else 0

    words = fields["address"].items() if "address" in fields else [None]
    modes = [named("VkSamplerAddressMode", word) for word in words]
    if not 1 <= len(modes) <= 3:
        raise fields["address"].error("expected one to three address modes")
    u, v, w = [*modes, modes[-1], modes[-1]][:3]
    normalized = flag(fields, "normalized", True)
    default_max_lod = Sampler.max_lod if normalized else 0.0
    return Sampler(
        mag_filter=named("VkFilter", fields.get("mag_filter") or fields.get("filter")),
        min_filter=named("VkFilter", fields.get("min_filter") or fields.get("filter")),
        mipmap_mode=named("VkSamplerMipmapMode", fields.get("mipmap")),
        address=(u, v, w),
        border=named("VkBorderColor", fields.get("border")),
        min_lod=real(fields["min_lod"]) if "min_lod" in fields else 0.0,
        max_lod=real(fields["max_lod"]) if "max_lod" in fields else default_max_lod,
        normalized=normalized,
        compare=named("VkCompareOp", fields["compare"]) if "compare" in fields else None,
    )
