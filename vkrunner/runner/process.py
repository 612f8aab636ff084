"""A worker process, as the supervisor holds it."""

import ctypes
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress

from vkrunner import scratch
from vkrunner.errors import SetupError
from vkrunner.runner import worker
from vkrunner.runner.protocol import Job, send, take_log

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SPAWNED = (
    "import sys; sys.path[:] = sys.argv[4:]; "
    "from vkrunner.runner.worker import main; main(*map(int, sys.argv[1:4]))"
)
_KILL_SECONDS = 5  # A process that is stuck in a kernel driver may survive SIGKILL.


class Process:
    """Each worker leads a process group, so Ctrl-C does not reach it, and its tools are killed with it."""

    def __init__(self, fork: bool, siblings: Iterable["Process"], likely_files: Sequence[str]) -> None:
        """`likely_files` may name the first case files that it will get, so that it can prepare for them."""
        self._ending = ""
        self._scratch_prefix = scratch.new_prefix()
        self.ready = False
        self.failures = 0  # how many of its replies were failures; see `protocol`
        self.jobs: deque[Job] = deque()  # sent and not answered; the first is running
        self.since = time.monotonic()  # when it began what it is doing
        try:
            self._start(fork, siblings)
        except OSError as error:
            raise SetupError(f"cannot start a worker: {error.strerror}; try a lower -j") from None
        self.send((self._scratch_prefix, likely_files))

    def _start(self, fork: bool, siblings: Iterable["Process"]) -> None:
        jobs, self._jobs = os.pipe()
        self.replies, replies = os.pipe()
        lifeline, self._lifeline = os.pipe()  # When our end closes, the kernel kills the worker.
        self._log = _nameless_file()
        self._open = {self._jobs, self.replies, self._lifeline, self._log}
        theirs = (jobs, replies, lifeline)
        try:
            self.pid = self._fork(theirs, siblings) if fork else self._spawn(theirs)
        finally:
            for descriptor in theirs:
                os.close(descriptor)

    def _fork(self, theirs: tuple[int, int, int], siblings: Iterable["Process"]) -> int:
        if pid := os.fork():
            with suppress(OSError):
                os.setpgid(pid, pid)  # The child does this too, because either of us may get there first.
            return pid
        try:
            os.setpgid(0, 0)
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(self._log, 1)
            os.dup2(self._log, 2)
            sys.stdout = sys.stderr  # The old stream may hold text that the supervisor has yet to print.
            for process in (self, *siblings):
                process._close(*process._open)
            worker.main(*theirs)
        finally:
            os._exit(1)

    def _spawn(self, theirs: tuple[int, int, int]) -> int:
        # Our descriptors close on exec, so the worker gets copies, under numbers that none of them has.
        first = max(*theirs, self._log) + 1
        moves = {first + index: descriptor for index, descriptor in enumerate(theirs)}
        arguments = [sys.executable, "-c", _SPAWNED, *map(str, moves), *map(str, sys.path)]
        moves |= {1: self._log, 2: self._log}
        actions = [
            *((os.POSIX_SPAWN_DUP2, source, target) for target, source in moves.items()),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        ]
        return os.posix_spawn(sys.executable, arguments, os.environ, file_actions=actions, setpgroup=0)

    def _close(self, *descriptors: int) -> None:
        for descriptor in self._open.intersection(descriptors):
            self._open.remove(descriptor)
            os.close(descriptor)

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # The pool learns of its death when its replies end.
            send(self._jobs, message)

    def dismiss(self) -> None:
        """Ask it to close its device and leave."""
        self.send(None)

    def wait(self, seconds: float) -> bool:
        """Whether it has ended within that time."""
        deadline, pause = time.monotonic() + seconds, 0.0005
        while not self._ending:
            try:
                pid, status = os.waitpid(self.pid, os.WNOHANG)
            except ChildProcessError:  # The host program reaps children itself.
                self._ending = "ended"
                break
            if pid:
                self._ending = _ending(os.waitstatus_to_exitcode(status))
            elif time.monotonic() >= deadline:
                return False
            else:
                time.sleep(pause)
                pause *= 1.1
        return True

    def end(self, grace: float = 0) -> tuple[str, str]:
        """Kill it, unless it leaves within `grace` seconds. Returns how it ended and what it printed."""
        if not self.wait(grace):
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait(_KILL_SECONDS)
        if not self._open:  # It has been ended before.
            return self._ending, ""
        log = take_log(self._log)
        self._close(*self._open)
        if self.ready and self._ending != _ending(0):
            scratch.remove_folders(self._scratch_prefix)
        return self._ending, log


def _nameless_file() -> int:
    """In memory, where a full disk cannot hurt it. conda-forge's Python lacks `os.memfd_create`."""
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"vkrunner-log", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _ending(code: int) -> str:
    if code >= 0:
        return f"exited with status {code}"
    names = {number.value: number.name for number in signal.Signals}
    hint = ", as when memory runs out" if -code == signal.SIGKILL else ""
    return f"died of {names.get(-code, f'signal {-code}')} ({signal.strsignal(-code)}{hint})"
