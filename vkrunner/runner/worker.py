"""The process that owns a device and performs jobs, one at a time."""

from __future__ import annotations

import ctypes
import fcntl
import gc
import os
import select
import signal
import time
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

from vkrunner import scratch
from vkrunner.backends.table import NAMED_BACKENDS, backend_for
from vkrunner.errors import Error, NotSupported, SetupError, describe_unexpected
from vkrunner.files import take_noted_inputs
from vkrunner.model.outcome import Outcome, Status
from vkrunner.planning.shaderc import warm_up_for
from vkrunner.runner.numpy_core import import_numpy_core
from vkrunner.runner.protocol import Job, Reply, receive, send, take_log

if TYPE_CHECKING:
    from vkrunner.execute import Executor
    from vkrunner.model.settings import Settings

# Drivers leak. A worker that has grown by this much since its first case is replaced.
GROWTH_LIMIT = 128 << 20


def import_engine() -> type[Executor]:
    import_numpy_core()
    from vkrunner.execute import Executor

    return Executor


def main(jobs: int, replies: int, lifeline: int) -> NoReturn:
    """Serve the supervisor over three pipes. Never returns, since a forked caller must not go on."""
    status = 1
    try:
        for descriptor in (jobs, replies, lifeline):
            os.set_inheritable(descriptor, False)
        _die_with_supervisor(lifeline)
        _serve(jobs, replies)
        status = 0
    except SetupError as error:
        send(replies, SetupError(str(error)))
    except BaseException as error:
        os.write(2, f"{describe_unexpected(error)}\n".encode(errors="replace"))
    finally:
        os._exit(status)


def _die_with_supervisor(lifeline: int) -> None:
    """Have the kernel kill this process group when the pipe's other end closes, whatever we are stuck in."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    watch = select.poll()
    watch.register(lifeline)
    if watch.poll(0):  # It has closed already.
        os._exit(1)


def _unbuffer_c_stdout() -> None:
    """What a driver prints must reach the log during its own case, and before a crash."""
    libc, unbuffered = ctypes.CDLL(None), 2
    libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, unbuffered, ctypes.c_size_t(0))


def _start(jobs: int) -> Executor:
    """Most of this time goes on imports, so native libraries load on other threads meanwhile."""
    gc.disable()  # Imports make many objects and no garbage, so collecting would only cost time.
    _unbuffer_c_stdout()
    scratch_prefix, likely_files = receive(jobs)
    scratch.use_prefix(scratch_prefix)
    warm_up_for(likely_files)
    import_numpy_core()
    settings: Settings = receive(jobs)
    if settings.icd not in NAMED_BACKENDS:
        from vkrunner.backends.vulkan.loader import loading_drivers

        # Only one library can load at a time, so these modules would have to wait for the driver.
        for name in ("_cffi_backend", "json", "bisect"):
            import_module(name)
        with loading_drivers(settings):
            import_engine()
            backend_for(settings.icd)
    executor = import_engine()(settings)
    gc.freeze()
    gc.enable()
    return executor


def _serve(jobs: int, replies: int) -> None:
    executor = _start(jobs)
    take_noted_inputs()  # A forked worker has inherited the supervisor's.
    send(replies, executor.device)
    statm, page = os.open("/proc/self/statm", os.O_RDONLY), os.sysconf("SC_PAGE_SIZE")
    ceiling, grown, failures = 0, False, 0  # A worker that has grown past its ceiling does one more job.
    while message := receive(jobs):
        failures_heard_of, job = message
        if failures_heard_of < failures:
            continue  # The supervisor takes this job back; see `protocol`.
        reply, trusted = _perform(job, executor)
        send(replies, reply._replace(last=grown or not trusted))
        if not trusted:
            return
        if grown:
            break
        failures += reply.failed
        del message, job, reply  # Their arrays must not count as growth.
        resident = int(os.pread(statm, 128, 0).split()[1]) * page
        ceiling = ceiling or resident + GROWTH_LIMIT
        grown = resident > ceiling
    executor.close()


def _perform(job: Job, executor: Executor) -> tuple[Reply, bool]:
    """The reply, and whether this process can still be trusted."""
    start, trusted, value = time.perf_counter(), True, None
    try:
        answer = job.perform(executor)
        outcome, value = (answer, None) if isinstance(answer, Outcome) else (Outcome(Status.PASS), answer)
        trusted = outcome.status != Status.CRASH
    except NotSupported as error:
        outcome = Outcome(Status.NOT_SUPPORTED, str(error))
    except Error as error:
        outcome = Outcome(Status.ERROR, str(error))
    except Exception as error:
        outcome, trusted = Outcome(Status.ERROR, describe_unexpected(error)), False
    reply = Reply(
        outcome.status,
        outcome.message,
        seconds=time.perf_counter() - start,
        log=take_log(1),
        gpu_seconds=outcome.gpu_seconds,
        buffers=outcome.buffers or None,
        digest=outcome.digest,
        printed=outcome.log,
        tools=tuple(outcome.tools.items()),
        witnesses=tuple(each.witness for each in outcome.mismatches if each.witness),
        no_device=outcome.no_device,
        value=value,
        reads=tuple(take_noted_inputs()),
    )
    return reply, trusted
