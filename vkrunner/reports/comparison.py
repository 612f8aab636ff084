"""Where several drivers disagree."""

from collections.abc import Iterable, Iterator

from vkrunner.model.outcome import Status
from vkrunner.runner.result import Result

_SUPPORT_ROWS = 20


class Comparison:
    def __init__(self, results: Iterable[Result] = ()) -> None:
        self.drivers: dict[str, None] = {}
        self._statuses: dict[str, dict[str, Status]] = {}
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.driver:
            self.drivers[result.driver] = None
            self._statuses.setdefault(result.name, {})[result.driver] = result.status

    def rows(self) -> list[list[str]]:
        """A name and each driver's status. Cases that differ only in what is supported come last."""
        rows = [
            [name, *(statuses.get(driver, "") for driver in self.drivers)]
            for name, statuses in self._statuses.items()
            if len(set(statuses.values())) > 1
        ]
        return sorted(rows, key=lambda row: (_only_support(row), row))

    def table(self) -> Iterator[str]:
        rows = self.rows()
        if not rows:
            yield "The drivers agree on every case."
            return
        yield f"The drivers disagree on {len(rows)} of {len(self._statuses)} cases:"
        hidden = max(0, sum(map(_only_support, rows)) - _SUPPORT_ROWS)
        shown = [["case", *self.drivers], *rows[: len(rows) - hidden]]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        for row in shown:
            yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
        if hidden:
            yield f"  and {hidden} more that a driver does not support"


def _only_support(row: list[str]) -> bool:
    return set(row[1:]) <= {Status.PASS, Status.NOT_SUPPORTED, ""}
