"""One `vkrunner run`, from its selection to its exit status."""

from __future__ import annotations

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Protocol

from vkrunner.cli.common import selected, still_failing
from vkrunner.cli.drivers import Driver, open_drivers
from vkrunner.cli.exits import SIGNALLED, complain, output_failed
from vkrunner.errors import SetupError
from vkrunner.reports.comparison import Comparison
from vkrunner.reports.journal import describe
from vkrunner.reports.terminal import Terminal
from vkrunner.runner import history
from vkrunner.runner.expectations import BaselineUpdate
from vkrunner.runner.pool import Pool
from vkrunner.runner.process import STOP_SIGNALS
from vkrunner.runner.result import Result, Tally, qualified
from vkrunner.runner.selection import Selection

if TYPE_CHECKING:
    from vkrunner.cli.records import Records


class Observer(Protocol):
    """Follows a session that is one of several on the same workers, as under `--watch`."""

    def add(self, result: Result) -> None: ...

    def wants_to_stop(self) -> bool: ...


def run_once(options: Namespace, pools: Mapping[str | None, Pool]) -> int:
    """`pools` has one for each value of `--driver`. Returns the exit status."""
    selection = selected(options, pools.values())
    next(iter(pools.values())).start(len(selection.entries))
    return run_session(options, selection, open_drivers(options, pools, selection))


def run_session(
    options: Namespace, selection: Selection, drivers: Sequence[Driver], observer: Observer | None = None
) -> int:
    if not (options.output or options.results):
        return RunSession(options, selection, drivers, None, observer).run()
    from vkrunner.cli.records import Records
    from vkrunner.reports.folder import ReportFolder

    with ReportFolder(options.output) if options.output else nullcontext() as folder:
        records = Records(options, selection, drivers, folder)
        return RunSession(options, selection, drivers, records, observer).run()


class RunSession:
    def __init__(
        self,
        options: Namespace,
        selection: Selection,
        drivers: Sequence[Driver],
        records: Records | None,
        observer: Observer | None,
    ) -> None:
        if options.rerun_failed and not (records and records.continues_a_run):
            selection = still_failing(selection, [driver.run.pool.settings for driver in drivers])
        self._options, self._selection, self._records = options, selection, records
        self._observer = observer
        self._drivers = {driver.label: driver for driver in drivers}
        self._kept = {result.key: result for result in records.kept} if records else {}
        planned = {
            *self._kept,
            *(qualified(label, name) for label in self._drivers for name in selection.names),
        }
        self._tally = Tally(len(planned) + (records.owed(planned) if records else 0))
        self._terminal = Terminal(sys.stdout, self._tally, options.verbose - options.quiet)
        self._comparison = Comparison(drivers=filter(None, self._drivers))
        self._update = BaselineUpdate(options.baseline) if options.update_baseline else None
        self._baseline_can_accept = True  # every unexpected result so far
        self._has_failure = False
        self._signal = 0

    def run(self) -> int:
        if self._records:
            self._records.start(self._tally.planned)
            if self._records.stale:
                self._terminal.say(
                    f"Dropped {self._records.stale} results whose case or options have changed."
                )
        handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
        for number, handler in handlers.items():
            if (number, handler) != (signal.SIGHUP, signal.SIG_IGN):  # as under nohup
                signal.signal(number, self._interrupt)
        try:
            return self._run_all()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def _run_all(self) -> int:
        if self._kept:
            action = "Resuming after" if self._options.resume else "Keeping"
            self._terminal.say(f"{action} {len(self._kept)} results.")
        for result in self._kept.values():
            self._count(result)
        try:
            for driver in self._drivers.values():
                self._run_on(driver)
        except SetupError:
            self._finish(quietly=True)
            raise
        return self._finish()

    def _interrupt(self, number: int, frame: object) -> None:
        """Stop between results, so that none is lost. A second signal ends the process at once."""
        self._signal = number
        signal.signal(number, signal.SIG_DFL)

    def _should_stop(self) -> bool:
        self._terminal.refresh()
        if self._observer and self._observer.wants_to_stop():
            return True
        return bool(self._signal or self._terminal.failure or (self._options.fail_fast and self._has_failure))

    def _run_on(self, driver: Driver) -> None:
        if self._should_stop():
            return
        self._terminal.say(f"{driver.label or 'Device'}: {describe(driver.device)}")
        if driver.shipped_files:
            self._terminal.say(
                f"Using this driver's baseline of known failures: {', '.join(driver.shipped_files)}"
            )
        remaining = self._selection.narrowed(lambda name: qualified(driver.label, name) not in self._kept)
        if self._observer:  # Someone is waiting, and the retry and the diagnosis can follow the verdict.
            driver.run.tracks_reads, driver.run.preview = True, self._terminal.preview
        successes = set()
        try:
            for result in driver.run.results(remaining, self._should_stop):
                self._terminal.add(result)
                self._count(result)
                if result.ok:
                    successes.add(result.name)
                if self._records:
                    self._records.add(result, driver)
        finally:
            if driver.run.pool.busy or not self._observer:
                driver.run.pool.close()
            if not driver.run.reading.printed:  # `--print` also lets a case pass that checks nothing yet.
                outcomes = {entry: entry.name in successes for entry in remaining.entries}
                history.remember(driver.run.pool.settings, outcomes)

    def _count(self, result: Result) -> None:
        self._tally.add(result)
        self._comparison.add(result)
        if self._observer:
            self._observer.add(result)
        if result.ok:
            return
        self._has_failure = True
        if self._update:
            driver = self._drivers[result.driver]
            self._update.add(result, driver.run.expectations, driver.baseline_label)
            self._baseline_can_accept &= self._update.can_accept(result)

    def _finish(self, quietly: bool = False) -> int:
        """`quietly`: an error is being reported already, and one in writing the reports must not hide it."""
        tally, terminal = self._tally, self._terminal
        cause = f"stopped by {signal.Signals(self._signal).name}: " if self._signal else ""
        try:
            if len(self._drivers) > 1:
                terminal.say("\n" + "\n".join(self._comparison.table()))
            terminal.summarize(tally.shortfall and cause + tally.shortfall)
            if self._update:
                changed = self._update.write()
                entries = "entry" if changed == 1 else "entries"
                terminal.say(f"Updated {changed} {entries} of {self._options.baseline}")
            if self._records and (page := self._records.write_reports()):
                terminal.say(f"Report: {page}")
        except SetupError:
            if not quietly:
                raise
        finally:
            terminal.close()
        return self._exit_status()

    def _exit_status(self) -> int:
        tally, failure = self._tally, self._terminal.failure
        if self._signal:
            return SIGNALLED + self._signal
        if failure:
            complain(f"standard output: {failure.strerror}; {tally.done} of {tally.planned} cases had run")
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What is still buffered must not fail again.
            return output_failed(failure)
        accepted = self._update and self._baseline_can_accept and not tally.shortfall
        return 0 if tally.ok or accepted else 1
