"""Runs trials side by side on warm workers.

A trial is a generator. It yields a job and is sent the job's reply, or it lets other trials race through
`first`. A trial in a race may hold a race of its own, as when a fuzzed program is reduced.
"""

import math
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Job

Result = TypeVar("Result")
Trial = Generator["Job | _Race", Any, Result]

# Trials beyond this many of one race are often wasted, so a race around it gets the spare workers first.
_WIDTH = 2


class PastDeadline(Exception):
    """No further trial is run."""


def first(trials: Iterable[Trial[Result | None]]) -> Trial[tuple[int, Result] | None]:
    """The number and result of the first trial that gives one, however many workers there are.

    Later trials start while an earlier one runs, and are dropped if it succeeds.
    """
    winner: tuple[int, Result] | None = yield _Race(trials)
    return winner


class _Race:
    def __init__(self, trials: Iterable[Trial[Any]]) -> None:
        self.unstarted = enumerate(trials)
        self.is_open = True  # to further trials
        self.running: dict[int, _Task] = {}
        self.results: dict[int, object] = {}

    @property
    def is_over(self) -> bool:
        best = min(self.results, default=math.inf)
        return not self.is_open and all(number > best for number in self.running)


class _Task:
    """A trial that has started."""

    def __init__(self, trial: Trial[Any], race: _Race, number: int) -> None:
        self.trial, self.race, self.number = trial, race, number
        self.awaited: Job | _Race | None = None


class Trials:
    def __init__(self, pool: Pool, workers: int) -> None:
        self.pool, self._workers = pool, workers
        self.on_step: Callable[[], None] = lambda: None  # called at least ten times a second
        self.deadline = math.inf  # by `time.monotonic`
        self._races: dict[_Race, _Task] = {}  # with the task that awaits each; the outermost first
        # Each job without a reply, by its identity, and its task. None if the reply no longer matters.
        self._jobs: dict[int, _Task | None] = {}

    def finish(self, trial: Trial[Result]) -> Result:
        """After an exception, call `restart`."""
        outermost = _Race(())
        self._start(trial, outermost, 0)
        while outermost.running:
            self.on_step()
            if time.monotonic() > self.deadline:
                raise PastDeadline
            if race := self._race_to_widen():
                if following := next(race.unstarted, None):
                    self._start(following[1], race, following[0])
                else:
                    race.is_open = False
            else:
                for job, reply in self.pool.step():
                    if task := self._jobs.pop(id(job)):
                        self._resume(task, reply)
            while race := next((each for each in self._races if each.is_over), None):
                self._resume(self._end(race), min(race.results.items(), default=None))
        result: Result = outermost.results.get(0)  # type: ignore[assignment]
        return result

    def restart(self) -> None:
        """Be ready for more trials after the deadline, or after Ctrl-C has struck at any point."""
        self.pool.close()
        self._races.clear()
        self._jobs.clear()
        self.deadline = math.inf

    def _race_to_widen(self) -> _Race | None:
        races = [race for race in self._races if race.is_open]
        if not races or len(self._jobs) >= self._workers:
            return None
        return next((race for race in reversed(races) if len(race.running) < _WIDTH), races[0])

    def _start(self, trial: Trial[Any], race: _Race, number: int) -> None:
        race.running[number] = _Task(trial, race, number)
        self._resume(race.running[number], None)

    def _resume(self, task: _Task, answer: object) -> None:
        try:
            task.awaited = task.trial.send(answer)
        except StopIteration as ending:
            del task.race.running[task.number]
            if ending.value is not None:
                task.race.results[task.number] = ending.value
                task.race.is_open = False
            return
        if isinstance(task.awaited, _Race):
            self._races[task.awaited] = task
        else:
            self._jobs[id(task.awaited)] = task
            self.pool.queue.append(task.awaited)

    def _end(self, race: _Race) -> _Task:
        """Drop the trials that are still running. Returns the task that awaited the race."""
        for task in race.running.values():
            if isinstance(task.awaited, _Race):
                self._end(task.awaited)
            else:
                self._jobs[id(task.awaited)] = None
        return self._races.pop(race)
