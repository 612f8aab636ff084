"""Holds the workgroups of a launch, and of task and mesh shaders, against a device's limits."""

import math
from collections.abc import Iterator, Mapping, Sequence

from vkrunner.errors import NotSupported
from vkrunner.model.program import LinkedPipeline, LinkedStage
from vkrunner.model.steps import Dispatch, Draw
from vkrunner.planning.meshes import output_memory

Limits = Mapping[str, float]  # as `Offer.shader_limits`
Amount = tuple[str, int, str]  # what is counted, how much of it there is, and the name of its limit


def _excesses(amounts: Sequence[Amount], limits: Limits) -> Iterator[str]:
    for what, value, name in amounts:
        if value > limits.get(name, math.inf):
            yield f"{what} is {value}, and the device's {name} is {limits[name]}"


def _by_axis(what: str, values: Sequence[int], name: str) -> list[Amount]:
    return [(f"{what} in {'xyz'[axis]}", value, f"{name}[{axis}]") for axis, value in enumerate(values)]


def launch_excesses(step: Dispatch | Draw, limits: Limits) -> Iterator[str]:
    """For a dispatch, or a draw with a mesh shader."""
    assert step.groups is not None
    first_stage = step.pipeline.stages[0].kind.title()
    amounts = _by_axis("the number of workgroups", step.groups, f"max{first_stage}WorkGroupCount")
    amounts.append(
        ("the number of workgroups", math.prod(step.groups), f"max{first_stage}WorkGroupTotalCount")
    )
    return _excesses(amounts, limits)


def check_mesh_stages(program: LinkedPipeline, limits: Limits) -> None:
    for module in program.modules:
        if module.stage.kind in ("task", "mesh"):
            for excess in _stage_excesses(module, limits):
                raise NotSupported(f"in the {module.stage.kind} shader, {excess}", program.pipeline.where)


def _stage_excesses(module: LinkedStage, limits: Limits) -> Iterator[str]:
    entry, stage = module.entry, module.stage.kind.title()
    size, shared, payload = entry.local_size or (), entry.workgroup_memory, entry.task_payload
    amounts = [
        *_by_axis("the workgroup size", size, f"max{stage}WorkGroupSize"),
        ("the workgroup size", math.prod(size), f"max{stage}WorkGroupInvocations"),
        ("the workgroup memory", shared, f"max{stage}SharedMemorySize"),
        ("the payload", payload, "maxTaskPayloadSize"),
        ("the payload with the workgroup memory", payload + shared, f"max{stage}PayloadAndSharedMemorySize"),
    ]
    if stage == "Mesh" and entry.modes.keys() >= {"OutputVertices", "OutputPrimitivesEXT"}:
        granularities = (
            int(limits.get(f"meshOutputPer{unit}Granularity", 1)) for unit in ("Vertex", "Primitive")
        )
        memory = output_memory(entry, *granularities)
        locations = max((output.location + 1 for output in entry.outputs), default=0)
        amounts += [
            ("the number of vertices", entry.modes["OutputVertices"][0], "maxMeshOutputVertices"),
            ("the number of primitives", entry.modes["OutputPrimitivesEXT"][0], "maxMeshOutputPrimitives"),
            (f"the number of components in {locations} outputs", 4 * locations, "maxMeshOutputComponents"),
            ("the output memory", memory, "maxMeshOutputMemorySize"),
            ("the payload with the output memory", payload + memory, "maxMeshPayloadAndOutputMemorySize"),
        ]
    return _excesses(amounts, limits)
