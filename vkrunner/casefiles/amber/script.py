"""What an AmberScript has declared so far."""

from collections.abc import Container
from dataclasses import field, replace
from pathlib import Path

from spvasm.errors import quoted
from spvasm.records import record
from vkrunner.casefiles.amber.source import Source
from vkrunner.casefiles.common.data import DataType, Elements
from vkrunner.casefiles.common.drawing import DEFAULT_SIZE
from vkrunner.casefiles.common.line import Line
from vkrunner.data.contents import ZEROS, Combined
from vkrunner.data.formats import Format
from vkrunner.data.layout import Type
from vkrunner.data.values import Content, Raw
from vkrunner.errors import CaseError, Location
from vkrunner.model.pipelines import (
    Argument,
    Attachment,
    Binding,
    Shader,
    Slot,
    Stage,
    VertexInput,
)
from vkrunner.model.rays import Geometry, Scene
from vkrunner.model.resources import Resource, Sampler, Shape


@record(eq=False)
class Buffer:
    """A BUFFER or an IMAGE. Pipelines and copies may still change its size and make it an image."""

    name: str
    where: Location
    kind: DataType
    count: int = 0
    content: Elements | Raw | None = None
    extent: tuple[int, int, int] | None = None
    dimensions: int = 2
    levels: int = 1
    samples: int = 1

    @property
    def size(self) -> int:
        return self.count * self.kind.stride

    def require_size(self, where: Location) -> None:
        if not self.count:
            raise CaseError(f"{self.name} is empty: no data, FRAMEBUFFER_SIZE or COPY gives it a size", where)

    def format(self, where: Location) -> Format:
        if self.kind.format is None:
            raise CaseError(f"{self.name} holds matrices or structs, which have no pixel format", where)
        return self.kind.format

    def use_as_texels(self, where: Location) -> None:
        self.format(where)
        self.kind = self.kind.tight()

    def use_as_image(self, where: Location) -> None:
        self.use_as_texels(where)
        self.extent = self.extent or (1, 1, 1)

    def resize(self, width: int, height: int, depth: int = 1) -> None:
        self.extent, self.count = (width, height, depth), width * height * depth

    def shape(self) -> Shape | None:
        format = self.kind.format
        if self.extent is None or format is None or format.size != self.kind.stride:
            return None
        return Shape(format, self.extent, self.dimensions, 1, self.levels, self.samples)

    def resource(self) -> Resource:
        shape = self.shape()
        if shape and shape.texels > self.count:
            raise CaseError(
                f"{self.name} has too little data for an image of {shape.texels} texels", self.where
            )
        return Resource(
            self.name,
            self.size,
            self.where,
            self._content(),
            shape,
            self.kind.format,
            element=self.kind.element,
        )

    def _content(self) -> Content:
        """The buffer's size and stride may have changed since its data was given."""
        if isinstance(self.content, Elements):
            return replace(self.content, kind=self.kind).content(self.size)
        return Combined((Raw(self.content.data[: self.size]),), over_zeros=True) if self.content else ZEROS


@record(eq=False)
class Draft:
    """A PIPELINE as declared. Each way of running it becomes a Pipeline once the buffers' sizes are known."""

    name: str
    where: Location
    kind: str  # compute, graphics or raytracing
    stages: dict[str, Stage] = field(default_factory=dict)  # by `stage_key`
    bindings: dict[Slot, tuple[Binding, ...]] = field(default_factory=dict)
    arguments: dict[str | int, Argument] = field(default_factory=dict)
    push: bytes | str = b""
    size: tuple[int, int] = DEFAULT_SIZE
    colors: dict[int, Attachment] = field(default_factory=dict)
    depth_stencil: Attachment | None = None
    resolves: list[Attachment] = field(default_factory=list)
    vertex_inputs: dict[int, VertexInput] = field(default_factory=dict)
    indices: str | None = None
    viewport: tuple[float, float, float, float, float, float] | None = None
    state: dict[str, int | float] = field(default_factory=dict)
    shader_groups: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each as its shaders' names
    binding_tables: dict[str, tuple[str, ...]] = field(default_factory=dict)  # each as its groups' names
    libraries: dict[str, "Draft"] = field(default_factory=dict)
    ray_settings: dict[str, int] = field(default_factory=dict)  # by the command that sets each

    @property
    def is_graphics(self) -> bool:
        return self.kind == "graphics"

    def stage_key(self, stage: Stage) -> str:
        """Only a ray-tracing pipeline can have several shaders of one type."""
        return stage.shader.name if self.kind == "raytracing" else stage.kind

    def derive(self, name: str, where: Location) -> "Draft":
        """Resolve targets are not inherited, as in Amber: scripts bind them again."""
        tables = {key: dict(value) for key, value in vars(self).items() if isinstance(value, dict)}
        child = replace(self, name=name, where=where, resolves=[])
        vars(child).update(tables)
        return child

    def buffer_names(self) -> list[str]:
        """The buffers that it reads or writes, other than its attachments."""
        arrays = (
            each for each in (*self.bindings.values(), *self.arguments.values()) if isinstance(each, tuple)
        )
        names = [binding.resource for array in arrays for binding in array]
        names += (vertices.resource for vertices in self.vertex_inputs.values())
        return [name for name in (*names, self.indices, self.push) if isinstance(name, str)]

    @property
    def attachments(self) -> list[Attachment]:
        """Those that a clear reaches."""
        return [*self.colors.values(), *filter(None, [self.depth_stencil])]


@record
class Script:
    source: Source
    folder: Path
    target_env: str
    requires: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # the virtual ones
    file_starts: dict[str, Location] = field(default_factory=dict)
    shaders: dict[str, Shader] = field(default_factory=dict)  # a multi shader has no stage
    structs: dict[str, tuple[Type, int]] = field(default_factory=dict)  # each with its depth
    buffers: dict[str, Buffer] = field(default_factory=dict)
    samplers: dict[str, Sampler] = field(default_factory=dict)
    pipelines: dict[str, Draft] = field(default_factory=dict)
    bottom_levels: dict[str, tuple[Geometry, ...]] = field(default_factory=dict)
    scenes: dict[str, Scene] = field(default_factory=dict)


def new_name(line: Line, what: str, table: Container[str]) -> str:
    name = line.word(f"the name of the {what}")
    if name in table:
        line.fail(f"there is already a {what} called {quoted(name)}")
    return name
