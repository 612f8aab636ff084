"""A parsed TGSI program."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from spvasm.errors import Error
from spvasm.preprocess import Preprocessed

if TYPE_CHECKING:
    from spvasm.tgsi.context import Context

MAX_INSTRUCTIONS = 100_000  # as written, and again with every call inlined
MAX_REGISTERS = 8192  # in a file
MAX_RESOURCES = 128  # in a file
MAX_NESTING = 64  # of control flow and calls together

BLOCK_PROPERTIES = ("CS_FIXED_BLOCK_WIDTH", "CS_FIXED_BLOCK_HEIGHT", "CS_FIXED_BLOCK_DEPTH")
RESOURCE_FILES = ("RES", "IMAGE", "SVIEW", "SAMP", "BUFFER", "MEMORY")
BUFFERED_FILES = ("CONST", "HWATOMIC")  # indexed by buffer, then within it
XYZW = (0, 1, 2, 3)


class Fault(Exception):
    """Something wrong with the current statement. Whoever knows its place turns this into an Error."""

    def __init__(self, message: str, culprit: str = "") -> None:
        self.message = message
        self.culprit = culprit  # the statement's text to point at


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
    texel: str = "f"  # the kind of number that a sampler view gives: f, i or u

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
        self.dimension = 0  # the first index of `CONST[1][2]`
        self.dimension_indirect: Operand | None = None
        self.indirect: Operand | None = None  # its x is added to `index`
        self.negate = False
        self.absolute = False


class Opcode(NamedTuple):
    destinations: int
    sources: str  # a letter for each; see `opcodes`. Lower case for values, upper case for resources
    lower: Callable[[Context, Instruction], None] | None  # None: control flow, which the schedule lowers
    result: str = "u"  # the kind of number written
    optional: int = 0  # how many of the last sources may be left out
    componentwise: bool = False  # channel c depends only on channel c of each source
    family: str = ""  # memory, texture (has a target), sample, subgroup or flow


class Instruction:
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
        self.destinations: list[Operand] = []
        self.sources: list[Operand] = []

    @property
    def memory(self) -> Operand:
        """The resource of a memory instruction."""
        return self.destinations[0] if self.name == "STORE" else self.sources[0]

    def suits(self, resource: Resource) -> bool:
        """Whether the target that it names, if any, is the one that a resource is declared with."""
        return not (self.target and resource.target) or self.target.view == resource.target.view


class Ranges:
    """The declared indices of a register file."""

    def __init__(self) -> None:
        self.firsts: list[int] = []
        self.lasts: list[int] = []

    def __contains__(self, index: int) -> bool:
        place = bisect_right(self.firsts, index)
        return place > 0 and index <= self.lasts[place - 1]

    def add(self, first: int, last: int) -> bool:
        """False if some of them were there already."""
        place = bisect_right(self.firsts, last)
        if place and first <= self.lasts[place - 1]:
            return False
        self.firsts.insert(place, first)
        self.lasts.insert(place, last)
        return True


class Program:
    """What `parse` gives. It can be translated any number of times."""

    def __init__(self, source: Preprocessed, text: str) -> None:
        self.source = source
        self.text = text  # the preprocessed text in upper case
        self.instructions: list[Instruction] = []
        self.subroutines: dict[int, int] = {}  # the index of a BGNSUB → that of its ENDSUB
        self.properties: dict[str, int] = {}
        self.immediates: list[tuple[int, ...]] = []
        self.registers = {"TEMP": Ranges(), "ADDR": Ranges()}
        self.arrays: dict[int, range] = {}  # of TEMP, by id
        self.indexed: set[int] = set()  # ids of the arrays that are addressed indirectly; 0: all of TEMP
        self.system_values: dict[int, str] = {}
        self.resources: dict[str, dict[int, Resource]] = {}  # by file and index
        self.lengths: dict[str, int] = {}  # registers of a CONST buffer, counters of a HWATOMIC one
        self.legacy = False  # it uses RES, so it is in the dialect of 2012

    @property
    def block(self) -> tuple[int, int, int] | None:
        """The workgroup size, if it fixes one."""
        width, height, depth = map(self.properties.get, BLOCK_PROPERTIES)
        return (width or 1, height or 1, depth or 1) if width or height or depth else None

    def error(self, fault: Fault, offset: int) -> Error:
        found = self.text.find(fault.culprit.strip(), offset, offset + 1000)
        return self.source.error(fault.message, max(found, offset))

    def bindable(self) -> set[str]:
        """The names under which something may be bound."""
        declared = {resource.name for file in self.resources.values() for resource in file.values()}
        views = {f"SVIEW[{index}]" for index in self.resources.get("SAMP", ())}
        return (declared | views | {"GLOBAL", "INPUT"}) - {"LOCAL", "PRIVATE"}
