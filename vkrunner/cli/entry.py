"""Where the process starts and ends. Whatever goes wrong, the user gets one line and an exit status."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from vkrunner.cli.exits import CANNOT_START, INTERRUPTED, complain, output_failed
from vkrunner.errors import Error, describe_unexpected

_LIKELY_FILES = 8  # So many of the arguments may be looked at as case files.


@contextmanager
def _head_start(arguments: list[str]) -> Iterator[object]:
    """A worker takes longest to start, so `run` starts one before it even reads its options."""
    if arguments[:1] != ["run"]:
        yield None
        return
    from vkrunner.runner.process import Process

    worker = Process(fork=True, siblings=(), likely_files=arguments[1 : 1 + _LIKELY_FILES])
    try:
        yield worker
    finally:
        worker.end()


def _execute(arguments: list[str]) -> int:
    try:
        gc.disable()  # Imports make many objects and no garbage, so collecting would only cost time.
        with _head_start(arguments) as first_worker:
            from vkrunner.cli.parsing import parse

            command, options = parse(arguments)
            options.first_worker = first_worker
            gc.freeze()
            gc.enable()
            status: int = command.execute(options)
    except SystemExit as leaving:  # argparse's
        status = int(leaving.code or 0)
    except Error as error:
        complain(error)
        return CANNOT_START
    except KeyboardInterrupt:
        return INTERRUPTED
    sys.stdout.flush()
    return status


def _prepare_streams() -> None:
    """Open any standard stream that is closed, or a pipe or a report would get its descriptor."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "w" if number else "r"))
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")


def main() -> NoReturn:
    _prepare_streams()
    try:
        status = _execute(sys.argv[1:])
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            complain(f"{error.filename or 'standard output'}: {error.strerror}")
        status = output_failed(error)
    except Exception as error:
        complain(describe_unexpected(error))
        status = CANNOT_START
    if sys.gettrace() or sys.getprofile():
        sys.exit(status)  # A profiler or a coverage tool reports at exit.
    os._exit(status)  # Everything is written, and tearing the interpreter down takes longer than a case.
