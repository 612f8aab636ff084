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
from vkrunner.triage.reduce.reduction import confirmed
from vkrunner.triage.reduce.search import Search
from vkrunner.triage.reduce.trials import Trial, Trials, single


class Campaign:
    def __init__(
        self, trials: Trials, oracle: Oracle, seed: int, report: Callable[[Finding, int], None]
    ) -> None:
        """`report` gets each new bug, with the number of the program that found it."""
        self._trials, self._oracle, self._seed, self._report = trials, oracle, seed, report
        self._suspects: Counter[str] = Counter()
        self.findings: list[Finding] = []
        self.duplicates = 0
        self.passed = 0
        self.unjudged: list[str] = []  # why, for each program that gave no verdict
        self.search: Search | None = None  # the reduction that is under way
        self._number = 0  # of the first program that has not been judged, or of the one being reduced

    def run(self) -> None:
        """Ends by raising PastDeadline or KeyboardInterrupt."""
        while found := self._trials.first(map(self._trial, count(self._number))):
            self._number += found[0]
            self.search = search = Search(self._trials, self._oracle, found[1])
            search.run(is_enough=lambda best: self._is_known(self._finding(best)))
            finding = self._finding(confirmed(search, self._trials, self._oracle))
            self.search = None
            self._suspects.update(suspects(finding.failing.candidate))
            self._record(finding, self._is_known(finding))
            self._number += 1

    def keep_unfinished(self) -> None:
        """After `run`: the case that was being reduced, unless a known bug could explain it."""
        if self.search:
            self._trials.restart()
            finding = self._finding(self.search.best)
            self._record(finding, any(map(finding.may_hide, self.findings)) or self._is_known(finding))

    def _is_known(self, finding: Finding) -> bool:
        return any(map(finding.is_like, self.findings))

    def _record(self, finding: Finding, is_duplicate: bool) -> None:
        if is_duplicate:
            self.duplicates += 1
        else:
            self.findings.append(finding)
            self._report(finding, self._number)

    def _finding(self, failing: Failing) -> Finding:
        lowered = self._trials.finish(single(Lower(failing.candidate))).value
        return Finding(failing, traits(lowered or failing.candidate))

    def _trial(self, number: int) -> Trial[Failing | None]:
        reply = yield Generate(self._seed, number, self._suspects)
        result = (yield from self._oracle.judge(reply.value.candidate)) if reply.value else reply
        if isinstance(result, Reply):
            if result.status == Status.PASS:
                self.passed += 1
            else:
                self.unjudged.append(f"program {number}: {result.status}: {result.message}")
            return None
        if result.assumptions:
            self.unjudged.append(f"program {number} assumes {min(result.assumptions)}")
            return None
        if reply.value.in_glsl != reply.value.candidate:
            return (yield from self._oracle.fails_like(reply.value.in_glsl, result)) or result
        return result
