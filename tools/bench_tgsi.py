"""Time the TGSI translator beside the GLSL compiler, and its modules beside theirs, in one run.

    python tools/bench_tgsi.py [--driver NAME] [FOLDER]

FOLDER holds cases NAME.yaml with a TGSI shader, each beside the same program as GLSL in NAME.comp.
Translation is timed on those, or else on the kernels of tools/tgsi_kernels: the best of several CPU times,
from the text. Run it where libshaderc loads. A kernel's time is the device's own, the best of 15 dispatches.
"""

import argparse
import statistics
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from spvasm import tgsi
from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import Error, Location
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.outcome import Settings, Status
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.planning.compiled import Target
from vkrunner.planning.languages import glsl

KERNELS = [
    Path(__file__).parent / "tgsi_kernels" / f"{name}.yaml" for name in ("matrix_product", "scan", "hash")
]
ROUNDS = 20


def compile_times(path: Path) -> tuple[float, float]:
    """The translator's and the GLSL compiler's. They take turns, so that a busy moment falls on both."""
    shaders = {shader.language: shader for shader in casefiles.load(path).shaders}
    ours, where = shaders["tgsi"], Location(str(path))
    peer = shaders.get("glsl") or Shader("peer", "glsl", path.with_suffix(".comp").read_text("utf-8"), where)
    options = tgsi.Options(local_memory=ours.local_memory, private_memory=ours.private_memory)
    times = []
    for number in range(ROUNDS):
        stage = Stage("compute", replace(peer, source=f"{peer.source!s}\n// {number}"))  # defeats the cache
        pipeline, case = Pipeline((stage,), where), Case(where, {}, ())
        start = time.process_time()
        tgsi.translate(str(ours.source), options)
        middle = time.process_time()
        glsl.compile_stage(stage, pipeline, case, Target())
        times.append((middle - start, time.process_time() - middle))
    return min(first for first, _ in times), min(second for _, second in times)


def report_translation(paths: list[Path]) -> None:
    times = {}
    for path in paths:
        try:
            times[path.stem] = compile_times(path)
        except Error as error:
            print(f"left out {path.stem}: {error.message}")
    ratios = {name: ours / peer for name, (ours, peer) in times.items()}
    ours, peer = (1000 * statistics.median(column) for column in zip(*times.values(), strict=True))
    worst = max(ratios, key=ratios.__getitem__)
    print(f"translation of {len(times)} programs: median {ours:.2f} ms, GLSL {peer:.2f} ms")
    print(f"  ratio: median {statistics.median(ratios.values()):.2f}, worst {ratios[worst]:.2f} ({worst})")


def report_growth() -> None:
    head = "COMP DCL SV[0], THREAD_ID DCL BUFFER[0] DCL TEMP[0..3]\n"
    body = "LOAD TEMP[0], BUFFER[0], SV[0]\nUIF TEMP[0].xxxx\nMAD TEMP[1], TEMP[0], TEMP[1], TEMP[2]\nENDIF\n"
    for size in (1000, 10_000, 50_000):
        start = time.process_time()
        tgsi.translate(f"{head}{body * (size // 4)}END")
        print(f"  {size} instructions: {(time.process_time() - start) / size * 1e6:.1f} µs each")


def report_kernels(driver: str) -> None:
    with closing(
        Executor(Settings(icd=find_driver(driver) if driver else None, timestamps=True))
    ) as executor:
        print(f"kernels on {executor.device.name}")
        for path in KERNELS:
            outcome = executor.run(casefiles.load(path))
            if outcome.status != Status.PASS:
                sys.exit(outcome.message)
            ours, peer = (1000 * min(outcome.gpu_seconds[turn::2]) for turn in (0, 1))
            print(f"  {path.stem}: {ours:.3f} ms, GLSL {peer:.3f} ms, ratio {ours / peer:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--driver", default="", help="as for vkrunner run")
    args = parser.parse_args()
    report_translation(sorted(args.folder.glob("*.yaml")) if args.folder else KERNELS)
    report_growth()
    report_kernels(args.driver)


if __name__ == "__main__":
    main()
