"""One case on one device: its resources and pipelines, and the steps that the device carries out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

from vkrunner.backends.interface import Overrun, Session
from vkrunner.backends.vulkan.bindings import Bindings
from vkrunner.backends.vulkan.compute import ComputePipeline
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.storage import Storage, Use, Writing
from vkrunner.data.values import Bytes
from vkrunner.model.outcome import Outcome
from vkrunner.model.pipelines import Pipeline
from vkrunner.model.plan import Plan
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.settings import Settings
from vkrunner.model.steps import Clear, Dispatch, Draw


class VulkanSession(Session):
    def __init__(
        self, device: LogicalDevice, plan: Plan, uses: Mapping[str, set[str]], poison: int, settings: Settings
    ) -> None:
        self._device, self._plan, self._settings = device, plan, settings
        self.storages: dict[str, Storage] = {}
        for name, resource in plan.resources.items():
            self.storages[name] = Storage(device, resource, uses.get(name, ()), poison, self._address_of)
        for name, resource in plan.resources.items():
            if resource.level_of:
                self.storages[resource.level_of.image].adopt_level(self.storages[name])
        # A shader may reach these through a pointer, without any binding.
        pointers = (pointer for resource in plan.resources.values() for pointer in resource.relocations)
        targets = dict.fromkeys(pointer.target for pointer in pointers)
        self._addressed = [self.storages[name] for name in targets]
        for storage in self._addressed:
            storage.addressed = True
        self._pipelines: dict[Pipeline, tuple[Any, Bindings]] = {}
        self._overruns: dict[str, Overrun] = {}
        device.commands.gpu_seconds.clear()

    def _address_of(self, name: str) -> int:
        return self.storages[name].buffer.address()

    def _create_pipeline(self, program: LinkedPipeline) -> tuple[Any, Bindings]:
        bindings = Bindings(self._device, program, self.storages, self._plan.samplers)
        bindings.uses += [Use(storage, "buffer", Writing.POSSIBLE) for storage in self._addressed]
        pipeline: Any
        if program.pipeline.rays:
            from vkrunner.backends.vulkan.rays import RayPipeline

            pipeline = RayPipeline(self._device, program, bindings)
        elif program.pipeline.graphics is None:
            pipeline = ComputePipeline(self._device, program, bindings, self.storages)
        else:
            from vkrunner.backends.vulkan.graphics import GraphicsPipeline

            pipeline = GraphicsPipeline(self._device, program, bindings, self.storages)
        bindings.uses.sort(key=attrgetter("writing"))
        return pipeline, bindings

    def launch(self, step: Dispatch | Draw, push: bytes) -> None:
        if step.pipeline not in self._pipelines:
            self._pipelines[step.pipeline] = self._create_pipeline(self._plan.programs[step.pipeline])
        pipeline, bindings = self._pipelines[step.pipeline]
        gaps_before = [gap.read().copy() for gap in bindings.gaps]
        for use in bindings.uses:
            use.storage.move_to(use.home)
        for name in step.indirect.resources if step.indirect else ():
            self.storages[name].move_to("buffer")
        if self._settings.timestamps:
            with self._device.commands.timed() as commands:
                pipeline.record(commands, step, push)
        else:
            pipeline.record(self._device.commands.next(), step, push)
        for use in bindings.uses:
            if use.writing != Writing.NEVER:
                use.storage.changed_in(use.home)
        for gap, before in zip(bindings.gaps, gaps_before, strict=True):
            changed = gap.read() != before
            if changed.any():
                overrun = Overrun(gap.storage.resource, gap.start + int(changed.argmax()), gap.start)
                self._overruns.setdefault(gap.storage.resource.name, overrun)

    def clear(self, step: Clear) -> None:
        storage = self.storages[step.target.resource]
        if storage.resource.shape and storage.resource.shape.levels > 1:
            storage.move_to("image")
        storage.image.clear(step.target.level, step.color, step.depth, step.stencil)
        storage.changed_in("image")

    def read(self, name: str) -> Bytes:
        return self.storages[name].read()

    def changed(self, name: str, start: int, stop: int) -> None:
        self.storages[name].changed_in("host")

    def is_evidence(self, name: str) -> bool:
        return self.storages[name].readable

    def annotate(self, outcome: Outcome) -> Outcome:
        seconds = self._device.commands.gpu_seconds
        return replace(outcome, gpu_seconds=tuple(seconds)) if seconds else outcome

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
