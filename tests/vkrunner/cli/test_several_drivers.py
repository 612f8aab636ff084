import json
import re
from pathlib import Path

import pytest

from vkrunner.backends.vulkan.drivers import find_driver
from vkrunner.errors import SetupError

BOTH = ["--driver", "lavapipe", "--driver", "swiftshader"]

# lavapipe's subgroups have 8 invocations or more, and SwiftShader's have 4.
SUBGROUP_SIZE = """\
shaders:
  main:
    target_env: vulkan1.1
    glsl: |
      #version 450
      #extension GL_KHR_shader_subgroup_basic : require
      layout(binding = 0) buffer Out { uint size; };
      void main() { size = gl_SubgroupSize; }
buffers: {out: {type: u32, count: 1}}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: 1000}
"""


@pytest.fixture(autouse=True)
def _needs_both():
    try:
        find_driver("lavapipe"), find_driver("swiftshader")
    except SetupError as error:
        pytest.skip(str(error))


def test_drivers_agree_only_if_their_values_do(suite):
    suite.write(good="pass", bad="fail", broken="error", size=SUBGROUP_SIZE)
    said = suite.command("run", "suite", *BOTH, "-o", "out").stdout
    assert re.search(r"disagree on 1 of 4 cases:\n.*\n +size +Fail \(values 1\) +Fail \(values 2\)\n", said)
    assert "size,Fail (values 1),Fail (values 2)" in Path("out/drivers.csv").read_text()
    assert "1 of 3 cases gave no values" in suite.command("run", "suite", *BOTH, "--exclude", "size").stdout
    assert "The drivers agree" in suite.command("run", "suite", *BOTH, "--case=good", "--case=bad").stdout


def test_a_baseline_of_two_drivers_works_with_either_alone(suite):
    suite.write(bad="fail")
    icds = []
    for name in ("lavapipe", "swiftshader"):  # two ICD files with one name
        original = Path(find_driver(name))
        icd = json.loads(original.read_text())
        library = icd["ICD"]["library_path"]
        icd["ICD"]["library_path"] = str(original.parent / library) if "/" in library else library
        Path(f"{name}_build").mkdir()
        icds.append(f"--driver={name}_build/icd.json")
        Path(f"{name}_build/icd.json").write_text(json.dumps(icd))
    baseline = ["run", "suite", "--baseline", "known.csv"]
    suite.command(*baseline, *icds, "--update-baseline")
    assert Path("known.csv").read_text() == "icd-lavapipe_build/bad,Fail\nicd-swiftshader_build/bad,Fail\n"
    assert [suite.command(*baseline, icd).returncode for icd in icds] == [0, 0]
    Path("known.csv").write_text("lavapipe/bad,Fail\n")
    alone = ["lavapipe", find_driver("lavapipe"), "swiftshader"]
    assert [suite.command(*baseline, "--driver", each).returncode for each in alone] == [0, 0, 1]


def test_results_of_two_devices_never_pass_for_one_run(suite):
    suite.write(**{f"case{number}": "pass" for number in range(6)})
    for number, driver in enumerate(("lavapipe", "swiftshader"), 1):
        suite.command("run", "suite", "--driver", driver, "--shard", f"{number}/2", "-o", driver)
    done = suite.command("merge", "lavapipe", "swiftshader", "-o", "all")
    assert (done.returncode, "different devices" in done.stderr) == (2, True)
    done = suite.command(
        "run", "suite", "--driver=swiftshader", "--shard=1/2", "-o", "lavapipe", "--rerun-failed"
    )
    assert (done.returncode, "another shard or device" in done.stderr) == (2, True)
