"""The statements DCL and IMM.

A reader takes the position after its keyword, and gives the position after its statement.
"""

import math
import re
import struct

from spvasm.errors import quoted, suggestion
from spvasm.tgsi.port_declarations import declare_ports
from spvasm.tgsi.program import (
    BUFFERED_FILES,
    MAX_REGISTERS,
    MAX_RESOURCES,
    PORT_FILES,
    RESOURCE_FILES,
    SPACES,
    TARGETS,
    Fault,
    Program,
    Resource,
    unknown,
)

_DECLARATION = re.compile(
    r"""\s*+(?P<file>\w++)\s*+
    (?:\[\s*+(?P<dimension>\d{0,10})\s*+\]\s*+(?=\[))?
    \[\s*+(?P<first>\d{1,10})\s*+(?:\.\.\s*+(?P<last>\d{1,10})\s*+)?\]
    (?:\s*+\.\s*+(?P<mask>[XYZW]{1,4})\b)?
    (?P<words>(?:\s*+,\s*+\w++(?:\s*+\[\s*+\d++\s*+\]|\s*+\([\s\d,]{1,40}\))?)*+)""",
    re.VERBOSE | re.ASCII,
)
_WORD = re.compile(r",(\w+(?:\[\d+\]|\([\d,]*\))?)")
_IMMEDIATE = re.compile(r"\s*+(?:\[\s*+(\d{1,10})\s*+\]\s*+)?(\w++)\s*+\{([^{}]*+)\}")

_IMMEDIATE_BITS = {"FLT32": 32, "UINT32": 32, "INT32": 32, "FLT64": 64, "UINT64": 64, "INT64": 64}
_TEXELS = {"UNORM": "f", "SNORM": "f", "FLOAT": "f", "SINT": "s", "UINT": "u"}
_MEMORY = {"GLOBAL": "GLOBAL", "SHARED": "LOCAL", "PRIVATE": "PRIVATE", "INPUT": "INPUT"}
FILES = ("TEMP", "ADDR", *PORT_FILES, *BUFFERED_FILES, *RESOURCE_FILES)


def check_file(program: Program, file: str) -> None:
    if file not in FILES:
        raise unknown("register file", file, (*FILES, "IMM"))
    if file in ("IN", "OUT") and program.stage == "COMP":
        raise Fault(f"a compute program has no {file} registers", file)


def read_immediate(program: Program, position: int) -> int:
    found = _IMMEDIATE.match(program.text, position)
    if not found:
        raise Fault("expected an immediate such as IMM[0] UINT32 {1, 2, 3, 4}")
    index, kind, listed = found.groups()
    count = len(program.immediates)
    if index is not None and int(index) != count:
        raise Fault(f"immediates are numbered in order, so this one must be IMM[{count}]")
    if count >= MAX_REGISTERS:
        raise Fault(f"more than {MAX_REGISTERS} immediates")
    bits = _IMMEDIATE_BITS.get(kind)
    if bits is None:
        raise unknown("type of immediate", kind, _IMMEDIATE_BITS)
    numbers = listed.split(",", 4)
    if len(numbers) * bits > 128:
        raise Fault(f"a {kind} immediate holds at most {128 // bits} numbers", "{")
    words = [_number(number, kind, bits) for number in numbers]
    if bits == 64:
        words = [half for word in words for half in (word & 0xFFFFFFFF, word >> 32)]
    program.immediates.append((*words, 0, 0, 0)[:4])
    return found.end()


def _number(text: str, kind: str, bits: int) -> int:
    """The bits of a number. In a float, 0x gives them directly, as in Mesa's hexadecimal dumps."""
    try:
        if "_" in text or len(text) > 2000:
            raise ValueError
        if "X" in text:
            value = int(text, 16)
        elif kind[0] != "F":
            value = int(text)
        else:
            number = float(text)
            if math.isinf(number) and "INF" not in text:
                raise OverflowError
            value = int.from_bytes(struct.pack("<f" if bits == 32 else "<d", number), "little")
        if not -(1 << (bits - 1)) <= value < 1 << bits or (value < 0 and kind[0] == "F"):
            raise OverflowError
    except ValueError:
        raise Fault(f"{quoted(text.strip())} is not a {kind} number", text) from None
    except OverflowError:
        raise Fault(f"{text.strip()[:60]} does not fit {kind}", text) from None
    return value & (1 << bits) - 1


def read_declaration(program: Program, position: int) -> int:
    found = _DECLARATION.match(program.text, position)
    if not found:
        raise Fault("expected a declaration such as DCL TEMP[0..3]")
    file, dimension, first, last, mask, rest = found.groups()
    check_file(program, file)
    indices = range(int(first), int(last or first) + 1)
    limit = MAX_RESOURCES if file in RESOURCE_FILES or file in PORT_FILES else MAX_REGISTERS
    if not indices:
        raise Fault("this range ends before it starts", first)
    if indices[-1] >= limit:
        raise Fault(f"{file} indices must be below {limit}", last or first)
    if dimension is not None and file not in (*BUFFERED_FILES, "IN", "OUT"):
        raise Fault(f"{file} takes one index", file)
    words = _WORD.findall("".join(rest.split()))
    if file in program.registers:
        _declare_registers(program, file, indices, words)
    elif file in PORT_FILES:
        words = _take_array(program, file, indices, words)
        declare_ports(program, file, indices, mask or "XYZW", words, found.start("file"))
    elif file in BUFFERED_FILES:
        _declare_buffered(program, file, int(dimension or 0), indices, words)
    else:
        _declare_resources(program, file, indices, words)
    return found.end()


def _allow(words: list[str], *allowed: str) -> None:
    for word in words:
        if word.partition("(")[0] not in allowed:
            raise Fault(f"{quoted(word)} has no meaning here{suggestion(word, allowed)}", word)


def _take_array(program: Program, file: str, indices: range, words: list[str]) -> list[str]:
    """Note the id that ARRAY(n) gives to a range. Gives the other words."""
    others = []
    for word in words:
        if word.startswith("ARRAY") and (found := re.fullmatch(r"ARRAY\((\d{1,10})\)", word)):
            program.arrays[file, int(found[1])] = indices
        else:
            others.append(word)
    return others


def _declare_registers(program: Program, file: str, indices: range, words: list[str]) -> None:
    _allow(_take_array(program, file, indices, words), "LOCAL")
    if not program.registers[file].isdisjoint(indices):
        raise Fault(f"some of these {file} registers are already declared", file)
    program.registers[file].update(indices)


def _declare_buffered(program: Program, file: str, buffer: int, indices: range, words: list[str]) -> None:
    _allow(words, "ARRAY")
    if buffer >= MAX_RESOURCES:
        raise Fault(f"{file} buffers must be numbered below {MAX_RESOURCES}", file)
    name = f"{file}[{buffer}]"
    program.resources.setdefault(file, {})[buffer] = Resource(name, file)
    program.lengths[name] = max(program.lengths.get(name, 0), indices.stop)


def _declare_resources(program: Program, file: str, indices: range, words: list[str]) -> None:
    pattern = _describe(file, words)
    declared = program.resources.setdefault(file, {})
    for index in indices:
        if index in declared:
            raise Fault(f"{file}[{index}] is already declared", file)
        declared[index] = pattern if file == "MEMORY" else Resource(f"{file}[{index}]", *pattern[1:])


def _describe(file: str, words: list[str]) -> Resource:
    if file == "MEMORY":
        _allow(words, *_MEMORY)
        return SPACES[_MEMORY.get(words[0], "GLOBAL") if words else "GLOBAL"]
    if file in ("BUFFER", "SAMP"):
        _allow(words, *(["ATOMIC"] if file == "BUFFER" else []))
        return Resource("", file)
    if not words:
        raise Fault(f"{file} needs a target, as in DCL {file}[0], 2D", file)
    target, *words = words
    if target not in TARGETS:
        raise unknown("target", target, TARGETS)
    if file == "SVIEW":
        _allow(words, *_TEXELS)
        texels = {_TEXELS.get(word, "f") for word in words}
        if len(texels) != 1:
            raise Fault("a sampler view needs one type for all its channels, such as FLOAT", file)
        return Resource("", file, TARGETS[target], raw=False, texel=texels.pop())
    formats = [word for word in words if word.startswith("PIPE_FORMAT_")]
    _allow(words, "RAW", "WR", *formats[:1])
    format = formats[0] if formats and formats[0] != "PIPE_FORMAT_NONE" else None
    return Resource("", file, TARGETS[target], "RAW" in words, format)
