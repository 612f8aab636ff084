"""What a worker is asked to do with a case."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vkrunner import casefiles
from vkrunner.model.outcome import Diagnosis, Fault, Outcome, Status
from vkrunner.runner.discovery import Entry
from vkrunner.runner.protocol import Reply

if TYPE_CHECKING:
    from vkrunner.execute import Executor
    from vkrunner.model.case import Case


# A job in which the reference stops itself gets this much longer, for loading and compiling the case.
LOADING_SECONDS = 5


def _is_limited() -> bool:
    """Drivers keep device memory in files, and few survive an allocation that fails."""
    import resource

    limits = (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE)
    return any(resource.getrlimit(each)[0] != resource.RLIM_INFINITY for each in limits)


class Reading(NamedTuple):
    """The options that decide what case a file holds."""

    target_env: str | None = None
    tokens: casefiles.Tokens = ()
    printed: tuple[str, ...] = ()  # the resources to show after the last step

    def load(self, entry: Entry) -> Case:
        is_draft = bool(self.printed)
        return casefiles.load(Path(entry.path), entry.variant, self.target_env, self.tokens, is_draft)


class RunCase(NamedTuple):
    entry: Entry
    reading: Reading = Reading()
    evidence: str = ""  # the folder in which a failure leaves its modules and buffers

    def perform(self, executor: Executor) -> Outcome:
        case = self.reading.load(self.entry)
        if self.reading.printed:
            from vkrunner.authoring.printing import run_and_print

            outcome = run_and_print(executor, case, self.reading.printed, self.entry.name)
        else:
            outcome = executor.run(case)
        message = outcome.message
        if self.evidence and outcome.status in (Status.FAIL, Status.ERROR):
            from vkrunner.runner import evidence

            try:
                evidence.save(Path(self.evidence), case, outcome)
            except (OSError, MemoryError) as error:
                message += f"\n(its buffers could not be saved: {error})"
        return replace(outcome, message=message, buffers={})


class Inspect(NamedTuple):
    """Loads and compiles a case without running it. The reply tells which files it reads."""

    entry: Entry
    reading: Reading
    evidence: str = ""  # the folder in which to leave its modules, and its buffers as they begin

    def perform(self, executor: Executor) -> None:
        from vkrunner.runner import evidence

        case = self.reading.load(self.entry)
        modules = evidence.compile_modules(case)
        if self.evidence:
            evidence.save_inputs(Path(self.evidence), case, modules)


class Diagnose(NamedTuple):
    """Asks the reference whose fault a failure is. The reply's value is None if it is not a compute case."""

    entry: Entry
    reading: Reading
    failure: Reply
    seconds: float

    @property
    def time_limit(self) -> float:
        return self.seconds + LOADING_SECONDS

    def perform(self, executor: Executor) -> Diagnosis | None:
        from vkrunner.triage.diagnose import Failure, diagnose

        reply, settings = self.failure, executor.settings
        timeout = reply.seconds if reply.status == Status.TIMEOUT else math.inf
        failure = Failure(reply.status, reply.message, reply.witnesses, timeout)
        diagnosis = diagnose(self.reading.load(self.entry), failure, self.seconds, executor)
        if diagnosis is None or diagnosis.fault != Fault.DRIVER:
            return diagnosis
        # The reference cannot tell the driver from whatever else took part in the first run.
        other_suspects = {
            "a program of --tool or --filter-modules": settings.tools or settings.module_filter,
            "the way in which the device was created": reply.no_device,
            "whatever killed the worker, such as a lack of memory": "died of SIGKILL" in reply.message,
            "the limit that `ulimit` sets on memory or files": reply.status == Status.CRASH and _is_limited(),
        }
        for suspect, took_part in other_suspects.items():
            if took_part:
                return Diagnosis(
                    Fault.UNKNOWN, f"the case is right, so the fault lies in the driver or in {suspect}"
                )
        return diagnosis


class LoadedLibraries:
    """Asks which shared libraries a worker has loaded. The driver is among them."""

    def perform(self, executor: Executor) -> set[str]:
        with open("/proc/self/maps", errors="surrogateescape") as maps:
            paths = {line[line.find("/") :].rstrip("\n") for line in maps if "/" in line}
        return {path for path in paths if ".so" in Path(path).suffixes}
