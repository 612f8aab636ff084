"""Baselines, `--output` and `merge`, end to end."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np


def test_expectations_in_deqp_runners_files(suite):
    suite.write(
        known="fail", fixed="pass", new="fail", shaky="fail", skipped="hang", good="pass", unlisted="fail"
    )
    Path("baseline.csv").write_text("# since June\nknown,Fail\nfixed,Crash,0.1\nelsewhere,Timeout\n")
    Path("flakes.txt").write_text("# comment\nhak\n")
    Path("skips.txt").write_text("^skip.*d$\n")
    Path("list.txt").write_text("known\nfixed\nnew\n\nmore.txt\n")
    Path("more.txt").write_text("shaky\nskipped\ngood\ngone\n")
    files = ["--baseline", "baseline.csv", "--flakes", "flakes.txt", "--skips", "skips.txt"]
    assert suite.run(*files, "--caselist", "list.txt", "-o", "out").returncode == 1
    assert [line.rpartition(",")[0] for line in Path("out/results.csv").read_text().splitlines()] == [
        "fixed,UnexpectedImprovement(Pass)",
        "gone,Missing",
        "good,Pass",
        "known,ExpectedFail",
        "new,Fail",
        "shaky,KnownFlake",
        "skipped,Skip",
    ]
    assert (
        Path("out/failures.csv").read_text() == "fixed,UnexpectedImprovement(Pass)\ngone,Missing\nnew,Fail\n"
    )
    assert suite.run(*files, "--case", "fixed").returncode == 1
    assert suite.run(*files, "--exclude", "unlisted", "--update-baseline").returncode == 0
    assert Path("baseline.csv").read_text() == "# since June\nknown,Fail\nelsewhere,Timeout\nnew,Fail\n"
    assert suite.run(*files, "--exclude", "unlisted").returncode == 0


def test_a_failure_leaves_what_is_needed_to_study_and_repeat_it(suite, monkeypatch):
    text = "params: {want: [7, 8]}\n" + suite.cases["pass"].replace("equals: 7", 'equals: "${want}"')
    suite.write(**{"it's__store": text})
    monkeypatch.setenv("VK_LOADER_DEBUG", "all")
    suite.run("-o", "out", "--case", "*8")
    folder = Path("out", suite.results("evidence")["it's.store_8"])
    assert np.load(folder / "out.npy").tolist() == np.load(folder / "out.1.actual.npy").tolist() == [7]
    assert np.load(folder / "out.1.expected.npy").tolist() == [8]
    assert (folder / "main.spv").stat().st_size > 100
    assert "vkCreateDevice" in (folder / "driver.log").read_text()
    assert not re.search(r"[\s='\"]/(?!case\.yaml)", (folder / "repeat.sh").read_text())
    attached = Path(shutil.copytree(folder, "an attachment")).resolve()
    suite.run("-o", "out", "--case", "*7")
    assert not folder.exists()
    shutil.rmtree("suite")
    again = subprocess.run([attached / "repeat.sh"], cwd="/", capture_output=True, text=True)
    assert (again.returncode, "1 case: 1 Fail" in again.stdout) == (1, True)
    elsewhere = subprocess.run(
        [attached / "repeat.sh", "--driver", "reference"], capture_output=True, text=True
    )
    assert elsewhere.stdout.startswith("Device: reference")


def test_the_copy_of_a_case_in_a_report_is_not_another_case(suite):
    suite.write(bad="fail", broken="steps: nonsense")
    for _ in range(2):
        suite.run("-o", "suite/out")
        assert suite.results() == {"bad": "Fail", "broken": "Error"}
    assert suite.command("list", "suite/out/failures").stdout == "bad.case\nbroken.case\n"


def test_a_case_that_does_not_load_takes_its_includes_along(suite):
    Path("suite/deep").mkdir(parents=True)
    Path("suite/base.inc.yaml").write_text("params: {n: [1]}\nsteps: [nonsense: 1]\n")
    case = Path("suite/deep/it's.yaml")
    case.write_text("include: ../base.inc.yaml\n")
    for again in ([], ["--resume"], []):
        suite.run("-o", "suite/out", *again)
        assert list(suite.results().values()) == ["Error"]
    (folder,) = Path("suite/out/failures").iterdir()
    shutil.copytree(folder, "sent")
    repeated = subprocess.run("sent/repeat.sh", capture_output=True, text=True)
    assert "base.inc.yaml:2" in repeated.stdout
    case.unlink()
    suite.write(good="pass")
    suite.run("-o", "suite/out")
    assert not folder.exists()


WRITES_STRUCTS = """\
shaders:
  main:
    glsl: |
      #version 450
      layout(local_size_x = 2) in;
      layout(binding = 0) buffer Out { uint words[]; };
      layout(binding = 1, rgba8) uniform writeonly image2D picture;
      void main() {
        uint i = gl_GlobalInvocationID.x;
        for (uint k = i; k < 16; k += 2) words[k] = 0xc1234567u + k * 0x01000001u;
        imageStore(picture, ivec2(i, 0), vec4(0.1, 0.3, i, 0.7));
      }
structs: {Item: MEMBERS}
buffers: {out: {type: Item, count: 2}}
images: {picture: {format: R8G8B8A8_UNORM, size: [2, 1]}}
steps:
  - dispatch: {groups: [1], bind: {0: out, 1: picture}}
  - expect: {of: out, equals: OUT}
  - expect: {of: picture, equals: PICTURE}
"""


def test_saved_arrays_load_back_as_expectations(suite):
    structs = {"mixed": "{id: u32, place: vec3<f32>, more: i32}", "long": "{a: u64, b: f32, c: i64, d: f64}"}

    def write(out, picture):
        for name, members in structs.items():
            text = WRITES_STRUCTS.replace("MEMBERS", members).replace("OUT", out).replace("PICTURE", picture)
            suite.write(**{name: text.replace("NAME", name)})

    write("1", "0")
    suite.run("-o", "out")
    assert np.load("out/failures/mixed/out.1.expected.npy").tolist() == [1] * 10
    write("{file: ../out/failures/NAME/out.npy}", "{file: ../out/failures/NAME/picture.npy}")
    assert suite.run().returncode == 0, suite.results("message")
    write(
        "{file: ../out/failures/NAME/out.1.actual.npy}", "{file: ../out/failures/mixed/picture.2.actual.npy}"
    )
    assert suite.run().returncode == 0, suite.results("message")


def test_shards_merge_into_the_whole(suite):
    suite.write(bad="fail", **{f"case{number}": "pass" for number in range(11)})
    for number in (1, 2):
        suite.run("--shard", f"{number}/2", "-o", f"part{number}")
    assert suite.command("merge", "part1", "part2", "-o", "all").returncode == 1
    assert len(suite.results(path="all/results.jsonl")) == 12
    assert Path("all/failures.csv").read_text() == "bad,Fail\n"
    assert Path("all/failures/bad/out.npy").exists()
    report = ElementTree.parse("all/junit.xml")
    assert [case.get("name") for case in report.findall(".//testcase[failure]")] == ["bad"]
    good = "part1" if "bad" not in suite.results(path="part1/results.jsonl") else "part2"
    done = suite.command("merge", good, "-o", "half")
    assert (done.returncode, "No results of shard" in done.stdout) == (1, True)
    assert "in both" in suite.command("merge", "part1", "part1", "-o", "twice").stderr


def test_a_known_failure_does_not_excuse_a_broken_case(suite):
    suite.write(rotten="error", new="fail")
    Path("baseline.csv").write_text("rotten,Fail\n")
    assert suite.run("--baseline", "baseline.csv", "--case", "rotten").returncode == 1
    suite.run("-o", "out")
    assert Path("out/failures.csv").read_text() == "new,Fail\nrotten,Error\n"
    assert suite.run("--baseline", "out/failures.csv").returncode == 0
    suite.run("--baseline", "baseline.csv", "--update-baseline")
    assert Path("baseline.csv").read_text() == "rotten,Error\nnew,Fail\n"


def test_a_name_that_is_gone_may_be_skipped_and_a_mistyped_one_is_missing(suite):
    suite.write(good="pass")
    Path("list.txt").write_text("good\ngone\n")
    Path("skips.txt").write_text("gone\n")
    files = ["--caselist", "list.txt", "--skips", "skips.txt"]
    assert suite.run(*files).returncode == suite.command("list", "suite", *files).returncode == 0
    assert suite.run(*files, "--case", "good", "--case", "godo").returncode == 1
    assert suite.results("verdict") == {"good": "Pass", "godo": "Missing"}


def test_tokens_are_replaced_in_scripts_and_kept_for_repeating(suite):
    Path("suite").mkdir()
    Path("suite/a.shader_test").write_text("[test]\nssbo 0 subdata int 0 7\nprobe ssbo int 0 0 == @N@\n")
    assert suite.run("-D", "@N@=@M@", "-D", "@M@=7", "-D", "@N@=9").returncode == 0
    suite.run("-D", "@N@= 8", "-o", "out")
    assert "expected 8" in subprocess.run(["out/failures/a/repeat.sh"], capture_output=True, text=True).stdout
    assert "never end" in suite.run("-D", "@N@=@N@@N@").stdout
    assert "use --device" in suite.run("-D", "1").stderr


def test_shards_of_different_selections_are_not_a_whole(suite):
    suite.write(**{f"case{number}": "pass" for number in range(12)})
    suite.run("--shard", "1/2", "-o", "part1")
    suite.run("--shard", "2/2", "-o", "part2", "--exclude", "case1*")
    done = suite.command("merge", "part1", "part2", "-o", "all")
    assert (done.returncode, "2/2 of selection" in done.stdout) == (1, True)


def test_no_expectation_makes_a_success_of_a_run_in_which_nothing_ran(suite):
    suite.write(exotic="unsupported")
    Path("baseline.csv").write_text("exotic,Fail\n")
    Path("flakes.txt").write_text("exotic\n")
    assert suite.run("--baseline", "baseline.csv", "--flakes", "flakes.txt").returncode == 1


def test_a_baseline_that_cannot_be_written_is_refused_before_the_run(suite):
    suite.write(bad="fail")
    done = suite.run("--baseline", "absent/baseline.csv", "--update-baseline")
    assert (done.returncode, done.stdout) == (2, "")
    assert "its folder does not exist" in done.stderr
