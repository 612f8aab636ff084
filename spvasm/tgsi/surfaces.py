"""RES and IMAGE: storage images, or buffers of texels that the shader addresses and converts itself."""

from collections.abc import Callable

from spvasm.interface import DescriptorKind
from spvasm.tgsi.context import Context
from spvasm.tgsi.formats import Format, find_format, pack, unpack
from spvasm.tgsi.program import Fault, Instruction, Resource, Target
from spvasm.tgsi.storage import Change, Storage, Words
from spvasm.tgsi.values import ALL_ONES

_PAST_ANY_BUFFER = 0xFFFFFF00  # a byte address
# Of a unit of a texel: a pointer, and if the unit shares a word with others, the bit where it starts.
_Place = tuple[int, int | None]


def open_surface(context: Context, instruction: Instruction, resource: Resource) -> Storage:
    target, surface = resource.target, context.options.surfaces.get(resource.name)
    assert target
    if not instruction.suits(resource):
        raise Fault(f"{resource.name} is declared with another target", instruction.memory.text)
    if resource.raw and target.dim == "Buffer":
        return Words(context, instruction, resource)
    name = resource.format or instruction.format or (surface.format if surface else None)
    if resource.raw:
        return _RawRows(context, instruction, resource, target, find_format(name) if name else None)
    if name is None:
        return _Image(context, instruction, resource, target, None)
    format = find_format(name)
    # Few drivers have atomics on float images, and none has the compare-and-exchange that ATOMFADD uses.
    float_atomics = format.kind == "f" and resource.name in context.usage.atomic
    wants_buffer = resource.file == "RES" or float_atomics or (surface and surface.as_buffer)
    if format.image_format and (target.multisampled or not wants_buffer):
        return _Image(context, instruction, resource, target, format)
    if context.literal and format.unit < 4:
        return _NarrowTexels(context, instruction, resource, target, format)
    return _Texels(context, instruction, resource, target, format)


class _Surface(Storage):
    def __init__(
        self,
        context: Context,
        instruction: Instruction,
        resource: Resource,
        target: Target,
        format: Format | None,
    ) -> None:
        super().__init__(context, instruction, resource)
        self.target = target
        self.format = format
        self.axes = min(target.coordinates, 3)  # a cube's layers and faces share one

    def check_atomic(self) -> None:
        format = self.format
        if format is None or format.size != 4 or len(format.fields) != 1 or format.numeric.endswith("NORM"):
            problem = f"an atomic needs R32_UINT, R32_SINT or R32_FLOAT, which {self.resource.name} is not"
            raise Fault(problem, self.instruction.memory.text)


class _Buffered(_Surface):
    """Tightly packed texels in a storage buffer."""

    def extent(self, axis: int) -> int:
        surface, name = self.context.options.surfaces.get(self.resource.name), self.resource.name
        if self.target.multisampled:
            raise Fault(f"{name} is multisampled, so it needs a format that storage images have")
        label = f"{('width', 'height', 'depth')[axis]} of {name}"
        return self.context.parameter(label, surface.extent[axis] if surface else None, 1)

    def linear(self, address: list[int], width: int) -> int:
        """An address as one number, counting row by row, where a row is `width` long."""
        context, place = self.context, address[self.axes - 1]
        for axis in reversed(range(self.axes - 1)):
            place = context.op("u", "OpIMul", place, self.extent(axis) if axis else width)
            place = context.op("u", "OpIAdd", place, address[axis])
        return place

    def size(self) -> list[int]:
        context = self.context
        sizes = [self.extent(axis) for axis in range(self.axes)]
        if self.target.dim == "Cube":
            sizes[2] = context.with_word("OpUDiv", sizes[2], 6) if self.target.arrayed else context.word(0)
        return dimensions(context, sizes, context.word(1))


class _RawRows(_Buffered, Words):
    """x counts bytes, the other coordinates rows and slices."""

    def first(self, address: list[int]) -> int:
        context, name = self.context, self.resource.name
        surface = context.options.surfaces.get(name)
        pitch = surface.extent[0] * self.format.size if surface and self.format else None
        if pitch and pitch % 4 and self.axes > 1:
            raise Fault(f"{name} is raw, so its rows must be whole words, not {pitch} bytes")
        return super().first([self.linear(address, context.parameter(f"bytes in a row of {name}", pitch, 4))])


class _Texels(_Buffered):
    """As with an image, a load outside the extent gives zeros and a store there does nothing."""

    format: Format

    def _locate(self, byte: int) -> _Place:
        context = self.context
        buffer = context.resources.buffer(self.resource.name)
        pointer = context.resources.word(buffer, context.with_word("OpShiftRightLogical", byte, 2))
        if self.format.unit == 4:
            return pointer, None
        return pointer, context.with_word("OpIMul", context.with_word("OpBitwiseAnd", byte, 3), 8)

    def _read_unit(self, place: _Place) -> int:
        context, (pointer, bit) = self.context, place
        word = context.function.load(context.types["u"], pointer)
        return word if bit is None else context.op("u", "OpShiftRightLogical", word, bit)

    def _write_unit(self, place: _Place, value: int, mask: int) -> None:
        """`mask` is a number, with the bits of the unit that are to change."""
        context, (pointer, bit) = self.context, place
        if mask == ALL_ONES:
            context.function.store(pointer, value)
            return
        # The rest of the word may be another invocation's.
        changed = context.word(mask)
        if bit is not None:
            value, changed = (context.op("u", "OpShiftLeftLogical", part, bit) for part in (value, changed))
        order = (context.scope("Device"), context.semantics())
        context.op("u", "OpAtomicAnd", pointer, *order, context.op("u", "OpNot", changed))
        context.op("u", "OpAtomicOr", pointer, *order, value)

    def _inside(self, address: list[int], action: Callable[[list[_Place]], list[int]]) -> list[int]:
        """Call `action` with the place of each unit of the texel; see `Format.unit`."""
        context, format = self.context, self.format

        def act_at(start: int) -> list[int]:
            offsets = range(0, format.size, format.unit)
            return action([self._locate(context.add(start, offset)) for offset in offsets])

        bounds = [
            context.op("b", "OpULessThan", address[axis], self.extent(axis)) for axis in range(self.axes)
        ]
        start = context.with_word("OpIMul", self.linear(address, self.extent(0)), format.size)
        if context.literal:
            # A texel past the end of a row would land in the next row, where nobody would notice.
            return act_at(context.select("u", context.all(bounds), start, context.word(_PAST_ANY_BUFFER)))
        return context.when(context.all(bounds), lambda: act_at(start))

    def load(self, address: list[int], channels: list[int]) -> list[int]:
        def read(places: list[_Place]) -> list[int]:
            words = unpack(self.context, self.format, [self._read_unit(place) for place in places])
            return [words[channel] for channel in channels]

        return self._inside(address, read)

    def store(self, address: list[int], words: dict[int, int]) -> list[int]:
        def write(places: list[_Place]) -> list[int]:
            for unit, (value, mask) in pack(self.context, self.format, words).items():
                self._write_unit(places[unit], value, mask)
            return []

        return self._inside(address, write)

    def atomic(self, address: list[int], change: Change) -> int:
        self.check_atomic()
        return self._inside(address, lambda places: [change(places[0][0], "Device", "u")])[0]


class _NarrowTexels(_Texels):
    """For a literal translation: units of 1 or 2 bytes, each accessed alone.

    Whole words would make neighbouring texels seem to race, and could reach past the end of the image.
    """

    def _locate(self, byte: int) -> _Place:
        context, size = self.context, self.format.unit
        index = context.with_word("OpUDiv", byte, size)
        return context.resources.narrow_element(self.resource.name, size, index), None

    def _read_unit(self, place: _Place) -> int:
        context = self.context
        unit = context.function.load(context.module.uint(8 * self.format.unit), place[0])
        return context.op("u", "OpUConvert", unit)

    def _write_unit(self, place: _Place, value: int, mask: int) -> None:
        context, bits = self.context, 8 * self.format.unit
        if mask != (1 << bits) - 1:
            kept = context.with_word("OpBitwiseAnd", self._read_unit(place), ~mask)
            value = context.op("u", "OpBitwiseOr", kept, value)
        context.function.store(place[0], context.function.op("OpUConvert", context.module.uint(bits), value))


class _Image(_Surface):
    """A storage image or storage texel buffer. One of unknown format is taken to hold floats."""

    @property
    def kind(self) -> str:
        return self.format.kind if self.format else "f"

    def _variable(self) -> tuple[int, int]:
        """The image's type, and its variable."""
        context, target = self.context, self.target
        image_type = context.module.image(
            context.types[self.kind],
            target.dim,
            storage=True,
            format=(self.format and self.format.image_format) or "Unknown",
            arrayed=target.arrayed,
            multisampled=target.multisampled,
        )
        kind: DescriptorKind = "storage_texel_buffer" if target.dim == "Buffer" else "storage_image"
        return image_type, context.resources.image(self.resource.name, kind, image_type)

    def _texel(self, address: list[int], access: str) -> tuple[int, int, list[int]]:
        """The image, the coordinate and the image operands."""
        context = self.context
        if self.format is None:
            context.module.capability(f"StorageImage{access}WithoutFormat")
        sample = [context.module.enumerant("ImageOperands", "Sample"), *address[3:]]
        image = context.function.load(*self._variable())
        return image, context.vector("u", address[: self.axes]), sample if self.target.multisampled else []

    def load(self, address: list[int], channels: list[int]) -> list[int]:
        context = self.context
        image, coordinate, operands = self._texel(address, "Read")
        texel = context.op(f"{self.kind}4", "OpImageRead", image, coordinate, *operands)
        words = as_words(context, self.kind, texel)
        return [words[channel] for channel in channels]

    def store(self, address: list[int], words: dict[int, int]) -> list[int]:
        context = self.context
        image, coordinate, operands = self._texel(address, "Write")
        parts = [words.get(channel, context.word(0)) for channel in range(4)]
        if self.format and self.kind != "f":
            # Gallium clamps an integer that does not fit, and Vulkan leaves it undefined.
            units = pack(context, self.format, dict(enumerate(parts)))
            parts = unpack(context, self.format, [value for value, _ in units.values()])
        texel = context.vector(self.kind, [context.cast((part, "u"), self.kind) for part in parts])
        context.function.do("OpImageWrite", image, coordinate, texel, *operands)
        return []

    def atomic(self, address: list[int], change: Change) -> int:
        self.check_atomic()
        if self.kind == "f":
            raise self.refusal()
        context = self.context
        sample = address[3] if self.target.multisampled else context.word(0)
        coordinate = context.vector("u", address[: self.axes])
        pointer_type = context.module.pointer("Image", context.types[self.kind])
        _, variable = self._variable()
        pointer = context.function.op("OpImageTexelPointer", pointer_type, variable, coordinate, sample)
        return change(pointer, "Device", self.kind)

    def size(self) -> list[int]:
        context, count = self.context, self.target.extents
        image = context.function.load(*self._variable())
        sizes = context.split("u", context.op(f"u{count}", "OpImageQuerySize", image), count)
        return dimensions(context, sizes, samples_of(context, image, self.target))


def samples_of(context: Context, image: int, target: Target) -> int:
    return context.op("u", "OpImageQuerySamples", image) if target.multisampled else context.word(1)


def dimensions(context: Context, sizes: list[int], last: int) -> list[int]:
    """The four words of a query: the sizes, zeros, and a count of samples or levels."""
    return [*sizes, *[context.word(0)] * (3 - len(sizes)), last]


def as_words(context: Context, kind: str, texel: int) -> list[int]:
    return context.split("u", texel if kind == "u" else context.op("u4", "OpBitcast", texel), 4)
