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
from vkrunner.model.state import STATE
from vkrunner.model.steps import Draw, Indirect

_UNUSED = (0xFFFFFFFF, lib.VK_IMAGE_LAYOUT_UNDEFINED)
_BIND_POINT = lib.VK_PIPELINE_BIND_POINT_GRAPHICS
_INDEX_TYPES = {1: lib.VK_INDEX_TYPE_UINT8_EXT, 2: lib.VK_INDEX_TYPE_UINT16, 4: lib.VK_INDEX_TYPE_UINT32}


def _state_groups(graphics: Graphics) -> Mapping[str, Fields]:
    groups: dict[str, Fields] = defaultdict(dict)
    for name, field in STATE.items():
        value = graphics.state.get(name, field.default)
        groups[field.group][name.rpartition(".")[2]] = value if field.kind == "float" else int(value)
    return groups


def _vertex_state(graphics: Graphics) -> Fields:
    inputs = list(enumerate(graphics.vertex_inputs))
    return {
        "pVertexBindingDescriptions": [(number, v.stride, v.per_instance) for number, v in inputs],
        "pVertexAttributeDescriptions": [(v.location, number, v.format.value, 0) for number, v in inputs],
    }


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
        self._images = [storages[attachment.resource].image for attachment in self._attachments]
        targets = (
            *graphics.colors.items(),
            graphics.depth_stencil,
            *graphics.resolves.items(),
            graphics.size,
        )
        self._pass, self._framebuffer = device.shared(targets, self._create_pass)
        # Draws that differ only in what they bind, or in their counts, share one VkPipeline.
        inputs = tuple((v.location, v.format, v.stride, v.per_instance) for v in graphics.vertex_inputs)
        state = (frozenset(graphics.state.items()), graphics.viewport, inputs, self._pass, bindings.layout)
        key = (*map(stage_key, program.modules), state)
        self.handle = device.shared(key, lambda: device.create_pipeline("Graphics", self._info(program)))

    def _references(self, by_location: Mapping[int, Attachment]) -> list[tuple[int, int]]:
        return [
            (self._attachments.index(by_location[location]), GENERAL) if location in by_location else _UNUSED
            for location in range(max(self._graphics.colors, default=-1) + 1)
        ]

    def _create_pass(self) -> tuple[Handle, Handle]:
        graphics = self._graphics
        subpass: Fields = {"pColorAttachments": self._references(graphics.colors)}
        if graphics.resolves:
            subpass["pResolveAttachments"] = self._references(graphics.resolves)
        if graphics.depth_stencil:
            subpass["pDepthStencilAttachment"] = [(self._attachments.index(graphics.depth_stencil), GENERAL)]
        layouts = {"initialLayout": GENERAL, "finalLayout": GENERAL}
        # Load and store are the zero values of their enumerations.
        described = [
            {"format": i.shape.format.value, "samples": i.shape.samples} | layouts for i in self._images
        ]
        render_pass = self._device.create("RenderPass", {"pAttachments": described, "pSubpasses": [subpass]})
        views = [
            image.view("2d", attachment.level, 1, attachment=True)
            for image, attachment in zip(self._images, self._attachments, strict=True)
        ]
        width, height = graphics.size
        info = {
            "renderPass": render_pass,
            "pAttachments": views,
            "width": width,
            "height": height,
            "layers": 1,
        }
        return render_pass, self._device.create("Framebuffer", info)

    def _info(self, program: LinkedPipeline) -> Fields:
        graphics, state = self._graphics, _state_groups(self._graphics)
        tessellates = any(module.stage.kind.startswith("tessellation") for module in program.modules)
        left_out = "fragment" if graphics.state.get("rasterizerDiscardEnable") else None
        samples = self._images[0].shape.samples if self._images else 1
        return {
            "pStages": [stage_info(self._device, m) for m in program.modules if m.stage.kind != left_out],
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
            "pColorBlendState": state["logic"]
            | {"pAttachments": [state["blend"]] * (max(graphics.colors, default=-1) + 1)},
            "layout": self._bindings.layout,
            "renderPass": self._pass,
        }

    def record(self, commands: Handle, step: Draw, push: bytes) -> None:
        graphics = self._graphics
        begin = {
            "renderPass": self._pass,
            "framebuffer": self._framebuffer,
            "renderArea": ((0, 0), graphics.size),
        }
        api.call("vkCmdBeginRenderPass", commands, begin, lib.VK_SUBPASS_CONTENTS_INLINE)
        lib.vkCmdBindPipeline(commands, _BIND_POINT, self.handle)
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
