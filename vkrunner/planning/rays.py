"""What scenes and ray-tracing pipelines need of a device, and the uses of them that are undefined."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spvasm import grammar
from spvasm.ir import Instruction
from spvasm.numbers import round_up
from spvasm.reflection.index import name_of
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.places import instruction_location
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.rays import INSTANCE_FLAGS, PIPELINE_FLAGS, Group, Instance, RayTracing
from vkrunner.planning.code import StageCode
from vkrunner.planning.linkage import payload_differs
from vkrunner.planning.requirements import Need
from vkrunner.planning.runtime.rays import RAYS

_SKIPPING = PIPELINE_FLAGS["skip_triangles"] | PIPELINE_FLAGS["skip_aabbs"]
_FORCING = INSTANCE_FLAGS["force_opaque"] | INSTANCE_FLAGS["force_no_opaque"]
# OpTraceRayKHR uses only these bits of its operands.
_HIT_BITS, _MISS_BITS = 0xF, 0xFFFF
_PAYLOADS = ("RayPayloadKHR", "IncomingRayPayloadKHR", "CallableDataKHR", "IncomingCallableDataKHR")
_POINTER_BYTES = 8
_SKIP_CLOSEST_HIT = grammar.enumerant("RayFlags", "SkipClosestHitShaderKHR")


class _Trace(NamedTuple):
    """Operands of an OpTraceRayKHR. Each is None unless it is a constant."""

    hit_offset: int | None
    hit_stride: int | None
    miss_index: int | None

    @classmethod
    def of(cls, code: StageCode, call: Instruction) -> "_Trace":
        return cls(*map(code.integer, call.operands[3:6]))

    @property
    def has_known_hit(self) -> bool:
        return self.hit_offset is not None and self.hit_stride is not None

    def hit_record(self, instance: Instance, geometry: int) -> int:
        offset, stride = (self.hit_offset or 0) & _HIT_BITS, (self.hit_stride or 0) & _HIT_BITS
        return instance.offset + offset + geometry * stride


def ray_needs(pipeline: Pipeline) -> Iterator[Need]:
    if pipeline.scenes():
        yield Need(("accelerationStructure",), "a scene")
    if rays := pipeline.rays:
        yield Need(("rayTracingPipeline",), "tracing rays")
        if rays.linked.libraries:
            yield Need(("VK_KHR_pipeline_library",), "a pipeline library")
        if rays.flags & _SKIPPING:
            yield Need(("rayTraversalPrimitiveCulling",), "skipping a kind of primitive")


def check_rays(program: LinkedPipeline) -> LinkedPipeline:
    """Raise CaseError for what Vulkan leaves undefined; give the program with its sizes worked out."""
    for scene in program.pipeline.scenes():
        for instance in scene.instances:
            for fault in _instance_faults(instance):
                raise CaseError(fault, instance.where)
    rays = program.pipeline.rays
    if rays is None:
        return program
    codes = [StageCode(module) for module in program.modules]
    if rays.flags & _SKIPPING == _SKIPPING:
        raise CaseError("a pipeline cannot skip both triangles and boxes", program.pipeline.where)
    if rays.flags & _SKIPPING:
        for code in codes:
            _check_skipping(code, rays.flags)
    if not program.lenient:
        for fault in (*_recursion_faults(program, rays), *_table_faults(program, rays, codes)):
            raise CaseError(fault, program.pipeline.where)
        _check_payloads(program, rays, codes)
    payload_size = max(rays.payload_size, *(_largest(code, _PAYLOADS) for code in codes))
    attribute_size = max(rays.attribute_size, *(_largest(code, ("HitAttributeKHR",)) for code in codes))
    return replace(program, ray_payload_size=payload_size, ray_attribute_size=attribute_size)


def _check_skipping(code: StageCode, pipeline_flags: int) -> None:
    """A ray must not skip the kind of primitive that its pipeline has left."""
    skips_triangles = pipeline_flags & PIPELINE_FLAGS["skip_triangles"]
    other_kind = grammar.enumerant("RayFlags", "SkipAABBsKHR" if skips_triangles else "SkipTrianglesKHR")
    for ray in code.instructions(RAYS.keys() - {"OpRayQueryInitializeKHR"}):
        if (code.integer(ray.operands[RAYS[ray.op][0]]) or 0) & other_kind:
            message = "this ray and its pipeline together skip both triangles and boxes"
            raise CaseError(message, instruction_location(code.module, ray.position))


def _largest(code: StageCode, storage_classes: tuple[str, ...]) -> int:
    """The bytes of the largest variable in these storage classes."""
    sizes = [
        _scalar_layout(code, code.contents(variable))[0]
        for variable in code.index.all("OpVariable")
        if name_of("StorageClass", variable.operands[0]) in storage_classes
    ]
    return max(sizes, default=0)


def _scalar_layout(code: StageCode, type_id: int) -> tuple[int, int]:
    """The size and alignment of a type, as Vulkan measures payloads and hit attributes."""
    name, operands = code.types.get(type_id)
    if name == "OpTypeStruct":
        end, widest = 0, 1
        for member in operands:
            size, alignment = _scalar_layout(code, member)
            end, widest = round_up(end, alignment) + size, max(widest, alignment)
        return end, widest
    if name in ("OpTypeVector", "OpTypeMatrix", "OpTypeArray"):
        size, alignment = _scalar_layout(code, operands[0])
        count = code.constants.integer(operands[1]) if name == "OpTypeArray" else operands[1]
        return count * round_up(size, alignment), alignment
    scalar = code.types.scalar(type_id)
    if scalar is None:
        return _POINTER_BYTES, _POINTER_BYTES
    size = 4 if scalar.kind == "bool" else scalar.bits // 8
    return size, size


def _instance_faults(instance: Instance) -> Iterator[str]:
    if len({geometry.primitive for geometry in instance.geometries}) > 1:
        yield "one instance cannot hold both triangles and boxes"
    if instance.flags & _FORCING == _FORCING:
        yield "an instance cannot be forced to be both opaque and not opaque"
    if np.linalg.det(np.reshape(instance.transform, (3, 4))[:, :3]) == 0:
        yield "the instance's transform has no inverse"
    for geometry in instance.geometries:
        if geometry.primitive == "boxes":
            corners = geometry.coordinates.reshape(-1, 2, 3)
            for box in np.flatnonzero((corners[:, 0] > corners[:, 1]).any(axis=1)):
                yield f"box {box} must have its least corner first, and then its greatest"


def _recursion_faults(program: LinkedPipeline, rays: RayTracing) -> Iterator[str]:
    for module in program.modules:
        if "OpTraceRayKHR" in module.entry.opcodes:
            name = module.stage.shader.name
            if rays.recursion is None and module.stage.kind != "ray_generation":
                yield f"the {module.stage.kind} shader '{name}' traces rays, so the step needs a 'recursion'"
            elif rays.recursion == 0:
                yield f"the shader '{name}' traces rays, so 'recursion' cannot be 0"


def _in_tables(rays: RayTracing, codes: list[StageCode]) -> list[StageCode]:
    groups = (rays.generation, *rays.miss, *rays.hit, *rays.callable)
    return [codes[place] for place in sorted({place for group in groups for place in group})]


def _table_faults(program: LinkedPipeline, rays: RayTracing, codes: list[StageCode]) -> Iterator[str]:
    """Records that constant operands name, and that the tables lack."""
    in_tables = _in_tables(rays, codes)
    traces = [_Trace.of(code, call) for code in in_tables for call in code.instructions(["OpTraceRayKHR"])]
    for call in traces:
        if rays.miss and call.miss_index is not None and call.miss_index & _MISS_BITS >= len(rays.miss):
            yield f"a ray names miss shader {call.miss_index}, and the table has {len(rays.miss)}"
    for code in in_tables:
        for callee in code.instructions(["OpExecuteCallableKHR"]):
            index = code.integer(callee.operands[0]) or 0
            if index >= len(rays.callable):
                yield f"a shader calls callable shader {index}, and the table has {len(rays.callable)}"
    if rays.hit and traces and all(call.has_known_hit for call in traces):
        for scene in program.pipeline.scenes():
            for number, instance in enumerate(scene.instances):
                if fault := _hit_fault(program, rays.hit, instance, traces):
                    yield f"instance {number} of '{scene.name}' {fault}"


def _hit_fault(
    program: LinkedPipeline, table: tuple[Group, ...], instance: Instance, traces: list[_Trace]
) -> str | None:
    """A mask may keep some rays from an instance, so it is at fault only if no ray has a record for it."""
    for number, geometry in enumerate(instance.geometries):
        faults = []
        for call in traces:
            record = call.hit_record(instance, number)
            if record >= len(table):
                faults.append(f"takes hit group {record}, and the table has {len(table)}")
            elif table[record]:
                stages = [program.pipeline.stages[place] for place in table[record]]
                has_intersection = any(stage.kind == "intersection" for stage in stages)
                if has_intersection != (geometry.primitive == "boxes"):
                    has = "an" if has_intersection else "no"
                    faults.append(
                        f"has {geometry.primitive}, and hit group {record} has {has} intersection shader"
                    )
        if instance.mask and len(faults) == len(traces):
            return faults[0]
    return None


def _check_payloads(program: LinkedPipeline, rays: RayTracing, codes: list[StageCode]) -> None:
    for code in _in_tables(rays, codes):
        for call in code.instructions(["OpTraceRayKHR"]):
            for place in sorted(_reached_stages(program, rays, code, call)):
                stage = codes[place].module.stage
                if stage.kind in ("miss", "closest_hit") and payload_differs(code, call, codes[place]):
                    message = f"this ray's payload has another type in the {stage.kind} shader"
                    where = instruction_location(code.module, call.position)
                    raise CaseError(f"{message} '{stage.shader.name}'", where)


def _reached_stages(
    program: LinkedPipeline, rays: RayTracing, code: StageCode, call: Instruction
) -> set[int]:
    """The shaders in the miss and hit groups that a ray's constant operands lead to."""
    flags, mask = map(code.integer, call.operands[1:3])
    trace, scenes = _Trace.of(code, call), list(program.pipeline.scenes())
    reached: set[int] = set()
    if rays.miss and trace.miss_index is not None:
        reached.update(rays.miss[trace.miss_index & _MISS_BITS])
    if flags is None or flags & _SKIP_CLOSEST_HIT:
        return reached
    if mask is None or not trace.has_known_hit or len(scenes) != 1:
        return reached
    for instance in (each for each in scenes[0].instances if each.mask & mask):
        for geometry in range(len(instance.geometries)):
            if (record := trace.hit_record(instance, geometry)) < len(rays.hit):
                reached.update(rays.hit[record])
    return reached
