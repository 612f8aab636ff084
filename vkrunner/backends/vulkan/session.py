"""One case on one device: its resources and pipelines, and the steps that the device carries out."""

from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import Any, NamedTuple

from vkrunner.backends.vulkan.bindings import Bindings
from vkrunner.backends.vulkan.compute import ComputePipeline
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.storage import Storage, Use
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Plan
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Clear, Copy, Dispatch, Draw, Write


class Overrun(NamedTuple):
    resource: Resource
    offset: int  # of the first byte that was written
    end: int  # of the range that it lies past


class VulkanSession:
    def __init__(self, device: LogicalDevice, plan: Plan, uses: Mapping[str, set[str]], timed: bool) -> None:
        self._device, self._plan, self._timed = device, plan, timed
        self.storages: dict[str, Storage] = {}
        for name, resource in plan.resources.items():
            self.storages[name] = Storage(device, resource, uses.get(name, ()), self.storages)
        targets = dict.fromkeys(r.target for each in plan.resources.values() for r in each.relocations)
        self._addressed = [self.storages[name] for name in targets]
        for storage in self._addressed:
            storage.addressed = True
        self._pipelines: dict[Pipeline, tuple[Any, Bindings]] = {}
        self._overruns: dict[Resource, Overrun] = {}
        self.gpu_seconds: list[float] = []
        device.commands.gpu_seconds = self.gpu_seconds

    def _create_pipeline(self, program: LinkedPipeline) -> tuple[Any, Bindings]:
        bindings = Bindings(self._device, program, self.storages, self._plan.samplers)
        bindings.uses += [Use(storage, "buffer", 1) for storage in self._addressed]
        pipeline: Any
        if program.pipeline.graphics is None:
            pipeline = ComputePipeline(self._device, program, bindings)
        else:
            from vkrunner.backends.vulkan.graphics import GraphicsPipeline

            pipeline = GraphicsPipeline(self._device, program, bindings, self.storages)
        bindings.uses.sort(key=attrgetter("writes"))
        return pipeline, bindings

    def launch(self, step: Dispatch | Draw) -> None:
        program = self._plan.programs[step.pipeline]
        if step.pipeline not in self._pipelines:
            self._pipelines[step.pipeline] = self._create_pipeline(program)
        pipeline, bindings = self._pipelines[step.pipeline]
        push, size = program.push or step.push, program.push_size
        if isinstance(push, str):
            push = self.storages[push].read()[:size].tobytes()
        push = push[:size].ljust(size, b"\0")
        if isinstance(step, Draw) and step.indexed and not (program.lenient or self._device.robust):
            pipeline.check_indices(step)
        gaps = [(gap, gap.storage.read()[gap.start : gap.stop].copy()) for gap in bindings.gaps]
        for storage, home, _ in bindings.uses:
            storage.move_to(home)
        if self._timed:
            with self._device.commands.timed() as commands:
                pipeline.record(commands, step, push)
        else:
            pipeline.record(self._device.commands.next(), step, push)
        for storage, home, writes in bindings.uses:
            if writes:
                storage.changed_in(home)
        for (storage, start, stop), before in gaps:
            if (changed := storage.read()[start:stop] != before).any():
                overrun = Overrun(storage.resource, start + int(changed.argmax()), start)
                self._overruns.setdefault(storage.resource, overrun)

    def clear(self, step: Clear) -> None:
        storage = self.storages[step.target.resource]
        if storage.resource.shape and storage.resource.shape.levels > 1:
            storage.move_to("image")
        storage.image.clear(step.target.level, step.color, step.depth, step.stencil)
        storage.changed_in("image")

    def write(self, step: Write) -> None:
        storage = self.storages[step.resource]
        step.content(storage.read())
        storage.changed_in("host")

    def copy(self, step: Copy) -> None:
        source, target = self.storages[step.source].read(), self.storages[step.target]
        target.read()[: len(source)] = source
        target.changed_in("host")

    def overruns(self) -> Iterator[Overrun]:
        """Finish the work; give each resource that was written past its end, or past a bound range."""
        for storage in self.storages.values():
            storage.fetch_guard()
        self._device.commands.finish()
        yield from self._overruns.values()
        for storage in self.storages.values():
            if (offset := storage.overrun()) is not None:
                yield Overrun(storage.resource, offset, storage.resource.size)

    def close(self) -> None:
        self.storages.clear()
        self._device.end_case()
