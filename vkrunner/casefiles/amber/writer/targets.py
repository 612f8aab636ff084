"""The images that a case draws to. Amber clears only through a pipeline, so each gets one for that."""

from collections.abc import Iterator

from vkrunner.casefiles.amber.writer.draws import clear_values
from vkrunner.casefiles.common.drawing import DEFAULT_FORMAT
from vkrunner.casefiles.common.literals import starting_bytes
from vkrunner.casefiles.common.names import Names
from vkrunner.casefiles.export.colors import clear_to_start
from vkrunner.errors import NotSupported
from vkrunner.model.plan import Plan
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Clear, Draw


class Targets:
    def __init__(self, plan: Plan, names: Names) -> None:
        self._plan, self._names = plan, names
        self.images: dict[str, Resource] = {}
        self._pipelines: dict[str, list[str]] = {}
        for step in plan.steps:
            if isinstance(step, Draw):
                self._add_attachments(step)
            if isinstance(step, Clear) and not _can_be_filled(plan.resources[step.target.resource]):
                self.images[step.target.resource] = plan.resources[step.target.resource]

    def _add_attachments(self, step: Draw) -> None:
        graphics = step.pipeline.graphics
        assert graphics is not None
        for attachment in graphics.attachments():
            resource = self.images[attachment.resource] = self._plan.resources[attachment.resource]
            if resource.shape and resource.shape.extent != (*graphics.size, 1):
                raise NotSupported("in AmberScript a framebuffer is as large as its attachments", step.where)

    def start_without_data(self, resource: Resource) -> list[str] | None:
        """The commands that give an image its first contents, or None if its declaration must."""
        if resource.name not in self.images:
            return None
        for step in self._plan.steps:
            if not isinstance(step, Clear):
                break
            if step.target.resource == resource.name:
                return []
        data = starting_bytes(resource)
        if not data.any():
            return []
        start = clear_to_start(resource, data)
        commands = self.clear(start) if start else None
        if commands is None and not _can_be_filled(resource) and not resource.content:
            return []  # Nothing can give it its poison, and nothing relies on that.
        return commands

    def declaration(self, resource: Resource) -> str:
        """Its pipelines give it its size."""
        assert resource.shape is not None
        return _empty_image(self._names.of(resource.name), resource.shape.format.name, resource.shape.samples)

    def clear(self, step: Clear) -> list[str] | None:
        """None if the image must be filled by a copy instead."""
        resource = self.images.get(step.target.resource)
        values = clear_values(step, resource.format) if resource and resource.format else None
        if resource is None or values is None:
            return None
        pipeline = self._names.of(("clear", resource.name), f"clear_{resource.name}")
        if pipeline not in self._pipelines:
            self._pipelines[pipeline] = list(self._pipeline(pipeline, resource))
        return [*(command.format(pipeline) for command in values), f"CLEAR {pipeline}"]

    def _pipeline(self, pipeline: str, resource: Resource) -> Iterator[str]:
        shape, color = resource.shape, self._names.of(resource.name)
        assert shape is not None
        yield ""
        is_depth = shape.format.is_depth_stencil
        if is_depth:
            color = self._names.of(object(), f"{pipeline}_color")
            yield _empty_image(color, DEFAULT_FORMAT, shape.samples)
        yield from (f"PIPELINE graphics {pipeline}", f"  ATTACH {self._shader()}")
        yield "  FRAMEBUFFER_SIZE {} {}".format(*shape.extent)
        yield f"  BIND BUFFER {color} AS color LOCATION 0"
        if is_depth:
            yield f"  BIND BUFFER {self._names.of(resource.name)} AS depth_stencil"
        yield "END"

    def _shader(self) -> str:
        return self._names.of(("clear", None), "vertex_for_clears")

    def lines(self) -> Iterator[str]:
        if self._pipelines:
            yield from ("", f"SHADER vertex {self._shader()} PASSTHROUGH")
        yield from (line for pipeline in self._pipelines.values() for line in pipeline)


def _empty_image(name: str, format: str, samples: int) -> str:
    return f"BUFFER {name} FORMAT {format}" + (f" SAMPLES {samples}" if samples > 1 else "")


def _can_be_filled(resource: Resource) -> bool:
    shape = resource.shape
    return shape is not None and shape.samples == 1 and not shape.format.has_stencil
