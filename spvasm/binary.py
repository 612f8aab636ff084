"""The words of a binary module."""

import struct

from spvasm.errors import MAX_BYTES, BinaryError, too_large

MAGIC = 0x07230203
HEADER_WORDS = 5
MAX_WORDS = 0xFFFF  # of an instruction
Words = tuple[int, ...]
_BYTE_ORDERS = {MAGIC.to_bytes(4, "little"): "<", MAGIC.to_bytes(4, "big"): ">"}
_SHORT_LAYOUTS = [struct.Struct(f"<{count}I") for count in range(16)]


def layout(count: int) -> struct.Struct:
    """Packs and unpacks so many little-endian words."""
    return _SHORT_LAYOUTS[count] if count < 16 else struct.Struct(f"<{count}I")


def is_binary(data: bytes) -> bool:
    return data[:4] in _BYTE_ORDERS


def read_words(binary: bytes) -> Words:
    """All the whole words of a module, in either byte order."""
    if len(binary) > MAX_BYTES:
        raise too_large()
    order = _BYTE_ORDERS.get(bytes(binary[:4]))
    if order is None:
        found = f"begins with the bytes {binary[:4].hex(' ')}" if binary else "is empty"
        raise BinaryError(f"not a SPIR-V binary: it {found}, and the magic number is {MAGIC:#010x}")
    if len(binary) < 4 * HEADER_WORDS:
        raise BinaryError(f"the module ends inside its header, after {len(binary)} bytes", len(binary) & ~3)
    return struct.unpack_from(f"{order}{len(binary) // 4}I", binary)


def read_string(instruction: Words, start: int) -> tuple[str, int]:
    """The string at `start`, and the index of the word after it."""
    words = instruction[start:]
    data, nul, _ = layout(len(words)).pack(*words).partition(b"\0")
    if not nul:
        raise BinaryError("a string runs past the end of its instruction")
    return data.decode("utf-8", "surrogateescape"), start + len(data) // 4 + 1


def string_words(text: str) -> Words:
    """A string as operands."""
    data = text.encode("utf-8", "surrogateescape")
    return layout(len(data) // 4 + 1).unpack_from(data + b"\0\0\0\0")


def length_fault(words: Words, start: int) -> str:
    """Why the instruction at `start` cannot be stepped over."""
    count = words[start] >> 16
    left = len(words) - start
    return (
        f"the module ends after {left} of this instruction's {count} words" if count else "a word count of 0"
    )
