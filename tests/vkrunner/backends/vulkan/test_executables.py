"""What the driver's compiler made. RADV tells that, and compiles without any hardware."""

import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from vkrunner import casefiles
from vkrunner.backends.vulkan.backend import VulkanBackend
from vkrunner.errors import DriverError
from vkrunner.execute import Executor
from vkrunner.model.settings import Settings
from vkrunner.runner import evidence

RADV = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), None)
CASE = """
shaders:
  triple:
    glsl: |
      #version 450
      layout(binding = 0) buffer Data { uint value; };
      void main() { value *= 3; }
  paint:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      void main() { color = vec4(1); }
buffers: {data: {type: u32, init: [2]}}
images: {picture: {format: R8G8B8A8_UNORM, size: [2, 2], init: 0}}
steps:
  - dispatch: {shader: triple, groups: [1], bind: {0: data}}
  - draw: {fragment: paint, color: picture}
  - expect: {of: data, equals: 6}
"""


@pytest.fixture
def run(write_case, tmp_path):
    def run(driver, *options):
        command = [sys.executable, "-m", "vkrunner", "run", write_case(CASE), "--driver", driver, *options]
        environment = os.environ | {"RADV_FORCE_FAMILY": "navi21"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.skipif(RADV is None, reason="RADV is not installed")
def test_statistics_and_code_on_request(run):
    output = run(RADV, "--pipeline-info", "statistics", "--validation").stdout
    assert "triple: Compute Shader, in subgroups of" in output
    assert "paint: Fragment Shader" in output
    assert "VGPRs: " in output
    assert "buffer_store_dword" not in output
    assert "validation layer" not in output
    assert "buffer_store_dword" in run(RADV, "--pipeline-info", "all").stdout


@pytest.mark.skipif(RADV is None, reason="RADV is not installed")
def test_a_failures_folder_gets_them(write_case, tmp_path, monkeypatch):
    def fail(*arguments):
        raise DriverError("no device that has the extension can run a case here")

    monkeypatch.setenv("RADV_FORCE_FAMILY", "navi21")
    monkeypatch.setattr(VulkanBackend, "open", fail)
    case = casefiles.load(write_case(CASE))
    with closing(Executor(Settings(str(RADV), evidence=True))) as executor:
        outcome = executor.run(case)
    evidence.save(tmp_path / "failure", case, outcome)
    files = {path.name: path.read_text() for path in tmp_path.glob("failure/executable.1.*.txt")}
    assert (outcome.status, outcome.log) == ("Fail", ())
    assert "VGPRs: " in files["executable.1.statistics.txt"]
    assert any("buffer_store_dword" in text for text in files.values())


def test_a_device_without_the_extension_says_so_and_keeps_its_verdict(run, driver, executor):
    if "VK_KHR_pipeline_executable_properties" in executor.device.extensions:
        pytest.skip("the driver has it")
    done = run(driver, "--pipeline-info", "all")
    assert done.returncode == 0
    assert "no pipeline info: the device lacks pipelineExecutableInfo" in done.stdout
