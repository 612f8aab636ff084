import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from vkrunner.backends.vulkan.drivers import version_of


def test_each_status_reaches_the_log_and_the_results(suite):
    suite.write(a__good="pass", a__bad="fail", broken="error", exotic="unsupported", slow="hang", z="pass")
    done = suite.run("--timeout", "2", "--retries", "0", "--no-diagnosis")
    assert done.returncode == 1
    assert suite.results() == {
        "a.good": "Pass",
        "a.bad": "Fail",
        "broken": "Error",
        "exotic": "NotSupported",
        "slow": "Timeout",
        "z": "Pass",
    }
    assert suite.results("path")["a.bad"] == "suite/a/bad.yaml"
    assert "suite/broken.yaml:25" in suite.results("message")["broken"]
    assert re.search(r"^Fail +a\.bad\n +suite/a/bad\.yaml:32", done.stdout, re.MULTILINE)
    assert re.search(r"^Pass +z$", done.stdout, re.MULTILINE)
    assert "6 cases: 2 Pass, 1 Fail, 1 NotSupported, 1 Error, 1 Timeout" in done.stdout
    assert "\x1b" not in done.stdout
    header = json.loads(Path("results.jsonl").read_text().splitlines()[0])
    assert (header["format"], header["planned"]) == (1, 6)
    assert header["device"]["name"] in done.stdout


def test_a_run_succeeds_only_if_something_ran(suite):
    suite.write(good="pass", exotic="unsupported")
    assert suite.run().returncode == 0
    done = suite.run("--case", "exotic")
    assert (done.returncode, "No case ran" in done.stdout) == (1, True)
    assert suite.run("--case", "nothing*").returncode == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent"], "absent: no such file"),
        (["--device", "99"], "no device '99'"),
        (["--driver", "absent.json"], "absent.json"),
        (["--baseline", "absent.csv"], "absent.csv: No such file"),
        (["--update-baseline"], "needs --baseline"),
        (["--output", "suite/good.yaml/out"], "cannot write"),
        (["--results", "/dev/full"], "No space left"),
        (["--results", "suite/good.yaml"], "named like a case"),
    ],
)
def test_a_run_that_cannot_start_says_why_in_one_line(suite, arguments, words):
    suite.write(good="pass")
    Path("results.jsonl").write_text("earlier")
    done = suite.run(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert words in done.stderr
    assert Path("results.jsonl").read_text() == "earlier"


@pytest.mark.parametrize("option", ["--driver", "--baseline", "--output"])
def test_an_empty_value_is_not_taken_for_none(suite, option):
    suite.write(good="pass")
    done = suite.run(option, "")
    assert (done.returncode, f"{option} is empty" in done.stderr) == (2, True)


def test_a_suffix_means_the_same_in_upper_case(suite):
    suite.write(good="pass")
    Path("suite/good.yaml").rename("suite/good.YAML")
    Path("suite/octal.SHADER_TEST").write_text("[test]\nssbo 0 subdata int 0 010\nprobe ssbo int 0 0 == 8")
    assert suite.run().returncode == 0
    assert suite.command("convert", "suite/good.YAML").stdout.startswith("#!amber")


def test_a_pipe_given_as_a_case_is_an_error(suite):
    os.mkfifo("pipe.yaml")
    suite.write(good="pass")
    suite.run("pipe.yaml")
    assert "not a regular file" in suite.results("message")["pipe"]


def test_a_terminal_gets_a_bar_and_only_what_is_unexpected(suite):
    suite.write(good="pass", bad="fail", exotic="unsupported")
    screen, terminal = pty.openpty()
    suite.run(stdout=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    shown = ""
    with open(screen, "rb", 0) as stream, pytest.raises(OSError, match="Input/output"):
        while True:
            shown += stream.read(4096).decode()
    assert re.search(r"\[#* *\] \d/3", shown)
    assert "bad.yaml:32" in shown
    assert "VK_" in shown.partition("Not supported:")[2]
    assert " good" not in shown


def test_fail_fast_stops_and_the_failures_can_be_run_again(suite):
    suite.write(a="pass", b="fail", c="pass", d="error", e="pass")
    assert suite.run("--fail-fast", "-j1").returncode == 1
    assert suite.results() == {"a": "Pass", "b": "Fail"}
    assert suite.command("list", "suite", "--rerun-failed").stdout == "b\nc\nd\ne\n"
    suite.run()
    assert suite.command("list", "suite", "--rerun-failed").stdout == "b\nd\n"
    suite.write(b="pass")
    suite.run("--rerun-failed")
    assert suite.results() == {"a": "Pass", "b": "Pass", "c": "Pass", "d": "Error", "e": "Pass"}
    assert suite.command("list", "suite", "--rerun-failed").stdout == "d\n"


def test_modules_are_validated_unless_that_is_turned_off(suite):
    suite.write(invalid="invalid")
    suite.run()
    assert suite.results() == {"invalid": "Error"}
    suite.run("--no-spirv-val")
    assert suite.results() == {"invalid": "Pass"}


def test_the_target_environment_reaches_the_shader(suite):
    suite.write(good="pass")
    suite.run("--target-env", "vulkan1.0")
    assert "SPV_KHR_storage_buffer_storage_class" in suite.results("message")["good"]
    assert "did you mean vulkan1.2" in suite.run("--target-env", "vulkan12").stderr


def test_the_validation_layer_fails_a_case_that_it_objects_to(suite):
    suite.write(good="pass", invalid="invalid")
    done = suite.run("--validation", "--no-spirv-val")
    if "validation layer was not found" in done.stderr:
        pytest.skip("the validation layer is not installed")
    assert suite.results() == {"good": "Pass", "invalid": "Fail"}
    assert "validation layer" in suite.results("message")["invalid"]


def test_the_default_vertex_shader_suits_a_geometry_shader_in_glsl(suite):
    suite.write(
        draw="""
shaders:
  corners:
    glsl: |
      #version 450
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      void main() { for (int k = 0; k < 3; k++) { gl_Position = gl_in[k].gl_Position; EmitVertex(); } }
  white:
    glsl: |
      #version 450
      layout(location = 0) out vec4 color;
      void main() { color = vec4(1); }
images: {picture: {format: R8G8B8A8_UNORM, size: [8, 8]}}
steps:
  - draw: {geometry: corners, fragment: white, color: picture}
  - expect: {of: picture, equals: 1}
"""
    )
    done = suite.command("run", "suite", "--driver", "lavapipe", "--validation")
    if "validation layer was not found" in done.stderr:
        pytest.skip("the validation layer is not installed")
    assert done.returncode == 0, done.stdout


def test_gpu_time_is_reported_for_each_dispatch(suite):
    dispatch = "  - dispatch: {groups: [1], bind: {0: out}}\n"
    suite.write(twice=suite.cases["pass"].replace(dispatch, dispatch * 2))
    done = suite.run("--gpu-time")
    first, second = suite.results("gpu_seconds")["twice"]
    assert 0 < first + second < suite.results("seconds")["twice"]
    assert "[GPU " in done.stdout


def test_several_drivers_get_a_table_of_where_they_disagree(suite):
    suite.write(good="pass", wide="requires: [shaderInt64]\n" + suite.cases["pass"])
    done = suite.command("run", "suite", "--driver", "lavapipe", "--driver", "swiftshader", "-o", "out")
    if "was not found" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0
    assert re.search(
        r"1 of 2 cases:\n +case +lavapipe +swiftshader\n +wide +Pass +NotSupported\n", done.stdout
    )
    assert Path("out/drivers.csv").read_text() == "case,lavapipe,swiftshader\nwide,Pass,NotSupported\n"
    assert "swiftshader/wide,Skip," in Path("out/results.csv").read_text()


def test_devices_lists_the_driver(suite):
    done = suite.command("devices", "--driver", suite.driver)
    assert re.match(r"0: .+, Vulkan 1\.\d", done.stdout)


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["list", "suite"]])
def test_help_and_list_import_neither_vulkan_nor_numpy(suite, arguments):
    suite.write(good="pass")
    command = [sys.executable, "-X", "importtime", "-m", "vkrunner", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "argparse" in done.stderr
    assert not re.search(r"\bnumpy\b|cffi|vulkan\.api", done.stderr)


def test_no_path_means_the_built_in_suite(suite):
    names = suite.command("list").stdout.split()
    chosen = next(name for name in names if name.startswith("spirv_assembly.instruction."))
    suite.command("run", "--driver", suite.driver, "--case", chosen, "--results", "results.jsonl")
    assert list(suite.results()) == [chosen]


def test_the_built_in_suite_uses_the_baseline_of_its_driver(suite, executor):
    suite.write(good="pass", bad="fail", shaky="fail")
    stem = "-".join([executor.device.driver.split()[0].lower(), *map(str, version_of(executor.device)[:1])])
    baseline = Path("suite/baselines", f"{stem}.csv")
    baseline.parent.mkdir()
    baseline.write_text("bad,Fail\n")
    baseline.with_suffix(".flakes.txt").write_text("^shaky$\n")
    script = "from vkrunner.runner import discovery; discovery.builtin_suite = lambda: 'suite'\n"
    script += "import vkrunner.__main__"
    command = [sys.executable, "-c", script, "run", "--driver", suite.driver]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, str(baseline) in done.stdout) == (0, True)
    assert suite.run().returncode == 1


@pytest.mark.parametrize("command", ["show", "convert"])
def test_a_command_on_one_case_takes_the_name_that_a_run_printed(suite, command):
    suite.write(group__store="params: {want: [7, 8]}\n" + suite.cases["pass"].replace(": 7}", ': "${want}"}'))
    suite.command(command, "suite/group/store.yaml", "--case", "group.store_8", "-o", "suite/one.yaml")
    suite.run("--case", "one")
    assert suite.results() == {"one": "Fail"}


def test_a_long_log_gets_a_summary_and_not_a_line_for_each_case(suite):
    suite.write(many=f"params: {{n: {list(range(101))}}}\n" + suite.cases["pass"], bad="fail")
    said = suite.run("--no-diagnosis").stdout
    assert ("many_" in said, "102 cases: 101 Pass, 1 Fail" in said) == (False, True)


def test_convert_keeps_the_verdict(suite):
    suite.write(good="pass", bad="fail")
    for name in ("good", "bad"):
        assert suite.command("convert", f"suite/{name}.yaml", "-o", f"suite/{name}.amber").returncode == 0
    Path("suite/back.yaml").write_text(suite.command("convert", "suite/good.amber").stdout)
    suite.run("--exclude", "*.yaml")
    assert suite.results() == {"good.amber": "Pass", "bad.amber": "Fail", "back": "Pass"}
