"""A bug for every driver: a filter spoils each module on its way there, and the reference gets it whole."""

import shlex
import sys

import pytest

# It turns one opcode into another, and adds a dot to the file `runs`.
FILTER = """
import struct, sys
data = sys.stdin.buffer.read()
words, place = list(struct.unpack(f"<{len(data) // 4}I", data)), 5
while place < len(words):
    if words[place] & 0xFFFF == int(sys.argv[1]):
        words[place] += int(sys.argv[2]) - int(sys.argv[1])
    place += words[place] >> 16
sys.stdout.buffer.write(struct.pack(f"<{len(words)}I", *words))
print(end=".", file=open("runs", "a"), flush=True)
"""
XOR, OR = 198, 197


@pytest.fixture
def spoilt(suite):
    """The options for a driver that takes `^` for `|`."""
    (suite.folder / "spoil.py").write_text(FILTER)
    command = shlex.join([sys.executable, "-SI", str(suite.folder / "spoil.py"), str(XOR), str(OR)])
    return "--driver", suite.driver, "--filter-modules", command
