"""What a resource starts with, or what the host writes to it. Each is made only when it is filled in."""

import numpy as np

from spvasm.records import record
from vkrunner.data.formats import Format
from vkrunner.data.values import CHUNK, Bytes, Content, Values, View, chunks


@record(frozen=True)
class Store:
    """`count` values go to a view's components from number `first`. The padding stays as it is."""

    view: View
    first: int
    count: int
    values: Values

    def __call__(self, data: Bytes) -> None:
        view = self.view.starting_at(self.first) if self.first else self.view
        view.write(data, self.values, self.count)


@record(frozen=True)
class TexelStore:
    """The stored channels of the first `texels` texels, as a shader sees them."""

    format: Format
    texels: int
    values: Values
    is_uniform: bool = False  # every texel is the same, so one chunk is encoded and used again

    def __call__(self, data: Bytes) -> None:
        format, width = self.format, len(self.format.channels)
        encoded = None
        for start, stop in chunks(self.texels, CHUNK // 4):
            if encoded is None or not self.is_uniform:
                values = self.values(start * width, stop * width)
                encoded = format.encode(np.broadcast_to(values, (stop - start) * width))
            data[start * format.size : stop * format.size] = encoded[: (stop - start) * format.size]


@record(frozen=True)
class Combined:
    """Several contents, the later over the earlier."""

    contents: tuple[Content, ...]
    over_zeros: bool = False  # what none of them writes is zero, and not poison

    def __call__(self, data: Bytes) -> None:
        if self.over_zeros:
            data[:] = 0
        for content in self.contents:
            content(data)


ZEROS = Combined((), over_zeros=True)
