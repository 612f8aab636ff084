"""What `vkrunner run` keeps on disk: the JSON lines of `--results`, and the folder of `--output`."""

import os
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from vkrunner.cli.drivers import Driver
from vkrunner.cli.repeat import complete_folder
from vkrunner.errors import SetupError
from vkrunner.files import is_same_file, take_noted_inputs
from vkrunner.reports import journal
from vkrunner.reports.folder import ReportFolder
from vkrunner.runner.inputs import Inputs, files_of
from vkrunner.runner.result import Result, qualified
from vkrunner.runner.selection import Selection, Shard


class Records:
    """Nothing on disk changes until `start`."""

    def __init__(
        self, options: Namespace, selection: Selection, drivers: Sequence[Driver], folder: ReportFolder | None
    ) -> None:
        self._options, self._selection, self._drivers, self._folder = options, selection, drivers, folder
        self._entries = {entry.name: entry for entry in selection.found}
        self._inputs = {driver.label: Inputs(driver.run) for driver in drivers}
        self._writers: list[journal.Writer] = []
        self._paths = [folder.journal] if folder else []
        if options.results and not (folder and is_same_file(options.results, folder.journal)):
            self._paths.append(options.results)
        for driver in drivers:
            driver.run.tracks_reads = True
            driver.run.evidence_root = str(folder.drafts) if folder else None
        self._earlier = journal.Journal([], [])  # the run that this one continues
        if options.resume or options.rerun_failed:
            if existing := [path for path in self._paths if os.path.isfile(path)]:
                self._earlier = journal.read(existing[0])
            self._check_same_run()
        rerun = set(selection.names if options.rerun_failed else ())
        candidates = [result for result in self._earlier.results if result.ok or result.name not in rerun]
        self.kept = list(filter(self._still_holds, candidates))
        self.stale = len(candidates) - len(self.kept)

    @property
    def continues_a_run(self) -> bool:
        return bool(self._earlier.headers)

    def _headers(self, planned: int) -> list[journal.Header]:
        run = self._earlier.headers[0]["run"] if self.continues_a_run else journal.new_run_id()
        shard = self._options.shard and Shard(*self._options.shard)
        extra = {"shard_of": self._selection.whole} if shard else {}
        return [
            journal.header(run, planned, shard, each.label, each.device) | extra for each in self._drivers
        ]

    def _check_same_run(self) -> None:
        earlier, now = self._earlier, journal.Journal(self._headers(0), [])
        # A merged run can be continued as a whole.
        shards = {None if header.get("merged") else header["shard"] for header in earlier.headers}
        if earlier.headers and (earlier.drivers() != now.drivers() or shards != {now.headers[0]["shard"]}):
            action = "resume" if self._options.resume else "keep the earlier results"
            raise SetupError(
                f"cannot {action}: they are of another shard or device ({earlier.devices()[0]}); to run only "
                "their failures, give failures.csv to --caselist, with another --output"
            )

    def _still_holds(self, result: Result) -> bool:
        entry, inputs = self._entries.get(result.name), self._inputs.get(result.driver)
        return inputs is not None and inputs.still_holds(result, entry.path if entry else result.path)

    def owed(self, planned: set[str]) -> int:
        """How many cases of the earlier run have no result, and are not among the keys now `planned`."""
        keys = (qualified(driver.label, name) for driver in self._drivers for name in self._entries)
        unplanned = sum(key not in planned for key in keys)
        return max(0, min(self._earlier.tally().planned - len(planned), unplanned))

    def start(self, planned: int) -> None:
        inputs = self._command_inputs()
        results = self._options.results
        if results and any(is_same_file(results, each) for each in inputs):
            raise SetupError(f"cannot write {results}: it is an input of this command")
        if self._folder:
            self._folder.check([*inputs, *self._paths[1:]])
            self._folder.clear(inputs, {result.evidence for result in self.kept if result.evidence})
        headers = self._headers(planned)
        for path in self._paths:
            writer = journal.Writer(path, journal.Journal(headers if self.kept else [], self.kept))
            writer.add(*([] if self.kept else headers))
            self._writers.append(writer)

    def _command_inputs(self) -> set[str]:
        """Files that this command reads, and so must not replace or delete."""
        options = self._options
        inputs = {*take_noted_inputs(), *filter(None, [options.baseline, *options.driver])}
        is_foreign = (
            options.results and os.path.isfile(options.results) and not journal.is_journal(options.results)
        )
        if is_foreign or (self._folder and self._folder.has_evidence):
            inputs.update(entry.path for entry in self._selection.found)
            inputs |= self._files_of_cases()
        return inputs

    def _files_of_cases(self) -> set[str]:
        """The last run's results tell what an unchanged case reads. The workers load the others."""
        unknown, files = {entry.name: entry for entry in self._selection.entries}, set()
        first = self._drivers[0]
        if self._folder and journal.is_journal(self._folder.journal):
            for result in journal.read(self._folder.journal).results:
                entry = unknown.get(result.name)
                if entry and self._inputs[first.label].same_files(result, entry.path):
                    files.update(files_of(result, unknown.pop(result.name).path))
        skips = first.run.expectations.skips
        return files | first.run.files_read_by(each for each in unknown.values() if not skips.find(each.name))

    def add(self, result: Result, driver: Driver) -> None:
        try:
            if self._folder and result.evidence:
                place, result = result.evidence, result._replace(evidence="")
                complete_folder(
                    self._folder.drafts / place, self._entries[result.name], result, driver, self._options
                )
                result = result._replace(evidence=self._folder.add_evidence(place))
        finally:  # The result counts even if there is no room for its evidence.
            result = self._inputs[driver.label].stamp(result)
            for writer in self._writers:
                writer.add(result)

    def write_reports(self) -> Path | None:
        return self._folder.write_reports() if self._folder else None
