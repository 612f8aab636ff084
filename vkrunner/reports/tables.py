"""The CSV files. `results.csv` and `failures.csv` are as deqp-runner writes them."""

from collections.abc import Iterable, Sequence

from vkrunner.reports.comparison import Comparison
from vkrunner.runner.lists import quoted
from vkrunner.runner.result import Result


def _csv(rows: Iterable[Iterable[str]]) -> str:
    return "".join(",".join(map(quoted, row)) + "\n" for row in rows)


def csv_files(results: Sequence[Result], comparison: Comparison) -> dict[str, str]:
    """Each file's text, by its name."""
    results = sorted(results, key=lambda result: result.key)
    unexpected = (each for each in results if not each.ok)
    files = {
        "results.csv": _csv((each.key, each.verdict, f"{each.seconds:.6f}") for each in results),
        "failures.csv": _csv(
            (each.key, each.status if each.is_broken else each.verdict) for each in unexpected
        ),
    }
    if comparison.drivers:
        files["drivers.csv"] = _csv([["case", *comparison.drivers], *comparison.rows()])
    return files
