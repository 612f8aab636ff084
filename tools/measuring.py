"""Runs commands for the benchmarks and the checks, and tells what they cost."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

VKRUNNER = (sys.executable, "-m", "vkrunner")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with that of the processes that it waited for
    megabytes: float  # the largest resident set of any one process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, {self.megabytes:.0f} MB"


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def measure(
    command: Sequence[str], folder: Path | None = None, status: int = 0, allows_stderr: bool = True
) -> Cost:
    """Ends the program unless the command exits with `status`, since its cost then means nothing."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(ending)
        if process.returncode != status or (errors.tell() and not allows_stderr):
            output.seek(0)
            errors.seek(0)
            printed = output.read(2000) + errors.read(2000)
            raise SystemExit(f"{' '.join(command)} exited with {process.returncode}:\n{printed}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
