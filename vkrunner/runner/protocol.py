"""What passes between the supervisor and a worker.

The supervisor sends a prefix for temporary folders with the paths of files that may be the first cases, then
`Settings`, then jobs. The worker answers with a `DeviceInfo` or a `SetupError`, then with a `Reply` for each
job, in order. What it prints goes to a file that both can read, so the last words of a crashed driver
survive it.

A worker is sent its next job while it still runs one, so that it never waits. But if the running job fails,
the supervisor may prefer to run that case again, or to stop. So both sides count the worker's failed
replies, and each job carries the supervisor's count. If that is lower than the worker's own, the job was
sent before the supervisor knew of the last failure. The worker drops such a job, and the supervisor puts
it back in the queue when it reads the failed reply.
"""

from __future__ import annotations

import os
import pickle
import struct
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from vkrunner.files import write_all
from vkrunner.model.outcome import Status, Witness

if TYPE_CHECKING:
    from vkrunner.data.values import Bytes
    from vkrunner.execute import Executor

_HEADER = struct.Struct("<?Q")  # whether an array follows, and the bytes that do
LOG_LIMIT = 16 << 20


class Job(Protocol):
    """It may also have an attribute `time_limit`, in seconds, which replaces the pool's timeout."""

    def perform(self, executor: Executor) -> object:
        """Runs in the worker. An `Outcome` fills the reply's fields; anything else is a Pass's `value`."""


class Reply(NamedTuple):
    status: Status
    message: str
    seconds: float
    log: str = ""
    gpu_seconds: tuple[float, ...] = ()
    buffers: Mapping[str, Bytes] | None = None
    digest: str = ""
    printed: tuple[str, ...] = ()
    tools: tuple[tuple[str, str], ...] = ()
    witnesses: tuple[Witness, ...] = ()  # of its mismatches, for the diagnosis
    no_device: bool = False
    value: Any = None
    reads: tuple[str, ...] | None = None  # the files that the job's case read; None if the worker was lost
    last: bool = False  # the worker takes no further job

    @property
    def failed(self) -> bool:
        return self.status not in (Status.PASS, Status.NOT_SUPPORTED)


def send(descriptor: int, message: object) -> None:
    """Arrays go before the pickle that refers to them, as they lie in memory."""
    arrays: list[pickle.PickleBuffer] = []
    data = pickle.dumps(message, 5, buffer_callback=arrays.append)
    for array in map(pickle.PickleBuffer.raw, arrays):
        write_all(descriptor, _HEADER.pack(True, len(array)))
        write_all(descriptor, array)
    write_all(descriptor, _HEADER.pack(False, len(data)) + data)


def receive(descriptor: int) -> Any:
    """The next message, or None if the sender has gone. It reads no further, so the pipe can be polled."""
    arrays: list[bytearray] = []
    with suppress(EOFError):
        while True:
            is_array, size = _HEADER.unpack(_read(descriptor, _HEADER.size))
            if not is_array:
                return pickle.loads(_read(descriptor, size), buffers=arrays)
            arrays.append(_read(descriptor, size))
    return None


def _read(descriptor: int, size: int) -> bytearray:
    data = bytearray(size)
    rest = memoryview(data)
    while rest:
        if not (count := os.readv(descriptor, [rest])):
            raise EOFError
        rest = rest[count:]
    return data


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
