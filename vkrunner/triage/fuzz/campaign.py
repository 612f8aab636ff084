"""Runs random programs until the time is up, and reduces each one that fails."""

from collections import Counter
from collections.abc import Callable
from itertools import count

from vkrunner.model.outcome import Status
from vkrunner.runner.protocol import Reply
from vkrunner.triage.fuzz.cases import Generate
from vkrunner.triage.fuzz.findings import Finding, suspects, traits
from vkrunner.triage.reduce.lowering import Lower
from vkrunner.triage.reduce.oracle import Failing, Oracle
from vkrunner.triage.reduce.search import Search
from vkrunner.triage.reduce.trials import Trial, first


class Campaign:
    def __init__(self, oracle: Oracle, seed: int, report: Callable[[Finding, int], None]) -> None:
        """`report` gets each new bug, with the number of the program that found it."""
        self._oracle, self._seed, self._report = oracle, seed, report
        self._suspects: Counter[str] = Counter()
        self.programs = 0
        self.findings: list[Finding] = []
        self.duplicates = 0
        self.unjudged: list[str] = []  # why, for each program that gave no verdict
        self.searches: dict[int, Search] = {}  # the reductions that are under way, by the program's number

    def run(self) -> Trial[None]:
        """It never ends by itself."""
        yield from first(map(self._try, count()))

    def keep_unfinished(self) -> Trial[None]:
        """After `run`: each case that was being reduced, unless another could explain it."""
        unfinished = []
        for number, search in self.searches.items():
            unfinished.append((number, (yield from _finding(search.best))))
        for number, finding in sorted(unfinished, key=lambda each: len(each[1].traits)):
            self._record(number, finding, any(map(finding.may_hide, self.findings)))

    def _try(self, number: int) -> Trial[None]:
        failing = yield from self._judge(number)
        self.programs += 1
        if failing is None:
            return
        search = self.searches[number] = Search(self._oracle, failing)
        is_known = False
        while not is_known and (yield from search.round()):
            is_known = self._is_known((yield from _finding(search.best)))
        if smallest := (yield from search.confirmed()):
            self._suspects.update(suspects(smallest.candidate))
            self._record(number, (yield from _finding(smallest)))
        else:
            self.unjudged.append(f"program {number}: it failed only once: {failing.failure.message}")
        del self.searches[number]

    def _judge(self, number: int) -> Trial[Failing | None]:
        reply = yield Generate(self._seed, number, self._suspects)
        result = (yield from self._oracle.judge(reply.value.candidate)) if reply.value else reply
        if isinstance(result, Reply):
            if result.status != Status.PASS:
                self.unjudged.append(f"program {number}: {result.status}: {result.message}")
            return None
        if result.assumptions:
            self.unjudged.append(f"program {number}: it assumes {min(result.assumptions)}")
            return None
        if reply.value.in_glsl != reply.value.candidate:
            return (yield from self._oracle.fails_like(reply.value.in_glsl, result)) or result
        return result

    def _is_known(self, finding: Finding) -> bool:
        return any(map(finding.is_like, self.findings))

    def _record(self, number: int, finding: Finding, is_explained: bool = False) -> None:
        if is_explained or self._is_known(finding):
            self.duplicates += 1
        else:
            self.findings.append(finding)
            self._report(finding, number)


def _finding(failing: Failing) -> Trial[Finding]:
    reply = yield Lower(failing.candidate)
    return Finding(failing, traits(reply.value or failing.candidate))
