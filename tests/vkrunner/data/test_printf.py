import ctypes
import random

import numpy as np
import pytest

from vkrunner.data.printf import format_message


@pytest.mark.parametrize(
    ("format", "arguments", "text"),
    [
        ("%v3u|%1.1v2f", [np.uint32([1, 2, 3]), np.float32([0.5, 2])], "1, 2, 3|0.5, 2.0"),
        ("%2.2v2hlf %#v2hhx", [np.float32([1, 2]), np.uint8([250, 3])], "1.00,2.00 0xfa,0x3"),
        ("%lu %ul %lx", [np.uint64(2**40), np.uint64(5), np.int64(-1)], "1099511627776 5 ffffffffffffffff"),
        (
            "%d %u %d %hhd",
            [np.uint32(2**32 - 1), np.int32(-1), np.uint8(200), np.int32(200)],
            "-1 4294967295 200 -56",
        ),
        ("%-4s|%c|%d%%|%f", ["ab", np.int8(65), np.True_, np.float16(1.5)], "ab  |A|1%|1.500000"),
        ("%x %p", [np.float32(1), np.uint64(4096)], "3f800000 0x1000"),
        ("%d %d %q %", [np.int32(1)], "1 %d %q %"),
    ],
)
def test_vectors_widths_and_faulty_formats(format, arguments, text):
    assert format_message(format, arguments) == text


def test_scalars_print_as_the_c_library_prints_them():
    rng, libc, buffer = random.Random(5), ctypes.CDLL(None), ctypes.create_string_buffer(500)
    for _ in range(3000):
        kind = rng.choice("diouxXfFeEgGaA")
        flags = "".join(rng.sample("-+ " if kind in "aA" else "-+ #0", rng.randrange(3)))
        format = f"%{flags}{rng.choice(['', 3, 14])}{rng.choice(['', '.', '.0', '.2', '.9'])}{kind}"
        if kind in "diouxX":
            value = np.int32(rng.choice([0, 7, -7, rng.randrange(-(2**31), 2**31)]))
            given = ctypes.c_int(int(value))
        else:
            value = np.float32(rng.choice([0.0, -0.0, np.inf, -np.inf, np.nan, 1.5, rng.gauss(0, 1e4)]))
            given = ctypes.c_double(float(value))
        libc.snprintf(buffer, len(buffer), format.encode(), given)
        assert format_message(format, [value]) == buffer.value.decode(), (format, value)
