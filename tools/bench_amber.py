"""Time vkrunner beside a release build of Amber: same driver, two cores each, modules validated."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from vkrunner.backends.vulkan.drivers import find_driver

CORES = 2
SHADER = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize {width} 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %Block BufferBlock
OpMemberDecorate %Block 0 Offset 0
OpDecorate %src DescriptorSet 0
OpDecorate %src Binding 0
OpDecorate %dst DescriptorSet 0
OpDecorate %dst Binding 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%words = OpTypeRuntimeArray %uint
%Block = OpTypeStruct %words
%to_block = OpTypePointer Uniform %Block
%to_word = OpTypePointer Uniform %uint
%to_id = OpTypePointer Input %uvec3
%zero = OpConstant %uint 0
%addend = OpConstant %uint {addend}
%row = OpConstant %uint 4096
%id = OpVariable %to_id Input
%src = OpVariable %to_block Uniform
%dst = OpVariable %to_block Uniform
%main = OpFunction %void None %action
%start = OpLabel
%place = OpLoad %uvec3 %id
%x = OpCompositeExtract %uint %place 0
%y = OpCompositeExtract %uint %place 1
%above = OpIMul %uint %y %row
%index = OpIAdd %uint %above %x
%from = OpAccessChain %to_word %src %zero %index
%to = OpAccessChain %to_word %dst %zero %index
%value = OpLoad %uint %from
%sum = OpIAdd %uint %value %addend
OpStore %to %sum
OpReturn
OpFunctionEnd
"""
AMBER = """\
#!amber
SHADER compute add SPIRV-ASM
{shader}END
BUFFER src DATA_TYPE uint32 SIZE {count} SERIES_FROM 0 INC_BY 1
BUFFER dst DATA_TYPE uint32 SIZE {count} FILL 0
PIPELINE compute p
  ATTACH add
  BIND BUFFER src AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER dst AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN p {groups} {rows} 1
{expectation}
"""
YAML = """\
shaders:
  add:
    spirv: |
{shader}
buffers:
  src: {{type: u32, count: {count}, init: i}}
  dst: {{type: u32, count: {count}}}
steps:
  - dispatch: {{groups: [{groups}, {rows}], bind: {{0: src, 1: dst}}}}
  - expect: {{of: dst, equals: i + {addend}}}
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the largest resident set of any one process


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def write_case(stem: Path, count: int, addend: int) -> tuple[Path, Path]:
    """The same case as AmberScript and as YAML: `dst` = `src` + `addend`."""
    width, rows = min(count, 64), max(count // 4096, 1)
    shader = SHADER.format(width=width, addend=addend)
    shape = {"count": count, "groups": count // rows // width, "rows": rows}
    if addend:
        expectation = "EXPECT dst IDX 0 EQ " + " ".join(str(i + addend) for i in range(count))
    else:
        expectation = "EXPECT dst EQ_BUFFER src"
    amber, yaml = stem.with_suffix(".amber"), stem.with_suffix(".yaml")
    amber.write_text(AMBER.format(shader=shader, expectation=expectation, **shape))
    indented = "".join(f"      {line}\n" for line in shader.splitlines())
    yaml.write_text(YAML.format(shader=indented, addend=addend, **shape))
    return amber, yaml


LARGE_SCRIPT = """\
#!amber
SHADER compute copy GLSL
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer A {{ uint a[]; }};
layout(binding = 1) buffer B {{ uint b[]; }};
void main() {{ uint n = gl_GlobalInvocationID.y * 65536 + gl_GlobalInvocationID.x; b[n] = a[n]; }}
END
BUFFER a DATA_TYPE {element} SIZE 16777216 {first_data}
BUFFER b DATA_TYPE {element} SIZE 16777216 FILL 0
PIPELINE compute copying
  ATTACH copy
  BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN copying 512 256 1
EXPECT b {check}
"""
LARGE_VARIANTS = {
    "a series of floats, by RMSE": ("float", "SERIES_FROM 0.5 INC_BY 0.25", "RMSE_BUFFER a TOLERANCE 0.1"),
    "a series of integers, compared whole": ("int32", "SERIES_FROM -5 INC_BY 3", "EQ_BUFFER a"),
    "filled, with one value checked": ("uint32", "FILL 7", "IDX 400 EQ 7"),
}


class Bench:
    def __init__(self, amber: Path, icd: str, scratch: Path, repeats: int) -> None:
        self._amber, self._icd, self.scratch, self._repeats = amber, icd, scratch, repeats
        self._environment = os.environ | {
            "VK_DRIVER_FILES": icd,
            "VK_ICD_FILENAMES": icd,
            "MESA_SHADER_CACHE_DIR": str(scratch / "cache"),
        }
        self.cache(False)

    def cache(self, on: bool) -> None:
        self._environment["MESA_SHADER_CACHE_DISABLE"] = "false" if on else "true"
        self._environment["__GL_SHADER_DISK_CACHE"] = str(int(on))

    def _process(self, command: Sequence[str | Path]) -> tuple[int, float]:
        """Run a command, and return its wait status and its peak memory in megabytes."""
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, env=self._environment, stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        return status, usage.ru_maxrss / 1024

    def _run_in_parallel(self, commands: Iterable[Sequence[str | Path]]) -> Cost:
        start = time.perf_counter()
        with ThreadPoolExecutor(CORES) as pool:
            statuses, sizes = zip(*pool.map(self._process, commands), strict=True)
        if any(statuses):
            raise SystemExit("a timed run did not pass, so its time means nothing")
        return Cost(time.perf_counter() - start, max(sizes))

    def _amber_command(self, paths: Sequence[Path]) -> list[str | Path]:
        # -d leaves out the validation layer; the modules are still validated.
        return [self._amber, "-d", "-q", "-v", "1.1", *paths]

    def amber(self, paths: Sequence[Path], batches: int) -> Callable[[], Cost]:
        return lambda: self._run_in_parallel(self._amber_command(paths[n::batches]) for n in range(batches))

    def _our_command(self, paths: Sequence[Path]) -> list[str | Path]:
        return [sys.executable, "-m", "vkrunner", "run", "--driver", self._icd, "-j", str(CORES), *paths]

    def ours(self, paths: Sequence[Path]) -> Callable[[], Cost]:
        return lambda: self._run_in_parallel([self._our_command(paths)])

    def passed_by_both(self, paths: Sequence[Path]) -> list[Path]:
        results = self.scratch / "results.jsonl"
        self._process([*self._our_command(paths), "--no-diagnosis", "--results", results])
        records = map(json.loads, results.read_text().splitlines())
        ours = sorted(Path(record["path"]).resolve() for record in records if record.get("status") == "Pass")
        with ThreadPoolExecutor(CORES) as pool:
            runs = pool.map(self._process, (["timeout", "20", *self._amber_command([p])] for p in ours))
            return [path for path, (status, _) in zip(ours, runs, strict=True) if not status]

    def compare(
        self, work: str, theirs: Callable[[], Cost], ours: Callable[[], Cost], warm: bool = False
    ) -> None:
        """Print a row of medians. The two take turns, so that a busy moment slows both."""
        if warm:
            theirs()
            ours()
        pairs = [(theirs(), ours()) for _ in range(self._repeats)]
        amber, we = median_cost([pair[0] for pair in pairs]), median_cost([pair[1] for pair in pairs])
        cells = [f"{cost.seconds:.3f} s, {cost.megabytes:.0f} MB" for cost in (amber, we)]
        print(f"| {work} | {' | '.join(cells)} | {amber.seconds / we.seconds:.2f} |", flush=True)


def scripts(bench: Bench, paths: list[Path], sample: int | None, seed: int) -> None:
    bench.cache(True)
    if sample:
        paths = random.Random(seed).sample(sorted(paths), min(sample, len(paths)))
    chosen = bench.passed_by_both(paths)
    for warm in (False, True):
        bench.cache(warm)
        work = f"{len(chosen)} scripts in two batches, shader cache {'warm' if warm else 'off'}"
        bench.compare(work, bench.amber(chosen, CORES), bench.ours(chosen), warm)
    bench.cache(False)


def tiny(bench: Bench) -> None:
    ambers, yamls = zip(*(write_case(bench.scratch / f"tiny{n}", 16, n + 1) for n in range(300)), strict=True)
    bench.compare("300 tiny cases, Amber a process each", bench.amber(ambers, 300), bench.ours(ambers))
    bench.compare("300 tiny cases, Amber in two batches", bench.amber(ambers, CORES), bench.ours(ambers))
    bench.compare("the same, ours as YAML", bench.amber(ambers, CORES), bench.ours(yamls))
    bench.compare("one tiny case", bench.amber(ambers[:1], 1), bench.ours(ambers[:1]), warm=True)
    bench.compare("the same, ours as YAML", bench.amber(ambers[:1], 1), bench.ours(yamls[:1]), warm=True)


def large(bench: Bench) -> None:
    amber, yaml = write_case(bench.scratch / "large", 16 << 20, 0)
    bench.compare("two 64 MiB buffers", bench.amber([amber], 1), bench.ours([amber]))
    bench.compare("the same, ours as YAML", bench.amber([amber], 1), bench.ours([yaml]))
    for work, (element, first_data, check) in LARGE_VARIANTS.items():
        script = bench.scratch / "variant.amber"
        script.write_text(LARGE_SCRIPT.format(element=element, first_data=first_data, check=check))
        bench.compare(f"the same size, {work}", bench.amber([script], 1), bench.ours([script]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("amber", type=Path, help="Amber's program")
    parser.add_argument("scripts", type=Path, nargs="*", help="scripts to time; those that both pass count")
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--repeats", type=int, default=3, help="the median of this many runs is shown")
    parser.add_argument("--sample", type=int, metavar="N", help="try only N of the scripts, picked at random")
    parser.add_argument("--seed", type=int, default=0, help="decides that sample")
    parser.add_argument("--only", choices=("scripts", "tiny", "large"))
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    print("| work | Amber | vkrunner | times faster |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.amber.resolve(), find_driver(args.driver), Path(scratch), args.repeats)
        if args.scripts and args.only in (None, "scripts"):
            scripts(bench, args.scripts, args.sample, args.seed)
        for work in (tiny, large):
            if args.only in (None, work.__name__):
                work(bench)


if __name__ == "__main__":
    main()
