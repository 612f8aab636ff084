"""The declarations of a new case, gathered as a shader's interface is read."""

from typing import NamedTuple

from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.yaml.writer.text import Commented, Fields, Item, Lines
from vkrunner.casefiles.yaml.writer.types import TypeWriter
from vkrunner.data.formats import Format
from vkrunner.data.layout import ArrayOf, Element, Numeric, Type
from vkrunner.data.scalars import DType, limits
from vkrunner.data.targets import Components

IMAGE_SIDE = 16
_AXES = {"1D": 1, "2D": 2, "Rect": 2, "Cube": 2, "3D": 3}

# These mean something else in an expression.
_RESERVED = "[ixyzc]|true|false|pi|subgroup_size|(?i:nan|inf)"


class Guess(NamedTuple):
    """What a shader does not say about its inputs. `new` tries a few guesses."""

    items: int  # of each runtime array, for each invocation
    largest: int  # integer
    invocations: int  # at least


class Use(NamedTuple):
    is_read: bool = True
    is_written: bool = False

    def __str__(self) -> str:
        if not self.is_written:
            return "read" if self.is_read else "not used"
        return "read and written" if self.is_read else "written"


def _matrix_in(kind: Type | None) -> Numeric | None:
    while isinstance(kind, ArrayOf):
        kind = kind.element
    return kind if isinstance(kind, Numeric) and kind.columns > 1 else None


class Sketch:
    def __init__(self, guess: Guess) -> None:
        self.guess, self.types = guess, TypeWriter()
        self.shader: Fields = {}  # keys beside its text
        self.other_shaders: Fields = {}
        self.buffers: Fields = {}
        self.images: Fields = {}
        self.samplers: Fields = {}
        self.scenes: Fields = {}
        self.steps: list[Item] = []
        self.results: list[str] = []  # the resources that the shader writes
        self.invocations = guess.invocations
        self.places_vertices = False  # then the inputs must keep a triangle in view
        self._names = Names(_RESERVED)
        self._seed = 0

    def groups_of(self, size: int) -> int:
        """How many workgroups of this size to launch. Call it before declaring a buffer."""
        groups = -(-self.guess.invocations // size)
        self.invocations = groups * size
        return groups

    @property
    def length(self) -> int:
        """Of an array whose length the shader leaves open."""
        return self.invocations * self.guess.items

    def name(self, wanted: str) -> str:
        return self._names.of(object(), wanted)

    def seeded(self, dtype: DType) -> str:
        """Small positive numbers, which are safe as divisors, counts and indices."""
        self._seed += 1
        if dtype.kind == "f":
            return f"0.25 + {0.25 if self.places_vertices else 4} * random({self._seed})"
        return f"1 + random_bits({self._seed}) % {min(self.guess.largest, limits(dtype)[1])}"

    def values(self, target: Components) -> Item:
        if target.members():
            return {name: self.values(target.pick(name, None)) for name in target.members()}
        part = target.parts[0]
        if self.places_vertices and (matrix := _matrix_in(part.type)):
            return self.near_identity(matrix.rows, matrix.columns)
        return self.seeded(part.view.dtype)

    def near_identity(self, rows: int, columns: int) -> str:
        self._seed += 1
        return f"(i % {rows} == i // {rows} % {columns}) + random({self._seed}) / 16"

    def buffer(
        self, wanted: str, element: Element, count: int, use: Use, place: str, init: Item = None
    ) -> str:
        """`place` says how the shader knows it."""
        if init is None and (use.is_read or not use.is_written):
            init = self.values(Components(element, count))
        return self._declare(
            self.buffers, wanted, {**self.types.element(element), "count": count, "init": init}, use, place
        )

    def texel_buffer(self, wanted: str, format: Format, use: Use, place: str) -> str:
        fields: Fields = {"format": format.name, "count": self.length, "init": self._texels(format, use)}
        return self._declare(self.buffers, wanted, fields, use, place)

    def image(self, wanted: str, format: Format, view: tuple[str, bool, bool], use: Use, place: str) -> str:
        """`view` is SPIR-V's Dim, and whether the image is arrayed and multisampled."""
        dim, is_arrayed, is_multisampled = view
        if dim == "Buffer":
            return self.texel_buffer(wanted, format, use, place)
        side = max(IMAGE_SIDE, min(self.invocations, 64)) if _AXES[dim] < 3 else IMAGE_SIDE
        fields: Fields = {
            "format": format.name,
            "size": [max(side, self.length) if dim == "1D" else side] * _AXES[dim],
            "layers": 6 if dim == "Cube" else 4 if is_arrayed else None,
            "samples": 4 if is_multisampled else None,
            "init": None if is_multisampled else self._texels(format, use),
        }
        name = self._declare(self.images, wanted, fields, use, place)
        if is_multisampled:
            self.steps.append({"clear": name})
        return name

    def _texels(self, format: Format, use: Use) -> str | None:
        if use.is_written and not use.is_read:
            return None
        self._seed += 1
        if not format.is_integer:
            return f"random({self._seed})"
        largest = min(self.guess.largest, *(int(field.value_range[1]) for field in format.fields))
        return f"1 + random_bits({self._seed}) % {largest}"

    def sampler(self, compares: bool = False) -> str:
        name = self.name("sampler")
        self.samplers[name] = {
            "filter": "nearest",
            "address": "clamp_to_edge",
            "compare": "less" if compares else None,
        }
        return name

    def scene(self, wanted: str) -> str:
        name = self.name(wanted)
        corners = [[-1000, -1000, 5], [3000, -1000, 5], [-1000, 3000, 5]]
        self.scenes[name] = Commented("a wall at z = 5", [{"triangles": corners, "opaque": True}])
        return name

    def _declare(self, section: Fields, wanted: str, fields: Fields, use: Use, place: str) -> str:
        name = self.name(wanted)
        section[name] = Commented(f"{place}: {use}", fields)
        if use.is_written and not fields.get("samples"):  # the host cannot read samples
            self.results.append(name)
        return name

    def sections(self) -> Fields:
        sections = {
            "buffers": self.buffers,
            "images": self.images,
            "samplers": self.samplers,
            "scenes": self.scenes,
        }
        return {key: Lines(entries) for key, entries in sections.items() if entries}
