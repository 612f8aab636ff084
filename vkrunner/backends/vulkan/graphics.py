"""Graphics pipelines. Each draw is a render pass that loads and stores its attachments."""

from collections import defaultdict
from collections.abc import Mapping

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Fields, Handle, lib
from vkrunner.backends.vulkan.bindings import Bindings
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.images import GENERAL
from vkrunner.backends.vulkan.stages import stage_info, stage_key
from vkrunner.backends.vulkan.storage import Storage, Use, Writing
from vkrunner.model.pipelines import Attachment, Graphics
from vkrunner.model.program import LinkedPipeline
from vkrunner.model.resources import Resource, Shape
from vkrunner.model.state import STATE
from vkrunner.model.steps import Draw, Indirect

_UNUSED = (0xFFFFFFFF, lib.VK_IMAGE_LAYOUT_UNDEFINED)
_BIND_POINT = lib.VK_PIPELINE_BIND_POINT_GRAPHICS
_INDEX_TYPES = {1: lib.VK_INDEX_TYPE_UINT8_EXT, 2: lib.VK_INDEX_TYPE_UINT16, 4: lib.VK_INDEX_TYPE_UINT32}


def _state_groups(graphics: Graphics) -> Mapping[str, Fields]:
    groups: dict[str, Fields] = defaultdict(dict)
    for name, field in STATE.items():
        value = graphics.setting(name)
        groups[field.group][name.rpartition(".")[2]] = value if field.kind == "float" else int(value)
    return groups


def _vertex_state(graphics: Graphics) -> Fields:
    inputs = list(enumerate(graphics.vertex_inputs))
    return {
        "pVertexBindingDescriptions": [(number, v.stride, v.per_instance) for number, v in inputs],
        "pVertexAttributeDescriptions": [(v.location, number, v.format.value, 0) for number, v in inputs],
    }


def _shapes(graphics: Graphics, resources: Mapping[str, Resource]) -> list[Shape]:
    return [shape for each in graphics.attachments() if (shape := resources[each.resource].shape)]


def _render_pass(device: LogicalDevice, graphics: Graphics, resources: Mapping[str, Resource]) -> Handle:
    """Draws to different images of the same formats share one, so that they can share a pipeline too."""
    attachments = graphics.attachments()

    def references(by_location: Mapping[int, Attachment]) -> list[tuple[int, int]]:
        return [
            (attachments.index(by_location[location]), GENERAL) if location in by_location else _UNUSED
            for location in range(max(graphics.colors, default=-1) + 1)
        ]

    subpass: Fields = {"pColorAttachments": references(graphics.colors)}
    if graphics.resolves:
        subpass["pResolveAttachments"] = references(graphics.resolves)
    if graphics.depth_stencil:
        subpass["pDepthStencilAttachment"] = [(attachments.index(graphics.depth_stencil), GENERAL)]
    layouts = {"initialLayout": GENERAL, "finalLayout": GENERAL}
    # Load and store are the zero values of their enumerations.
    described = [
        {"format": shape.format.value, "samples": shape.samples} | layouts
        for shape in _shapes(graphics, resources)
    ]
    info = {"pAttachments": described, "pSubpasses": [subpass]}
    return device.shared(("render pass", repr(info)), lambda: device.create("RenderPass", info))


def compile_graphics(
    device: LogicalDevice, program: LinkedPipeline, layout: Handle, resources: Mapping[str, Resource]
) -> Handle:
    graphics = program.pipeline.graphics
    assert graphics is not None
    render_pass = _render_pass(device, graphics, resources)

    def create() -> Handle:
        state = _state_groups(graphics)
        tessellates = any(module.stage.kind.startswith("tessellation") for module in program.modules)
        left_out = "fragment" if graphics.state.get("rasterizerDiscardEnable") else None
        samples = next((shape.samples for shape in _shapes(graphics, resources)), 1)
        blending = [state["blend"]] * (max(graphics.colors, default=-1) + 1)
        info = {
            "pStages": [stage_info(device, each) for each in program.modules if each.stage.kind != left_out],
            "pVertexInputState": _vertex_state(graphics),
            "pInputAssemblyState": state["assembly"],
            "pTessellationState": state["tessellation"] if tessellates else None,
            "pViewportState": {
                "pViewports": [graphics.viewport or (0, 0, *graphics.size, 0, 1)],
                "pScissors": [((0, 0), graphics.size)],
            },
            "pRasterizationState": state["rasterization"],
            "pMultisampleState": state["multisample"] | {"rasterizationSamples": samples},
            "pDepthStencilState": state["depth"] | {"front": state["front"], "back": state["back"]},
            "pColorBlendState": state["logic"] | {"pAttachments": blending},
            "layout": layout,
            "renderPass": render_pass,
        }
        return device.create_pipeline("Graphics", info)

    # Draws that differ only in what they bind, or in their counts, share one VkPipeline.
    inputs = tuple(
        (each.location, each.format, each.stride, each.per_instance) for each in graphics.vertex_inputs
    )
    settings = (
        frozenset(graphics.state.items()),
        graphics.viewport,
        graphics.size,
        inputs,
        render_pass,
        layout,
    )
    return device.shared((*map(stage_key, program.modules), settings), create)


class GraphicsPipeline:
    def __init__(
        self,
        device: LogicalDevice,
        program: LinkedPipeline,
        bindings: Bindings,
        storages: Mapping[str, Storage],
    ) -> None:
        assert program.pipeline.graphics is not None
        self._device, self._bindings, self._storages = device, bindings, storages
        self._graphics = graphics = program.pipeline.graphics
        self._attachments = graphics.attachments()
        buffers = [vertices.resource for vertices in graphics.vertex_inputs] + [graphics.indices]
        bindings.uses += [Use(storages[name], "buffer", Writing.NEVER) for name in buffers if name]
        bindings.uses += [
            Use(storages[attachment.resource], "image", Writing.INTENDED) for attachment in self._attachments
        ]
        for use in bindings.uses:
            use.storage.move_to(use.home)
        resources = {each.resource: storages[each.resource].resource for each in self._attachments}
        self._pass = _render_pass(device, graphics, resources)
        self._handle = compile_graphics(device, program, bindings.layout.handle, resources)
        framebuffer_key = (self._pass, *self._attachments, graphics.size)
        self._framebuffer = device.shared(framebuffer_key, self._create_framebuffer)

    def _create_framebuffer(self) -> Handle:
        views = [
            self._storages[attachment.resource].image.view("2d", attachment.level, 1, attachment=True)
            for attachment in self._attachments
        ]
        width, height = self._graphics.size
        info = {
            "renderPass": self._pass,
            "pAttachments": views,
            "width": width,
            "height": height,
            "layers": 1,
        }
        return self._device.create("Framebuffer", info)

    def record(self, commands: Handle, step: Draw, push: bytes) -> None:
        graphics = self._graphics
        begin = {
            "renderPass": self._pass,
            "framebuffer": self._framebuffer,
            "renderArea": ((0, 0), graphics.size),
        }
        api.call("vkCmdBeginRenderPass", commands, begin, lib.VK_SUBPASS_CONTENTS_INLINE)
        lib.vkCmdBindPipeline(commands, _BIND_POINT, self._handle)
        self._bindings.bind(commands, _BIND_POINT, push)
        if inputs := graphics.vertex_inputs:
            buffers = [self._storages[vertices.resource].buffer.handle for vertices in inputs]
            lib.vkCmdBindVertexBuffers(
                commands, 0, len(inputs), buffers, [vertices.offset for vertices in inputs]
            )
        if step.indexed:
            indices = self._storages[graphics.indices or ""].buffer.handle
            lib.vkCmdBindIndexBuffer(commands, indices, 0, _INDEX_TYPES[graphics.index_bytes])
        if step.indirect:
            self._draw_indirectly(commands, step, step.indirect)
        elif step.groups:
            self._device.function("vkCmdDrawMeshTasksEXT").call(commands, *step.groups)
        elif step.indexed:
            lib.vkCmdDrawIndexed(
                commands, step.count, step.instances, step.first, step.vertex_offset, step.first_instance
            )
        else:
            lib.vkCmdDraw(commands, step.count, step.instances, step.first, step.first_instance)
        lib.vkCmdEndRenderPass(commands)

    def _draw_indirectly(self, commands: Handle, step: Draw, indirect: Indirect) -> None:
        places = [self._storages[indirect.resource].buffer.handle, indirect.offset]
        if indirect.count_resource:
            places += [self._storages[indirect.count_resource].buffer.handle, indirect.count_offset]
        count = "Count" if indirect.count_resource else ""
        if step.groups:
            name = f"vkCmdDrawMeshTasksIndirect{count}EXT"
        else:
            name = f"vkCmdDraw{'Indexed' if step.indexed else ''}Indirect{count}"
        self._device.function(name).call(commands, *places, indirect.draws, indirect.stride)
