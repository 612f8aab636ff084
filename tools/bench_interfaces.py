"""Time each way of using vkrunner, on small and large inputs."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import vkrunner
from tools.bench_amber import SHADER, write_case
from vkrunner import casefiles
from vkrunner.backends.vulkan.commands import Commands
from vkrunner.backends.vulkan.device import LogicalDevice
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings

PICTURE = """\
shaders:
  paint:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      void main() {{ ivec2 p = ivec2(gl_FragCoord.xy) % 256; color = {color}; }}
images:
  picture: {{format: R8G8B8A8_UNORM, size: [4096, 4096]}}
steps:
  - draw: {{fragment: paint, color: picture}}
  - expect: {{of: picture, equals: "{expected}"}}
"""
DATA = """\
#!amber
BUFFER given DATA_TYPE float DATA
{numbers}
END
BUFFER copied DATA_TYPE float SIZE 1000000 FILL 2
COPY given TO copied
EXPECT copied EQ_BUFFER given
"""
ROOTS = """\
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Roots {{ float roots[]; }};
      void main() {{ roots[gl_GlobalInvocationID.x] = sqrt(roots[gl_GlobalInvocationID.x]) + 1; }}
buffers:
  roots: {{type: f32, count: {count}, init: 1 + random(1)}}
steps:
"""

Row = tuple[str, Callable[[], object]]


def command(*words: str) -> Callable[[], object]:
    return partial(subprocess.run, [sys.executable, "-m", *words], check=True, stdout=subprocess.DEVNULL)


def tiny_cases(folder: str, count: int) -> list[Path]:
    """Write YAML cases that each have a different module, so that none of our caches helps."""
    os.mkdir(folder)
    pairs = [write_case(Path(folder, f"case{n}"), 16, n + 1) for n in range(count)]
    for amber, _ in pairs:
        amber.unlink()
    return [yaml for _, yaml in pairs]


def own_cost(icd: str) -> float:
    """The CPU seconds that our own code spends on a tiny case.

    The time that the driver takes to create the pipeline and to run it is measured and taken off.
    """
    in_driver = 0.0

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            nonlocal in_driver
            start = time.thread_time()
            result = method(*arguments)
            in_driver += time.thread_time() - start
            return result

        return call

    for owner, name in ((LogicalDevice, "create_pipeline"), (Commands, "finish")):
        setattr(owner, name, timed(getattr(owner, name)))
    costs = []
    with closing(Executor(Settings(icd))) as executor:
        for path in tiny_cases("own", 500):
            in_driver, start = 0.0, time.thread_time()
            if executor.run(casefiles.load(path)).status != "Pass":
                raise SystemExit(f"{path} did not pass")
            costs.append(time.thread_time() - start - in_driver)
    return statistics.median(costs)


def suites(icd: str) -> Iterator[Row]:
    tiny_cases("many", 20_000)
    tiny_cases("some", 1000)
    run = ("vkrunner", "run", "--driver", icd)
    yield "`vkrunner list`, 20,000 files", command("vkrunner", "list", "many")
    yield "`vkrunner run -j 1`, 1,000 tiny cases", command(*run, "some", "-j", "1")
    yield "the same under pytest", command("pytest", "--vkrunner", "some", f"--vkrunner-driver={icd}")
    yield "`vkrunner run`, 1,000 tiny cases", command(*run, "some")
    yield "the same with `--output`", command(*run, "some", "--output", "report")
    yield "the same by `vkrunner.run`, warm", partial(vkrunner.run, "some", driver=icd)
    command(*run, "many", "--output", "large-report")()
    yield (
        "every report of 20,000 results, by `merge`",
        command("vkrunner", "merge", "large-report", "-o", "merged"),
    )


def large_cases(icd: str) -> Iterator[Row]:
    run = ("vkrunner", "run", "--driver", icd)
    amber, yaml = write_case(Path("small"), 16, 1)
    yield "`vkrunner convert`, a tiny script", command("vkrunner", "convert", str(amber))
    text, dispatch = yaml.read_text(), next(s for s in yaml.read_text().splitlines(True) if "dispatch" in s)
    Path("long.yaml").write_text(text.replace(dispatch, dispatch * 10_000))
    yield "a case of 10,000 dispatches", command(*run, "long.yaml")
    numbers = "\n".join(map(repr, np.random.default_rng(1).random(1_000_000).tolist()))
    Path("data.amber").write_text(DATA.format(numbers=numbers))
    yield "a `DATA` block of a million floats", command(*run, "data.amber")
    yield "`vkrunner convert` of it", command("vkrunner", "convert", "data.amber")
    for name, color, expected in (
        ("one colour", "vec4(0, 1, 0, 1)", "(0, 1, 0, 1)[c]"),
        ("an expression", "vec4(p / 255.0, 0, 1)", "(x % 256 / 255, y % 256 / 255, 0, 1)[c]"),
    ):
        Path("picture.yaml").write_text(PICTURE.format(color=color, expected=expected))
        yield f"a 4096x4096 image drawn and checked against {name}", command(*run, "picture.yaml")


def authoring(icd: str) -> Iterator[Row]:
    run = ("vkrunner", "run", "--driver", icd)
    for members in (10, 100):
        names = [f"m{number}" for number in range(members)]
        block, code = "".join(f"float {name};" for name in names), "".join(f"{name} *= 2;" for name in names)
        source = f"#version 450\nlayout(binding = 0) buffer Block {{ {block} }};\nvoid main() {{ {code} }}\n"
        Path("block.comp").write_text(source)
        yield f"`vkrunner new`, a block of {members} members", command("vkrunner", "new", "block.comp")
        command("vkrunner", "new", "block.comp", "-o", "block.yaml")()
        yield "`run --bless` of it", command(*run, "block.yaml", "--bless")
    Path("tiny.spvasm").write_text(SHADER.format(width=16, addend=1))
    yield "`spvasm reflect`, a tiny module", command("spvasm", "reflect", "tiny.spvasm")
    for groups, checks in ((1, 1), (1, 20), (1, 200), (1600, 1), (16000, 1)):
        steps = (
            f"  - dispatch: {{groups: {groups}, bind: {{0: roots}}}}\n  - expect: {{of: roots}}\n" * checks
        )
        Path("roots.yaml").write_text(ROOTS.format(count=64 * groups) + steps)
        yield f"`run --bless`, {checks} x {64 * groups:,} floats", command(*run, "roots.yaml", "--bless")
        yield "`run --print` of it", command(*run, "roots.yaml", "--print", "roots")
        yield "`vkrunner show` of it", command("vkrunner", "show", "roots.yaml")
        yield "`vkrunner convert` of it", command("vkrunner", "convert", "roots.yaml")
        yield (
            "the same to VkScript",
            command("vkrunner", "convert", "roots.yaml", "-o", "roots.shader_test"),
        )


def arrays(icd: str) -> Iterator[Row]:
    shader = "; Version: 1.0\n" + SHADER.format(width=64, addend=1)
    for label, groups in (("64 words", (1, 1)), ("two 64 MiB arrays", (64, 4096))):
        words = np.arange(64 * groups[0] * groups[1], dtype=np.uint32)
        bind: dict[int, Any] = {0: words, 1: vkrunner.Output(len(words), np.uint32)}
        yield (
            f"`vkrunner.dispatch`, warm, {label}",
            partial(vkrunner.dispatch, spirv=shader, groups=groups, bind=bind, driver=icd),
        )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    if not work():
        raise SystemExit("a timed run did not pass, so its time means nothing")
    return time.perf_counter() - start


def main() -> None:
    groups = {group.__name__: group for group in (suites, large_cases, authoring, arrays)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--driver", default="lavapipe")
    parser.add_argument("--only", choices=["own_cost", *groups])
    args = parser.parse_args()
    icd = find_driver(args.driver)
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    print("| work | median of 3 |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for group in [group for name, group in groups.items() if args.only in (None, name)]:
            for label, work in group(icd):
                print(f"| {label} | {statistics.median(seconds(work) for _ in range(3)):.3g} s |", flush=True)
        if args.only in (None, "own_cost"):
            print(f"| our own cost for a tiny case in a warm worker | {own_cost(icd) * 1000:.2f} ms |")


if __name__ == "__main__":
    main()
