"""Scenes, which become acceleration structures, and what a ray-tracing pipeline has beside its stages."""

import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal, get_args

from spvasm.records import record
from vkrunner.data.plain import Plain
from vkrunner.data.values import Array
from vkrunner.errors import Location

RayStageKind = Literal["ray_generation", "miss", "callable", "closest_hit", "any_hit", "intersection"]
RAY_STAGES: tuple[RayStageKind, ...] = get_args(RayStageKind)
HIT_STAGES: tuple[RayStageKind, ...] = ("closest_hit", "any_hit", "intersection")
# The shader binding tables, with the kind of stage in each. That of hit groups has HIT_STAGES.
TABLES: dict[str, RayStageKind | None] = {
    "generation": "ray_generation",
    "miss": "miss",
    "hit": None,
    "callable": "callable",
}

Primitive = Literal["triangles", "boxes"]
# A triangle is three corners. A box is its least corner, then its greatest.
COORDINATES: dict[Primitive, int] = {"triangles": 9, "boxes": 6}

# The bits of VkGeometryFlagsKHR, VkGeometryInstanceFlagsKHR and VkPipelineCreateFlags.
GEOMETRY_FLAGS = {"opaque": 0x1, "no_duplicate_any_hit": 0x2}
INSTANCE_FLAGS = {
    "triangle_facing_cull_disable": 0x1,
    "triangle_flip_facing": 0x2,
    "force_opaque": 0x4,
    "force_no_opaque": 0x8,
}
PIPELINE_FLAGS = {
    "disable_optimization": 0x1,
    "skip_triangles": 0x1000,
    "skip_aabbs": 0x2000,
    "no_null_any_hit_shaders": 0x4000,
    "no_null_closest_hit_shaders": 0x8000,
    "no_null_miss_shaders": 0x10000,
    "no_null_intersection_shaders": 0x20000,
}
MAX_24_BITS = (1 << 24) - 1
IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)


def flag_names(flags: int, known: Mapping[str, int]) -> list[str]:
    return [name for name, bit in known.items() if flags & bit]


@record(frozen=True, eq=False)
class Geometry(Plain):
    primitive: Primitive
    coordinates: Array  # flat, of float32
    flags: int = 0

    def __hash__(self) -> int:
        return self._checksum

    @cached_property
    def _checksum(self) -> int:
        """A scene may have thousands of geometries that differ only in their coordinates."""
        return zlib.crc32(self.coordinates.data, self.flags)

    @property
    def count(self) -> int:
        return len(self.coordinates) // COORDINATES[self.primitive]


@record(frozen=True, eq=False)
class Instance(Plain):
    """Instances with equal geometries share one bottom-level acceleration structure."""

    where: Location
    geometries: tuple[Geometry, ...]  # all of one kind of primitive
    transform: tuple[float, ...] = IDENTITY  # three rows of four
    index: int = 0  # InstanceCustomIndexKHR
    offset: int = 0  # of its first record in the table of hit groups
    mask: int = 0xFF
    flags: int = 0


@record(frozen=True, eq=False)
class Scene(Plain):
    """A top-level acceleration structure."""

    name: str
    instances: tuple[Instance, ...]


# A shader group, as places in `Pipeline.stages`: one generation, miss or callable shader, or up to
# three of HIT_STAGES. An empty one is a record of a table for which no shader runs.
Group = tuple[int, ...]


@record(frozen=True)
class Library:
    """Groups that the driver compiles together, and the libraries that it links them with."""

    groups: tuple[Group, ...]
    libraries: tuple["Library", ...] = ()

    def all_groups(self) -> Iterator[Group]:
        """In the order by which Vulkan numbers them."""
        yield from self.groups
        for library in self.libraries:
            yield from library.all_groups()


@record(frozen=True)
class RayTracing:
    """A `Dispatch` of a pipeline that has this traces rays, and its `groups` are the size of the launch."""

    linked: Library  # the pipeline itself
    # The shader binding tables.
    generation: Group
    miss: tuple[Group, ...] = ()
    hit: tuple[Group, ...] = ()
    callable: tuple[Group, ...] = ()
    recursion: int | None = None  # None: 1, and then only the generation shader may trace rays
    flags: int = 0
    # For libraries, in bytes. Each is raised to what the modules need.
    payload_size: int = 0
    attribute_size: int = 0
