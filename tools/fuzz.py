"""Coverage-guided fuzzing of the readers and the reference: no input may raise any but our own errors.

    python tools/fuzz.py TARGET [--seconds N] [--work DIR] [-- LIBFUZZER_FLAG...]

Needs `pip install atheris`. An input that crashes, takes over 10 s or needs over 2 GB is saved in the work
folder, and the exit status is not 0. A later run goes on from the corpus that it finds there.
"""

import argparse
import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import atheris

ROOT = Path(__file__).resolve().parent.parent


class Target(NamedTuple):
    read: Callable[[bytes], object]  # does its own imports, since atheris instruments only later ones
    seeds: str = ""  # a glob from the top of the checkout
    prepare: Callable[[bytes], bytes] = bytes  # turns a seed file into an input
    longest: int = 8192  # bytes of an input


def text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def assemble(data: bytes) -> bytes:
    import spvasm

    return spvasm.assemble(text(data), preserve_numeric_ids=len(data) % 4 == 0, on_warning=lambda _: None)


def disassemble(data: bytes) -> str:
    import spvasm

    decorated = len(data) % 3 == 0
    return spvasm.disassemble(data, offsets=decorated, color=decorated)


def reflect(data: bytes) -> object:
    import spvasm

    return spvasm.reflect(data, {0: 0, 7: 0xFFFFFFFF})


def parse_ir(data: bytes) -> None:
    from spvasm import ir

    module = ir.parse(data)
    assert ir.write(module) == data
    ir.ModuleScan(data)
    definitions = module.definitions()
    for instruction in module.instructions():
        ir.id_places(instruction, definitions)


def reference(validates: bool) -> Target:
    """Without validation the reference also meets malformed modules, as under --no-spirv-val."""

    def run(data: bytes) -> object:
        from tools.module_mutation import run_mutant

        return run_mutant(data, validates)

    return Target(run, longest=26)  # a case and six edits


def tgsi(data: bytes) -> object:
    from spvasm.tgsi import Options, translate

    return translate(text(data), Options(lockstep=len(data) % 4 == 0))


def tgsi_of_case(case: bytes) -> bytes:
    return case.partition(b"tgsi: |\n")[2].rpartition(b"ENDSUB")[0].replace(b"  ", b"") + b"ENDSUB"


def opencl(data: bytes) -> object:
    from spvasm.opencl import Program

    return Program(text(data)).compile(alarms=True)


def yaml_case(data: bytes) -> object:
    from vkrunner.casefiles.yaml.loader import load_yaml

    return load_yaml(data.decode("utf-8", "replace"), Path("/nonexistent/case.yaml"))


def script(suffix: str, fence: str) -> Target:
    """Seeded with the manual's first example in that language."""

    def read(data: bytes) -> object:
        from vkrunner.casefiles.amber.loader import load_amber
        from vkrunner.casefiles.vkscript.loader import load_vkscript

        load = load_amber if suffix == "amber" else load_vkscript
        return load(data.decode("utf-8", "replace"), Path(f"/nonexistent/case.{suffix}"))

    return Target(
        read, "docs/amber.md", lambda manual: manual.split(f"```{fence}\n".encode())[1].split(b"```")[0]
    )


TARGETS = {
    "amber": script("amber", "amber"),
    "vkscript": script("vkscript", "shader_test"),
    "shader_test": script("shader_test", "shader_test"),
    "as": Target(assemble, "tests/**/*.spvasm"),
    "tgsi": Target(tgsi, "cases/gallium/compute/*.yaml", tgsi_of_case),
    "cl": Target(opencl, "tests/**/*.cl"),
    "dis": Target(disassemble, "tests/**/*.spvasm", assemble),
    "reflect": Target(reflect, "tests/**/*.spvasm", assemble),
    "ir": Target(parse_ir, "tests/**/*.spvasm", assemble),
    "reference": reference(validates=True),
    "unvalidated": reference(validates=False),
    "yaml": Target(yaml_case, "tests/**/samples/*.yaml"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "fuzz", help="default: build/fuzz")
    parser.add_argument("flags", nargs="*", help="for libFuzzer, such as a folder of further seeds")
    args = parser.parse_intermixed_args()
    target: Target = TARGETS[args.target]
    corpus = args.work / args.target
    corpus.mkdir(parents=True, exist_ok=True)

    with atheris.instrument_imports(include=["spvasm", "vkrunner"]):
        import spvasm
        import vkrunner.errors

        def read(data: bytes) -> None:
            with contextlib.suppress(spvasm.Error, vkrunner.errors.Error):
                target.read(data)

        for number, path in enumerate(sorted(ROOT.glob(target.seeds)) if target.seeds else []):
            (corpus / f"seed-{number}").write_bytes(target.prepare(path.read_bytes()))
        limits = [f"-max_total_time={args.seconds}", "-timeout=10", "-rss_limit_mb=2048"]
        limits += [f"-max_len={target.longest}", "-len_control=0"]
        read(b"")  # instrumenting its imports would count against the first input's time
        atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", *limits, *args.flags], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
