"""Compute pipelines."""

from vkrunner.model.program import Program
from vkrunner.model.steps import Dispatch
from vkrunner.vk.api import Handle, lib
from vkrunner.vk.bindings import Bindings
from vkrunner.vk.device import Device
from vkrunner.vk.stages import stage_info, stage_key


class ComputePipeline:
    def __init__(self, device: Device, program: Program, bindings: Bindings) -> None:
        self._bindings = bindings
        (module,) = program.modules
        self._handle = device.shared(
            (stage_key(module), bindings.layout),
            lambda: device.create_pipeline(
                "Compute", {"stage": stage_info(device, module), "layout": bindings.layout}
            ),
        )

    def record(self, commands: Handle, step: Dispatch, push: bytes) -> None:
        lib.vkCmdBindPipeline(commands, lib.VK_PIPELINE_BIND_POINT_COMPUTE, self._handle)
        self._bindings.bind(commands, lib.VK_PIPELINE_BIND_POINT_COMPUTE, push)
        lib.vkCmdDispatch(commands, *step.groups)
