"""Runs cases on one driver's pool and judges each. An unexpected result is run again and looked into."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import field
from typing import NamedTuple

from spvasm.records import record
from vkrunner.model.outcome import Diagnosis, Fault, Status
from vkrunner.runner.discovery import Entry
from vkrunner.runner.expectations import Expectations
from vkrunner.runner.file_names import evidence_folder
from vkrunner.runner.jobs import Diagnose, Inspect, Reading, RunCase
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Job, Reply
from vkrunner.runner.result import Result, Verdict, qualified
from vkrunner.runner.selection import Selection

_DIAGNOSED = (Status.FAIL, Status.CRASH, Status.TIMEOUT)

_CaseJob = RunCase | Inspect | Diagnose

# What follows a case's first reply. It yields each further job with the result so far, is sent that
# job's reply, and returns the final result.
_FollowUp = Generator[tuple[_CaseJob, Result], Reply, Result]


class Policy(NamedTuple):
    """What is done about an unexpected result."""

    retries: int = 0
    allow_flakes: bool = False
    diagnosis_seconds: float = 0  # 0: none is made


@record
class Run:
    pool: Pool
    expectations: Expectations = field(default_factory=Expectations)
    reading: Reading = field(default_factory=Reading)
    policy: Policy = field(default_factory=Policy)
    driver: str = ""  # its label, in a run on several
    evidence_root: str | None = None  # a failure leaves its files in `Result.evidence` below this folder
    tracks_reads: bool = False  # find out `Result.reads` even for a case that took its worker down
    preview: Callable[[Result], None] | None = None  # is given an unexpected result before its follow-up
    _waiting: dict[str, tuple[_FollowUp, Result]] = field(default_factory=dict)  # by the case's name

    def results(self, selection: Selection, stop: Callable[[], bool] = lambda: False) -> Iterator[Result]:
        """One result for each case, as they end. `stop` is asked ten times a second at least."""
        for name in selection.missing:
            missing = Status.ERROR, Verdict.MISSING, "no case has this name"
            yield Result(name, "", *(self._skipped(name) or missing), driver=self.driver)
        for entry in selection.entries:
            if skipped := self._skipped(entry.name):
                yield Result(entry.name, entry.path, *skipped, driver=self.driver)
            else:
                self.pool.queue.append(RunCase(entry, self.reading, self._evidence_path(entry)))
        if self.pool.queue:
            self.pool.start(likely_files=[selection.entries[0].path])
        try:
            while self.pool.busy and not stop():
                yield from self._settle(self.pool.step())
            yield from self._settle(self.pool.collect())
        except Exception:
            yield from self._give_up()
            raise
        yield from self._give_up()

    def result_of(self, entry: Entry) -> Result:
        """Run a single case, on a pool that is otherwise idle."""
        try:
            (result,) = self.results(Selection([entry], []))
        except BaseException:
            self.pool.close()  # Or a late reply would be taken for the next case's.
            raise
        return result

    def files_read_by(self, entries: Iterable[Entry]) -> set[str]:
        """Which files these cases read, without running them."""
        self.pool.queue.extend(Inspect(entry, self.reading) for entry in entries)
        files: set[str] = set()
        while self.pool.busy:
            for _, reply in self.pool.step():
                files.update(reply.reads or ())
        return files

    def _skipped(self, name: str) -> tuple[Status, Verdict, str] | None:
        where = self.expectations.skips.find(name)
        return (Status.NOT_SUPPORTED, Verdict.SKIP, f"skipped by {where}") if where else None

    def _give_up(self) -> Iterator[Result]:
        """The run is ending, so the results that wait for another job stand as they are."""
        while self._waiting:
            _, (_, result) = self._waiting.popitem()
            yield result

    def _evidence_path(self, entry: Entry) -> str:
        """Where the worker is to leave the files of a failure. A known failure leaves none."""
        if not self.evidence_root:
            return ""
        if self.expectations.judge(entry.name, Status.FAIL) == Verdict.EXPECTED_FAIL:
            return ""
        return os.path.join(self.evidence_root, evidence_folder(qualified(self.driver, entry.name)))

    def _settle(self, finished: list[tuple[Job, Reply]]) -> Iterator[Result]:
        for job, reply in finished:
            assert isinstance(job, _CaseJob)
            try:
                if job.entry.name in self._waiting:
                    follow_up, _ = self._waiting.pop(job.entry.name)
                    next_job, result = follow_up.send(reply)
                else:
                    follow_up = self._follow_up(job.entry, reply)
                    next_job, result = next(follow_up)
            except StopIteration as end:
                yield end.value
            else:
                self._waiting[job.entry.name] = follow_up, result
                self.pool.queue.appendleft(next_job)

    def _follow_up(self, entry: Entry, first: Reply) -> _FollowUp:
        result = self._judge(entry, first)
        if self.preview and not result.ok:
            self.preview(result)
        if not result.ok and result.status != Status.ERROR and not first.no_device:
            result = yield from self._retry(entry, result)
        lacks_evidence = result.evidence and result.status in (Status.CRASH, Status.TIMEOUT)
        if lacks_evidence or (self.tracks_reads and result.reads is None):
            folder = os.path.join(self.evidence_root or "", result.evidence) if lacks_evidence else ""
            reply = yield Inspect(entry, self.reading, folder), result
            result = result._replace(reads=reply.reads)
        if not result.ok and result.status in _DIAGNOSED and self.policy.diagnosis_seconds:
            job = Diagnose(entry, self.reading, first._replace(log=""), self.policy.diagnosis_seconds)
            reply = yield job, result
            no_answer = Diagnosis(Fault.UNKNOWN, f"the diagnosis did not finish: {reply.message}")
            result = result._replace(diagnosis=reply.value if reply.status == Status.PASS else no_answer)
        return result

    def _judge(self, entry: Entry, reply: Reply) -> Result:
        verdict = self.expectations.judge(entry.name, reply.status, may_flake=not reply.no_device)
        has_evidence = self.evidence_root and reply.failed and verdict != Verdict.EXPECTED_FAIL
        return Result(
            entry.name,
            entry.path,
            reply.status,
            verdict,
            reply.message,
            reply.seconds,
            driver=self.driver,
            log=reply.log,
            gpu_seconds=reply.gpu_seconds,
            evidence=evidence_folder(qualified(self.driver, entry.name)) if has_evidence else "",
            reads=reply.reads,
            digest=reply.digest,
            printed=reply.printed,
            tools=reply.tools,
        )

    def _retry(self, entry: Entry, result: Result) -> _FollowUp:
        """A case is a flake only if it then works. One that fails and then crashes never has."""
        for _ in range(self.policy.retries):
            again = yield RunCase(entry, self.reading), result
            if self.expectations.judge(entry.name, again.status) in (Verdict.PASS, Verdict.EXPECTED_FAIL):
                message = f"{result.status}, then {again.status} when run again\n{result.message}".strip()
                fails_run = not self.policy.allow_flakes
                return result._replace(verdict=Verdict.FLAKE, message=message, fails_run=fails_run)
        return result
