"""The wheel works away from the checkout, and says what is missing where native parts are."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


def python(site, code, *arguments):
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(site / "cache")}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=site.parent, env=environment, capture_output=True, text=True)


RUN = "import sys, vkrunner.cli; sys.exit(vkrunner.cli.main())"


def hiding(*names):
    """As on a machine that lacks these libraries and programs."""
    return f"""
import vkrunner.native as native
load, find = native.load_library, native.find_program
native.load_library = lambda dlopen, *names: None if names[0] in {names} else load(dlopen, *names)
native.find_program = lambda name: None if name in {names} else find(name)
{RUN}"""


def test_the_wheel_holds_every_data_file(site):
    for source, installed in (("cases", "vkrunner/cases"), ("vkrunner", "vkrunner"), ("spvasm", "spvasm")):
        files = [path for path in (ROOT / source).rglob("*.*") if "__pycache__" not in path.parts]
        assert [
            path for path in files if not (site / installed / path.relative_to(ROOT / source)).exists()
        ] == []


def test_the_wheel_runs_its_own_suite(site, driver):
    results = site / "results.jsonl"
    done = python(site, RUN, "run", "--driver", driver, "--case", "*.param_to_param", "--results", results)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "vkrunner/cases/spirv_assembly" in results.read_text()


@pytest.mark.parametrize(
    ("hidden", "advice"),
    [
        (["libvulkan.so.1"], "install libvulkan1"),
        (["libSPIRV-Tools-shared.so", "spirv-val"], "install spirv-tools"),
    ],
)
def test_a_missing_part_gets_one_line(site, hidden, advice):
    done = python(site, hiding(*hidden), "run", "--case", "*.param_to_param")
    assert done.returncode == 2
    assert advice in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert python(site, hiding(*hidden), "run", "--help").returncode == 0
