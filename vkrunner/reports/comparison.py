"""Where several drivers disagree, on a case's status or on the values that it checks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from vkrunner.model.outcome import Status
from vkrunner.reports.terminal import count_of_cases
from vkrunner.runner.result import Result

_SUPPORT_ROWS = 20


class _Answer(NamedTuple):
    status: Status
    digest: str  # empty if the case gave no values


class Comparison:
    def __init__(self, results: Iterable[Result] = (), drivers: Iterable[str] = ()) -> None:
        self.drivers = dict.fromkeys(drivers)
        self._answers: dict[str, dict[str, _Answer]] = {}  # by case, then by driver
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.driver:
            self.drivers[result.driver] = None
            self._answers.setdefault(result.name, {})[result.driver] = _Answer(result.status, result.digest)

    def rows(self) -> list[list[str]]:
        """A name and each driver's status. Cases that differ only in what is supported come last."""
        rows = [
            [name, *self._cells(answers)]
            for name, answers in self._answers.items()
            if len(set(answers.values())) > 1
        ]
        return sorted(rows, key=lambda row: (_only_support(row), row))

    def _cells(self, answers: dict[str, _Answer]) -> Iterator[str]:
        """Where the statuses do not show who agrees with whom, equal values get the same number."""
        in_order = [answers.get(driver) for driver in self.drivers]
        distinct = list(dict.fromkeys(answer for answer in in_order if answer and answer.digest))
        statuses_tell = len({answer.status for answer in distinct}) == len(distinct)
        for answer in in_order:
            if answer is None:
                yield ""
            elif statuses_tell or not answer.digest:
                yield answer.status
            else:
                yield f"{answer.status} (values {distinct.index(answer) + 1})"

    def headline(self) -> str:
        cases = count_of_cases(len(self._answers))
        if disagreements := len(self.rows()):
            return f"The drivers disagree on {disagreements} of {cases}"
        uncompared = sum(not self._is_compared(answers) for answers in self._answers.values())
        if uncompared or not self._answers:
            return f"No difference was found, but {uncompared} of {cases} gave no values to compare"
        return "The drivers agree on every case"

    def _is_compared(self, answers: dict[str, _Answer]) -> bool:
        settled = (each.digest or each.status == Status.NOT_SUPPORTED for each in answers.values())
        return len(answers) == len(self.drivers) > 1 and all(settled)

    def table(self) -> Iterator[str]:
        rows = self.rows()
        yield self.headline() + (":" if rows else ".")
        if not rows:
            return
        hidden = max(0, sum(map(_only_support, rows)) - _SUPPORT_ROWS)
        shown = [["case", *self.drivers], *rows[: len(rows) - hidden]]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        for row in shown:
            yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
        if hidden:
            yield f"  and {hidden} more that a driver does not support"


def _only_support(row: list[str]) -> bool:
    return set(row[1:]) <= {Status.PASS, Status.NOT_SUPPORTED, ""}
