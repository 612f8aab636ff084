"""What a case does, in order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import UnionType
from typing import Literal

from spvasm.records import record
from vkrunner.data.layout import Type
from vkrunner.data.plain import Plain
from vkrunner.data.values import Content, Values, View
from vkrunner.errors import Location
from vkrunner.model.pipelines import Attachment, Pipeline


@record(frozen=True)
class Indirect:
    """Where a launch finds its numbers. Those in the step itself then mean nothing."""

    resource: str
    offset: int = 0
    draws: int = 1  # how many commands a draw reads; with `count_resource`, at most
    stride: int = 0
    count_resource: str | None = None
    count_offset: int = 0

    @property
    def resources(self) -> list[str]:
        return [self.resource, self.count_resource] if self.count_resource else [self.resource]


@record(frozen=True)
class Dispatch:
    where: Location
    pipeline: Pipeline
    groups: tuple[int, int, int]
    push: bytes | str = b""  # push constants, or the resource that holds them at this step
    indirect: Indirect | None = None


@record(frozen=True)
class Draw:
    where: Location
    pipeline: Pipeline
    count: int
    first: int = 0
    indexed: bool = False
    instances: int = 1
    first_instance: int = 0
    push: bytes | str = b""
    vertex_offset: int = 0  # added to each index
    groups: tuple[int, int, int] | None = None  # of a draw with a mesh shader, which has no `count`
    indirect: Indirect | None = None


@record(frozen=True, eq=False)
class Clear(Plain):
    where: Location
    target: Attachment
    color: tuple[float, float, float, float] = (0, 0, 0, 0)  # as a shader would write it
    depth: float = 1.0
    stencil: int = 0


@record(frozen=True)
class Write:
    """The host changes part of a resource: `content` is given its current bytes."""

    where: Location
    resource: str
    content: Content


@record(frozen=True)
class Copy:
    """All the bytes of `source` go to the start of `target`."""

    where: Location
    source: str
    target: str


@record(frozen=True)
class Tolerance:
    """A value passes if it is within any one of these; with all zero it must be equal.

    Each is one number, or one for each value compared.
    """

    absolute: float | Values = 0
    relative: float | Values = 0  # a fraction of the expected value
    ulp: float | Values = 0


Relation = Literal["==", "!=", "<", "<=", ">", ">="]


@record(frozen=True)
class ExpectValues:
    """Components `first` to `first + count` of a view stand in `relation` to `values` 0 to `count`."""

    where: Location
    resource: str
    view: View
    first: int
    count: int
    values: Values
    relation: Relation = "=="
    tolerances: tuple[Tolerance, ...] = ()  # repeated over the values: value `k` takes `k % len`
    member: str = ""  # the struct member that the view picks, for messages
    mask: Values | None = None  # false: not compared
    alternatives: tuple[Values, ...] = ()  # a value may match any of these instead
    member_type: Type | None = None  # of what the view picks from each element, for naming its components


@record(frozen=True)
class ExpectPixels:
    """A box of texels, as a shader sees them, equals `values`: channel, then x, y and z or layer."""

    where: Location
    resource: str
    origin: tuple[int, int, int]
    extent: tuple[int, int, int]
    channels: str  # the ones compared, in the order of `values`: of r, g, b, a, d and s
    values: Values
    tolerances: tuple[Tolerance, ...] = ()  # these four as in ExpectValues
    mask: Values | None = None
    alternatives: tuple[Values, ...] = ()
    relation: Relation = "=="


@record(frozen=True)
class ExpectSimilar:
    """Two resources, as they are at this step, are equal or within `limit` by a metric.

    The metrics `values` and `texels` hold each value against the other resource's, within `tolerance`.
    `texels` takes an image's channels as a shader sees them.
    """

    where: Location
    resource: str
    other: str
    metric: Literal["equal", "rmse", "histogram_emd", "values", "texels"]
    view: View  # the components of both
    count: int
    limit: float = 0
    tolerance: Tolerance | None = None


@record(frozen=True)
class Capture:
    """Hands a copy of a resource's bytes to the caller, in `Outcome.buffers`."""

    where: Location
    resource: str
    printed: bool = False  # its values also go to `Outcome.log`
    label: str = ""  # tells several captures of one resource apart

    @property
    def key(self) -> str:
        """In `Outcome.buffers` and `Outcome.latitudes`."""
        return self.label or self.resource


@record(frozen=True)
class Repeat:
    where: Location
    count: int
    steps: tuple["Step", ...]


Expectation = ExpectValues | ExpectPixels | ExpectSimilar
Step = Dispatch | Draw | Clear | Write | Copy | Capture | Repeat | Expectation


def each_step(steps: Iterable[Step]) -> Iterator[Step]:
    """Every step but the Repeats themselves, once, whether repeated or not."""
    for step in steps:
        yield from each_step(step.steps) if isinstance(step, Repeat) else (step,)


def launches_in(steps: Iterable[Step]) -> list[Dispatch | Draw]:
    """Each once, whether repeated or not."""
    return [step for step in each_step(steps) if isinstance(step, Dispatch | Draw)]


def with_second_rounds(steps: Iterable[Step]) -> Iterator[Step]:
    """Each step, and the body of a Repeat once more, since its second round follows all of its first."""
    for step in steps:
        if isinstance(step, Repeat):
            yield from with_second_rounds(step.steps)
            if step.count > 1:
                yield from each_step(step.steps)
        else:
            yield step


def unrolled(steps: Iterable[Step]) -> Iterator[Step]:
    """The steps as they are taken."""
    for step in steps:
        if isinstance(step, Repeat):
            for _ in range(step.count):
                yield from unrolled(step.steps)
        else:
            yield step


def without(steps: Iterable[Step], kinds: type | UnionType) -> tuple[Step, ...]:
    """The steps of other kinds, less the Repeats that then do nothing."""
    kept: list[Step] = []
    for step in steps:
        if isinstance(step, Repeat):
            if step.count and (repeated := without(step.steps, kinds)):
                kept.append(replace(step, steps=repeated))
        elif not isinstance(step, kinds):
            kept.append(step)
    return tuple(kept)


def actions(steps: Iterable[Step]) -> tuple[Step, ...]:
    """The steps that do something, without those that only look."""
    return without(steps, Expectation | Capture)


def checked_names(step: Expectation) -> tuple[str, ...]:
    return (step.resource, step.other) if isinstance(step, ExpectSimilar) else (step.resource,)
