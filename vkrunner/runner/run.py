"""Runs cases on one driver's pool, and judges each, running the unexpected ones again."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from vkrunner.model.outcome import Status
from vkrunner.runner.discovery import Entry
from vkrunner.runner.expectations import Expectations
from vkrunner.runner.files import evidence_folder
from vkrunner.runner.jobs import Reading, RunCase, SaveInputs
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Job, Reply
from vkrunner.runner.result import Result, Verdict, qualified
from vkrunner.runner.selection import Selection


@dataclass
class Run:
    pool: Pool
    expectations: Expectations = field(default_factory=Expectations)
    reading: Reading = field(default_factory=Reading)
    retries: int = 0
    output: str | None = None
    driver: str = ""  # its label, in a run on several
    # By name: a result that waits for another attempt or for its evidence, and the attempts left after that.
    _held: dict[str, tuple[Result, int]] = field(default_factory=dict)

    def results(self, selection: Selection, stop: Callable[[], bool] = lambda: False) -> Iterator[Result]:
        """One result for each case, as they end. `stop` is asked ten times a second at least."""
        for name in selection.missing:
            missing = Status.ERROR, Verdict.MISSING, "no case has this name"
            yield Result(name, "", *(self._skipped(name) or missing), driver=self.driver)
        for entry in selection.entries:
            if skipped := self._skipped(entry.name):
                yield Result(entry.name, entry.path, *skipped, driver=self.driver)
            else:
                self.pool.queue.append(RunCase(entry, self.reading, self._evidence(entry)))
        try:
            while self.pool.busy and not stop():
                yield from self._settle(self.pool.step())
            yield from self._settle(self.pool.collect())
        except Exception:
            yield from self._give_up()
            raise
        yield from self._give_up()

    def _skipped(self, name: str) -> tuple[Status, Verdict, str] | None:
        where = self.expectations.skips.find(name)
        return (Status.NOT_SUPPORTED, Verdict.SKIP, f"skipped by {where}") if where else None

    def _give_up(self) -> Iterator[Result]:
        """What these results wait for will not come, so they stand as they are."""
        while self._held:
            yield self._held.popitem()[1][0]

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
            if isinstance(job, SaveInputs):
                yield self._held.pop(job.entry.name)[0]
                continue
            assert isinstance(job, RunCase)
            entry = job.entry
            result, attempts = self._judge(entry, reply)
            if attempts:
                self.pool.queue.appendleft(job._replace(evidence=""))
            elif self.output and result.evidence and result.status in (Status.CRASH, Status.TIMEOUT):
                folder = os.path.join(self.output, result.evidence)
                self.pool.queue.appendleft(SaveInputs(entry, job.reading, folder))
            else:
                yield result
                continue
            self._held[entry.name] = result, attempts - 1

    def _judge(self, entry: Entry, reply: Reply) -> tuple[Result, int]:
        """The case's result so far, and how many more attempts it gets."""
        verdict = self.expectations.judge(self.driver, entry.name, reply.status)
        if entry.name not in self._held:
            has_evidence = self.output and reply.failed and verdict != Verdict.EXPECTED_FAIL
            folder = self._folder(entry) if has_evidence else ""
            result = Result(
                entry.name,
                entry.path,
                reply.status,
                verdict,
                reply.message,
                reply.seconds,
                driver=self.driver,
                log=reply.log,
                gpu_seconds=reply.gpu_seconds,
                evidence=folder,
            )
            return result, 0 if result.ok or result.status == Status.ERROR else self.retries
        result, attempts = self._held.pop(entry.name)
        if verdict not in (Verdict.PASS, Verdict.EXPECTED_FAIL):
            return result, attempts  # A case that fails and then crashes has never worked.
        message = f"{result.status}, then {reply.status} when run again\n{result.message}"
        return result._replace(verdict=Verdict.FLAKE, message=message.strip()), 0
