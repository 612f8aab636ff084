"""The Input and Output variables behind IN, OUT and SV registers, each made on first use."""

from collections.abc import Callable
from typing import NamedTuple

from spvasm.tgsi.builder import Builder
from spvasm.tgsi.interface import Varying
from spvasm.tgsi.program import Fault
from spvasm.tgsi.properties import makes_points, vertices_of
from spvasm.tgsi.semantics import (
    CLIP_DISTANCE,
    COLOR_ATTACHMENTS,
    CULL_DISTANCE,
    FLOAT_ONE,
    OF_A_VERTEX,
    SYSTEM_VALUES,
    BuiltIn,
    Port,
)
from spvasm.tgsi.values import Value

# GLSL's name of a type → the kind of its components, and how many it has.
TYPES = {"float": ("f", 1), "int": ("s", 1), "uint": ("u", 1)} | {
    f"{prefix}vec{count}": (kind, count)
    for prefix, kind in (("", "f"), ("i", "s"), ("u", "u"))
    for count in (2, 3, 4)
}
_MISSING_COMPONENTS = {"f": (0, 0, 0, FLOAT_ONE), "s": (0, 0, 0, 1), "u": (0, 0, 0, 1)}
_POINT_SIZE_CAPABILITIES = {
    "GEOM": "GeometryPointSize",
    "TESS_CTRL": "TessellationPointSize",
    "TESS_EVAL": "TessellationPointSize",
}
_MAX_DISTANCES = 8


class Variable(NamedTuple):
    id: int
    storage: str
    kind: str  # of its components
    components: int
    is_scalar: bool


class Ports:
    """Where a register is `per_vertex`, the methods take `vertex`: the id of its first index."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._program = builder.program
        self._options = builder.options
        self._built_ins: dict[tuple[str, str], Variable] = {}  # by storage class and name
        self._located: dict[tuple[str, int], list[Variable]] = {}  # by register
        self._started_as_helper = 0
        self.varyings: list[Varying] = []

    def read(self, port: Port, channel: int, vertex: int = 0) -> Value:
        if port.built_in and (adjusted := _ADJUSTED.get(port.built_in.name)):
            return adjusted(self, port, channel)
        return self._read_plain(port, channel, vertex)

    def _read_plain(self, port: Port, channel: int, vertex: int = 0) -> Value:
        places = self._places(port, channel)
        if places:
            variable, component = places[0]
            pointer = self._pointer(variable, component, vertex)
            return self._builder.function.load(self._builder.types[variable.kind], pointer), variable.kind
        if port.built_in is None:
            return _MISSING_COMPONENTS[self.located(port)[0].kind][channel], "k"
        if port.built_in.others:
            return port.built_in.others[channel], "k"
        return self.read(port, 0, vertex)

    def write(self, port: Port, channel: int, value: Value, vertex: int = 0) -> None:
        """A channel that Vulkan has no place for, such as y of PSIZE, is dropped."""
        builder = self._builder
        for variable, component in self._places(port, channel):
            pointer = self._pointer(variable, component, vertex)
            builder.function.store(pointer, builder.cast(value, variable.kind))

    def system_value(self, semantic: str, channel: int = 0) -> Value:
        """The value of an SV register that the program need not declare."""
        port = Port("SV", 0, semantic, built_in=SYSTEM_VALUES[self._program.stage][semantic])
        return self._read_plain(port, channel)

    def write_default_point_size(self) -> None:
        """Without PSIZE, Gallium takes the size from the rasterizer's state. Vulkan has no such state."""
        program = self._program
        has_size = any(port.semantic == "PSIZE" for port in program.ports["OUT"].values())
        if not has_size and (program.stage == "VERT" or makes_points(program)):
            self.write(Port("OUT", 0, "PSIZE", 0, OF_A_VERTEX["PSIZE"]), 0, (FLOAT_ONE, "k"))

    def declare_outputs(self) -> None:
        """Also those that are never written, since the next stage may declare them as inputs."""
        for port in self._program.ports["OUT"].values():
            with self._builder.at(port.offset):
                for channel in range(4):
                    self._places(port, channel)

    def _pointer(self, variable: Variable, component: int, vertex: int) -> int:
        builder = self._builder
        path = [vertex] if vertex else []
        if not variable.is_scalar:
            path.append(builder.word(component))
        if not path:
            return variable.id
        return builder.function.access(variable.storage, builder.types[variable.kind], variable.id, *path)

    def _places(self, port: Port, channel: int) -> list[tuple[Variable, int]]:
        """The variables that hold a channel, each with the component. One colour may go to several."""
        built_in = port.built_in
        if built_in is None:
            return [(variable, channel) for variable in self.located(port) if channel < variable.components]
        if built_in is CLIP_DISTANCE:
            return self._distance_places(port, 4 * port.number + channel)
        component = built_in.channels.find("xyzw"[channel])
        if component < 0:
            return []
        return [(self._built_in(port, built_in, len(built_in.channels)), component)]

    def _distance_places(self, port: Port, distance: int) -> list[tuple[Variable, int]]:
        """The CLIPDIST registers hold the clip distances first, then the cull distances."""
        given = self._options.input_distances if port.file != "OUT" else None
        clip, cull = given or self._program.distances(port.file)
        if clip + cull > _MAX_DISTANCES:
            raise Fault(f"there are more than {_MAX_DISTANCES} clip and cull distances")
        if distance < clip:
            return [(self._built_in(port, CLIP_DISTANCE, clip), distance)]
        if distance < clip + cull:
            return [(self._built_in(port, CULL_DISTANCE, cull), distance - clip)]
        return []

    def _declare(self, port: Port, kind: str, components: int, is_array: bool = False) -> Variable:
        builder, module = self._builder, self._builder.module
        if is_array:
            held = module.array(builder.types[kind], components)
        else:
            held = builder.types[f"{kind}{components}"]
        if port.per_vertex:
            held = module.array(held, vertices_of(self._program, port.file))
        storage = "Output" if port.file == "OUT" else "Input"
        variable = module.variable(storage, held, name="" if port.built_in else port.name)
        decorations = port.decorations
        if (self._program.stage, storage) == ("FRAG", "Input") and kind in "us":
            decorations = ("Flat",)  # Vulkan interpolates no integers
        for decoration in decorations:
            module.decorate(variable, decoration)
        if port.stream:
            module.decorate(variable, "Stream", port.stream)
        return Variable(variable, storage, kind, components, is_scalar=components == 1 and not is_array)

    def _built_in(self, port: Port, built_in: BuiltIn, components: int) -> Variable:
        key = ("Output" if port.file == "OUT" else "Input", built_in.name)
        if key in self._built_ins:
            return self._built_ins[key]
        module, program = self._builder.module, self._program
        variable = self._built_ins[key] = self._declare(port, built_in.kind, components, built_in.is_array)
        module.decorate(variable.id, "BuiltIn", module.enumerant("BuiltIn", built_in.name))
        if built_in.capability:
            module.capability(built_in.capability)
        if built_in.extension:
            module.extension(built_in.extension)
        if port.semantic.startswith("SUBGROUP"):
            self._builder.use_subgroups()
        if port.semantic == "PSIZE" and program.stage in _POINT_SIZE_CAPABILITIES:
            module.capability(_POINT_SIZE_CAPABILITIES[program.stage])
        if key == ("Output", "Layer") and program.properties.get("LAYER_VIEWPORT_RELATIVE"):
            module.extension("SPV_NV_viewport_array2")
            module.decorate(variable.id, "ViewportRelativeNV")
        if built_in.name == "HelperInvocation" and module.version >= (1, 6):
            module.decorate(variable.id, "Volatile")
        return variable

    def located(self, port: Port) -> list[Variable]:
        """The variables of a register that is not a built-in."""
        key = (port.file, port.register)
        if key not in self._located:
            self._located[key] = [self._locate(port, *place) for place in self._locations(port)]
        return self._located[key]

    def _locations(self, port: Port) -> list[tuple[int, str]]:
        """Each with the name of its type."""
        options = self._options
        type_name = options.types.get(port.name, "vec4")
        if (self._program.stage, port.file) == ("FRAG", "OUT"):
            attachments = options.attachments
            if attachments is None:
                attachments = dict.fromkeys(range(COLOR_ATTACHMENTS), type_name)
            if port.number == 0 and self._program.properties.get("FS_COLOR0_WRITES_ALL_CBUFS"):
                others = {other.number for other in self._program.ports["OUT"].values()} - {0}
                targets = [target for target in attachments.items() if target[0] not in others]
                return targets or [(0, type_name)]
            location = options.locations.get(port.name, port.number)
            return [(location, attachments.get(location, type_name))]
        return [(options.locations.get(port.name, port.location), type_name)]

    def _locate(self, port: Port, location: int, type_name: str) -> Variable:
        if type_name not in TYPES:
            raise Fault(f"the type of {port.name} must be one of {', '.join(TYPES)}, not {type_name!r}")
        for other in self.varyings:
            if other.location == location and other.register.startswith(port.file):
                both = f"{other.semantic} and {port.meaning} are both at location {location}"
                raise Fault(f"{both}; move one of them, as with --location '{port.name}=N'")
        self.varyings.append(Varying(port.name, port.meaning, location, type_name))
        module, variable = self._builder.module, self._declare(port, *TYPES[type_name])
        is_second_source = self._options.dual_source and (port.file, port.meaning) == ("OUT", "COLOR[1]")
        module.decorate(variable.id, "Location", 0 if is_second_source else location)
        if is_second_source:
            module.decorate(variable.id, "Index", 1)
        return variable

    # The system values that Gallium defines otherwise than Vulkan.

    def _vertex_id(self, port: Port, channel: int) -> Value:
        index, _ = self.system_value("VERTEXID")
        if port.semantic == "VERTEXID_NOBASE":
            index = self._builder.op("u", "OpISub", index, self.system_value("BASEVERTEX")[0])
        return index, "u"

    def _base_instance(self, port: Port, channel: int) -> Value:
        first = self._options.first_instance
        return self.system_value("BASEINSTANCE") if first is None else (self._builder.word(first), "u")

    def _instance_id(self, port: Port, channel: int) -> Value:
        """Gallium counts instances from 0, and Vulkan from the draw's first instance."""
        index, _ = self.system_value("INSTANCEID")
        base, _ = self._base_instance(port, channel)
        return self._builder.op("u", "OpISub", index, base), "u"

    def _window_position(self, port: Port, channel: int) -> Value:
        builder, properties = self._builder, self._program.properties
        position, _ = self.system_value("POSITION", channel)
        if channel == 1 and properties.get("FS_COORD_ORIGIN"):
            rows = builder.parameter("height of the framebuffer", self._options.framebuffer_height, 1)
            position = builder.op("f", "OpFSub", builder.op("f", "OpConvertUToF", rows), position)
        if channel < 2 and properties.get("FS_COORD_PIXEL_CENTER"):
            position = builder.op("f", "OpFSub", position, builder.constant("f", 0.5))
        return position, "f"

    def _face(self, port: Port, channel: int) -> Value:
        """As a system value it is a boolean. As an input it is a float, whose sign tells the face."""
        if port.file == "SV":
            return self._read_plain(port, channel)
        if channel:
            return _MISSING_COMPONENTS["f"][channel], "k"
        builder, (is_front, _) = self._builder, self.system_value("FACE")
        return builder.select("f", is_front, builder.constant("f", 1), builder.constant("f", -1)), "f"

    def remember_helper_status(self) -> None:
        """DEMOTE may change Vulkan's built-in, and must not change HELPER_INVOCATION."""
        builder = self._builder
        self._started_as_helper = builder.module.variable("Private", builder.types["b"])
        builder.function.store(self._started_as_helper, self.system_value("HELPER_INVOCATION")[0])

    def _helper_status(self, port: Port, channel: int) -> Value:
        if not self._started_as_helper:
            return self.system_value("HELPER_INVOCATION")
        return self._builder.function.load(self._builder.types["b"], self._started_as_helper), "b"

    def _block_size(self, port: Port, channel: int) -> Value:
        return (self._builder.block_size(channel), "u") if channel < 3 else (1, "k")

    def _work_dimensions(self, port: Port, channel: int) -> Value:
        return self._builder.parameter("work dimensions", self._options.work_dim, 3), "u"


_ADJUSTED: dict[str, Callable[[Ports, Port, int], Value]] = {
    "VertexIndex": Ports._vertex_id,
    "BaseInstance": Ports._base_instance,
    "InstanceIndex": Ports._instance_id,
    "FragCoord": Ports._window_position,
    "FrontFacing": Ports._face,
    "HelperInvocation": Ports._helper_status,
    "WorkgroupSize": Ports._block_size,
    "WorkDim": Ports._work_dimensions,
}
