"""Runs many generated cases through `vkrunner run`, and checks that no result is lost or doubled.

    python tools/stress_runner.py --cases 2000 --kill 1     # kill a worker; at most one case may crash
    python tools/stress_runner.py --cases 20000             # time and memory, for each tenth of the run

Further options go to `vkrunner run`.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tools.bench_amber import write_case
from tools.measuring import VKRUNNER
from vkrunner.reports import journal


def generate(folder: Path, count: int) -> set[str]:
    """Each case has a module of its own, so that no cache of ours or of the driver's hides a leak."""
    names = [f"group{number // 500}.part{number // 50 % 10}.case{number}" for number in range(count)]
    for number, name in enumerate(names):
        stem = folder / name.replace(".", "/")
        stem.parent.mkdir(parents=True, exist_ok=True)
        script, _ = write_case(stem, 1, number + 1)
        script.unlink()
    return set(names)


# Fields of /proc/PID/stat, counted from after the program's name. The ticks are the user and system time of
# the process, and then those of its ended children.
_PARENT, _TICKS, _RESIDENT_PAGES = 1, slice(11, 15), 21


class Usage(NamedTuple):
    mebibytes: float
    own_seconds: float  # of CPU
    all_seconds: float  # with the children that have ended


def usage_by_process(supervisor: int) -> dict[int, Usage]:
    """What the supervisor and each of its workers have used so far, by process id."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            pid, fields = int(path.parent.name), path.read_text().rpartition(")")[2].split()
            if supervisor in (pid, int(fields[_PARENT])):
                seconds = [int(ticks) / os.sysconf("SC_CLK_TCK") for ticks in fields[_TICKS]]
                resident = int(fields[_RESIDENT_PAGES]) * os.sysconf("SC_PAGE_SIZE")
                found[pid] = Usage(resident / 2**20, sum(seconds[:2]), sum(seconds))
    return found


def watch(process: subprocess.Popen[bytes], results: Path, count: int, kills: int) -> None:
    """Print a row at each tenth of the run, and kill a worker at each of the first `kills`."""
    start, tenth = time.monotonic(), 1
    done = -1  # the first line is no result
    print("results   wall s    CPU s  supervisor: CPU s     MiB  workers: MiB", flush=True)
    with results.open("rb") as lines:
        while process.poll() is None and tenth < 10:
            time.sleep(0.02)
            done += lines.read().count(b"\n")
            if done * 10 < count * tenth:
                continue
            workers = usage_by_process(process.pid)
            seconds = sum(usage.all_seconds for usage in workers.values())
            own = workers.pop(process.pid)
            row = f"{done:7} {time.monotonic() - start:8.1f} {seconds:8.1f} {own.own_seconds:18.2f}"
            print(
                row,
                f"{own.mebibytes:7.1f} ",
                *(f"{each.mebibytes:.0f}" for each in workers.values()),
                flush=True,
            )
            if tenth <= kills and workers:
                os.kill(min(workers), signal.SIGSEGV)
            tenth += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--kill", type=int, default=0, choices=range(10), metavar="N", help="workers to kill")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the cases and the reports there")
    options, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        names = generate(folder / "cases", options.cases)
        results = folder / "results.jsonl"
        results.write_text("")
        command = [*VKRUNNER, "run", str(folder / "cases"), "-q", "--retries", "0"]
        command += ["--results", str(results), "--output", str(folder / "out"), *passed_on]
        with subprocess.Popen(command) as process:
            watch(process, results, options.cases, options.kill)
        records = journal.read(str(results)).results
    reported = {each.name for each in records}
    lost, doubled = names - reported, len(records) - len(reported)
    others = Counter(str(each.status) for each in records if each.status != "Pass")
    print(f"{len(lost)} lost, {doubled} doubled, not passed: {dict(others)}")
    crashes = others.pop("Crash", 0)  # each killed worker may take one case with it
    return 1 if lost or doubled or others or crashes > options.kill else 0


if __name__ == "__main__":
    sys.exit(main())
