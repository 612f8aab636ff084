"""What a resource holds before a case's first step, on every backend."""

from collections.abc import Callable

import numpy as np

from vkrunner.data.values import POISON, Bytes
from vkrunner.model.resources import Resource

# For a second run, which tells poison from a result that looks like it. It differs from POISON in every
# field of every pixel format, and as a float of 16 or 32 bits it is large and has the other sign.
OTHER_POISON = 0x693A580C


def fill_initial(
    resource: Resource, data: Bytes, poison: int = POISON, address_of: Callable[[str], int] | None = None
) -> None:
    """Fill `data` with poison, then with the resource's content.

    `address_of` gives a resource's device address. Without it, each pointer holds only its offset.
    """
    whole_words = len(data) // 4 * 4
    data[:whole_words].view(np.uint32)[:] = poison
    data[whole_words:] = list(poison.to_bytes(4, "little")[: len(data) - whole_words])
    if resource.content:
        resource.content(data)
    if address_of:
        for relocation in resource.relocations:
            pointer = data[relocation.offset : relocation.offset + 8].view(np.uint64)
            pointer += np.uint64(address_of(relocation.target))


def initial_bytes(resource: Resource, poison: int = POISON) -> Bytes:
    data = np.empty(resource.size, np.uint8)
    fill_initial(resource, data, poison)
    return data
