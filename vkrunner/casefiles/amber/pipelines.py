"""PIPELINE and DERIVE_PIPELINE, and the Pipeline objects that run them."""

from typing import Literal, cast

from vkrunner.casefiles.amber import bindings, shaders, state
from vkrunner.casefiles.amber.script import Buffer, Draft, Script, new_name
from vkrunner.casefiles.common.data import format_type
from vkrunner.casefiles.common.drawing import AMBER_STATE, DEFAULT_FORMAT
from vkrunner.casefiles.common.line import Line
from vkrunner.data.formats import find_format
from vkrunner.errors import CaseError
from vkrunner.model.pipelines import Attachment, Graphics, Pipeline, VertexInput

DEFAULT_FRAMEBUFFER = "framebuffer"

# Amber takes only the first spelling for ray tracing, and its manual gives only the second.
_KINDS = {
    "compute": "compute",
    "graphics": "graphics",
    "raytracing": "raytracing",
    "ray_tracing": "raytracing",
}
_COMMANDS = {
    "ATTACH": shaders.attach,
    "SHADER_OPTIMIZATION": shaders.set_optimizations,
    "COMPILE_OPTIONS": shaders.set_compile_options,
    "SUBGROUP": shaders.set_subgroup,
    "BIND": bindings.bind,
    "SET": bindings.set_argument,
    "VERTEX_DATA": bindings.set_vertex_data,
    "INDEX_DATA": bindings.set_index_data,
    "FRAMEBUFFER_SIZE": state.set_framebuffer_size,
    "VIEWPORT": state.set_viewport,
    "POLYGON_MODE": state.set_polygon_mode,
    "PATCH_CONTROL_POINTS": state.set_patch_size,
    "DEPTH": state.set_depth,
    "STENCIL": state.set_stencil,
    "BLEND": state.set_blend,
}


def declare_pipeline(script: Script, line: Line) -> None:
    kind = line.lookup("pipeline type", _KINDS)
    _read_body(script, Draft(new_name(line, "pipeline", script.pipelines), line.where, kind), line)


def derive_pipeline(script: Script, line: Line) -> None:
    name = new_name(line, "pipeline", script.pipelines)
    line.expect("FROM")
    _read_body(script, line.lookup("pipeline", script.pipelines).derive(name, line.where), line)


def _read_body(script: Script, draft: Draft, opening: Line) -> None:
    commands = _COMMANDS
    if draft.kind == "raytracing":
        from vkrunner.casefiles.amber import rays

        commands = _COMMANDS | rays.COMMANDS
    for line in script.source.block(opening):
        line.lookup("pipeline command", commands)(script, draft, line)
        line.finish()
    needed = "vertex" if draft.is_graphics else "compute"
    if draft.kind != "raytracing" and needed not in draft.stages:
        opening.fail(f"{draft.name} has no {needed} shader")
    _size_attachments(script, draft)
    script.pipelines[draft.name] = draft


def _size_attachments(script: Script, draft: Draft) -> None:
    for attachment in (*draft.attachments, *draft.resolves):
        script.buffers[attachment.resource].resize(*_level_zero(draft, attachment))


def _level_zero(draft: Draft, attachment: Attachment) -> tuple[int, int, int]:
    return draft.size[0] << attachment.level, draft.size[1] << attachment.level, 1


def add_default_framebuffer(script: Script) -> None:
    """A pipeline with no colour attachment draws to the buffer called `framebuffer`, declared or not."""
    for draft in script.pipelines.values():
        buffer = script.buffers.get(DEFAULT_FRAMEBUFFER)
        if draft.is_graphics and not draft.colors:
            if buffer is None:
                kind = format_type(find_format(DEFAULT_FORMAT))
                buffer = script.buffers[DEFAULT_FRAMEBUFFER] = Buffer(DEFAULT_FRAMEBUFFER, draft.where, kind)
            buffer.use_as_image(draft.where)
            buffer.resize(*draft.size)
            draft.colors[0] = Attachment(DEFAULT_FRAMEBUFFER)
        elif buffer and not buffer.count and not draft.colors:
            # Amber attaches it to compute pipelines too, and scripts use that to give it a size.
            buffer.resize(*draft.size)


def check_attachments(script: Script, draft: Draft) -> None:
    for attachment in (*draft.attachments, *draft.resolves):
        if script.buffers[attachment.resource].extent != _level_zero(draft, attachment):
            message = f"pipelines that share {attachment.resource} must have the same FRAMEBUFFER_SIZE"
            raise CaseError(message, draft.where)


def build(script: Script, draft: Draft, graphics: Graphics | None = None) -> Pipeline:
    for name in draft.buffer_names():
        script.buffers[name].require_size(draft.where)
    stages = tuple(draft.stages.values())
    return Pipeline(stages, draft.where, draft.bindings, draft.arguments, graphics=graphics)


def build_graphics(script: Script, draft: Draft, topology: int, inputs: tuple[VertexInput, ...]) -> Pipeline:
    multisampled = [
        place for place, color in draft.colors.items() if script.buffers[color.resource].samples > 1
    ]
    if len(draft.resolves) > len(multisampled):
        raise CaseError(f"{draft.name} has more resolve targets than multisampled colours", draft.where)
    index_bytes = script.buffers[draft.indices].kind.stride if draft.indices else 4
    graphics = Graphics(
        draft.size,
        draft.colors,
        draft.depth_stencil,
        dict(zip(multisampled, draft.resolves, strict=False)),
        inputs,
        draft.indices,
        cast(Literal[1, 2, 4], index_bytes),
        draft.viewport,
        {**AMBER_STATE, **draft.state, "topology": topology},
    )
    return build(script, draft, graphics)
