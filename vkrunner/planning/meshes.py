"""Checks a pipeline with task and mesh shaders, and works out the memory that its outputs take."""

from collections.abc import Iterator, Mapping

from spvasm.interface import EntryPoint
from spvasm.numbers import round_up
from vkrunner.model.pipelines import StageKind
from vkrunner.model.program import LinkedStage

# The built-in outputs that count as a location, from Vulkan's "Mesh Shader Output".
_PER_VERTEX = {"Position", "PointSize", "ClipDistance", "CullDistance"}
_PER_PRIMITIVE = {"PrimitiveId", "Layer", "ViewportIndex", "CullPrimitiveEXT", "PrimitiveShadingRateKHR"}
_LOCATION_BYTES = 16


def mesh_faults(modules: Mapping[StageKind, LinkedStage]) -> Iterator[str]:
    if "mesh" not in modules or modules.keys() - {"task", "mesh", "fragment"}:
        yield "a task shader needs a mesh shader, and neither goes with vertex, tessellation or geometry"
        return
    mesh = modules["mesh"].entry
    sent = modules["task"].entry.task_payload if "task" in modules else 0
    if mesh.task_payload and not sent:
        yield "the mesh shader reads a task payload, and no task shader sends one"
    elif mesh.task_payload and mesh.task_payload != sent:
        yield f"the task shader's payload has {sent} bytes, and the mesh shader's {mesh.task_payload}"
    if "task" in modules and "DrawIndex" in mesh.builtins:  # VUID-VkGraphicsPipelineCreateInfo-pStages-09631
        yield "after a task shader, the mesh shader cannot read DrawIndex; pass it in the payload"
    if "fragment" in modules:
        fragment = modules["fragment"].entry
        for location in sorted({each.location for each in fragment.inputs}):
            if (location in fragment.per_primitive) != (location in mesh.per_primitive):
                yield f"location {location} is per primitive in only one of the mesh and fragment shaders"
        if "PrimitiveId" in fragment.builtins - mesh.builtins:
            yield "the fragment shader reads PrimitiveId, which the mesh shader does not write"


def output_memory(mesh: EntryPoint, vertex_granularity: int, primitive_granularity: int) -> int:
    locations = {each.location for each in mesh.outputs}
    per_vertex = len(locations - mesh.per_primitive) + len(mesh.builtins & _PER_VERTEX)
    per_primitive = len(mesh.per_primitive) + len(mesh.builtins & _PER_PRIMITIVE)
    vertices = round_up(mesh.modes["OutputVertices"][0], vertex_granularity)
    primitives = round_up(mesh.modes["OutputPrimitivesEXT"][0], primitive_granularity)
    return _LOCATION_BYTES * (per_vertex * vertices + per_primitive * primitives)
