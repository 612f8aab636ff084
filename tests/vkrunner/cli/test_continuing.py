"""`--resume` and `--rerun-failed` keep only results that still hold, and never hide a failure."""

import json
from pathlib import Path

import pytest

READS_FILES = """\
include: shared.inc.yaml
shaders: {main: {spirv: {file: main.spvasm}}}
buffers: {out: {type: u32, count: 1}}
steps:
  - dispatch: {groups: [1], bind: {0: out}}
  - expect: {of: out, equals: {file: seven.bin}}
"""


def write_files(suite):
    shader = suite.cases["pass"].partition("spirv: |\n")[2].partition("buffers:")[0]
    suite.write(a=READS_FILES, b="pass")
    Path("suite/shared.inc.yaml").write_text("description: shared\n")
    Path("suite/main.spvasm").write_text(shader)
    Path("suite/seven.bin").write_bytes(b"\7\0\0\0")


@pytest.mark.parametrize(
    ("file", "old", "new", "status"),
    [
        ("shared.inc.yaml", b"description", b"descriptoin", "Error"),
        ("main.spvasm", b"%u32 7", b"%u32 8", "Fail"),
        ("seven.bin", b"\7", b"\6", "Fail"),
    ],
)
def test_a_change_in_a_file_that_a_case_reads_is_noticed(suite, file, old, new, status):
    write_files(suite)
    assert suite.run().returncode == 0
    Path("suite", file).write_bytes(Path("suite", file).read_bytes().replace(old, new))
    assert "Resuming after 1 results" in suite.run("--resume").stdout
    assert suite.results() == {"a": status, "b": "Pass"}


def test_results_hold_in_another_checkout_and_not_under_other_retries(suite):
    write_files(suite)
    suite.run()
    Path("suite").rename("moved")
    again = ["run", "moved", "--driver", suite.driver, "--results", "results.jsonl", "--resume"]
    assert "Resuming after 2 results" in suite.command(*again).stdout
    assert "Dropped 2 results" in suite.command(*again, "--retries", "0").stdout


def test_a_rerun_keeps_the_results_that_it_does_not_replace(suite):
    suite.write(a="pass", b="fail", c="fail")
    suite.run("-o", "out")
    seconds = suite.results("seconds")["a"]
    suite.write(b="pass")
    assert suite.run("-o", "out", "--rerun-failed", "--case", "b").returncode == 1
    assert (suite.results(), suite.results("seconds")["a"]) == (
        {"a": "Pass", "b": "Pass", "c": "Fail"},
        seconds,
    )
    assert [path.name for path in Path("out/failures").iterdir()] == ["c"]
    suite.write(c="pass")
    assert suite.run("-o", "out", "--rerun-failed").returncode == 0


@pytest.mark.parametrize("keep", [["--results", "results.jsonl"], []])
def test_a_rerun_is_not_green_while_a_case_has_never_run(suite, keep):
    command = ["run", "suite", "--driver", suite.driver, "-j1", *keep]
    suite.write(a="fail", b="pass", c="fail")
    suite.command(*command, "--fail-fast")
    suite.write(a="pass")
    if keep:
        done = suite.command(*command, "--rerun-failed", "--case", "a")
        assert (done.returncode, "2 of 3 cases have no result" in done.stdout) == (1, True)
    done = suite.command(*command, "--rerun-failed")
    assert (done.returncode, "2 Pass, 1 Fail" in done.stdout) == (1, True)


SHADERS = {
    "glsl": (
        '#version 450\n#extension GL_GOOGLE_include_directive : require\n#include "value.h"\n'
        "layout(binding = 0) buffer Out { uint word; };\nvoid main() { word = VALUE; }",
        "bind: {0: out}",
    ),
    "opencl": (
        '#include "value.h"\nkernel void put(global uint *word) { *word = VALUE; }',
        "block: [1], args: [out]",
    ),
    "tgsi": (
        '#include "value.h"\nCOMP\nDCL BUFFER[0]\nIMM[0] UINT32 {0, VALUE, 0, 0}\n'
        "STORE BUFFER[0].x, IMM[0].xxxx, IMM[0].yyyy\nEND",
        'block: [1], bind: {"BUFFER[0]": out}',
    ),
}


def test_a_change_in_an_included_header_is_noticed_in_every_language(suite):
    for language, (source, binding) in SHADERS.items():
        text = f"shaders: {{main: {{{language}: {json.dumps(source)}}}}}\n"
        text += "buffers: {out: {type: u32, count: 1}}\n"
        text += f"steps:\n  - dispatch: {{groups: [1], {binding}}}\n  - expect: {{of: out, equals: 7}}\n"
        suite.write(**{language: text, f"{language}_again": text})
    Path("suite/value.h").write_text("#define VALUE 7\n")
    done = suite.run("-j1")
    assert done.returncode == 0, done.stdout
    Path("suite/value.h").write_text("#define VALUE 8\n")
    suite.run("--resume")
    assert list(suite.results().values()) == ["Fail"] * 6
