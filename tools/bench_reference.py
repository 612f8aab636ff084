"""Time the reference beside Oclgrind: whole commands, with the checks for races and unset values on in both.

    python tools/bench_reference.py [--scale FRACTION] [--repeats N] [--only NAME...] [--no-oclgrind]

Needs `oclgrind-kernel` (Debian: oclgrind). Prints a Markdown table of medians: wall time, CPU time, and the
largest resident set of any one process. vkrunner also holds every result against NumPy's. Oclgrind is not
asked to print its results, so that it is timed on the simulation alone.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tools.measuring import VKRUNNER, measure, median
from vkrunner.data.values import Array

BLOCK = 64
# Every kernel has these parameters. `in` holds 0, 1, 2 and so on, and is as long as `out`.
SIGNATURE = "kernel void run(global uint* out, global const uint* in, uint n)"
HASH = """{
  uint id = get_global_id(0), x = in[id];
  for (uint round = 0; round < n; round++) {
    x = (x ^ x >> 15) * 0x2c1b3c6du;
    x = (x ^ x >> 12) + round;
  }
  out[id] = x;
}"""
MATRIX_PRODUCT = """{
  uint id = get_global_id(0), row = id / n, column = id % n, sum = 0;
  for (uint k = 0; k < n; k++) sum += in[row * n + k] * in[k * n + column];
  out[id] = sum;
}"""
SCAN = """{
  local uint sums[64];
  uint id = get_global_id(0), own = get_local_id(0);
  sums[own] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stretch = 1; stretch < n; stretch *= 2) {
    uint before = own >= stretch ? sums[own - stretch] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[own] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[id] = sums[own];
}"""
CASE = """shaders: {{main: {{opencl: {{file: kernel.cl}}}}}}
buffers:
  out: {{type: u32, count: {count}}}
  in: {{type: u32, count: {count}, init: i}}
steps:
  - dispatch: {{groups: [{groups}], block: [{block}], args: [out, in, {n}]}}
  - expect: {{of: out, equals: {{file: expected.npy}}}}
"""
SIMULATION = """kernel.cl
run
{count} 1 1
{block} 1 1
<size={size} uint noinit>
<size={size} uint range=0:1:{last}>
<size=4 uint> {n}
"""


class Work(NamedTuple):
    title: str
    body: str
    n: int
    expected: Array  # one value for each invocation


def whole_blocks(count: float) -> int:
    return max(round(count / BLOCK), 1) * BLOCK


def hashing(title: str, count: int, rounds: int) -> Work:
    x = np.arange(count, dtype=np.uint32)
    for round in range(rounds):
        x = (x ^ x >> 15) * np.uint32(0x2C1B3C6D)
        x = (x ^ x >> 12) + np.uint32(round)
    return Work(f"{title}: {count:,} times {rounds:,} rounds", HASH, rounds, x)


def matrix_product(scale: float) -> Work:
    side = max(round(192 * scale ** (1 / 3) / 8), 1) * 8
    matrix = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    return Work(f"matrix product: {side} by {side}", MATRIX_PRODUCT, side, (matrix @ matrix).ravel())


def scan(scale: float) -> Work:
    count = whole_blocks(scale * (1 << 19))
    sums = np.arange(count, dtype=np.uint32).reshape(-1, BLOCK).cumsum(axis=1, dtype=np.uint32)
    return Work(f"scan in local memory: {count:,} values", SCAN, BLOCK, sums.ravel())


# Each takes the fraction of its full size.
WORKS: dict[str, Callable[[float], Work]] = {
    "hash": lambda scale: hashing("hash loop", whole_blocks(scale * (1 << 15)), 256),
    "matrix": matrix_product,
    "scan": scan,
    "serial": lambda scale: hashing("one invocation", 1, max(round(scale * 100_000), 1)),
    "memory": lambda scale: hashing("many invocations", whole_blocks(scale * (1 << 20)), 4),
}


def write_files(work: Work, folder: Path) -> None:
    count = len(work.expected)
    block = min(count, BLOCK)
    (folder / "kernel.cl").write_text(f"{SIGNATURE} {work.body}\n")
    np.save(folder / "expected.npy", work.expected)
    (folder / "case.yaml").write_text(CASE.format(count=count, groups=count // block, block=block, n=work.n))
    simulation = SIMULATION.format(count=count, block=block, size=4 * count, last=count - 1, n=work.n)
    (folder / "case.sim").write_text(simulation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, metavar="FRACTION", help="of the full sizes")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--no-oclgrind", action="store_true", help="time vkrunner alone")
    args = parser.parse_args()
    commands = {
        "Oclgrind": ["oclgrind-kernel", "--data-races", "--uninitialized", "case.sim"],
        "vkrunner": [*VKRUNNER, "run", "--driver", "reference", "case.yaml"],
    }
    if args.no_oclgrind:
        del commands["Oclgrind"]
    elif not shutil.which("oclgrind-kernel"):
        parser.error("oclgrind-kernel is not on PATH; install it, or give --no-oclgrind")
    columns = ["work", *commands, *([] if args.no_oclgrind else ["times faster"])]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for name in args.only:
        work = WORKS[name](args.scale)
        with tempfile.TemporaryDirectory() as folder:
            write_files(work, Path(folder))
            # Oclgrind exits with 0 even when it finds a fault, and says so on standard error.
            run = partial(measure, folder=Path(folder), allows_stderr=False)
            # The commands take turns, so that a busy moment slows both.
            rounds = [list(map(run, commands.values())) for _ in range(args.repeats)]
        costs = [median(of_one_command) for of_one_command in zip(*rounds, strict=True)]
        ratio = [] if args.no_oclgrind else [f"{costs[0].seconds / costs[1].seconds:.1f}"]
        print(f"| {' | '.join([work.title, *map(str, costs), *ratio])} |", flush=True)


if __name__ == "__main__":
    main()
