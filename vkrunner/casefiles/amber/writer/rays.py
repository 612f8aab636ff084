"""Acceleration structures, and the groups, tables and libraries of ray-tracing pipelines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vkrunner.casefiles.amber.writer.syntax import block, slot_of
from vkrunner.casefiles.common.literals import literals
from vkrunner.casefiles.common.names import Names
from vkrunner.data.values import Array
from vkrunner.errors import Location, NotSupported
from vkrunner.model.program import Bound, LinkedPipeline
from vkrunner.model.rays import GEOMETRY_FLAGS, IDENTITY, INSTANCE_FLAGS, Group, Instance, Library, flag_names

# The amber program enables a feature only together with its extension, and no extension by itself.
REQUIREMENTS = (
    "DEVICE_EXTENSION VK_KHR_deferred_host_operations",
    "DEVICE_EXTENSION VK_KHR_buffer_device_address",
    "DEVICE_EXTENSION VK_KHR_acceleration_structure",
    "DEVICE_EXTENSION VK_KHR_ray_tracing_pipeline",
    "DEVICE_FEATURE BufferDeviceAddressFeatures.bufferDeviceAddress",
    "DEVICE_FEATURE AccelerationStructureFeaturesKHR.accelerationStructure",
    "DEVICE_FEATURE RayTracingPipelineFeaturesKHR.rayTracingPipeline",
)


def _flags(flags: int, known: Mapping[str, int]) -> list[str]:
    names = " ".join(flag_names(flags, known)).upper()
    return [f"FLAGS {names}"] if names else []


def _rows(numbers: Array, width: int, where: Location) -> list[str]:
    words = literals(numbers, where)
    return [" ".join(words[start : start + width]) for start in range(0, len(words), width)]


def _chained(library: Library, rest: tuple[Library, ...] = ()) -> Library:
    """Each library made to use the next, since Amber misnumbers the groups of all but a first library."""
    following = (*library.libraries, *rest)
    return Library(library.groups, (_chained(following[0], following[1:]),) if following else ())


class DeclaredStage(NamedTuple):
    shader: str  # its name
    lines: list[str]  # those that attach it to a pipeline


class RayWriter:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._blocks: dict[str, list[str]] = {}  # by name, each after those that it uses

    def lines(self) -> Iterator[str]:
        return (line for lines in self._blocks.values() for line in ("", *lines))

    def _declare(self, keyword: str, key: object, wanted_name: str, body: Sequence[str]) -> str:
        name = self._names.of((keyword, key), wanted_name)
        self._blocks.setdefault(name, block(f"{keyword} {name}", body))
        return name

    def bind(self, bound: Bound, where: Location) -> str:
        scene, *others = (binding.scene for binding in bound.elements)
        if others or scene is None:
            raise NotSupported("AmberScript has no arrays of acceleration structures", where)
        body = [line for instance in scene.instances for line in self._instance(instance)]
        name = self._declare("ACCELERATION_STRUCTURE TOP_LEVEL", scene, scene.name, body)
        return f"BIND ACCELERATION_STRUCTURE {name} {slot_of(bound)}"

    def _instance(self, instance: Instance) -> list[str]:
        settings = [f"INDEX {instance.index}", f"OFFSET {instance.offset}", f"MASK {instance.mask}"]
        settings += _flags(instance.flags, INSTANCE_FLAGS)
        if instance.transform != IDENTITY:
            matrix = _rows(np.array(instance.transform, np.float32), 4, instance.where)
            settings += block("TRANSFORM", matrix)
        return block(f"BOTTOM_LEVEL_INSTANCE {self._bottom_level(instance)}", settings)

    def _bottom_level(self, instance: Instance) -> str:
        body = []
        for geometry in instance.geometries:
            kind, width = ("AABBS", 6) if geometry.primitive == "boxes" else ("TRIANGLES", 3)
            data = _flags(geometry.flags, GEOMETRY_FLAGS) + _rows(geometry.coordinates, width, instance.where)
            body += block(f"GEOMETRY {kind}", data)
        return self._declare("ACCELERATION_STRUCTURE BOTTOM_LEVEL", instance.geometries, "shapes", body)

    def pipeline(self, program: LinkedPipeline, stages: list[DeclaredStage], bindings: list[str]) -> str:
        """Declare it, and give what a RUN has between its keyword and its numbers."""
        tracing, where = program.pipeline.rays, program.pipeline.where
        assert tracing is not None
        numbers = {group: number for number, group in enumerate(tracing.linked.all_groups())}
        # Libraries must agree with their pipeline in these, and in their layout.
        shared = [
            f"MAX_RAY_PAYLOAD_SIZE {program.ray_payload_size}",
            f"MAX_RAY_HIT_ATTRIBUTE_SIZE {program.ray_attribute_size}",
            f"MAX_RAY_RECURSION_DEPTH {1 if tracing.recursion is None else tracing.recursion}",
            *([f"FLAGS {tracing.flags}"] if tracing.flags else []),
            *bindings,
        ]

        def declare(library: Library, first_lines: list[str], last_lines: list[str]) -> str:
            body = [*first_lines, *shared]
            body += (f"USE_LIBRARY {declare(each, ['FLAGS LIBRARY'], [])}" for each in library.libraries)
            for place in sorted({place for group in library.groups for place in group}):
                body += stages[place].lines
            for group in dict.fromkeys(library.groups):
                shaders = " ".join(stages[place].shader for place in group)
                body.append(f"SHADER_GROUP group{numbers[group]} {shaders}")
            body += last_lines
            return self._declare(
                "PIPELINE raytracing", tuple(body), "tracing" if last_lines else "library", body
            )

        tables: dict[str, Sequence[Group]] = {
            "RAYGEN": [tracing.generation],
            "MISS": tracing.miss,
            "HIT": tracing.hit,
            "CALL": tracing.callable,
        }
        tables = {keyword: groups for keyword, groups in tables.items() if groups}
        table_lines = []
        for keyword, groups in tables.items():
            if not all(groups):
                raise NotSupported("AmberScript has no shader group without a shader", where)
            records = [f"group{numbers[group]}" for group in groups]
            table_lines += block(f"SHADER_BINDING_TABLE {keyword.lower()}_table", records)
        name = declare(_chained(tracing.linked), [], table_lines)
        return " ".join([name, *(f"{keyword} {keyword.lower()}_table" for keyword in tables)])
