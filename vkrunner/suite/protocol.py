"""What passes between the supervisor and a worker.

The supervisor sends `Settings`, then jobs. The worker answers with a `DeviceInfo` or a `SetupError`,
then with a `Reply` for each job, in order. What it prints goes to a file that both can read, so the
last words of a crashed driver survive it.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from vkrunner.model.outcome import Outcome, Status
from vkrunner.suite.files import write_all

if TYPE_CHECKING:
    from vkrunner.data.values import Bytes
    from vkrunner.execute import Executor

HEADER = 8  # bytes: the length of the pickle that follows
LOG_LIMIT = 16 << 20


class Job(Protocol):
    def perform(self, executor: Executor) -> Outcome:
        """Runs in the worker. The outcome's buffers are sent back."""


class Reply(NamedTuple):
    status: Status
    message: str
    seconds: float
    log: str = ""
    gpu_seconds: tuple[float, ...] = ()
    buffers: Mapping[str, Bytes] | None = None
    last: bool = False  # the worker takes no further job


def send(descriptor: int, message: object) -> None:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    write_all(descriptor, len(data).to_bytes(HEADER) + data)


def take_log(descriptor: int) -> str:
    """Empty the file that a worker prints to, and return its text."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    if not size:
        return ""
    start = max(0, size - LOG_LIMIT)
    text = os.pread(descriptor, size - start, start).decode(errors="replace")
    os.ftruncate(descriptor, 0)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return f"[{start} earlier bytes are left out]\n{text}" if start else text
