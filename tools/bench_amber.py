"""Time vkrunner beside a release build of Amber: same driver, two cores each, modules validated."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

from tools.measuring import VKRUNNER, Cost, measure, median
from vkrunner.backends.vulkan.drivers import find_driver

CORES = 2
_MORE_FOR_SHORT_RUNS = 5
_IMPORT_NUMPY = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", "import numpy, os; os._exit(0)"]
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


Command = list[str]


def use_shader_cache(on: bool) -> None:
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "false" if on else "true"
    os.environ["__GL_SHADER_DISK_CACHE"] = str(int(on))


def run_in_parallel(commands: Sequence[Command]) -> Cost:
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        costs = list(pool.map(measure, commands))
    seconds = time.perf_counter() - start
    return Cost(seconds, sum(cost.cpu_seconds for cost in costs), max(cost.megabytes for cost in costs))


def passes(command: Command) -> bool:
    return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode == 0


class Bench:
    def __init__(self, amber: Path, icd: str, scratch: Path, repeats: int) -> None:
        self._amber, self._icd, self.scratch, self._repeats = amber, icd, scratch, repeats
        os.environ.update(VK_DRIVER_FILES=icd, VK_ICD_FILENAMES=icd)
        os.environ["MESA_SHADER_CACHE_DIR"] = str(scratch / "cache")
        use_shader_cache(False)

    def amber(self, paths: Sequence[Path], batches: int = 1) -> list[Command]:
        # -d leaves out the validation layer; the modules are still validated.
        program = [str(self._amber), "-d", "-q", "-v", "1.1"]
        return [[*program, *map(str, paths[first::batches])] for first in range(batches)]

    def ours(self, paths: Sequence[Path]) -> Command:
        return [*VKRUNNER, "run", *map(str, paths), "--driver", self._icd, "-j", str(CORES)]

    def passed_by_both(self, paths: Sequence[Path]) -> list[Path]:
        results = self.scratch / "results.jsonl"
        passes([*self.ours(paths), "--no-diagnosis", "--results", str(results)])
        records = map(json.loads, results.read_text().splitlines())
        ours = sorted(Path(record["path"]).resolve() for record in records if record.get("status") == "Pass")
        commands = [["timeout", "20", *command] for command in self.amber(ours, len(ours))]
        with ThreadPoolExecutor(CORES) as pool:
            return list(compress(ours, pool.map(passes, commands)))

    def compare(self, work: str, theirs: list[Command], ours: Command, is_short: bool = False) -> None:
        """Print a row of medians. The two take turns, so that a busy moment slows both."""
        repeats = self._repeats * (_MORE_FOR_SHORT_RUNS if is_short else 1)
        pairs = [(run_in_parallel(theirs), measure(ours)) for _ in range(repeats)]
        amber, we = (median(costs) for costs in zip(*pairs, strict=True))
        cells = [f"{cost.seconds:.3f} s, {cost.megabytes:.0f} MB" for cost in (amber, we)]
        print(f"| {work} | {' | '.join(cells)} | {amber.seconds / we.seconds:.2f} |", flush=True)

    def compare_cold_and_warm(self, work: str, paths: Sequence[Path]) -> None:
        """The difference between the two rows is the time of the driver's compiler."""
        theirs, ours = self.amber(paths, CORES), self.ours(paths)
        self.compare(f"{work}, Amber in two batches", theirs, ours)
        use_shader_cache(True)
        run_in_parallel(theirs)
        measure(ours)
        self.compare("the same, shader cache warm", theirs, ours)
        use_shader_cache(False)


def scripts(bench: Bench, paths: list[Path], sample: int | None, seed: int) -> None:
    if sample:
        paths = random.Random(seed).sample(sorted(paths), min(sample, len(paths)))
    chosen = bench.passed_by_both(paths)
    bench.compare_cold_and_warm(f"{len(chosen)} scripts", chosen)


def tiny(bench: Bench) -> None:
    ambers, yamls = zip(*(write_case(bench.scratch / f"tiny{n}", 16, n + 1) for n in range(300)), strict=True)
    bench.compare("300 tiny cases, Amber a process each", bench.amber(ambers, 300), bench.ours(ambers))
    bench.compare_cold_and_warm("300 tiny cases", ambers)
    bench.compare("300 tiny cases, ours as YAML", bench.amber(ambers, CORES), bench.ours(yamls))
    one = bench.amber(ambers[:1])
    bench.compare("one tiny case", one, bench.ours(ambers[:1]), is_short=True)
    bench.compare("the same, ours as YAML", one, bench.ours(yamls[:1]), is_short=True)
    bench.compare("the same, against only importing NumPy", one, _IMPORT_NUMPY, is_short=True)


def large(bench: Bench) -> None:
    amber, yaml = write_case(bench.scratch / "large", 16 << 20, 0)
    bench.compare("two 64 MiB buffers", bench.amber([amber]), bench.ours([amber]))
    bench.compare("the same, ours as YAML", bench.amber([amber]), bench.ours([yaml]))
    for work, (element, first_data, check) in LARGE_VARIANTS.items():
        script = bench.scratch / "variant.amber"
        script.write_text(LARGE_SCRIPT.format(element=element, first_data=first_data, check=check))
        bench.compare(f"the same size, {work}", bench.amber([script]), bench.ours([script]))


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
