"""Subgroup operations, for whatever size of subgroup the device has."""

import numpy as np
import pytest

LANES = np.arange(64)
VALUES = np.repeat(np.where(LANES < 32, LANES // 16 * 7, LANES * 5 % 3)[:, None], 4, axis=1).astype("u4")


@pytest.fixture
def size(device):
    declare = "DCL SV[3], SUBGROUP_SIZE DCL SV[4], SUBGROUP_INVOCATION"
    got = device.map("MOV TEMP[0].x, SV[3] MOV TEMP[0].y, SV[4].xxxx", count=64, declare=declare)
    np.testing.assert_array_equal(got[:, 1], LANES % got[0, 0])
    return int(got[0, 0])


def bits(flags):
    return sum(1 << lane for lane in np.flatnonzero(flags).tolist())


OPERATIONS = {
    "VOTE_ANY TEMP[0].x, TEMP[1]": lambda values: 0xFFFFFFFF * values.any(),
    "VOTE_ALL TEMP[0].x, TEMP[1]": lambda values: 0xFFFFFFFF * values.all(),
    "VOTE_EQ TEMP[0].x, TEMP[1]": lambda values: 0xFFFFFFFF * (values == values[0]).all(),
    "BALLOT TEMP[0].xy, TEMP[1]": bits,
    "READ_FIRST TEMP[0].x, TEMP[1]": lambda values: values[0],
    "READ_INVOC TEMP[0].x, TEMP[1], IMM[0].wwww": lambda values: values[2],
}


@pytest.mark.parametrize("code", OPERATIONS)
def test_operation(device, size, lockstep, code):
    expected = [
        int(OPERATIONS[code](values)) for values in VALUES[:, 0].reshape(-1, size) for _ in range(size)
    ]
    assert device.map(code, VALUES, lockstep=lockstep).view("u8")[:, 0].tolist() == expected


def test_only_active_invocations_count_and_they_come_together_again(device, size, lockstep):
    code = """
    UIF TEMP[1]
      STORE BUFFER[1], TEMP[9], TEMP[1] STORE BUFFER[1], TEMP[9], TEMP[1]
      BALLOT TEMP[0].xy, IMM[0].zzzz
    ENDIF
    BALLOT TEMP[2].xy, IMM[0].zzzz MOV TEMP[0].zw, TEMP[2].xyxy"""
    groups = VALUES[:, 0].reshape(-1, size)
    expected = [[bits(values) * bool(value), 2**size - 1] for values in groups for value in values]
    assert device.map(code, VALUES, lockstep=lockstep).view("u8").tolist() == expected


@pytest.mark.parametrize(
    ("name", "relation"),
    [("EQ", np.equal), ("GE", np.greater_equal), ("GT", np.greater), ("LE", np.less_equal), ("LT", np.less)],
)
def test_masks(device, size, name, relation):
    got = device.map("MOV TEMP[0], SV[3]", count=64, declare=f"DCL SV[3], SUBGROUP_{name}_MASK")
    assert got.view("u8")[:, 0].tolist() == [bits(relation(np.arange(size), lane % size)) for lane in LANES]


def test_clock_does_not_run_backwards(device):
    # The reference's clock starts at 0, and advances at the end of each block.
    code = """UIF SV[0] NOP ENDIF
    CLOCK TEMP[0].xy LOAD TEMP[2], BUFFER[0], TEMP[9] CLOCK TEMP[1].xy MOV TEMP[0].zw, TEMP[1].xyxy"""
    first, second = device.map(code, count=4).view("u8").T
    assert first.all()
    assert (second >= first).all()
