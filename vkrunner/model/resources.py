"""The memory and samplers that a case owns. Pipelines and steps refer to them by name."""

from dataclasses import replace

from spvasm.records import record
from vkrunner.data.formats import Format
from vkrunner.data.layout import Element
from vkrunner.data.values import Content
from vkrunner.errors import Location


@record(frozen=True)
class Shape:
    """What makes a resource an image. Its bytes are level 0, tightly packed: x, y, z, then layers."""

    format: Format
    extent: tuple[int, int, int]
    dimensions: int = 2
    layers: int = 1  # a cube has six
    levels: int = 1
    samples: int = 1

    @property
    def box(self) -> tuple[int, int, int]:
        """Its extent, with the layers counted as further slices."""
        width, height, depth = self.extent
        return width, height, depth * self.layers

    @property
    def texels(self) -> int:
        width, height, depth = self.extent
        return width * height * depth * self.layers

    @property
    def size(self) -> int:
        return self.texels * self.format.size

    def of_level(self, level: int) -> "Shape":
        width, height, depth = (max(side >> level, 1) for side in self.extent)
        return replace(self, extent=(width, height, depth), levels=1)


@record(frozen=True)
class MipLevel:
    """Makes a resource stand for the bytes of an image's level. Without content, it begins as every texel
    of that level does: as the image's first texel. It can be checked and written, and not bound as an image.
    """

    image: str
    level: int

    @property
    def name(self) -> str:
        return f"{self.image}.level{self.level}"


@record(frozen=True)
class Relocation:
    """The device address of `target` is added to the 64-bit integer at byte `offset`."""

    offset: int
    target: str


@record(frozen=True)
class Resource:
    """Bytes on the device. One with a shape can be bound as an image or as a buffer, even in turn."""

    name: str
    size: int
    where: Location
    content: Content | None = None  # None: poison
    shape: Shape | None = None
    texel_format: Format | None = None  # for a texel buffer that has no shape
    handle: int = 0  # TGSI: the 32-bit address of its first byte in global memory
    relocations: tuple[Relocation, ...] = ()
    element: Element | None = None  # the type that it was declared with, for showing its values
    level_of: MipLevel | None = None

    @property
    def format(self) -> Format | None:
        return self.shape.format if self.shape else self.texel_format


@record(frozen=True)
class Sampler:
    """Each `int` is the value of Vulkan's enumerant; see `vkrunner.registry.lookup.enumerant`."""

    mag_filter: int = 0
    min_filter: int = 0
    mipmap_mode: int = 0
    address: tuple[int, int, int] = (0, 0, 0)
    border: int = 0
    min_lod: float = 0.0
    max_lod: float = 1000.0
    normalized: bool = True
    compare: int | None = None
