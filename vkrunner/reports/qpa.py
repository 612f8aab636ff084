"""What a dEQP test program prints, and its `.qpa` log."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import TextIO

from vkrunner.constants import VERSION
from vkrunner.files import write_all, writing
from vkrunner.model.outcome import Status
from vkrunner.model.settings import DeviceInfo
from vkrunner.reports.markup import element, text
from vkrunner.runner.result import Result

_CODES = {Status.ERROR: "InternalError"}
_SIGNATURE = b"#sessionInfo releaseName vkrunner"


def device_facts(topic: str, device: DeviceInfo) -> list[str] | None:
    """The lines of the case `info.TOPIC`, which dEQP's tools run to learn what they are testing."""
    return {
        "renderer": [device.name],
        "vendor": [device.driver],
        "version": [f"Vulkan {device.api_version} {device.driver_info}".strip()],
        "extensions": sorted(device.extensions),
        "device_extensions": sorted(device.extensions),
        "device": [
            f"deviceName: {device.name}",
            f"apiVersion: {device.api_version}",
            f"driverInfo: {device.driver} {device.driver_info}",
        ],
    }.get(topic)


def _xml(lines: Iterable[str]) -> str:
    """Escape any `#` that looks like one of the log's marks, which readers find before they parse XML."""
    marked = "\n".join(lines).replace("#begin", "&#35;begin").replace("#end", "&#35;end")
    return marked.replace("\n#", "\n&#35;")


def is_our_log(path: str) -> bool:
    with writing(path), open(path, "rb") as file:
        return file.read(len(_SIGNATURE)) in (_SIGNATURE, b"")


class Log:
    """Each line on `stream` is flushed at once, because dEQP's tools time a case by these lines."""

    def __init__(self, path: str, stream: TextIO, device: DeviceInfo) -> None:
        self.counts: Counter[Status] = Counter()
        self._path, self._stream = path, stream
        with writing(path):
            self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        about = {
            "releaseName": f"vkrunner-{VERSION}",
            "releaseId": "0x00000000",
            "targetName": '"Default"',
            "deviceName": f'"{device.name}"',
        }
        self._write(
            "".join(f"#sessionInfo {key} {value}\n" for key, value in about.items()) + "#beginSession\n"
        )
        self._print(f"Writing test log into {path}\nvkrunner {VERSION} starting..")

    def _write(self, data: str) -> None:
        with writing(self._path):
            write_all(self._descriptor, data.encode(errors="replace"))

    def _print(self, lines: str) -> None:
        print(lines, file=self._stream, flush=True)

    def begin(self, name: str) -> None:
        self._write(f"\n#beginTestCaseResult {name}\n")
        self._print(f"\nTest case '{name}'..")

    def end(self, result: Result, facts: Iterable[str] = ()) -> None:
        self.counts[result.status] += 1
        code = _CODES.get(result.status, result.status.value)
        summary = " ".join(result.message.partition("\n")[0].split()) or code
        microseconds = str(round(result.seconds * 1e6))
        texts = (*facts, result.explanation, result.printed_text, result.log)
        content = [
            *(element("Text", text(each)) for each in texts if each),
            element(
                "Number", microseconds, Name="TestDuration", Description="Duration", Tag="Time", Unit="us"
            ),
            element("Result", text(summary), StatusCode=code),
        ]
        attributes = {"Version": "0.3.4", "CasePath": result.name, "CaseType": "SelfValidate"}
        case = element("TestCaseResult", "\n".join(["", *content, ""]), **attributes)
        self._write(_xml(['<?xml version="1.0" encoding="UTF-8"?>', case]) + "\n\n#endTestCaseResult\n")
        # deqp-runner takes these words, anywhere in a line, for the start of another case.
        summary = summary.replace("Test case '", "test case '")
        self._print(f"  {code} ({summary})")

    def close(self) -> None:
        self._write("\n#endSession\n")
        os.close(self._descriptor)
        total = self.counts.total()
        passed, unsupported = self.counts[Status.PASS], self.counts[Status.NOT_SUPPORTED]
        rows = {"Passed": passed, "Failed": total - passed - unsupported, "Not supported": unsupported}
        self._print("\nDONE!\n\nTest run totals:")
        for title, count in (rows | {"Warnings": 0, "Waived": 0}).items():
            self._print(f"  {title + ':':15}{count}/{total} ({count / max(total, 1):.1%})")
