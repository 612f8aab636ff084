"""JUnit XML, as GitLab, Jenkins and GitHub's actions read it."""

from collections import Counter
from collections.abc import Iterator

from vkrunner.model.outcome import Status
from vkrunner.reports.journal import Journal
from vkrunner.reports.markup import element, text
from vkrunner.runner.result import Result, Tally, Verdict


def _tag(result: Result) -> str:
    if result.verdict == Verdict.PASS:
        return ""
    if result.ok:
        return "system-out" if result.verdict == Verdict.FLAKE else "skipped"
    return "error" if result.status == Status.ERROR else "failure"


def _case(result: Result) -> str:
    tag, summary = _tag(result), f"{result.label}: {result.message}".removesuffix(": ")
    content, output = "", result.printed_text
    if tag == "system-out":
        output = f"{summary}\n{output}".removesuffix("\n")
    elif tag == "skipped":
        content = element(tag, message=summary.partition("\n")[0])
    elif tag:
        content = element(
            tag, text(result.explanation), type=result.label, message=summary.partition("\n")[0]
        )
    if output:
        content += element("system-out", text(output))
    group = result.key.rpartition(".")[0] or "vkrunner"
    place = {"file": result.path} if result.path else {}
    return element(
        "testcase", content, classname=group, name=result.key, time=f"{result.seconds:.6f}", **place
    )


def document(run: Journal, tally: Tally) -> Iterator[str]:
    results = run.results
    if tally.shortfall:  # Without a failing test, a run that was cut short would look green.
        results = [*results, Result("vkrunner", "", Status.ERROR, Verdict.FAIL, tally.shortfall)]
    tags = Counter(map(_tag, results))
    totals = (
        f'name="vkrunner" tests="{len(results)}" failures="{tags["failure"]}" errors="{tags["error"]}" '
        f'skipped="{tags["skipped"]}" time="{sum(result.seconds for result in results):.3f}"'
    )
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n<testsuite {totals}>\n'
    yield element(
        "properties", "".join(element("property", name="device", value=each) for each in run.devices())
    )
    for result in results:
        yield "\n" + _case(result)
    yield "\n</testsuite>\n</testsuites>\n"
