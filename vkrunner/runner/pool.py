"""The supervisor: hands jobs to workers, and charges a crash or a hang to the job that was running."""

import math
import os
import select
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from vkrunner.constants import DEFAULT_TIMEOUT
from vkrunner.errors import SetupError
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.runner import worker
from vkrunner.runner.process import Process
from vkrunner.runner.protocol import Job, Reply, receive

_START_SECONDS = 60.0
_START_ATTEMPTS = 3
_CLOSE_SECONDS = 2.0
_TICK = 0.1


def usable_cores() -> int:
    """A CI container sees all of its host's cores, and may use only its quota."""
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Pool:
    """Put jobs in `queue` and call `step` while `busy`. Workers start as they are needed.

    `fork` is quicker, and is safe only in a process with no threads and no driver.
    """

    def __init__(
        self,
        settings: Settings,
        size: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        fork: bool = False,
    ) -> None:
        self.queue: deque[Job] = deque()
        self.device: DeviceInfo | None = None
        self.timeout = timeout
        self.settings = settings
        self._size = size or usable_cores()
        self._fork = fork
        self._workers: dict[int, Process] = {}  # by the descriptor of their replies
        self._leaving: list[Process] = []  # those that are closing their device
        self._poll = select.poll()
        self._failed_starts = 0
        self._finished: list[tuple[Job, Reply]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def busy(self) -> bool:
        return bool(self.queue or self._finished) or any(each.jobs for each in self._workers.values())

    def start(self, jobs: int = 1, likely_files: Sequence[str] = ()) -> None:
        """Start the workers that so many jobs need, without waiting. `likely_files` is as for `Process`."""
        while len(self._workers) < min(self._size, jobs):
            self.adopt(Process(self._fork, [*self._workers.values(), *self._leaving], likely_files))

    def adopt(self, process: Process) -> None:
        """Take on a worker that has just been started."""
        process.send(self.settings)
        self._workers[process.replies] = process
        self._poll.register(process.replies, select.POLLIN)

    def open(self) -> DeviceInfo:
        """Wait until a worker has the device. Raises SetupError."""
        while self.device is None:
            self.start()
            self._listen(_TICK)
        return self.device

    def step(self) -> list[tuple[Job, Reply]]:
        """Hand out jobs, wait a moment at most, and return those that have ended."""
        if self.queue:
            self._hand_out()
        return self.collect(_TICK)

    def collect(self, seconds: float = 0) -> list[tuple[Job, Reply]]:
        self._listen(0 if self._finished else seconds)
        finished, self._finished = self._finished, []
        return finished

    def perform(self, job: Job) -> Reply:
        """Run a single job, on a pool that is otherwise idle."""
        self.queue.append(job)
        try:
            while not (finished := self.step()):
                pass
        except BaseException:
            self.close()  # Otherwise its reply would be taken for the next job's.
            raise
        return finished[0][1]

    def close(self) -> None:
        """End every worker and drop every job. The pool can be used again."""
        self.queue.clear()
        self._finished.clear()
        for process in list(self._workers.values()):
            self._remove(process)
            if process.jobs or not process.ready:
                process.end()
            else:
                process.dismiss()
                self._leaving.append(process)
        while self._leaving:
            self._leaving.pop().end(_CLOSE_SECONDS)

    def _hand_out(self) -> None:
        running = sum(len(process.jobs) for process in self._workers.values())
        if not running:
            self._listen(0)  # Notice a worker that died while idle, or its next job would count as a Crash.
        self.start(len(self.queue) + running)
        for process in self._workers.values():
            if process.ready and not process.jobs and self.queue:
                process.since = time.monotonic()
                self._give_job(process)
        # A second job spares a worker the wait for its next one. The last few jobs are held back, because
        # one that waited behind a slow job would leave another worker idle.
        for process in self._workers.values():
            if len(process.jobs) == 1 and len(self.queue) > self._size:
                self._give_job(process)

    def _give_job(self, process: Process) -> None:
        process.jobs.append(self.queue.popleft())
        process.send((process.failures, process.jobs[-1]))

    def _listen(self, seconds: float) -> None:
        # The time is read before the pipes. If this process is suspended in between, a worker that has
        # replied meanwhile is then not taken for one that hangs.
        now = time.monotonic()
        heard = [descriptor for descriptor, _ in self._poll.poll(seconds * 1000)]
        for process in [self._workers[descriptor] for descriptor in heard]:
            if (message := receive(process.replies)) is None:
                self._lose(process, Status.CRASH)
            else:
                self._accept(process, message)
        for descriptor, process in list(self._workers.items()):
            is_awaited = process.jobs or not process.ready
            if is_awaited and now - process.since > self._time_limit(process) and descriptor not in heard:
                self._lose(process, Status.TIMEOUT)
        for process in [each for each in self._leaving if each.wait(0) or now - each.since > _CLOSE_SECONDS]:
            self._leaving.remove(process)
            process.end()

    def _time_limit(self, process: Process) -> float:
        if not process.ready:
            return max(self.timeout, _START_SECONDS)
        return getattr(process.jobs[0], "time_limit", self.timeout) if process.jobs else self.timeout

    def _accept(self, process: Process, message: object) -> None:
        process.since = time.monotonic()
        if isinstance(message, Reply):
            self._finished.append((process.jobs.popleft(), message))
            if message.last:
                self._replace(process)
                self._leaving.append(process)
            elif message.failed:
                process.failures += 1
                self._take_back(process)
        elif isinstance(message, DeviceInfo):
            self.device, process.ready, self._failed_starts = message, True, 0
        else:
            self._remove(process)
            process.end()
            if self.device is None:
                raise SetupError(str(message))
            self._count_failed_start(str(message))

    def _lose(self, process: Process, status: Status) -> None:
        seconds = time.monotonic() - process.since
        limit = self._time_limit(process)
        job = process.jobs.popleft() if process.jobs else None
        ending, log = process.end(_CLOSE_SECONDS if status == Status.CRASH else 0)
        self._replace(process)
        message = f"the worker {ending}" if status == Status.CRASH else f"no result after {limit:g} s"
        if job is not None:
            self._finished.append((job, Reply(status, message, seconds, log)))
        elif not process.ready:
            cause = ending if status == Status.CRASH else "hung"
            last_line = "".join(log.strip().splitlines()[-1:])
            self._count_failed_start(f"the worker {cause} while opening the device. {last_line}".strip())

    def _remove(self, process: Process) -> None:
        self._poll.unregister(process.replies)
        del self._workers[process.replies]

    def _take_back(self, process: Process) -> None:
        while process.jobs:
            self.queue.appendleft(process.jobs.pop())

    def _replace(self, process: Process) -> None:
        """Give up a worker, and queue its jobs again. A new one starts when there is work for it."""
        self._remove(process)
        self._take_back(process)
        if self._fork and process.ready:
            worker.import_engine()  # Workers that are forked from now on need not import it.

    def _count_failed_start(self, message: str) -> None:
        self._failed_starts += 1
        if self._failed_starts < _START_ATTEMPTS:
            return
        if not self._workers:
            self._failed_starts = 0
            raise SetupError(message)
        self._size = len(self._workers)  # The device may not have room for more workers than these.
