"""A case's resources as regions, and the windows through which descriptors show them."""

from collections.abc import Callable

import numpy as np

from vkrunner.backends.reference.machine import Window, address
from vkrunner.backends.reference.memory_model import BUFFER_MEMORY, IMAGE_MEMORY
from vkrunner.backends.reference.regions import Region
from vkrunner.backends.reference.views import ImageView
from vkrunner.data.values import Array, Bytes
from vkrunner.model.memory import covers, fill_initial, initial_bytes
from vkrunner.model.outcome import Latitude
from vkrunner.model.pipelines import Binding
from vkrunner.model.plan import Plan
from vkrunner.model.resources import MipLevel
from vkrunner.model.settings import Behaviour
from vkrunner.model.steps import Clear

_MOVED_BY = 0x11_2345_6700  # It changes both words of an address, which stays aligned to 256 bytes.
# The most that robustStorageBufferAccessSizeAlignment and robustUniformBufferAccessSizeAlignment can be.
_SIZE_ALIGNMENTS = {"storage_buffer": 4, "uniform_buffer": 256}


def _is_set_by(write: Callable[[Bytes], None], written: Bytes) -> Array:
    """For each byte that `write` has left: whether it comes out alike on the opposite background."""
    other = ~written
    write(other)
    return np.asarray(other == written)


def _write_from_host(region: Region, write: Callable[[Bytes], None]) -> None:
    write(region.bytes)
    if region.planes:
        region.unmark(_is_set_by(write, region.bytes))


class Resources:
    def __init__(self, plan: Plan, poison: int, behaviour: Behaviour) -> None:
        self._plan, self._poison, self._marks_choices = plan, poison, behaviour.bounds
        self._margin = _MOVED_BY if behaviour.moved else 0  # in its window, before a resource with an address
        self._regions: dict[str, Region] = {}
        self._levels: dict[str, list[Region]] = {}
        targets = {each.target for resource in plan.resources.values() for each in resource.relocations}
        self._addressed = {name: number for number, name in enumerate(sorted(targets), 1)}  # their windows

    def __contains__(self, name: str) -> bool:
        return name in self._regions

    def __getitem__(self, name: str) -> Region:
        if name not in self._regions:
            resource = self._plan.resources[name]
            region = self._regions[name] = Region(f"'{name}'", resource.size)
            fill_initial(resource, region.bytes, self._poison, self._address_of)
            if resource.content is None and resource.level_of:
                self._repeat_first_texel(resource.level_of.image, region)
            elif resource.content is None:
                region.unset()
            elif self._marks_choices and not covers(resource.content, resource.size):
                # Padding may hold anything. It is not undefined, since a shader may copy it with the rest.
                region.plane("chosen")[:] = 0xFF
                region.unmark(_is_set_by(resource.content, initial_bytes(resource)))
        return self._regions[name]

    def _address_of(self, name: str) -> int:
        return int(address(self._addressed[name])) + self._margin

    def _repeat_first_texel(self, image: str, level: Region) -> None:
        shape, source = self._plan.resources[image].shape, self[image]
        assert shape is not None
        level.bytes.reshape(-1, shape.format.size)[:] = source.bytes[: shape.format.size]
        if "undefined" in source.planes and source.planes["undefined"][0]:
            level.unset()

    def regions(self) -> set[Region]:
        return {*self._regions.values(), *(level for levels in self._levels.values() for level in levels)}

    def write(self, name: str, content: Callable[[Bytes], None]) -> None:
        _write_from_host(self[name], content)

    def levels(self, name: str) -> list[Region]:
        """An image's levels. Those without content of their own start as its first texel."""
        if name not in self._levels:
            shape, own = self._plan.resources[name].shape, self[name]
            assert shape is not None
            levels = self._levels[name] = [own] if shape.samples == 1 else []
            named = {each.level_of: key for key, each in self._plan.resources.items() if each.level_of}
            for level in range(len(levels), shape.levels):
                if MipLevel(name, level) in named:
                    levels.append(self[named[MipLevel(name, level)]])
                else:
                    label = f"level {level} of {own.name}" if level else own.name
                    levels.append(Region(label, shape.of_level(level).size * shape.samples))
                    self._repeat_first_texel(name, levels[-1])
        return self._levels[name]

    def clear(self, step: Clear) -> None:
        shape = self._plan.resources[step.target.resource].shape
        assert shape is not None
        given = dict(zip("rgbads", (*step.color, step.depth, step.stencil), strict=True))
        components = [given[channel] for channel in shape.format.channels]
        texel = shape.format.encode(np.array(components, np.float64))

        def fill(data: Bytes) -> None:
            data[: len(data) // len(texel) * len(texel)].reshape(-1, len(texel))[:] = texel

        _write_from_host(self.levels(step.target.resource)[step.target.level], fill)

    def addressed_windows(self) -> dict[int, Window]:
        """Those of the resources that have a device address, by their numbers."""
        return {
            number: Window(self[name], self._margin + self[name].size, -self._margin, BUFFER_MEMORY)
            for name, number in self._addressed.items()
        }

    def descriptor_window(self, kind: str, binding: Binding) -> Window:
        sampler = self._plan.samplers[binding.sampler] if binding.sampler else None
        if kind == "sampler":
            return Window(Region("a sampler", 0), 0, sampler=sampler)
        name = binding.resource or ""
        resource, region = self._plan.resources[name], self[name]
        size = binding.extent(resource.size)
        if kind in _SIZE_ALIGNMENTS:
            return Window(region, size, binding.start, BUFFER_MEMORY, size_alignment=_SIZE_ALIGNMENTS[kind])
        if kind.endswith("texel_buffer"):
            assert resource.format is not None
            extent = (size // resource.format.size, 1, 1)
            view = ImageView(resource.format, [region], extent, is_buffer=True, start=binding.start)
            return Window(region, size, binding.start, IMAGE_MEMORY, view=view)
        shape, levels = resource.shape, self.levels(name)[binding.level :]
        assert shape is not None
        width, height, depth = (max(size >> binding.level, 1) for size in shape.extent)
        levels = levels[:1] if kind == "storage_image" else levels
        view = ImageView(shape.format, levels, (width, height, depth), shape.layers, shape.samples)
        return Window(levels[0], levels[0].size, 0, IMAGE_MEMORY, view=view, sampler=sampler)

    def latitude(self, name: str) -> Latitude:
        region = self[name]
        planes = {key: plane[: region.size] for key, plane in region.planes.items()}
        low, high = (region.bytes ^ planes.get(end, np.uint8(0)) for end in ("low", "high"))
        chosen = np.zeros(region.size, bool)
        for key in planes.keys() & {"chosen", "undefined"}:
            chosen |= planes[key] != 0
        for relocation in self._plan.resources[name].relocations:
            chosen[relocation.offset : relocation.offset + 8] = True
        return Latitude(low, high, chosen)
