"""What `reduce` and `fuzz` share: their options, their workers, and their line of progress."""

from __future__ import annotations

import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from vkrunner.cli.options import add_jobs, add_tools, seconds
from vkrunner.constants import DEFAULT_TIMEOUT
from vkrunner.errors import SetupError
from vkrunner.reports.terminal import ERASE_LINE, is_interactive

if TYPE_CHECKING:
    from vkrunner.triage.reduce.oracle import Oracle
    from vkrunner.triage.reduce.trials import Trials

_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 10  # between two lines, where the output is not a terminal


def add_driver(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--driver", help="lavapipe, swiftshader or an ICD's .json (default: the loader's choice)")
    add("--device", metavar="INDEX|NAME", help="see `vkrunner devices`")
    add_jobs(parser)
    text = "after which a case counts as a hang (default: %(default)g)"
    add("--timeout", type=seconds, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=text)
    add_tools(add)
    parser.set_defaults(validate_modules=True, validation=False, printing=False)


@contextmanager
def workers(options: Namespace) -> Iterator[tuple[Trials, Oracle]]:
    """Within it, each signal that asks the command to stop raises KeyboardInterrupt."""
    from vkrunner.cli.common import settings_for
    from vkrunner.runner import worker
    from vkrunner.runner.pool import Pool, usable_cores

    if options.driver == "reference":
        raise SetupError("name the driver to hold against the reference, which runs in any case")
    settings = replace(settings_for(options, options.driver), evidence=False)
    worker.import_engine()
    from vkrunner.triage.reduce.oracle import Oracle
    from vkrunner.triage.reduce.trials import Trials

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    size = options.jobs or usable_cores()
    with Pool(settings, size, options.timeout, fork=True) as pool:
        pool.start(size)
        yield Trials(pool, size), Oracle(settings, options.timeout)


class Progress:
    """On a terminal, one line that is redrawn. In a log, a line every ten seconds."""

    def __init__(self, describe: Callable[[], str]) -> None:
        self._describe = describe
        self._is_terminal = is_interactive(sys.stderr)
        self._started = self._shown = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def update(self) -> None:
        if time.monotonic() - self._shown >= (_REDRAW_SECONDS if self._is_terminal else _LOG_SECONDS):
            self._shown = time.monotonic()
            line = f"{self.seconds:.0f} s: {self._describe()}"
            self._write(f"\r{line}\x1b[K" if self._is_terminal else f"{line}\n")

    def clear(self) -> None:
        if self._is_terminal:
            self._write(ERASE_LINE)

    def _write(self, text: str) -> None:
        with suppress(OSError):  # The work is worth more than its progress.
            print(text, end="", file=sys.stderr, flush=True)
