"""The JSON lines: written as each case ends, and the source of every other report."""

import json
import os
import time
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from vkrunner.constants import VERSION
from vkrunner.errors import Location, SetupError
from vkrunner.files import lock, replace_file, write_all, writing
from vkrunner.model.outcome import Diagnosis, Fault, Status
from vkrunner.model.settings import DeviceInfo
from vkrunner.runner.result import PLAIN, Result, Tally, Verdict
from vkrunner.runner.selection import Shard

FORMAT = 1  # Adding a key does not change it.
_MAX_LINE = 256 << 20
_ALWAYS = ("name", "path", "status", "verdict", "message")
_IF_ANY = ("driver", "gpu_seconds", "evidence", "inputs", "reads", "digest", "fails_run", "printed")

_DEVICE_KEYS = [key for key in DeviceInfo._fields if key not in ("extensions", "subgroup_sizes")]

Header = dict[str, Any]


def new_run_id() -> str:
    return time.strftime(f"%FT%T%z-{os.urandom(4).hex()}")


def header(run: str, planned: int, shard: Shard | None, driver: str, device: DeviceInfo) -> Header:
    """The line that describes a driver. `run` and `planned` are those of the whole run, on all drivers."""
    return {
        "format": FORMAT,
        "vkrunner": VERSION,
        "run": run,
        "planned": planned,
        "shard": shard,
        "driver": driver or device.driver,
        "device": {key: getattr(device, key) for key in _DEVICE_KEYS},
    }


def line_of(item: Header | Result) -> str:
    if isinstance(item, Result):
        record = {key: getattr(item, key) for key in _ALWAYS}
        record["seconds"] = round(item.seconds, 6)
        record.update((key, value) for key in _IF_ANY if (value := getattr(item, key)))
        if item.tools:
            record["tools"] = dict(item.tools)
        if item.diagnosis:
            record["diagnosis"] = item.diagnosis._asdict()
        item = record
    return json.dumps(item) + "\n"


class Journal(NamedTuple):
    headers: list[Header]
    results: list[Result]

    def tally(self) -> Tally:
        planned = {each["run"]: each["planned"] for each in self.headers}
        tally = Tally(sum(planned.values()), self.results)
        if any(each.get("merged") for each in self.headers):
            tally.absent_shards = self._absent_shards()
        return tally

    def _absent_shards(self) -> list[str]:
        """The shards that a merged run lacks. Each set of cases that was divided needs all of its own."""
        latest = {each["run"]: each for each in self.headers if each["shard"]}.values()
        shards = {(str(each.get("shard_of")), tuple(each["shard"])) for each in latest}
        wholes = sorted({(whole, total) for whole, (_, total) in shards})
        return [
            f"{number}/{total} of selection {whole}" if len(wholes) > 1 else f"{number}/{total}"
            for whole, total in wholes
            for number in range(1, total + 1)
            if (whole, (number, total)) not in shards
        ]

    def drivers(self) -> set[tuple[str, str]]:
        """Each driver's label and device. Results of two drivers must never pass for those of one."""
        return {(each["driver"], _device_of(each)) for each in self.headers}

    def devices(self) -> list[str]:
        return list(dict.fromkeys(map(_device_of, self.headers)))


def describe(device: DeviceInfo) -> str:
    driver = f"{device.driver} {device.driver_info}".strip()
    return f"{device.name}, {driver}, Vulkan {device.api_version}"


def _device_of(header: Header) -> str:
    return describe(DeviceInfo(**header["device"], extensions=()))


def _result(record: dict[str, Any]) -> Result:
    status, diagnosis = Status(record["status"]), record.get("diagnosis")
    return Result(
        name=str(record["name"]),
        path=str(record.get("path", "")),
        status=status,
        verdict=Verdict(record.get("verdict", PLAIN[status])),
        message=str(record.get("message", "")),
        seconds=float(record["seconds"]),
        driver=str(record.get("driver", "")),
        gpu_seconds=tuple(map(float, record.get("gpu_seconds", ()))),
        evidence=str(record.get("evidence", "")),
        inputs=str(record.get("inputs", "")),
        reads=tuple(map(str, record.get("reads", ()))),
        digest=str(record.get("digest", "")),
        fails_run=bool(record.get("fails_run")),
        printed=tuple(map(str, record.get("printed", ()))),
        tools=tuple((str(tool), str(version)) for tool, version in dict(record.get("tools", ())).items()),
        diagnosis=Diagnosis(Fault(diagnosis["fault"]), str(diagnosis["message"])) if diagnosis else None,
    )


def _header(record: dict[str, Any], where: Location) -> Header:
    if record["format"] > FORMAT:
        raise SetupError(f"format {record['format']} needs a newer vkrunner", where)
    device = {key: record["device"][key] for key in _DEVICE_KEYS}
    shard = record["shard"] and Shard(*map(int, record["shard"]))
    return record | {
        "run": str(record["run"]),
        "planned": int(record["planned"]),
        "shard": shard,
        "device": device,
    }


def read(path: str) -> Journal:
    headers, results = [], []
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(iter(partial(file.readline, _MAX_LINE), b""), 1):
                try:
                    record = json.loads(line) if line.strip() else {}
                    if "status" in record:
                        results.append(_result(record))
                    elif "format" in record:
                        headers.append(_header(record, Location(path, number)))
                except (ValueError, KeyError, TypeError, RecursionError):
                    if headers and not file.peek(1) and not line.endswith(b"\n"):
                        break  # The run was killed, or the disk filled, within this line.
                    raise SetupError("not a line of vkrunner's results", Location(path, number)) from None
    except OSError as error:
        raise SetupError(f"{path}: {error.strerror}") from None
    return Journal(headers, results)


def is_journal(path: str) -> bool:
    """Whether a file is vkrunner's results, or is empty, as after a run that was killed at once."""
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        line = file.readline(1 << 20)
        return not line or (isinstance(record := json.loads(line), dict) and "vkrunner" in record)
    return False


def write(path: str, run: Journal) -> None:
    replace_file(path, [*map(line_of, run.headers), *map(line_of, run.results)])


class Writer:
    """Unbuffered, so that a line outlives this process from the moment it is added."""

    def __init__(self, path: str, earlier: Journal) -> None:
        """The file starts with `earlier`, which may be what it held before, and so must never be lost."""
        self._path = path
        with writing(path):
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            self._descriptor = self._open()
            if not os.path.isfile(path):  # such as a pipe
                self.add(*earlier.headers, *earlier.results)
            elif earlier.headers:
                write(path, earlier)
                os.close(self._descriptor)
                self._descriptor = self._open()
            else:
                os.ftruncate(self._descriptor, 0)

    def _open(self) -> int:
        descriptor = os.open(self._path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o666)
        if os.path.isfile(self._path):
            lock(descriptor, self._path)
        return descriptor

    def add(self, *items: Header | Result) -> None:
        with writing(self._path):
            write_all(self._descriptor, "".join(map(line_of, items)).encode())
