"""A bug for every driver: a filter spoils each module on its way there, and the reference gets it whole."""

import shlex
import sys

import pytest

# It adds a dot to the file `runs` each time.
FILTER = """
import os, signal, struct, sys
STORE, OR, XOR = 62, 197, 198
data = sys.stdin.buffer.read()
words, place, opcodes = list(struct.unpack(f"<{len(data) // 4}I", data)), 5, set()
while place < len(words):
    opcodes.add(opcode := words[place] & 0xFFFF)
    if opcode == XOR:
        words[place] += OR - XOR
    place += words[place] >> 16
if sys.argv[1] == "crash" and {STORE, XOR} <= opcodes:
    os.kill(os.getppid(), signal.SIGABRT)
sys.stdout.buffer.write(struct.pack(f"<{len(words)}I", *words))
print(end=".", file=open("runs", "a"), flush=True)
"""


def filtered(suite, effect):
    (suite.folder / "spoil.py").write_text(FILTER)
    command = shlex.join([sys.executable, "-SI", str(suite.folder / "spoil.py"), effect])
    return "--driver", suite.driver, "--filter-modules", command


@pytest.fixture
def spoilt(suite):
    """The options for a driver that takes `^` for `|`."""
    return filtered(suite, "spoil")


@pytest.fixture
def crashing(suite):
    """The options for a driver that dies of `^`."""
    return filtered(suite, "crash")
