"""Runs trials side by side on warm workers, and finds the first that succeeds.

A trial is a generator. It yields one job at a time, is sent the job's reply, and returns its result or None.
"""

import math
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Job, Reply

Result = TypeVar("Result")
Trial = Generator[Job, Reply, Result]


class PastDeadline(Exception):
    """No further trial is run."""


def single(job: Job) -> Trial[Reply]:
    return (yield job)


class Trials:
    def __init__(self, pool: Pool, workers: int, on_step: Callable[[], None] = lambda: None) -> None:
        """`on_step` is called at least ten times a second while a trial runs."""
        self.pool, self.on_step = pool, on_step
        self.deadline = math.inf  # by `time.monotonic`
        self._workers = workers
        # Each job that has no reply yet, by its identity, with its trial's number and the trial.
        self._waiting: dict[int, tuple[int, Trial[Any]]] = {}
        self._abandoned = 0  # jobs that still run although their trial no longer matters

    def finish(self, trial: Trial[Result]) -> Result:
        def wrapped() -> Trial[list[Result]]:
            return [(yield from trial)]

        found = self.first([wrapped()])
        assert found
        return found[1][0]

    def first(self, trials: Iterable[Trial[Result | None]]) -> tuple[int, Result] | None:
        """The number and result of the first trial that gives one, however many workers there are.

        Later trials start while an earlier one runs, and are dropped if it succeeds.
        """
        unstarted = enumerate(trials)
        results: dict[int, Result] = {}

        def advance(number: int, trial: Trial[Result | None], reply: Reply | None) -> None:
            try:
                job = next(trial) if reply is None else trial.send(reply)
            except StopIteration as ending:
                if ending.value is not None:
                    results[number] = ending.value
            else:
                self._waiting[id(job)] = number, trial
                self.pool.queue.append(job)

        try:
            while True:
                self.on_step()
                if time.monotonic() > self.deadline:
                    raise PastDeadline
                best = min(results, default=None)
                if best is not None and all(number > best for number, _ in self._waiting.values()):
                    return best, results[best]
                has_room = not self._waiting or len(self._waiting) + self._abandoned < self._workers
                if best is None and has_room and (following := next(unstarted, None)):
                    advance(*following, None)
                elif not self._waiting:
                    return None
                else:
                    for job, reply in self.pool.step():
                        if id(job) in self._waiting:
                            advance(*self._waiting.pop(id(job)), reply)
                        else:
                            self._abandoned -= 1
        finally:
            self._abandon()

    def restart(self) -> None:
        """Be ready for more trials after the deadline, or after Ctrl-C has struck at any point."""
        self.pool.close()
        self.deadline, self._abandoned = math.inf, 0

    def _abandon(self) -> None:
        self._abandoned += len(self._waiting) - len(self.pool.queue)
        self._waiting.clear()
        self.pool.queue.clear()
