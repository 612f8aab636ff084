"""`shaders`, and the steps `dispatch`, `draw` and `clear`."""

import re
from collections.abc import Mapping

from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.common.shaders import assembly_of
from vkrunner.casefiles.yaml.draws import PASS_THROUGH, Rectangle, smallest_size
from vkrunner.casefiles.yaml.writer.rays import scene_items, table_fields
from vkrunner.casefiles.yaml.writer.resources import ResourceWriter
from vkrunner.casefiles.yaml.writer.text import Fields, Item, Lines, Words
from vkrunner.casefiles.yaml.writer.values import by_value
from vkrunner.data.targets import Components
from vkrunner.errors import Location, NotSupported
from vkrunner.model.includes import find_sources
from vkrunner.model.indirect import command_size
from vkrunner.model.pipelines import (
    Argument,
    Attachment,
    Binding,
    Constant,
    Graphics,
    LocalMemory,
    Pipeline,
    Shader,
    Stage,
    VertexInput,
)
from vkrunner.model.state import STATE
from vkrunner.model.steps import Clear, Dispatch, Draw, launches_in
from vkrunner.registry.lookup import enumerant_name, enumerants

_MASKS = ("VkColorComponent",)
_BLACK = (repr((0, 0, 0, 0)), repr((0.0, 0.0, 0.0, 0.0)))  # as text, since -0.0 == 0.0


def _source(shader: Shader) -> Fields:
    """A binary module becomes assembly if that gives the same module again, and else its words."""
    source, target_env = shader.source, shader.target_env
    if isinstance(source, str):
        return {"target_env": target_env, shader.language: source.rstrip("\n") + "\n"}
    code: Item = assembly_of(source, target_env)
    if code is None:
        code = {"bytes": Words(f"0x{byte:02x}" for byte in source)}
    return {"target_env": target_env, shader.language: code}


def _includes(shader: Shader, options: list[str]) -> Fields:
    """Every file that it includes, from the disk too. `options` are those that it is compiled with."""
    if shader.language == "spirv":
        return {}
    directories = re.findall(r"(?:^|\s)-I\s*(\S+)", " ".join(options))
    return {key: file.text for key, file in find_sources(shader, directories).items() if key}


class PipelineWriter:
    def __init__(self, resources: ResourceWriter) -> None:
        self._resources, self._case = resources, resources.case
        self._shader_names = Names(reserved="")
        # Each shader with the compile options of all its uses.
        self._shaders: dict[Shader, list[str]] = {shader: [] for shader in self._case.shaders}
        for step in launches_in(self._case.steps):
            for stage in step.pipeline.stages:
                if stage.shader != PASS_THROUGH:
                    self._shaders.setdefault(stage.shader, []).extend(stage.compile_options)
        # The vertices of rectangles need no declaration, unless an edit has put them to another use.
        self.implied = {
            name for name, resource in self._case.resources.items() if isinstance(resource.content, Rectangle)
        }

    def shaders(self) -> Fields:
        return {self._shader_name(shader): self._shader(shader) for shader in self._shaders}

    def _shader_name(self, shader: Shader) -> str:
        return self._shader_names.of(shader, shader.name)

    def _shader(self, shader: Shader) -> Fields:
        memory = {"local": shader.local_memory or None, "private": shader.private_memory or None}
        fields: Fields = {
            "stage": shader.stage,
            "defines": dict(shader.defines) or None,
            "memory": memory if any(memory.values()) else None,
            "schedule": "lockstep" if shader.lockstep else None,
            "includes": _includes(shader, self._shaders[shader]) or None,
        }
        return Lines(fields | _source(shader))

    def _stage(self, stage: Stage, where: Location) -> Fields:
        constants = {
            str(number): by_value(value, where) if isinstance(value, bytes) else value
            for number, value in stage.specialization.items()
        }
        subgroup = {key: value for key, value in vars(stage.subgroup).items() if value}
        return {
            "shader": self._shader_name(stage.shader),
            "entry": stage.entry,
            "specialization": constants or None,
            "subgroup": subgroup or None,
            "options": list(stage.compile_options) or None,
            "optimize": list(stage.optimizations) or None,
        }

    def scenes(self) -> Fields:
        launches = launches_in(self._case.steps)
        scenes = dict.fromkeys(scene for step in launches for scene in step.pipeline.scenes())
        return {self._resources.names.of(scene, scene.name): scene_items(scene) for scene in scenes}

    def _binding(self, binding: Binding) -> Item:
        if binding.scene is None:
            return self._resources.binding(binding)
        name = self._resources.names.of(binding.scene, binding.scene.name)
        return _or_only({"scene": name, "kind": binding.kind})

    def _argument(self, argument: Argument, where: Location) -> Item:
        if isinstance(argument, LocalMemory):
            return {"local": argument.size}
        if isinstance(argument, Constant) and isinstance(argument.value, bytes):
            return by_value(argument.value, where)
        if isinstance(argument, Constant):
            items: list[Item] = list(argument.value)
        else:
            items = [self._binding(binding) for binding in argument]
        return items[0] if len(items) == 1 else items

    def _inputs(self, pipeline: Pipeline, push: bytes | str) -> Fields:
        """`bind`, `args` and `push`."""
        where = pipeline.where
        slots = {
            f"{group}.{number}" if group else str(number): self._argument(array, where)
            for (group, number), array in pipeline.bindings.items()
        }
        arguments = {str(key): self._argument(value, where) for key, value in pipeline.arguments.items()}
        if any(stage.shader.language == "tgsi" for stage in pipeline.stages):
            slots, arguments = slots | arguments, {}
        fields: Fields = {"bind": slots or None, "args": arguments or None}
        if push:
            fields["push"] = (
                self._resources.names.of(push) if isinstance(push, str) else by_value(push, where)
            )
        return fields

    def dispatch(self, step: Dispatch) -> Fields:
        pipeline = step.pipeline
        (stage,) = pipeline.stages
        fields = self._stage(stage, step.where)
        if len(self._shaders) == 1:
            del fields["shader"]
        # The longest of these lists tells a kernel how many dimensions it runs in.
        least = pipeline.work_dim if stage.shader.language == "opencl" else 1
        offset = pipeline.global_offset
        return {
            **fields,
            **self._launch(step, least),
            "block": _shortened(pipeline.block, 1, least) if pipeline.block else None,
            "offset": _shortened(offset, 0, least) if any(offset) else None,
            **self._inputs(pipeline, step.push),
        }

    def _launch(self, step: Dispatch | Draw, least: int = 1) -> Fields:
        """`groups` with at least so many numbers, or `indirect`."""
        indirect, name = step.indirect, self._resources.names.of
        if indirect is None:
            return {"groups": step.groups and _shortened(step.groups, 1, least)}
        fields: Fields = {"buffer": name(indirect.resource), "offset": indirect.offset or None}
        if isinstance(step, Draw):
            fields |= {
                "draws": indirect.draws,
                "stride": indirect.stride if indirect.stride > command_size(step) else None,
                "count_buffer": indirect.count_resource and name(indirect.count_resource),
                "count_offset": indirect.count_offset or None,
            }
        return {"indirect": _or_only(fields)}

    def trace(self, step: Dispatch) -> Fields:
        return {
            "size": _shortened(step.groups, 1, 1),
            **table_fields(step.pipeline, lambda stage: _or_only(self._stage(stage, step.where))),
            **self._inputs(step.pipeline, step.push),
        }

    def draw(self, step: Draw) -> Fields:
        pipeline, graphics = step.pipeline, step.pipeline.graphics
        assert graphics is not None
        fields: Fields = {}
        for stage in pipeline.stages:
            if stage.shader != PASS_THROUGH:
                fields[stage.kind] = _or_only(self._stage(stage, step.where))
        attached = [*graphics.colors.values(), *filter(None, [graphics.depth_stencil])]
        shapes = [(each, shape) for each in attached if (shape := self._case.resources[each.resource].shape)]
        return {
            **fields,
            "color": self._attachments(graphics.colors),
            "depth": graphics.depth_stencil and self._attachment(graphics.depth_stencil),
            "resolve": self._attachments(graphics.resolves),
            "size": list(graphics.size) if not shapes or smallest_size(shapes) != graphics.size else None,
            "viewport": graphics.viewport and list(graphics.viewport),
            **self._vertices(step, graphics),
            **self._launch(step),
            "instances": step.instances if step.instances != 1 else None,
            "first_instance": step.first_instance or None,
            "state": _state(graphics.state, "tessellation_evaluation" in fields) or None,
            **self._inputs(pipeline, step.push),
        }

    def _attachment(self, attachment: Attachment) -> Item:
        return _or_only(
            {"image": self._resources.names.of(attachment.resource), "level": attachment.level or None}
        )

    def _attachments(self, attachments: Mapping[int, Attachment]) -> Item:
        return _by_location({location: self._attachment(each) for location, each in attachments.items()})

    def _vertices(self, step: Draw, graphics: Graphics) -> Fields:
        inputs = graphics.vertex_inputs
        content = self._case.resources[inputs[0].resource].content if len(inputs) == 1 else None
        if isinstance(content, Rectangle) and content.is_drawn_by(step):
            return {"rectangle": None if content.box == (0, 0, *graphics.size) else list(content.box)}
        self.implied -= {each.resource for each in inputs}
        return {
            "attributes": _by_location({each.location: self._attribute(each, step.where) for each in inputs}),
            "indices": self._resources.names.of(graphics.indices) if step.indexed else None,
            "vertex_offset": step.vertex_offset or None,
            "first": step.first or None,
            "count": None if step.indirect or step.groups else step.count,
        }

    def _attribute(self, attribute: VertexInput, where: Location) -> Fields:
        # The key `offset` counts from the buffer's first component.
        target = self._resources.target(attribute.resource)
        first_byte = target.parts[0].view.position(0) if isinstance(target, Components) else 0
        offset = attribute.offset - first_byte
        if offset < 0:
            raise NotSupported(f"an attribute starts before the first member of {attribute.resource}", where)
        return {
            "buffer": self._resources.names.of(attribute.resource),
            "format": attribute.format.name,
            "offset": offset or None,
            "stride": attribute.stride,
            "per_instance": attribute.per_instance or None,
        }

    def clear(self, step: Clear) -> Item:
        format = self._case.resources[step.target.resource].format
        assert format is not None
        is_color = not format.is_depth_stencil
        return _or_only(
            {
                "image": self._resources.names.of(step.target.resource),
                "level": step.target.level or None,
                "color": list(step.color) if is_color and repr(step.color) not in _BLACK else None,
                "depth": step.depth if format.has_depth and step.depth != 1 else None,
                "stencil": step.stencil if format.has_stencil and step.stencil else None,
            }
        )


def _or_only(fields: Fields) -> Item:
    """A mapping, or the value that may stand for it if its other keys have their defaults."""
    first, *others = fields.values()
    return first if all(value is None for value in others) else fields


def _by_location(items: dict[int, Item]) -> Item:
    if list(items) != list(range(len(items))):
        return {str(location): item for location, item in items.items()}
    return list(items.values()) if len(items) > 1 else items.get(0)


def _shortened(counts: tuple[int, int, int], default: int, least: int) -> list[int]:
    kept = list(counts)
    while len(kept) > least and kept[-1] == default:
        kept.pop()
    return kept


def _state(state: Mapping[str, int | float], is_tessellated: bool) -> Fields:
    fields: Fields = {}
    for name, (_, kind, default) in STATE.items():
        value = state.get(name, default)
        if value == default and not (name == "topology" and is_tessellated):
            continue
        if kind in _MASKS:
            fields[name] = [word for word, bit in enumerants(kind).items() if int(value) & bit]
        elif kind.startswith("Vk"):
            fields[name] = enumerant_name(kind, int(value))
        else:
            fields[name] = bool(value) if kind == "bool" else value
    return fields
