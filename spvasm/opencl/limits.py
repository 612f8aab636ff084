"""What a program may not exceed. The preprocessor has limits of its own."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from spvasm.errors import Error

TOKENS = 1_000_000  # each character of a string counts as one
NAME_LENGTH = 1024
NESTING = 500  # statements, parentheses and chained operators, counted together
TYPE_NESTING = 64  # of arrays and structs
CALL_DEPTH = 100
PARAMETERS = 255
OVERLOADS = 1000  # of one name
CASES = 10_000  # the labels of a switch, and also the variables that one pointer may be in
INSTRUCTIONS = 1_000_000  # with every call inlined, as drivers do
TYPE_BYTES = 1 << 30
CONSTANT_ELEMENTS = 255 << 8  # of a constant array, which must fit one instruction
VARIABLE_BYTES = 4 * CONSTANT_ELEMENTS
ALL_VARIABLE_BYTES = 8 << 20
COPY_BYTES = 32 << 10  # of a struct that is assigned, passed or returned
FORMAT_BYTES = 255 << 10  # of a format of printf, which must fit one instruction

TOO_LONG = f"the program has more than {TOKENS:,} tokens"
TOO_DEEP = f"the program nests more than {NESTING} deep"


@contextmanager
def room_to_nest() -> Iterator[None]:
    """Raise Python's recursion limit for a while: by default it is too low for `NESTING` levels."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, 12 * NESTING))
    try:
        yield
    except RecursionError:
        raise Error(TOO_DEEP) from None
    finally:
        sys.setrecursionlimit(before)
