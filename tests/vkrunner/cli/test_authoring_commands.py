"""`show`, `convert` and `run --bless` as commands. The tutorial's test has their usual ways."""

import resource
from pathlib import Path

import pytest

FAMILY = "params: {value: [7, 8]}\n"


def test_show_takes_one_case_of_a_family_by_any_of_its_names(suite):
    suite.write(group__family=FAMILY + suite.cases["pass"].replace("equals: 7", 'equals: "${value}"'))
    assert "choose one of these 2 cases" in suite.command("show", "suite").stderr
    for path in ("suite", "suite/group/family.yaml"):
        assert "equals: 8}" in suite.command("show", path, "--case", "group.family_8").stdout


def test_show_takes_a_case_without_expectations_and_writes_only_yaml(suite):
    suite.write(family=FAMILY + suite.cases["pass"].partition("  - expect")[0])
    assert suite.command("show", "suite", "--case", "family_8", "-o", "a.amber").returncode == 2
    assert suite.command("show", "suite", "--case", "family_8", "-o", "a.yaml").returncode == 0
    assert "expect" not in Path("a.yaml").read_text()


def test_convert_goes_by_the_suffix_and_spares_what_it_cannot_replace(suite):
    suite.write(a="pass", broken="error")
    for name, start in (("a.vk_shader_test", "[require]"), ("a.amber", "#!amber"), ("a.yml", "shaders:")):
        assert suite.command("convert", "suite/a.yaml", "-o", name).returncode == 0
        assert start in Path(name).read_text()
    assert suite.command("convert", "suite/a.yaml", "-o", "a.txt").returncode == 2
    assert suite.command("convert", "suite/broken.yaml", "-o", "a.amber").returncode == 1
    assert Path("a.amber").read_text().startswith("#!amber")


def test_a_file_that_cannot_be_blessed_fails_the_run_and_costs_no_other(suite):
    suite.write(
        wrong=suite.cases["fail"].replace("LocalSize 64", "LocalSize 1"), family=FAMILY + suite.cases["pass"]
    )
    run = suite.run("--bless")
    assert (run.returncode, set(suite.results().values())) == (1, {"Pass"})
    assert "family.yaml was not blessed" in run.stderr
    assert "equals: 7}  # blessed by the reference" in Path("suite/wrong.yaml").read_text()


def test_a_full_disk_leaves_a_case_and_its_data_as_they_were_and_costs_no_other(suite, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # under the limit, Python would cache half a module
    case = """shaders:
  main:
    opencl: "kernel void k(global uint *a) { a[get_global_id(0)] += 1; }"
buffers:
  a: {type: u32, count: 2000, init: random_bits(1) % 999}
steps:
  - dispatch: {groups: 20, block: 100, args: [a]}
"""
    suite.write(long="#" * 20_000 + "\n" + case, short=case)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, 15_000))

    run = suite.command("run", "suite", "--bless", "--driver", "reference", preexec_fn=limit)
    assert "long.yaml was not blessed: cannot write" in run.stderr
    names = sorted(path.name for path in Path("suite").iterdir())
    assert names == ["long.yaml", "short.a.expected.npy", "short.yaml"]


@pytest.mark.parametrize("command", [["new"], ["show"], ["convert"], ["run"], ["reduce", "-o", "small.yaml"]])
def test_every_command_answers_a_missing_file_alike(suite, command):
    done = suite.command(*command, "absent.yaml")
    assert done.returncode == 2
    assert done.stderr.startswith("vkrunner: absent.yaml: no such file")
