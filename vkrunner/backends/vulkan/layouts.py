"""A pipeline's layout, which follows from its modules and needs none of its resources."""

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Handle
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.stages import stage_flags
from vkrunner.model.program import Bound, LinkedPipeline


def descriptor_type(bound: Bound) -> int:
    if bound.descriptor.kind == "acceleration_structure":
        return api.constant("DESCRIPTOR_TYPE", bound.descriptor.kind, "_KHR")
    return api.constant("DESCRIPTOR_TYPE", bound.descriptor.kind, "_DYNAMIC" if bound.dynamic else "")


def _set_layout(device: LogicalDevice, members: list[Bound]) -> Handle:
    rows = [
        (each.descriptor.binding, descriptor_type(each), len(each.elements), stage_flags(each.stages))
        for each in members
    ]
    return device.shared(
        ("set layout", *rows), lambda: device.create("DescriptorSetLayout", {"pBindings": rows})
    )


class Layout:
    def __init__(self, device: LogicalDevice, program: LinkedPipeline) -> None:
        set_count = program.bound[-1].descriptor.set + 1 if program.bound else 0
        self.sets = [
            _set_layout(device, [each for each in program.bound if each.descriptor.set == number])
            for number in range(set_count)
        ]
        self.push_stages = stage_flags(frozenset(module.stage.kind for module in program.modules))
        ranges = [{"stageFlags": self.push_stages, "size": program.push_size}] if program.push_size else []
        self.handle: Handle = device.shared(
            (*self.sets, self.push_stages, program.push_size),
            lambda: device.create(
                "PipelineLayout", {"pSetLayouts": self.sets, "pPushConstantRanges": ranges}
            ),
        )
