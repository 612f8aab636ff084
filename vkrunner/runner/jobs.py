"""What a worker is asked to do with a case."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vkrunner import casefiles
from vkrunner.model.outcome import Outcome, Status
from vkrunner.runner.discovery import Entry

if TYPE_CHECKING:
    from vkrunner.execute import Executor
    from vkrunner.model.case import Case


class Reading(NamedTuple):
    """The options that decide what case a file holds."""

    target_env: str | None = None
    tokens: casefiles.Tokens = ()

    def load(self, entry: Entry) -> Case:
        return casefiles.load(Path(entry.path), entry.variant, self.target_env, self.tokens)


class RunCase(NamedTuple):
    entry: Entry
    reading: Reading = Reading()
    evidence: str = ""  # the folder in which a failure leaves its modules and buffers

    def perform(self, executor: Executor) -> Outcome:
        case = self.reading.load(self.entry)
        outcome = executor.run(case)
        message = outcome.message
        if self.evidence and outcome.status in (Status.FAIL, Status.ERROR):
            from vkrunner.runner import evidence

            try:
                evidence.save(Path(self.evidence), case, outcome)
            except (OSError, MemoryError) as error:
                message += f"\n(its buffers could not be saved: {error})"
        return Outcome(outcome.status, message, gpu_seconds=outcome.gpu_seconds)


class SaveInputs(NamedTuple):
    """Leaves the evidence of a case that took its worker down, without running it."""

    entry: Entry
    reading: Reading
    evidence: str

    def perform(self, executor: Executor) -> Outcome:
        from vkrunner.runner import evidence

        evidence.save_inputs(Path(self.evidence), self.reading.load(self.entry))
        return Outcome(Status.PASS)
