"""Compute pipelines."""

from collections.abc import Mapping

from vkrunner.backends.vulkan.api import Handle, lib
from vkrunner.backends.vulkan.bindings import Bindings
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.stages import stage_info, stage_key
from vkrunner.backends.vulkan.storage import Storage
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.steps import Dispatch


def compile_compute(device: LogicalDevice, program: LinkedPipeline, layout: Handle) -> Handle:
    (module,) = program.modules
    return device.shared(
        (stage_key(module), layout),
        lambda: device.create_pipeline("Compute", {"stage": stage_info(device, module), "layout": layout}),
    )


class ComputePipeline:
    def __init__(
        self,
        device: LogicalDevice,
        program: LinkedPipeline,
        bindings: Bindings,
        storages: Mapping[str, Storage],
    ) -> None:
        self._bindings, self._storages = bindings, storages
        self._handle = compile_compute(device, program, bindings.layout.handle)

    def record(self, commands: Handle, step: Dispatch, push: bytes) -> None:
        lib.vkCmdBindPipeline(commands, lib.VK_PIPELINE_BIND_POINT_COMPUTE, self._handle)
        self._bindings.bind(commands, lib.VK_PIPELINE_BIND_POINT_COMPUTE, push)
        if step.indirect:
            buffer = self._storages[step.indirect.resource].buffer
            lib.vkCmdDispatchIndirect(commands, buffer.handle, step.indirect.offset)
        else:
            lib.vkCmdDispatch(commands, *step.groups)
