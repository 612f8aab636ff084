"""`vkrunner run --watch`: runs the cases, and again those that a saved file affects, on warm workers."""

import os
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from vkrunner.casefiles import SUFFIXES
from vkrunner.cli.common import selected
from vkrunner.cli.drivers import Driver, open_drivers
from vkrunner.cli.exits import complain
from vkrunner.cli.session import Observer, run_session
from vkrunner.errors import SetupError
from vkrunner.files import take_noted_inputs
from vkrunner.reports.terminal import count_of_cases
from vkrunner.runner.discovery import Entry, builtin_suite, same_variants
from vkrunner.runner.file_names import EVIDENCE
from vkrunner.runner.inputs import files_of
from vkrunner.runner.jobs import LoadedLibraries
from vkrunner.runner.pool import Pool
from vkrunner.runner.result import Result
from vkrunner.runner.selection import Selection
from vkrunner.runner.watcher import Watcher, spellings

# Stopping a round costs its workers, so a save stops only one that has taken this long.
_PATIENCE_SECONDS = 1.0


def _is_below(path: str, folder: str) -> bool:
    return f"{path}/".startswith(os.path.join(folder, ""))


class Watch(Observer):
    """A round is one run of some of the cases."""

    def __init__(self, options: Namespace, pools: Mapping[str | None, Pool]) -> None:
        self._options, self._pools = Namespace(**vars(options)), pools
        self._watcher = Watcher(self._matters)
        self._selection = Selection([], [])
        self._by_file: dict[str, list[Entry]] = {}  # every case that was found, selected or not
        self._drivers: list[Driver] = []  # empty while they have to be opened
        self._folders: set[str] = set()  # in which a new case may appear
        self._output = os.path.realpath(options.output) if options.output else None
        # A file → the names of the cases that read it.
        self._readers: dict[str, set[str]] = defaultdict(set)
        # A change to one of these affects every case: the drivers, the tools and the lists.
        self._foundations: set[str] = set()
        self._due: dict[str, int] = {}  # a case → how many drivers have yet to run it
        self._failing: dict[str, str] = {}  # a result's key → its case
        self._round_started = 0

    def run(self) -> int:
        """It ends only by a signal, or if it cannot start or print."""
        self._find_cases()
        self._open_drivers()
        while (status := self._run_round()) <= 1:
            total, failing = len(self._selection.entries), len(set(self._failing.values()))
            print(f"Watching {count_of_cases(total)}, {failing} failing. Ctrl-C ends it.\n", flush=True)
            while not self._take_changes(self._watcher.wait()):
                pass
        return status

    def _find_cases(self) -> None:
        self._watch_folders()
        before = set(self._selection.names)
        self._selection = selected(self._options, self._pools.values())
        self._by_file = defaultdict(list)
        for entry in self._selection.found:
            self._by_file[entry.path].append(entry)
        for entry in self._selection.found:
            self._track(entry.path, entry.name)
        names = set(self._selection.names)
        self._make_due(names - before)
        self._failing = {key: name for key, name in self._failing.items() if name in names}

    def _watch_folders(self) -> None:
        self._folders = set()
        for path in self._options.paths or [builtin_suite()]:
            for folder, children, _ in os.walk(path, followlinks=True):
                real = os.path.realpath(folder)
                is_new = real not in self._folders
                children[:] = [name for name in children if is_new and not name.startswith(".")]
                self._folders.add(real)
        self._watcher.watch(self._folders)

    def _open_drivers(self) -> None:
        take_noted_inputs()
        self._drivers = open_drivers(self._options, self._pools, self._selection)
        for path in (*take_noted_inputs(), *self._options.caselist, *self._programs()):
            self._foundations |= spellings(path)
        self._watcher.watch(map(os.path.dirname, self._foundations))
        self._make_due(self._selection.names)

    def _programs(self) -> Iterator[str]:
        for pool in self._pools.values():
            settings = pool.settings
            yield from (program for _, program in settings.tools)
            yield from filter(os.path.isfile, [settings.icd or "", *settings.module_filter])
            yield from pool.perform(LoadedLibraries()).value or ()

    def _track(self, path: str, name: str) -> None:
        for spelling in spellings(path):
            if spelling not in self._readers:
                self._watcher.watch([os.path.dirname(spelling)])
                # It may have been saved after the case read it, and before we watched it.
                if self._changed_in_round(path):
                    self._watcher.report(spelling)
            self._readers[spelling].add(name)

    def _changed_in_round(self, path: str) -> bool:
        started = self._round_started
        return bool(started) and os.path.exists(path) and os.stat(path).st_ctime_ns > started

    def _make_due(self, names: Iterable[str]) -> None:
        self._due.update(dict.fromkeys(names, len(self._pools)))

    def _matters(self, path: str, is_folder: bool) -> bool:
        if is_folder and any(_is_below(file, path) for file in (*self._readers, *self._foundations)):
            return True
        if path in self._readers or path in self._foundations:
            return True
        folder, name = os.path.split(path)
        is_our_report = self._output and _is_below(folder, os.path.join(self._output, EVIDENCE))
        may_hold_cases = is_folder or name.lower().endswith(SUFFIXES)
        return folder in self._folders and may_hold_cases and not name.startswith(".") and not is_our_report

    def _take_changes(self, changed: set[str]) -> bool:
        """Work out which cases are due. Returns whether a round can start."""
        self._round_started = 0
        if self._among(changed, self._foundations):
            changed |= self._watcher.wait_until_quiet()
            self._drivers = []
            for pool in self._pools.values():
                pool.close()
        names = {name for file in self._among(changed, self._readers) for name in self._readers[file]}
        self._make_due(names)
        try:
            if not self._drivers or not self._are_same_cases(changed, names):
                self._watcher.watch(map(os.path.dirname, (*self._readers, *self._foundations)))
                self._find_cases()
            if not self._drivers:
                self._options.rerun_failed = False  # No earlier result holds.
                self._open_drivers()
        except SetupError as error:  # The next save may mend it.
            complain(error)
            return False
        return any(name in self._due for name in self._selection.names)

    @staticmethod
    def _among(changed: set[str], files: set[str] | Mapping[str, object]) -> set[str]:
        """Those of `files` that have changed, or lie in a folder that has."""
        others = [path for path in changed if not os.path.isfile(path)]
        below = (file for folder in others for file in files if _is_below(file, folder))
        return {path for path in changed if path in files}.union(below)

    def _are_same_cases(self, changed: set[str], names: set[str]) -> bool:
        """Finding all cases again takes long, and is needed only if a file or a parameter came or went."""
        if not all(path in self._readers and os.path.isfile(path) for path in changed):
            return False
        files = {entry.path for entry in self._selection.found if entry.name in names}
        return all(same_variants(self._by_file[path]) for path in files)

    def _run_round(self) -> int:
        self._round_started = time.time_ns()
        due = self._selection.narrowed(self._due.__contains__)
        self._make_due(due.names)
        status = run_session(self._options, due, self._drivers, self)
        # From now on the reports keep the results that a round does not replace.
        self._options.resume = False
        self._options.rerun_failed = bool(self._options.output or self._options.results)
        return status

    def add(self, result: Result) -> None:
        if self._due.get(result.name, 0) > 1:
            self._due[result.name] -= 1
        else:
            self._due.pop(result.name, None)
        if result.ok:
            self._failing.pop(result.key, None)
        else:
            self._failing[result.key] = result.name
        for path in files_of(result, result.path)[1:]:
            self._track(path, result.name)

    def wants_to_stop(self) -> bool:
        has_taken = (time.time_ns() - self._round_started) / 1e9
        return has_taken > _PATIENCE_SECONDS and self._watcher.has_changes()
