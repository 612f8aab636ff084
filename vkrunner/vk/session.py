"""One case on one device: its resources and pipelines, and the steps that the device carries out."""

from collections.abc import Iterator, Mapping
from typing import Any

from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Plan
from vkrunner.model.steps import Clear, Copy, Dispatch, Draw, Write
from vkrunner.vk.bindings import Bindings
from vkrunner.vk.compute import ComputePipeline
from vkrunner.vk.device import Device
from vkrunner.vk.storage import Storage


class Session:
    def __init__(self, device: Device, plan: Plan, uses: Mapping[str, set[str]], timed: bool) -> None:
        self._device, self._plan, self._timed = device, plan, timed
        self.storages: dict[str, Storage] = {}
        for name, resource in plan.resources.items():
            self.storages[name] = Storage(device, resource, uses.get(name, ()), self.storages)
        # Any shader may reach these through a pointer.
        self._addressed = {
            self.storages[r.target] for each in plan.resources.values() for r in each.relocations
        }
        self._pipelines: dict[Pipeline, Any] = {}
        device.commands.gpu_seconds = []

    def _create_pipeline(self, pipeline: Pipeline) -> Any:
        program = self._plan.programs[pipeline]
        bindings = Bindings(self._device, program, self.storages, self._plan.samplers)
        bindings.uses += [(storage, "buffer", True) for storage in self._addressed]
        if pipeline.graphics is None:
            return ComputePipeline(self._device, program, bindings)
        from vkrunner.vk.graphics import GraphicsPipeline

        return GraphicsPipeline(self._device, program, bindings, self.storages)

    def launch(self, step: Dispatch | Draw) -> None:
        if step.pipeline not in self._pipelines:
            self._pipelines[step.pipeline] = self._create_pipeline(step.pipeline)
        pipeline, program = self._pipelines[step.pipeline], self._plan.programs[step.pipeline]
        push, size = program.push or step.push, program.push_size
        if isinstance(push, str):
            push = self.storages[push].read()[:size].tobytes()
        push = push[:size].ljust(size, b"\0")
        for storage, home, _ in pipeline.uses:
            storage.move_to(home)
        if self._timed:
            with self._device.commands.timed() as commands:
                pipeline.record(commands, step, push)
        else:
            pipeline.record(self._device.commands.next(), step, push)
        for storage, home, written in pipeline.uses:
            if written:
                storage.changed_in(home)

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

    def overruns(self) -> Iterator[tuple[Storage, int]]:
        """Finish the work; give each resource that was written past its end, and where."""
        for storage in self.storages.values():
            storage.fetch_guard()
        self._device.commands.finish()
        for storage in self.storages.values():
            if (offset := storage.overrun()) is not None:
                yield storage, offset

    def close(self) -> None:
        self.storages.clear()
        self._device.end_case()
