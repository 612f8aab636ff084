"""BIND, SET KERNEL, VERTEX_DATA and INDEX_DATA."""

from dataclasses import replace

from vkrunner.casefiles.amber.script import Buffer, Draft, Script
from vkrunner.casefiles.amber.spelling import AMBER_DESCRIPTORS
from vkrunner.casefiles.amber.types import read_format, read_scalar_type
from vkrunner.casefiles.common.line import Line
from vkrunner.model.pipelines import Attachment, Binding, Constant, Slot, VertexInput

_BUFFER_KINDS = ("storage_buffer", "uniform_buffer")
_DYNAMIC = {"storage_dynamic": "storage", "uniform_dynamic": "uniform"}
_OTHER_ROLES = ("color", "depth_stencil", "resolve", "push_constant")
_AFTER_NAMES = ("AS", "KERNEL", "DESCRIPTOR_SET")
_WHOLE_RANGE = -1
_MAX_UINT64 = (1 << 64) - 1


def bind(script: Script, draft: Draft, line: Line) -> None:
    if line.accept("ACCELERATION_STRUCTURE"):
        scene = line.lookup("top-level acceleration structure", script.scenes)
        draft.bindings[_read_slot(line)] = (Binding(kind="acceleration_structure", scene=scene),)
        return
    what = line.choice("thing to bind", ("BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY"))
    names = line.until(*_AFTER_NAMES) if what.endswith("_ARRAY") else [None]
    if what.startswith("SAMPLER"):
        bindings = [Binding(sampler=line.choice("sampler", script.samplers), kind="sampler") for _ in names]
        if line.accept("KERNEL"):
            draft.arguments[_read_argument(draft, line)] = tuple(bindings)
        else:
            draft.bindings[_read_slot(line)] = tuple(bindings)
        return
    buffers = [line.lookup("buffer", script.buffers) for _ in names]
    role = (
        line.choice("buffer type", (*AMBER_DESCRIPTORS, *_DYNAMIC, *_OTHER_ROLES))
        if line.accept("AS")
        else ""
    )
    if role in _OTHER_ROLES:
        if len(buffers) > 1:
            line.fail(f"only one buffer can be bound as {role}")
        _bind_other(draft, line, buffers[0], role)
    else:
        _bind_descriptors(script, draft, line, buffers, role)


def _bind_other(draft: Draft, line: Line, buffer: Buffer, role: str) -> None:
    if role == "push_constant":
        draft.push = buffer.name
        return
    buffer.use_as_image(line.where)
    format = buffer.format(line.where)
    if format.is_depth_stencil != (role == "depth_stencil"):
        line.fail(f"{buffer.name} is {format.name}, which cannot be a {role} attachment")
    if role == "color":
        line.expect("LOCATION")
        location = line.integer("the location", 0, 255)
        draft.colors[location] = Attachment(buffer.name, _read_level(line, [buffer]))
    elif role == "resolve":
        draft.resolves.append(Attachment(buffer.name))
    else:
        draft.depth_stencil = Attachment(buffer.name)


def _read_level(line: Line, buffers: list[Buffer]) -> int:
    last = min(buffer.levels for buffer in buffers) - 1
    return line.integer("the level", 0, last) if line.accept("BASE_MIP_LEVEL") else 0


def _read_slot(line: Line) -> Slot:
    line.expect("DESCRIPTOR_SET")
    number = line.integer("the set")
    line.expect("BINDING")
    return number, line.integer("the binding")


def _bind_descriptors(script: Script, draft: Draft, line: Line, buffers: list[Buffer], role: str) -> None:
    kind = AMBER_DESCRIPTORS.get(_DYNAMIC.get(role, role))
    sampler = None
    if kind == "combined_image_sampler":
        line.expect("SAMPLER")
        sampler = line.choice("sampler", script.samplers)
    for buffer in buffers:
        if "image" in role:
            buffer.use_as_image(line.where)
        elif "texel" in role:
            buffer.use_as_texels(line.where)
    bindings = [Binding(buffer.name, sampler, kind) for buffer in buffers]
    if line.accept("KERNEL"):
        draft.arguments[_read_argument(draft, line)] = tuple(bindings)
        return
    slot = _read_slot(line)
    if "image" in role:
        level = _read_level(line, buffers)
        bindings = [replace(binding, level=level) for binding in bindings]
    if role in _DYNAMIC:
        line.expect("OFFSET")
        bindings = [replace(binding, dynamic_offset=line.integer("an offset")) for binding in bindings]
    if kind in _BUFFER_KINDS and line.accept("DESCRIPTOR_OFFSET"):
        bindings = [replace(binding, offset=line.integer("an offset")) for binding in bindings]
    if kind in _BUFFER_KINDS and line.accept("DESCRIPTOR_RANGE"):
        bindings = [replace(binding, size=_read_range(line)) for binding in bindings]
    draft.bindings[slot] = tuple(bindings)


def _read_range(line: Line) -> int | None:
    size = line.integer("a range", _WHOLE_RANGE, _MAX_UINT64)
    return None if size in (_WHOLE_RANGE, _MAX_UINT64) else size


def _read_argument(draft: Draft, line: Line) -> str | int:
    if any(stage.shader.language != "opencl" for stage in draft.stages.values()):
        line.fail("only an OPENCL-C shader has kernel arguments")
    if line.choice("way to name an argument", ("ARG_NAME", "ARG_NUMBER")) == "ARG_NAME":
        return line.word("the argument's name")
    return line.integer("the argument's number")


def set_argument(script: Script, draft: Draft, line: Line) -> None:
    line.expect("KERNEL")
    argument = _read_argument(draft, line)
    line.expect("AS")
    draft.arguments[argument] = Constant(line.scalar(read_scalar_type(line)).tobytes())


def set_vertex_data(script: Script, draft: Draft, line: Line) -> None:
    buffer = line.lookup("buffer", script.buffers)
    line.expect("LOCATION")
    location = line.integer("the location", 0, 255)
    kind, offset, stride, rate = buffer.kind, 0, 0, "vertex"
    for option in line.options(("RATE", "FORMAT", "OFFSET", "STRIDE")):
        if option == "RATE":
            rate = line.choice("rate", ("vertex", "instance"))
        elif option == "FORMAT":
            kind = read_format(line)
        elif option == "OFFSET":
            offset = line.integer("the offset")
        else:
            stride = line.integer("the stride", 1)
    format = kind.format or buffer.format(line.where)
    draft.vertex_inputs[location] = VertexInput(
        location, buffer.name, format, offset, stride or kind.stride, rate == "instance"
    )


def set_index_data(script: Script, draft: Draft, line: Line) -> None:
    buffer = line.lookup("buffer", script.buffers)
    dtype = buffer.kind.element.parts[0].view.dtype
    if buffer.kind.width > 1 or dtype.kind == "f" or buffer.kind.stride > 4:
        line.fail("indices must be uint8, uint16 or uint32")
    draft.indices = buffer.name
