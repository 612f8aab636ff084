"""How a command ends when it cannot do its work."""

import sys
from contextlib import suppress

CANNOT_START = 2
SIGNALLED = 128  # plus the signal's number, as shells have it
INTERRUPTED = SIGNALLED + 2  # SIGINT
_PIPE_CLOSED = SIGNALLED + 13  # SIGPIPE


def complain(message: object) -> None:
    with suppress(OSError):
        print(f"vkrunner: {message}", file=sys.stderr, flush=True)


def output_failed(error: OSError) -> int:
    return _PIPE_CLOSED if isinstance(error, BrokenPipeError) else CANNOT_START
