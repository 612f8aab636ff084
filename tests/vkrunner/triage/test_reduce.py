import signal
from pathlib import Path

import pytest
import yaml

from vkrunner import casefiles
from vkrunner.execute.ways import Way

KERNEL = """\
shaders:
  main:
    opencl: |
      #define MIX(a, b) ((a) ^ (b))
      uint mixed(uint a, uint b) { return MIX(a, b) + 1; }
      kernel void run(global uint* spare, global const uint* in, global uint* out) {
        uint n = get_global_id(0);
        spare[n] = n;
        for (int turn = 0; turn < 2; turn++) out[n] = mixed(in[n], 1);
      }
buffers:
  spare: {type: u32, count: 8}
  in: {type: u32, init: [0, 2, 4, 6, 8, 11, 12, 14]}
  out: {type: u32, count: 8}
steps:
  - repeat:
      count: 2
      steps:
        - dispatch: {groups: [2], block: [4], args: [spare, in, out]}
        - expect: {of: spare, equals: i}
        - expect: {of: out, equals: (i * 2 + (i == 5) ^ 1) + 1}
"""
TGSI = """\
shaders:
  main:
    tgsi: |
      COMP
      DCL BUFFER[0..1]
      DCL TEMP[0..1]
      IMM[0] UINT32 {0, 3, 0, 0}
        0: LOAD TEMP[0].x, BUFFER[0], IMM[0].xxxx
        1: UADD TEMP[1].x, TEMP[0].xxxx, IMM[0].yyyy
        2: STORE BUFFER[1].x, IMM[0].xxxx, TEMP[1].xxxx
        3: UIF TEMP[0].xxxx
        4:   XOR TEMP[0].x, TEMP[0].xxxx, IMM[0].yyyy
        5: ENDIF
        6: STORE BUFFER[0].x, IMM[0].xxxx, TEMP[0].xxxx
        7: END
buffers:
  word: {type: u32, init: [1]}
  other: {type: u32, count: 1}
steps:
  - dispatch: {groups: 1, bind: {'BUFFER[0]': word, 'BUFFER[1]': other}}
  - expect: {of: word, equals: 2}
"""
AMBER = """\
#!amber
SHADER compute flip GLSL
#version 450
layout(binding = 0) buffer Data { uint word; };
void main() { word ^= 1u; }
END
BUFFER data DATA_TYPE uint32 DATA 1 5 END
PIPELINE compute pipe
  ATTACH flip
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipe 1 1 1
EXPECT data IDX 0 EQ 0
"""
BYTES = """\
shaders:
  main:
    opencl: |
      kernel void run(global const uchar* in, global uchar* out) {
        out[get_global_id(0)] = in[get_global_id(0)] ^ 1;
      }
buffers:
  in: {type: u8, init: [0, 2, 4, 6, 8, 11]}
  out: {type: u8, count: 6}
steps:
  - dispatch: {groups: [2], block: [3], args: [in, out]}
  - expect: {of: out, equals: [1, 3, 5, 7, 9, 10]}
"""
ITEMS = """\
#version 450
struct Item { uint key; uint weight; };
layout(binding = 0) buffer In { Item items[]; };
layout(binding = 1) buffer Out { uint result[]; };
void main() { result[gl_WorkGroupID.x] = items[0].key + (items[0].weight ^ 255u); }
"""


def reduce(suite, text, *options, name="big.yaml", output="small.yaml"):
    Path(name).write_text(text)
    return suite.command("reduce", name, "-o", output, *options)


def shows_the_bug(suite, spoilt, path="small.yaml"):
    with_bug = suite.command("run", path, *spoilt)
    return with_bug.returncode == 1 and suite.command("run", path, "--driver", "reference").returncode == 0


def test_every_part_of_a_case_shrinks(suite, spoilt):
    done = reduce(suite, KERNEL, *spoilt)
    assert done.returncode == 0, done.stderr
    text = Path("small.yaml").read_text()
    small = yaml.safe_load(text)
    source = small["shaders"]["main"]["opencl"]
    assert source.count(";") <= 2
    assert "^" in source
    assert "spare" not in text
    assert [next(iter(step)) for step in small["steps"]] == ["dispatch", "expect"]
    assert all(buffer["count"] <= 2 for buffer in small["buffers"].values())
    assert text.startswith("# This fails on ")
    assert "]: got " in text
    assert shows_the_bug(suite, spoilt)


def test_bytes_go_on_in_the_module_that_takes_whole_words(suite, spoilt):
    assert reduce(suite, BYTES, *spoilt, "--spirv").returncode == 0
    assert "spirv" in yaml.safe_load(Path("small.yaml").read_text())["shaders"]["main"]
    assert shows_the_bug(suite, spoilt)


@pytest.mark.parametrize("output", ["bytes.amber", "bytes.vk_shader_test"])
def test_a_script_gives_that_module_whole_words(suite, output):
    Path("bytes.yaml").write_text(BYTES)
    assert suite.command("convert", "bytes.yaml", "-o", output).returncode == 0
    assert suite.command("run", output, "--driver", "reference").returncode == 0


def test_the_reference_gives_it_whole_words_too(suite):
    Path("bytes.yaml").write_text(BYTES)
    outcome = Way().behaving(literal=False).run(casefiles.load(Path("bytes.yaml")))
    assert outcome.status == "Pass", outcome.message


def test_so_does_a_driver_that_checks_ranges(suite):
    Path("bytes.yaml").write_text(BYTES + "requires: [robustBufferAccess]\n")
    assert "1 Pass" in suite.command("run", "bytes.yaml", "--driver", suite.driver).stdout


def test_a_new_case_needs_no_expectation_and_keeps_the_members_of_its_struct(suite, spoilt):
    Path("items.comp").write_text(ITEMS)
    assert suite.command("new", "items.comp", "-o", "new.yaml").returncode == 0
    innocent = suite.command("reduce", "new.yaml", "-o", "small.yaml", "--driver", suite.driver)
    assert innocent.returncode == 1 and "values that Vulkan allows" in innocent.stderr
    assert suite.command("reduce", "new.yaml", "-o", "small.yaml", *spoilt).returncode == 0
    small = yaml.safe_load(Path("small.yaml").read_text())
    assert list(small["structs"]["Item"]) == ["key", "weight"]
    assert "uint key; uint weight;" in small["shaders"]["main"]["glsl"]
    assert shows_the_bug(suite, spoilt)


def test_tgsi_stays_tgsi(suite, spoilt):
    assert reduce(suite, TGSI, *spoilt).returncode == 0
    small = yaml.safe_load(Path("small.yaml").read_text())
    lines = small["shaders"]["main"]["tgsi"].splitlines()
    assert [line.split()[1] for line in lines if ":" in line] == ["LOAD", "XOR", "STORE", "END"]
    assert list(small["buffers"]) == ["word"]
    assert shows_the_bug(suite, spoilt)


def test_a_crash_goes_on_in_the_module(suite, crashing):
    straight = TGSI.replace("UIF TEMP[0].xxxx", "NOP").replace("ENDIF", "NOP")
    assert reduce(suite, straight, *crashing, "--spirv").returncode == 0
    assert "#   the worker died of SIGABRT" in Path("small.yaml").read_text()
    module = yaml.safe_load(Path("small.yaml").read_text())["shaders"]["main"]["spirv"]
    assert "%bitwise_xor = OpBitwiseXor" in module
    assert module.count("Op") < 30
    assert shows_the_bug(suite, crashing)


@pytest.mark.parametrize("output", ["small.amber", "small.vk_shader_test"])
def test_a_script_is_written_when_the_time_is_up(suite, spoilt, output):
    done = reduce(suite, AMBER, *spoilt, "--seconds", "0.001", name="big.amber", output=output)
    assert "the time was up" in done.stdout, done.stderr
    assert shows_the_bug(suite, spoilt, output)


def test_ctrl_c_leaves_the_best_case_so_far(suite, spoilt):
    Path("big.yaml").write_text(KERNEL)
    process = suite.start("reduce", "big.yaml", "-o", "small.yaml", *spoilt)
    suite.until(lambda: Path("runs").exists() and len(Path("runs").read_text()) > 3)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate()[0]
    assert process.returncode == 130
    assert shows_the_bug(suite, spoilt)


@pytest.mark.parametrize(("groups", "reason"), [(1, "its expectation is wrong"), (2, "it is undefined")])
def test_a_case_that_is_at_fault_is_refused(suite, spoilt, groups, reason):
    text = TGSI.replace("groups: 1", f"groups: {groups}").replace("equals: 2", "equals: 20")
    done = reduce(suite, text, *spoilt)
    assert done.returncode == 1
    assert reason in done.stderr
    assert not Path("small.yaml").exists()


def test_a_case_that_passes_is_refused(suite):
    done = reduce(suite, TGSI, "--driver", suite.driver)
    assert (done.returncode, done.stderr) == (1, "vkrunner: big was not reduced: it passes on this driver\n")


@pytest.mark.parametrize(("output", "reason"), [("big.yaml", "an input"), ("small.txt", "ends in")])
def test_a_bad_output_is_refused(suite, spoilt, output, reason):
    done = reduce(suite, TGSI, *spoilt, output=output)
    assert done.returncode == 2
    assert reason in done.stderr
    assert Path("big.yaml").read_text() == TGSI
