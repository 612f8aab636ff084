"""What a translation is told, and what it tells the program that runs the module."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from spvasm.emit.float_controls import FloatControls
from spvasm.interface import DescriptorKind


class Surface(NamedTuple):
    """The image behind a RES or IMAGE register, as tightly packed texels."""

    format: str  # a PIPE_FORMAT_* name
    extent: tuple[int, int, int]  # layers count along the axis after the last that the image has
    as_buffer: bool = False  # convert texels in the shader, even where a storage image would do


class Options(NamedTuple):
    """What a program's text does not say. A size that is left out becomes a specialization constant."""

    entry: int = 0  # the index of the first instruction
    block: tuple[int, int, int] | None = None
    local_memory: int | None = None  # bytes
    private_memory: int | None = None  # bytes
    work_dim: int | None = None
    lockstep: bool = False  # even if the kernel does not poll
    surfaces: Mapping[str, Surface] = {}  # by register, such as RES[0]
    # The address and size of each buffer of global memory. None: one buffer, at address 0.
    global_buffers: tuple[tuple[int, int], ...] | None = None
    bound: Collection[str] | None = None  # the registers that an indirect index chooses among; None: all
    version: tuple[int, int] = (1, 3)  # of SPIR-V
    float_controls: FloatControls = FloatControls()  # the modes that the device has
    # For an interpreter that looks for undefined behaviour: zero nothing, guard no access that TGSI leaves
    # undefined, strengthen no barrier, work round no driver, and give each instruction its line.
    literal: bool = False

    # For the graphics stages.
    locations: Mapping[str, int] = {}  # by register, such as IN[1], where the default does not suit
    types: Mapping[str, str] = {}  # likewise: GLSL's name of a type other than vec4, such as ivec2
    attachments: Mapping[int, str] | None = None  # the type of each colour attachment; None: eight of vec4
    dual_source: bool = False  # COLOR[1] is the second source for blending into attachment 0
    framebuffer_height: int | None = None  # for FS_COORD_ORIGIN LOWER_LEFT
    first_instance: int | None = None  # None: ask the device, which needs shaderDrawParameters
    input_distances: tuple[int, int] | None = None  # the clip and cull distances of the stage before
    graphics_alarms: bool = False  # have alarms as in compute, which needs stores in this stage

    # The bytes of raw buffers, by register. A store at any distance past one goes to the word just after it.
    buffer_sizes: Mapping[str, int] = {}


class Varying(NamedTuple):
    """An input or output that has a location."""

    register: str  # IN[0], OUT[1]...
    semantic: str  # GENERIC[3], COLOR[0]...; or `attribute`
    location: int
    type: str  # as in GLSL


class Binding(NamedTuple):
    """A descriptor in set 0."""

    binding: int
    register: str  # RES[0], CONST[1], INPUT, GLOBAL...; ALARM for a word that the module reports through
    kind: DescriptorKind
    element: int = 0  # which buffer of GLOBAL
    normalized: bool | None = None  # a sampler used with a RECT target must be set so
    alarm: str = ""  # what went wrong if this word, zero before the dispatch, is not zero after it
    size: int = 0  # the bytes that a uniform buffer must have


class Parameter(NamedTuple):
    """A 32-bit specialization constant."""

    spec_id: int
    name: str
    default: int


class Translation(NamedTuple):
    binary: bytes  # its entry point is `main`
    bindings: tuple[Binding, ...]
    parameters: tuple[Parameter, ...]
    block: tuple[int, int, int] | None  # in compute, None means that parameters 0 to 2 set it
    lockstep: bool
    stage: str = "COMP"
    varyings: tuple[Varying, ...] = ()  # every output, and the inputs that it reads

    def describe(self) -> str:
        """The interface as text."""
        schedule = "lockstep" if self.lockstep else "direct"
        lines = [f"schedule: {schedule}" if self.stage == "COMP" else f"stage: {self.stage}"]
        for register, semantic, location, type_name in self.varyings:
            direction = "input" if register.startswith("IN") else "output"
            lines.append(f"{direction} {location}: {register}, {semantic}, {type_name}")
        if self.block:
            lines.append("block: {} x {} x {}".format(*self.block))
        for binding in self.bindings:
            name = binding.register + (f" {binding.element}" if binding.register == "GLOBAL" else "")
            note = f" (one word, zero before the dispatch; if set, {binding.alarm})" if binding.alarm else ""
            if binding.normalized is not None:
                note = " (normalized)" if binding.normalized else " (unnormalized)"
            lines.append(f"binding 0.{binding.binding}: {name}, {binding.kind.replace('_', ' ')}{note}")
        lines += [
            f"constant {spec_id}: {name}, default {default}" for spec_id, name, default in self.parameters
        ]
        return "\n".join(lines) + "\n"
