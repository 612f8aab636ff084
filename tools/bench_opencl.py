"""Time the OpenCL C compiler: a kernel of 50 lines, and sources of growing size.

    python tools/bench_opencl.py [FILE.cl...]

The files, if any, are timed as further rows. Times are CPU times in a warm process, the best of several runs,
from text to binary with nothing cached but the builtin library's parse.
"""

import argparse
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from spvasm import opencl

SAMPLE = Path(__file__).resolve().parent.parent / "tests" / "spvasm" / "opencl" / "sample.cl"
_HEAD = "kernel void k(global uint* out) {\nuint x = *out;\n"


def statements(lines: int) -> str:
    return _HEAD + "".join(f"if (x & {n}) out[{n}] += x = x * {n} + (x >> 3);\n" for n in range(lines)) + "}"


def macros(lines: int) -> str:
    definitions = "#define ROTATE(v, n) rotate(v, (uint)n)\n#define ROUND(n) x += ROTATE(x, n) ^ out[n];\n"
    return definitions + _HEAD + "".join(f"ROUND({n})\n" for n in range(lines)) + "*out = x; }"


def functions(lines: int) -> str:
    helpers = "".join(f"void f{n}(global uint* p, uint x) {{ p[{n}] ^= x; }}\n" for n in range(lines // 2))
    return helpers + _HEAD + "".join(f"f{n}(out, x);\n" for n in range(lines // 2)) + "}"


def kernels(lines: int) -> str:
    return "".join(
        f"kernel void k{n}(global uint* p) {{ p[get_global_id(0)] = {n}; }}\n" for n in range(lines)
    )


def report(name: str, source: str) -> None:
    lines = source.count("\n")
    runs = max(2, min(50, 10_000 // (lines + 1)))
    # timeit would turn the collector off, and users run with it on.
    times = timeit.repeat(
        lambda: opencl.compile(source), "import gc; gc.enable()", time.process_time, runs, 1
    )
    print(
        f"{name:<14}{lines:>8}{min(times) * 1e3:>12.2f}{min(times) * 1e6 / max(lines, 1):>14.1f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    print(f"{'source':<14}{'lines':>8}{'ms':>12}{'µs a line':>14}")
    for path in (SAMPLE, *files):
        report(path.name, path.read_text("utf-8-sig"))
    makers: list[Callable[[int], str]] = [statements, macros, functions, kernels]
    for make in makers:
        for lines in (200, 2_000, 20_000):
            report(make.__name__, make(lines))


if __name__ == "__main__":
    main()
