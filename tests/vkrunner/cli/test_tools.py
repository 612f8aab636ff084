"""A compiler developer's own programs, and what shaders print, through the command and from Python."""

import json
import shlex
import signal
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import vkrunner
from vkrunner.errors import SetupError
from vkrunner.planning.tools import Tools

GLSL = """#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) buffer Data { uint word; };
layout(binding = 1) buffer Unused { uint spare; };
layout(constant_id = 0) const uint unused = 0;
void main() { debugPrintfEXT("<b>%u</b>", word); word += 4; }"""
CASE = f"""
shaders: {{main: {{glsl: {json.dumps(GLSL)}}}}}
buffers: {{data: {{type: u32, init: [3]}}, spare: {{type: u32, init: [0]}}}}
steps:
  - dispatch: {{groups: 1, bind: {{0: data, 1: spare}}, specialization: {{0: 1}}}}
  - expect: {{of: data, equals: 7}}
"""


def installed(tool):
    return Tools().need(tool).path


def program(name, script):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def test_what_a_shader_prints_is_in_the_terminal_and_in_every_report(suite):
    suite.write(good=CASE, bad=CASE.replace("equals: 7", "equals: 8").replace("init: [3]", "init: [5]"))
    done = suite.command("run", "suite", "--driver", suite.driver, "--output", "out")
    assert "good\n    > <b>3</b>\n" in done.stdout
    assert suite.results("printed", "out/results.jsonl") == {"good": ["<b>3</b>"], "bad": ["<b>5</b>"]}
    outputs = {each.text for each in ElementTree.parse("out/junit.xml").iter("system-out")}
    assert outputs == {"<b>3</b>", "<b>5</b>"}
    assert "\\u003cb>3\\u003c/b>" in Path("out/index.html").read_text()
    assert Path("out/failures/bad/shader.log").read_text() == "<b>5</b>\n"
    suite.write(bad=CASE)
    assert suite.command("run", "suite", "--driver", suite.driver, "--output", "out").returncode == 0
    assert not Path("out/failures/bad").exists()


def test_named_programs_run_and_are_recorded(suite):
    optimized = suite.cases["pass"].replace("groups: [1]", "groups: [1], optimize: [-O]")
    suite.write(compiled=CASE, assembled=optimized)
    tools = ("glslang", "spirv-as", "spirv-opt", "spirv-val")
    paths = {tool: program(tool, f'echo {tool} "$1" >>calls; exec {installed(tool)} "$@"') for tool in tools}
    assert suite.run("-j1", *(f"--tool={tool}={path}" for tool, path in paths.items())).returncode == 0
    calls = [line.split() for line in Path("calls").read_text().splitlines()]
    assert {tool for tool, argument in calls if argument not in ("--version", "--help")} == set(tools)
    recorded = suite.results("tools")
    assert list(recorded["compiled"]) == ["glslang", "spirv-val"]
    assert recorded["assembled"]["spirv-opt"].startswith("SPIRV-Tools")
    assert recorded["assembled"]["spirv-opt"].endswith(f"({paths['spirv-opt']})")


def test_a_broken_build_is_never_green_not_even_on_resuming(suite):
    suite.write(compiled=CASE)
    path = program("mine", f'exec {installed("glslang")} "$@"')
    assert suite.run(f"--tool=glslang={path}").returncode == 0
    program("mine", "kill -SEGV $$")
    done = suite.run(f"--tool=glslang={path}", "--resume")
    assert done.returncode != 0
    assert "mine died of signal 11" in done.stdout


@pytest.mark.parametrize("ending", ["timeout", "ctrl-c", "worker killed"])
def test_a_tool_that_is_cut_short_leaves_no_temporary_folder(suite, monkeypatch, ending):
    suite.write(compiled=CASE)
    temporary = Path("temporary").absolute()
    anothers = temporary / "vkrunner-another"
    anothers.mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(temporary))
    last_step = "kill -KILL $PPID" if ending == "worker killed" else "sleep 60"
    path = program("stuck", f'echo "$1" >given; {last_step}')
    options = ["--filter-modules", f"{path} {{in}}", "--retries=0", "--no-diagnosis"]
    process = suite.start(*suite.run_arguments(*options, f"--timeout={3 if ending == 'timeout' else 60}"))
    given = suite.until(lambda: Path("given").exists() and Path("given").read_text())
    if ending == "ctrl-c":
        process.send_signal(signal.SIGINT)
    process.communicate(timeout=120)
    assert Path(given).parent.parent == temporary
    assert list(temporary.iterdir()) == [anothers]


MISCOMPILE = (
    "import sys; from spvasm import ir; module = ir.parse(sys.stdin.buffer.read())\n"
    "for each in module.instructions(): each.op = each.op.replace('OpIAdd', {!r})\n"
    "sys.stdout.buffer.write(ir.write(module))"
)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (["cat"], "Pass", ""),
        ([installed("spirv-opt"), "-O", "--target-env={env}", "{in}", "-o", "{out}"], "Pass", ""),
        ([sys.executable, "-c", MISCOMPILE.format("OpIMul")], "Fail", "12"),
        ([sys.executable, "-c", MISCOMPILE.format("OpFAdd")], "Fail", "the module filter spoilt"),
        (["true"], "Fail", "it gave no module"),
        (["sh", "-c", "echo out of cheese >&2; exit 1"], "Fail", "out of cheese"),
    ],
)
def test_a_filter_is_what_the_suite_tests(write_case, driver, command, status, message):
    with vkrunner.Device(driver, filter_modules=shlex.join(command)) as device:
        (result,) = device.run(write_case(CASE))
    assert (result.status, "module filter" in dict(result.tools)) == (status, True)
    assert message in result.message


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--tool=glslang", "NAME=PROGRAM"),
        ("--tool=spirv-otp=true", "did you mean spirv-opt?"),
        ("--tool=dxc=./absent", "cannot run ./absent"),
        ("--filter-modules='", "cannot read the module filter"),
    ],
)
def test_a_faulty_option_stops_the_run(suite, option, message):
    suite.write(one="pass")
    done = suite.run(option)
    assert done.returncode == 2
    assert message in done.stderr


def test_dispatch_prints(driver, capsys):
    with vkrunner.Device(driver) as device:
        device.dispatch(glsl=GLSL, bind={0: np.uint32([9])})
    assert (device.printed, capsys.readouterr().out) == (("<b>9</b>",), "<b>9</b>\n")
    with pytest.raises(SetupError, match="there is no tool 'gcc'"):
        vkrunner.Device(driver, tools={"gcc": "true"})
