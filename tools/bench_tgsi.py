"""Time the TGSI translator beside the GLSL compiler, and its modules beside theirs, in one run.

    python tools/bench_tgsi.py [--driver NAME] [FOLDER]

FOLDER holds cases NAME.yaml with TGSI shaders, each beside the same programs as GLSL in NAME.comp, NAME.frag
and so on. Translation is timed on those, or else on the kernels of tools/tgsi_kernels, and then on the five
graphics stages of its draw.yaml. Each time is the best of several CPU times, starting from the text. Run this
where libshaderc loads. A kernel's time is the device's own, the best of 15 dispatches.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from spvasm import tgsi
from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import Error, Location
from vkrunner.execute import Executor
from vkrunner.model.case import Case
from vkrunner.model.outcome import Status
from vkrunner.model.pipelines import Pipeline, Shader, Stage
from vkrunner.model.settings import Settings
from vkrunner.model.steps import launches_in
from vkrunner.planning.compiled import Target
from vkrunner.planning.languages import glsl

KERNELS = [
    Path(__file__).parent / "tgsi_kernels" / f"{name}.yaml" for name in ("matrix_product", "scan", "hash")
]
DRAW = KERNELS[0].with_name("draw.yaml")
SUFFIXES = {
    "compute": ".comp",
    "vertex": ".vert",
    "tessellation_control": ".tesc",
    "tessellation_evaluation": ".tese",
    "geometry": ".geom",
    "fragment": ".frag",
}
ROUNDS = 20


def twins(path: Path) -> Iterator[tuple[Stage, Shader]]:
    """Each TGSI stage of a case, with the same program in GLSL: from the case, or from a file beside it."""
    launches = launches_in(casefiles.load(path).steps)
    stages = {
        (stage.shader.language, stage.kind): stage for step in launches for stage in step.pipeline.stages
    }
    for (language, kind), stage in stages.items():
        if language == "tgsi" and ("glsl", kind) in stages:
            yield stage, stages["glsl", kind].shader
        elif language == "tgsi":
            source = path.with_suffix(SUFFIXES[kind]).read_text("utf-8")
            yield stage, Shader("peer", "glsl", source, Location(str(path)))


def compile_times(ours: Stage, peer: Shader) -> tuple[float, float]:
    """The translator's and the GLSL compiler's. They take turns, so that a busy moment falls on both."""
    shader, target = ours.shader, Target()
    options = tgsi.Options(local_memory=shader.local_memory, private_memory=shader.private_memory)
    times = []
    for number in range(ROUNDS):
        stage = Stage(ours.kind, replace(peer, source=f"{peer.source!s}\n// {number}"))  # defeats the cache
        pipeline, case = Pipeline((stage,), peer.where), Case(peer.where, {}, ())
        start = time.process_time()
        tgsi.translate(str(shader.source), options)
        middle = time.process_time()
        glsl.compile_stage(stage, pipeline, case, target)
        times.append((middle - start, time.process_time() - middle))
    return min(first for first, _ in times), min(second for _, second in times)


def report_translation(paths: list[Path]) -> None:
    times = {}
    for path in paths:
        try:
            for stage, peer_shader in twins(path):
                times[f"{path.stem}, {stage.kind}"] = compile_times(stage, peer_shader)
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
    settings = Settings(icd=find_driver(driver) if driver else None, timestamps=True)
    with closing(Executor(settings)) as executor:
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
    report_translation([DRAW])
    report_growth()
    report_kernels(args.driver)


if __name__ == "__main__":
    main()
