"""Runs cases on one driver's pool, and judges each, running the unexpected ones again."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from vkrunner.model.outcome import Status
from vkrunner.suite.discovery import Entry
from vkrunner.suite.expectations import Expectations
from vkrunner.suite.files import evidence_folder
from vkrunner.suite.jobs import RunCase, SaveInputs
from vkrunner.suite.pool import Pool
from vkrunner.suite.protocol import Job, Reply
from vkrunner.suite.result import Result, Verdict, qualified
from vkrunner.suite.selection import Selection


@dataclass
class Run:
    pool: Pool
    expectations: Expectations = field(default_factory=Expectations)
    target_env: str | None = None
    retries: int = 0
    output: str | None = None
    driver: str = ""  # its label, in a run on several
    # By name: an unexpected result, and how many more attempts may yet show it to be a flake.
    _doubted: dict[str, tuple[Result, int]] = field(default_factory=dict)

    def results(self, selection: Selection, stop: Callable[[], bool] = bool) -> Iterator[Result]:
        """One result for each case, as they end. `stop` is asked ten times a second at least."""
        for name in selection.missing:
            yield Result(name, "", Status.ERROR, Verdict.MISSING, "no case has this name", driver=self.driver)
        for entry in selection.entries:
            if where := self.expectations.skips.find(entry.name):
                skipped = Status.NOT_SUPPORTED, Verdict.SKIP, f"skipped by {where}"
                yield Result(entry.name, entry.path, *skipped, driver=self.driver)
            else:
                self.pool.queue.append(RunCase(entry, self.target_env, self._evidence(entry)))
        try:
            while self.pool.busy and not stop():
                yield from self._settle(self.pool.step())
            yield from self._settle(self.pool.collect())
        except Exception:
            yield from self._give_up()
            raise
        yield from self._give_up()

    def _give_up(self) -> Iterator[Result]:
        """Results whose second attempt will not come stand as they are."""
        while self._doubted:
            yield self._doubted.popitem()[1][0]

    def _folder(self, entry: Entry) -> str:
        return evidence_folder(qualified(self.driver, entry.name))

    def _evidence(self, entry: Entry) -> str:
        if not self.output:
            return ""
        if self.expectations.judge(self.driver, entry.name, Status.FAIL) == Verdict.EXPECTED_FAIL:
            return ""
        return os.path.join(self.output, self._folder(entry))

    def _settle(self, finished: list[tuple[Job, Reply]]) -> Iterator[Result]:
        for job, reply in finished:
            if not isinstance(job, RunCase):
                continue
            name = job.entry.name
            verdict = self.expectations.judge(self.driver, name, reply.status)
            if name not in self._doubted:
                result = self._first(job, reply, verdict)
                attempts = 0 if result.ok or result.status == Status.ERROR else self.retries
            else:
                result, attempts = self._doubted.pop(name)
                # Not any other result: a case that fails and then crashes has never worked.
                if verdict in (Verdict.PASS, Verdict.EXPECTED_FAIL):
                    message = f"{result.status}, then {reply.status} when run again\n{result.message}"
                    result, attempts = result._replace(verdict=Verdict.FLAKE, message=message.strip()), 0
            if attempts:
                self._doubted[name] = result, attempts - 1
                self.pool.queue.appendleft(job._replace(evidence=""))
            else:
                yield result

    def _first(self, job: RunCase, reply: Reply, verdict: Verdict) -> Result:
        entry, folder = job.entry, ""
        went_wrong = reply.status not in (Status.PASS, Status.NOT_SUPPORTED)
        if self.output and went_wrong and verdict != Verdict.EXPECTED_FAIL:
            folder = self._folder(entry)
            if reply.status in (Status.CRASH, Status.TIMEOUT):
                self.pool.queue.appendleft(
                    SaveInputs(entry, job.target_env, os.path.join(self.output, folder))
                )
        measured = reply.message, reply.seconds, self.driver, reply.log, reply.gpu_seconds
        return Result(entry.name, entry.path, reply.status, verdict, *measured, folder)
