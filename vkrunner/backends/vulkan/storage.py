"""Keeps a resource's bytes where they are next needed: on the host, in a device buffer or in an image."""

import zlib
from collections.abc import Callable, Collection
from enum import IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from spvasm.numbers import round_up
from vkrunner.backends.vulkan.buffers import Buffer
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.images import Image
from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError
from vkrunner.model.memory import fill_initial
from vkrunner.model.resources import Resource

# Where a copy of a resource's bytes can be: mapped memory, a device-local buffer, or an image.
Home = Literal["host", "buffer", "image"]

GUARD = 4096  # bytes after each resource that no shader may change
_GUARD_WORDS = np.arange(GUARD // 4 + 1, dtype=np.uint32) * np.uint32(0x9E3779B1)


class Writing(IntEnum):
    """Whether a launch writes a resource. Of two homes in one launch, the likelier writer wins."""

    NEVER = 0
    POSSIBLE = 1  # through a pointer, or by a driver that writes what the shader declares read-only
    INTENDED = 2


class Use(NamedTuple):
    """A launch needs a resource's bytes in this home."""

    storage: "Storage"
    home: Home
    writing: Writing


class Storage:
    """One resource on the device. Nothing is allocated, filled or copied until a step asks for it."""

    def __init__(
        self,
        device: LogicalDevice,
        resource: Resource,
        uses: Collection[str],
        poison: int,
        address_of: Callable[[str], int],
    ) -> None:
        self._device, self.resource = device, resource
        self._poison, self._address_of = poison, address_of
        self._texel_uses = tuple(use for use in uses if use.endswith("buffer"))
        self._image_uses = [use for use in uses if use not in self._texel_uses]
        self._size = round_up(resource.size, 4) + GUARD
        # A software device uses mapped memory for its buffers, so there two of the homes are one.
        self._buffer_home: Home = "buffer" if device.staged else "host"
        self._current: set[Home] = set()  # where the latest bytes are
        self._filled = False  # whether the mapped memory has been given its guard
        self._buffer_filled = False  # the same for the device-local buffer
        self.addressed = False  # whether any shader may reach it through a pointer
        self._exposed = False  # whether a shader could have written past the end
        # A mip level shares the image of its `_owner`, which lists it among its `_levels`.
        self._owner: Storage | None = None
        self._levels: list[Storage] = []
        self._level = resource.level_of.level if resource.level_of else 0

    def adopt_level(self, level: "Storage") -> None:
        level._owner = self
        self._levels.append(level)

    @cached_property
    def _host(self) -> Buffer:
        return Buffer(self._device, self._size, "host", self._texel_uses)

    @cached_property
    def buffer(self) -> Buffer:
        if not self._device.staged:
            return self._host
        return Buffer(self._device, self._size, "device", self._texel_uses)

    @cached_property
    def image(self) -> Image:
        if self._owner:
            return self._owner.image
        assert self.resource.shape is not None
        return Image(self._device, self.resource.shape, self._image_uses, self._poison)

    @cached_property
    def _guard(self) -> Bytes:
        # Guards differ from word to word and between resources. If they did not, a shader that copied
        # past the end of two buffers would write just what the guard held already.
        words = _GUARD_WORDS + np.uint32(zlib.crc32(self.resource.name.encode(errors="replace")))
        return words.view(np.uint8)[: self._size - self.resource.size]

    def _fill_host(self) -> None:
        """Write the guard, and the initial bytes unless the device has replaced them."""
        self._filled = True
        size = self.resource.size
        data = self._host.bytes
        # A clear may have replaced the texels already, but a resource can have further bytes after them.
        if not self._current or (self.resource.shape and self.resource.shape.size < size):
            fill_initial(self.resource, data[:size], self._poison, self._address_of)
            self._current = self._current or {"host"}
        data[size:] = self._guard

    def move_to(self, home: Home) -> None:
        """Make `home` hold the latest bytes."""
        if self._owner and not self._current and self.resource.content is None:
            self._owner.move_to("image")  # which gives the level its first contents
        self._move_own_bytes(self._buffer_home if home == "buffer" else home)
        if home == "image":
            for level in self._levels:
                if level._current or level.resource.content:
                    level._move_own_bytes("image")
                else:
                    level._current = {"image"}

    def _move_own_bytes(self, home: Home) -> None:
        if home in self._current:
            return
        if not self._filled:
            self._fill_host()
        if home == "image":
            self._upload_image()
        elif home not in self._current:
            if self._current == {"image"}:
                if not self.readable:
                    message = f"'{self.resource.name}' is multisampled: resolve it, and read that"
                    raise CaseError(message, self.resource.where)
                self.image.copy(self._host, self._level, upload=False)
                self._current.add("host")
            if home == "buffer":
                # The guard is uploaded only once, or a later upload would wipe out the trace of an overrun.
                self._host.copy_to(self.buffer, 0, self.resource.size if self._buffer_filled else self._size)
                self._buffer_filled = True
            elif "host" not in self._current:
                self.buffer.copy_to(self._host, 0, self.resource.size)
        self._current.add(home)

    def _upload_image(self) -> None:
        first_time = "image" not in vars(self)
        shape = self.image.shape
        if shape.samples > 1:
            self.image.fill_from(self.read(), [0])
            return
        if first_time and shape.levels > 1 and not self._owner:
            self.image.fill_from(self.read(), range(1, shape.levels))
        self.move_to("host")
        self.image.copy(self._host, self._level, upload=True)

    def changed_in(self, home: Home) -> None:
        """Note that the bytes in `home` are newer than those in any other."""
        self._exposed |= home == "buffer"
        self._current = {self._buffer_home if home == "buffer" else home}
        if home == "image":
            for level in self._levels:
                level._current = {"image"}

    def read(self) -> Bytes:
        """The latest bytes, in mapped memory: good until the next step."""
        self.move_to("host")
        self._device.commands.finish()
        return self._host.bytes[: self.resource.size]

    @property
    def readable(self) -> bool:
        """Whether the case has touched it, and its bytes can be copied."""
        shape = self.resource.shape
        return bool(self._current) and (shape is None or shape.samples == 1)

    def fetch_guard(self) -> None:
        """Record the copy of the guard to the host, for `overrun`."""
        if self._exposed and self._device.staged:
            self.buffer.copy_to(self._host, self.resource.size, len(self._guard))

    def overrun(self) -> int | None:
        """After `fetch_guard` has run: the offset of the first byte written past the end, if any."""
        if not self._exposed:
            return None
        found = self._host.bytes[self.resource.size :]
        if found.tobytes() == self._guard.tobytes():
            return None
        return self.resource.size + int(np.argmax(found != self._guard))
