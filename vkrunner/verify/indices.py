"""Checks a draw's indices just before the draw, since a shader may have written them."""

from collections.abc import Callable, Mapping

import numpy as np

from vkrunner.data.values import Bytes
from vkrunner.errors import CaseError
from vkrunner.model.resources import Resource
from vkrunner.model.steps import Draw


def check_indices(step: Draw, resources: Mapping[str, Resource], read: Callable[[str], Bytes]) -> None:
    """Raise CaseError if an index names a vertex that the vertex buffers do not hold."""
    graphics = step.pipeline.graphics
    assert graphics is not None and graphics.indices is not None
    width = graphics.index_bytes
    indices = np.frombuffer(read(graphics.indices), f"u{width}", step.count, step.first * width)
    if graphics.state.get("primitiveRestartEnable"):
        indices = indices[indices != np.iinfo(indices.dtype).max]
    if not len(indices):
        return
    for index in (int(indices.min()), int(indices.max())):
        vertex = index + step.vertex_offset
        for vertices in graphics.vertex_inputs:
            is_held = vertex >= 0 and vertices.end(vertex) <= resources[vertices.resource].size
            if not (is_held or vertices.per_instance):
                message = f"an index names vertex {vertex}, and '{vertices.resource}' has no such"
                raise CaseError(message, step.where)
