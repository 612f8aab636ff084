"""TGSI in cases: registers against what is bound to them."""

import pytest

import vkrunner
from vkrunner.model.outcome import Status

CASE = """shaders:
  main:
    tgsi: |
      COMP PROPERTY CS_FIXED_BLOCK_WIDTH 1
      DCL BUFFER[0] DCL RES[0], 2D DCL IMAGE[0], 2D, PIPE_FORMAT_R32_UINT DCL SAMP[0] DCL CONST[1][0..3]
      DCL TEMP[0] IMM UINT32 {{0, 7}}
      {code}
      STORE BUFFER[0].x, IMM[0].xxxx, TEMP[0] END
buffers:
  out: {{type: u32, count: 1}}
  seven: {{type: u32, init: [7]}}
  own: {{type: u32, init: [address(seven), address(seven) + 4]}}
images:
  bytes: {{format: R8_UINT, size: [1, 1], init: 7}}
  real: {{format: R32_SFLOAT, size: [1, 1], type: u32, init: 0x40000007}}
samplers:
  plain: {{}}
steps:
  - dispatch: {{groups: 1, {options} bind: {{'BUFFER[0]': out, {bind}}}}}
  - expect: {{of: out, equals: 7}}
"""
THROUGH_HANDLE = (
    "LOAD TEMP[0].x, RINPUT.{}, IMM[0] STORE RGLOBAL.x, TEMP[0], IMM[0].yyyy MOV TEMP[0], IMM[0].yyyy"
)


def run(run_text, code, bind, options=""):
    return run_text(CASE.format(code=code, bind=bind, options=options))


@pytest.mark.parametrize(
    ("code", "bind"),
    [
        ("MOV TEMP[0].x, CONST[1][0]", "'CONST[1]': seven"),
        ("LOAD TEMP[0], RES[0], IMM[0].xxxx", "'RES[0]': bytes, 'SAMP[0]': plain, INPUT: seven"),
        (
            "TEX TEMP[0], IMM[0], SAMP[0], 2D AND TEMP[0], TEMP[0], IMM[0].yyyy",
            "'SAMP[0]': {resource: real, sampler: plain}",
        ),
        (THROUGH_HANDLE.format("x"), "INPUT: own, GLOBAL: [own, seven]"),
    ],
)
def test_accepted(run_text, code, bind):
    outcome = run(run_text, code, bind)
    assert outcome.status == Status.PASS, outcome.message


@pytest.mark.parametrize(
    ("code", "bind", "options", "message"),
    [
        ("", "'BUFFER[1]': seven", "", ":19: the program declares no BUFFER[1]"),
        ("LOAD TEMP[0], RINPUT, IMM[0]", "", "", ":19: the program uses INPUT, and nothing is bound to it"),
        ("", "'RES[0]': seven", "", "RES[0] takes an image, and 'seven' is a plain buffer"),
        ("", "'IMAGE[0]': bytes", "", "IMAGE[0] is declared as PIPE_FORMAT_R32_UINT, and 'bytes' is R8_UINT"),
        ("", "'SAMP[0]': bytes", "", "SAMP[0] takes a sampler"),
        ("", "'CONST[1]': plain", "", "CONST[1] takes a buffer or an image"),
        ("", "INPUT: [seven, own]", "", "INPUT takes one resource"),
        (
            "MOV TEMP[0].x, CONST[1][1]",
            "'CONST[1]': seven",
            "",
            "reads 20 bytes of CONST[1], and 'seven' has 4",
        ),
        ("", "", "block: 2,", ":19: the program fixes its block as [1, 1, 1], so it cannot be [2, 1, 1]"),
        ("", "", "entry: main,", "the index of an instruction, not 'main'"),
        ("", "", "entry: 9,", "cannot start at instruction 9"),
        ("LOAD TEMP[0], RLOCAL, IMM[0]", "", "", ":7:7: local memory needs a size"),
        ("LOAD TEMP[0], RGLOBAL, IMM[0]", "", "", ":7:21: the program uses global memory, but GLOBAL has no"),
    ],
)
def test_error(run_text, code, bind, options, message):
    outcome = run(run_text, code, bind, options)
    assert outcome.status == Status.ERROR
    assert message in outcome.message


def test_a_store_between_global_buffers_fails(run_text):
    outcome = run(run_text, THROUGH_HANDLE.format("y"), "INPUT: own, GLOBAL: [own, seven]")
    assert outcome.status == Status.FAIL
    assert "wrote outside" in outcome.message


def test_dispatch_from_python_takes_memory_sizes_and_the_schedule(driver):
    text = """COMP DCL SV[0], THREAD_ID DCL BUFFER[0] DCL TEMP[0..1] IMM UINT32 {4, 252}
    UMUL TEMP[0].x, SV[0], IMM[0] XOR TEMP[0].y, TEMP[0].xxxx, IMM[0]
    STORE RLOCAL.x, TEMP[0], SV[0] LOAD TEMP[1].x, RLOCAL, TEMP[0].yyyy
    STORE BUFFER[0].x, TEMP[0], TEMP[1] END"""
    bind = {"BUFFER[0]": vkrunner.Output(64, "u4")}
    with vkrunner.Device(driver, jobs=1) as device:
        after = device.dispatch(tgsi=text, block=64, bind=bind, local_memory=256, lockstep=True)
    assert after["BUFFER[0]"].tolist() == list(range(63, -1, -1))
