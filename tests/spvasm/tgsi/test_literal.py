"""On the reference, a program's faults are reported with their line, and what TGSI defines is no fault."""

import numpy as np
import pytest

import spvasm
from spvasm import tgsi
from spvasm.emit import FloatControls
from vkrunner.model.outcome import Status
from vkrunner.model.resources import Sampler

# TEMP[0].x is the invocation's own byte address, and TEMP[0].y its neighbour's. The code is on line 4.
HEAD = """COMP DCL SV[0], THREAD_ID DCL BUFFER[0..1] DCL MEMORY[0], SHARED DCL TEMP[0..1]
DCL TEMP[2..3], ARRAY(1) DCL CONST[0][0] DCL RES[0], 2D, WR DCL SVIEW[0], 2D, FLOAT DCL SAMP[0]
IMM UINT32 {0, 1, 4, 64} UMUL TEMP[0].x, SV[0], IMM[0].z XOR TEMP[0].y, TEMP[0].x, IMM[0].z
"""
EXCHANGE = "STORE {0}.x, TEMP[0].x, SV[0] {1} LOAD TEMP[1].x, {0}, TEMP[0].y"
WAIT = "BGNLOOP {} UIF TEMP[1].x BRK ENDIF ENDLOOP"
FAULTS = {
    "unset register": ("", "'TEMP[1].x' is read before it is set"),
    "unset array": ("MOV TEMP[1].x, TEMP[SV[0].x+2](1)", "is read before it is set"),
    "unset shared memory": ("LOAD TEMP[1].x, MEMORY[0], TEMP[0]", "LOCAL"),
    "outside an array": ("MOV TEMP[SV[0].x+3](1), SV[0] MOV TEMP[1], SV[0]", "out of bounds"),
    "outside shared memory": ("LOAD TEMP[1].x, MEMORY[0], IMM[0].w", "out of bounds"),
    "outside constants": ("MOV TEMP[1].x, CONST[0][SV[0].x]", "out of bounds"),
    "past a row": ("LOAD TEMP[1].x, RES[0], IMM[0].zxxx", "out of bounds"),
    "outside a texture": ("TXF TEMP[1].x, IMM[0].zxxx, SAMP[0], 2D", "out of bounds"),
    "no such buffer": ("LOAD TEMP[1].x, BUFFER[SV[0].x+1], IMM[0].x", "an indirect index is out of bounds"),
    "no barrier": (EXCHANGE.format("MEMORY[0]", ""), "data race"),
    "no fence": (EXCHANGE.format("BUFFER[1]", "BARRIER"), "data race"),
    "wrong fence": (EXCHANGE.format("BUFFER[1]", "MFENCE MEMORY[0] BARRIER"), "data race"),
    "one texel for all": ("STORE RES[0], IMM[0].x, SV[0] MOV TEMP[1], SV[0]", "data race"),
    "polling by loads": (
        "STORE BUFFER[1].x, TEMP[0].x, IMM[0].y " + WAIT.format("LOAD TEMP[1].x, BUFFER[1], TEMP[0].y"),
        "data race",
    ),
}
DEFINED = {
    "barrier": (EXCHANGE.format("MEMORY[0]", "BARRIER"), [1, 0]),
    "fence": (EXCHANGE.format("BUFFER[1]", "MEMBAR IMM[0].y BARRIER"), [1, 0]),
    "barrier of 2012": ("RESQ TEMP[1], RES[0] " + EXCHANGE.format("BUFFER[1]", "BARRIER"), [1, 0]),
    "polling by atomics": (
        "ATOMXCHG TEMP[1].x, BUFFER[1], TEMP[0].x, IMM[0].z "
        + WAIT.format("ATOMOR TEMP[1].x, BUFFER[1], TEMP[0].y, IMM[0].x"),
        [4, 4],
    ),
    "neighbouring texels": ("STORE RES[0], SV[0], SV[0] LOAD TEMP[1].x, RES[0], SV[0]", [0, 1]),
    "the last texel": ("LOAD TEMP[1].x, RES[0], IMM[0].yyyy UADD TEMP[1].x, TEMP[1], SV[0]", [7, 8]),
    "outside a Direct3D view": ("SAMPLE_I TEMP[1].x, IMM[0].zxxx, SVIEW[0]", [0, 0]),
    "division by zero": ("UDIV TEMP[1].x, IMM[0].z, SV[0].x", [0xFFFFFFFF, 4]),
    "a long shift": ("SHL TEMP[1].x, SV[0], IMM[0].w", [0, 1]),
    "a huge float": ("NOT TEMP[1].x, SV[0] U2F TEMP[1].x, TEMP[1] F2I TEMP[1].x, TEMP[1]", [2**31 - 1] * 2),
}


@pytest.fixture(scope="module")
def executor(reference):
    return reference


def attempt(device, code, **options):
    bind = {
        "BUFFER[0]": np.zeros(2, "u4"),
        "BUFFER[1]": np.zeros(2, "u4"),
        "CONST[0]": np.zeros(4, "u4"),
        "RES[0]": device.image(np.full(6, 7, "u1"), "R8_UINT", 3, 2),
        "SVIEW[0]": device.image(np.ones(4, "f4"), "R32_SFLOAT", 2, 2),
        "SAMP[0]": Sampler(),
    }
    text = f"{HEAD}{code} STORE BUFFER[0].x, TEMP[0].x, TEMP[1] END"
    return device.attempt(text, bind, block=2, local_memory=8, **options)


@pytest.mark.parametrize("name", FAULTS)
def test_fault(device, name):
    code, message = FAULTS[name]
    outcome, _ = attempt(device, code)
    assert (outcome.status, outcome.undefined) == (Status.ERROR, True), outcome.message
    assert message in outcome.message
    assert outcome.message.startswith("kernel.tgsi:4")


@pytest.mark.parametrize("name", DEFINED)
def test_defined(device, name):
    code, expected = DEFINED[name]
    outcome, buffers = attempt(device, code)
    assert outcome.status == Status.PASS, outcome.message
    assert buffers["BUFFER[0]"].tolist() == expected


def test_a_schedule_that_the_case_asks_for_orders_its_rounds(device):
    outcome, buffers = attempt(device, EXCHANGE.format("BUFFER[1]", ""), lockstep=True)
    assert outcome.status == Status.PASS, outcome.message
    assert buffers["BUFFER[0]"].tolist() == [1, 0]
    in_one_round = "UIF SV[0] STORE BUFFER[1].x, IMM[0].x, SV[0] ENDIF LOAD TEMP[1].x, BUFFER[1], IMM[0].x"
    outcome, _ = attempt(device, in_one_round, lockstep=True)
    assert outcome.undefined and "data race" in outcome.message


@pytest.mark.parametrize(
    ("opcode", "modes"),
    [
        ("ADD", {"RoundingModeRTE", "SignedZeroInfNanPreserve"}),
        ("FSLT", {"SignedZeroInfNanPreserve"}),
        ("OR", set()),
    ],
)
def test_float_controls_are_declared_where_results_depend_on_them(opcode, modes):
    text = f"COMP PROPERTY CS_FIXED_BLOCK_WIDTH 1 DCL TEMP[0] {opcode} TEMP[0], TEMP[0], TEMP[0] END"
    options = tgsi.Options(float_controls=FloatControls(round_to_even=(32, 64), preserve_nan=(32, 64)))
    (entry,) = spvasm.reflect(tgsi.translate(text, options).binary).entry_points
    assert set(entry.modes) - {"LocalSize"} == modes
