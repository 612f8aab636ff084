"""Time `vkrunner run --watch` from a save to its verdict, beside the case's own time in the worker."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

from tools.bench_amber import write_case
from tools.measuring import VKRUNNER
from vkrunner.reports import journal


def read_until(stream: IO[str], start: str) -> None:
    if not any(line.startswith(start) for line in stream):
        raise SystemExit(f"the command ended before it printed '{start}'")


def worker_seconds(folder: Path, driver: str) -> float:
    """What a warm worker takes for such a case, which is mostly the driver's compiler."""
    results = folder / "results.jsonl"
    command = [*VKRUNNER, "run", "--driver", driver, "-j1", "--results", str(results)]
    subprocess.run([*command, str(folder), "--case", "case?.yaml"], stdout=subprocess.DEVNULL, check=True)
    return statistics.median(result.seconds for result in journal.read(str(results)).results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--cases", type=int, default=100, help="how many are watched")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, delays = Path(scratch), []
        for number in range(args.cases):
            write_case(folder / f"case{number}", 16, number + 1)
        command = [*VKRUNNER, "run", scratch, "--watch", "--driver", args.driver]
        with subprocess.Popen([*command, "--case", "*.yaml"], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            for addend in range(10_000, 10_030):
                read_until(process.stdout, "Watching")
                time.sleep(0.05)
                write_case(folder / "case0", 16, addend)
                saved = time.perf_counter()
                read_until(process.stdout, "Pass")
                delays.append(time.perf_counter() - saved)
            process.terminate()
        total, in_worker = statistics.median(delays), worker_seconds(folder, args.driver)
    print(
        f"save to verdict: {total * 1000:.1f} ms; a warm worker takes {in_worker * 1000:.1f} ms for the case"
    )


if __name__ == "__main__":
    main()
