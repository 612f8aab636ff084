"""A VkImage with its memory and views. It stays in the general layout, which suits every use."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import NULL, Fields, Handle, lib
from vkrunner.backends.vulkan.buffers import Buffer
from vkrunner.backends.vulkan.commands import ANY_ACCESS
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.data.formats import Format
from vkrunner.data.values import Bytes
from vkrunner.model.resources import Shape

GENERAL = lib.VK_IMAGE_LAYOUT_GENERAL
_COLOR, _DEPTH, _STENCIL = 1, 2, 4  # VkImageAspectFlagBits
_EVERY = 0xFFFFFFFF


def image_info(shape: Shape, uses: Iterable[str]) -> Fields:
    """`uses` are names of VkImageUsageFlagBits, or `cube`."""
    usage = {"transfer_src", "transfer_dst", *uses}
    return {
        "flags": lib.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if "cube" in usage else 0,
        "imageType": shape.dimensions - 1,
        "format": shape.format.value,
        "extent": shape.extent,
        "mipLevels": shape.levels,
        "arrayLayers": shape.layers,
        "samples": shape.samples,
        "usage": sum(api.constant("IMAGE_USAGE", use, "_BIT") for use in usage - {"cube"}),
    }


def _aspects(format: Format) -> int:
    aspects = (_DEPTH if format.has_depth else 0) | (_STENCIL if format.has_stencil else 0)
    return aspects or _COLOR


class Image:
    def __init__(self, device: LogicalDevice, shape: Shape, uses: Iterable[str], poison: int) -> None:
        self._device, self.shape = device, shape
        # Vulkan allows only depths from 0 to 1, so poison becomes a depth that no case expects.
        self._poison, self._poison_depth = poison, poison / 2**32
        self._aspects = _aspects(shape.format)
        self.handle: Handle = device.create("Image", image_info(shape, uses))
        requirements = api.get("vkGetImageMemoryRequirements", device.handle, self.handle)
        memory, offset, _ = device.memory.allocate(requirements, "device")
        api.check("vkBindImageMemory", lib.vkBindImageMemory(device.handle, self.handle, memory, offset))
        self._planes: Buffer | None = None
        barrier = {
            "dstAccessMask": ANY_ACCESS,
            "newLayout": GENERAL,
            "srcQueueFamilyIndex": _EVERY,
            "dstQueueFamilyIndex": _EVERY,
            "image": self.handle,
            "subresourceRange": self._range(0, shape.levels),
        }
        stage = lib.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        api.call(
            "vkCmdPipelineBarrier", device.commands.next(), stage, stage, 0, 0, NULL, 0, NULL, 1, barrier
        )

    def _range(self, level: int, levels: int) -> Fields:
        return {
            "aspectMask": self._aspects,
            "baseMipLevel": level,
            "levelCount": levels,
            "layerCount": _EVERY,
        }

    def view(self, view_type: str, level: int, levels: int, attachment: bool = False) -> Handle:
        subresources = self._range(level, levels)
        if not attachment and self._aspects & _DEPTH:
            subresources["aspectMask"] = _DEPTH
        if not view_type.endswith("array"):
            subresources["layerCount"] = 6 if view_type == "cube" else 1
        info = {
            "image": self.handle,
            "viewType": api.constant("IMAGE_VIEW_TYPE", view_type),
            "format": self.shape.format.value,
            "subresourceRange": subresources,
        }
        key = (self, view_type, level, levels, attachment)
        return self._device.shared(key, lambda: self._device.create("ImageView", info))

    def clear(self, level: int, color: Iterable[float], depth: float, stencil: int) -> None:
        value: Any
        if self._aspects != _COLOR:
            command, value = lib.vkCmdClearDepthStencilImage, api.new("VkClearDepthStencilValue")
            value.depth, value.stencil = depth, stencil
        else:
            command, value = lib.vkCmdClearColorImage, api.new("VkClearColorValue")
            if self.shape.format.is_integer:
                value.uint32 = [int(channel) & 0xFFFFFFFF for channel in color]
            else:
                value.float32 = [float(channel) for channel in color]
        subresources = api.new("VkImageSubresourceRange", **self._range(level, 1))
        command(self._device.commands.next(), self.handle, GENERAL, value, 1, subresources)

    def fill_from(self, data: Bytes, levels: Iterable[int]) -> None:
        """Clear levels that no copy reaches to the first texel of `data`."""
        format = self.shape.format
        *color, depth, stencil = format.decode(data[: format.size], "rgbads")[0].tolist()
        if not 0 <= depth <= 1:
            depth = self._poison_depth
        for level in levels:
            self.clear(level, color, depth, int(stencil))

    @property
    def planar(self) -> bool:
        """Whether copies go through the host, which interleaves depth and stencil, and checks depth."""
        return bool(self._aspects & _DEPTH)

    def _region(self, aspect: int, level: int, offset: int = 0) -> Fields:
        layers = {"aspectMask": aspect, "mipLevel": level, "layerCount": self.shape.layers}
        extent = self.shape.of_level(level).extent
        return {"bufferOffset": offset, "imageSubresource": layers, "imageExtent": extent}

    def _copy(self, buffer: Buffer, regions: list[Fields], upload: bool) -> None:
        commands = self._device.commands.next()
        if upload:
            api.call(
                "vkCmdCopyBufferToImage", commands, buffer.handle, self.handle, GENERAL, len(regions), regions
            )
        else:
            api.call(
                "vkCmdCopyImageToBuffer", commands, self.handle, GENERAL, buffer.handle, len(regions), regions
            )

    def copy(self, buffer: Buffer, level: int, upload: bool) -> None:
        """Copy a level from or to `buffer`, which for a planar image is on the host."""
        if not self.planar:
            self._copy(buffer, [self._region(self._aspects, level)], upload)
            return
        format, count = self.shape.format, self.shape.of_level(level).texels
        depth_size = 2 if format.name.startswith("D16") else 4
        self._planes = self._planes or Buffer(self._device, 5 * self.shape.texels, "host")
        depth = self._planes.bytes[: count * depth_size].reshape(count, depth_size)
        stencil = self._planes.bytes[4 * count : 5 * count]
        texels = buffer.bytes[: count * format.size].reshape(count, format.size)
        regions = [self._region(_DEPTH, level)]
        if format.has_stencil:
            regions.append(self._region(_STENCIL, level, 4 * count))
        if upload:
            self._device.commands.finish()
            depth[:], stencil[:] = texels[:, :depth_size], texels[:, -1]
            if format.numeric == "SFLOAT":
                depth.view(np.float32)[depth.view(np.uint32) == self._poison] = self._poison_depth
                np.clip(np.nan_to_num(depth.view(np.float32)), 0, 1, out=depth.view(np.float32))
        self._copy(self._planes, regions, upload)
        if not upload:
            self._device.commands.finish()
            texels[:, :depth_size] = depth
            if format.has_stencil or "D24" in format.name:
                texels[:, -1] = stencil if format.has_stencil else 0
