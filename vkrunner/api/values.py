"""What callers of the Python interface pass in and get back."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from vkrunner.runner.result import Result, Tally

if TYPE_CHECKING:
    from numpy.typing import DTypeLike


class Output(NamedTuple):
    """A buffer that the shader is to fill. It starts as poison, so what was not written stands out."""

    shape: int | tuple[int, ...]
    dtype: DTypeLike


class Results(list[Result]):
    """Sorted by name. True only if the run was a success, so that `assert vkrunner.run(...)` checks it."""

    @property
    def ok(self) -> bool:
        return Tally(len(self), self).ok

    @property
    def unexpected(self) -> list[Result]:
        return [result for result in self if not result.ok]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        failures = (f"{result.label} {result.name}: {result.message}" for result in self.unexpected[:10])
        return "\n".join([str(Tally(len(self), self)), *failures])
