"""Asks devices for their cooperative matrices, on behalf of the families that run over them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vkrunner.constants import DEFAULT_TIMEOUT
from vkrunner.errors import SetupError
from vkrunner.model.matrices import GLSL_TYPES, USUAL_SHAPES, ListShapes, MatrixShape, shapes_named_in

if TYPE_CHECKING:
    from vkrunner.execute import Executor
    from vkrunner.runner.pool import Pool


class ListMatrices(NamedTuple):
    time_limit: float = DEFAULT_TIMEOUT  # `--timeout` is for cases

    def perform(self, executor: Executor) -> list[MatrixShape]:
        listed = executor.offer.matrix_shapes
        shapes = USUAL_SHAPES if listed is None else listed
        return [each for each in shapes if GLSL_TYPES.keys() >= {each.a, each.b, each.c, each.result}]


def shapes_of(pools: Iterable[Pool], names: Iterable[str] = ()) -> ListShapes:
    """The shapes that any of the devices lists, and those in `names`, the cases that the user asks for.

    Neither argument is looked at until the result is called.
    """

    @cache
    def list_shapes() -> list[MatrixShape]:
        shapes = [shape for name in names for shape in shapes_named_in(name)]
        replies = []
        with suppress(SetupError):  # There is no device. A run says so later, and a listing needs none.
            for pool in pools:
                replies.append(pool.perform(ListMatrices()))
        for reply in replies:
            if not isinstance(reply.value, list):
                raise SetupError(f"the driver failed to list its cooperative matrices: {reply.message}")
            shapes += reply.value
        return shapes

    return list_shapes
