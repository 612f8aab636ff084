"""Time spvasm's assembler and disassembler beside SPIRV-Tools, in one run.

    python tools/bench_spvasm.py [FILE.spvasm...]

Needs SPIRV-Tools 2026.2 or later, with its shared library. The files, if any, are timed as a further row.
Times are CPU times, the best of several runs.
"""

import argparse
import functools
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spvasm
from tools.assembler_peer import Peer, find_peer
from vkrunner.native import find_program

SAMPLE = Path(__file__).resolve().parent.parent / "tests" / "spvasm" / "sample.spvasm"
FIRST_MODULE = """
import sys, time
text = open(sys.argv[1]).read()
start = time.process_time()
import spvasm
spvasm.assemble(text)
print(time.process_time() - start)
"""
assemble = functools.partial(spvasm.assemble, target_env="spv1.6", on_warning=lambda _: None)


def instructions(text: str) -> int:
    return len(re.findall(r"^[^;\n]*\bOp[A-Z]", text, re.MULTILINE))


def module_of(size: int) -> str:
    """The sample, with its function repeated under new names until it has about `size` instructions."""
    declarations, function = re.split(r"(?=\n +%main = OpFunction)", SAMPLE.read_text("utf-8"))
    own_ids = "|".join(re.findall(r"(%\w+) =", function))
    template = re.sub(rf"({own_ids})\b", r"\1_@", function)
    copies = (template.replace("@", str(copy)) for copy in range(size // instructions(function)))
    return declarations + function + "".join(copies)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_times(works: Sequence[Callable[[Any], object]], inputs: Sequence[Any], rounds: int) -> list[float]:
    """The least CPU time that each work needs for all inputs. They take turns, so a busy moment slows all."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for place, work in enumerate(works):
            start = cpu_seconds()
            for each in inputs:
                work(each)
            best[place] = min(best[place], cpu_seconds() - start)
    return best


def peak_bytes(work: Callable[[Any], object], argument: object) -> int:
    tracemalloc.start()
    work(argument)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def in_process(peer: Peer, label: str, texts: list[str]) -> None:
    binaries = list(map(assemble, texts))
    if binaries != list(map(peer.assemble, texts)):
        sys.exit(f"{label}: the assemblers disagree")
    if list(map(spvasm.disassemble, binaries)) != list(map(peer.disassemble, binaries)):
        sys.exit(f"{label}: the disassemblers disagree")
    count = sum(map(instructions, texts))
    row = f"{label:<24}"
    jobs: list[tuple[Callable[[Any], object], Callable[[Any], object], Sequence[Any]]]
    jobs = [(assemble, peer.assemble, texts), (spvasm.disassemble, peer.disassemble, binaries)]
    for ours, theirs, inputs in jobs:
        our_time, their_time = best_times([ours, theirs], inputs, rounds=3 if count > 200_000 else 9)
        memory = f"{peak_bytes(ours, inputs[0]) / count:4.0f} B" if len(inputs) == 1 else ""
        row += f"{our_time / count * 1e6:6.2f} {their_time / count * 1e6:5.2f} "
        row += f"{our_time / their_time:4.1f}x {memory:6}  "
    print(row.rstrip())


def from_the_shell(scratch: Path) -> None:
    files = [scratch / f"{number}.spvasm" for number in range(200)]
    for file in files:
        file.write_bytes(SAMPLE.read_bytes())
    # Bytecode is cached, as it is after an install.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch)}
    run = functools.partial(subprocess.run, check=True, env=environment, cwd=scratch, capture_output=True)
    spirv_as = find_program("spirv-as") or sys.exit("spirv-as was not found")

    def ours(paths: list[Path]) -> None:
        run([sys.executable, "-m", "spvasm", "as", *paths, "--out-dir", scratch])

    def theirs(paths: list[Path]) -> None:
        for path in paths:
            run([spirv_as, path, "-o", path.with_suffix(".spv")])

    our_time, their_time = best_times([ours, theirs], [files], rounds=5)
    print(f"\n200 files: one spvasm {our_time * 1e3:.0f} ms, a spirv-as for each {their_time * 1e3:.0f} ms")
    first = min(float(run([sys.executable, "-c", FIRST_MODULE, SAMPLE]).stdout) for _ in range(9))
    print(f"import spvasm and a first module: {first * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    peer = find_peer() or sys.exit("libSPIRV-Tools-shared 2026.2 or later was not found")
    print("For each instruction: our microseconds, SPIRV-Tools', their ratio, our peak memory.")
    print(f"{'':<26}{'assembly':<27}disassembly")
    in_process(peer, "small modules", [SAMPLE.read_text("utf-8")] * 200)
    if files:
        in_process(peer, f"{len(files)} given files", [file.read_text("utf-8") for file in files])
    for size in (10_000, 100_000, 1_000_000):
        in_process(peer, f"{size:,} instructions", [module_of(size)])
    with tempfile.TemporaryDirectory() as scratch:
        from_the_shell(Path(scratch))


if __name__ == "__main__":
    main()
