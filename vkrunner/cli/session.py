"""One `vkrunner run`, from its selection to its exit status."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Mapping

from vkrunner.cli.common import selected
from vkrunner.cli.exits import SIGNALLED, complain, output_failed
from vkrunner.errors import SetupError
from vkrunner.model.outcome import DeviceInfo
from vkrunner.reports import journal, output
from vkrunner.reports.comparison import Comparison
from vkrunner.reports.terminal import Terminal
from vkrunner.runner import history
from vkrunner.runner.discovery import Entry
from vkrunner.runner.expectations import BaselineUpdate, Expectations, read_baseline
from vkrunner.runner.inputs import Inputs
from vkrunner.runner.jobs import Reading
from vkrunner.runner.lists import Patterns
from vkrunner.runner.pool import Pool
from vkrunner.runner.process import STOP_SIGNALS
from vkrunner.runner.result import Result, Tally, Verdict, qualified
from vkrunner.runner.run import Run
from vkrunner.runner.selection import Shard, literal


class RunCommand:
    """`pools` and `drivers`, the values of `--driver`, are by label; a lone driver's label is empty."""

    def __init__(
        self, options: Namespace, pools: Mapping[str, Pool], drivers: Mapping[str, str | None]
    ) -> None:
        self._options, self._pools, self._drivers = options, pools, drivers
        in_output = options.output and os.path.join(options.output, output.JOURNAL)
        paths = {os.path.abspath(path): path for path in (in_output, options.results) if path}
        self._journal_paths = list(paths.values())
        source = next(iter(self._journal_paths), None)
        self._selection = selected(options, source)
        self._entries = {entry.name: entry for entry in self._selection.entries}
        next(iter(pools.values())).start(len(self._entries))
        starts_baseline = options.update_baseline and not os.path.exists(options.baseline)
        baseline = read_baseline(options.baseline) if options.baseline and not starts_baseline else {}
        self._expectations = Expectations(baseline, Patterns(options.flakes), Patterns(options.skips))
        resumes = options.resume and source and os.path.exists(source)
        self._earlier = journal.read(source) if source and resumes else journal.Journal([], [])
        self._reading = Reading(options.target_env, options.tokens)
        self._inputs = Inputs(
            self._expectations, *self._reading, options.validation, options.validate_modules
        )
        self._stale = self._drop_stale()
        self._finished = {result.key for result in self._earlier.results}
        names = [*self._entries, *self._selection.missing]
        keys = (qualified(label, name) for label in pools for name in names)
        self._tally = Tally(len(self._finished) + sum(key not in self._finished for key in keys))
        self._terminal = Terminal(sys.stdout, self._tally, options.verbose - options.quiet)
        self._comparison = Comparison()
        self._update = BaselineUpdate(options.baseline) if options.update_baseline else None
        self._writers: list[journal.Writer] = []
        self._unrun = set(self._entries)
        self._failed: set[str] = set()
        self._signal = 0

    def _drop_stale(self) -> int:
        """Forget the earlier results whose case or options have changed. Returns how many."""
        results, missing = self._earlier.results, set(self._selection.missing)

        def holds(result: Result) -> bool:
            entry = self._entries.get(result.name)
            if entry is None:
                return result.name not in missing
            return result.inputs == self._inputs.of(result.driver, entry)

        self._earlier = self._earlier._replace(results=list(filter(holds, results)))
        return len(results) - len(self._earlier.results)

    def run(self) -> int:
        # No earlier result is overwritten until every driver is known to work.
        devices = {label: self._open(label) for label in self._pools}
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)
        self._start_reports(devices)
        try:
            for label, device in devices.items():
                with self._pools[label]:
                    self._run_on(label, device)
        except SetupError:
            self._finish(quietly=True)
            raise
        return self._finish()

    def _open(self, label: str) -> DeviceInfo:
        pool = self._pools[label]
        device = pool.open()
        if len(self._pools) > 1:
            pool.close()  # A forked worker must not hold another pool's pipes.
        return device

    def _interrupt(self, number: int, frame: object) -> None:
        """Stop between results, so that none is lost. A second signal ends the process at once."""
        self._signal = number
        signal.signal(number, signal.SIG_DFL)

    def _should_stop(self) -> bool:
        self._terminal.refresh()
        return bool(self._signal or self._terminal.failure or (self._options.fail_fast and self._failed))

    def _start_reports(self, devices: Mapping[str, DeviceInfo]) -> None:
        options, earlier = self._options, self._earlier
        run = earlier.headers[0]["run"] if earlier.headers else journal.new_run_id()
        shard = options.shard and Shard(*options.shard)
        headers = [journal.header(run, self._tally.planned, shard, *each) for each in devices.items()]
        if shard:
            headers = [header | {"shard_of": self._selection.whole} for header in headers]
        if earlier.headers:
            journal.check_resumable(earlier, headers)
        if options.output:
            output.prepare(options.output, keep_evidence=bool(earlier.size))
        if self._stale:
            earlier = journal.rewrite(self._journal_paths[0], earlier)
            self._terminal.say(f"Dropped {self._stale} results whose case or options have changed.")
        for index, path in enumerate(self._journal_paths):
            writer = journal.Writer(path, keep=0 if index else earlier.size)
            writer.add(*(earlier.headers + earlier.results if index else ()), *headers)
            self._writers.append(writer)
        for result in earlier.results:
            self._count(result)
        if earlier.results:
            self._terminal.say(f"Resuming after {len(earlier.results)} results.")

    def _run_on(self, label: str, device: DeviceInfo) -> None:
        options, pool, expectations = self._options, self._pools[label], self._expectations
        if self._should_stop():
            return
        self._terminal.say(f"{label or 'Device'}: {journal.describe(device)}")
        if not options.paths and not options.baseline:
            expectations, files = expectations.with_shipped(device)
            if files:
                self._terminal.say(f"Using this driver's baseline of known failures: {', '.join(files)}")
        run = Run(pool, expectations, self._reading, options.retries, options.output, label)
        remaining = self._selection.narrowed(lambda name: qualified(label, name) not in self._finished)
        for result in run.results(remaining, self._should_stop):
            self._terminal.add(result)
            self._count(result)
            if self._writers and (entry := self._entries.get(result.name)):
                result = result._replace(inputs=self._inputs.of(label, entry))
            for writer in self._writers:
                writer.add(result)
            if result.evidence:
                output.save_failure(options.output, result, self._command(self._entries[result.name], label))

    def _count(self, result: Result) -> None:
        self._tally.add(result)
        self._comparison.add(result)
        self._unrun.discard(result.name)
        if not result.ok:
            self._failed.add(result.name)
        if self._update:
            self._update.add(result)

    def _command(self, entry: Entry, label: str) -> list[str]:
        """What repeats one case, from any folder."""
        options, driver = self._options, self._drivers[label]
        values = {
            "--case": entry.variant and literal(entry.local_name),
            "--driver": os.path.abspath(driver) if driver and os.path.isfile(driver) else driver,
            "--device": options.device,
            "--target-env": options.target_env,
            "--timeout": f"{options.timeout:g}",
        }
        flags = {"--validation": options.validation, "--no-spirv-val": not options.validate_modules}
        return [
            *(sys.executable, "-m", "vkrunner", "run", os.path.abspath(entry.path)),
            *(f"{flag}={value}" for flag, value in values.items() if value),
            *(word for token in options.tokens for word in ("-D", "=".join(token))),
            *(flag for flag, given in flags.items() if given),
        ]

    def _finish(self, quietly: bool = False) -> int:
        options, tally, terminal = self._options, self._tally, self._terminal
        ran = (entry for name, entry in self._entries.items() if name not in self._unrun)
        history.remember(ran, self._failed)
        cause = f"stopped by {signal.Signals(self._signal).name}: " if self._signal else ""
        try:
            if len(self._pools) > 1:
                terminal.say("\n" + "\n".join(self._comparison.table()))
            terminal.summarize(tally.shortfall and cause + tally.shortfall)
            if self._update:
                terminal.say(f"Updated {self._update.write()} entries of {options.baseline}")
            if options.output:
                terminal.say(f"Report: {output.write_reports(options.output)}")
        except SetupError:
            if not quietly:
                raise
        finally:
            terminal.close()
        if self._signal:
            return SIGNALLED + self._signal
        if terminal.failure:
            kept = f"{tally.done} of {tally.planned} cases had run"
            complain(f"standard output: {terminal.failure.strerror}; {kept}")
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # What is still buffered must not fail again.
            return output_failed(terminal.failure)
        accepted = self._update and not tally.shortfall and not tally.counts[Verdict.MISSING]
        return 0 if tally.ok or accepted else 1
