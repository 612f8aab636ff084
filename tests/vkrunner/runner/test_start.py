"""What a worker does to start quickly changes no result."""

import subprocess
import sys

import pytest

from vkrunner.planning import shaderc

GLSL_CASE = """\
shaders:
  main:
    glsl: |
      #version 450
      layout(binding = 0) buffer Out { uint word; };
      void main() { word = 7; }
buffers:
  out: {type: u32, count: 1}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: 7}
"""


def output_of(code):
    command = [sys.executable, "-W", "error", "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize(
    "use",
    [
        "np.tile([3], 2).sum()",
        "__import__('numpy.linalg').linalg.norm([6])",
        "__import__('numpy.lib.format', fromlist=['magic']).magic(6, 0)[6]",
    ],
)
def test_the_rest_of_numpy_comes_when_it_is_used(use):
    code = f"""
import sys
from vkrunner.runner.numpy_core import import_numpy_core
import_numpy_core()
import numpy as np
print(np.arange(4).sum(), "numpy.linalg" in sys.modules)
print(int({use}), "numpy.linalg" in sys.modules)
print(*sorted(np.__all__))
"""
    whole = output_of("import numpy; print(*sorted(numpy.__all__))")
    assert output_of(code) == ["6", "False", "6", "True", *whole]


def test_a_small_case_needs_only_the_core_of_numpy(write_case, driver):
    code = f"""
import pathlib, sys
from vkrunner import casefiles
from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.model.settings import Settings
from vkrunner.runner.worker import import_engine
executor = import_engine()(Settings(find_driver({driver!r})))
outcome = executor.run(casefiles.load(pathlib.Path({str(write_case(GLSL_CASE))!r})))
print(outcome.status, "numpy.linalg" in sys.modules)
executor.close()
"""
    assert output_of(code) == ["Pass", "False"]


@pytest.mark.parametrize(
    ("text", "version"),
    [
        (GLSL_CASE, b"#version 450"),
        ("SHADER compute main GLSL\n#version 310 es\n", b"#version 310 es"),
        ("shaders: {main: {glsl: {file: code/main.comp}}}", b"#version 460"),
        ("shaders: {main: {glsl: {file: absent.comp}}}", None),
        ("#version 100", None),  # glslang would print all its built-ins
        ("OpCapability Shader", None),
        pytest.param("0" * 100_000, None, id="one long word"),
    ],
)
def test_the_version_of_glsl_is_guessed(write_case, text, version):
    path = write_case(text, files={"code/main.comp": "#version 460 core\n"})
    assert shaderc.version_line(str(path)) == version


def test_a_wrong_guess_changes_nothing(suite):
    suite.write(a="# not #version 310 es\n" + GLSL_CASE, b=GLSL_CASE.replace("equals: 7", "equals: 8"))
    suite.command(
        "run", "suite/a.yaml", "suite/b.yaml", "--driver", suite.driver, "--results", "results.jsonl"
    )
    assert suite.results() == {"a": "Pass", "b": "Fail"}


@pytest.mark.parametrize("arguments", [["--help"], ["--no-such-option"], ["--driver", "absent"]])
def test_a_run_that_never_begins_leaves_no_process(suite, arguments):
    # As a subreaper, this process is given any worker that the command has not waited for.
    code = f"""
import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
subprocess.run([sys.executable, "-m", "vkrunner", "run", *{arguments}], capture_output=True)
try:
    print(os.wait())
except ChildProcessError:
    print("none")
"""
    assert output_of(code) == ["none"]
