"""Cases as pytest's tests, each run in a worker process."""

import os
from collections.abc import Generator, Iterator, Sequence
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from vkrunner import casefiles
from vkrunner.api.device import Device
from vkrunner.errors import SetupError
from vkrunner.model.matrices import MatrixShape
from vkrunner.model.outcome import Status
from vkrunner.pytest_plugin.device import device_for
from vkrunner.reports.terminal import driver_output
from vkrunner.runner.discovery import Entry, case_files, entries_of
from vkrunner.runner.result import Result, Verdict

PLUGIN_NAME = "vkrunner-cases"
# Marks our tests. Each folder above a test is a keyword of it too, so a plain `vkrunner` would not do.
_KEYWORD = "vkrunner/case"


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    """By `--ignore` or `--ignore-glob`, which the user gave on purpose."""
    here = config.invocation_params.dir
    names = [os.path.abspath(here / name) for name in config.option.ignore or ()]
    globs = [os.path.abspath(here / glob) for glob in config.option.ignore_glob or ()]
    if not names and not globs:
        return False
    places = map(str, (path, *path.parents))
    return any(place in names or any(fnmatch(place, glob) for glob in globs) for place in places)


class Cases:
    """The plugin. Under xdist, each of its workers has one, and so a worker process of its own."""

    def __init__(self, config: pytest.Config) -> None:
        self._options = config.option
        if not self._options.vkrunner_timeout > 0:
            raise pytest.UsageError("--vkrunner-timeout must be more than 0")
        self._files: set[Path] = set()
        # A folder → each case file at any depth below it, after the folder's child that leads there.
        self._below: dict[Path, list[tuple[Path, Path]]] = {}
        self._device: Device | None = None
        self._broken: SetupError | None = None
        self._outcomes: set[str] = set()

    def _opened_device(self) -> Device:
        self._device = self._device or device_for(self._options)
        return self._device

    @cached_property
    def matrix_shapes(self) -> Sequence[MatrixShape]:
        try:
            device = self._opened_device()
        except SetupError:  # each case then reports it
            return []
        return device.matrix_shapes(self._options.file_or_dir)

    def run(self, entry: Entry) -> Result:
        if not self._broken:
            try:
                return self._opened_device().run_entry(entry, self._options.vkrunner_target_env)
            except SetupError as error:
                self._broken = error
        return Result(entry.name, entry.path, Status.ERROR, Verdict.FAIL, str(self._broken))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        """Which files are cases is decided as for `vkrunner run`, and not by pytest's own rules."""
        config = session.config
        for argument in config.args:
            path = Path(os.path.abspath(config.invocation_params.dir / argument.partition("::")[0]))
            if path.is_dir() or (path.suffix.lower() in casefiles.SUFFIXES and path.exists()):
                try:
                    self._files.update(Path(file.path) for file in case_files([str(path)]))
                except SetupError as error:
                    raise pytest.UsageError(str(error)) from None
        self._files = {path for path in self._files if not _is_ignored(path, config)}
        for path in sorted(self._files):
            for child in (path, *path.parents[:-1]):
                self._below.setdefault(child.parent, []).append((child, path))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        return CaseFile.from_parent(parent, path=file_path) if file_path in self._files else None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add the cases that pytest passed over, such as broken links and those in a folder named venv."""
        report = yield
        if isinstance(collector, pytest.Directory) and report.passed:
            taken = {node.path for node in report.result}
            for child, path in self._below.get(collector.path, ()):
                if child not in taken:
                    report.result.append(CaseFile.from_parent(collector, path=path))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and _KEYWORD in report.keywords:
            self._outcomes.add(report.outcome)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._device:
            self._device.close()
        if self._outcomes == {"skipped"} and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._outcomes == {"skipped"}:
            terminalreporter.write_line("vkrunner: no case ran: every one is NotSupported", red=True)


def _plugin(config: pytest.Config) -> Cases:
    return config.pluginmanager.get_plugin(PLUGIN_NAME)  # type: ignore[return-value]


class CaseFile(pytest.File):
    def collect(self) -> Iterator["CaseItem"]:
        for entry in entries_of(str(self.path), self.path.stem, lambda: _plugin(self.config).matrix_shapes):
            yield CaseItem.from_parent(self, name=entry.name, entry=entry)


class CaseItem(pytest.Item):
    def __init__(self, *, entry: Entry, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._entry = entry
        self.keywords[_KEYWORD] = True
        folders = os.path.relpath(self.path.parent, self.config.rootpath).split(os.sep)
        self.extra_keyword_matches.add(".".join([*folders, entry.name]))  # for `-k group.case`

    def runtest(self) -> None:
        result = _plugin(self.config).run(self._entry)
        self.add_report_section("call", "driver", driver_output(result.log, self.config.get_verbosity() > 0))
        self.add_report_section("call", "shader", result.printed_text)
        if result.status == Status.NOT_SUPPORTED:
            raise pytest.skip.Exception(result.message, _use_item_location=True)
        if result.status != Status.PASS:
            pytest.fail(f"{result.status}: {result.explanation}", pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest would walk and read the whole traceback, at many times the cost of a case.
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
