"""Control flow under both schedules, and the choice between them."""

import random

import numpy as np
import pytest

from spvasm import tgsi
from vkrunner.model.outcome import Status

NUMBERS = "IMM UINT32 {0, 1, 2, 3} IMM UINT32 {4, 5, 6, 7}"
CHANNELS = "xyzw"


def number(value):
    return f"IMM[{1 + value // 4}].{CHANNELS[value % 4] * 4}"


class Jump(Exception):
    pass


class RandomProgram:
    """Random structured code as TGSI, and as Python functions of a list of four words."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.text, self.subroutines, self.counters = [], [], 0
        for _ in range(2):
            start = len(self.text)
            self.text.append("BGNSUB")
            self.subroutines.append((start, self.block(2, ["RET", "RET", "END"])))
            self.text.append("ENDSUB")
        self.entry = len(self.text)
        self.text += ["UMUL TEMP[1].x, SV[0], IMM[0]", "LOAD TEMP[0], BUFFER[0], TEMP[1]"]
        self.main = self.block(3, ["END"], 5)
        self.text += ["STORE BUFFER[0], TEMP[1], TEMP[0]", "END"]

    def block(self, depth, jumps, length=3):
        kinds = [self.mix, self.mix, self.reload] + [self.branch, self.loop, self.switch] * (depth > 0)
        kinds += [self.call] * bool(self.subroutines)
        steps = [self.random.choice(kinds)(depth - 1, jumps) for _ in range(self.random.randint(1, length))]

        def run(words):
            for step in steps:
                step(words)

        return run

    def mix(self, depth, jumps):
        a, b, k = self.random.randrange(4), self.random.randrange(4), self.random.choice((3, 5, 7))
        self.text.append(f"UMAD TEMP[0].{CHANNELS[a]}, TEMP[0].{CHANNELS[b]}, {number(k)}, TEMP[0].wxyz")
        self.text.append(f"USHR TEMP[0].{CHANNELS[a]}, TEMP[0], {number(1)}")
        return lambda words: words.__setitem__(a, (words[b] * k + words[a - 1]) % 2**32 >> 1)

    def reload(self, depth, jumps):
        self.text += ["STORE BUFFER[0], TEMP[1], TEMP[0]", "LOAD TEMP[0], BUFFER[0].yzwx, TEMP[1]"]

        def run(words):
            self.stored, words[:] = list(words), words[1:] + words[:1]

        return run

    def call(self, depth, jumps):
        start, body = self.random.choice(self.subroutines)
        self.text.append(f"CAL :{start}")
        return lambda words: self.catch(body, words, "RET")

    @staticmethod
    def catch(body, words, *names):
        try:
            body(words)
        except Jump as jump:
            if jump.args[0] not in names:
                raise
            return jump.args[0]

    def select(self, mask):
        channel = self.random.randrange(4)
        self.text.append(f"AND TEMP[2].x, TEMP[0].{CHANNELS[channel]}, {number(mask)}")
        return lambda words: words[channel] & mask

    def ending(self, depth, jumps):
        """A block that may end in a jump."""
        body, name = self.block(depth, jumps), self.random.choice([*jumps, None, None])
        self.text += [name] * bool(name)

        def run(words):
            body(words)
            if name:
                raise Jump(name)

        return run

    def branch(self, depth, jumps):
        test = self.select(self.random.choice((1, 3)))
        self.text.append("UIF TEMP[2].xxxx")
        taken = self.block(depth, jumps) if jumps == ["END"] else self.ending(depth, jumps)
        self.text.append("ELSE")
        other = self.ending(depth, jumps)
        self.text.append("ENDIF")
        return lambda words: (taken if test(words) else other)(words)

    def loop(self, depth, jumps):
        self.counters += 1
        counter = f"TEMP[{2 + self.counters}]"
        rounds = self.select(3)
        self.text += [f"MOV {counter}.x, TEMP[2]", "BGNLOOP", f"UADD {counter}.x, {counter}, -{number(1)}"]
        leave = [f"ISLT TEMP[2].x, {counter}, {number(0)}", "UIF TEMP[2].xxxx", "BRK", "ENDIF"]
        first = self.reload(0, []) if self.random.random() < 0.5 else len
        self.text += leave
        body = self.block(depth, [*jumps, "BRK", "CONT", "CONT"])
        self.text.append("ENDLOOP")

        def run(words):
            for left in range(rounds(words), -1, -1):
                first(words)
                if not left or self.catch(body, words, "BRK", "CONT") == "BRK":
                    break

        return run

    def switch(self, depth, jumps):
        selector = self.select(3)
        self.text.append("SWITCH TEMP[2].xxxx")
        labels, bodies = self.random.sample([0, 1, 2, 3, None], self.random.randint(1, 4)), []
        for label in labels:
            self.text.append("DEFAULT" if label is None else f"CASE {number(label)}")
            bodies.append(self.ending(depth, [*jumps, "BRK", "BRK"]) if self.random.random() < 0.8 else len)
        self.text.append("ENDSWITCH")

        def run(words):
            start = next((labels.index(label) for label in (selector(words), None) if label in labels), 9)
            self.catch(lambda words: [body(words) for body in bodies[start:]], words, "BRK")

        return run

    def source(self):
        head = "COMP DCL SV[0], THREAD_ID DCL BUFFER[0] DCL TEMP[0..999] IMM UINT32 {16, 0, 0, 0}"
        return "\n".join([head, NUMBERS, *self.text])

    def expected(self, row):
        self.stored, words = list(row), list(row)
        return self.stored if self.catch(self.main, words, "END") else words


@pytest.mark.parametrize("seed", range(12))
def test_random_control_flow(device, lockstep, seed):
    program = RandomProgram(seed)
    rows = np.random.default_rng(seed).integers(0, 2**32, (32, 4), "u4")
    got = device.run(program.source(), {"BUFFER[0]": rows}, block=32, entry=program.entry, lockstep=lockstep)
    assert got["BUFFER[0]"].tolist() == [program.expected(row) for row in rows.tolist()]


@pytest.mark.parametrize(
    ("opcode", "declare", "taken"),
    [("IF", "", [0, 0, 1, 1]), ("UIF", "", [0, 1, 1, 1]), ("IF", "MFENCE RLOCAL", [0, 1, 1, 1])],
)
def test_conditions(device, lockstep, opcode, declare, taken):
    words = np.repeat(np.array([[0], [1 << 31], [0xFFFFFFFF], [1]], "u4"), 4, axis=1)
    code = f"{opcode} TEMP[1] MOV TEMP[0], IMM[0].zzzz NOP ENDIF"
    assert device.map(code, words, declare=declare, lockstep=lockstep)[:, 0].tolist() == taken


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("folded_exit", ["", "UIF IMM[0].yyyy BRK ENDIF", "UIF TEMP[5] BRK ENDIF"])
def test_value_loaded_in_a_loop_survives_for_invocations_that_leave_early(
    device, lockstep, nested, folded_exit
):
    code = f"""
    BGNLOOP
      {folded_exit}
      LOAD TEMP[0], BUFFER[1], TEMP[2]
      USEQ TEMP[3].x, TEMP[2], TEMP[9]
      UIF TEMP[3] BRK ENDIF
      UADD TEMP[2].x, TEMP[2], IMM[0]
    ENDLOOP"""
    if nested:
        code = f"BGNLOOP {code} UIF TEMP[4] BRK ENDIF LOAD TEMP[4], BUFFER[1], IMM[0].yyyy ENDLOOP"
        code = code.replace("BGNLOOP", "BGNLOOP MOV TEMP[2], IMM[0].yyyy", 1)
    rows = np.arange(1, 65, dtype="u4").reshape(16, 4)
    np.testing.assert_array_equal(device.map(code, rows, lockstep=lockstep), rows)


@pytest.mark.parametrize("block", [1, 3])
def test_a_block_that_does_not_fill_a_vector_spends_no_extra_iterations(device, lockstep, block):
    wait = "BGNLOOP LOAD TEMP[2], BUFFER[1], TEMP[9] UIF TEMP[2] BRK ENDIF ENDLOOP"
    rows = np.ones((block, 4), "u4")
    assert device.map(f"{wait} VOTE_ALL TEMP[0], TEMP[2]", rows, lockstep=lockstep).all()


HEAD = """COMP DCL SV[0], THREAD_ID DCL BUFFER[0..1] DCL MEMORY[0], SHARED DCL TEMP[0..5]
IMM UINT32 {0, 1, 4, 64}
"""
RELAY = """
UMUL TEMP[0].x, SV[0], IMM[0].zzzz
BGNLOOP
  LOAD TEMP[1].x, BUFFER[0], IMM[0].xxxx
  UADD TEMP[2].x, TEMP[1], SV[0]
  UADD TEMP[2].x, TEMP[2], IMM[0].yyyy
  USEQ TEMP[2].x, TEMP[2], IMM[0].wwww
  UIF TEMP[2] BRK ENDIF
ENDLOOP
STORE BUFFER[1].x, TEMP[0], TEMP[1]
ATOMUADD TEMP[1].x, BUFFER[0], IMM[0].xxxx, IMM[0].yyyy
END"""


def test_invocations_take_turns_from_the_last_to_the_first(device, only_drivers_define):
    buffers = {"BUFFER[0]": np.zeros(1, "u4"), "BUFFER[1]": np.zeros(64, "u4")}
    with only_drivers_define("a data race on byte 0"):
        got = device.run(HEAD + RELAY, buffers, block=64)
        assert got["BUFFER[1]"].tolist() == list(range(63, -1, -1))


def test_lockstep_barrier_does_not_wait_for_those_that_have_finished(device):
    code = """
    AND TEMP[1].x, SV[0], IMM[0].yyyy
    UIF TEMP[1] END ENDIF
    ATOMUADD TEMP[1].x, BUFFER[0], IMM[0].xxxx, IMM[0].yyyy
    UIF SV[0]
      LOAD TEMP[1].x, BUFFER[0], IMM[0].xxxx
      ATOMUADD TEMP[1].x, BUFFER[0], IMM[0].xxxx, IMM[0].yyyy
    ENDIF
    BARRIER
    LOAD TEMP[1].x, BUFFER[0], IMM[0].xxxx
    UMUL TEMP[0].x, SV[0], IMM[0].zzzz
    STORE BUFFER[1].x, TEMP[0], TEMP[1]
    END"""
    buffers = {"BUFFER[0]": np.zeros(1, "u4"), "BUFFER[1]": np.zeros(20, "u4")}
    assert device.run(HEAD + code, buffers, block=20, lockstep=True)["BUFFER[1]"].tolist() == [19, 0] * 10


WRITE = "STORE MEMORY[0].x, IMM[0], IMM[0]"
POLL = "LOAD TEMP[1].x, MEMORY[0], TEMP[0]"
LEAVE = "UIF TEMP[1].xxxx BRK ENDIF"
STEP = "UADD TEMP[0].x, TEMP[0], IMM[0].zzzz"


@pytest.mark.parametrize(
    ("polls", "body"),
    [
        (True, f"{POLL} {LEAVE}"),
        (True, f"{LEAVE} {POLL}"),
        (True, f"ATOMCAS TEMP[1].x, BUFFER[0], TEMP[0], IMM[0], IMM[0] {LEAVE}"),
        (True, f"UADD TEMP[1].x, TEMP[0], IMM[0] LOAD TEMP[1].x, MEMORY[0], TEMP[1] {LEAVE}"),
        (True, f"UADD TEMP[0].y, TEMP[0], IMM[0] {POLL} {LEAVE}"),
        (True, f"UIF TEMP[3] BRK ENDIF MOV TEMP[3], TEMP[2] MOV TEMP[2], TEMP[1] {POLL}"),
        (True, f"{POLL} UIF TEMP[1] MOV TEMP[2].x, IMM[0] ENDIF UIF TEMP[2] END ENDIF"),
        (True, f"{POLL} UIF TEMP[1] CONT ENDIF BRK"),
        (True, f"UIF SV[0] {POLL} ELSE MOV TEMP[1].x, IMM[0] ENDIF {LEAVE}"),
        (True, f"CAL :0 {LEAVE}"),
        (True, f"{POLL} SWITCH TEMP[1].xxxx CASE IMM[0].xxxx RET ENDSWITCH"),
        (True, f"{POLL} MOV TEMP[TEMP[4].x], TEMP[1].xxxx UIF TEMP[3] BRK ENDIF"),
        (False, f"{POLL} BARRIER {LEAVE}"),
        (False, f"{POLL} {LEAVE} {STEP}"),
        (False, f"{POLL} MOV TEMP[1].x, SV[0] {LEAVE}"),
        (False, f"LOAD TEMP[1].x, BUFFER[1], TEMP[0] {LEAVE}"),
        (False, f"LOAD TEMP[1].x, MEMORY[0], TEMP[1] {LEAVE}"),
        (False, f"{POLL} BGNLOOP {LEAVE} ENDLOOP UIF SV[0] BRK ENDIF"),
    ],
)
def test_lockstep_is_chosen_for_loops_that_poll(polls, body):
    text = f"{HEAD} BGNSUB {POLL} ENDSUB {WRITE} BGNLOOP {body} ENDLOOP END"
    assert tgsi.translate(text, tgsi.Options(entry=3)).lockstep == polls


@pytest.mark.parametrize("rounds", [60_000, 70_000])
def test_a_long_loop_runs_in_full_or_is_reported(device, lockstep, rounds):
    code = """
    LOAD TEMP[0].x, BUFFER[0], IMM[0].xxxx
    MOV TEMP[1], IMM[0].xxxx
    BGNLOOP
      USGE TEMP[2].x, TEMP[1], TEMP[0]
      UIF TEMP[2] BRK ENDIF
      UADD TEMP[1].x, TEMP[1], IMM[0].yyyy
      UMAD TEMP[1].y, TEMP[1], TEMP[1], TEMP[1].xxxx
    ENDLOOP
    STORE BUFFER[1].xy, IMM[0].xxxx, TEMP[1]
    END"""
    buffers = {"BUFFER[0]": np.array([rounds], "u4"), "BUFFER[1]": np.zeros(2, "u4")}
    outcome, got = device.attempt(HEAD + code, buffers, lockstep=lockstep)
    cut_short = got["BUFFER[1]"][0] != rounds
    assert outcome.status == (Status.FAIL if cut_short else Status.PASS)
    assert ("cut a loop short" in outcome.message) == cut_short
    assert rounds > 65535 or not cut_short
