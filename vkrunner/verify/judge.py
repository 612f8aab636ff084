"""What the checks of values and of pixels share: judging a chunk, and telling what failed."""

from collections.abc import Callable, Sequence
from dataclasses import field
from typing import Any

import numpy as np

from spvasm.records import record
from vkrunner.data.compare import Margin, Margins, Ordinal, holds
from vkrunner.data.scalars import unsigned
from vkrunner.data.values import POISON, Array, Bytes, Cyclic, Values
from vkrunner.model.outcome import Difference, Witness
from vkrunner.model.steps import ExpectPixels, ExpectValues, Tolerance

SHOWN = 8

_RELATIONS = {
    "==": "",
    "!=": "not ",
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
}
_TOLERANCES = {"absolute": "abs", "relative": "rel", "ulp": "ulp"}


def count_poisoned(data: Bytes, positions: Array) -> int:
    """How many of these bytes lie in a word that is still poison."""
    words = data[: len(data) // 4 * 4].view(np.uint32)
    in_whole_words = positions[positions < words.nbytes]
    return int(np.count_nonzero(words[in_whole_words >> 2] == POISON))


def show(value: Any, dtype: np.dtype[Any]) -> str:
    """A number in decimal and, where `dtype` holds it, its bits in hex."""
    if dtype.kind != "f":
        limits = np.iinfo(dtype)
        if not (float(value).is_integer() and limits.min <= value <= limits.max):
            return str(value)
    with np.errstate(all="ignore"):
        stored = np.array([value]).astype(dtype)
    return f"{stored[0]!s} (0x{int(stored.view(unsigned(dtype))[0]):0{2 * dtype.itemsize}x})"


def margins_of(tolerances: tuple[Tolerance, ...], start: int, stop: int) -> Margins:
    """For the compared values `start` to `stop`."""
    if not tolerances:
        return Margins()
    return Margins(*(_margin(tolerances, name, start, stop) for name in Margins._fields))


def _margin(tolerances: tuple[Tolerance, ...], name: str, start: int, stop: int) -> Margin:
    given: list[float | Values] = [getattr(tolerance, name) for tolerance in tolerances]
    if callable(given[0]):
        return given[0](start, stop)
    if len(set(given)) == 1:
        return given[0]
    return Cyclic(np.array(given, np.float64))(start, stop)


@record
class Judge:
    """Takes the compared values a chunk at a time."""

    step: ExpectValues | ExpectPixels
    # For values by their number among the compared:
    count_poisoned: Callable[[Array], int]
    describe: Callable[[int, Any, Any], Difference]  # also takes the value got and the expected one
    ordinal: Ordinal | None = None
    compared: int = 0
    failed: int = 0
    poison: int = 0
    differences: list[Difference] = field(default_factory=list)
    first_failures: dict[int, int | float] = field(default_factory=dict)  # their numbers, and what was got

    def passes(self, got: Array, expected: Array, start: int) -> Array:
        step, stop = self.step, start + len(got)
        margins = margins_of(step.tolerances, start, stop) if step.tolerances else None
        good = holds(got, step.relation, expected, margins, self.ordinal)
        for alternative in step.alternatives:
            good |= holds(got, step.relation, alternative(start, stop), margins, self.ordinal)
        return good

    def take(self, got: Array, expected: Array, start: int) -> Array:
        """Whether each value passes."""
        good = self.passes(got, expected, start)
        self.compared += len(got)
        if self.step.mask is not None:
            skipped = np.broadcast_to(self.step.mask(start, start + len(got)) == 0, len(got))
            self.compared -= int(np.count_nonzero(skipped))
            good |= skipped
        if not good.all():
            self._record(np.flatnonzero(~good), got, expected, start)
        return good

    def _record(self, bad: Array, got: Array, expected: Array, start: int) -> None:
        self.failed += len(bad)
        self.poison += self.count_poisoned(start + bad)
        for lane in bad[: SHOWN - len(self.differences)].tolist():
            number = start + lane
            self.first_failures[number] = got[lane].item()
            found = self.describe(number, got[lane], expected[lane % expected.size])
            wanted = [found.expected]
            for alternative in self.step.alternatives:
                other = alternative(start, start + len(got))
                wanted.append(self.describe(number, got[lane], other[lane % other.size]).expected)
            self.differences.append(
                found._replace(expected=_RELATIONS[self.step.relation] + " or ".join(wanted))
            )

    def witness(self) -> Witness:
        places = tuple(difference.place for difference in self.differences)
        return Witness(0, tuple(self.first_failures), places, tuple(self.first_failures.values()))

    def inputs(self, number: int) -> str:
        """What the expression of a value read, as the end of that value's line."""
        from vkrunner.data.inputs import inputs_of

        found = inputs_of(self.step.values, number)
        listed = ", ".join(f"{name} = {_show_input(value)}" for name, value in found.items())
        return f" for {listed}" if listed else ""

    def lines(self, prefix: str = "") -> dict[int, str]:
        """For the first wrong values, by their numbers."""
        return {
            number: f"  {prefix}{place}: got {got}, expected {expected}{self.inputs(number)}"
            for number, (place, got, expected) in zip(self.first_failures, self.differences, strict=True)
        }


def _show_input(value: Array) -> str:
    return show(value[0], value.dtype) if value.dtype.kind in "uif" else str(value[0])


def summary(judges: Sequence[Judge], subject: str, lines: Sequence[str]) -> str:
    """The message for one check, or for those of a struct's members together."""
    step = judges[0].step
    failed, compared = sum(each.failed for each in judges), sum(each.compared for each in judges)
    verb = "differ" if step.relation == "==" else "fail"
    if failed == 1:
        verb += "s"
    head = f"{failed} of {compared} values of {subject} {verb}{_describe_tolerances(step.tolerances)}"
    message = [f"{step.where}: {head}", *lines]
    if failed > len(lines):
        message.append(f"  and {failed - len(lines)} more")
    if poison := sum(each.poison for each in judges):
        message.append(f"  Still poison ({POISON:#x}), so never written: {poison} of them")
    return "\n".join(message)


def _describe_tolerances(tolerances: tuple[Tolerance, ...]) -> str:
    parts = []
    for name, key in _TOLERANCES.items():
        given = [getattr(tolerance, name) for tolerance in tolerances[:16]]
        if any(given):
            shown = ["per value" if callable(value) else f"{value:g}" for value in given]
            parts.append(f"{key} {shown[0] if len(set(shown)) == 1 else ' '.join(shown)}")
    return f" (tolerance: {', '.join(parts)})" if parts else ""
