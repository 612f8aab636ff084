"""Cases as pytest's tests, each run in a worker process."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import SetupError
from vkrunner.model.outcome import Settings, Status
from vkrunner.reports.terminal import driver_output
from vkrunner.runner.discovery import Entry, entries_of
from vkrunner.runner.jobs import Reading, RunCase
from vkrunner.runner.pool import Pool
from vkrunner.runner.protocol import Reply

_KEYWORD = "vkrunner"


class Cases:
    """The plugin. Under xdist, each of its workers has one, and so a worker process of its own."""

    def __init__(self, config: pytest.Config) -> None:
        self._options = config.option
        if not self._options.vkrunner_timeout > 0:
            raise pytest.UsageError("--vkrunner-timeout must be more than 0")
        self._pool: Pool | None = None
        self._broken: SetupError | None = None
        self._outcomes: set[str] = set()

    def _open(self) -> Pool:
        if self._pool is None:
            options = self._options
            icd = find_driver(options.vkrunner_driver) if options.vkrunner_driver is not None else None
            settings = Settings(icd, options.vkrunner_device, validation_layer=options.vkrunner_validation)
            self._pool = Pool(settings, 1, options.vkrunner_timeout)
        return self._pool

    def run(self, entry: Entry) -> Reply:
        if not self._broken:
            try:
                return self._open().perform(RunCase(entry, Reading(self._options.vkrunner_target_env)))
            except SetupError as error:
                self._broken = error
        return Reply(Status.ERROR, str(self._broken), 0)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """Below a path that is given, `build` and `dist` are groups of cases like any other."""
        if session.config.args_source != pytest.Config.ArgsSource.INVOCATION_DIR:
            passed_over = session.config.getini("norecursedirs")
            passed_over[:] = [name for name in passed_over if name not in ("build", "dist")]

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.suffix.lower() not in casefiles.SUFFIXES or file_path.name.startswith("."):
            return None
        return CaseFile.from_parent(parent, path=file_path)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and _KEYWORD in report.keywords:
            self._outcomes.add(report.outcome)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._pool:
            self._pool.close()
        if self._outcomes == {"skipped"} and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._outcomes == {"skipped"}:
            terminalreporter.write_line("vkrunner: no case ran: every one is NotSupported", red=True)


class CaseFile(pytest.File):
    def collect(self) -> Iterator["CaseItem"]:
        for entry in entries_of(str(self.path), self.path.stem):
            yield CaseItem.from_parent(self, name=entry.name, entry=entry)


class CaseItem(pytest.Item):
    def __init__(self, *, entry: Entry, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._entry = entry
        self.keywords[_KEYWORD] = True
        folders = os.path.relpath(self.path.parent, self.config.rootpath).split(os.sep)
        self.extra_keyword_matches.add(".".join([*folders, entry.name]))  # for `-k group.case`

    def runtest(self) -> None:
        plugin: Cases = self.config.pluginmanager.get_plugin("vkrunner-cases")  # type: ignore[assignment]
        reply = plugin.run(self._entry)
        self.add_report_section("call", "driver", driver_output(reply.log, self.config.get_verbosity() > 0))
        if reply.status == Status.NOT_SUPPORTED:
            raise pytest.skip.Exception(reply.message, _use_item_location=True)
        if reply.status != Status.PASS:
            pytest.fail(f"{reply.status}: {reply.message}", pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest would walk and read the whole traceback, at many times the cost of a case.
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
