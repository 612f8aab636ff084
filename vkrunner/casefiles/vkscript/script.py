"""What a VkScript has declared, and the state that its [test] section changes."""

from dataclasses import field

from spvasm.interface import DescriptorKind
from spvasm.records import record
from vkrunner.casefiles.common import drawing
from vkrunner.casefiles.common.data import DataType
from vkrunner.casefiles.vkscript.dialects import Dialect
from vkrunner.data.contents import ZEROS
from vkrunner.data.formats import Format, find_format
from vkrunner.data.layout import Layout
from vkrunner.data.values import Raw
from vkrunner.errors import Location
from vkrunner.model.pipelines import Attachment, Binding, Pipeline, Shader, Slot, StageKind, VertexInput
from vkrunner.model.resources import Resource, Shape
from vkrunner.model.steps import Clear, Step, Tolerance

FRAMEBUFFER, DEPTH_STENCIL, INDICES = "framebuffer", "depthstencil", "indices"


@record
class Buffer:
    """It grows to hold all that the script puts in it."""

    name: str
    where: Location
    kind: DescriptorKind
    size: int = 0
    initial: list[Raw] = field(default_factory=list)
    # Amber takes `ssbo BINDING SIZE` as a number of elements, of the type that the buffer is first used with.
    elements: int = 0
    first_type: DataType | None = None


@record
class Script:
    dialect: Dialect
    target_env: str
    requires: list[str] = field(default_factory=list)
    subgroup_size: int | None = None
    size: tuple[int, int] = drawing.DEFAULT_SIZE
    formats: dict[str, Format] = field(
        default_factory=lambda: {FRAMEBUFFER: find_format(drawing.DEFAULT_FORMAT)}
    )
    shader_sections: dict[StageKind, list[Shader]] = field(default_factory=dict)
    shaders: dict[StageKind, Shader] = field(default_factory=dict)
    vertex_inputs: tuple[VertexInput, ...] = ()
    resources: dict[str, Resource] = field(default_factory=dict)

    buffers: dict[Slot, Buffer] = field(default_factory=dict)
    # Every pipeline binds every buffer. They share this table, which is filled in once the sizes are final.
    bindings: dict[Slot, tuple[Binding, ...]] = field(default_factory=dict)
    push: bytes = b""
    layouts: dict[str, tuple[Layout, bool]] = field(default_factory=dict)  # with whether it is row-major
    tolerances: list[Tolerance] = field(default_factory=list)
    entries: dict[StageKind, str] = field(default_factory=dict)
    state: dict[str, int | float] = field(default_factory=dict)
    clear: Clear = field(default_factory=lambda: Clear(Location(""), Attachment(FRAMEBUFFER)))
    rectangles: drawing.Rectangles = field(default_factory=drawing.Rectangles)
    pipelines: dict[tuple[object, ...], Pipeline] = field(default_factory=dict)

    steps: list[Step] = field(default_factory=list)
    _queued: list[Step] = field(default_factory=list)

    def queue(self, *steps: Step) -> None:
        """VkRunner holds the device's work back until the next probe, so `subdata` overtakes it."""
        (self.steps if self.dialect.is_amber else self._queued).extend(steps)

    def flush(self, *steps: Step) -> None:
        self.steps += (*self._queued, *steps)
        self._queued.clear()

    def attachments(self, where: Location) -> list[Attachment]:
        """The framebuffer, then any depth and stencil buffer. They exist from their first use."""
        for name in self.formats.keys() - self.resources.keys():
            shape = Shape(self.formats[name], (*self.size, 1))
            self.resources[name] = Resource(name, shape.size, where, ZEROS, shape)
        return [Attachment(name) for name in self.formats]
