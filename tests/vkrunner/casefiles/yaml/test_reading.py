"""Files, YAML itself, and the errors of a broken case."""

import os
import subprocess
import sys

import pytest

from vkrunner import casefiles
from vkrunner.errors import CaseError

CASE = """\
shaders:
  main:
    spirv: |

      OpCapability Shader
buffers:
  on: {type: u32, count: 1}
  spare: {type: u32, count: 1}
steps:
  - dispatch: {groups: [1], bind: {1.10: on}}
  - expect: {of: on, equals: 010}
"""
NESTED = "S0: {a: u8}, " + ", ".join(f"S{k + 1}: {{a: S{k}}}" for k in range(20))
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40))


@pytest.mark.parametrize(
    "text",
    [CASE, "\ufeff" + CASE.replace("\n", "\r\n"), f"---\n{CASE}...\n", CASE.replace("}\n", "} \t\n\t\n")],
)
def test_scalars_are_read_by_their_keys(load, text):
    case = load(text)
    dispatch, expect = case.steps
    assert list(dispatch.pipeline.bindings) == [(1, 10)]
    assert (expect.resource, expect.values(0, 1).tolist()) == ("on", [10])
    assert case.shaders[0].source == "\nOpCapability Shader\n"
    assert case.shaders[0].where[1:] == (4 + text.startswith("---"), 7)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("buffers", "bufers", 6, "unknown key 'bufers' in case; did you mean buffers?"),
        ("spare", "on", 8, "repeated; it is also on line 7"),
        ("1.10: on", "1.10: on, 01.10: on", 10, "given twice"),
        ("1.10: on", "1.10: onn", 10, "did you mean on?"),
        ("1.10", "RES[0]", 10, "quote text"),
        ("  spare", "\tspare", 8, "not tabs"),
        ("u32, count: 1}\n  s", "u33, count: 1}\n  s", 7, "unknown type 'u33'"),
        ("count: 1}\n  s", "count: 1.5}\n  s", 7, "whole number"),
        ("count: 1}\n  s", "count: 1e12}\n  s", 7, "limit is 64 GiB"),
        ("count: 1}\n  s", "count: 1, init: on}\n  s", 7, "depends on itself"),
        ("count: 1}\n  s", "init: {file: none.bin}}\n  s", 7, "cannot read"),
        ("groups: [1]", "groups: [1], block: [4]", 10, "only for TGSI and OpenCL C"),
        ("groups: [1], ", "", 10, "needs the key 'groups'"),
        ("  - expect", "    expect", 10, "a step has one key"),
        ("  - expect: {of: on, equals: 010}\n", "", 10, "no expect step"),
        ("of: on", "of: spare", 11, "no earlier step could have written it"),
        ("010", "!!python/name:os.system x", 11, "cannot have the tag"),
        ("010", "min(1, 2)", 11, "quote an expression"),
        ("buffers:", "structs: {S: {a: T}, T: {b: 'S[2]'}}\nbuffers:", 6, "contains itself"),
        ("buffers:", f"structs: {{{NESTED}}}\nbuffers:", 6, "at most 16 deep"),
        ("010", "*nowhere", 11, "no anchor"),
        ("010", "[" * 100_000, 11, "at most 64 deep"),
        ("010}\n", "010}\n---\nsteps: []", 13, "one YAML document"),
        ("010", "\x01", 11, "not YAML"),
        ("010", "\0", 11, "not UTF-8"),
        (CASE, BOMB, 18, "aliases may add"),
        (CASE, "# nothing\n", 1, "empty"),
        (CASE, "- 1", 1, "expected a mapping"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors(load, old, new, line, message):
    with pytest.raises(CaseError) as caught:
        load(CASE.replace(old, new))
    assert message in caught.value.message
    assert caught.value.where.line == line


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "binary.yaml").write_bytes(b"a: 1\n\xff\xfe")
    (tmp_path / "folder.amber").mkdir()
    os.mkfifo(tmp_path / "pipe.yaml")
    with open(tmp_path / "huge.yaml", "wb") as file:
        file.truncate(65 << 20)
    for name, message in {
        "binary.yaml": "binary.yaml:2: this is not UTF-8",
        "folder.amber": "not a regular file",
        "pipe.yaml": "not a regular file",
        "huge.yaml": "limit of 64 MiB",
        "missing.yaml": "No such file",
    }.items():
        assert casefiles.variants(tmp_path / name) == [""]
        with pytest.raises(CaseError, match=message):
            casefiles.load(tmp_path / name)


def test_equal_pipelines_are_one(load):
    steps = "".join(
        f"  - dispatch: {{groups: [{k + 1}], bind: {{0: on}}, specialization: {{0: {value}}}}}\n"
        for k, value in enumerate(["0.0", "0.0", "-0.0"])
    )
    first, second, third, *_ = load(CASE.replace("steps:\n", "steps:\n" + steps)).steps
    assert first.pipeline is second.pipeline is not third.pipeline


def test_listing_imports_little(tmp_path):
    (tmp_path / "plain.yaml").write_text(CASE)
    (tmp_path / "family.yaml").write_text("params: {n: [1, 2]}\n" + CASE)
    program = """
import sys, pathlib
from vkrunner.casefiles import variants
for name in ("plain.yaml", "family.yaml"):
    print(variants(pathlib.Path(sys.argv[1], name)), "yaml" in sys.modules, "numpy" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert printed.splitlines() == ["[''] False False", "['_1', '_2'] True False"]


def test_a_plain_case_imports_only_its_own_readers(tmp_path):
    (tmp_path / "plain.yaml").write_text(CASE)
    program = """
import sys, pathlib
from vkrunner.casefiles import load
load(pathlib.Path(sys.argv[1]))
print(*(name.rpartition(".")[2] for name in sys.modules if name.startswith("vkrunner")))
"""
    imported = subprocess.check_output([sys.executable, "-c", program, tmp_path / "plain.yaml"], text=True)
    rare = {"draws", "families", "functions", "glsl", "indirect", "levels", "scenes", "similar", "templates"}
    assert "loader" in imported.split()
    assert rare.isdisjoint(imported.split())
