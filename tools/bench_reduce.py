"""Time `vkrunner reduce` on failing cases, and spirv-reduce beside it on those that crash.

    python tools/bench_reduce.py --driver DRIVER CASE.yaml...

Each case has one shader and one dispatch. It is reduced in its own language, with `--spirv`, and from its
module alone. spirv-reduce gets that same module, and a script that runs the case on each of its candidates.
It is left out for a wrong result, which no such script can tell from undefined behaviour. Mesa's shader cache
is off, so that no run gains from the one before.
"""

import argparse
import os
import shlex
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import yaml

import spvasm
from tools.measuring import VKRUNNER, measure
from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.casefiles.yaml.writer import write_yaml
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings
from vkrunner.triage.reduce.lowering import Lower
from vkrunner.triage.reduce.writing import size


def with_vkrunner(path: Path, driver: str, folder: Path, *options: str) -> str:
    small = folder / "small.yaml"
    cost = measure([*VKRUNNER, "reduce", str(path), "--driver", driver, "-o", str(small), *options])
    return f"{cost}; {size(casefiles.load(small))}"


def as_module(path: Path, driver: str, folder: Path) -> Path:
    with closing(Executor(Settings(icd=find_driver(driver)))) as executor:
        case = Lower(casefiles.load(path)).perform(executor)
    (folder / "module.yaml").write_text(write_yaml(replace(case, lenient=True)))
    return folder / "module.yaml"


def with_spirv_reduce(module_case: Path, driver: str, folder: Path) -> str:
    """Each binding gets a `kind`, so that a candidate need not declare it."""
    document = yaml.safe_load(module_case.read_text())
    [shader] = document["shaders"].values()
    big, small, candidate = (folder / f"{name}.spv" for name in ("big", "small", "candidate"))
    big.write_bytes(spvasm.assemble(shader["spirv"]))
    shader["spirv"] = {"file": candidate.name}
    bindings = document["steps"][0]["dispatch"]["bind"]
    bindings |= {slot: {"resource": name, "kind": "storage_buffer"} for slot, name in bindings.items()}
    (folder / "test.yaml").write_text(yaml.safe_dump(document))
    run = [*VKRUNNER, "run", str(folder / "test.yaml"), "--driver", driver]
    run += ["--no-spirv-val", "--no-diagnosis"]
    test = folder / "test.sh"
    test.write_text(f'#!/bin/sh\ncp "$1" {shlex.quote(str(candidate))}\n{shlex.join(run)} | grep -q ^Crash\n')
    test.chmod(0o755)
    options = ["--step-limit=1000000", f"--temp-file-prefix={folder}/temp_"]
    cost = measure(["spirv-reduce", *options, str(big), "-o", str(small), "--", str(test)])
    return f"{cost}; {len(spvasm.disassemble(small.read_bytes(), header=False).splitlines())} instructions"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--driver", required=True)
    options = parser.parse_args()
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    for path in options.cases:
        with tempfile.TemporaryDirectory() as name:
            folder, driver = Path(name), options.driver
            module_case = as_module(path, driver, folder)
            print(f"{path.name}: {size(casefiles.load(path))}, {size(casefiles.load(module_case))}")
            print("  reduce           ", with_vkrunner(path, driver, folder), flush=True)
            print("  reduce --spirv   ", with_vkrunner(path, driver, folder, "--spirv"), flush=True)
            print("  reduce the module", with_vkrunner(module_case, driver, folder), flush=True)
            if "# This crashes" in (folder / "small.yaml").read_text():
                print("  spirv-reduce     ", with_spirv_reduce(module_case, driver, folder), flush=True)


if __name__ == "__main__":
    main()
