"""A program's descriptor sets."""

from collections.abc import Mapping
from typing import NamedTuple

from spvasm.numbers import round_up
from vkrunner.backends.vulkan import api
from vkrunner.backends.vulkan.api import Fields, Handle, ffi, lib
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.images import GENERAL
from vkrunner.backends.vulkan.layouts import Layout, descriptor_type
from vkrunner.backends.vulkan.storage import GUARD, Home, Storage, Use, Writing
from vkrunner.data.values import Bytes
from vkrunner.model.pipelines import Binding
from vkrunner.model.program import Bound, LinkedPipeline
from vkrunner.model.resources import Sampler


def _sampler_info(sampler: Sampler) -> Fields:
    return {
        "magFilter": sampler.mag_filter,
        "minFilter": sampler.min_filter,
        "mipmapMode": sampler.mipmap_mode,
        **{f"addressMode{axis}": mode for axis, mode in zip("UVW", sampler.address, strict=True)},
        "compareEnable": sampler.compare is not None,
        "compareOp": sampler.compare or 0,
        "minLod": sampler.min_lod if sampler.normalized else 0,
        "maxLod": sampler.max_lod if sampler.normalized else 0,
        "borderColor": sampler.border,
        "unnormalizedCoordinates": not sampler.normalized,
    }


class Gap(NamedTuple):
    """Bytes of a resource after a bound range, which a descriptor reaches and no shader may change."""

    storage: Storage
    start: int
    stop: int

    def read(self) -> Bytes:
        return self.storage.read()[self.start : self.stop]


class Bindings:
    def __init__(
        self,
        device: LogicalDevice,
        program: LinkedPipeline,
        storages: Mapping[str, Storage],
        samplers: Mapping[str, Sampler],
    ) -> None:
        self._device, self._storages, self._samplers = device, storages, samplers
        self._program = program
        self.uses: list[Use] = []
        self.gaps: list[Gap] = []
        self.layout = Layout(device, program)
        self._sets = ffi.new("VkDescriptorSet[]", len(self.layout.sets))
        self._offsets = [e.dynamic_offset for bound in program.bound if bound.dynamic for e in bound.elements]
        if program.bound:
            self._allocate(program, self.layout.sets)
            writes = [self._write(bound) for bound in program.bound]
            api.call("vkUpdateDescriptorSets", device.handle, len(writes), writes, 0, None)

    def _allocate(self, program: LinkedPipeline, set_layouts: list[Handle]) -> None:
        sizes = [(descriptor_type(bound), len(bound.elements)) for bound in program.bound]
        pool = self._device.create("DescriptorPool", {"maxSets": len(set_layouts), "pPoolSizes": sizes})
        info = {"descriptorPool": pool, "pSetLayouts": set_layouts}
        api.call("vkAllocateDescriptorSets", self._device.handle, info, self._sets)

    def _write(self, bound: Bound) -> Fields:
        kind = bound.descriptor.kind
        infos: object
        if kind == "acceleration_structure":
            member, infos = "pNext", self._scenes(bound)
        elif kind.endswith("texel_buffer"):
            member, infos = "pTexelBufferView", [self._texel_view(bound, e) for e in bound.elements]
        elif kind.endswith("buffer"):
            member, infos = "pBufferInfo", [self._buffer_info(bound, e) for e in bound.elements]
        else:
            member, infos = "pImageInfo", [self._image_info(bound, e) for e in bound.elements]
        return {
            "dstSet": self._sets[bound.descriptor.set],
            "dstBinding": bound.descriptor.binding,
            "descriptorCount": len(bound.elements),
            "descriptorType": descriptor_type(bound),
            member: infos,
        }

    def _scenes(self, bound: Bound) -> api.Next:
        from vkrunner.backends.vulkan.scenes import build_scene

        handles = [build_scene(self._device, each.scene) for each in bound.elements if each.scene]
        return api.Next("VkWriteDescriptorSetAccelerationStructureKHR", {"pAccelerationStructures": handles})

    def _use(self, bound: Bound, binding: Binding, home: Home) -> Storage:
        storage = self._storages[binding.resource or ""]
        writing = Writing.INTENDED if bound.descriptor.writable else Writing.NEVER
        if writing == Writing.NEVER and bound.descriptor.kind.startswith("storage"):
            writing = Writing.POSSIBLE  # so that a driver which writes a NonWritable resource is caught
        self.uses.append(Use(storage, home, writing))
        storage.move_to(home)
        return storage

    def _watched(self, bound: Bound, binding: Binding, storage: Storage) -> int:
        """By how many bytes to extend a descriptor's range. They are checked for changes afterwards.

        A software driver discards a store outside the range, which would hide a shader's overrun.
        """
        size = storage.resource.size
        end = binding.start + binding.extent(size)
        if binding.kind is not None and not bound.descriptor.writable:
            return 0  # as in a script, which may rely on what its driver reads past the end
        if end == size:
            return GUARD - 4  # the resource's last word may reach into the guard
        if storage.addressed or self._is_bound_as_image(binding) or not bound.descriptor.writable:
            return 0
        # The range ends inside its buffer. Watch what follows, up to the next binding that may write there.
        stop = min(end + GUARD, size)
        for other in self._program.bound:
            for element in other.elements if other.descriptor.writable else ():
                if element.resource == binding.resource and element.start + element.extent(size) > end:
                    stop = min(stop, max(element.start, end))
        if stop > end:
            self.gaps.append(Gap(storage, end, stop))
        return stop - end

    def _is_bound_as_image(self, binding: Binding) -> bool:
        """Whether the same pipeline has its resource as an image, through which any byte may change."""
        graphics = self._program.pipeline.graphics
        names: list[str | None] = [each.resource for each in graphics.attachments()] if graphics else []
        for bound in self._program.bound:
            if bound.descriptor.kind == "storage_image":
                names += [element.resource for element in bound.elements]
        return binding.resource in names

    def _buffer_info(self, bound: Bound, binding: Binding) -> tuple[Handle, int, int]:
        storage, limits = self._use(bound, binding, "buffer"), self._device.physical.limits
        size = binding.extent(storage.resource.size)
        ends_with_resource = binding.start + size == storage.resource.size
        # The range stays exact where the shader can ask for its length, or where robustness is under test.
        if not (bound.descriptor.measured or self._device.robust):
            if bound.descriptor.kind == "uniform_buffer":
                whole_vectors = round_up(size, 16) if ends_with_resource else size
                size = min(whole_vectors, limits.maxUniformBufferRange)
            else:
                whole_words = round_up(size, 4) if ends_with_resource else size
                size = min(whole_words + self._watched(bound, binding, storage), limits.maxStorageBufferRange)
        if self._program.takes_whole_words:
            size = round_up(size, 4)
        return storage.buffer.handle, binding.offset, size

    def _texel_view(self, bound: Bound, binding: Binding) -> Handle:
        storage = self._use(bound, binding, "buffer")
        format = storage.resource.format
        assert format is not None
        size = binding.extent(storage.resource.size)
        measured = any("OpImageQuerySize" in module.entry.opcodes for module in self._program.modules)
        if bound.descriptor.writable and not (measured or self._device.robust):
            most = self._device.physical.limits.maxTexelBufferElements * format.size
            size = min(size + self._watched(bound, binding, storage), most)
        info = {"buffer": storage.buffer.handle, "format": format.value, "offset": binding.offset}
        return self._device.create("BufferView", info | {"range": size - size % format.size})

    def _image_info(self, bound: Bound, binding: Binding) -> Fields:
        info: Fields = {}
        if bound.descriptor.kind.endswith("sampler"):
            sampler = self._samplers[binding.sampler or ""]
            info["sampler"] = self._device.shared(
                sampler, lambda: self._device.create("Sampler", _sampler_info(sampler))
            )
        if declared := bound.descriptor.image:
            image = self._use(bound, binding, "image").image
            sampler_name = self._program.sampler_of(binding)
            is_unnormalized = sampler_name is not None and not self._samplers[sampler_name].normalized
            has_one_level = is_unnormalized or bound.descriptor.kind == "storage_image"
            levels = 1 if has_one_level else image.shape.levels - binding.level
            view_type = declared.dim.lower() + ("_array" if declared.arrayed else "")
            info |= {"imageView": image.view(view_type, binding.level, levels), "imageLayout": GENERAL}
        return info

    def bind(self, commands: Handle, bind_point: int, push: bytes) -> None:
        if len(self._sets):
            sets, offsets = self._sets, self._offsets
            lib.vkCmdBindDescriptorSets(
                commands, bind_point, self.layout.handle, 0, len(sets), sets, len(offsets), offsets
            )
        if push:
            lib.vkCmdPushConstants(commands, self.layout.handle, self.layout.push_stages, 0, len(push), push)
