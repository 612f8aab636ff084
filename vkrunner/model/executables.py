"""What a driver's compiler made of a case's pipelines."""

from collections.abc import Iterator
from typing import NamedTuple


class Statistic(NamedTuple):
    name: str
    value: int | float
    description: str


class Representation(NamedTuple):
    """The program at one step of its compilation, such as NIR or assembly."""

    name: str
    data: str | bytes


class Executable(NamedTuple):
    """One program of a pipeline. A driver may make one of several stages, or several of one."""

    pipeline: str  # the names of its shaders
    name: str
    subgroup_size: int  # 0 where it has no subgroups
    statistics: tuple[Statistic, ...]
    representations: tuple[Representation, ...]

    def summary(self) -> str:
        subgroups = f", in subgroups of {self.subgroup_size}" if self.subgroup_size else ""
        lines = [f"{self.pipeline}: {self.name}{subgroups}"]
        lines += (f"  {name}: {value}  ({description})" for name, value, description in self.statistics)
        return "\n".join(lines)

    def listings(self) -> Iterator[str]:
        for name, data in self.representations:
            text = data.rstrip() if isinstance(data, str) else f"({len(data)} bytes that are not text)"
            yield f"{self.pipeline}: {self.name}: {name}\n{text}"
