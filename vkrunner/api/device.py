"""Runs cases and shaders from Python. The driver lives in worker processes, never in the caller's."""

from __future__ import annotations

import os
import sys
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from vkrunner.api.values import Results
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.constants import DEFAULT_DIAGNOSIS_SECONDS, DEFAULT_TIMEOUT
from vkrunner.errors import CaseError, DeviceLost, DriverError, Location, NotSupported, SetupError
from vkrunner.files import PathLike
from vkrunner.model.matrices import MatrixShape
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo, Settings
from vkrunner.model.tools import choose_filter, choose_tools
from vkrunner.runner.discovery import Entry, discover
from vkrunner.runner.expectations import Expectations, read_baseline
from vkrunner.runner.jobs import Reading
from vkrunner.runner.labels import labels_alone
from vkrunner.runner.matrices import shapes_of
from vkrunner.runner.pool import Pool
from vkrunner.runner.result import Result
from vkrunner.runner.run import Policy, Run
from vkrunner.runner.selection import select

if TYPE_CHECKING:
    from vkrunner.api.kernel import Options
    from vkrunner.data.values import Array

_ERRORS = {
    Status.ERROR: CaseError,
    Status.NOT_SUPPORTED: NotSupported,
    Status.FAIL: DriverError,
    Status.CRASH: DeviceLost,
    Status.TIMEOUT: DeviceLost,
}


def _patterns(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Device:
    """A device of one driver, and the workers that hold it. They start on first use and stay warm."""

    def __init__(
        self,
        driver: PathLike | None = None,
        device: int | str | None = None,
        *,
        jobs: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        validation: bool = False,
        validate_modules: bool = True,
        gpu_time: bool = False,
        pipeline_info: Literal["", "statistics", "all"] = "",
        tools: Mapping[str, PathLike] | None = None,
        filter_modules: str | Sequence[str] | None = None,
        diagnosis_seconds: float = DEFAULT_DIAGNOSIS_SECONDS,
    ) -> None:
        if (jobs is not None and jobs < 1) or not timeout > 0:
            raise SetupError("jobs and timeout must be more than 0")
        if not diagnosis_seconds >= 0:
            raise SetupError("diagnosis_seconds must be 0 or more")
        self._policy = Policy(diagnosis_seconds=diagnosis_seconds)
        self._driver = None if driver is None else os.fspath(driver)
        settings = Settings(
            icd=None if self._driver is None else find_driver(self._driver),
            device=None if device is None else str(device),
            validate_modules=validate_modules,
            validation_layer=validation,
            timestamps=gpu_time,
            pipeline_info=pipeline_info,
            tools=choose_tools(tools or {}),
            module_filter=choose_filter(filter_modules),
        )
        self.printed: tuple[str, ...] = ()  # by the shader of the last `dispatch`, a message each
        self.gpu_seconds: tuple[float, ...] = ()  # of the last `dispatch`, under `gpu_time`
        self._pool = Pool(settings, jobs, timeout)
        self._lock = threading.Lock()
        weakref.finalize(self, self._pool.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._pool.close()

    @property
    def info(self) -> DeviceInfo:
        with self._lock:
            return self._pool.open()

    def matrix_shapes(self, names: Iterable[str] = ()) -> Sequence[MatrixShape]:
        """The products of cooperative matrices that it lists, and those that these names of cases hold."""
        with self._lock:
            return shapes_of([self._pool], names)()

    def run(
        self,
        *paths: PathLike,
        case: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        baseline: PathLike | None = None,
        target_env: str | None = None,
    ) -> Results:
        """Run the cases of files and folders, or of the built-in suite, each once."""
        wanted = _patterns(case)
        # The paths are absolute, because a worker stays in the folder in which it started.
        found = discover(
            [os.path.abspath(path) for path in paths], cache(partial(self.matrix_shapes, wanted))
        )
        selection = select(found, wanted, exclude=_patterns(exclude))
        if not selection.entries:
            raise SetupError(f"none of the {len(found)} cases found is selected")
        expectations = Expectations(read_baseline(os.fspath(baseline)) if baseline else {})
        if baseline:
            expectations = expectations.for_labels(labels_alone(self._driver, self.info))
        elif not paths:
            expectations, _ = expectations.with_shipped(self.info)
        run = Run(self._pool, expectations, Reading(target_env), self._policy)
        with self._lock:
            try:
                return Results(sorted(run.results(selection)))
            except BaseException:
                self._pool.close()
                raise

    def run_entry(self, entry: Entry, target_env: str | None = None) -> Result:
        """Run one case that has been found already, as the pytest plugin does."""
        with self._lock:
            return Run(self._pool, reading=Reading(target_env), policy=self._policy).result_of(entry)

    def dispatch(self, **options: Unpack[Options]) -> dict[Any, Array]:
        """Run a compute shader once. Returns each buffer's final contents, under the key it was given."""
        return self._dispatch(options, _caller())

    def _dispatch(self, options: Options, where: Location) -> dict[Any, Array]:
        from vkrunner.api.kernel import prepare

        kernel, arrays = prepare(options, where)
        with self._lock:
            reply = self._pool.perform(kernel)
        self.gpu_seconds, self.printed = reply.gpu_seconds, reply.printed
        sys.stdout.writelines(message.removesuffix("\n") + "\n" for message in reply.printed)
        if reply.status != Status.PASS:
            raise _ERRORS[reply.status](f"{reply.message}\n{reply.log[-4000:]}".strip())
        sys.stderr.write(reply.log)
        return arrays(reply.buffers or {})


def _caller() -> Location:
    frame = sys._getframe(2)
    return Location(frame.f_code.co_filename, frame.f_lineno)


@cache
def _device_of(process: int, driver: str | None, device: int | str | None) -> Device:
    return Device(driver, device)


def _shared(driver: PathLike | None, device: int | str | None) -> Device:
    """Each process has its own devices, because a forked child must not use its parent's workers."""
    return _device_of(os.getpid(), None if driver is None else os.fspath(driver), device)


def run(
    *paths: PathLike,
    driver: PathLike | None = None,
    device: int | str | None = None,
    case: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    baseline: PathLike | None = None,
    target_env: str | None = None,
) -> Results:
    """`Device.run`, on workers that last as long as the program."""
    shared = _shared(driver, device)
    return shared.run(*paths, case=case, exclude=exclude, baseline=baseline, target_env=target_env)


def dispatch(
    *, driver: PathLike | None = None, device: int | str | None = None, **options: Unpack[Options]
) -> dict[Any, Array]:
    """`Device.dispatch`, on a worker that lasts as long as the program."""
    return _shared(driver, device)._dispatch(options, _caller())
