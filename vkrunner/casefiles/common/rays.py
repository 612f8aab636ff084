"""Gathers the stages and groups of a ray-tracing pipeline, for the formats that have one."""

from collections.abc import Iterable

from vkrunner.model.pipelines import Stage
from vkrunner.model.rays import Group


class StageList:
    """The distinct stages of a pipeline and its libraries, in the order of their first use."""

    def __init__(self) -> None:
        self._places: dict[Stage, int] = {}

    def group(self, stages: Iterable[Stage]) -> Group:
        return tuple(sorted(self._places.setdefault(stage, len(self._places)) for stage in stages))

    def stages(self) -> tuple[Stage, ...]:
        return tuple(self._places)
