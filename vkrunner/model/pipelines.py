"""Shaders, and pipelines: shaders with everything that is bound to them."""

from collections.abc import Mapping
from dataclasses import field
from typing import Literal

from spvasm.interface import DescriptorKind
from spvasm.records import record
from vkrunner.data.formats import Format
from vkrunner.data.plain import Plain
from vkrunner.errors import Location
from vkrunner.model.rays import RayStageKind, RayTracing, Scene
from vkrunner.model.state import STATE

StageKind = Literal[
    "compute",
    "task",
    "mesh",
    "vertex",
    "tessellation_control",
    "tessellation_evaluation",
    "geometry",
    "fragment",
    RayStageKind,
]
WITH_WORKGROUPS = ("compute", "task", "mesh")


def vulkan_stage_name(kind: str) -> str:
    """As `vkrunner.registry.lookup.enumerants` has it."""
    return "raygen" if kind == "ray_generation" else kind


@record(frozen=True, eq=False)
class Shader(Plain):
    name: str
    language: str  # a key of `vkrunner.model.languages.LANGUAGES`
    source: str | bytes  # bytes: a SPIR-V binary
    where: Location  # of the source's first character, in the case or in the shader's own file
    target_env: str | None = None  # None: the source's own header, else Vulkan 1.1
    defines: Mapping[str, str] = field(default_factory=dict)
    includes: Mapping[str, str] = field(default_factory=dict)  # path → text, tried before the disk
    local_memory: int = 0  # TGSI, bytes
    private_memory: int = 0  # TGSI, bytes
    lockstep: bool = False  # TGSI
    stage: StageKind | None = None  # where the format states it apart from any use
    origins: tuple[Location, ...] = ()  # of each line, where the source was joined from several places

    def __hash__(self) -> int:
        return hash((self.name, self.source))  # `origins` may be long


@record(frozen=True)
class SubgroupControl:
    full: bool = False
    varying: bool = False
    size: int | Literal["min", "max"] | None = None


@record(frozen=True, eq=False)
class Stage(Plain):
    kind: StageKind
    shader: Shader
    entry: str | None = None  # None: the only one, else `main`. TGSI: an instruction index
    # By SpecId. A number is converted to the constant's type, and its id must exist; bytes go as they are.
    specialization: Mapping[int, int | float | bytes] = field(default_factory=dict)
    compile_options: tuple[str, ...] = ()  # OpenCL C
    optimizations: tuple[str, ...] = ()  # flags of spirv-opt
    subgroup: SubgroupControl = SubgroupControl()


@record(frozen=True)
class Binding:
    """One descriptor: a resource, a sampler, both, or a scene."""

    resource: str | None = None
    sampler: str | None = None
    # None: as the module declares it, which it then must. With a kind, the module need not use it.
    kind: DescriptorKind | None = None
    offset: int = 0
    # None: to the resource's end. The descriptor reaches further, so that a driver which discards stores
    # outside it cannot hide an overrun.
    size: int | None = None
    dynamic_offset: int | None = None
    level: int = 0  # the first mip level of the view
    scene: Scene | None = None

    @property
    def start(self) -> int:
        return self.offset + (self.dynamic_offset or 0)

    def extent(self, resource_size: int) -> int:
        """How many of its resource's bytes it names."""
        return resource_size - self.start if self.size is None else self.size


@record(frozen=True, eq=False)
class Constant(Plain):
    """A kernel argument passed by value: numbers, converted to the parameter's type, or its bytes."""

    value: tuple[int | float, ...] | bytes


@record(frozen=True)
class LocalMemory:
    size: int


Slot = tuple[int, int]  # descriptor set, binding
Argument = tuple[Binding, ...] | Constant | LocalMemory


@record(frozen=True)
class VertexInput:
    location: int
    resource: str
    format: Format
    offset: int
    stride: int
    per_instance: bool = False

    def end(self, index: int) -> int:
        """The byte after the data of that vertex or instance."""
        return self.offset + index * self.stride + self.format.size


@record(frozen=True)
class Attachment:
    resource: str
    level: int = 0


@record(frozen=True, eq=False)
class Graphics(Plain):
    size: tuple[int, int]  # of the framebuffer
    colors: Mapping[int, Attachment]  # by location
    depth_stencil: Attachment | None = None
    resolves: Mapping[int, Attachment] = field(default_factory=dict)  # by the colour's location
    vertex_inputs: tuple[VertexInput, ...] = ()
    indices: str | None = None
    index_bytes: Literal[1, 2, 4] = 4
    viewport: tuple[float, float, float, float, float, float] | None = None  # as VkViewport
    # What differs from the defaults of `vkrunner.model.state.STATE`, the topology too.
    state: Mapping[str, int | float] = field(default_factory=dict)

    def setting(self, name: str) -> int | float:
        """A member of the state, or its default."""
        return self.state.get(name, STATE[name].default)

    def attachments(self) -> list[Attachment]:
        depth = [self.depth_stencil] if self.depth_stencil else []
        return [*self.colors.values(), *depth, *self.resolves.values()]


@record(frozen=True, eq=False)
class Pipeline(Plain):
    """Steps with equal pipelines share its compilation and its descriptor sets."""

    stages: tuple[Stage, ...]
    where: Location
    bindings: Mapping[Slot, tuple[Binding, ...]] = field(default_factory=dict)  # several: an array
    # What the shader's language names itself: a TGSI register such as `RES[0]`, `INPUT` or `GLOBAL`,
    # or a kernel's parameter by name or number.
    arguments: Mapping[str | int, Argument] = field(default_factory=dict)
    block: tuple[int, int, int] | None = None  # TGSI and OpenCL C: the workgroup size
    global_offset: tuple[int, int, int] = (0, 0, 0)
    work_dim: int = 3
    graphics: Graphics | None = None
    rays: RayTracing | None = None

    def all_bindings(self) -> list[Binding]:
        """Those that are given by number, then those among the arguments."""
        given = (*self.bindings.values(), *self.arguments.values())
        return [binding for array in given if isinstance(array, tuple) for binding in array]

    def attached_and_bound(self) -> list[str]:
        """The resources that a launch might write through a descriptor or an attachment."""
        attachments = self.graphics.attachments() if self.graphics else []
        bound = [binding.resource for binding in self.all_bindings() if binding.resource]
        return bound + [attachment.resource for attachment in attachments]

    def scenes(self) -> list[Scene]:
        return [binding.scene for array in self.bindings.values() for binding in array if binding.scene]
