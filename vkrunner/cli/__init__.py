"""The `vkrunner` command."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from vkrunner.errors import Error, describe_unexpected

CANNOT_START = 2
SIGNALLED = 128  # plus the signal's number, as shells have it
_SIGINT, _SIGPIPE = 2, 13


def complain(message: object) -> None:
    with suppress(OSError):
        print(f"vkrunner: {message}", file=sys.stderr, flush=True)


def output_failed(error: OSError) -> int:
    return SIGNALLED + _SIGPIPE if isinstance(error, BrokenPipeError) else CANNOT_START


def execute(arguments: list[str]) -> int:
    from vkrunner.cli.options import parse

    try:
        options = parse(arguments)
        module, function = options.handler.split(":")
        status: int = getattr(import_module(f"vkrunner.cli.{module}"), function)(options)
    except SystemExit as leaving:  # argparse's
        status = int(leaving.code or 0)
    except Error as error:
        complain(error)
        return CANNOT_START
    except KeyboardInterrupt:
        return SIGNALLED + _SIGINT
    sys.stdout.flush()
    return status


def _prepare_streams() -> None:
    """If one was closed, a pipe or a report would get its descriptor."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), "w" if number else "r"))
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")


def main() -> NoReturn:
    _prepare_streams()
    try:
        status = execute(sys.argv[1:])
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
