"""`index.html`: one file that holds its data, and builds only the rows that are on show."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vkrunner.reports.comparison import Comparison
from vkrunner.reports.journal import Journal
from vkrunner.runner.file_names import DETAILS, DRIVER_LOG, REPEAT_SCRIPT
from vkrunner.runner.result import Result, Tally

# The page must still open when a broken driver fails every case, so it holds only this much evidence.
# It links to the rest.
_PAGE_BYTES = 32 << 20
_FILE_BYTES = 4 << 20
_LOG_CHARACTERS = 20_000
_MARKER = "/*data*/"


class _Evidence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._room = _PAGE_BYTES

    def _read(self, path: Path) -> bytes:
        try:
            if (size := path.stat().st_size) > min(self._room, _FILE_BYTES):
                return b""
            self._room -= size
            return path.read_bytes()
        except OSError:
            return b""

    def printed(self, result: Result) -> str:
        text = result.printed_text
        most = min(_LOG_CHARACTERS, max(self._room, 0))
        self._room -= min(len(text), most)
        return text if len(text) <= most else f"{text[:most]}\n[results.jsonl has the rest]"

    def of(self, result: Result) -> dict[str, Any]:
        place = self._folder / result.evidence
        if self._room < 4096 or not place.is_dir():
            return {"folder": result.evidence}
        try:
            details: dict[str, Any] = json.loads(self._read(place / DETAILS))
        except ValueError:  # The case did not load, or the file is too large.
            details = {}
        files = sorted(path.name for path in place.iterdir() if path.name != DETAILS)
        for mismatch in details.get("mismatches", ()):
            pictures = mismatch["pictures"]
            for role, name in pictures.items():
                data = self._read(place / name) if name in files else b""
                inline = f"data:image/png;base64,{base64.b64encode(data).decode()}"
                pictures[role] = inline if data else f"{result.evidence}/{name}"
        log = self._read(place / DRIVER_LOG).decode(errors="replace")[-_LOG_CHARACTERS:]
        command = f"{result.evidence}/{REPEAT_SCRIPT}" if REPEAT_SCRIPT in files else ""
        return details | {"folder": result.evidence, "files": files, "log": log, "command": command}


def _json(value: object) -> str:
    """JSON without `<`, so that no text can close the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def page(run: Journal, tally: Tally, comparison: Comparison, folder: Path) -> Iterator[str]:
    before, after = Path(__file__).with_name("page.html").read_text("utf-8").split(_MARKER)
    summary = {
        "ok": tally.ok,
        "shortfall": tally.shortfall,
        "devices": run.devices(),
        "started": min((header["run"][:19] for header in run.headers), default=""),
        "drivers": list(comparison.drivers),
        "comparison": comparison.headline(),
        "disagreements": comparison.rows(),
    }
    yield f"{before}[{_json(summary)}"
    evidence = _Evidence(folder)
    for result in run.results:
        row = [
            result.driver,
            result.name,
            result.label,
            result.ok,
            result.seconds,
            result.message,
            result.diagnosis,
            result.path,
            result.gpu_seconds,
            evidence.of(result) if result.evidence else None,
            evidence.printed(result),
            result.tools if not result.ok else (),
        ]
        yield "," + _json(row)
    yield f"]{after}"
