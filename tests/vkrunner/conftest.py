"""Miniature suites, and the `vkrunner` command run on them as a user would."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

STORES_SEVEN = """\
shaders:
  main:
    spirv: |
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 64 1 1
      OpDecorate %Out Block
      OpMemberDecorate %Out 0 Offset 0
      OpDecorate %out DescriptorSet 0
      OpDecorate %out Binding 0
      %void = OpTypeVoid
      %action = OpTypeFunction %void
      %u32 = OpTypeInt 32 0
      %Out = OpTypeStruct %u32
      %to_Out = OpTypePointer StorageBuffer %Out
      %to_u32 = OpTypePointer StorageBuffer %u32
      %out = OpVariable %to_Out StorageBuffer
      %c0 = OpConstant %u32 0
      %device = OpConstant %u32 1
      %c7 = OpConstant %u32 7
      %main = OpFunction %void None %action
      %start = OpLabel
      %word = OpAccessChain %to_u32 %out %c0
      %old = OpAtomicExchange %u32 %word %device %c0 %c7
      OpReturn
      OpFunctionEnd
buffers:
  out: {type: u32, count: 1}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: 7}
"""

CASES = {
    "pass": STORES_SEVEN,
    "fail": STORES_SEVEN.replace("equals: 7", "equals: 8"),
    "error": STORES_SEVEN.replace("OpAtomicExchange", "OpAtomicExchang"),
    "unsupported": "requires: [VK_NV_mesh_shader, VK_AMD_gcn_shader]\n" + STORES_SEVEN,
    # A type may be declared only once, and no driver minds.
    "invalid": STORES_SEVEN.replace("%Out = ", "%again = OpTypeInt 32 0\n      %Out = ", 1),
    # Minutes of work, and not an endless loop, which lavapipe would leave early.
    "hang": STORES_SEVEN.replace("groups: [1]", "groups: [65535, 16384]"),
}


class Suite:
    """A folder `suite/` within the working folder, and commands that run there."""

    cases = CASES

    def __init__(self, folder, driver):
        self.folder, self.driver, self.started = folder, driver, []

    def write(self, **kinds):
        """`a__b="pass"` writes the case a.b. A value that is no key of CASES is the file's text."""
        for name, kind in kinds.items():
            path = self.folder / "suite" / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(CASES.get(kind, kind))

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        # If the tests are a background job, they and their children ignore Ctrl-C.
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.started.append(subprocess.Popen([sys.executable, "-m", "vkrunner", *arguments], **options))
        return self.started[-1]

    def command(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=120)
        assert "Traceback" not in f"{out}{err}"
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def run_arguments(self, *arguments):
        return "run", "suite", "--driver", self.driver, "--results", "results.jsonl", *arguments

    def run(self, *arguments, **options):
        return self.command(*self.run_arguments(*arguments), **options)

    def results(self, key="status", path="results.jsonl"):
        lines = [json.loads(line) for line in Path(path).read_text().splitlines()]
        records = [line for line in lines if "status" in line]
        assert len({(record.get("driver"), record["name"]) for record in records}) == len(records)
        return {record["name"]: record.get(key) for record in records}

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 60
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return value

    @staticmethod
    def stat(pid):
        """The fields of /proc/PID/stat from the state on; none once the process has ended."""
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return []
        return [] if fields[:1] == ["Z"] else fields

    def children(self, parent):
        pids = filter(str.isdecimal, os.listdir("/proc"))
        return [int(pid) for pid in pids if self.stat(pid)[1:2] == [str(parent)]]

    def stuck_worker(self, parent):
        """Waits until a worker's driver threads are busy with the case that hangs."""

        def is_stuck(pid):
            threads = [path.name for path in Path(f"/proc/{pid}/task").glob("*") if path.name != str(pid)]
            return sum(int(tick) for each in threads for tick in self.stat(f"{pid}/task/{each}")[11:12]) > 10

        return self.until(lambda: next(filter(is_stuck, self.children(parent)), None))


@pytest.fixture
def suite(tmp_path, monkeypatch, driver):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("VKRUNNER", str(Path(sys.executable).with_name("vkrunner")))  # for repeat.sh
    made = Suite(tmp_path, driver)
    yield made
    for process in made.started:
        with process:
            process.kill()
