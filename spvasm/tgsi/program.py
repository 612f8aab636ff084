"""A parsed TGSI program."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from spvasm.errors import Error, quoted, suggestion
from spvasm.preprocess import Preprocessed
from spvasm.tgsi.semantics import STAGES, Port

MAX_INSTRUCTIONS = 100_000  # as written, and again with every call inlined
MAX_REGISTERS = 8192  # in a file
MAX_RESOURCES = 128  # in a file
MAX_NESTING = 64  # of control flow and calls together

BLOCK_PROPERTIES = ("CS_FIXED_BLOCK_WIDTH", "CS_FIXED_BLOCK_HEIGHT", "CS_FIXED_BLOCK_DEPTH")
RESOURCE_FILES = ("RES", "IMAGE", "SVIEW", "SAMP", "BUFFER", "MEMORY")
BUFFERED_FILES = ("CONST", "HWATOMIC")  # indexed by buffer, then within it
PORT_FILES = ("IN", "OUT", "SV")
XYZW = (0, 1, 2, 3)


class Fault(Exception):
    """Something wrong with the current statement. Whoever knows its place turns this into an Error."""

    def __init__(self, message: str, culprit: str = "") -> None:
        self.message = message
        self.culprit = culprit  # the statement's text to point at


def unknown(what: str, word: str, known: Iterable[str]) -> Fault:
    return Fault(f"unknown {what} {quoted(word)}{suggestion(word, known)}", word)


class Target(NamedTuple):
    """The shape of a texture or image."""

    dim: str  # SPIR-V's
    axes: int  # coordinates, without the layer
    arrayed: bool = False
    multisampled: bool = False
    shadow: bool = False
    rectangle: bool = False  # addressed in texels

    @property
    def coordinates(self) -> int:
        return self.axes + self.arrayed

    @property
    def extents(self) -> int:
        """How many numbers its size has."""
        return self.coordinates - (self.dim == "Cube")

    @property
    def view(self) -> tuple[str, bool, bool]:
        """What two targets must share to describe the same image."""
        return self.dim, self.arrayed, self.multisampled


TARGETS = {
    "BUFFER": Target("Buffer", 1),
    "1D": Target("1D", 1),
    "2D": Target("2D", 2),
    "3D": Target("3D", 3),
    "CUBE": Target("Cube", 3),
    "RECT": Target("2D", 2, rectangle=True),
    "1D_ARRAY": Target("1D", 1, arrayed=True),
    "2D_ARRAY": Target("2D", 2, arrayed=True),
    "CUBEARRAY": Target("Cube", 3, arrayed=True),
    "2D_MSAA": Target("2D", 2, multisampled=True),
    "2D_ARRAY_MSAA": Target("2D", 2, arrayed=True, multisampled=True),
}
for _name in ("1D", "2D", "RECT", "1D_ARRAY", "2D_ARRAY", "CUBE", "CUBEARRAY"):
    TARGETS["SHADOW" + _name] = TARGETS[_name]._replace(shadow=True)
for _name in ("1D_ARRAY", "2D_ARRAY", "SHADOW1D_ARRAY", "SHADOW2D_ARRAY"):
    TARGETS[_name.replace("_", "")] = TARGETS[_name]  # as spelled in 2012


class Resource(NamedTuple):
    """Memory, an image or a sampler."""

    name: str  # what it is bound as: BUFFER[1], CONST[0], INPUT, GLOBAL; or LOCAL or PRIVATE
    file: str  # the name without its index
    target: Target | None = TARGETS["BUFFER"]
    raw: bool = True  # addressed in bytes, with no conversion
    format: str | None = None  # PIPE_FORMAT_*
    texel: str = "f"  # the kind of number that a sampler view gives: f, s or u

    @property
    def is_buffer(self) -> bool:
        return self.target == TARGETS["BUFFER"]


SPACES = {name: Resource(name, name) for name in ("GLOBAL", "LOCAL", "PRIVATE", "INPUT")}


class Operand:
    """A register with its modifiers. One object stands for all uses of the same text."""

    resources: dict[int, Resource]  # for a resource file: those that it may name, by index

    def __init__(
        self, text: str, file: str, index: int, swizzle: tuple[int, ...], mask: tuple[int, ...]
    ) -> None:
        self.text = text
        self.file = file
        self.index = index
        self.swizzle = swizzle  # as a source: four channels
        self.mask = mask  # as a destination: the channels written; empty if it cannot be one
        self.array = 0  # the id in `TEMP[ADDR[0].x](1)`
        self.has_dimension = False
        self.dimension = 0  # the first index of `CONST[1][2]` or `IN[1][2]`
        self.dimension_indirect: Operand | None = None
        self.indirect: Operand | None = None  # its x is added to `index`
        self.negate = False
        self.absolute = False
        self.is_simple = False  # it is known to have one constant index and no modifier


class Opcode:
    """A row of the table in `opcodes`, as the helpers of `families` make it."""

    def __init__(
        self,
        sources: str,
        results: str,
        lower: Callable[[Any, Instruction], None] | None,
        family: str,
        componentwise: bool,
        optional: int,
    ) -> None:
        self.sources = sources  # a letter of `families.KINDS` for each; in upper case for a resource
        self.destinations = len(results)
        self.result = results[:1] or "u"  # the kind of number written
        self.lower = lower  # takes a `Context`. None for control flow, which the schedule lowers
        self.family = family  # memory, texture (it names a target), sample, subgroup, graphics, flow or empty
        self.componentwise = componentwise  # channel c depends only on channel c of each source
        self.optional = optional  # how many of the last sources may be left out
        self.stages: tuple[str, ...] = tuple(STAGES)  # where it may stand


class Instruction:
    destinations: Sequence[Operand] = ()
    sources: Sequence[Operand] = ()
    saturate = False
    precise = False
    target: Target | None = None
    format: str | None = None
    qualifiers: tuple[str, ...] = ()
    offsets: tuple[Operand, ...] = ()
    label: int | None = None

    def __init__(self, name: str, opcode: Opcode, offset: int) -> None:
        self.name = name  # without suffixes
        self.opcode = opcode
        self.offset = offset  # in the preprocessed text

    @property
    def memory(self) -> Operand:
        """The resource of a memory instruction."""
        return self.destinations[0] if self.name == "STORE" else self.sources[0]

    def suits(self, resource: Resource) -> bool:
        """Whether the target that it names, if any, is the one that a resource is declared with."""
        return not (self.target and resource.target) or self.target.view == resource.target.view


class Program:
    """What `parse` gives. It can be translated any number of times."""

    def __init__(self, source: Preprocessed, text: str) -> None:
        self.source = source
        self.stage = "COMP"  # as the text's first word names it
        self.text = text  # the preprocessed text in upper case
        self.instructions: list[Instruction] = []
        self.subroutines: dict[int, int] = {}  # the index of a BGNSUB → that of its ENDSUB
        self.properties: dict[str, int] = {}
        self.immediates: list[tuple[int, ...]] = []
        self.registers: dict[str, set[int]] = {"TEMP": set(), "ADDR": set()}  # the declared indices
        self.ports: dict[str, dict[int, Port]] = {file: {} for file in PORT_FILES}  # by file and index
        self.arrays: dict[tuple[str, int], range] = {}  # by file and id
        # The arrays of TEMP and OUT that are addressed indirectly. The id 0 stands for the whole file.
        self.indexed: set[tuple[str, int]] = set()
        self.resources: dict[str, dict[int, Resource]] = {}  # by file and index
        self.lengths: dict[str, int] = {}  # registers of a CONST buffer, counters of a HWATOMIC one
        self.legacy = False  # it uses RES, so it is in the dialect of 2012

    @property
    def block(self) -> tuple[int, int, int] | None:
        """The workgroup size, if it fixes one."""
        width, height, depth = map(self.properties.get, BLOCK_PROPERTIES)
        return (width or 1, height or 1, depth or 1) if width or height or depth else None

    def ports_of(self, operand: Operand) -> list[Port]:
        """The IN, OUT or SV registers that an operand may name."""
        declared = self.ports[operand.file]
        base = declared.get(operand.index)
        if not operand.indirect:
            return [base] if base else []
        if operand.array:
            return [declared[index] for index in self.arrays[operand.file, operand.array]]
        # No array is named, so it may be any register with a location, or a neighbour of a built-in.
        ports = [
            port
            for port in declared.values()
            if not port.built_in or (base and port.semantic == base.semantic)
        ]
        return [port for port in ports if port.per_vertex == operand.has_dimension] or ports

    def distances(self, file: str) -> tuple[int, int]:
        """How many clip and cull distances its CLIPDIST registers hold. Without properties, all clip."""
        clip, cull = (self.properties.get(f"NUM_{kind}DIST_ENABLED") for kind in ("CLIP", "CULL"))
        if clip is None and cull is None:
            ports = [port for port in self.ports[file].values() if port.semantic == "CLIPDIST"]
            return max((4 * port.number + port.channels for port in ports), default=0), 0
        return clip or 0, cull or 0

    def error(self, fault: Fault, offset: int) -> Error:
        found = self.text.find(fault.culprit.strip(), offset, offset + 1000)
        return self.source.error(fault.message, max(found, offset))

    def bindable(self) -> set[str]:
        """The names under which something may be bound."""
        declared = {resource.name for file in self.resources.values() for resource in file.values()}
        views = {f"SVIEW[{index}]" for index in self.resources.get("SAMP", ())}
        return (declared | views | {"GLOBAL", "INPUT"}) - {"LOCAL", "PRIVATE"}
